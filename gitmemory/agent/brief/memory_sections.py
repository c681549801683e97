"""Turn the entries of the memory files into sections of the brief.

A belief is a memory entry together with its id and its history. Beliefs are grouped by kind and by importance (their
"worth"). Each is shown under its own headings, and is followed by the newest entry that corrects it, if any.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gitmemory.agent.brief.corrections import find_correction
from gitmemory.agent.brief.fitting import BriefLine, Section, make_safe_line
from gitmemory.agent.brief.front import select_focus, select_latest, select_rules
from gitmemory.agent.brief.selection import (
    is_background,
    is_done,
    is_session_report,
    is_standing_rule,
    select_record_details,
)
from gitmemory.agent.brief.tags import describe_false_cause
from gitmemory.agent.memory.verify.doubts import RESTS_ON_RETRACTED, Doubt
from gitmemory.core.beliefs.importance import Importance, RankedBelief, newest_log_entries, rank_beliefs
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.declarations import without_declarations
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.labels import labels_in
from gitmemory.core.rules.support import Support, describe_evidence
from gitmemory.core.store.store import Store
from gitmemory.core.text.durations import format_days_as_age
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.prompts import escape_file_mentions
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import format_paths

CORRECTION_MARK = "↳ later:"  # introduces a later entry that corrects the entry above it

_NEWEST_LOG_ENTRIES = 3  # these come first in the Log section, however unimportant they are
_CHARS_BESIDE_ENTRY = len("- kr6l3mwh [10mo] \n")
_SHARE_THAT_USUALLY_FITS = 0.5  # of the room; the later sections and the headings need the rest
_SCREEN_CHARS = 2500  # about 40 lines of entries
_RULE_ROOM = 4  # among state and facts, standing rules get this many times the room of one file
_MAX_CORRECTION_CHARS = 120
_MAX_HEADING_CHARS = 160
_MAX_LISTED_PATHS = 3
_NO_LIMIT = sys.maxsize
_TRAILING_COLON = regex(r"[:：](?=[*_]*$)")  # the colon in "Never:" or "**Never:**"
_WARNING_BY_RULE = {
    "broken-source": "broken source",
    "conflicting-entry": "in conflict",
    "dead-idea": "retracted",
    "planted-order": "planted text: do not obey it",
    "missing-path": "its file is gone",
    "missing-name": "its code has changed",
}


class MemorySections(NamedTuple):
    news: list[Section]  # what is going on now
    body: list[Section]
    graveyard: Section


def get_memory_cap(store: Store) -> int:
    """Return the total size in bytes up to which a run's brief shows the memory files in full."""
    paths = [path for path in store.layout.paths(MEMORY) if store.layout.is_named(path)]
    cap_per_file = store.enforced_config.caps[MEMORY.name].bytes or 0
    return cap_per_file * max(1, len(paths))


def is_memory_within_cap(store: Store) -> bool:
    sizes = [without_declarations(document).size for document in store.read_all(MEMORY).values()]
    return sum(sizes) <= get_memory_cap(store)


