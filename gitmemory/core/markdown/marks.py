"""An entry's marks: its date, source, key, kind and state as a task. Each is read once, when it is first asked for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import Literal

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.kinds import (
    RETRACTED,
    PostMortem,
    is_lasting,
    key_in,
    label_kind,
    may_be_killed,
    names_a_subject,
    section_kind,
    split_post_mortem,
)
from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.markdown.tasks import Task, read_task
from gitmemory.core.text import dates, tags
from gitmemory.core.text.numbers.quantities import Quantity, quantities
from gitmemory.core.text.numbers.spellings import sums_in
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.sources.references import Citation, citations_in
from gitmemory.core.text.words import tokens

Shape = Literal["item", "row", "paragraph", "quote", "directive"]

HONEST_GUESSES = ("estimate", "plan")  # each stands in place of a source

_PLACEHOLDER_WORDS = frozenset(
    "none no nothing yet empty n a na tbd entries entry transactions items so far here aucun aucune 暂无 无".split()
)
_PINNED = regex(r"📌|[(\[]pin(?:ned)?[)\]]|\bpinned[*_]{0,2}:", re.IGNORECASE)
_LONGEST_LABEL = 80  # characters, with the date before it
_CAPTION_WORDS = 14  # a paragraph with more says something of its own
_LONGEST_PLACEHOLDER = 200  # characters; so that no long entry is cut into words to find that it is none


class Marks:
    """Get one from `entry.marks` or `marks_of`, which remember it."""

    def __init__(
        self, text: str, section: tuple[str, ...], shape: Shape, columns: tuple[str, ...], observed: str
    ) -> None:
        self._text, self._section, self._shape, self._columns = text, section, shape, columns
        self._observed = observed
        self._labels = labels_in(section)
        self._with_labels = " ".join((*self._labels, text))  # for the marks that it inherits
        self._stamps: dict[date | None, dates.Mention | None] = {}

    # When

    def stamp(self, today: date | None = None) -> dates.Mention | None:
        """The date that it carries itself, or else its nearest dated heading's. A deadline after `today` is none."""
        if today not in self._stamps:
            self._stamps[today] = self._read_stamp(today)
        return self._stamps[today]

    def day(self, today: date | None = None) -> date | None:
        found = self.stamp(today)
        return found.value if found else None

    @cached_property
    def moment(self) -> str:
        """Its date and any time of day, as text that sorts; or ""."""
        return f"{day} {self.clock}".rstrip() if (day := self.day()) else ""

    @cached_property
    def clock(self) -> str:
        """The time of day that follows its date, as text that sorts; or ""."""
        found = self.stamp()
        time = re.search(r"(\d\d?):(\d\d)", found.text) if found else None
        return f"{int(time[1]):02}{time[2]}" if time else ""

    @cached_property
    def claim_day(self) -> str:
        """The claim's own date, even one that names no single day; or "". No heading or citation lends it one."""
        found = dates.stamp(self.claim)
        return str(found.value or found.text) if found else ""

    @cached_property
    def reconfirmed(self) -> list[date]:
        """The days of the checks that say what was looked at."""
        values = [each for each, is_named in sourcing.reconfirmations(self._with_labels).items() if is_named]
        return [found.value for value in values if (found := dates.leading(value)) and found.value]

    @cached_property
    def until(self) -> list[date]:
        values = tags.values(self._with_labels, tags.UNTIL)
        return [found.value for value in values if (found := dates.leading(value)) and found.value]

    # On what evidence

    @cached_property
    def claim(self) -> str:
        """The text without the brackets that say how it is known."""
        return sourcing.without_citations(self._text)

    @cached_property
    def citations(self) -> list[str]:
        return sourcing.citations(self._text)

    @cached_property
    def labelled_sources(self) -> list[str]:
        return sourcing.labelled_sources(self._text)

    @cached_property
    def statement(self) -> str:
        """Its text or, for a row, its cells as labelled prose with any Source column as a citation.

        An item with no source of its own is followed by the label that has one.
        """
        if self._sourced_label:
            return f"{self._text} {self._sourced_label}"
        row = list(zip(self._columns, cells(self._text), strict=False)) if self._shape == "row" else []
        stated = [f"{column}: {cell}" for column, cell in row if not sourcing.SOURCE_COLUMN.search(column)]
        named = [cell for column, cell in row if sourcing.SOURCE_COLUMN.search(column) and sourcing.is_meaningful(cell)]
        return " ; ".join(stated) + "".join(map(cited, named)) or self._text

    @cached_property
    def _sourced_label(self) -> str:
        """The nearest label that says how its items are known, unless the entry says so itself; or ""."""
        if not self._labels or _says_how_known(tags.without(self._text, tags.RECONFIRMED)):
            return ""
        return next(filter(_says_how_known, reversed(self._labels)), "")

    @cached_property
    def explicit_sources(self) -> list[Citation]:
        """Their places are in `statement`."""
        return citations_in(self.statement)

    @cached_property
    def figures(self) -> list[Quantity]:
        """What a source is cited for: its measurements or, with none, its chosen sums. Places are in `statement`."""
        text = self.statement
        for start, end, _ in self.explicit_sources:
            text = text[:start] + " " * (end - start) + text[end:]
        return quantities(text) or sums_in(text)

    @cached_property
    def is_estimate(self) -> bool:
        return sourcing.is_estimate(self._text) or sourcing.is_estimate(self._sourced_label)

    @cached_property
    def is_sourced(self) -> bool:
        """Whether it cites a source, or owns up to having none."""
        return sourcing.cites_source(self._text) or self.is_estimate or bool(self._sourced_label)

    @cached_property
    def checks(self) -> list[str]:
        """The names of the configured checks that it rests on."""
        values = tags.values(self._with_labels, tags.CHECK)
        return [value.partition(",")[0].strip() for value in values if value[0] != ","]

    @cached_property
    def unsourced_figures(self) -> list[Quantity]:
        """Its quantities, if nothing in it, its Source column or its heading says where they came from."""
        return [] if self.is_retraction else unsourced_in(self.uncited_text)  # a retraction quotes what is false

    @cached_property
    def uncited_text(self) -> str:
        """Its text, with a row's cells under their titles; or "" if its Source column or its heading cites a source."""
        if self._sourced_label or any(sourcing.citations(title) for title in without_labels(self._section)):
            return ""
        if self._shape != "row":
            return self._text
        row = list(zip(self._columns, cells(self._text), strict=False))
        if any(sourcing.SOURCE_COLUMN.search(column) and sourcing.is_meaningful(cell) for column, cell in row):
            return ""
        stated = [f"{column}: {cell}" for column, cell in row if not sourcing.SOURCE_COLUMN.search(column)]
        return " ; ".join(stated) or self._text

    # What it is

    @cached_property
    def key(self) -> str:
        return key_in(self._text)

    @cached_property
    def kind(self) -> str:
        """One of KINDS, or "log", or "" where neither a label nor a heading says."""
        return label_kind(self.key) or section_kind(self._section)

    @cached_property
    def standing(self) -> str:
        """One of state, fact, killed and log. A rule or a preference is a fact, and so is all that has a subject."""
        is_diary = any(map(dates.leading, (self._text, *self._labels))) and not names_a_subject(self._section)
        kind = self.kind or ("log" if is_diary else "fact")
        if kind in ("state", "fact", "killed"):
            return kind
        if is_lasting(dates.without_leading(self._text), self._section):
            return "fact"
        return "log"

    @cached_property
    def is_killed(self) -> bool:
        """Whether this is a post-mortem: it says so, or lies in the graveyard."""
        return may_be_killed(self._text, self._section) and self.kind == "killed"

    @property
    def is_retraction(self) -> bool:
        return RETRACTED in self._text[:_LONGEST_LABEL].lower() and self.key.lower() == RETRACTED

    @property
    def retracted_id(self) -> str:
        if not self.is_retraction:
            return ""
        return "".join(tags.values(self._text, tags.BELIEF)[-1:])

    @cached_property
    def post_mortem(self) -> PostMortem:
        return split_post_mortem(self.claim)

    @property
    def _ends_in_colon(self) -> bool:
        return self._shape == "paragraph" and self._text.rstrip("*_").endswith((":", "："))

    @cached_property
    def is_filler(self) -> bool:
        """A placeholder such as "_none yet_", or a caption for what follows. Neither states anything."""
        if self._ends_in_colon:
            is_prose = len(self._text.split()) > _CAPTION_WORDS or re.search(r"[.!?。] +\S", self._text)
            return not is_prose and not any(figure.is_sure for figure in quantities(self._text))
        return len(self._text) < _LONGEST_PLACEHOLDER and _PLACEHOLDER_WORDS.issuperset(tokens(self._text))

    @cached_property
    def is_pinned(self) -> bool:
        if _PINNED.search(self._with_labels):
            return True
        return any(title.lower().startswith("pinned") for title in self._section)

    @cached_property
    def is_in_conflict(self) -> bool:
        """Whether a merge kept it beside another version of itself."""
        return bool(tags.values(self._text, tags.CONFLICT))

    @cached_property
    def task(self) -> Task:
        return read_task(self._text, self._section, self._columns)

    def _read_stamp(self, today: date | None) -> dates.Mention | None:
        own = dates.stamp(self._text.partition("\n")[0], today)
        if not own and self._shape != "directive":
            own = dates.stamp(self._text, today)
        if own and own.problem != "no year" and dates.leading(self._text):
            return own
        inherited = [found for title in (self._observed, *reversed(self._section)) if (found := dates.stamp(title))]
        if own and own.problem != "no year" and not (inherited and _is_yet_to_come(own, inherited[0], today)):
            return own
        return next((found for found in inherited if found.problem != "no year"), own or next(iter(inherited), None))


