"""Show how a text changed, either whole or cut down to the part that changed."""

from __future__ import annotations

from itertools import groupby

from gitmemory.cli.terminal import cut, cut_start, display_width, join, paint
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.dates import strip_leading_date
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import diff_words, one_line

_MIN_KEPT_SHARE = 1 / 3  # if less of the new text is old, marking single words only makes it hard to read
_MIN_PART_WIDTH = 12
_MIN_WIDTH_FOR_BOTH_ENDS = 28
_MARKS_WIDTH = len("[--]")
_WORD = regex(r"\w+")  # "ink" in "**ink**,"


def format_change(old: str | None, new: str, label: str = "", width: int | None = None) -> str:
    """Return the new text after its label, on one line, with the changed words marked as `git diff --word-diff` does.

    To fit in `width` columns, unchanged words are left out first. If the changes still do not fit, the new text is
    followed by what it was. `old` is None if there was no earlier text.
    """
    label = one_line(label)
    if width is None or display_width(_after_label(label, one_line(new))) <= width:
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
    is_rewrite = kept_chars < len(new) * _MIN_KEPT_SHARE
    if width is None:
        return _show_both(one_line(old), one_line(new), width) if is_rewrite else _mark(parts)
    if not is_rewrite and (shortened := _shorten_parts(parts, width)):
        return _mark(shortened)
    return _show_both_from_change(parts, width)


def _show_both_from_change(parts: list[tuple[str, str]], width: int) -> str:
    """Return the new text and then the old. A long start that they share is shortened, to show where they differ."""
    start = _find_first_real_change(parts)
    lead = _new_text(parts[:start])
    if display_width(lead) <= _MIN_PART_WIDTH:
        return _show_both(_old_text(parts), _new_text(parts), width)

    old = _old_text(parts[start:]).strip()
    new = _new_text(parts[start:]).strip()
    lead = _omit_middle(lead, max(_MIN_PART_WIDTH, width // 4))
    room = width - display_width(lead)
    if not old:
        return _mark([("=", lead), ("+", cut(new, room - _MARKS_WIDTH))])
    if not new:
        return _mark([("=", lead), ("-", cut(old, room - _MARKS_WIDTH))])
    return join([lead, _show_both(f"…{old}", new, room)])


def _find_first_real_change(parts: list[tuple[str, str]]) -> int:
    """Return the index of the first change to more than case or punctuation, or else that of the first change."""
    change_indexes = []
    for is_change, group in groupby(range(len(parts)), lambda index: parts[index][0] != "="):
        if not is_change:
            continue
        indexes = list(group)
        change = [parts[index] for index in indexes]
        if _WORD.findall(_old_text(change).casefold()) != _WORD.findall(_new_text(change).casefold()):
            return indexes[0]
        change_indexes += indexes
    return min(change_indexes, default=0)


def _old_text(parts: list[tuple[str, str]]) -> str:
    return "".join(words for sign, words in parts if sign != "+")


def _new_text(parts: list[tuple[str, str]]) -> str:
    return "".join(words for sign, words in parts if sign != "-")


def _show_both(old: str, new: str, width: int | None) -> str:
    """Return the new text and then the old. The new one gets most of the room."""
    if width is not None:
        room = width - len("  [was: ]")
        new = cut(new, max(_MIN_PART_WIDTH, room - min(display_width(old), room // 3)))
        old = cut(old, max(_MIN_PART_WIDTH, room - display_width(new)))
    return join([paint(new, "green"), "  ", paint(f"[was: {old}]", "red")])


def _shorten_parts(parts: list[tuple[str, str]], width: int) -> list[tuple[str, str]] | None:
    """Cut the unchanged parts of a word diff, so that every change fits whole in `width` columns, or return None."""
    change_indexes = [index for index, (sign, _) in enumerate(parts) if sign != "="]
    if not change_indexes:
        return parts
    end = change_indexes[-1] + 1
    room = width - sum(display_width(parts[index][1]) + _MARKS_WIDTH for index in change_indexes)
    if end < len(parts):
        room -= len(" …")  # the unchanged end is cut later

    # Each unchanged part may take as many columns as still lets all of them fit. So short parts stay whole.
    kept_widths = [display_width(words) for sign, words in parts[:end] if sign == "="]
    limit = max(_MIN_PART_WIDTH, room)
    while sum(min(limit, kept_width) for kept_width in kept_widths) > room:
        limit -= 1
        if limit < _MIN_PART_WIDTH:
            return None

    shortened = [(sign, _omit_middle(words, limit) if sign == "=" else words) for sign, words in parts[:end]]
    return shortened + parts[end:]


def _omit_middle(text: str, width: int) -> str:
    """Keep the start of a text, which says what it is about, and if there is room, the words before the change."""
    if display_width(text) <= width:
        return text
    end = " "
    if width >= _MIN_WIDTH_FOR_BOTH_ENDS:
        end += cut_start(text, width // 2).removeprefix("…")
    start = cut(text, width - display_width(end))
    whole_words = start.rpartition(" ")[0]
    is_word_split = not text.startswith(start.removesuffix("…") + " ")
    if is_word_split and len(whole_words) > len(start) // 2:
        start = f"{whole_words}…"
    return start + end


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
