"""Getting back under the cap. Nothing is lost: only committed text leaves, and search still finds it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from gitmemory.base.config import Cap, Command
from gitmemory.base.model import errors_in
from gitmemory.beliefs.summarize import Unfaithful, summarize
from gitmemory.check.edit_guard import Edit
from gitmemory.check.writer import findings_for, save
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.todo import TODO, read_items
from gitmemory.git.disk import write_lock
from gitmemory.markdown.blocks import BULLET, marker_of
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.splice import Splice, renumbered, replacing, spliced
from gitmemory.markdown.tasks import without_bracketed_note
from gitmemory.matching.matcher import FOLD
from gitmemory.rules.files import NEAR_CAP, usage
from gitmemory.store.store import Store
from gitmemory.text import dates
from gitmemory.text.secrets.quick import redact
from gitmemory.text.words import plain

_KEPT_WHOLE = 10  # the log's newest entries, which the next run is likeliest to need
_INSTRUCTION = "Shorten these memory entries of one day into one line. Keep every source, doubt, limit and negation."


@dataclass
class Compaction:
    """What left the files, and the memory file's size afterwards. `is_enough` says whether it is under 80%."""

    folded: int = 0
    dropped: list[str] = field(default_factory=list)
    cleared: list[str] = field(default_factory=list)
    lines: int = 0
    bytes: int = 0
    is_enough: bool = True
    notes: list[str] = field(default_factory=list)


def compact(store: Store, dry_run: bool) -> Compaction:
    result = Compaction()
    with write_lock(store.repository):
        for role, shrink in ((MEMORY, _shrink_memory), (TODO, _clear_done)):
            if path := store.layout.primary(role):
                before = store.document(role)
                committed = store.read(path, role, store.head)
                edit = shrink(store, before, committed, result, dry_run)
                if edit.document != before and not dry_run:
                    save(store, role, before, edit, "")
    return result


def _clear_done(store: Store, document: Document, committed: Document, result: Compaction, dry_run: bool) -> Edit:
    saved = _wordings(committed)
    done = [item for item in read_items(document) if item.status == "done" and "- [ ]" not in item.text]
    done = [item for item in done if _wording(document, item.entry) in saved]
    result.cleared = [redact(item.text) for item in done]
    cleared = spliced(document, *(replacing(item.entry) for item in done))
    return Edit(renumbered(cleared, document), [item.entry for item in done], adds=None)


def _shrink_memory(store: Store, document: Document, committed: Document, result: Compaction, dry_run: bool) -> Edit:
    plan = _Plan(document, store.policy.caps[MEMORY.name])
    log = _log(store, document) if not plan.fits() else []
    saved = _wordings(committed)
    older = [(day, entry) for day, entry in log[:-_KEPT_WHOLE] if _wording(document, entry) in saved]
    summarizer = None if dry_run else store.committed_config.summarizer
    units = {entry: [entry] for _, entry in older}
    for group in _days(older, store.today):
        for members, text in [] if plan.fits() else _fold(store, document, group, summarizer, result):
            plan.put(members, [marker_of(document.lines[members[0].line - 1]) + text])
            units |= dict.fromkeys(members, members)
    dropped: set[Entry] = set()
    for _, entry in older:
        if not plan.fits() and entry not in dropped:
            plan.put(units[entry], [])
            dropped.update(units[entry])
    result.folded = sum(len(units[entry]) > 1 for _, entry in older if entry not in dropped)
    result.dropped = [redact(entry.text) for _, entry in older if entry in dropped]
    after = plan.result()
    result.lines, result.bytes = len(after.lines), after.size
    result.is_enough = _Plan(after, plan.cap).fits()
    if not result.is_enough:
        if len(older) < len(log[:-_KEPT_WHOLE]):
            result.notes.append("Some old entries are not committed yet, so they stay. Commit, then compact again.")
        is_over = any(used > limit for _, used, limit in usage(after, plan.cap))
        result.notes.append(
            f"State, facts, rules, the graveyard, pinned entries and the newest {_KEPT_WHOLE} of the log are kept, and "
            f"they exceed {'the cap' if is_over else '80% of the cap'}. Remove or shorten those that no longer matter."
        )
    return Edit(after, plan.touched, adds=None)


