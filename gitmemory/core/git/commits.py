"""Read commits from git: their metadata, their trailers, their signatures and the files that they changed."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmemory.core.base.author import Author, Signature, author_from_message
from gitmemory.core.base.globs import globs_to_pathspecs
from gitmemory.core.base.names import RUN_TRAILER
from gitmemory.core.base.root import Root
from gitmemory.core.git.children import run_child
from gitmemory.core.git.modes import REGULAR_FILE_PREFIX
from gitmemory.core.git.repository import ALLOW_WILDCARDS, Repository, encode_lines, extract_error_line, split_nul

# Matches "2026-03-02T09:00:00+01:00" and "2026-03-02T09:00:00Z", in any year before 9999.
_VALID_DATE = re.compile(r"(?!9999)\d{4}-\d\d-\d\dT[\d:]{8}(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)")
# Matches the header "gpgsig -----BEGIN SSH SIGNATURE-----" of a commit object.
_SSH_SIGNATURE_HEADER = re.compile(r"(?m)^gpgsig\S* -----BEGIN SSH SIGNATURE-----")

_MAX_TIMESTAMP = 2**35  # in the year 3058
_FIELDS_PER_COMMIT = 5  # in the output that `list_commits` asks for
_FIRST_BATCH_SIZE = 32
_BATCH_GROWTH_FACTOR = 16
_MIN_GIT_FOR_SSH_SIGNATURES = (2, 34)

# Reading commits in order needs little of this cache, so a lower limit saves memory.
_SMALL_DELTA_CACHE = ("-c", "core.deltaBaseCacheLimit=32m")
# Without this, git writes to our pipe once for each commit. It is not set for all commands, as hooks would inherit it.
_BUFFERED_OUTPUT = {"GIT_FLUSH": "0"}


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    date: str  # the author date, in ISO 8601
    author: str  # the author's name
    commit_time: int  # the commit time, in seconds since 1970
    message: str

    @property
    def made_by(self) -> Author:
        """The owner or the agent's run that made this commit, according to its trailers."""
        return author_from_message(self.message)


# Listing commits


def list_commits(
    repository: Repository,
    *arguments: str,
    messages: bool = True,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> list[Commit]:
    """Return the commits that `git rev-list ARGUMENTS` lists, in its order. The messages can be left out for speed."""
    message_format = "%B" if messages else ""
    format_option = f"--format=%P%x00%aI%x00%an%x00%ct%x00{message_format}%x00"
    output = repository.git(
        "rev-list", "--encoding=UTF-8", format_option, *arguments, stdin=stdin, env={**_BUFFERED_OUTPUT, **(env or {})}
    )
    fields = os.fsencode(output).decode(errors="replace").split("\0")
    commit_count = len(fields) // _FIELDS_PER_COMMIT

    result = []
    for index in range(commit_count):
        start = index * _FIELDS_PER_COMMIT
        header, author_date, author, commit_time, message = fields[start : start + _FIELDS_PER_COMMIT]
        _, commit_id, *parents = header.split()  # the header is "commit ID\nPARENT PARENT..."

        # Git accepts any number as a date, such as a time in milliseconds, so either date may be invalid.
        is_valid_time = commit_time.isdecimal() and int(commit_time) < _MAX_TIMESTAMP
        timestamp = int(commit_time) if is_valid_time else 0
        if _VALID_DATE.fullmatch(author_date):
            author_date = author_date.replace("Z", "+00:00")
        else:
            author_date = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(timestamp))

        result.append(Commit(commit_id, tuple(parents), author_date, author, timestamp, message))
    return result


def read_commits(repository: Repository, ids: Iterable[str]) -> list[Commit]:
    """Return the commits with these ids, without their ancestors, newest first."""
    sorted_ids = sorted(ids)
    if not sorted_ids:
        return []
    return list_commits(repository, "--no-walk", "--stdin", stdin=encode_lines(sorted_ids))


