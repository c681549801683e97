"""Reading prompts and tool calls from a transcript, whatever is in it."""

import json
import os

import pytest
from transcript_records import call, prompt, result, save

from gitmemory.agent.memory.causes import transcripts
from gitmemory.agent.memory.causes.transcripts import read_calls, read_prompt

REMINDER = "<system-reminder>\nBe careful.\n</system-reminder>"


def text(words):
    return {"type": "text", "text": words}


def queued(words, **fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": words, **fields}}


def prompts_in(file):
    return [found.prompt for found in read_calls(file, lambda _: True)]


@pytest.mark.parametrize(
    ("record", "typed"),
    [
        (prompt("Two\nlines"), "Two\nlines"),
        (prompt(f"{REMINDER}\nFix it\n{REMINDER}"), "Fix it"),
        (prompt([text("<ide_opened_file>a.py</ide_opened_file>"), text("Fix it"), {"type": "image"}]), "Fix it"),
        (prompt("<my-button>Buy</my-button>"), "<my-button>Buy</my-button>"),
        (prompt("<command-message>a</command-message><command-name>/a</command-name>"), "/a"),
        (prompt("Fix it", origin={"kind": "human"}), "Fix it"),
        (queued("And this", commandMode="prompt"), "And this"),
        (prompt([{"type": "image"}]), ""),
    ],
)
def test_a_prompt_is_what_the_user_typed(record, typed):
    assert read_prompt(record) == typed


@pytest.mark.parametrize(
    "record",
    [
        result("Output"),
        prompt([{"type": "tool_result"}, text("A note on it")]),
        prompt(REMINDER),
        prompt([text(REMINDER)]),
        prompt("An expansion", isMeta=True),
        prompt("A summary", isCompactSummary=True),
        prompt("For a subagent", isSidechain=True),
        prompt("A task ended", origin={"kind": "task-notification"}),
        prompt("<command-name>/model</command-name>\n<command-message>model</command-message>"),
        prompt("<local-command-stdout>Set</local-command-stdout>"),
        prompt("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"),
        prompt("<user-prompt-submit-hook>Context</user-prompt-submit-hook>"),
        prompt("Stop hook feedback:\nGo on"),
        prompt([text("[Request interrupted by user for tool use]")]),
        queued("A task ended", commandMode="task-notification"),
        {"type": "api-request-blob", "message": {"role": "user", "content": "A copy"}},
    ],
)
def test_what_the_client_wrote_is_no_prompt(record):
    assert read_prompt(record) is None


def test_a_half_written_line_is_skipped(tmp_path):
    file = save(tmp_path / "one.jsonl", prompt("First"), call("Bash"))
    file.write_bytes(file.read_bytes() + b"\xff\x00\n" + json.dumps(call("Bash")).encode()[:-9])
    assert prompts_in(file) == ["First"]


def test_an_older_prompt_is_not_taken_for_one_that_is_too_long(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "_MAX_LINE_BYTES", 500)
    records = [prompt("First"), call("Bash"), result("x" * 5000), call("Bash"), prompt("x" * 5000), call("Bash")]
    assert prompts_in(save(tmp_path / "one.jsonl", *records)) == ["First", "First", ""]


def test_a_subagents_call_gets_the_users_prompt_of_that_time(tmp_path):
    records = [prompt("First", timestamp="1"), prompt("Second", timestamp="4"), call("Bash") | {"timestamp": "5"}]
    file = save(tmp_path / "one.jsonl", *records)
    helper = [prompt("Look", isSidechain=True, timestamp="2"), call("Bash") | {"timestamp": "3"}]
    save(tmp_path / "one/subagents/agent-a.jsonl", *helper)
    assert prompts_in(file) == ["First", "Second"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_only_a_regular_file_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert prompts_in(tmp_path / "pipe.jsonl") == prompts_in(tmp_path) == prompts_in(tmp_path / "gone.jsonl") == []
