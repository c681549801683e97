"""Words for comparing and searching, in scripts with spaces and without."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, kana, Han, Hangul
_ASCII_WORD = regex(r"[a-z0-9]+(?:[.,]\d+[a-z]*)*")
_VOWEL_SIGNS = "\u0900-\u0963\u0980-\u0dff"  # Indic vowel signs are not letters to `\w`
_ANY_WORD = regex(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{_VOWEL_SIGNS}])+(?:[.,]\d+[a-z]*)*)")
_OTHER_LETTER = regex(rf"[^\x00-\x7f](?<=[\w{UNSPACED}{_VOWEL_SIGNS}])")
_ACCENT = regex("[\u0300-\u036f]")
_ROOT_LETTERS = 5
_MARKUP = "*_`~\\"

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


def tokens(text: str) -> list[str]:
    """Lower-case words without accents. Unspaced scripts give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    folded = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
    if not _OTHER_LETTER.search(folded):  # as when it has only dashes, arrows or accents
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for run, word in _ANY_WORD.findall(folded):
        found += [word] if word else [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return found


def for_an_index(text: str) -> str:
    """SQLite's tokenizer would take a whole Chinese sentence for one word, and would not fold all that we do."""
    if text.isascii():
        return text
    return " ".join(tokens(text)) if _OTHER_LETTER.search(text) else text.encode("ascii", "replace").decode()


def is_unspaced(character: str) -> bool:
    return "\u2e80" <= character <= "\u9fff" or "\uff00" <= character <= "\uff60"


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Enough stemming for "converts", "converted" and "converting" to meet."""
    if not word.isalpha():
        return word
    for suffix in ("ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "ly", "s"):
        if word.endswith(suffix) and len(word) - len(suffix) >= (2 if suffix == "s" else 3) and word[-2:] != "ss":
            word = word[: -len(suffix)]
            break
    if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2]):
        return word[:-1]
    return word


def root(word: str) -> str:
    """Words that start alike are taken for forms of one, which needs no stemmer for each language."""
    return word[:_ROOT_LETTERS] if word.isalpha() else word


def content_words(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in tokens(text) if word not in STOP_WORDS)


def plain(text: str) -> str:
    """`text` without emphasis marks, escapes or spacing: what no formatter changes."""
    for mark in _MARKUP:  # several times as fast as `translate`
        text = text.replace(mark, "")
    return "".join(text.split())


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int = 100) -> str:
    """A credential is masked first, as half of one would no longer be recognised."""
    text = one_line(redact(text) if len(text) > limit else text)
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def word_changes(old: str, new: str) -> list[tuple[str, str]]:
    """Both texts as runs of words, each marked "=" for kept, "-" for dropped or "+" for added.

    Secrets are masked first, as a value that is parted from its label would no longer be recognised.
    """
    from rapidfuzz.distance import Indel

    old, new = redact(old), redact(new)
    before, after = (re.findall(rf"[{UNSPACED}]|[^\s{UNSPACED}]+|\s", one_line(text)) for text in (old, new))
    runs: list[tuple[str, str]] = []
    dropped = added = ""
    for step in [*Indel.opcodes(before, after), None]:
        was, now = (
            ("".join(before[step.src_start : step.src_end]), "".join(after[step.dest_start : step.dest_end]))
            if step
            else ("", "")
        )
        if step and (step.tag != "equal" or (not now.strip() and (dropped or added))):  # a kept space joins two changes
            dropped, added = dropped + was, added + now
        else:
            runs += [("-", dropped), ("+", added), ("=", now)]
            dropped = added = ""
    return [run for run in runs if run[1]]


def counted(count: int, noun: str) -> str:
    """`counted(2, "entry")` is "2 entries"."""
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun.endswith("ss") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def named(paths: Iterable[str], most: int = 5) -> str:
    """Some paths, for a sentence."""
    listed = sorted(paths)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if listed[most:] else "")
