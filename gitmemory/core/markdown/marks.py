"""Read and add an entry's "marks": the facts that a memory entry gives about itself, such as its date and source.

In "2026-03-02 Sales: 6 (source: Stripe)", the date, the key "Sales" and the citation are marks. An entry also inherits
marks from its "section": the headings above it, and any label (a line such as "Done so far:") that introduces its list.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import Literal

from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.kinds import (
    MAX_KEY_END,
    RETRACTED,
    PostMortem,
    extract_key,
    is_rule_or_preference,
    kind_named_by_key,
    may_be_killed,
    names_a_subject,
    parse_post_mortem,
    section_kind,
)
from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.markdown.tasks import Task, parse_task
from gitmemory.core.text import dates, tags
from gitmemory.core.text.causes import find_causes, without_causes
from gitmemory.core.text.numbers.quantities import Quantity, find_quantities
from gitmemory.core.text.numbers.spellings import find_money_and_percentages
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.sources.references import Citation, parse_citations
from gitmemory.core.text.words import split_into_words

Shape = Literal["item", "row", "paragraph", "quote", "directive"]

ESTIMATE_MARKERS = ("estimate", "plan")  # "(estimate)" or "(plan)" is accepted in place of a source

_PLACEHOLDER_WORDS = frozenset(
    "none no nothing yet empty n a na tbd entries entry transactions items so far here aucun aucune 暂无 无".split()
)
_MAX_PLACEHOLDER_CHARS = 200  # saves splitting a long entry into words
_MAX_CAPTION_WORDS = 14  # a longer paragraph is a statement of its own

_PIN = regex(r"(?i)📌|[(\[]pin(?:ned)?[)\]]|\bpinned[*_]{0,2}:")  # "📌", "(pinned)", "Pinned:"
_TIME_OF_DAY = regex(r"(?P<hour>\d\d?):(?P<minute>\d\d)")
_SENTENCE_BREAK = regex(r"[.!?。] +\S")
_NESTED_BLOCK = regex(r"\s*(?:[-*+>]|\d+[.)])\s")  # "  - ", "  1. ", "  > "


class Marks:
    """The marks of one entry. Each is parsed on first use. Get an instance from `entry.marks`, which caches it."""

    def __init__(
        self, text: str, section: tuple[str, ...], shape: Shape, columns: tuple[str, ...], observed: str
    ) -> None:
        self._written_text = text
        self._written_section = section
        # Causes are no part of what an entry says, so every other mark is read without them.
        self._text = without_causes(text)
        self._section, self._labels = _read_section(section)
        self._shape = shape
        self._columns = columns
        self._observed = observed
        self._text_with_labels = " ".join((*self._labels, self._text))  # an item inherits the tags of its labels
        self._stamp_cache: dict[date | None, dates.DateMention | None] = {}

    # Dates

    def written_date(self, today: date | None = None) -> dates.DateMention | None:
        """Return the date on which the entry was written: its own, or else that of the nearest dated heading.

        A date after `today` in the middle of a sentence is a deadline, and is ignored.
        """
        if today not in self._stamp_cache:
            self._stamp_cache[today] = self._find_stamp(today)
        return self._stamp_cache[today]

    def _find_stamp(self, today: date | None) -> dates.DateMention | None:
        first_line = self._text.partition("\n")[0]
        own_date = dates.find_written_date(first_line, today)
        if not own_date and self._shape != "directive":
            own_date = dates.find_written_date(self._text, today)
        if own_date and own_date.problem != "no year" and dates.find_leading_date(self._text):
            return own_date

        inherited_dates = self._find_inherited_dates()
        if not inherited_dates:
            return own_date
        if own_date and own_date.problem != "no year" and not _is_future_date(own_date, inherited_dates[0], today):
            return own_date
        for inherited_date in inherited_dates:
            if inherited_date.problem != "no year":
                return inherited_date
        return own_date or inherited_dates[0]

    def _find_inherited_dates(self) -> list[dates.DateMention]:
        """Return the dates in the comment, labels and headings above the entry, nearest first."""
        mentions = [dates.find_written_date(title) for title in (self._observed, *reversed(self._section))]
        return [mention for mention in mentions if mention]

    def day(self, today: date | None = None) -> date | None:
        """Return the day on which the entry was written, or None if it has no readable date."""
        mention = self.written_date(today)
        return mention.value if mention else None

    @cached_property
    def sortable_datetime(self) -> str:
        """The entry's date and any time of day, as text for sorting ("2026-03-02 0905"), or "" if it has no date."""
        day = self.day()
        if not day:
            return ""
        return f"{day} {self.sortable_time}".rstrip()

    @cached_property
    def sortable_time(self) -> str:
        """The time of day after the entry's date, as text for sorting ("0905"), or "" if there is none."""
        mention = self.written_date()
        time = _TIME_OF_DAY.search(mention.text) if mention else None
        if not time:
            return ""
        return f"{int(time['hour']):02}{time['minute']}"

    @cached_property
    def claim_day(self) -> str:
        """The date in the claim itself, and not in a heading or a citation. An unreadable date is given as written."""
        mention = dates.find_written_date(self.claim)
        if not mention:
            return ""
        return str(mention.value or mention.text)

    @cached_property
    def reconfirmation_days(self) -> list[date]:
        """The dates of the entry's `(reconfirmed: ...)` tags. A tag counts only if it says what was checked."""
        reconfirmations = sourcing.find_reconfirmations(self._text_with_labels)
        return _parse_leading_dates([value for value, names_a_check in reconfirmations.items() if names_a_check])

    @cached_property
    def expiry_days(self) -> list[date]:
        """The dates of the entry's `(until: ...)` tags, which say when it expires."""
        return _parse_leading_dates(tags.find_values(self._text_with_labels, tags.UNTIL))

    # Causes

    @cached_property
    def causes(self) -> list[str]:
        """The ids in the `(because: ...)` marks of the entry and of its labels, which say what it rests on."""
        return find_causes(" ".join((self._written_text, *labels_in(self._written_section))))

    # Sources

    @cached_property
    def claim(self) -> str:
        """The text without citations such as "(source: Stripe)"."""
        return sourcing.without_citations(self._text)

    @cached_property
    def citations(self) -> list[str]:
        """The notes in brackets that say how the claim is known, such as "(source: Stripe)"."""
        return sourcing.find_citations(self._text)

    @cached_property
    def labelled_sources(self) -> list[str]:
        """The value of each `source:` or similar label in the text."""
        return sourcing.find_labelled_sources(self._text)

    @cached_property
    def text_with_source(self) -> str:
        """The entry as prose that includes its source, even if that is in a table's Source column or in a list's label.

        A table row becomes text such as "Item: Wax ; Cost: $4 (source: invoice)".
        """
        if self._label_with_source:
            return f"{self._text} {self._label_with_source}"
        if self._shape != "row":
            return self._text
        prose, sources = self._split_row()
        citations = "".join(format_citation(source) for source in sources)
        return (prose + citations) or self._text

    def _split_row(self) -> tuple[str, list[str]]:
        """Return a table row as prose ("Item: Wax ; Cost: $4"), and the sources that its Source columns name."""
        fields = []
        sources = []
        for column, cell in zip(self._columns, split_cells(self._text), strict=False):
            if not sourcing.SOURCE_COLUMN.search(column):
                fields.append(f"{column}: {cell}")
            elif sourcing.is_meaningful(cell):
                sources.append(cell)
        return " ; ".join(fields), sources

    @cached_property
    def _label_with_source(self) -> str:
        """The nearest label that gives a source for its list, or "" if there is none or the entry has its own."""
        if not self._labels or sourcing.has_source_or_estimate(tags.remove_tag(self._text, tags.RECONFIRMED)):
            return ""
        for label in reversed(self._labels):
            if sourcing.has_source_or_estimate(label):
                return label
        return ""

    @cached_property
    def parsed_citations(self) -> list[Citation]:
        """The parsed `source:` and `check:` citations. Their offsets refer to `text_with_source`."""
        return parse_citations(self.text_with_source)

    @cached_property
    def figures(self) -> list[Quantity]:
        """The numbers that a cited source should contain. Their offsets refer to `text_with_source`.

        These are the entry's measurements. If it has none, they are any sums and percentages, such as a budget.
        """
        text = self.text_with_source
        for start, end, _references in self.parsed_citations:
            text = text[:start] + " " * (end - start) + text[end:]
        return find_quantities(text) or find_money_and_percentages(text)

    @cached_property
    def is_estimate(self) -> bool:
        return sourcing.is_estimate(self._text) or sourcing.is_estimate(self._label_with_source)

    @cached_property
    def is_sourced(self) -> bool:
        """Whether the entry or its label cites a source, or says that it is an estimate."""
        return sourcing.cites_source(self._text) or self.is_estimate or bool(self._label_with_source)

    @cached_property
    def checks(self) -> list[str]:
        """The names in the entry's `(check: ...)` tags. Each names a command in the config that verifies the entry."""
        values = tags.find_values(self._text_with_labels, tags.CHECK)
        return [value.partition(",")[0].strip() for value in values if not value.startswith(",")]

    @cached_property
    def unsourced_figures(self) -> list[Quantity]:
        """The entry's quantities, if neither its text, its Source column nor a title above it gives a source."""
        if self.is_retraction:
            return []  # a retraction only quotes figures that turned out to be false
        if self._label_with_source or any(sourcing.find_citations(title) for title in without_labels(self._section)):
            return []
        if self._shape != "row":
            return find_unsourced_quantities(self._text)

        prose, sources = self._split_row()
        if sources:
            return []
        return find_unsourced_quantities(prose or self._text)

    # Kind and state

    @cached_property
    def key(self) -> str:
        """The words before the entry's first colon, such as "Sales" in "Sales: 6", or "" if there are none."""
        return extract_key(self._text)

    @cached_property
    def kind(self) -> str:
        """One of KINDS, or "log". It is "" if neither the entry's key nor a title above it names a kind."""
        return kind_named_by_key(self.key) or section_kind(self._section)

    @cached_property
    def broad_kind(self) -> str:
        """The entry's kind, reduced to one of "state", "fact", "killed" and "log".

        A rule or a preference is a fact. So is an entry with no kind, unless it is a dated note with no subject.
        """
        if self.kind in ("state", "fact", "killed"):
            return self.kind
        if not self.kind and not self._is_diary_note():
            return "fact"
        if is_rule_or_preference(dates.strip_leading_date(self._text), self._section):
            return "fact"
        return "log"

    def _is_diary_note(self) -> bool:
        starts_with_date = any(dates.find_leading_date(text) for text in (self._text, *self._labels))
        return starts_with_date and not names_a_subject(self._section)

    @cached_property
    def is_killed(self) -> bool:
        """Whether the entry records an idea that was given up, going by its key or by a heading such as "Graveyard"."""
        return may_be_killed(self._text, self._section) and self.kind == "killed"

    @property
    def is_retraction(self) -> bool:
        """Whether the entry has the key "Retracted", and so records that an earlier entry was false."""
        may_have_key = RETRACTED in self._text[:MAX_KEY_END].lower()  # faster than parsing the key
        return may_have_key and self.key.lower() == RETRACTED

    @property
    def retracted_id(self) -> str:
        """The id of the entry that this one retracts, or "" if it gives none."""
        if not self.is_retraction:
            return ""
        belief_ids = tags.find_values(self._text, tags.BELIEF)
        return belief_ids[-1] if belief_ids else ""

    @cached_property
    def post_mortem(self) -> PostMortem:
        """For a killed idea, the idea and the reason for giving it up."""
        return parse_post_mortem(self.claim)

    @cached_property
    def is_filler(self) -> bool:
        """Whether the entry states nothing: it is a placeholder such as "_none yet_", or a caption for what follows."""
        if self._shape == "paragraph" and self._text.rstrip("*_").endswith((":", "：")):
            is_prose = len(self._text.split()) > _MAX_CAPTION_WORDS or _SENTENCE_BREAK.search(self._text)
            return not is_prose and not any(figure.is_sure for figure in find_quantities(self._text))
        return len(self._text) < _MAX_PLACEHOLDER_CHARS and _PLACEHOLDER_WORDS.issuperset(split_into_words(self._text))

    @cached_property
    def is_pinned(self) -> bool:
        if _PIN.search(self._text_with_labels):
            return True
        return any(title.lower().startswith("pinned") for title in self._section)

    @cached_property
    def is_in_conflict(self) -> bool:
        """Whether a merge kept this entry next to another version of it, and tagged it `(conflict: ...)`."""
        return bool(tags.find_values(self._text, tags.CONFLICT))

    @cached_property
    def task(self) -> Task:
        """The entry, read as an item of a to-do list."""
        return parse_task(self._text, self._section, self._columns)


