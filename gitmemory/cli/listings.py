"""Format lists of changes to the memory as text or Markdown, for `diff`, `show`, `undo` and `retract`.

A belief is a memory entry, followed through its rewrites. A block is other text, such as a heading, code or a comment.
Long lists and long texts are shortened, unless `in_full` is true.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gitmemory.core.text.words import diff_words, one_line, shorten

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.dependents import Related
    from gitmemory.core.beliefs.comparison import ChangedBlock
    from gitmemory.core.beliefs.net_changes import Changed

_MAX_BELIEFS = 45  # in all groups together; with the headings, that fills a screen or two
_MAX_BELIEFS_IN_MARKDOWN = 180
_MAX_BLOCKS = 8
_MAX_BLOCKS_IN_MARKDOWN = 45
_MAX_TEXT_CHARS = 200
_MAX_WORD_DIFF_CHARS = 400
_CONTEXT_WORDS = 6  # unchanged words to show on either side of a change
_MAX_UNCHANGED_WORDS = 18  # a longer stretch is cut down to its context


def format_belief_groups(groups: Mapping[str, Sequence[Changed]], in_full: bool) -> list[str]:
    """Return the lines for groups of changed beliefs. Each key of `groups` is a title, such as "Added"."""
    paths = {belief.path for group in groups.values() for belief in group}
    limit = None if in_full else _MAX_BELIEFS

    lines = []
    for title, shown in _truncate_groups(groups, limit).items():
        lines.append(f"{title} ({len(groups[title])})")
        for belief in shown:
            path_prefix = f"{belief.path}: " if len(paths) > 1 else ""
            lines.append(f"  {belief.id} {path_prefix}{_describe_belief(belief, in_full)}")
        if omitted_count := len(groups[title]) - len(shown):
            lines.append(f"  … and {omitted_count} more; --all lists them")
    return lines


def format_belief_groups_as_markdown(groups: Mapping[str, Sequence[Changed]], in_full: bool) -> list[str]:
    limit = None if in_full else _MAX_BELIEFS_IN_MARKDOWN

    lines = []
    for title, shown in _truncate_groups(groups, limit).items():
        lines += ["", f"### {title} ({len(groups[title])})", ""]
        for belief in shown:
            description = _describe_belief(belief, in_full=True)
            lines.append(f"- {as_code_span(description)} in {as_code_span(belief.path)}")
        if omitted_count := len(groups[title]) - len(shown):
            lines.append(f"- … and {omitted_count} more")
    return lines


def format_blocks(title: str, blocks: Sequence[ChangedBlock], in_full: bool) -> list[str]:
    """Return a title and one line for each changed block, or no lines if there are no blocks."""
    if not blocks:
        return []
    shown = blocks if in_full else blocks[:_MAX_BLOCKS]

    lines = [f"{title} ({len(blocks)})"]
    lines += [f"  {block.path}: {_describe_block(block, in_full)}" for block in shown]
    if omitted_count := len(blocks) - len(shown):
        lines.append(f"  … and {omitted_count} more; --all lists them")
    return lines


def format_blocks_as_markdown(title: str, blocks: Sequence[ChangedBlock], in_full: bool) -> list[str]:
    if not blocks:
        return []
    shown = blocks if in_full else blocks[:_MAX_BLOCKS_IN_MARKDOWN]

    lines = ["", f"### {title} ({len(blocks)})", ""]
    for block in shown:
        description = _describe_block(block, in_full=True)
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


def mark_words(operation: str, words: str) -> str:
    """Mark removed words ("-") as [-words-] and added words ("+") as {+words+}, as `git diff --word-diff` does."""
    if operation == "-":
        return f"[-{words}-]"
    if operation == "+":
        return "{+" + words + "+}"
    return words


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


def _describe_belief(belief: Changed, in_full: bool) -> str:
    description = _describe_text_change(belief.previous, belief.text, in_full)
    if belief.move:
        description += f"  [{belief.move}]"
    return description


def _describe_block(block: ChangedBlock, in_full: bool) -> str:
    if block.is_heading:
        return block.summary

    if block.text and block.text != block.previous:
        description = _describe_text_change(block.previous, block.text, in_full)
    else:  # the block was only moved, or was removed
        description = _format_text(block.previous or "", in_full)
    return f"{block.summary}: {description}"


def _describe_text_change(old_text: str | None, new_text: str, in_full: bool) -> str:
    """Return the new text on one line, with the changed words marked. If most words changed, show both texts."""
    if old_text is None:
        return _format_text(new_text, in_full)

    word_diff = diff_words(old_text, new_text)
    unchanged_chars = sum(len(words) for operation, words in word_diff if operation == "=")
    if unchanged_chars < len(new_text) / 3:
        return f"{_format_text(new_text, in_full)}  [was: {_format_text(old_text, in_full)}]"

    parts = []
    for operation, words in word_diff:
        if operation == "=" and not in_full:
            words = _omit_middle_words(words)
        parts.append(mark_words(operation, words))
    description = "".join(parts)
    return description if in_full else shorten(description, _MAX_WORD_DIFF_CHARS)


def _format_text(text: str, in_full: bool) -> str:
    return one_line(text) if in_full else shorten(text, _MAX_TEXT_CHARS)


def _omit_middle_words(text: str) -> str:
    words = text.split(" ")
    if len(words) <= _MAX_UNCHANGED_WORDS:
        return text
    return " ".join([*words[:_CONTEXT_WORDS], "…", *words[-_CONTEXT_WORDS:]])
