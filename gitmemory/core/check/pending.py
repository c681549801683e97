"""Check changes that are not committed yet: the work tree, the index, or a draft of some files."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.base.names import BACKSTOP_TRAILER, PUBLISH_TRAILER
from gitmemory.core.check import changes
from gitmemory.core.check.all_entries import check_all_entries, in_files
from gitmemory.core.check.leaks import files_published_by_owner, find_pending_leaks, merge_leak_findings
from gitmemory.core.git.commits import list_commits
from gitmemory.core.git.snapshots import IndexSnapshot, Snapshot
from gitmemory.core.rules import check_change, is_enforced_on_backstop
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.dead_ideas import dead_idea
from gitmemory.core.rules.levels import downgrade_to_warning
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import read_trailer_values


def check(store: Store, staged: bool = False, everything: bool = False, files: Sequence[str] = ()) -> list[Finding]:
    """Check the work tree, or the index if `staged`, against HEAD.

    With `everything`, check every entry as if it were new. With `files`, report only on those files.
    """
    after = store.staged if staged else store.current_snapshot
    paths = resolve_paths(store, after, files)
    if everything:
        return check_all_entries(store, after, paths).findings
    return in_files(check_pending(store, after, extra_paths=paths), paths)


def has_changes(store: Store, after: Snapshot, paths: Sequence[str]) -> bool:
    """Return whether committing `after` would change one of `paths`, or by default any file that the rules check."""
    change = changes.of_pending_commit(store, after, message=None, may_wait=False, extra_paths=paths)
    return any(not paths or file.path in paths for file in change.files)


def resolve_paths(store: Store, after: Snapshot, files: Sequence[str]) -> list[str]:
    """Return the real path of each file, or raise UsageError for one that is neither in `after` nor in HEAD."""
    paths = []
    for file in files:
        path = after.resolve_path(file) or store.head.resolve_path(file)
        if not path or (after.read(path) is None and store.head.read(path) is None):
            raise UsageError(f"there is no file {file}")
        paths.append(path)
    return paths


def check_commit(store: Store, message: str | None, is_amend: bool) -> list[Finding]:
    """Check the index on behalf of a commit hook. `message` is None if the hook runs before it is written."""
    findings = check_pending(store, store.staged, message, is_hurried=True)
    if is_amend and only_errors(findings) and not store.author.is_agent:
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
    may_wait = not is_hurried or dead_idea.level_in(store.enforced_config) == "error"
    change = changes.of_pending_commit(store, after, message, may_wait, extra_paths)
    findings = check_change(change)
    if only_errors(findings) and change.history and change.history.is_partial:
        with_full_history = changes.of_pending_commit(store, after, message, may_wait=True, extra_paths=extra_paths)
        findings = check_change(with_full_history)

    if secret.level_in(change.config) == "off":
        return findings
    if not isinstance(after, IndexSnapshot):  # a file that is only in the work tree may never be committed
        return findings
    leaks = find_pending_leaks(store, after, store.next_parents, message or "")
    return merge_leak_findings(findings, leaks, change.config)


def _apply_exemptions_of_amended_commit(store: Store, findings: list[Finding], message: str | None) -> list[Finding]:
    """Drop or downgrade the findings that a trailer of the amended commit excused.

    The trailer must be in both the old and the new message, so that typing one during the amend excuses nothing.
    """
    (old_commit,) = list_commits(store.repository, "-1", "HEAD", "--")
    new_message = old_commit.message if message is None else message

    if read_trailer_values(new_message, PUBLISH_TRAILER):
        published = files_published_by_owner(store, old_commit)
        findings = [finding for finding in findings if not (finding.rule == secret.name and finding.path in published)]

    if read_trailer_values(old_commit.message, BACKSTOP_TRAILER) and read_trailer_values(new_message, BACKSTOP_TRAILER):
        findings = [
            finding if is_enforced_on_backstop(finding) else downgrade_to_warning(finding) for finding in findings
        ]
    return findings
