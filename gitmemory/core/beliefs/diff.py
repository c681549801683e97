"""What an agent learned, revised and dropped between two commits, with each belief told once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.names import is_for_an_agent
from gitmemory.core.beliefs.comparison import ChangedBlock, FileComparison
from gitmemory.core.beliefs.net import Changed, Ends, ends_between, weightiest_first, with_moves, with_outcome
from gitmemory.core.beliefs.queries import instant
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.git.commits import commits
from gitmemory.core.git.snapshots import Committed
from gitmemory.core.history.database import Version
from gitmemory.core.history.source import Source
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.store.finding import require_unlocked
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import counted, plain

_OPENING = 20  # characters of an entry; a file that lacks them need not be parsed
_ARCHIVE = regex(r"(?i)archiv|归档|歸檔|アーカイブ|архив")  # as in "## Archived" or "memory/archive.md"


@dataclass(frozen=True)
class Diff:
    """Each list has the weightiest first. `start` is None where the history begins within the span.

    The numbers count what is not listed: beliefs that came and went, were only reworded, or were moved to an archive,
    and the notes that changed. `instructions` has the charters, skills and schedules that changed. `blocks` has
    the renamed headings, and the changes to text that is no entry.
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

    @property
    def unlisted(self) -> str:
        """The counts, in words."""
        counts = {
            f"{self.passing} came and went": self.passing,
            f"{self.reworded} reworded": self.reworded,
            f"{self.archived} archived": self.archived,
            f"{counted(self.notes, 'note')} changed": self.notes,
        }
        return ", ".join(words for words, count in counts.items() if count)


def diff(store: Store, span: str | None, since: str | None, path: str | None = None, with_notes: bool = False) -> Diff:
    start, end = map(store.at, _commits_of(store, span, since))
    layout, changed = store.layout_of(end), end.changed_from(start)
    if path and not (start.is_file(path) or end.is_file(path)):
        raise UsageError(f"there is no file {path} at either end")
    if path:
        changed_files = [path] if path in changed else []
    else:
        changed_files = [name for name in changed if layout.role_of(name) and name not in layout.unsearched()]
    for snapshot in (start, end):
        require_unlocked(store, snapshot, changed_files)
    notes = [name for name in changed_files if layout.is_note(name)]
    listed_files = [name for name in changed_files if name not in notes]

    ends = [] if path and layout.is_note(path) else _ends_of_files(store.source(end, path), start)
    ends = [each for each in ends if (each.last.file == path if path else each.last.file not in layout.unsearched())]
    if (with_notes or path) and (source := store.notes(end)):
        olds, news = (_in_notes(store, source, each, [*filter(source.is_note, notes)]) for each in (start, end))
        ends += ends_between(olds, news, ())
        listed_files += notes
        notes = []
    comparisons = {name: FileComparison(store, name, start.read(name), end.read(name)) for name in listed_files}
    ends = weightiest_first(layout, [belief for belief in with_moves(ends, comparisons) if belief.outcome])

    archived = _archived(end, [name for name in changed if name not in layout.paths()], ends)
    ends = [belief for belief in ends if belief not in archived]
    counts = Counter(belief.outcome for belief in ends)
    return Diff(
        start=start.commit,
        end=end.commit,
        added=with_outcome("added", ends),
        revised=with_outcome("revised", ends),
        removed=with_outcome("removed", ends),
        passing=counts["passing"],
        reworded=counts["reworded"],
        archived=len(archived),
        notes=len(notes),
        instructions=[name for name in changed if not path and (name in layout.unsearched() or instructs(store, name))],
        moved=with_outcome("moved", ends),
        blocks=[block for comparison in comparisons.values() for block in comparison.changed_blocks()],
    )


def instructs(store: Store, path: str) -> bool:
    """Whether it is a skill, a schedule or a file such as AGENTS.md, of this root."""
    inner = store.root.inner(path)
    return bool(inner) and (is_for_an_agent(path) or path.startswith(f"{store.root.schedules}/"))


def _commits_of(store: Store, span: str | None, since: str | None) -> tuple[str | None, str | None]:
    """As `git diff` reads a range. A lone revision is compared with HEAD."""
    repository, tip = store.repository, store.head.commit
    if span and since:
        raise UsageError("give a range or --since, and not both")
    if span:
        left, dots, right = span.partition("..." if "..." in span else "..")
        start, end = repository.resolve(left or "HEAD"), repository.resolve(right or "HEAD")
        if dots == "..." and not (start := repository.merge_base([start, end]) or ""):
            raise RepositoryError(f'the two ends of "{span}" have no commit in common{" here" * repository.is_shallow}')
        return start, end
    moment = instant(store.now, since or "7d", time.min)
    line = commits(repository, "--first-parent", tip, "--", messages=False) if tip else []
    earlier = next((commit.id for commit in line if datetime.fromisoformat(commit.date) < moment), None)
    if not earlier and repository.is_shallow and line:
        return line[-1].id, tip  # what its first commit holds may be of any age
    return earlier, tip


@retry_on_cache_error
def _ends_of_files(source: Source, start: Committed) -> list[Ends]:
    with source.open_lineage() as lineage:
        news = lineage.all_living()
        if not start.commit:
            return ends_between([], news, lineage.after(0))
        if earlier := lineage.as_of(start.commit):
            return ends_between(earlier.all_living(), news, lineage.after(earlier.step))
    # The start is on another branch, whose steps are numbered apart.
    with replace(source, tip=start.commit).open_lineage() as lineage:
        olds = [version._replace(since=-1) for version in lineage.all_living()]
    return ends_between(olds, news, [])


@retry_on_cache_error
def _in_notes(store: Store, source: Source, snapshot: Committed, paths: Sequence[str]) -> list[Version]:
    documents = {path: store.read(path, NOTES, snapshot) for path in paths if snapshot.is_file(path)}
    with replace(source, tip=snapshot.commit).open_lineage() as lineage:
        return [version for _, version in lineage.placed_in(documents)]


def _archived(end: Committed, others: Sequence[str], ends: Sequence[Ends]) -> Collection[Ends]:
    """Return those that moved to an archive, and the removed ones whose words are now in another file that changed."""
    gone = [each for each in ends if each.outcome == "removed" and each.last.event != "retracted"]
    paths = (path for path in others if gone and path.lower().endswith(".md") and not end.root.keeps(path))
    texts = {text: plain(text) for text in (decode_old(end.read(path) or b"") for path in paths)}
    openings = {plain(each.last.text.partition("\n")[0]).lstrip("|")[:_OPENING] for each in gone}
    archives = (text for text, bare in texts.items() if any(opening in bare for opening in openings))
    kept = {plain(entry.text) for text in archives for entry in NO_ROLE.read(text).entries}
    return {each for each in gone if plain(each.last.text) in kept} | set(filter(_moved_to_archive, ends))


def _moved_to_archive(ends: Ends) -> bool:
    if ends.outcome != "moved" or not ends.old or not ends.new:
        return False
    new_places = {ends.new.file, *ends.new.headings} - {ends.old.file, *ends.old.headings}
    return any(map(_ARCHIVE.search, new_places))