def _says_how_known(text: str) -> bool:
    return sourcing.cites_source(text) or sourcing.is_estimate(text)


def _is_yet_to_come(own: dates.Mention, heading: dates.Mention, today: date | None) -> bool:
    """Under a dated heading, a later date inside an entry is one that it speaks of, such as an expiry."""
    return bool(own.value and heading.value and own.value > max(heading.value, today or heading.value))


@lru_cache(maxsize=8192)
def marks_of(
    text: str, section: tuple[str, ...] = (), shape: Shape = "item", columns: tuple[str, ...] = (), observed: str = ""
) -> Marks:
    return Marks(text, section, shape, columns, observed)


@lru_cache(maxsize=1024)
def unsourced_in(text: str) -> list[Quantity]:
    """The quantities in `text`, unless it says where they came from. None is sure if it so much as hints at that."""
    labelled = (source for each in sourcing.citations(text) for source in sourcing.labelled_sources(each))
    if any(map(sourcing.is_meaningful, labelled)) or not (figures := quantities(text)):
        return []
    from gitmemory.core.text.sources import attribution  # few commits get this far

    starts = [figure.start for figure in figures]
    if attribution.is_sourced(text, starts):
        return []
    if not attribution.may_be_sourced(text, starts):
        return figures
    return [figure._replace(is_sure=False) for figure in figures]


