"""Rules on writes that went wrong: entries that a change loses, however they went, and those that it doubles."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES, day_of_note
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.declarations import wording
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import veil
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.matching.damage import escaped_entries, is_garbled, is_run_into
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.retraction import retracts
from gitmemory.core.matching.word_index import WordIndex
from gitmemory.core.rules.change import Change, FileChange, plain_entry
from gitmemory.core.rules.files import NEAR_CAP, usage
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import dates
from gitmemory.core.text.words import counted, plain, shorten

_CARRIED = 0.6  # of an entry's words, in one other entry; a summary keeps about so many
_SCATTERED = 0.8  # of its words, anywhere in what the change wrote; more is asked, as they may meet by chance
_STILL_FULL = 0.5  # of the cap
_MOST_SEARCHED = 50  # new entries; lines that ran together make few
_NEAREST = 4  # entries that are compared with one that went
_NAMED = 4  # entries in one message; its command restores them all
_FOUR = [
    f"- 2026-03-02 {each}\n"
    for each in ("The shop is live", "Invoices go out as PDF", "Backups run at night", "Ink is dear")
]
_FACTS = "## Facts\n" + "".join(_FOUR)


@rule(
    "warning",
    Sample("MEMORY.md", _FACTS, _FACTS.replace(_FOUR[1], ""), _FACTS.replace("go out", "are sent")),
    Trait.LOSS | Trait.TOLD_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def mass_deletion(change: Change) -> Iterator[Finding]:
    """A change loses entries of the memory, open to-do items, or most of a dated note.

    That is often a write gone wrong and no decision. It does not matter how they went: deleted, swapped for a
    placeholder, garbled, run together, or turned into text that is no longer read. Entries that were moved, merged,
    reworded, finished, retracted, replaced or forgotten are not lost. Nor is what has expired or was struck out, or
    what leaves a log to make room. Other tools prune their memory as a matter of course, so in their layouts only
    damage, or the loss of over half a file, is told.
    """
    is_asked = change.author.is_agent or mass_deletion.name in change.config.rules
    diaries = [file for file in change.of(NOTES) if day_of_note(file.path)]
    for file in (*change.where(lambda role: role.is_pruned), *diaries):
        for number, line in _new_prose_with_escapes(file):
            if count := escaped_entries(line):
                message = f"a written-out \\n hides {counted(count, 'entry')} inside this line"
                yield file.finding(number, message, "put each on a line of its own.", "\\n")
        lost, damaged, owed = lost_from(change, file)
        is_mass = len(lost) > owed / 2
        is_each_told = file.role is not NOTES and (is_asked or not file.strictness.is_quiet)
        if lost and (is_mass or damaged or is_each_told):
            yield _told(file, lost, damaged, owed)


@rule("warning", Sample("MEMORY.md", _FACTS, _FACTS * 2, _FACTS), Trait.APPLIES_TO_ALL_LAYOUTS)
def written_twice(change: Change) -> Iterator[Finding]:
    """Several entries are written a second time, word for word and under the same heading.

    That is the trace of a section that was appended in place of being replaced. The copies then drift apart.
    """
    for file in change.where(lambda role: role.is_pruned):
        now = Counter(entry.content for entry in file.now.entries if not entry.marks.is_filler)
        befores = (
            [Counter(entry.content for entry in before.entries) for before in file.befores]
            if len(now) < now.total()
            else []
        )
        twice = {
            entry.content: entry
            for entry in file.now.entries
            if now[entry.content] > 1 == max((had[entry.content] for had in befores), default=0)
        }
        if len(twice) > 1:
            message = f"{len(twice)} entries now stand twice, this one among them"
            yield file.finding(min(twice.values()), message, "delete the second copy of each.")


def _new_prose_with_escapes(file: FileChange) -> Iterator[tuple[int, str]]:
    """Yield each new line with a written-out line end, without its code, its comments and the front matter."""
    numbers = [number for number, line in file.new_lines if "\\n" in line]
    if not numbers:
        return
    visible, hidden = veil("\n".join(file.now.lines))
    lines = visible.split("\n")
    fenced = {number for part in hidden if part.kind == "fence" and part.is_closed for number in part.lines}
    listed: set[int] = set()
    for entry in file.now.entries:
        if entry.shape == "item":
            listed.update(range(entry.line, entry.end_line + 1))
    for number in numbers:
        is_indented_code = number not in listed and file.now.lines[number - 1].startswith(("    ", "\t"))
        if number not in fenced and not is_indented_code:
            yield number, lines[number - 1]


class Loss(NamedTuple):
    entries: list[Entry]
    damaged: dict[Entry, str]  # those that are still there in some form, each with what happened to it
    of: int  # entries that the file had


def lost_from(change: Change, file: FileChange) -> Loss:
    owed = _owed(file)
    gone = _without_status_changes(file, _gone(change, file, owed))
    damaged = _damaged(file, gone)
    others = _without_successor(change, file, [entry for entry in gone if entry not in damaged])
    return Loss(sorted({*damaged, *others}), damaged, len(owed))


def _owed(file: FileChange) -> Counter[str]:
    return file.owed(lambda document: (entry.text for entry in file.role.standing(document)))


def _gone(change: Change, file: FileChange, owed: Counter[str]) -> list[Entry]:
    """The entries whose words no longer stand as an entry, in this file or in another that changed."""
    here = {entry.text for entry in file.role.readable(file.now)}
    missing = {
        old.text: old
        for before in reversed(file.befores)
        for old in before.entries
        if old.text in owed and old.text not in here
    }
    if not missing:
        return []
    kept = {*map(plain_entry, (*here, *(entry.text for entry in _written_elsewhere(change, file))))}
    return [old for text, old in missing.items() if plain_entry(text) not in kept and wording(text) not in file.fates]


def _without_status_changes(file: FileChange, gone: list[Entry]) -> list[Entry]:
    """Leave out the tasks that were only blocked, unblocked or ticked. A block note can be most of a task's words."""
    if not gone:
        return []
    known = {entry.text for before in file.befores for entry in before.entries}
    new_names = Counter(file.role.task_name(entry) for entry in file.role.readable(file.now) if entry.text not in known)
    missing = []
    for old in gone:
        name = file.role.task_name(old)
        if name and new_names[name]:
            new_names[name] -= 1
        else:
            missing.append(old)
    return missing


