"""Runs of the agent clients, replayed from what the real ones printed. scripts/test-clients records that."""

import json
import os
import random
import re
from decimal import Decimal
from pathlib import Path

import pytest
from support import AWS_KEY, bullets, run

from gitmemory.agent.clients import CLIENTS, as_prompt, line_with_json, read_result, unescaped
from gitmemory.agent.runs.records import RunRecord

RECORDED = Path(__file__).parent / "recorded"


def recorded(name):
    kept = json.loads((RECORDED / f"{name}.json").read_text())
    return kept | {part: "\n".join(kept[part]) + "\n" for part in ("output", "errors")}


@pytest.fixture
def replay(repo, tmp_path, monkeypatch):
    """Puts a stand-in on PATH, which does `work` and then prints what a client did."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def stand_in(name, work="", **changes):
        kept, program = recorded(name) | changes, tmp_path / name.partition("-")[0]
        for part in ("output", "errors"):
            (tmp_path / part).write_text(kept[part])
        noting = f'cat > {tmp_path}/prompt; echo "$*" > {tmp_path}/arguments'
        program.write_text(
            f"#!/bin/sh\n{noting}\n{work}\ncat {tmp_path}/output; cat {tmp_path}/errors >&2; exit {kept['status']}\n"
        )
        program.chmod(0o755)
        return [program.name]

    return stand_in


def record(repo):
    return RunRecord.parse(max(repo.path.glob("runs/2*.md")).read_bytes())


def test_the_error_that_codex_ends_with_is_not_pushed_out_by_its_warning(repo, replay):
    repo.memory.run([*replay("codex-error"), "exec"])
    assert "credit balance is too low" in repo.cli("status").stdout


def test_a_brief_for_codex_fits_its_limit_in_bytes(repo):
    repo.save("## Facts\n" + bullets(*(f"2026-03-02 {chr(0x4E00 + at) * 35}" for at in range(180))))
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(repo.path), "session_id": "one"})
    told = json.loads(repo.cli("hook", "codex", stdin=event).stdout)["hookSpecificOutput"]["additionalContext"]
    assert 7_000 < len(told.encode()) <= 10_000


@pytest.mark.parametrize("name", CLIENTS)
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


@pytest.mark.parametrize("name", CLIENTS)
def test_a_run_that_was_denied_fails_only_if_it_changed_nothing(repo, replay, name):
    denied = repo.memory.run(replay(f"{name}-denied"), task="Write", conversation="chat")
    assert (denied.outcome, denied.status, denied.output) == ("failed", 1, "I may not write.\n")
    assert [each.event for each in repo.memory.runs()] == [
        "fire",
        "fail",
    ] and "changed nothing" in repo.memory.brief().text
    assert "it was denied" in repo.memory.status().needs[0].text
    partly = repo.memory.run(replay(f"{name}-denied", "echo draft > draft.txt"))
    assert partly.outcome == "complete" and f"It was denied {partly.denied[0]}." in partly.notes


@pytest.mark.parametrize("name", CLIENTS)
def test_an_error_is_a_failure_whatever_the_exit_status(repo, replay, name):
    done = repo.memory.run(replay(f"{name}-error", status=0))
    assert (done.outcome, done.status, done.output) == ("failed", 1, "")
    assert re.fullmatch(r'Its client gave up: ".*redit balance is too low"\.', record(repo).notes[0])


@pytest.mark.parametrize("name", [f"{client}-{kind}" for client in CLIENTS for kind in ("mended", "mcp")])
def test_our_own_refusal_is_no_denial(name):
    result, rest = read_result(recorded(name)["output"], recorded(name)["errors"])
    assert result.answer in ("Mended.", "Noted.") and not (result.denied or result.error or rest)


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


@pytest.mark.parametrize(
    "output",
    [
        '{"response": "mine"}',
        '{"type": "result"}',
        "[1]",
        "[" * 100_000,
        f"It printed:\n{recorded('claude-good')['output']}and ended.",
    ],
    ids=range(5),
)
def test_other_json_is_left_as_it_is(output):
    assert read_result(output) is None


def test_any_part_of_a_result_may_be_missing_or_of_another_type():
    rng, odd = random.Random(5), [None, [], {}, "x", -1, 1e400, True, [None], {"a": None}]

    def damaged(value):
        if rng.random() < 0.08:
            return rng.choice(odd)
        if isinstance(value, dict):
            return {name: damaged(each) for name, each in value.items() if rng.random() < 0.95}
        return [*map(damaged, value)] if isinstance(value, list) else value

    read = 0
    for path in sorted(RECORDED.iterdir()):
        output = recorded(path.stem)["output"].strip() or "{}"
        values = [*map(json.loads, output.splitlines())] if "codex" in path.stem else [json.loads(output)]
        for _ in range(100):
            if found := read_result("\n".join(json.dumps(damaged(each)) for each in values)):
                read += 1
                assert all(isinstance(each, str) for each in (found[0].answer, found[0].error, *found[0].denied))
                assert (found[0].cost or 0) >= 0 <= (found[0].input_tokens or 0)
    assert read > 700


def test_a_client_is_asked_for_json_and_one_that_gives_none_is_not_vouched_for(repo, replay, tmp_path):
    done = repo.memory.run([*replay("claude-good", output="Plain.\n"), "-p"])
    assert (tmp_path / "arguments").read_text() == "-p --output-format json\n"
    assert done.output == "Plain.\n" and "gave no JSON result" in done.notes[0]


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("A=1 claude -p", " --output-format json"),
        ("codex exec -", " --json"),
        ("gemini -m flash", " --output-format json"),
        *(
            (line, "")
            for line in ("claude -p | tee log", "claude -p --output-format=text", "./claude.sh -p", "claude -p 'open")
        ),
        *((each.command, "") for each in CLIENTS.values()),
    ],
)
def test_a_configured_line_gains_the_flag_only_where_that_is_safe(line, added):
    assert line_with_json(line) == line + added


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("claude", r"See \@a.txt, mail me@b.org, use $plan for $5"),
        ("codex", r"See \@a.txt, mail me@b.org, use $\plan for $5"),
        ("gemini", r"See \@a.txt, mail me\@b.org, use $plan for $5"),
    ],
)
def test_no_part_of_the_prompt_attaches_a_file(repo, replay, tmp_path, name, told):
    text = "See @a.txt, mail me@b.org, use $plan for $5"
    repo.save({"CLAUDE.md": f"/clear {text}\n", "MEMORY.md": bullets(text), "TODO.md": bullets(f"[ ] {text}")})
    repo.memory.run([*replay(f"{name}-good"), "--bare"], task=text)  # so that Claude Code is given the charter too
    prompt = (tmp_path / "prompt").read_text()
    assert prompt.startswith("\\/clear") and prompt.count(told) == prompt.count("a.txt") >= 4
    assert text in repo.read() and "See \\@a.txt" in repo.memory.brief().text
    assert unescaped(as_prompt(text, [CLIENTS[name]])).strip() == text


def test_a_summarizer_gets_text_and_may_answer_in_json(repo, replay, tmp_path):
    replay(
        "claude-good",
        'echo "$GITMEMORY_COMMAND" > marked',
        output=recorded("claude-good")["output"].replace("There are six.", r"Met \\@ann"),
    )
    days = [f"2026-02-{day} Swept" + " up" * day for day in range(20, 10, -1)]
    repo.save(
        "## Log\n" + bullets(*days, "2026-01-01 Met @ann at the fair, for the first time", "2026-01-01 Met her again")
    )
    repo.configure('summarizer = "claude -p --output-format json"\n[caps.memory]\nlines = 16')
    repo.memory.compact()
    assert "Met \\@ann at" in (tmp_path / "prompt").read_text() and "- 2026-01-01 Met @ann\n<!--" in repo.read()
    assert repo.read("marked") == "1\n"


def test_under_a_client_that_turns_hooks_off_the_repositorys_run_all_the_same(repo, replay):
    repo.write(".git/hooks/post-commit", '#!/bin/sh\n[ -z "$IN_GEMINI" ] || touch ran\n')
    (repo.path / ".git/hooks/post-commit").chmod(0o755)
    its_shell = "export IN_GEMINI=1 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0="
    work = "echo '- no date' >> MEMORY.md; git commit -qam Bad; git checkout -q .; gitmemory add Learned >&2; git commit -qam Good"
    done = repo.memory.run(replay("gemini-good", f"{its_shell}\n{work}"))
    assert "Commit refused" in done.errors and (repo.path / "ran").exists()
    assert repo.git("log", "-1", "--format=%s %(trailers:key=Memory-Run,valueonly)", "HEAD~") == f"Good {done.run}"


def test_an_agent_can_commit_where_git_has_no_identity(repo):
    (Path.home() / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert run(repo, "echo draft > draft.txt && git add draft.txt && git commit -qm Draft").outcome == "complete"
