"""Walking the history: commits, their trailers, and the versions of some files."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitmemory.core.base.author import Author, Signature, author_of
from gitmemory.core.base.globs import as_pathspecs
from gitmemory.core.base.names import RUN_TRAILER
from gitmemory.core.base.root import Root
from gitmemory.core.git.children import run_child
from gitmemory.core.git.repository import THRIFTY, WITH_PATTERNS, Repository, complaint, lines

_SOUND_DATE = re.compile(r"(?!9999)\d{4}-\d\d-\d\dT[\d:]{8}(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)")
_SSH_SIGNATURE = re.compile(r"(?m)^gpgsig\S* -----BEGIN SSH SIGNATURE-----")
_LAST_SECOND = 2**35  # in the year 3058


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    date: str  # the author's, in ISO 8601
    author: str
    committed: int  # in seconds since 1970
    message: str

    @property
    def made_by(self) -> Author:
        return author_of(self.message)


def commits(repository: Repository, *arguments: str, messages: bool = True, stdin: bytes = b"") -> list[Commit]:
    """What `git rev-list` lists for these arguments, in its order."""
    layout = "--format=%P%x00%aI%x00%an%x00%ct%x00" + ("%B" if messages else "") + "%x00"
    listing = repository.git("rev-list", "--encoding=UTF-8", layout, *arguments, stdin=stdin)
    fields = iter(os.fsencode(listing).decode(errors="replace").split("\0"))
    found = []
    for opening, date, author, committed, message in zip(*[fields] * 5, strict=False):
        _, commit, *parents = opening.split()
        seconds = int(committed) if committed.isdecimal() and int(committed) < _LAST_SECOND else 0
        date = date.replace("Z", "+00:00") if _SOUND_DATE.fullmatch(date) else _as_date(seconds)
        found.append(Commit(commit, tuple(parents), date, author, seconds, message))
    return found


def commits_named(repository: Repository, ids: Iterable[str]) -> list[Commit]:
    """These commits alone, newest first."""
    listed = lines(sorted(ids))
    return commits(repository, "--no-walk", "--stdin", stdin=listed) if listed else []


def run_of(commit: Commit) -> str | None:
    """Return the id of the run that made a commit."""
    return commit.made_by.run or None


def last_commit_by(repository: Repository, run: str, tip: str) -> Commit | None:
    """Return the newest commit in the history of `tip` that names this run as its author."""
    return next(iter(commits(repository, "-1", "-F", f"--grep={RUN_TRAILER}: {run}", tip, "--")), None)


def is_of_root(commit: Commit, root: Root) -> bool:
    """Return False for a commit that the agent of another root made."""
    author = commit.made_by
    return not author.is_agent or author.root == " ".join(root.folder.split())


def _as_date(seconds: int) -> str:
    """Git takes any number for a date, such as milliseconds. The committer's stands in for one that is no date."""
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(seconds))


