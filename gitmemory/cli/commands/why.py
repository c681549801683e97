"""The `gitmemory why` command."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click

from gitmemory.agent.memory.causes.why import Why
from gitmemory.cli.belief_matches import print_matches
from gitmemory.cli.cause_tree import format_tree
from gitmemory.cli.listings import format_headings, format_row
from gitmemory.cli.output import format_author
from gitmemory.cli.shared import file_option, format_option, open_memory, print_result
from gitmemory.cli.terminal import Style, fit_lines, join, paint
from gitmemory.cli.word_diff import format_change
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.finder import Ambiguous
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.rules.support import SUPPORT_DESCRIPTIONS, Support
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.words import format_count

_NAME_WIDTH = len("first as")
_MAX_UNFOLLOWED = 3
_MAX_HEADINGS = 2


class _Fact(NamedTuple):
    name: str
    text: str
    style: Style = "dim"  # of the name


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="ID|WORDS|FILE:LINE")
@click.option("--all", "in_full", is_flag=True, help="List everything in full, instead of shortening it.")
@file_option
@format_option()
def why(words: tuple[str, ...], in_full: bool, file: str | None) -> int:
    """Show where an entry came from, and what it led to.

    This prints who first wrote the entry, in which run and from what source. Then come the entries that it rests on,
    and those that rest on it. Those links come from `--because`, from answers, from notes and from close quotations.

    Name an entry, a task, a ledger row or a directive by a few of its words, as FILE:LINE, or by its ID. If several fit
    the words, they are listed, and the exit code is 2.
    """
    name = " ".join(words)
    try:
        result = open_memory().why(name, file=file)
    except Ambiguous as error:
        return print_matches(name, error.matches, in_full)
    return print_result(result, lambda: _format_why(result, in_full))


def _format_why(why: Why, in_full: bool) -> str:
    start = join([paint(why.id, "yellow"), " "])
    lines = [format_row(start, partial(_describe_belief, why), in_full, is_change=True)]
    lines += [_format_fact(fact, in_full) for fact in _list_standing(why)]

    lines += ["", paint("Came from", "bold")]
    lines += [_format_fact(fact, in_full) for fact in _list_origin(why)]

    for entries, are_causes in ((why.rests_on, True), (why.led_to, False)):
        if entries:
            lines += ["", *format_tree(entries, why.path, why.in_doubt, are_causes=are_causes, in_full=in_full)]
    if gaps := list(_describe_gaps(why, in_full)):
        lines += ["", *gaps]
    return fit_lines(lines)


def _describe_belief(why: Why, width: int | None) -> str:
    return paint(format_change(None, without_causes(why.text), why.label, width), "bold")


def _format_fact(fact: _Fact, in_full: bool) -> str:
    start = join(["  ", paint(fact.name.ljust(_NAME_WIDTH), fact.style), " "])
    return format_row(start, partial(format_change, None, fact.text, ""), in_full, is_change=True)


def _list_standing(why: Why) -> Iterator[_Fact]:
    """Yield where the belief is now, and any reasons to doubt it."""
    if why.removal:
        yield from _list_removal(why, why.removal)
    else:
        yield _Fact(why.state, "in " + _describe_place(f"{why.path}:{why.line}", why.section))

    if retracted_id := why.in_doubt.get(why.id):
        yield _Fact("in doubt", _describe_doubt(why, retracted_id), "red")
    for concern in why.concerns:
        yield _Fact("in doubt", concern.message, "red")


def _describe_doubt(why: Why, retracted_id: str) -> str:
    # In a shallow clone the false entry may be missing. Its retraction, which is live, then takes its place.
    if any(cause.id == retracted_id and cause.live for cause in why.rests_on):
        return f"it rests on the entry that {retracted_id} retracts"
    return f"it rests on {retracted_id}, which was retracted"


def _describe_place(file: str, section: tuple[str, ...]) -> str:
    """Return a file and the nearest headings. The first of several is the file's title, and is left out."""
    headings = without_labels(section)
    nearest = (headings[1:] or headings)[-_MAX_HEADINGS:]
    return format_headings([file, *nearest])


def _list_removal(why: Why, removal: Event) -> Iterator[_Fact]:
    when = f"on {_describe_event(removal)}"
    if why.state == "merged":
        yield _Fact("merged", f"into {removal.related} {when}", "cyan")
    elif why.state == "retracted":
        yield _Fact("false", f"retracted from {why.path} {when}", "red")
    else:
        yield _Fact("removed", f"from {why.path} {when}", "cyan")
    if reason := why.retraction or removal.forgotten:
        yield _Fact("reason", reason)


