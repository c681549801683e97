"""Rules on the to-do list, which make sure that the agent can always tell what to do next."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.todo import TODO, Item, list_name_of, read_items
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, rule
from gitmemory.core.text.words import strip_formatting

_SAMPLE_TOP_ITEM = "1. [ ] Draft the newsletter (top priority)\n"


@rule(
    "error",
    Sample(
        "TODO.md",
        before=_SAMPLE_TOP_ITEM,
        failing=_SAMPLE_TOP_ITEM + "2. [ ] Fix the shop (top priority)\n",
        passing=_SAMPLE_TOP_ITEM + "2. [ ] Fix the shop\n",
    ),
)
def todo_order(change: Change) -> Iterator[Finding]:
    """Two to-do items are both marked as the top priority, or there is a second list of active items.

    If the next task is not obvious, the agent spends its time choosing one. A list under a heading such as Backlog,
    Later, Blocked or Done is not active. Headings such as P1 and P2 divide one list, and do not start another.
    """
    for file in change.files_with_role(TODO):
        if not file.is_merge:
            yield from _check_top_priority_items(file)
            yield from _check_active_lists(file)


def _check_top_priority_items(file: FileChange) -> Iterator[Finding]:
    items = _find_top_priority_items(file.new_document)
    if len(items) <= 1:
        return

    old_texts = set()
    for document in file.old_documents:
        old_items = _find_top_priority_items(document)
        if len(items) <= len(old_items):
            return  # this change does not make it worse
        old_texts |= {strip_formatting(item.text) for item in old_items}

    new_items = [item for item in items if strip_formatting(item.text) not in old_texts]
    reported_item = new_items[-1] if new_items else items[-1]
    other_item = next(item for item in items if item is not reported_item)

    message = f"this item and line {other_item.entry.line} both claim to come first"
    fix = "remove the words that claim priority, and put the item to do next at the top of the list."
    yield file.finding(reported_item.entry, message, fix)


def _check_active_lists(file: FileChange) -> Iterator[Finding]:
    first_items = _find_active_lists(file.new_document)
    if len(first_items) <= 1:
        return

    old_names: set[tuple[str, ...]] = set()
    for document in file.old_documents:
        old_lists = _find_active_lists(document)
        if len(first_items) <= len(old_lists):
            return  # this change does not make it worse
        old_names.update(old_lists)

    names = list(first_items)
    new_names = [name for name in names if name not in old_names]
    reported_name = new_names[-1] if new_names else names[-1]
    other_name = next(name for name in names if name != reported_name)

    fix = f'move its items into the list at line {first_items[other_name].entry.line}, or under a heading "Backlog".'
    yield file.finding(first_items[reported_name].entry, "this starts a second active list", fix)


def _find_top_priority_items(document: Document) -> list[Item]:
    return [item for item in read_items(document) if item.task.claims_top_priority]


def _find_active_lists(document: Document) -> dict[tuple[str, ...], Item]:
    """Return the first open item of each active list, keyed by the headings that name the list."""
    first_items: dict[tuple[str, ...], Item] = {}
    for item in read_items(document):
        if item.status == "open" and item.task.is_active:
            first_items.setdefault(list_name_of(item), item)
    return first_items


@rule(
    "error",
    Sample(
        "TODO.md",
        before="",
        failing="- [ ] Open a shop (blocked)\n",
        passing="- [ ] Open a shop (blocked on: ID check; unblocks: owner)\n",
    ),
)
def blocked_reason(change: Change) -> Iterator[Finding]:
    """A to-do item is marked as blocked, but does not say what it is waiting for and who can unblock it.

    The agent would try it again in every run, and the person who could help would never hear about it.
    """
    fix = "add (blocked on: what it waits for; unblocks: who can act)."
    for file in change.files_with_role(TODO):
        blocked_entries = {item.entry for item in read_items(file.new_document) if item.status == "blocked"}
        for entry, missing_details in file.find_new_problems(_find_missing_details):
            if entry in blocked_entries:
                message = f"this item is blocked, and does not say {' or '.join(missing_details)}"
                yield file.finding(entry, message, fix)


def _find_missing_details(entry: Entry) -> list[str]:
    """Return what a blocked item fails to say, in words that fit into the finding's message."""
    task = entry.marks.task
    if task.status != "blocked":
        return []

    missing_details = []
    if not task.blocked_on:
        missing_details.append("on what")
    if not task.unblocks:
        missing_details.append("who unblocks it")
    return missing_details
