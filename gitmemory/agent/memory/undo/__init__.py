"""The owner takes back what one run taught, in one commit."""

from __future__ import annotations

import re
from dataclasses import dataclass

from gitmemory.agent.memory.lookup.dependents import Related, dependents, skill_files
from gitmemory.agent.memory.show import Deeds, as_work, deeds_of
from gitmemory.agent.memory.undo.reversals import as_left, is_undoable
from gitmemory.agent.memory.undo.untangle import Untangled, untangle
from gitmemory.agent.runs.state import LocalState, is_running
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.names import UNDO_TRAILER, UNDONE
from gitmemory.core.beliefs.comparison import ChangedBlock, FileComparison
from gitmemory.core.beliefs.diff import instructs
from gitmemory.core.beliefs.net import Changed, Ends, as_changed
from gitmemory.core.check.pending import check_pending
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.commits import with_trailers
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import move_ref, open_operation
from gitmemory.core.git.snapshots import Draft
from gitmemory.core.git.trees import ABSENT, Blob, Trees
from gitmemory.core.git.writing import commit_tree, set_index, signs
from gitmemory.core.markdown.splice import as_text
from gitmemory.core.matching.retraction import gist, restates, retraction_line, retracts
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import undone_file, without_lines
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.trailers import trailers
from gitmemory.core.text.words import named

_LONGEST_LINE = 600  # characters


@dataclass(frozen=True)
class Undo:
    """`commit` is None after a dry run, or if there was nothing to take back. `files` are all that it changes.

    `left` has what could not be untangled, `booked` the ledger rows, which stay, and `related` what may rest on it.
    `moved` has the entries that went back to their old headings, and `blocks` what else changes in the memory's files.
    `untouched` has the run's other files, such as code, which `undo` never reverts.
    """

    commit: str | None
    taken: list[Changed]
    restored: list[Changed]
    files: list[str]
    left: list[Related]
    booked: list[Changed]
    related: list[Related]
    moved: list[Changed]
    blocks: list[ChangedBlock]
    untouched: list[str]


def undo(store: Store, name: str, reason: str, is_dry: bool) -> Undo:
    store.repository.require_work_tree()
    if store.author.is_agent and not is_dry:
        raise UsageError(
            "only the owner undoes a run, from outside a run; take one belief back with `gitmemory retract`"
        )
    why = re.sub(r"(?i)^because\b ?", "", as_text(redact(reason)))
    with write_lock(store.repository):
        deeds = deeds_of(store, name)
        message = with_trailers(f"Undo {deeds.name}", {UNDO_TRAILER: f"{deeds.name}: {why}" if why else deeds.name})
        plan = _sound_plan(store, deeds, f"the owner undid {deeds.name}" + f": {why}" * bool(why), message)
        false = [each.now or each.ends.last for each in plan.reversals if each.ends.outcome in ("added", "revised")]
        start = _step_of(store, deeds.commits[0].id)
        related = dependents(store, false, {}, _not_later(store, deeds, plan), start) if false else []
        blocks = [
            block
            for path, data in plan.files.items()
            if store.layout.role_of(path)
            for block in FileComparison(store, path, store.head.read(path), data).changed_blocks()
        ]
        left = plan.left + _instructions_left(store, deeds)
        commit = _commit(store, deeds, plan.files, message) if plan.files and not is_dry else None
    changed = [reversal for reversal in plan.reversals if reversal.ends.outcome not in ("reworded", "moved")]
    booked = as_work(store, deeds).booked
    return Undo(
        commit=commit,
        taken=[as_changed(now) for _, now in changed if now],
        restored=[as_changed(ends.old) for ends, _ in changed if ends.old],
        files=sorted(plan.files),
        left=left,
        booked=booked,
        related=related,
        moved=[_moved_back(ends) for ends, _ in plan.reversals if ends.outcome == "moved"],
        blocks=blocks,
        untouched=_untouched(store, deeds, {item.path for item in left} | {row.path for row in booked}),
    )


@retry_on_cache_error
def _step_of(store: Store, commit: str) -> int:
    with store.source(store.head).open_lineage() as lineage:
        return lineage.step_of(commit) or 0


def _sound_plan(store: Store, deeds: Deeds, reason: str, message: str) -> Untangled:
    """One whose commit passes the rules. What the run dropped to make room may not all fit again."""
    findings: list[Finding] = []
    for has_room in (True, False):
        plan = untangle(store, deeds, reason, has_room)
        plan.files.update(_without_stale_retractions(store, plan))
        plan.files.update(_record(store, deeds, plan, reason))
        if not errors_in(findings := check_pending(store, Draft(plan.files, store.head), message)):
            return plan
    raise Refused(errors_in(findings), message.partition("\n")[0])