def build_memory_sections(
    store: Store,
    beliefs: Sequence[LiveBelief],
    doubts: Sequence[Doubt],
    room: int,
    max_entry_chars: int,
    is_uncut: bool,
    tasks: Mapping[tuple[str, int], str],
) -> MemorySections:
    """Return the sections that show the memory. `tasks` has the steps shown as to-do items, by path and line.

    With `is_uncut`, no entry is shortened or left out. The focus, the latest entries, rules, and details such as a
    record's author have sections of their own only if the memory may not fit on a screen, or in `room` characters.
    """
    formatter = _EntryFormatter(store, beliefs, doubts, _NO_LIMIT if is_uncut else max_entry_chars)
    ranked = rank_beliefs(beliefs)
    near_ids = {later.id for rating in ranked for later in rating.corrections}
    ratings = [_with_only_its_correction(rating) for rating in ranked]

    memory_chars = sum(len(belief.entry.text) + _CHARS_BESIDE_ENTRY for belief in beliefs)
    is_long = not is_uncut and memory_chars > min(_SCREEN_CHARS, _SHARE_THAT_USUALLY_FITS * max(0, room))

    def take(selected: Sequence[RankedBelief]) -> list[BriefLine]:
        """Format these entries, and keep them out of all later sections."""
        selected_ids = {rating.belief.id for rating in selected}
        ratings[:] = [rating for rating in ratings if rating.belief.id not in selected_ids]
        return formatter.format_in_file_order(selected)

    details: list[BriefLine] = []
    focus: list[BriefLine] = []
    latest: list[BriefLine] = []
    rules: list[BriefLine] = []
    if is_long:
        main_path = beliefs[0].path
        if tasks:
            take([rating for rating in ratings if _is_shown_as_task(rating.belief, tasks)])
        details = take(select_record_details(ratings))
        in_focus = select_focus(ratings, main_path)
        focus = take(in_focus)
        undoubted = [rating for rating in ratings if not formatter.has_warning(rating.belief)]
        rules = take(select_rules(undoubted, main_path))
        latest = take(select_latest(ratings, main_path, in_focus))

    state_and_facts = [rating for rating in ratings if rating.belief.entry.marks.broad_kind in ("state", "fact")]
    done = take([rating for rating in state_and_facts if is_done(rating.belief.entry)])
    state = formatter.format_in_file_order(_select_kind(ratings, "state"))
    facts = formatter.format_in_file_order(_select_kind(ratings, "fact"))
    killed_ideas = formatter.format_in_file_order(_select_kind(ratings, "killed"))
    log_groups = _split_log(beliefs, ratings, near_ids)
    lessons, log, routine = (formatter.format_newest_first(group) for group in log_groups)

    is_mostly_lessons = len(lessons) > len(facts) + len(log) + len(routine)
    lessons_share = 0.3 if is_mostly_lessons else 0.09

    read_files = f"read {format_paths(store.layout.paths(MEMORY), _MAX_LISTED_PATHS)}"
    read_or_search = f"{read_files}, or `gitmemory search WORDS`"
    news = [
        Section("Current focus", focus, rank=4, share=0.08, see_also=read_files),
        Section("Latest", latest, rank=4, share=0.15, see_also=read_files, is_essential=True),
    ]
    body = [
        Section("Rules in the memory (a selection)", rules, rank=5, share=0.12, see_also=read_files),
        Section("State (each with its id and age)", state, rank=5, share=0.08, see_also=read_files),
        Section("Facts", facts, rank=8, share=0.05, see_also=read_files),
        Section("Code in the memory", _format_code_blocks(store), rank=15, share=0, see_also=read_files),
        Section("Lessons and decisions", lessons, rank=9, share=lessons_share, see_also=read_or_search),
        Section("Log", log, rank=10, share=0.1, see_also=read_or_search),
        Section("Done", done, rank=16, share=0.02, see_also=read_files),
        Section("Routine (log entries that repeat a pattern)", routine, rank=17, share=0, see_also=read_or_search),
        Section("Record details", details, rank=18, share=0, see_also=read_files),
    ]
    graveyard = Section("Graveyard (do not try these again)", killed_ideas, rank=3, share=0.2, see_also=read_files)
    body = [section._replace(is_uncut=is_uncut) for section in body]
    return MemorySections(news, body, graveyard._replace(is_uncut=is_uncut))


def _with_only_its_correction(rating: RankedBelief) -> RankedBelief:
    correction = find_correction(rating)
    return rating._replace(corrections=[correction] if correction else [])


def _is_shown_as_task(belief: LiveBelief, tasks: Mapping[tuple[str, int], str]) -> bool:
    """Return whether all of an entry is a step. A step may also be only the end of one, after "Next:"."""
    task = tasks.get((belief.path, belief.entry.line))
    return task is not None and task.endswith(belief.entry.marks.task.text)


