"""Generate repeatable random text for a memory file.

The seeded histories depend on the order in which random numbers are drawn here, so do not change that order.
"""

import itertools
import random
from dataclasses import dataclass
from datetime import date

from gitmemory.core.base import clock

_VOCABULARY_SIZE = 8000
_CONSONANTS = "bcdfghjlmnprstw"
_VOWELS = "aeiou"


@dataclass
class Entry:
    """One list item in a memory file, such as `- 2026-01-01 bala doke: 42 (source: miru)`."""

    day: date
    words: list[str]
    figure: int
    source: str

    def line(self):
        return f"- {self.day} {' '.join(self.words)}: {self.figure} (source: {self.source})\n"


class Writer:
    """A seeded generator of text in made-up words.

    As in a real language, the nth most common word is used 1/n times as often as the most common one.
    """

    def __init__(self, seed=7):
        self.random = random.Random(seed)
        syllables = [consonant + vowel for consonant, vowel in itertools.product(_CONSONANTS, _VOWELS)]

        self.words = []  # the most common first
        for rank in range(_VOCABULARY_SIZE):
            syllable_count = 2 + rank % 3
            self.words.append("".join(self.random.choices(syllables, k=syllable_count)))

        weights = [1 / (rank + 1) for rank in range(_VOCABULARY_SIZE)]
        self._cumulative_weights = list(itertools.accumulate(weights))

    def phrase(self, length):
        """Return a list of `length` random words."""
        return self.random.choices(self.words, cum_weights=self._cumulative_weights, k=length)

    def text(self, length):
        """Return `length` random words as one string."""
        return " ".join(self.phrase(length))

    def entry(self, day):
        """Return a random Entry with this date."""
        words = self.phrase(self.random.randint(6, 12))
        figure = self.random.randint(1, 999)
        return Entry(day, words, figure, source=self.text(1))

    def rotate_entry(self, repo):
        """Edit MEMORY.md as an agent would: add an entry at the top of the log, and remove the oldest."""
        path = repo / "MEMORY.md"
        head, _, log = path.read_text().partition("## Log\n")
        kept = "".join(log.splitlines(keepends=True)[:-1])
        added = self.entry(clock.today()).line()
        path.write_text(f"{head}## Log\n{added}{kept}")


def format_memory(lines):
    """Return the text of a memory file whose only section is a log with these lines."""
    return "# Memory\n\n## Log\n" + "".join(lines)
