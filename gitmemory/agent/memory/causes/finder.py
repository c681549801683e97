"""Find the direct links of one claim, of all four kinds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from gitmemory.agent.memory.causes.answers import find_answers
from gitmemory.agent.memory.causes.claims import Claim
from gitmemory.agent.memory.causes.history import History
from gitmemory.agent.memory.causes.links import LinkKind
from gitmemory.agent.memory.causes.quotes import QuoteIndex, can_have_causes
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.text.words import content_words

# A belief is looked up in the notes only if it shares this much with the note's entry that is being followed.
_MIN_SHARE_OF_PROMOTED_WORDS = 0.3


class Link(NamedTuple):
    """The claim `effect` rests on the claim `cause`."""

    cause: Claim
    effect: Claim
    kind: LinkKind
    step: int  # when the link was made
    is_inferred: bool = False


class LinkFinder:
    """Finds links on demand. Use it within `history.notes.reading()`."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._claims = history.claims
        self._notes = history.notes
        self.declared_causes_of = cache(self._find_declared_causes)
        self._source_note_of = cache(self._find_source_note)
        self._quoting_notes_of = cache(self._find_quoting_notes)
        self._linked_note_ids: set[str] | None = None  # None until `survey_notes` is called
        self._causes: dict[Claim, list[Link]] = {}
        self._effects: dict[Claim, list[Link]] = {}

    def causes_of(self, claim: Claim) -> list[Link]:
        """Return the links to what a claim rests on, the most certain kind first."""
        if claim not in self._causes:
            links = list(self.declared_causes_of(claim))
            links += [link for link in self._answers if link.effect is claim]
            links += self._find_source_notes(claim)
            links += self._find_quoted(claim)
            self._causes[claim] = links
        return self._causes[claim]

    def effects_of(self, claim: Claim) -> list[Link]:
        """Return the links from what rests on a claim, the most certain kind first."""
        if claim not in self._effects:
            links = self._declared_by_cause.get(claim, []) + self._find_citing_notes(claim)
            links += [link for link in self._answers if link.cause is claim]
            if self._history.is_note(claim.last):
                links += self._find_promoted(claim)
            else:
                links += self._find_quoting(claim)
            self._effects[claim] = links
        return self._effects[claim]

    def survey_notes(self) -> None:
        """Find all the notes' entries that were promoted or that quote a belief, so that the others can be skipped.

        This changes no answer. It saves time if most claims will be asked about, since few notes have such a link.
        """
        note_ids: set[str] = set()
        for version in self._history.versions if self._notes.exist else ():
            note_ids.update(link.cause.id for link in self._source_note_of(version))
            if self._quotes.is_indexed(version):
                note_ids.update(note.belief_id for note in self._quoting_notes_of(version))
        self._linked_note_ids = note_ids

    def _is_unlinked_note(self, belief_id: str) -> bool:
        return self._linked_note_ids is not None and belief_id not in self._linked_note_ids

    # Declared links

    def _find_declared_causes(self, claim: Claim) -> list[Link]:
        first_steps: dict[str, int] = {}
        for version in sorted(claim.all_versions):
            if not version.is_end:
                for cited_id in self._history.find_causes(version):
                    first_steps.setdefault(cited_id, version.step)

        links = []
        for cited_id, step in first_steps.items():
            for belief_id in self._history.resolve(cited_id):
                # An entry that cites its own id means the value that it replaces.
                cause = self._claims.at_step(belief_id, step - 1 if belief_id == claim.id else step)
                if cause is not claim:
                    links.append(Link(cause, claim, "declared", step))
        return links

    @cached_property
    def _declared_by_cause(self) -> dict[Claim, list[Link]]:
        links = defaultdict(list)
        for claim in self._claims_of(self._history.marked):
            for link in self.declared_causes_of(claim):
                links[link.cause].append(link)
        return links

    def _find_citing_notes(self, claim: Claim) -> list[Link]:
        if not self._notes.exist:
            return []
        names = {version.alias for version in claim.all_versions}
        for belief_id in {version.belief_id for version in claim.all_versions}:
            names |= self._history.names_of(belief_id)

        links = []
        for citing in self._notes.find_citing(names):
            for effect in self._claims.of_belief(citing.belief_id):
                links += [link for link in self.declared_causes_of(effect) if link.cause is claim]
        return links

    # Answers

    @cached_property
    def _answers(self) -> list[Link]:
        directives = self._history.versions_with_role(DIRECTIVES)
        pairs = find_answers(directives, self._history.versions_with_role(TODO))
        return [self._link(question, answer, "answer") for answer, question in pairs]

    # Promotions

    def _find_source_notes(self, claim: Claim) -> list[Link]:
        if self._history.is_note(claim.last) or not self._notes.exist:
            return []
        return [link for version in claim.all_versions for link in self._source_note_of(version)]

    def _find_source_note(self, version: Version) -> list[Link]:
        role = self._history.role_of(version.file)
        if version.event != "added" or not version.step:
            return []
        if isinstance(role, AppendOnly) or not can_have_causes(version, role):
            return []
        origin = self._notes.find_origin(self._history.first_wording(version))
        if not origin:
            return []
        note, is_inferred = origin
        return [self._link(note, version, "note")._replace(is_inferred=is_inferred)]

    def _find_promoted(self, note: Claim) -> list[Link]:
        if self._is_unlinked_note(note.id):
            return []
        note_words = content_words(" ".join(version.section + version.text for version in note.versions))
        # A belief may sum up the whole nested list that the entry is in, and so have few of the entry's own words.
        is_in_list = any(
            BulletLabel.stored_prefix in version.section or "\n" in version.text for version in note.versions
        )
        min_share = 0 if is_in_list else _MIN_SHARE_OF_PROMOTED_WORDS

        shared_counts: Counter[int] = Counter()
        for word in note_words:
            shared_counts.update(self._additions_by_word.get(word, ()))

        links = []
        first_step = note.first_step
        for index in sorted(shared_counts):
            version, word_count = self._additions[index]
            if version.step > first_step and shared_counts[index] > min_share * word_count:
                links += [link for link in self._source_note_of(version) if link.cause is note]
        return links

    @cached_property
    def _additions(self) -> list[tuple[Version, int]]:
        """The first version of each belief outside the notes, with its number of words."""
        return [(version, len(version.words.split())) for version in self._history.versions if version.event == "added"]

    @cached_property
    def _additions_by_word(self) -> dict[str, list[int]]:
        """The indexes in `_additions` of the versions that have each word."""
        indexes = defaultdict(list)
        for index, (version, _) in enumerate(self._additions):
            for word in set(version.words.split()):
                indexes[word].append(index)
        return indexes

    # Quotes

    @cached_property
    def _quotes(self) -> QuoteIndex:
        return QuoteIndex(self._history.versions, self._claims, self._history.role_of)

    def _find_quoting(self, claim: Claim) -> list[Link]:
        links = []
        for source in claim.all_versions:
            if self._quotes.is_indexed(source):
                quoters = self._quotes.find_quoters(source) + self._quoting_notes_of(source)
                links += [self._link(source, quoter, "quote") for quoter in quoters]
        return [link for link in links if link.effect is not claim]

    def _find_quoting_notes(self, source: Version) -> list[Version]:
        words = self._quotes.words_to_quote(source)
        if not words or not self._notes.exist:
            return []
        return [note for note in self._notes.find_with_words(source, words) if self._quotes.quotes(note, source)]

    def _find_quoted(self, claim: Claim) -> list[Link]:
        links = []
        for version in claim.all_versions:
            if not self._history.is_note(version):
                sources = self._quotes.find_sources(version)
            elif self._is_unlinked_note(version.belief_id):
                continue
            else:
                candidates = self._quotes.find_possible_sources(analyze(version.text).words)
                sources = [source for source in candidates if version in self._quoting_notes_of(source)]
            links += [self._link(source, version, "quote") for source in sources]
        return [link for link in links if link.cause is not claim]

    def _link(self, cause: Version, effect: Version, kind: LinkKind) -> Link:
        return Link(self._claims.of_version(cause), self._claims.of_version(effect), kind, effect.step)

    def _claims_of(self, versions: Iterable[Version]) -> list[Claim]:
        return list(dict.fromkeys(self._claims.of_version(version) for version in versions))
