"""Beliefs about code: the files that an entry names, and the names in them, that were there and are now gone."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmemory.core.base.model import UNCOMMITTED, Finding, Place, warning_at
from gitmemory.core.git.renames import deleted_since, last_to_change, new_path
from gitmemory.core.git.repository import paths_with
from gitmemory.core.store.elsewhere import tracked
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

_PATH = regex(
    r"(?<![\w./:~@$*{<\\-])(?:\./)?((?:\.?[\w-]{1,80}/){0,12}[\w-][\w.-]{0,80}\.[A-Za-z]\w{0,7})(?![\w/*]|\.\w)"
)
_CODE = regex(r"`([^`\n]{1,250})`")
_PATH_IN_CODE = regex(r"(?:\./)?((?:\.?[\w-]+/)+(?:[\w .-]+/)*(?:[\w .-]*\w\.\w{1,8}|[\w.-]*))")
_NAME = regex(r"`(?:[\w.]+[.:])?([A-Za-z_]\w{2,})(?:\([^`]*\))?`|(?<![\w./-])([A-Za-z_]\w{2,})\(\)")
_LARGEST = 2_000_000  # bytes of a file in which a name is looked for


class Statement(NamedTuple):
    """An entry of the memory or a charter."""

    place: Place
    text: str
    commit: str  # since which it has said that


def outdated(store: Store, statements: Sequence[Statement]) -> Iterator[Finding]:
    """A path that this repository did not have when the entry was written may be another's, and is left alone."""
    head = store.head.commit
    named = {each: paths for each in statements if head and (paths := _paths_in(each.text))}
    missing = []
    for statement, paths in named.items():
        statement = statement._replace(commit=head or "") if statement.commit == UNCOMMITTED else statement
        found = {path: _place_of(store, statement, path) for path in paths}
        missing += [(statement, path) for path, there in found.items() if not there]
        yield from _missing_names(store, statement, [*filter(None, found.values())])
    if head and missing:
        yield from _missing_files(store, head, missing)


def _paths_in(text: str) -> list[str]:
    """Relative ones. Code that opens with a slash is one path, though it has a space in it."""
    quoted = [match[1] for code in _CODE.findall(text) if (match := _PATH_IN_CODE.fullmatch(code))]
    rest = _CODE.sub(
        lambda code: " " if code[1].startswith(("/", "~")) or _PATH_IN_CODE.fullmatch(code[1]) else code[0], text
    )
    return [path.rstrip("/") for path in dict.fromkeys(quoted + _PATH.findall(rest)) if ".." not in path]


def _starts(store: Store, statement: Statement, path: str) -> list[str]:
    return [
        *dict.fromkeys((posixpath.join(posixpath.dirname(statement.place.path), path), store.root.path(path), path))
    ]


def _place_of(store: Store, statement: Statement, path: str) -> str:
    """From the entry's own folder, the root or the top; or else the file whose path ends so."""
    if exact := next(filter(None, map(store.current.spelled, _starts(store, statement, path))), ""):
        return exact
    ends = paths_with(tracked(store.repository), f"/{path}\0")
    return next(filter(store.current.spelled, ends), "")


def _missing_files(store: Store, head: str, missing: Sequence[tuple[Statement, str]]) -> Iterator[Finding]:
    gone = deleted_since(store.repository, {each.commit for each, _ in missing}, head, {path for _, path in missing})
    for statement, path in missing:
        starts, then = _starts(store, statement, path), store.at(statement.commit)
        ends = (each for each in gone.get(statement.commit, ()) if each.endswith(f"/{path}"))
        if not (old := next((each for each in starts if then.entry(each)[0]), "") or next(ends, "")):
            continue
        if store.head.entry(old)[0]:
            yield warning_at(statement.place, "missing-path", f"{path} does not exist; its deletion is not committed")
            continue
        commit = last_to_change(store.repository, f"{statement.commit}..{head}", old)
        moved = new_path(store.repository, commit, old, head) if commit else ""
        how = f"{commit[:8]} moved it to {moved}" if moved else f"{commit[:8]} deleted it"
        yield warning_at(statement.place, "missing-path", f"{path} does not exist" + f": {how}" * bool(commit))


def _missing_names(store: Store, statement: Statement, files: Sequence[str]) -> Iterator[Finding]:
    """A name is gone if one of the files had it, and none has."""
    files = [path for path in files if not store.layout.is_guarded(path) and store.current.is_file(path)]
    names = {quoted or called for quoted, called in _NAME.findall(statement.text)} if files else set()
    then = store.at(statement.commit)
    for name in sorted(names - {path.rpartition(".")[2] for path in files}):
        word = re.compile(rb"(?<!\w)%b(?!\w)" % name.encode())
        if any(word.search((store.current.read(path) or b"")[:_LARGEST]) for path in files):
            continue
        if old := next((path for path in files if word.search((then.read(path) or b"")[:_LARGEST])), ""):
            is_committed = not word.search(store.head.read(old) or b"")
            commit = last_to_change(store.repository, f"{statement.commit}..HEAD", old, name) if is_committed else ""
            how = f": {commit[:8]} took it out" if commit else ""
            yield warning_at(statement.place, "missing-name", f"{old} no longer has {name}{how}")
