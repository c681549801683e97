"""Find the entries and skills that may rely on a false belief, so that someone can review them.

A belief is a memory entry, followed through all its rewrites under one id. Another entry may rely on it if it repeats
or cites it, shares its evidence or one of its figures, or mentions the same rare name.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.names import is_evidence, is_skill_file
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.history.source import LineageSource
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.retraction import quotable_claim, restates
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

_PROPER_NAME = regex(
    r"\b[\w-]{2,60}[.@][a-z][\w.-]{0,80}[a-z]\b"  # an address: "example.com" or "ann@example.com"
    r"|\b\w{0,40}[a-z][A-Z]\w{1,40}"  # a capital inside a word: "PayPal"
    r"|(?<=[a-z,] )[A-Z][a-z]{3,40}\b"  # a capitalized word in mid-sentence: "Lyon" in "moved to Lyon"
)

# A name that exceeds both of these limits is part of the agent's everyday work, so sharing it means nothing.
_MAX_ENTRIES_WITH_RARE_NAME = 6
_MAX_SHARE_WITH_RARE_NAME = 0.05

_MIN_DISTINCTIVE_DIGITS = 3
_MAX_NOTES_SEARCHED = 30


@dataclass(frozen=True)
class Related:
    """An entry or a file that may need a review, with the reason in `why`. For a whole file, `id` is empty."""

    id: str
    path: str
    line: int
    text: str
    why: str


def find_dependents(
    store: Store,
    false_versions: Sequence[Version],
    known_reasons: Mapping[str, str],
    excluded: Collection[str] = (),
    since_step: int = 0,
) -> list[Related]:
    """Return the current entries and files that may rely on any of the false beliefs.

    `known_reasons` maps the ids and paths that the caller already suspects to the reason why. `excluded` lists ids and
    paths to leave out. An entry is also left out if its claim is older than `since_step`, a position in the history.
    """
    current_entries = _list_current_entries(store)
    rare_names = _find_rare_names(false_versions, [entry for entry, _ in current_entries])

    dependents = []
    for entry, version in current_entries:
        if version.belief_id in excluded or version.since_step < since_step:
            continue
        role = store.layout.role_of(version.file)
        if entry.marks.is_retraction or (role is TODO and entry.marks.task.status == "done"):
            continue

        reasons = []
        if role is not LEDGER and not entry.marks.is_killed:  # ledger rows and killed ideas make no claims
            reasons = [_describe_dependency(entry, false_version) for false_version in false_versions]
        reasons.append(_describe_shared_name(entry.text, rare_names))
        reasons.append(known_reasons.get(version.belief_id, ""))

        first_reason = next((reason for reason in reasons if reason), None)
        if first_reason:
            dependents.append(Related(version.belief_id, version.file, entry.line, entry.labelled_text, first_reason))

    files = _find_dependent_files(store, rare_names, known_reasons)
    return dependents + [file for file in files if file.path not in excluded]


def list_skill_files(store: Store) -> list[str]:
    return [
        path
        for path in store.current_snapshot.find_matching_files(store.root.path("**/SKILL.md"))
        if is_skill_file(path)
    ]


def _list_current_entries(store: Store) -> list[tuple[Entry, Version]]:
    """Return the entries of the memory's files and of the latest notes. The owner's directives are left out."""
    layout = store.layout
    tracing = BeliefHistory(store, store.current_snapshot)
    paths = [home.path for home in layout.files if home.role.is_searched and home.role is not DIRECTIVES]
    entries = _read_entries_with_versions(store, tracing.source(), paths)

    if tracing.notes:
        note_paths = [path for path in layout.note_paths(store.current_snapshot) if tracing.notes.is_note(path)]
        entries = entries + _read_entries_with_versions(store, tracing.notes, note_paths[-_MAX_NOTES_SEARCHED:])
    return entries


@retry_on_cache_error
def _read_entries_with_versions(
    store: Store, source: LineageSource, paths: Sequence[str]
) -> list[tuple[Entry, Version]]:
    documents = {path: store.read(path, store.layout.role_for_parsing(path)) for path in paths}
    with source.open_lineage() as lineage:
        return lineage.all_entries_with_versions(documents)


def _find_dependent_files(store: Store, rare_names: Collection[str], known_reasons: Mapping[str, str]) -> list[Related]:
    """Return the skills that mention one of the names, and the files that the caller already suspects."""
    suspected_files = [path for path in known_reasons if store.current_snapshot.is_file(path)]
    dependents = []
    for path in dict.fromkeys(list_skill_files(store) + suspected_files):
        mention = _find_first_mention(store, path, rare_names)
        if mention:
            dependents.append(mention)
        elif path in known_reasons:
            dependents.append(Related(id="", path=path, line=1, text="", why=known_reasons[path]))
    return dependents


def _find_first_mention(store: Store, path: str, names: Collection[str]) -> Related | None:
    text = decode_leniently(store.current_snapshot.read(path) or b"")
    for number, line in enumerate(text.split("\n"), 1):
        reason = _describe_shared_name(line, names)
        if reason:
            return Related(id="", path=path, line=number, text=line.strip(), why=reason)
    return None


def _find_rare_names(false_versions: Sequence[Version], entries: Sequence[Entry]) -> list[str]:
    """Return the proper names in the false beliefs that only a few of the entries mention."""
    names = []
    for version in false_versions:
        names += _PROPER_NAME.findall(quotable_claim(version.text))
    names = list(dict.fromkeys(names))

    mentions: Counter[str] = Counter()
    for entry in entries:
        mentions.update(name for name in names if name.lower() in _words_and_names(entry.text))

    limit = max(_MAX_ENTRIES_WITH_RARE_NAME, _MAX_SHARE_WITH_RARE_NAME * len(entries))
    return [name for name in names if mentions[name] <= limit]


def _describe_shared_name(text: str, names: Collection[str]) -> str:
    """Return a reason such as 'also names "Lyon"', or "" if the text mentions none of the names."""
    for name in names:
        if name.lower() in _words_and_names(text):
            return f'also names "{name}"'
    return ""


@lru_cache(maxsize=4096)
def _words_and_names(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    names = [name.lower() for name in _PROPER_NAME.findall(text)]
    return {*words, *names}


def _describe_dependency(entry: Entry, false_version: Version) -> str:
    """Return how the entry relies on the false belief, such as "cites it", or "" if it does not seem to."""
    if restates(quotable_claim(false_version.text), entry.text):
        return "repeats it"
    if false_version.belief_id in entry.text:
        return "cites it"

    false_reading = analyze(false_version.text)
    for citation in false_reading.marks.parsed_citations:
        if any(is_evidence(reference.name) and reference.name in entry.text for reference in citation.references):
            return "rests on the same evidence"

    entry_reading = analyze(entry.text)
    for figure in false_reading.marks.figures:
        numbers = analyze(figure.text).figures
        is_used = figure.text in entry_reading.claim and numbers <= entry_reading.figures
        # Sharing "$900" is enough by itself. Sharing "2" counts only if the two entries also share a word.
        is_distinctive = figure.is_money_or_percent or any(len(number) >= _MIN_DISTINCTIVE_DIGITS for number in numbers)
        if is_used and (is_distinctive or false_reading.words & entry_reading.words):
            return f'uses its figure "{figure.text}"'
    return ""
