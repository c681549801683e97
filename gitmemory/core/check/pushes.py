"""Work out which commits a push adds, and whether it may drop any. The push hooks, the runner and CI all use this.

A forced push may drop commits to the memory only as part of a purge. That is a deliberate rewrite of history, to delete
text for good, which the owner declares in a commit with a trailer that names the old tip.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import PURGE_TRAILER, RESCUED_BRANCH_PREFIX
from gitmemory.core.base.root import Root
from gitmemory.core.check import changes
from gitmemory.core.git.commits import Commit, check_signature, commits_touching, list_commits
from gitmemory.core.git.default_branch import Branch
from gitmemory.core.git.purges import Purge, find_purged_commits, find_purges
from gitmemory.core.git.repository import Repository
from gitmemory.core.rules import check_change
from gitmemory.core.rules.authority import rewritten_history
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count


@dataclass(frozen=True)
class Push:
    """An update of one of a remote's refs, from commit `old` to commit `new`."""

    ref: str
    old: str  # "" for a new ref; this repository may not have the commit
    new: str
    default_branch: Branch | None = None  # the remote's default branch, if it is known
    also_accepted: Sequence[str] = ()  # more tips whose commits need no check

    @property
    def is_to_branch(self) -> bool:
        return self.ref.startswith("refs/heads/")

    @property
    def is_to_rescue_branch(self) -> bool:
        """Whether the ref is one of the branches on which a run saves work that it could not push normally."""
        return self.ref.startswith(f"refs/heads/{RESCUED_BRANCH_PREFIX}/")


def accepted_tips(repository: Repository, push: Push) -> list[str]:
    """Return the tips whose commits need no check, such as the branch's old tip and the default branch's tip."""
    tips = list(push.also_accepted)
    if push.is_to_branch and push.old and repository.find_commit(push.old):
        tips.append(push.old)
    return tips + _default_branch_tips(push)


def roots_of_push(repository: Repository, push: Push) -> list[Root]:
    """Return the folders that hold a memory before or after the push, or whose config a pushed commit changes."""
    roots = set(repository.list_roots_at(push.new))
    roots.update(repository.list_roots(push.new, "--not", *accepted_tips(repository, push)))
    if push.old and repository.find_commit(push.old):
        roots.update(repository.list_roots_at(push.old))
    return sorted(roots)


def commits_since_adoption(store: Store, tip: str, accepted: Sequence[str]) -> list[Commit]:
    """Return the commits from the one that added the config up to `tip`, oldest first.

    Commits that are reachable from a tip in `accepted` are left out.
    """
    repository = store.repository
    excluded = list(accepted)
    config_commits = commits_touching(repository, [tip], [store.root.config_path])  # newest first
    if config_commits:
        first_config_commit = list_commits(repository, "-1", config_commits[-1])[0]
        excluded += first_config_commit.parents
    return list_commits(repository, "--topo-order", "--reverse", tip, "--not", *excluded, "--")


def pushed_commits(store: Store, push: Push) -> list[Commit]:
    """Return the commits of a push that have to be checked, oldest first."""
    return commits_since_adoption(store, push.new, accepted_tips(store.repository, push))


def check_history_rewrite(store: Store, push: Push) -> list[Finding]:
    """Return a finding if the push drops commits that must be kept, and one if it brings back purged commits."""
    return _check_dropped_commits(store, push) + _check_purged_commits_returning(store, push)


def is_purge(store: Store, push: Push) -> bool:
    """Return whether the push contains a purge by the owner that names exactly the tip being replaced."""
    if not push.old:
        return False

    selection = [push.new]
    if old_tip := store.repository.find_commit(push.old):
        selection.append(f"^{old_tip}")
    purges = find_purges(store.repository, *selection)
    return any(purge.old_tip == push.old and is_purge_by_owner(store, purge) for purge in purges)


def is_purge_by_owner(store: Store, purge: Purge) -> bool:
    """Return whether a purge is signed by the owner, or needs no signature because no owner keys are set."""
    keys = _owner_keys_before_rewrite(store, purge.old_tip, purge.commit.id)
    return not keys or check_signature(store.repository, purge.commit.id, keys).is_by_owner


def is_before_purge(store: Store, commit: Commit) -> bool:
    """Return whether a purge by the owner came after the commit, and so may have changed its files."""
    return any(
        store.repository.is_ancestor(commit.id, purge.commit.id) and is_purge_by_owner(store, purge)
        for purge in store.purges
    )


