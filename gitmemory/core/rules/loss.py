"""Work out which entries a change has lost, as opposed to moved, reworded or removed for a good reason.

An *entry* is one list item, table row or paragraph. A *log* is a section of dated events, whose old entries are
expected to be dropped in time. The mass-deletion rule in `bad_writes.py` reports what this module finds.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.declarations import wording_hash
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.damage import is_garbled, is_joined_into_line
from gitmemory.core.matching.retraction import retracts
from gitmemory.core.matching.word_index import WordIndex
from gitmemory.core.rules.change import Change, FileChange, cached_plain
from gitmemory.core.rules.files import NEAR_CAP_SHARE, measure_cap_usage
from gitmemory.core.text import dates
from gitmemory.core.text.words import strip_formatting

# A removed entry is not lost if this share of its words is in one other entry. A summary keeps about that many.
_MIN_SHARE_IN_ONE_ENTRY = 0.6
# Nor is it lost if this share is spread over the new entries. The bar is higher, since words can match by chance.
_MIN_SHARE_IN_ALL_NEW_ENTRIES = 0.8
_MAX_SIMILAR_ENTRIES = 4  # how many entries each removed entry is compared with
_MAX_RUN_TOGETHER_CANDIDATES = 50  # new entries; when lines run together, they form only a few
_HALF_FULL = 0.5  # as a share of the file's size limit


class Loss(NamedTuple):
    """What a change lost from one file."""

    entries: list[Entry]  # as they were in the old file
    damaged: dict[Entry, str]  # those that are still there in some broken form, each with what happened to it
    old_count: int  # how many entries the file had


def find_loss(change: Change, file: FileChange) -> Loss:
    """Return the entries that a change loses from one file."""
    required_texts = file.count_required(lambda document: (entry.text for entry in file.role.live_entries(document)))
    removed = _find_removed_entries(change, file, required_texts)
    removed = _exclude_status_changes(file, removed)

    damaged = _find_damaged_entries(file, removed)
    undamaged = [entry for entry in removed if entry not in damaged]
    deleted = _find_unexplained_removals(change, file, undamaged)
    return Loss(sorted({*damaged, *deleted}), damaged, len(required_texts))


def exclude_surviving_entries(removed: Sequence[Entry], new: Iterable[Entry], others: Iterable[Entry]) -> list[Entry]:
    """Return the removed entries whose words did not survive.

    An entry survives if most of its words are in one entry of `new` or `others`, or if nearly all of them are spread
    over the entries in `new`. Rare words count for more than common ones.
    """
    new_word_sets = [analyze(entry.text).words for entry in new]
    word_sets = new_word_sets + [analyze(entry.text).words for entry in others]
    word_index = WordIndex(word_sets)
    all_new_words = frozenset[str]().union(*new_word_sets)

    def has_survived(entry: Entry) -> bool:
        words = analyze(entry.text).words
        if not words:
            return False
        total_weight = word_index.weigh(words)

        similar_indexes = word_index.nearest(words, _MAX_SIMILAR_ENTRIES)
        shared_weights = [word_index.weigh(words & word_sets[index]) for index in similar_indexes]
        if max(shared_weights, default=0) >= _MIN_SHARE_IN_ONE_ENTRY * total_weight:
            return True
        return word_index.weigh(words & all_new_words) >= _MIN_SHARE_IN_ALL_NEW_ENTRIES * total_weight

    return [entry for entry in removed if not has_survived(entry)]


def format_line_ranges(entries: Sequence[Entry]) -> str:
    """Return the lines of some entries, which must be in file order, as text such as "3-5,9"."""
    ranges: list[tuple[int, int]] = []
    for entry in entries:
        if ranges:
            first_line, last_line = ranges[-1]
            if entry.line <= last_line + 1:
                ranges[-1] = (first_line, entry.end_line)
                continue
        ranges.append((entry.line, entry.end_line))
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in ranges)


def _find_removed_entries(change: Change, file: FileChange, required_texts: Counter[str]) -> list[Entry]:
    """Return the old entries whose words are no longer an entry, in this file or in another changed file.

    Entries that were removed by `forget` or `--replaces` are left out.
    """
    current_texts = {entry.text for entry in file.role.recognized_entries(file.new_document)}
    missing_by_text = {}
    for document in reversed(file.old_documents):  # so that the first parent's entry wins
        for entry in document.entries:
            if entry.text in required_texts and entry.text not in current_texts:
                missing_by_text[entry.text] = entry
    if not missing_by_text:
        return []

    surviving_wordings = {cached_plain(text) for text in current_texts}
    surviving_wordings |= {cached_plain(entry.text) for entry in _find_entries_in_other_files(change, file)}
    return [
        entry
        for text, entry in missing_by_text.items()
        if cached_plain(text) not in surviving_wordings and wording_hash(text) not in file.declared_outcomes
    ]


def _find_entries_in_other_files(change: Change, file: FileChange) -> list[Entry]:
    """Return what the change adds to the other memory files, and all the entries of any archive file that it edits."""
    entries = []
    for other_file in change.files:
        if other_file is not file and other_file.role is not NO_ROLE:
            entries += other_file.changed_entries

    archive_role = file.role if file.role.has_labels else NO_ROLE  # so that nested lists are split in the same way
    for text in change.other_markdown_texts(file.path):
        entries += archive_role.read(text).entries
    return entries


def _exclude_status_changes(file: FileChange, removed: list[Entry]) -> list[Entry]:
    """Leave out the tasks that were only blocked, unblocked or ticked.

    Comparing words would miss these, since the note on why a task is blocked can be most of its text.
    """
    if not removed:
        return []

    old_texts = {entry.text for entry in file.old_entries}
    new_entries = [entry for entry in file.role.recognized_entries(file.new_document) if entry.text not in old_texts]
    new_task_names = Counter(file.role.task_name(entry) for entry in new_entries)

    still_removed = []
    for entry in removed:
        task_name = file.role.task_name(entry)
        if task_name and new_task_names[task_name]:
            new_task_names[task_name] -= 1
        else:
            still_removed.append(entry)
    return still_removed


def _find_damaged_entries(file: FileChange, removed: Sequence[Entry]) -> dict[Entry, str]:
    """Return the removed entries that are still there in a broken form, each with what happened to it."""
    if not removed:
        return {}

    old_texts = {entry.text for entry in file.old_entries}
    new_entries = [
        entry for entry in file.new_document.entries if entry.text not in old_texts and not entry.marks.is_retraction
    ]
    rewrites = {old: new for old, new, _link in file.rewrite_links if not new.marks.is_retraction}

    recognized_entries = set(file.role.recognized_entries(file.new_document))
    ignored_texts = [entry.text for entry in file.new_document.entries if entry not in recognized_entries]
    ignored_texts += [hidden.text for hidden in file.new_document.outline.hidden]
    all_ignored_text = strip_formatting(" ".join(ignored_texts))

    damaged = {}
    for old in removed:
        rewrite = rewrites.get(old)
        first_line = old.text.partition("\n")[0]
        if rewrite and is_garbled(old.text, rewrite.text):
            damaged[old] = "garbled"
        elif any(is_joined_into_line(old.text, new.text) for new in new_entries[:_MAX_RUN_TOGETHER_CANDIDATES]):
            damaged[old] = "run together"
        elif rewrite not in recognized_entries and strip_formatting(first_line) in all_ignored_text:
            damaged[old] = "no longer read as entries"
    return damaged


def _find_unexplained_removals(change: Change, file: FileChange, removed: Sequence[Entry]) -> list[Entry]:
    """Return the removed entries that were not rewritten, not summarized, and not removed for a good reason."""
    if not removed:
        return []

    current_entries = file.role.recognized_entries(file.new_document)
    rewritten_texts = {old.text for old, new, _link in file.rewrite_links if new in current_entries}
    not_rewritten = [entry for entry in removed if entry.text not in rewritten_texts]
    if not not_rewritten:
        return []

    dropped_for_room = _find_dropped_log_entries(change, file, removed) | _find_dropped_table_rows(file, removed)
    topics_with_new_state = {topic_of(entry.section) for entry in file.changed_entries if entry.marks.kind == "state"}
    retractions = [entry for entry in file.changed_entries if entry.marks.is_retraction]

    def has_good_reason(entry: Entry) -> bool:
        marks = entry.marks
        is_replaced_state = marks.kind == "state" and topic_of(entry.section) in topics_with_new_state
        is_obsolete = entry.text.startswith("~~") or any(last_day < change.today for last_day in marks.expiry_days)
        is_retracted = any(retracts(retraction.text, entry) for retraction in retractions)
        return entry in dropped_for_room or is_replaced_state or is_obsolete or is_retracted or marks.is_in_conflict

    unexplained = [entry for entry in not_rewritten if not has_good_reason(entry)]
    if not unexplained:
        return []
    new_entries = file.changed_entries + _find_entries_in_other_files(change, file)
    return exclude_surviving_entries(unexplained, new_entries, current_entries)


def _find_dropped_log_entries(change: Change, file: FileChange, removed: Sequence[Entry]) -> set[Entry]:
    """Return the removed log entries that made room: the file was nearly full, or as many new entries came in."""
    if file.role is not MEMORY:
        return set()

    old_document = file.old_documents[0]
    removed_set = set(removed)
    removed_from_logs = set()
    removed_oldest = set()
    for log in _group_log_entries(old_document):
        removed_from_logs.update(removed_set.intersection(log))
        removed_oldest.update(_find_oldest_removed(log, removed_set))

    if _was_nearly_full(change, file, removed):
        if _share_of_limit_used(change, file, file.new_document.text) < _HALF_FULL:
            return removed_oldest
        # `compact` picks entries by their worth and not by their age, so it may have dropped any of them.
        return removed_from_logs

    dated_oldest = {entry for entry in removed_oldest if entry.marks.day()}
    new_log_entries = [entry for entry in file.changed_entries if entry.marks.broad_kind == "log"]
    if len(dated_oldest) <= len(new_log_entries):
        return dated_oldest
    return set()


def _group_log_entries(document: Document) -> list[list[Entry]]:
    """Return the entries of each log in a file, without pinned entries and placeholders."""
    logs: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in document.entries:
        marks = entry.marks
        if marks.broad_kind == "log" and not marks.is_pinned and not marks.is_filler:
            logs[topic_of(entry.section)].append(entry)
    return list(logs.values())


def _find_oldest_removed(log: Sequence[Entry], removed: set[Entry]) -> list[Entry]:
    """Return the removed entries of a log that are no newer than any entry that was kept."""
    kept_days = [entry.marks.day() or date.max for entry in log if entry not in removed]
    if not kept_days:  # removing a whole log is not trimming it
        return []
    oldest_kept_day = min(kept_days)
    return [entry for entry in log if entry in removed and (entry.marks.day() or date.min) <= oldest_kept_day]


def _was_nearly_full(change: Change, file: FileChange, removed: Sequence[Entry]) -> bool:
    """Return whether the file was near its size limit before the change, or would be if nothing had been removed."""
    old_document = file.old_documents[0]
    removed_text = "".join(f"{line}\n" for entry in removed for line in old_document.lines_of(entry))
    texts = (old_document.text, file.new_document.text + removed_text)
    return any(_share_of_limit_used(change, file, text) >= NEAR_CAP_SHARE for text in texts)


def _share_of_limit_used(change: Change, file: FileChange, text: str) -> float:
    """Return how full the file would be with this text, by the tightest of our limits and its own tool's limits."""
    shares = [limit.measure(text) / limit.amount for limit, _ in file.strictness.limits]
    cap = change.config.caps.get(file.role.name)
    if cap:
        shares += [size.used / size.limit for size in measure_cap_usage(Document(text), cap)]
    return max(shares, default=0)