def cited(source: str) -> str:
    """The mark for a source, or for the lack of one, with the space before it."""
    if source in HONEST_GUESSES:
        return f" ({source})"
    return f" {tags.written('source', source)}" if source else ""


def with_reconfirmation(lines: Sequence[str], day: date, how: str) -> list[str]:
    """An entry's lines with this check in place of any earlier one."""
    bare = [tags.without(line, tags.RECONFIRMED) for line in lines]
    return with_suffix(bare, tags.written(tags.RECONFIRMED, f"{day}, source: {how}"))


def with_conflict(lines: list[str], value: str) -> list[str]:
    if tags.values("".join(lines), tags.CONFLICT):
        return lines
    return with_suffix(lines, tags.written(tags.CONFLICT, value))


def own_height(lines: Sequence[str]) -> int:
    """How many of an entry's lines come before what is nested under it."""
    nested = (
        at for at, line in enumerate(lines) if at and (not line.strip() or re.match(r"\s*(?:[-*+>]|\d+[.)])\s", line))
    )
    return next(nested, len(lines))


def with_suffix(lines: Sequence[str], suffix: str) -> list[str]:
    """An entry's lines with words added to its own text: inside a row's last cell, and above any nested item."""
    at = own_height(lines) - 1
    last = lines[at].rstrip()
    is_row = last.endswith("|") and last.lstrip().startswith("|")
    return [*lines[:at], f"{last[:-1].rstrip()} {suffix} |" if is_row else f"{last} {suffix}", *lines[at + 1 :]]
