"""The `add` command: write a new entry to the memory, optionally replacing older entries.

An entry looks like "2026-03-02 Sales: 6 (source: shop API)". Here "Sales" is its key. Its kind (state, fact, decision,
killed and so on) decides which section of the file it goes in.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date

from gitmemory.agent.memory.causes.citing import resolve_causes
from gitmemory.agent.memory.lookup.by_id import FoundBelief, find_belief
from gitmemory.agent.memory.lookup.near import EntryFinder
from gitmemory.agent.memory.writing.added import Added
from gitmemory.agent.memory.writing.evidence import Evidence, save_with_evidence, source_with_evidence
from gitmemory.agent.memory.writing.keyed import (
    OldValue,
    back_up_if_uncommitted,
    describe_replacement,
    find_previous_state,
    find_values_to_replace,
    is_same_key,
    whole_entry_as_value,
)
from gitmemory.agent.memory.writing.outcomes import declare_outcomes
from gitmemory.agent.memory.writing.placement import find_topic_for_kind, insert_entry
from gitmemory.agent.runs.write_log import select_visible_texts
from gitmemory.agent.writer import Written, log_if_refused, require_text
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Place
from gitmemory.core.check.edit_guard import Edit, read_for_editing
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import list_marker_of
from gitmemory.core.markdown.context import has_label_or_caption
from gitmemory.core.markdown.declarations import DeclaredOutcome, read_stated_outcomes, wording_hash
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.hidden import uses_entry_dividers
from gitmemory.core.markdown.kinds import KINDS, kind_named_by_key, topic_of
from gitmemory.core.markdown.marks import ESTIMATE_MARKERS, format_citation, marks_of
from gitmemory.core.markdown.order import is_listed_oldest_first
from gitmemory.core.markdown.splice import (
    ITEM_NUMBER,
    Splice,
    apply_splices,
    end_of_section,
    escape_entry_text,
    label_lines,
    splices_to_remove_all,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.patterns import regex

_LEADING_BULLET = regex(r"^[-*+] ")
# "Sales" or "Price of ink"
_VALID_KEY = regex(r"[^:：|()]{1,60}")


def add(
    store: Store,
    text: str,
    kind: str | None,
    source: str | None,
    key: str | None,
    evidence: Evidence | None = None,
    replaces: Sequence[str] = (),
    because: Sequence[str] = (),
) -> Added:
    """Add an entry. It replaces the entries whose ids are in `replaces` or, failing that, the old value of its key."""
    if kind and kind not in KINDS:
        raise UsageError(f'unknown kind "{kind}"{did_you_mean(kind, KINDS)}')

    day, body = _split_off_date(without_causes(text), store.today)
    if key:
        body = _prefix_with_key(body, key)
    kind = kind or marks_of(body).kind
    if evidence and source in ESTIMATE_MARKERS:
        # Write "(estimate)" as a mark of its own, so that it is not merged into the citation of the evidence.
        body += format_citation(source)
        source = None

    with write_lock(store.repository), log_if_refused(store, store.require_path(MEMORY), text):
        causes = resolve_causes(store, because, text, source or "")
        replaced_by_id = _find_beliefs_in_one_file(store, replaces)
        path = replaced_by_id[0].version.file if replaced_by_id else store.require_path(MEMORY)
        before = read_for_editing(store, path, MEMORY)

        if replaced_by_id:
            old_values = [whole_entry_as_value(before, belief.require_entry()) for belief in replaced_by_id]
            if not kind and not marks_of(body).key:
                kind = kind_named_by_key(old_values[0].entry.marks.key)
        else:
            old_values = _find_values_with_same_key(before, body, kind, key)

        # An entry with a key gets no prefix such as "Decision:", unless it records a killed idea.
        prefix_kind = "" if key and kind != "killed" else kind
        citation = source_with_evidence(without_causes(source or ""), evidence)
        entry_text = format_entry(day, body, prefix_kind, citation) + causes.mark
        if key and not kind and not old_values:
            kind = "fact"

        edit = _plan_edit(store, path, before, entry_text, kind, old_values)
        if replaced_by_id or _needs_replacement_comment(before, old_values):
            edit = _declare_replacement(store, path, before, edit, old_values)
        written = save_with_evidence(evidence, store, path, before, edit, text)

    notes = list(causes.notes)
    for old_value in old_values:
        notes += describe_replacement(old_value, is_implicit=not (key or replaced_by_id))
        notes += back_up_if_uncommitted(store, path, old_value.lines)
    return _build_result(store.reopen(), written, notes)


def format_entry(day: str, body: str, kind: str, source: str | None) -> str:
    """Return an entry's text, such as "2026-03-02 Decision: Drop the ads (source: owner)".

    State and facts get no prefix like "Decision:", because their section already says what they are.
    """
    needs_prefix = kind not in ("", "state", "fact") and marks_of(body).kind != kind
    prefix = f"{kind.capitalize()}: " if needs_prefix else ""
    return f"{day} {prefix}{body}{format_citation(escape_entry_text(source or ''))}"


def _split_off_date(text: str, today: date) -> tuple[str, str]:
    """Return the date that the text starts with, or else today's, and the rest of the text."""
    body = require_text(_LEADING_BULLET.sub("", escape_entry_text(text)), "the entry")
    leading_date = dates.find_leading_date(body)
    if leading_date and leading_date.problem != "no year":
        return leading_date.text, dates.strip_leading_date(body)
    return str(today), body


