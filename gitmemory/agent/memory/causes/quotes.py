"""Find the entries that quote an earlier entry nearly word for word.

The *source* is the entry that is quoted. Entries also resemble each other because they follow one template, as the
lines of a log do. Those are *siblings*, and neither rests on the other. It is better to miss a quote than to
make one up.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, pairwise

from gitmemory.agent.memory.causes.claims import Claims
from gitmemory.core.formats.directive_phrases import is_retirement, strip_agent_quote
from gitmemory.core.formats.directives import DIRECTIVES, directive_body
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.kinds import kind_named_by_key
from gitmemory.core.markdown.tasks import without_status
from gitmemory.core.matching.analysis import NUMBER_FORMATTING, AnalyzedText, analyze
from gitmemory.core.matching.retraction import find_reconfirmed_id, restates
from gitmemory.core.text import tags
from gitmemory.core.text.words import STOP_WORDS, content_words, is_unspaced, stem

MAX_QUOTING_ENTRIES = 12  # words that more entries share are a formula, and say nothing of where one came from

_MIN_WORDS = 4  # of a source; fewer occur together by chance
_MIN_TERMS = 5  # the same, for its words and figures together
_WORDS_PER_MISSING_WORD = 5  # a quote may leave out one word in five
_MAX_MISSING_WORDS = 3
_MIN_SHARE_IN_ORDER = 0.7  # of the source's terms
_MAX_INSERTED_TERMS = 2  # in one place
_MIN_TEMPLATE_USES = 3  # so many entries with the same words, whatever their figures, follow a template
_OPENING_TERMS = 2
_MIN_OWN_WORDS = 3  # that an entry must add to a quote, where nothing else tells it from a copy


def is_bookkeeping(version: Version) -> bool:
    """Return whether an entry only records that another was retracted or reconfirmed, and so rests on nothing."""
    if tags.BELIEF not in version.text and "etracted" not in version.text:  # faster than parsing it
        return False
    return version.as_entry.marks.is_retraction or bool(find_reconfirmed_id(version.as_entry))


def can_have_causes(version: Version, role: Role | None) -> bool:
    """Return False for bookkeeping, and for the charter, which is the owner's and may show a mark as an example."""
    return not (role and role.belongs_to_owner) and not is_bookkeeping(version)


def own_text(version: Version, role: Role | None) -> str:
    """Return what an entry's author said, without a task's status or the agent's words in a directive."""
    if role is TODO:
        return without_status(version.text, ()).removeprefix("Question: ")
    if role is DIRECTIVES:
        body = directive_body(version.text)
        return "" if is_retirement(body) else strip_agent_quote(body)
    return version.text