def _record(store: Store, deeds: Deeds, plan: Untangled, reason: str) -> dict[str, bytes]:
    """To tick or to move a task teaches nothing false, and nor does an undo. What comes back must draw no warning."""
    if all(trailers(commit.message, UNDO_TRAILER) for commit in deeds.commits):
        return {}
    false = [
        now or ends.last
        for ends, now in plan.reversals
        if ends.outcome == "added" or (ends.outcome == "revised" and store.layout.role_of(ends.last.file) is not TODO)
    ]
    back = [each.ends.old.text for each in plan.reversals if each.ends.old]
    false = [each for each in false if not any(restates(gist(each.text), text) for text in back)]
    path = store.root.path(f"{UNDONE}/{deeds.name.split()[-1]}.md")
    filter_of = store.objects.filters.driver_of  # text from an encrypted file must not be quoted in a plain one
    false = [version for version in false if filter_of(version.file) in ("", filter_of(path))]
    lines = [
        retraction_line(str(store.today), redact(each.as_entry.labelled_text), reason, each.belief, _LONGEST_LINE)
        for each in false
    ]
    if not lines or (not plan.files and store.head.is_file(path)):
        return {}
    return {path: undone_file(f"Taken back with {deeds.name}", lines)}


def _without_stale_retractions(store: Store, plan: Untangled) -> dict[str, bytes | None]:
    """Return the files of earlier undos without their lines against the beliefs that this one brings back."""
    back = [ends.old.as_entry for ends, _ in plan.reversals if ends.old]
    folder = store.root.path(UNDONE)
    files = {}
    for path in (f"{folder}/{name}" for name in store.head.names(folder)):
        data = store.head.read(path) or b""
        kept = without_lines(data, lambda line: any(retracts(line, entry) for entry in back))
        if kept != data and path not in plan.files:
            files[path] = kept
    return files


def _instructions_left(store: Store, deeds: Deeds) -> list[Related]:
    """Return what the run changed that later runs will obey, and that only the owner's own hand may change."""
    left = []
    for ends in deeds.ends:
        if store.layout.role_of(ends.last.file) is DIRECTIVES and ends.new and not ends.old:
            why = "is a directive, which `gitmemory directive retire` ends"
            left.append(as_left(store, ends.new, why))
    for path in deeds.edits:
        is_instruction = path in store.layout.unsearched() or path == store.root.config or instructs(store, path)
        if is_instruction and not is_undoable(store, path):
            left.append(Related("", path, 1, "", "instructs the agent, so change it back by hand"))
    return left


def _untouched(store: Store, deeds: Deeds, listed: set[str]) -> list[str]:
    others = [path for path in deeds.edits if not is_undoable(store, path) and path not in listed]
    return sorted(path for path in others if not path.startswith(f"{store.root.runs}/"))


def _moved_back(ends: Ends) -> Changed:
    return ends._replace(old=ends.new, new=ends.old).as_changed


def _not_later(store: Store, deeds: Deeds, plan: Untangled) -> set[str]:
    """The ids and paths that are the run's own, and the skills that are older."""
    unchanged = {*skill_files(store)} - {*store.current.changed_from(store.at(deeds.commits[-1].id))}
    return {
        *(each.last.belief for each in deeds.ends),
        *unchanged,
        *plan.files,
        *(each.path for each in plan.left),
    }


def _commit(store: Store, deeds: Deeds, files: dict[str, bytes | None], message: str) -> str:
    repository, head = store.repository, store.head.commit or ""
    if operation := open_operation(repository):
        raise UsageError(f"{operation.title} is open; {operation.way_out}")
    if is_running(LocalState(repository)):
        raise UsageError("a run is at work here; undo when it has ended")
    if unsaved := sorted(files.keys() & {*repository.unsaved()}):
        raise UsageError(f"nothing was undone: first commit or stash what is uncommitted in {named(unsaved)}")
    trees = Trees(store.objects)

    def as_blob(path: str, data: bytes | None) -> Blob:
        """A script stays one that can be run."""
        known = [edit.before for edit in deeds.edits.get(path, [])[:1]] + [trees.blob(head, path)]
        mode = next((blob.mode for blob in known if blob), "100644")
        if data is None:
            return ABSENT
        is_link = not mode.startswith("100")
        return trees.stored(data, "" if is_link else path)._replace(mode=mode)

    tree = trees.edited(head, {path: as_blob(path, data) for path, data in files.items()})
    made = commit_tree(repository, tree, [head], message, signs(repository))
    if not move_ref(repository, "HEAD", made, head, f"commit: {message.splitlines()[0]}"):
        raise UsageError("nothing was undone, as someone committed meanwhile; try again")
    trees.lay(head, made)
    set_index(repository, made, files)
    return made
