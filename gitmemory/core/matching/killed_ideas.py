"""Find the killed ideas that a new entry or task is about. This does not say that it proposes them again."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import content_words, shorten

_MAX_IDEAS = 2  # for one entry
_MIN_SHARED_WORDS = 2
_MIN_SHARE_OF_IDEA_WORDS = 0.6
_MAX_WORDS_OF_NAMED_IDEA = 4  # in a longer idea, one name is only a detail
_MAX_SHORT_SENTENCE_WORDS = 4  # a sentence this short has only one subject
_MIN_ROOT_LETTERS = 6
_MAX_ENTRY_CHARS = 3000
_MAX_QUOTE_CHARS = 400

_SENTENCE_END = regex(r"[.;!?]\s|[。；\n]")
# "Reddit" in "Post on Reddit". At the start of a sentence or after a label, any word has a capital.
_NAME = regex(r"(?<=[\w,] )[A-Z][a-z]\w+")


def is_killed_idea(entry: Entry) -> bool:
    """Return whether an entry records an idea that was given up. A retraction has the same form, but is no idea."""
    return entry.marks.is_killed and not entry.marks.is_retraction


def describe_killed_idea(subject: str, text: str) -> str:
    """Return the line that shows a killed idea with its reason. `subject` names the new entry that is near it."""
    return f"{subject} is near an idea that was given up: {shorten(text, _MAX_QUOTE_CHARS)}"


class KilledIdeas:
    """A search among the killed ideas of a memory, given all its entries."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)
        self._words_by_idea = {
            entry: analyze(entry.marks.post_mortem.idea).words for entry in self._entries if is_killed_idea(entry)
        }

    def find_near(self, entry: Entry) -> list[Entry]:
        """Return the few killed ideas that one sentence of this entry is about, the closest first."""
        if not self._words_by_idea or entry.marks.is_killed or entry.marks.task.status == "done":
            return []
        sentences = _SENTENCE_END.split(analyze(entry.text).claim[:_MAX_ENTRY_CHARS])

        shares = {}
        for idea, idea_words in self._words_by_idea.items():
            share = max(self._measure(sentence, idea_words) for sentence in sentences)
            if share:
                shares[idea] = share
        return sorted(shares, key=lambda idea: -shares[idea])[:_MAX_IDEAS]

    def _measure(self, sentence: str, idea_words: frozenset[str]) -> float:
        """Return the share of the idea's words that a sentence has, or 0 if it may have them by chance."""
        words = analyze(sentence).words
        shared = {idea_word for idea_word in idea_words if any(_have_same_root(idea_word, word) for word in words)}
        if not shared:
            return 0

        share = len(shared) / len(idea_words)
        if len(shared) >= _MIN_SHARED_WORDS and share >= _MIN_SHARE_OF_IDEA_WORDS:
            return share
        if share == 1 and len(words) <= _MAX_SHORT_SENTENCE_WORDS:
            return share
        if len(idea_words) <= _MAX_WORDS_OF_NAMED_IDEA and (shared & _find_names(sentence)) - self._words_in_use:
            return share
        return 0

    @cached_property
    def _words_in_use(self) -> set[str]:
        """The words of the state and the facts. A name among them, such as the shop's, was not given up."""
        words: set[str] = set()
        for entry in self._entries:
            if entry.marks.broad_kind in ("state", "fact"):
                words |= analyze(entry.text).words
        return words


def _have_same_root(first: str, second: str) -> bool:
    """Return whether two stems are forms of one word, as "promot" and "promotion" or "subscrib" and "subscription"."""
    shorter_length = min(len(first), len(second))
    root_length = max(_MIN_ROOT_LETTERS, shorter_length - 1)
    return first[:root_length] == second[:root_length]


def _find_names(sentence: str) -> frozenset[str]:
    """Return the stems of the capitalized words inside a sentence, other than months and days of the week."""
    names = [name.lower() for name in _NAME.findall(sentence)]
    return content_words(" ".join(name for name in names if name not in dates.MONTHS and not name.endswith("day")))
