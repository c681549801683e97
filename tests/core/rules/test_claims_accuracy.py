"""Accuracy on the made-up entries in corpus/. Each floor is the present score: raise it when the score rises."""

from labelled_corpus import corpus, shortfalls
from support import bullets

NUMBER_FLOORS = {"unsourced": 51, "clean": 59}


def test_unsourced_numbers_are_told_from_clean_entries_no_worse_than_before(plain):
    cases = [line.split(maxsplit=1) for line in corpus("numbers.txt").splitlines() if line]
    plain.save(bullets(*(f"2026-03-01 {text}" for _, text in cases)))
    flagged = {each.line for each in plain.memory.check(all=True) if each.rule == "unsourced-number"}
    results = [
        (label, (line in flagged) == (label == "unsourced"), text) for line, (label, text) in enumerate(cases, 1)
    ]
    failures = shortfalls(NUMBER_FLOORS, results)
    assert not failures, "\n".join(failures)
