"""What `add --key` replaces, and what of that entry must stay."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.base.errors import UsageError
from gitmemory.formats.memory import MEMORY
from gitmemory.git.refs import move_ref
from gitmemory.git.trees import Trees
from gitmemory.git.writing import commit_tree
from gitmemory.markdown.blocks import cells
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.kinds import key_in, section_kind
from gitmemory.markdown.marks import marks_of, own_height
from gitmemory.store.store import Store
from gitmemory.text import dates
from gitmemory.text.patterns import regex
from gitmemory.text.secrets.quick import redact
from gitmemory.text.sources import sourcing
from gitmemory.text.words import one_line, tokens

_REPLACED = "refs/gitmemory/replaced"
_ANOTHER_LABEL = regex(r"(?:[;,|·.] |[；，])[*_]{0,2}(\w[\w -]{0,25})[*_]{0,2}(?:: |：)")
_ANOTHER_CLAUSE = regex(r"[;.!?—–] +\w|[；。].")
_COMMENT = regex(r"<!--.*?-->")


class Holder(NamedTuple):
    """The lines that state a fact, within their entry."""

    entry: Entry
    line: int
    lines: list[str]
    children: list[str]  # nested under them
    is_one_line_of_it: bool = False  # the entry is a paragraph with a label on each line

    @property
    def kept_marks(self) -> str:
        """Comments and a pin go on to the new entry."""
        is_pinned = marks_of(" ".join(self.lines)).is_pinned
        return " (pinned)" * is_pinned + "".join(f" {each}" for each in _COMMENT.findall(" ".join(self.lines)))


def is_same_key(one: str, other: str) -> bool:
    return (tokens(one) or one) == (tokens(other) or other)


def holder_of(document: Document, key: str) -> Holder | None:
    """A line of the log that has the same label is the last choice. Raises if it also states other things."""
    holders = (_in_entry(document, entry, key) for entry in document.entries if entry.marks.kind != "killed")
    found = min(filter(None, holders), key=lambda holder: section_kind(holder.entry.section) == "log", default=None)
    if found and (other := _other_facts(found)):
        raise UsageError(
            f'line {found.line} also holds "{other}", which replacing it would drop; edit that line by hand'
        )
    return found


def notes_on(store: Store, old: Holder) -> list[str]:
    """What the writer says of the lines that it replaced."""
    text = redact("\n".join(old.lines))
    has_more = _ANOTHER_CLAUSE.search(marks_of(one_line(_COMMENT.sub("", text))).claim.partition(":")[2])
    notes = [f"It replaced: {one_line(text)}"] if has_more else []
    return notes + keep_if_uncommitted(store, store.path_of(MEMORY), old.lines)


def keep_if_uncommitted(store: Store, path: str, lines: list[str]) -> list[str]:
    """Lines that a writer took out, and that no commit has, go into a ref. Returns what it should say of that."""
    if {*lines} <= {*store.read(path, MEMORY, store.head).lines}:
        return []
    trees, last = Trees(store.objects), store.repository.find(_REPLACED) or ""
    tree = trees.edited("", {path: trees.stored(redact("".join(f"{line}\n" for line in lines)).encode())})
    move_ref(store.repository, _REPLACED, commit_tree(store.repository, tree, [last], "Replaced before a commit"))
    return [f"The entry that it replaced was never committed. `git log -p {_REPLACED}` has it."]


def _in_entry(document: Document, entry: Entry, key: str) -> Holder | None:
    lines = document.source(entry)
    labelled = [at for at, line in enumerate(lines) if key_in(line.strip())] if entry.shape == "paragraph" else []
    if len(labelled) > 1:
        start = next((at for at in labelled if is_same_key(key_in(lines[at].strip()), key)), None)
        end = next((at for at in labelled if start is not None and at > start), len(lines))
        if start is None:
            return None
        return Holder(entry, entry.line + start, lines[start:end], [], True)
    height = own_height(lines)
    if not is_same_key(entry.marks.key, key):
        return None
    return Holder(entry, entry.line, lines[:height], lines[height:])


def _other_facts(holder: Holder) -> str:
    if holder.entry.shape == "row":
        row = zip((*holder.entry.columns, *[""] * 50), cells(holder.entry.text), strict=False)
        stated = [
            cell for title, cell in row if dates.without_leading(cell) and not sourcing.SOURCE_COLUMN.search(title)
        ]
        return "".join(stated[2:3])
    text = re.sub(r"\([^()]*\)", "", _COMMENT.sub("", " ".join(holder.lines))).partition(":")[2]
    labels = (label for label in _ANOTHER_LABEL.findall(text) if not sourcing.SOURCE_COLUMN.search(label))
    return next(labels, "")
