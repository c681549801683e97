"""Find pairs of memory entries that conflict with each other or are duplicates.

Two entries conflict if they give the same key different values, like "Price: $9" and "Price: $12". They are
duplicates if they have the same words. Entries that are only similar are not reported.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.context import Context, contexts_by_entry
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import kind_named_by_key
from gitmemory.core.markdown.labels import labels_in
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.analysis import NUMBER_FORMATTING, analyze
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line, shorten, split_into_words

ConflictKind = Literal["conflict", "duplicate"]

_MAX_COMPARED = 8  # entries with the same key or words, so that the running time stays linear
_MAX_VALUE_WORDS = 5  # in front of a longer value, the key may only name a kind of remark, like "Tip"
_MAX_VALUE_CHARS = 200  # a longer value is not worth splitting into words
_MIN_WORDS_FOR_DUPLICATE_ANYWHERE = 6  # a shorter entry is a duplicate only under the same heading
_MIN_USES_OF_FORM_FIELD = 3
_MAX_QUOTE_CHARS = 60
_MAX_LEADING_DATE_CHARS = 60  # only this much is searched for a date, since parsing every date would slow `blame`
_IGNORED_WORDS = frozenset(("the", "a", "an", "is"))  # a terse entry leaves them out
_FULL_WIDTH_COLON = "："
# A label that sorts items into classes, so that many items may have it: "High priority", "P1", "Nice to have"
_CLASS_LABEL = regex(
    r"(?i)(?:(?:very )?high(?:er|est)?|med(?:ium)?|mid|normal|low(?:er|est)?|critical|urgent|major|minor)"
    r"(?:[ -](?:priority|prio|severity|impact|risk|effort))?"
    r"|p[0-4]|priority \d|(?:short|medium|mid|long)[ -]term|(?:must|should|could|nice[ -]to)[ -]have"
    r"|optional|important|immediate|quick win|later|future|done|completed|fixed|added|removed|in progress"
    r"|planned|pending|blocked|[高中低]优先级"
)


class EntryInContext(NamedTuple):
    """An entry, with its file and the headings that it is under."""

    path: str
    entry: Entry
    context: Context

    @property
    def scope(self) -> Hashable:
        """A value that is equal for entries under the same heading.

        Headings that name no subject share one scope across all files.
        """
        if self.context.titles:
            return self.path, self.context
        return self.context


class Conflict(NamedTuple):
    """A conflict between two entries, or a duplicate."""

    kind: ConflictKind
    why: str = ""  # for a conflict, the two values, as in: "$9" against "$12"


_Pairs = dict[tuple[EntryInContext, EntryInContext], Conflict]


def entries_in_context(memory: Mapping[str, Document]) -> list[EntryInContext]:
    """Return the entries of these files, which are given by path. Skip placeholders that state nothing."""
    entries = []
    for path, document in memory.items():
        introductions = _find_list_introductions(document)
        for entry, context in contexts_by_entry(document).items():
            if introduction := introductions.get(entry):
                context = Context((*context.titles, introduction.text), introduction.line)
            if not entry.marks.is_filler:
                entries.append(EntryInContext(path, entry, context))
    return entries


def _find_list_introductions(document: Document) -> dict[Entry, Entry]:
    """Return, for each item of a list that hangs directly under a line such as "**Backup**: the old NAS", that line.

    The line is an entry, since it states something, but it also says what its items are about.
    """
    introductions: dict[Entry, Entry] = {}
    for previous, entry in pairwise(document.entries):
        if entry.shape != "item" or entry.line != previous.end_line + 1:
            continue
        if previous in introductions:
            introductions[entry] = introductions[previous]
        elif previous.shape == "paragraph" and previous.text.startswith("**"):
            introductions[entry] = previous
    return introductions


def find_conflicts(entries: Sequence[EntryInContext], indexes: Iterable[int]) -> _Pairs:
    """Return the conflicts and duplicates that involve the entries at the given indexes.

    The pairs, and the two entries in each pair, are in the order of `entries`.
    """
    wanted_indexes = set(indexes)
    by_index_pair = {}
    for group in _group_by_words_and_by_key(entries):
        for position, index in enumerate(group):
            if index not in wanted_indexes:
                continue
            neighbours = _neighbours_in_group(group, position)
            for other_index, conflict in _compare_with_others(entries, index, neighbours).items():
                by_index_pair[min(index, other_index), max(index, other_index)] = conflict

    pairs = {(entries[first], entries[second]): conflict for (first, second), conflict in sorted(by_index_pair.items())}
    return _without_form_fields(pairs, entries)


def _without_form_fields(pairs: _Pairs, entries: Sequence[EntryInContext]) -> _Pairs:
    """Drop the conflicts in words whose key is used three times under a heading, like "Verdict:" after proposals.

    Every use counts, even one whose value is too long to be compared.
    """
    scopes = {first.scope for (first, _second), conflict in pairs.items() if conflict.kind == "conflict"}
    if not scopes:
        return pairs
    key_counts = Counter(
        (item.entry.marks.key, item.scope) for item in entries if item.scope in scopes and _is_current(item.entry)
    )

    def is_form_field(first: EntryInContext, second: EntryInContext) -> bool:
        key = first.entry.marks.key
        if not key or key_counts[key, first.scope] < _MIN_USES_OF_FORM_FIELD:
            return False
        return not all(_figures_and_dates(_value_of(item.entry.text)) for item in (first, second))

    return {
        pair: conflict for pair, conflict in pairs.items() if conflict.kind != "conflict" or not is_form_field(*pair)
    }


def conflict_between(first: EntryInContext, second: EntryInContext) -> Conflict | None:
    """Return how two entries conflict or duplicate each other, or None if they do not."""
    if _is_withdrawn(first.entry) or _is_withdrawn(second.entry):
        return None
    if _are_duplicates(first, second):
        return Conflict("duplicate")
    if not _give_key_different_values(first, second):
        return None

    texts = (first.entry.text, second.entry.text)
    if any(redact(text) != text for text in texts):
        # Do not quote the values: without its key, a secret would not be recognised and masked.
        return Conflict("conflict", "their values differ")
    first_value = shorten(_value_of(first.entry.text), _MAX_QUOTE_CHARS)
    second_value = shorten(_value_of(second.entry.text), _MAX_QUOTE_CHARS)
    return Conflict("conflict", f'"{first_value}" against "{second_value}"')


def _group_by_words_and_by_key(entries: Sequence[EntryInContext]) -> list[list[int]]:
    """Return the groups of indexes that are worth comparing: entries with the same words, or the same key and scope."""
    by_words = defaultdict(list)
    by_key = defaultdict(list)
    for index, item in enumerate(entries):
        by_words[_normalized_words(item.entry.text)].append(index)
        key = _key_of(item.entry.text)
        if key:
            by_key[key, item.scope].append(index)

    groups = [group for group in by_words.values() if len(group) > 1]
    for group in by_key.values():
        if len(group) > 1:
            groups.append([index for index in group if not _is_in_log(entries[index].entry)])
    return groups


def _neighbours_in_group(group: Sequence[int], position: int) -> list[int]:
    """Return up to `_MAX_COMPARED` other members of the group, from around this position."""
    window_size = _MAX_COMPARED + 1
    centred_start = position - _MAX_COMPARED // 2
    start = max(0, min(centred_start, len(group) - window_size))
    return [index for index in group[start : start + window_size] if index != group[position]]


def _compare_with_others(
    entries: Sequence[EntryInContext], index: int, other_indexes: Iterable[int]
) -> dict[int, Conflict]:
    """Return one entry's conflicts and duplicates among some others, keyed by the other entry's index."""
    conflicts = {}
    duplicates = {}
    for other_index in other_indexes:
        first, second = sorted((index, other_index))
        result = conflict_between(entries[first], entries[second])
        if not result:
            continue
        if result.kind == "conflict":
            conflicts[other_index] = result
        else:
            duplicates[other_index] = result

    item = entries[index]
    if len(conflicts) > 1 and not _figures_and_dates(_undated_claim(item.entry.text)):
        conflicts = {}  # a key with three or more values in words is a list, such as of customers
    other_scopes = {entries[other_index].scope for other_index in duplicates} - {item.scope}
    if len(other_scopes) > 1:
        duplicates = {}  # a line under three or more headings is part of a form
    return conflicts | duplicates


def _are_duplicates(first: EntryInContext, second: EntryInContext) -> bool:
    if _normalized_words(first.entry.text) != _normalized_words(second.entry.text):
        return False
    are_events = _is_event(first.entry) and _is_event(second.entry)
    if are_events and first.entry.marks.sortable_datetime != second.entry.marks.sortable_datetime:
        return False  # the same thing can happen on two days

    analysis = analyze(first.entry.text)
    if not analysis.words or analysis.signs != analyze(second.entry.text).signs:
        return False
    if first.scope == second.scope:
        return True
    return len(analysis.words) >= _MIN_WORDS_FOR_DUPLICATE_ANYWHERE and not _have_different_labels(first, second)


def _have_different_labels(first: EntryInContext, second: EntryInContext) -> bool:
    """Return whether two items are said of different things, as they are under "For Ann:" and "For Bob:"."""
    first_labels = labels_in(first.entry.section)
    second_labels = labels_in(second.entry.section)
    return bool(first_labels and second_labels) and first_labels != second_labels


def _give_key_different_values(first: EntryInContext, second: EntryInContext) -> bool:
    key = _key_of(first.entry.text)
    if not key or key != _key_of(second.entry.text) or first.scope != second.scope:
        return False
    if _is_in_log(first.entry) or _is_in_log(second.entry):
        return False  # values in a log are a series of readings
    return _are_different_values(_value_of(first.entry.text), _value_of(second.entry.text))


def _are_different_values(first: str, second: str) -> bool:
    """Return whether two values disagree. They do not if one only adds detail to the other."""
    if _mask_figures(first) == _mask_figures(second):
        return _figures_and_dates(first) != _figures_and_dates(second)
    if "(" in first and "(" in second:
        return False  # the remarks in brackets may say that each applies to a different case

    first_terms = analyze(first).terms.union(_figures_and_dates(first))
    second_terms = analyze(second).terms.union(_figures_and_dates(second))
    return not (first_terms <= second_terms or second_terms <= first_terms)


def _is_withdrawn(entry: Entry) -> bool:
    """Return whether the entry is a killed idea, or is struck through."""
    return entry.marks.is_killed or "~~" in entry.text


def _is_in_log(entry: Entry) -> bool:
    return entry.marks.broad_kind == "log"


def _is_current(entry: Entry) -> bool:
    return not _is_withdrawn(entry) and not _is_in_log(entry)


def _is_event(entry: Entry) -> bool:
    """Return whether the entry is a line of a log, and not a lesson or a decision."""
    return _is_in_log(entry) and entry.marks.kind in ("", "log")


@lru_cache(maxsize=8192)
def _undated_claim(text: str) -> str:
    """Return an entry's text without its leading date and its sources."""
    claim = marks_of(text).claim
    return dates.strip_leading_date(claim[:_MAX_LEADING_DATE_CHARS]) + claim[_MAX_LEADING_DATE_CHARS:]


