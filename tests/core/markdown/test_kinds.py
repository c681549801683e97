"""An entry's key and kind, by its label or its heading."""

import pytest
from support import TODAY, bullets

from gitmemory import UsageError
from gitmemory.core.formats import MEMORY

NOW = "2026-03-10T12:00"


class TestKeysAndKinds:
    @pytest.mark.parametrize(
        ("old", "is_replaced"),
        [
            ("2026-03-01 Mood: wary", True),
            ("2026-03-01 **Mood:** wary", True),
            ("**mood**: wary (2026-03-01)", True),
            ("2026-03-01 09:30 Mood：wary", True),
            ("2026-03-01 Mood of buyers: wary", False),
            ("2026-03-01 Buyers wrote in (mood: wary)", False),
        ],
    )
    def test_a_key_replaces_the_entry_that_it_labels(self, plain, old, is_replaced):
        plain.save(f"## Facts\n- {old}\n")
        plain.memory.add("cheerful", key="Mood")
        assert plain.read() == "## Facts\n" + bullets(f"{TODAY} Mood: cheerful", *([] if is_replaced else [old]))

    def test_a_key_is_written_once_and_holds_no_colon(self, repo):
        assert repo.memory.add("Mood: cheerful", key="mood:").text == f"{TODAY} Mood: cheerful"
        with pytest.raises(UsageError, match="a key is a short label"):
            repo.memory.add("cheerful", key="Mood: today")

    @pytest.mark.parametrize(
        ("text", "kind", "section", "written"),
        [
            ("Ask first", "lesson", "Log", "Lesson: Ask first"),
            ("Learned: ask first", "lesson", "Log", "Learned: ask first"),
            ("The shop is open", "state", "State", "The shop is open"),
            ("Status: open", None, "State", "Status: open"),
            ("ads, because no one bought", "killed", "Graveyard", "Killed: ads, because no one bought"),
            ("**Abandoned:** ads, as no one bought", None, "Graveyard", "**Abandoned:** ads, as no one bought"),
            ("Killed the stuck job", None, "Log", "Killed the stuck job"),
        ],
    )
    def test_a_kind_is_labelled_once_and_chooses_the_section(self, repo, text, kind, section, written):
        repo.memory.add(text, kind)
        (home,) = [part for part in repo.read().split("\n## ") if f"\n- {TODAY} {written}\n" in part]
        assert home.startswith(section)

    def test_a_label_outranks_its_section(self, plain):
        log = bullets("2026-01-02 Status: open", "2026-01-01 RIP: ads, because no one bought", "2026-01-01 It rained")
        plain.save(f"## State\n- 2026-01-01 Decided: no ads\n## Log\n{log}")
        brief = plain.at_time(NOW).brief()
        assert (brief.current_state, [each.attempt for each in brief.graveyard]) == ("2026-01-02 Status: open", ["ads"])
        assert [each.text for each in brief.doubts] == ["2026-01-02 Status: open"]


@pytest.mark.parametrize(
    ("heading", "is_graveyard"),
    [("Abandoned baskets", False), ("Skilled trades", False), ("Abandoned ideas", True), ("Graveyard", True)],
)
def test_a_graveyard_is_not_guessed_from_a_fragment(heading, is_graveyard):
    text = f"# Memory\n## {heading}\n- 2026-05-04 Mail reminders, because no one opens them\n"
    (entry,) = MEMORY.read(text).entries
    assert (entry.marks.broad_kind == "killed") == is_graveyard
