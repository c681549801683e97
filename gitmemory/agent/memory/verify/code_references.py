"""Find entries that mention a file or an identifier which existed when they were written and has since been removed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.model import UNCOMMITTED, Finding, Place, warning_at
from gitmemory.core.git.renames import find_files_deleted_since, find_last_commit_changing, follow_renames
from gitmemory.core.git.repository import find_in_listing
from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.store.discovery import cached_tracked_listing
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

# A relative path with a file extension: "src/app.py" in "see ./src/app.py"
_PATH_IN_PROSE = regex(
    r"(?<![\w./:~@$*{<\\-])"  # not the tail of a URL, an absolute path, a variable or a glob
    r"(?:\./)?"
    r"((?:\.?[\w-]{1,80}/){0,12}[\w-][\w.-]{0,80}\.[A-Za-z]\w{0,7})"
    r"(?![\w/*]|\.\w)"
)
# Text between backticks
_CODE_SPAN = regex(r"`([^`\n]{1,250})`")
# A code span that is one relative path, which may have spaces and need not have an extension: "docs/My Notes/" or "a/b"
_PATH_IN_CODE_SPAN = regex(r"(?:\./)?((?:\.?[\w-]+/)+(?:[\w .-]+/)*(?:[\w .-]*\w\.\w{1,8}|[\w.-]*))")
_IDENTIFIER = regex(
    r"`(?:[\w.]+[.:])?([A-Za-z_]\w{2,})(?:\([^`]*\))?`"  # "load" in `load` or `config.load(path)`
    r"|(?<![\w./-])([A-Za-z_]\w{2,})\(\)"  # "load" in load(), without backticks
)

_MAX_SEARCHED_BYTES = 2_000_000  # per file


class Statement(NamedTuple):
    """An entry in a memory file or in an instruction file such as AGENTS.md."""

    place: Place
    text: str
    commit: str  # the commit in which the entry began to say what it says


def find_outdated_references(
    store: Store, statements: Sequence[Statement], read_errors: list[str]
) -> Iterator[Finding]:
    """Yield a warning for each file or identifier that a statement mentions and that is gone.

    A path that did not exist when the statement was written is ignored, because it may belong to another project.
    A failure to read from git is added to `read_errors`, and the other statements are still compared.
    """
    head = store.head.commit
    if not head:
        return

    missing_paths = []
    for statement in dict.fromkeys(statements):
        if statement.commit == UNCOMMITTED:
            statement = statement._replace(commit=head)

        existing_paths = []
        for mentioned_path in dict.fromkeys(_find_paths(statement.text)):
            path = _resolve_path(store, statement, mentioned_path)
            if path:
                existing_paths.append(path)
            else:
                missing_paths.append((statement, mentioned_path))
        with _collecting_errors(read_errors):
            yield from _report_removed_identifiers(store, statement, existing_paths)

    if missing_paths:
        with _collecting_errors(read_errors):
            yield from _report_removed_files(store, head, missing_paths)


@contextmanager
def _collecting_errors(read_errors: list[str]) -> Iterator[None]:
    try:
        yield
    except RepositoryError as error:
        if str(error) not in read_errors:
            read_errors.append(str(error))


def _find_paths(text: str) -> list[str]:
    """Return the relative paths that the text mentions."""
    paths = []
    for code in _CODE_SPAN.findall(text):
        match = _PATH_IN_CODE_SPAN.fullmatch(code)
        if match:
            paths.append(match[1])

    prose = _CODE_SPAN.sub(_blank_out_if_path, text)
    paths += _PATH_IN_PROSE.findall(prose)
    return [path.rstrip("/") for path in dict.fromkeys(paths) if ".." not in path]


def _blank_out_if_path(code_span: re.Match[str]) -> str:
    """Hide a code span that is a single path, so that "b.txt" in `/tmp/a b.txt` is not taken for a path of its own."""
    code = code_span[1]
    if code.startswith(("/", "~")) or _PATH_IN_CODE_SPAN.fullmatch(code):
        return " "
    return code_span[0]


def _candidate_paths(store: Store, statement: Statement, path: str) -> list[str]:
    """Return the path as seen from the statement's own folder, the memory's folder and the repository root."""
    statement_folder = posixpath.dirname(statement.place.path)
    candidates = [posixpath.join(statement_folder, path), store.root.path(path), path]
    return list(dict.fromkeys(candidates))


def _resolve_path(store: Store, statement: Statement, path: str) -> str | None:
    """Return the existing file or folder that a mentioned path refers to, or None."""
    for candidate in _candidate_paths(store, statement, path):
        existing = store.current_snapshot.find_path(candidate)  # this ignores case
        if existing:
            return existing

    # Fall back on any tracked file whose path ends with this one. A NUL ends each path in git's listing.
    for candidate in find_in_listing(cached_tracked_listing(store.repository), f"/{path}\0"):
        if store.current_snapshot.find_path(candidate):
            return candidate
    return None


def _report_removed_files(store: Store, head: str, missing: Sequence[tuple[Statement, str]]) -> Iterator[Finding]:
    """Yield a warning for each missing path that existed when its statement was written."""
    commits = {statement.commit for statement, _ in missing}
    deleted_after_commit = find_files_deleted_since(store.repository, commits, head, {path for _, path in missing})

    for statement, path in missing:
        old_path = _resolve_old_path(store, statement, path, deleted_after_commit.get(statement.commit, ()))
        if not old_path:
            continue

        message = f"{path} does not exist"
        if _has_path(store.head, old_path):
            message += "; its deletion is not committed"
        elif commit := find_last_commit_changing(store.repository, f"{statement.commit}..{head}", old_path):
            renamed = follow_renames(store.repository, commit, old_path, head)
            message += f": {commit[:8]} moved it to {renamed}" if renamed else f": {commit[:8]} deleted it"
        yield warning_at(statement.place, "missing-path", message)


def _resolve_old_path(store: Store, statement: Statement, path: str, deleted_files: Iterable[str]) -> str | None:
    """Return the file or folder that a mentioned path referred to when the statement was written, or None."""
    old_snapshot = store.snapshot_at(statement.commit)
    for candidate in _candidate_paths(store, statement, path):
        if _has_path(old_snapshot, candidate):
            return candidate
    return next((deleted for deleted in deleted_files if deleted.endswith(f"/{path}")), None)


def _has_path(snapshot: CommitSnapshot, path: str) -> bool:
    mode, _object_id = snapshot.entry(path)
    return bool(mode)


def _report_removed_identifiers(store: Store, statement: Statement, paths: Sequence[str]) -> Iterator[Finding]:
    """Yield a warning for each identifier that one of the mentioned files used to contain, and none still does."""
    files = [
        path for path in paths if not store.layout.is_checked_by_rules(path) and store.current_snapshot.is_file(path)
    ]
    if not files:
        return

    identifiers = {quoted or called for quoted, called in _IDENTIFIER.findall(statement.text)}
    identifiers -= {path.rpartition(".")[2] for path in files}  # "json" in `package.json` is not an identifier
    old_snapshot = store.snapshot_at(statement.commit)
    for identifier in sorted(identifiers):
        whole_word = re.compile(rb"(?<!\w)%b(?!\w)" % identifier.encode())
        if _find_file_containing(store.current_snapshot, files, whole_word):
            continue
        path = _find_file_containing(old_snapshot, files, whole_word)
        if not path:
            continue

        message = f"{path} no longer has {identifier}"
        is_removal_committed = not whole_word.search(store.head.read(path) or b"")
        if is_removal_committed:
            commit = find_last_commit_changing(store.repository, f"{statement.commit}..HEAD", path, identifier)
            if commit:
                message += f": {commit[:8]} took it out"
        yield warning_at(statement.place, "missing-name", message)


def _find_file_containing(snapshot: Snapshot, paths: Sequence[str], pattern: re.Pattern[bytes]) -> str | None:
    for path in paths:
        data = snapshot.read(path) or b""
        if pattern.search(data[:_MAX_SEARCHED_BYTES]):
            return path
    return None
