"""Speed up the first pass over a long history by comparing file versions in a second process.

Finding the added and removed entries, and analyzing the added ones, is half of the work of that pass, and needs
nothing from the other half. The second process runs this file as `__main__`, so any class that it pickles must be
defined in another module.
"""

from __future__ import annotations

import gc
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from gitmemory.core.base.interpreter import WorkerProcess
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository
from gitmemory.core.history.differences import BlobPair, Differ, Difference, make_differ
from gitmemory.core.matching.analysis import AnalyzedText, cache_analyses

_MIN_PAIRS_FOR_PROCESS = 1000  # for fewer, starting a process costs more time than it saves
_PAIRS_PER_MESSAGE = 25
_MAX_ANALYSES_PER_PAIR = 100  # so that all the analyses in one message fit into the receiver's cache


class DiffWorker(ExitStack):
    """A context manager that compares one list of blob pairs, in a second process if the list is long."""

    def __init__(self, objects: Objects) -> None:
        super().__init__()
        self._objects = objects

    def differ_for(self, pairs: Sequence[BlobPair]) -> Differ:
        """Return a function that compares a pair. It must be called for exactly these pairs, in this order."""
        blob_ids = {pair.old for pair in pairs} | {pair.new for pair in pairs}
        self._objects.prefetch(blob_ids - {""})
        compare_here = make_differ(self._objects.read_file)
        if len(pairs) < _MIN_PAIRS_FOR_PROCESS:
            return compare_here

        process = self.enter_context(WorkerProcess(__name__, str(self._objects.repository.top)))
        differences = _request_differences(process, pairs)

        def compare(pair: BlobPair) -> Difference:
            # If the second process died, do its work here. Any error that stopped it is then raised in this process.
            return next(differences, None) or compare_here(pair)

        return compare


def _request_differences(process: WorkerProcess, pairs: Sequence[BlobPair]) -> Iterator[Difference]:
    """Send the pairs to the second process, and yield its results until it finishes or fails."""
    process.send_job(pickle.dumps(pairs))
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            differences, analyses = pickle.load(process.output)
            cache_analyses(analyses)
            yield from differences


def _analyze_added_entries(differences: Sequence[Difference]) -> list[AnalyzedText]:
    analyses = []
    for difference in differences:
        for entry in difference.added[:_MAX_ANALYSES_PER_PAIR]:
            text, _, _ = entry.key
            analysis = AnalyzedText(text)
            _ = analysis.key, analysis.day  # compute these cached properties here too, as the matcher needs them
            analyses.append(analysis)
    return analyses


def _main() -> None:
    """Read pickled pairs from stdin, and write their differences to stdout in batches."""
    gc.disable()  # this work creates no reference cycles
    objects = Objects(Repository(sys.argv[1]))
    read_raw_blob = objects.pygit2_reader(owns_process=True)

    def read_blob(blob: str, path: str) -> bytes:
        return objects.filters.decode_blob(blob, path, read_raw_blob(blob))

    compare = make_differ(read_blob)
    pairs = pickle.load(sys.stdin.buffer)
    for start in range(0, len(pairs), _PAIRS_PER_MESSAGE):
        differences = [compare(pair) for pair in pairs[start : start + _PAIRS_PER_MESSAGE]]
        pickle.dump((differences, _analyze_added_entries(differences)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main()
