"""How well an entry is supported: whether what it cites is there, and holds its figures."""

from __future__ import annotations

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from operator import attrgetter
from typing import NamedTuple, Protocol

from gitmemory.core.base.names import evidence_path, is_evidence
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import Marks
from gitmemory.core.text import tags
from gitmemory.core.text.numbers.quantities import Quantity
from gitmemory.core.text.numbers.spellings import Numbers
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.sources.references import Citation, Reference, ReferenceKind

_START = attrgetter("start")


class Support(StrEnum):
    """The best first."""

    EVIDENCED = auto()
    NAMED = auto()
    ESTIMATE = auto()
    NONE = auto()
    BROKEN = auto()


SUPPORT_IN_WORDS: dict[str, str] = {
    Support.EVIDENCED: "what it cites is in this repository and holds its figures, or is a configured check",
    Support.NAMED: "it names a source that gitmemory cannot check",
    Support.ESTIMATE: "it says that it was not measured",
    Support.NONE: "it names no source",
    Support.BROKEN: "what it cites is not there, or does not hold its figure",
}


class Opened(NamedTuple):
    """What was found where a reference points. With no numbers and no fault, we cannot read it."""

    title: str
    numbers: Numbers | None = None
    fault: str = ""  # a sentence that starts with its title
    is_whole: bool = True  # so that a figure which it lacks did not come from it


class Cited(Protocol):
    def open(self, reference: Reference, citing: str) -> Opened:
        """Open a reference, as the file `citing` means it."""


class Break(NamedTuple):
    reference: Reference
    message: str
    figure: str = ""  # the one that it lacks, if it is there at all


class Assessment(NamedTuple):
    support: Support
    breaks: Sequence[Break] = ()


def assess(entry: Entry, path: str, cited: Cited) -> Assessment:
    """A reconfirmation is the later word: a sound one mends a source that has broken since."""
    marks = entry.marks
    if marks.is_retraction:  # what it quotes is false
        return Assessment(Support.NONE)
    latest = _of_reconfirmation(marks)
    first = _assessed(marks, [citation for citation in marks.explicit_sources if citation not in latest], path, cited)
    if not latest:
        return first
    second = _assessed(marks, latest, path, cited)
    return first if first.support is Support.EVIDENCED and not second.breaks else second


def has_broken_check(entry: Entry, path: str, cited: Cited) -> bool:
    """Whether its latest word on how it is known is broken. That never counts as a reconfirmation."""
    return bool(entry.marks.explicit_sources and assess(entry, path, cited).breaks)


def name_for(evidence: bytes) -> str:
    """Where these bytes are stored. Git may have changed their line ends."""
    return evidence_path(hashlib.sha256(evidence.replace(b"\r\n", b"\n")).hexdigest())


def _of_reconfirmation(marks: Marks) -> list[Citation]:
    spans = tags.spans(marks.statement, tags.RECONFIRMED)
    return [citation for citation in marks.explicit_sources if any(citation.start in span for span in spans)]


def _assessed(marks: Marks, citations: Sequence[Citation], path: str, cited: Cited) -> Assessment:
    opened = {
        reference: cited.open(reference, path) if reference.kind is not ReferenceKind.OTHER else Opened(reference.name)
        for citation in citations
        for reference in citation.references
    }
    if breaks := [Break(reference, found.fault) for reference, found in opened.items() if found.fault]:
        return Assessment(Support.BROKEN, breaks)
    figures = marks.figures if any(found.numbers for found in opened.values()) else []
    unheld = [
        figure
        for figure in figures
        if not any(found.numbers and found.numbers.hold(figure, marks.statement) for found in opened.values())
    ]
    if breaks := [] if marks.is_estimate else list(_lacks(unheld, figures, citations, opened)):
        return Assessment(Support.BROKEN, breaks)
    is_stored = any(is_evidence(reference.name) for reference in opened) and not marks.is_estimate
    if any(reference.kind is ReferenceKind.CHECK for reference in opened) or ((figures or is_stored) and not unheld):
        return Assessment(Support.EVIDENCED)
    if marks.is_estimate:
        return Assessment(Support.ESTIMATE)
    is_named = any(
        reference.kind is not ReferenceKind.OTHER or sourcing.is_meaningful(reference.name) for reference in opened
    )
    return Assessment(Support.NAMED if is_named or marks.is_sourced else Support.NONE)


def _lacks(
    unheld: Sequence[Quantity],
    figures: Sequence[Quantity],
    citations: Sequence[Citation],
    opened: dict[Reference, Opened],
) -> Iterator[Break]:
    """A figure may have come from a source beside these that we cannot read. Stored evidence is all that was seen.

    A sum that may be chosen, as a budget is, is owed only where the source can be cited for nothing else.
    """
    for figure in unheld:
        owing = [
            reference for citation in _citations_for(figure, figures, citations) for reference in citation.references
        ]
        read = [
            reference
            for reference in owing
            if reference.states_figures and opened[reference].numbers and opened[reference].is_whole
        ]
        stored = [reference for reference in owing if is_evidence(reference.name)]
        is_only_claim = figure.is_certain and len(figures) == 1 and not stored
        if (figure.is_sure or is_only_claim) and read and (stored or len(read) == len(owing)):
            first = (stored or read)[0]
            yield Break(first, f'{opened[first].title} does not hold "{figure.text}"', figure.text)


def _citations_for(figure: Quantity, figures: Sequence[Quantity], citations: Sequence[Citation]) -> Sequence[Citation]:
    """The first after it, with those that stand beside that one; or else, if they come first, all of them."""
    first = bisect_right(citations, figure.start, key=_START)
    if first == len(citations):
        return [] if figures[0].start < citations[0].start else citations
    following = bisect_right(figures, citations[first].start, key=_START)
    end = bisect_left(citations, figures[following].start, key=_START) if following < len(figures) else None
    return citations[first:end]
