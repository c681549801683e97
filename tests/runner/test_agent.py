"""The agent's process. Its input and output are files, so nothing that it says is lost if the runner dies."""

import json

import pytest
from scripted_runs import events, is_alive
from support import mostly_slow, run, wait_until


def test_metrics_written_as_json_stand_in_the_record_as_text(repo):
    written = {
        "tokens": 42,
        "cost": 0.25,
        "note": "café: done\noutcome: failed",
        "usage": {"input": 7, "tools": [1, 2]},
    }
    repo.write(".git/metrics.json", json.dumps(written, indent=2))
    result = run(repo, 'cat .git/metrics.json > "$GITMEMORY_METRICS"')
    lines = repo.git("show", f"HEAD:runs/{result.run}.md").splitlines()
    (metrics,) = [json.loads(line.removeprefix("metrics: ")) for line in lines if line.startswith("metrics: ")]
    assert json.loads(metrics.pop("usage").replace("'", '"')) == written["usage"]  # in either kind of quotes
    assert metrics == {"tokens": "42", "cost": "0.25", "note": written["note"]}
    assert [line for line in lines if line.startswith("outcome:")] == ["outcome: complete"]


def test_a_timeout_interrupts_the_agent_of_a_background_job(repo):
    repo.write("../agent.sh", "trap 'echo last words > notes.txt; exit' INT; while :; do sleep 0.1; done")
    repo.run("sh", "-c", "gitmemory run --timeout 1s -- sh ../agent.sh & wait")
    assert repo.git("show", "HEAD:notes.txt") == "last words"


def test_a_timeout_interrupts_and_then_kills_the_whole_group(repo):
    script = "trap 'echo last words > notes.txt' INT; sleep 60 & echo $! > .git/child; while :; do sleep 0.1; done"
    assert run(repo, script, timeout=0.5).status == 124
    assert repo.git("show", "HEAD:notes.txt") == "last words" and events(repo) == ["fire", "timeout"]
    wait_until(lambda: not is_alive(int(repo.read(".git/child"))))


def test_a_cost_counts_after_any_number_of_other_metrics(repo):
    repo.write(".git/metrics.txt", "".join(f"m{number}=1\n" for number in range(60)) + "cost=5\n")
    result = run(repo, 'cat .git/metrics.txt > "$GITMEMORY_METRICS"')
    assert "Memory-Cost: 5" in repo.git("log", "-1", "--format=%B")
    assert "m50" not in repo.git("show", f"HEAD:runs/{result.run}.md")


STEPS = "step=1\n" * 40_000
COSTS = {
    "first of many lines": (f"cost=5\n{STEPS}", "Memory-Cost: 5"),
    "amid many lines": (f"cost=1\n{STEPS}cost = 5\r\n{STEPS}", "Memory-Cost: 5"),
    "after a huge line": (f"log={'a b ' * 600_000}\ncost=5", "Memory-Cost: 5"),
    "in large JSON": (json.dumps({"cost": 5, "log": STEPS}), "Memory-Cost: 5"),
    "in huge JSON": (json.dumps({"log": STEPS * 8, "cost": 5}), "Memory-Uncounted: unreadable"),
    "in broken JSON": ('{"cost": 5}\n{"steps": 2}\n', "Memory-Uncounted: unreadable"),
    "of something else": (json.dumps({"poster": {"cost": 5}}), ""),
}


@pytest.mark.parametrize("case", mostly_slow(list(COSTS)))
def test_a_cost_is_counted_or_named_as_uncounted_wherever_it_is(repo, case):
    metrics, trailer = COSTS[case]
    repo.write(".git/metrics.txt", metrics)
    run(repo, 'cat .git/metrics.txt > "$GITMEMORY_METRICS"')
    assert repo.git("log", "-1", "--format=%(trailers:key=Memory-Cost,key=Memory-Uncounted)").strip() == trailer


def test_the_first_metrics_of_a_large_file_are_recorded(repo):
    repo.write(".git/metrics.txt", f"sales=3\n{STEPS}")
    result = run(repo, 'cat .git/metrics.txt > "$GITMEMORY_METRICS"')
    assert '"sales": "3"' in repo.read(f"runs/{result.run}.md")