def _owner_keys_before_rewrite(store: Store, old_tip: str, new_tip: str) -> Sequence[str]:
    """Return the owner's keys at the old tip, since a rewrite can change them. If that is missing, use the new tip."""
    tip = store.repository.find_commit(old_tip) or new_tip
    return store.last_valid_config(store.snapshot_at(tip)).owner_keys


def _default_branch_tips(push: Push) -> list[str]:
    """Return a list with the default branch's tip. It is empty if that is unknown or the push is to that branch."""
    if push.default_branch and push.default_branch.tip and push.default_branch.ref != push.ref:
        return [push.default_branch.tip]
    return []


def _check_dropped_commits(store: Store, push: Push) -> list[Finding]:
    repository = store.repository
    if not push.is_to_branch or not push.old or repository.is_ancestor(push.old, push.new):
        return []

    old_tip = repository.find_commit(push.old)
    known_tip = old_tip or push.new
    if not _is_protected_branch(store, push, known_tip) or is_purge(store, push):
        return []

    if old_tip:
        layout = store.layout_of(store.snapshot_at(old_tip))
        memory_paths = [store.root.config_path, *layout.paths(), *layout.note_paths(store.snapshot_at(old_tip))]
        lost = commits_touching(repository, [old_tip, "--not", push.new, *_default_branch_tips(push)], memory_paths)
        if not lost:
            return []
        message = f"this push rewrites history: {format_count(len(lost), 'commit')} to the memory would be lost"
    else:
        message = (
            f"this push replaces the remote's commit {push.old[:8]}, which this clone lacks, "
            "so commits to the memory may be lost"
        )
    return _report_rewrite(store, known_tip, push.old, message, _help_for_dropped_commits(store, push))


def _is_protected_branch(store: Store, push: Push, tip: str) -> bool:
    """Return whether the pushed branch must not be rewritten.

    That is true of the default branch, and of any branch that runs commit to. Such a branch is recognised by run
    records that the default branch lacks.
    """
    if push.is_to_rescue_branch:
        return False
    if not push.default_branch or push.default_branch.ref == push.ref:
        return True

    selection = ["--no-merges", "--diff-filter=A", tip, "--not", *_default_branch_tips(push)]
    added_paths = store.repository.paths_changed(selection, [f":(literal){store.root.runs_folder}"])
    return any(store.root.is_run_record(path) for path in added_paths)


def _help_for_dropped_commits(store: Store, push: Push) -> str:
    advice = "pull the remote branch, and push without force."
    if store.author.is_agent:
        return advice

    sign_flag = " -S" if _owner_keys_before_rewrite(store, push.old, push.new) else ""
    command = f'git commit{sign_flag} --allow-empty -m Purge -m "{PURGE_TRAILER}: {push.old} private data"'
    branch = push.ref.removeprefix("refs/heads/")
    return (
        f"{advice} If you rewrote the history to delete text for good, and you are the owner, "
        f"run `{command}` on {branch}. Then force the push again."
    )


def _check_purged_commits_returning(store: Store, push: Push) -> list[Finding]:
    repository = store.repository
    accepted = accepted_tips(repository, push)
    if not accepted:
        return []

    for purge in find_purges(repository, *accepted):
        added = list_commits(repository, push.new, "--not", *accepted, "--")
        if not added or not is_purge_by_owner(store, purge):
            continue
        if purged := find_purged_commits(repository, purge, added):
            message = (
                f"this push brings back {format_count(len(purged), 'commit')} that the owner deleted "
                f"from the history on purpose (see commit {purge.commit.id[:8]})"
            )
            help_text = "start again from the remote's branch, and `git cherry-pick` only your own new commits."
            return _report_rewrite(store, push.new, purged[0].id, message, help_text)
    return []


def _report_rewrite(store: Store, config_commit: str, commit: str, message: str, help_text: str) -> list[Finding]:
    """Return a `rewritten-history` finding about `commit`, at the level that the config in `config_commit` sets.

    The list is empty if that config turns the rule off.
    """
    change = changes.of_forced_push(store, store.snapshot_at(config_commit))
    findings = check_change(change, [rewritten_history])
    return [replace(finding, commit=commit, message=message, help=help_text) for finding in findings]
