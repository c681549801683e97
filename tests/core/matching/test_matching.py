"""Accuracy on the made-up entries in corpus/. Each floor is the present score: raise it when the score rises."""

from collections import defaultdict

from support import ROOT, bullets

NUMBER_FLOORS = {"unsourced": 51, "clean": 59}
LINK_FLOORS = {"reworded": 18, "revised": 16, "reconfirmed": 6, "merged": 5, "split": 5, "unrelated": 8}
EVENT_FLOORS = {"reworded": 8, "revised": 16, "reconfirmed": 4}  # a synonym counts as a revision, by design
COMMITS = 6  # the cases are dealt out among this many, so that each commit is a mix of changes


def corpus(name):
    lines = (ROOT / "tests/corpus" / name).read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.startswith("#")).strip()


def shortfalls(floors, results):
    """Each score that is under its floor, with its misses. A result is (label, is_right, case)."""
    assert {label for label, _, _ in results} == floors.keys()
    lines = []
    for label, floor in floors.items():
        own = [(is_right, case) for each, is_right, case in results if each == label]
        if (score := sum(is_right for is_right, _ in own)) < floor:
            lines.append(f"{label}: {score} of {len(own)} are right, under the floor of {floor}. The misses:")
            lines += [f"    {case}" for is_right, case in own if not is_right]
    return lines


def test_unsourced_numbers_are_told_from_clean_entries_no_worse_than_before(plain):
    cases = [line.split(maxsplit=1) for line in corpus("numbers.txt").splitlines() if line]
    plain.save(bullets(*(f"2026-03-01 {text}" for _, text in cases)))
    flagged = {each.line for each in plain.memory.check(all=True) if each.rule == "unsourced-number"}
    results = [
        (label, (line in flagged) == (label == "unsourced"), text) for line, (label, text) in enumerate(cases, 1)
    ]
    failures = shortfalls(NUMBER_FLOORS, results)
    assert not failures, "\n".join(failures)


def rewrites():
    for case in corpus("rewrites.txt").split("\n\n"):
        label, *lines = case.splitlines()
        old, new, kept = ([line[2:] for line in lines if line.startswith(sign)] for sign in ("- ", "+ ", "= "))
        assert old and new and len(old + new + kept) == len(lines), case
        yield label, old, new, kept


def traced(repo, name, commit):
    """For each entry that a commit wrote: the earlier entries that it is traced to, and its own events."""
    events = repo.memory.log(name)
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
        for belief in repo.memory.blame(name)
    }


def test_rewrites_are_followed_and_named_no_worse_than_before(plain):
    cases, links, events = list(rewrites()), [], []
    for number in range(COMMITS):
        name, batch = f"notes-{number}.md", cases[number::COMMITS]
        plain.save({name: bullets(*(text for _, old, _, kept in batch for text in kept + old))})
        commit = plain.save({name: bullets(*(text for _, _, new, kept in batch for text in new + kept))})
        found = traced(plain, name, commit)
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
