"""What waits for a word from the owner."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.needs.need import Need, Situation


def blocked_items(situation: Situation) -> Iterator[Need]:
    for item in situation.todo.items:
        if item.status == "blocked":
            yield Need("blocked", item.item, title=f"Waits for {item.unblocks or 'someone'}")


def open_directives(situation: Situation) -> Iterator[Need]:
    for each in situation.directives:
        if not each.archived and (not each.confirmed or not each.acks):
            title = "Not yet acknowledged" if each.confirmed else "Did you say this?"
            yield Need("directive", each.text, since=each.date or "", title=title)
