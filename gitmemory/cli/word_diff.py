"""Show how a text changed, either whole or cut down to the part that changed."""

from __future__ import annotations

from gitmemory.cli.terminal import cut, cut_start, display_width, join, paint
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.dates import strip_leading_date
from gitmemory.core.text.words import diff_words, one_line

_MIN_KEPT_SHARE = 1 / 3  # if less of the new text is old, marking single words only makes it hard to read
_MIN_PART_WIDTH = 12
_MIN_WIDTH_FOR_BOTH_ENDS = 28
_MARKS_WIDTH = len("[--]")
_WIDTH_PER_CHANGE = 30  # so many columns bring one more removed or added part into view


def format_change(old: str | None, new: str, label: str = "", width: int | None = None) -> str:
    """Return the new text after its label, on one line, with the changed words marked as `git diff --word-diff` does.

    To fit in `width` columns, unchanged words are left out first. `old` is None if there was no earlier text.
    """
    label = one_line(label)
    whole = _after_label(label, _describe(old, new, width=None))
    if width is None or display_width(whole) <= width:
        return whole

    label = cut(label, max(_MIN_PART_WIDTH, width // 3))
    if old is None:
        return cut(_after_label(label, one_line(new)), width)
    room = width - display_width(with_label(label, ""))
    if strip_leading_date(old) != strip_leading_date(new):  # the new date is not the news
        old = strip_leading_date(old)
        new = strip_leading_date(new)
    return cut(_after_label(label, _describe(old, new, room)), width)


def _after_label(label: str, text: str) -> str:
    return join([label, text], " ") if label else text


def _describe(old: str | None, new: str, width: int | None) -> str:
    if old is None or old == new:
        return one_line(new)

    parts = diff_words(old, new)
    kept_chars = sum(len(words) for sign, words in parts if sign == "=")
    if kept_chars < len(new) * _MIN_KEPT_SHARE:
        sign, lead = parts[0]
        if width is None or sign != "=" or len(lead) < _MIN_PART_WIDTH:
            return _show_both(one_line(old), one_line(new), width)
        parts = _as_one_replacement(parts)  # or else only the words that both texts start with might be in view

    if width is not None and display_width(_mark(parts)) > width:
        parts = _shorten_parts(parts, width)
    return _mark(parts)


def _as_one_replacement(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the first part, and all that follows it as one removal and one addition."""
    lead, *rest = parts
    removed = "".join(words for sign, words in rest if sign != "+")
    added = "".join(words for sign, words in rest if sign != "-")
    return [(sign, words) for sign, words in (lead, ("-", removed), ("+", added)) if words]


def _show_both(old: str, new: str, width: int | None) -> str:
    """Return the new text and then the old. The new one gets most of the room."""
    if width is not None:
        room = width - len("  [was: ]")
        new = cut(new, max(_MIN_PART_WIDTH, room - min(display_width(old), room // 3)))
        old = cut(old, max(_MIN_PART_WIDTH, room - display_width(new)))
    return join([paint(new, "green"), "  ", paint(f"[was: {old}]", "red")])


def _shorten_parts(parts: list[tuple[str, str]], width: int) -> list[tuple[str, str]]:
    """Cut the parts of a word diff, so that its first changes lie within `width` columns."""
    change_indexes = [index for index, (sign, _) in enumerate(parts) if sign != "="]
    in_view = change_indexes[: max(2, width // _WIDTH_PER_CHANGE)]
    if not in_view:
        return parts

    # Each part may take as many columns as still lets all those in view fit. So short parts stay whole.
    part_widths = [display_width(words) for _, words in parts[: in_view[-1] + 1]]
    room = width - _MARKS_WIDTH * len(in_view) - len("…")
    limit = room
    while limit > _MIN_PART_WIDTH and sum(min(limit, part_width) for part_width in part_widths) > room:
        limit -= 1

    shortened = []
    for sign, words in parts[: len(part_widths)]:
        shortened.append((sign, _omit_middle(words, limit) if sign == "=" else cut(words, limit)))
    return shortened + parts[len(part_widths) :]


def _omit_middle(text: str, width: int) -> str:
    """Keep the start of a text, which says what it is about, and if there is room, the words before the change."""
    if display_width(text) <= width:
        return text
    end = " "
    if width >= _MIN_WIDTH_FOR_BOTH_ENDS:
        end += cut_start(text, width // 2).removeprefix("…")
    return cut(text, width - display_width(end)) + end


def _mark(parts: list[tuple[str, str]]) -> str:
    marked: list[str] = []
    for sign, words in parts:
        if sign == "-":
            marked.append(paint(f"[-{words}-]", "red"))
        elif sign == "+":
            marked.append(paint("{+" + words + "+}", "green"))
        else:
            marked.append(words)
    return join(marked)