class _Plan:
    """The splices so far, with a running size, so that the file is parsed once."""

    def __init__(self, document: Document, cap: Cap) -> None:
        self.document, self.cap = document, cap
        self._lines, self._bytes = len(document.lines), document.size
        self._put: dict[Entry, list[str]] = {}
        self._days = _bare_days(document)
        self._left = Counter(entry.section for entry in document.entries)

    @property
    def touched(self) -> list[Entry]:
        return list(self._put)

    def fits(self) -> bool:
        return all(
            not limit or used < NEAR_CAP * limit
            for used, limit in zip((self._lines, self._bytes), self.cap, strict=True)
        )

    def put(self, members: list[Entry], lines: list[str]) -> None:
        """These lines take the place of the first member, and the others go."""
        for entry in members:
            old, new = self._put.get(entry, self.document.source(entry)), lines if entry == members[0] else []
            self._put[entry] = new
            self._left[entry.section] -= bool(old) and not new
            if old and not self._left[entry.section] and entry.section in self._days:  # the day's heading goes too
                old = old + [self.document.lines[line - 1] for line in self._days[entry.section]]
            self._lines += len(new) - len(old)
            self._bytes += sum(len(line.encode()) + 1 for line in new) - sum(len(line.encode()) + 1 for line in old)

    def result(self) -> Document:
        lines = self.document.lines
        emptied = {section for section in self._days if not self._left[section]}
        splices = [Splice(line, 1) for section in emptied for line in self._days[section]]
        for entry, new in self._put.items():
            around = ("".join(lines[at : at + 1]).strip() for at in (max(0, entry.line - 2), entry.end_line))
            stood_alone = not new and not any(around)  # so one of its two blank lines goes with it
            splices.append(Splice(entry.line, entry.end_line - entry.line + 1 + stood_alone, new))
        return spliced(self.document, *splices)


def _bare_days(document: Document) -> dict[tuple[str, ...], list[int]]:
    """For each dated heading with nothing but entries under it: its own lines and its blank ones."""
    taken = {line for entry in document.entries for line in range(entry.line, entry.end_line + 1)}
    headings = document.outline.headings
    days: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        end = following.line if following else len(document.lines) + 1
        rest = [line for line in range(heading.end_line + 1, end) if line not in taken]
        is_bare = len(rest) < end - heading.end_line - 1 and not any(document.lines[line - 1].strip() for line in rest)
        if is_bare and dates.stamp(heading.section[-1]) and (not following or following.level <= heading.level):
            days[heading.section] += [*range(heading.line, heading.end_line + 1), *rest]
    return dict(days)


def _log(store: Store, document: Document) -> list[tuple[date, Entry]]:
    """The entries that may be folded or dropped, oldest first. An undated one is as old as its commit."""
    entries = [entry for entry in document.entries if entry.marks.standing == "log" and not entry.marks.is_pinned]
    log = [(entry.marks.day(store.today), entry) for entry in entries if not entry.marks.is_filler]
    since = {}
    if not all(day for day, _ in log):
        beliefs = store.source().ask(lambda lineage: lineage.beliefs(store.path_of(MEMORY), document))
        since = {belief.line: date.fromisoformat(belief.since.date[:10]) for belief in beliefs}
    dated = [(day or since.get(entry.line, store.today), entry) for day, entry in log]
    is_ascending = bool(dated) and dated[0][0] < dated[-1][0]
    return sorted(dated if is_ascending else dated[::-1], key=lambda each: each[0])


def _wordings(document: Document) -> set[str]:
    return {_wording(document, entry) for entry in document.entries}


def _wording(document: Document, entry: Entry) -> str:
    """All that must be committed before it may go, comments too. Its bullet, ticks and block note need not be."""
    text = "\n".join(line[len(marker_of(line)) :] if BULLET.match(line) else line for line in document.source(entry))
    return plain(re.sub(r"(?m)^\[.?\]", "", without_bracketed_note(text)))


def _days(older: list[tuple[date, Entry]], today: date) -> list[list[Entry]]:
    groups: dict[tuple[date, tuple[str, ...]], list[Entry]] = defaultdict(list)
    for day, entry in older:
        if entry.shape == "item" and "\n" not in entry.text and entry.marks.day(today):
            groups[day, entry.section].append(entry)
    return [sorted(group) for group in groups.values() if len(group) > 1]


def _fold(
    store: Store, document: Document, group: list[Entry], summarizer: Command | None, result: Compaction
) -> Iterator[tuple[list[Entry], str]]:
    """One day's entries as one line, or as several where one would be too long."""
    day, limit = f"{group[0].marks.day(store.today)} ", store.policy.entry_chars
    if summarizer:
        try:
            summary = summarize(summarizer, store.repository.root, _INSTRUCTION, [entry.text for entry in group])
            text = day + FOLD.join(summary)
            trial = spliced(document, replacing(group[0], [f"- {text}"]), *map(replacing, group[1:]))
            if errors := errors_in(findings_for(store, MEMORY, document, trial)):
                raise Unfaithful(errors[0].message)
            yield group, text
            return
        except Unfaithful as why:
            result.notes.append(f"The summary of {day}was refused, as {why}; that day was folded word for word.")
    lines: list[tuple[list[Entry], str]] = []
    for entry in group:
        words = entry.text.removeprefix(day)
        if lines and len(lines[-1][1] + FOLD + words) <= limit:
            lines[-1] = ([*lines[-1][0], entry], lines[-1][1] + FOLD + words)
        else:
            lines.append(([entry], entry.text))
    yield from (line for line in lines if len(line[0]) > 1)
