"""What `gitmemory check` prints."""

import pytest
from support import AWS_KEY, TODAY

WORKSPACE = {"SOUL.md": "Be kind\n", "AGENTS.md": "Work\n", "MEMORY.md": "## Van\n- It is blue\n## Shed\n- It leaks\n"}
DAMAGED = "- Run \build.sh first\n"


class TestChanges:
    def test_with_nothing_changed_it_says_so(self, repo):
        repo.write("main.py", "print()\n")
        printed = repo.cli("check").stdout
        assert printed.startswith("Nothing has changed") and "No secret" in printed and "--all" in printed
        assert repo.json("check")["is_unchanged"]

    def test_standing_damage_is_reported_and_blocks_nothing(self, plain):
        plain.save(WORKSPACE | {"USER.md": DAMAGED, "memory/2026-01-05.md": f"The key is {AWS_KEY}\n"})
        done = plain.cli("check")
        assert done.returncode == 0 and "2 problems" in done.stdout and "undated-entry" not in done.stdout
        assert AWS_KEY not in done.stdout and "No secret" not in done.stdout
        assert [finding["rule"] for finding in plain.json("check")["standing"]] == ["secret", "banned-text"]
        assert [finding.rule for finding in plain.memory.check("USER.md").standing] == ["banned-text"]

    def test_an_unreadable_file_is_standing_damage(self, repo):
        repo.save({"TODO.md": b"- [ ] Caf\xe9\n"})
        result = repo.memory.check()
        assert [finding.rule for finding in [*result.standing, *result.repairs]] == ["unreadable"]

    def test_a_clean_change_says_nothing_of_the_rest(self, plain):
        plain.save(WORKSPACE | {"USER.md": DAMAGED})
        plain.append("MEMORY.md", f"- {TODAY} Ink is dear\n")
        assert plain.cli("check").stdout == "No findings in your changes.\n"
        assert plain.cli("check", "--staged").stdout.startswith("No change to the memory is staged.")


class TestAllEntries:
    def test_damage_is_first_and_a_convention_takes_one_line(self, plain):
        plain.save(WORKSPACE | {"USER.md": DAMAGED})
        lines = plain.cli("check", "--all").stdout.splitlines()
        assert "[banned-text]" in lines[0] and lines[-1] == "1 warning, apart from the conventions."
        assert [line for line in lines if "undated" in line] == ["  undated-entry  3 entries with no date, in 2 files"]

    def test_naming_a_file_lists_each_place(self, plain):
        plain.save(WORKSPACE)
        done = plain.cli("check", "--all")
        assert done.returncode == 0 and done.stdout.startswith("No secret")
        assert "`gitmemory check --all MEMORY.md`" in done.stdout
        assert plain.cli("check", "--all", "MEMORY.md").stdout.count("warning[undated-entry]") == 2

    def test_conventions_are_not_annotated_on_github(self, plain):
        plain.save(WORKSPACE | {"USER.md": DAMAGED})
        printed = plain.cli("check", "--all", "--format", "github").stdout
        assert (
            printed.startswith("::warning file=USER.md")
            and printed.count("::warning") == 1
            and "undated-entry" in printed
        )

    def test_many_warnings_of_one_rule_are_cut_short_but_errors_are_not(self, plain):
        skills = {f"skills/s{number}/SKILL.md": "Go\n" for number in range(6)}
        plain.save(WORKSPACE | skills | {"USER.md": "<<<<<<< ours\n" * 6})
        printed = plain.cli("check", "--all").stdout
        assert printed.count("error[banned-text]") == 6 and printed.count("warning[broken-skill]") == 4
        assert "and 2 more in skills/s4/SKILL.md, skills/s5/SKILL.md" in printed and printed.count("help:") == 2


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_with_no_memory_it_does_not_say_that_all_is_well(plain, options):
    plain.save({"CLAUDE.md": "Be brief\n"})
    printed = plain.cli("check", *options).stdout
    assert printed.startswith("No memory was checked: ") and "No findings" not in printed and "No secret" not in printed


def test_a_limit_on_the_total_size_is_reported_once_on_the_largest_file(plain):
    plain.save(WORKSPACE | {"SOUL.md": "Be kind\n" * 1900, "AGENTS.md": "Work\n" * 3000, "TOOLS.md": "Saw\n" * 4900})
    (finding,) = [finding for finding in plain.memory.check(all=True) if "the files that" in finding.message]
    assert finding.path == "TOOLS.md" and "the largest is TOOLS.md, with 19,600" in finding.message


def test_a_skill_that_no_agent_loads_is_not_shown_in_full(plain):
    stray, *loaded = [f"{folder}skills/ship/SKILL.md" for folder in ("scratch/", ".claude/", "")]
    plain.save(WORKSPACE | dict.fromkeys([stray, *loaded], "## Description\nShip a crate\n"))
    assert sorted(finding.path for finding in plain.memory.check().standing) == loaded
    assert plain.cli("check", "--all").stdout.count("warning[broken-skill]") == 2
    assert "warning[broken-skill] this skill has no front matter" in plain.cli("check", "--all", stray).stdout


@pytest.mark.parametrize(("control", "escaped"), [("\x0c", r"\x0c"), ("\r", r"\x0d"), ("\x07", r"\x07")])
def test_an_excerpt_shows_every_control_character(plain, control, escaped):
    plain.save(WORKSPACE | {"USER.md": f"- Run {control}etch.sh first\r\n".encode()})
    assert f"- Run {escaped}etch.sh first\n" in plain.cli("check").stdout
