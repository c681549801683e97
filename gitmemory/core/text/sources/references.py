"""Parse citations such as "(source: data/sales.csv, line 4)" into the files, ledger rows and runs that they name.

Only text after a label such as `source:` or `check:` is parsed. A path that is mentioned in passing often belongs to
some other repository.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

_SOURCE_WORDS = "sources?|src|quelle|fuente|fonte|bron|источник|来源|來源|出处|出處|出典|출처"
_TAG_WORDS = "check|evidence"  # also ordinary words, so they count only after an opening bracket or a comma
# Text that contains none of these can skip the patterns below.
_KEYWORDS = (*_SOURCE_WORDS.replace("s?", "").split("|"), *_TAG_WORDS.split("|"))
_LABEL_CONTEXT_CHARS = 10

# "source: ", "**Check:** "
_LABEL = regex(rf"(?<![A-Za-z_-])(?i:{_SOURCE_WORDS}|(?P<tag>{_TAG_WORDS}))[*_ ]{{0,3}}[:：][*_ ]{{0,3}}")
# The comma in "sales.csv, check: stock"
_BEFORE_NEXT_LABEL = regex(rf"[,;] ?(?={_LABEL.pattern})")
# The text after a label, up to the end of its brackets, cell or line. It may contain links and nested brackets.
_LABEL_VALUE = regex(r"(?:\[[^\[\]\n]{0,200}\]\([^()\s]{0,300}\)|\([^()\n]{0,100}\)|[^()\[\]（）|\n]){1,300}")
# "[text](target)". The group is the target.
_LINK = regex(r"\[[^\[\]]*\]\(([^()\s]*)\)")
# The separators in "a.csv, b.csv and c.csv"
_LIST_SEPARATOR = regex(r"[;，；、]|,(?!\d)|\s(?:and|\+|&)\s|\.\s|。")

_TEXT_EXTENSIONS = "md txt csv tsv json jsonl ndjson yaml yml toml log xml ini cfg conf out".split()
_BINARY_EXTENSIONS = "pdf png jpg jpeg gif xls xlsx docx eml db sqlite zip".split()
# Without a folder, a name that ends in one of these may be a website or a product: docs.rs, Node.js.
_CODE_EXTENSIONS = "py sh js mjs ts tsx rb go rs sql html css".split()
_EXTENSION = "|".join(_TEXT_EXTENSIONS + _BINARY_EXTENSIONS + _CODE_EXTENSIONS)
_FOLDERS = r"\.?[\w-]+/(?:[\w.@ -]+/)*"
_LINE_OR_ANCHOR = r"[:#][\w.,:-]*"
# "./data/sales.csv:12", "notes.md#prices"
_FILE_PATH = regex(
    rf"(?i)(?:\./)?(?P<path>(?:{_FOLDERS})?\.?\w[\w.@ -]*\.(?P<extension>{_EXTENSION}))(?:{_LINE_OR_ANCHOR})?"
)
# The words before a path: "see ", "the file "
_WORDS_BEFORE_PATH = regex(r"(?i)^(?:see|the|file|in|from|per)\b ?(?:file )?")
# "`wc -l data/sales.csv`"
_COMMAND = regex(r"`[^`]* [^`]*[^`\w.][^`]*`|`[^`/]* [^`]*`")
# Part of a path or a file name: "a/b", "a.b"
_INSIDE_PATH = regex(r"\w[./]\w")

# "20260302T141500-a1b2"
_RUN_ID = regex(r"\d{8}T\d{6}-\w+")
# "the owner's directive of 2026-03-02", "directive #4". The group is the text that says which one.
_DIRECTIVE = regex(r"(?i)(?:the )?(?:owner(?:['’]s)? )?directive\b(?: of| from| dated| no\.?| number)? ?#? ?(.*)")
# "ledger row 12", "LEDGER.md, order A-17". The group is the text that says which one.
_LEDGER_ROW = regex(r"(?i)(?:the )?ledger(?:\.md)?(?:[ :,]+(?:row|line|entry|transaction|order|id|of|on))*[ :]*#?(.*)")
# "12", "A-17"
_NUMBER_OR_ID = regex(r"(\d{1,6}|(?=[\w-]*\d)[A-Za-z][\w-]*)(?![\w/%-]|\.\d)")

# A detail about the file that was just named: "line 4", "column B", "as of", or no words at all
_FILE_DETAIL = regex(
    r"(?i)(?:lines?|rows?|columns?|col|pages?|p|section|field|key|tab|sheet|read|checked|as of|L\d+)\b|[\W\d]*$"
)
# The words after a path in "README.md in the upstream repository", "sales.csv from Stripe" or "data.csv at 3f9c2ab"
_OTHER_LOCATION = regex(
    r"(?i)\b(?:in|of|from|on|at|by)\s+(?!(?:lines?|rows?|pages?|columns?|this)\b)(?![\d:\s]*(?:UTC)?$)\S"
)
_EXTERNAL_STORAGE_WORD = regex(
    r"(?i)\b(?:repo|repository|upstream|server|host|github|gitlab|drive|bucket|attach\w+|e-?mail\w*)\b"
)
_CALCULATION_WORD = regex(
    r"(?i)\b(?:count(?:ed)?|sum(?:med)?|totall?(?:ed)?|average|mean|computed|calculated|derived|worked out)\b"
)


class ReferenceKind(Enum):
    FILE = auto()
    DIRECTIVE = auto()  # an instruction that the owner recorded
    ROW = auto()  # a row of the ledger
    RUN = auto()  # one run of the agent
    CHECK = auto()  # a check command from the config
    OTHER = auto()  # a web page, a person or a command, which we cannot open


class Reference(NamedTuple):
    """One thing that a citation names."""

    kind: ReferenceKind
    name: str  # a path, an id, a number or a date
    # True if it certainly belongs to this repository. Otherwise it is not an error for it to be missing.
    is_in_repository: bool = True
    # True if the cited figures should appear in it. False if they were calculated from it, or printed by it.
    should_contain_figures: bool = True


class Citation(NamedTuple):
    """The position of a label and its value in a text, and the things that the value names."""

    start: int
    end: int
    references: list[Reference]


def parse_citations(text: str) -> list[Citation]:
    """Return a Citation for each label such as `source:` in the text."""
    lowered = text.lower()
    if not any(keyword in lowered for keyword in _KEYWORDS):
        return []

    citations = []
    for label in _LABEL.finditer(text):
        value_match = _LABEL_VALUE.match(text, label.end())
        if not value_match or not _starts_citation(text, label):
            continue
        value = _BEFORE_NEXT_LABEL.split(value_match[0], maxsplit=1)[0]
        is_check = (label["tag"] or "").lower() == "check"
        references = _parse_references(value, is_check)
        citations.append(Citation(label.start(), label.end() + len(value), references))
    return citations


def _starts_citation(text: str, label: re.Match[str]) -> bool:
    """Return whether a label really cites something, unlike those in "open source: yes" and "next check: Monday"."""
    before = text[max(0, label.start() - _LABEL_CONTEXT_CHARS) : label.start()].rstrip(" *_")
    if label["tag"]:
        return before.endswith(("(", "[", "（", ",", ";"))
    return not before.lower().endswith("open")


def _parse_references(value: str, is_check: bool) -> list[Reference]:
    """Return the things that a label's value names. The value may be a list, such as "sales.csv and ledger row 3"."""
    with_link_targets = _LINK.sub(r"\1", value)
    parts = [part.strip(" *.") for part in _LIST_SEPARATOR.split(with_link_targets)]
    parts = [part for part in parts if part]

    references: list[Reference] = []
    for index, part in enumerate(parts):
        is_first = index == 0
        if recognised := _recognise_references(part):
            references += recognised
        elif is_check and is_first and not re.search(r"\s", part):
            references.append(Reference(ReferenceKind.CHECK, part.strip("`")))
        elif is_first or not _FILE_DETAIL.match(dates.blank_all_dates(part).strip()):
            references.append(Reference(ReferenceKind.OTHER, part))

    if _mentions_calculation(value):
        return [reference._replace(should_contain_figures=False) for reference in references]
    return references


