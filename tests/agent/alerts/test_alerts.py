"""Each command is a filter of one list of alerts."""

import pytest

from gitmemory.agent import alerts
from gitmemory.agent.alerts import ShownIn
from gitmemory.agent.alerts.alert import Alert


@pytest.mark.parametrize(
    ("command", "shows"),
    [
        ("status", [ShownIn.STATUS]),
        ("brief", [ShownIn.BRIEF]),
        ("doctor", [ShownIn.DOCTOR, ShownIn.STATUS]),
        ("report", [ShownIn.REPORT, ShownIn.STATUS]),
    ],
)
def test_a_command_runs_each_finder_that_it_shows_once_and_no_other(repo, monkeypatch, command, shows):
    ran = []

    def finder(name):
        def find(situation):
            ran.append(name)
            return [Alert("test", name)]

        return find

    finders = {finder(shown_in.name): shown_in for shown_in in ShownIn}
    finders[finder("ALL")] = ShownIn.STATUS | ShownIn.BRIEF | ShownIn.DOCTOR | ShownIn.REPORT
    monkeypatch.setattr(alerts, "_FINDERS", finders)
    getattr(repo.memory, command)()
    assert sorted(ran) == sorted(["ALL", *(shown_in.name for shown_in in shows)])
