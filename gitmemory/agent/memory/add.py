"""`add`: writing a new entry, which may replace others."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from gitmemory.agent.memory.lookup.by_id import FoundBelief, find
from gitmemory.agent.memory.lookup.near import EntryFinder, Neighbour
from gitmemory.agent.memory.writing.evidence import Evidence, save_with, source_with_evidence
from gitmemory.agent.memory.writing.keyed import Holder, holders_of, is_same_key, notes_on, predecessors, whole
from gitmemory.agent.memory.writing.outcomes import with_outcomes
from gitmemory.agent.memory.writing.placement import insert, topic_for
from gitmemory.agent.writer import Written, kept_if_refused, required
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Place
from gitmemory.core.check.edit_guard import Edit, to_edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import marker_of
from gitmemory.core.markdown.context import has_lead_in
from gitmemory.core.markdown.declarations import Fate, statements, wording
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.hidden import is_divided
from gitmemory.core.markdown.kinds import KINDS, label_kind, topic_of
from gitmemory.core.markdown.marks import HONEST_GUESSES, cited, marks_of
from gitmemory.core.markdown.order import runs_oldest_first
from gitmemory.core.markdown.splice import (
    NUMBER,
    Splice,
    as_text,
    end_of_section,
    label_lines,
    removing_all,
    spliced,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates


@dataclass(frozen=True)
class Added(Written):
    """A new entry, with up to three live ones that share its rare words. They may be what it corrects or repeats."""

    id: str = ""
    near: list[Neighbour] = field(default_factory=list)


def add(
    store: Store,
    text: str,
    kind: str | None,
    source: str | None,
    key: str | None,
    evidence: Evidence | None = None,
    replaces: Sequence[str] = (),
) -> Added:
    if kind and kind not in KINDS:
        raise UsageError(f'unknown kind "{kind}"{did_you_mean(kind, KINDS)}')
    stamp, words = _stamp_and_words(text, key, store.today)
    kind = kind or marks_of(words).kind
    if evidence and source in HONEST_GUESSES:
        words, source = words + cited(source), None
    with write_lock(store.repository), kept_if_refused(store, store.path_of(MEMORY), text):
        named = _named(store, replaces)
        path = named[0].version.file if named else store.path_of(MEMORY)
        before = to_edit(store, path, MEMORY)
        olds = [whole(before, each.live_entry) for each in named] or _same_label(before, words, kind, key)
        if named and not kind and not marks_of(words).key:
            kind = label_kind(olds[0].entry.marks.key)
        line = worded(stamp, words, kind if not key or kind == "killed" else "", source_with_evidence(source, evidence))
        edit = _edit(store, path, before, line, kind or ("fact" if key and not olds else ""), olds)
        wordings = [wording(old.entry.text) for old in olds]
        if named or olds[1:] or _continues_a_declaration(before, wordings):
            edit = _declared(store, path, before, edit, wordings)
        written = save_with(evidence, store, path, before, edit, text)
    notes = [note for old in olds for note in notes_on(store, path, old, is_unasked=not (key or named))]
    live, place = EntryFinder(later := store.reopened(), later.current), Place(path, written.line)
    near = [other for each in live.near(lambda at, entry: Place(at, entry.line) == place) for other in each.related]
    near = _without_the_owners(later, near) if store.author.is_agent else near
    findings = live.with_ids(written.findings)
    return Added(path, written.line, written.text, findings, None, written.notes + notes, live.id_at(place), near)


def _without_the_owners(store: Store, near: list[Neighbour]) -> list[Neighbour]:
    """What a run prints goes into its record, and an entry that the owner has not committed must not."""
    from gitmemory.agent.runs.state import LocalState
    from gitmemory.agent.runs.write_log import logged_writes

    def texts(document: Document) -> set[str]:
        return {entry.labelled_text for entry in document.entries}

    known = {text for path in {each.path for each in near} for text in texts(store.read(path, MEMORY, store.head))}
    if any(each.text not in known for each in near):
        for write in logged_writes(LocalState(store.repository)):
            known |= texts(MEMORY.read(write.after)) - texts(MEMORY.read(write.before))
    return [each for each in near if each.text in known]


def _stamp_and_words(text: str, key: str | None, today: date) -> tuple[str, str]:
    words = required(re.sub(r"^[-*+] ", "", as_text(text)), "the entry")
    own = dates.leading(words)
    own = own if own and own.problem != "no year" else None
    stamp, words = (own.text, dates.without_leading(words)) if own else (str(today), words)
    if key and not re.fullmatch(r"[^:：|()]{1,60}", key := as_text(key).rstrip(":")):
        raise UsageError("a key is a short label, with no colon, bracket or pipe in it")
    if key and not is_same_key(marks_of(words).key, key):
        words = f"{key}: {words}"
    return stamp, words


def _named(store: Store, ids: Sequence[str]) -> list[FoundBelief]:
    found = {each.version.belief: each for each in (find(store, name, "is replaced") for name in ids)}
    if len(paths := {each.version.file for each in found.values()}) > 1:
        raise UsageError(f"those entries are in {' and '.join(sorted(paths))}; replace one, and `forget` the other")
    return list(found.values())


def _same_label(document: Document, words: str, kind: str, key: str | None) -> list[Holder]:
    """A line of state needs no key: its label is one."""
    label = marks_of(words).key
    if key:
        return holders_of(document, label or key)
    if kind == "state" and label and not label_kind(label):
        return predecessors(document, label, topic_for(document, kind))
    return []


def _edit(store: Store, path: str, before: Document, line: str, kind: str, olds: Sequence[Holder]) -> Edit:
    """The new entry goes to the section of the first old one, unless it is of another kind."""
    is_apart = is_divided(before.text) or store.layout.divides(path)
    if not olds:
        return Edit(insert(before, line, kind, store.today, is_apart=is_apart))
    (first, *others), entries = olds, [old.entry for old in olds]
    line += first.kept_marks
    adds = 1 - sum(not old.is_one_line_of_it for old in olds)
    if is_apart:
        splices = [Splice(first.line, len(first.lines), [line]), *_taking_out(before, others)]
        return Edit(spliced(before, *splices), entries, adds - first.is_one_line_of_it)
    children = [child if child[:1].isspace() else child and f"  {child}" for old in olds for child in old.children]
    is_at_home = kind in ("", first.entry.marks.kind)
    is_of_one_list = not first.entry.label or all(entry.section == first.entry.section for entry in entries)
    if is_at_home and is_of_one_list and first.entry.shape == "item" and has_lead_in(before, first.entry):
        lines = [marker_of(first.lines[0]) + line, *children]
        splices = [*_in_its_list(before, first, lines), *_taking_out(before, others)]
        return Edit(spliced(before, *splices), entries, adds)
    without = spliced(before, *_taking_out(before, olds))
    topic = topic_of(first.entry.section) if is_at_home else None
    return Edit(insert(without, line, kind, store.today, topic, children, before), entries, adds)


def _in_its_list(document: Document, old: Holder, lines: list[str]) -> list[Splice]:
    """Return the splices that put a new item in an old one's place or, in a dated list, at its newest end."""
    height = len(old.lines) + len(old.children)
    in_place = [Splice(old.line, height, lines)]
    above = [label for label in document.labels if label.line < old.line and label.section == old.entry.section]
    if not above or above[-1].is_bullet or old.is_one_line_of_it or NUMBER.match(lines[0]):
        return in_place
    items = document.items_under(above[-1])
    if not any(dates.leading(item.text) for item in items if item != old.entry):
        return in_place
    if runs_oldest_first(document, topic_of(old.entry.section)):
        line = end_of_section(document, above[-1].line)
    else:
        line = label_lines(document, above[-1]).stop
    if old.line <= line <= old.line + height:
        return in_place
    return [Splice(old.line, height), Splice(line, 0, lines)]


