"""Find the old value that a new value for the same key replaces.

A key is the label before the colon, such as "Sales" in "2026-01-05 Sales: 6". Only the old value may be removed: any
other facts or nested lines in the same entry must survive.
"""

from __future__ import annotations

from itertools import chain, repeat
from typing import NamedTuple

from gitmemory.core.base.errors import UsageError
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.trees import Trees
from gitmemory.core.git.writing import commit_tree
from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.context import contexts_by_entry, has_label_or_caption
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import extract_key, section_kind, topic_of
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.markdown.marks import count_own_lines, marks_of
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import one_line, split_into_words

_BACKUP_REF = "refs/gitmemory/replaced"
_MIN_WRAPPED_LINE_CHARS = 60  # no editor wraps a shorter line
_MAX_UNTITLED_COLUMNS = 50

# A second label on the same line: "; Visitors: " in "Sales: 6; Visitors: 40"
_SECOND_LABEL = regex(r"(?:[;,|·.] |[；，])[*_]{0,2}(\w[\w -]{0,25})[*_]{0,2}(?:: |：)")
# The start of a second clause or sentence: "; r" in "6; refunds are pending"
_SECOND_CLAUSE = regex(r"[;.!?—–] +\w|[；。].")
_HTML_COMMENT = regex(r"<!--.*?-->")
_PARENTHESES = regex(r"\([^()]*\)")


class OldValue(NamedTuple):
    """The lines of an entry that a new value will replace."""

    entry: Entry
    line: int
    lines: list[str]
    children: list[str]  # the lines after them in the same entry, such as nested items, which are kept
    is_part_of_paragraph: bool = False  # the entry is a paragraph that has several keys, each on its own line

    @property
    def height(self) -> int:
        """The number of lines, including the children."""
        return len(self.lines) + len(self.children)

    @property
    def inherited_suffix(self) -> str:
        """The "(pinned)" mark and the HTML comments of the old value, to be appended to the new one."""
        text = " ".join(self.lines)
        suffix = " (pinned)" if marks_of(text).is_pinned else ""
        for comment in _HTML_COMMENT.findall(text):
            suffix += f" {comment}"
        return suffix


def is_same_key(left: str, right: str) -> bool:
    """Compare two keys by their words. A key with no words, such as an emoji, is compared exactly."""
    return (split_into_words(left) or left) == (split_into_words(right) or right)


def find_values_to_replace(document: Document, key: str) -> list[OldValue]:
    """Return the old values that `add --key` replaces.

    Raise if they are under different headings, or if replacing one would also remove other information.
    """
    values = _find_values(document, key)

    # A value in a nested list is a detail of that list, so prefer values at the top level.
    top_level = [value for value in values if not _is_nested(value.entry)]
    values = top_level or values

    # Values in a log section are history. Replace the first of them only if the key appears nowhere else.
    outside_log = [value for value in values if section_kind(value.entry.section) != "log"]
    values = outside_log or values[:1]

    _require_one_subject(document, key, values)
    for value in values:
        reason = _why_unsafe_to_replace(value)
        if reason:
            raise UsageError(
                f'cannot update "{key}", because line {value.line} {reason}. '
                "Edit the line by hand, or replace the whole entry with --replaces ID"
            )
    return values


def find_previous_state(document: Document, key: str, topic: tuple[str, ...] | None) -> list[OldValue]:
    """Return the old values that a new state entry replaces: those with the same key under the headings in `topic`.

    The user did not ask for a replacement, so a value that is unsafe to replace is skipped without an error.
    """
    in_section = [value for value in _find_values(document, key) if topic_of(value.entry.section) == topic]
    return [
        value
        for value in in_section
        if not has_label_or_caption(document, value.entry) and not _why_unsafe_to_replace(value)
    ]


def whole_entry_as_value(document: Document, entry: Entry) -> OldValue:
    """Return an OldValue that replaces all of the entry, including its nested lines."""
    return OldValue(entry, entry.line, document.lines_of(entry), children=[])


def describe_replacement(value: OldValue, is_implicit: bool) -> list[str]:
    """Return a note that quotes the old value, if the user may not expect to lose it.

    That is so if the user did not ask for a replacement (`is_implicit`), or if the old value had several clauses.
    """
    text = "\n".join(value.lines)
    claim = marks_of(one_line(_HTML_COMMENT.sub("", text))).claim
    _key, _, after_key = claim.partition(":")
    if is_implicit or _SECOND_CLAUSE.search(after_key):
        return [f"It replaced: {one_line(text)}"]
    return []