def _list_origin(why: Why) -> Iterator[_Fact]:
    """Yield who first wrote the belief and on what grounds, and then how it got to be as it is."""
    yield _Fact("written", _describe_writing(why))
    if why.first_seen.commit != UNCOMMITTED and not why.first_seen.at_or_before:
        yield _Fact("commit", f"{why.first_seen.commit[:8]} {why.subject}")
    if why.run:
        yield _Fact("run", f"{why.run}, on the schedule {why.schedule}" if why.schedule else why.run)
    if why.task:
        yield _Fact("task", why.task)
    yield from _list_conversation(why)

    if why.first_seen.path != why.path:
        yield _Fact("began in", _describe_place(why.first_seen.path, why.first_section))
    shown_texts = [why.text, *(cause.text for cause in why.rests_on if cause.link == "note" and cause.depth == 1)]
    if without_causes(why.first_text) not in map(without_causes, shown_texts):
        yield _Fact("first as", without_causes(why.first_text))
    if why.promotion:
        yield _Fact("added", f"to {why.promotion.path} on {_describe_event(why.promotion)}")
    if why.last_change:
        yield _Fact("changed", f"last on {_describe_event(why.last_change)}")
    yield _describe_source(why)

    if why.inferred:
        yield _Fact("a guess", f"its origin is traced by likeness; `gitmemory show {why.id}` has the evidence")
    for origin in why.possible_origins[:1]:
        yield _Fact("maybe", f"earlier, as {origin.id} of {origin.date[:10]} in {origin.path}: {origin.text}")


def _describe_writing(why: Why) -> str:
    moment = why.first_seen
    if moment.commit == UNCOMMITTED:
        return "not committed yet"
    if moment.at_or_before:  # the author of the oldest commit that we have may not be the belief's
        return f"{moment.day}; the earlier history is missing"
    return f"{moment.day} by {'the agent' if why.run else moment.author}"


def _list_conversation(why: Why) -> Iterator[_Fact]:
    conversation = why.conversation
    if not conversation:
        return
    yield _Fact("session", ", with ".join(filter(None, [conversation.session, conversation.model])))
    if conversation.prompt:
        yield _Fact("prompt", f'"{conversation.prompt}"')
    else:
        yield _Fact("prompt", "not found in the transcripts on this machine")


def _describe_source(why: Why) -> _Fact:
    if why.needs_source:
        return _Fact("source", "none is named, though it states a figure", "red")
    if why.support == Support.NAMED and not why.sources:
        return _Fact("source", "none is cited, though its wording may point to one")

    parts = ["; ".join(why.sources)] if why.sources else []
    if why.evidence:
        parts.append(why.evidence)
    elif why.support == Support.NAMED:
        parts.append("gitmemory cannot check it")
    elif why.support and why.support != Support.NONE:
        parts.append(SUPPORT_DESCRIPTIONS[why.support])
    return _Fact("source", " · ".join(parts) or "none is named", "red" if why.support == Support.BROKEN else "dim")


def _describe_event(event: Event) -> str:
    if event.commit == UNCOMMITTED:
        return f"{event.date[:10]}, not committed yet"
    return f"{event.date[:10]} by {format_author(event)} ({event.commit[:8]})"


def _describe_gaps(why: Why, in_full: bool) -> Iterator[str]:
    """Yield a line for what the trees leave out: the links that cannot be followed, and a direction that has none."""
    shown = why.unfollowed if in_full else why.unfollowed[:_MAX_UNFOLLOWED]
    for link in shown:
        citing = "It" if link.cited_by == why.id else link.cited_by
        yield paint(f"{citing} cites {link.id}, which cannot be followed: no entry here has that id.", "red")
    if omitted_count := len(why.unfollowed) - len(shown):
        yield paint(f"… and {omitted_count:,} more that cannot be followed; --all lists them", "dim")
    if why.unfollowed:
        yield paint("An id may be mistyped, or have changed in a squash or a shallow clone.", "dim")

    has_causes = why.rests_on or why.unfollowed
    if not has_causes and not why.led_to:
        yield paint("No cause or consequence is recorded; `add --because ID` records a cause.", "dim")
    elif not has_causes:
        yield paint("This entry cites no cause.", "dim")
    elif not why.led_to:
        yield paint("No consequence is recorded.", "dim")

    if why.unfollowed_elsewhere:
        count = format_count(why.unfollowed_elsewhere, "link")
        yield paint(f"It may have led to more: {count} in other entries cannot be followed.", "dim")
