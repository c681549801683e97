"""The one gate before all that a run pushes or sends. It says what may not pass, and changes no file."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gitmemory.agent.runs.known_secrets import scan_for_run
from gitmemory.core.base.model import errors_in
from gitmemory.core.check.leaks import LARGEST_FILE, MESSAGE, Leaks, changed_files, published_by_owner, secret_level
from gitmemory.core.check.waivers import waived_by_owner
from gitmemory.core.git.commits import Commit, run_of
from gitmemory.core.git.content import LFS, filters_of, is_pushed, lfs_file, sizes_of, submodule_at, submodule_paths
from gitmemory.core.git.snapshots import Committed
from gitmemory.core.git.trees import SUBMODULE, Files, Trees
from gitmemory.core.rules.content import secret
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.credential_files import credential_kind

_TOO_LARGE = f"is over {LARGEST_FILE // 1_000_000} MB"


class Gate:
    """Each objection completes a sentence that starts with the file's name. The project's own hooks are asked apart."""

    def __init__(self, store: Store, start: str) -> None:
        """`start` is the commit that the run started from. No config of the run's own can turn the scan off."""
        self._start = store.at(start or None)
        self._store, self._repository, self._trees = store, store.repository, Trees(store.objects)
        self._leaks = Leaks(store, scan_for_run(store))

    def mask(self, text: str, known: str = "") -> str:
        """Mask the secrets in a text of our own. A secret that `known` holds too is not new, and stays."""
        return self._leaks.scan.mask(text, known)

    def seeks_secrets(self, parent: Committed) -> bool:
        return any(secret.level_in(self._store.sound_config(snapshot)) != "off" for snapshot in (parent, self._start))

    def objections_on_disk(self, paths: Sequence[str], head: Committed) -> dict[str, str]:
        """Why each of these files may not be committed as the work tree has it."""
        filters = filters_of(self._repository, paths)
        reasons = {path: self._objection_on_disk(path, path in filters, head) for path in paths}
        return {path: why for path, why in reasons.items() if why}

    def objections_to_files(self, files: Files, parents: Sequence[str]) -> dict[str, str]:
        """Why each of these paths may not be committed with this version."""
        olds, reasons = [self._store.at(each or None) for each in parents or [""]], {}
        sizes = sizes_of(self._repository, [blob.id for blob in files.values() if blob.mode.startswith("100")])
        for path, blob in files.items():
            if blob.mode == SUBMODULE:
                reasons[path] = self._objection_to_submodule(path, blob.id)
            elif sizes.get(blob.id, 0) > LARGEST_FILE:
                reasons[path] = _TOO_LARGE
            elif blob.id in sizes:
                reasons[path] = self._objection(path, self._trees.read(blob), olds)
        return {path: why for path, why in reasons.items() if why}

    def objection_to(self, commit: Commit) -> str:
        """Why a commit that was made during a run may not be published, as a whole sentence; or ""."""
        sides = [self._trees.changes(parent, commit.id) for parent in commit.parents or [""]]
        vouched = published_by_owner(self._store, commit)
        own = {path: blob for path, blob in sides[0].items() if all(path in side for side in sides)}
        for path, why in self.objections_to_files(own, commit.parents).items():
            if path not in vouched:
                return f"{path} {why}"
        if self._seeks_in(commit) and (leaks := self._leaks.in_message(commit.message)):
            return f"its message holds {leaks[0].kind}"
        return ""

    def secrets_in(self, commit: Commit) -> list[str]:
        """Where the commit brings one in."""
        if not self._seeks_in(commit):
            return []
        vouched = published_by_owner(self._store, commit)
        found = [finding for finding in errors_in(self._leaks.in_commit(commit)) if finding.path not in vouched]
        return [*dict.fromkeys("its message" if finding.path == MESSAGE else finding.path for finding in found)]

    def objection_to_push(self, outgoing: Sequence[Commit]) -> str:
        """The last look, which also covers the owner's commits and those that an earlier run could not push.

        Only a secret stops one of the owner's, and a waiver of theirs settles any.
        """
        waived = waived_by_owner(self._store, outgoing)
        for commit in outgoing:
            if commit.id in self._repository.shallow_commits() or commit.id in waived:
                continue
            if places := self.secrets_in(commit):
                return f"{commit.id[:8]} has a secret in {places[0]}"
            if run_of(commit) and (large := self._large_files(commit)):
                return f"in {commit.id[:8]}, {large[0]} {_TOO_LARGE}"
        return ""

    def _seeks_in(self, commit: Commit) -> bool:
        return secret_level(self._store, commit) != "off" or (bool(run_of(commit)) and self.seeks_secrets(self._start))

    def _large_files(self, commit: Commit) -> list[str]:
        after = self._store.at(commit.id)
        blobs = {path: after.entry(path)[1] for path in changed_files(after, [*map(self._store.at, commit.parents)])}
        sizes = sizes_of(self._repository, blobs.values())
        return [path for path, blob in blobs.items() if sizes.get(blob, 0) > LARGEST_FILE]

    def _objection_on_disk(self, path: str, is_filtered: bool, head: Committed) -> str:
        place = self._repository.top / path
        if head.entry(path)[0] == SUBMODULE and (submodule := submodule_at(self._repository, path)):
            return self._objection_to_submodule(path, submodule.head() or "")
        if place.is_symlink() or not place.is_file() or not os.access(place, os.R_OK):
            return ""
        if place.stat().st_size > LARGEST_FILE:
            return _TOO_LARGE
        if not is_filtered:
            return self._objection(path, place.read_bytes(), [head])
        stored = self._repository.maybe("hash-object", "-w", "--", path)
        if stored:
            return self._objection(path, self._store.objects.read(stored), [head])
        return "fails in its git filter"

    def _objection(self, path: str, data: bytes, parents: Sequence[Committed]) -> str:
        """`data` is as git stores it. A credential that the owner has committed, or encrypts, is meant to be there."""
        uploaded = lfs_file(self._repository, data)
        if uploaded and uploaded.stat().st_size > LARGEST_FILE:
            return _TOO_LARGE
        if not self.seeks_secrets(parents[0]):
            return ""
        is_prose = self._store.layout_of(parents[0]).role_of(path) is not None
        if leak := next(self._leaks.in_file(path, data, parents, is_prose), None):
            return f"holds {leak.kind} on line {leak.line}"
        kind = "" if any(snapshot.is_file(path) for snapshot in parents) else credential_kind(path, data)
        if kind and filters_of(self._repository, [path]).get(path, LFS) == LFS:
            return f"is {kind}"
        return ""

    def _objection_to_submodule(self, path: str, commit: str) -> str:
        if path not in submodule_paths(self._repository):
            return "is a repository of its own, and no submodule"
        submodule = submodule_at(self._repository, path)
        if submodule and is_pushed(submodule, commit):
            return ""
        return "points at a submodule commit that is not pushed"