def back_up_if_uncommitted(store: Store, path: str, removed_lines: list[str]) -> list[str]:
    """Save removed lines under a git ref if the last commit lacks any of them. Return notes for the user."""
    committed_lines = store.read(path, MEMORY, store.head).lines
    if set(removed_lines) <= set(committed_lines):
        return []

    trees = Trees(store.objects)
    previous_backup = store.repository.find_commit(_BACKUP_REF) or ""
    text = redact("".join(f"{line}\n" for line in removed_lines))
    tree = trees.with_files(tree="", files={path: trees.write_blob(text.encode())})
    commit = commit_tree(store.repository, tree, [previous_backup], "Replaced before a commit")
    move_ref(store.repository, _BACKUP_REF, commit)
    return [f"The removed entry was never committed. `git log -p {_BACKUP_REF}` shows a backup."]


def _require_one_subject(document: Document, key: str, values: list[OldValue]) -> None:
    """Raise if the values are under different headings, like a "Price" under both "Ink" and "Paper"."""
    contexts = dict.fromkeys(contexts_by_entry(document)[value.entry] for value in values)
    if len(contexts) <= 1:
        return

    headings = [context.titles[-1] if context.titles else "no subject" for context in contexts]
    places = " and ".join(f'under "{heading}"' for heading in headings)
    raise UsageError(
        f'the key "{key}" appears {places}, so it is unclear which entry to update; give the id with --replaces'
    )


def _is_nested(entry: Entry) -> bool:
    return any(isinstance(title, BulletLabel) for title in entry.section)


def _find_values(document: Document, key: str) -> list[OldValue]:
    """Return every value of the key in the document. Entries that record a killed idea are skipped."""
    values = []
    for entry in document.entries:
        if entry.marks.kind == "killed":
            continue
        value = _find_value_in_entry(document, entry, key)
        if value:
            values.append(value)
    return values


def _find_value_in_entry(document: Document, entry: Entry, key: str) -> OldValue | None:
    lines = document.lines_of(entry)
    if entry.shape == "paragraph":
        keyed_indexes = [index for index, line in enumerate(lines) if extract_key(line.strip())]
        if len(keyed_indexes) > 1:
            return _find_value_in_paragraph(entry, lines, keyed_indexes, key)

    if not is_same_key(entry.marks.key, key):
        return None
    value_lines, children = _split_off_children(lines)
    return OldValue(entry, entry.line, value_lines, children)


def _find_value_in_paragraph(entry: Entry, lines: list[str], keyed_indexes: list[int], key: str) -> OldValue | None:
    """Find the key's value in a paragraph with several keys. `keyed_indexes` says which lines start with a key."""
    ends = [*keyed_indexes[1:], len(lines)]
    for start, end in zip(keyed_indexes, ends, strict=True):
        if is_same_key(extract_key(lines[start].strip()), key):
            value_lines, children = _split_off_children(lines[start:end])
            return OldValue(entry, entry.line + start, value_lines, children, is_part_of_paragraph=True)
    return None


def _split_off_children(lines: list[str]) -> tuple[list[str], list[str]]:
    """Return the first line with any lines that continue its sentence, and then the remaining lines."""
    height = 1
    while height < count_own_lines(lines):
        continues_sentence = lines[height].lstrip()[0].islower() or lines[height - 1].endswith(",")
        if not continues_sentence:
            break
        height += 1
    return lines[:height], lines[height:]


def _why_unsafe_to_replace(value: OldValue) -> str:
    """Return why replacing this value could lose other information, or "" if it is safe."""
    other_fact = _find_extra_cell(value.entry) if value.entry.shape == "row" else _find_second_label(value.lines)
    if other_fact:
        return f'also contains "{other_fact}", which would be lost'

    last_line = value.lines[-1].rstrip()
    may_be_wrapped = len(last_line) >= _MIN_WRAPPED_LINE_CHARS and not last_line.endswith((".", "!", "?", "。"))
    if may_be_wrapped and count_own_lines([last_line, *value.children]) > 1:
        return "may continue on the next line"
    return ""


def _find_extra_cell(row: Entry) -> str:
    """Return the first cell of a table row that is not its key, its value, a date or a source. Return "" if none is."""
    titles = chain(row.columns, repeat("", _MAX_UNTITLED_COLUMNS))
    content_cells = [
        cell
        for title, cell in zip(titles, split_cells(row.text), strict=False)
        if dates.strip_leading_date(cell) and not sourcing.SOURCE_COLUMN.search(title)
    ]
    extra_cells = content_cells[2:]  # the first two are the key and the value
    return extra_cells[0] if extra_cells else ""


def _find_second_label(lines: list[str]) -> str:
    """Return "Visitors" for "Sales: 6; Visitors: 40". Return "" if the only further label introduces a source."""
    text = _HTML_COMMENT.sub("", " ".join(lines))
    _key, _, after_key = _PARENTHESES.sub("", text).partition(":")
    labels: list[str] = _SECOND_LABEL.findall(after_key)
    return next((label for label in labels if not sourcing.SOURCE_COLUMN.search(label)), "")
