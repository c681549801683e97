"""Choose the few entries that open a brief whose memory is too long: the current focus, the latest work and rules.

Each group has a small budget, so that all three fit on the first screen. What does not fit stays in its usual section.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from gitmemory.agent.brief.selection import is_aside, is_background, is_done, is_standing_rule, rate_rule
from gitmemory.core.beliefs.importance import RankedBelief
from gitmemory.core.beliefs.live import LiveBelief, Recency
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import without_file_title
from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.text.dates import find_leading_date, find_written_date
from gitmemory.core.text.patterns import regex

_FOCUS_CHARS = 750
_LATEST_CHARS = 900
_RULE_CHARS = 1000
_CHARS_BESIDE_ENTRY = 50  # its id and age, and the unused end of its last line
_CHARS_PER_HEADING = 70
_MAX_LATEST_ENTRIES = 5
_RULE_LENGTHS = range(20, 320)  # a shorter entry is a fragment, and a longer one is an explanation
_MAX_DAYS_BEHIND = 14  # an entry that is this much older than the newest one is not among the latest
_MAX_DAYS_IN_FOCUS = 30  # a focus that was not touched while the memory went on for this long is out of date

# "Current Work Focus", "Active projects" or "In progress"
_FOCUS_TITLE = regex(
    r"(?i)\b(?:current|active) (?:\w+ )?(?:focus|tasks?|work|projects?|priorit(?:y|ies)|goals?|phase|sprint|status)\b"
    r"|^\W*(?:now|focus|in progress|current state)\W*$|当前(?:任务|状态|项目|焦点)|текущ\w+ (?:задач|статус|фокус)"
)


def select_focus(ratings: Sequence[RankedBelief], main_path: str) -> list[RankedBelief]:
    """Return the start of what the main memory file calls its current work. Of several such parts, take the newest."""
    parts: dict[tuple[str, ...], list[RankedBelief]] = {}
    for rating in sorted(ratings, key=lambda rating: rating.belief.entry.line):
        entry = rating.belief.entry
        if rating.belief.path != main_path or entry.marks.is_killed or is_done(entry):
            continue
        if titles := _titles_down_to_focus(entry):
            parts.setdefault(titles, []).append(rating)
    if not parts:
        return []

    newest_part = max(parts.values(), key=lambda part: _newest(part)[:2])
    if (_newest(ratings).day - _newest(newest_part).day).days > _MAX_DAYS_IN_FOCUS:
        return []
    return _take_within(newest_part, _FOCUS_CHARS)


def _titles_down_to_focus(entry: Entry) -> tuple[str, ...]:
    """Return the titles above an entry, down to one that names the current work. Return () if there is none."""
    titles = without_file_title(without_labels(entry.section))
    if len(without_labels(entry.section)) <= 1:  # deeper down, a "Current status:" is that of one record
        titles += (*labels_in(entry.section), entry.marks.key)
    for depth, title in enumerate(titles, 1):
        if _FOCUS_TITLE.search(title):
            return titles[:depth]
    return ()


def select_latest(ratings: Sequence[RankedBelief], main_path: str, focus: Sequence[RankedBelief]) -> list[RankedBelief]:
    """Return the newest entry that has a date, followed by the few newest others. Killed ideas are left out.

    An undated entry counts only if it is in the main memory file or in a log, since the other files are for reference.
    It must also be newer than the start of the memory's history, or nothing says when it was written.
    """
    first_step = min((rating.belief.recency.step for rating in ratings), default=0)
    passages_in_focus = {_identify_passage(rating.belief) for rating in focus}
    candidates = []
    for rating in ratings:
        belief = rating.belief
        if _identify_passage(belief) in passages_in_focus and not belief.entry.marks.day():
            continue  # it only goes on with what the focus says
        if is_background(belief.entry) and not belief.entry.marks.day():
            continue  # it means little without the decision that it belongs to
        is_news = belief.recency.step > first_step and (belief.path == main_path or belief.recency.is_in_log)
        if (belief.entry.marks.day() or is_news) and not belief.entry.marks.is_killed:
            candidates.append(rating)
    if not candidates:
        return []

    newest_day = _newest(candidates).day
    recent = [rating for rating in candidates if (newest_day - rating.belief.recency.day).days <= _MAX_DAYS_BEHIND]
    ordered = _sort_newest_passage_first(recent)
    newest_dated = [rating for rating in ordered if rating.belief.entry.marks.day()][:1]
    others = [rating for rating in ordered if rating not in newest_dated]
    return _take_within((newest_dated + others)[:_MAX_LATEST_ENTRIES], _LATEST_CHARS, at_least=2)


def select_rules(ratings: Sequence[RankedBelief], main_path: str) -> list[RankedBelief]:
    """Return the short standing rules that are most clearly rules, and that nothing later corrects."""
    rules = []
    for rating in ratings:
        entry = rating.belief.entry
        is_short_fact = entry.marks.broad_kind == "fact" and len(entry.text) in _RULE_LENGTHS
        if not is_short_fact or rating.corrections or is_aside(entry):
            continue
        if is_standing_rule(entry) and rate_rule(entry):
            rules.append(rating)

    def sort_key(rating: RankedBelief) -> tuple[int, bool, int]:
        return -rate_rule(rating.belief.entry), rating.belief.path != main_path, rating.belief.entry.line

    return _take_within(sorted(rules, key=sort_key), _RULE_CHARS)


def _sort_newest_passage_first(ratings: Sequence[RankedBelief]) -> list[RankedBelief]:
    """Sort newest first, but read one day's entries under one heading from the top, which says what they are."""

    def age_order(rating: RankedBelief) -> tuple[date, int, date, Recency]:
        # Dates that run ahead of their commit still give the order of the entries within it.
        recency = rating.belief.recency
        return recency.day, recency.step, rating.belief.entry.marks.day() or recency.day, recency

    passages: dict[object, list[RankedBelief]] = {}
    for rating in sorted(ratings, key=age_order, reverse=True):
        passages.setdefault(_identify_passage(rating.belief), []).append(rating)

    def reading_order(rating: RankedBelief) -> tuple[bool, int]:
        return is_background(rating.belief.entry), rating.belief.entry.line

    ordered = []
    for passage in passages.values():
        ordered += sorted(passage, key=reading_order)
    return ordered


def _identify_passage(belief: LiveBelief) -> object:
    if find_leading_date(belief.entry.text):
        return belief.id  # a line of a log stands alone
    top_headings = without_labels(belief.entry.section)[:2]  # the file's title, and the heading below it
    dated_headings = tuple(title for title in belief.entry.section if find_written_date(title))
    return belief.path, top_headings, dated_headings, belief.recency.day, belief.entry.marks.day()


def _newest(ratings: Sequence[RankedBelief]) -> Recency:
    return max(rating.belief.recency for rating in ratings)


def _take_within(ratings: Sequence[RankedBelief], max_chars: int, at_least: int = 1) -> list[RankedBelief]:
    """Return the first entries, for as long as they fit."""
    used = 0
    sections = set()
    for count, rating in enumerate(ratings):
        sections.add(rating.belief.entry.section)
        used += len(rating.belief.entry.text) + _CHARS_BESIDE_ENTRY
        if used + len(sections) * _CHARS_PER_HEADING > max_chars and count >= at_least:
            return list(ratings[:count])
    return list(ratings)
