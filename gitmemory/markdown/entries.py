"""What an entry is: its date, its kind, its key and its tags."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache

from gitmemory.core.model import Entry
from gitmemory.markdown.blocks import cells
from gitmemory.text import dates, sources
from gitmemory.text.quantities import Quantity, quantities
from gitmemory.text.words import tokens

KINDS = ("state", "fact", "decision", "lesson", "works", "killed")

_LABELS = {
    **{kind: kind for kind in KINDS},
    "decided": "decision",
    "learned": "lesson",
    "worked": "works",
    "status": "state",
    **dict.fromkeys(("abandoned", "rip", "post-mortem", "postmortem", "dead end", "放弃", "放棄"), "killed"),
}
_KILL_CUE = re.compile("|".join(label for label, kind in _LABELS.items() if kind == "killed"), re.IGNORECASE)
_SECTIONS = (
    (
        "killed",
        r"graveyard|killed|dead (?:ideas|ends)|abandoned|post-?mortems?|failed (?:ideas|strategies|experiments)"
        r"|cimetière|friedhof|cementerio|墓地|已放弃|已放棄",
    ),
    ("decision", r"decisions?|décisions?|决策|決策"),
    ("lesson", r"lessons?|learnings?|leçons|教训|教訓"),
    ("works", r"what works|working strategies|^works"),
    ("log", r"\blogs?\b|journal|history|diary|recent|sessions|timeline|changelog|日志|日誌"),
    ("state", r"\bstate\b|\bstatus\b|\bcurrent\b|\bnow\b|\bétat\b|状态|狀態"),
    ("fact", r"\bfacts?\b|reference|knowledge|\bgoals?\b|\bfaits\b|事实|事實"),
)
_KEY = re.compile(r"[^\w\[(]{0,8}([^:：|\n()]{1,60}?)[*_]{0,2} ?[:：](?![/\d]\S)")
_PLACEHOLDER_WORDS = frozenset(
    "none no nothing yet empty n a na tbd entries entry transactions items so far here aucun aucune 暂无 无".split()
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|due to|reason|as (?:it|they|the|no)|after|for (?:being|lack)|parce que|car|weil|porque)\b"
    r"|[;,:(：，；（](?: ?because\b)?|\.\s|\s[—–→=>-]{1,2}\s|[—→]|因为|因為|由于"
)
_NO_REASON = frozenset(("because", "since", "reason", "reasons", "tbd", "todo", "n", "a", "unknown"))
_PINNED = re.compile(r"📌|[(\[]pin(?:ned)?[)\]]|\bpinned[*_]{0,2}:", re.IGNORECASE)


def stamp_of(entry: Entry, today: date | None = None) -> dates.Mention | None:
    """The date that the entry carries itself, or else that of its nearest dated heading."""
    own = dates.stamp(entry.text.partition("\n")[0], today)
    if not own and entry.shape != "directive":
        own = dates.stamp(entry.text, today)
    if own and own.problem != "no year":
        return own
    inherited = [found for title in reversed(entry.section) if (found := dates.stamp(title))]
    return next((found for found in inherited if found.problem != "no year"), own or next(iter(inherited), None))


def date_of(entry: Entry, today: date | None = None) -> date | None:
    found = stamp_of(entry, today)
    return found.value if found else None


@lru_cache(maxsize=1024)
def topic_of(section: tuple[str, ...]) -> tuple[str, ...]:
    """The headings that name a subject. Dated ones only divide it into days."""
    return tuple(title for title in section if not dates.stamp(title))


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """The label before the colon in "2026-01-05 Sales: 6", or a row's first cell that is no date."""
    if text.startswith("| "):
        return next((cell.strip("*_` ") for cell in cells(text) if dates.without_leading(cell)), "")
    match = _KEY.match(dates.without_leading(text))
    return match[1].strip("*_` ") if match else ""


def kind_of(text: str, section: tuple[str, ...]) -> str:
    """One of KINDS, or "log", or "" where neither a label nor a heading says."""
    return _LABELS.get(key_of(text).lower()) or section_kind(section)


@lru_cache(maxsize=1024)
def section_kind(section: tuple[str, ...]) -> str:
    titles = section[1:] or section  # the first of several is the file's title
    for title in reversed(titles):
        for kind, pattern in _SECTIONS:
            if re.search(pattern, title.lower()):
                return kind
    return "log" if topic_of(section) != section else ""


def standing_of(entry: Entry) -> str:
    """ "state", "fact", "killed" or "log". Where no label or heading says, what opens with a date is of the log."""
    kind = kind_of(entry.text, entry.section) or ("log" if dates.leading(entry.text) else "fact")
    return kind if kind in ("state", "fact", "killed") else "log"


def is_killed(text: str, section: tuple[str, ...]) -> bool:
    """Whether this is a post-mortem: it says so, or lies in the graveyard."""
    may_be = section_kind(section) == "killed" or _KILL_CUE.search(text, 0, 80)  # a history asks this of every entry
    return bool(may_be) and kind_of(text, section) == "killed"


def split_post_mortem(text: str) -> tuple[str, str]:
    """The idea that was killed, and the reason; "" where it gives none."""
    text = sources.without_citations(text)
    if text.startswith("| "):
        idea, *rest = [cell for cell in cells(text) if dates.without_leading(cell)] or [""]
        return idea, " ".join(rest) if tokens(" ".join(rest)) else ""
    body = dates.without_leading(text)
    if is_kind_label(key_of(body)):
        body = re.split("[:：]", body, maxsplit=1)[1].lstrip("*_ ")
    body = dates.blank(body, dates.mentions(body))
    cut = _REASON.search(body, 1)
    reason = body[cut.end() :] if cut else ""
    return (body[: cut.start()] if cut else body).strip(" *_"), reason.strip() if {*tokens(reason)} - _NO_REASON else ""


def is_kind_label(key: str) -> bool:
    return key.lower() in _LABELS


def is_filler(entry: Entry) -> bool:
    """A placeholder such as "_none yet_", or a caption for what follows. Neither states anything."""
    if entry.shape == "paragraph" and entry.text.rstrip("*_").endswith((":", "：")):
        return True
    return len(entry.text) < 200 and _PLACEHOLDER_WORDS.issuperset(tokens(entry.text))


def is_pinned(entry: Entry) -> bool:
    return bool(_PINNED.search(entry.text)) or any(title.lower().startswith("pinned") for title in entry.section)


def tags(text: str, name: str) -> list[str]:
    """The values of `(name: value)` in the text, also where it shares its brackets with other tags."""
    return [value.strip() for value in re.findall(rf"(?i)[(\[;,] ?{name}: ?([^()\[\];,]{{1,200}})", text)]


def unsourced_figures(entry: Entry) -> list[Quantity]:
    """The entry's quantities, if nothing in it, its Source column or its heading says where they came from."""
    text = entry.text
    if entry.shape == "row":
        row = list(zip(entry.columns, cells(text), strict=False))
        if any(sources.SOURCE_COLUMN.search(column) and sources.is_meaningful(cell) for column, cell in row):
            return []
        text = (
            " ; ".join(f"{column}: {cell}" for column, cell in row if not sources.SOURCE_COLUMN.search(column)) or text
        )
    figures = quantities(text)
    if not figures or sources.names_source(text, [figure.start for figure in figures]):
        return []
    return [] if any(sources.citations(title) for title in entry.section) else figures
