"""Judging what is not yet a commit: the work tree, the index, or a writer's draft."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.names import BACKSTOP_TRAILER, PUBLISH_TRAILER
from gitmemory.core.check import changes
from gitmemory.core.check.leaks import in_pending, published_by_owner, with_leaks
from gitmemory.core.git.commits import commits
from gitmemory.core.git.snapshots import Snapshot, Staged
from gitmemory.core.rules import is_enforced_on_backstop, judge
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.levels import excused
from gitmemory.core.rules.rewrites import dead_idea
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import trailers


def check(store: Store, staged: bool = False, everything: bool = False, files: Sequence[str] = ()) -> list[Finding]:
    """The work tree or the index against HEAD or, with `everything`, against nothing."""
    after = store.staged if staged else store.current
    paths = [after.locate(file) or store.head.locate(file) or "" for file in files]
    for file, path in zip(files, paths, strict=True):
        if not path or (after.read(path) is None and store.head.read(path) is None):
            raise UsageError(f"there is no file {file}")
    if everything:
        findings = judge(changes.in_house_style(changes.from_nothing(store, after, paths)))
    else:
        findings = check_pending(store, after, also=paths)
    return [found for found in findings if not paths or found.path in paths]


def check_commit(store: Store, message: str | None, amends: bool) -> list[Finding]:
    """Return what a commit hook finds in the index.

    An amend keeps what excused the commit that it replaces, if it keeps the trailer. A newly typed one excuses nothing.
    """
    findings = check_pending(store, store.staged, message, is_hurried=True)
    if not (amends and errors_in(findings)) or store.author.is_agent:
        return findings

    (replaced,) = commits(store.repository, "-1", "HEAD", "--")
    kept = replaced.message if message is None else message
    published = published_by_owner(store, replaced) if trailers(kept, PUBLISH_TRAILER) else []
    findings = [finding for finding in findings if not (finding.rule == secret.name and finding.path in published)]
    if trailers(replaced.message, BACKSTOP_TRAILER) and trailers(kept, BACKSTOP_TRAILER):
        return [finding if is_enforced_on_backstop(finding) else excused(finding) for finding in findings]
    return findings


def check_pending(
    store: Store, after: Snapshot, message: str | None = None, is_hurried: bool = False, also: Sequence[str] = ()
) -> list[Finding]:
    """Return the findings of committing `after` now.

    A caller that `is_hurried` waits for the whole history only where an error may depend on it.
    """
    may_wait = not is_hurried or dead_idea.level_in(store.policy) == "error"
    change = changes.pending(store, after, message, may_wait, also)
    findings = judge(change)
    if errors_in(findings) and change.history and change.history.is_partial:
        findings = judge(changes.pending(store, after, message, True, also))
    if secret.level_in(change.config) == "off":
        return findings
    if not isinstance(after, Staged):  # a file that is only on the disk may never be added
        return findings
    return with_leaks(findings, in_pending(store, after, store.next_parents, message or ""), change.config)
