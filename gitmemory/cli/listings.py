"""Lists of changed beliefs, cut to fit their reader, as text or as Markdown."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gitmemory.text.words import one_line, shorten, word_changes

if TYPE_CHECKING:
    from gitmemory.beliefs.dependents import Related
    from gitmemory.beliefs.net import Changed

MOST_LISTED = 45  # entries in all; with the headings, that is a screen or two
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


def said(changed: Changed, is_whole: bool) -> str:
    if changed.previous is None:
        return one_line(changed.text) if is_whole else shorten(changed.text, _LONGEST)
    changes = word_changes(changed.previous, changed.text)
    if sum(len(words) for mark, words in changes if mark == "=") < len(changed.text) / 3:
        old, new = (
            one_line(each) if is_whole else shorten(each, _LONGEST) for each in (changed.previous, changed.text)
        )
        return f"{new}  [was: {old}]"
    forms = {"=": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
    text = "".join(forms[mark].format(words if is_whole or mark != "=" else _elided(words)) for mark, words in changes)
    return text if is_whole else shorten(text, 2 * _LONGEST)


def _elided(text: str) -> str:
    words = text.split(" ")
    return " ".join([*words[:_CONTEXT], "…", *words[-_CONTEXT:]]) if len(words) > 3 * _CONTEXT else text


def related_lines(title: str, related: Sequence[Related]) -> list[str]:
    lines = [
        f"  {f'{each.id} {each.path}:{each.line}' if each.id else each.path} {each.why}"
        + f": {shorten(each.text, _LONGEST)}" * bool(each.text)
        for each in related[:MOST_LISTED]
    ]
    lines += [f"  … and {len(related) - MOST_LISTED} more; --format json lists them"] if related[MOST_LISTED:] else []
    return [title, *lines] if lines else []
