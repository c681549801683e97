"""Lists of changed beliefs, cut to fit their reader, as text or as Markdown."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gitmemory.core.text.words import one_line, shorten, word_changes

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.dependents import Related
    from gitmemory.core.beliefs.comparison import ChangedBlock
    from gitmemory.core.beliefs.net import Changed

MOST_LISTED = 45  # entries in all; with the headings, that is a screen or two
_MOST_BLOCKS = 8  # changes to text that is no entry
_LONGEST = 200  # characters of an entry
_CONTEXT = 6  # unchanged words on either side of a change


def shares(groups: Mapping[str, Sequence[Changed]], most: int | None) -> dict[str, Sequence[Changed]]:
    """The first of each group. A short group leaves its room to the longer ones."""
    room, kept = most or sum(map(len, groups.values())), {}
    for at, (title, group) in enumerate(sorted(groups.items(), key=lambda each: len(each[1]))):
        kept[title] = group[: room // (len(groups) - at)]
        room -= len(kept[title])
    return {title: kept[title] for title, group in groups.items() if group}


def listed(groups: Mapping[str, Sequence[Changed]], is_whole: bool) -> list[str]:
    lines: list[str] = []
    has_many_files = len({each.path for group in groups.values() for each in group}) > 1
    for title, shown in shares(groups, None if is_whole else MOST_LISTED).items():
        lines.append(f"{title} ({len(groups[title])})")
        lines += [f"  {each.id} {f'{each.path}: ' * has_many_files}{said(each, is_whole)}" for each in shown]
        if more := len(groups[title]) - len(shown):
            lines.append(f"  … and {more} more; --all lists them")
    return lines


def in_markdown(groups: Mapping[str, Sequence[Changed]], is_whole: bool) -> list[str]:
    lines: list[str] = []
    for title, shown in shares(groups, None if is_whole else 4 * MOST_LISTED).items():
        lines += ["", f"### {title} ({len(groups[title])})", ""]
        lines += [f"- {as_code(said(each, is_whole=True))} in {as_code(each.path)}" for each in shown]
        if more := len(groups[title]) - len(shown):
            lines.append(f"- … and {more} more")
    return lines


def as_code(text: str) -> str:
    """Inside a code span, no link, image, tag or mention is live."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {one_line(text)} {fence}"


def block_lines(title: str, blocks: Sequence[ChangedBlock], is_whole: bool) -> list[str]:
    """Return a list of the changes to headings, code, comments and front matter, one line for each."""
    shown = blocks if is_whole else blocks[:_MOST_BLOCKS]
    lines = [f"  {block.path}: {_described_block(block, is_whole)}" for block in shown]
    if more := len(blocks) - len(shown):
        lines.append(f"  … and {more} more; --all lists them")
    return [f"{title} ({len(blocks)})", *lines] if blocks else []


def blocks_in_markdown(title: str, blocks: Sequence[ChangedBlock], is_whole: bool) -> list[str]:
    shown = blocks if is_whole else blocks[:MOST_LISTED]
    lines = [f"- {as_code(_described_block(block, is_whole=True))} in {as_code(block.path)}" for block in shown]
    if more := len(blocks) - len(shown):
        lines.append(f"- … and {more} more")
    return ["", f"### {title} ({len(blocks)})", "", *lines] if blocks else []


def _described_block(block: ChangedBlock, is_whole: bool) -> str:
    if block.is_heading:
        return block.summary
    previous = block.previous if block.text and block.text != block.previous else None
    return f"{block.summary}: {_with_changes(previous, block.text or block.previous or '', is_whole)}"


def said(changed: Changed, is_whole: bool) -> str:
    words = _with_changes(changed.previous, changed.text, is_whole)
    return f"{words}  [{changed.move}]" if changed.move else words


def _with_changes(previous: str | None, current: str, is_whole: bool) -> str:
    """Return the text on one line, with the words that changed marked."""
    if previous is None:
        return one_line(current) if is_whole else shorten(current, _LONGEST)
    changes = word_changes(previous, current)
    if sum(len(words) for mark, words in changes if mark == "=") < len(current) / 3:
        old, new = (one_line(text) if is_whole else shorten(text, _LONGEST) for text in (previous, current))
        return f"{new}  [was: {old}]"
    forms = {"=": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
    text = "".join(forms[mark].format(words if is_whole or mark != "=" else _elided(words)) for mark, words in changes)
    return text if is_whole else shorten(text, 2 * _LONGEST)


def _elided(text: str) -> str:
    words = text.split(" ")
    return " ".join([*words[:_CONTEXT], "…", *words[-_CONTEXT:]]) if len(words) > 3 * _CONTEXT else text


def _place_of(related: Related) -> str:
    if not related.text:
        return related.path
    return f"{related.id} {related.path}:{related.line}".lstrip()


def related_lines(title: str, related: Sequence[Related]) -> list[str]:
    lines = [
        f"  {_place_of(each)} {each.why}" + f": {shorten(each.text, _LONGEST)}" * bool(each.text)
        for each in related[:MOST_LISTED]
    ]
    lines += [f"  … and {len(related) - MOST_LISTED} more; --format json lists them"] if related[MOST_LISTED:] else []
    return [title, *lines] if lines else []
