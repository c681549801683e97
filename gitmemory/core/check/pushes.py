"""Which commits a push adds, and whether it may drop any. The push hooks, the runner and the action all ask here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import PURGE_TRAILER, RESCUED_BRANCHES
from gitmemory.core.base.root import Root
from gitmemory.core.check import changes
from gitmemory.core.git.commits import Commit, commits, signature_of, touching
from gitmemory.core.git.default_branch import Branch
from gitmemory.core.git.purges import Purge, purges_in, replaced_by
from gitmemory.core.git.repository import Repository
from gitmemory.core.rules import judge
from gitmemory.core.rules.authority import rewritten_history
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted


@dataclass(frozen=True)
class Push:
    """One ref of a remote moves from `old` to `new`."""

    ref: str
    old: str  # "" for a new ref; this repository may lack the commit
    new: str
    default: Branch | None = None  # the remote's, if it is known
    also_accepted: Sequence[str] = ()  # more tips whose commits are not judged

    @property
    def is_to_branch(self) -> bool:
        return self.ref.startswith("refs/heads/")

    @property
    def is_rescue(self) -> bool:
        return self.ref.startswith(f"refs/heads/{RESCUED_BRANCHES}/")


def accepted_tips(repository: Repository, push: Push) -> list[str]:
    """Return the tips whose commits the push does not answer for: its branch's, and the default branch's."""
    tips = list(push.also_accepted)
    if push.is_to_branch and push.old and repository.find(push.old):
        tips.append(push.old)
    return tips + _other_default(push)


def roots_of_push(repository: Repository, push: Push) -> list[Root]:
    """Return the roots at either end, and any whose config the new commits changed, as by deleting it."""
    roots = {*repository.roots_at(push.new), *repository.roots(push.new, "--not", *accepted_tips(repository, push))}
    if push.old and repository.find(push.old):
        roots.update(repository.roots_at(push.old))
    return sorted(roots)


def commits_since_adoption(store: Store, tip: str, accepted: Sequence[str]) -> list[Commit]:
    """Return the commits of `tip` that no accepted tip has, oldest first, from the one that added the config."""
    repository, left_out = store.repository, list(accepted)
    for adoption in touching(repository, [tip], [store.root.config])[-1:]:
        left_out += commits(repository, "-1", adoption)[0].parents
    return commits(repository, "--topo-order", "--reverse", tip, "--not", *left_out, "--")


def pushed_commits(store: Store, push: Push) -> list[Commit]:
    """Return the commits that a push adds and that we judge, oldest first."""
    return commits_since_adoption(store, push.new, accepted_tips(store.repository, push))


def history_findings(store: Store, push: Push) -> list[Finding]:
    """Return a finding if the push drops commits that must stay, and one if it brings back purged ones."""
    return _dropped(store, push) + _brought_back(store, push)


def is_purge(store: Store, push: Push) -> bool:
    """Return whether the push has the owner's purge of exactly the tip that it replaces."""
    if not push.old:
        return False
    old = store.repository.find(push.old)
    selection = [push.new, f"^{old}"] if old else [push.new]
    purges = purges_in(store.repository, *selection)
    return any(purge.old_tip == push.old and is_by_owner(store, purge) for purge in purges)


def is_by_owner(store: Store, purge: Purge) -> bool:
    """Return whether a purge has the signature that it needs.

    The keys are those of the history that it replaced, where that can be read, since a rewrite can change the list.
    """
    keys = _owner_keys(store, purge.old_tip, purge.commit.id)
    return not keys or signature_of(store.repository, purge.commit.id, keys).is_owners


def is_before_purge(store: Store, commit: Commit) -> bool:
    """Return whether a purge by the owner came after the commit, and so may have changed its files."""
    later = (purge for purge in store.purges if store.repository.is_ancestor(commit.id, purge.commit.id))
    return any(is_by_owner(store, purge) for purge in later)


def _owner_keys(store: Store, old: str, new: str) -> Sequence[str]:
    return store.sound_config(store.at(store.repository.find(old) or new)).owner_keys


def _other_default(push: Push) -> list[str]:
    """Return the default branch's tip, unless the push is to that branch."""
    if push.default and push.default.tip and push.default.ref != push.ref:
        return [push.default.tip]
    return []


def _dropped(store: Store, push: Push) -> list[Finding]:
    repository = store.repository
    if not (push.is_to_branch and push.old) or repository.is_ancestor(push.old, push.new):
        return []
    old = repository.find(push.old)
    if not _is_protected(store, push, old or push.new) or is_purge(store, push):
        return []
    if old:
        layout = store.layout_of(store.at(old))
        paths = [store.root.config, *layout.paths(), *layout.notes(store.at(old))]
        lost = touching(repository, [old, "--not", push.new, *_other_default(push)], paths)
        if not lost:
            return []
        problem = f"this push rewrites history: {counted(len(lost), 'commit')} to the memory would be lost"
    else:
        problem = f"this push replaces {push.old[:8]}, which this clone lacks, so commits to the memory may be lost"
    return _finding(store, old or push.new, push.old, problem, _help_for_drop(store, push))


def _is_protected(store: Store, push: Push, tip: str) -> bool:
    """Return whether the branch is the default one or a run's home, which has run records that the default lacks."""
    if push.is_rescue:
        return False
    if not push.default or push.default.ref == push.ref:
        return True
    own_commits = ["--no-merges", "--diff-filter=A", tip, "--not", *_other_default(push)]
    added = store.repository.paths_changed(own_commits, [f":(literal){store.root.runs}"])
    return any(store.root.is_record(path) for path in added)


def _help_for_drop(store: Store, push: Push) -> str:
    usual = "pull the remote branch, and push without force."
    if store.author.is_agent:
        return usual
    sign = " -S" if _owner_keys(store, push.old, push.new) else ""
    command = f'git commit{sign} --allow-empty -m Purge -m "{PURGE_TRAILER}: {push.old} private data"'
    branch = push.ref.removeprefix("refs/heads/")
    return f"{usual} To delete text for good, the owner runs `{command}` on {branch}, and forces the push again."


def _brought_back(store: Store, push: Push) -> list[Finding]:
    repository = store.repository
    accepted = accepted_tips(repository, push)
    for purge in purges_in(repository, *accepted) if accepted else []:
        added = commits(repository, push.new, "--not", *accepted, "--")
        if added and is_by_owner(store, purge) and (purged := replaced_by(repository, purge, added)):
            problem = f"this push brings back {counted(len(purged), 'commit')} that {purge.commit.id[:8]} purged"
            fix = "start again from the remote's branch, and `git cherry-pick` only your own new commits."
            return _finding(store, push.new, purged[0].id, problem, fix)
    return []


def _finding(store: Store, judged_by: str, commit: str, problem: str, fix: str) -> list[Finding]:
    """Return the rule's finding in these words, at the level that the config of `judged_by` gives it."""
    found = judge(changes.of_forced_push(store, store.at(judged_by)), [rewritten_history])
    return [replace(finding, commit=commit, message=problem, help=fix) for finding in found]
