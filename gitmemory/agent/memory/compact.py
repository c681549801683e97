"""Getting back under the cap. Nothing is lost: only committed text leaves, and search still finds it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from operator import attrgetter

from gitmemory.agent.memory.writing.outcomes import with_outcomes
from gitmemory.agent.memory.writing.summarize import Unfaithful, summarize
from gitmemory.agent.writer import findings_for, save
from gitmemory.core.base.config import Cap, Command
from gitmemory.core.base.model import errors_in
from gitmemory.core.beliefs.live import LiveBelief, live_beliefs
from gitmemory.core.beliefs.worth import Rated, Worth, newest_of_log, rated
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO, read_items
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import BULLET, marker_of
from gitmemory.core.markdown.declarations import forgotten, wording
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.splice import Splice, removing_all, renumbered, replacing, spliced
from gitmemory.core.markdown.tasks import without_bracketed_note
from gitmemory.core.rules.files import NEAR_CAP, usage
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.words import plain

_KEPT_WHOLE = 10  # the log's newest entries, which the next run is likeliest to need
_COMMENT_BYTES, _BYTES_PER_WORDING = 80, 9  # of the comment that says what went
_MOST_DECLARED = 200  # entries; more come only from a file far over its cap, whose log may go without a word
_INSTRUCTION = "Shorten these memory entries of one day into one line. Keep every source, doubt, limit and negation."


@dataclass
class Compaction:
    """What left the files, and the memory file's size afterwards. `is_enough` says whether it is under 80%.

    `folded` counts the entries that left a summary of their day behind.
    """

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
    result.cleared = [item.text for item in done]
    cleared = spliced(document, *(replacing(item.entry) for item in done))
    edit = Edit(renumbered(cleared, document), [item.entry for item in done], adds=None)
    if not done:
        return edit
    return with_outcomes(store, store.path_of(TODO), TODO, document, edit, {})  # a commit may still have them as open


def _shrink_memory(store: Store, document: Document, committed: Document, result: Compaction, dry_run: bool) -> Edit:
    cap = store.policy.caps[MEMORY.name]
    if _has_room(document, cap):
        result.lines, result.bytes = len(document.lines), document.size
        return Edit(document, adds=0)
    plan = _Plan(document, cap)
    saved, leaving = _wordings(committed), _least_needed_first(store)
    free = [each for each in leaving if _wording(document, each.belief.entry) in saved]
    summarizer = None if dry_run else store.committed_config.summarizer
    for worth, group in groupby(free, attrgetter("worth")):
        beliefs = [each.belief for each in group]
        for day in _days(beliefs, store.today) if summarizer and worth <= Worth.ONE_OFF else ():
            if summarizer and not plan.fits() and (text := _summary(store, document, day, summarizer, result)):
                plan.sum_up(day, [f"{marker_of(document.lines[day[0].line - 1])}{text}"])
        for belief in beliefs:
            is_summed_up = belief.entry in plan.summed_up  # a whole day is too much to give for the comment
            if not plan.fits(with_comment=not is_summed_up):
                plan.drop(belief.entry)
    result.folded = len(plan.summed_up)
    result.dropped = [each.belief.entry.labelled_text for each in free if each.belief.entry in plan.dropped]
    edit = _edit_of(store, plan)
    after = edit.document
    result.lines, result.bytes = len(after.lines), after.size
    result.is_enough = _has_room(after, cap)
    if not result.is_enough:
        if len(free) < len(leaving):
            result.notes.append("Some old entries are not committed yet, so they stay. Commit, then compact again.")
        is_over = any(used > limit for _, used, limit in usage(after, cap))
        result.notes.append(
            f"State, facts, their corrections, rules, the graveyard, pinned entries and the newest {_KEPT_WHOLE} of "
            f"the log are kept, and they exceed {'the cap' if is_over else '80% of the cap'}. `gitmemory forget ID` "
            "drops one that no longer matters, and `gitmemory add TEXT --replaces ID ID` merges several."
        )
    return edit


def _has_room(document: Document, cap: Cap) -> bool:
    return all(used < NEAR_CAP * limit for _, used, limit in usage(document, cap))


def _edit_of(store: Store, plan: _Plan) -> Edit:
    """Return the planned edit, with a comment that says what went. In a squash, nothing else shows why it did."""
    edit = Edit(plan.result(), plan.touched, adds=None)
    if not plan.touched:
        return edit
    dropped = [entry for entry in plan.touched if entry in plan.dropped][-_MOST_DECLARED:]
    fates = forgotten([wording(entry.text) for entry in dropped], "compacted")
    fates |= forgotten([wording(entry.text) for entry in plan.summed_up], "summed up")
    return with_outcomes(store, store.path_of(MEMORY), MEMORY, plan.document, edit, fates)


def _least_needed_first(store: Store) -> list[Rated]:
    """The entries of the first memory file that may go. One that may correct another goes only after it."""
    beliefs = live_beliefs(store)
    everything, path = rated(beliefs), store.path_of(MEMORY)
    worths = {each.belief.id: each.worth for each in everything}
    worths |= dict.fromkeys((belief.id for belief in newest_of_log(beliefs, _KEPT_WHOLE)), Worth.KEPT)
    places = {each.belief.id: (worths[each.belief.id], -at) for at, each in enumerate(everything)}
    for each in everything:
        worth, place = places[each.belief.id]
        for later in each.later:
            places[later.id] = max(places[later.id], (worth, place + 1))
    own = (each._replace(worth=places[each.belief.id][0]) for each in everything if each.belief.path == path)
    return sorted((each for each in own if each.worth < Worth.KEPT), key=lambda each: places[each.belief.id])


class _Plan:
    """The splices so far, with a running size, so that the file is parsed once."""

    def __init__(self, document: Document, cap: Cap) -> None:
        self.document, self.cap = document, cap
        self.dropped: set[Entry] = set()
        self._lines, self._bytes = len(document.lines), document.size
        self._put: dict[Entry, list[str]] = {}
        self.summed_up: dict[Entry, list[Entry]] = {}  # each with all that its summary stands for
        self._days = _bare_days(document.flat)
        self._left = Counter(without_labels(entry.section) for entry in document.entries)
        self._labels_above: dict[Entry, list[Heading]] = defaultdict(list)
        self._items_left: Counter[Heading] = Counter()
        for label in document.labels:
            for item in document.items_under(label):
                self._labels_above[item].append(label)
                self._items_left[label] += 1

    @property
    def touched(self) -> list[Entry]:
        return list(self._put)

    def fits(self, with_comment: bool = True) -> bool:
        """Return whether the file is under 80% of its cap. By default, leave room for the comment that it will get."""
        comment = _COMMENT_BYTES + _BYTES_PER_WORDING * min(len(self._put), _MOST_DECLARED)
        sizes = (self._lines + 1, self._bytes + comment) if with_comment else (self._lines, self._bytes)
        return all(not limit or used < NEAR_CAP * limit for used, limit in zip(sizes, self.cap, strict=True))

    def sum_up(self, members: list[Entry], lines: list[str]) -> None:
        """These lines take the place of the first member, and the others go."""
        self.summed_up |= dict.fromkeys(members, members)
        for entry in members:
            self._set(entry, lines if entry == members[0] else [])

    def drop(self, entry: Entry) -> None:
        """With its summary, if it has one."""
        for member in self.summed_up.get(entry, [entry]):
            self.summed_up.pop(member, None)
            self.dropped.add(member)
            self._set(member, [])

    def result(self) -> Document:
        emptied = {section for section in self._days if not self._left[section]}
        splices = [Splice(line, 1) for section in emptied for line in self._days[section]]
        splices += [replacing(entry, new) for entry, new in self._put.items() if new]
        splices += removing_all(self.document, [entry for entry, new in self._put.items() if not new])
        return spliced(self.document, *splices)

    def _set(self, entry: Entry, new: list[str]) -> None:
        old = self._put.get(entry, self.document.source(entry))
        self._put[entry] = new
        if old and not new:
            old = old + [self.document.lines[line - 1] for line in self._emptied_by(entry)]
        self._lines += len(new) - len(old)
        self._bytes += sum(len(line.encode()) + 1 for line in new) - sum(len(line.encode()) + 1 for line in old)

    def _emptied_by(self, entry: Entry) -> list[int]:
        """Count an entry as gone. Return the lines of the labels and of the day's heading that go with it."""
        lines: list[int] = []
        for label in self._labels_above[entry]:
            self._items_left[label] -= 1
            if not self._items_left[label]:
                lines += range(label.line, label.end_line + 1)
        section = without_labels(entry.section)
        self._left[section] -= 1
        if not self._left[section]:
            lines += self._days.get(section, [])
        return lines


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


