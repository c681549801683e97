"""Judge how well an entry is supported: whether the sources that it cites exist, and contain its figures.

A *figure* is a number that states a quantity. A *citation* is a note such as "(source: a.csv, b.csv)", and each thing
that it names is a *reference*. *Evidence* is a stored copy of what the agent saw.
"""

from __future__ import annotations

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
from gitmemory.core.text.numbers.spellings import SourceNumbers
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.sources.references import Citation, Reference, ReferenceKind

_BY_POSITION = attrgetter("start")


class Support(StrEnum):
    """How well an entry is supported, from best to worst."""

    EVIDENCED = auto()
    NAMED = auto()
    ESTIMATE = auto()
    NONE = auto()
    BROKEN = auto()


SUPPORT_DESCRIPTIONS: dict[str, str] = {
    Support.EVIDENCED: "its source is in this repository and contains its figures, or is a configured check",
    Support.NAMED: "it names a source that gitmemory cannot check",
    Support.ESTIMATE: "it says that it was not measured",
    Support.NONE: "it names no source",
    Support.BROKEN: "its source is missing, or does not contain its figure",
}


class OpenedSource(NamedTuple):
    """The result of opening a reference. If it has neither numbers nor an error, gitmemory cannot read the source."""

    title: str  # what to call the source in a message
    numbers: SourceNumbers | None = None  # the numbers that the source contains
    error: str = ""  # what is wrong with the source, as a sentence that starts with its title
    has_all_numbers: bool = (
        True  # `numbers` is complete, so a figure that is not among them did not come from this source
    )


class SourceOpener(Protocol):
    """Opens the sources that entries cite."""

    def open(self, reference: Reference, citing: str) -> OpenedSource:
        """Open a reference. `citing` is the path of the file that cites it, which relative paths start from."""


class BrokenSource(NamedTuple):
    """A problem with one source: it is missing, or it does not contain a figure."""

    reference: Reference
    message: str
    figure: str = ""  # the figure that the source lacks; "" if the source itself is the problem


class Assessment(NamedTuple):
    support: Support
    broken_sources: Sequence[BrokenSource] = ()


def assess_support(entry: Entry, path: str, source_opener: SourceOpener) -> Assessment:
    """Return how well an entry in the file `path` is supported.

    A "(reconfirmed: ...)" note is newer than the entry's other sources, so a valid one makes up for a broken source.
    """
    marks = entry.marks
    if marks.is_retraction:  # the claim that it quotes is known to be false
        return Assessment(Support.NONE)

    reconfirming_citations = _find_reconfirming_citations(marks)
    original_citations = [citation for citation in marks.parsed_citations if citation not in reconfirming_citations]
    original = _assess_citations(marks, original_citations, path, source_opener)
    if not reconfirming_citations:
        return original

    reconfirmed = _assess_citations(marks, reconfirming_citations, path, source_opener)
    if original.support is Support.EVIDENCED and not reconfirmed.broken_sources:
        return original
    return reconfirmed


def describe_evidence(marks: Marks) -> str:
    """Say in a few words what an evidenced entry has. None of these means that it is true."""
    references = _references_in(marks.parsed_citations)
    if any(reference.kind is ReferenceKind.CHECK for reference in references):
        return "has a check"
    if marks.figures:
        return "figure is in its source"
    return "source text saved"


def has_broken_check(entry: Entry, path: str, source_opener: SourceOpener) -> bool:
    """Return whether the latest source that an entry cites is broken. Such a source never reconfirms the entry."""
    return bool(entry.marks.parsed_citations and assess_support(entry, path, source_opener).broken_sources)


def evidence_path_for(evidence: bytes) -> str:
    """Return the path at which this evidence is stored, which is based on its hash."""
    import hashlib  # it loads OpenSSL, which most commits never need

    normalized = evidence.replace(b"\r\n", b"\n")  # git may have changed the line endings
    return evidence_path(hashlib.sha256(normalized).hexdigest())


def _find_reconfirming_citations(marks: Marks) -> list[Citation]:
    spans = tags.find_spans(marks.text_with_source, tags.RECONFIRMED)
    return [citation for citation in marks.parsed_citations if any(citation.start in span for span in spans)]


