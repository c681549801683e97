"""The secrets that a change brings into git, in any file. The hooks, `audit` and a run's gate all ask here."""

from __future__ import annotations

import hashlib
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from gitmemory.core.base.config import Config
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import PUBLISH_TRAILER
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.content import LFS, filters_of, lfs_file
from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.levels import settled
from gitmemory.core.store.store import Store
from gitmemory.core.text.decoding import text_of
from gitmemory.core.text.secrets.scan import FILTERED, Leak, Scan
from gitmemory.core.text.secrets.tokens import may_span_lines
from gitmemory.core.text.trailers import trailers

LARGEST_FILE = 50_000_000  # bytes; GitHub warns of a larger one, and refuses one of twice the size
MESSAGE = "(commit message)"  # stands in a finding's path
_MOST_LISTED = 20  # secrets in one file
_AROUND = 2  # lines; a label may stand above or below its secret
_REVOKE = "revoke it, and take it out of the commits that are not pushed yet. If it is no secret, waive the commit."


class Leaks:
    """Only what is new counts. A secret that a parent holds anywhere is an earlier commit's fault."""

    def __init__(self, store: Store, scan: Scan) -> None:
        self._store, self._repository, self.scan = store, store.repository, scan
        self._scanned: dict[tuple[str, bytes, bool, bool], list[Leak]] = {}

    def in_file(self, path: str, data: bytes, parents: Sequence[Committed], is_prose: bool = False) -> Iterator[Leak]:
        """`data` is as git stores it."""
        if (uploaded := lfs_file(self._repository, data)) and uploaded.stat().st_size <= LARGEST_FILE:
            data = uploaded.read_bytes()
        is_filtered = False
        if self._all_in(path, data, is_prose, is_filtered):
            is_filtered = filters_of(self._repository, [path]).get(path, LFS) != LFS
        if not (leaks := self._all_in(path, data, is_prose, is_filtered)):
            return
        olds = [parent.stored(path) or b"" for parent in parents]
        known = {leak.value for old in olds for leak in self._all_in(path, old, is_prose, is_filtered)}
        for leak in leaks:
            if leak.value not in known and not any(self._holds(parent, leak.value) for parent in parents):
                yield leak
            known.add(leak.value)

    def in_message(self, message: str) -> list[Leak]:
        return self._all_in(MESSAGE, message.encode(errors="replace"), is_prose=True, is_filtered=False)

    def in_commit(self, commit: Commit) -> list[Finding]:
        store = self._store
        after, parents = store.at(commit.id), [store.at(parent) for parent in commit.parents]
        found = _findings(MESSAGE, self.in_message(commit.message), _REVOKE)
        for path in changed_files(after, parents):
            if store.objects.size(after.entry(path)[1]) > LARGEST_FILE:
                told = f"this file is over {LARGEST_FILE:,} bytes, so it was not scanned for secrets"
                found.append(Finding(secret.name, "warning", path, 1, 1, told, "keep large files out of git."))
            elif self.may_gain_one(path, data := after.stored(path) or b"", parents):
                is_prose = store.layout_of(after).role_of(path) is not None
                found += _findings(path, self.in_file(path, data, parents, is_prose), _REVOKE)
        return [replace(finding, commit=commit.id) for finding in found]

    def may_gain_one(self, path: str, data: bytes, parents: Sequence[Committed]) -> bool:
        """A first look, at a file's new lines and their neighbours.

        It is taken where speed counts: before a commit, and for Markdown, of which a history has many versions.
        """
        is_hurried = self.scan.skips_plain_text or path.endswith(".md")
        if not (parents and is_hurried) or b"\0" in data or may_span_lines(text := text_of(data)):
            return True
        lines, known = text.split("\n"), {*text_of(parents[0].stored(path) or b"").split("\n")}
        new = [at for at, line in enumerate(lines) if line not in known]
        near = sorted({at + offset for at in new for offset in range(-_AROUND, _AROUND + 1)} & {*range(len(lines))})
        excerpt = "\n".join(lines[at] for at in near)
        return bool(lfs_file(self._repository, data)) or self.scan.may_find_in(excerpt)

    def _all_in(self, path: str, data: bytes, is_prose: bool, is_filtered: bool) -> list[Leak]:
        key = (path, hashlib.sha256(data).digest(), is_prose, is_filtered)
        if key not in self._scanned:
            self._scanned[key] = self.scan.leaks_in(path, data, is_prose, is_filtered) if data else []
        return self._scanned[key]

    def _holds(self, parent: Committed, value: str) -> bool:
        """Whether the parent already has this secret. A private key is looked for by its longest line."""
        line = max(value.splitlines(), key=len).encode(errors="replace")
        search = ("grep", "--quiet", "--fixed-strings", "--no-textconv", "-f", "-")
        return parent.commit is not None and not self._repository.attempt(*search, parent.commit, stdin=line).returncode


