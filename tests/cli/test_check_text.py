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
        assert lines[0] == "USER.md:1:7: warning[banned-text] this line has the hidden character U+0008"
        assert r"\x08 b" in lines[2]
        assert lines[-1] == "1 warning, apart from the conventions."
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
        notes = {f"memory/n{number}.md": DAMAGED for number in range(6)}
        plain.save(WORKSPACE | notes | {"USER.md": "<<<<<<< ours\n" * 6})
        printed = plain.cli("check", "--all").stdout
        assert printed.count("error[") == 6 and printed.count("warning[") == 4
        assert "and 2 more in memory/n4.md, memory/n5.md" in printed and printed.count("help:") == 2

    def test_a_secret_in_several_places_is_shown_once(self, plain):
        notes = {f"memory/n{number}.md": f"# Keys\nThe key is {AWS_KEY}\n" for number in range(3)}
        other_key = AWS_KEY[:-4] + "W7XQ"
        plain.save(WORKSPACE | notes | {"memory/other.md": f"The key is {other_key}\n"})
        printed = plain.cli("check", "--all").stdout
        assert printed.count("error[secret]") == 2 and "also in memory/n1.md:2, memory/n2.md:2\n" in printed
        assert [finding.rule for finding in plain.memory.check(all=True)].count("secret") == 4
        assert "2 secrets, written 4 times" in plain.memory.status().needs[0].text

    def test_a_wrong_weekday_in_a_note_is_a_minor_point(self, plain):
        plain.save(WORKSPACE | {"memory/2026-01-05.md": "- Shipped on Friday, 2026-01-05\n"})
        printed = plain.cli("check", "--all").stdout
        assert printed.startswith("No secret") and "1 entry with the wrong weekday" in printed
        assert not plain.memory.check().standing

    def test_a_file_with_a_limit_in_its_own_tool_is_not_measured_against_our_cap(self, plain):
        plain.save(WORKSPACE | {"MEMORY.md": "- It is blue\n" + "\n" * 300})
        assert "-cap" not in plain.cli("check", "--all").stdout


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_with_no_memory_it_does_not_say_that_all_is_well(plain, options):
    plain.save({"CLAUDE.md": "Be brief\n"})
    printed = plain.cli("check", *options).stdout
    assert printed.startswith("No memory was checked: ") and "No findings" not in printed and "No secret" not in printed


def test_a_limit_on_the_total_size_is_reported_once_on_the_largest_file(plain):
    plain.save(WORKSPACE | {"SOUL.md": "Be kind\n" * 1900, "AGENTS.md": "Work\n" * 3000, "TOOLS.md": "Saw\n" * 4900})
    (finding,) = [finding for finding in plain.memory.check(all=True) if "the files that" in finding.message]
    assert finding.path == "TOOLS.md" and "the largest is TOOLS.md, with 19,600" in finding.message


@pytest.mark.parametrize("text", ["Ink — dear", "Done ✅", "The café", "Новая цена", "Ship 🚀"])
def test_text_in_the_wrong_encoding_is_damage_unless_it_is_quoted_as_code(plain, text):
    garbled = text.encode().decode("cp1252", "replace")
    plain.save(WORKSPACE | {"USER.md": f"- {text}\n- `{garbled}`\n- {garbled}\n"})
    (finding,) = plain.memory.check().standing
    assert finding.line == 3 and "wrong encoding, in 1 line" in finding.message
    assert finding in plain.memory.check(all=True)


def test_a_skill_that_no_agent_loads_is_not_shown_in_full(plain):
    stray, *loaded = [f"{folder}skills/ship/SKILL.md" for folder in ("scratch/", ".claude/", "")]
    plain.save(WORKSPACE | dict.fromkeys([stray, *loaded], "## Description\nShip a crate\n"))
    assert sorted(finding.path for finding in plain.memory.check().standing) == loaded
    assert f"no front matter\n    also in {loaded[1]}\n" in plain.cli("check", "--all").stdout
    assert "warning[broken-skill] this skill has no front matter" in plain.cli("check", "--all", stray).stdout


@pytest.mark.parametrize(("control", "escaped"), [("\x0c", r"\x0c"), ("\r", r"\x0d"), ("\x07", r"\x07")])
def test_an_excerpt_shows_every_control_character(plain, control, escaped):
    plain.save(WORKSPACE | {"USER.md": f"- Run {control}etch.sh first\r\n".encode()})
    assert f"- Run {escaped}etch.sh first\n" in plain.cli("check").stdout
