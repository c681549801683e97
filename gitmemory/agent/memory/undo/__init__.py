"""The `undo` command: revert what one run of the agent changed in the memory, in one commit, and keep all later work.

The commit also adds an undo record. That is a file which lists the reverted entries as retracted, so that the rules can
warn if the agent writes them again. `reversals.py` decides which changes can be reverted, and `revert.py` builds the
reverted files.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from gitmemory.agent.memory.causes.links import Unfollowed
from gitmemory.agent.memory.lookup.consequences import Consequences, find_consequences
from gitmemory.agent.memory.lookup.dependents import Related, list_skill_files
from gitmemory.agent.memory.lookup.outside_values import is_outside_value
from gitmemory.agent.memory.show import RunChanges, summarize_changes, trace_changes
from gitmemory.agent.memory.undo.reversals import describe_not_reverted, is_undoable
from gitmemory.agent.memory.undo.revert import UndoPlan, plan_undo
from gitmemory.agent.runs.state import LocalState, is_running
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import only_errors
from gitmemory.core.base.names import UNDO_TRAILER, UNDONE_FOLDER
from gitmemory.core.beliefs.comparison import ChangedBlock, FileComparison
from gitmemory.core.beliefs.diff import gives_instructions
from gitmemory.core.beliefs.net_changes import Changed, NetChange, to_changed
from gitmemory.core.check.pending import check_pending
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.commits import format_commit_message
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import find_unfinished_operation, move_ref
from gitmemory.core.git.snapshots import DraftSnapshot
from gitmemory.core.git.trees import ABSENT, Blob, Trees
from gitmemory.core.git.writing import commit_tree, reset_index_paths, should_sign_commits
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.splice import escape_entry_text
from gitmemory.core.matching.retraction import format_retraction, quotable_claim, restates, retracts
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import format_undone_file, remove_retractions
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.trailers import read_trailer_values
from gitmemory.core.text.words import format_paths

_MAX_RETRACTION_CHARS = 600
_LEADING_BECAUSE = regex(r"(?i)^because\b ?")


@dataclass(frozen=True)
class Undo:
    """The changes that `undo` made or, in a dry run, would make."""

    commit: str | None  # None after a dry run, or if there was nothing to revert
    taken: list[Changed]  # the entries that were removed
    restored: list[Changed]  # the entries that were brought back
    files: list[str]  # all the files that the undo changes
    left: list[Related]  # the run's changes that could not be reverted
    booked: list[Changed]  # the run's ledger rows, which always stay
    related: list[Related]  # all that the removed entries led to later, and then guesses
    moved: list[Changed]  # the entries that went back under their old headings
    blocks: list[ChangedBlock]  # changes to text that is not an entry, such as headings
    untouched: list[str]  # the run's other files, such as code, which `undo` never reverts
    unfollowed: list[Unfollowed] = field(default_factory=list)  # the links that lead nowhere, and so may hide more
    to_check: list[Changed] = field(default_factory=list)  # restored values, such as a price, that may not be true now


def undo(store: Store, run_or_commit: str, reason: str, is_dry: bool) -> Undo:
    """Revert the changes that a run or a commit made to the memory, and report what could not be reverted."""
    store.repository.require_work_tree()
    if store.author.is_agent and not is_dry:
        raise UsageError(
            "only the owner can undo a run, and this command was called by an agent; "
            "to take back one entry, use `gitmemory retract`"
        )
    reason = _LEADING_BECAUSE.sub("", escape_entry_text(redact(reason)))

    with write_lock(store.repository):
        changes = trace_changes(store, run_or_commit)
        title_and_reason = f"{changes.title}: {reason}" if reason else changes.title
        message = format_commit_message(f"Undo {changes.title}", {UNDO_TRAILER: title_and_reason})
        plan = _make_valid_plan(store, changes, f"the owner undid {title_and_reason}", message)

        # Gather the details for the result first, because the commit changes HEAD and the files.
        related, unfollowed = _find_later_consequences(store, changes, plan)
        blocks = _find_changed_blocks(store, plan)
        not_reverted = plan.not_reverted + _find_remaining_instructions(store, changes)

        commit = None
        if plan.files and not is_dry:
            commit = _commit_and_check_out(store, changes, plan.files, message)

    moves = [reversal.change for reversal in plan.reversals if reversal.change.outcome == "moved"]
    reversals = [reversal for reversal in plan.reversals if reversal.change.outcome not in ("reworded", "moved")]
    ledger_rows = summarize_changes(store, changes).booked
    reported_paths = {item.path for item in not_reverted} | {row.path for row in ledger_rows}
    restored = [reversal.change.old for reversal in reversals if reversal.change.old]
    return Undo(
        commit=commit,
        taken=[to_changed(reversal.current) for reversal in reversals if reversal.current],
        restored=[to_changed(version) for version in restored],
        files=sorted(plan.files),
        left=not_reverted,
        booked=ledger_rows,
        related=related,
        moved=[_describe_move_back(move) for move in moves],
        blocks=blocks,
        untouched=_find_untouched_files(store, changes, reported_paths),
        unfollowed=unfollowed,
        to_check=[to_changed(version) for version in restored if is_outside_value(store, version)],
    )


def _make_valid_plan(store: Store, changes: RunChanges, reason: str, message: str) -> UndoPlan:
    """Return a plan whose commit passes the rules, or raise.

    The run may have dropped old log entries to make room. If they do not fit again, retry without restoring them.
    """
    for restore_log_entries in (True, False):
        plan = plan_undo(store, changes, reason, restore_log_entries)
        plan.files.update(_prune_earlier_undo_records(store, plan))
        plan.files.update(_make_undo_record(store, changes, plan, reason))

        errors = only_errors(check_pending(store, DraftSnapshot(plan.files, store.head), message))
        if not errors:
            return plan

    subject = message.split("\n")[0]
    raise Refused(errors, subject)


def _make_undo_record(store: Store, changes: RunChanges, plan: UndoPlan, reason: str) -> dict[str, bytes]:
    """Return the path and contents of the file that lists the reverted entries, or {} if no such file is needed."""
    if all(read_trailer_values(commit.message, UNDO_TRAILER) for commit in changes.commits):
        return {}  # an earlier undo is being undone, and that made no false claims

    run_or_commit = changes.title.split()[-1]
    path = store.root.path(f"{UNDONE_FOLDER}/{run_or_commit}.md")
    git_filter_of = store.objects.filters.driver_for

    lines = []
    for version in _find_false_claims(store, plan):
        if git_filter_of(version.file) not in ("", git_filter_of(path)):
            continue  # text from an encrypted file must not be quoted in an unencrypted one
        claim = redact(version.as_entry.labelled_text)
        lines.append(format_retraction(str(store.today), claim, reason, version.belief_id, _MAX_RETRACTION_CHARS))
    if not lines:
        return {}

    is_already_undone = not plan.files and store.head.is_file(path)
    if is_already_undone:
        return {}
    return {path: format_undone_file(f"Taken back with {changes.title}", lines)}


def _find_false_claims(store: Store, plan: UndoPlan) -> list[Version]:
    """Return the reverted entries that should be recorded as retracted."""
    restored_texts = [change.old.text for change, _ in plan.reversals if change.old]
    false_claims = []
    for change, current in plan.reversals:
        if change.outcome not in ("added", "revised"):
            continue
        if change.outcome == "revised" and store.layout.role_of(change.last.file) is TODO:
            continue  # ticking off or moving a task is not a claim

        # Skip a claim that a restored entry also makes, or the retraction would cause a warning about that entry.
        version = current or change.last
        if not any(restates(quotable_claim(version.text), text) for text in restored_texts):
            false_claims.append(version)
    return false_claims


def _prune_earlier_undo_records(store: Store, plan: UndoPlan) -> dict[str, bytes | None]:
    """Return new contents for the earlier undo records that retract an entry which this undo restores."""
    restored_entries = [change.old.as_entry for change, _ in plan.reversals if change.old]

    def retracts_restored_entry(line: str) -> bool:
        return any(retracts(line, entry) for entry in restored_entries)

    folder = store.root.path(UNDONE_FOLDER)
    files = {}
    for name in store.head.list_folder(folder):
        path = f"{folder}/{name}"
        data = store.head.read(path) or b""
        pruned = remove_retractions(data, retracts_restored_entry)
        if pruned != data and path not in plan.files:
            files[path] = pruned
    return files


def _find_later_consequences(store: Store, changes: RunChanges, plan: UndoPlan) -> Consequences:
    """Return what rests on the entries that are being reverted, and not on an earlier value that comes back."""
    false_versions = _find_false_claims(store, plan)
    if not false_versions:
        return Consequences([], [])

    changed_since_run = store.current_snapshot.paths_changed_from(store.snapshot_at(changes.commits[-1].id))
    excluded = set(list_skill_files(store)) - set(changed_since_run)
    excluded.update(change.last.belief_id for change in changes.beliefs)
    excluded.update(plan.files)
    excluded.update(item.path for item in plan.not_reverted)

    first_step = _position_in_history(store, changes.commits[0].id)
    return find_consequences(store, false_versions, excluded, first_step)


@retry_on_cache_error
def _position_in_history(store: Store, commit: str) -> int:
    with store.lineage_source(store.head).open_lineage() as lineage:
        return lineage.step_of(commit) or 0


def _find_changed_blocks(store: Store, plan: UndoPlan) -> list[ChangedBlock]:
    blocks = []
    for path, data in plan.files.items():
        if store.layout.role_of(path):
            blocks += FileComparison(store, path, store.head.read(path), data).changed_blocks()
    return blocks


def _find_remaining_instructions(store: Store, changes: RunChanges) -> list[Related]:
    """Return the run's changes to directives, the config and the like, which the owner must revert by hand.

    They are reported because later runs will obey them.
    """
    remaining = []
    for change in changes.beliefs:
        if store.layout.role_of(change.last.file) is DIRECTIVES and change.new and not change.old:
            why = "is a directive, so cancel it with `gitmemory directive retire`"
            remaining.append(describe_not_reverted(store, change.new, why))

    for path in changes.file_edits:
        is_instruction = (
            path in store.layout.unsearched_paths() or path == store.root.config_path or gives_instructions(store, path)
        )
        if is_instruction and not is_undoable(store, path):
            why = "instructs the agent, so change it back by hand"
            remaining.append(Related(id="", path=path, line=1, text="", why=why))
    return remaining


def _find_untouched_files(store: Store, changes: RunChanges, reported_paths: set[str]) -> list[str]:
    """Return the other files that the run changed and that `undo` never reverts, apart from its own run record."""
    paths = [path for path in changes.file_edits if not is_undoable(store, path) and path not in reported_paths]
    return sorted(path for path in paths if not path.startswith(f"{store.root.runs_folder}/"))


def _describe_move_back(move: NetChange) -> Changed:
    return move._replace(old=move.new, new=move.old).as_changed


def _commit_and_check_out(store: Store, changes: RunChanges, files: dict[str, bytes | None], message: str) -> str:
    """Commit the files on top of HEAD, update the work tree and the index to match, and return the new commit."""
    _require_ready_to_commit(store, set(files))
    repository = store.repository
    head = store.head.commit or ""
    trees = Trees(store.objects)

    blobs = {}
    for path, data in files.items():
        mode = _original_mode(trees, head, changes, path)
        blobs[path] = ABSENT if data is None else _store_blob(trees, path, data, mode)

    commit = commit_tree(repository, trees.with_files(head, blobs), [head], message, should_sign_commits(repository))
    subject = message.splitlines()[0]
    if not move_ref(repository, "HEAD", commit, head, f"commit: {subject}"):
        raise UsageError("nothing was undone, because someone committed meanwhile; try again")
    trees.update_work_tree(head, commit)
    reset_index_paths(repository, commit, files)
    return commit


def _require_ready_to_commit(store: Store, paths: set[str]) -> None:
    repository = store.repository
    operation = find_unfinished_operation(repository)
    if operation:
        raise UsageError(f"{operation.title} is in progress; {operation.how_to_end}")
    if is_running(LocalState(repository)):
        raise UsageError("a run is in progress in this clone; try the undo again when the run has ended")

    uncommitted = sorted(paths & set(repository.uncommitted_paths()))
    if uncommitted:
        raise UsageError(
            f"nothing was undone: first commit or stash what is uncommitted in {format_paths(uncommitted)}"
        )


def _original_mode(trees: Trees, head: str, changes: RunChanges, path: str) -> str:
    """Return the git file mode from before the run, or else the current one, so that a script stays executable."""
    edits = changes.file_edits.get(path)
    if edits and edits[0].before:
        return edits[0].before.mode
    current = trees.blob_at(head, path)
    return current.mode if current else "100644"


def _store_blob(trees: Trees, path: str, data: bytes, mode: str) -> Blob:
    is_regular_file = mode.startswith("100")
    path_for_git_filters = path if is_regular_file else ""  # the target of a symbolic link is stored unfiltered
    return trees.write_blob(data, path_for_git_filters)._replace(mode=mode)