def _prefix_with_key(body: str, key: str) -> str:
    """Return "KEY: BODY", unless the body already starts with that key."""
    key = escape_entry_text(key).rstrip(":")
    if not _VALID_KEY.fullmatch(key):
        raise UsageError(
            f'"{key}" cannot be a key: a key is a short label such as "Price", with no colon, bracket or pipe in it'
        )
    if is_same_key(marks_of(body).key, key):
        return body
    return f"{key}: {body}"


def _find_beliefs_in_one_file(store: Store, ids: Sequence[str]) -> list[FoundBelief]:
    """Look up the ids that were given to --replaces, without duplicates. Raise if they are in different files."""
    beliefs = {}
    for belief_id in ids:
        belief = find_belief(store, belief_id, action="replaced")
        beliefs[belief.version.belief_id] = belief

    paths = {belief.version.file for belief in beliefs.values()}
    if len(paths) > 1:
        raise UsageError(
            f"the entries to replace are in different files, {' and '.join(sorted(paths))}. "
            "Replace the entries in one file, and remove the others with `gitmemory forget ID`"
        )
    return list(beliefs.values())


def _find_values_with_same_key(document: Document, body: str, kind: str, key: str | None) -> list[OldValue]:
    """Return the old values that the new entry replaces. A state entry such as "Sales: 6" does so without --key."""
    key_in_body = marks_of(body).key
    if key:
        return find_values_to_replace(document, key_in_body or key)
    if kind == "state" and key_in_body and not kind_named_by_key(key_in_body):
        return find_previous_state(document, key_in_body, find_topic_for_kind(document, kind))
    return []


def _plan_edit(store: Store, path: str, before: Document, text: str, kind: str, old_values: Sequence[OldValue]) -> Edit:
    """Return an edit that removes the old values and inserts the new entry.

    The new entry goes in the section of the first old value, unless it is of a different kind.
    """
    needs_divider = uses_entry_dividers(before.text) or store.layout.needs_divider(path)
    if not old_values:
        return Edit(insert_entry(before, text, kind, store.today, needs_divider=needs_divider))

    first, *others = old_values
    text += first.inherited_suffix
    old_entries = [value.entry for value in old_values]
    removed_entries = [value.entry for value in old_values if not value.is_part_of_paragraph]
    net_added = 1 - len(removed_entries)

    if needs_divider:  # in a file with dividers between its entries, replace the value where it is
        if first.is_part_of_paragraph:
            net_added -= 1  # the new text becomes a line of that paragraph, not an entry
        after = apply_splices(before, Splice(first.line, len(first.lines), [text]), *_remove_values(before, others))
        return Edit(after, old_entries, net_added)

    children = _indent_children(old_values)
    is_same_kind = kind in ("", first.entry.marks.kind)
    if is_same_kind and _are_in_one_introduced_list(before, old_values):
        lines = [list_marker_of(first.lines[0]) + text, *children]
        after = apply_splices(before, *_replace_within_list(before, first, lines), *_remove_values(before, others))
        return Edit(after, old_entries, net_added)

    without_old_values = apply_splices(before, *_remove_values(before, old_values))
    topic = topic_of(first.entry.section) if is_same_kind else None
    after = insert_entry(without_old_values, text, kind, store.today, topic, children, original=before)
    return Edit(after, old_entries, net_added)


