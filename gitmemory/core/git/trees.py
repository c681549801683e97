"""Build, compare and merge git trees.

Trees are edited in a temporary index, so the real index is never changed. Only `Trees.update_work_tree` writes to the
work tree.
"""

from __future__ import annotations

import os
import posixpath
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git import modes
from gitmemory.core.git.commits import Commit, encode_with_first_parents
from gitmemory.core.git.disk import has_linked_parent, move_into_place, remove_file_and_empty_folders
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, encode_nul, extract_error_line, split_nul
from gitmemory.core.git.snapshots import CommitSnapshot

SUBMODULE_MODE = modes.SUBMODULE_MODE  # for callers that compare the mode of a Blob

_DIFF_TREE = ("diff-tree", "-r", "-z", "--no-renames")
_PLAIN_INDEX_OPTIONS = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
_CONFLICT_STATUS = 1  # the exit status of `git merge-recursive` when there are conflicts

# The index has up to three versions, or "stages", of a file with a conflict.
_OUR_STAGE = "2"
_THEIR_STAGE = "3"


class Blob(NamedTuple):
    """The mode and the object id of a file in a tree."""

    mode: str
    id: str

    def __bool__(self) -> bool:
        return bool(self.id)


ABSENT = Blob("", "")  # stands for a file that does not exist; it is the only false Blob
BlobsByPath = Mapping[str, Blob]


class BlobEdit(NamedTuple):
    before: Blob
    after: Blob


class MergedTree(NamedTuple):
    tree: str  # the result, which has our version of each file with a conflict
    conflicts: dict[str, Blob]  # their version of each file with a conflict


