"""Guess which entries and skills rely on a false belief, although nothing links them to it.

A guess shares a distinctive name or figure with the belief, in its claim and not just in its source. What is
distinctive depends on the memory: a name that many entries use, or that the agent also writes in lower case, is an
everyday word. `consequences.py` has the entries that are really linked.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, cast

from gitmemory.agent.memory.causes.links import EntryState, Linked, LinkKind
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.history.source import LineageSource
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.retraction import find_reconfirmed_id, quotable_claim
from gitmemory.core.store.store import Store
from gitmemory.core.text.dates import MONTHS
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.weekdays import WEEKDAYS

_PROPER_NAME = regex(
    r"\b[\w-]{2,60}[.@][a-z][\w.-]{0,80}[a-z]\b"  # an address: "example.com" or "ann@example.com"
    r"|\b\w{0,40}[a-z][A-Z]\w{1,40}"  # a capital inside a word: "PayPal"
    r"|(?<=[a-z,] )[A-Z][a-z]{3,40}\b"  # a capitalized word in mid-sentence: "Lyon" in "moved to Lyon"
)
_WORD = regex(r"\w+")
# "discover", but not the "acme" in "acme.com", "shops/acme" or "acme-prices"
_LOWER_CASE_WORD = regex(r"(?<![\w./@`-])[a-z]+(?![\w/@`-]|\.\w)")

# A name or figure that exceeds both limits of either pair is part of the agent's everyday work, so sharing it means
# nothing. Each pair is a number of entries, and a share of them all.
_MENTION_LIMITS = ((2, 0.15), (6, 0.05))
_MAX_OLDER_MENTIONS = 2  # the same goes for one that more entries had before the false belief was written

_MIN_DISTINCTIVE_DIGITS = 3
_MAX_NOTES_SEARCHED = 30


@dataclass(frozen=True)
class Related:
    """An entry or a file that may need a review, with the reason in `why`. For a whole file, `id` is empty.

    Attributes:
        depth: How many links lead from the false belief to this entry, or 0 if none does.
        link: The last of those links: declared, answer, note or quote.
        parent: The id of the entry at the other end of that link.
        live: False for an entry that is gone, a task that is done, a retired directive and a reversed ledger row.
        guess: Whether it only shares a name or a figure with the false belief.
        help: What to do about a live entry that rests on the false belief.
        entry_kind: For a linked entry: memory entry, task, ledger row, directive or note.
        state: "live", or else why it is not. This, `label` and `inferred` are as in `Linked`.
    """

    id: str
    path: str
    line: int
    text: str
    why: str
    depth: int = 0
    link: str = ""
    parent: str = ""
    live: bool = True
    guess: bool = False
    help: str = ""
    entry_kind: str = ""
    state: EntryState = "live"
    label: str = ""
    inferred: bool = False

    def as_linked(self) -> Linked:
        """Return an entry that is no guess in the form in which `why` has it."""
        return Linked(
            id=self.id,
            path=self.path,
            text=self.text,
            live=self.live,
            depth=self.depth,
            link=cast("LinkKind", self.link),
            parent=self.parent,
            state=self.state,
            line=self.line,
            label=self.label,
            inferred=self.inferred,
        )


class _Clue(NamedTuple):
    """A name or a figure in a false belief."""

    text: str
    is_figure: bool

    def is_in(self, text: str) -> bool:
        if not self.is_figure:
            return self.text.lower() in _words_and_names(text)
        if self.text not in text:
            return False
        analysis = analyze(text)
        return self.text in analysis.claim and analyze(self.text).figures <= analysis.figures  # "$15" is not in "$150"

    @property
    def reason(self) -> str:
        return f'also has the figure "{self.text}"' if self.is_figure else f'also names "{self.text}"'


def guess_dependents(
    store: Store, false_versions: Sequence[Version], excluded: Collection[str], since_step: int = 0
) -> list[Related]:
    """Return the current entries and skills that share a distinctive name or figure with any of the false beliefs.

    `excluded` lists ids and paths to leave out. An entry is also left out if its claim is older than `since_step`, a
    position in the history.
    """
    entries = [
        (entry, version)
        for entry, version in _list_current_entries(store)
        if not entry.marks.is_retraction and not find_reconfirmed_id(entry)  # these only quote other entries
    ]
    clues = _find_distinctive_clues(false_versions, entries)
    names = [clue for clue in clues if not clue.is_figure]
    sources = {row.entry.line: row.source for row in read_book(store.read_primary(LEDGER)).transactions}

    guesses = []
    for entry, version in entries:
        if version.belief_id in excluded or version.since_step < since_step:
            continue
        role = store.layout.role_of(version.file)
        if role is TODO and entry.marks.task.status == "done":
            continue
        if role is LEDGER:  # a row's amount is what was really paid, and was not taken from a belief
            reason = _describe_first_clue(entry.marks.claim.replace(sources.get(entry.line, ""), ""), names)
        else:
            reason = _describe_first_clue(entry.marks.claim, clues)
        if reason:
            text = entry.labelled_text
            guesses.append(Related(version.belief_id, version.file, entry.line, text, reason, guess=True))

    for path in list_skill_files(store):
        if path not in excluded and (mention := _find_first_mention(store, path, clues)):
            guesses.append(mention)
    return guesses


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


def _find_first_mention(store: Store, path: str, clues: Sequence[_Clue]) -> Related | None:
    text = decode_leniently(store.current_snapshot.read(path) or b"")
    for number, line in enumerate(text.split("\n"), 1):
        reason = _describe_first_clue(line, clues)
        if reason:
            return Related(id="", path=path, line=number, text=line.strip(), why=reason, guess=True)
    return None


def _describe_first_clue(text: str, clues: Sequence[_Clue]) -> str:
    """Return a reason such as 'also names "Lyon"', or "" if the text has none of the clues."""
    return next((clue.reason for clue in clues if clue.is_in(text)), "")


def _find_distinctive_clues(false_versions: Sequence[Version], entries: Sequence[tuple[Entry, Version]]) -> list[_Clue]:
    """Return the names and figures of the false beliefs that are rare among these entries."""
    all_text = "\n".join(entry.text for entry, _ in entries)
    known_names = set(_PROPER_NAME.findall(all_text))
    everyday_words = {*MONTHS, *WEEKDAYS, *_LOWER_CASE_WORD.findall(all_text)}

    clues = []
    for version in false_versions:
        claim = quotable_claim(version.text)
        # A capital at the start of a sentence shows a name only if the word has one in mid-sentence elsewhere.
        names = _PROPER_NAME.findall(claim) + [word for word in _WORD.findall(claim) if word in known_names]
        clues += [_Clue(name, is_figure=False) for name in names if name.lower() not in everyday_words]
        clues += [_Clue(figure, is_figure=True) for figure in _find_telling_figures(version.text)]

    false_ids = {version.belief_id for version in false_versions}
    others = [version for _, version in entries if version.belief_id not in false_ids]
    first_step = min(version.since_step for version in false_versions)
    limit = min(max(count, share * len(entries)) for count, share in _MENTION_LIMITS)

    def is_rare(clue: _Clue) -> bool:
        mentions = [version for version in others if clue.is_in(version.text)]
        older_mentions = [version for version in mentions if version.since_step < first_step]
        return len(mentions) <= limit and len(older_mentions) <= _MAX_OLDER_MENTIONS

    return [clue for clue in dict.fromkeys(clues) if is_rare(clue)]


def _find_telling_figures(text: str) -> list[str]:
    """Return the figures that are unlikely to recur by chance, such as "$15", "8%" and "1,200", but not "2"."""
    figures = []
    for figure in analyze(text).marks.figures:
        is_long = any(len(number) >= _MIN_DISTINCTIVE_DIGITS for number in analyze(figure.text).figures)
        if figure.is_money_or_percent or is_long:
            figures.append(figure.text)
    return figures


@lru_cache(maxsize=4096)
def _words_and_names(text: str) -> set[str]:
    return {word.lower() for word in (*_WORD.findall(text), *_PROPER_NAME.findall(text))}
