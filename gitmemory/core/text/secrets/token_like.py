"""Quickly find strings that might be secrets, so that text without any can skip Kingfisher's slow-loading rules.

A false positive here only costs time, but a false negative misses a secret. So the tests generate secrets from
Kingfisher's own patterns, and check that this module finds them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from gitmemory.core.text.keywords import Keywords
from gitmemory.core.text.patterns import regex

_MIN_TOKEN_LENGTH = 14
_MIN_RANDOM_CHARS = 8
_MIN_RANDOM_CHARS_AFTER_LABEL = 4
_MAX_NATURAL_WORD_LENGTH = 29
_LABEL_CONTEXT_CHARS = 50

# A stretch of the characters that tokens are made of, long enough to be one
_LONG_WORD = regex(rf"(?<![\w+=.~-])[\w+=.~-]{{{_MIN_TOKEN_LENGTH},}}", re.ASCII)
_LETTERS_AND_DIGITS = regex(r"[A-Za-z0-9]+")

# A hash, a UUID or a long number is a secret only when it follows a label.
_UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_LONG_HEX = r"[0-9a-f]{14,}|[0-9A-F]{14,}"
# "HASH", "id=HASH", "main..HASH", "HASH~2" or "HASH.json"
_HASH_OR_UUID = regex(rf"(?:[A-Za-z_-]*=+|\w*\.\.+)?(?P<id>{_LONG_HEX}|{_UUID})(?:\.\.+\w+|~\d*|\.[a-z]{{2,5}})?\.*")
# The sign before a value: ": ", "= '" or "|| "
_ASSIGNMENT_SIGN = regex(r"""(?:[=>:,]|\|\|)[`'"\s=]{0,5}\Z""")
# "commit ", "sha256: ", or another hash before it in a list
_HASH_LABEL = regex(r"""(?i)(?<![a-z])(?:commit|sha\d*|hash|digest|head|rev|[0-9a-f]{7,40})[`'"*\s=:,]{1,6}\Z""")
_KEY_LABEL = regex(r"(?i)secret|private|access|key|token|authorization")

# Parts of a word that look random but are harmless.
_TIME_OR_RUN_ID = r"\d{4}-?\d\d-?\d\dT\d{2,6}Z?"  # 20260302T141500
# 3f9c2ab, unless it is part of a UUID
_SHORT_HASH = r"(?<![^\W_])(?<!-[0-9a-fA-F]{4}-)[0-9a-f]{6,12}(?![^\W_]|-[0-9a-fA-F]{4}-)"
_TEMPORARY_FOLDER = r"\btmp[.-]?\w{8,10}\b"  # tmp.k3v9x2qa
_HARMLESS_PART = regex(f"{_TIME_OR_RUN_ID}|{_SHORT_HASH}|{_TEMPORARY_FOLDER}")

_LETTERS_WITH_VOWEL = r"(?=[a-z]*[aeiouy])[a-z]{2,}+"
_SHORT_WORD = r"As|At|By|Id|If|In|Is|No|Of|Off|On|Or|To|Up|Add|All|And|App|End|Int|Url"
_CAMEL_CASE_WORD = rf"(?:[A-Z]{{1,4}}|\d\d?[A-Z]){_LETTERS_WITH_VOWEL}|(?:{_SHORT_WORD})(?![a-z])"  # Page, 7Days, Id
# loadHTMLPage2, last7Days, 64bit
_IDENTIFIER = regex(rf"\d+[A-Za-z]{{0,3}}|(?:[A-Z]+|[a-z]*+(?>{_CAMEL_CASE_WORD})*+[A-Z]{{0,4}})\d{{0,4}}")
# Six consonants in a row, or a q without a u (except in "sql")
_UNPRONOUNCEABLE = regex(r"[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{6}|q(?!l)[a-tv-z]")

# Some secrets may be short or may not look random: key files, a few vendors' tokens, URL logins and curl headers.
_KEYWORDS = Keywords(
    ["PRIVATE KEY", '"refresh_token"', "CONTRIBSYS", "FLWSECK", "incoming+", "xox", "xapp-", "dvc_", "A3-", ".v1."]
)
_URL_LOGIN = regex(r"://[^\s:]{1,100}:\S{1,200}@")  # the user and password between "://" and "@"
# -H "Name: VALUE"
_CURL_HEADER = regex(r"""(?:-H|--header)[= \t]{0,5}["'][^"'\n]{0,60}:[^"'\n$]{0,20}?[\w=~@.+/-]{8}""")


def has_token_like(text: str) -> bool:
    """Return whether Kingfisher might find a secret in the text."""
    return any(find_token_like(text))


def find_token_like(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each part of the text that might be a secret."""
    if len(text) < _MIN_TOKEN_LENGTH:
        return

    for keyword, start in _KEYWORDS.find(text):
        yield start, start + len(keyword)
    if "@" in text:
        for match in _URL_LOGIN.finditer(text):
            yield match.span()
    if "curl" in text:
        for match in _CURL_HEADER.finditer(text):
            yield match.span()
    for match in _LONG_WORD.finditer(text):
        if _is_token_like(match[0], text, match.start()):
            yield match.span()


def _is_token_like(word: str, text: str, start: int) -> bool:
    """Return whether a long word, which begins at `start` in the text, might be a secret."""
    is_enough, label_offset = _judge_word(word)
    return is_enough or (label_offset is not None and _follows_label(text, start + label_offset))


@lru_cache(maxsize=4096)  # most long words are paths and names that recur
def _judge_word(word: str) -> tuple[bool, int | None]:
    """Return whether a word is token-like anywhere and, if a label can make it so, where in it the value starts."""
    if hash_match := _HASH_OR_UUID.fullmatch(word):
        return False, hash_match.start("id")

    pieces = _LETTERS_AND_DIGITS.findall(_HARMLESS_PART.sub(" ", word))
    random_chars = sum(len(piece) for piece in pieces if _looks_random(piece))
    if random_chars >= _MIN_RANDOM_CHARS:
        return True, None

    is_borderline = random_chars >= _MIN_RANDOM_CHARS_AFTER_LABEL or any(
        _is_long_with_digits(piece) for piece in pieces
    )
    if not is_borderline:
        return False, None
    return "=" in word, 0


def _follows_label(text: str, start: int) -> bool:
    """Return whether the text before `start` has a sign such as "=" or a word such as "key", and names no hash."""
    before = text[max(0, start - _LABEL_CONTEXT_CHARS) : start]
    if _HASH_LABEL.search(before):
        return False
    return bool(_ASSIGNMENT_SIGN.search(before) or _KEY_LABEL.search(before))


@lru_cache(maxsize=4096)  # different paths and names have the same parts
def _looks_random(piece: str) -> bool:
    """Return whether a string of letters and digits is not a word, a number or an identifier."""
    if len(piece) > _MAX_NATURAL_WORD_LENGTH and (piece.islower() or piece.isupper() or piece.isdigit()):
        return True
    return not _IDENTIFIER.fullmatch(piece) or bool(_UNPRONOUNCEABLE.search(piece))


def _is_long_with_digits(piece: str) -> bool:
    return len(piece) >= _MIN_TOKEN_LENGTH and not piece.isalpha()
