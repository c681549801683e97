"""The runs, as the report lists them."""

import re

import pytest
from support import days_ago, mostly_slow, needs

NODE = "/a.js:1\nthrow new Error(why);\n^\n\n\x1b[31mError: no token\x1b[0m\n    at main (/a.js:1:7) {\n  code: 1\n}\n\nNode.js v20.1.0"


@pytest.mark.parametrize(
    ("output", "errors", "why"),
    mostly_slow(
        [
            ("", NODE, "Error: no token"),
            ("Starting\nThe token has expired", "", "The token has expired"),
            ("API error: 401", "DeprecationWarning: this error class is old", "API error: 401"),
            ("The token has expired", "Warning: old version", "The token has expired"),
        ]
    ),
)
def test_the_error_of_a_failed_run_is_in_its_need_and_under_runs(repo, output, errors, why):
    repo.memory.run(["sh", "-c", 'echo "$0"; printf "%s\\n" "$1" >&2; exit 1', output, errors])
    (need,), page = needs(repo, "failing"), repo.memory.report()
    assert why in need.text and "Node.js" not in need.text and "[31m" not in page
    assert why in re.search(r'(?s)id="runs".*?class="caution">(.*?)</div>', page)[1]


def test_the_last_runs_age_is_at_the_top_and_every_run_can_be_reached(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.agent.report.runs._MAX_DETAILED_RUNS", 1)
    then = repo.at_time(f"{days_ago(12)}T00:00Z")
    ids = [then.run(["true"]).run for _ in range(3)]
    then.pause()
    ids.append(then.run(["true"]).run)
    top, _, rest = repo.memory.report().partition("<main>")
    assert "12 days ago" in top and all(f"<code>{each}</code>" in rest for each in ids) and ">skip<" in rest