@lru_cache(maxsize=8192)
def _normalized_words(text: str) -> tuple[str, ...]:
    """Return an entry's words and figures in order, with each figure in one spelling."""
    words = [word for word in split_into_words(_undated_claim(text)) if word not in _IGNORED_WORDS]
    return tuple([word if word.isalnum() else NUMBER_FORMATTING.sub("", word) for word in words])


@lru_cache(maxsize=8192)
def _key_of(text: str) -> tuple[str, ...]:
    """Return the words of an entry's key if a short value follows it, or else (). "Lesson:" is not a key."""
    value = _value_of(text)
    if len(value) > _MAX_VALUE_CHARS or not 0 < len(split_into_words(value)) <= _MAX_VALUE_WORDS:
        return ()

    key = marks_of(text).key
    # `marks_of` finds no key if a figure follows the colon directly, but no space is written after this colon.
    if not key and _FULL_WIDTH_COLON in _undated_claim(text):
        key = _undated_claim(text).partition(_FULL_WIDTH_COLON)[0]
    if kind_named_by_key(key) not in ("", "state"):
        return ()
    if _CLASS_LABEL.fullmatch(key.strip("*_ ")) and not value[0].isdigit():  # "Completed: 12" is a count
        return ()
    return tuple(split_into_words(key))


def _value_of(text: str) -> str:
    """Return the text after an entry's first colon, or the second cell of a two-cell row, or else ""."""
    if text.startswith("| "):
        row = split_cells(marks_of(text).claim)
        is_key_and_value = len(row) == 2 and dates.strip_leading_date(row[0])
        return row[1] if is_key_and_value else ""

    parts = re.split("[:：]", _undated_claim(text), maxsplit=1)
    if len(parts) == 1:
        return ""
    return one_line(parts[1]).strip("*_ .")


def _figures_and_dates(text: str) -> list[str]:
    """Return the figures in a text, followed by its dates, each in one spelling."""
    analysis = analyze(text)
    figures = [NUMBER_FORMATTING.sub("", token) for token in analysis.tokens if token[0].isdigit()]
    days = [str(mention.value or mention.text) for mention in analysis.dates]
    return figures + days


def _mask_figures(value: str) -> list[str]:
    return ["#" if token[0].isdigit() else token for token in analyze(value).tokens]