def _mentions_calculation(value: str) -> bool:
    """Return whether the value has a word such as "summed", other than in a path such as data/total.csv."""
    words = [word for word in value.split() if not _INSIDE_PATH.search(word)]
    return bool(_CALCULATION_WORD.search(" ".join(words)))


def _recognise_references(part: str) -> list[Reference]:
    """Return the run, directive, ledger row or files that one item of a citation names."""
    if run_id := _RUN_ID.search(part):
        return [Reference(ReferenceKind.RUN, run_id[0])]
    if name := _identifier_after(_DIRECTIVE, part):
        return [Reference(ReferenceKind.DIRECTIVE, name)]
    if name := _identifier_after(_LEDGER_ROW, part):
        return [Reference(ReferenceKind.ROW, name)]
    if _COMMAND.search(part):
        return []  # the paths in a command are its arguments, not sources
    return list(_find_files(part))


def _identifier_after(pattern: re.Pattern[str], part: str) -> str:
    """Return the date, number or id that follows a phrase such as "directive", or "" if there is none."""
    match = pattern.match(part.replace("`", ""))
    if not match:
        return ""
    rest = match[1]

    mention = dates.find_leading_date(rest)
    if mention and mention.value:
        return str(mention.value)
    number_or_id = _NUMBER_OR_ID.match(rest)
    return number_or_id[1] if number_or_id else ""


def _find_files(part: str) -> Iterator[Reference]:
    words = _split_into_possible_paths(part)
    for index, word in enumerate(words):
        candidate = word.strip("`\"'“”<>():").replace("\\", "/")
        match = _FILE_PATH.fullmatch(candidate)
        if not match:
            continue
        path = match["path"]
        extension = match["extension"].lower()

        text_after = dates.blank_all_dates(" ".join(words[index + 1 :])).strip()
        other_words = part.replace(word, "")
        if _OTHER_LOCATION.search(text_after) or _EXTERNAL_STORAGE_WORD.search(other_words):
            yield Reference(ReferenceKind.FILE, path, is_in_repository=False, should_contain_figures=False)
            continue

        is_cited_alone = index == 0 and (len(words) <= 2 or bool(_FILE_DETAIL.match(text_after)))
        is_ours = "/" in path or (is_cited_alone and extension not in _CODE_EXTENSIONS)
        yield Reference(ReferenceKind.FILE, path, is_ours, should_contain_figures=extension in _TEXT_EXTENSIONS)


def _split_into_possible_paths(part: str) -> list[str]:
    """Split the text at spaces, unless it is a single path that contains spaces, such as "data/march sales.csv"."""
    text = _WORDS_BEFORE_PATH.sub("", part).strip("`\"'“”<> ")
    starts_with_folder = "/" in text.partition(" ")[0]
    if starts_with_folder and text.count(".") == 1 and _FILE_PATH.fullmatch(text):
        return [text]
    return text.split()
