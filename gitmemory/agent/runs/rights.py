"""Decide which rule violations (findings) count against a run, and which ones the owner is free to commit."""

from __future__ import annotations

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import Commit, read_commits
from gitmemory.core.rules import UNREADABLE, is_enforced_on_backstop
from gitmemory.core.rules.authority import owner_signature, rewritten_history
from gitmemory.core.rules.content import banned_text, secret
from gitmemory.core.store.store import Store

_RULES_THAT_BIND_THE_OWNER = (UNREADABLE, secret.name, banned_text.name, owner_signature.name, rewritten_history.name)


def is_allowed_for_owner(finding: Finding) -> bool:
    """Return whether this is a problem only when an agent commits it. The owner may edit their own words and rules."""
    return finding.rule not in _RULES_THAT_BIND_THE_OWNER


def is_forbidden_in_run(store: Store, finding: Finding, commit: str | None = None) -> bool:
    """Return whether a run must not commit a change with this finding, not even in its final automatic commit.

    The config is read from `commit`, which defaults to HEAD.
    """
    if not is_enforced_on_backstop(finding):
        return False
    if finding.level == "error":
        return True

    # `strict = false` turns errors into warnings, but it must not let a run remove lines from an append-only file.
    # Only a level that the owner set for this very rule can do that.
    snapshot = store.snapshot_at(commit) if commit else store.head
    config = store.last_valid_config(snapshot)
    role = store.layout_of(snapshot).role_of(finding.path)
    is_warning_only_by_default = not config.strict and finding.rule not in config.rules
    return is_warning_only_by_default and isinstance(role, AppendOnly)


def drop_errors_allowed_for_owner(store: Store, errors: list[Finding]) -> list[Finding]:
    """Return the errors that block a run's push, leaving out those that the owner was free to commit before the run."""
    candidate_ids = {error.commit for error in errors if error.commit and is_allowed_for_owner(error)}
    owner_commit_ids = {
        commit.id for commit in read_commits(store.repository, candidate_ids) if _is_by_owner_before_run(store, commit)
    }
    return [error for error in errors if not (error.commit in owner_commit_ids and is_allowed_for_owner(error))]


def _is_by_owner_before_run(store: Store, commit: Commit) -> bool:
    pusher = store.author
    is_before_run = pusher.is_runner or (
        pusher.start_commit and store.repository.is_ancestor(commit.id, pusher.start_commit)
    )
    return bool(is_before_run) and store.is_owner_commit(commit.id, commit.made_by.run)
