"""Print what a false belief led to, for `retract` and `undo`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from gitmemory.agent.memory.causes.links import Linked, Unfollowed
from gitmemory.agent.memory.lookup.consequences import summarize_advice
from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.cli.cause_tree import draw_tree
from gitmemory.cli.listings import format_related
from gitmemory.cli.terminal import paint

_MAX_NEAREST = 25  # beyond these, an entry that is not live is shown only on the way to one that is
_MAX_UNFOLLOWED = 5


def format_consequences(related: Sequence[Related], unfollowed: Sequence[Unfollowed], path: str) -> list[str]:
    """Return a tree for each false belief, what to do, the broken links and the guesses. `path` goes without saying."""
    linked = [item for item in related if not item.guess]

    lines: list[str] = []
    for false_id, entries in _group_by_false_belief(linked).items():
        lines += ["", *_format_tree(false_id, entries, path)]
    if advice := summarize_advice([item for item in linked if item.live]):
        lines += ["", paint("What to do", "bold"), *(f"  {line}" for line in advice)]

    if unfollowed:
        lines += ["", "These links cannot be followed, so more may rest on it:"]
    for link in unfollowed[:_MAX_UNFOLLOWED]:
        lines.append(f"  {link.cited_by} in {link.path} cites {link.id}, which names nothing in this clone's history")
    if len(unfollowed) > _MAX_UNFOLLOWED:
        lines.append(f"  … and {len(unfollowed) - _MAX_UNFOLLOWED} more; --format json lists them")

    if guesses := [item for item in related if item.guess]:
        title = "Guesses, which only share a name or a figure, and are not put in doubt:"
        lines += ["", *format_related(title, guesses)]
    return lines


def _group_by_false_belief(linked: Sequence[Related]) -> dict[str, list[Linked]]:
    """Group the entries, which come nearest first, by the id of the belief at which their chain of links starts."""
    false_ids: dict[str, str] = {}
    groups = defaultdict(list)
    for item in linked:
        false_ids[item.id] = false_ids.get(item.parent, item.parent)
        groups[false_ids[item.id]].append(item.as_linked())
    return groups


def _format_tree(false_id: str, entries: Sequence[Linked], path: str) -> list[str]:
    doubted_ids = {entry.id for entry in entries if entry.live}
    shown_ids = doubted_ids | {entry.id for entry in entries[:_MAX_NEAREST]}
    for entry in reversed(entries):
        if entry.id in shown_ids:
            shown_ids.add(entry.parent)
    shown = [entry for entry in entries if entry.id in shown_ids]

    lines: list[str] = [paint(f"{false_id} led to ({len(entries):,}, with {len(doubted_ids):,} now in doubt)", "bold")]
    lines += draw_tree(shown, path, doubted_ids, are_causes=False, in_full=False)
    if omitted_count := len(entries) - len(shown):
        lines.append(paint(f"  … and {omitted_count:,} more, none in force; --format json lists them", "dim"))
    return lines
