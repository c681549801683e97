"""The second process of a long first pass."""

import shutil

from sample_histories import long_history
from support import Repo

from gitmemory.core.history import worker


def answers(repo):
    return repo.memory.blame(), repo.memory.log(), repo.memory.search("babababa kekekeke sales", 50)


def uncached(repo, tmp_path):
    shutil.rmtree(tmp_path / "copy", ignore_errors=True)
    shutil.copytree(repo.path, tmp_path / "copy", ignore=shutil.ignore_patterns("gitmemory", "hooks"))
    return answers(Repo(tmp_path / "copy"))


def test_the_second_process_changes_no_answer_even_if_it_dies(plain, tmp_path, monkeypatch):
    long_history(plain, 120)
    alone = answers(plain)
    asked_here, differ = [], worker.make_differ

    def watched(read_blob):
        between = differ(read_blob)
        return lambda pair: asked_here.append(pair) or between(pair)

    monkeypatch.setattr(worker, "make_differ", watched)
    monkeypatch.setattr(worker, "_MIN_PAIRS_FOR_PROCESS", 1)
    assert uncached(plain, tmp_path) == alone and asked_here == []
    monkeypatch.setattr(worker.sys, "executable", shutil.which("false"))
    assert uncached(plain, tmp_path) == alone and len(asked_here) >= 120