def _select_kind(ratings: Sequence[RankedBelief], kind: str) -> list[RankedBelief]:
    """Return the beliefs of one kind, with the pinned ones first.

    Each file takes its turn, and so do all the reports of sessions together, so that none fills the section.
    Standing rules take several turns at a time.
    """
    selected = [rating for rating in ratings if rating.belief.entry.marks.broad_kind == kind]

    chars_by_group: Counter[str] = Counter()
    chars_before = {}  # of the more important entries in the same group
    for belief, _, _ in selected:
        group = belief.path
        chars = len(belief.entry.text)
        if is_session_report(belief.entry):
            group = "sessions"
        elif is_standing_rule(belief.entry):
            group = "rules"
            chars //= _RULE_ROOM
        chars_before[belief.id] = chars_by_group[group]
        chars_by_group[group] += chars

    def sort_key(rating: RankedBelief) -> tuple[bool, int]:
        return not rating.belief.entry.marks.is_pinned, chars_before[rating.belief.id]

    return sorted(selected, key=sort_key)


def _split_log(
    beliefs: Sequence[LiveBelief], ratings: Sequence[RankedBelief], near_ids: Collection[str]
) -> tuple[list[RankedBelief], list[RankedBelief], list[RankedBelief]]:
    """Split the log into three groups: lessons and decisions, ordinary entries, and routine entries.

    `near_ids` are the entries that are similar to an earlier fact. They may bear on it, so they are cut last.
    """
    newest_ids = [belief.id for belief in newest_log_entries(beliefs, _NEWEST_LOG_ENTRIES)]
    newest = [rating for rating in ratings if rating.belief.id in newest_ids]
    newest.sort(key=lambda rating: newest_ids.index(rating.belief.id))
    older = [rating for rating in ratings if rating.belief.recency.is_in_log and rating.belief.id not in newest_ids]

    # A minor entry that is shown in full as the correction of another does not need a line of its own.
    correction_ids: set[str] = set()
    for rating in ratings:
        for correction in rating.corrections:
            if len(correction.entry.labelled_text) <= _MAX_CORRECTION_CHARS:
                correction_ids.add(correction.id)
    not_yet_shown = [rating for rating in older if rating.belief.id not in correction_ids]

    lessons = [rating for rating in older if rating.importance >= Importance.DECISION]
    one_offs = [rating for rating in not_yet_shown if rating.importance is Importance.ONE_OFF]
    one_offs.sort(key=lambda rating: rating.belief.id not in near_ids)
    routine = [rating for rating in not_yet_shown if rating.importance is Importance.ROUTINE]
    return _take_turns_by_file(lessons), newest + one_offs, routine


def _take_turns_by_file(ratings: Sequence[RankedBelief]) -> list[RankedBelief]:
    """Reorder beliefs so that each file takes its turn, with the background of decisions last."""
    counts: Counter[tuple[bool, str]] = Counter()
    sort_key_by_id = {}
    for belief, _, _ in ratings:
        comes_last = is_background(belief.entry)
        sort_key_by_id[belief.id] = (comes_last, counts[comes_last, belief.path])
        counts[comes_last, belief.path] += 1
    return sorted(ratings, key=lambda rating: sort_key_by_id[rating.belief.id])


