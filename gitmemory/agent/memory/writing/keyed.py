"""What a new value for a label replaces, and what of that entry must stay."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.core.base.errors import UsageError
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.trees import Trees
from gitmemory.core.git.writing import commit_tree
from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.context import contexts_in, has_lead_in
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import key_in, section_kind, topic_of
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.markdown.marks import marks_of, own_height
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import one_line, tokens

_REPLACED = "refs/gitmemory/replaced"
_WRAPS_AT = 60  # columns; no editor breaks a shorter line
_ANOTHER_LABEL = regex(r"(?:[;,|·.] |[；，])[*_]{0,2}(\w[\w -]{0,25})[*_]{0,2}(?:: |：)")
_ANOTHER_CLAUSE = regex(r"[;.!?—–] +\w|[；。].")
_COMMENT = regex(r"<!--.*?-->")


class Holder(NamedTuple):
    """The lines that state a fact, within their entry."""

    entry: Entry
    line: int
    lines: list[str]
    children: list[str]  # what is nested under them, or follows them in the same entry
    is_one_line_of_it: bool = False  # the entry is a paragraph with a label on each line

    @property
    def kept_marks(self) -> str:
        """Comments and a pin go on to the new entry."""
        is_pinned = marks_of(" ".join(self.lines)).is_pinned
        return " (pinned)" * is_pinned + "".join(f" {each}" for each in _COMMENT.findall(" ".join(self.lines)))


def is_same_key(one: str, other: str) -> bool:
    return (tokens(one) or one) == (tokens(other) or other)


def holders_of(document: Document, key: str) -> list[Holder]:
    """All that give the label a value. A log's are its history, so one counts only if there is no other.

    Raises if they are under two headings, or if replacing one would drop more than its value.
    """
    holders = _labelled(document, key)
    holders = [each for each in holders if not _is_nested(each.entry)] or holders
    holders = [each for each in holders if section_kind(each.entry.section) != "log"] or holders[:1]
    contexts = {contexts_in(document)[each.entry]: each.line for each in holders}
    if len(contexts) > 1:
        places = " and ".join(f'under "{(context.titles or ["no subject"])[-1]}"' for context in contexts)
        raise UsageError(f'"{key}" stands {places}, so it names more than one thing; give the id with --replaces')
    for holder in holders:
        if why := _objection(holder):
            raise UsageError(f"line {holder.line} {why}; edit it by hand, or replace the whole entry with --replaces")
    return holders


def predecessors(document: Document, key: str, topic: tuple[str, ...] | None) -> list[Holder]:
    """The lines of state that a new one with this label follows, under the heading that it goes to."""
    holders = (each for each in _labelled(document, key) if topic_of(each.entry.section) == topic)
    return [each for each in holders if not has_lead_in(document, each.entry) and not _objection(each)]


def whole(document: Document, entry: Entry) -> Holder:
    return Holder(entry, entry.line, document.source(entry), [])


def notes_on(store: Store, path: str, old: Holder, is_unasked: bool) -> list[str]:
    """What the writer says of the lines that it replaced."""
    text = "\n".join(old.lines)
    has_more = _ANOTHER_CLAUSE.search(marks_of(one_line(_COMMENT.sub("", text))).claim.partition(":")[2])
    notes = [f"It replaced: {one_line(text)}"] if has_more or is_unasked else []
    return notes + keep_if_uncommitted(store, path, old.lines)


def keep_if_uncommitted(store: Store, path: str, lines: list[str]) -> list[str]:
    """Lines that a writer took out, and that no commit has, go into a ref. Returns what it should say of that."""
    if {*lines} <= {*store.read(path, MEMORY, store.head).lines}:
        return []
    trees, last = Trees(store.objects), store.repository.find(_REPLACED) or ""
    tree = trees.edited("", {path: trees.stored(redact("".join(f"{line}\n" for line in lines)).encode())})
    move_ref(store.repository, _REPLACED, commit_tree(store.repository, tree, [last], "Replaced before a commit"))
    return [f"The entry that went was never committed. `git log -p {_REPLACED}` has it."]


def _is_nested(entry: Entry) -> bool:
    """A value under a bullet label is a detail of that list, so one at the top level comes first."""
    return any(isinstance(title, BulletLabel) for title in entry.section)


def _labelled(document: Document, key: str) -> list[Holder]:
    holders = (_in_entry(document, entry, key) for entry in document.entries if entry.marks.kind != "killed")
    return [*filter(None, holders)]


def _in_entry(document: Document, entry: Entry, key: str) -> Holder | None:
    lines = document.source(entry)
    labelled = [at for at, line in enumerate(lines) if key_in(line.strip())] if entry.shape == "paragraph" else []
    if len(labelled) > 1:
        start = next((at for at in labelled if is_same_key(key_in(lines[at].strip()), key)), None)
        if start is None:
            return None
        end = next((at for at in labelled if at > start), len(lines))
        return Holder(entry, entry.line + start, *_value_and_rest(lines[start:end]), True)
    if not is_same_key(entry.marks.key, key):
        return None
    return Holder(entry, entry.line, *_value_and_rest(lines))


def _value_and_rest(lines: list[str]) -> tuple[list[str], list[str]]:
    """A line belongs to the value above it only if it carries that sentence on."""
    height = 1
    while height < own_height(lines) and (lines[height].lstrip()[0].islower() or lines[height - 1].endswith(",")):
        height += 1
    return lines[:height], lines[height:]


def _objection(holder: Holder) -> str:
    if other := _other_facts(holder):
        return f'also holds "{other}", which replacing it would drop'
    last = holder.lines[-1].rstrip()
    may_be_wrapped = len(last) >= _WRAPS_AT and not last.endswith((".", "!", "?", "。"))
    if may_be_wrapped and own_height([last, *holder.children]) > 1:
        return "may go on in the line below it"
    return ""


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
