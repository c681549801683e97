"""The gate: the check on everything that a run pushes or sends.

It looks for secrets, credential files, oversized files and unpushed submodule commits. It only returns objections,
and never changes a file. The project's own pre-commit hooks are run separately, by project_hooks.py.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from gitmemory.agent.runs.known_secrets import create_run_scanner
from gitmemory.core.base.model import only_errors
from gitmemory.core.check.leaks import (
    COMMIT_MESSAGE_PATH,
    MAX_SCANNED_FILE_BYTES,
    LeakFinder,
    changed_files,
    files_published_by_owner,
    secret_level,
)
from gitmemory.core.check.waivers import commits_waived_by_owner
from gitmemory.core.git.commits import Commit, get_run_id
from gitmemory.core.git.content import (
    LFS_FILTER,
    find_lfs_file,
    is_pushed,
    open_submodule,
    read_blob_sizes,
    read_filter_names,
    submodule_paths,
)
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.git.trees import SUBMODULE_MODE, BlobsByPath, Trees
from gitmemory.core.rules.content import secret
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.credential_files import describe_credential_file
from gitmemory.runner.git_objects import files_changed_by, is_regular_file

_TOO_LARGE = f"is over {MAX_SCANNED_FILE_BYTES // 1_000_000} MB"


class Gate:
    """Checks files and commits before they are published.

    An objection to a file is worded to follow the file's name, as in "fails in its git filter". The empty string
    means that there is no objection.
    """

    def __init__(self, store: Store, start_commit: str) -> None:
        """`start_commit` is the commit that the run started from."""
        self._start_snapshot = store.snapshot_at(start_commit or None)
        self._store = store
        self._repository = store.repository
        self._trees = Trees(store.objects)
        self._leaks = LeakFinder(store, create_run_scanner(store))

    def mask(self, text: str, known: str = "") -> str:
        """Return the text with its secrets masked, except for those that also occur in the text `known`."""
        return self._leaks.scan.mask(text, known)

    def scans_for_secrets(self, parent: CommitSnapshot) -> bool:
        """Return whether a commit on top of `parent` is scanned for secrets.

        The config from the start of the run counts too, so that a run cannot turn off the scan for itself.
        """
        for snapshot in (parent, self._start_snapshot):
            if secret.level_in(self._store.last_valid_config(snapshot)) != "off":
                return True
        return False

    def check_files_on_disk(self, paths: Sequence[str], head: CommitSnapshot) -> dict[str, str]:
        """Return an objection for each of these work tree files that may not be committed."""
        filtered_paths = read_filter_names(self._repository, paths)
        objections = {}
        for path in paths:
            if objection := self._check_file_on_disk(path, path in filtered_paths, head):
                objections[path] = objection
        return objections

    def check_files(self, files: BlobsByPath, parents: Sequence[str]) -> dict[str, str]:
        """Return an objection for each of these file versions that may not be committed on top of `parents`."""
        parent_snapshots = [self._store.snapshot_at(parent or None) for parent in parents or [""]]
        sizes = read_blob_sizes(self._repository, [blob.id for blob in files.values() if is_regular_file(blob)])
        objections = {}
        for path, blob in files.items():
            if blob.mode == SUBMODULE_MODE:
                objections[path] = self._check_submodule(path, blob.id)
            elif sizes.get(blob.id, 0) > MAX_SCANNED_FILE_BYTES:
                objections[path] = _TOO_LARGE
            elif blob.id in sizes:
                objections[path] = self._check_content(path, self._trees.read(blob), parent_snapshots)
        return {path: objection for path, objection in objections.items() if objection}

    def check_commit(self, commit: Commit) -> str:
        """Return why a commit that was made during a run may not be published, or "" if it may."""
        files = files_changed_by(self._trees, commit)
        allowed_paths = files_published_by_owner(self._store, commit)
        for path, objection in self.check_files(files, commit.parents).items():
            if path not in allowed_paths:
                return f"{path} {objection}"

        if self._scans_commit(commit) and (leaks := self._leaks.find_in_message(commit.message)):
            return f"its message contains {leaks[0].kind}"
        return ""

    def find_secrets(self, commit: Commit) -> list[str]:
        """Return where a commit adds secrets: a list of paths, which may also include the words "its message"."""
        if not self._scans_commit(commit):
            return []
        allowed_paths = files_published_by_owner(self._store, commit)
        locations = []
        for finding in only_errors(self._leaks.find_in_commit(commit)):
            if finding.path not in allowed_paths:
                locations.append("its message" if finding.path == COMMIT_MESSAGE_PATH else finding.path)
        return list(dict.fromkeys(locations))

    def check_push(self, outgoing: Sequence[Commit]) -> str:
        """Return why these commits may not be pushed, or "" if they may.

        This last check also covers the owner's commits, and commits that an earlier run could not push. Only a secret
        stops a commit by the owner. The owner can exempt any commit with a waiver trailer.
        """
        waived = commits_waived_by_owner(self._store, outgoing)
        for commit in outgoing:
            if commit.id in self._repository.shallow_commits() or commit.id in waived:
                continue
            if locations := self.find_secrets(commit):
                return f"{commit.id[:8]} has a secret in {locations[0]}"
            if get_run_id(commit) and (large_files := self._find_large_files(commit)):
                return f"in {commit.id[:8]}, {large_files[0]} {_TOO_LARGE}"
        return ""

    def _scans_commit(self, commit: Commit) -> bool:
        if secret_level(self._store, commit) != "off":
            return True
        return bool(get_run_id(commit)) and self.scans_for_secrets(self._start_snapshot)

    def _find_large_files(self, commit: Commit) -> list[str]:
        snapshot = self._store.snapshot_at(commit.id)
        parents = [self._store.snapshot_at(parent) for parent in commit.parents]
        blob_ids = {}
        for path in changed_files(snapshot, parents):
            _mode, blob_ids[path] = snapshot.entry(path)
        sizes = read_blob_sizes(self._repository, blob_ids.values())
        return [path for path, blob_id in blob_ids.items() if sizes.get(blob_id, 0) > MAX_SCANNED_FILE_BYTES]

    def _check_file_on_disk(self, path: str, has_git_filter: bool, head: CommitSnapshot) -> str:
        committed_mode, _blob_id = head.entry(path)
        if committed_mode == SUBMODULE_MODE and (submodule := open_submodule(self._repository, path)):
            return self._check_submodule(path, submodule.head() or "")

        file = self._repository.top / path
        if file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
            return ""
        if file.stat().st_size > MAX_SCANNED_FILE_BYTES:
            return _TOO_LARGE
        if not has_git_filter:
            return self._check_content(path, file.read_bytes(), [head])

        # What gets published is the filter's output, which may be encrypted.
        blob_id = self._repository.git_or_none("hash-object", "-w", "--", path)
        if not blob_id:
            return "fails in its git filter"
        return self._check_content(path, self._store.objects.read(blob_id), [head])

    def _check_content(self, path: str, content: bytes, parents: Sequence[CommitSnapshot]) -> str:
        """Return any objection to a file's content, which is given as git stores it."""
        lfs_object = find_lfs_file(self._repository, content)
        if lfs_object and lfs_object.stat().st_size > MAX_SCANNED_FILE_BYTES:
            return _TOO_LARGE
        if not self.scans_for_secrets(parents[0]):
            return ""

        is_prose = self._store.layout_of(parents[0]).role_of(path) is not None
        leak = next(self._leaks.find_in_file(path, content, parents, is_prose), None)
        if leak:
            return f"contains {leak.kind} on line {leak.line}"

        # A credential file is meant to be there if the owner has already committed it, or encrypts it.
        if any(parent.is_file(path) for parent in parents):
            return ""
        kind = describe_credential_file(path, content)
        if kind and not self._is_encrypted(path):
            return f"is {kind}"
        return ""

    def _is_encrypted(self, path: str) -> bool:
        """Return whether the file has a git filter other than LFS. Any such filter is assumed to encrypt."""
        filters = read_filter_names(self._repository, [path])
        return path in filters and filters[path] != LFS_FILTER

    def _check_submodule(self, path: str, commit: str) -> str:
        if path not in submodule_paths(self._repository):
            return "is a nested git repository, not a submodule"
        submodule = open_submodule(self._repository, path)
        if submodule and is_pushed(submodule, commit):
            return ""
        return "points at a submodule commit that is not pushed"
