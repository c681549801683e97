"""The commit that the home branch is to stand on.

It only ever moves forward from where the run found it, and only through commits that are fit to publish. What the
other commits changed is put on the disk, where the backstop treats it as any uncommitted work.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitmemory.agent.runs.rights import is_breach
from gitmemory.core.base.names import OVERLAP_VARIABLE
from gitmemory.core.check.leaks import published_by_owner
from gitmemory.core.check.verdicts import verdicts_on
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.refs import refs_under
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.merging.salvage import lost_entries, with_entries
from gitmemory.core.text.words import counted, named
from gitmemory.runner.merging import joined
from gitmemory.runner.project_hooks import has_project_hooks, verified_trees
from gitmemory.runner.reconcile.baseline import Checkpoint
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import RefMoves
from gitmemory.runner.reconcile.withheld import Withheld, is_runs
from gitmemory.runner.workspace import Workspace, commits_between, short


class NewBase(NamedTuple):
    commit: str
    bases: list[str]  # from which the agent's files and the commit's went their own ways


def new_base_of(
    workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, tip: str, withheld: Withheld
) -> NewBase:
    """`tip` is where the agent left the home branch."""
    checkpoint = closing.checkpoint
    base = checkpoint.base
    known = [base, *ref_moves.published]
    floor, overwritten = _floor(workspace, checkpoint, ref_moves)
    fresh = commits_between(workspace, [tip], known)
    strays = _strays(workspace, checkpoint, ref_moves, [tip, *known])
    judged = [commit for commit in (*fresh, *strays) if _is_ours_to_judge(closing, commit)]
    unfit = _unfit(workspace, checkpoint, ref_moves, judged, tip, withheld)
    stopped = _stopped_by_gate(workspace, judged)
    is_rewritten = bool(overwritten) or not workspace.is_ancestor(floor, tip)
    if not (is_rewritten or strays or unfit or stopped):
        return NewBase(tip, [tip])
    if not (is_rewritten or strays or unfit) and all(len(commit.parents) < 2 for commit in fresh):
        copy = _through_gate(workspace, fresh, stopped)
        return NewBase(copy, [copy])
    unfit = {commit: f"what may not be published ({why})" for commit, why in stopped.items()} | unfit
    new_base = floor
    for commit in overwritten:
        new_base = replayed(workspace, new_base, commit)
    for pulled in (base for seen in ref_moves.published if tip for base in workspace.repository.merge_bases(tip, seen)):
        if not any(pulled == commit.id for commit in overwritten):
            new_base = joined(workspace, new_base, pulled)
    for commit in (each for each in [*fresh, *strays] if each.id not in unfit):
        if new_base in (commit.parents or [""]) and all(
            workspace.is_ancestor(parent, new_base) for parent in commit.parents
        ):
            new_base = commit.id
        elif not is_runs(commit) and len(commit.parents) < 2:  # it may be the owner's, and must not become the run's
            new_base = replayed(workspace, new_base, commit)
    home = short(closing.baseline.home)
    if is_rewritten:
        workspace.rescued(f"The run took commits off {home}. They are back, and its own changes are on top of them.")
    if strays:
        workspace.rescued(
            f"{counted(len(strays), 'commit')} that no run made had left {home}, or missed it, and went back on."
        )
    if taken_back := [f"{commit.id[:8]} has {unfit[commit.id]}" for commit in fresh if commit.id in unfit]:
        text = f"{named(taken_back, 3)}. So {home} was taken back, and the rest of the work saved anew"
        workspace.rescued(f"{text}. The commits are in {workspace.keep(tip)}.")
    is_amended = is_rewritten and ref_moves.has_only_amended and floor == base
    return NewBase(new_base, [base] if is_amended else _bases(workspace, tip, new_base))


def rejoined(workspace: Workspace, bases: Sequence[str], kept: str, other: str) -> str:
    """Merge two lines of work of one clone. They may hold one record twice, even in two wordings, and it stays once."""
    trees = workspace.trees
    if len(bases) == 1 and trees.of(bases[0]) in (trees.of(kept), trees.of(other)):
        return trees.of(other if trees.of(bases[0]) == trees.of(kept) else kept)
    tree, files = trees.merged(bases, other, kept, {OVERLAP_VARIABLE: "last-write-wins"}).tree, {}
    for role, _, path in workspace.layout_at(kept).homes:
        versions = [trees.blob(each, path) for each in (bases[0], other, kept)]
        if isinstance(role, AppendOnly) and versions[0] not in versions[1:]:
            before, after, now = (workspace.parse(role, decode_old(trees.read(blob, path))) for blob in versions)
            lost = [record.entry for record in lost_entries(role, before, after, now)]
            if lost:
                files[path] = trees.stored(with_entries(role, now, after, lost).text.encode(), path)
            else:
                files[path] = versions[2]
    return trees.edited(tree, files)


def replayed(workspace: Workspace, onto: str, commit: Commit) -> str:
    """A copy of the commit, unless all that it did is there already."""
    return workspace.copy(commit, rejoined(workspace, commit.parents[:1] or [""], onto, commit.id), onto)


def _through_gate(workspace: Workspace, line: Sequence[Commit], stopped: Mapping[str, str]) -> str:
    """Copies of the commits from the first that was stopped, each without the files that may not pass."""
    first = next(at for at, commit in enumerate(line) if commit.id in stopped)
    tip = "".join(line[first].parents)
    store = workspace.open_store()
    for commit in line[first:]:
        files = workspace.trees.changes(tip, commit.id)
        held = workspace.gate.objections_to_files(files, [tip]).keys() - published_by_owner(store, commit)
        tip = workspace.copy(commit, workspace.trees.edited(commit.id, workspace.trees.pick(tip, held)), tip)
    reasons = named([f"in {commit[:8]}, {why}" for commit, why in stopped.items()], 3)
    told = f"The run's commits were made again without what may not be published: {reasons}"
    workspace.rescued(f"{told}. The first ones are in {workspace.keep(line[-1].id)}.")
    return tip


def _floor(workspace: Workspace, checkpoint: Checkpoint, ref_moves: RefMoves) -> tuple[str, list[Commit]]:
    """The commit that cannot be taken back, and the checkpoint's commits that a push of the agent's went without."""
    base, pushed = checkpoint.base, ref_moves.pushed
    is_forced = pushed and not ref_moves.is_remote_rewritten and not workspace.is_ancestor(checkpoint.published, pushed)
    if not pushed or (workspace.is_ancestor(pushed, base) and not is_forced):
        return base, []
    removed = [checkpoint.published] if ref_moves.is_remote_rewritten else []  # by the owner, and so for good
    return pushed, [
        commit for commit in commits_between(workspace, [base], [pushed, *removed]) if len(commit.parents) < 2
    ]


def _strays(workspace: Workspace, checkpoint: Checkpoint, ref_moves: RefMoves, known: Sequence[str]) -> list[Commit]:
    """What the owner committed here during the run, and a reset dropped; or a directive that landed off the branch."""
    made = [logged.commit for logged in ref_moves.visited if logged.message.startswith(("commit", "gitmemory: commit"))]
    on_home, directives = (
        {logged.commit for logged in ref_moves.on_home},
        workspace.layout_at(checkpoint.base).paths(DIRECTIVES),
    )
    listed = [
        commit for commit in commits_between(workspace, made, known) if commit.id in made and len(commit.parents) == 1
    ]
    return [
        commit
        for commit in listed
        if not is_runs(commit)
        and (commit.id in on_home or list(workspace.trees.changes(commit.parents[0], commit.id)) == directives)
    ]


def _is_ours_to_judge(closing: ClosingState, commit: Commit) -> bool:
    """One made after the run died is the owner's own affair."""
    return is_runs(commit) or not closing.ended or commit.committed <= closing.ended