def _wordings(document: Document) -> set[str]:
    return {_wording(document, entry) for entry in document.entries}


def _wording(document: Document, entry: Entry) -> str:
    """All that must be committed before it may go, comments too. Its bullet, ticks and block note need not be."""
    text = "\n".join(line[len(marker_of(line)) :] if BULLET.match(line) else line for line in document.source(entry))
    return plain(re.sub(r"(?m)^\[.?\]", "", without_bracketed_note(text)))


def _days(beliefs: list[LiveBelief], today: date) -> list[list[Entry]]:
    """The days with several one-line items under one heading, oldest first."""
    groups: dict[tuple[date, tuple[str, ...]], list[Entry]] = defaultdict(list)
    for entry in (belief.entry for belief in beliefs):
        if entry.shape == "item" and "\n" not in entry.text and (day := entry.marks.day(today)):
            groups[day, entry.section].append(entry)
    return [sorted(group) for _, group in sorted(groups.items()) if len(group) > 1]


def _summary(store: Store, document: Document, group: list[Entry], summarizer: Command, result: Compaction) -> str:
    """One new entry for a day whose own are to go, or "" if the summarizer gave none that can be trusted."""
    day = group[0].marks.day(store.today)
    try:
        lines = summarize(summarizer, store.repository.folder, _INSTRUCTION, [entry.text for entry in group])
        text = f"{day} {'; '.join(lines)}"
        trial = spliced(document, replacing(group[0], [f"- {text}"]), *map(replacing, group[1:]))
        if errors := errors_in(findings_for(store, MEMORY, document, trial)):
            raise Unfaithful(errors[0].message)
    except Unfaithful as why:
        result.notes.append(f"The summary of {day} was refused, as {why}.")
        return ""
    return text
