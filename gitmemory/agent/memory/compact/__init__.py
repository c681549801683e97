"""The `compact` command: shrink the memory file to under 80% of its size cap, and clear finished to-do items.

The least useful entries go first. If the config names a summarizer, the entries of one day may be replaced by a
one-line summary. Nothing is lost: only committed text is removed, and `search` still finds it in the history.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from gitmemory.agent.memory.compact.order import Candidate, Tier, rank_for_removal
from gitmemory.agent.memory.compact.plan import MAX_ENTRIES_IN_COMMENT, RemovalPlan
from gitmemory.agent.memory.compact.summaries import summarize_until_it_fits
from gitmemory.agent.memory.writing.outcomes import declare_outcomes
from gitmemory.agent.writer import check_and_save
from gitmemory.core.base.config import Cap
from gitmemory.core.beliefs.net_changes import COMPACTED
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO, read_items
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import BULLET, list_marker_of
from gitmemory.core.markdown.declarations import make_forgotten_outcomes, without_declarations, wording_hash
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.splice import (
    apply_splices,
    renumber_lists,
    splice_to_replace,
)
from gitmemory.core.markdown.tasks import without_bracketed_note
from gitmemory.core.rules.files import NEAR_CAP_SHARE, measure_cap_usage
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import format_count, shorten, strip_formatting

# What matters is given up only to get under this share of the cap, which leaves a little room to write in.
_LAST_RESORT_SHARE = 0.95
_MAX_NAMED_LOSSES = 20
_MAX_QUOTE_CHARS = 200
_HOW_TO_MAKE_ROOM = (
    "`gitmemory forget ID` drops an entry that no longer matters, "
    "and `gitmemory add TEXT --replaces ID ID` merges several."
)

_DESCRIPTION_BY_TIER = {
    Tier.CAUSE: "a log line",
    Tier.DECISION: "a decision",
    Tier.LESSON: "a lesson",
    Tier.RESTORED: "an entry that the owner restored",
}

# "[ ]" or "[x]" at the start of a line
_CHECKBOX = regex(r"(?m)^\[.?\]")


@dataclass
class Compaction:
    """The result of `compact`. `lines` and `bytes` are the memory file's size afterwards, as its cap counts it.

    `folded` counts the entries that were replaced by a summary of their day, `dropped` lists the entries that were
    removed outright, and `cleared` lists the finished to-do items that were removed. `is_enough` says whether the
    memory file is under 80% of its cap. `notes` names the dropped entries that were more than plain log lines. They
    are the last of `dropped`, and `named` counts them.
    """

    folded: int = 0
    dropped: list[str] = field(default_factory=list)
    cleared: list[str] = field(default_factory=list)
    lines: int = 0
    bytes: int = 0
    is_enough: bool = True
    notes: list[str] = field(default_factory=list)
    named: int = 0


def compact(store: Store, dry_run: bool) -> Compaction:
    """Shrink the memory file and the to-do list. A dry run writes nothing, and does not call the summarizer."""
    result = Compaction()
    with write_lock(store.repository):
        if store.layout.primary_path(MEMORY):
            memory = store.read_primary(MEMORY)
            edit = _shrink_memory(store, memory, result, dry_run)
            if edit.document != memory and not dry_run:
                check_and_save(store, MEMORY, memory, edit, input_text="")

        if store.layout.primary_path(TODO):
            todo_list = store.read_primary(TODO)
            edit = _clear_done_items(store, todo_list, result)
            if edit.document != todo_list and not dry_run:
                check_and_save(store, TODO, todo_list, edit, input_text="")
    return result


def _clear_done_items(store: Store, document: Document, result: Compaction) -> Edit:
    """Return an edit that removes the finished items from the to-do list, and list those items in `result`."""
    path = store.require_path(TODO)
    committed_texts = _normalize_entries(store.read(path, TODO, store.head))

    done = []
    for item in read_items(document):
        has_open_subtask = "- [ ]" in item.text
        if item.status == "done" and not has_open_subtask and _normalize_entry(document, item.entry) in committed_texts:
            done.append(item)
    result.cleared = [item.text for item in done]

    entries = [item.entry for item in done]
    after = apply_splices(document, *(splice_to_replace(entry, lines=[]) for entry in entries))
    edit = Edit(renumber_lists(after, document), entries, added_count=None)
    if not done:
        return edit
    # Record the removal, because the last commit may still show these items as open.
    return declare_outcomes(store, path, TODO, document, edit, {})


def _shrink_memory(store: Store, document: Document, result: Compaction, dry_run: bool) -> Edit:
    """Return an edit that brings the memory file under 80% of its cap if possible, and describe it in `result`."""
    cap = store.enforced_config.caps[MEMORY.name]
    if _has_room(document, cap):
        result.lines, result.bytes = _measure(document)
        return Edit(document, added_count=0)

    committed_texts = _normalize_entries(store.read(store.require_path(MEMORY), MEMORY, store.head))
    candidates = rank_for_removal(store)
    removable = [
        candidate for candidate in candidates if _normalize_entry(document, candidate.belief.entry) in committed_texts
    ]

    plan = RemovalPlan(document, cap)
    summarizer = None if dry_run else store.committed_config.summarizer
    plain = [candidate for candidate in removable if candidate.is_plain]
    share = NEAR_CAP_SHARE if _can_make_room(document, cap, plain) else _LAST_RESORT_SHARE
    for tier, group in groupby(plain, attrgetter("tier")):
        entries = [candidate.belief.entry for candidate in group]
        if tier is Tier.NEWEST:
            _drop_until_under(plan, entries, share)
            continue
        if summarizer:
            result.notes += summarize_until_it_fits(store, plan, entries, summarizer)
        _drop_old_log_lines(plan, entries)

    valuable = [candidate.belief.entry for candidate in removable if not candidate.is_plain]
    has_uncommitted_plain = len(plain) < sum(candidate.is_plain for candidate in candidates)
    if has_uncommitted_plain:  # those lines can make the room after a commit
        _drop_while_over_cap(plan, valuable)
    else:
        _drop_until_under(plan, valuable, _LAST_RESORT_SHARE)
    edit = _build_edit(store, plan)

    dropped = [candidate for candidate in removable if candidate.belief.entry in plan.dropped]
    result.folded = len(plan.summarized)
    result.dropped = [candidate.belief.entry.labelled_text for candidate in dropped]
    losses = [candidate for candidate in reversed(dropped) if not candidate.is_plain]
    result.notes += _describe_losses(losses)
    result.named = min(len(losses), _MAX_NAMED_LOSSES)
    result.lines, result.bytes = _measure(edit.document)
    result.is_enough = _has_room(edit.document, cap)
    if result.is_enough:
        return edit

    if has_uncommitted_plain or (plan.is_over_cap() and len(removable) < len(candidates)):
        result.notes.append(
            "Some log lines are not committed yet, so they were not compacted. "
            "Commit them, then run `gitmemory compact` again."
        )
    elif len(dropped) < len(candidates):
        result.notes.append(
            "The memory fits, but is above 80% of its cap. The newest log lines, lessons, decisions, causes and "
            f"restored entries go only to get under {_LAST_RESORT_SHARE:.0%}. {_HOW_TO_MAKE_ROOM}"
        )
    else:
        result.notes.append(_explain_still_too_large(plan))
    return edit


def _measure(document: Document) -> tuple[int, int]:
    """Return the lines and the bytes that count towards the cap. Our own comments do not."""
    counted = without_declarations(document)
    return len(counted.lines), counted.size


def _has_room(document: Document, cap: Cap) -> bool:
    return all(used < NEAR_CAP_SHARE * limit for _unit, used, limit in measure_cap_usage(document, cap))


def _explain_still_too_large(plan: RemovalPlan) -> str:
    exceeded = "the cap" if plan.is_over_cap() else "80% of the cap"
    return (
        f"The entries that compaction always keeps exceed {exceeded} on the memory's size. These are state, facts, "
        f"rules, the graveyard (rejected ideas), retractions and pinned entries. {_HOW_TO_MAKE_ROOM}"
    )


def _can_make_room(document: Document, cap: Cap, removable: list[Candidate]) -> bool:
    """Return whether dropping all these entries would bring the file under 80% of its cap."""
    trial = RemovalPlan(document, cap)
    _drop_until_under(trial, [candidate.belief.entry for candidate in removable], NEAR_CAP_SHARE)
    return trial.fits()


def _drop_old_log_lines(plan: RemovalPlan, entries: list[Entry]) -> None:
    """Drop entries until the file fits with our comment, since a tool that loads the file counts that too."""
    for entry in entries:
        # Do not give up the summary of a whole day just to make room for the comment.
        fits = plan.fits() if entry in plan.summarized else plan.fits_with_comment()
        if not fits:
            plan.drop(entry)


def _drop_until_under(plan: RemovalPlan, entries: list[Entry], share: float) -> None:
    for entry in entries:
        if not plan.fits(share):
            plan.drop(entry)


def _drop_while_over_cap(plan: RemovalPlan, entries: list[Entry]) -> None:
    for entry in entries:
        if plan.is_over_cap():
            plan.drop(entry)


def _describe_losses(losses: list[Candidate]) -> list[str]:
    """Return notes that name the dropped entries that were more than plain log lines."""
    if not losses:
        return []

    notes = [
        f"Plain log lines were not enough, so this also drops {format_count(len(losses), 'entry')} that may still "
        "matter. To keep one, make room with `gitmemory forget ID`, and bring it back with `gitmemory restore ID`."
    ]
    for belief, tier, is_cause in losses[:_MAX_NAMED_LOSSES]:
        description = _DESCRIPTION_BY_TIER[tier]
        if is_cause:
            description += ", which another entry rests on"
        notes.append(f"  {belief.id}, {description}: {shorten(belief.entry.labelled_text, _MAX_QUOTE_CHARS)}")
    if len(losses) > _MAX_NAMED_LOSSES:
        notes.append(f"  … and {len(losses) - _MAX_NAMED_LOSSES} more")
    return notes


def _build_edit(store: Store, plan: RemovalPlan) -> Edit:
    """Apply the plan, and add a comment that lists the removed entries. After a squash, only that explains the loss."""
    changed_entries = plan.changed_entries
    edit = Edit(plan.apply(), changed_entries, added_count=None)
    if not changed_entries:
        return edit

    dropped = [entry for entry in changed_entries if entry in plan.dropped]
    outcomes = make_forgotten_outcomes(
        [wording_hash(entry.text) for entry in dropped[-MAX_ENTRIES_IN_COMMENT:]], COMPACTED
    )
    outcomes |= make_forgotten_outcomes([wording_hash(entry.text) for entry in plan.summarized], "summed up")
    return declare_outcomes(store, store.require_path(MEMORY), MEMORY, plan.document, edit, outcomes)


def _normalize_entries(document: Document) -> set[str]:
    return {_normalize_entry(document, entry) for entry in document.entries}


def _normalize_entry(document: Document, entry: Entry) -> str:
    """Return the part of an entry that must be committed before the entry may be removed.

    That includes its HTML comments, but not its bullets, its checkboxes or a "blocked on" note.
    """
    lines = [
        line.removeprefix(list_marker_of(line)) if BULLET.match(line) else line for line in document.lines_of(entry)
    ]
    text = without_bracketed_note("\n".join(lines))
    return strip_formatting(_CHECKBOX.sub("", text))
