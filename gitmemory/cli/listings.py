"""Format lists of changes to the memory as text or Markdown, for `diff`, `show`, `undo` and `retract`.

A belief is a memory entry, followed through its rewrites. A block is other text, such as a heading, code or a comment.
Long lists and long texts are shortened, unless `in_full` is true.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Protocol, TypeVar

from gitmemory.cli.terminal import cut, display_width, join, paint, terminal_width, wrap
from gitmemory.cli.word_diff import format_change, without_markup
from gitmemory.core.markdown.labels import format_labels, with_label, without_labels
from gitmemory.core.text.words import one_line, shorten

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.dependents import Related
    from gitmemory.core.beliefs.comparison import ChangedBlock
    from gitmemory.core.beliefs.net_changes import Changed

_MAX_BELIEFS = 45  # in all groups together; with the headings, that fills a screen or two
_MAX_BELIEFS_ON_TERMINAL = 20  # so that every group starts on the first screen
_MAX_BELIEFS_IN_MARKDOWN = 180
_MAX_BLOCKS = 8
_MAX_BLOCKS_IN_MARKDOWN = 45
_MAX_TEXT_CHARS = 200
_MIN_TEXT_WIDTH = 40
_MAX_ROWS = 2  # for one text, on a terminal
_MAX_ROWS_OF_CHANGE = 3  # for a text and what it was
_WRAPPING_LOSS = 7  # the columns that usually stay empty in a row of wrapped text
_MAX_HEADINGS = 2
_MIN_OMITTED_FOR_TOPICS = 5


class _HasPlace(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def section(self) -> tuple[str, ...]: ...


_Placed = TypeVar("_Placed", bound=_HasPlace)
_Place = tuple[str, tuple[str, ...]]  # a file, and headings in it, outermost first


def format_belief_groups(groups: Mapping[str, Sequence[Changed]], in_full: bool) -> list[str]:
    """Return the lines for groups of changed beliefs. Each key of `groups` is a title, such as "Added"."""
    limit: int | None = _MAX_BELIEFS_ON_TERMINAL if terminal_width() else _MAX_BELIEFS
    if in_full:
        limit = None
    places = format_places(chain.from_iterable(groups.values()))

    lines: list[str] = []
    for title, shown in _truncate_groups(groups, limit).items():
        lines.append(paint(f"{title} ({len(groups[title])})", "bold"))
        format_belief = partial(_format_belief, in_full=in_full)
        lines += format_under_headings(shown, places, format_belief, line_of=lambda belief: belief.line)
        if omitted := groups[title][len(shown) :]:
            lines += format_omitted(f"{len(omitted)} more", omitted, "--all")
    return lines


def format_omitted(counts: str, omitted: Sequence[_HasPlace], flag: str) -> list[str]:
    """Return a line that counts what a list leaves out. On a terminal, another says under which headings that is."""
    lines: list[str] = [paint(f"  … and {counts}; {flag} lists them", "dim")]
    width = terminal_width()
    if not width or len(omitted) < _MIN_OMITTED_FOR_TOPICS:
        return lines

    topics = Counter((item.path, *without_labels(item.section))[-1] for item in omitted)
    names = [f"{cut(format_headings([topic]), width * 2 // 5)} ({count})" for topic, count in topics.most_common(width)]
    while len(names) > 1 and display_width(f"    some under {', '.join(names)}") > width:
        names.pop()
    opening = "under" if len(names) == len(topics) else "some under"
    return [*lines, cut(paint(f"    {opening} {', '.join(names)}", "dim"), width)]


def format_headings(headings: Sequence[str]) -> str:
    return " › ".join(one_line(without_markup(heading)) for heading in headings)


def format_places(items: Iterable[_HasPlace]) -> dict[_Place, str]:
    """Return the line that names each item's file and heading. A repeated heading is shown with its parent."""
    width = terminal_width()
    places = {(item.path, without_labels(item.section)) for item in items}
    endings = Counter((path, headings[start:]) for path, headings in places for start in range(len(headings)))

    lines = {}
    for path, headings in places:
        depth = 1
        while depth < len(headings) and endings[path, headings[-depth:]] > 1:
            depth += 1
        if depth == len(headings) and headings[0].startswith(PurePosixPath(path).name):
            depth -= 1  # a title such as "MEMORY.md - Notes" only repeats the path
        if depth > 1:
            line = _format_repeated_place(path, headings[-depth:], width)
        else:
            line = _format_place(path, headings, width)
        lines[path, headings] = cut(paint(line, "cyan"), width)
    return lines


