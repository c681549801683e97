"""The query behind `gitmemory diff`: what an agent learned, revised and dropped between two commits.

A belief is an entry followed through its rewrites. Each belief is listed once, however often it changed in between.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.names import is_instruction_file
from gitmemory.core.beliefs.bounds import parse_time, split_range
from gitmemory.core.beliefs.comparison import ChangedBlock, FileComparison
from gitmemory.core.beliefs.net_changes import (
    Changed,
    NetChange,
    filter_by_outcome,
    mark_compacted,
    mark_moves,
    net_changes_between,
    sort_by_importance,
)
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.repository import Repository
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.history.database import Version
from gitmemory.core.history.source import LineageSource
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.preconditions import require_unlocked
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import format_count, strip_emphasis, strip_formatting

_DEFAULT_SINCE = "7d"
_OPENING_CHARS = 20  # a file that does not contain this much of an entry's start need not be parsed
_UNKNOWN_STEP = -1
_FIRST_BATCH_SIZE = 250  # in commits
# A table for `bytes.translate` that keeps ASCII letters and digits, and turns every other byte into a space
_OTHER_BYTES_TO_SPACES = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))

# "## Archived" or "memory/archive.md"
_ARCHIVE_NAME = regex(r"(?i)archiv|归档|歸檔|アーカイブ|архив")


@dataclass(frozen=True)
class Diff:
    """The net change between two commits. In each list of beliefs, the most important come first.

    Attributes:
        start: The first commit, or None if the history begins within the range.
        passing: How many beliefs were added and then removed again. A lesson or a decision that `compact`
            dropped is listed in `removed` instead.
        reworded: How many beliefs changed only their wording.
        archived: How many beliefs were moved to an archive.
        notes: How many notes changed, if their entries are not listed.
        instructions: The paths of the charters, skills and schedules that changed.
        blocks: The renamed headings, and other changes to text that is not an entry.
        last_change: If nothing is listed since a time, the last day before that on which something changed.
        last_change_since: The value of `since` that covers that day, which begins in its commits' time zone.
    """

    start: str | None
    end: str | None
    added: list[Changed]
    revised: list[Changed]
    removed: list[Changed]
    passing: int
    reworded: int
    archived: int
    notes: int
    instructions: list[str]
    moved: list[Changed]
    blocks: list[ChangedBlock]
    last_change: str | None = None
    last_change_since: str | None = None

    @property
    def is_empty(self) -> bool:
        """Whether it lists no change. It may still count some."""
        return not (self.added or self.revised or self.removed or self.moved or self.blocks)

    @property
    def unlisted(self) -> str:
        """A summary of the changes that are only counted, such as "2 reworded, 1 note changed"."""
        parts = []
        if self.passing:
            parts.append(f"{self.passing} added and removed again")
        if self.reworded:
            parts.append(f"{self.reworded} reworded")
        if self.archived:
            parts.append(f"{self.archived} archived")
        if self.notes:
            parts.append(f"{format_count(self.notes, 'note')} changed")
        return ", ".join(parts)


def diff(store: Store, span: str | None, since: str | None, path: str | None = None, with_notes: bool = False) -> Diff:
    """Return the net change over a range such as "v1..v2", or since a date, in one file or in all."""
    start_commit, end_commit = _resolve_range(store, span, since)
    start = store.snapshot_at(start_commit)
    end = store.snapshot_at(end_commit)
    layout = store.layout_of(end)
    changed_paths = end.paths_changed_from(start)

    if path:
        if not start.is_file(path) and not end.is_file(path):
            raise UsageError(f"there is no file {path} at either end of the range")
        files = [path] if path in changed_paths else []
        instructions = []
    else:
        files = [file for file in changed_paths if layout.role_of(file) and file not in layout.unsearched_paths()]
        instructions = [
            file for file in changed_paths if file in layout.unsearched_paths() or gives_instructions(store, file)
        ]
    require_unlocked(store, start, files)
    require_unlocked(store, end, files)

    # The entries of the notes are listed only on request. Otherwise the changed notes are just counted.
    unlisted_notes = [file for file in files if layout.is_note(file)]
    listed_files = [file for file in files if file not in unlisted_notes]
    changes = _changes_outside_notes(store, start, end, path)
    note_source = store.notes_source(end) if with_notes or path else None
    if note_source:
        traced_notes = [file for file in unlisted_notes if note_source.is_note(file)]
        old_versions = _live_versions_in_notes(store, note_source, start, traced_notes)
        new_versions = _live_versions_in_notes(store, note_source, end, traced_notes)
        changes += net_changes_between(old_versions, new_versions, versions_between=[])
        listed_files += unlisted_notes
        unlisted_notes = []

    comparisons = {file: FileComparison(store, file, start.read(file), end.read(file)) for file in listed_files}
    changes = [change for change in mark_moves(changes, comparisons) if change.outcome]
    changes = sort_by_importance(layout, changes)

    possible_archives = [file for file in changed_paths if file not in layout.paths()]
    archived = _find_archived(changes, end, possible_archives)
    changes = [change for change in changes if change not in archived]

    outcome_counts = Counter(change.outcome for change in changes)
    return Diff(
        start=start.commit,
        end=end.commit,
        added=filter_by_outcome("added", changes),
        revised=filter_by_outcome("revised", changes),
        removed=filter_by_outcome("removed", changes),
        passing=outcome_counts["passing"],
        reworded=outcome_counts["reworded"],
        archived=len(archived),
        notes=len(unlisted_notes),
        instructions=instructions,
        moved=filter_by_outcome("moved", changes),
        blocks=[block for comparison in comparisons.values() for block in comparison.changed_blocks()],
    )


def gives_instructions(store: Store, path: str) -> bool:
    """Return whether the path is one of this memory's skills or schedules, or a file such as AGENTS.md."""
    if not store.root.relative_path(path):
        return False
    return is_instruction_file(path) or path.startswith(f"{store.root.schedules_folder}/")


