"""Judging what is not yet a commit: the work tree, the index, or a writer's draft."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.base.errors import UsageError
from gitmemory.base.model import Finding
from gitmemory.check import changes
from gitmemory.check.leaks import in_pending, with_leaks
from gitmemory.git.snapshots import Snapshot, Staged
from gitmemory.rules import judge
from gitmemory.rules.content import secret
from gitmemory.store.store import Store


def check(store: Store, staged: bool = False, everything: bool = False, files: Sequence[str] = ()) -> list[Finding]:
    """The work tree or the index against HEAD or, with `everything`, against nothing."""
    after = Staged(store.objects, store.head.commit) if staged else store.current
    paths = [after.locate(file) or store.head.locate(file) or "" for file in files]
    for file, path in zip(files, paths, strict=True):
        if not path or (after.read(path) is None and store.head.read(path) is None):
            raise UsageError(f"there is no file {file}")
    if everything:
        findings = judge(changes.in_house_style(changes.from_nothing(store, after, paths)))
    else:
        findings = check_pending(store, after, also=paths)
    return [found for found in findings if not paths or found.path in paths]


def check_pending(
    store: Store, after: Snapshot, message: str | None = None, is_hurried: bool = False, also: Sequence[str] = ()
) -> list[Finding]:
    """What committing `after` now would be told."""
    change = changes.pending(store, after, message, is_hurried, also)
    findings, level = judge(change), secret.level_in(change.config)
    if level == "off" or not isinstance(after, Staged):  # a file that is only on the disk may never be added
        return findings
    return with_leaks(findings, in_pending(store, after, changes.next_parents(store), message or ""), level)