def format_under_headings(
    items: Sequence[_Placed],
    places: Mapping[_Place, str],
    format_item: Callable[[_Placed, str], str],
    line_of: Callable[[_Placed], int] | None = None,
) -> list[str]:
    """Return a line for each item, under one for its file and heading. The group with the first item comes first.

    `places` comes from `format_places`. `format_item` is given what to put before the item's text. In a pipe, where a
    line may be read alone, that is its label. On a terminal the label has a line of its own, and its items get a dash.
    With `line_of`, the items under a heading are in the order of the file.
    """
    width = terminal_width()
    groups: dict[str, dict[str, list[_Placed]]] = {}
    for item in items:
        items_by_label = groups.setdefault(places[item.path, without_labels(item.section)], {})
        items_by_label.setdefault(format_labels(item.section), []).append(item)

    lines = []
    for place, items_by_label in groups.items():
        lines.append(place)
        place_items = list(chain.from_iterable(items_by_label.values()))
        if line_of:
            place_items.sort(key=line_of)
        for label, listed in groupby(place_items, key=lambda item: format_labels(item.section)):
            if label and width:
                lines.append(cut(f"    {one_line(without_markup(label))}", width))
                label = "-"
            lines += [format_item(item, label) for item in listed]
    return lines


def _format_place(path: str, headings: Sequence[str], width: int | None) -> str:
    """Return a file, and as many of the nearest headings as fit. The first of several is the file's title."""
    headings = headings[1:] or headings
    place = "  " + format_headings([path, *headings[-_MAX_HEADINGS:]])
    if width and display_width(place) > width:
        return "  " + format_headings([path, *headings[-1:]])
    return place


