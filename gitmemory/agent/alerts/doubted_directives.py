"""Alerts about directives that may not come from the owner, rest on a false belief, or are not acknowledged.

A directive is an instruction from the owner to the agent. The directives file is append-only, so that nobody can
quietly change what the owner said. The agent acknowledges a directive by adding an "ack" line below it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from glob import escape as escape_glob

from gitmemory.agent.alerts.alert import MAX_LISTED_NEEDS, Alert, format_dismiss_command, summarize_older_needs
from gitmemory.agent.alerts.situation import Situation, get_cached_verdicts, has_config_at
from gitmemory.agent.directives import is_in_force
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.journal import load_journal
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import UNCOMMITTED, date_if_committed
from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.check.verdicts import Verdict
from gitmemory.core.check.waivers import commits_waived_by_owner
from gitmemory.core.formats.directives import DIRECTIVES, directive_identity
from gitmemory.core.git.commits import Commit, read_commits
from gitmemory.core.history.lineage import Event, Lineage
from gitmemory.core.history.source import find_files_in_history
from gitmemory.core.matching.retraction import quotable_claim
from gitmemory.core.rules.append_only import append_only
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import one_line, shorten, strip_formatting

_MAX_DIRECTIVE_CHARS = 300
_MAX_QUOTE_CHARS = 160
_VERB_BY_EVENT = {"added": "wrote", "revived": "brought back"}  # for any other event, its name is the verb


def find_unacknowledged_directives(situation: Situation) -> Iterator[Alert]:
    for directive in situation.directives:
        if is_in_force(directive) and directive.confirmed and not directive.acks:
            yield Alert("directive", directive.text, since=directive.date or "", title="Not yet acknowledged")


def find_unconfirmed_directives(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each directive that the owner did not commit.

    The alert ends when the owner adds the same words as a directive, retires the directive, or dismisses the alert.
    """
    pairs = list(zip(situation.directives, situation.traced_directives, strict=True))
    confirmed_texts = {strip_formatting(traced.parsed.body) for directive, traced in pairs if directive.confirmed}

    for directive, traced in pairs:
        if not is_in_force(directive) or directive.confirmed or strip_formatting(traced.parsed.body) in confirmed_texts:
            continue

        quote = shorten(traced.parsed.body, _MAX_DIRECTIVE_CHARS)
        subject = traced.parsed.identity
        dismiss = format_dismiss_command(NeedKind.DIRECTIVE, subject)
        yield Alert(
            "directive",
            f'Did you say this? Directive {directive.number} was not committed by you: "{quote}"',
            f"If not, run `gitmemory directive retire {directive.number}`. "
            f"If so, add the directive again yourself, or run `{dismiss}`.",
            since=date_if_committed(traced.last_changed),
            kind=NeedKind.DIRECTIVE,
            subject=subject,
        )