def commits_touching(repository: Repository, revisions: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Return the ids of the commits in `git rev-list REVISIONS` that changed any of these paths, newest first."""
    return repository.git("rev-list", "--full-history", "--simplify-merges", *revisions, "--", *paths).split()


def iter_first_parents(repository: Repository, tip: str) -> Iterator[str]:
    """Yield `tip` and then its first-parent history. Most callers stop early, so it is read in growing batches."""
    yield tip

    batch_size = _FIRST_BATCH_SIZE
    while True:
        output = repository.git("rev-list", "--first-parent", f"--max-count={batch_size}", tip, "--")
        ancestors = output.split()[1:]  # the first commit is `tip` itself
        if not ancestors:
            return
        yield from ancestors
        tip = ancestors[-1]
        batch_size *= _BATCH_GROWTH_FACTOR


# Commits made by an agent's run


def get_run_id(commit: Commit) -> str | None:
    """Return the id of the run that made a commit, or None if the owner made it."""
    return commit.made_by.run or None


def find_last_commit_of_run(repository: Repository, run: str, tip: str) -> Commit | None:
    """Return the newest commit in the history of `tip` that this run made."""
    matches = list_commits(repository, "-1", "-F", f"--grep={RUN_TRAILER}: {run}", tip, "--")
    return matches[0] if matches else None


def belongs_to_root(commit: Commit, root: Root) -> bool:
    """Return whether the owner or this memory's agent made a commit, as opposed to the agent of another memory."""
    author = commit.made_by
    return not author.is_agent or author.root == _collapse_whitespace(root.folder)


# The files that commits changed


def encode_with_first_parents(commit_list: Iterable[Commit]) -> bytes:
    """Return the input that makes `git diff-tree --stdin` compare each commit with its first parent only."""
    rows = []
    for commit in commit_list:
        rows.append(f"{commit.id} {commit.parents[0]}" if commit.parents else commit.id)
    return encode_lines(rows)


def read_blob_changes(
    repository: Repository, commit_list: Iterable[Commit], paths: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Return `{commit: {path: new blob}}` for the changes that some commits made to these paths.

    Each commit is compared with its first parent. The blob is "" if the path is no longer a regular file.
    """
    if not paths:
        return {}

    options = ("--stdin", "-r", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    stdin = encode_with_first_parents(commit_list)
    output = repository.git(*_SMALL_DELTA_CACHE, "diff-tree", *options, "--", *paths, stdin=stdin, env=_BUFFERED_OUTPUT)

    # The output is a commit id, followed by a header and a path for each file that the commit changed.
    changes: dict[str, dict[str, str]] = {}
    commit = ""
    fields = iter(split_nul(output))
    for field in fields:
        if field.startswith(":"):
            _old_mode, new_mode, _old_blob, new_blob, _status = field.split()
            path = next(fields)
            changes[commit][path] = _blob_if_regular_file(new_mode, new_blob)
        else:
            commit = field
            changes[commit] = {}
    return changes


def read_blob_edits(
    repository: Repository, ids: Iterable[str], globs: Sequence[str]
) -> dict[str, dict[str, list[str]]]:
    """Return `{commit: {path: [blob in each parent..., blob in the commit]}}` for the paths that match these globs.

    A path is listed only if it differs from every parent. A blob is "" where the path is not a regular file.
    """
    options = ("--stdin", "-r", "--root", "-c", "--raw", "-z", "--no-renames", "--no-abbrev")
    arguments = (*_SMALL_DELTA_CACHE, "diff-tree", *options, "--", *globs_to_pathspecs(globs))
    output = repository.git(*arguments, stdin=encode_lines(ids), env=ALLOW_WILDCARDS | _BUFFERED_OUTPUT)

    # The output is a commit id, followed by a header and a path for each file that the commit changed.
    edits: dict[str, dict[str, list[str]]] = {}
    commit = ""
    fields = iter(split_nul(output))
    for field in fields:
        if field.startswith(":"):
            path = next(fields)
            edits[commit][path] = _blobs_in_header(field)
        else:
            commit = field
            edits[commit] = {}
    return edits


def _blobs_in_header(header: str) -> list[str]:
    """Return the blobs in a header of a combined diff, such as "::MODE MODE MODE BLOB BLOB BLOB STATUS"."""
    *modes_and_blobs, _status = header.lstrip(":").split()
    version_count = len(modes_and_blobs) // 2
    modes = modes_and_blobs[:version_count]
    blobs = modes_and_blobs[version_count:]
    return [_blob_if_regular_file(mode, blob) for mode, blob in zip(modes, blobs, strict=True)]


def _blob_if_regular_file(mode: str, blob: str) -> str:
    return blob if mode.startswith(REGULAR_FILE_PREFIX) else ""


class _PathChange(NamedTuple):
    """One row of `git diff --name-status`."""

    status: str
    path: str
    new_path: str | None  # set only for a rename or a copy


def select_possible_renames(repository: Repository, commit_list: Sequence[Commit]) -> list[Commit]:
    """Return the commits in which `find_former_path` can find anything: those that delete a file or change its type."""
    if not commit_list:
        return []
    options = ("--stdin", "-r", "--no-patch", "--no-renames", "--diff-filter=DT")
    ids = set(repository.git("diff-tree", *options, stdin=encode_with_first_parents(commit_list)).split())
    return [commit for commit in commit_list if commit.id in ids]


def find_former_path(repository: Repository, parent: str, commit: str | None, path: str) -> str | None:
    """If a commit renamed a file to `path`, return the file's path in the parent. A commit of None means the index."""
    command = ["diff-tree", "-r", parent, commit] if commit else ["diff-index", "--cached", parent]
    changes = _list_path_changes(repository, *command, "--diff-filter=RT")
    for change in changes:
        if change.new_path == path:
            return change.path

    # If a file was moved and a link was left in its place, git reports a change of type (T). It detects the move only
    # with --break-rewrites.
    retyped_paths = {change.path for change in changes if change.status == "T"}
    if retyped_paths:
        for change in _list_path_changes(repository, *command, "--diff-filter=RC", "--break-rewrites"):
            if change.new_path == path and change.path in retyped_paths:
                return change.path
    return None


def _list_path_changes(repository: Repository, *diff_command: str) -> list[_PathChange]:
    output = repository.git_or_none(*diff_command, "-z", "--name-status", "--find-renames=30%", "--") or ""

    changes = []
    fields = iter(split_nul(output))
    for status in fields:
        path = next(fields)
        new_path = next(fields) if status.startswith(("R", "C")) else None
        changes.append(_PathChange(status, path, new_path))
    return changes


# Trailers


def format_commit_message(subject: str, values: dict[str, str]) -> str:
    """Return a commit message with a subject and a trailer for each value that is not empty."""
    message_lines = [_collapse_whitespace(subject), "", *_format_trailers(values)]
    return "\n".join(message_lines).rstrip() + "\n"


def add_trailers(repository: Repository, message_file: str, values: dict[str, str]) -> None:
    """Add a trailer for each value that is not empty to a message file, replacing any trailer with the same key."""
    trailer_options = [f"--trailer={trailer}" for trailer in _format_trailers(values)]
    repository.git("interpret-trailers", "--in-place", "--if-exists=replace", *trailer_options, message_file)


def _format_trailers(values: dict[str, str]) -> list[str]:
    return [f"{key}: {_collapse_whitespace(value)}" for key, value in values.items() if value]


def _collapse_whitespace(text: str) -> str:
    """Put a text on one line, so that it cannot add a trailer of its own to a commit message."""
    return " ".join(text.split())


# Signatures


def check_signature(repository: Repository, commit: str, keys: Sequence[str]) -> Signature:
    """Return whether one of these SSH keys signed a commit and, if this machine cannot check that, why not."""
    if is_signed_by(repository, commit, keys):
        return Signature(is_by_owner=True)

    headers, _, _message = repository.git("cat-file", "commit", commit).partition("\n\n")
    if _SSH_SIGNATURE_HEADER.search(headers):
        return Signature(is_by_owner=False, verification_error=describe_verifier_problem(repository))
    return Signature(is_by_owner=False)


def describe_verifier_problem(repository: Repository) -> str:
    """Return why this machine cannot verify SSH signatures, or "" if it can.

    This needs its own test, because `git verify-commit` fails in the same way for a bad signature.
    """
    major_and_minor = re.findall(r"\d+", repository.git("version"))[:2]
    git_version = tuple(int(number) for number in major_and_minor)
    if git_version < _MIN_GIT_FOR_SSH_SIGNATURES:
        return f"git {'.'.join(major_and_minor)} is older than 2.34"

    try:
        result = run_child(["ssh-keygen", "-Y", "find-principals"])
    except OSError:
        return "no ssh-keygen on PATH can be run"
    # A version that has this subcommand names it when it complains about the missing arguments.
    if b"find-principals" in result.stderr:
        return ""
    return f"ssh-keygen is broken, or older than OpenSSH 8.2 ({extract_error_line(result)})"


def is_signed_by(repository: Repository, commit: str, keys: Sequence[str]) -> bool:
    """Return whether a commit has a valid SSH signature by one of these keys. Other kinds of signature do not count.

    The result is also False if this machine cannot verify signatures. Use `check_signature` to tell the two apart.
    """
    import tempfile

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as signers_file:
        for key in keys:
            signers_file.write(f'owner namespaces="git" {key}\n')
        signers_file.flush()

        settings = (
            *("-c", f"gpg.ssh.allowedSignersFile={signers_file.name}"),
            *("-c", "gpg.ssh.program=ssh-keygen"),
            *("-c", f"gpg.openpgp.program={os.devnull}"),
            *("-c", f"gpg.x509.program={os.devnull}"),
            *("-c", "gpg.minTrustLevel=fully"),
        )
        return repository.git_or_none(*settings, "verify-commit", commit) is not None
