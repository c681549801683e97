"""Setting a broken config or memory file aside for the last sound one, so that a run can start."""

import pytest
from support import mostly_slow, problems, run


@pytest.mark.parametrize(
    ("name", "content"), mostly_slow([(".gitmemory.toml", b"[run\n"), ("LEDGER.md", b"caf\xe9\n")])
)
def test_a_broken_file_that_is_pulled_is_set_aside(repo, origin, phone, name, content):
    sound = repo.read(name)
    phone.save({name: sound.encode() + content})
    phone.git("push", "-q")
    result = run(repo, "gitmemory add Learned")
    assert result.outcome == "complete" and repo.read(name) == sound and origin.head == repo.head
    assert (repo.path / f"quarantine/{result.run}/{name}").read_bytes().endswith(content) and problems(repo) == []


def test_a_config_for_a_later_release_is_not(repo, origin, phone):
    phone.save({".gitmemory.toml": "format = 99\n"})
    phone.git("push", "-q")
    done = repo.cli("run", "--", "true")
    assert done.returncode == 2 and "upgrade gitmemory" in done.stderr and origin.head == phone.head
    assert "unsaved" in problems(repo)


@pytest.mark.parametrize(
    ("name", "content"), mostly_slow([(".gitmemory.toml", b"[run\n"), ("MEMORY.md", b"- caf\xe9\n")])
)
def test_a_broken_uncommitted_file_is_off_the_disk_only_during_the_run(repo, name, content):
    repo.write(name, content)
    assert run(repo, "gitmemory add Learned").outcome == "complete" and "Learned" in repo.git("show", "HEAD:MEMORY.md")
    assert (repo.path / name).read_bytes() == content and repo.status == f"M {name}" and problems(repo)
