"""Combine the remote's commits ("theirs") with this clone's ("ours").

Everything is done on git trees, not in the work tree. So an uncommitted file cannot block a merge, and no file ever
gets conflict markers. When a version of a file loses a conflict, it may be saved in the quarantine folder.

The "policy" says which side wins a conflict. It comes from the config's `overlap` setting, which says what to do when
runs in two clones overlap in time. Under "last-write-wins" our version of a file wins. Under "merge" theirs does.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from gitmemory.agent.runs.remote import Remote, RemoteError
from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import CHARTER_TRAILER, OVERLAP_VARIABLE, TOPICS_PATH
from gitmemory.core.check.pushes import is_purge_by_owner
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import truncate_file_name
from gitmemory.core.git.purges import find_purges
from gitmemory.core.git.trees import Blob, BlobsByPath
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.merging.merge import merge
from gitmemory.core.store.topics import format_topic_list, parse_topic_list
from gitmemory.core.text.words import format_count, format_paths
from gitmemory.runner.git_objects import REGULAR_FILE_MODE, is_merge, is_regular_file
from gitmemory.runner.purged_words import PurgedWords
from gitmemory.runner.workspace import Workspace, list_new_commits


def merge_commits(workspace: Workspace, ours: str, theirs: str) -> str:
    """Return a commit that contains both commits: one of the two if it contains the other, or else a new merge."""
    if workspace.is_ancestor(theirs, ours):
        return ours
    if workspace.is_ancestor(ours, theirs):
        return theirs
    bases = workspace.repository.merge_bases(ours, theirs)
    if not bases:
        raise RemoteError("cannot merge what the remote has: the two histories have no commit in common")

    trees = workspace.trees
    run_config = workspace.config_at(ours).run
    layout = workspace.layout_at(ours)
    # The third value of `overlap`, "lock", tries to prevent overlapping runs. If they overlap anyway, they are merged.
    policy = "last-write-wins" if run_config.overlap == "last-write-wins" else "merge"

    # Git calls gitmemory's merge driver for the memory files, and the driver reads the policy from the environment.
    tree, conflicts = trees.merge(bases, ours, theirs, {OVERLAP_VARIABLE: policy})
    tree = trees.with_files(tree, _resolve_conflicts(workspace, tree, conflicts, policy))
    _report_merge(workspace, theirs, conflicts, policy)

    for role, _, path in layout.files:
        if corrected := _review_memory_file(workspace, role, path, bases[0], ours, theirs):
            tree = trees.with_files(tree, {path: corrected})

    # A commit that changes the config or the agent's instructions (the charter) must say why, in a trailer.
    trailers = {}
    protected_paths = [workspace.root.config_path, *layout.paths(CHARTER)]
    if any(path in conflicts for path in protected_paths):
        trailers[CHARTER_TRAILER] = f"both sides changed it, and the policy {policy} chose"
    subject = f"Merge {run_config.remote} under the policy {policy}"
    return workspace.create_commit(tree, [ours, theirs], subject, trailers)


def find_removed_commits(workspace: Workspace, remote: Remote, theirs: str, ours: str) -> list[Commit]:
    """Return the commits of this clone that the remote once had, but that a forced push has removed from it."""
    removed_ids = {commit.id for commit in list_new_commits(workspace, remote.list_known_tips(), excluding=[theirs])}
    if not removed_ids:
        return []
    return [commit for commit in list_new_commits(workspace, [ours], excluding=[theirs]) if commit.id in removed_ids]


def drop_removed_commits(workspace: Workspace, theirs: str, ours: str, removed: Sequence[Commit]) -> str:
    """Rebase our commits onto `theirs`, leaving out the `removed` ones, and return the new tip.

    If one of our changes builds on a removed commit and so conflicts, the remote's version of the file wins.
    """
    store = workspace.open_store()
    trees = workspace.trees

    # If the owner erased text from the history with `gitmemory purge`, our commits must not bring those words back.
    purges = [
        purge for purge in find_purges(workspace.repository, theirs, f"^{ours}") if is_purge_by_owner(store, purge)
    ]
    purged_words = PurgedWords(workspace, purges, removed, theirs)

    tip = theirs
    conflicted_paths: set[str] = set()
    removed_ids = [commit.id for commit in removed]
    for commit in list_new_commits(workspace, [ours], excluding=[theirs, *removed_ids]):
        if is_merge(commit):
            continue
        # Cherry-pick the commit onto `tip`. For a root commit, the base is "", which stands for the empty tree.
        bases = commit.parents or [""]
        tree, their_conflicting_files = trees.merge(bases, commit.id, tip, {OVERLAP_VARIABLE: "merge"})
        tree = trees.with_files(tree, their_conflicting_files)
        conflicted_paths.update(their_conflicting_files)

        masked_message = purged_words.mask(commit.message.encode()).decode()
        masked_tree = purged_words.mask_changes(tip, tree)
        tip = workspace.copy_commit(commit._replace(message=masked_message), masked_tree, tip)

    count = format_count(len(removed), "commit")
    message = f"A forced push took {count} off the remote, so this clone dropped that history too"
    if conflicted_paths:
        message += f", along with its own later changes to {format_paths(conflicted_paths)}"
    if purges:
        message += f". The owner ran `gitmemory purge`, so no ref keeps the old tip, {ours[:8]}."
    else:
        ref = workspace.back_up_commit(ours)
        message += f". The old history is in {ref}; do not bring it back unless the owner asks."
    workspace.report_rescue(message)
    return tip


def free_quarantine_path(workspace: Workspace, tree: str, path: str) -> str:
    """Return where to save `path` in the quarantine folder. Add ".2", ".3" and so on if the tree has that file."""
    folder, name = posixpath.split(path)
    preferred = posixpath.join(workspace.root.quarantine_folder, folder, truncate_file_name(name))
    candidate = preferred
    number = 1
    while workspace.trees.blob_at(tree, candidate):
        number += 1
        candidate = f"{preferred}.{number}"
    return candidate


def _resolve_conflicts(workspace: Workspace, tree: str, conflicts: BlobsByPath, policy: str) -> BlobsByPath:
    """Return the changes to `tree` that resolve the conflicts in files which cannot be merged entry by entry.

    `tree` has our version of each such file, and `conflicts` has their version.
    """
    trees = workspace.trees
    resolved = {}
    for path, their_blob in conflicts.items():
        our_blob = trees.blob_at(tree, path)
        if path == workspace.root.path(TOPICS_PATH):  # a plain list of names, so keep those of both sides
            our_names = parse_topic_list(trees.read(our_blob, path))
            their_names = parse_topic_list(trees.read(their_blob, path))
            resolved[path] = trees.write_blob(format_topic_list([*our_names, *their_names]), path)
            continue

        keeps_our_version = not their_blob or (our_blob and policy == "last-write-wins")
        if keeps_our_version:
            continue
        resolved[path] = their_blob
        if is_regular_file(our_blob):
            quarantine_path = free_quarantine_path(workspace, tree, f"merges/{path}")
            resolved[quarantine_path] = our_blob._replace(mode=REGULAR_FILE_MODE)
    return resolved


def _report_merge(workspace: Workspace, theirs: str, conflicts: BlobsByPath, policy: str) -> None:
    message = f"policy {policy}: merged the remote's commit {theirs[:8]}"
    paths = [path for path in conflicts if path != workspace.root.path(TOPICS_PATH)]
    if paths:
        outcome = (
            "was kept"
            if policy == "last-write-wins"
            else f"is in the quarantine folder, {workspace.root.quarantine_folder}"
        )
        message += f"; both sides changed {', '.join(paths)}, and this run's version {outcome}"
    workspace.report(EventKind.MERGE, message)


def _review_memory_file(workspace: Workspace, role: Role, path: str, base: str, ours: str, theirs: str) -> Blob | None:
    """Report anything doubtful in a memory file that both sides changed.

    Return a corrected version of the file if git's own merge was wrong, and otherwise None.
    """
    trees = workspace.trees
    blobs = [trees.blob_at(commit, path) for commit in (base, ours, theirs)]
    base_blob, our_blob, their_blob = blobs
    if base_blob in (our_blob, their_blob):
        return None

    texts = [decode_leniently(trees.read(blob, path)) for blob in blobs]
    base_document, our_document, their_document = [workspace.parse(role, text) for text in texts]
    for doubt in role.merge_warnings(base_document, our_document, their_document):
        workspace.report_problem(f"In {path}, {doubt}.")

    # Git does not call the merge driver if both sides have the same content. But both sides may have added
    # equal entries that must stay separate, such as two equal payments.
    if our_document != their_document:
        return None
    lines_to_keep_twice = role.find_overlap(base_document, our_document, their_document).distinct_lines
    if not lines_to_keep_twice:
        return None
    merged = merge(role, base_document, our_document, their_document).document
    return trees.write_blob(merged.text.encode(), path)