def find_directives_resting_on_retracted(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each directive in force that came from a belief which was retracted since."""
    in_force = {directive.line: directive for directive in situation.directives if is_in_force(directive)}
    if not in_force:
        return
    from gitmemory.agent.memory.causes.retracted import find_resting_on_retracted  # this is slow to import

    store = situation.store
    for resting in find_resting_on_retracted(store):
        entry = resting.entry
        if store.layout.role_of(entry.path) is not DIRECTIVES or entry.line not in in_force:
            continue
        directive = in_force[entry.line]
        words = situation.traced_directives[directive.number - 1].parsed.body
        claim = _quote(quotable_claim(resting.retracted_text))
        yield Alert(
            "directive",
            f"Directive {directive.number} is still in force: {_quote(words)}. "
            f"It rests on {resting.retracted_id}, which was retracted: {claim}",
            f"To end it, run `gitmemory directive retire {directive.number}`. "
            f'To keep it, run `gitmemory reconfirm {entry.id} "how you checked"`.',
            kind=NeedKind.DIRECTIVE,
            subject=f"{entry.id} rests on {resting.retracted_id}",
        )


def find_edited_directives(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each commit that changed or removed a directive.

    Usually the owner was just fixing a typo. But unless the commit is signed, anyone could have made it.
    """
    path = situation.store.layout.primary_path(DIRECTIVES)
    if not path or not _was_ever_adopted(situation.store):
        return

    edit_by_commit = {
        edit.commit: edit
        for edit in _load_directive_edits(situation, path)
        if NeedKind.DIRECTIVE.id_of(edit.commit) not in situation.dismissed_ids
    }
    editing_commits = read_commits(situation.store.repository, edit_by_commit.keys() - {UNCOMMITTED})
    suspect_commits = _select_suspect_commits(situation, editing_commits, path)

    for commit in suspect_commits[:MAX_LISTED_NEEDS]:
        change = describe_edit(edit_by_commit[commit.id], "a directive")
        dismiss = format_dismiss_command(NeedKind.DIRECTIVE, commit.id)
        yield Alert(
            "directive",
            f"{commit.author} {change}, in {commit.id[:8]}",
            f"if that was you, run `{dismiss}`; if not, run `git revert {commit.id[:8]}`.",
            since=commit.date,
            kind=NeedKind.DIRECTIVE,
            subject=commit.id,
        )

    suspect_ids = [commit.id for commit in suspect_commits]
    yield from summarize_older_needs(NeedKind.DIRECTIVE, suspect_ids, "Earlier commits that edited a directive")


def find_directive_edits(situation: Situation, lineage: Lineage, path: str) -> list[Event]:
    """Return the events in the history of the directives file that changed or removed an existing directive.

    Text typed below an ack makes the Markdown entry longer. It is a new directive, not an edit of the one above.
    """
    appended_directives = tuple(
        traced.parsed.identity
        for traced in situation.traced_directives
        if traced.parsed.entry.line > traced.parsed.whole_entry.line
    )

    def is_edit(event: Event) -> bool:
        if event.event == "removed":
            return True
        old = directive_identity(event.previous or event.text)
        new = directive_identity(event.text)
        is_append = new.startswith(old) and new.removeprefix(old).startswith(appended_directives)
        return old != new and not is_append

    later_versions = [version for version in lineage.history(path) if version.previous_number or version.is_end]
    return [event for event in lineage.events(later_versions) if is_edit(event)]


def describe_edit(event: Event, noun: str) -> str:
    """Describe a change to an entry, as in 'changed a directive from "No ads" to "No paid ads"'."""
    old = _quote(event.previous or "")
    new = _quote(event.text)
    if event.event == "retracted":
        return f"retracted {noun} as false: {new}"
    if event.event != "removed" and event.previous and old != new:
        return f"changed {noun} from {old} to {new}"

    verb = _VERB_BY_EVENT.get(event.event, event.event)
    return f"{verb} {noun}: {new}"


def _quote(text: str) -> str:
    return f'"{shorten(one_line(text), _MAX_QUOTE_CHARS)}"'


def _was_ever_adopted(store: Store) -> bool:
    """Return whether any commit has had a config. If none has, no edit needed approval."""
    if store.is_adopted:
        return True
    glob = escape_glob(store.root.config_path)
    return bool(find_files_in_history(store.repository, store.head.commit, [glob]))


@retry_on_cache_error
def _load_directive_edits(situation: Situation, path: str) -> list[Event]:
    with situation.store.lineage_source().open_lineage() as lineage:
        return find_directive_edits(situation, lineage, path)


def _select_suspect_commits(situation: Situation, editing_commits: Sequence[Commit], path: str) -> list[Commit]:
    """Return the commits that broke the append-only rule for `path` without the owner's approval."""
    unapproved = [commit for commit in editing_commits if _needs_approval(situation, commit)]
    if not unapproved:
        return []
    verdicts = get_cached_verdicts(situation.store, unapproved)
    return [verdict.commit for verdict in verdicts if _breaks_append_only(verdict, path)]


def _needs_approval(situation: Situation, commit: Commit) -> bool:
    """Return whether a commit was made after gitmemory was set up, and the owner has neither signed nor waived it."""
    store = situation.store
    is_signed_by_owner = store.committed_config.owner_keys and situation.is_by_owner(commit)
    is_after_setup = any(has_config_at(store, parent) for parent in commit.parents)
    if is_signed_by_owner or not is_after_setup:
        return False

    waiver_ids = {waiver.commit for waiver in load_journal(store)[WAIVE_TRAILER]}
    waiver_commits = read_commits(store.repository, waiver_ids)
    return commit.id not in commits_waived_by_owner(store, waiver_commits)


def _breaks_append_only(verdict: Verdict, path: str) -> bool:
    return any(
        finding.rule == append_only.name and finding.path == path and finding not in verdict.excuses
        for finding in verdict.findings
    )
