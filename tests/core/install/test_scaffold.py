"""Which memory `init` starts or adopts."""

FACT = "# Notes\n- The kiln needs a warm cache\n"


def test_init_starts_no_memory_beside_a_likely_one_until_it_is_told(plain):
    plain.save({"state/brain.md": FACT})
    assert "state/brain.md" in plain.cli("init").stdout and not (plain.path / "MEMORY.md").exists()
    plain.cli("init")
    assert plain.cli("search", "kiln").returncode == 2 and not (plain.path / "MEMORY.md").exists()
    plain.cli("init", "--memory", "MEMORY.md")
    assert plain.cli("search", "kiln").stdout == "Nothing found.\n"


def test_init_adopts_a_file_that_it_is_given(plain):
    plain.save({"state/brain.md": FACT})
    assert plain.cli("init", "--memory", "nowhere.md").returncode == 2
    plain.cli("init", "--memory", "state/brain.md")
    assert plain.status == "?? .gitmemory.toml" and plain.commit().stderr == "" and plain.memory.doctor() == []
    assert plain.belief("kiln").path == plain.memory.add("Fired the kiln").path == "state/brain.md"
