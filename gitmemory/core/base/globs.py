"""Match paths against the globs in a config, such as `memory/**/*.md`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import escape as escape_glob


def fold_name(name: str) -> str:
    """Return a name in lower case and in Unicode NFC, for comparing. macOS may store é as an e plus an accent."""
    return unicodedata.normalize("NFC", name).lower()


def globs_to_pathspecs(globs: Sequence[str]) -> list[str]:
    """Convert globs to git pathspecs that ignore case and match both Unicode forms of a name."""
    spellings = set(globs)
    for glob in globs:
        spellings.add(unicodedata.normalize("NFC", glob))
        spellings.add(unicodedata.normalize("NFD", glob))
    return [f":(glob,icase){spelling}" for spelling in sorted(spellings)]


def escape_for_git(path: str) -> str:
    """Put a backslash before each character that is special in git's patterns, so that the path matches only itself."""
    return re.sub(r"[*?\[\\]", r"\\\g<0>", path)


def is_glob(pattern: str) -> bool:
    return any(wildcard in pattern for wildcard in "*?[")


@lru_cache(maxsize=4096)
def matches_glob(path: str, glob: str) -> bool:
    """Return whether a path matches a glob, ignoring case.

    `*` matches within one folder, and `**` matches any number of folders. Neither matches a name with a leading dot.
    """
    return _parts_match(fold_name(path).split("/"), fold_name(glob).split("/"))


def prefix_with_folder(folder: str, pattern: str) -> str:
    """Put a folder in front of a path or a glob. Wildcard characters in the folder's name are matched literally."""
    if not folder:
        return pattern
    if is_glob(pattern):
        folder = escape_glob(folder)
    return f"{folder}/{pattern}"


def base_folder(glob: str) -> str:
    """Return the folders of a glob before its first wildcard: "memory" for "memory/**/*.md", and "" for "*.md"."""
    literal_parts = []
    for part in glob.split("/")[:-1]:
        if is_glob(part):
            break
        literal_parts.append(part)
    return "/".join(literal_parts)


def widen_to_folders(globs: Sequence[str]) -> list[str]:
    """Replace each glob such as "memory/**/*.md" by its folder, which git takes to mean all the files in it.

    That halves the time to compare commits, since for a wildcard git opens every changed folder of the repository.
    """
    widened = []
    for glob in globs:
        folder = base_folder(glob)
        is_plain_folder = folder and "\\" not in folder  # to git, a backslash makes it a pattern
        widened.append(folder if is_plain_folder else glob)
    return widened


@lru_cache(maxsize=4096)
def name_matches(name: str, glob_part: str) -> bool:
    """Return whether a file or folder name matches one slash-separated part of a glob, ignoring case."""
    if name.startswith(".") and not glob_part.startswith("."):
        return False
    return fnmatchcase(fold_name(name), fold_name(glob_part))


def _parts_match(path_parts: Sequence[str], glob_parts: Sequence[str]) -> bool:
    if not path_parts or not glob_parts:
        return not path_parts and not glob_parts

    first_matches = name_matches(path_parts[0], glob_parts[0])
    if first_matches and _parts_match(path_parts[1:], glob_parts[1:]):
        return True
    if glob_parts[0] != "**":
        return False

    # `**` can also match no name at all, or more than one.
    if _parts_match(path_parts, glob_parts[1:]):
        return True
    return first_matches and _parts_match(path_parts[1:], glob_parts)
