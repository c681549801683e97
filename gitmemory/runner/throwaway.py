"""A clone that is thrown away after its run. What does not reach the home branch goes to a branch of its own."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitmemory.base.names import OVERLAP_VARIABLE, RESCUED, RESCUED_BRANCHES
from gitmemory.check.audit import pushed_commits
from gitmemory.git.commits import Commit, commits_named, run_of
from gitmemory.git.refs import move_ref, refs_under
from gitmemory.git.remote import Remote, RemoteTrouble
from gitmemory.git.trees import Blob
from gitmemory.runlog.state import Happening
from gitmemory.runner.merging import place_in_quarantine
from gitmemory.runner.project_hooks import REFUSED, ask_hooks, has_project_hooks
from gitmemory.runner.reconcile.baseline import Baseline
from gitmemory.runner.reconcile.reflogs import published_tips
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Site, commits_between

_UNSENT = "refs/gitmemory/unsent/"


def gather_side_work(site: Site, baseline: Baseline) -> None:
    """Copy onto HEAD, under a ref, the work that the run left anywhere else and that may pass the gate."""
    if not (walk := _side_commits(site, baseline)):
        return
    head, trees = site.head, site.trees
    tip, left_out = _copied(site, baseline, walk, {})
    if has_project_hooks(site):
        paths = [path for path in trees.changes(head, tip) if not site.layout_at(head).is_guarded(path)]
        trees.lay(head, shown := trees.edited(head, trees.pick(tip, paths)))
        refused = ask_hooks(site, paths).refused
        trees.lay(shown, head)
        if refused:
            tip, left_out = _copied(site, baseline, walk, dict.fromkeys(refused, REFUSED))
    for path, why in left_out.items():
        site.tell(Happening.TROUBLE, f"On another branch, {path} {why}. So it is lost with this clone.")
    if trees.of(tip) != trees.of(head):
        move_ref(site.repository, _UNSENT + site.context.run, tip)


def send_what_is_left(site: Site, remote: Remote | None) -> bool:
    """After the push of the home branch. Returns whether the remote has all of that, if there is a remote."""
    repository, name = site.repository, site.reopen().committed_config.run.remote
    if not (name and repository.setting(f"remote.{name}.url") and site.head):
        return True
    published = [repository.find(remote.tracking) or ""] if remote else refs_under(repository, "refs/remotes/").values()
    unpushed, unsent = commits_between(site, [site.head], published), refs_under(repository, _UNSENT)
    runs = [*filter(None, map(run_of, unpushed)), *(ref.removeprefix(_UNSENT) for ref in unsent)]
    if not runs:
        return True
    tip, run = site.head, max(runs)
    for side in unsent.values():
        tip = _on_top(site, tip, side, remote)
    try:
        _push(site, remote or Remote(repository, name, "HEAD", "HEAD"), tip, run)
    except RemoteTrouble as trouble:
        site.tell(Happening.TROUBLE, f"The work of run {run} is only in this clone, and is lost with it: {trouble}")
        return False
    for ref in unsent:
        move_ref(repository, ref, "")
    return not unpushed


def _push(site: Site, remote: Remote, tip: str, run: str) -> None:
    if any(site.is_ancestor(tip, each) for each in refs_under(site.repository, remote.rescued).values()):
        return
    outgoing = pushed_commits(site.store, None, tip, ["--remotes"])
    if not all(map(run_of, outgoing)) and (remote.home == "HEAD" or remote.is_private()):
        raise RemoteTrouble("it stands on commits of the owner's that are on no published branch")
    if why := site.gate.objection_to_push(outgoing):
        raise RemoteTrouble(why)
    remote.push_rescued(tip, run)
    site.rescued(f"This clone is thrown away, so what did not reach the home branch is on {RESCUED_BRANCHES}/{run}.")


def _on_top(site: Site, tip: str, side: str, remote: Remote | None) -> str:
    """The home branch may have been merged or rewritten since the side work was gathered."""
    if site.is_ancestor(tip, side):
        return side
    for commit in commits_between(site, [side], [tip, *(remote.known_tips() if remote else ())]):
        tip = site.copy(commit, _merged(site, tip, commit), tip)
    return tip


def _side_commits(site: Site, baseline: Baseline) -> list[Commit]:
    """The run's own, oldest first. A pushed branch is safe already, and a commit that has a successor needs no copy."""
    repository, run = site.repository, site.context.run
    tips = {*refs_under(repository, "refs/heads/").values(), *refs_under(repository, f"{RESCUED}/{run}/").values()}
    known = [site.head, *baseline.branches.values(), *published_tips(site)]
    stashes = commits_named(repository, baseline.stashed)
    stashed = {each.id for each in stashes} | {untracked for each in stashes for untracked in each.parents[2:]}
    return [
        each
        for each in commits_between(site, tips - {*baseline.superseded}, known)
        if each.id in stashed or (len(each.parents) < 2 and (run_of(each) == run or each.id in baseline.visited))
    ]


def _copied(
    site: Site, baseline: Baseline, walk: Sequence[Commit], refused: dict[str, str]
) -> tuple[str, dict[str, str]]:
    """Returns the last copy, and the files that were left out, each with why."""
    trees, withheld, layout = site.trees, Withheld(site, baseline), site.layout_at(site.head)
    tip, left_out = site.head, dict(refused)
    for commit in walk:
        edits = trees.edits("".join(commit.parents[:1]), commit.id)
        merged, files = _merged(site, tip, commit), dict[str, Blob]()
        for path, edit in edits.items():
            if path in refused or withheld.objection_to_file(path, edit.after):
                continue
            if not layout.is_guarded(path):
                files[path] = trees.blob(merged, path)
            elif _lines(site, edit.after) - _lines(site, edit.before) - _lines(site, trees.blob(site.head, path)):
                files[place_in_quarantine(site, tip, f"{site.context.run}/{path}")] = edit.after  # no rule judged it
        objections = site.gate.objections_to_files(files, [tip])
        left_out = {path: why for path, why in left_out.items() if path not in files} | objections
        tip = site.copy(commit, trees.edited(tip, _without(files, objections)), tip)
    return tip, left_out


def _merged(site: Site, onto: str, commit: Commit) -> str:
    """Where both changed one place, the commit's version stands, and the other is in its parent."""
    return site.trees.merged(commit.parents[:1] or [""], commit.id, onto, {OVERLAP_VARIABLE: "last-write-wins"}).tree


def _without(files: dict[str, Blob], paths: Collection[str]) -> dict[str, Blob]:
    return {path: blob for path, blob in files.items() if path not in paths}


def _lines(site: Site, blob: Blob) -> set[bytes]:
    return {*site.trees.read(blob).splitlines()}
