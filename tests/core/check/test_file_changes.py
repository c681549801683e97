"""Which files a change is judged on, and how strictly."""

import pytest
from support import TODAY


def test_a_nested_charter_is_protected_and_needs_no_trailer(repo):
    repo.save({"web/AGENTS.md": "Use tabs\n"})
    assert repo.rules({"web/AGENTS.md": "Use spaces\n"}) == [] and repo.rules({"web/AGENTS.md": "Use\u202e\n"}) == [
        "banned-text"
    ]


class TestQuiet:
    FILES = {"SOUL.md": "Be kind\n", "AGENTS.md": "Work\n", "MEMORY.md": f"# Memory\n- {TODAY} Ink is dear\n"}  # noqa: RUF012

    @pytest.mark.parametrize("is_adopted", [False, True])
    def test_house_style_waits_until_it_is_asked_for(self, plain, is_adopted):
        plain.save(self.FILES)
        if is_adopted:
            plain.adopt()
        assert plain.rules({"MEMORY.md": plain.read() + "- Revenue $900\n", "SOUL.md": "Be firm\n"}) == []
        assert {each.rule for each in plain.memory.check(all=True)} == {"undated-entry", "unsourced-number"}
        plain.save()
        assert plain.memory.audit() == []

    def test_the_config_can_ask_for_one_rule(self, plain):
        plain.save(self.FILES)
        plain.configure('strict = false\n[rules]\nundated-entry = "warning"')
        plain.append("MEMORY.md", "- Revenue $900\n- Glaze is cheap\n")
        (found,) = plain.memory.check()
        assert found.rule == "undated-entry" and "1 more in this section" in found.message

    def test_a_history_that_never_had_our_files_is_not_held_to_our_style(self, plain):
        plain.save("- Ink is dear\n")
        plain.save("- Ink is dear\n- Revenue $900\n")
        assert plain.memory.audit() == []
