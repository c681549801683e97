"""Time every feature through each interface.

The inputs are a small and a large made-up workspace, and a copy of CLONE if it is given. Each cell has the seconds, and
their ratio to a baseline on the same input. The library and MCP are timed in a process that is already running, and
their baseline is the same feature through the CLI. Every other baseline is `python -c "import mistletoe"`.
"""

import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import click

from benchmarks.harness.histories import make_busy_history
from benchmarks.harness.scratch import GIT_COMMIT, add_remote, drop_cache, scratch_folder, sh
from benchmarks.harness.timing import IMPORT_MISTLETOE, TimedCommand, measure, measure_alternately
from benchmarks.harness.writer import Writer
from gitmemory import GitMemoryError, Memory

_DAYS = {"small": 10, "large": 200}  # the plugin's auto memory has as many topics
_PLUGIN_SCRIPT = Path(__file__).resolve().parent.parent / "plugin/hooks/run.sh"
_BASELINE = ("python", "import mistletoe")
_START_TAG = "benchmark-start"
_WORST_COUNT = 5


@dataclass(frozen=True)
class Feature:
    """One thing that users do, and how each interface asks for it."""

    method: str  # of Memory
    command: list  # the CLI's arguments
    tool: str = ""  # of the MCP server, if it has one
    arguments: dict = field(default_factory=dict)  # of the method, and of the tool
    is_timed_cold: bool = False  # whether to time it with no cache too. The benchmark `first` has the main commands.


def list_features(belief, query):
    """Return the features to time. `belief` is the id of an entry in the memory."""
    text = "The printer needs a week of notice"
    reason = "The shop closed"
    row = {"amount": "+7.00 USD", "description": "Planner sale", "source": "shop order g_0"}
    ledger_add = ["ledger", "add", row["amount"], row["description"], "--source", row["source"]]
    return [
        Feature("brief", ["brief"], "memory_brief", is_timed_cold=True),
        Feature("why", ["why", belief], "memory_why", {"belief": belief}, is_timed_cold=True),
        Feature("verify", ["verify"], is_timed_cold=True),
        Feature("report", ["report"], is_timed_cold=True),
        Feature("blame", ["blame"], "memory_blame"),
        Feature("search", ["search", query], "memory_search", {"query": query}),
        Feature("show", ["show", belief], "memory_get", {"id": belief}),
        Feature("log", ["log"], "", {"note_events": False}),
        Feature("diff", ["diff", "HEAD~7..HEAD"], "memory_diff", {"range": "HEAD~7..HEAD"}),
        Feature("at", ["at", "HEAD~7"], "", {"when": "HEAD~7", "notes": False}),
        Feature("status", ["status"]),
        Feature("doctor", ["doctor"]),
        Feature("runs", ["runs"]),
        Feature("check", ["check"], "memory_check"),
        Feature("audit", ["audit", "HEAD~7..HEAD"], "", {"range": "HEAD~7..HEAD"}),
        Feature("todo", ["todo"], "todo_list"),
        Feature("ledger", ["ledger"], "ledger_balance"),
        Feature("directives", ["directive"], "directive_list"),
        Feature("add", ["add", text], "memory_add", {"text": text}),
        Feature("reconfirm", ["reconfirm", belief, reason], "memory_reconfirm", {"id": belief, "how": reason}),
        Feature("forget", ["forget", belief], "memory_forget", {"id": belief}),
        Feature("retract", ["retract", belief, reason], "memory_retract", {"id": belief, "reason": reason}),
        Feature("compact", ["compact", "--dry-run"], "memory_compact", {"dry_run": True}),
        Feature("undo", ["undo", "HEAD~1", "--dry-run"], "", {"run": "HEAD~1", "dry_run": True}),
        Feature("todo_add", ["todo", "add", text], "todo_add", {"text": text}),
        Feature("ledger_add", ledger_add, "ledger_add", row),
    ]


# Each of the `time_` functions yields (interface, feature, seconds).


