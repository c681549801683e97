"""Check changes that are not committed yet: the work tree, the index, or a draft of some files."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.names import BACKSTOP_TRAILER, PUBLISH_TRAILER
from gitmemory.core.check import changes
from gitmemory.core.check.leaks import find_pending_leaks, merge_leak_findings, published_by_owner
from gitmemory.core.git.commits import commits
from gitmemory.core.git.snapshots import Snapshot, Staged
from gitmemory.core.rules import is_enforced_on_backstop, judge
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.levels import excused
from gitmemory.core.rules.rewrites import dead_idea
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import trailers


def check(store: Store, staged: bool = False, everything: bool = False, files: Sequence[str] = ()) -> list[Finding]:
    """Check the work tree, or the index if `staged`, against HEAD.

    With `everything`, check every entry as if it were new. With `files`, report only on those files.
    """
    after = store.staged if staged else store.current
    paths = [_resolve_path(store, after, file) for file in files]

    if everything:
        change = changes.from_nothing(store, after, paths)
        findings = judge(changes.with_style_rules(change))
    else:
        findings = check_pending(store, after, extra_paths=paths)

    if not paths:
        return findings
    return [finding for finding in findings if finding.path in paths]


def check_commit(store: Store, message: str | None, is_amend: bool) -> list[Finding]:
    """Check the index on behalf of a commit hook. `message` is None if the hook runs before it is written."""
    findings = check_pending(store, store.staged, message, is_hurried=True)
    if is_amend and errors_in(findings) and not store.author.is_agent:
        return _apply_exemptions_of_amended_commit(store, findings, message)
    return findings


def check_pending(
    store: Store,
    after: Snapshot,
    message: str | None = None,
    is_hurried: bool = False,
    extra_paths: Sequence[str] = (),
) -> list[Finding]:
    """Return the findings that committing `after` now would cause.

    With `is_hurried`, the whole history is read only if an error may depend on it. `extra_paths` are Markdown files to
    check in addition to the configured ones.
    """
    may_wait = not is_hurried or dead_idea.level_in(store.policy) == "error"
    change = changes.of_pending_commit(store, after, message, may_wait, extra_paths)
    findings = judge(change)
    if errors_in(findings) and change.history and change.history.is_partial:
        with_full_history = changes.of_pending_commit(store, after, message, may_wait=True, extra_paths=extra_paths)
        findings = judge(with_full_history)

    if secret.level_in(change.config) == "off":
        return findings
    if not isinstance(after, Staged):  # a file that is only in the work tree may never be committed
        return findings
    leaks = find_pending_leaks(store, after, store.next_parents, message or "")
    return merge_leak_findings(findings, leaks, change.config)


def _resolve_path(store: Store, after: Snapshot, file: str) -> str:
    """Return the real path of a file that is in `after` or in HEAD, or raise UsageError."""
    path = after.locate(file) or store.head.locate(file)
    if not path or (after.read(path) is None and store.head.read(path) is None):
        raise UsageError(f"there is no file {file}")
    return path


def _apply_exemptions_of_amended_commit(store: Store, findings: list[Finding], message: str | None) -> list[Finding]:
    """Drop or downgrade the findings that a trailer of the amended commit excused.

    The trailer must be in both the old and the new message, so that typing one during the amend excuses nothing.
    """
    (old_commit,) = commits(store.repository, "-1", "HEAD", "--")
    new_message = old_commit.message if message is None else message

    if trailers(new_message, PUBLISH_TRAILER):
        published = published_by_owner(store, old_commit)
        findings = [finding for finding in findings if not (finding.rule == secret.name and finding.path in published)]

    if trailers(old_commit.message, BACKSTOP_TRAILER) and trailers(new_message, BACKSTOP_TRAILER):
        findings = [finding if is_enforced_on_backstop(finding) else excused(finding) for finding in findings]
    return findings
