"""Keep purged text from being pushed again.

In a purge, the owner rewrites the history to erase some text, and force-pushes the result. Another clone may have
unpushed commits that repeat the text. This module works out which words were erased, and masks them in those commits.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from gitmemory.core.git.commits import Commit
from gitmemory.core.git.purges import Purge
from gitmemory.core.text.patterns import regex
from gitmemory.runner.git_objects import is_regular_file
from gitmemory.runner.workspace import Workspace

# A word of at least four bytes, such as b"walrus". A shorter one reveals little, and may be part of a date or amount.
_WORD = re.compile(rb"[\w\x80-\xff]{4,}")
# A line of `git rev-list --objects`: an object id and a path, as in "3f2a...9c MEMORY.md".
_OBJECT_LINE = regex(r"(?m)^([0-9a-f]{40,64}) (.+)$")
_REPLACEMENT = b"REMOVED"  # valid in Markdown, YAML and code


class PurgedWords:
    """The words that a purge removed from some file, and that the remote's tip does not contain anywhere."""

    def __init__(
        self, workspace: Workspace, purges: Sequence[Purge], removed_commits: Sequence[Commit], remote_tip: str
    ) -> None:
        self._workspace = workspace
        self._remote_tip = remote_tip
        self._removed_words = self._find_removed_words(purges[0], removed_commits) if purges else set()

    def mask(self, content: bytes) -> bytes:
        """Return the content with each purged word replaced. Binary content is returned unchanged."""
        candidates = self._removed_words.intersection(_WORD.findall(content))
        if not candidates or b"\0" in content:
            return content

        grep = ("grep", "-I", "-h", "-F", "--no-color", "-f", "-", self._remote_tip, "--")
        lines_on_remote = self._workspace.repository.run_git(*grep, stdin=b"\n".join(candidates)).stdout
        purged = candidates.difference(_WORD.findall(lines_on_remote))
        return _WORD.sub(lambda match: _REPLACEMENT if match[0] in purged else match[0], content)

    def mask_changes(self, base: str, tree: str) -> str:
        """Return the tree with the purged words masked in each file that differs from `base`."""
        if not self._removed_words:
            return tree
        trees = self._workspace.trees
        masked_files = {}
        for path, blob in trees.changed_blobs(base, tree).items():
            if is_regular_file(blob):
                masked_blob = trees.write_blob(self.mask(trees.read(blob)))
                masked_files[path] = masked_blob._replace(mode=blob.mode)
        return trees.with_files(tree, masked_files)

    def _find_removed_words(self, purge: Purge, removed_commits: Sequence[Commit]) -> set[bytes]:
        """Return the words that the rewritten files had before the purge, but not after it."""
        old_blobs = self._list_blobs(commit.id for commit in removed_commits)
        new_blobs = self._list_blobs([purge.commit.id])

        rewritten = [blob_id for blob_id in new_blobs if blob_id not in old_blobs]
        rewritten_paths = {new_blobs[blob_id] for blob_id in rewritten}
        originals = [
            blob_id for blob_id, path in old_blobs.items() if path in rewritten_paths and blob_id not in new_blobs
        ]
        return self._read_words(originals) - self._read_words(rewritten)

    def _list_blobs(self, tips: Iterable[str]) -> dict[str, str]:
        """Return the id of each blob in the history of these commits, with one of its paths."""
        options = ("--objects", "--filter=object:type=blob", "--stdin")
        listing = self._workspace.repository.git("rev-list", *options, stdin="\n".join(tips).encode())
        return dict(_OBJECT_LINE.findall(listing))

    def _read_words(self, blob_ids: Iterable[str]) -> set[bytes]:
        words: set[bytes] = set()
        for blob_id in blob_ids:
            words.update(_WORD.findall(self._workspace.objects.read(blob_id)))
        return words
