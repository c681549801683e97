"""The live entries and skills that may rest on beliefs which were false."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.names import is_evidence, is_skill_file
from gitmemory.core.beliefs.tracing import Tracing
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.history.source import Source
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.retraction import gist, restates
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

# An address, a word with a capital inside it, or one with a capital that opens no sentence.
_NAME = regex(r"\b[\w-]{2,60}[.@][a-z][\w.-]{0,80}[a-z]\b|\b\w{0,40}[a-z][A-Z]\w{1,40}|(?<=[a-z,] )[A-Z][a-z]{3,40}\b")
_FEW, _RARE = 6, 0.05  # a name that more entries have, by number and by share, is the agent's everyday business
_RECENT_NOTES = 30


@dataclass(frozen=True)
class Related:
    """A live entry that may be false too, or a whole file, which has no `id`. `why` says how it hangs together."""

    id: str
    path: str
    line: int
    text: str
    why: str


def dependents(
    store: Store, false: Sequence[Version], known: Mapping[str, str], but: Collection[str] = (), start: int = 0
) -> list[Related]:
    """`known` has the ties that the caller found, and `but` what it leaves out; each by an id or a path.

    Entries that have said the same since before the step `start` are left out too.
    """
    live = _live(store)
    names = _rare_names(false, [entry for entry, _ in live])
    related = []
    for entry, version in live:
        role = store.layout.role_of(version.file)
        is_left_out = version.belief in but or version.since < start
        if is_left_out or entry.marks.is_retraction or (role is TODO and entry.marks.task.status == "done"):
            continue
        is_claim = role is not LEDGER and not entry.marks.is_killed
        ties = [*(_tie(each, entry) for each in false if is_claim), _naming(entry.text, names)]
        if why := next(filter(None, ties), "") or known.get(version.belief, ""):
            related.append(Related(version.belief, version.file, entry.line, entry.labelled_text, why))
    return related + [each for each in _files(store, names, known) if each.path not in but]


def skill_files(store: Store) -> list[str]:
    return [*filter(is_skill_file, store.current.matching(store.root.path("**/SKILL.md")))]


def _live(store: Store) -> list[tuple[Entry, Version]]:
    layout, tracing = store.layout, Tracing(store, store.current)

    @retry_on_cache_error
    def placed(source: Source, paths: Sequence[str]) -> list[tuple[Entry, Version]]:
        documents = {path: store.read(path, layout.reader_of(path)) for path in paths}
        with source.open_lineage() as lineage:
            return lineage.placed_in(documents)

    homes = [home.path for home in layout.homes if home.role.is_searched and home.role is not DIRECTIVES]
    notes = [*filter(tracing.notes.is_note, layout.notes(store.current))][-_RECENT_NOTES:] if tracing.notes else []
    return placed(tracing.source(), homes) + (placed(tracing.notes, notes) if tracing.notes else [])


def _files(store: Store, names: Collection[str], known: Mapping[str, str]) -> Iterator[Related]:
    for path in dict.fromkeys([*skill_files(store), *filter(store.current.is_file, known)]):
        lines = decode_old(store.current.read(path) or b"").split("\n")
        at = next((at for at, line in enumerate(lines) if _naming(line, names)), None)
        if at is not None:
            yield Related("", path, at + 1, lines[at].strip(), _naming(lines[at], names))
        elif path in known:
            yield Related("", path, 1, "", known[path])


def _rare_names(false: Sequence[Version], live: Sequence[Entry]) -> list[str]:
    names = dict.fromkeys(name for each in false for name in _NAME.findall(gist(each.text)))
    holders = Counter(name for entry in live for name in names if name.lower() in _words(entry.text))
    return [name for name in names if holders[name] <= max(_FEW, _RARE * len(live))]


def _naming(text: str, names: Collection[str]) -> str:
    return next((f'also names "{name}"' for name in names if name.lower() in _words(text)), "")


@lru_cache(maxsize=4096)
def _words(text: str) -> set[str]:
    return {*re.findall(r"\w+", text.lower()), *map(str.lower, _NAME.findall(text))}


def _tie(false: Version, entry: Entry) -> str:
    """How an entry hangs on the false belief, or ""."""
    was, now = read(false.text), read(entry.text)
    if restates(gist(false.text), entry.text):
        return "repeats it"
    if false.belief in entry.text:
        return "cites it"
    names = (reference.name for citation in was.marks.explicit_sources for reference in citation.references)
    if any(is_evidence(name) and name in entry.text for name in names):
        return "rests on the same evidence"
    for figure in was.marks.figures:
        digits = read(figure.text).figures
        is_telling = figure.is_certain or any(len(number) > 2 for number in digits)  # "$900" is, and "2" is not
        is_used = figure.text in now.claim and digits <= now.figures
        if is_used and (is_telling or was.words & now.words):
            return f'uses its figure "{figure.text}"'
    return ""
