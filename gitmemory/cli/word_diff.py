"""Show how a text changed, either whole or cut down to the part that changed."""

from __future__ import annotations

from itertools import groupby

from gitmemory.cli.terminal import cut, cut_start, display_width, join, paint, terminal_width
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.dates import strip_leading_date
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import diff_words, is_unspaced, one_line

_MIN_KEPT_SHARE = 1 / 3  # if less of the new text is old, marking single words only makes it hard to read
_MAX_MARKS_IN_REWRITE = 4  # if they cover most of the text
_MIN_SHARE_OF_LARGEST_CHANGE = 1 / 8
_MIN_PART_WIDTH = 12
_MIN_EXCERPT_WIDTH = 22  # the least room that a text is cut to
_MIN_READABLE_WIDTH = 15  # the whole words in an excerpt say too little if they are shorter
_MIN_WIDTH_FOR_BOTH_ENDS = 28
_MARKS_WIDTH = len("[--]")
_DELETION_MARK = "[-…-]"  # stands for removed words that there is no room for
_WORD = regex(r"\w+")  # "ink" in "**ink**,"
_CLAUSE_BREAK = regex(r"[.,:;]? |[。，：；、（]")  # what follows "ink" in "ink: dear", but not "5" in "5.50"
# `code`, which is kept as it is, **bold**, or a link's file: "(ink.md)" in "[Ink](ink.md)"
_MARKUP = regex(r"(?P<code>`[^`]*`)|\*\*(?P<bold>[^\s*/][^*]{0,500})\*\*|(?<=\])\([^\s():]+\.md\)")