def _format_repeated_place(path: str, headings: Sequence[str], width: int | None) -> str:
    """Return a file and all of these headings. The outer ones are cut, to keep the innermost in view."""
    parents = format_headings(headings[:-1])
    if width:
        room = width - display_width(f"  {path} ›  › {one_line(headings[-1])}")
        parents = cut(parents, max(width // 3, room))
    return "  " + format_headings([path, parents, headings[-1]])


def format_row(start: str, describe: Callable[[int | None], str], in_full: bool, is_change: bool = False) -> str:
    """Return `start` and a description, wrapped to fit the terminal. `describe` is told how many columns it may use."""
    width = terminal_width()
    margin = display_width(start)
    if in_full:
        limit = None
    elif width:
        rows = _MAX_ROWS_OF_CHANGE if is_change else _MAX_ROWS
        limit = max(_MIN_TEXT_WIDTH, (width - margin - _WRAPPING_LOSS) * rows)
    else:
        limit = _MAX_TEXT_CHARS
    return wrap(join([start, describe(limit)]), width, margin)


def format_belief_groups_as_markdown(groups: Mapping[str, Sequence[Changed]], in_full: bool) -> list[str]:
    limit = None if in_full else _MAX_BELIEFS_IN_MARKDOWN

    lines = []
    for title, shown in _truncate_groups(groups, limit).items():
        lines += ["", f"### {title} ({len(groups[title])})", ""]
        for belief in shown:
            description = _describe_belief(belief, format_labels(belief.section), width=None)
            lines.append(f"- {as_code_span(description)} in {as_code_span(belief.path)}")
        if omitted_count := len(groups[title]) - len(shown):
            lines.append(f"- … and {omitted_count} more")
    return lines


def format_blocks(title: str, blocks: Sequence[ChangedBlock], in_full: bool) -> list[str]:
    """Return a title and one line for each changed block, or no lines if there are no blocks."""
    if not blocks:
        return []
    shown = blocks if in_full else blocks[:_MAX_BLOCKS]

    lines: list[str] = [paint(f"{title} ({len(blocks)})", "bold")]
    lines += [format_row("  ", partial(_describe_block_with_path, block), in_full) for block in shown]
    if omitted_count := len(blocks) - len(shown):
        lines.append(f"  … and {omitted_count} more; --all lists them")
    return lines


def format_blocks_as_markdown(title: str, blocks: Sequence[ChangedBlock], in_full: bool) -> list[str]:
    if not blocks:
        return []
    shown = blocks if in_full else blocks[:_MAX_BLOCKS_IN_MARKDOWN]

    lines = ["", f"### {title} ({len(blocks)})", ""]
    for block in shown:
        description = _describe_block(block, width=None)
        lines.append(f"- {as_code_span(description)} in {as_code_span(block.path)}")
    if omitted_count := len(blocks) - len(shown):
        lines.append(f"- … and {omitted_count} more")
    return lines


def format_related(title: str, related: Sequence[Related]) -> list[str]:
    """Return a title and one line for each related entry or file, with the reason why it is listed."""
    if not related:
        return []
    shown = related[:_MAX_BELIEFS]

    lines = [title]
    for item in shown:
        if item.text:
            location = f"{item.id} {item.path}:{item.line}".lstrip()
            lines.append(f"  {location} {item.why}: {shorten(item.text, _MAX_TEXT_CHARS)}")
        else:
            lines.append(f"  {item.path} {item.why}")
    if omitted_count := len(related) - len(shown):
        lines.append(f"  … and {omitted_count} more; --format json lists them")
    return lines


def as_code_span(text: str) -> str:
    """Wrap text in a Markdown code span, so that no link, image, tag or mention in it takes effect."""
    longest_backtick_run = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * (longest_backtick_run + 1)
    return f"{fence} {one_line(text)} {fence}"


def _truncate_groups(groups: Mapping[str, Sequence[Changed]], limit: int | None) -> dict[str, Sequence[Changed]]:
    """Return the non-empty groups, shortened to at most `limit` beliefs in total.

    Each group gets an equal share of the limit. What a short group does not use goes to the longer groups.
    """
    if limit is None:
        return {title: group for title, group in groups.items() if group}

    truncated: dict[str, Sequence[Changed]] = {}
    room_left = limit
    for title in sorted(groups, key=lambda title: len(groups[title])):
        groups_left = len(groups) - len(truncated)
        truncated[title] = groups[title][: room_left // groups_left]
        room_left -= len(truncated[title])
    return {title: truncated[title] for title, group in groups.items() if group}


def _format_belief(belief: Changed, label: str, in_full: bool) -> str:
    start = join(["    ", paint(belief.id, "yellow"), " "])
    return format_row(start, partial(_describe_belief, belief, label), in_full, is_change=bool(belief.previous))


def _describe_belief(belief: Changed, label: str, width: int | None) -> str:
    """Describe a change, with `label` in the place of the label that the belief's text starts with."""
    prefix = with_label(format_labels(belief.section), "")
    if belief.previous is None or belief.previous.startswith(prefix):
        previous = belief.previous and belief.previous.removeprefix(prefix)
        description = format_change(previous, belief.text.removeprefix(prefix), label, width)
    else:  # the label is part of the change
        description = format_change(belief.previous, belief.text, width=width)
    if belief.move:
        return join([description, paint(f"  [{belief.move}]", "dim")])
    return description


def _describe_block_with_path(block: ChangedBlock, width: int | None) -> str:
    return join([paint(f"{block.path}: ", "cyan"), _describe_block(block, width)])


def _describe_block(block: ChangedBlock, width: int | None) -> str:
    if block.is_heading:
        return block.summary

    if block.text:
        description = format_change(block.previous, block.text, width=width)
    else:  # the block was removed
        description = format_change(None, block.previous or "", width=width)
    return join([f"{block.summary}: ", description])
