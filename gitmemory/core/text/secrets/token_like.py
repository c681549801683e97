"""A quick look for strings that may be a vendor's secret. The large rule set is slow to load, so most texts skip it.

It may say yes wrongly. Its tests make secrets from the rules' own patterns, to see that it says yes to those.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from gitmemory.core.text.patterns import regex

_SHORTEST = 14  # characters
_FEWEST_RANDOM = 8  # characters of a word
_FEWEST_RANDOM_AFTER_LABEL = 4
_LONGEST_WORD = 29  # letters of one case
_LABEL_REACH = 50  # characters

_WORD = regex(rf"(?<![\w+=.~-])[\w+=.~-]{{{_SHORTEST},}}", re.ASCII)
_PIECE = regex(r"[A-Za-z0-9]+")

# A hash, a UUID or a number has no form of its own. It is a secret only after a label.
_UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_LONG_HEX = r"[0-9a-f]{14,}|[0-9A-F]{14,}"
_BARE_ID = regex(rf"(?:[A-Za-z_-]*=+|\w*\.\.+)?({_LONG_HEX}|{_UUID})(?:\.\.+\w+|~\d*|\.[a-z]{{2,5}})?\.*")
_SIGN = regex(r"""(?:[=>:,]|\|\|)[`'"\s=]{0,5}\Z""")
_HASH_LABEL = regex(r"""(?i)(?<![a-z])(?:commit|sha\d*|hash|digest|head|rev|[0-9a-f]{7,40})[`'"*\s=:,]{1,6}\Z""")
_KEY_LABEL = regex(r"(?i)secret|private|access|key|token|authorization")

_TIME_OR_RUN_ID = r"\d{4}-?\d\d-?\d\dT\d{2,6}Z?"
_SHORT_HASH = r"(?<![^\W_])(?<!-[0-9a-fA-F]{4}-)[0-9a-f]{6,12}(?![^\W_]|-[0-9a-fA-F]{4}-)"  # but no part of a UUID
_TEMPORARY_FOLDER = r"\btmp[.-]?\w{8,10}\b"
_HARMLESS = regex(f"{_TIME_OR_RUN_ID}|{_SHORT_HASH}|{_TEMPORARY_FOLDER}")

# A name in code, such as loadHTMLPage2, last7Days or 64bit.
_SYLLABLES = r"(?=[a-z]*[aeiouy])[a-z]{2,}+"
_SHORT_WORD = r"As|At|By|Id|If|In|Is|No|Of|Off|On|Or|To|Up|Add|All|And|App|End|Int|Url"
_HUMP = rf"(?:[A-Z]{{1,4}}|\d\d?[A-Z]){_SYLLABLES}|(?:{_SHORT_WORD})(?![a-z])"
_NAME = regex(rf"\d+[A-Za-z]{{0,3}}|(?:[A-Z]+|[a-z]*+(?>{_HUMP})*+[A-Z]{{0,4}})\d{{0,4}}")
_UNPRONOUNCEABLE = regex(r"[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{6}|q(?!l)[a-tv-z]")

# Forms whose secret may be short or plain: key files, logins in addresses, curl's headers, and a few vendors' tokens.
_CUES = ("PRIVATE KEY", '"refresh_token"', "CONTRIBSYS", "FLWSECK", "incoming+", "xox", "xapp-", "dvc_", "A3-", ".v1.")
_LOGIN_IN_ADDRESS = regex(r"://[^\s:]{1,100}:\S{1,200}@")
_CURL_HEADER = regex(r"""(?:-H|--header)[= \t]{0,5}["'][^"'\n]{0,60}:[^"'\n$]{0,20}?[\w=~@.+/-]{8}""")


def has_token_like(text: str) -> bool:
    """Return whether the rule set may find a secret in the text."""
    return any(token_like_parts(text))


def token_like_parts(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each part of the text that may be a secret."""
    if len(text) < _SHORTEST:
        return
    matches: list[Iterable[re.Match[str]]] = [re.finditer(re.escape(cue), text) for cue in _CUES if cue in text]
    if "@" in text:
        matches.append(_LOGIN_IN_ADDRESS.finditer(text))
    if "curl" in text:
        matches.append(_CURL_HEADER.finditer(text))
    matches.append(filter(_is_token_like, _WORD.finditer(text)))
    for match in chain.from_iterable(matches):
        yield match.span()


def _is_token_like(word: re.Match[str]) -> bool:
    if bare_id := _BARE_ID.fullmatch(word[0]):
        return _has_label(word.string, word.start() + bare_id.start(1))
    pieces = _PIECE.findall(_HARMLESS.sub(" ", word[0]))
    random_length = sum(len(piece) for piece in pieces if _is_random(piece))
    if random_length >= _FEWEST_RANDOM:
        return True
    is_doubtful = random_length >= _FEWEST_RANDOM_AFTER_LABEL or any(map(_is_long_and_mixed, pieces))
    return is_doubtful and ("=" in word[0] or _has_label(word.string, word.start()))


def _has_label(text: str, start: int) -> bool:
    """Return whether what starts here may be given as a value, and is not called a hash."""
    before = text[max(0, start - _LABEL_REACH) : start]
    if _HASH_LABEL.search(before):
        return False
    return bool(_SIGN.search(before) or _KEY_LABEL.search(before))


def _is_random(piece: str) -> bool:
    """Return whether these letters and digits are no word, no number and no name."""
    if len(piece) > _LONGEST_WORD and (piece.islower() or piece.isupper() or piece.isdigit()):
        return True
    return not _NAME.fullmatch(piece) or bool(_UNPRONOUNCEABLE.search(piece))


def _is_long_and_mixed(piece: str) -> bool:
    return len(piece) >= _SHORTEST and not piece.isalpha()
