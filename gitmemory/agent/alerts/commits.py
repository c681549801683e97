"""What the last commits did that must not pass unnoticed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.doubted_directives import edit_in_words, edits_in
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.runs.rights import is_owners_right
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.names import CHARTER_TRAILER, UNDO_TRAILER, UNDONE
from gitmemory.core.check.verdicts import Excuse, Verdict, still_open
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import run_of
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.rules import has_trait, is_enforced_on_backstop
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import lines_in
from gitmemory.core.text.trailers import trailers
from gitmemory.core.text.words import counted, shorten

_QUOTED = 8  # beliefs


def charter_changes(situation: Situation) -> Iterator[Alert]:
    return _charter_changes(situation.unseen)


def losses(situation: Situation) -> Iterator[Alert]:
    """What the owner took out is not for the agent to bring back."""
    return _losses(
        situation,
        [verdict for verdict in situation.unseen if not (situation.has_runs and situation.is_owners(verdict.commit))],
    )


def outside_runs(situation: Situation) -> Iterator[Alert]:
    """For the owner, who hears of a run's as a need."""
    outside = [verdict for verdict in situation.unseen if not run_of(verdict.commit)]
    yield from _charter_changes(outside)
    yield from _losses(situation, outside)


def repairs(situation: Situation) -> Iterator[Alert]:
    for verdict, finding in owed(situation):
        how = "Repair what a backstop saved in" if verdict.is_backstop else "Committed past the hooks in"
        text = f"{how} {verdict.commit.id[:8]}: {finding.path}:{finding.line} [{finding.rule}] {finding.message}"
        yield Alert("repair", text, finding.help, verdict.commit.date)


def owed(situation: Situation) -> Iterator[tuple[Verdict, Finding]]:
    """Errors that were committed past the hooks, and the repair list that a backstop left."""
    store = situation.store
    for verdict in situation.verdicts if store.head.read(store.root.config) is not None else ():
        commit = verdict.commit
        errors = [each for each in errors_in(verdict.findings) if verdict.excuses.get(each) in (None, Excuse.BACKSTOP)]
        if errors and not verdict.is_backstop and situation.is_owners(commit):
            errors = [each for each in errors if not _would_undo(store, each)]
        for finding in still_open(store, commit, errors, store.current):
            yield verdict, replace(finding, commit=commit.id)


def repairs_counted(situation: Situation) -> Iterator[Alert]:
    """They are the agent's to make, so the owner hears only how many."""
    if asked := list(repairs(situation)):
        text = f"The next run will be asked to repair {counted(len(asked), 'fault')}"
        yield Alert("repair", text, "see the audit.", asked[-1].since, title="Not yet mended")


@retry_on_cache_error
def owners_changes(situation: Situation) -> list[str]:
    """What the owner did to the entries since the last run read them. New directives are in the brief anyway."""
    store, path = situation.store, situation.store.layout.primary(DIRECTIVES)
    owners = (verdict.commit for verdict in situation.unseen if situation.is_owners(verdict.commit))
    made = [commit.id for commit in owners if not trailers(commit.message, UNDO_TRAILER)]  # which has an alert
    if not made:
        return []
    with store.source().open_lineage() as lineage:
        edits = [event for event in edits_in(situation, lineage, path) if event.commit in made] if path else []
        others = [version for version in lineage.made_in(made) if version.file != path] if situation.records else []
        events = edits + lineage.events(others[::-1])
    return [edit_in_words(event, f"an entry of {event.path}") for event in events]


def _would_undo(store: Store, found: Finding) -> bool:
    """Whether mending it means changing the owner's words or rules."""
    return is_owners_right(found) and (is_enforced_on_backstop(found) or store.layout.role_of(found.path) is DIRECTIVES)


def _charter_changes(verdicts: Sequence[Verdict]) -> Iterator[Alert]:
    for commit in (verdict.commit for verdict in verdicts):
        for reason in trailers(commit.message, CHARTER_TRAILER)[:1]:
            maker = f"run {run}" if (run := run_of(commit)) else commit.author
            what = f'{commit.id[:8]} by {maker}: "{shorten(reason, 150)}"'
            text = f"The charter or config changed on {commit.date[:10]} in {what}"
            yield Alert("charter", text, f"See `git show {commit.id[:8]}`.", commit.date)


def _losses(situation: Situation, verdicts: Sequence[Verdict]) -> Iterator[Alert]:
    store = situation.store
    for verdict in verdicts:
        commit, own = verdict.commit, [each for each in verdict.findings if has_trait(each, Trait.LOSS)]
        for finding in still_open(store, commit, own, store.current):
            yield Alert("loss", f"In {commit.id[:8]}, {finding.message}", finding.help, commit.date)


def taken_back(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    for commit in (verdict.commit for verdict in situation.unseen if situation.is_owners(verdict.commit)):
        for value in trailers(commit.message, UNDO_TRAILER):
            name, _, reason = value.partition(": ")
            path = store.root.path(f"{UNDONE}/{name.split()[-1]}.md")
            claims = [marks_of(line).post_mortem.idea for line in lines_in(store.current.read(path))]
            quoted = "; ".join(f'"{shorten(claim, 160)}"' for claim in claims[:_QUOTED])
            more = f"; and {len(claims) - _QUOTED} more, in {path}" if claims[_QUOTED:] else ""
            text = f"The owner undid {name}" + f", because {shorten(reason, 300)}" * bool(reason)
            if claims:
                yield Alert("undo", f"{text}. Taken back: {quoted}{more}", "Do not act on them.", commit.date)
            else:
                yield Alert("undo", text, f"See `gitmemory show {commit.id[:8]}`.", commit.date)
