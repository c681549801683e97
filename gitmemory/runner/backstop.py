"""The backstop: commit whatever a run left uncommitted, so that no work is lost.

Most rule violations are committed as they are, for the next run to fix. A few rules protect the owner and are
enforced even here. A file that breaks one of those is moved to the quarantine folder, and its committed version is
restored.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gitmemory.agent.memory.quarantine import unused_quarantine_path
from gitmemory.agent.runs.rights import is_forbidden_in_run
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import SKILLS_FOLDER
from gitmemory.core.check import changes
from gitmemory.core.check.unreadable import find_unreadable_files
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.snapshots import DraftSnapshot
from gitmemory.core.rules import check_change
from gitmemory.core.store.store import Store
from gitmemory.runner.held_files import hold_back, mask_or_hold_files
from gitmemory.runner.project_hooks import REFUSED_BY_HOOK, run_project_hooks
from gitmemory.runner.reconcile.closing_state import ClosingState, find_run_edits
from gitmemory.runner.reconcile.moves import Move, apply_move, reapply_edits
from gitmemory.runner.restore_lost import restore_lost_entries
from gitmemory.runner.workspace import Workspace

# The worst known case takes five passes: an unreadable file, a broken config, a violation, restored entries and a last
# check. The limit only keeps a bug from looping forever.
_MAX_PASSES = 8


def prepare_work_tree(workspace: Workspace, closing: ClosingState) -> list[Finding]:
    """Make the run's uncommitted files safe to commit, and return the rule findings that remain.

    This takes several passes, because one fix can call for another. For example, a restored config may name different
    memory files, and a folder that was moved to the quarantine may contain a secret.
    """
    quarantined: dict[str, bytes] = {}
    has_restored_entries = False
    paths: Sequence[str] = find_run_edits(workspace, closing)
    for _ in range(_MAX_PASSES):
        paths = mask_or_hold_files(workspace, closing, paths)
        store = workspace.open_store()
        violations, findings = _check_files(store, paths)
        if violations:
            for path, reason in violations.items():
                quarantined[path] = store.work_tree.read(path) or b""
                message = _quarantine_file(store, workspace.context.run, path, reason)
                workspace.report_rescue(message)
        elif not has_restored_entries and restore_lost_entries(workspace, closing, quarantined):
            has_restored_entries = True
        else:
            break
        paths = find_run_edits(workspace, closing)  # this pass has changed files

    paths = mask_or_hold_files(workspace, closing, paths, is_final=True)
    _hold_back_files_refused_by_hooks(workspace, closing, paths)
    return [finding for finding in findings if finding.path not in closing.held_back]


def commit_run(workspace: Workspace, closing: ClosingState, subject: str, trailers: Mapping[str, str]) -> str:
    """Commit the run's edits, reapply the owner's uncommitted edits on top, and return the commit.

    This works on git trees directly, so neither a hook nor a locked index can stop it.
    """
    trees = workspace.trees
    checkpoint = closing.checkpoint
    closing_json = replace(closing, is_saved=True).as_json()
    while True:  # retry if someone else commits in the meantime
        head = workspace.head
        tree = trees.with_disk_files(head, find_run_edits(workspace, closing))
        commit = workspace.create_commit(tree, [head], subject, trailers)

        owner_tree = reapply_edits(workspace, checkpoint.base, checkpoint.owner_tree, onto=commit).tree
        staged_tree = reapply_edits(workspace, checkpoint.base, checkpoint.staged_tree, onto=commit).tree
        move = Move(
            home_branch=closing.baseline.home_branch,
            old_commit=head,
            new_commit=commit,
            old_disk_tree=tree,
            new_disk_tree=trees.with_files(tree, trees.blobs_at(owner_tree, closing.shelved_paths)),
            staged_tree=staged_tree,
            reflog_message=subject,
            closing_json=closing_json,
        )
        if apply_move(workspace, move):
            closing.is_saved = True
            return commit


def _hold_back_files_refused_by_hooks(workspace: Workspace, closing: ClosingState, paths: Sequence[str]) -> None:
    """Run the project's own pre-commit hooks, and leave the files that they refuse out of the commit.

    The hooks cannot block the files that gitmemory manages, except skills. If they object to a memory file, that is
    only reported.
    """
    layout = workspace.layout_at(workspace.head)
    memory_paths = [path for path in paths if layout.role_of(path)]
    code_paths = [
        path
        for path in paths
        if not layout.is_checked_by_rules(path) or layout.root.relative_path(path).startswith(f"{SKILLS_FOLDER}/")
    ]
    result = run_project_hooks(workspace, code_paths, memory_paths)
    closing.made_by_hooks += result.created_paths
    hold_back(workspace, closing, dict.fromkeys(result.refused_paths, REFUSED_BY_HOOK))


def _check_files(store: Store, paths: Sequence[str]) -> tuple[dict[str, str], list[Finding]]:
    """Run the rules on these uncommitted files.

    Return the files that must not be committed, each with the reason, and the findings in all other files.
    """
    layout = store.layout_of(store.head)
    checked_paths = [path for path in paths if layout.is_checked_by_rules(path) or path.lower().endswith(".md")]
    if not checked_paths:
        return {}, []
    draft = DraftSnapshot({path: store.work_tree.read(path) for path in checked_paths}, store.head)

    read_errors = {path: error for path, error in find_unreadable_files(store, draft).items() if path in checked_paths}
    if read_errors:
        return read_errors, []

    change = changes.of_pending_agent_commit(store, draft)
    findings = [finding for finding in check_change(change) if finding.path in checked_paths]
    violations = {}
    for finding in findings:
        if is_forbidden_in_run(store, finding):
            violations[finding.path] = f"{finding.message} [{finding.rule}]"
    return violations, [finding for finding in findings if finding.path not in violations]


def _quarantine_file(store: Store, run_id: str, path: str, reason: str) -> str:
    """Move the run's version of a file to the quarantine, restore the committed version, and return a message."""
    file = store.repository.top / path
    committed_content = store.head.read(path)
    message = f"{path} was put back as it was: {reason}."

    if file.is_file() and not file.is_symlink():
        target = unused_quarantine_path(store, f"{run_id}/{path}")
        write_atomically(target, file.read_bytes(), mode=0o644)
        message += f" The run's version is in {target.relative_to(store.repository.top)}."
    elif os.path.lexists(file):  # a folder or a symlink has taken the file's place
        target = unused_quarantine_path(store, f"{run_id}/{path}")
        target.parent.mkdir(parents=True, exist_ok=True)
        file.rename(target)

    if committed_content is None:
        file.unlink(missing_ok=True)
    else:
        write_atomically(file, committed_content)
    return message