def _stopped_by_gate(workspace: Workspace, walk: Sequence[Commit]) -> dict[str, str]:
    """What a remote has already, as on a branch that the agent merged, is past stopping."""
    published = refs_under(workspace.repository, "refs/remotes/").values() if walk else ()
    unpublished = {commit.id for commit in commits_between(workspace, [each.id for each in walk], published)}
    return {
        commit.id: why for commit in walk if commit.id in unpublished and (why := workspace.gate.objection_to(commit))
    }


def _past_the_hooks(
    workspace: Workspace, checkpoint: Checkpoint, ref_moves: RefMoves, walk: Sequence[Commit]
) -> list[str]:
    """The commits of code that the agent made with --no-verify, where the project has hooks of its own."""
    made = {logged.commit for logged in ref_moves.visited if logged.message.startswith(("commit:", "commit (amend)"))}
    if not (made and has_project_hooks(workspace)):
        return []
    verified, layout = verified_trees(workspace), workspace.layout_at(checkpoint.base)
    return [
        commit.id
        for commit in walk
        if commit.id in made
        and is_runs(commit)
        and workspace.trees.of(commit.id) not in verified
        and not all(layout.is_guarded(path) for path, _ in workspace.trees.edits_by([commit]))
    ]


def _unfit(
    workspace: Workspace,
    checkpoint: Checkpoint,
    ref_moves: RefMoves,
    walk: Sequence[Commit],
    tip: str,
    withheld: Withheld,
) -> dict[str, str]:
    """Why each commit that may not be published may not."""
    reasons = {commit.id: withheld.objection_to(commit) for commit in walk}
    for each in walk:
        if not reasons[each.id] and (paths := withheld.guarded_in(each)):
            reasons[each.id] = f"a change to {named(paths)}, which waits for the owner"
    for commit in _past_the_hooks(workspace, checkpoint, ref_moves, walk):
        reasons[commit] = reasons[commit] or "changes that the project's hooks never saw"
    if walk:
        store = workspace.open_store()
        for verdict in verdicts_on(store, walk, tip or walk[-1].id, only_refusals=True):
            for found in verdict.findings:
                if (
                    found not in verdict.excuses
                    and is_breach(store, found, checkpoint.base)
                    and not reasons[verdict.commit.id]
                ):
                    reasons[verdict.commit.id] = f"a fault in {found.path} [{found.rule}]"
    return {commit: why for commit, why in reasons.items() if why}


def _bases(workspace: Workspace, one: str, other: str) -> list[str]:
    return (workspace.repository.merge_bases(one, other) if one and other else []) or [""]
