"""Find the beliefs that a user means by a few words, or by a line of a file.

A belief is an entry followed through its rewrites. A lineage is every version of every belief in some files.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs.queries import read_documents, require_file
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.history.database import Version
from gitmemory.core.history.source import LineageSource
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.store.preconditions import require_readable_history
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import content_words, is_unspaced, shorten, split_into_words

_MAX_MATCHES_IN_MESSAGE = 5


@dataclass(frozen=True)
class Match:
    """A belief that fits some words, with its latest text. `live` says whether it is still in its file."""

    id: str
    path: str
    text: str
    live: bool
    label: str
    section: tuple[str, ...]


class Ambiguous(UsageError):
    """Several beliefs fit the words that were to name one. `matches` has them all."""

    def __init__(self, words: str, matches: Sequence[Match]) -> None:
        self.matches = list(matches)
        examples = [
            f'{match.id} "{shorten(with_label(match.label, match.text))}"'
            for match in matches[:_MAX_MATCHES_IN_MESSAGE]
        ]
        super().__init__(f'"{words}" fits {len(matches)} beliefs; give more words, or an id: {", ".join(examples)}')


class Fit(IntEnum):
    """Where some words were found. A lower value is more likely to be what the user means."""

    LIVE_PHRASE = 0  # in a live entry, next to each other
    LIVE_WORDS = 1  # in a live entry, in any order and form
    LIVE_WITH_HEADINGS = 2  # in a live entry and the headings above it
    EARLIER_TEXT = 3  # in a removed entry, or in an earlier wording
    NOTE = 4


@retry_on_cache_error
def find_id_at_line(store: Store, path: str, line: int) -> str:
    """Return the id of the belief on a line of a file. Raise UsageError if there is none."""
    snapshot = store.current_snapshot
    file = require_file(store, snapshot, path, revision=None)
    document = read_documents(store, snapshot, [file])[file]
    with BeliefHistory(store, snapshot).source(file).open_lineage() as lineage:
        entries_and_versions = lineage.entries_with_versions(file, document)
    if not entries_and_versions:
        raise UsageError(f"{file} has no entries")

    for entry, version in entries_and_versions:
        if entry.line <= line <= entry.end_line:
            return version.belief_id
    nearest_line = min((entry.line for entry, _ in entries_and_versions), key=lambda start: abs(start - line))
    raise UsageError(f"there is no entry on line {line} of {file}; the nearest starts on line {nearest_line}")


@retry_on_cache_error
def find_by_words(store: Store, words: str, path: str | None) -> dict[Fit, list[Match]]:
    """Return the beliefs that fit the words best, in one file or in all, under how well they fit. Return {} if none."""
    if not split_into_words(words):
        return {}
    require_readable_history(store, store.current_snapshot, path)
    for fit, matches in _search(store, _Query(words), path):
        if matches:
            return {fit: matches}
    return {}


class _Query:
    """Some words to look for. Texts are compared once masked, so that no secret can be searched for."""

    def __init__(self, words: str) -> None:
        self._phrase = " ".join(split_into_words(words))
        self._stems = content_words(words)

    def is_phrase_in(self, text: str) -> bool:
        return self._has_phrase(text) and self._has_phrase(redact(text))

    def is_in(self, text: str) -> bool:
        return self._has_words(text) and self._has_words(redact(text))

    def _has_phrase(self, text: str) -> bool:
        words = " ".join(split_into_words(text))
        if is_unspaced(self._phrase[0]):
            return self._phrase in words
        return f" {self._phrase} " in f" {words} "

    def _has_words(self, text: str) -> bool:
        return self._stems <= content_words(text) if self._stems else self._has_phrase(text)


@retry_on_cache_error
def _read_live_versions(source: LineageSource) -> list[Version]:
    """Return the current version of each belief, newest first."""
    with source.open_lineage() as lineage:
        return sorted(lineage.live_versions(), reverse=True)


def _search(store: Store, query: _Query, path: str | None) -> Iterator[tuple[Fit, list[Match]]]:
    """Yield the matches of each kind, best first. A later kind takes longer, and is looked for only if asked for."""
    history = BeliefHistory(store, store.current_snapshot)
    source = history.source(path)
    hidden_paths = set() if path else store.layout.unsearched_paths()

    if source is not history.notes:
        live = [
            _to_match(version, is_live=True)
            for version in _read_live_versions(source)
            if version.file not in hidden_paths and path in (None, version.file)
        ]
        yield Fit.LIVE_PHRASE, [match for match in live if query.is_phrase_in(with_label(match.label, match.text))]
        yield Fit.LIVE_WORDS, [match for match in live if query.is_in(with_label(match.label, match.text))]
        yield Fit.LIVE_WITH_HEADINGS, [match for match in live if query.is_in("\n".join([*match.section, match.text]))]

        earlier = _search_history(source, query.is_in, path)
        yield Fit.EARLIER_TEXT, [match for match in earlier if match.path not in hidden_paths]

    if history.notes and (source is history.notes or not path):
        yield Fit.NOTE, _search_history(history.notes, query.is_in, path)


@retry_on_cache_error
def _search_history(source: LineageSource, is_match: Callable[[str], bool], path: str | None) -> list[Match]:
    """Return the beliefs whose text ever matched, the latest first."""
    with source.open_lineage() as lineage:
        last_by_id = {version.belief_id: version for version in lineage.versions_of_matching_beliefs(is_match, path)}
        matches = []
        for last_version in sorted(last_by_id.values(), reverse=True):
            live_version = lineage.live_version(last_version.belief_id)
            matches.append(_to_match(live_version or last_version, is_live=bool(live_version)))
    return matches


def _to_match(version: Version, is_live: bool) -> Match:
    return Match(version.belief_id, version.file, version.text, is_live, version.label, version.headings)
