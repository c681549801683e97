"""The labels and headings that say what kind of thing an entry is. `Marks` applies them."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.text import dates, tags
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import tokens

KINDS = ("state", "fact", "decision", "lesson", "works", "killed")
RETRACTED = "retracted"  # the label of a post-mortem whose subject is a belief that was false

_LABELS = {
    **{kind: kind for kind in KINDS},
    "decided": "decision",
    "learned": "lesson",
    "worked": "works",
    "status": "state",
    **dict.fromkeys(("abandoned", "rip", "post-mortem", "postmortem", "dead end", "放弃", "放棄"), "killed"),
    RETRACTED: "killed",
}
_KILL_CUE = regex("|".join(label for label, kind in _LABELS.items() if kind == "killed"))
_SECTIONS = (
    (
        "killed",
        r"\b(?:graveyard|post-?mortems|cimetière|friedhof|cementerio|dead ends)\b|^\W*post-?mortem\W*$"
        r"|墓地|已放弃|已放棄"
        r"|\b(?:killed|abandoned|dead|failed)[\s/&]+(?:\w+ )?(?:ideas?|strateg\w+|experiments?|approaches"
        r"|attempts|projects|plans|bets)\b"
        r"|\b(?:killed|abandoned)(?: (?:off|list))?[*_]* ?(?:$|[^\w\s]|and\b|or\b)",
    ),
    ("decision", r"\b(?:decisions?|décisions?)\b|决策|決策"),
    ("lesson", r"\b(?:lessons?|(?<!machine )(?<!deep )learnings?|leçons)\b|教训|教訓"),
    ("works", r"what works|working strategies|^works\b"),
    ("log", r"\b(?:(?:change|work)?logs?|journal|history|diary|recent(?:ly)?|sessions|timeline)\b|日志|日誌"),
    ("state", r"\bstate\b|\bstatus\b|\bcurrent\b|\bnow\b|\bétat\b|状态|狀態"),
    ("fact", r"\b(?:facts?|p?references?|knowledge)\b|\bgoals?\b|\bfaits\b|事实|事實"),
)
_KEY = regex(r"[^\w\[(]{0,8}([^:：|\n()]{1,60}?)[*_]{0,2} ?[:：](?![/\d]\S)")
_REASON = regex(
    r"(?i)\b(?:because|since|due to|reason|as (?:it|they|the|no)|after|for (?:being|lack)|parce que|car|weil|porque)\b"
    r"|[;,:(：，；（](?: ?because\b)?|\.\s|\s[—–→=>-]{1,2}\s|[—→]|因为|因為|由于"
)
_QUOTED = r'"([^"]+)"[,;:—– -]*(?:because\b)?(.*)'
_DIARY = regex(r"(?i)\b(?:activity|progress|events|updates|notes|runs|entries|daily|misc\w*)\b")
_LASTING_SECTION = regex(
    r"(?i)\b(?:rules?|preferences?|polic(?:y|ies)|principles|guidelines|conventions|constraints|règles|regeln"
    r"|reglas)\b|规则|規則|偏好"
)
_LASTING_WORDS = regex(
    r"(?i)(?:^|[:：.;] ?)[*_]{0,2}(?:never|always|do not|don['’]t|only ever|(?:rule|preference|policy)[*_]{0,2}:"
    r"|jamais|toujours|nie|immer)(?!\w)"
    r"|\b(?:must(?: not| never| always)?|from now on|prefers|prefer|dislikes|hates)\b|\b(?:owner|user) (?:likes"
    r"|wants)\b|永远|禁止|必须|偏好"
)
_NO_SUBJECT = frozenset("memory md my and the key general important known learned long term 记忆 事实".split())
_LONGEST_CAPTION = 100  # characters
_NO_REASON = frozenset(("because", "since", "reason", "reasons", "tbd", "todo", "n", "a", "unknown"))


class PostMortem(NamedTuple):
    idea: str
    reason: str  # "" where it gives none


@lru_cache(maxsize=1024)
def topic_of(section: tuple[str, ...]) -> tuple[str, ...]:
    """The headings that name a subject. Dated ones only divide it into days."""
    return tuple(title for title in section if not dates.stamp(title))


def key_in(text: str) -> str:
    """The label before the colon in "2026-01-05 Sales: 6", or a row's first cell that is no date."""
    if text.startswith("| "):
        return next((cell.strip("*_` ") for cell in cells(text) if dates.without_leading(cell)), "")
    match = _KEY.match(dates.without_leading(text))
    return match[1].strip("*_` ") if match else ""


