"""The queries behind `gitmemory blame` and `log`, and for what the memory contained at an earlier time.

A belief is an entry followed through its rewrites. The lineage is every version of every belief.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.globs import widen_to_folders
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import DATA_EXTENSIONS, RUN_TRAILER
from gitmemory.core.beliefs.bounds import parse_time, split_range
from gitmemory.core.beliefs.line_ranges import LineRange, resolve_line_range
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.commits import Commit, list_commits, read_blob_edits
from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import AGENT, Belief, Event, Lineage
from gitmemory.core.markdown.data import parse_data_entries
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.store.deletions import describe_deleted_file, describe_deleted_memory
from gitmemory.core.store.preconditions import (
    find_likely_memory_files,
    require_memory,
    require_readable_history,
    require_unlocked,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import REDACTED

if TYPE_CHECKING:
    from gitmemory.core.history.notes import NoteSource

_EVENT_KINDS = "added revised reworded reconfirmed moved merged removed retracted revived".split()
_TIME_ZONE_MARGIN_DAYS = 2  # the date of one instant differs by at most this much between time zones
_END_OF_DAY = time(23, 59, 59)


@dataclass(frozen=True)
class Knowledge:
    """What the memory contained at one commit.

    Attributes:
        instant: The date and time that the requested date or revision stands for.
        files: The text of each file, by path.
    """

    instant: str
    commit: str
    files: dict[str, str]
    entries: list[Belief]


def blame(
    store: Store,
    path: str | None,
    revision: str | None,
    grep: str | None,
    with_notes: bool,
    line_ranges: Sequence[LineRange] = (),
) -> list[Belief]:
    """Return the beliefs in one file or, with no path, in every memory file. A range of lines includes both ends."""
    snapshot = store.snapshot_at(store.repository.resolve_commit(revision)) if revision else store.current_snapshot
    tracing = BeliefHistory(store, snapshot, with_notes)
    files = [require_file(store, snapshot, path, revision)] if path else _find_memory_files(store, snapshot, revision)
    documents = read_documents(store, snapshot, files)
    if line_ranges and len(files) > 1:
        raise UsageError(f"the memory has {len(files)} files; name the one whose lines you mean, such as {files[0]}")
    lines = [resolve_line_range(line_range, files[0], documents[files[0]].text) for line_range in line_ranges]

    beliefs = tracing.beliefs(tracing.source(files[0]), documents)
    if lines:
        beliefs = [belief for belief in beliefs if _is_on_lines(belief, lines)]
    if grep:
        beliefs = [belief for belief in beliefs if _contains(with_label(belief.label, belief.text), grep)]
    return beliefs


def _is_on_lines(belief: Belief, line_ranges: Sequence[tuple[int, int]]) -> bool:
    return any(start <= belief.end_line and belief.line <= end for start, end in line_ranges)


class _CommitFilter(NamedTuple):
    """Which commits a log covers. A field that is None sets no limit."""

    start: datetime | None
    end: datetime | None
    commit_ids: set[str] | None

    def includes(self, commit_id: str, commit_date: str) -> bool:
        if commit_id == UNCOMMITTED:
            return False
        if self.commit_ids is not None and commit_id not in self.commit_ids:
            return False
        moment = datetime.fromisoformat(commit_date)
        if self.start and moment < self.start:
            return False
        return not self.end or moment <= self.end


def log(
    store: Store,
    path: str | None,
    since: str | None,
    until: str | None,
    grep: str | None,
    with_notes: bool,
    span: str,
    lists_notes: bool,
    authors: Sequence[str] = (),
) -> tuple[list[Event], int]:
    """Return the committed events, newest first, and the number of changed notes whose events are not listed.

    `grep` selects every event of each belief that ever contained the text, so that the result is that belief's history.
    `span` is a range of commits such as "v1..v2", the last commit to cover, or "". `with_notes` traces beliefs back to
    the notes in which they began, and `lists_notes` lists the notes' own events too.
    """
    start = parse_time(store.now, since, time.min) if since else None
    end = parse_time(store.now, until, time.max) if until else None
    if start and end and start > end:
        raise UsageError(f'the start "{since}" is after the end "{until}", so no event can lie between them')

    file = None
    if path:
        file = store.current_snapshot.resolve_path(path) or store.head.resolve_path(path) or path
    snapshot = store.current_snapshot
    tip = store.head.commit
    commit_ids = None
    if span:
        snapshot, commit_ids = _resolve_span(store, span)
        tip = snapshot.commit
    if authors:
        commits_by_authors = _find_commits_by(store, authors, tip)
        commit_ids = commits_by_authors if commit_ids is None else commit_ids & commits_by_authors
    commit_filter = _CommitFilter(start, end, commit_ids)
    require_readable_history(store, snapshot, file)

    tracing = BeliefHistory(store, snapshot, with_notes)
    sources = tracing.sources(file)
    unlisted_note_count = 0
    if tracing.notes and tracing.notes.tip and not file and not lists_notes:
        sources = [source for source in sources if source is not tracing.notes]
        unlisted_note_count = _count_changed_notes(store, tracing.notes, tracing.notes.tip, commit_filter)

    committed_sources = [replace(source, uncommitted=None) for source in sources]
    events = tracing.events(
        committed_sources, lambda lineage: _select_versions(store, lineage, file, grep, commit_filter)
    )
    events.reverse()  # so that, of two commits with the same date, the later one comes first
    events.sort(key=lambda event: datetime.fromisoformat(event.date), reverse=True)
    return events, unlisted_note_count


def events_in_commits(store: Store, commits: Sequence[Commit]) -> list[Event]:
    """Return the events of some commits, in the notes too. Only the histories that the commits changed are read.

    A new entry is "added" even if a note said it first, so the older notes are not searched.
    """
    snapshot = store.current_snapshot
    require_readable_history(store, snapshot, None)
    if not commits:
        return []

    layout = store.layout
    commit_ids = {commit.id for commit in commits}
    paths = set().union(*read_blob_edits(store.repository, commit_ids, layout.git_globs()).values())
    has_merge = any(len(commit.parents) > 1 for commit in commits)  # it can drop entries and still match one parent

    tracing = BeliefHistory(store, snapshot)
    sources = []
    if has_merge or not all(map(layout.is_note, paths)):
        sources.append(tracing.source())
    if tracing.notes and any(map(tracing.notes.is_note, paths)):
        sources.append(tracing.notes)

    committed_sources = [replace(source, uncommitted=None) for source in sources]
    commit_filter = _CommitFilter(None, None, commit_ids)
    return tracing.events(
        committed_sources,
        lambda lineage: _select_versions(store, lineage, None, None, commit_filter),
        trace_into_notes=False,
    )


def _find_commits_by(store: Store, authors: Sequence[str], tip: str | None) -> set[str]:
    """Return the commits that `git log -i --author` finds for any of the patterns. "agent" also finds those of runs."""
    if not tip:
        return set()
    options = [f"--author={author}" for author in authors]
    commit_ids = store.repository.git("rev-list", "--regexp-ignore-case", *options, tip, "--").split()
    if AGENT in map(str.lower, authors):
        commits = list_commits(store.repository, "-F", f"--grep={RUN_TRAILER}:", tip, "--")
        commit_ids += [commit.id for commit in commits if commit.made_by.run]
    return set(commit_ids)


def _select_versions(
    store: Store, lineage: Lineage, file: str | None, grep: str | None, commit_filter: _CommitFilter
) -> list[Version]:
    """Return the versions that a log lists, newest first."""
    if file and store.current_snapshot.read(file) is None and not lineage.history(file):
        raise UsageError(f"there is no file {file}, now or in the history")

    # Start from the narrowest query that is available, since the versions of the notes are computed on demand.
    if grep:
        versions = lineage.versions_of_matching_beliefs(lambda text: _contains(text, grep), file)
    elif file:
        versions = lineage.history(file)
    elif commit_filter.commit_ids is not None:
        versions = lineage.versions_in_commits(list(commit_filter.commit_ids))
    elif commit_filter.start:
        first_day = date.fromordinal(max(1, commit_filter.start.toordinal() - _TIME_ZONE_MARGIN_DAYS))
        versions = lineage.versions_since_day(str(first_day))
    else:
        versions = lineage.history()

    @cache
    def is_step_included(step: int) -> bool:
        moment = lineage.moment(step)
        return commit_filter.includes(moment.commit, moment.date)

    hidden_files = () if file else store.layout.unsearched_paths()
    selected = [
        version for version in reversed(versions) if version.file not in hidden_files and is_step_included(version.step)
    ]
    return _without_branch_duplicates(lineage, selected)


def _without_branch_duplicates(lineage: Lineage, versions: Sequence[Version]) -> list[Version]:
    """List once an entry that two branches both added, and leave out the merge of its two ids."""
    joins = {version for version in versions if _joins_branch_duplicate(lineage, version)}
    added_ids = {version.belief_id for version in versions if version.event == "added"}
    repeats = {(join.belief_id, join.text) for join in joins if join.related_id in added_ids}
    return [
        version
        for version in versions
        if version not in joins and not (version.event == "added" and (version.belief_id, version.text) in repeats)
    ]


def _joins_branch_duplicate(lineage: Lineage, version: Version) -> bool:
    """Return whether the version ends a belief because another branch had the same entry in the same place."""
    if version.event != "merged" or not version.is_end:
        return False
    earlier = [kept for kept in lineage.versions_of(version.related_id) if kept.step < version.step]
    return bool(earlier) and (earlier[-1].file, earlier[-1].key) == (version.file, version.key)


def _contains(text: str, wanted: str) -> bool:
    """Return whether the text contains `wanted` once its secrets are masked, so that no secret can be searched for."""
    wanted = wanted.casefold()
    # Masking is slow, so first rule out the texts that cannot match.
    if wanted not in f"{text} {REDACTED}".casefold():
        return False
    return wanted in redact(text).casefold()


def _count_changed_notes(store: Store, notes: NoteSource, tip: str, commit_filter: _CommitFilter) -> int:
    history = store.objects.list_history(tip)
    commit_ids = [commit.id for commit in history if commit_filter.includes(commit.id, commit.date)]
    edits_by_commit = read_blob_edits(store.repository, commit_ids, widen_to_folders(notes.globs))
    changed_paths = {path for edits in edits_by_commit.values() for path in edits}
    return len([path for path in changed_paths if notes.is_note(path)])


def _resolve_span(store: Store, span: str) -> tuple[CommitSnapshot, set[str] | None]:
    """Return the files at the end of a range of commits, and the ids in the range. A single commit sets no limit."""
    if ".." not in span:
        return store.snapshot_at(store.repository.resolve_commit(span)), None
    start_revision, end_revision = split_range(span)
    start = store.repository.resolve_commit(start_revision)
    end = store.repository.resolve_commit(end_revision)
    commit_ids = store.repository.git("rev-list", end, f"^{start}", "--").split()
    return store.snapshot_at(end), set(commit_ids)


def select_commits(events: Sequence[Event], max_count: int | None, is_reversed: bool) -> list[Event]:
    """Keep the events of the first `max_count` commits. Then reverse the order of the commits, if that is asked for."""
    if max_count is not None and max_count < 0:
        raise UsageError(f"{max_count} is not a number of commits; give 0 or more")
    events_by_commit: dict[str, list[Event]] = {}
    for event in events:
        events_by_commit.setdefault(event.commit, []).append(event)

    groups = list(events_by_commit.values())[:max_count]
    if is_reversed:
        groups.reverse()
    return [event for group in groups for event in group]


def parse_event_kinds(given: Sequence[str]) -> list[str]:
    """Parse kinds of event that are separated by commas or spaces. Raise UsageError for an unknown kind."""
    text = " ".join(given)
    kinds = re.findall(r"[^\s,]+", text.lower())
    for kind in kinds:
        if kind not in _EVENT_KINDS:
            raise UsageError(f'"{kind}" is not a kind of event; choose from {", ".join(_EVENT_KINDS)}')
    return kinds


def knowledge_at(store: Store, commit: str, moment: str, when: str, path: str | None, with_notes: bool) -> Knowledge:
    """Return the files and entries of a commit. `when` is what the user typed, and `moment` is the time it stands for.

    Unless `path` names a note, the notes' entries are not traced back to other notes, since there may be thousands.
    """
    snapshot = store.snapshot_at(commit)
    layout = store.layout_of(snapshot)
    tracing = BeliefHistory(store, snapshot)
    if path:
        files = [require_file(store, snapshot, path, when)]
    else:
        files = [file for file in layout.paths() if snapshot.is_file(file)]
    documents = read_documents(store, snapshot, files)
    entries = tracing.beliefs(tracing.source(files[0]), documents) if files else []

    if tracing.notes and with_notes and not path:
        note_paths = [note for note in layout.note_paths(snapshot) if tracing.notes.is_note(note)]
        notes = read_documents(store, snapshot, note_paths)
        documents |= notes
        entries += tracing.beliefs(tracing.notes, notes, trace_into_notes=False)

    texts = {file: document.text for file, document in documents.items()}
    return Knowledge(moment, commit, texts, entries)


def commit_at(store: Store, when: str) -> tuple[str, str] | None:
    """Return the commit and the time that a revision or a date stands for, or None if `when` is neither."""
    repository = store.repository
    tip = store.head.commit
    if not tip:
        raise RepositoryError("this repository has no commit yet, so there is no history to read")

    commit_id = repository.find_commit(when)
    if commit_id:
        return commit_id, list_commits(repository, "-1", commit_id, "--")[0].date

    try:
        moment = parse_time(store.now, when, _END_OF_DAY)
    except UsageError:
        if dates.find_leading_date(when):  # it was meant as a date, so report what is wrong with it
            raise
        return None
    moment_text = moment.isoformat(timespec="seconds")

    newest_first = list_commits(repository, "--first-parent", tip, "--", messages=False)
    for commit in newest_first:
        if datetime.fromisoformat(commit.date) <= moment:
            return commit.id, moment_text
    history = "this shallow clone" if repository.is_shallow else "the history"
    raise UsageError(f"nothing was known at {moment_text}: {history} starts at {newest_first[-1].date}")


def require_file(store: Store, snapshot: Snapshot, path: str, revision: str | None) -> str:
    """Return the path under which the snapshot has this file, or raise UsageError."""
    file = snapshot.resolve_path(path)
    if not file or snapshot.read(file) is None:
        deletion = "" if revision else describe_deleted_file(store, path)
        raise UsageError(deletion or _no_such_file_message(path, revision))
    return file


def _no_such_file_message(path: str | None, revision: str | None) -> str:
    message = f"there is no file {path}" if path else "there is no memory file"
    return f"{message} at {revision}" if revision else message


def _find_memory_files(store: Store, snapshot: Snapshot, revision: str | None) -> list[str]:
    """Return the memory files that exist or, failing that, the only note. Otherwise raise UsageError."""
    layout = store.layout_of(snapshot)
    files = [path for path in (*layout.paths(MEMORY), *layout.paths(DATA)) if snapshot.read(path) is not None]
    if files:
        return files
    if not revision:
        require_memory(store)

    # Suggest a note without a date in its name first, since that is more likely to be the memory.
    notes = sorted(layout.note_paths(snapshot), key=lambda path: bool(day_of_note(path)))
    if len(notes) == 1:
        return notes

    deletion = "" if revision else describe_deleted_memory(store)
    message = deletion or _no_such_file_message(layout.primary_path(MEMORY), revision)
    if notes and not deletion:
        message += (
            f"; name one of the notes, such as {notes[0]}, "
            f'or set `memory = "PATH"` under [files] in {store.root.config_path}'
        )
        likely_files = [] if revision else find_likely_memory_files(store)
        if likely_files:
            message += f". Likely files: {', '.join(likely_files)}"
    raise UsageError(message)


def read_documents(store: Store, snapshot: Snapshot, paths: Sequence[str]) -> dict[str, Document]:
    require_unlocked(store, snapshot, paths)
    layout = store.layout_of(snapshot)
    documents = {path: store.read(path, layout.role_for_parsing(path), snapshot) for path in paths}
    for path, document in documents.items():
        if path.endswith(DATA_EXTENSIONS) and not document.entries:
            parse_data_entries(
                document.text, path
            )  # if the JSON or YAML is invalid, this raises an error that says why
    return documents
