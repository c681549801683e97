"""What `schedule add` prints."""

import json


def test_the_result_says_that_the_schedule_is_not_committed(repo):
    result = repo.cli("schedule", "add", "daily", "@daily", "Go.")

    assert result.stdout.startswith("daily (owner's): @daily")
    assert "\nNot committed yet: schedules/daily.md." in result.stdout
    assert result.stderr == ""


def test_the_json_result_is_only_json(repo):
    result = repo.cli("schedule", "add", "daily", "@daily", "Go.", "--format", "json")

    assert json.loads(result.stdout)["name"] == "daily"
