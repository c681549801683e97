"""Patterns for paths, as a config writes them."""

from __future__ import annotations

import glob
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import takewhile


def folded(name: str) -> str:
    """Return a name in lower case and one Unicode form. A Mac may write é as an e and an accent."""
    return unicodedata.normalize("NFC", name).lower()


def as_pathspecs(globs: Sequence[str]) -> list[str]:
    """Return git's pathspecs for these globs, in any case and in either Unicode form."""
    spellings = set(globs)
    for pattern in globs:
        spellings.add(unicodedata.normalize("NFC", pattern))
        spellings.add(unicodedata.normalize("NFD", pattern))
    return [f":(glob,icase){spelling}" for spelling in sorted(spellings)]


def is_glob(pattern: str) -> bool:
    return any(wildcard in pattern for wildcard in "*?[")


def fits(path: str, glob: str) -> bool:
    """Whether a path fits, in any case. `*` stays within a folder, `**` crosses any, and neither takes a dot file."""
    return _fits(folded(path).split("/"), folded(glob).split("/"))


def within(folder: str, pattern: str) -> str:
    """A path or a glob from that folder, as one from the top. The folder's own name is no pattern."""
    if not folder:
        return pattern
    return f"{glob.escape(folder) if is_glob(pattern) else folder}/{pattern}"


def fixed_folder(glob: str) -> str:
    """The folder that holds all that can fit; "" for the top."""
    return "/".join(takewhile(lambda part: not is_glob(part), glob.split("/")[:-1]))


def name_fits(name: str, part: str) -> bool:
    """For one name, and one part of a glob."""
    is_hidden = name.startswith(".") and not part.startswith(".")
    return not is_hidden and fnmatchcase(folded(name), folded(part))


def _fits(names: Sequence[str], parts: Sequence[str]) -> bool:
    if not names or not parts:
        return not names and not parts
    if not name_fits(names[0], parts[0]):
        return parts[0] == "**" and _fits(names, parts[1:])
    return _fits(names[1:], parts[1:]) or (parts[0] == "**" and (_fits(names, parts[1:]) or _fits(names[1:], parts)))