def _taking_out(document: Document, olds: Sequence[Holder]) -> list[Splice]:
    parts = [Splice(old.line, len(old.lines) + len(old.children)) for old in olds if old.is_one_line_of_it]
    return parts + removing_all(document, [old.entry for old in olds if not old.is_one_line_of_it])


def _continues_a_declaration(before: Document, wordings: Sequence[str]) -> bool:
    """A label links two versions by itself. But a comment that names the old one as an heir must name the new one."""
    return any(fate.heir in wordings for fate in statements(before.text).values())


def _declared(store: Store, path: str, before: Document, edit: Edit, wordings: Sequence[str]) -> Edit:
    kept = Counter(entry.text for entry in before.entries) - Counter(entry.text for entry in edit.changes)
    heirs = Counter(entry.text for entry in edit.document.entries) - kept
    fates = {name: Fate(wording(heir)) for heir in list(heirs)[:1] for name in wordings}
    return with_outcomes(store, path, MEMORY, before, edit, fates)


def worded(stamp: str, words: str, kind: str, source: str | None) -> str:
    """An entry's text. State and facts need no label, as their section says what they are."""
    label = f"{kind.capitalize()}: " if kind not in ("", "state", "fact") and marks_of(words).kind != kind else ""
    return f"{stamp} {label}{words}{cited(as_text(source or ''))}"
