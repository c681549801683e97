"""A memory's next steps stand in for a to-do list."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TODAY, days_ago

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.step_lists import _INLINE_STEP, _LABELLED_STEP, _NEXT_WORDS, find_step_lists

BANK = {"memory-bank/activeContext.md": "# Context\n## Next Steps\n1. Test the printer\n2. Order rolls\n"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Next steps\n- [x] Buy ink\n- [ ] Print\n## Later\n- Paint\n", ["Print"]),
        ("## Next steps\n- [x] Buy ink\n## Up next\n- Print\n", ["Print"]),
        ("## Focus\n**Next steps:**\n- Print\n", ["Print"]),
        ("- Current focus: Step 2 (ink) COMPLETED\n## Next\n- Step 2: Buy ink\n- Print\n", ["Print"]),
        ("- Status: print once Step 2 is done\n## Next\n- Step 2: Buy ink\n", ["Step 2: Buy ink"]),
        ("## Next\n- Buy ink\n## 2026-03-02\n### Next\n- Print\n", ["Print"]),
        ("- Status: Step 2 done. Next: Fold\n## Next\n- Step 2: Buy ink\n- Print\n", ["Fold", "Print"]),
        ("## In Progress\n- [x] Buy ink\n- [ ] Print\n", ["Print"]),
        ("## Labels\n- [x] Buy ink\n- [ ] Print\n", ["Print"]),
        ("## Before each release\n- [ ] Run the tests\n", []),
        ("## Backlog\n- [x] Buy ink\n- [ ] Print\n", []),
        ("Next build slice: Print the labels\n", ["Print the labels"]),
        ("- **Next step:** Print\n", ["Print"]),
        ("- Next invoice: 42\n- Next steps: none\n", []),
        ("- 2026-03-01 Next: Buy ink\n- 2026-03-02 Bought ink\n", []),
        ("## Next steps\nPrint the labels.\n", ["Print the labels."]),
        ("## Next steps\n### Week 1\n- Print\n### Week 2\n- Fold\n", ["Print", "Fold"]),
        ("## Next.js\n- Uses the app router\n", []),
        ("## 2026-03-01\n### Next\n- Buy ink\n## 2026-03-02\n### Next\n- Print\n", ["Print"]),
        ("## 2026-03-01\n### Next\n- Buy ink\n## 2026-03-02\n- Bought ink\n", []),
    ],
)
def test_only_open_and_current_steps_count(text, expected):
    lists = find_step_lists(MEMORY.read(f"# Memory\n{text}"))
    steps = lists[0].steps if lists else []
    assert [step.marks.task.text for step in steps] == expected


def test_the_first_step_is_the_next_action(plain):
    plain.save(BANK)
    assert " Test the printer (from memory-bank/activeContext.md:3)" in plain.memory.brief().text
    listing = plain.cli("todo").stdout
    assert "next steps in memory-bank/activeContext.md" in listing and "Order rolls" in listing
    assert "edit it there" in plain.cli("todo", "done", "1").stderr


def save_on(repo, day, files):
    for path, text in files.items():
        repo.write(path, text)
    repo.git("add", "--all")
    repo.git("commit", "--message=Save", f"--date={day}T09:00:00Z")


def test_the_list_that_was_written_last_wins(plain):
    old = "# Memory\n## Ink\n### Next\n- Buy ink\n"
    save_on(plain, days_ago(9), {"MEMORY.md": old})
    save_on(plain, days_ago(1), {"MEMORY.md": f"{old}## Labels\n### Next\n- Print\n"})
    assert plain.memory.todo().next_action == "Print"


def test_steps_that_the_memory_has_left_behind_come_with_a_warning(plain):
    old = "# Memory\n## Next\n- Buy ink\n"
    save_on(plain, days_ago(20), {"MEMORY.md": old})
    assert "out of date" not in plain.memory.brief().text
    save_on(plain, days_ago(1), {"MEMORY.md": f"{old}## Facts\n- The press is oak\n"})
    assert "went on for 19 days" in plain.memory.brief().text


@pytest.mark.parametrize("path", ["LAST_SESSION.md", f"memory/{TODAY}.md"])
def test_a_current_note_may_hold_the_next_action(plain, path):
    plain.save({"MEMORY.md": "- The press is oak\n", path: "# Note\n## Open threads\n- Print\n"})
    assert f" Print (from {path}:3)" in plain.memory.brief().text


def test_an_old_handover_file_is_ignored(plain):
    save_on(plain, days_ago(9), {"MEMORY.md": "- The press is oak\n", "HANDOFF.md": "## Next\n- Buy ink\n"})
    save_on(plain, days_ago(1), {"MEMORY.md": "- The press is ash\n"})
    assert plain.memory.brief().next_action is None


def test_a_todo_list_wins_even_if_it_is_empty(plain):
    plain.save({**BANK, "TODO.md": "# To do\n"})
    assert plain.memory.todo().next_action is None


def test_a_step_keeps_its_titles_and_its_warning_in_the_brief_and_the_status(plain):
    old = "# Memory\n## Next steps\n### Optional\n**If asked:**\n- Paint\n"
    save_on(plain, days_ago(20), {"MEMORY.md": old})
    save_on(plain, days_ago(1), {"MEMORY.md": f"{old}## Facts\n- The press is oak\n"})
    for text in (plain.memory.brief().text, plain.cli("status").stdout):
        assert "Optional › If asked › Paint" in text and "out of date" in text


def test_an_old_progress_file_is_the_last_resort(plain):
    save_on(plain, days_ago(40), {"memory-bank/progress.md": "# Progress\n## Next Steps\n- Print\n"})
    save_on(plain, days_ago(1), {"memory-bank/activeContext.md": "- The press is oak\n"})
    text = plain.memory.brief().text
    assert " Print [written" in text and "went on for 39 days" in text


def test_a_note_is_no_newer_than_its_commit(plain):
    save_on(plain, days_ago(5), {"MEMORY.md": "- Oak\n", f"memory/{days_ago(1)}.md": "## Next\n- Buy ink\n"})
    save_on(plain, days_ago(4), {f"memory/{days_ago(4)}.md": "## Next\n- Print\n"})
    assert plain.memory.todo().next_action == "Print"


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("**Next Steps (for future consideration):**", "for future consideration › Paint"),
        ("## Possible next steps", "Possible next steps › Paint"),
        ("## Next steps (2026-03-02)", "Paint"),
    ],
)
def test_a_step_keeps_the_qualifier_in_its_title(plain, title, expected):
    plain.save({"MEMORY.md": f"# Memory\n{title}\n\n- Paint\n"})
    assert plain.memory.todo().next_action == plain.memory.status().next_action == expected


def test_steps_that_can_wait_yield_to_others(plain):
    plain.save({"MEMORY.md": "## Next steps (optional)\n- Paint\n## In progress\n- Print\n"})
    assert plain.memory.todo().next_action == "Print"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Next\n- Buy ink\n## Done\n- Ink\n## Next\n- Print\n", ["Print"]),
        ("## Next\n- Buy ink\n## Done\n- Ink\n## Next\n- [x] Print\n", []),
        ("## Done\n- 2026-03-02 Ink\n## Next\n- Print\n## Done\n- 2026-03-01 Rolls\n## Next\n- Buy ink\n", ["Print"]),
        ("## Next\n- Print\n\n[2026-03-02 09:00:00] - Labels finished\n- Folded them\n", ["Print"]),
    ],
)
def test_only_the_newest_of_several_appended_lists_counts(text, expected):
    assert [step.text for found in find_step_lists(MEMORY.read(text)) for step in found.steps] == expected


@given(st.lists(st.sampled_from(["Done. ", "**", "Up ", "NEXT", " steps", "下一步", "Prossimi passi", ": ", "print"])))
def test_every_label_of_a_step_has_the_words_that_are_looked_for_first(pieces):
    text = "".join(pieces)
    if _LABELLED_STEP.match(text) or _INLINE_STEP.search(text):
        assert _NEXT_WORDS.search(text)