class Trees:
    """Operations on trees. Wherever a method takes a tree id, it also accepts a commit id, or "" for the empty tree."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._repository = objects.repository
        self._snapshot_of = lru_cache(maxsize=32)(partial(CommitSnapshot, objects))
        self._raw_diff = lru_cache(maxsize=8)(partial(objects.repository.git, *_DIFF_TREE))  # a tree never changes

    # Reading

    def tree_id(self, commit: str) -> str:
        """Return the id of a commit's tree."""
        if not commit:
            return self._repository.empty_tree
        return self._objects.resolve_id(f"{commit}^{{tree}}")

    def blob_at(self, tree: str, path: str) -> Blob:
        """Return the blob at a path, or ABSENT if there is nothing or a folder there."""
        mode, object_id = self._snapshot_of(tree or None).entry(path)
        if mode == modes.FOLDER_MODE:
            return ABSENT
        return Blob(mode, object_id)

    def blobs_at(self, tree: str, paths: Iterable[str]) -> dict[str, Blob]:
        return {path: self.blob_at(tree, path) for path in paths}

    def read(self, blob: Blob, path: str = "") -> bytes:
        """Return a blob's content, through the filter of `path` if given. Return b"" unless it is a regular file."""
        if not blob.mode.startswith(modes.REGULAR_FILE_PREFIX):
            return b""
        if path:
            return self._objects.read_file(blob.id, path)
        return self._objects.read(blob.id)

    # Comparing

    def diff(self, old: str, new: str) -> dict[str, BlobEdit]:
        """Return the old and the new blob of each path that differs between two trees."""
        old_tree = self.tree_id(old)
        new_tree = self.tree_id(new)
        if old_tree == new_tree:
            return {}
        return dict(_parse_raw_diff(self._raw_diff(old_tree, new_tree)))

    def diff_commits(self, commits: Sequence[Commit]) -> list[tuple[str, BlobEdit]]:
        """Return each path that each commit changed, compared with its first parent, along with the edit."""
        if not commits:
            return []
        options = ("--stdin", "--root", "--no-commit-id")
        output = self._repository.git(*_DIFF_TREE, *options, stdin=encode_with_first_parents(commits))
        return _parse_raw_diff(output)

    def changed_blobs(self, old: str, new: str) -> dict[str, Blob]:
        """Return the new blob of each path that differs between two trees."""
        return {path: edit.after for path, edit in self.diff(old, new).items()}

    def make_patch(self, old: str, new: str, path: str) -> str:
        """Return the change to one file between two trees, as a patch for `apply_patch`."""
        options = ("--patch", "--binary", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color")
        return (
            self._repository.git("diff-tree", "-r", *options, self.tree_id(old), self.tree_id(new), "--", path) + "\n"
        )

    # Building new trees

    def write_blob(self, data: bytes, path: str = "") -> Blob:
        """Write a blob. If the data was read through a filter, pass its `path`, so that it is encoded again."""
        return Blob(modes.FILE_MODE, self._objects.filters.write_blob(path, data))

    def with_files(self, tree: str, files: BlobsByPath) -> str:
        """Return a tree with these files replaced. ABSENT deletes a file."""
        changed_files = {path: blob for path, blob in files.items() if self.blob_at(tree, path) != blob}
        if not changed_files:
            return self.tree_id(tree)

        with self._temporary_index(tree) as index:
            index.git("update-index", "-z", "--index-info", stdin=self._encode_index_info(changed_files))
            return index.git("write-tree")

    def apply_patch(self, tree: str, patch: str) -> str | None:
        """Return a tree with a patch merged into it, or None if there is a conflict."""
        options = ("--cached", "--3way", "--ignore-whitespace", "--whitespace=nowarn")
        with self._temporary_index(tree) as index:
            try:
                index.git("apply", *options, stdin=os.fsencode(patch))
                return index.git("write-tree")
            except RepositoryError:
                return None

    def with_disk_files(self, tree: str, paths: Collection[str]) -> str:
        """Return a tree with these paths updated from the work tree. A file that cannot be read is not updated."""
        if not paths:
            return self.tree_id(tree)

        existing = {path for path in paths if self._exists_on_disk(tree, path)}
        deleted = set(paths) - existing
        readable = [path for path in existing if _is_readable(self._repository.top / path)]
        with self._temporary_index(tree) as index:
            if deleted:
                index.git("update-index", "--force-remove", "-z", "--stdin", stdin=encode_nul(deleted))
            index.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=encode_nul(readable))
            return index.git("write-tree")

    def merge(self, bases: Sequence[str], ours: str, theirs: str, env: Mapping[str, str]) -> MergedTree:
        """Merge two trees as `git merge` would, with merge drivers and rename detection. The drivers get `env`."""
        with self._temporary_index(ours, env, with_work_tree=True) as index:
            # Our merge driver runs a file's filter, and git looks for filters only in .gitattributes files on disk.
            index.check_out_attributes()

            base_trees = [base or self._repository.empty_tree for base in bases]
            sides = (self.tree_id(ours), self.tree_id(theirs))
            index.git("merge-recursive", *base_trees, "--", *sides, allowed_status=_CONFLICT_STATUS)

            conflicts = index.read_conflicts()
            our_versions = {path: stages.get(_OUR_STAGE, ABSENT) for path, stages in conflicts.items()}
            their_versions = {path: stages.get(_THEIR_STAGE, ABSENT) for path, stages in conflicts.items()}

            # Resolve each conflict by removing all its stages, and then adding our version.
            removals = self._encode_index_info(dict.fromkeys(conflicts, ABSENT))
            additions = self._encode_index_info(our_versions)
            index.git("update-index", "-z", "--index-info", stdin=removals + additions)
            return MergedTree(index.git("write-tree"), their_versions)

    # Writing to the disk

    def update_work_tree(self, old: str, new: str, exclude: Collection[str] = ()) -> list[str]:
        """Change the work tree from the tree `old` to the tree `new`. Return the paths that could not be updated.

        A file that no longer matches `old` contains someone's newer work, and is left alone. Each file is replaced
        atomically, so this can safely be repeated after a crash. Submodules and the excluded paths are skipped.
        """
        edits = {}
        for path, edit in self.diff(old, new).items():
            is_submodule = modes.SUBMODULE_MODE in (edit.before.mode, edit.after.mode)
            if not is_submodule and path not in exclude:
                edits[path] = edit

        disk_tree = self.with_disk_files(old, edits)
        to_delete = []
        to_write = []
        not_updated = []
        for path, edit in edits.items():
            blob_on_disk = self.blob_at(disk_tree, path)
            if blob_on_disk == edit.before:
                if edit.after:
                    to_write.append(path)
                else:
                    to_delete.append(path)
            elif blob_on_disk != edit.after:
                not_updated.append(path)

        for path in to_delete:
            remove_file_and_empty_folders(self._repository.top, path)
        return not_updated + self._check_out(new, to_write)

    def write_index(self, tree: str, index_file: Path) -> None:
        """Write an index file that contains a tree, for a program that should see that tree as staged.

        It starts as a copy of the real index, which knows which files are unchanged or outside a sparse checkout.
        """
        real_index = self._repository.git_dir / "index"
        if real_index.exists():
            shutil.copy2(real_index, index_file)
        env = {"GIT_INDEX_FILE": str(index_file)}
        self._repository.git(*WITHOUT_HOOKS, "read-tree", "--reset", self.tree_id(tree), env=env)

    def _check_out(self, tree: str, paths: list[str]) -> list[str]:
        """Write these files of a tree to the work tree. Return the paths where something else was in the way."""
        if not paths:
            return []

        blocked_paths = []
        with (
            self._temporary_index(tree) as index,
            tempfile.TemporaryDirectory(prefix="gitmemory-", dir=self._repository.git_dir) as folder,
        ):
            index.git("checkout-index", f"--prefix={folder}/", "-z", "--stdin", stdin=encode_nul(paths))
            for path in paths:
                if not move_into_place(self._repository.top, path, Path(folder, path)):
                    blocked_paths.append(path)
        return blocked_paths

    def _exists_on_disk(self, tree: str, path: str) -> bool:
        """Return whether the work tree has something at this path that git can track."""
        file = self._repository.top / path
        if has_linked_parent(file):  # git does not follow a link to a folder
            return False
        if file.is_symlink() or file.is_file():
            return True
        return file.is_dir() and self.blob_at(tree, path).mode == modes.SUBMODULE_MODE

    def _encode_index_info(self, files: BlobsByPath) -> bytes:
        """Return the input for `git update-index -z --index-info`, with the removals first."""
        null_id = "0" * len(self._repository.empty_tree)
        removals = []
        additions = []
        for path, blob in files.items():
            row = f"{blob.mode or 0} {blob.id or null_id}\t{path}"
            if blob:
                additions.append(row)
            else:
                removals.append(row)
        return encode_nul(removals + additions)

    @contextmanager
    def _temporary_index(
        self, tree: str, env: Mapping[str, str] | None = None, with_work_tree: bool = False
    ) -> Iterator[_TemporaryIndex]:
        """Yield a temporary index that contains a tree. `with_work_tree` also gives it an empty work tree."""
        with tempfile.TemporaryDirectory() as folder:
            options = [*_PLAIN_INDEX_OPTIONS, *WITHOUT_HOOKS]
            index_env = {**(env or {}), "GIT_INDEX_FILE": f"{folder}/index"}
            if with_work_tree:
                work_tree = f"{folder}/files"
                Path(work_tree).mkdir()
                options += ["-C", work_tree]
                index_env["GIT_DIR"] = str(self._repository.git_dir)
                index_env["GIT_WORK_TREE"] = work_tree

            index = _TemporaryIndex(self._repository, options, index_env)
            index.git("read-tree", self.tree_id(tree))
            yield index


