"""Reading the lineage: blame, log, one belief's life, and all that was known at a moment."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cache

from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import DATA_ENDINGS
from gitmemory.core.beliefs.tracing import Tracing
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.commits import blob_edits, commits
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Belief, Event, Lineage
from gitmemory.core.markdown.data import read_data
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.store.finding import likely_memory, require_history, require_memory, require_unlocked
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.durations import seconds_in
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import REDACTED

_EVENTS = "added revised reworded reconfirmed moved merged removed retracted revived".split()


@dataclass(frozen=True)
class Knowledge:
    """The files as of one commit. `instant` is what the question resolved to."""

    instant: str
    commit: str
    files: dict[str, str]
    entries: list[Belief]


def blame(store: Store, path: str | None, revision: str | None, grep: str | None, with_notes: bool) -> list[Belief]:
    """The beliefs of one file or, with no path, of every memory file."""
    snapshot = store.at(store.repository.resolve(revision)) if revision else store.current
    tracing = Tracing(store, snapshot, with_notes)
    files = [_existing(snapshot, path, revision)] if path else _memory_files(store, snapshot, revision)
    beliefs = tracing.beliefs(tracing.source(files[0]), _documents(store, snapshot, files))
    if not grep:
        return beliefs
    return [belief for belief in beliefs if grep.casefold() in with_label(belief.label, belief.text).casefold()]


def log(
    store: Store,
    path: str | None,
    since: str | None,
    until: str | None,
    grep: str | None,
    with_notes: bool,
    span: str,
    lists_notes: bool,
) -> tuple[list[Event], int]:
    """With `grep`, every event of each belief that ever held the text, so that it reads as that figure's history.

    Also returns how many notes changed, if their events are not listed.
    """
    start = instant(store.now, since, time.min) if since else None
    end = instant(store.now, until, time.max) if until else None
    if start and end and start > end:
        raise UsageError(f'"{since}" is after "{until}", so no event can lie between them')
    file = path and (store.current.locate(path) or store.head.locate(path) or path)
    first_day = str(date.fromordinal(max(1, start.toordinal() - 2))) if start else ""  # whatever the authors' zones
    unsearched = () if file else store.layout.unsearched()

    snapshot, made = _in_span(store, span) if span else (store.current, None)
    require_history(store, snapshot, file)

    def is_asked(commit: str, when: str) -> bool:
        moment = datetime.fromisoformat(when)
        is_in_span = commit != UNCOMMITTED if made is None else commit in made
        return is_in_span and (not start or moment >= start) and (not end or moment <= end)

    def select(lineage: Lineage) -> list[Version]:
        @cache
        def is_in_time(step: int) -> bool:
            return is_asked(lineage.moment(step).commit, lineage.moment(step).date)

        if file and store.current.read(file) is None and not lineage.history(file):
            raise UsageError(f"there is no file {file}, now or in the history")
        if grep:
            known = lineage.ever_holding(lambda text: _holds(text, grep), file)
        elif file or not (start or made is not None):
            known = lineage.history(file)
        else:
            known = lineage.dated_from(first_day) if made is None else lineage.made_in([*made])
        versions = [version for version in known if version.file not in unsearched]
        return [version for version in reversed(versions) if is_in_time(version.step)]

    tracing = Tracing(store, snapshot, with_notes)
    sources, unlisted = tracing.sources(file), 0
    if tracing.notes and tracing.notes.tip and sources[1:] and not lists_notes:
        walk = commits(store.repository, tracing.notes.tip, "--", messages=False)
        edits = blob_edits(
            store.repository, (each.id for each in walk if is_asked(each.id, each.date)), tracing.notes.globs
        )
        sources, unlisted = (
            sources[:1],
            sum(map(tracing.notes.is_note, {path for each in edits.values() for path in each})),
        )
    events = tracing.events([replace(source, uncommitted=None) for source in sources], select)
    events.reverse()
    return sorted(events, key=lambda event: datetime.fromisoformat(event.date), reverse=True), unlisted


def kinds_of_event(given: str | Sequence[str]) -> list[str]:
    kinds = re.findall(r"[^\s,]+", (given if isinstance(given, str) else " ".join(given)).lower())
    if unknown := [kind for kind in kinds if kind not in _EVENTS]:
        raise UsageError(f'"{unknown[0]}" is no kind of event; there are {", ".join(_EVENTS)}')
    return kinds


def _in_span(store: Store, span: str) -> tuple[Snapshot, set[str]]:
    """The end of a range, and the commits that it has and its start lacks."""
    left, _, right = span.partition("..." if "..." in span else "..")
    start, end = (store.repository.resolve(each or "HEAD") for each in (left, right))
    return store.at(end), {*store.repository.git("rev-list", end, f"^{start}", "--").split()}


def knowledge_at(store: Store, commit: str, moment: str, when: str, path: str | None) -> Knowledge:
    """Return the files and entries of a commit. `when` is the user's name for it.

    Unless a note is named, the notes' entries are not followed into other notes: there may be thousands.
    """
    snapshot = store.at(commit)
    tracing, layout = Tracing(store, snapshot), store.layout_of(snapshot)
    files = [_existing(snapshot, path, when)] if path else [each for each in layout.paths() if snapshot.is_file(each)]
    documents = _documents(store, snapshot, files)
    entries = tracing.beliefs(tracing.source(files[0]), documents) if files else []
    if tracing.notes and not path:
        notes = _documents(store, snapshot, [*filter(tracing.notes.is_note, layout.notes(snapshot))])
        documents, entries = documents | notes, entries + tracing.beliefs(tracing.notes, notes, is_joined=False)
    return Knowledge(moment, commit, {each: document.text for each, document in documents.items()}, entries)


def instant(now: datetime, text: str, time_of_day: time) -> datetime:
    """A date, a date and time, "yesterday" or "3d". A bare date means its start or its end, in local time."""
    words = text.strip().lower().removesuffix(" ago")
    found = dates.leading(text.strip())
    day: date | None = {"today": now.date(), "yesterday": now.date() - timedelta(1)}.get(words)
    try:
        if found and found.value and (clock := re.search(r"(\d\d?)(:\d\d.*?)( ?UTC| ?GMT)?$", text.strip())):
            moment = datetime.fromisoformat(f"{found.value}T{clock[1]:0>2}{clock[2]}{'Z' if clock[3] else ''}")
            return moment if moment.tzinfo else moment.astimezone()
        if day := day or (found.value if found and found.text == text.strip() else None):
            return datetime.combine(day, time_of_day).astimezone()
        if not found and not words.isdigit() and not re.search(r"\d ?M\b", text):  # which may be months or minutes
            return now - timedelta(seconds=seconds_in(words, most=1e10))
    except (ValueError, OverflowError):
        pass
    cause = f"is {found.problem}" if found and found.problem in ("ambiguous", "impossible") else "is not a date"
    raise UsageError(f'"{text}" {cause}; write 2026-03-31, "2026-03-31 09:00" or 3d')


def _existing(snapshot: Snapshot, path: str, revision: str | None) -> str:
    if not (file := snapshot.locate(path)) or snapshot.read(file) is None:
        raise UsageError(f"there is no file {path}{f' at {revision}' if revision else ''}")
    return file


def _memory_files(store: Store, snapshot: Snapshot, revision: str | None) -> list[str]:
    layout = store.layout_of(snapshot)
    if files := [path for path in (*layout.paths(MEMORY), *layout.paths(DATA)) if snapshot.read(path) is not None]:
        return files
    if not revision:
        require_memory(store)
    notes = sorted(layout.notes(snapshot), key=lambda path: bool(day_of_note(path)))
    if len(notes) == 1:
        return notes
    hint = f"; name one of the notes, such as {notes[0]}, or set memory under [files]" if notes else ""
    if notes and not revision and (likely := likely_memory(store)):
        hint += f". Likely files: {', '.join(likely)}"
    raise UsageError(
        f"there is no file {layout.primary(MEMORY) or 'of memory'}{f' at {revision}' if revision else ''}{hint}"
    )


def _documents(store: Store, snapshot: Snapshot, paths: Sequence[str]) -> dict[str, Document]:
    require_unlocked(store, snapshot, paths)
    documents = {path: store.read(path, store.layout_of(snapshot).reader_of(path), snapshot) for path in paths}
    for path, document in documents.items():
        if path.endswith(DATA_ENDINGS) and not document.entries:
            read_data(document.text, path)  # to say why
    return documents


def _holds(text: str, words: str) -> bool:
    """A secret cannot be looked for. Masking is slow, so it comes last."""
    return words.casefold() in f"{text} {REDACTED}".casefold() and words.casefold() in redact(text).casefold()


def commit_at(store: Store, when: str) -> tuple[str, str] | None:
    """Return the commit and the instant that a revision or a date stands for, or None if it is neither."""
    repository, tip = store.repository, store.head.commit
    if not tip:
        raise RepositoryError("this repository has no commit yet")
    if commit := repository.find(when):
        return commit, commits(repository, "-1", commit, "--")[0].date
    try:
        moment = instant(store.now, when, time(23, 59, 59))
    except UsageError:
        if dates.leading(when):
            raise
        return None
    line = commits(repository, "--first-parent", tip, "--", messages=False)
    known = next((commit for commit in line if datetime.fromisoformat(commit.date) <= moment), None)
    if not known:
        start = "this shallow clone starts" if repository.is_shallow else "the history starts"
        raise UsageError(f"nothing was known at {moment.isoformat(timespec='seconds')}: {start} at {line[-1].date}")
    return known.id, moment.isoformat(timespec="seconds")
