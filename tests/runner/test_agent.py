"""The agent's process. Its input and output are files, so nothing that it says is lost if the runner dies."""

import json

from scripted_runs import events, is_alive
from support import run, wait_until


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