def max_missing_words(words: Collection[str]) -> int:
    """Return how many of a source's words a quote may leave out."""
    return min(_MAX_MISSING_WORDS, len(words) // _WORDS_PER_MISSING_WORD)


def is_quote(source_text: str, text: str) -> bool:
    """Return whether a text contains what the source claims, nearly word for word."""
    claim = _without_kind(source_text)
    source = analyze(claim)
    other = analyze(text)
    if len(source.words) < _MIN_WORDS or len(source.terms) < _MIN_TERMS:
        return False
    if _count_written_words(source) < _MIN_WORDS or len(source.words - other.words) > max_missing_words(source.words):
        return False
    if not _has_terms_in_order(_terms_in_order(source), _terms_in_order(other)):
        return False
    return not _has_other_dates(source, other) and restates(claim, text)


def _count_written_words(text: AnalyzedText) -> int:
    """Count the words between spaces, so that a name such as "task-execution-log.json" is one. Skip stop words."""
    if any(is_unspaced(character) for character in text.claim):
        return len(text.words)
    return sum(1 for word in text.claim.split() if content_words(word))


def _without_kind(text: str) -> str:
    """Return the text without a prefix such as "Lesson:", which a quote would leave out."""
    key = analyze(text).marks.key
    if kind_named_by_key(key):
        before, _, after = text.partition(key)
        return before + after.lstrip("*_:： ")
    return text


@lru_cache(maxsize=4096)
def _terms_in_order(text: AnalyzedText) -> list[str]:
    return [NUMBER_FORMATTING.sub("", stem(token)) for token in text.tokens if token not in STOP_WORDS]


def _has_terms_in_order(source: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether most of the source's terms follow each other in the other text, and none has been exchanged."""
    if source[0] not in other:
        return False  # the first word is usually the subject
    from difflib import SequenceMatcher  # imported late, since few texts get this far

    runs = SequenceMatcher(None, source, other, autojunk=False).get_matching_blocks()[:-1]

    longest = length = runs[0].size
    for before, run in pairwise(runs):
        skipped = source[before.a + before.size : run.a]
        inserted = other[before.b + before.size : run.b]
        if inserted and not set(skipped) <= set(other):
            return False
        if len(inserted) > _MAX_INSERTED_TERMS:
            length = 0
        length += run.size
        longest = max(longest, length)
    return longest >= _MIN_SHARE_IN_ORDER * len(source)


def _has_other_dates(source: AnalyzedText, other: AnalyzedText) -> bool:
    """Return whether the texts speak of different days. The date that an entry starts with does not count."""
    source_days = _days_mentioned(source)
    other_days = _days_mentioned(other)
    return bool(source_days - other_days and other_days - source_days)


def _days_mentioned(text: AnalyzedText) -> set[str]:
    claim = text.marks.claim
    mentions = [mention for mention in text.dates if not claim.lstrip("[(*_ ").startswith(mention.text)]
    return {str(mention.value or mention.text) for mention in mentions}


class QuoteIndex:
    """Finds quotes by their rarest words, so that few pairs of entries are compared."""

    def __init__(self, history: Iterable[Version], claims: Claims, role_of: Callable[[str], Role | None]) -> None:
        self._claims = claims
        self._role_of = role_of
        self._quoters: dict[Version, list[Version]] = {}

        first_versions: dict[tuple[str, str, int], Version] = {}
        for version in history:
            if not version.is_end:
                first_versions.setdefault((version.belief_id, version.words, version.fingerprint), version)
        self._versions = list(first_versions.values())
        self._positions = {version: position for position, version in enumerate(self._versions)}
        self._words = [frozenset(version.words.split()) for version in self._versions]
        self._uses = Counter(words for _, words in {(version.belief_id, version.words) for version in self._versions})
        self._positions_by_word: dict[str, set[int]] = defaultdict(set)
        for position, words in enumerate(self._words):
            for word in words:
                self._positions_by_word[word].add(position)
        self._word_counts = Counter({word: len(positions) for word, positions in self._positions_by_word.items()})

    def find_quoters(self, source: Version) -> list[Version]:
        """Return the versions of other beliefs that quote this version."""
        if source not in self._quoters:
            candidates = self._find_candidates(source)
            earlier_ids = {version.belief_id for version in candidates if version.step < source.step}
            later = [version for version in candidates if version.belief_id not in earlier_ids]
            self._quoters[source] = [version for version in later if self.quotes(version, source)]
        return self._quoters[source]

    def find_sources(self, version: Version) -> list[Version]:
        """Return the versions of other beliefs that this version quotes."""
        if not self.is_indexed(version):
            return []
        candidates = self.find_possible_sources(self._words[self._positions[version]])
        others = [source for source in candidates if source.belief_id != version.belief_id]
        return [source for source in others if version in self.find_quoters(source)]

    def find_possible_sources(self, words: Collection[str]) -> list[Version]:
        """Return the versions that a text with these words may quote."""
        postings = [self._sources_by_rare_word[word] for word in words if word in self._sources_by_rare_word]
        positions = _find_in_two(postings)

        sources = []
        for position in sorted(positions):
            source_words = self._source_words[position]
            if len(source_words.difference(words)) <= max_missing_words(source_words):
                sources.append(self._versions[position])
        return sources

    def is_indexed(self, version: Version) -> bool:
        """Return whether this is the first version of its belief with these words. Only those count as sources."""
        return version in self._positions

    def words_to_quote(self, source: Version) -> frozenset[str]:
        """Return the words that a quote of an indexed version would have, or none if it is too short or a template."""
        if self._uses[source.words] >= _MIN_TEMPLATE_USES:
            return frozenset()
        words = self._words[self._positions[source]]
        role = self._role_of(source.file)
        if role is DIRECTIVES or (role is TODO and "(" in source.text):
            words &= content_words(own_text(source, role))
        return words if len(words) >= _MIN_WORDS else frozenset()

    def quotes(self, version: Version, source: Version) -> bool:
        """Return whether a version quotes the source, going by their texts and by when each was written."""
        ended_at = self._claims.of_version(source).ended_at
        if version.step < source.step or (ended_at is not None and ended_at < version.step):
            return False  # what quotes an entry that is gone reports on it, and does not rely on it
        role = self._role_of(version.file)
        if not can_have_causes(version, role) or is_bookkeeping(source):
            return False

        source_role = self._role_of(source.file)
        text = own_text(version, role)
        source_text = own_text(source, source_role)
        if not is_quote(source_text, text):
            return False

        analysis = analyze(text)
        source_analysis = analyze(source_text)
        adds_words = len(analysis.words - source_analysis.words) >= _MIN_OWN_WORDS
        if version.step == source.step:
            # Within one commit, the direction is plain only where a task, an order or a decision takes up a belief.
            is_decision = version.as_entry.marks.kind == "decision" != source.as_entry.marks.kind
            return source_role is MEMORY and (role in (TODO, DIRECTIVES) or (is_decision and adds_words))
        if role is not source_role:
            return True

        opening = _terms_in_order(analysis)[:_OPENING_TERMS]
        is_sibling = opening == _terms_in_order(source_analysis)[:_OPENING_TERMS]
        if is_sibling and version.as_entry.marks.kind == source.as_entry.marks.kind:
            return False
        return role in (MEMORY, TODO, DIRECTIVES) and adds_words

    @cached_property
    def _source_words(self) -> list[frozenset[str]]:
        return [self.words_to_quote(version) for version in self._versions]

    @cached_property
    def _sources_by_rare_word(self) -> dict[str, set[int]]:
        positions = defaultdict(set)
        for position, words in enumerate(self._source_words):
            for word in self._rarest_words(words):
                positions[word].add(position)
        return positions

    def _rarest_words(self, words: frozenset[str]) -> list[str]:
        """Return so many of a source's rarest words that every quote has at least two of them."""
        return sorted(words, key=self._word_counts.__getitem__)[: max_missing_words(words) + 2]

    def _find_candidates(self, source: Version) -> list[Version]:
        """Return the versions of other beliefs that have nearly all of the source's words."""
        words = self._source_words[self._positions[source]]
        max_missing = max_missing_words(words)

        candidates = set()
        ids = set()
        rare_words = self._rarest_words(words)
        for position in self._iter_with_two_of(rare_words):
            version = self._versions[position]
            if version.belief_id == source.belief_id or len(words - self._words[position]) > max_missing:
                continue
            candidates.add(version)
            ids.add(version.belief_id)
            if len(ids) > MAX_QUOTING_ENTRIES:
                self._forget_source(source, rare_words)
                return []
        return sorted(candidates)

    def _iter_with_two_of(self, words: Sequence[str]) -> Iterator[int]:
        """Yield the position of each version that has two of these words, perhaps several times."""
        for rarer, other in combinations(words, 2):
            yield from filter(self._positions_by_word[other].__contains__, self._positions_by_word[rarer])

    def _forget_source(self, source: Version, rare_words: Iterable[str]) -> None:
        """Stop offering a formula as a possible source, or each of its uses would be compared with all the others."""
        for word in rare_words:
            self._sources_by_rare_word[word].discard(self._positions[source])


def _find_in_two(sets: Iterable[set[int]]) -> set[int]:
    """Return the numbers that are in at least two of the sets."""
    in_one: set[int] = set()
    in_two: set[int] = set()
    for numbers in sets:
        in_two |= in_one & numbers
        in_one |= numbers
    return in_two
