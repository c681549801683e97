"""Starting the agent clients, and reading what the real ones printed."""

import json
import random

import pytest
from recorded_clients import RECORDED, recorded
from support import bullets

from gitmemory.agent.clients import CLIENTS, add_json_flags_to_line, read_result


@pytest.mark.parametrize("name", [f"{client}-{kind}" for client in CLIENTS for kind in ("mended", "mcp")])
def test_our_own_refusal_is_no_denial(name):
    result, rest = read_result(recorded(name)["output"], recorded(name)["errors"])
    assert result.answer in ("Mended.", "Noted.") and not (result.denied or result.error or rest)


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
    assert add_json_flags_to_line(line) == line + added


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


def test_a_budget_says_that_it_cannot_count_a_client_with_no_cost(repo):
    repo.configure('[run]\ncommand = "codex exec -"\n[budget]\nlimit = "5 USD"')
    assert repo.memory.budget().doubts == ["what Codex CLI costs, as it reports only tokens"]


def test_an_empty_hooks_path_is_no_crash_and_doctor_names_it(repo):
    repo.git("config", "core.hooksPath", "")
    assert repo.cli("add", "Learned").returncode == 0 and "git runs no hook" in repo.cli("doctor").stdout
