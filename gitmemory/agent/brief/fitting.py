"""Fit the sections of the brief into a limited number of characters, and report what was left out.

Lengths are counted in UTF-16 code units, because that is how the agent clients count them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.core.text.invisible import remove_invisible
from gitmemory.core.text.prompts import escape_file_mentions, truncate_utf16, utf16_length
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import format_count, shorten

_MIN_CHARS_TO_LIST_OMISSIONS = 1500  # in a shorter brief, naming each cut section would crowd out the content
_VITAL_SHARE = 0.1  # a section with at least this share gets its first line even if that line exceeds the share
_SEPARATOR = "\n\n"
_TITLE_OVERHEAD = len("\n\n## ")
_HEADING_OVERHEAD = len("\n### ")


class BriefLine(NamedTuple):
    """A piece of a section that is either shown whole or left out."""

    text: str
    heading: str = ""  # the subheading that it must appear under
    position: int = 0  # the lines that are shown are sorted by this


class Section(NamedTuple):
    """A titled part of the brief."""

    title: str  # a name, optionally followed by a hint in parentheses
    lines: Sequence[BriefLine]  # the most important first
    rank: int  # sections with lower ranks get space first
    share: float  # the fraction of the space that it may take before any section takes more than its own share
    see_also: str = ""  # how the reader can get the lines that were left out
    is_uncut: bool = False  # it is always shown in full, and does not count towards the limit
    is_essential: bool = False  # its first line gets space before any section's second line

    @property
    def name(self) -> str:
        return self.title.partition(" (")[0]

    def render(self, line_count: int) -> str:
        """Return the section as Markdown, with only its `line_count` most important lines."""
        output = [f"## {self.title}"]
        current_heading = ""
        parent = ""  # the last heading that was printed in full
        for line in sorted(self.lines[:line_count], key=lambda line: line.position):
            if line.heading != current_heading:
                if parent and line.heading.startswith(f"{parent} › "):
                    output.append(f"#### {line.heading.removeprefix(f'{parent} › ')}")
                else:
                    output.append(f"### {line.heading or 'Other'}")
                    parent = line.heading
                current_heading = line.heading
            output.append(line.text)
        return "\n".join(output)


def fit_sections(opening: str, sections: Sequence[Section], closing: str, max_chars: int) -> tuple[str, dict[str, int]]:
    """Return the text of the brief, and the number of lines that were left out of each section, by its name."""
    max_length = max_chars
    for section in sections:
        if section.is_uncut and section.lines:
            max_length += utf16_length(section.render(len(section.lines))) + len(_SEPARATOR)

    # The note about omitted lines takes space too, and its length is not known in advance. So shrink until all fits.
    space = max_chars - len(opening) - len(closing)
    while True:
        parts = [opening]
        omissions = []
        for section, line_count in zip(sections, _allocate_lines(sections, space), strict=True):
            if line_count:
                parts.append(section.render(line_count))
            if line_count < len(section.lines):
                omissions.append((section, len(section.lines) - line_count))
        if omissions:
            parts.append(_describe_omissions(omissions, max_chars))
        parts.append(closing)

        text = _SEPARATOR.join(parts) + "\n"
        excess = utf16_length(text) - max_length
        if excess <= 0 or space <= 0:
            return truncate_utf16(text, max_length), {section.name: count for section, count in omissions}
        space -= excess


def make_safe_line(text: str, max_chars: int) -> str:
    """Shorten text to one line, mask its secrets, and disable anything that a terminal or a client would act on."""
    line = make_printable(shorten(text, max_chars))
    return escape_file_mentions(remove_invisible(line))


def _describe_omissions(omissions: Sequence[tuple[Section, int]], max_chars: int) -> str:
    if max_chars < _MIN_CHARS_TO_LIST_OMISSIONS:
        total = sum(count for _, count in omissions)
        return f"Left out: {format_count(total, 'line')} (raise --max-chars)."

    details = [f"{count} of {section.name} ({section.see_also})" for section, count in omissions]
    return f"Left out: {'; '.join(details)}."


def _allocate_lines(sections: Sequence[Section], space: int) -> list[int]:
    """Return how many lines of each section fit into `space` characters."""
    allocations = [_Allocation(section) for section in sections]
    by_rank = sorted(allocations, key=lambda allocation: allocation.section.rank)
    remaining = space

    for allocation in by_rank:
        if allocation.section.is_essential:
            remaining -= allocation.take_lines(remaining, quota=0, is_vital=True)

    # Let each section fill its own share, and then hand out whatever is left.
    for allocation in by_rank:
        share = allocation.section.share
        remaining -= allocation.take_lines(remaining, quota=share * space, is_vital=share >= _VITAL_SHARE)
    for allocation in by_rank:
        remaining -= allocation.take_lines(remaining, quota=space)
    return [allocation.line_count for allocation in allocations]


class _Allocation:
    """Tracks how many lines of one section have been given space so far."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.line_count = len(section.lines) if section.is_uncut else 0
        self._used = 0
        self._shown_headings: set[str] = set()

    def take_lines(self, available: int, quota: float, is_vital: bool = False) -> int:
        """Add lines for as long as they fit both limits, and return the number of characters used.

        The quota is for all of the section's lines. The first line of a vital section may exceed it.
        """
        used = 0
        for line in self.section.lines[self.line_count :]:
            cost = self._measure(line)
            may_exceed_quota = is_vital and self.line_count == 0
            if used + cost > available or (self._used + cost > quota and not may_exceed_quota):
                break
            used += cost
            self._used += cost
            self.line_count += 1
            self._shown_headings.add(line.heading)
        return used

    def _measure(self, line: BriefLine) -> int:
        """Return the characters that a line adds, including any title or subheading that must come with it."""
        cost = utf16_length(line.text) + len("\n")
        if self.line_count == 0:
            cost += len(self.section.title) + _TITLE_OVERHEAD
        if line.heading and line.heading not in self._shown_headings:
            cost += len(line.heading) + _HEADING_OVERHEAD
        return cost
