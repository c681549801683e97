"""Alerts about recent commits: charter changes, lost entries, errors that are still unfixed, and the owner's edits.

The charter is the owner's instruction file for the agent, such as CLAUDE.md. A backstop commit is the commit in which
gitmemory saves whatever the agent left uncommitted at the end of a run, even if that has errors.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.doubted_directives import describe_edit, find_directive_edits
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.memory.causes.answers import quotes_task
from gitmemory.agent.memory.lookup.outside_values import find_unchecked_restored_values
from gitmemory.agent.runs.rights import is_allowed_for_owner
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.base.names import CHARTER_TRAILER, UNDO_TRAILER, UNDONE_FOLDER
from gitmemory.core.check.verdicts import Excuse, Verdict
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import Commit, get_run_id
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.retraction import quotable_claim
from gitmemory.core.rules import has_trait, is_enforced_on_backstop
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import parse_retractions
from gitmemory.core.text.trailers import read_trailer_values
from gitmemory.core.text.words import format_count, shorten

_MAX_LOSS_AGE_WITHOUT_SETUP = timedelta(days=14)
_MAX_QUOTED_CLAIMS = 8
_MAX_CLAIM_CHARS = 160
_MAX_CHARTER_REASON_CHARS = 150
_MAX_REASON_CHARS = 300


def find_charter_changes(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each change to the charter or the config since the last run."""
    return _describe_charter_changes(situation.commits_since_last_run)


