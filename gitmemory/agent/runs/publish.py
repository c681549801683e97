"""The owner's way to publish a file that the gate held back, or that a scan wrongly takes for a secret."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import PUBLISH_TRAILER
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import move_ref, open_operation
from gitmemory.core.git.trees import Trees
from gitmemory.core.git.writing import commit_tree, set_index, signs
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import named, one_line


def publish(store: Store, paths: Sequence[str]) -> str:
    """Commit these files as they are on the disk, and nothing else. A trailer tells every scan to pass them."""
    repository, trees = store.repository, Trees(store.objects)
    repository.require_work_tree()
    if store.author.is_agent:
        raise UsageError("only the owner publishes a held file, from outside a run; ask with `gitmemory ask TEXT`")
    if not paths:
        raise UsageError("name the files to publish; `gitmemory status` lists those that were held back")
    if operation := open_operation(repository):
        raise UsageError(f"{operation.title} is open; {operation.way_out}")
    subject = one_line(f"Publish {named(paths)}")
    message = "\n".join([subject, "", *(f"{PUBLISH_TRAILER}: {' '.join(path.split())}" for path in paths), ""])
    with write_lock(repository):
        while True:  # again, if someone committed meanwhile
            head = repository.head() or ""
            tree = trees.on_disk(head, paths)
            for path in sorted({*paths} - trees.changes(head, tree).keys()):
                is_there = os.path.lexists(repository.top / path)
                why = (
                    "is committed as it is" if trees.blob(head, path) else "is no file" if is_there else "is not there"
                )
                raise UsageError(f"nothing was published, as {path} {why}")
            made = commit_tree(repository, tree, [head], message, signs(repository))
            if move_ref(repository, "HEAD", made, head, f"commit: {subject}"):
                set_index(repository, made, paths)
                return made
