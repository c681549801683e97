"""Recognize the entries that the brief gives a special place: rules, finished work and record details."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gitmemory.core.beliefs.importance import RankedBelief
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import is_rule_or_preference, topic_of, without_file_title
from gitmemory.core.markdown.tasks import CHECKBOX
from gitmemory.core.text.patterns import regex

_MIN_RECORDS_OF_A_FORM = 3
_MAX_TITLE_CHARS = 70  # a longer title is a sentence, which may merely mention a rule

# A title such as "Never do", "Don'ts" or "Hard limits"
_PROHIBITION = regex(
    r"(?i)\b(?:never|don['’]?ts?|do not|forbidden|prohibit\w+|guardrails|red lines|hard limits|boundaries"
    r"|нельзя|никогда|запрет\w*|правила|jamais|interdi\w+|niemals|verbot\w*|nunca|prohibid\w+|proibid\w+|regras)\b"
    r"|禁止|严禁|红线|铁律|ルール|금지|규칙"
)
# "Never expires" describes something, whereas "Never bypass" forbids it.
_DESCRIPTIVE_NEVER = regex(r"(?i)\bnever \w+[^\Wsua]s\b")
_ASIDE = regex(r"\*[^*]+\*|_[^_]+_")
# "**Session 2026-03-02 (prices):** ...", but not a fact that merely starts with its date
_DATED_TITLE = regex(r"[*_]{0,2}[^\W\d_]+ \(?\d{4}-\d\d-\d\d")
# "**Author:** Ann", "Date: 2026-03-02" or "Status: ✅ Approved", but not "Status: blocked"
_RECORD_DETAIL = regex(
    r"(?i)[*_]{0,2}(?:"
    r"(?:authors?|date|timestamp|deciders|reviewers?|(?:\w+ed )?by|last updated)[*_]{0,2}:.{0,80}$"
    r"|(?:issue|pr|pull request|ticket)s?[*_]{0,2}:[\W\d]*$"
    r"|status[*_]{0,2}:\W*(?:approved|accepted|adopted|proposed|implemented|documented|validated|merged|completed?|done)\b"
    r")"
)
# "Context" or "**Alternatives considered:**", but not "Context window"
_BACKGROUND_TITLE = regex(
    r"(?i)\W*(?:context|background|problem|rationale|why|consequences|impact|implementation|alternatives?"
    r"|files)(?: (?:considered|details|notes|changed|modified))?(?: \(.*)?\W*$"
)
# "**Status**: Active", but not a status that says more, or that calls for action
_BARE_STATUS = regex(r"(?i)[*_]{0,2}status[*_]{0,2}:\W*(?!blocked|broken|fail)\w+\W*$")
# "Critical warnings" or "Safety"
_WARNING_TITLE = regex(r"(?i)^\W*(?:critical\W*$|(?:critical |important )?(?:warnings?|safety|gotchas)\b)")
# "⚠️ Data loss" or "Incident report"
_ALARM = regex(r"(?i)[⚠🚨❗‼🛑⛔]|^\W*(?:incident|outage|urgent)\b")
# Claude Code keeps each correction by the user in such a file, and links to it from the memory.
_FEEDBACK_LINK = regex(r"\]\(feedback[-_]")
# "Done" or "Completed build slices"
_DONE_TITLE = regex(r"(?i)\W*(?:recently )?(?:done|completed|finished|shipped|resolved|已完成)\b")


def is_standing_rule(entry: Entry) -> bool:
    """Return whether an entry is a rule or a prohibition, and not a session's report that happens to mention one."""
    if is_session_report(entry) and not _WARNING_TITLE.match("".join(entry.section[-1:])):
        return False
    return _is_filed_as_rule(entry) or is_rule_or_preference(entry.text, ())


def rate_rule(entry: Entry) -> int:
    """Weigh the signs that a rule matters: it is pinned, is filed as a rule, is worded as one, or forbids something.

    A "must" or a "prefers" is common in any description, so that alone counts for nothing.
    """
    wording = _DESCRIPTIVE_NEVER.sub("", entry.text)
    forbids = any(_PROHIBITION.search(text) for text in (wording, *_short_titles(entry)[-1:]))
    weight = sum((entry.marks.is_pinned, _is_filed_as_rule(entry), forbids))
    if weight and is_rule_or_preference(wording, ()):
        weight += 1
    return weight


def _is_filed_as_rule(entry: Entry) -> bool:
    titles = _short_titles(entry)
    if is_rule_or_preference("", titles) or _FEEDBACK_LINK.search(entry.text):
        return True
    return any(_PROHIBITION.search(title) or _WARNING_TITLE.match(title) for title in without_file_title(titles))


def _short_titles(entry: Entry) -> tuple[str, ...]:
    """Return the titles above an entry, with "" in place of each long one."""
    return tuple(title if len(title) <= _MAX_TITLE_CHARS else "" for title in entry.section)


def is_done(entry: Entry) -> bool:
    """Return whether an entry is finished work: a ticked box, or an item under a title such as "Done"."""
    if entry.marks.is_pinned:
        return False
    if CHECKBOX.match(entry.text):
        return entry.marks.task.status == "done"
    return any(_DONE_TITLE.match(title) for title in entry.section[-1:]) and not is_standing_rule(entry)


def is_session_report(entry: Entry) -> bool:
    """Return whether an entry is under a dated heading, or has a dated title of its own."""
    return topic_of(entry.section) != entry.section or bool(_DATED_TITLE.match(entry.text))


def is_record_detail(entry: Entry) -> bool:
    """Return whether an entry only gives the author, date or approval of the record that it is part of."""
    return bool(entry.section) and not entry.marks.is_pinned and bool(_RECORD_DETAIL.match(entry.text))


def select_record_details(ratings: Sequence[RankedBelief]) -> list[RankedBelief]:
    """Return the details of records. A one-word status that several records share is one too, whatever the word."""
    entries = [rating.belief.entry for rating in ratings]
    status_counts = Counter(entry.text for entry in entries if _BARE_STATUS.match(entry.text))
    return [
        rating
        for rating, entry in zip(ratings, entries, strict=True)
        if is_record_detail(entry)
        or (status_counts[entry.text] >= _MIN_RECORDS_OF_A_FORM and not entry.marks.is_pinned)
    ]


def is_warning_title(title: str) -> bool:
    return bool(_WARNING_TITLE.match(title) or _ALARM.search(title))


def is_aside(entry: Entry) -> bool:
    """Return whether an entry is all in italics, like a footer or a template's hint on how to fill it in."""
    return bool(_ASIDE.fullmatch(entry.text))


def is_background(entry: Entry) -> bool:
    """Return whether an entry gives the context, reasons or consequences of a decision, and not the decision itself."""
    return any(_BACKGROUND_TITLE.match(title) for title in (entry.marks.key, *without_file_title(entry.section)))
