"""A memory's next steps stand in for a to-do list."""

import pytest

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.store.next_steps import select_next_steps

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
        ("## Next.js\n- Uses the app router\n", []),
        ("## 2026-03-01\n### Next\n- Buy ink\n## 2026-03-02\n### Next\n- Print\n", ["Print"]),
        ("## 2026-03-01\n### Next\n- Buy ink\n## 2026-03-02\n- Bought ink\n", []),
    ],
)
def test_only_open_and_current_steps_count(text, expected):
    steps = select_next_steps(MEMORY.read(f"# Memory\n{text}"))
    assert [step.marks.task.text for step in steps] == expected


def test_the_first_step_is_the_next_action(plain):
    plain.save(BANK)
    assert "- Test the printer (from memory-bank/activeContext.md:3)" in plain.memory.brief().text
    listing = plain.cli("todo").stdout
    assert "next steps in memory-bank/activeContext.md" in listing and "Order rolls" in listing
    assert "edit it there" in plain.cli("todo", "done", "1").stderr


def test_a_todo_list_wins_even_if_it_is_empty(plain):
    plain.save({**BANK, "TODO.md": "# To do\n"})
    assert plain.memory.todo().next_action is None