def format_change(old: str | None, new: str, label: str = "", width: int | None = None) -> str:
    """Return the new text after its label, on one line, with the changed words marked as `git diff --word-diff` does.

    To fit in `width` columns, unchanged words are left out first. If the changes still do not fit, the new text is
    followed by what it was, if there is room. `old` is None if there was no earlier text.
    """
    label = one_line(label)
    if width and terminal_width():
        old, new = _both_without_markup(old, new)
    if width is None or display_width(_after_label(label, one_line(new))) <= width:
        whole = _after_label(label, _describe(old, new, width=None))
        if width is None or display_width(whole) <= width:
            return whole

    label = cut(label, max(_MIN_PART_WIDTH, width // 3))
    if old is None or old == new:
        return _cut_at_word(_after_label(label, one_line(new)), width)
    room = width - display_width(with_label(label, ""))
    if strip_leading_date(old) != strip_leading_date(new):  # the new date is not the news
        old = strip_leading_date(old)
        new = strip_leading_date(new)
    return cut(_after_label(label, _describe(old, new, room)), width)


def without_markup(text: str) -> str:
    """Drop the stars of bold text and the targets of links to files, which take room that the words need."""
    if not _MARKUP.search(text):
        return text
    masked = redact(text)  # first, because a secret may be recognised by the marks around it
    return _MARKUP.sub(lambda match: match["code"] or match["bold"] or "", masked)


def _both_without_markup(old: str | None, new: str) -> tuple[str | None, str]:
    """Drop the markup of both texts, unless it is all that changed."""
    plain_old = old and without_markup(old)
    plain_new = without_markup(new)
    if plain_old == plain_new and old != new:
        return old, new
    return plain_old, plain_new


def _after_label(label: str, text: str) -> str:
    return join([label, text], " ") if label else text


def _describe(old: str | None, new: str, width: int | None) -> str:
    if old is None or old == new:
        return one_line(new)

    parts = _find_extensions(diff_words(old, new))
    is_rewrite = _is_rewrite(parts)
    if width is None:
        return _show_both(one_line(old), one_line(new)) if is_rewrite else _mark(parts)
    if not is_rewrite and (shortened := _shorten_parts(parts, width)):
        return _mark_to_fit(shortened, width)
    return _show_main_change(parts, width)


def _find_extensions(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Turn `[-ink-]{+ink: dear+}` into `ink{+: dear+}`, and likewise where a clause was cut off."""
    result: list[tuple[str, str]] = []
    for sign, words in parts:
        if sign == "+" and result and result[-1][0] == "-":
            removed = result[-1][1]
            shorter, longer = sorted([removed, words], key=len)
            if longer.startswith(shorter) and _CLAUSE_BREAK.match(longer, len(shorter)):
                result.pop()
                kept = result.pop()[1] if result else ""
                result.append(("=", kept + shorter))
                result.append(("+" if longer == words else "-", longer.removeprefix(shorter)))
                continue
        result.append((sign, words))
    return result


def _is_rewrite(parts: list[tuple[str, str]]) -> bool:
    """Return whether so much changed that marks on the words would be harder to read than the two texts."""
    if not _is_replacement(parts):
        return False
    kept_chars = sum(len(words) for sign, words in parts if sign == "=")
    changed_parts = [words for sign, words in parts if sign != "="]
    is_scattered = len(changed_parts) > _MAX_MARKS_IN_REWRITE and sum(map(len, changed_parts)) > kept_chars
    return is_scattered or kept_chars < len(_new_text(parts)) * _MIN_KEPT_SHARE


def _is_replacement(parts: list[tuple[str, str]]) -> bool:
    """Return whether words were both removed and added."""
    return {"-", "+"} <= {sign for sign, _ in parts}


def _show_main_change(parts: list[tuple[str, str]], width: int) -> str:
    """Return the start of the text, shortened, and then as much of the main change as fits."""
    start = _find_main_change(parts)
    end = _find_end_of_change(parts, start)
    lead = _omit_middle(_new_text(parts[:start]), max(_MIN_PART_WIDTH, width // 4))

    if not _is_replacement(parts[start:end]):
        sign, words = parts[start]
        return _mark_after_lead(lead, sign, words, _new_text(parts[start + 1 :]), width)

    old = _old_text(parts[start:end]).strip()
    if lead:
        old = f"…{old}"
    if end < len(parts):
        old += "…"
    if both := _fit_both(old, _new_text(parts[start:]).strip(), width - display_width(lead)):
        return join([lead, both])

    # Without the old text, only marks show what changed. Words that were kept must stay outside them.
    first_added = next(index for index in range(start, end) if parts[index][0] == "+")
    before = _omit_middle(_new_text(parts[:first_added]), max(_MIN_PART_WIDTH, width // 4))
    if start < first_added and parts[start][0] == "-":
        before += _DELETION_MARK
    return _mark_after_lead(before, "+", parts[first_added][1], _new_text(parts[first_added + 1 :]), width)


def _mark_after_lead(lead: str, sign: str, words: str, rest: str, width: int) -> str:
    """Return added or removed words between the unchanged text around them, as far as they fit."""
    excerpt = _cut_at_word(words, width - display_width(lead) - _MARKS_WIDTH)
    parts = [("=", lead), (sign, excerpt)]
    if excerpt == words:
        parts.append(("=", rest))
    return _mark_to_fit(parts, width)


def _mark_to_fit(parts: list[tuple[str, str]], width: int) -> str:
    """Mark the changes, and cut the unchanged text after the last one at a word."""
    if not parts or parts[-1][0] != "=":
        return _mark(parts)
    marked = _mark(parts[:-1])
    room = width - display_width(marked)
    if room <= 0:
        return marked
    rest = parts[-1][1]
    excerpt = _cut_at_word(rest, room)
    if room < _MIN_PART_WIDTH and excerpt != rest and _splits_word(rest, len(excerpt) - 1):
        excerpt = "…"
    return join([marked, excerpt])


def _find_end_of_change(parts: list[tuple[str, str]], start: int) -> int:
    """Return the index after the change that begins at `start`. A few unchanged words do not end a change."""
    for index in range(start, len(parts)):
        sign, words = parts[index]
        is_last = index == len(parts) - 1
        if sign == "=" and (is_last or display_width(words) >= _MIN_EXCERPT_WIDTH):
            return index
    return len(parts)


def _find_main_change(parts: list[tuple[str, str]]) -> int:
    """Return the index of the first change that is to a figure, or is not small beside the largest.

    A change to mere case or punctuation counts only if there is no other.
    """
    changes = {}
    for is_change, group in groupby(range(len(parts)), lambda index: parts[index][0] != "="):
        if is_change:
            indexes = list(group)
            changes[indexes[0]] = [parts[index] for index in indexes]

    changed_words = {}
    for start, change in changes.items():
        old_words = _WORD.findall(_old_text(change).casefold())
        new_words = _WORD.findall(_new_text(change).casefold())
        if old_words != new_words:
            changed_words[start] = "".join(old_words + new_words)

    min_size = max(map(len, changed_words.values()), default=0) * _MIN_SHARE_OF_LARGEST_CHANGE
    for start, words in changed_words.items():
        if len(words) >= min_size or any(map(str.isdigit, words)):
            return start
    return min(changes, default=0)


def _old_text(parts: list[tuple[str, str]]) -> str:
    return "".join(words for sign, words in parts if sign != "+")


def _new_text(parts: list[tuple[str, str]]) -> str:
    return "".join(words for sign, words in parts if sign != "-")


def _fit_both(old: str, new: str, width: int) -> str | None:
    """Return the new text, which gets most of the room, and then the old. Return None if too little of them fits."""
    room = width - len("  [was: ]")
    old_room = max(_MIN_EXCERPT_WIDTH, room // 3, room - display_width(new))
    old_excerpt = _cut_at_word(old, old_room)
    new_excerpt = _cut_at_word(new, max(_MIN_EXCERPT_WIDTH, room - display_width(old_excerpt)))

    fits = display_width(old_excerpt + new_excerpt) <= room
    if fits and _is_readable(old_excerpt, old) and _is_readable(new_excerpt, new):
        return _show_both(old_excerpt, new_excerpt)
    return None


def _show_both(old: str, new: str) -> str:
    return join([paint(new, "green"), "  ", paint(f"[was: {old}]", "red")])


def _is_readable(excerpt: str, text: str) -> bool:
    """Return whether the start of a text is all of it, or else a fair number of whole words."""
    if excerpt == text:
        return True
    kept = excerpt.removesuffix("…")
    return display_width(kept) >= _MIN_READABLE_WIDTH and not _splits_word(text, len(kept))


def _splits_word(text: str, index: int) -> bool:
    """Return whether a cut before `index` is inside a word. Scripts without spaces may be cut anywhere."""
    if not 0 < index < len(text):
        return False
    return not any(character.isspace() or is_unspaced(character) for character in text[index - 1 : index + 1])


def _cut_at_word(text: str, width: int) -> str:
    """Cut a text after the last whole word that fits. The first word is split if even that does not fit."""
    shortened = cut(text, width)
    if shortened == text:
        return text
    kept = shortened.removesuffix("…")
    if not text.startswith(kept):  # a secret was masked, so the positions differ
        return shortened
    end = len(kept)
    while _splits_word(text, end):
        end -= 1
    whole_words = kept[:end].rstrip()
    return f"{whole_words}…" if _WORD.search(whole_words) else shortened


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
    min_limit = max(_MIN_PART_WIDTH, width // 7)  # mere scraps between the changes cannot be read
    limit = max(min_limit, room)
    while sum(min(limit, kept_width) for kept_width in kept_widths) > room:
        limit -= 1
        if limit < min_limit:
            return None

    shortened = [(sign, _omit_middle(words, limit) if sign == "=" else words) for sign, words in parts[:end]]
    return shortened + parts[end:]


def _omit_middle(text: str, width: int) -> str:
    """Keep the start of a text, which says what it is about, and if there is room, the words before the change."""
    if display_width(text) <= width:
        return text
    end = " "
    if width >= _MIN_WIDTH_FOR_BOTH_ENDS:
        last_words = cut_start(text, width // 2).removeprefix("…")
        if not _splits_word(text, len(text) - len(last_words)):
            end += last_words
    return _cut_at_word(text, width - display_width(end)) + end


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
