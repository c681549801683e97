"""Reading the lineage: blame, log, one belief's life, and all that was known at a moment."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from gitmemory.core.errors import RepositoryError, UsageError
from gitmemory.core.model import Moment
from gitmemory.core.names import READ_TRAILER, RUN_TRAILER
from gitmemory.history.lineage import Belief, Event, Lineage
from gitmemory.repo.commits import commits, trailers
from gitmemory.repo.snapshots import Snapshot
from gitmemory.roles.memory import MEMORY
from gitmemory.store.records import RunRecord, record_path
from gitmemory.store.store import Store
from gitmemory.text import dates
from gitmemory.text.durations import seconds_in
from gitmemory.text.secrets import redact


@dataclass(frozen=True)
class Life:
    """One belief. Its events, oldest first, include those of the beliefs that were merged into it."""

    id: str
    path: str
    text: str
    live: bool
    inferred: bool
    first_seen: Moment
    since: Moment
    events: list[Event]


@dataclass(frozen=True)
class Knowledge:
    """The files as of one commit. `instant` is what the question resolved to."""

    instant: str
    commit: str
    files: dict[str, str]
    entries: list[Belief]


def blame(store: Store, path: str | None, revision: str | None, grep: str | None) -> list[Belief]:
    snapshot = store.at(store.repository.resolve(revision)) if revision else store.current
    file = _existing(store, snapshot, path, revision)
    source = store.source(snapshot, file)
    document = store.read(file, source.roles[file], snapshot)
    beliefs = source.ask(lambda lineage: lineage.beliefs(file, document))
    return [belief for belief in beliefs if not grep or grep.casefold() in belief.text.casefold()]


def log(store: Store, path: str | None, since: str | None, until: str | None, grep: str | None) -> list[Event]:
    """With `grep`, every event of each belief that ever held the text, so that it reads as that figure's history."""
    start = instant(store, since, time.min) if since else None
    end = instant(store, until, time.max) if until else None
    file = path and (store.current.locate(path) or store.head.locate(path) or path)
    source = replace(store.source(path=file), uncommitted=None)
    unsearched = () if file else store.layout.unsearched()

    def ask(lineage: Lineage) -> list[Event]:
        versions = [each for each in lineage.history(file) if each.file not in unsearched]
        if file and not versions and store.current.read(file) is None:
            raise UsageError(f"there is no file {file}, now or in the history")
        if grep:
            wanted = {each.belief for each in versions if grep.casefold() in redact(each.text).casefold()}
            versions = [each for each in versions if each.belief in wanted]
        return lineage.events(sorted(versions, key=lambda each: -each.step))

    dated = [(datetime.fromisoformat(event.date), event) for event in source.ask(ask)]
    dated.sort(key=lambda each: each[0], reverse=True)
    return [event for when, event in dated if (not start or when >= start) and (not end or when <= end)]


def show(store: Store, name: str, path: str | None) -> Life:
    def ask(lineage: Lineage) -> Life:
        own = lineage.life(name)
        belief, last = own[-1].belief, lineage.alive.get(own[-1].belief, own[-1])
        others = [each for other in lineage.merged_into(belief) for each in lineage.versions_of(other)]
        origin = (bool(last.inferred), lineage.moment(last.first), lineage.moment(last.since))
        return Life(
            belief, last.file, redact(last.text), belief in lineage.alive, *origin, lineage.events(sorted(own + others))
        )

    return store.source(path=path).ask(ask)


def at(store: Store, when: str, path: str | None) -> Knowledge:
    commit, moment = _resolve(store, when)
    snapshot = store.at(commit)
    file = _existing(store, snapshot, path, when) if path else None
    source = store.source(snapshot, file)
    files = [each for each in source.roles if each == (file or each) and snapshot.read(each) is not None]
    documents = {each: store.read(each, source.roles[each], snapshot) for each in files}
    entries = source.ask(lambda lineage: [belief for item in documents.items() for belief in lineage.beliefs(*item)])
    return Knowledge(moment, commit, {each: redact(document.text) for each, document in documents.items()}, entries)


def instant(store: Store, text: str, time_of_day: time) -> datetime:
    """A date, a date and time, "yesterday" or "3d". A bare date means its start or its end, in local time."""
    now, words = store.now, text.strip().lower().removesuffix(" ago")
    found = dates.leading(text.strip())
    day: date | None = {"today": now.date(), "yesterday": now.date() - timedelta(1)}.get(words)
    try:
        if found and found.value and (clock := re.search(r"(\d\d?)(:\d\d.*?)( ?UTC| ?GMT)?$", text.strip())):
            moment = datetime.fromisoformat(f"{found.value}T{clock[1]:0>2}{clock[2]}{'Z' if clock[3] else ''}")
            return moment if moment.tzinfo else moment.astimezone()
        if day := day or (found.value if found and found.text == text.strip() else None):
            return datetime.combine(day, time_of_day).astimezone()
        if not found and not words.isdigit():
            return now - timedelta(seconds=seconds_in(words))
    except (ValueError, OverflowError):
        pass
    cause = f"is {found.problem}" if found and found.problem in ("ambiguous", "impossible") else "is not a date"
    raise UsageError(f'"{text}" {cause}; write 2026-03-31, "2026-03-31 09:00" or 3d')


def _existing(store: Store, snapshot: Snapshot, path: str | None, revision: str | None) -> str:
    file = snapshot.locate(path) if path else store.layout_of(snapshot).primary(MEMORY)
    if not file or snapshot.read(file) is None:
        raise UsageError(f"there is no file {path or file or 'of memory'}{f' at {revision}' if revision else ''}")
    return file


def _resolve(store: Store, when: str) -> tuple[str, str]:
    """The commit and the instant that a run, a revision or a date stands for."""
    repository, tip = store.repository, store.head.commit
    if not tip:
        raise RepositoryError("this repository has no commit yet")
    if re.fullmatch(r"\d{8}T\d{6}-\w+", when):
        read = RunRecord.parse(store.current.read(record_path(when))).read
        for made in [] if read else commits(repository, "-1", "-F", f"--grep={RUN_TRAILER}: {when}", tip, "--"):
            read = "".join(trailers(made.message, READ_TRAILER)[:1])
        if not read:
            raise UsageError(f'there is no run "{when}"; `gitmemory runs` lists them')
        return repository.resolve(read), datetime.fromisoformat(when[:15] + "Z").isoformat()
    if commit := repository.find(when):
        return commit, commits(repository, "-1", commit, "--")[0].date
    try:
        moment = instant(store, when, time(23, 59, 59))
    except UsageError:
        if dates.leading(when):
            raise
        raise RepositoryError(f'unknown revision, run or date "{when}"') from None
    line = commits(repository, "--first-parent", tip, "--", messages=False)
    known = next((each for each in line if datetime.fromisoformat(each.date) <= moment), None)
    if not known:
        start = "this shallow clone starts" if repository.is_shallow else "the history starts"
        raise UsageError(f"nothing was known at {moment.isoformat(timespec='seconds')}: {start} at {line[-1].date}")
    return known.id, moment.isoformat(timespec="seconds")
