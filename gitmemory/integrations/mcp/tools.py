"""Define the MCP tools. Each tool's docstring is the description that the model reads.

On purpose, no tool takes a file path, adds a directive (an instruction from the owner), or changes the agent's own
instruction file.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Flag, auto
from typing import Literal

from gitmemory.api.memory import Memory
from gitmemory.core.base.errors import UsageError
from gitmemory.integrations.mcp.pages import format_page

EntryKind = Literal["state", "fact", "decision", "lesson", "works", "killed"]
TodoAction = Literal["done", "drop", "top", "block", "unblock"]


class Effect(Flag):
    """The effects that a tool can have, whatever its arguments are. The client is given these as hints."""

    READS = auto()
    ADDS = auto()
    REPLACES = auto()  # it may remove or overwrite text
    IDEMPOTENT = auto()  # repeating the same call changes nothing more


def create_tools(memory: Memory) -> dict[Callable[..., object], Effect]:
    """Return the function for each tool, bound to `memory`, with its effect."""
    reading_tools = dict.fromkeys(_create_reading_tools(memory), Effect.READS)
    return reading_tools | _create_writing_tools(memory)


def _encode_evidence(evidence: str | None) -> bytes | None:
    """Convert evidence to bytes, because Memory would treat a string as the path of a file."""
    return evidence.encode(errors="replace") if evidence else None


def _create_reading_tools(memory: Memory) -> list[Callable[..., object]]:
    def memory_brief(max_chars: int | None = None, page: int = 1) -> str:
        """Read this first. It has alerts, the owner's directives, the balance, your next action, your memory, and
        ideas not to try again."""
        return format_page(memory.brief(max_chars).text, page)

    def memory_search(query: str, limit: int = 10, page: int = 1) -> str:
        """Search current and removed memory entries, notes, run records and skills, by keywords or a question."""
        return format_page({"results": memory.search(query, limit)}, page)

    def memory_get(id: str, page: int = 1) -> str:
        """Show the full history of one memory entry. Get its id from memory_search or memory_blame."""
        return format_page(memory.show(id), page)

    def memory_why(belief: str, page: int = 1) -> str:
        """Show where an entry, task, ledger row or directive came from, what it rests on, and all that it led to.
        belief is its id, or a few of its words."""
        return format_page(memory.why(belief), page)

    def memory_blame(grep: str | None = None, page: int = 1) -> str:
        """List the memory entries, each with when it was first written, when its meaning last changed, its evidence
        and its conflicts. grep filters the list."""
        return format_page({"entries": memory.blame(grep=grep)}, page)

    def memory_diff(since: str | None = None, range: str | None = None, page: int = 1) -> str:
        """Show what you added, revised and removed, most important first. Give since (such as "3d" or a date) or a
        git range. The default is the last week."""
        return format_page(memory.diff(range, since=since), page)

    def memory_check(page: int = 1) -> str:
        """Check the memory files before you commit. Returns each problem with its fix, the existing entries most like
        each new one, and any unfixed errors from earlier commits."""
        findings = memory.check()
        return format_page({"findings": findings, **findings.extras}, page)

    def todo_list(page: int = 1) -> str:
        """List the to-do items with their numbers, and the next action."""
        return format_page(memory.todo(), page)

    def ledger_balance(page: int = 1) -> str:
        """Show the exact balance in each currency, and the totals by month. `unread` lists lines that could not be
        counted; if it has any, the balance is not known."""
        return format_page(memory.ledger(), page)

    def directive_list(page: int = 1) -> str:
        """List the owner's directives (instructions to you), with their numbers and your acknowledgements. If two
        conflict, the newer wins."""
        return format_page({"directives": memory.directives()}, page)

    def budget_left(page: int = 1) -> str:
        """Show how much you may still spend in this period. The result is null if the owner has set no budget."""
        return format_page({"budget": memory.budget()}, page)

    def schedule_list(page: int = 1) -> str:
        """List the recurring runs, both yours and the owner's."""
        return format_page({"schedules": memory.schedules()}, page)

    return [
        memory_brief,
        memory_search,
        memory_get,
        memory_why,
        memory_blame,
        memory_diff,
        memory_check,
        todo_list,
        ledger_balance,
        directive_list,
        budget_left,
        schedule_list,
    ]


