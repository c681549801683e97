"""Seeded text for a memory. The order of the draws is part of every seeded history, so keep it."""

import itertools
import random
from dataclasses import dataclass
from datetime import date

from gitmemory.core.base import clock


@dataclass
class Entry:
    day: date
    words: list[str]
    figure: int
    source: str

    def line(self):
        return f"- {self.day} {' '.join(self.words)}: {self.figure} (source: {self.source})\n"


class Writer:
    """Writes in made-up words, whose frequencies fall off as a real language's do."""

    def __init__(self, seed=7):
        self.random = random.Random(seed)
        sounds = [onset + vowel for onset in "bcdfghjlmnprstw" for vowel in "aeiou"]
        self.words = ["".join(self.random.choices(sounds, k=2 + rank % 3)) for rank in range(8000)]
        self._weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(len(self.words))))

    def phrase(self, length):
        """Return a list of that many words."""
        return self.random.choices(self.words, cum_weights=self._weights, k=length)

    def text(self, length):
        """Return that many words, as one string."""
        return " ".join(self.phrase(length))

    def entry(self, day):
        words = self.phrase(self.random.randint(6, 12))
        figure = self.random.randint(1, 999)
        return Entry(day, words, figure, source=self.text(1))

    def rotate_entry(self, repo):
        """Do what a run does: add an entry at the top of the log, and drop the oldest."""
        path = repo / "MEMORY.md"
        head, _, log = path.read_text().partition("## Log\n")
        kept = "".join(log.splitlines(keepends=True)[:-1])
        added = self.entry(clock.today()).line()
        path.write_text(f"{head}## Log\n{added}{kept}")


def memory_with_log(lines):
    """Return the text of a memory that has only a log."""
    return "# Memory\n\n## Log\n" + "".join(lines)