def _assess_citations(marks: Marks, citations: Sequence[Citation], path: str, opener: SourceOpener) -> Assessment:
    """Return how well some of an entry's citations support it."""
    sources = _open_sources(citations, path, opener)
    broken_sources = [BrokenSource(reference, source.error) for reference, source in sources.items() if source.error]
    if broken_sources:
        return Assessment(Support.BROKEN, broken_sources)

    number_sets = [source.numbers for source in sources.values() if source.numbers]
    figures = marks.figures if number_sets else []
    missing_figures = [
        figure
        for figure in figures
        if not any(numbers.contains(figure, marks.text_with_source) for numbers in number_sets)
    ]
    if not marks.is_estimate:
        broken_sources = list(_blame_sources(missing_figures, figures, citations, sources))
        if broken_sources:
            return Assessment(Support.BROKEN, broken_sources)

    cites_configured_check = any(reference.kind is ReferenceKind.CHECK for reference in sources)
    cites_evidence = any(is_evidence(reference.name) for reference in sources) and not marks.is_estimate
    is_confirmed_by_source = (figures or cites_evidence) and not missing_figures
    if cites_configured_check or is_confirmed_by_source:
        return Assessment(Support.EVIDENCED)
    if marks.is_estimate:
        return Assessment(Support.ESTIMATE)
    if any(_names_a_real_source(reference) for reference in sources) or marks.is_sourced:
        return Assessment(Support.NAMED)
    return Assessment(Support.NONE)


def _open_sources(citations: Sequence[Citation], path: str, opener: SourceOpener) -> dict[Reference, OpenedSource]:
    sources = {}
    for reference in _references_in(citations):
        if reference.kind is ReferenceKind.OTHER:  # it is outside the repository, such as "shop dashboard"
            sources[reference] = OpenedSource(reference.name)
        else:
            sources[reference] = opener.open(reference, path)
    return sources


def _references_in(citations: Sequence[Citation]) -> list[Reference]:
    return [reference for citation in citations for reference in citation.references]


def _names_a_real_source(reference: Reference) -> bool:
    return reference.kind is not ReferenceKind.OTHER or sourcing.is_meaningful(reference.name)


def _blame_sources(
    missing_figures: Sequence[Quantity],
    all_figures: Sequence[Quantity],
    citations: Sequence[Citation],
    sources: dict[Reference, OpenedSource],
) -> Iterator[BrokenSource]:
    """Yield a problem for each figure that is in no source, if a source that it cites certainly should contain it."""

    def was_fully_read(reference: Reference) -> bool:
        source = sources[reference]
        return bool(reference.should_contain_figures and source.numbers and source.has_all_numbers)

    for figure in missing_figures:
        references = _references_in(_find_citations_for(figure, all_figures, citations))
        readable = [reference for reference in references if was_fully_read(reference)]
        evidence = [reference for reference in references if is_evidence(reference.name)]
        if not readable:
            continue

        # The figure may be from a source that we cannot read. But stored evidence is all that the agent saw.
        if len(readable) < len(references) and not evidence:
            continue

        # An amount that may have been chosen, such as a budget, counts only if the source is cited for nothing else.
        is_only_claim = figure.is_money_or_percent and len(all_figures) == 1 and not evidence
        if figure.is_sure or is_only_claim:
            blamed = evidence[0] if evidence else readable[0]
            yield BrokenSource(blamed, f'{sources[blamed].title} does not contain "{figure.text}"', figure.text)


def _find_citations_for(
    figure: Quantity, all_figures: Sequence[Quantity], citations: Sequence[Citation]
) -> Sequence[Citation]:
    """Return the citations that apply to a figure: the next one after it, and any more before another figure.

    If no citation follows the figure, all of them apply, provided that the entry cites its sources before any figure.
    """
    start = bisect_right(citations, figure.start, key=_BY_POSITION)
    if start == len(citations):
        has_figure_first = all_figures[0].start < citations[0].start
        return [] if has_figure_first else citations

    next_figure_index = bisect_right(all_figures, citations[start].start, key=_BY_POSITION)
    if next_figure_index == len(all_figures):
        return citations[start:]

    end = bisect_left(citations, all_figures[next_figure_index].start, key=_BY_POSITION)
    return citations[start:end]
