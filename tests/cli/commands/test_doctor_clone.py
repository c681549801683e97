"""What `doctor` says of a fresh clone."""

import shutil


def test_doctor(repo, tmp_path):
    repo.save()
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    shutil.rmtree(clone.path / ".git/hooks")
    clone.write(".gitmemory.toml", "fromat = 1\n")
    assert {each.rule for each in clone.memory.doctor()} == {"hooks", "merge-driver", "shallow-clone", "config"}
    assert (repo.cli("doctor").returncode, clone.cli("doctor").returncode) == (0, 1)
