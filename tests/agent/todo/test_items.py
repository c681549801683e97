"""The to-do list as it is shown, and items that wait for a day."""

from datetime import timedelta

import pytest
from support import AWS_KEY, TODAY, days_ago

from gitmemory import UsageError


def test_who_unblocks_an_item_is_masked_like_its_other_fields(repo):
    repo.save({"TODO.md": f"- [ ] Deploy (blocked on: access; unblocks: {AWS_KEY})\n"})
    assert repo.json("todo")["items"][0]["unblocks"] == "[REDACTED]"


class TestTasks:
    def test_one_waits_for_its_day(self, repo):
        repo.cli("todo", "add", "Ring the printer", "--after", "tomorrow")
        assert repo.memory.todo().next_action is None and "is due on a later day" in repo.memory.brief().text
        repo.memory.todo_add("Photograph the jars")
        day = TODAY + timedelta(1)
        assert repo.memory.todo().next_action == "Photograph the jars" and repo.memory.todo().items[0].after == str(day)
        assert repo.at_time(f"{day}T00:01").todo().next_action == f"Ring the printer (after: {day})"
        with pytest.raises(UsageError, match="is postponed until"):
            repo.memory.todo_top(1)
        assert repo.commit().stderr == ""

    @pytest.mark.parametrize("day", ["soon", "03/04/2031", "2031-02-30", "March 3"])
    def test_a_day_that_is_none_is_refused(self, repo, day):
        assert "is not a single day" in repo.cli("todo", "add", "Ring", "--after", day).stderr and repo.status == ""

    def test_tomorrow_is_tied_to_the_day_on_which_it_was_written(self, repo):
        repo.save({"TODO.md": "# To do\n1. [ ] Ring the printer tomorrow\n"}, day=days_ago(9))
        for command in ("brief", "todo"):
            assert f"tomorrow [written {days_ago(9):%a %F}]" in repo.cli(command).stdout
