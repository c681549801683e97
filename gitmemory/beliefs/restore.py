"""Bringing a removed entry back from history, with its own date."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

from gitmemory.base.errors import UsageError
from gitmemory.beliefs.placement import insert
from gitmemory.beliefs.tracing import Tracing
from gitmemory.check.edit_guard import Edit
from gitmemory.check.writer import Written, write
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.role import Order, Role, beyond
from gitmemory.history.database import Version
from gitmemory.history.lineage import Lineage
from gitmemory.markdown.blocks import BULLET
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.kinds import topic_of
from gitmemory.markdown.limits import MAX_LINES
from gitmemory.markdown.order import runs_oldest_first
from gitmemory.markdown.splice import Splice, appending, end_of_section, inserting_item, runs_of, spliced
from gitmemory.merging.salvage import with_entries
from gitmemory.store.index import linked_files
from gitmemory.store.store import Store
from gitmemory.text import dates
from gitmemory.text.patterns import regex
from gitmemory.text.words import plain

_PLACE = regex(r"([^:\s]+):(.+?)(?::(\d{1,9}(?:[-,]\d{1,9})*))?")


def restore(store: Store, name: str) -> Written:
    """Bring an entry back, named by its id or by where it stood: COMMIT:PATH:LINES. COMMIT:PATH is all of a file."""
    if place := _PLACE.fullmatch(name):
        revision, path, lines = place.groups()
        if lines or store.work_tree.is_file(path):
            return _restore_lines(store, revision, path, lines or f"1-{MAX_LINES}")
        return _restore_file(store, revision, path)

    def last_form(lineage: Lineage) -> tuple[Version, str, str]:
        """With a commit in which it stood, and its file's name there."""
        last = lineage.life(name)[-1]
        if living := lineage.living(last.belief):
            raise UsageError(f"{last.belief} is still in {living.file}; there is nothing to restore")
        stood = next(each for each in reversed(lineage.versions_of(last.belief)) if not each.is_end)
        return last, lineage.moment(stood.step).commit, stood.path

    version, commit, path = Tracing(store, store.current).source_with(name).ask(last_form)
    role = store.layout.reader_of(version.file)
    if role.is_owners:
        raise UsageError(f"the {role.name} is changed by hand, with a Charter-Change trailer")
    entry = version.as_entry

    def placed(document: Document) -> Document:
        if entry.shape == "row" and role.order is not Order.OLDEST_FIRST:
            return _in_its_table(document, store.read(path, role, store.at(commit)), entry)
        if role.order is not Order.NEWEST_FIRST:
            return _put_back(document, role, entry)
        if dates.stamp(entry.text) or not (day := entry.marks.day()):
            return insert(document, entry.text, entry.marks.kind, store.today, topic_of(entry.section))
        return _under_its_heading(document, entry, day)

    return write(store, role, lambda document: Edit(placed(document)), version.text, version.file)


def _restore_file(store: Store, revision: str, path: str) -> Written:
    """A topic file comes back with its line in the index."""
    snapshot = store.at(store.repository.resolve(revision))
    if not snapshot.is_file(path):
        raise UsageError(f"there is no file {path} at {revision}")
    role = _restorable(store.layout_of(snapshot).role_of(path), revision, path)
    source = store.read(path, role, snapshot)
    written = write(store, role, lambda _: Edit(source, adds=None), "", path)
    notes = [f"{path} is back"]
    index = store.layout_of(snapshot).primary(MEMORY)
    if index and path not in linked_files(index, store.reopened().read(index, MEMORY).text):
        entries = store.read(index, MEMORY, snapshot).entries
        if lines := [str(entry.line) for entry in entries if path in linked_files(index, entry.text)]:
            _restore_lines(store.reopened(), revision, index, ",".join(lines))
            notes = [f"{path} is back, and so is its line in {index}"]
    return replace(written, notes=notes)


def _restorable(role: Role | None, revision: str, path: str) -> Role:
    if not role or role.is_owners:
        raise UsageError(
            f"{path} is not a file that `restore` writes to; copy the lines from `git show {revision}:{path}`"
        )
    return role