def find_lost_entries(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for the entries that were lost since the last run.

    The owner's commits are skipped, because the agent should not bring back what the owner removed. Where
    gitmemory was never set up, no run marks a loss as seen, so an old one is left to `gitmemory audit`.
    """
    commits = situation.commits_since_last_run
    if commits and situation.has_runs:
        commits = [commit for commit in commits if not situation.is_by_owner(commit)]
    elif not situation.is_set_up:
        earliest = (situation.store.now - _MAX_LOSS_AGE_WITHOUT_SETUP).timestamp()
        commits = [commit for commit in commits if commit.commit_time >= earliest]
    return _describe_losses(situation, commits)


def find_changes_outside_runs(situation: Situation) -> Iterator[Alert]:
    """Yield the charter changes and losses that no run made. The owner hears of a run's from `gitmemory status`."""
    commits = [commit for commit in situation.commits_since_last_run if not get_run_id(commit)]
    yield from _describe_charter_changes(commits)
    yield from _describe_losses(situation, commits)


def find_repairs(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each committed error that the agent still has to fix."""
    for verdict, finding in find_unfixed_errors(situation):
        short_id = verdict.commit.id[:8]
        if verdict.is_backstop:
            request = f"Repair this error, which was auto-saved in commit {short_id}"
        else:
            request = f"Repair this error, which was committed past the hooks in {short_id}"
        text = f"{request}: {finding.path}:{finding.line} [{finding.rule}] {finding.message}"
        yield Alert("repair", text, finding.help, verdict.commit.date)


def summarize_repairs(situation: Situation) -> Iterator[Alert]:
    """Yield one alert that counts the unfixed errors. The agent fixes them, so the owner needs no details."""
    repairs = list(find_repairs(situation))
    if repairs:
        text = f"The next run will be asked to repair {format_count(len(repairs), 'error')}"
        yield Alert(
            "repair", text, "`gitmemory audit` shows the details.", since=repairs[-1].since, title="Not yet fixed"
        )


def find_unfixed_errors(situation: Situation) -> Iterator[tuple[Verdict, Finding]]:
    """Yield each error in a recent commit that has not been fixed since, with the verdict on that commit.

    Such an error was either committed without the hooks, or saved by a backstop commit.
    """
    store = situation.store
    if store.head.read(store.root.config_path) is None:
        return

    for verdict in situation.verdicts:
        commit = verdict.commit
        errors = [
            error for error in only_errors(verdict.findings) if verdict.excuses.get(error) in (None, Excuse.BACKSTOP)
        ]
        if errors and not verdict.is_backstop and situation.is_by_owner(commit):
            errors = [error for error in errors if not _would_fix_overrule_owner(store, error)]
        for error in situation.find_unfixed(commit, errors):
            yield verdict, replace(error, commit=commit.id)


def find_owner_undos(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each `gitmemory undo` that the owner has made since the last run."""
    for commit in _list_owner_commits_since_last_run(situation):
        for trailer_value in read_trailer_values(commit.message, UNDO_TRAILER):
            yield _describe_undo(situation.store, commit, trailer_value)


def find_values_to_check(situation: Situation) -> Iterator[Alert]:
    """Yield one alert for the values, such as a price, that an undo put back and that nobody has checked since."""
    values = find_unchecked_restored_values(situation.store)
    if not values:
        return

    quotes = [
        f'{value.belief_id} "{shorten(quotable_claim(value.as_entry.labelled_text), _MAX_CLAIM_CHARS)}"'
        for value in values[:_MAX_QUOTED_CLAIMS]
    ]
    if len(values) > _MAX_QUOTED_CLAIMS:
        quotes.append(f"and {len(values) - _MAX_QUOTED_CLAIMS} more")
    yield Alert(
        "undo",
        f"An undo put these values back in the memory, but changed nothing outside it: {'; '.join(quotes)}",
        'Check each, then run `gitmemory reconfirm ID "how you checked"` or `gitmemory add TEXT --replaces ID`.',
    )


@retry_on_cache_error
def describe_owner_changes(situation: Situation) -> list[str]:
    """Return a line for each change that the owner has made to an entry since the last run.

    New directives are left out, because the brief lists them anyway. So are undos, which have their own alert,
    and what `answer` does to its question.
    """
    store = situation.store
    directives_path = store.layout.primary_path(DIRECTIVES)
    owner_commits = _list_owner_commits_since_last_run(situation)
    commit_ids = [commit.id for commit in owner_commits if not read_trailer_values(commit.message, UNDO_TRAILER)]
    if not commit_ids:
        return []

    with store.lineage_source().open_lineage() as lineage:
        events = []
        if directives_path:
            directive_edits = find_directive_edits(situation, lineage, directives_path)
            events = [edit for edit in directive_edits if edit.commit in commit_ids]

        versions = lineage.versions_in_commits(commit_ids) if situation.records else []
        changes = lineage.events(versions[::-1])

    directives = [event for event in changes if event.path == directives_path]
    events += [event for event in changes if event.path != directives_path and not _is_answered(event, directives)]
    return _describe_edits(events)


def _is_answered(event: Event, directives: Sequence[Event]) -> bool:
    """Return whether the event only ticks or unblocks a task that a directive in the same commit answers."""
    if not event.previous or event.event == "removed":
        return False
    answers = [directive.text for directive in directives if directive.commit == event.commit]
    return any(quotes_task(answer, event.previous) and quotes_task(answer, event.text) for answer in answers)


def _describe_edits(events: Sequence[Event]) -> list[str]:
    """Return a line for each edit. A retraction is one edit, although it removes an entry and writes another."""
    retraction_ids = {event.related for event in events if event.event == "retracted"}
    retractions = {event.id: event for event in events if event.id in retraction_ids and event.event == "added"}

    lines = []
    for event in events:
        if event is retractions.get(event.id):
            continue
        line = describe_edit(event, f"an entry of {event.path}")
        if event.event == "retracted" and event.related in retractions:
            _, reason = marks_of(retractions[event.related].text).post_mortem
            if reason:
                line += f", because {shorten(reason, _MAX_REASON_CHARS)}"
        lines.append(line)
    return lines


def _list_owner_commits_since_last_run(situation: Situation) -> list[Commit]:
    return [commit for commit in situation.commits_since_last_run if situation.is_by_owner(commit)]


def _would_fix_overrule_owner(store: Store, error: Finding) -> bool:
    """Return whether fixing an error in the owner's commit would mean changing the owner's own words or rules."""
    if not is_allowed_for_owner(error):
        return False
    return is_enforced_on_backstop(error) or store.layout.role_of(error.path) is DIRECTIVES


def _describe_charter_changes(commits: Sequence[Commit]) -> Iterator[Alert]:
    for commit in commits:
        reasons = read_trailer_values(commit.message, CHARTER_TRAILER)
        if not reasons:
            continue

        run = get_run_id(commit)
        author = f"run {run}" if run else commit.author
        reason = shorten(reasons[0], _MAX_CHARTER_REASON_CHARS)
        short_id = commit.id[:8]
        text = (
            f"The charter (the agent's instructions) or config changed on {commit.date[:10]} in {short_id} by "
            f'{author}: "{reason}"'
        )
        yield Alert("charter", text, f"See `git show {short_id}`.", commit.date)


def _describe_losses(situation: Situation, commits: Sequence[Commit]) -> Iterator[Alert]:
    for verdict in situation.check(commits):
        commit = verdict.commit
        losses = [finding for finding in verdict.findings if has_trait(finding, Trait.LOSS)]
        for loss in situation.find_unfixed(commit, losses):
            yield Alert("loss", f"In {commit.id[:8]}, {loss.message}", loss.help, commit.date)


def _describe_undo(store: Store, commit: Commit, trailer_value: str) -> Alert:
    """Return the alert for one undo. The trailer's value is like "run RUN_ID: the reason"."""
    target, _, reason = trailer_value.partition(": ")
    text = f"The owner undid {target}"
    if reason:
        text += f", because {shorten(reason, _MAX_REASON_CHARS)}"

    # `gitmemory undo` lists the entries that it removed in a file named after the run or commit.
    target_id = target.split()[-1]
    path = store.root.path(f"{UNDONE_FOLDER}/{target_id}.md")
    claims = [marks_of(line).post_mortem.idea for line in parse_retractions(store.current_snapshot.read(path))]
    if not claims:
        return Alert("undo", text, f"See `gitmemory show {commit.id[:8]}`.", commit.date)

    quotes = [f'"{shorten(claim, _MAX_CLAIM_CHARS)}"' for claim in claims[:_MAX_QUOTED_CLAIMS]]
    if len(claims) > _MAX_QUOTED_CLAIMS:
        quotes.append(f"and {len(claims) - _MAX_QUOTED_CLAIMS} more, in {path}")
    return Alert("undo", f"{text}. Taken back: {'; '.join(quotes)}", "Do not act on those entries.", commit.date)
