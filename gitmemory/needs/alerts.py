"""What happened lately that a run must hear before anything else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from gitmemory.check.audit import SAVED_BY_BACKSTOP, still_standing
from gitmemory.check.recent import audit_recent
from gitmemory.core.model import Finding
from gitmemory.core.names import CHARTER_TRAILER, CONFIG_PATH
from gitmemory.markdown.front_matter import Page
from gitmemory.repo.commits import Commit, trailers
from gitmemory.rules import judge
from gitmemory.rules.change import Change, FileChange
from gitmemory.store.store import Store
from gitmemory.text import tags
from gitmemory.text.secrets import redact
from gitmemory.text.words import counted, shorten

REPAIRS = _SAVED, _SLIPPED = "Repair what a backstop saved in", "Committed past the hooks in"
_RECENT_COMMITS = 30


def alerts(store: Store, records: Sequence[Page]) -> list[str]:
    walk, findings = audit_recent(store, _RECENT_COMMITS)
    last_read = records[0].get("read") if records else None
    unseen = list(takewhile(lambda commit: commit.id != last_read, walk))
    found = [
        *_charter_changes(store, unseen),
        *_deletions(store, unseen, findings),
        *_faults(store, walk if store.head.read(CONFIG_PATH) is not None else [], findings, findings.backstops),
        *_conflicts(store),
        *(
            f"Run {record.get('run')}: {note}"
            for record in _since_last_sound(records)
            for note in record.listed("notes")
        ),
        *_leftovers(store),
    ]
    return [redact(alert) for alert in found]


def _charter_changes(store: Store, unseen: Sequence[Commit]) -> Iterator[str]:
    for commit in unseen:
        for reason in trailers(commit.message, CHARTER_TRAILER)[:1]:
            what = f'{commit.id[:8]} by {commit.author}: "{shorten(reason, 150)}"'
            yield f"The charter or config changed on {commit.date[:10]} in {what}. See `git show {commit.id[:8]}`."


def _deletions(store: Store, unseen: Sequence[Commit], findings: Sequence[Finding]) -> Iterator[str]:
    for commit in unseen:
        own = [each for each in findings if each.commit == commit.id and each.rule == "mass-deletion"]
        for each in still_standing(store, commit, own, store.current) if own else ():
            lost = f' ("{shorten(each.excerpt, 80)}")' if each.excerpt else ""
            mend = f"`git checkout {commit.id[:8]}~1 -- {each.path}` restores the file"
            yield f"Mass deletion in {commit.id[:8]}: {each.message}{lost}. If that was not meant, {mend}."


def _faults(
    store: Store, walk: Sequence[Commit], findings: Sequence[Finding], backstops: Sequence[str]
) -> Iterator[str]:
    """Errors that were committed past the hooks, and the repair list that a backstop left."""
    for commit in walk:
        own = [each for each in findings if each.commit == commit.id]
        own = [each for each in own if each.level == "error" or each.message.endswith(SAVED_BY_BACKSTOP + ")")]
        how = _SAVED if commit.id in backstops else _SLIPPED
        for each in still_standing(store, commit, own, store.current) if own else ():
            message = each.message.removesuffix(f" ({SAVED_BY_BACKSTOP})")
            yield f"{how} {commit.id[:8]}: {each.path}:{each.line} [{each.rule}] {message}; {each.help}"


def _conflicts(store: Store) -> Iterator[str]:
    for role in ("memory", "todo"):
        lines = [str(entry.line) for entry in store.document(role).entries if entry.marks.is_in_conflict]
        if lines:
            mend = f"Keep the true version of each, and take off its ({tags.CONFLICT}: …) mark."
            yield f"Two runs changed the same entry: {store.paths[role]} lines {', '.join(lines)}. {mend}"


def _since_last_sound(records: Sequence[Page]) -> list[Page]:
    """The last run, and those before it if it never got as far as reading their notes."""
    failed = list(takewhile(lambda record: record.get("outcome") != "complete", records))
    return list(records[: len(failed) + 1])


def _leftovers(store: Store) -> Iterator[str]:
    paths = [] if store.repository.is_bare else store.repository.unsaved()
    for role, path in store.paths.items():
        if path in paths and store.head.read(path) is not None:
            now = store.document(role) if store.current.read(path) is not None else None
            file = FileChange(path, role, now, (store.read(path, role, store.head),))
            for each in judge(Change(store.policy, [file], store.today)):
                if each.rule in ("mass-deletion", "missing-file", "append-only", "charter-change"):
                    yield f"Not committed: {each.message}; {each.help}"
                    break
    if paths:
        first = sorted(paths, key=lambda path: path not in (*store.paths.values(), CONFIG_PATH))[:6]
        yield f"Uncommitted leftovers in {counted(len(paths), 'file')}: {', '.join(first)}{', …' * (len(paths) > 6)}."
