"""Runs that changed the charter or lost entries. Each stays a need until the owner dismisses it.

The commit that closes such a run says so in a trailer, so that it is found however far back it lies.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from gitmemory.agent.alerts.alert import MOST_TOLD, Alert, dismissing, folded
from gitmemory.agent.alerts.situation import Situation, remembered_verdicts
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.journal import journal
from gitmemory.core.base.names import CHARTER_TRAILER, READ_TRAILER, REVIEW_TRAILER
from gitmemory.core.check.verdicts import still_open
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.git.commits import Commit, commits, commits_named, run_of
from gitmemory.core.git.trees import Trees
from gitmemory.core.rules import has_trait
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import trailers
from gitmemory.core.text.words import named, shorten

_FOLDED = {
    NeedKind.CHARTER: "Earlier runs that changed the charter: {count}",
    NeedKind.LOSS: "Earlier runs that lost entries: {count}",
}


def doubtful_runs(situation: Situation) -> Iterator[Alert]:
    for kind, told in ((NeedKind.CHARTER, _charter_alert), (NeedKind.LOSS, _loss_alert)):
        closings = _flagged(situation, kind)
        runs = [run for run in sorted(closings, reverse=True) if kind.id_of(run) not in situation.dismissed]
        for run in runs[:MOST_TOLD]:
            yield from told(situation.store, run, _commits_of(situation.store, run, closings[run]))
        yield from folded(kind, runs, _FOLDED[kind])


def charter_files(store: Store, run: str, changed: Iterable[str]) -> tuple[list[str], list[str]]:
    """The owner's files among these paths; and the owner's files whose version by this run was set aside."""
    guarded, changed = (store.root.config, *store.layout_of(store.head).paths(CHARTER)), {*changed}
    set_aside = [each for each in guarded if f"{store.root.quarantine}/{run}/{each}" in changed]
    return [each for each in guarded if each in changed], set_aside


def paths_changed(store: Store, made: Sequence[Commit]) -> set[str]:
    """Merges are left out, as they bring the owner's changes too."""
    return {path for path, _ in Trees(store.objects).edits_by([commit for commit in made if len(commit.parents) < 2])}


def is_disclosed(commit: Commit) -> bool:
    return bool(trailers(commit.message, CHARTER_TRAILER))


def _flagged(situation: Situation, kind: NeedKind) -> dict[str, str]:
    """Each run with its last commit. The latest are also judged here, as a run may still be open."""
    found = {
        line.run: line.commit for line in journal(situation.store)[REVIEW_TRAILER] if kind in line.value and line.run
    }
    latest: dict[str, str] = {}
    for verdict in situation.verdicts:
        if run := run_of(verdict.commit):
            latest.setdefault(run, verdict.commit.id)
            is_lossy = any(has_trait(finding, Trait.LOSS) for finding in verdict.findings)
            if is_lossy if kind is NeedKind.LOSS else is_disclosed(verdict.commit):
                found.setdefault(run, latest[run])
    return found


def _commits_of(store: Store, run: str, last: str) -> list[Commit]:
    """Newest first."""
    repository = store.repository
    read = map(repository.find, trailers(commits_named(repository, [last])[0].message, READ_TRAILER))
    return [
        commit
        for commit in commits(repository, last, *(f"^{each}" for each in read if each), "--")
        if run_of(commit) == run
    ]


def _charter_alert(store: Store, run: str, made: Sequence[Commit]) -> Iterator[Alert]:
    edits = {commit: paths_changed(store, [commit]) for commit in made}
    changed, set_aside = charter_files(store, run, (path for paths in edits.values() for path in paths))
    shown = [commit for commit, paths in edits.items() if is_disclosed(commit) or any(charter_files(store, run, paths))]
    reasons = [f'"{shorten(why, 150)}"' for commit in shown for why in trailers(commit.message, CHARTER_TRAILER)]
    what = ": ".join([f"changed {named(changed) or 'what only you may change'}", *reasons[:1]])
    if set_aside and not changed:
        what = f"tried to change {named(set_aside)}, which was put back"
    hashes, end = " ".join(commit.id[:8] for commit in shown), dismissing(NeedKind.CHARTER.id_of(run))
    action = f"read `git show {hashes}`; if all is well, `{end}`."
    if shown:
        yield Alert("charter", f"Run {run} {what}", action, shown[0].date, NeedKind.CHARTER, run)


def _loss_alert(store: Store, run: str, made: Sequence[Commit]) -> Iterator[Alert]:
    verdicts = remembered_verdicts(store, made)
    losses = {
        verdict.commit: own
        for verdict in verdicts
        if (own := [one for one in verdict.findings if has_trait(one, Trait.LOSS)])
    }
    standing = [finding for commit, own in losses.items() for finding in still_open(store, commit, own, store.current)]
    told = standing or [finding for own in losses.values() for finding in own]
    what = "; ".join(finding.message for finding in told)
    action = end = dismissing(NeedKind.LOSS.id_of(run))
    if standing:
        action = f"{' '.join(finding.help for finding in standing)} To end this, `{end}`."
    if told:
        text = f"Run {run} lost entries. In {next(iter(losses)).id[:8]}, {what}" + (
            "" if standing else ". That has been mended since"
        )
        yield Alert("loss", text, action, next(iter(losses)).date, NeedKind.LOSS, run)
