"""What the rules ask of a commit's history: was this text here before, and what was killed or retracted?

Only the commit's own ancestors answer, so no later commit and no other branch changes its verdict. The lineage cannot
promise that, as it is traced from one tip and by that tip's layout. Here each row is a fact about one commit alone.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmemory.core.base.cache import digest
from gitmemory.core.git.ancestry import Ancestry
from gitmemory.core.git.commits import blob_edits, commits_named, former_name
from gitmemory.core.git.repository import lines
from gitmemory.core.git.snapshots import Committed, Snapshot, Staged
from gitmemory.core.history.differences import Difference, Pair
from gitmemory.core.markdown.declarations import without_heir, wording
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.matcher import match_entries
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store, config_in
from gitmemory.core.text.words import plain

SCHEMA = """
CREATE TABLE IF NOT EXISTS reached (file TEXT PRIMARY KEY, tips TEXT);
CREATE TABLE IF NOT EXISTS written (words INTEGER, hash TEXT, PRIMARY KEY (words, hash)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (file TEXT, hash TEXT, event TEXT, PRIMARY KEY (file, hash));
"""
_TIPS_KEPT = 8  # for each file; what only a forgotten one reached is read again


class _File(NamedTuple):
    path: str
    role: str  # by name

    @property
    def key(self) -> str:
        return json.dumps(self)

    def key_of(self, text: str) -> int:
        return digest(f"{self.path}\0{self.role}\0{plain(text)}")


class _Event(NamedTuple):
    """What a commit did to a file, beside writing entries."""

    renamed: str | None  # from this path
    buried: list[str]  # the post-mortems that it wrote
    reworded: list[str]  # and those that they continue
    forgotten: list[str]  # wordings


class TooFarBehind(Exception):
    """The cache lacks more versions of a file than the caller has time to read."""


class Archive:
    """The past of the files that are asked about, as far as `tips`. It reads each version once, and keeps a summary.

    It raises TooFarBehind rather than read over `most_new` versions. With `only_recent`, it reads just that many, so
    its database must be one that is thrown away.
    """

    def __init__(
        self,
        store: Store,
        database: sqlite3.Connection,
        tips: Sequence[str],
        most_new: int | None = None,
        only_recent: int | None = None,
    ) -> None:
        self.store = store
        self._database = database
        self._tips = tips
        self._most_new = most_new
        self._only_recent = only_recent
        self.ancestry = Ancestry(store.repository, tips)
        self._events: dict[_File, dict[str, _Event]] = {}

    def events(self, files: Collection[_File]) -> dict[_File, dict[str, _Event]]:
        """The events of these files, by file and commit."""
        waiting = defaultdict(list)
        for file in (each for each in files if each not in self._events):
            row = self._database.execute("SELECT tips FROM reached WHERE file = ?", [file.key]).fetchone()
            waiting[row[0] if row else ""].append(file)
        for reached, group in waiting.items():
            self._catch_up(group, reached.split())
            for file in group:
                rows = self._database.execute("SELECT hash, event FROM events WHERE file = ?", [file.key])
                self._events[file] = {commit: _Event(*json.loads(event)) for commit, event in rows}
        return {file: self._events[file] for file in files}

    def writers(self, file: _File, text: str) -> list[str]:
        """The commits that put this text into a file whose `events` were asked for."""
        rows = self._database.execute("SELECT hash FROM written WHERE words = ?", [file.key_of(text)])
        return [commit for (commit,) in rows]

    def _catch_up(self, files: Sequence[_File], reached: Sequence[str]) -> None:
        fresh = self._unread_commits(files, reached)
        if not fresh:
            return
        written, events = [], []
        for file, commit, pair, difference in self._differences(files, fresh[::-1]):
            written += [(file.key_of(placed.key[0]), commit) for placed in difference.come]
            if any(event := self._event(file, commit, pair, difference)):
                events.append((file.key, commit, json.dumps(event)))
        tips = " ".join([self._tips[0], *reached][:_TIPS_KEPT])
        with self._database as database:
            database.executemany("INSERT OR IGNORE INTO written VALUES (?, ?)", written)
            database.executemany("REPLACE INTO events VALUES (?, ?, ?)", events)
            database.executemany("REPLACE INTO reached VALUES (?, ?)", [(file.key, tips) for file in files])

    def _unread_commits(self, files: Sequence[_File], reached: Sequence[str]) -> list[str]:
        """Return the commits to read, newest first."""
        selection = lines([*self._tips, *(f"^{commit}" for commit in reached)])

        def listed(*options: str) -> list[str]:
            command = ("rev-list", "--ignore-missing", "--stdin", *options)
            return self.store.repository.git(*command, stdin=selection).split()

        def last_changes(count: int) -> list[str]:
            return listed("--full-history", f"--max-count={count}", "--", *(file.path for file in files))

        if self._only_recent:
            return last_changes(self._only_recent)
        unread = listed()
        most = self._most_new
        if most and len(unread) > most and len(last_changes(most + 1)) > most:
            raise TooFarBehind
        return unread

    def _differences(self, files: Sequence[_File], ids: Sequence[str]) -> Iterator[tuple[_File, str, Pair, Difference]]:
        from gitmemory.core.history.worker import Worker

        edits = blob_edits(self.store.repository, ids, [re.sub(r"[*?\[\\]", r"\\\g<0>", file.path) for file in files])
        steps = [
            (file, commit, Pair(blobs[0], blobs[-1], file.role, file.path))
            for file in files
            for commit, paths in edits.items()
            if (blobs := paths.get(file.path)) and blobs[-1]
        ]
        with Worker(self.store.objects) as worker:
            differ = worker.differ_for([pair for _, _, pair in steps])
            for file, commit, pair in steps:
                yield file, commit, pair, differ(pair)

    def _event(self, file: _File, commit: str, pair: Pair, difference: Difference) -> _Event:
        repository = self.store.repository
        creations = [] if pair.old else [each for each in commits_named(repository, [commit]) if each.parents]
        renamed = former_name(repository, creations[0].parents[0], commit, file.path) if creations else None
        buried = _post_mortems(placed.key[:2] for placed in difference.come)
        links = match_entries(_post_mortems(placed.key[:2] for placed in difference.gone), buried) if buried else []
        texts = [entry.text for entry in buried], [old.text for old, _, _ in links]
        return _Event(renamed, *texts, [*without_heir(difference.fates)])


class Earlier:
    """The history that these parents give to `after`, which is a commit or one in the making."""

    is_partial = False

    def __init__(self, archive: Archive, parents: Sequence[str], after: Snapshot) -> None:
        self._archive = archive
        self._parents = parents
        self._after = after

    def first_written(self, path: str, texts: Collection[str]) -> dict[str, int]:
        """For each of these texts that the file once had, return a number that says how early."""
        archive = self._archive
        names = self._with_former_names([_File(path, self._layout.reader_of(path).name)])
        found = {}
        for text in texts:
            writers = (commit for file in names for commit in archive.writers(file, text) if self._contains(commit))
            if depths := [archive.ancestry.depth(commit) for commit in writers]:
                found[text] = min(depths)
        return found

    def killed_ideas(self) -> list[str]:
        return [text for text in self.post_mortems if not marks_of(text).is_retraction]

    def retractions(self) -> list[str]:
        return [text for text in self.post_mortems if marks_of(text).is_retraction]

    @cached_property
    def post_mortems(self) -> list[str]:
        """The last wording of each killed idea and retraction, whether or not it is still in its file."""
        homes = [_File(home.path, home.role.name) for home in self._layout.homes if home.role.is_pruned]
        events = [
            (self._archive.ancestry.depth(commit), commit, file, event)
            for file, by_commit in self._with_former_names(homes).items()
            for commit, event in by_commit.items()
            if (event.buried or event.forgotten) and self._contains(commit)
        ]
        found: dict[str, None] = {}
        for *_, event in sorted(events):
            for text in [*event.reworded, *(text for text in found if wording(text) in event.forgotten)]:
                found.pop(text, None)
            found.update(dict.fromkeys(event.buried))
        return list(found)

    @cached_property
    def _layout(self) -> Layout:
        after = self._after
        if isinstance(after, Committed) and not isinstance(after, Staged):
            return Layout.of(after, self._archive.store.sound_config(after))
        return Layout.of(after, config_in(after))

    def _with_former_names(self, files: Collection[_File]) -> dict[_File, dict[str, _Event]]:
        """Return the events of these files, and of those that they were renamed from."""
        waiting = {*files, *(file._replace(path=old) for file in files if (old := self._renamed_now(file.path)))}
        found: dict[_File, dict[str, _Event]] = {}
        while waiting:
            found |= self._archive.events(sorted(waiting))
            former = {
                file._replace(path=event.renamed)
                for file in waiting
                for commit, event in found[file].items()
                if event.renamed and self._contains(commit)
            }
            waiting = former - found.keys()
        return found

    def _renamed_now(self, path: str) -> str | None:
        """Return the path that this very change renames to `path`, if it does."""
        store = self._archive.store
        after = self._after
        if not self._parents or not after.is_file(path) or store.at(self._parents[0]).is_file(path):
            return None
        is_committed = isinstance(after, Committed) and not isinstance(after, Staged)
        return former_name(store.repository, self._parents[0], after.commit if is_committed else None, path)

    def _contains(self, commit: str) -> bool:
        return any(self._archive.ancestry.reaches(parent, commit) for parent in self._parents)


def _post_mortems(placed: Iterable[tuple[str, tuple[str, ...]]]) -> list[Entry]:
    entries = (Entry(0, 0, text, "item", section) for text, section in placed)
    return [entry for entry in entries if entry.marks.is_killed]