def _parse_leading_dates(texts: Iterable[str]) -> list[date]:
    """Return the date that each text starts with, skipping texts that start with no readable date."""
    days = []
    for text in texts:
        mention = dates.find_leading_date(text)
        if mention and mention.value:
            days.append(mention.value)
    return days


def _is_future_date(entry_date: dates.DateMention, heading_date: dates.DateMention, today: date | None) -> bool:
    """Return whether a date inside an entry is after both its heading's date and today, as an expiry date would be."""
    if not entry_date.value or not heading_date.value:
        return False
    if today and entry_date.value <= today:
        return False
    return entry_date.value > heading_date.value


@lru_cache(maxsize=256)  # neighbouring entries share their section
def _read_section(section: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return a section's titles without their causes, and the labels among them."""
    titles = tuple(type(title)(without_causes(title)) for title in section)
    return titles, labels_in(titles)


@lru_cache(maxsize=32_768)  # with room for a very long file, since each rule passes over all of its entries
def marks_of(
    text: str, section: tuple[str, ...] = (), shape: Shape = "item", columns: tuple[str, ...] = (), observed: str = ""
) -> Marks:
    """Return the cached Marks for an entry with this text and context."""
    return Marks(text, section, shape, columns, observed)


def is_retraction(text: str) -> bool:
    """Return whether an entry retracts another. For most entries this caches no marks, which suits a long history."""
    return RETRACTED in text.lower() and marks_of(text).is_retraction


def is_killed(text: str, section: tuple[str, ...]) -> bool:
    """Return whether an entry records a killed idea. This caches no marks, which suits a long history."""
    return Marks(text, section, "item", columns=(), observed="").is_killed


@lru_cache(maxsize=1024)
def find_unsourced_quantities(text: str) -> list[Quantity]:
    """Return the quantities in the text, unless it says where they came from.

    If the text only hints at a source, the quantities are returned but flagged as uncertain.
    """
    for citation in sourcing.find_citations(text):
        if any(sourcing.is_meaningful(source) for source in sourcing.find_labelled_sources(citation)):
            return []
    figures = find_quantities(text)
    if not figures:
        return []

    from gitmemory.core.text.sources import attribution  # imported late, because few commits get this far

    offsets = [figure.start for figure in figures]
    if attribution.is_sourced(text, offsets):
        return []
    if attribution.may_be_sourced(text, offsets):
        return [figure._replace(is_sure=False) for figure in figures]
    return figures


def format_citation(source: str) -> str:
    """Return the text to append to an entry for a source: " (source: Stripe)", " (estimate)", or "" for no source."""
    if not source:
        return ""
    if source in ESTIMATE_MARKERS:
        return f" ({source})"
    return " " + tags.format_tag("source", source)


def with_reconfirmation(lines: Sequence[str], day: date, how: str) -> list[str]:
    """Add a `(reconfirmed: DAY, source: HOW)` tag to an entry's lines, replacing any earlier one."""
    untagged_lines = [tags.remove_tag(line, tags.RECONFIRMED) for line in lines]
    tag = tags.format_tag(tags.RECONFIRMED, f"{day}, source: {how}")
    return with_suffix(untagged_lines, tag)


def with_conflict(lines: list[str], value: str) -> list[str]:
    """Add a `(conflict: VALUE)` tag to an entry's lines, unless they already have one."""
    if tags.find_values("".join(lines), tags.CONFLICT):
        return lines
    return with_suffix(lines, tags.format_tag(tags.CONFLICT, value))


def count_own_lines(lines: Sequence[str]) -> int:
    """Return how many of an entry's lines come before its first blank line, nested item or quotation."""
    for index in range(1, len(lines)):
        if not lines[index].strip() or _NESTED_BLOCK.match(lines[index]):
            return index
    return len(lines)


def with_suffix(lines: Sequence[str], suffix: str) -> list[str]:
    """Append text to an entry's lines. It goes above any nested items, or inside the last cell of a table row."""
    index = count_own_lines(lines) - 1
    line = lines[index].rstrip()
    is_row = line.lstrip().startswith("|") and line.endswith("|")

    new_lines = list(lines)
    if is_row:
        new_lines[index] = f"{line.removesuffix('|').rstrip()} {suffix} |"
    else:
        new_lines[index] = f"{line} {suffix}"
    return new_lines
