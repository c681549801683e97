"""Split text into words for comparing and searching, and format short phrases for messages.

An "unspaced" script is one that puts no spaces between its words, such as Chinese or Thai.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact

UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, kana, Han, Hangul
_VOWEL_SIGNS = "\u0900-\u0963\u0980-\u0dff"  # Indic vowel signs, which `\w` does not match

_ASCII_WORD = regex(r"[a-z0-9]+(?:[.,]\d+[a-z]*)*")  # "sales", "1,200", "3.5k"
# Either a stretch of an unspaced script ("每日销售"), or a word in any other script ("продажи")
_UNSPACED_TEXT_OR_WORD = regex(
    rf"([{UNSPACED_SCRIPTS}]+)|((?:[^\W_{UNSPACED_SCRIPTS}]++|[{_VOWEL_SIGNS}])+(?:[.,]\d+[a-z]*)*)"
)
_NON_ASCII_LETTER = regex(rf"[^\x00-\x7f](?<=[\w{UNSPACED_SCRIPTS}{_VOWEL_SIGNS}])")
_COMBINING_ACCENT = regex("[\u0300-\u036f]")
# One word with its punctuation, or else one character: a space, or one of an unspaced script
_DIFF_TOKEN = regex(rf"(?s)[^\s{UNSPACED_SCRIPTS}]+|.")

_SUFFIXES = ("ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "ly", "s")
_MIN_STEM_LENGTH = 3
_MIN_STEM_LENGTH_OF_PLURAL = 2  # so that "ads" becomes "ad"
_PREFIX_LENGTH = 5
_MARKUP_CHARACTERS = "*_`~\\"

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could d did do
    does doing each for from had has have having he her here hers him his how i if in into is it its just ll m me more
    most my of on once or other our ours out over own re s same she should so some such t than that the their them then
    there these they this those through to too until up us ve very was we were what when where which while who whom why
    will with would you your
    au aux ce ces dans de des du elle en est et il la le les ou par pour qu que qui se sont sur un une
    das dem den der ein eine fur im ist mit sind und von zu
    al con del el es las los para por una y da em os um uma""".split()
)


def split_into_words(text: str) -> list[str]:
    """Split the text into lower-case words without accents.

    Text in an unspaced script is split into overlapping pairs of characters.
    """
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())

    decomposed = unicodedata.normalize("NFKD", text.casefold())
    folded = unicodedata.normalize("NFC", _COMBINING_ACCENT.sub("", decomposed))
    if not _NON_ASCII_LETTER.search(folded):  # the text only had accents, or symbols such as dashes and arrows
        return _ASCII_WORD.findall(folded)

    words: list[str] = []
    for unspaced_text, word in _UNSPACED_TEXT_OR_WORD.findall(folded):
        if word:
            words.append(word)
        else:
            pair_count = max(1, len(unspaced_text) - 1)
            words += [unspaced_text[start : start + 2] for start in range(pair_count)]
    return words


def prepare_for_index(text: str) -> str:
    """Prepare text for SQLite's full-text index.

    SQLite's tokenizer would treat a whole Chinese sentence as one word, and it normalises fewer characters than we do.
    """
    if text.isascii():
        return text
    if _NON_ASCII_LETTER.search(text):
        return " ".join(split_into_words(text))
    return text.encode("ascii", "replace").decode()


def is_unspaced(character: str) -> bool:
    """Return whether this is a Chinese or Japanese character, or a full-width form."""
    return "\u2e80" <= character <= "\u9fff" or "\uff00" <= character <= "\uff60"


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Strip common English endings, so that "converts", "converted" and "converting" all become "convert"."""
    if not word.isalpha():
        return word

    if not word.endswith("ss"):
        for suffix in _SUFFIXES:
            if not word.endswith(suffix):
                continue
            min_length = _MIN_STEM_LENGTH_OF_PLURAL if suffix == "s" else _MIN_STEM_LENGTH
            if len(word) - len(suffix) >= min_length:
                word = word.removesuffix(suffix)
                break

    # Drop a final "e", "y" or doubled letter, so that "price" matches "pricing" and "ship" matches "shipped".
    if len(word) > _MIN_STEM_LENGTH and (word[-1] in "ey" or word[-1] == word[-2]):
        return word[:-1]
    return word


def word_prefix(word: str) -> str:
    """Return a word's first few letters. Comparing these matches the forms of a word without a stemmer per language."""
    return word[:_PREFIX_LENGTH] if word.isalpha() else word


def content_words(text: str) -> frozenset[str]:
    """Return the stems of the text's words, leaving out stop words such as "the" and "of"."""
    return frozenset(stem(word) for word in split_into_words(text) if word not in STOP_WORDS)


def strip_formatting(text: str) -> str:
    """Remove emphasis marks, backslashes and all whitespace, leaving only what a Markdown formatter never changes."""
    return "".join(strip_emphasis(text).split())


def strip_emphasis(text: str) -> str:
    """Remove emphasis marks, backticks and backslashes."""
    for character in _MARKUP_CHARACTERS:  # several times as fast as `str.translate`
        text = text.replace(character, "")
    return text


def one_line(text: str) -> str:
    """Join the text's lines, and collapse repeated whitespace to single spaces."""
    return " ".join(text.split())


def shorten(text: str, limit: int = 100) -> str:
    """Return the text on one line of at most `limit` characters, ending in "…" if it was cut."""
    if len(text) > limit:
        text = redact(text)  # before cutting, because half of a secret would not be recognised later
    text = one_line(text)
    if len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…"


def diff_words(old: str, new: str) -> list[tuple[str, str]]:
    """Compare two texts word by word. Return (sign, text) pairs, where "=" is kept, "-" removed and "+" added.

    Secrets are masked first, because a password would not be recognised once it is separated from its label.
    """
    from rapidfuzz.distance import Indel

    old_tokens = _DIFF_TOKEN.findall(one_line(redact(old)))
    new_tokens = _DIFF_TOKEN.findall(one_line(redact(new)))

    changes: list[tuple[str, str]] = []
    removed = ""
    added = ""
    for opcode in Indel.opcodes(old_tokens, new_tokens):
        old_part = "".join(old_tokens[opcode.src_start : opcode.src_end])
        new_part = "".join(new_tokens[opcode.dest_start : opcode.dest_end])
        is_space_after_change = not new_part.strip() and bool(removed or added)
        if opcode.tag != "equal" or is_space_after_change:  # two changes with only a space between them become one
            removed += old_part
            added += new_part
        else:
            changes += [("-", removed), ("+", added), ("=", new_part)]
            removed = ""
            added = ""
    changes += [("-", removed), ("+", added)]
    return [(sign, text) for sign, text in changes if text]


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun in the right number: "1 entry", "2 entries"."""
    if count != 1:
        noun = _plural_of(noun)
    return f"{count:,} {noun}"


def _plural_of(noun: str) -> str:
    if noun.endswith("ry"):
        return noun.removesuffix("y") + "ies"
    if noun.endswith("ss"):
        return noun + "es"
    return noun + "s"


def format_paths(paths: Iterable[str], most: int = 5) -> str:
    """List the first few paths for a message, such as "a.md, b.md and 3 more"."""
    sorted_paths = sorted(paths)
    listing = ", ".join(sorted_paths[:most])
    if len(sorted_paths) > most:
        listing += f" and {len(sorted_paths) - most} more"
    return listing
