"""Joining the remote's commits with ours, as trees: no file on disk can stand in the way, or get a marker."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from itertools import chain, count

from gitmemory.agent.runs.remote import Remote, RemoteTrouble
from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import CHARTER_TRAILER, OVERLAP_VARIABLE, TOPICS_PATH
from gitmemory.core.check.pushes import is_by_owner
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import shortened
from gitmemory.core.git.purges import purges_in
from gitmemory.core.git.trees import Files
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.merging.merge import merge
from gitmemory.core.store.topics import as_list, listed_names
from gitmemory.core.text.words import counted, named
from gitmemory.runner.purged_words import PurgedWords
from gitmemory.runner.workspace import Workspace, commits_between


def joined(workspace: Workspace, ours: str, theirs: str) -> str:
    """The commit that holds both: one of them, or a new merge."""
    if workspace.is_ancestor(theirs, ours) or workspace.is_ancestor(ours, theirs):
        return ours if workspace.is_ancestor(theirs, ours) else theirs
    if not (bases := workspace.repository.merge_bases(ours, theirs)):
        raise RemoteTrouble("cannot merge what the remote has: the two histories have no commit in common")
    settings = workspace.config_at(ours).run
    layout = workspace.layout_at(ours)
    policy = "last-write-wins" if settings.overlap == "last-write-wins" else "merge"
    tree, conflicts = workspace.trees.merged(bases, ours, theirs, {OVERLAP_VARIABLE: policy})
    is_charter = not conflicts.keys().isdisjoint((workspace.root.config, *layout.paths(CHARTER)))
    disclosure = {CHARTER_TRAILER: f"both sides changed it, and the policy {policy} chose"} if is_charter else {}
    tree = workspace.trees.edited(tree, _settled(workspace, tree, conflicts, policy))
    kept = "this run's version stands" if policy == "last-write-wins" else "this run's version is in the quarantine"
    chosen = [path for path in conflicts if path != workspace.root.path(TOPICS_PATH)]
    both = f"; both sides changed {', '.join(chosen)}, and {kept}" if chosen else ""
    workspace.tell(EventKind.MERGE, f"policy {policy}: merged {theirs[:8]}{both}")
    for role, _, path in layout.homes:
        versions = [workspace.trees.blob(each, path) for each in (bases[0], ours, theirs)]
        if versions[0] in versions[1:]:
            continue
        texts = [decode_old(workspace.trees.read(blob, path)) for blob in versions]
        base, mine, yours = (workspace.parse(role, text) for text in texts)
        for doubt in role.doubts(base, mine, yours):
            workspace.tell(EventKind.TROUBLE, f"In {path}, {doubt}.")
        if (
            mine == yours and role.overlap(base, mine, yours).separate
        ):  # git takes equal files without asking the driver
            tree = workspace.trees.edited(
                tree, {path: workspace.trees.stored(merge(role, base, mine, yours).document.text.encode(), path)}
            )
    return workspace.commit(tree, [ours, theirs], f"Merge {settings.remote} under the policy {policy}", disclosure)


def removed_from(workspace: Workspace, remote: Remote, theirs: str, ours: str) -> list[Commit]:
    """Our commits that the remote once had, and has no more: someone took them off by a forced push."""
    dropped = {commit.id for commit in commits_between(workspace, remote.known_tips(), [theirs])}
    if not dropped:
        return []
    return [commit for commit in commits_between(workspace, [ours], [theirs]) if commit.id in dropped]


def without_removed(workspace: Workspace, theirs: str, ours: str, removed: Sequence[Commit]) -> str:
    """Copies of our other commits, on top of theirs. Where one builds on what was removed, theirs stands."""
    store = workspace.open_store()
    purges = [purge for purge in purges_in(workspace.repository, theirs, f"^{ours}") if is_by_owner(store, purge)]
    purged = PurgedWords(workspace, purges, removed, theirs)
    tip, lost = theirs, set[str]()
    for commit in commits_between(workspace, [ours], [theirs, *(each.id for each in removed)]):
        if len(commit.parents) < 2:
            tree, conflicts = workspace.trees.merged(
                commit.parents or [""], commit.id, tip, {OVERLAP_VARIABLE: "merge"}
            )
            tree, lost = workspace.trees.edited(tree, conflicts), lost | conflicts.keys()
            message = purged.mask(commit.message.encode()).decode()
            tip = workspace.copy(commit._replace(message=message), purged.mask_changes(tip, tree), tip)
    text = f"A forced push took {counted(len(removed), 'commit')} off the remote, so this clone dropped the same"
    later = f", with its own later changes to {named(lost)}" if lost else ""
    if purges:
        workspace.rescued(f"{text}{later}. It was the owner's purge, so no ref keeps the old tip, {ours[:8]}.")
    else:
        kept = workspace.keep(ours)
        workspace.rescued(f"{text}{later}. All of it is in {kept}; do not bring it back unless the owner asks.")
    return tip


def _settled(workspace: Workspace, tree: str, conflicts: Files, policy: str) -> Files:
    """Settle the conflicts in files that cannot be merged by entry. `tree` has our version of each."""
    files = {}
    for path, theirs in conflicts.items():
        ours = workspace.trees.blob(tree, path)
        if path == workspace.root.path(TOPICS_PATH):
            names = (name for blob in (ours, theirs) for name in listed_names(workspace.trees.read(blob, path)))
            files[path] = workspace.trees.stored(as_list(names), path)
        elif theirs and not (ours and policy == "last-write-wins"):
            files[path] = theirs
            files |= (
                {place_in_quarantine(workspace, tree, f"merges/{path}"): ours._replace(mode="100644")}
                if ours.mode.startswith("100")
                else {}
            )
    return files


def place_in_quarantine(workspace: Workspace, tree: str, path: str) -> str:
    """One that the tree does not have."""
    first = posixpath.join(workspace.root.quarantine, posixpath.dirname(path), shortened(posixpath.basename(path)))
    return next(
        each
        for each in chain([first], (f"{first}.{number}" for number in count(2)))
        if not workspace.trees.blob(tree, each)
    )