def time_features(repo, query):
    memory = Memory(repo)
    belief = memory.blame()[0].id
    features = list_features(belief, query)
    for feature in features:
        if feature.is_timed_cold:
            yield "CLI", f"{feature.method}, no cache", run_timed(repo, ["gitmemory", *feature.command], drop_cache)

    started = time.perf_counter()
    with open_mcp_server(repo) as call_tool:
        yield "MCP", "start the server", time.perf_counter() - started

        for feature in features:
            call_method = partial(getattr(memory, feature.method), **feature.arguments)
            try:
                call_timed(repo, call_method)  # fill the caches
            except GitMemoryError as error:
                print(f"Left out {feature.method} on {repo.name}: {error}".splitlines()[0])
                continue
            yield "library", feature.method, call_timed(repo, call_method)
            if feature.tool:
                yield "MCP", feature.method, call_timed(repo, partial(call_tool, feature.tool, feature.arguments))
            yield "CLI", feature.method, run_timed(repo, ["gitmemory", *feature.command], discard_edits)
    discard_edits(repo)


def time_git_hooks_and_runs(repo, writer):
    def append_line(path, _repo):
        with (repo / path).open("a") as file:
            file.write(f"- {writer.text(9)}\n")
        sh(repo, "git", "add", "--sparse", path)

    entry = Memory(repo).blame()[0]
    for title, path in (("an entry", entry.path), ("a note", "memory/ideas.md"), ("other files", "app.txt")):
        (repo / path).parent.mkdir(exist_ok=True)
        yield "git hook", f"commit of {title}", run_timed(repo, GIT_COMMIT, partial(append_line, path))
    yield "git hook", "push", run_timed(repo, ["git", "push", "-q", "origin", "HEAD"])
    yield "CLI", "run that changes a file", run_timed(repo, ["gitmemory", "run", "--", "sh", "-c", "date >> app.txt"])


def time_session_hooks(repo):
    entry = Memory(repo).blame()[0]
    for event in ("SessionStart", "PostToolUse", "Stop"):
        hook = pipe_event(["gitmemory", "hook", "claude"], event, repo, repo / entry.path)
        cost = measure(TimedCommand(repo, hook, allowed_statuses=(0, 2)))  # with 2, it has a message for the model
        yield "session hook", event, cost.seconds


def time_plugin(project, topic_count, writer):
    """Time the hooks on an auto memory, which is the notes that Claude Code keeps for a project."""
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project))  # as Claude Code names it: /tmp/shop is -tmp-shop
    memory = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", slug, "memory")
    memory.mkdir(parents=True)
    project.mkdir()

    def write_topic(name):
        (memory / f"{name}.md").write_text(f"---\nname: {name}\n---\n\n{writer.text(60)}\n")

    def call_hook(event, edited_file=project / "app.py"):
        return run_timed(project, pipe_event(["sh", _PLUGIN_SCRIPT], event, project, edited_file))

    for number in range(topic_count):
        write_topic(number)
    (memory / "MEMORY.md").write_text("".join(f"- [Topic]({number}.md)\n" for number in range(topic_count)))
    yield "plugin", "the first start", call_hook("SessionStart")
    for event in ("SessionStart", "PostToolUse", "Stop"):
        yield "plugin", f"{event}, idle", call_hook(event)
    write_topic("new")
    yield "plugin", "an edit that commits", call_hook("PostToolUse", memory / "new.md")
    write_topic(0)
    yield "plugin", "a Stop that commits", call_hook("Stop")
    (memory / "1.md").unlink()
    yield "plugin", "a start after a loss", call_hook("SessionStart")


def time_input(folder, name, clone):
    """Make the input with this name, and time everything on it."""
    writer = Writer(seed=11)
    repo = folder / name
    if name in _DAYS:
        make_busy_history(repo, _DAYS[name])
        query = " ".join(Writer().words[50:53])
    else:
        shutil.copytree(clone, repo, symlinks=True)
        for remote in sh(repo, "git", "remote").split():  # a run would push to it
            sh(repo, "git", "remote", "remove", remote)
        query = "release tests failed"

    (baseline,) = measure_alternately([TimedCommand(repo, IMPORT_MISTLETOE)], rounds=5)
    yield *_BASELINE, baseline.seconds
    yield "CLI", "init", run_timed(repo, ["gitmemory", "init"])
    sh(repo, "git", "add", "-A", "--sparse")
    sh(repo, "git", "commit", "-q", "--no-verify", "-m", "Adopt gitmemory")
    sh(repo, "git", "tag", _START_TAG)
    add_remote(repo)

    yield from time_features(repo, query)
    yield from time_session_hooks(repo)
    yield from time_git_hooks_and_runs(repo, writer)
    if name in _DAYS:
        yield from time_plugin(folder / "project", _DAYS[name], writer)


