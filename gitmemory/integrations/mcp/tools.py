"""The MCP tools. None adds a directive, changes the charter or takes a path."""

from __future__ import annotations

from collections.abc import Callable
from enum import Flag, auto
from typing import Literal

from gitmemory.api.memory import Memory
from gitmemory.core.base.errors import UsageError
from gitmemory.integrations.mcp.pages import paged

Kind = Literal["state", "fact", "decision", "lesson", "works", "killed"]


class Effect(Flag):
    """What a tool can do, whatever its arguments."""

    READS = auto()
    ADDS = auto()
    REPLACES = auto()  # it may remove or overwrite text
    ONCE = auto()  # the same call again changes nothing more


def tools(memory: Memory) -> dict[Callable[..., object], Effect]:
    return dict.fromkeys(_readers(memory), Effect.READS) | _writers(memory)


def _as_seen(evidence: str | None) -> bytes | None:
    """As bytes, since the library takes a string for a path."""
    return evidence.encode(errors="replace") if evidence else None


def _readers(memory: Memory) -> list[Callable[..., object]]:
    def memory_brief(max_chars: int | None = None, page: int = 1) -> str:
        """All that you must know to start: alerts, directives, the balance, the next action, memory, dead ideas."""
        return paged(memory.brief(max_chars).text, page)

    def memory_search(query: str, limit: int = 10, page: int = 1) -> str:
        """Search live and removed entries, notes, run records and skills. Any words or a plain question will do."""
        return paged({"results": memory.search(query, limit)}, page)

    def memory_get(id: str, page: int = 1) -> str:
        """One belief's whole life, by the id that memory_search or memory_blame gave."""
        return paged(memory.show(id), page)

    def memory_blame(grep: str | None = None, page: int = 1) -> str:
        """When each memory entry first appeared, since when it has said what it says, what supports it, and what it
        conflicts with. grep narrows the list."""
        return paged({"entries": memory.blame(grep=grep)}, page)

    def memory_diff(since: str | None = None, range: str | None = None, page: int = 1) -> str:
        """What you learned, revised and dropped, with each belief once and the weightiest first. Give since, such
        as 3d or a date, or a git range; by default it is the last week."""
        return paged(memory.diff(range, since=since), page)

    def memory_check(page: int = 1) -> str:
        """What a commit of the memory files would be refused for now, each with its mend; the entries nearest to
        each new one; and the repairs that earlier commits left."""
        checked = memory.check()
        return paged({"findings": checked, **checked.extras}, page)

    def todo_list(page: int = 1) -> str:
        """The to-do items with their numbers, and the next action."""
        return paged(memory.todo(), page)

    def ledger_balance(page: int = 1) -> str:
        """Exact balances for each currency, totals by month, and any line that was not counted. While `unread`
        has any, the balance is not known."""
        return paged(memory.ledger(), page)

    def directive_list(page: int = 1) -> str:
        """The owner's directives with their numbers and acks. Where two conflict, the newer wins."""
        return paged({"directives": memory.directives()}, page)

    def budget_left(page: int = 1) -> str:
        """What you may still spend in this period. It is null if the owner has set no budget."""
        return paged({"budget": memory.budget()}, page)

    def schedule_list(page: int = 1) -> str:
        """The recurring runs, yours and the owner's."""
        return paged({"schedules": memory.schedules()}, page)

    return [
        memory_brief,
        memory_search,
        memory_get,
        memory_blame,
        memory_diff,
        memory_check,
        todo_list,
        ledger_balance,
        directive_list,
        budget_left,
        schedule_list,
    ]


