"""What `init` says comes next."""


def test_init_says_what_comes_next_only_when_it_created_files(plain, tmp_path):
    assert plain.cli("init").stdout.endswith(
        "\n\nNext: fill in the goals and limits in the charter (the agent's instructions), then commit these files.\n"
    )
    assert plain.cli("init").stdout == "Already set up.\n"
    plain.save()
    in_a_clone = plain.clone(tmp_path / "clone").cli("init").stdout
    assert "hook" in in_a_clone and "Next:" not in in_a_clone
