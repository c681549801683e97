"""Put a `Status` into words, as a list of labelled facts. The command and the report both show these."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from gitmemory.agent.ledger.balance import describe_balance
from gitmemory.agent.ledger.budget import format_budget
from gitmemory.agent.ledger.spending import format_money
from gitmemory.agent.runs.records import Outcome
from gitmemory.agent.status.sizes import OUR_CAP, MemoryFile
from gitmemory.agent.status.summary import NOTHING_COULD_BE_READ, LastChange, Status
from gitmemory.core.base import clock
from gitmemory.core.rules.files import NEAR_CAP_SHARE
from gitmemory.core.text.words import format_count, format_paths, shorten

INIT_HINT = "`gitmemory blame` shows what the agent believes. After `gitmemory init`, every commit is checked."

_MAX_LISTED_FILES = 5
_MAX_UNCOMMITTED_PATHS = 3
_MAX_ACTION_CHARS = 200
_MAX_SUBJECT_CHARS = 80
_COMMITS_UNTIL_BEHIND = 10  # after this many commits that leave the memory alone, it may be out of date


class Fact(NamedTuple):
    """One line of the overview. Several lines in a row may have the same label."""

    label: str
    text: str
    level: Literal["", "warning", "error"] = ""


def list_facts(status: Status, format_time: Callable[[str], str]) -> Iterator[Fact]:
    """Yield the facts that apply to this agent. `format_time` is given the ISO 8601 time of the last change and run."""
    if NOTHING_COULD_BE_READ in status.doubts:
        return

    yield from _describe_memory(status)
    if status.last_change:
        yield from _describe_last_change(status.last_change, format_time)
    if status.uncommitted:
        yield Fact("Uncommitted", format_paths(status.uncommitted, most=_MAX_UNCOMMITTED_PATHS))
    if run := status.last_run:
        yield Fact(
            "Last run", f"{format_time(run.time)}: {run.outcome}", "" if run.outcome == Outcome.COMPLETE else "error"
        )
    yield from _describe_recent_work(status)

    if status.ledger and (status.ledger.balances or status.ledger.unread):
        sentence = describe_balance(status.ledger, _format_amounts(status.ledger.balances) or "none")
        yield Fact("Balance", sentence.removeprefix("Balance: "), "warning" if status.ledger.unread else "")
    if status.budget:
        yield Fact("Budget", format_budget(status.budget))
    if status.next_action:
        yield Fact("Next action", shorten(status.next_action, _MAX_ACTION_CHARS))
    for warning in status.next_action_warnings:
        yield Fact("Next action", warning, "warning")


def _describe_memory(status: Status) -> Iterator[Fact]:
    """Yield a line for each of the first few files, and one for the rest. A nearly full file is always listed."""
    if status.no_memory:
        yield Fact("Memory", status.no_memory, "warning")
        return

    unlisted_files = []
    for index, file in enumerate(status.files):
        if index < _MAX_LISTED_FILES or file.share_of_limit > NEAR_CAP_SHARE:
            yield _describe_file(file, is_limit_binding(file, status))
        else:
            unlisted_files.append(file)

    rest = []
    if unlisted_files:
        entry_count = sum(file.entries for file in unlisted_files)
        rest.append(f"{format_count(len(unlisted_files), 'more file')} with {format_count(entry_count, 'entry')}")
    if status.notes:
        rest.append(f"{format_count(status.notes, 'file')} of notes")
    if rest:
        yield Fact("Memory", ", and ".join(rest))
    elif not status.files:
        yield Fact("Memory", "no memory file was read", "warning")


def is_limit_binding(file: MemoryFile, status: Status) -> bool:
    """Return whether a file's limit is in force. Until `gitmemory init` is run, our own cap is only advice."""
    return status.is_set_up or file.limit_of != OUR_CAP


def _describe_file(file: MemoryFile, is_binding: bool) -> Fact:
    """Return a line such as "MEMORY.md: 42 entries, 8,120 of OpenClaw's 20,000 characters"."""
    if not file.limit:
        size = format_count(file.size, file.unit.removesuffix("s"))
    elif not is_binding and file.share_of_limit > 1:
        size = f"{file.size:,} {file.unit} (gitmemory suggests at most {file.limit:,})"
    elif file.limit_of == OUR_CAP:
        size = f"{file.size:,} of {file.limit:,} {file.unit}"
    else:
        size = f"{file.size:,} of {file.limit_of}'s {file.limit:,} {file.unit}"

    text = f"{file.path}: {format_count(file.entries, 'entry')}, {size}"
    if file.share_of_limit > 1:
        return Fact("Memory", f"{text} (too large)", "error") if is_binding else Fact("Memory", text)
    if file.share_of_limit > NEAR_CAP_SHARE:
        return Fact("Memory", f"{text} ({file.share_of_limit:.0%})", "warning")
    return Fact("Memory", text)


def _describe_last_change(change: LastChange, format_time: Callable[[str], str]) -> Iterator[Fact]:
    author = "the agent" if change.run else change.author
    when = format_time(change.time)
    yield Fact("Last change", f"to the memory files: {when}, by {author}, in commit {change.commit[:8]}")
    if change.subject:
        yield Fact("Last change", f'"{shorten(change.subject, _MAX_SUBJECT_CHARS)}"')
    if change.paths:
        files = change.paths[0] if len(change.paths) == 1 else format_count(len(change.paths), "file")
        yield Fact("Last change", f"{files}: {_format_changes(change.changes) or 'no entry changed its meaning'}")
    if change.notes:
        extent = "all" if change.notes == change.paths else "partly"
        yield Fact("Last change", f"{extent} in the notes, which `gitmemory diff` lists with --notes")
    if change.commits_since >= _COMMITS_UNTIL_BEHIND:
        text = f"{format_count(change.commits_since, 'commit')} since then changed other files, but not the memory"
        yield Fact("Last change", text, "warning")


def _describe_recent_work(status: Status) -> Iterator[Fact]:
    """Yield the changes, income and spending since the start, unless the other facts say it all."""
    changes = _format_changes(status.changes)
    has_money = bool(status.ledger or status.last_run or status.spent)
    if not changes and not has_money:
        return

    start = datetime.fromisoformat(status.since).astimezone(UTC)
    is_a_day_ago = abs(clock.now() - timedelta(days=1) - start) < timedelta(minutes=5)
    age = "24 hours ago, " if is_a_day_ago else ""
    yield Fact("Since", f"{age}{start:%Y-%m-%d %H:%M} UTC: {changes or 'no change'}")
    if has_money:
        yield Fact("Since", _describe_money(status))


def _describe_money(status: Status) -> str:
    is_ledger_clear = not (status.ledger and status.ledger.unread)
    earned = _format_amounts(status.earned) or ("nothing" if is_ledger_clear else "no known sum")
    spent = _format_amounts(status.spent) or ("no known sum" if status.doubts else "nothing")

    text = f"{spent} spent"
    if status.doubts:
        text += f" (not counted: {'; '.join(status.doubts)})"
    if status.ledger:
        text = f"{earned} earned, {text}"
    return text


def _format_changes(count_by_event: Mapping[str, int]) -> str:
    """Return a phrase such as "4 entries added, 1 revised", or "" if there were no changes."""
    phrases: list[str] = []
    for event, count in count_by_event.items():
        if count:
            subject = f"{count:,}" if phrases else format_count(count, "entry")
            phrases.append(f"{subject} {event}")
    return ", ".join(phrases)


def _format_amounts(amount_by_currency: Mapping[str, Decimal]) -> str:
    return " and ".join(format_money(amount, currency) for currency, amount in amount_by_currency.items())