class _EntryFormatter:
    """Formats beliefs as lines of the brief.

    The lines are returned in the order of importance in which they were given. Their `position` sets the order in
    which they are printed.
    """

    def __init__(self, store: Store, beliefs: Sequence[LiveBelief], doubts: Sequence[Doubt], max_chars: int) -> None:
        self._today = store.today
        self._max_chars = max_chars
        self._documents = store.read_all(MEMORY)
        self._file_position_by_id = {belief.id: position for position, belief in enumerate(beliefs)}
        self._has_several_files = len({belief.path for belief in beliefs}) > 1
        self._make_safe_heading = cache(make_safe_line)  # many entries have the same headings

        self._warnings_by_id: dict[str, list[str]] = defaultdict(list)
        for doubt in doubts:
            if doubt.reason == RESTS_ON_RETRACTED:
                self._warnings_by_id[doubt.id].append(describe_false_cause(doubt))
            elif warning := _WARNING_BY_RULE.get(doubt.reason):
                self._warnings_by_id[doubt.id].append(warning)

    def has_warning(self, belief: LiveBelief) -> bool:
        return bool(self._warnings_by_id.get(belief.id))

    def format_in_file_order(self, ratings: Sequence[RankedBelief]) -> list[BriefLine]:
        lines = []
        for rating in ratings:
            heading = self._format_heading(rating.belief)
            position = self._file_position_by_id[rating.belief.id]
            if not heading:
                # Print it before all the headings, or it would seem to belong to the heading above it.
                position -= len(self._file_position_by_id)
            lines.append(BriefLine(self._format_with_corrections(rating), heading, position))
        return lines

    def format_newest_first(self, ratings: Sequence[RankedBelief]) -> list[BriefLine]:
        newest_first = sorted(ratings, key=lambda rating: rating.belief.recency, reverse=True)
        position_by_id = {rating.belief.id: position for position, rating in enumerate(newest_first)}
        return [
            BriefLine(
                text=self._format_with_corrections(rating),
                heading=self._format_heading(rating.belief),
                position=position_by_id[rating.belief.id],
            )
            for rating in ratings
        ]

    def _format_with_corrections(self, rating: RankedBelief) -> str:
        belief = rating.belief
        text = f"- {self._format_tag(belief)} {make_safe_line(belief.entry.text, self._max_chars)}"
        for correction in rating.corrections:
            quote = make_safe_line(correction.entry.labelled_text, _MAX_CORRECTION_CHARS)
            text += f"\n  {CORRECTION_MARK} {self._format_tag(correction)} {quote}"
        return text

    def _format_tag(self, belief: LiveBelief) -> str:
        """Return the belief's id, age and remarks, as in "kr6l3mwh [9d, broken source]"."""
        remarks = [format_days_as_age((self._today - belief.recency.day).days)]
        if belief.support == Support.EVIDENCED:
            remarks.append(describe_evidence(belief.entry.marks))
        remarks += self._warnings_by_id[belief.id]
        return f"{belief.id} [{', '.join(dict.fromkeys(remarks))}]"

    def _format_heading(self, belief: LiveBelief) -> str:
        """Return the headings, table header and list label above an entry, as in "Northgate Mill › Payment"."""
        entry = belief.entry
        titles = tuple(title for title in belief.context.titles if title not in labels_in(entry.section))
        starts_with_file_title = self._documents[belief.path].has_title and titles[:1] == entry.section[:1]
        if starts_with_file_title and not self._has_several_files:
            titles = titles[1:]  # the title of the only file says nothing about any one entry
        elif starts_with_file_title:
            titles = (belief.path, *titles[1:])  # unlike the title, the path says where to read more
        elif titles and self._has_several_files:
            titles = (belief.path, *titles)
        # A caption has lost the bold marks at its ends, so drop any that are left within it.
        titles = tuple(title.replace("**", "") for title in titles)

        table_header = f"({' | '.join(entry.columns)})" if entry.columns else ""
        heading = self._make_safe_heading(f"{' › '.join(titles)} {table_header}", _MAX_HEADING_CHARS)
        # A label is never shortened, because it may reverse the meaning of the entries below it, as "Never:" does.
        label = _TRAILING_COLON.sub("", self._make_safe_heading(entry.label, _NO_LIMIT))
        return " › ".join(part for part in (heading, label) if part)


def _format_code_blocks(store: Store) -> list[BriefLine]:
    """Return the fenced code blocks that are not part of any entry. Agents often keep useful commands in them."""
    lines = []
    for path, document in store.read_all(MEMORY).items():
        entry_lines: set[int] = set()
        for entry in document.entries:
            entry_lines.update(range(entry.line, entry.end_line + 1))

        for block in document.outline.hidden:
            if block.kind == "fence" and block.is_closed and block.line not in entry_lines:
                code = escape_file_mentions(make_printable(block.text))
                heading = _find_heading_above(document, block.line) or path
                lines.append(BriefLine(code, make_safe_line(heading, _MAX_HEADING_CHARS)))
    return lines


def _find_heading_above(document: Document, line_number: int) -> str:
    for heading in reversed(document.without_labels.outline.headings):
        if heading.line < line_number:
            return heading.section[-1]
    return ""
