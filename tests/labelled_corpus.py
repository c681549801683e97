"""Scoring on the made-up entries in corpus/. Each floor is the present score: raise it when the score rises."""

from support import ROOT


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
