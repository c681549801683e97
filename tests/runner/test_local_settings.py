"""A client's settings that git ignores, such as .claude/settings.local.json. A run's change to one is undone."""

import pytest
from support import run, told


@pytest.mark.parametrize("old", [None, '{"permissions": {"deny": ["Bash"]}}'])
def test_settings_that_git_ignores_are_put_back(repo, old):
    place = repo.path / ".claude/settings.local.json"
    repo.save({".gitignore": "*.local.json\n"} | ({".claude/settings.local.json": old} if old else {}))
    run(repo, "mkdir -p .claude; echo '{}' > .claude/settings.local.json")
    assert (place.read_text() if place.exists() else None) == old and "put back" in told(repo, "rescue")
