"""Building and merging trees, with no use of the real index or the work tree."""

from __future__ import annotations

import os
import posixpath
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import move_into, remove_with_folders
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import WITHOUT_HOOKS, complaint, listing
from gitmemory.core.git.snapshots import Committed

_FOLDER, SUBMODULE = "40000", "160000"
_DIFF = ("diff-tree", "-r", "-z", "--no-renames")
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")


class Blob(NamedTuple):
    """What a tree has at a path."""

    mode: str
    id: str

    def __bool__(self) -> bool:
        return bool(self.id)


ABSENT = Blob("", "")
Files = Mapping[str, Blob]


class BlobEdit(NamedTuple):
    before: Blob
    after: Blob


class MergedTree(NamedTuple):
    tree: str  # with our side of each conflict
    conflicts: dict[str, Blob]  # their side


class Trees:
    """Wherever a tree is asked for, a commit will do, and "" stands for the empty tree."""

    def __init__(self, objects: Objects) -> None:
        self._objects, self._repository = objects, objects.repository
        self._at = lru_cache(maxsize=32)(partial(Committed, objects))

    def of(self, commit: str) -> str:
        if commit:
            return self._objects.identify(f"{commit}^{{tree}}")
        return self._repository.empty_tree

    def blob(self, tree: str, path: str) -> Blob:
        found = Blob(*self._at(tree or None).entry(path))
        return ABSENT if found.mode == _FOLDER else found

    def pick(self, tree: str, paths: Iterable[str]) -> dict[str, Blob]:
        return {path: self.blob(tree, path) for path in paths}

    def read(self, blob: Blob, path: str = "") -> bytes:
        """Return a regular file's bytes, through the filter of `path` if one is given. Anything else is empty."""
        if not blob.mode.startswith("100"):
            return b""
        return self._objects.read_file(blob.id, path) if path else self._objects.read(blob.id)

    def stored(self, data: bytes, path: str = "") -> Blob:
        """Write a blob, through the filter of `path` if one is given. What was read through a filter needs that."""
        return Blob("100644", self._objects.filters.store(path, data))

    def edits(self, old: str, new: str) -> dict[str, BlobEdit]:
        old, new = self.of(old), self.of(new)
        return dict(_edits_in(self._repository.git(*_DIFF, old, new))) if old != new else {}

    def edits_by(self, walk: Sequence[Commit]) -> list[tuple[str, BlobEdit]]:
        """Each commit's, against its first parent."""
        pairs = "".join(f"{' '.join((commit.id, *commit.parents[:1]))}\n" for commit in walk).encode()
        if not walk:
            return []
        return _edits_in(self._repository.git(*_DIFF, "--stdin", "--root", "--no-commit-id", stdin=pairs))

    def changes(self, old: str, new: str) -> dict[str, Blob]:
        return {path: edit.after for path, edit in self.edits(old, new).items()}

    def edited(self, tree: str, files: Files) -> str:
        if not (files := {path: blob for path, blob in files.items() if self.blob(tree, path) != blob}):
            return self.of(tree)
        with self._index(tree) as git:
            git("update-index", "-z", "--index-info", stdin=self._index_info(files))
            return git("write-tree")

    def patch(self, old: str, new: str, path: str) -> str:
        """What changed in one file, as `applied` takes it."""
        options = ("--patch", "--binary", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color")
        return self._repository.git("diff-tree", "-r", *options, self.of(old), self.of(new), "--", path) + "\n"

    def applied(self, tree: str, patch: str) -> str | None:
        """The tree with a patch merged into it. None if the two conflict."""
        options = ("--cached", "--3way", "--ignore-whitespace", "--whitespace=nowarn")
        with self._index(tree) as git, suppress(RepositoryError):
            git("apply", *options, stdin=os.fsencode(patch))
            return git("write-tree")
        return None

    def on_disk(self, tree: str, paths: Collection[str]) -> str:
        """The tree, with these paths as the work tree has them. A file that cannot be read is left as it was."""
        if not paths:
            return self.of(tree)
        there = {path for path in paths if self._is_on_disk(tree, path)}
        readable = [path for path in there if _is_readable(self._repository.top / path)]
        with self._index(tree) as git:
            git("update-index", "--force-remove", "-z", "--stdin", stdin=listing({*paths} - there))
            git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listing(readable))
            return git("write-tree")

    def merged(self, bases: Sequence[str], ours: str, theirs: str, env: Mapping[str, str]) -> MergedTree:
        """As `git merge` would, with its drivers and its eye for renames. `env` goes to the drivers."""
        with self._index(ours, env, has_own_files=True) as git:
            paths = git("ls-files", "-z").split("\0")
            attributes = [path for path in paths if posixpath.basename(path) == ".gitattributes"]
            if attributes:  # our driver runs a file's filter, for which git reads these from the disk alone
                git("checkout-index", "--index", "-z", "--stdin", stdin=listing(attributes))
            git(
                "merge-recursive",
                *(base or self.of("") for base in bases),
                "--",
                self.of(ours),
                self.of(theirs),
                allow=1,
            )
            sides: dict[str, dict[str, Blob]] = defaultdict(dict)
            for row in filter(None, git("ls-files", "--unmerged", "-z").split("\0")):
                fields, path = row.split("\t", 1)
                mode, name, stage = fields.split()
                sides[path][stage] = Blob(mode, name)
            mine = {path: stages.get("2", ABSENT) for path, stages in sides.items()}
            git(
                "update-index",
                "-z",
                "--index-info",
                stdin=self._index_info(dict.fromkeys(mine, ABSENT)) + self._index_info(mine),
            )
            return MergedTree(git("write-tree"), {path: stages.get("3", ABSENT) for path, stages in sides.items()})

    def lay(self, was: str, wanted: str, but: Collection[str] = ()) -> list[str]:
        """Bring the work tree from one tree to another, each file whole, and return the paths that had to be left.

        A file that is not as `was` has it is someone's newer work, and stays. So this can be done again after a kill.
        """
        edits = {
            path: edit
            for path, edit in self.edits(was, wanted).items()
            if SUBMODULE not in (edit.before.mode, edit.after.mode) and path not in but
        }
        now = self.pick(self.on_disk(was, edits), edits)
        due = {path: edit.after for path, edit in edits.items() if now[path] == edit.before}
        left = [path for path, edit in edits.items() if now[path] not in edit]
        for path in (path for path, blob in due.items() if not blob):
            remove_with_folders(self._repository.top, path)
        if written := [path for path, blob in due.items() if blob]:
            with (
                self._index(wanted) as git,
                tempfile.TemporaryDirectory(prefix="gitmemory-", dir=self._repository.git_dir) as folder,
            ):
                git("checkout-index", f"--prefix={folder}/", "-z", "--stdin", stdin=listing(written))
                left += [path for path in written if not move_into(self._repository.top, path, Path(folder, path))]
        return left

    def _is_on_disk(self, tree: str, path: str) -> bool:
        place = self._repository.top / path
        if os.path.realpath(place.parent) != str(place.parent):  # git follows no link to a folder
            return False
        return place.is_symlink() or place.is_file() or (place.is_dir() and self.blob(tree, path).mode == SUBMODULE)

    def _index_info(self, files: Files) -> bytes:
        nothing = "0" * len(self._repository.empty_tree)
        removals_first = sorted(files.items(), key=lambda item: bool(item[1]))
        return listing(f"{blob.mode or 0} {blob.id or nothing}\t{path}" for path, blob in removals_first)

    def write_index(self, tree: str, place: Path) -> None:
        """An index file that holds the tree, for a program that is to see it as staged.

        It starts as the real one, which knows what a sparse checkout leaves out and which files are unchanged.
        """
        if (real := self._repository.git_dir / "index").exists():
            shutil.copy2(real, place)
        self._repository.git(*WITHOUT_HOOKS, "read-tree", "--reset", self.of(tree), env={"GIT_INDEX_FILE": str(place)})

    @contextmanager
    def _index(
        self, tree: str, env: Mapping[str, str] | None = None, has_own_files: bool = False
    ) -> Iterator[Callable[..., str]]:
        """Git, with an index of its own that starts as the tree."""
        with tempfile.TemporaryDirectory() as folder:
            private = {**(env or {}), "GIT_INDEX_FILE": f"{folder}/index"}
            if has_own_files:
                Path(folder, "files").mkdir()
                private |= {"GIT_DIR": str(self._repository.git_dir), "GIT_WORK_TREE": f"{folder}/files"}
            options = (*_PLAIN_INDEX, *WITHOUT_HOOKS, *(("-C", f"{folder}/files") if has_own_files else ()))

            def git(*arguments: str, stdin: bytes = b"", allow: int = 0) -> str:
                done = self._repository.attempt(*options, *arguments, stdin=stdin, env=private)
                if done.returncode not in (0, allow):
                    raise RepositoryError(f"git {arguments[0]}: {complaint(done)}")
                return os.fsdecode(done.stdout).removesuffix("\n")

            git("read-tree", self.of(tree))
            yield git


def _is_readable(place: Path) -> bool:
    """Return whether git can read it. Of a link, git reads only where it points."""
    return place.is_symlink() or os.access(place, os.R_OK)


def _edits_in(raw: str) -> list[tuple[str, BlobEdit]]:
    fields = raw.split("\0")
    rows = ((path, row.lstrip(":").split()) for row, path in zip(fields[::2], fields[1::2], strict=False))
    return [(path, BlobEdit(_blob(row[0], row[2]), _blob(row[1], row[3]))) for path, row in rows]


def _blob(mode: str, name: str) -> Blob:
    return Blob(mode, name) if int(mode) else ABSENT
