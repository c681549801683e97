"""Rules on what one entry says: its length, its sources, its hedges, and the reason for a kill."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.summaries import is_total
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.declarations import is_declaration
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import marks_of, unsourced_in
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.caveats import hedge_in
from gitmemory.core.text.numbers.quantities import Quantity
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import plain

_USUAL_WRAP, _RAGGED = 72, 10  # columns: the narrowest common wrap, and how far short of it a wrapped line may stop
_CITE = "add (source: where you read it). If you did not check it, write (estimate)."
_CITE_IF_MEASURED = "if so, add (source: where you read it) or (estimate). A name or a setting needs nothing."


@rule(
    "error",
    Sample("MEMORY.md", "", f"- 2026-03-02 {'So it goes on. ' * 45}\n", "- 2026-03-02 It is short.\n"),
    Trait.QUOTES_ITS_LINE,
)
def entry_too_long(change: Change) -> Iterator[Finding]:
    """A memory entry, with its nested items, is over 600 characters.

    Long entries slip past a cap in lines, and cannot be revised or dropped in part. One that is already too
    long may shrink.
    """
    limit = change.config.entry_chars
    for file in change.of(MEMORY):
        for entry in file.placed:
            if len(entry.text) <= limit or file.is_restored(entry):
                continue
            if not any(
                limit < len(old.text) and len(plain(entry.text)) <= len(plain(old.text))
                for old in file.ancestors(entry)
            ):
                mend = "split it into dated entries of one fact each, or move the detail to a file and cite that."
                yield file.finding(
                    entry, f"this entry has {len(entry.text):,} characters, over the limit of {limit}", mend
                )


@rule(
    "error",
    Sample("MEMORY.md", "", "- 2026-03-02 Revenue $900\n", "- 2026-03-02 Revenue $900 (source: shop dashboard)\n"),
    Trait.QUOTES_ITS_LINE,
)
def unsourced_number(change: Change) -> Iterator[Finding]:
    """A measured quantity in memory, or a transaction, names no source.

    A later run cannot tell a reading from a guess. (estimate) and (plan) are honest ways out. A number is a
    measured quantity when it is an amount of something, stated as a fact. Dates, times, versions, ids, ports,
    status codes and chosen limits are not. Only a number that is surely one is refused. It is a warning if it
    may be a name or a setting, or if the entry names a file or a report that may be its source. Money and
    percentages are also found in headings, comments and front matter. The rule checks that a source is named;
    broken-source checks what it can of that source.
    """
    for file in change.of(MEMORY):
        yield from _in_entries(file, lambda entry, figure: True)
        yield from _outside_entries(file)
    for file in change.of(LEDGER):
        yield from _in_ledger_notes(file)
        placed = {entry.line for entry in file.placed if not file.copies(entry)}
        for row in read_book(file.now).transactions:
            entry = row.entry
            is_due = entry.shape == "row" or not row.is_doubtful  # a line in doubt may be a diary's
            if is_due and entry.line in placed and not row.is_sourced and not file.is_restored(entry):
                column = next(filter(sourcing.SOURCE_COLUMN.search, entry.columns), None)
                place = f"fill its {column} cell with" if column else "add (source: …) to its text, naming"
                yield file.finding(entry, "this transaction has no source", f"{place} the order, invoice or statement.")


@rule(
    "warning",
    Sample(
        "MEMORY.md", "", "- 2026-03-02 No sales yet, I think\n", "- 2026-03-02 No sales yet (checked the shop API)\n"
    ),
    Trait.QUOTES_ITS_LINE,
)
def vague_claim(change: Change) -> Iterator[Finding]:
    """A fact is hedged and has no source.

    The hedge is the first thing that a summary drops, and then a guess stands as a fact.
    """

    def hedges(entry: Entry) -> list[str]:
        hedge = hedge_in(entry.text)
        is_fact = hedge and entry.marks.kind != "decision" and not entry.marks.is_retraction
        return [hedge[0]] if hedge and is_fact and not entry.marks.is_sourced else []

    for file in change.of(MEMORY):
        for entry, [hedge] in file.introduced(hedges):
            mend = "check it and add (source: where you read it), or mark it (unverified)."
            yield file.finding(entry, f'"{hedge}" hedges a claim that has no source', mend, hedge)


@rule(
    "error",
    Sample(
        "MEMORY.md", "", "- 2026-03-02 Killed: paid ads\n", "- 2026-03-02 Killed: paid ads, because no one bought\n"
    ),
    Trait.QUOTES_ITS_LINE,
)
def post_mortem(change: Change) -> Iterator[Finding]:
    """An idea is killed with no reason, or in more than one line.

    The graveyard is never compacted, so it must stay short, and only the reason tells a later run whether the
    idea is still dead. A line that is merely wrapped is one line.
    """
    for file in change.of(MEMORY):

        def faults(entry: Entry) -> list[str]:
            if not entry.marks.is_killed:
                return []
            if "\n" in entry.text:
                return ["takes more than one line"]
            return [] if entry.marks.post_mortem.reason else ["gives no reason"]

        mend = f'write one line: "{change.today} Killed: the idea, because the reason".'
        found = dict(file.introduced(faults))
        for entry in file.placed:
            is_new_kill = entry not in found and entry.marks.is_killed and not file.ancestors(entry)
            if is_new_kill and _breaks_on_purpose(file.now.source(entry)) and not file.is_restored(entry):
                found[entry] = ["takes more than one line"]
        for entry, [fault] in found.items():
            yield file.finding(entry, f"this post-mortem {fault}", mend)


def _breaks_on_purpose(lines: list[str]) -> bool:
    """A blank line, or a word that starts a line though it would easily have fitted on the one above."""
    for above, below in pairwise(lines):
        width = max(_USUAL_WRAP if above.rstrip()[-1:] in ".!?:" else 0, *map(len, lines))
        if not below.strip() or len(above) + len(below.split()[0]) < width - _RAGGED:
            return True
    return False


def _unsourced(file: FileChange, where: Entry | int, text: str, figures: list[Quantity]) -> Finding:
    """One fault for all the figures, since one source mends them all. It names the sure ones, if there are any."""
    sure = [figure for figure in figures if figure.is_sure]
    shown = list(dict.fromkeys(figure.text for figure in sure or figures))
    named = ", ".join(f'"{figure}"' for figure in shown[:4])
    if sure:
        message = f"{named} {'have' if shown[1:] else 'has'} no source"
    else:
        message = f"{named} may be {'measurements' if shown[1:] else 'a measurement'}, with no clear source"
    labelled = marks_of(text).labelled_sources
    if empty := next((each for each in labelled if each and not sourcing.is_meaningful(each)), None):
        message += f': "{empty}" names nothing that can be checked'
    return file.finding(where, message, _CITE if sure else _CITE_IF_MEASURED, shown[0], is_mild=not sure)


def _in_entries(file: FileChange, is_due: Callable[[Entry, Quantity], bool]) -> Iterator[Finding]:
    def due_figures(entry: Entry) -> list[str]:
        return [figure.text for figure in entry.marks.unsourced_figures if is_due(entry, figure)]

    for entry, fresh in file.introduced(due_figures):
        figures = [figure for figure in entry.marks.unsourced_figures if figure.text in fresh]
        yield _unsourced(file, entry, entry.text, figures)


def _in_ledger_notes(file: FileChange) -> Iterator[Finding]:
    """Money and percentages in what is neither a transaction nor a total."""
    rows = {row.entry.line for row in read_book(file.now).transactions}

    def is_due(entry: Entry, figure: Quantity) -> bool:
        return figure.is_certain and entry.shape != "row" and entry.line not in rows and not is_total(entry)

    return _in_entries(file, is_due)


def _outside_entries(file: FileChange) -> Iterator[Finding]:
    """Money and percentages in headings, comments and front matter, and in entries wrapped in a fence."""
    outline, new = file.now.outline, dict(file.new_lines)
    headings = [heading for heading in outline.headings if not heading.is_label]  # a label has no figure
    passages = [(heading.line, new[heading.line]) for heading in headings if heading.line in new]
    for hidden in outline.hidden:
        for line in range(hidden.line, hidden.line + hidden.text.count("\n") + 1):
            if line in new and (hidden.kind != "fence" or re.match(rf"{BULLET.pattern}\W?\d{{4}}-", new[line])):
                is_whole_line = "\n" in hidden.text or is_declaration(new[line])
                passages.append((line, new[line] if is_whole_line else hidden.text))
    for line, text in passages:
        figures = [found for found in unsourced_in(text) if found.is_certain]
        if figures and not sourcing.names_source(text):
            earlier = [hidden.text for before in file.befores for hidden in before.outline.hidden]
            earlier += [heading.section[-1] for before in file.befores for heading in before.outline.headings]
            if not any(plain(text.strip("# ")) in plain(each) for each in earlier):
                yield _unsourced(file, line, text, figures)
