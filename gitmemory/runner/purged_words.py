"""The words that a purge took out. A clone's unpushed work may repeat them, and must not push them back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from gitmemory.core.git.commits import Commit
from gitmemory.core.git.purges import Purge
from gitmemory.runner.workspace import Workspace

_WORD = re.compile(rb"[\w\x80-\xff]{4,}")  # a shorter one says little, and may be part of a date or an amount
_MASK = b"REMOVED"  # valid in Markdown, YAML and code


class PurgedWords:
    """A word is purged if the rewrite took it out of a file, and the remote's tip has it nowhere."""

    def __init__(self, workspace: Workspace, purges: Sequence[Purge], removed: Sequence[Commit], theirs: str) -> None:
        self._workspace, self._theirs = workspace, theirs
        self._candidates: set[bytes] = set()
        if not purges:
            return
        before, after = self._blobs(commit.id for commit in removed), self._blobs([purges[0].commit.id])
        rewritten = {blob: path for blob, path in after.items() if blob not in before}
        paths = set(rewritten.values())
        originals = [blob for blob, path in before.items() if path in paths and blob not in after]
        self._candidates = self._words(originals) - self._words(rewritten)

    def mask(self, data: bytes) -> bytes:
        """Return the data with each purged word replaced. Binary data is left as it is."""
        words = self._candidates.intersection(_WORD.findall(data))
        if not words or b"\0" in data:
            return data
        search = ("grep", "-I", "-h", "-F", "--no-color", "-f", "-", self._theirs, "--")
        still_there = self._workspace.repository.attempt(*search, stdin=b"\n".join(words)).stdout
        words.difference_update(_WORD.findall(still_there))
        return _WORD.sub(lambda found: _MASK if found[0] in words else found[0], data)

    def mask_changes(self, base: str, tree: str) -> str:
        """Return the tree, masked in each file that differs from `base`."""
        if not self._candidates:
            return tree
        trees, files = self._workspace.trees, {}
        for path, blob in trees.changes(base, tree).items():
            if blob.mode.startswith("100"):
                files[path] = trees.stored(self.mask(trees.read(blob)))._replace(mode=blob.mode)
        return trees.edited(tree, files)

    def _blobs(self, tips: Iterable[str]) -> dict[str, str]:
        """Return each blob in the history of these commits, with one of its paths."""
        options = ("--objects", "--filter=object:type=blob", "--stdin")
        listing = self._workspace.repository.git("rev-list", *options, stdin="\n".join(tips).encode())
        rows = re.findall(r"(?m)^([0-9a-f]{40,64}) (.+)$", listing)
        return dict(rows)

    def _words(self, blobs: Iterable[str]) -> set[bytes]:
        words: set[bytes] = set()
        for blob in blobs:
            words.update(_WORD.findall(self._workspace.objects.read(blob)))
        return words