def in_pending(store: Store, after: Snapshot, parents: Sequence[Committed], message: str) -> list[Finding]:
    """Return the secrets that committing `after` would bring in, in any file and in the message."""
    scan = Leaks(store, FILTERED)
    layout = store.layout_of(store.head)
    found = _findings(MESSAGE, scan.in_message(message), "leave it out.")
    for path in changed_files(after, parents):
        data = after.stored(path) or b""
        if not scan.may_gain_one(path, data, parents):
            continue
        leaks = scan.in_file(path, data, parents, is_prose=layout.role_of(path) is not None)
        mend = (
            f"take it out, or leave the file out with `git reset -- {shlex.quote(path)}`. "
            f"If it is no secret, the owner can commit the file with `gitmemory publish {shlex.quote(path)}`."
        )
        found += _findings(path, leaks, mend)
    return found


def changed_files(after: Snapshot, parents: Sequence[Committed]) -> list[str]:
    """The regular files that differ from every parent's."""
    changed = after.changed_from(parents[0] if parents else None)
    for other in parents[1:]:
        changed = sorted({*changed} & {*after.changed_from(other)})
    return [path for path in changed if after.is_file(path)]


def with_leaks(findings: Sequence[Finding], leaks: Sequence[Finding], config: Config) -> list[Finding]:
    """The rules' findings, and the leaks that they did not find. No excerpt shows a line that has one."""
    told = {(finding.path, finding.line) for finding in findings if finding.rule == secret.name}
    fresh = [finding for finding in leaks if (finding.path, finding.line) not in told]
    lines = {(finding.path, finding.line) for finding in fresh}
    others = [
        replace(finding, excerpt="") if (finding.path, finding.line) in lines else finding for finding in findings
    ]
    return others + [settled(finding, secret, config) for finding in fresh]


def config_for_secrets(store: Store, commit: Commit) -> Config:
    """Return the parent's config. The adopting commit brings its own, and an earlier one gets the defaults."""
    return store.judging_config(commit) or Config()


def secret_level(store: Store, commit: Commit) -> str:
    return secret.level_in(config_for_secrets(store, commit))


def published_by_owner(store: Store, commit: Commit) -> list[str]:
    """The files that the owner has vouched for in this commit, with `gitmemory publish`."""
    if not (paths := trailers(commit.message, PUBLISH_TRAILER)) or commit.made_by.is_agent:
        return []
    keys = store.sound_config(store.at(commit.parents[0])).owner_keys if commit.parents else ()
    if keys and not store.signature_of(commit, keys).is_owners:
        return []
    changed = store.at(commit.id).changed_from(store.at(commit.parents[0] if commit.parents else None))
    return [path for path in changed if " ".join(path.split()).encode(errors="replace").decode() in paths]


def _findings(path: str, leaks: Iterable[Leak], mend: str) -> list[Finding]:
    return [
        Finding(secret.name, "error", path, leak.line, leak.column, f"this is {leak.kind}", mend)
        for leak in islice(leaks, _MOST_LISTED)
    ]
