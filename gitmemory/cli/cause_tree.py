"""Draw what a belief rests on, or what it led to, as a tree."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from gitmemory.agent.memory.causes.link_labels import describe_link
from gitmemory.agent.memory.causes.links import Linked
from gitmemory.cli.terminal import display_width, join, paint, split_rows, terminal_width, wrap
from gitmemory.cli.word_diff import format_change
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.words import format_count

_MAX_ENTRIES = 25
_MAX_ENTRIES_ON_TERMINAL = 10
_MAX_DEPTH = 6  # deeper entries would leave no room for their text
_MAX_ROWS = 2  # for one entry, on a terminal
_MAX_TEXT_CHARS = 200
_MIN_TEXT_WIDTH = 20
_MIN_ROW_WIDTH = 10
_WRAPPING_LOSS = 7  # the columns that usually stay empty in a row of wrapped text


def format_tree(
    entries: Sequence[Linked], path: str, doubted_ids: Collection[str], *, are_causes: bool, in_full: bool
) -> list[str]:
    """Return a title and a tree of the entries, which come nearest first. `path` is the file of the tree's start."""
    shown = entries if in_full else _pick_nearest(entries)
    title = "Rests on" if are_causes else "Led to"

    lines: list[str] = [paint(f"{title} ({len(entries):,})", "bold")]
    lines += draw_tree(shown, path, doubted_ids, are_causes=are_causes, in_full=in_full)

    shown_ids = {entry.id for entry in shown}
    if omitted := [entry for entry in entries if entry.id not in shown_ids]:
        lines.append(paint(f"  … and {_count_omitted(omitted, doubted_ids)}; --all lists them", "dim"))
        # The first cause of a long chain says more than those in its middle.
        farthest = omitted[-1]
        if farthest.depth > shown[-1].depth:
            lines.append(paint(f"  The farthest, {format_count(farthest.depth, 'link')} away:", "dim"))
            is_doubted = farthest.id in doubted_ids
            remarks = _list_remarks(farthest, path, is_doubted, are_causes)
            lines.append(_format_entry(farthest, is_doubted, remarks, "     ", "     ", in_full))
    return lines


def draw_tree(
    entries: Sequence[Linked], path: str, doubted_ids: Collection[str], *, are_causes: bool, in_full: bool
) -> list[str]:
    """Return the rows of a tree that has all of the entries. Without `in_full`, long texts are shortened."""
    lines = []
    for entry, branch, continuation in _walk(entries):
        is_doubted = entry.id in doubted_ids
        remarks = _list_remarks(entry, path, is_doubted, are_causes)
        lines.append(_format_entry(entry, is_doubted, remarks, branch, continuation, in_full))
    return lines


def _pick_nearest(entries: Sequence[Linked]) -> list[Linked]:
    """Return the entries that a short tree has room for. The parent of each is among them, as it is nearer."""
    limit = _MAX_ENTRIES_ON_TERMINAL if terminal_width() else _MAX_ENTRIES
    if len(entries) == limit + 1:  # to count the last would take as much room as to show it
        limit += 1
    return [entry for entry in entries[:limit] if entry.depth <= _MAX_DEPTH]


def _walk(entries: Sequence[Linked]) -> Iterator[tuple[Linked, str, str]]:
    """Yield each entry after its parent, with the lines to draw before its first row and before its other rows."""
    children = defaultdict(list)
    for entry in entries:
        children[entry.parent].append(entry)

    # A stack, because a chain may be longer than Python's limit on recursion.
    stack = [(entry, "  ") for entry in reversed(entries) if entry.depth == 1]
    while stack:
        entry, indent = stack.pop()
        if entry.depth > _MAX_DEPTH:
            yield entry, f"{indent}┆  ", f"{indent}┆  "
            child_indent = indent
        else:
            is_last = entry is children[entry.parent][-1]
            child_indent = indent + ("   " if is_last else "│  ")
            yield entry, indent + ("└─ " if is_last else "├─ "), child_indent
        stack += [(child, child_indent) for child in reversed(children[entry.id])]


def _list_remarks(entry: Linked, start_path: str, is_doubted: bool, is_cause: bool) -> list[str]:
    remarks: list[str] = []
    if entry.state == "retracted":
        remarks.append(paint("retracted", "red"))
    elif not entry.live:
        remarks.append(paint(entry.state, "cyan"))
    if is_doubted:
        remarks.append(paint("in doubt", "red"))
    if link := describe_link(entry, is_cause):
        remarks.append(paint(link, "dim"))
    if entry.path != start_path:
        remarks.append(paint(entry.path, "dim"))
    if entry.depth > _MAX_DEPTH:  # its indentation no longer shows its parent
        remarks.append(paint(f"through {entry.parent}", "dim"))
    return remarks


def _format_entry(
    entry: Linked, is_doubted: bool, remarks: Sequence[str], branch: str, continuation: str, in_full: bool
) -> str:
    """Return an entry's id, text and remarks. Only the text is ever shortened."""
    start = join([paint("! " if is_doubted else "", "red"), paint(entry.id, "yellow")])
    ending = join(join(["  · ", remark]) for remark in remarks)
    margin = display_width(branch)
    width = terminal_width()
    room = max(_MIN_ROW_WIDTH, width - margin) if width else None

    if in_full:
        limit = None
    elif room:
        limit = (room - _WRAPPING_LOSS) * _MAX_ROWS - display_width(start) - display_width(ending)
        limit = max(_MIN_TEXT_WIDTH, limit)
    else:
        limit = _MAX_TEXT_CHARS
    text = format_change(None, without_causes(entry.text), entry.label, limit)
    if not entry.live and entry.state != "retracted":
        text = paint(text, "dim")

    body = join([start, " ", text, ending])
    first_row, *other_rows = split_rows(wrap(body, room))
    rows = [join([paint(branch, "dim"), first_row])]
    rows += [join([paint(continuation, "dim"), row]) for row in other_rows]
    return join(rows, "\n")


def _count_omitted(omitted: Sequence[Linked], doubted_ids: Collection[str]) -> str:
    """Return a count such as "490 more (2 retracted, 9 in doubt)"."""
    counts: Counter[str] = Counter(entry.state for entry in omitted if not entry.live)
    counts.update("in doubt" for entry in omitted if entry.id in doubted_ids)
    details = ", ".join(f"{count:,} {state}" for state, count in counts.most_common())
    return f"{len(omitted):,} more ({details})" if details else f"{len(omitted):,} more"