def _restore_lines(store: Store, revision: str, path: str, lines: str) -> Written:
    """Each entry goes back to the place that it had. All that was written since stays."""
    role = _restorable(store.layout.role_of(path), revision, path)
    snapshot = store.at(store.repository.resolve(revision))
    source = store.read(path, role, snapshot)
    spans = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", lines)]
    wanted = [
        record for record in role.records(source) if any(first <= record.entry.line <= last for first, last in spans)
    ]
    notes: list[str] = []

    def edit(document: Document) -> Edit:
        if not (missing := beyond(wanted, role.records(document))):
            raise UsageError(f"none of those entries is missing from {path}; there is nothing to restore")
        if missing[1:]:
            notes.append(f"{len(missing)} entries are back in {path}")
        return Edit(with_entries(role, document, source, missing), adds=len(missing))

    return replace(write(store, role, edit, "", path), notes=notes)


def _in_its_table(document: Document, source: Document, entry: Entry) -> Document:
    """A row goes where the head of its table is. If that is gone, it comes back too."""
    run = next(run for run in runs_of(source) if any(each.text == entry.text for each in run))
    row = next(each for each in run if each.text == entry.text)
    head = source.lines[max(0, run[0].line - 3) : run[0].line - 1]
    top = next((heading.line for heading in document.outline.headings if heading.section == entry.section), 0)
    end = end_of_section(document, top) if top else len(document.lines) + 1
    starts = (at for at in range(top + 1, end) if head and plain(document.lines[at - 1]) == plain(head[0]))
    if not (start := next(starts, 0)):
        gap = [""] if "".join(document.lines[end - 1 : end]).strip() else []
        return spliced(document, Splice(end, 0, ["", *head, *source.source(row), *gap]))
    rows = next((run for run in runs_of(document) if run[0].line == start + 2 and run[0].shape == "row"), [])
    day, days = entry.marks.day(), [each.marks.day() for each in rows]
    known = [*filter(None, days if len({*days} - {None}) > 1 else (each.marks.day() for each in run))]
    is_upward = not known or known[0] <= known[-1]
    after = (
        each for each, its in zip(rows, days, strict=True) if day and its and its != day and (its > day) == is_upward
    )
    line = next((each.line for each in after), rows[-1].end_line + 1 if rows else start + 2)
    return spliced(document, Splice(line, 0, source.source(row)))


def _under_its_heading(document: Document, entry: Entry, day: date) -> Document:
    """An entry that took its date from a heading gets that heading back, in date order."""
    lines = _lines(entry)
    headings = document.outline.headings
    if own := next((heading for heading in headings if heading.section == entry.section), None):
        return spliced(document, inserting_item(document, end_of_section(document, own.line), lines))
    title = next(title for title in reversed(entry.section) if dates.stamp(title))
    days = [
        (heading, dates.stamp(heading.section[-1]))
        for heading in headings
        if topic_of(heading.section) == topic_of(entry.section)
    ]
    is_upward = runs_oldest_first(document, topic_of(entry.section))
    below = next(
        (heading for heading, stamp in days if stamp and stamp.value and (stamp.value > day) == is_upward), None
    )
    level = next((heading.level + (not stamp) for heading, stamp in reversed(days)), 2)
    block = [f"{'#' * min(level, 6)} {title}", *lines]
    if below:
        return spliced(document, Splice(below.line, 0, [*block, ""]))
    return spliced(
        document,
        Splice(end_of_section(document, days[-1][0].line), 0, ["", *block]) if days else appending(document, block),
    )


def _put_back(document: Document, role: Role, entry: Entry) -> Document:
    """To-do items return to the end of their list; directives and transactions, to their place in time."""
    peers = [
        each
        for each in document.entries
        if role.is_dated_by_heading or (each.shape, each.section) == (entry.shape, entry.section)
    ]
    day = entry.marks.day() if role.order is Order.OLDEST_FIRST else None
    later = next((each for each in peers if day and (each.marks.day() or day) > day), None)
    has_heading = role.is_dated_by_heading and "\n" in entry.text and not entry.text.partition("\n")[2].startswith("  ")
    lines = f"## {entry.text}".split("\n") if has_heading else _lines(entry)
    if later:
        return spliced(document, Splice(later.line, 0, [*lines, ""] if has_heading else lines))
    if not peers or has_heading:
        return spliced(document, appending(document, lines))
    if entry.shape == "item" and (marker := BULLET.match(document.lines[peers[-1].line - 1])):
        lines = (marker[0] + entry.text.replace("\n  ", "\n" + " " * len(marker[0]))).split("\n")
    return role.tidied(spliced(document, Splice(peers[-1].end_line + 1, 0, lines)), document)


def _lines(entry: Entry) -> list[str]:
    return (entry.text if entry.shape == "row" else f"- {entry.text}").split("\n")