def _writers(memory: Memory) -> dict[Callable[..., object], Effect]:
    def memory_add(
        text: str,
        kind: Kind | None = None,
        source: str | None = None,
        key: str | None = None,
        evidence: str | None = None,
        replaces: str | list[str] | None = None,
    ) -> object:
        """Remember one thing; it is dated for you. A number needs a source, or the source "estimate" or "plan".
        A killed idea needs "because". A key, such as "Sales", replaces the entry with that label; replaces takes, with
        spaces between, the ids of the entries that this one corrects. If one in the answer's `near` is now out of date,
        memory_forget it. Evidence is the very text that you saw, not a path. It is stored and cited, and must hold the
        figures."""
        return memory.add(text, kind, source, key, evidence=_as_seen(evidence), replaces=replaces or ())

    def memory_forget(id: str, reason: str = "") -> object:
        """Drop an entry that is out of date or said twice, or lift a grave. It stays searchable."""
        return memory.forget(id, reason)

    def memory_reconfirm(id: str, how: str, evidence: str | None = None) -> object:
        """Note that you checked a belief again today, and how. Evidence is the very text that you saw."""
        return memory.reconfirm(id, how, evidence=_as_seen(evidence))

    def memory_retract(id: str, reason: str) -> object:
        """Take out a belief that was false. `related` lists the live entries that repeat it or rest on it."""
        return memory.retract(id, reason)

    def memory_compact(dry_run: bool = False, page: int = 1) -> object:
        """Get the memory back under its cap. What leaves stays searchable. A dry run only says what would leave."""
        if dry_run:
            return paged(memory.compact(dry_run=True), page)
        if page != 1:
            raise UsageError("only a dry run has pages, so nothing was done; add dry_run, or leave page out")
        return memory.compact()

    def todo_add(text: str, top: bool = False, after: str | None = None) -> object:
        """Add a to-do item at the end of the list, or with top as the next action. It waits for the day in after."""
        return memory.todo_add(text, top=top, after=after)

    def todo_update(
        item: str | int, action: Literal["done", "top", "block", "unblock"], on: str = "", unblocks: str = ""
    ) -> object:
        """Change an item, named by its number or its words. To block it, say on what, and who unblocks it."""
        if action == "block":
            return memory.todo_block(item, on, unblocks)
        return {"done": memory.todo_done, "top": memory.todo_top, "unblock": memory.todo_unblock}[action](item)

    def ask(text: str) -> object:
        """Put a question to the owner. The answer comes as a directive in a later brief, so go on with other work."""
        return memory.ask(text)

    def ledger_add(amount: str, description: str, source: str) -> object:
        """Book a transaction. The amount is like "+7.00 USD" or "-3.50 USD"; the source names its order id."""
        return memory.ledger_add(amount, description, source)

    def ledger_reverse(row: str | int, reason: str = "") -> object:
        """Cancel a ledger row, named by its line or its transaction id, with an opposite one."""
        return memory.ledger_reverse(row, reason)

    def directive_ack(note: str, directive: str | int | None = None) -> object:
        """Acknowledge a directive, saying what you will do. By default it is the newest with no ack."""
        return memory.directive_ack(note, directive)

    def schedule_add(name: str, cron: str, prompt: str, timezone: str = "UTC") -> object:
        """Schedule a recurring run for yourself: a cron expression, "@daily", or "every 2 hours"."""
        return memory.schedule_add(name, cron, prompt, timezone=timezone, as_agent=True)

    def schedule_remove(name: str) -> object:
        """Remove one of your own schedules."""
        return memory.schedule_remove(name, as_agent=True)

    return {
        memory_add: Effect.REPLACES,  # with a key
        memory_reconfirm: Effect.REPLACES,  # the note of the last check
        memory_forget: Effect.REPLACES | Effect.ONCE,
        memory_retract: Effect.REPLACES | Effect.ONCE,
        memory_compact: Effect.REPLACES | Effect.ONCE,
        todo_add: Effect.ADDS,
        todo_update: Effect.REPLACES,  # after "top", the same number names another item
        ask: Effect.ADDS | Effect.ONCE,
        ledger_add: Effect.ADDS,
        ledger_reverse: Effect.ADDS,
        directive_ack: Effect.ADDS,
        schedule_add: Effect.ADDS | Effect.ONCE,
        schedule_remove: Effect.REPLACES | Effect.ONCE,
    }
