"""Messages that a newcomer must be able to act on."""


def test_importing_the_only_memory_gives_a_step_that_works(plain):
    plain.save({"memory.json": '{"goals": ["Sell planners"]}'})
    before_init = plain.cli("import", "memory.json")
    plain.cli("init")
    for refused in (before_init, plain.cli("import", "memory.json")):
        assert refused.returncode == 2 and "the memory is memory.json" in refused.stderr
        assert 'memory = "MEMORY.md"' in refused.stderr
    config = plain.path / ".gitmemory.toml"
    config.write_text(config.read_text().replace('"memory.json"', '"MEMORY.md"'))
    assert plain.cli("import", "memory.json").returncode == 0 and "Sell planners" in plain.read()


def test_status_says_which_changes_and_which_time_it_means(repo):
    repo.cli("add", "The shop is open", "--kind", "fact")
    repo.commit()
    printed = repo.cli("status").stdout
    assert "Last change  to the memory files: " in printed and "24 hours ago, " in printed
    assert "24 hours" not in repo.cli("status", "--since", "3d").stdout
    assert "1 of facts" in repo.cli("check", "--all").stdout


def test_why_on_a_cause_says_that_it_cites_none_itself(repo):
    repo.cli("add", "The shop is open", "--kind", "fact")
    (cause,) = repo.memory.blame().entries
    repo.cli("add", "Hire a helper", "--kind", "decision", "--because", cause.id)
    assert "This entry cites no cause." in repo.cli("why", cause.id).stdout
