"""Directives that may not be the owner's words, and those that the agent has yet to take up."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.alerts.alert import MOST_TOLD, Alert, dismissing, folded
from gitmemory.agent.alerts.situation import Situation, remembered_verdicts
from gitmemory.agent.directives import is_in_force
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.journal import journal
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import UNCOMMITTED, known_time
from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.check.waivers import waived_by_owner
from gitmemory.core.formats.directives import DIRECTIVES, identity_of
from gitmemory.core.git.commits import Commit, commits_named
from gitmemory.core.history.lineage import Event, Lineage
from gitmemory.core.rules.append_only import append_only
from gitmemory.core.text.words import one_line, plain, shorten

_VERBS = {"added": "wrote", "revived": "brought back"}  # the other events' names are their verbs


def unacknowledged(situation: Situation) -> Iterator[Alert]:
    for directive in situation.directives:
        if is_in_force(directive) and directive.confirmed and not directive.acks:
            yield Alert("directive", directive.text, since=directive.date or "", title="Not yet acknowledged")


def unconfirmed(situation: Situation) -> Iterator[Alert]:
    """The owner settles one by saying it themselves, by retiring it, or by dismissing this."""
    both = list(zip(situation.directives, situation.given, strict=True))
    owners = {plain(given.said.body) for each, given in both if each.confirmed}
    for directive, given in both:
        if is_in_force(directive) and not directive.confirmed and plain(given.said.body) not in owners:
            words = shorten(given.said.body, 300)
            text = f'Did you say this? Directive {directive.number} was not committed by you: "{words}"'
            end = dismissing(NeedKind.DIRECTIVE.id_of(given.said.identity))
            action = f"if not, `gitmemory directive retire {directive.number}`; if so, add it yourself, or `{end}`."
            yield Alert("directive", text, action, known_time(given.worded), NeedKind.DIRECTIVE, given.said.identity)


def edited(situation: Situation) -> Iterator[Alert]:
    """Most often it is the owner who mended a typo. But without a signature, anyone may have."""
    store, path = situation.store, situation.store.layout.primary(DIRECTIVES)
    events = _all_edits(situation, path) if path else []
    edits = {
        event.commit: event for event in events if NeedKind.DIRECTIVE.id_of(event.commit) not in situation.dismissed
    }
    made = [
        commit
        for commit in commits_named(store.repository, edits.keys() - {UNCOMMITTED})
        if _is_open(situation, commit)
    ]
    faulty = [
        verdict.commit
        for verdict in (remembered_verdicts(store, made) if made else [])
        if any(
            (finding.rule, finding.path) == (append_only.name, path) and finding not in verdict.excuses
            for finding in verdict.findings
        )
    ]
    for commit in faulty[:MOST_TOLD]:
        text = f"{commit.author} {edit_in_words(edits[commit.id], 'a directive')}, in {commit.id[:8]}"
        end = dismissing(NeedKind.DIRECTIVE.id_of(commit.id))
        action = f"if that was you, `{end}`; if not, `git revert {commit.id[:8]}`."
        yield Alert("directive", text, action, commit.date, NeedKind.DIRECTIVE, commit.id)
    yield from folded(
        NeedKind.DIRECTIVE, [commit.id for commit in faulty], "Earlier commits that edited a directive: {count}"
    )


@retry_on_cache_error
def _all_edits(situation: Situation, path: str) -> list[Event]:
    with situation.store.source().open_lineage() as lineage:
        return edits_in(situation, lineage, path)


def edits_in(situation: Situation, lineage: Lineage, path: str) -> list[Event]:
    """Words that were typed below an ack are a new directive, and no edit of the one above."""
    parts = tuple(traced.said.identity for traced in situation.given if traced.said.entry.line > traced.said.whole.line)

    def is_edit(event: Event) -> bool:
        old, new = identity_of(event.previous or event.text), identity_of(event.text)
        has_grown = new.startswith(old) and new.removeprefix(old).startswith(parts)
        return event.event == "removed" or (old != new and not has_grown)

    later_versions = [version for version in lineage.history(path) if version.previous or version.is_end]
    return list(filter(is_edit, lineage.events(later_versions)))


def edit_in_words(event: Event, what: str) -> str:
    old, new = (f'"{shorten(one_line(text), 160)}"' for text in (event.previous or "", event.text))
    if event.event == "retracted":
        return f"retracted {what} as false: {new}"
    if event.event != "removed" and event.previous and old != new:
        return f"changed {what} from {old} to {new}"
    return f"{_VERBS.get(event.event, event.event)} {what}: {new}"


def _is_open(situation: Situation, commit: Commit) -> bool:
    """Whether an edit is unsettled: made since the adoption, and neither signed nor waived by the owner."""
    store = situation.store
    is_signed = store.committed_config.owner_keys and situation.is_owners(commit)
    waiving = commits_named(store.repository, {line.commit for line in journal(store)[WAIVE_TRAILER]})
    is_adopted = any(store.at(parent).entry(store.root.config)[0] for parent in commit.parents)
    return is_adopted and not is_signed and commit.id not in waived_by_owner(store, waiving)
