"""The push hooks under a Windows code page."""

import sys

import pytest
from support import TODAY, bullets


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["pre-push", "pre-receive"])
def test_a_push_hook_reads_a_refs_name_in_any_code_page(repo, origin, hook):
    """In cp1252, the UTF-8 of this name has a byte with no meaning and a no-break space."""
    ref = "refs/heads/voilà-を-あ"
    old = repo.head
    repo.git("checkout", "-qb", "side")
    new = repo.save(bullets(f"{TODAY} Revenue $900"))
    repo.git("checkout", "-q", "main")
    arguments = ["origin", str(origin.path)] if hook == "pre-push" else []
    line = f"{ref} {new} {ref} {old}\n" if hook == "pre-push" else f"{old} {new} {ref}\n"
    command = [sys.executable, "-m", "gitmemory.cli.hook", hook, *arguments]
    done = repo.run(*command, stdin=line, env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1 and "unsourced-number" in done.stderr
