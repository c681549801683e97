"""Tell whether any of Kingfisher's rules can match a text, without loading the rules.

Each rule's own pattern is loosened into one that Python can run, and that matches at least the same texts. Compiling
hundreds of those would be slow too, so each comes with keywords, one of which is in every text that it matches.
Whatever this module does not understand counts as a possible match.
"""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterable, Iterator, Sequence
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from gitmemory.core.text.patterns import regex

_ANY_TEXT = ""  # as a keyword or as a pattern, it is found in every text

# One piece of a pattern: an escape, a class, flags such as "(?i)" or "(?s:", a count, or any other character
_PIECE = regex(r"(?s)\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?[A-Za-z-]+[:)]|\{[^}]*\}|.")
_COUNT = regex(r"\{\d+(?:,\d*)?\}")  # {8} or {8,20}
_IGNORED_IF_VERBOSE = regex(r"[\s#]")
_ANCHORS = ("^", "$", r"\A", r"\z", r"\b", r"\B")
_POSIX_CLASSES = {"[:alnum:]": "A-Za-z0-9", "[:alpha:]": "A-Za-z", "[:digit:]": "0-9", "[:xdigit:]": "0-9A-Fa-f"}
_ESCAPE = regex(r"\\x[0-9A-Fa-f]{2}|\\[^A-Za-z0-9<>]|\\[dDfnrsStvwW]")  # those that Rust and Python read alike
_SET_OPERATOR = regex(r"\[|&&|--|~~|\|\|")  # Rust can nest and combine classes, and Python cannot

_BASE64 = re.compile(rb"[A-Za-z0-9+/_-]{20,}")  # Kingfisher decodes only longer stretches
_TO_STANDARD_BASE64 = bytes.maketrans(b"-_", b"+/")


class RuleFilter(NamedTuple):
    """A test that passes every text that one rule matches."""

    keywords: Sequence[str]  # in lower case
    pattern: str  # to be run on bytes, ignoring case


def build_filter(rule_pattern: str) -> RuleFilter:
    """Return the filter for a rule's pattern, which has the syntax of Rust's regular expressions."""
    try:
        pattern = _loosen(rule_pattern)
        keywords = _find_keywords(_parser.parse(pattern.encode("ascii")))
    except (re.error, ValueError):
        return RuleFilter([_ANY_TEXT], _ANY_TEXT)
    return RuleFilter(sorted(set(keywords)), pattern)


def may_match(filters: Iterable[RuleFilter], data: bytes) -> bool:
    """Return False only if no rule matches the data, or any Base64 in it."""
    if b"\0" in data:  # Kingfisher may read data with NULs as UTF-16
        return True

    data = b"\n".join([data, *_decode_base64(data)])
    lowered = data.lower().decode("latin-1")
    for keywords, pattern in filters:
        for keyword in keywords:
            if keyword in lowered:
                if re.search(pattern.encode(), data, re.IGNORECASE):
                    return True
                break
    return False


def _decode_base64(data: bytes) -> Iterator[bytes]:
    """Decode each stretch that may be Base64 in four ways, since the encoded part may start anywhere in it."""
    for stretch in _BASE64.findall(data):
        standard = stretch.translate(_TO_STANDARD_BASE64)
        for start in range(4):
            encoded = standard[start:]
            padding = b"A" * (-len(encoded) % 4)
            yield binascii.a2b_base64(encoded + padding)


def _loosen(pattern: str) -> str:
    """Translate a pattern for Python, which will ignore case. Raise ValueError if the result might match less."""
    flags = set()
    pieces = []
    for piece in _PIECE.findall(pattern):
        if piece.startswith("(?"):
            flags.update(piece[2:-1])
            pieces.append("(?:" if piece.endswith(":") else "")
        elif piece == "+" and pieces and pieces[-1].startswith(("+", "*", "?", "{")):
            raise ValueError(pattern)  # "a++" is a repeat of a repeat in Rust, and matches less in Python
        else:
            pieces.append(_loosen_piece(piece))

    if not flags <= set("imsx-") or ("x" in flags and _IGNORED_IF_VERBOSE.search(pattern)):
        raise ValueError(pattern)
    if "s" in flags:
        pieces.insert(0, "(?s)")
    return "".join(pieces)


def _loosen_piece(piece: str) -> str:
    if piece in _ANCHORS:
        return "(?:)"  # matches anywhere, such as in the middle of what Base64 decodes to
    if piece.startswith("["):
        return _loosen_class(piece)
    if piece.startswith("{") and not _COUNT.fullmatch(piece):
        raise ValueError(piece)
    if piece.startswith("\\") and piece != r"\x" and not _ESCAPE.fullmatch(piece):
        raise ValueError(piece)
    return piece


def _loosen_class(piece: str) -> str:
    for name, characters in _POSIX_CLASSES.items():
        piece = piece.replace(name, characters)
    unescaped = _ESCAPE.sub("_", piece[1:])
    if "\\" in unescaped or _SET_OPERATOR.search(unescaped):
        raise ValueError(piece)
    if piece.startswith("[^"):
        # Ignoring case would make [^a-z] match less. A rule that does ignore case only matches less than this.
        return f"(?-i:{piece})"
    return piece


def _find_keywords(sequence: Iterable[tuple[Any, Any]]) -> list[str]:
    """Return strings of which every match of a parsed pattern has at least one. Prefer long ones, which are rare."""
    choices = [[_ANY_TEXT]]
    literal = ""
    for kind, value in sequence:
        if kind is _parser.LITERAL:
            literal += bytes([value]).lower().decode("latin-1")
            choices.append([literal])
            continue

        literal = ""
        if kind is _parser.SUBPATTERN:
            choices.append(_find_keywords(value[-1]))
        elif kind is _parser.BRANCH:
            choices.append([keyword for branch in value[1] for keyword in _find_keywords(branch)])
        elif kind in (_parser.MAX_REPEAT, _parser.MIN_REPEAT):
            fewest, _most, repeated = value
            if fewest:
                choices.append(_find_keywords(repeated))
    return max(choices, key=lambda keywords: min(map(len, keywords)))
