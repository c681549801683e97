"""Accuracy on the made-up rewrites in corpus/. Each floor is the present score: raise it when the score rises."""

from collections import defaultdict

from labelled_corpus import corpus, shortfalls
from support import bullets
from text_history import TextHistory

from gitmemory.core.formats.role import NO_ROLE

LINK_FLOORS = {"reworded": 18, "revised": 16, "reconfirmed": 6, "merged": 5, "split": 5, "unrelated": 8}
EVENT_FLOORS = {"reworded": 8, "revised": 16, "reconfirmed": 4}  # a synonym counts as a revision, by design
COMMITS = 6  # the cases are dealt out among this many, so that each commit is a mix of changes


def rewrites():
    for case in corpus("rewrites.txt").split("\n\n"):
        label, *lines = case.splitlines()
        old, new, kept = ([line[2:] for line in lines if line.startswith(sign)] for sign in ("- ", "+ ", "= "))
        assert old and new and len(old + new + kept) == len(lines), case
        yield label, old, new, kept


def traced(history, commit):
    """For each entry that a commit wrote: the earlier entries that it is traced to, and its own events."""
    events = history.log()
    earlier = {each.id: each.text for each in events if each.commit != commit}
    kin, happened = defaultdict(set), defaultdict(set)
    for each in events:
        if each.commit == commit:
            happened[each.id].add(each.event)
            if each.related:  # it was merged into that belief, or split from it
                heir, ancestor = (each.related, each.id) if each.id in earlier else (each.id, each.related)
                kin[heir].add(ancestor)
    return {
        belief.text: ({earlier[id] for id in {belief.id, *kin[belief.id]} if id in earlier}, happened[belief.id])
        for belief in history.blame()
    }


def test_rewrites_are_followed_and_named_no_worse_than_before():
    cases, links, events = list(rewrites()), [], []
    for number in range(COMMITS):
        batch = cases[number::COMMITS]
        history = TextHistory(NO_ROLE)
        history.save(bullets(*(text for _, old, _, kept in batch for text in kept + old)))
        commit = history.save(bullets(*(text for _, _, new, kept in batch for text in new + kept)))
        found = traced(history, commit)
        for label, old, new, _ in batch:
            case = f"{' | '.join(old)}  =>  {' | '.join(new)}"
            is_linked = all(found[text][0] == (set() if label == "unrelated" else set(old)) for text in new)
            links.append((label, is_linked, case))
            if label in EVENT_FLOORS:
                named = found[new[0]][1]
                events.append((label, is_linked and named == {label}, f"{case}  (taken as {', '.join(sorted(named))})"))
    failures = [
        *(f"[link] {line}" for line in shortfalls(LINK_FLOORS, links)),
        *(f"[event] {line}" for line in shortfalls(EVENT_FLOORS, events)),
    ]
    assert not failures, "\n".join(failures)
