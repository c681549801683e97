"""What a merge does with an entry that both sides changed."""

import itertools

import pytest
from merged_texts import MINE, YOURS, A, B, either_way, merged

from gitmemory.core.merging.content import OnConflict


class TestConflicts:
    STATE = "## State\n- 2026-01-01 Sales: {}\n- 2026-01-01 Visitors: {}\n- 2026-01-01 Readers: {}\n".format

    def test_changes_to_different_entries_are_no_conflict(self):
        result = merged(self.STATE(1, 2, 3), self.STATE(4, 2, 3), self.STATE(1, 2, 5))
        assert result == self.STATE(4, 2, 5)

    def test_the_same_change_on_both_sides_is_no_conflict(self):
        changed = self.STATE(4, 2, 3)
        assert merged(self.STATE(1, 2, 3), changed, changed) == changed
        assert merged(self.STATE(1, 2, 3), changed, changed, on_conflict=OnConflict.KEEP_OURS) == changed

    def test_every_contested_entry_is_settled_and_no_other(self):
        sides = self.STATE(1, 2, 3), self.STATE(1, 4, 5), self.STATE(6, 7, 8)
        marked = [line.split()[2:4] for line in merged(*sides).splitlines() if "(conflict:" in line]
        assert sorted(marked) == [["Readers:", "5"], ["Readers:", "8"], ["Visitors:", "4"], ["Visitors:", "7"]]
        assert sorted(merged(*sides, on_conflict=OnConflict.KEEP_OURS).splitlines()) == sorted(
            self.STATE(6, 4, 5).splitlines()
        )

    @pytest.mark.parametrize("on_conflict", OnConflict)
    def test_a_version_that_both_sides_hold_is_not_contested(self, on_conflict):
        six, seven = "- 2026-01-02 Sales: 6\n", "- 2026-01-02 Sales: 7\n"
        for ours, theirs in itertools.permutations([six, six + seven]):
            result = merged("## State\n", f"## State\n{ours}", f"## State\n{theirs}", on_conflict=on_conflict)
            assert result == f"## State\n{six}{seven}"

    def test_two_new_facts_with_no_label_are_no_conflict(self):
        assert either_way("## Facts\n", f"## Facts\n{MINE}", f"## Facts\n{YOURS}") == f"## Facts\n{YOURS}{MINE}"

    def test_a_comment_that_each_side_put_on_one_entry_is_kept(self):
        note = "- 2026-01-01 Covers are matte <!-- {} -->\n".format
        result = merged(A, note("ask the printer"), note("ask"))
        assert "<!-- ask the printer -->" in result and "<!-- ask -->" in result

    def test_one_label_twice_in_the_log_is_two_entries(self):
        one, two = "- 2026-01-02 Sales: 6\n", "- 2026-01-03 Sales: 7\n"
        assert either_way("## Log\n", f"## Log\n{one}", f"## Log\n{two}") == f"## Log\n{two}{one}"

    def test_two_orders_from_the_owner_are_never_marked(self):
        said = "## 2026-01-01 — owner\nSpend at most {} a month on ads.\n".format
        assert merged(said("$5"), said("$6"), said("$7"), "directives") == f"{said('$6')}\n{said('$7')}"

    def test_one_sides_new_bullet_or_ack_is_taken_once(self):
        assert either_way(A + B, A + B, (A + B).replace("- ", "* ")) == (A + B).replace("- ", "* ")
        said = "## 2026-01-01 — owner\nNo ads.\n"
        assert either_way(said, said + "> ack: ok\n", said + "> ack: ok\n", "directives") == said + "> ack: ok\n"

    def test_an_entry_that_one_side_dropped_and_the_other_only_restyled_is_gone(self):
        assert either_way(A + B, B, A.replace("- ", "1. ") + B) == B
