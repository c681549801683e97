"""What the agent said: its plain output, or what its client's JSON result holds."""

import re
from decimal import Decimal

import pytest
from recorded_clients import recorded
from support import AWS_KEY, mostly_slow, run

from gitmemory.agent.clients import CLIENTS
from gitmemory.agent.runs.records import RunRecord


def record(repo):
    return RunRecord.parse(max(repo.path.glob("runs/2*.md")).read_bytes())


def test_the_error_that_codex_ends_with_is_not_pushed_out_by_its_warning(repo, replay):
    repo.memory.run([*replay("codex-error"), "exec"])
    assert "credit balance is too low" in repo.cli("status").stdout


@pytest.mark.parametrize("name", mostly_slow(CLIENTS))
def test_a_good_run_gives_its_answer_and_what_it_used(repo, replay, name):
    replay(f"{name}-good", "gitmemory add Learned > /dev/null && git commit -qam Work")
    repo.memory.init(agent=name)
    repo.save()
    done = repo.json("run", "--conversation", "chat", "--task", "How many?")
    assert (done["outcome"], done["output"], done["input_tokens"], done["output_tokens"]) == (
        "complete",
        "There are six.\n",
        5000,
        250,
    )
    assert record(repo).output == "There are six." and record(repo).cost == (
        Decimal("0.025") if name == "claude" else None
    )
    assert repo.read("runs/conversations/chat.md").endswith("## You answered\n> There are six.\n")


@pytest.mark.parametrize("name", mostly_slow(CLIENTS))
def test_a_run_that_was_denied_fails_only_if_it_changed_nothing(repo, replay, name):
    denied = repo.memory.run(replay(f"{name}-denied"), task="Write", conversation="chat")
    assert (denied.outcome, denied.status, denied.output) == ("failed", 1, "I may not write.\n")
    assert [each.event for each in repo.memory.runs()] == [
        "fire",
        "fail",
    ] and "changed nothing" in repo.memory.brief().text
    assert "it was denied" in repo.memory.status().needs[0].text
    partly = repo.memory.run(replay(f"{name}-denied", "echo draft > draft.txt"))
    assert partly.outcome == "complete" and f"The agent was denied {partly.denied[0]}." in partly.notes


@pytest.mark.parametrize("name", CLIENTS)
def test_an_error_is_a_failure_whatever_the_exit_status(repo, replay, name):
    done = repo.memory.run(replay(f"{name}-error", status=0))
    assert (done.outcome, done.status, done.output) == ("failed", 1, "")
    assert re.fullmatch(r"The agent's client gave up: \".*redit balance is too low\"\.", record(repo).notes[0])


def test_a_denial_that_is_no_write_fails_nothing(repo, replay):
    output = recorded("claude-denied")["output"].replace('"tool_name":"Write"', '"tool_name":"WebFetch"')
    done = repo.memory.run(replay("claude-denied", output=output))
    assert (done.outcome, done.denied) == ("complete", ["WebFetch"])


def test_a_result_is_read_through_a_script_and_masked_after_it_is_parsed(repo, replay):
    output = recorded("claude-good")["output"].replace("There are six.", f"{'Long. ' * 50_000}\\n{AWS_KEY}")
    replay("claude-good", output=output)
    done = run(repo, 'echo cost=0.01 > "$GITMEMORY_METRICS"; echo Starting; claude')
    assert done.output.endswith("Long. \n[REDACTED]\n") and (done.errors, done.cost) == ("Starting", Decimal("0.025"))
    assert AWS_KEY not in repo.history()


def test_a_dead_run_keeps_its_cost(repo, replay):
    replay("claude-good")
    repo.cli("run", "--", "sh", "-c", "claude; kill -9 $PPID")
    run(repo, "true")
    dead = RunRecord.parse(min(repo.path.glob("runs/2*.md")).read_bytes())
    assert (dead.outcome, dead.cost, dead.output) == ("crashed", Decimal("0.025"), "There are six.")
