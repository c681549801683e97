"""Alerts for runs that the owner should review, because they changed the charter or lost memory entries.

The charter is the owner's instruction file for the agent, such as CLAUDE.md. Here the config counts as part of it.

Each alert stays until the owner dismisses it. The last commit of such a run has a review trailer, so the run is found
however old it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from gitmemory.agent.alerts.alert import MAX_LISTED_NEEDS, Alert, format_dismiss_command, summarize_older_needs
from gitmemory.agent.alerts.situation import Situation, get_cached_verdicts
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.journal import load_journal
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import CHARTER_TRAILER, READ_TRAILER, REVIEW_TRAILER
from gitmemory.core.check.verdicts import Verdict, find_unfixed_findings
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.git.commits import Commit, get_run_id, list_commits, read_commits
from gitmemory.core.git.trees import Trees
from gitmemory.core.rules import has_trait
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import read_trailer_values
from gitmemory.core.text.words import format_paths, shorten

_MAX_REASON_CHARS = 150


def find_runs_to_review(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    reviews = (
        (
            NeedKind.CHARTER,
            _describe_charter_change,
            "Earlier runs that changed the charter (the agent's instructions)",
        ),
        (NeedKind.LOSS, _describe_loss, "Earlier runs that lost entries"),
    )
    for kind, describe_run, summary in reviews:
        last_commit_by_run = _find_flagged_runs(situation, kind)
        newest_first = sorted(last_commit_by_run, reverse=True)  # a run's id starts with its time
        runs = [run for run in newest_first if kind.id_of(run) not in situation.dismissed_ids]

        for run in runs[:MAX_LISTED_NEEDS]:
            run_commits = _list_commits_of_run(store, run, last_commit_by_run[run])
            if alert := describe_run(store, run, run_commits):
                yield alert
        yield from summarize_older_needs(kind, runs, summary)


def find_changed_charter_files(store: Store, run: str, changed: Iterable[str]) -> tuple[list[str], list[str]]:
    """Given the paths that a run changed, return the charter files that it changed and those that it tried to change.

    A run tried to change a file if its version of that file was moved to the quarantine folder.
    """
    changed_paths = set(changed)
    charter_paths = (store.root.config_path, *store.layout_of(store.head).paths(CHARTER))
    edited = [path for path in charter_paths if path in changed_paths]
    quarantined = [path for path in charter_paths if f"{store.root.quarantine_folder}/{run}/{path}" in changed_paths]
    return edited, quarantined


def collect_changed_paths(store: Store, run_commits: Sequence[Commit]) -> set[str]:
    """Return the paths that these commits changed. Merges are skipped, as they bring in the owner's changes too."""
    non_merges = [commit for commit in run_commits if len(commit.parents) <= 1]
    return {path for path, _ in Trees(store.objects).diff_commits(non_merges)}


def declares_charter_change(commit: Commit) -> bool:
    """Return whether a commit's message declares that it changes the charter."""
    return bool(read_trailer_values(commit.message, CHARTER_TRAILER))


def _find_flagged_runs(situation: Situation, kind: NeedKind) -> dict[str, str]:
    """Return the runs that need this kind of review, as a mapping from each run's id to its last commit."""
    flagged = {
        trailer.run: trailer.commit
        for trailer in load_journal(situation.store)[REVIEW_TRAILER]
        if kind in trailer.value and trailer.run
    }

    # A run that has not finished has no review trailer yet, so look at the recent commits themselves too.
    last_commit_by_run: dict[str, str] = {}
    for commit in situation.recent_commits:
        if run := get_run_id(commit):
            last_commit_by_run.setdefault(run, commit.id)
    for commit in _select_commits_to_review(situation, kind):
        if run := get_run_id(commit):
            flagged.setdefault(run, last_commit_by_run[run])
    return flagged


def _select_commits_to_review(situation: Situation, kind: NeedKind) -> list[Commit]:
    """Return the recent commits of runs that lost entries, or that declare a change to the charter."""
    run_commits = [commit for commit in situation.recent_commits if get_run_id(commit)]
    if kind is NeedKind.LOSS:
        return [verdict.commit for verdict in situation.check(run_commits) if _select_losses(verdict)]
    return [commit for commit in run_commits if declares_charter_change(commit)]


def _select_losses(verdict: Verdict) -> list[Finding]:
    return [finding for finding in verdict.findings if has_trait(finding, Trait.LOSS)]


def _list_commits_of_run(store: Store, run: str, last_commit_id: str) -> list[Commit]:
    """Return the commits that a run made, newest first."""
    repository = store.repository
    last_commit = read_commits(repository, [last_commit_id])[0]

    # The read trailer names the commit that the run started from, so there is no need to search past it.
    start_ids = [
        repository.find_commit(revision) for revision in read_trailer_values(last_commit.message, READ_TRAILER)
    ]
    exclusions = [f"^{start_id}" for start_id in start_ids if start_id]
    candidates = list_commits(repository, last_commit_id, *exclusions, "--")
    return [commit for commit in candidates if get_run_id(commit) == run]


def _describe_charter_change(store: Store, run: str, run_commits: Sequence[Commit]) -> Alert | None:
    all_paths: set[str] = set()
    charter_commits = []
    reasons: list[str] = []
    for commit in run_commits:
        paths = collect_changed_paths(store, [commit])
        all_paths |= paths
        edited, quarantined = find_changed_charter_files(store, run, paths)
        if declares_charter_change(commit) or edited or quarantined:
            charter_commits.append(commit)
            reasons += read_trailer_values(commit.message, CHARTER_TRAILER)
    if not charter_commits:
        return None

    edited, quarantined = find_changed_charter_files(store, run, all_paths)
    if quarantined and not edited:
        text = f"Run {run} tried to change {format_paths(quarantined)}, but the change was reverted"
    else:
        text = f"Run {run} changed {format_paths(edited) or 'something that only you may change'}"
        if reasons:
            text += f': "{shorten(reasons[0], _MAX_REASON_CHARS)}"'

    short_ids = " ".join(commit.id[:8] for commit in charter_commits)
    action = f"read `git show {short_ids}`; if you agree, run `{format_dismiss_command(NeedKind.CHARTER, run)}`."
    return Alert("charter", text, action, since=charter_commits[0].date, kind=NeedKind.CHARTER, subject=run)


def _describe_loss(store: Store, run: str, run_commits: Sequence[Commit]) -> Alert | None:
    lossy_commits = []
    all_losses: list[Finding] = []
    unfixed_losses: list[Finding] = []
    for verdict in get_cached_verdicts(store, run_commits):
        losses = _select_losses(verdict)
        if losses:
            lossy_commits.append(verdict.commit)
            all_losses += losses
            unfixed_losses += find_unfixed_findings(store, verdict.commit, losses, store.current_snapshot)
    if not lossy_commits:
        return None

    newest_commit = lossy_commits[0]
    messages = "; ".join(loss.message for loss in unfixed_losses or all_losses)
    text = f"Run {run} lost entries. In {newest_commit.id[:8]}, {messages}"
    dismiss = format_dismiss_command(NeedKind.LOSS, run)
    if unfixed_losses:
        fixes = " ".join(loss.help for loss in unfixed_losses)
        action = f"{fixes} To dismiss this need, run `{dismiss}`."
    else:
        text += ". That has since been fixed"
        action = f"To dismiss this need, run `{dismiss}`."
    return Alert("loss", text, action, since=newest_commit.date, kind=NeedKind.LOSS, subject=run)