# Calling the interfaces


def discard_edits(repo):
    """Undo what a feature wrote or committed."""
    sh(repo, "git", "reset", "-q", "--hard", _START_TAG)


def run_timed(folder, command, before=None):
    return measure(TimedCommand(folder, command, before, allowed_statuses=(0, 1))).seconds


def call_timed(repo, function):
    discard_edits(repo)
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def pipe_event(hook, event, project, edited_file):
    """Return a command that calls a hook as Claude Code does, with the event as JSON on its standard input."""
    fields = {
        "hook_event_name": event,
        "session_id": "one",
        "cwd": str(project),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(edited_file)},
    }
    return ["sh", "-c", 'printf %s "$0" | "$@"', json.dumps(fields), *hook]


@contextmanager
def open_mcp_server(repo):
    """Start the MCP server, and yield a function that calls a tool with its arguments."""
    request_ids = itertools.count(1)
    pipe = subprocess.PIPE
    with subprocess.Popen(["gitmemory", "mcp"], cwd=repo, stdin=pipe, stdout=pipe, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method, **parameters):
            send(id=next(request_ids), method=method, params=parameters)
            reply = server.stdout.readline()
            if not reply or json.loads(reply).get("result", {"isError": True}).get("isError"):
                raise SystemExit(f"the MCP server failed at {method}: {reply}")

        client = {"name": "benchmark", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield lambda tool, arguments: request("tools/call", name=tool, arguments=arguments)


# Printing the results. A row is (interface, feature), and `seconds` has each row's time by the name of the input.


def find_baseline(row, seconds):
    interface, feature = row
    if interface in ("library", "MCP") and ("CLI", feature) in seconds:
        return "CLI", feature
    return _BASELINE


def find_ratios(row, seconds):
    baseline = seconds[find_baseline(row, seconds)]
    return {name: seconds[row][name] / baseline[name] for name in seconds[row]}


def print_table(seconds, names):
    print(f"{'':<38}" + "".join(f"{name:>16}" for name in names))
    for row in seconds:
        ratios = find_ratios(row, seconds)
        cells = {name: f"{seconds[row][name]:.3f} {ratio:5.1f}x" for name, ratio in ratios.items()}
        print(f"{row[0]:<13}{row[1]:<25}" + "".join(f"{cells.get(name, ''):>16}" for name in names))


def print_worst_gaps(seconds):
    gaps = defaultdict(list)
    for row, times in seconds.items():
        baseline_interface, _ = find_baseline(row, seconds)
        baseline = "the CLI" if baseline_interface == "CLI" else "import mistletoe"
        name, ratio = max(find_ratios(row, seconds).items(), key=lambda item: item[1])
        gaps[baseline].append((ratio, row, name))
        if baseline_interface != "CLI" and times.keys() >= _DAYS.keys():
            gaps["the small input"].append((times["large"] / times["small"], row, "large"))

    for baseline, rows in gaps.items():
        print(f"\nThe worst gaps to {baseline}:")
        for ratio, row, name in sorted(rows, reverse=True)[:_WORST_COUNT]:
            print(f"  {ratio:5.1f}x  {': '.join(row)} ({name}, {seconds[row][name]:.2f} s)")


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path), required=False)
@click.option("--rounds", type=click.IntRange(1), default=1, help="How often to time everything, for the medians.")
def main(clone, rounds):
    names = [*_DAYS, "clone"] if clone else list(_DAYS)
    samples = defaultdict(lambda: defaultdict(list))
    for name in names * rounds:
        with scratch_folder() as folder:
            os.environ["CLAUDE_CONFIG_DIR"] = str(folder / "claude")
            for interface, feature, elapsed in time_input(folder, name, clone):
                samples[interface, feature][name].append(elapsed)

    seconds = {}
    for row, times_by_name in samples.items():
        seconds[row] = {name: statistics.median(times) for name, times in times_by_name.items()}
    print_table(seconds, names)
    print_worst_gaps(seconds)