def touching(repository: Repository, selection: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The selected commits that changed any of these paths, newest first."""
    return repository.git("rev-list", "--full-history", "--simplify-merges", *selection, "--", *paths).split()


def blobs_under(repository: Repository, tip: str, folder: str) -> dict[str, str]:
    """The last blob of each path that the folder ever held."""
    listing = repository.git("rev-list", "--objects", "--full-history", tip, "--", folder)
    return {path: blob for blob, _, path in (line.partition(" ") for line in reversed(listing.split("\n")))}


def first_parents(repository: Repository, tip: str) -> Iterator[str]:
    """`tip` and its first parents, fetched in growing batches, since callers mostly stop early."""
    yield tip
    size = 32
    while batch := repository.git("rev-list", "--first-parent", f"--max-count={size}", tip, "--").split()[1:]:
        yield from batch
        tip, size = batch[-1], size * 16


def blob_changes(repository: Repository, walk: Iterable[Commit], paths: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each commit, the blob that it gives each of these paths, against its first parent. "" is a deletion."""
    pairs = "".join(f"{' '.join((commit.id, *commit.parents[:1]))}\n" for commit in walk).encode()
    options = ("--stdin", "-r", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    fields = iter(
        repository.git(*THRIFTY, "diff-tree", *options, "--", *paths, stdin=pairs).split("\0") if paths else ()
    )
    changes: dict[str, dict[str, str]] = {}
    current: dict[str, str] = {}
    for field in fields:
        if field.startswith(":"):
            _, mode, _, blob, _ = field.split()
            current[next(fields)] = blob if mode.startswith("100") else ""
        elif field:
            current = changes[field] = {}
    return changes


def blob_edits(repository: Repository, ids: Iterable[str], globs: Sequence[str]) -> dict[str, dict[str, list[str]]]:
    """For each commit, the paths that fit and are unlike every parent's: the blob in each parent, and then its own."""
    options = ("--stdin", "-r", "--root", "-c", "--raw", "-z", "--no-renames", "--no-abbrev")
    paths = as_pathspecs(globs)
    listing = repository.git(*THRIFTY, "diff-tree", *options, "--", *paths, stdin=lines(ids), env=WITH_PATTERNS)
    fields = iter(listing.split("\0"))
    edits: dict[str, dict[str, list[str]]] = {}
    current: dict[str, list[str]] = {}
    for field in fields:
        if field.startswith(":"):
            *words, _ = field.lstrip(":").split()
            sides = zip(words[: len(words) // 2], words[len(words) // 2 :], strict=True)
            current[next(fields)] = [blob if mode.startswith("100") else "" for mode, blob in sides]
        elif field:
            current = edits[field] = {}
    return edits


def former_name(repository: Repository, parent: str, commit: str | None, path: str) -> str | None:
    """Return the parent's path that the commit renamed to `path`, if it did. With no commit, ask of the index."""
    command = ["diff-tree", "-r", parent, commit] if commit else ["diff-index", "--cached", parent]
    changes = _name_statuses(repository, *command, "--diff-filter=RT")
    sources = [names[0] for _, *names in changes if names[1:] == [path]]
    retyped = {names[0] for status, *names in changes if status == "T"}
    if retyped and not sources:  # git sees that a file left its place to a link only if it breaks the two apart
        changes = _name_statuses(repository, *command, "--diff-filter=RC", "--break-rewrites")
        sources = [old for _, old, new in changes if new == path and old in retyped]
    return sources[0] if sources else None


def _name_statuses(repository: Repository, *command: str) -> list[list[str]]:
    """Return each change that a diff command lists: its status and its path or, for a rename or a copy, both paths."""
    listing = repository.maybe(*command, "-z", "--name-status", "--find-renames=30%", "--") or ""
    fields = iter(listing.split("\0")[:-1])
    changes = []
    for status in fields:
        path_count = 2 if status.startswith(("R", "C")) else 1
        changes.append([status, *islice(fields, path_count)])
    return changes


def with_trailers(subject: str, values: dict[str, str]) -> str:
    """A commit message. Text is folded to one line, so that it cannot start a trailer of its own."""
    rows = [f"{key}: {' '.join(value.split())}" for key, value in values.items() if value]
    return "\n".join([" ".join(subject.split()), "", *rows]).rstrip() + "\n"


def add_trailers(repository: Repository, message_file: str, values: dict[str, str]) -> None:
    wanted = [f"--trailer={key}: {' '.join(value.split())}" for key, value in values.items() if value]
    repository.git("interpret-trailers", "--in-place", "--if-exists=replace", *wanted, message_file)


def signature_of(repository: Repository, commit: str, keys: Sequence[str]) -> Signature:
    if is_signed_by(repository, commit, keys):
        return Signature(True)
    headers = repository.git("cat-file", "commit", commit).partition("\n\n")[0]
    return Signature(False, verifier_trouble(repository) if _SSH_SIGNATURE.search(headers) else "")


def verifier_trouble(repository: Repository) -> str:
    """Why this machine cannot check an SSH signature, or "". Git fails alike for that and for a bad signature."""
    version = re.findall(r"\d+", repository.git("version"))[:2]
    if [*map(int, version)] < [2, 34]:
        return f"git {'.'.join(version)} is older than 2.34"
    try:
        done = run_child(["ssh-keygen", "-Y", "find-principals"])
    except OSError:
        return "no ssh-keygen on PATH can be run"
    if b"find-principals" in done.stderr:  # one that has this verb names it, in asking for its arguments
        return ""
    return f"ssh-keygen is broken, or older than OpenSSH 8.2 ({complaint(done)})"


def is_signed_by(repository: Repository, commit: str, keys: Sequence[str]) -> bool:
    """Whether the commit is proven to carry an SSH signature by one of these keys. No other kind of signature counts.

    It is also false where that cannot be checked, which `signature_of` tells apart.
    """
    import tempfile

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as signers:
        signers.write("".join(f'owner namespaces="git" {key}\n' for key in keys))
        signers.flush()
        settings = {
            "gpg.ssh.allowedSignersFile": signers.name,
            "gpg.ssh.program": "ssh-keygen",
            "gpg.openpgp.program": os.devnull,
            "gpg.x509.program": os.devnull,
            "gpg.minTrustLevel": "fully",
        }
        options = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
        return repository.maybe(*options, "verify-commit", commit) is not None
