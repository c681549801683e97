"""Which entries went and which came between two versions of a file.

This is half the work of a long first pass, and needs nothing from the other half, so a second process does it ahead.
"""

from __future__ import annotations

import gc
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import compress, count, repeat

from gitmemory.core.model import Role
from gitmemory.history.cache import Key
from gitmemory.markdown.document import Document, texts_by_section
from gitmemory.markdown.limits import decode_old
from gitmemory.repo.git import Repository
from gitmemory.repo.objects import Objects
from gitmemory.roles.directives import read_directives

Pair = tuple[str, str, Role]  # the old blob and the new; "" where there is no file
Placed = tuple[Key, Key | None]  # an entry, and the last unchanged one above it
Difference = tuple[list[Placed], list[Placed], set[tuple[str, ...]]]  # what went, what came, the sections that went
Differ = Callable[[Pair], Difference]

_WORTH_A_PROCESS = 1000  # pairs
_BATCH = 50


def keys_of(document: Document) -> dict[Key, None]:
    """A key for each entry, in order. A directive is known by the owner's words, so an ack is no event."""
    keys: list[Key] = []
    if document.role == "directives":
        words = {said.entry: said.words for said in read_directives(document)}
        keys = [(words.get(entry, entry.text), entry.section, 0) for entry in document.entries]
    else:
        for section, texts in texts_by_section(document.text):
            keys += zip(texts, repeat(section), repeat(0))
    if len(distinct := dict.fromkeys(keys)) == len(keys):
        return distinct
    seen: dict[Key, Iterator[int]] = defaultdict(count)
    return {(key[0], key[1], next(seen[key])): None for key in keys}


def differ(read_blob: Callable[[str], bytes]) -> Differ:
    @lru_cache(maxsize=12)
    def keys(blob: str, role: Role) -> tuple[list[Key], set[Key]]:
        found = keys_of(Document(decode_old(read_blob(blob)), role)) if blob else {}
        return list(found), set(found)

    def between(pair: Pair) -> Difference:
        (before, olds), (after, news) = keys(pair[0], pair[2]), keys(pair[1], pair[2])
        gone = _placed(olds - news, before)
        left = {key[1] for key, gap in gone if not gap or gap[1] != key[1]}
        return gone, _placed(news - olds, after), left - {key[1] for key in after} if left else left

    return between


@contextmanager
def differ_for(objects: Objects, pairs: Sequence[Pair]) -> Iterator[Differ]:
    """A differ that must be asked for exactly these pairs, in this order."""
    objects.prefetch({blob for pair in pairs for blob in pair[:2] if blob})
    here = differ(objects.read)
    if len(pairs) < _WORTH_A_PROCESS:
        yield here
        return
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as worker:
        answers = _answers(worker, (objects.repository.root, pairs))
        try:
            yield lambda pair: next(answers, None) or here(pair)  # what stopped the worker will show itself here
        finally:
            worker.kill()


def _answers(worker: subprocess.Popen[bytes], question: object) -> Iterator[Difference]:
    assert worker.stdin and worker.stdout
    try:
        with worker.stdin:
            pickle.dump(question, worker.stdin)
        while True:
            yield from pickle.load(worker.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        return


def _placed(changed: set[Key], order: list[Key]) -> list[Placed]:
    found: list[Placed] = []
    gap, last = None, -1
    places = map(order.index, changed) if len(changed) < 2 else compress(count(), map(changed.__contains__, order))
    for at in places:
        gap, last = gap if at == last + 1 else order[at - 1], at
        found.append((order[at], gap))
    return found


def _work_ahead() -> None:
    gc.disable()  # it makes no cycles
    root, pairs = pickle.load(sys.stdin.buffer)
    between = differ(Objects(Repository(root)).through_pygit2(owns_process=True))
    for start in range(0, len(pairs), _BATCH):
        pickle.dump([between(pair) for pair in pairs[start : start + _BATCH]], sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _work_ahead()
