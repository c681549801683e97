"""The runs, as the report lists them."""

import html
import re

import pytest
from support import days_ago, mostly_slow, needs

NODE = "/a.js:1\nthrow new Error(why);\n^\n\n\x1b[31mError: no token\x1b[0m\n    at main (/a.js:1:7) {\n  code: 1\n}\n\nNode.js v20.1.0"


def streams(page):
    return [html.unescape(text) for text in re.findall(r'(?s)class="scroll-to-end"><pre>(.*?)</pre>', page)]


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
    assert why in need.text and "at main" not in need.text and "[31m" not in page
    assert streams(page) == [text for text in (output, re.sub(r"\x1b\[\d+m", "", errors)) if text]


def test_the_need_quotes_the_end_of_both_streams_and_picks_no_line(repo):
    script = "echo 'Fixed the error in app.py'; seq 500 >&2; echo '  \"message\": \"No credit\"' >&2; exit 1"
    repo.memory.run(["sh", "-c", script])
    (need,) = needs(repo, "failing")
    assert 'Standard output: "Fixed the error in app.py". Standard error ends: "…' in need.text
    assert '499 500 "message": "No credit"' in need.text and len(need.text) < 400


def test_indented_output_is_shown_whole_and_an_empty_stream_is_named(repo):
    output = '{\n  "error": {\n    "message": "Your credit balance is too low"\n  }\n}'
    repo.memory.run(["sh", "-c", 'echo "$0"; exit 1', output])
    page = repo.memory.report()
    assert streams(page) == [output] and "Standard error: nothing was recorded" in page


def test_an_old_failure_has_its_streams_too(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.agent.report.runs._MAX_DETAILED_RUNS", 1)
    failed = repo.memory.run(["sh", "-c", "seq 1000; echo 'No token' >&2; exit 1"])
    repo.memory.run(["true"])
    output, errors = streams(repo.memory.report())
    assert output.split() == [str(number) for number in range(1, 1001)] and errors == "No token"

    monkeypatch.setattr("gitmemory.agent.report.runs._MAX_FAILURES_IN_FULL", 0)
    page = repo.memory.report()
    assert streams(page) == [output[-1000:], errors] and f"<code>runs/{failed.run}.md</code> has more" in page


def test_the_last_runs_time_is_at_the_top_and_every_run_can_be_reached(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.agent.report.runs._MAX_DETAILED_RUNS", 1)
    then = repo.at_time(f"{days_ago(12)}T00:00Z")
    ids = [then.run(["true"]).run for _ in range(3)]
    then.pause()
    ids.append(then.run(["true"]).run)
    top, _, rest = repo.memory.report().partition("<main>")
    assert (
        f"Last run {days_ago(12)} 00:00" in top
        and all(f"<code>{each}</code>" in rest for each in ids)
        and ">skip<" in rest
    )
