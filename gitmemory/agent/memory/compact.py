"""The `compact` command: shrink the memory file to under 80% of its size cap, and clear finished to-do items.

The least useful entries go first. If the config names a summarizer, the entries of one day may be replaced by a
one-line summary. Nothing is lost: only committed text is removed, and `search` still finds it in the history.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from operator import attrgetter

from gitmemory.agent.memory.writing.outcomes import declare_outcomes
from gitmemory.agent.memory.writing.summarize import UnfaithfulSummary, summarize
from gitmemory.agent.writer import check_and_save, check_edit
from gitmemory.core.base.config import Cap, Command
from gitmemory.core.base.model import only_errors
from gitmemory.core.beliefs.importance import Importance, RankedBelief, newest_log_entries, rank_beliefs
from gitmemory.core.beliefs.live import live_beliefs
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO, read_items
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import BULLET, list_marker_of
from gitmemory.core.markdown.declarations import make_forgotten_outcomes, wording_hash
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.splice import (
    Splice,
    apply_splices,
    renumber_lists,
    splice_to_replace,
    splices_to_remove_all,
)
from gitmemory.core.markdown.tasks import without_bracketed_note
from gitmemory.core.rules.files import NEAR_CAP_SHARE, measure_cap_usage
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import strip_formatting

# This many of the newest log entries are always kept, because the next run is the most likely to need them.
_NEWEST_LOG_ENTRIES_KEPT = 10

# `compact` adds a comment to the file that lists a short hash of each entry that it removed.
_COMMENT_BASE_BYTES = 80
_COMMENT_BYTES_PER_ENTRY = 9
# Only a file that is far over its cap loses more entries than this. Its old log entries may go without a mention.
_MAX_ENTRIES_IN_COMMENT = 200

_SUMMARIZER_INSTRUCTION = (
    "Shorten these memory entries of one day into one line. Keep every source, doubt, limit and negation."
)
# "[ ]" or "[x]" at the start of a line
_CHECKBOX = regex(r"(?m)^\[.?\]")


@dataclass
class Compaction:
    """The result of `compact`. `lines` and `bytes` are the size of the memory file afterwards.

    `folded` counts the entries that were replaced by a summary of their day, `dropped` lists the entries that were
    removed outright, and `cleared` lists the finished to-do items that were removed. `is_enough` says whether the
    memory file is under 80% of its cap.
    """

    folded: int = 0
    dropped: list[str] = field(default_factory=list)
    cleared: list[str] = field(default_factory=list)
    lines: int = 0
    bytes: int = 0
    is_enough: bool = True
    notes: list[str] = field(default_factory=list)


def compact(store: Store, dry_run: bool) -> Compaction:
    """Shrink the memory file and the to-do list. A dry run writes nothing, and does not call the summarizer."""
    result = Compaction()
    with write_lock(store.repository):
        if store.layout.primary_path(MEMORY):
            memory = store.read_primary(MEMORY)
            edit = _shrink_memory(store, memory, result, dry_run)
            if edit.document != memory and not dry_run:
                check_and_save(store, MEMORY, memory, edit, input_text="")

        if store.layout.primary_path(TODO):
            todo_list = store.read_primary(TODO)
            edit = _clear_done_items(store, todo_list, result)
            if edit.document != todo_list and not dry_run:
                check_and_save(store, TODO, todo_list, edit, input_text="")
    return result


def _clear_done_items(store: Store, document: Document, result: Compaction) -> Edit:
    """Return an edit that removes the finished items from the to-do list, and list those items in `result`."""
    path = store.require_path(TODO)
    committed_texts = _normalize_entries(store.read(path, TODO, store.head))

    done = []
    for item in read_items(document):
        has_open_subtask = "- [ ]" in item.text
        if item.status == "done" and not has_open_subtask and _normalize_entry(document, item.entry) in committed_texts:
            done.append(item)
    result.cleared = [item.text for item in done]

    entries = [item.entry for item in done]
    after = apply_splices(document, *(splice_to_replace(entry, lines=[]) for entry in entries))
    edit = Edit(renumber_lists(after, document), entries, added_count=None)
    if not done:
        return edit
    # Record the removal, because the last commit may still show these items as open.
    return declare_outcomes(store, path, TODO, document, edit, {})


def _shrink_memory(store: Store, document: Document, result: Compaction, dry_run: bool) -> Edit:
    """Return an edit that brings the memory file under 80% of its cap if possible, and describe it in `result`."""
    cap = store.enforced_config.caps[MEMORY.name]
    if _has_room(document, cap):
        result.lines = len(document.lines)
        result.bytes = document.size
        return Edit(document, added_count=0)

    committed_texts = _normalize_entries(store.read(store.require_path(MEMORY), MEMORY, store.head))
    candidates = _rank_for_removal(store)
    removable = [rating for rating in candidates if _normalize_entry(document, rating.belief.entry) in committed_texts]

    summarizer = None if dry_run else store.committed_config.summarizer
    plan = _RemovalPlan(document, cap)
    for worth, ratings in groupby(removable, attrgetter("importance")):
        entries = [rating.belief.entry for rating in ratings]
        if summarizer and worth <= Importance.ONE_OFF:
            result.notes += _summarize_until_it_fits(store, plan, entries, summarizer)
        _drop_until_it_fits(plan, entries)
    edit = _build_edit(store, plan)

    result.folded = len(plan.summarized)
    result.dropped = [rating.belief.entry.labelled_text for rating in removable if rating.belief.entry in plan.dropped]
    result.lines = len(edit.document.lines)
    result.bytes = edit.document.size
    result.is_enough = _has_room(edit.document, cap)
    if not result.is_enough:
        if len(removable) < len(candidates):
            result.notes.append(
                "Some old entries are not committed yet, so they were not compacted. "
                "Commit them, then run `gitmemory compact` again."
            )
        result.notes.append(_explain_still_too_large(edit.document, cap))
    return edit


def _has_room(document: Document, cap: Cap) -> bool:
    return all(used < NEAR_CAP_SHARE * limit for _unit, used, limit in measure_cap_usage(document, cap))


def _explain_still_too_large(document: Document, cap: Cap) -> str:
    is_over_cap = any(used > limit for _unit, used, limit in measure_cap_usage(document, cap))
    exceeded = "the cap" if is_over_cap else "80% of the cap"
    return (
        f"The entries that compaction always keeps exceed {exceeded} on the memory's size. These are state, facts, "
        "their corrections, rules, the graveyard (rejected ideas), pinned entries and the newest "
        f"{_NEWEST_LOG_ENTRIES_KEPT} log entries. `gitmemory forget ID` "
        "drops an entry that no longer matters, and `gitmemory add TEXT --replaces ID ID` merges several."
    )


def _rank_for_removal(store: Store) -> list[RankedBelief]:
    """Return the entries of the main memory file that may be removed, least useful first."""
    beliefs = live_beliefs(store)
    ratings = rank_beliefs(beliefs)  # most useful first
    always_kept = {belief.id for belief in newest_log_entries(beliefs, _NEWEST_LOG_ENTRIES_KEPT)}

    # Each entry has a priority of (worth, tie-break). Entries with a lower priority are removed earlier.
    priorities = {}
    for position, rating in enumerate(ratings):
        worth = Importance.KEPT if rating.belief.id in always_kept else rating.importance
        priorities[rating.belief.id] = (worth, -position)

    # A later entry that may correct an earlier one must not be removed before it.
    for rating in ratings:
        worth, tie_break = priorities[rating.belief.id]
        for correction in rating.corrections:
            priorities[correction.id] = max(priorities[correction.id], (worth, tie_break + 1))

    path = store.require_path(MEMORY)
    removable = []
    for rating in ratings:
        worth, _ = priorities[rating.belief.id]
        if rating.belief.path == path and worth < Importance.KEPT:
            removable.append(rating._replace(importance=worth))
    return sorted(removable, key=lambda rating: priorities[rating.belief.id])


def _summarize_until_it_fits(store: Store, plan: _RemovalPlan, entries: list[Entry], summarizer: Command) -> list[str]:
    """Replace the entries with one summary per day, oldest day first. Return a note for each refused summary."""
    notes = []
    for day, day_entries in _group_by_day(entries, store.today):
        if plan.fits():
            break
        try:
            summary = _summarize_day(store, plan.document, day, day_entries, summarizer)
        except UnfaithfulSummary as error:
            notes.append(f"The summary of {day} was refused, because {error}.")
            continue
        bullet = list_marker_of(plan.document.lines[day_entries[0].line - 1])
        plan.replace_with_summary(day_entries, bullet + summary)
    return notes


def _drop_until_it_fits(plan: _RemovalPlan, entries: list[Entry]) -> None:
    for entry in entries:
        # Do not give up the summary of a whole day just to make room for the comment.
        if not plan.fits(with_comment=entry not in plan.summarized):
            plan.drop(entry)


def _group_by_day(entries: list[Entry], today: date) -> list[tuple[date, list[Entry]]]:
    """Group the one-line list items by day and section, oldest first. Leave out groups of one."""
    groups: dict[tuple[date, tuple[str, ...]], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.shape != "item" or "\n" in entry.text:
            continue
        day = entry.marks.day(today)
        if day:
            groups[day, entry.section].append(entry)
    return [(day, sorted(group)) for (day, _section), group in sorted(groups.items()) if len(group) > 1]


def _summarize_day(store: Store, document: Document, day: date, entries: list[Entry], summarizer: Command) -> str:
    """Return the text of an entry that sums up a day. Raise if the summary is untrustworthy or breaks a rule."""
    lines = summarize(summarizer, store.repository.folder, _SUMMARIZER_INSTRUCTION, [entry.text for entry in entries])
    summary = f"{day} {'; '.join(lines)}"

    first, *others = entries
    trial = apply_splices(
        document, splice_to_replace(first, [f"- {summary}"]), *(splice_to_replace(entry, lines=[]) for entry in others)
    )
    errors = only_errors(check_edit(store, MEMORY, document, trial))
    if errors:
        raise UnfaithfulSummary(errors[0].message)
    return summary


def _build_edit(store: Store, plan: _RemovalPlan) -> Edit:
    """Apply the plan, and add a comment that lists the removed entries. After a squash, only that explains the loss."""
    changed_entries = plan.changed_entries
    edit = Edit(plan.apply(), changed_entries, added_count=None)
    if not changed_entries:
        return edit

    dropped = [entry for entry in changed_entries if entry in plan.dropped]
    outcomes = make_forgotten_outcomes(
        [wording_hash(entry.text) for entry in dropped[-_MAX_ENTRIES_IN_COMMENT:]], "compacted"
    )
    outcomes |= make_forgotten_outcomes([wording_hash(entry.text) for entry in plan.summarized], "summed up")
    return declare_outcomes(store, store.require_path(MEMORY), MEMORY, plan.document, edit, outcomes)


class _RemovalPlan:
    """The entries to drop or summarize. It keeps a running file size, so the file need not be parsed after each step.

    When the last entry under a date heading or a label (a line that introduces a list) goes, that line goes too.
    """

    def __init__(self, document: Document, cap: Cap) -> None:
        self.document = document
        self.dropped: set[Entry] = set()
        self.summarized: dict[Entry, list[Entry]] = {}  # maps an entry to all the entries that share its summary

        self._cap = cap
        self._line_count = len(document.lines)
        self._byte_count = document.size
        self._new_lines: dict[Entry, list[str]] = {}  # an empty list removes the entry

        self._day_heading_lines = _find_removable_day_headings(document.without_labels)
        self._entries_left_in_section = Counter(without_labels(entry.section) for entry in document.entries)
        self._labels_above: dict[Entry, list[Heading]] = defaultdict(list)
        self._items_left_under_label: Counter[Heading] = Counter()
        for label in document.labels:
            for item in document.items_under(label):
                self._labels_above[item].append(label)
                self._items_left_under_label[label] += 1

    @property
    def changed_entries(self) -> list[Entry]:
        return list(self._new_lines)

    def fits(self, with_comment: bool = True) -> bool:
        """Return whether the file would be under 80% of its cap, counting the comment that lists what was removed."""
        line_count = self._line_count
        byte_count = self._byte_count
        if with_comment:
            listed_entries = min(len(self._new_lines), _MAX_ENTRIES_IN_COMMENT)
            line_count += 1
            byte_count += _COMMENT_BASE_BYTES + _COMMENT_BYTES_PER_ENTRY * listed_entries

        lines_fit = not self._cap.lines or line_count < NEAR_CAP_SHARE * self._cap.lines
        bytes_fit = not self._cap.bytes or byte_count < NEAR_CAP_SHARE * self._cap.bytes
        return lines_fit and bytes_fit

    def replace_with_summary(self, entries: list[Entry], summary_line: str) -> None:
        """Put the summary in the place of the first entry, and remove the others."""
        self.summarized |= dict.fromkeys(entries, entries)
        self._replace(entries[0], [summary_line])
        for entry in entries[1:]:
            self._replace(entry, new_lines=[])

    def drop(self, entry: Entry) -> None:
        """Remove an entry. If it was summarized, remove that summary, and so all the entries that it covers."""
        for covered in self.summarized.get(entry, [entry]):
            self.summarized.pop(covered, None)
            self.dropped.add(covered)
            self._replace(covered, new_lines=[])

    def apply(self) -> Document:
        """Return the document with all the planned changes."""
        splices = []
        for section, heading_lines in self._day_heading_lines.items():
            if not self._entries_left_in_section[section]:
                splices += [Splice(line, height=1) for line in heading_lines]
        splices += [splice_to_replace(entry, lines) for entry, lines in self._new_lines.items() if lines]
        splices += splices_to_remove_all(
            self.document, [entry for entry, lines in self._new_lines.items() if not lines]
        )
        return apply_splices(self.document, *splices)

    def _replace(self, entry: Entry, new_lines: list[str]) -> None:
        old_lines = self._new_lines.get(entry, self.document.lines_of(entry))
        self._new_lines[entry] = new_lines
        if old_lines and not new_lines:
            emptied_headings = [self.document.lines[number - 1] for number in self._count_removal(entry)]
            old_lines = old_lines + emptied_headings

        self._line_count += len(new_lines) - len(old_lines)
        self._byte_count += _count_bytes(new_lines) - _count_bytes(old_lines)

    def _count_removal(self, entry: Entry) -> list[int]:
        """Count the entry as removed. Return the line numbers of any labels and date heading that are left empty."""
        line_numbers: list[int] = []
        for label in self._labels_above[entry]:
            self._items_left_under_label[label] -= 1
            if not self._items_left_under_label[label]:
                line_numbers += range(label.line, label.end_line + 1)

        section = without_labels(entry.section)
        self._entries_left_in_section[section] -= 1
        if not self._entries_left_in_section[section]:
            line_numbers += self._day_heading_lines.get(section, [])
        return line_numbers


def _count_bytes(lines: list[str]) -> int:
    return sum(len(line.encode()) + len("\n") for line in lines)


def _find_removable_day_headings(document: Document) -> dict[tuple[str, ...], list[int]]:
    """Find the date headings, such as "### 2026-03-02", that have entries and nothing else under them.

    Return, for each such section, the line numbers of its heading and of its blank lines.
    """
    entry_lines: set[int] = set()
    for entry in document.entries:
        entry_lines.update(range(entry.line, entry.end_line + 1))

    headings = document.outline.headings
    removable: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for heading, next_heading in zip(headings, [*headings[1:], None], strict=False):
        end = next_heading.line if next_heading else len(document.lines) + 1
        body_lines = range(heading.end_line + 1, end)
        other_lines = [number for number in body_lines if number not in entry_lines]

        has_entries = len(other_lines) < len(body_lines)
        has_other_text = any(document.lines[number - 1].strip() for number in other_lines)
        has_subsection = next_heading and next_heading.level > heading.level
        if has_entries and not has_other_text and not has_subsection and dates.find_written_date(heading.section[-1]):
            removable[heading.section] += [*range(heading.line, heading.end_line + 1), *other_lines]
    return dict(removable)


def _normalize_entries(document: Document) -> set[str]:
    return {_normalize_entry(document, entry) for entry in document.entries}


def _normalize_entry(document: Document, entry: Entry) -> str:
    """Return the part of an entry that must be committed before the entry may be removed.

    That includes its HTML comments, but not its bullets, its checkboxes or a "blocked on" note.
    """
    lines = [
        line.removeprefix(list_marker_of(line)) if BULLET.match(line) else line for line in document.lines_of(entry)
    ]
    text = without_bracketed_note("\n".join(lines))
    return strip_formatting(_CHECKBOX.sub("", text))
