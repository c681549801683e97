"""`check`: the findings, with what else its reader needs to mend the memory."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.memory.lookup.near import EntryFinder
from gitmemory.api.results import Checked
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.root import TOP
from gitmemory.core.check import pending
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Staged
from gitmemory.core.store.store import Store


def check(store: Store, files: Sequence[str], staged: bool, everything: bool, fix: bool) -> Checked:
    if fix and staged:
        raise UsageError("--fix mends the files on disk, so it does not go with --staged; `git add` them afterwards")
    found, paths = Checked(), [store.current.locate(file) or file for file in files]
    if fix:
        from gitmemory.core.check.mend import mend

        found.fixed = mend(store, everything, paths, [] if everything else _repairs(store, paths, only_of_runs=True))
        store = store.reopened()
    found += (judged := changes(store, files, staged, everything))
    found.near = judged.near
    for root in store.repository.roots() if store.root == TOP and not files else ():
        found += changes(store.with_root(root), [], staged, everything) if root != TOP else []
    if everything:
        from gitmemory.agent.status.readings import readings

        snapshot = Staged(store.objects, store.head.commit) if staged else store.current
        found.files = readings(store, snapshot, [snapshot.locate(file) or file for file in files])
    else:
        found.repairs = _repairs(store, paths)
    return found


def changes(store: Store, files: Sequence[str], staged: bool = False, everything: bool = False) -> Checked:
    """The findings on what is not committed or, with `everything`, on all; and those entries' neighbours."""
    findings = pending.check(store, staged, everything, files)
    snapshot = Staged(store.objects, store.head.commit) if staged else store.current
    memory = store.layout_of(snapshot).paths(MEMORY)
    paths = {snapshot.locate(file) for file in files} or {*memory}
    committed = () if everything else (store.read(path, MEMORY, store.head) for path in memory)
    known, live = {entry.text for document in committed for entry in document.entries}, EntryFinder(store, snapshot)
    found = Checked(live.with_ids(findings))
    found.near = live.near(lambda path, entry: path in paths and entry.text not in known)
    return found


def _repairs(store: Store, paths: Sequence[str], only_of_runs: bool = False) -> list[Finding]:
    """What a run left is the agent's own to fix. An entry that someone committed past the hooks may be the owner's."""
    from gitmemory.agent.alerts.commits import owed
    from gitmemory.agent.alerts.situation import Situation

    found = (finding for verdict, finding in owed(Situation(store)) if verdict.is_backstop or not only_of_runs)
    return [finding for finding in found if not paths or finding.path in paths]