def _find_dropped_table_rows(file: FileChange, removed: Sequence[Entry]) -> set[Entry]:
    """Return the oldest rows that were removed from tables that keep only their latest few rows.

    This applies only if the change also adds a row, and keeps at least as many rows as it removes.
    """
    if file.role is not MEMORY or not _find_dated_rows(file.changed_entries):
        return set()

    kept_rows = _find_dated_rows(file.new_document.entries)
    oldest_kept_days: dict[tuple[str, ...], date] = {}
    for row, day in kept_rows.items():
        oldest_kept_days[row.section] = min(day, oldest_kept_days.get(row.section, day))

    removed_rows = _find_dated_rows(removed)
    dropped = {row for row, day in removed_rows.items() if day <= oldest_kept_days.get(row.section, date.min)}
    return dropped if len(dropped) <= len(kept_rows) else set()


def _find_dated_rows(entries: Iterable[Entry]) -> dict[Entry, date]:
    """Return the table rows that have a date of their own, except under a heading such as "Facts" or "Decisions"."""
    days = {}
    for entry in entries:
        if entry.shape != "row" or entry.marks.kind not in ("", "log") or entry.marks.is_pinned:
            continue
        day = entry.marks.day()
        if day and dates.find_written_date(entry.text):
            days[entry] = day
    return days