class _TemporaryIndex:
    """Runs git with the options and environment variables that point it at a temporary index file."""

    def __init__(self, repository: Repository, options: Sequence[str], env: Mapping[str, str]) -> None:
        self._repository = repository
        self._options = options
        self._env = env

    def git(self, subcommand: str, *arguments: str, stdin: bytes = b"", allowed_status: int = 0) -> str:
        result = self._repository.run_git(*self._options, subcommand, *arguments, stdin=stdin, env=self._env)
        if result.returncode not in (0, allowed_status):
            raise RepositoryError(f"git {subcommand}: {extract_error_line(result)}")
        return os.fsdecode(result.stdout).removesuffix("\n")

    def check_out_attributes(self) -> None:
        """Write all the .gitattributes files in the index to its work tree."""
        paths = split_nul(self.git("ls-files", "-z"))
        attributes_paths = [path for path in paths if posixpath.basename(path) == ".gitattributes"]
        if attributes_paths:
            self.git("checkout-index", "--index", "-z", "--stdin", stdin=encode_nul(attributes_paths))

    def read_conflicts(self) -> dict[str, dict[str, Blob]]:
        """For each path with a conflict, return its blobs by stage number."""
        conflicts: dict[str, dict[str, Blob]] = defaultdict(dict)
        for row in split_nul(self.git("ls-files", "--unmerged", "-z")):
            header, path = row.split("\t", 1)
            mode, object_id, stage = header.split()
            conflicts[path][stage] = Blob(mode, object_id)
        return conflicts


def _is_readable(file: Path) -> bool:
    """Return whether git can read a file. For a symbolic link, git reads only the target's name."""
    return file.is_symlink() or os.access(file, os.R_OK)


def _parse_raw_diff(output: str) -> list[tuple[str, BlobEdit]]:
    """Parse the output of `git diff-tree -z`, in which a header and a path alternate."""
    fields = output.split("\0")
    edits = []
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_id, new_id, _status = header.lstrip(":").split()
        edit = BlobEdit(before=_blob_or_absent(old_mode, old_id), after=_blob_or_absent(new_mode, new_id))
        edits.append((path, edit))
    return edits


def _blob_or_absent(mode: str, object_id: str) -> Blob:
    if int(mode) == 0:  # a diff gives mode 000000 to a file that does not exist
        return ABSENT
    return Blob(mode, object_id)