def _written_elsewhere(change: Change, file: FileChange) -> list[Entry]:
    others = [each for each in change.files if each is not file and each.role is not NO_ROLE]
    reader = file.role if file.role.has_labels else NO_ROLE
    archives = [entry for text in change.elsewhere(file.path) for entry in reader.read(text).entries]
    return [*(entry for each in others for entry in each.placed), *archives]


def _damaged(file: FileChange, gone: Sequence[Entry]) -> dict[Entry, str]:
    """The lost entries that are still there in a damaged form, each with what happened to it."""
    if not gone:
        return {}
    known, readable = (
        {entry.text for before in file.befores for entry in before.entries},
        {*file.role.readable(file.now)},
    )
    fresh = [entry for entry in file.now.entries if entry.text not in known and not entry.marks.is_retraction]
    heirs = {old: new for old, new, _ in file.links if not new.marks.is_retraction}
    others = [entry.text for entry in file.now.entries if entry not in readable]
    unread = plain(" ".join([*others, *(hidden.text for hidden in file.now.outline.hidden)]))
    found = {}
    for old in gone:
        if old in heirs and is_garbled(old.text, heirs[old].text):
            found[old] = "garbled"
        elif any(is_run_into(old.text, new.text) for new in fresh[:_MOST_SEARCHED]):
            found[old] = "run together"
        elif heirs.get(old) not in readable and plain(old.text.partition("\n")[0]) in unread:
            found[old] = "no longer read as entries"
    return found


def _without_successor(change: Change, file: FileChange, gone: Sequence[Entry]) -> list[Entry]:
    if not gone:
        return []
    readable = file.role.readable(file.now)
    continued = {old.text for old, new, _ in file.links if new in readable}
    if all(old.text in continued for old in gone):
        return []
    made_room = _made_room(change, file, gone) | _rolled_off(file, gone)
    restated = {topic_of(entry.section) for entry in file.placed if entry.marks.kind == "state"}

    def is_let_go(old: Entry) -> bool:
        marks = old.marks
        is_replaced = marks.kind == "state" and topic_of(old.section) in restated
        is_over = old.text.startswith("~~") or any(day < change.today for day in marks.until)
        is_retracted = any(retracts(entry.text, old) for entry in file.placed if entry.marks.is_retraction)
        return old in made_room or is_replaced or is_over or is_retracted or marks.is_in_conflict

    missed = [old for old in gone if old.text not in continued and not is_let_go(old)]
    return missed and not_carried(missed, [*file.placed, *_written_elsewhere(change, file)], readable)


def not_carried(missed: Sequence[Entry], new: Iterable[Entry], others: Iterable[Entry]) -> list[Entry]:
    """Those whose words are neither in one other entry, nor scattered over the new ones."""
    written = [read(entry.text).words for entry in new]
    holders = [*written, *(read(entry.text).words for entry in others)]
    word_index, everywhere = WordIndex(holders), frozenset[str]().union(*written)

    def is_carried(old: Entry) -> bool:
        words = read(old.text).words
        weight = word_index.weigh(words)
        best = max((word_index.weigh(words & holders[at]) for at in word_index.nearest(words, _NEAREST)), default=0)
        return bool(words) and (
            best >= _CARRIED * weight or word_index.weigh(words & everywhere) >= _SCATTERED * weight
        )

    return [old for old in missed if not is_carried(old)]


