"""`quarantine` moves a file aside."""


def test_quarantine_moves_and_disarms_and_never_overwrites(repo):
    for place in ("quarantine/bin/x.sh", "quarantine/bin/x.sh.2"):
        repo.write("bin/x.sh", place)
        (repo.path / "bin/x.sh").chmod(0o755)
        assert repo.memory.quarantine("bin/x.sh") == repo.read(place) == place
        assert (repo.path / place).stat().st_mode & 0o111 == 0
    assert [repo.cli("quarantine", path).returncode for path in ("MEMORY.md", "../x", ".git/config", ".", "gone")] == [
        2
    ] * 5
