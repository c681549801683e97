"""Checking every entry: damage comes first, and our conventions are optional where nobody chose them."""

from gitmemory.core.check.all_entries import DAMAGE_RULES
from gitmemory.core.markdown import document
from gitmemory.core.rules import RULES, UNREADABLE

WORKSPACE = {"SOUL.md": "Be kind\n", "AGENTS.md": "Work\n", "MEMORY.md": "- Revenue $900\n"}


def levels(findings):
    return {finding.rule: finding.level for finding in findings}


def test_every_kind_of_damage_is_a_rule():
    assert set(DAMAGE_RULES) - set(RULES) == {UNREADABLE}


def test_conventions_only_warn_in_another_tools_layout(plain):
    plain.save(WORKSPACE)
    for files in ([], ["MEMORY.md"]):
        result = plain.memory.check(files, all=True)
        assert levels(result) == {"undated-entry": "warning", "unsourced-number": "warning"}
        assert result.conventions == {"undated-entry": ["MEMORY.md"], "unsourced-number": ["MEMORY.md"]}


def test_a_convention_that_the_config_names_is_not_optional(plain):
    plain.save(WORKSPACE)
    plain.adopt()
    plain.configure('strict = false\n[rules]\nundated-entry = "error"\n')
    result = plain.memory.check(all=True)
    assert levels(result) == {"undated-entry": "error", "unsourced-number": "warning"}
    assert list(result.conventions) == ["unsourced-number"]


def test_a_memory_with_no_set_up_gets_errors_only_if_it_is_named(plain):
    plain.save({"MEMORY.md": "- The van is blue\n"})
    assert levels(plain.memory.check(all=True)) == {"undated-entry": "warning"}
    assert levels(plain.memory.check("MEMORY.md", all=True)) == {"undated-entry": "error"}


def test_damage_comes_before_the_errors_of_our_own_layout(repo):
    repo.save({"MEMORY.md": "- The van is blue\n- 2026-01-05 The crates are pine</invoke>\n"})
    result = repo.memory.check(all=True)
    assert list(levels(result).items()) == [("leaked-markup", "warning"), ("undated-entry", "error")]
    assert not result.conventions


def test_our_cap_is_not_mentioned_beside_the_tools_own_limit(plain):
    plain.save(WORKSPACE | {"MEMORY.md": "The van is blue. " * 1600})
    rules = levels(plain.memory.check(all=True))
    assert "loader-limit" in rules and "size-cap" not in rules


def test_a_file_whose_blob_is_missing_is_named_and_never_passes(plain):
    path = "skills/pack/sizes.json"
    plain.save(WORKSPACE)
    plain.save({path: "[1, 2]\n"})
    blob = plain.git("rev-parse", f"HEAD:{path}").strip()
    plain.git("sparse-checkout", "set", "memory")
    (plain.path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    result = plain.memory.check(all=True)
    assert levels(result) == {UNREADABLE: "error", "undated-entry": "warning", "unsourced-number": "warning"}
    assert result[0].path == path
    for command in ("status", "brief"):
        output = plain.cli(command).stdout
        assert path in output and "MEMORY.md" in output
    assert plain.cli("audit").returncode != 0


def test_the_start_of_a_key_is_a_copy_of_that_key(plain):
    key = "sk-" + "7be41c09d5a3f862" + "1e9d04b7c3a85f26"
    plain.save(WORKSPACE | {"MEMORY.md": f"- The key is `{key}`\n- Replaced `{key[:20]}...` today\n"})
    whole, start = [finding for finding in plain.memory.check(all=True) if finding.rule == "secret"]
    assert (whole.related, start.related) == ((), (whole.place,))


def test_a_note_without_a_problem_is_not_parsed(plain, monkeypatch):
    note = "Done at the pier:\n- Packed the last crates\n"
    plain.save({**WORKSPACE, "memory/2026-03-02.md": note, "memory/2026-03-03.md": "- Opens Friday, 2026-03-07\n"})
    plain.write("MEMORY.md", "Pier sales:\n- Revenue $900\n")

    parsed_texts = []
    parse_outline = document._parse_outline

    def record_parse(text, has_labels):
        parsed_texts.append(text)
        return parse_outline(text, has_labels)

    monkeypatch.setattr(document, "_parse_outline", record_parse)
    assert {"unsourced-number", "wrong-weekday"} <= set(levels(plain.memory.check(all=True)))
    assert parsed_texts and note not in parsed_texts
