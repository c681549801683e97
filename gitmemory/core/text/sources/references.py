"""What an explicit `source:` or `check:` names in this repository. A path in passing prose is often another's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gitmemory.core.text import dates

_LABELS = "sources?|src|quelle|fuente|fonte|bron|источник|来源|來源|出处|出處|出典|출처"
_TAGS = "check|evidence"  # plain words too, so each must open a bracket or follow a comma
_CUES = (*_LABELS.replace("s?", "").split("|"), *_TAGS.split("|"))
_LABEL = rf"(?<![A-Za-z_-])(?i:{_LABELS}|(?P<tag>{_TAGS}))[*_ ]{{0,3}}[:：][*_ ]{{0,3}}"
_VALUE = r"(?:\[[^\[\]\n]{0,200}\]\([^()\s]{0,300}\)|\([^()\n]{0,100}\)|[^()\[\]（）|\n]){1,300}"
_LINK = r"\[[^\[\]]*\]\(([^()\s]*)\)"
_BETWEEN_PARTS = r"[;，；、]|,(?!\d)|\s(?:and|\+|&)\s|\.\s|。"

_TEXTS = "md txt csv tsv json jsonl ndjson yaml yml toml log xml ini cfg conf out".split()
_DOCUMENTS = "pdf png jpg jpeg gif xls xlsx docx eml db sqlite zip".split()
_PROGRAMS = "py sh js mjs ts tsx rb go rs sql html css".split()  # bare, they may be sites and names: docs.rs, Node.js
_PATH = rf"(?i)(?:\./)?((?:\.?[\w-]+/(?:[\w.@ -]+/)*)?\.?\w[\w.@ -]*\.({'|'.join(_TEXTS + _DOCUMENTS + _PROGRAMS)}))"
_WITHIN = r"(?:[:#][\w.,:-]*)?"  # a line or an anchor
_RUN = r"\d{8}T\d{6}-\w+"
_DIRECTIVE = r"(?i)(?:the )?(?:owner(?:['’]s)? )?directive\b(?: of| from| dated| no\.?| number)? ?#? ?(.*)"
_ROW = r"(?i)(?:the )?ledger(?:\.md)?(?:[ :,]+(?:row|line|entry|transaction|order|id|of|on))*[ :]*#?(.*)"
_NUMBER_OR_ID = r"(\d{1,6}|(?=[\w-]*\d)[A-Za-z][\w-]*)(?![\w/%-]|\.\d)"

_LOCATOR = r"(?i)(?:lines?|rows?|columns?|col|pages?|p|section|field|key|tab|sheet|read|checked|as of|L\d+)\b|[\W\d]*$"
_ELSEWHERE = (  # "README.md in the upstream repository", "sales.csv from Stripe", "data.csv at 3f9c2ab"
    r"(?i)\b(?:in|of|from|on|at|by)\s+(?!(?:lines?|rows?|pages?|columns?|this)\b)(?![\d:\s]*(?:UTC)?$)\S"
)
_ANOTHER_HOME = r"(?i)\b(?:repo|repository|upstream|server|host|github|gitlab|drive|bucket|attach\w+|e-?mail\w*)\b"
_WORKED_OUT = r"(?i)\b(?:count(?:ed)?|sum(?:med)?|totall?(?:ed)?|average|mean|computed|calculated|derived|worked out)\b"


class ReferenceKind(Enum):
    FILE = auto()
    DIRECTIVE = auto()
    ROW = auto()
    RUN = auto()
    CHECK = auto()
    OTHER = auto()  # a page, a person or a command, which we cannot open


class Reference(NamedTuple):
    kind: ReferenceKind
    name: str
    is_ours: bool = True  # surely; otherwise it may be missing here, and yet be no fault
    states_figures: bool = True  # they were read there, and not worked out from it or printed by it


class Citation(NamedTuple):
    start: int
    end: int
    references: list[Reference]


def citations_in(text: str) -> list[Citation]:
    """Each explicit label, with what it names."""
    lowered, found = text.lower(), list[Citation]()
    if any(cue in lowered for cue in _CUES):
        for label in re.finditer(_LABEL, text):
            value = re.compile(_VALUE).match(text, label.end())
            if not value or not _cites(text[max(0, label.start() - 10) : label.start()], bool(label["tag"])):
                continue
            words = re.split(rf"[,;] ?(?={_LABEL})", value[0], maxsplit=1)[0]
            is_check = (label["tag"] or "").lower() == "check"
            found.append(Citation(label.start(), label.end() + len(words), references_in(words, is_check)))
    return found


def references_in(value: str, is_check: bool = False) -> list[Reference]:
    """What one source names: it may list several things."""
    parts = [part.strip(" *.") for part in re.split(_BETWEEN_PARTS, re.sub(_LINK, r"\1", value))]
    found: list[Reference] = []
    for at, part in enumerate(filter(None, parts)):
        if named := list(_named_by(part)):
            found += named
        elif is_check and not at and not re.search(r"\s", part):
            found.append(Reference(ReferenceKind.CHECK, part.strip("`")))
        elif not (at and re.match(_LOCATOR, dates.blank(part, dates.mentions(part)).strip())):
            found.append(Reference(ReferenceKind.OTHER, part))
    if re.search(_WORKED_OUT, " ".join(word for word in value.split() if not re.search(r"\w[./]\w", word))):
        return [reference._replace(states_figures=False) for reference in found]
    return found


def _cites(before: str, is_tag: bool) -> bool:
    """Whether the label cites something. It does not in "open source: yes" or "next check: Monday"."""
    last = before.rstrip(" *_")
    return last.endswith((*"([（,;",)) if is_tag else not last.lower().endswith("open")


def _named_by(part: str) -> Iterator[Reference]:
    if run := re.search(_RUN, part):
        yield Reference(ReferenceKind.RUN, run[0])
    elif name := _item_after(_DIRECTIVE, part):
        yield Reference(ReferenceKind.DIRECTIVE, name)
    elif name := _item_after(_ROW, part):
        yield Reference(ReferenceKind.ROW, name)
    elif not re.search(r"`[^`]* [^`]*[^`\w.][^`]*`|`[^`/]* [^`]*`", part):  # a command's paths are its own business
        yield from _files(part)


def _item_after(pattern: str, part: str) -> str:
    """The date, number or id that follows a word such as "directive"."""
    rest = match[1] if (match := re.match(pattern, part.replace("`", ""))) else ""
    if (day := dates.leading(rest)) and day.value:
        return str(day.value)
    return item[1] if (item := re.match(_NUMBER_OR_ID, rest)) else ""


def _files(part: str) -> Iterator[Reference]:
    bare = re.sub(r"(?i)^(?:see|the|file|in|from|per)\b ?(?:file )?", "", part).strip("`\"'“”<> ")
    is_one_path = re.match(r"[^ ]*/", bare) and re.fullmatch(_PATH + _WITHIN, bare) and bare.count(".") == 1
    words = [bare] if is_one_path else bare.split()
    for at, word in enumerate(words):
        if not (path := re.fullmatch(_PATH + _WITHIN, word.strip("`\"'“”<>():").replace("\\", "/"))):
            continue
        name, extension, after = path[1], path[2].lower(), " ".join(words[at + 1 :])
        after = dates.blank(after, dates.mentions(after)).strip()
        is_elsewhere = bool(re.search(_ELSEWHERE, after) or re.search(_ANOTHER_HOME, part.replace(word, "")))
        is_alone = not at and (len(words) <= 2 or bool(re.match(_LOCATOR, after)))
        is_ours = not is_elsewhere and ("/" in name or (is_alone and extension not in _PROGRAMS))
        yield Reference(ReferenceKind.FILE, name, is_ours, states_figures=not is_elsewhere and extension in _TEXTS)
