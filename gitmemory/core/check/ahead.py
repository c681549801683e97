"""A second process for a long audit. It judges from the far end, and leaves its answers in the cache.

The first finds them there when the two meet. It never waits for this one, so nothing here can change an answer.
"""

from __future__ import annotations

import gc
import sys

from gitmemory.core.base.root import Root
from gitmemory.core.check.answers import Answers, with_answers
from gitmemory.core.check.verdicts import Judge
from gitmemory.core.git.commits import commits_named
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store


def _work_ahead() -> None:
    gc.set_threshold(1_000_000)
    store, (tip, *ids) = Store(Repository(sys.argv[1]).with_root(Root(sys.argv[2]))), sys.stdin.read().split()
    walk = {commit.id: commit for commit in commits_named(store.repository, ids)}

    def work(answers: Answers) -> None:
        judge = Judge(store, answers, [*walk.values()], tip, only_refusals=False)
        if answers.place:
            for name in reversed(ids):
                judge.verdict_on(walk[name])

    with_answers(store, work)


if __name__ == "__main__":
    _work_ahead()