def _create_writing_tools(memory: Memory) -> dict[Callable[..., object], Effect]:
    def memory_add(
        text: str,
        kind: EntryKind | None = None,
        source: str | None = None,
        key: str | None = None,
        evidence: str | None = None,
        replaces: str | list[str] | None = None,
        because: str | list[str] | None = None,
    ) -> object:
        """Remember one thing. The date is added for you.

        kind: "killed" is for an idea that you gave up, and its text must say why with "because".
        source: required if the text has a number. Say where it came from, or give "estimate" or "plan".
        key: a label such as "Sales". The new entry replaces the one with that label.
        evidence: the exact text that you saw, not a path. It is stored and cited, and must contain the numbers.
        replaces: the ids of the entries that this one corrects, separated by spaces.
        because: the ids of the entries, tasks, ledger rows or directives that led you to this, separated by spaces.
        If one proves false, this entry is then found.

        The result's `near` lists similar entries. If one is now out of date, remove it with memory_forget.
        """
        return memory.add(
            text, kind, source, key, evidence=_encode_evidence(evidence), replaces=replaces or (), because=because or ()
        )

    def memory_forget(id: str, reason: str = "") -> object:
        """Remove an outdated or duplicate entry. It stays searchable. Removing the entry about an abandoned idea
        lets you try that idea again."""
        return memory.forget(id, reason)

    def memory_reconfirm(id: str, how: str, evidence: str | None = None) -> object:
        """Record that you verified an entry, a task or a ledger row again today, and how. evidence is the exact text
        that you saw."""
        return memory.reconfirm(id, how, evidence=_encode_evidence(evidence))

    def memory_retract(id: str, reason: str) -> object:
        """Remove an entry that was never true. The result's `related` lists all that it led to, then any guesses."""
        return memory.retract(id, reason)

    def memory_compact(dry_run: bool = False, page: int = 1) -> object:
        """Shrink the memory to fit its size cap. Removed entries stay searchable. dry_run only lists them."""
        if dry_run:
            return format_page(memory.compact(dry_run=True), page)
        if page != 1:
            raise UsageError("only a dry run has pages, so nothing was done; add dry_run, or leave page out")
        return memory.compact()

    def todo_add(
        text: str, top: bool = False, after: str | None = None, because: str | list[str] | None = None
    ) -> object:
        """Add a to-do item at the end of the list. top makes it the next action. after postpones it to a date.
        because is the ids of the entries or directives that led you to it."""
        return memory.todo_add(text, top=top, after=after, because=because or ())

    def todo_update(item: str | int, action: TodoAction, on: str = "", unblocks: str = "", reason: str = "") -> object:
        """Update a to-do item, given by its number, id or text. To block it, also give on (what it is waiting for)
        and unblocks (who can unblock it). Drop an item that will not be done, or a question that you withdraw, and give
        the reason."""
        if action == "drop":
            return memory.todo_drop(item, reason)
        if action == "block":
            return memory.todo_block(item, on, unblocks)
        if action == "unblock":
            return memory.todo_unblock(item)
        if action == "top":
            return memory.todo_top(item)
        return memory.todo_done(item)

    def ask(text: str, because: str | list[str] | None = None) -> object:
        """Ask the owner a question. The answer arrives as a directive in a later brief, so continue with other work.
        because is the ids of the entries that led you to ask."""
        return memory.ask(text, because=because or ())

    def ledger_add(amount: str, description: str, source: str, because: str | list[str] | None = None) -> object:
        """Record a transaction. amount is like "+7.00 USD" or "-3.50 USD". source should name the order id.
        because is the ids of the decisions, tasks or directives that led to it."""
        return memory.ledger_add(amount, description, source, because=because or ())

    def ledger_reverse(row: str | int, reason: str = "") -> object:
        """Cancel a ledger row by adding an opposite one. row is its line number or its transaction id."""
        return memory.ledger_reverse(row, reason)

    def directive_ack(note: str, directive: str | int | None = None) -> object:
        """Acknowledge a directive, with a note of what you will do. The default is the newest unacknowledged one."""
        return memory.directive_ack(note, directive)

    def schedule_add(name: str, cron: str, prompt: str, timezone: str = "UTC") -> object:
        """Schedule a recurring run for yourself. cron is a cron expression, "@daily", or like "every 2 hours"."""
        return memory.schedule_add(name, cron, prompt, timezone=timezone, as_agent=True)

    def schedule_remove(name: str) -> object:
        """Remove one of your own schedules."""
        return memory.schedule_remove(name, as_agent=True)

    return {
        memory_add: Effect.REPLACES,  # a key overwrites an earlier entry
        memory_reconfirm: Effect.REPLACES,  # it overwrites the note of the last check
        memory_forget: Effect.REPLACES | Effect.IDEMPOTENT,
        memory_retract: Effect.REPLACES | Effect.IDEMPOTENT,
        memory_compact: Effect.REPLACES | Effect.IDEMPOTENT,
        todo_add: Effect.ADDS,
        todo_update: Effect.REPLACES,  # not idempotent: after "top", the same number means another item
        ask: Effect.ADDS | Effect.IDEMPOTENT,
        ledger_add: Effect.ADDS,
        ledger_reverse: Effect.ADDS,
        directive_ack: Effect.ADDS,
        schedule_add: Effect.ADDS | Effect.IDEMPOTENT,
        schedule_remove: Effect.REPLACES | Effect.IDEMPOTENT,
    }