def _made_room(change: Change, file: FileChange, gone: Sequence[Entry]) -> set[Entry]:
    """What left the log of a file that was near its cap, or the oldest entries where as many new ones came.

    A file that is still half full may have lost any of its log, as `compact` chooses by worth and not by age.
    """
    if file.role is not MEMORY:
        return set()
    before, went = file.befores[0], {*gone}
    logs: dict[tuple[str, ...], list[Entry]] = {}
    for entry in before.entries:
        if entry.marks.standing == "log" and not entry.marks.is_pinned and not entry.marks.is_filler:
            logs.setdefault(topic_of(entry.section), []).append(entry)
    oldest = {entry for log in logs.values() for entry in _old_end(log, went)}
    with_them = "".join(f"{line}\n" for entry in gone for line in before.source(entry))
    if max(_fullness(change, file, text) for text in (before.text, file.now.text + with_them)) >= NEAR_CAP:
        if _fullness(change, file, file.now.text) < _STILL_FULL:
            return oldest
        return {entry for log in logs.values() for entry in log if entry in went}
    dated = {entry for entry in oldest if entry.marks.day()}
    if len(dated) <= sum(entry.marks.standing == "log" for entry in file.placed):
        return dated
    return set()


def _fullness(change: Change, file: FileChange, text: str) -> float:
    """The share of its cap, or of its own tool's limit, that the file would use with this text."""
    cap = change.config.caps.get(file.role.name)
    shares = [used / limit for _, used, limit in usage(Document(text), cap)] if cap else []
    return max([0, *shares, *(limit.used_by(text) / limit.amount for limit, _ in file.strictness.limits)])


def _rolled_off(file: FileChange, gone: Sequence[Entry]) -> set[Entry]:
    """The oldest rows of tables that keep their latest few. A change that adds no row, or leaves few, is no rolling."""
    if file.role is not MEMORY or not _diary_rows(file.placed):
        return set()
    kept = _diary_rows(file.now.entries)
    firsts = {row.section: day for row, day in sorted(kept.items(), key=lambda pair: pair[1], reverse=True)}
    rolled = {row for row, day in _diary_rows(gone).items() if day <= firsts.get(row.section, date.min)}
    return rolled if len(rolled) <= len(kept) else set()


def _diary_rows(entries: Iterable[Entry]) -> dict[Entry, date]:
    """Rows with a date of their own, under a heading that does not call them facts, decisions or the like."""
    rows = (entry for entry in entries if entry.shape == "row" and entry.marks.kind in ("", "log"))
    return {row: day for row in rows if not row.marks.is_pinned and dates.stamp(row.text) and (day := row.marks.day())}


def _old_end(log: Sequence[Entry], went: set[Entry]) -> list[Entry]:
    """The entries that went and are no newer than any that stayed. A log that went whole has no old end."""
    stayed = [entry.marks.day() or date.max for entry in log if entry not in went]
    return [entry for entry in log if entry in went and stayed and (entry.marks.day() or date.min) <= min(stayed)]


def _told(file: FileChange, lost: Sequence[Entry], damaged: dict[Entry, str], owed: int) -> Finding:
    names = ", ".join(f'"{shorten(dates.without_leading(entry.labelled_text), 50)}"' for entry in lost[:_NAMED])
    how = f" ({' or '.join(dict.fromkeys(damaged.values()))})" if damaged else ""
    more = f" and {len(lost) - _NAMED} more" if lost[_NAMED:] else ""
    message = f"this change loses {len(lost)} of the {counted(owed, 'entry')} in {file.path}{how}: {names}{more}"
    at = next(at for at, before in enumerate(file.parents) if before and lost[0] in before.entries)
    if damaged or not file.now.text.strip():
        mend = f"if that was not meant, `{file.undo(at)}` brings the whole file back."
        mend += " That drops whatever was written in it since, so copy that out first."
    else:
        commit, path = file.origins[at]
        place = shlex.quote(f"{commit[:12]}:{path}:{as_ranges(lost)}")
        mend = f"if that was not meant, `gitmemory restore {place}` brings back just that."
    return file.finding(1, message, mend, excerpt="")


def as_ranges(entries: Sequence[Entry]) -> str:
    spans: list[list[int]] = []
    for entry in entries:
        if spans and entry.line <= spans[-1][1] + 1:
            spans[-1][1] = entry.end_line
        else:
            spans.append([entry.line, entry.end_line])
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)
