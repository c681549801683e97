"""Whether a finding is an error or a warning."""

import pytest
from rule_cases import check_edit, dated
from support import AWS_KEY, bullets


def test_levels_and_banned_patterns_come_from_the_config(repo):
    repo.configure('banned = ["(?i)as an ai"]\n[rules]\nundated-entry = "warning"\nunsourced-number = "off"')
    repo.append("MEMORY.md", bullets("As an AI I made $900"))
    assert {(each.rule, each.level) for each in repo.memory.check()} == {
        ("undated-entry", "warning"),
        ("banned-text", "error"),
    }


@pytest.mark.parametrize(
    ("config", "levels"),
    [
        ("", ["error"]),
        ("strict = false", ["warning"]),
        ('strict = false\n[rules]\nundated-entry = "error"', ["error"]),
        ('[rules]\nundated-entry = "warning"', ["warning"]),
        ('[rules]\nundated-entry = "off"', []),
    ],
)
def test_a_usual_problem_refuses_where_the_config_is_strict_or_names_its_rule(config, levels):
    assert [finding.level for finding in check_edit(None, bullets("Ink is dear"), config)] == levels


@pytest.mark.parametrize(("config", "level"), [("strict = false", "error"), ('[rules]\nsecret = "warning"', "warning")])
def test_a_grave_problem_refuses_unless_its_rule_is_lowered(config, level):
    assert [finding.level for finding in check_edit(None, dated(f"Key {AWS_KEY}"), config)] == [level]


def test_a_mild_problem_never_refuses():
    (finding,) = check_edit({"CLAUDE.md": "One.\n"}, {"CLAUDE.md": "Two.\n"}, '[rules]\ncharter-change = "error"')
    assert finding.level == "warning"