def _resolve_range(store: Store, span: str | None, since: str | None) -> tuple[str | None, str | None]:
    """Return the two commits to compare. The first is None if the history begins within the range."""
    if span and since:
        raise UsageError("give a range of commits or --since, and not both")
    if span:
        return _resolve_revisions(store, span)

    repository = store.repository
    tip = store.head.commit
    start_time = parse_time(store.now, since or _DEFAULT_SINCE, time.min)
    if not tip:
        return None, None
    start = _find_last_commit_before(start_time, _iter_first_parent_commits(repository, tip))
    if not start and repository.is_shallow:  # the entries in its first commit may be of any age
        start = repository.git("rev-list", "--first-parent", "--max-parents=0", tip, "--").strip()
    return start, tip


def _iter_first_parent_commits(repository: Repository, tip: str) -> Iterator[Commit]:
    """Yield the first-parent history, newest first. A range is usually recent, so it is read in growing batches."""
    batch_size = _FIRST_BATCH_SIZE
    while True:
        batch = list_commits(repository, "--first-parent", f"--max-count={batch_size}", tip, "--", messages=False)
        yield from batch
        if not batch[-1].parents:
            return
        tip = batch[-1].parents[0]
        batch_size *= 2


def _find_last_commit_before(moment: datetime, newest_first: Iterable[Commit]) -> str | None:
    """Return the newest commit that was written before a time, and is not on top of one that was written later."""
    found = None
    for commit in newest_first:
        if datetime.fromisoformat(commit.date) >= moment:
            found = None  # a rebase put older work on top of this commit
            continue
        found = found or commit.id
        if commit.commit_time < moment.timestamp():
            break
    return found


def _resolve_revisions(store: Store, span: str) -> tuple[str, str]:
    """Read "A..B" or "A...B" as `git diff` does. A single revision is compared with HEAD."""
    repository = store.repository
    start_revision, end_revision = split_range(span)
    start = repository.resolve_commit(start_revision)
    end = repository.resolve_commit(end_revision)
    if "..." not in span:
        return start, end

    merge_base = repository.merge_base([start, end])
    if not merge_base:
        where = " in this shallow clone" if repository.is_shallow else ""
        raise RepositoryError(f'the two ends of "{span}" have no commit in common{where}, so they cannot be compared')
    return merge_base, end