@lru_cache(maxsize=1024)
def section_kind(section: tuple[str, ...]) -> str:
    """A label is often a phrase that happens to have such a word, so it gives a kind only if it says no more."""
    for label in reversed(labels_in(section)):
        words = without_citations(label)
        if kind := label_kind(key_in(words)) or (only_sorts(words) and _kind_named_by(words)):
            return kind
    headings = without_labels(section)
    for title in reversed(headings[1:] or headings):  # the first of several is the file's title
        if kind := _kind_named_by(title):
            return kind
    return "log" if topic_of(headings) != headings else ""


def _kind_named_by(title: str) -> str:
    return next((kind for kind, pattern in _SECTIONS if re.search(pattern, title.lower())), "")


def split_post_mortem(text: str) -> PostMortem:
    if text.startswith("| "):
        idea, *rest = [cell for cell in cells(text) if dates.without_leading(cell)] or [""]
        return PostMortem(idea, " ".join(rest) if tokens(" ".join(rest)) else "")
    body = dates.without_leading(text)
    if label_kind(key_in(body)):
        body = re.split("[:：]", body, maxsplit=1)[1].lstrip("*_ ")
    if key_in(text).lower() == RETRACTED and (quoted := re.match(_QUOTED, tags.without(body, tags.BELIEF))):
        return PostMortem(quoted[1], quoted[2].strip())
    body = dates.blank(body, dates.mentions(body))
    cut = _REASON.search(body, 1)
    reason = body[cut.end() :] if cut else ""
    idea = body[: cut.start()] if cut else body
    return PostMortem(idea.strip(" *_"), reason.strip() if {*tokens(reason)} - _NO_REASON else "")


def label_kind(key: str) -> str:
    """The kind that a label such as "Decided" names, or "" for any other key."""
    return _LABELS.get(key.lower(), "")


def may_be_killed(text: str, section: tuple[str, ...]) -> bool:
    """A quick test that may say yes wrongly, but never no. A history asks it of every entry."""
    return section_kind(section) == "killed" or bool(_KILL_CUE.search(text[:80].lower()))


def is_caption(paragraph: str) -> bool:
    """A few words in bold, or before a colon, that title what follows."""
    is_short = len(paragraph) <= _LONGEST_CAPTION and "\n" not in paragraph
    return is_short and (
        paragraph.rstrip("*_").endswith((":", "：")) or bool(re.fullmatch(r"(\*\*|__)[^*_]+\1|[^\W\d]+", paragraph))
    )


@lru_cache(maxsize=1024)
def only_sorts(title: str) -> bool:
    """Whether a heading gives no more than a kind or a day, as "Key facts" does and "Current suppliers" does not."""
    rest = dates.blank(title, dates.mentions(title)).lower()
    for pattern in (*(pattern for _, pattern in _SECTIONS), _DIARY.pattern):
        rest = re.sub(pattern, " ", rest)
    return _NO_SUBJECT.issuperset(tokens(rest))


def names_a_subject(section: tuple[str, ...]) -> bool:
    """Whether a heading below the title is about something, and not just a place for what happens."""
    return any(not _DIARY.search(title) for title in topic_of(without_labels(section)[1:]))


@lru_cache(maxsize=1024)
def is_lasting(words: str, section: tuple[str, ...]) -> bool:
    """Whether it is a rule or a preference, which age does not make less true."""
    headings = without_labels(section)
    labels = [dates.without_leading(label) for label in labels_in(section)]
    if any(map(_LASTING_WORDS.search, (words, *labels))):
        return True
    return any(map(_LASTING_SECTION.search, (*(headings[1:] or headings), *labels)))
