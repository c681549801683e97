"""Work out what kind of thing a memory entry is, from a key such as "Decided:" or a heading such as "Lessons".

The kinds are listed in KINDS. A "killed" entry is the post-mortem of an idea that was tried and given up. An entry's
"section" is the titles of the headings and labels above it, where a label is a line that introduces a list.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.text import dates, tags
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import split_into_words

KINDS = ("state", "fact", "decision", "lesson", "works", "killed")
RETRACTED = "retracted"  # the key of an entry which records that an earlier entry was false

MAX_KEY_END = 80  # an entry's key, with any date before it, ends within this many characters
_MAX_CAPTION_CHARS = 100

_KINDS_BY_KEY = {
    **{kind: kind for kind in KINDS},
    "decided": "decision",
    "learned": "lesson",
    "worked": "works",
    "status": "state",
    **dict.fromkeys(("abandoned", "rip", "post-mortem", "postmortem", "dead end", "放弃", "放棄"), "killed"),
    RETRACTED: "killed",
}
_KILLED_KEY = regex("|".join(key for key, kind in _KINDS_BY_KEY.items() if kind == "killed"))

# What a heading, in lower case, contains for each kind. The first match wins.
_HEADING_PATTERNS = {
    "killed": regex(
        r"\b(?:graveyard|post-?mortems|cimetière|friedhof|cementerio|dead ends)\b|^\W*post-?mortem\W*$"
        r"|墓地|已放弃|已放棄"
        r"|\b(?:killed|abandoned|dead|failed)[\s/&]+(?:\w+ )?(?:ideas?|strateg\w+|experiments?|approaches"
        r"|attempts|projects|plans|bets)\b"
        r"|\b(?:killed|abandoned)(?: (?:off|list))?[*_]* ?(?:$|[^\w\s]|and\b|or\b)"
    ),
    "decision": regex(r"\b(?:decisions?|décisions?)\b|决策|決策"),
    "lesson": regex(r"\b(?:lessons?|(?<!machine )(?<!deep )learnings?|leçons)\b|教训|教訓"),
    "works": regex(r"what works|working strategies|^works\b"),
    "log": regex(r"\b(?:(?:change|work)?logs?|journal|history|diary|recent(?:ly)?|sessions|timeline)\b|日志|日誌"),
    "state": regex(r"\bstate\b|\bstatus\b|\bcurrent\b|\bnow\b|\bétat\b|状态|狀態"),
    "fact": regex(r"\b(?:facts?|p?references?|knowledge)\b|\bgoals?\b|\bfaits\b|事实|事實"),
}
# A heading for whatever happens, with no subject: "Daily notes", "Updates"
_DIARY_HEADING = regex(r"(?i)\b(?:activity|progress|events|updates|notes|runs|entries|daily|misc\w*)\b")
# Words that give a heading no subject, as in "My key facts".
_GENERIC_HEADING_WORDS = frozenset(
    "memory md my and the key general important known learned long term 记忆 事实".split()
)
# "Rules", "Owner preferences"
_RULE_HEADING = regex(
    r"(?i)\b(?:rules?|preferences?|polic(?:y|ies)|principles|guidelines|conventions|constraints|règles|regeln"
    r"|reglas)\b|规则|規則|偏好"
)
# "Never ...", "Rule: ...", "must", "the owner likes"
_RULE_WORDING = regex(
    r"(?i)(?:^|[:：.;] ?)[*_]{0,2}(?:never|always|do not|don['’]t|only ever|(?:rule|preference|policy)[*_]{0,2}:"
    r"|jamais|toujours|nie|immer)(?!\w)"
    r"|\b(?:must(?: not| never| always)?|from now on|prefers|prefer|dislikes|hates)\b|\b(?:owner|user) (?:likes"
    r"|wants)\b|永远|禁止|必须|偏好"
)

# "Sales:" or "**Sales**:", but not the start of "https://" or "14:30". The group is the key.
_KEY = regex(r"[^\w\[(]{0,8}([^:：|\n()]{1,60}?)[*_]{0,2} ?[:：](?![/\d]\S)")
# "**Suppliers**" or "Suppliers"
_BOLD_TEXT_OR_ONE_WORD = regex(r"(\*\*|__)[^*_]+\1|[^\W\d]+")
# What separates a killed idea from the reason: "because", "due to", a comma, a dash or an arrow
_REASON_SEPARATOR = regex(
    r"(?i)\b(?:because|since|due to|reason|as (?:it|they|the|no)|after|for (?:being|lack)|parce que|car|weil|porque)\b"
    r"|[;,:(：，；（](?: ?because\b)?|\.\s|\s[—–→=>-]{1,2}\s|[—→]|因为|因為|由于"
)
# '"The shop opens at 9", because the sign says 10'
_QUOTED_CLAIM_AND_REASON = regex(r'"(?P<claim>[^"]+)"[,;:—– -]*(?:because\b)?(?P<reason>.*)')
# A reason made only of these words says nothing.
_EMPTY_REASON_WORDS = frozenset(("because", "since", "reason", "reasons", "tbd", "todo", "n", "a", "unknown"))


class PostMortem(NamedTuple):
    """An idea that was given up, and why."""

    idea: str
    reason: str  # "" if the entry gives none


@lru_cache(maxsize=1024)
def topic_of(section: tuple[str, ...]) -> tuple[str, ...]:
    """Return the section without its dated titles, which only divide a topic into days."""
    return tuple(title for title in section if not dates.find_written_date(title))


def extract_key(text: str) -> str:
    """Return an entry's key, such as "Sales" in "2026-01-05 Sales: 6", or "" if it has none.

    The key of a table row is its first cell that is not just a date.
    """
    if text.startswith("| "):
        for cell in split_cells(text):
            if dates.strip_leading_date(cell):
                return cell.strip("*_` ")
        return ""
    match = _KEY.match(dates.strip_leading_date(text))
    return match[1].strip("*_` ") if match else ""


def kind_named_by_key(key: str) -> str:
    """Return the kind that a key such as "Decided" names, or "" for any other key."""
    return _KINDS_BY_KEY.get(key.lower(), "")


@lru_cache(maxsize=1024)
def section_kind(section: tuple[str, ...]) -> str:
    """Return the kind that the nearest label or heading names, "log" under a dated heading, or "" if none applies."""
    for label in reversed(labels_in(section)):
        title = without_citations(label)
        if kind := kind_named_by_key(extract_key(title)):
            return kind
        # A label is often a phrase that happens to contain a word like "current". Trust it only if it says no more.
        if is_generic_title(title) and (kind := _heading_kind(title)):
            return kind

    headings = without_labels(section)
    for title in reversed(without_file_title(headings)):
        if kind := _heading_kind(title):
            return kind

    has_dated_heading = topic_of(headings) != headings
    return "log" if has_dated_heading else ""


def without_file_title(titles: tuple[str, ...]) -> tuple[str, ...]:
    """Drop the first of several nested titles, which is the title of the whole file."""
    return titles[1:] if len(titles) > 1 else titles


def _heading_kind(title: str) -> str:
    lowered = title.lower()
    for kind, pattern in _HEADING_PATTERNS.items():
        if pattern.search(lowered):
            return kind
    return ""


def parse_post_mortem(text: str) -> PostMortem:
    """Split an entry such as "Killed: paid ads, because no one clicked" into the idea and the reason."""
    if text.startswith("| "):
        return _parse_post_mortem_row(text)

    body = dates.strip_leading_date(text)
    if kind_named_by_key(extract_key(body)):
        _key, after_key = re.split("[:：]", body, maxsplit=1)
        body = after_key.lstrip("*_ ")

    if extract_key(text).lower() == RETRACTED:
        retraction = _QUOTED_CLAIM_AND_REASON.match(tags.remove_tag(body, tags.BELIEF))
        if retraction:
            return PostMortem(retraction["claim"], retraction["reason"].strip())

    body = dates.blank_all_dates(body)
    separator = _REASON_SEPARATOR.search(body, 1)
    if not separator:
        return PostMortem(body.strip(" *_"), "")

    idea = body[: separator.start()].strip(" *_")
    reason = body[separator.end() :].strip()
    if _EMPTY_REASON_WORDS.issuperset(split_into_words(reason)):
        reason = ""
    return PostMortem(idea, reason)


def _parse_post_mortem_row(row: str) -> PostMortem:
    """Take the first cell that is not just a date as the idea, and the other such cells as the reason."""
    text_cells = [cell for cell in split_cells(row) if dates.strip_leading_date(cell)]
    if not text_cells:
        return PostMortem("", "")
    reason = " ".join(text_cells[1:])
    return PostMortem(text_cells[0], reason if split_into_words(reason) else "")


def may_be_killed(text: str, section: tuple[str, ...]) -> bool:
    """Return False if the entry is certainly not a killed idea. This is a fast test, run on every entry in history."""
    return section_kind(section) == "killed" or bool(_KILLED_KEY.search(text[:MAX_KEY_END].lower()))


def is_caption(paragraph: str) -> bool:
    """Return whether a paragraph is a title for what follows: a short line that is bold, one word, or ends in ":"."""
    if len(paragraph) > _MAX_CAPTION_CHARS or "\n" in paragraph:
        return False
    ends_in_colon = paragraph.rstrip("*_").endswith((":", "："))
    return ends_in_colon or bool(_BOLD_TEXT_OR_ONE_WORD.fullmatch(paragraph))


@lru_cache(maxsize=1024)
def is_generic_title(title: str) -> bool:
    """Return whether a title gives only a kind or a date. "Key facts" is generic, but "Current suppliers" is not."""
    remainder = dates.blank_all_dates(title).lower()
    for pattern in _HEADING_PATTERNS.values():
        remainder = pattern.sub(" ", remainder)
    remainder = _DIARY_HEADING.sub(" ", remainder)
    return _GENERIC_HEADING_WORDS.issuperset(split_into_words(remainder))


def names_a_subject(section: tuple[str, ...]) -> bool:
    """Return whether a heading below the file's title names a subject, unlike a date or "Daily notes"."""
    subheadings = without_labels(section)[1:]
    return any(not _DIARY_HEADING.search(title) for title in topic_of(subheadings))


@lru_cache(maxsize=1024)
def is_rule_or_preference(text: str, section: tuple[str, ...]) -> bool:
    """Return whether an entry states a rule or a preference. Those do not become less true with age."""
    labels = [dates.strip_leading_date(label) for label in labels_in(section)]
    if any(_RULE_WORDING.search(phrase) for phrase in (text, *labels)):
        return True
    headings = without_file_title(without_labels(section))
    return any(_RULE_HEADING.search(title) for title in (*headings, *labels))
