"""Print and format the kinds of result that several commands have in common."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from gitmemory.api.findings_text import format_findings, format_github_annotations
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK, echo
from gitmemory.cli.shared import open_memory, output_format, print_result
from gitmemory.cli.terminal import join
from gitmemory.core.base import clock
from gitmemory.core.base.model import Finding, Moment, only_errors
from gitmemory.core.beliefs.age import age_in_days
from gitmemory.core.text.durations import format_days_as_age, format_time_ago
from gitmemory.core.text.words import format_paths, one_line

if TYPE_CHECKING:
    from gitmemory.agent.status.needs import Need
    from gitmemory.agent.writer import Written
    from gitmemory.core.history.lineage import Event
    from gitmemory.runner.run import Run


def print_findings(findings: Sequence[Finding], json_result: object, summary: str) -> int:
    """Print findings followed by a summary, or `json_result` for --format json. Return the exit code."""
    exit_code = EXIT_FINDINGS if only_errors(list(findings)) else EXIT_OK
    if output_format() == "github":
        echo(f"{format_github_annotations(findings)}\n{summary}".lstrip())
        return exit_code
    return print_result(json_result, lambda: f"{format_findings(findings)}\n{summary}".lstrip(), exit_code)


def print_written(written: Written, extra_lines: Sequence[str] = ()) -> int:
    """Print the entry that a command wrote, with any warnings on standard error. Return the exit code."""
    if output_format() == "text":
        warnings = [format_findings(written.findings), *written.notes]
        echo("\n".join(warnings).strip(), stderr=True)

    first_line = f"{written.path}:{written.line}: {one_line(written.text)}"
    if written.commit:
        first_line += f" (committed as {written.commit[:8]})"
    exit_code = print_result(written, lambda: join([first_line, *extra_lines], "\n"))

    if not written.commit:
        print_commit_reminder()
    return exit_code


def print_commit_reminder() -> None:
    """Print the reminder to commit on standard error, if the output format is text."""
    if output_format() == "text":
        echo(format_commit_reminder(), stderr=True)


def format_commit_reminder() -> str:
    """Return a line that lists the uncommitted memory files, or "" if none is left for the user to commit."""
    from gitmemory.agent.memory.writing.committing import uncommitted_files
    from gitmemory.core.git.repository import Repository
    from gitmemory.core.store.store import Store
    from gitmemory.integrations.plugin.folder import AutoMemory

    store = Store(Repository(open_memory().path))
    is_kept_by_plugin = AutoMemory(store.repository.top).history == store.repository.git_dir
    if store.author.is_agent or is_kept_by_plugin:  # the run or the Claude Code plugin will commit them
        return ""
    if paths := uncommitted_files(store):
        return f"Not committed yet: {format_paths(paths)}. Commit when you are ready."
    return ""


def print_run(result: Run) -> None:
    """Print the outcome of a run. Only the agent's output goes to standard output, so a chat bot can forward it."""
    echo(result.output.rstrip())

    summary = f"run {result.run}: {result.outcome}"
    if result.commit:
        summary += f", saved as {result.commit[:8]}"
    status_lines = [f"gitmemory: {line}" for line in (summary, *result.notes)]
    echo("\n".join([result.errors.rstrip(), *status_lines]).lstrip("\n"), stderr=True)


def format_need(need: Need) -> list[str]:
    """Return two lines for something that waits for the owner: what it is, and what to do about it."""
    heading = f"{need.kind} {need.id}"
    if need.since:
        heading += f" ({format_time_ago(need.since, clock.now())})"
    return [f"{heading}: {one_line(need.text)}", f"  → {need.action}"]


def format_time_since(moment: Moment, today: date) -> str:
    """Return how long ago a moment was. A "+" follows if it may have been earlier, as in a shallow clone."""
    days = age_in_days(moment, today)
    return f"{format_days_as_age(days)}+" if moment.at_or_before else format_days_as_age(days)


def format_author(event: Event) -> str:
    """Return the run that caused an event, or else the commit's author. A run often commits under the owner's name."""
    return f"run {event.run}" if event.run else event.author


def capitalize_first(text: str) -> str:
    """Capitalize the first letter. Unlike `str.capitalize`, this leaves the rest of the text as it is."""
    return text[0].upper() + text[1:]