def _changes_outside_notes(
    store: Store, start: CommitSnapshot, end: CommitSnapshot, path: str | None
) -> list[NetChange]:
    """Return the net change of each belief in one file, or in all searched files other than the notes."""
    layout = store.layout_of(end)
    if path and layout.is_note(path):
        return []
    changes = _trace_net_changes(store.lineage_source(end, path), start)
    if path:
        return [change for change in changes if change.last.file == path]
    return [change for change in changes if change.last.file not in layout.unsearched_paths()]


@retry_on_cache_error
def _trace_net_changes(source: LineageSource, start: CommitSnapshot) -> list[NetChange]:
    """Return the net change of each belief from `start` to the source's tip."""
    with source.open_lineage() as lineage:
        new_versions = lineage.live_versions()
        if not start.commit:
            return mark_compacted(lineage, net_changes_between([], new_versions, lineage.versions_after(0)))
        start_lineage = lineage.as_of(start.commit)
        if start_lineage:
            changes = net_changes_between(
                start_lineage.live_versions(), new_versions, lineage.versions_after(start_lineage.step)
            )
            return mark_compacted(lineage, changes)

    # The start is on another branch. Its commits are numbered differently, so their steps cannot be compared.
    with replace(source, tip=start.commit).open_lineage() as start_lineage:
        old_versions = [version._replace(since_step=_UNKNOWN_STEP) for version in start_lineage.live_versions()]
    return net_changes_between(old_versions, new_versions, versions_between=[])


@retry_on_cache_error
def _live_versions_in_notes(
    store: Store, source: LineageSource, snapshot: CommitSnapshot, paths: Sequence[str]
) -> list[Version]:
    documents = {path: store.read(path, NOTES, snapshot) for path in paths if snapshot.is_file(path)}
    with replace(source, tip=snapshot.commit).open_lineage() as lineage:
        return [version for _, version in lineage.all_entries_with_versions(documents)]


def _find_archived(
    changes: Sequence[NetChange], end: CommitSnapshot, possible_archives: Sequence[str]
) -> set[NetChange]:
    """Return the beliefs that moved under an archive heading or file, or were removed but are now in another file."""
    archived = {change for change in changes if _has_moved_to_archive(change)}
    removed = [change for change in changes if change.outcome == "removed" and change.last.event != "retracted"]
    if not removed:
        return archived

    openings_and_words = {(_opening_of(change.last.text), _plain_words(change.last.text)) for change in removed}
    archived_texts = set()
    for path in possible_archives:
        if not path.lower().endswith(".md") or end.root.is_managed_path(path):
            continue
        text = decode_leniently(end.read(path) or b"")
        words_in_file = _plain_words(text)
        openings = [opening for opening, words in openings_and_words if words <= words_in_file]
        plain_text = strip_formatting(text) if openings else ""
        if any(opening in plain_text for opening in openings):
            archived_texts |= {strip_formatting(entry.text) for entry in NO_ROLE.read(text).entries}
    return archived | {change for change in removed if strip_formatting(change.last.text) in archived_texts}


def _opening_of(text: str) -> str:
    first_line = text.partition("\n")[0]
    return strip_formatting(first_line).lstrip("|")[:_OPENING_CHARS]


def _plain_words(text: str) -> frozenset[bytes]:
    """Return each stretch of ASCII letters and digits. A file that has an entry has all of these, however it wraps."""
    return frozenset(strip_emphasis(text).encode(errors="replace").translate(_OTHER_BYTES_TO_SPACES).split())


def _has_moved_to_archive(change: NetChange) -> bool:
    if change.outcome != "moved" or not change.old or not change.new:
        return False
    old_names = {change.old.file, *change.old.headings}
    new_names = {change.new.file, *change.new.headings}
    return any(_ARCHIVE_NAME.search(name) for name in new_names - old_names)
