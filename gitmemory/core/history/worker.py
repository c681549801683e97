"""Finding the differences, and reading the new entries, ahead and in a second process.

They are half the work of a long first pass, and need nothing from the other half. This file runs as `__main__` there,
so what it pickles must be defined elsewhere.
"""

from __future__ import annotations

import gc
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from gitmemory.core.base.interpreter import SecondProcess
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository
from gitmemory.core.history.differences import Differ, Difference, Pair, differ
from gitmemory.core.matching.reading import EntryIdentity, remember

_WORTH_A_PROCESS = 1000  # pairs; for fewer, starting it costs more than it saves
_BATCH = 25  # pairs in one message
_MOST_READ = 100  # of the entries that came in one pair, so that a message's readings can all be remembered


class Worker(ExitStack):
    """Works through one list of pairs. If many are `expected`, it starts at once, to be ready when they are known."""

    def __init__(self, objects: Objects, expected: int = 0) -> None:
        super().__init__()
        self._objects = objects
        self._process = self._start() if expected >= _WORTH_A_PROCESS else None

    def differ_for(self, pairs: Sequence[Pair]) -> Differ:
        """A differ that must be asked for exactly these pairs, in this order."""
        self._objects.prefetch({blob for pair in pairs for blob in (pair.old, pair.new) if blob})
        here = differ(self._objects.read_file)
        if len(pairs) < _WORTH_A_PROCESS:
            return here
        answers = _answers(self._process or self._start(), pairs)
        return lambda pair: next(answers, None) or here(pair)  # what stopped the process will show itself here

    def _start(self) -> SecondProcess:
        return self.enter_context(SecondProcess(__name__, str(self._objects.repository.top)))


def _answers(process: SecondProcess, pairs: Sequence[Pair]) -> Iterator[Difference]:
    process.send_job(pickle.dumps(pairs))
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            differences, readings = pickle.load(process.output)
            remember(readings)
            yield from differences


def _work_ahead() -> None:
    gc.disable()  # it makes no cycles
    objects = Objects(Repository(sys.argv[1]))
    read = objects.through_pygit2(owns_process=True)
    between = differ(lambda blob, path: objects.filters.content(blob, path, read(blob)))
    pairs = pickle.load(sys.stdin.buffer)
    for start in range(0, len(pairs), _BATCH):
        differences = [between(pair) for pair in pairs[start : start + _BATCH]]
        readings = [
            EntryIdentity(text) for difference in differences for (text, _, _), _ in difference.come[:_MOST_READ]
        ]
        for each in readings:
            _ = each.key, each.day  # the matcher asks most entries for these
        pickle.dump((differences, readings), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _work_ahead()