def _indent_children(old_values: Sequence[OldValue]) -> list[str]:
    """Return the lines that were below the old values, indented so that they nest under the new entry."""
    children = []
    for value in old_values:
        for line in value.children:
            needs_indent = line and not line[0].isspace()
            children.append(f"  {line}" if needs_indent else line)
    return children


def _are_in_one_introduced_list(document: Document, old_values: Sequence[OldValue]) -> bool:
    """Return whether the values are items of a list that a line such as "Prices:" introduces."""
    first = old_values[0].entry
    if first.label and any(value.entry.section != first.section for value in old_values):
        return False
    return first.shape == "item" and has_label_or_caption(document, first)


def _replace_within_list(document: Document, old: OldValue, lines: list[str]) -> list[Splice]:
    """Return splices that put the new item in the old one's place or, if the list is dated, at its newest end."""
    in_place = [Splice(old.line, old.height, lines)]
    labels_above = [label for label in document.labels if label.line < old.line and label.section == old.entry.section]
    if not labels_above:
        return in_place

    label = labels_above[-1]
    if label.is_bullet or old.is_part_of_paragraph or ITEM_NUMBER.match(lines[0]):
        return in_place
    other_items = [item for item in document.items_under(label) if item != old.entry]
    if not any(dates.find_leading_date(item.text) for item in other_items):
        return in_place

    if is_listed_oldest_first(document, topic_of(old.entry.section)):
        newest_end = end_of_section(document, label.line)
    else:
        newest_end = label_lines(document, label).stop
    if old.line <= newest_end <= old.line + old.height:
        return in_place
    return [Splice(old.line, old.height), Splice(newest_end, height=0, lines=lines)]


def _remove_values(document: Document, values: Sequence[OldValue]) -> list[Splice]:
    paragraph_splices = [Splice(value.line, value.height) for value in values if value.is_part_of_paragraph]
    whole_entries = [value.entry for value in values if not value.is_part_of_paragraph]
    return paragraph_splices + splices_to_remove_all(document, whole_entries)


def _needs_replacement_comment(before: Document, old_values: Sequence[OldValue]) -> bool:
    """Return whether a replacement by key must be recorded in a comment in the file.

    A shared key is enough for the history to link one old value to the new one. But if a comment already names the old
    value as the replacement of a still older one, it must go on to name the new value.
    """
    if len(old_values) > 1:
        return True
    old_wordings = [wording_hash(value.entry.text) for value in old_values]
    return any(outcome.replacement in old_wordings for outcome in read_stated_outcomes(before.text).values())


def _declare_replacement(store: Store, path: str, before: Document, edit: Edit, old_values: Sequence[OldValue]) -> Edit:
    """Add a comment to the edit, which records that the new entry replaces the old values."""
    old_texts = Counter(entry.text for entry in before.entries)
    changed_texts = Counter(entry.text for entry in edit.changed_entries)
    unchanged_texts = old_texts - changed_texts
    new_texts = list(Counter(entry.text for entry in edit.document.entries) - unchanged_texts)

    outcomes = {}
    if new_texts:
        outcomes = {
            wording_hash(value.entry.text): DeclaredOutcome(replacement=wording_hash(new_texts[0]))
            for value in old_values
        }
    return declare_outcomes(store, path, MEMORY, before, edit, outcomes)


def _build_result(store: Store, written: Written, extra_notes: list[str]) -> Added:
    """Look up the id of the entry that was just written, and the entries that are similar to it."""
    finder = EntryFinder(store, store.current_snapshot)
    place = Place(written.path, written.line)

    similar = []
    for match in finder.find_similar(lambda path, entry: Place(path, entry.line) == place):
        similar += match.related
    similar = [entry for entry in similar if select_visible_texts(store, entry.path, [entry.text])]

    return Added(
        path=written.path,
        line=written.line,
        text=written.text,
        findings=finder.add_ids_to_findings(written.findings),
        notes=written.notes + extra_notes,
        id=finder.id_at(place),
        near=similar,
    )
