"""The entries that are nearest to a new one."""

import json

from sample_memories import BROKEN
from support import TODAY, days_ago, not_committed


class TestNear:
    def test_add_prints_the_neighbours_with_their_ids(self, shop):
        done = shop.cli("add", "Etsy token works again")
        assert f"{shop.belief('broken').id} {days_ago(9)} {BROKEN}" in done.stdout and "bleed" not in done.stdout
        assert done.stderr == not_committed("MEMORY.md") and "Nearest" not in shop.cli("add", "Drew a cover").stdout

    def test_an_entrys_own_cause_is_no_neighbour(self, shop):
        done = shop.cli("add", "Etsy token works again", "--because", shop.belief("broken").id)
        assert done.returncode == 0 and "Nearest" not in done.stdout
        assert shop.json("check")["near"] == []

    def test_check_has_them_for_new_entries_and_with_all_for_all(self, shop):
        shop.append("MEMORY.md", f"## Log\n- {TODAY} Etsy token works again\n")
        pairs = [(each["line"], [other["line"] for other in each["related"]]) for each in shop.json("check")["near"]]
        assert pairs == [(7, [3])] and shop.json("check")["findings"] == []
        shop.save()
        assert shop.json("check")["near"] == []
        assert [each["line"] for each in shop.json("check", "--all")["near"]] == [3, 7]

    def test_check_all_without_details_does_not_read_the_history(self, shop, monkeypatch):
        shop.append("MEMORY.md", f"## Log\n- {TODAY} Etsy token works again\n")
        monkeypatch.delattr("gitmemory.agent.memory.lookup.near.EntryFinder.id_at")
        assert not shop.memory.check(all=True, details=False).near

    def test_the_edit_hook_passes_them_to_the_model(self, shop):
        shop.append("MEMORY.md", f"## Log\n- {TODAY} Etsy token works again\n")
        event = {"hook_event_name": "PostToolUse", "cwd": str(shop.path), "tool_input": {"file_path": "MEMORY.md"}}
        done = shop.cli("hook", "claude", stdin=json.dumps(event))
        assert done.returncode == 0
        assert shop.belief("broken").id in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
