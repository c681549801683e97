"""What `init` says comes next."""


def test_init_says_what_comes_next_only_when_it_created_files(plain, tmp_path):
    assert plain.cli("init").stdout.endswith(
        "\n\nNext: fill in the goals and limits in CLAUDE.md (the agent's instructions), then commit these files.\n"
    )
    assert plain.cli("init").stdout == "Already set up.\n"
    plain.save()
    in_a_clone = plain.clone(tmp_path / "clone").cli("init").stdout
    assert "hook" in in_a_clone and "Next:" not in in_a_clone


def test_it_says_in_a_few_lines_what_it_did_and_what_changes(plain):
    printed = plain.cli("init").stdout
    assert "Installed the commit-msg, prepare-commit-msg and pre-push hooks\n" in printed
    assert "From now on, git refuses" in printed and "Add this line" not in printed and printed.count("\n") < 9


def test_a_charter_that_does_not_mention_the_new_files_gets_a_line_that_can_be_committed(plain):
    plain.save({"CLAUDE.md": "Work through TODO.md.\n"})
    printed = plain.cli("init").stdout
    line = printed.partition("Add this line to it:\n")[2].partition("\n")[0]
    assert "HUMAN_DIRECTIVE.md, LEDGER.md and MEMORY.md" in line
    plain.append("CLAUDE.md", f"{line.strip()}\n")
    assert plain.run("sh", "-c", printed.rpartition("Next: ")[2]).returncode == 0


def test_hooks_that_are_turned_off_are_explained_before_anything_is_created(plain):
    plain.git("config", "core.hooksPath", "/dev/null")
    done = plain.cli("init")
    assert done.returncode == 2 and "--unset core.hooksPath" in done.stderr and plain.status == ""
