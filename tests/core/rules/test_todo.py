"""The rules on the to-do list."""

import pytest
from rule_cases import reported_lines, rules_fired


@pytest.mark.parametrize(
    ("text", "fired"),
    [
        ("## Now\n- [ ] ship\n## This week\n- [ ] b\n", ["todo-order"]),
        ("## Now\n- [ ] ship\n## Backlog\n- [ ] b\n## Done\n- [x] c\n", []),
        ("## P1\n- [ ] ship\n## P2\n- [ ] b\n", []),
        ("- [ ] ship (blocked on: ID check)\n", ["blocked-reason"]),
        ("- [ ] fix the launch blocker\n- [ ] UNBLOCKED: b\n", []),
    ],
)
def test_todo_rules(text, fired):
    assert rules_fired(None, {"TODO.md": text}) == fired


class TestTodo:
    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            (None, "- Print (top priority)\n", []),
            (
                "- Print (top priority)\n- Ship (top priority)\n",
                "- Print (top priority)\n- Ship (top priority)\n- Rest\n",
                [],
            ),
            ("- Ship (top priority)\n", "- Print (top priority)\n- Ship (top priority)\n", [1]),
            ("## Now\n- Print\n## Today\n- Ship\n", "## Now\n- Print\n- Rest\n## Today\n- Ship\n", []),
            ("## Today\n- Ship\n", "## Now\n- Print\n## Today\n- Ship\n", [2]),
        ],
    )
    def test_only_a_new_rival_for_first_place_is_refused(self, before, after, faulted):
        assert reported_lines("todo-order", before, after, "TODO.md") == faulted
