"""Rules on writes that went wrong: a change that loses entries, and a change that writes entries twice.

An *entry* is one list item, table row or paragraph. `loss.py` works out which entries count as lost.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Hashable, Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.notes import NOTES, day_of_note
from gitmemory.core.markdown.hidden import blank_hidden_parts
from gitmemory.core.matching.damage import count_escaped_entries
from gitmemory.core.rules.change import SHORT_COMMIT_ID_CHARS, Change, FileChange
from gitmemory.core.rules.loss import Loss, find_loss, format_line_ranges
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import dates
from gitmemory.core.text.words import format_count, shorten

_SAMPLE_FACTS = """\
## Facts
- 2026-03-02 The shop is live
- 2026-03-02 Invoices go out as PDF
- 2026-03-02 Backups run at night
- 2026-03-02 Ink is dear
"""

_MAX_ENTRIES_IN_MESSAGE = 4  # the suggested command still restores all of them
_MAX_QUOTE_CHARS = 50


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before=_SAMPLE_FACTS,
        failing=_SAMPLE_FACTS.replace("- 2026-03-02 Invoices go out as PDF\n", ""),
        passing=_SAMPLE_FACTS.replace("go out", "are sent"),
    ),
    Trait.LOSS | Trait.REPORTED_WHILE_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def mass_deletion(change: Change) -> Iterator[Finding]:
    """A change loses memory entries, open to-do items, or most of a dated note.

    That is often an accident and not a decision. An entry is lost if it was deleted, replaced by a placeholder,
    garbled, run together with another, or turned into text that is no longer read as an entry. It is not lost if it was
    moved, merged, reworded, finished, retracted, replaced, or removed with `forget`. Nor is it lost if it had expired,
    was struck out, or was dropped from a log to make room.

    Other memory tools prune their files routinely. In their files, the rule reports only damaged entries, or the loss
    of more than half of a file.
    """
    pruned_files = change.files_where(lambda role: role.is_pruned)
    dated_notes = [file for file in change.files_with_role(NOTES) if day_of_note(file.path)]
    for file in pruned_files + dated_notes:
        yield from _check_escaped_newlines(file)
        if not file.old_documents:
            continue  # a new file has lost nothing, so it need not be parsed

        loss = find_loss(change, file)
        if loss.entries and _is_worth_reporting(change, file, loss):
            yield file.finding(1, _describe_loss(file, loss), _advise_on_restoring(file, loss), excerpt="")


def _is_worth_reporting(change: Change, file: FileChange, loss: Loss) -> bool:
    if loss.damaged or len(loss.entries) > loss.old_count / 2:
        return True
    if file.role is NOTES:
        return False
    is_set_in_config = mass_deletion.name in change.config.rules
    return change.author.is_agent or is_set_in_config or not file.strictness.is_exempt_from_style


def _describe_loss(file: FileChange, loss: Loss) -> str:
    message = f"this change loses {len(loss.entries)} of the {format_count(loss.old_count, 'entry')} in {file.path}"
    if loss.damaged:
        kinds_of_damage = dict.fromkeys(loss.damaged.values())
        message += f" ({' or '.join(kinds_of_damage)})"

    quotes = []
    for entry in loss.entries[:_MAX_ENTRIES_IN_MESSAGE]:
        text = dates.strip_leading_date(entry.labelled_text)
        quotes.append(f'"{shorten(text, _MAX_QUOTE_CHARS)}"')
    message += f": {', '.join(quotes)}"

    if len(loss.entries) > len(quotes):
        message += f" and {len(loss.entries) - len(quotes)} more"
    return message


def _advise_on_restoring(file: FileChange, loss: Loss) -> str:
    first_lost = loss.entries[0]
    parent_index = next(index for index, parent in enumerate(file.parents) if parent and first_lost in parent.entries)

    if loss.damaged or not file.new_document.text.strip():
        return (
            f"if that was not meant, `{file.undo_command(parent_index)}` brings the whole file back. "
            "That command discards any newer text in the file, so copy the newer text out first."
        )

    commit, path = file.origins[parent_index]
    location = shlex.quote(f"{commit[:SHORT_COMMIT_ID_CHARS]}:{path}:{format_line_ranges(loss.entries)}")
    return (
        f"if that was not meant, restore only the lost entries with `gitmemory restore {location}`. "
        "If they would put the file over its cap, make room first."
    )


def _check_escaped_newlines(file: FileChange) -> Iterator[Finding]:
    r"""Report entries that ended up on one line because their line breaks were written as a literal \n."""
    for line_number, line in _find_new_prose_with_escaped_newlines(file):
        entry_count = count_escaped_entries(line)
        if entry_count:
            message = f"a written-out \\n hides {format_count(entry_count, 'entry')} inside this line"
            yield file.finding(line_number, message, "replace each \\n with a real line break.", point_at="\\n")


def _find_new_prose_with_escaped_newlines(file: FileChange) -> Iterator[tuple[int, str]]:
    r"""Yield the number and text of each new line with a literal \n, leaving out code, comments and front matter."""
    line_numbers = [number for number, line in file.new_lines if "\\n" in line]
    if not line_numbers:
        return

    visible_text, hidden_parts = blank_hidden_parts("\n".join(file.new_document.lines))
    visible_lines = visible_text.split("\n")

    fenced_lines: set[int] = set()
    for part in hidden_parts:
        if part.kind == "fence" and part.is_closed:
            fenced_lines.update(part.lines)

    list_lines: set[int] = set()
    for entry in file.new_document.entries:
        if entry.shape == "item":
            list_lines.update(range(entry.line, entry.end_line + 1))

    for number in line_numbers:
        is_indented_code = number not in list_lines and file.new_document.lines[number - 1].startswith(("    ", "\t"))
        if number not in fenced_lines and not is_indented_code:
            yield number, visible_lines[number - 1]


@rule(
    "warning",
    Sample("MEMORY.md", before=_SAMPLE_FACTS, failing=_SAMPLE_FACTS * 2, passing=_SAMPLE_FACTS),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def written_twice(change: Change) -> Iterator[Finding]:
    """Several entries are written a second time, word for word and under the same heading.

    This usually means that a section was appended when it should have been replaced. Over time, the two copies drift
    apart.
    """
    for file in change.files_where(lambda role: role.is_pruned):
        new_counts = Counter(entry.content_key for entry in file.new_document.entries if not entry.marks.is_filler)
        if len(new_counts) == new_counts.total():  # no entry appears twice
            continue

        old_counts: Counter[Hashable] = Counter()  # the highest count in any parent
        for document in file.old_documents:
            old_counts |= Counter(entry.content_key for entry in document.entries)

        last_copies = {}
        for entry in file.new_document.entries:
            if old_counts[entry.content_key] == 1 and new_counts[entry.content_key] > 1:
                last_copies[entry.content_key] = entry

        if len(last_copies) > 1:
            topmost_copy = min(last_copies.values())
            message = f"{len(last_copies)} entries now appear twice, including this one"
            yield file.finding(topmost_copy, message, "delete the second copy of each.")
