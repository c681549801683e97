"""The index that keeps many run records quick changes no answer."""

import json
import random
import shutil

import pytest
from support import mostly_slow


def record(number, cost, schedule=""):
    run, time = f"20260101T0000{number:02}-000abcd", f"2026-01-01T00:00:{number:02}+00:00"
    event = {"event": "fire", "run": run, "time": time, "detail": f"for {cost}"}
    fields = f'run: {run}\nstarted: "{time}"\ncost: {cost}\nschedule: "{schedule}"\nevents: [{json.dumps(event)}]'
    return {f"runs/{run}.md": f"---\n{fields}\n---\n"}


@pytest.mark.parametrize("seed", mostly_slow(range(2)))
def test_events_costs_and_schedules_need_no_cache(repo, seed):
    def answers():
        return repo.memory.runs(), repo.memory.brief().budget, repo.memory.schedules()

    def some_records():
        return {
            path: text
            for number in rng.sample(range(30), rng.choice([1, 3]))
            for path, text in record(number, rng.randrange(3), rng.choice(["", "daily"])).items()
        }

    rng = random.Random(seed)
    repo.write("schedules/daily.md", "---\ncron: '* * * * *'\ncreated: 2025-01-01\n---\nReport.\n")
    repo.configure('[budget]\nlimit = "900 USD"\nper = "total"')
    repo.save({path: text for number in range(15) for path, text in record(number, 1).items()})
    assert (len(repo.memory.runs()), repo.memory.brief().budget.spent) == (15, 15)
    for action in rng.sample(["commit", "commit", "edit", "prune", "reset", "merge"], 6):
        if action == "prune":
            min((repo.path / "runs").iterdir()).unlink()
        for path, text in some_records().items():
            repo.write(path, text)
        if action != "edit":
            last = repo.save()
        if action in ("reset", "merge"):
            answers()
            repo.git("reset", "-q", "--hard", "HEAD^")
        if action == "merge":
            repo.save(some_records())
            repo.git("merge", "-q", "--no-verify", "-Xours", last)
        warm = answers()
        shutil.rmtree(repo.path / ".git/gitmemory/cache")
        assert answers() == warm
