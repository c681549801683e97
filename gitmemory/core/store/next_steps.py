"""Find the list of next steps in a memory. Where there is no to-do list, as in a memory bank, it takes that place."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.store.store import Store
from gitmemory.core.text.dates import find_written_date
from gitmemory.core.text.patterns import regex

# Matches "Next Steps", "Gaps / Next candidates", "Up next", "To do" and "下一步", but not "Next.js" or "Next year".
_NEXT_STEPS_TITLE = regex(
    r"(?i)\bnext (?:\w+ )?(?:steps?|actions?|tasks?|priorities|candidates)\b"
    r"|^\W*(?:(?:up |what['’]s )?next(?: up)?|to-? ?dos?)\W*$"
    r"|下一步|待办|次のステップ|다음 (?:단계|작업)|prochaines étapes|nächste schritte|próximos pas+os"
)
# "Step 11" at the start of "**Step 11:** Build the form"
_STEP_NAME = regex(r"(?i)\W*((?:step|phase|task|stage|milestone|sprint) \d+(?:\.\d+)*[a-z]?)\b")
# "Step 11 COMPLETED" or "Step 11 (the form) is done", but not "when Step 11 is done" or "Step 11 done?"
_COMPLETED_STEP = regex(
    r"(?i)(?<!when )(?<!once )(?<!until )(?<!after )(?<!if )\b(\w+ \d+(?:\.\d+)*[a-z]?)(?: \([^()]*\))?"
    r"[\s*_:✅—–-]+(?:is |was )?(?:now )?(?:completed?|done|finished)\b(?! ?\?| (?:when|once|by|if)\b)"
)
# "print the labels" in "Step 2 is done. Next: print the labels"
_INLINE_NEXT_STEP = regex(r"(?i)[.;!]\s+[*_]{0,2}next(?: steps?| up)?[*_]{0,2}:[*_]{0,2} +(\S.*)")
# The key in "Current focus: ..." or "Status: ..."
_CURRENT_STATE_KEY = regex(r"(?i)\b(?:current|status)\b")


class NextSteps(NamedTuple):
    path: str
    entries: list[Entry]  # the steps that are still open, in file order


def find_next_steps(store: Store) -> NextSteps | None:
    """Return the first list of open next steps in the memory files. Return None if there is a to-do list instead."""
    todo_path = store.layout.primary_path(TODO)
    if todo_path and store.current_snapshot.find_path(todo_path):
        return None

    for path in store.layout.paths(MEMORY):
        entries = select_next_steps(store.read(path, MEMORY))
        if entries:
            return NextSteps(path, entries)
    return None


def select_next_steps(document: Document) -> list[Entry]:
    """Return the open items of the first list of next steps, without those that the current state calls completed.

    In a diary, only the newest day's list counts, and it comes before an undated list.
    """
    sections = dict.fromkeys(entry.section for entry in document.entries)
    newest_day = max(map(_day_of_section, sections), default=date.min)

    for section in sorted(sections, key=_day_of_section, reverse=True):
        if not any(_NEXT_STEPS_TITLE.search(title) for title in section):
            continue
        if _day_of_section(section) not in (date.min, newest_day):
            continue
        steps = [entry for entry in document.entries if entry.section == section and _is_open_step(entry)]
        steps = _bring_up_to_date(steps, document)
        if steps:
            return steps
    return []


def _bring_up_to_date(steps: list[Entry], document: Document) -> list[Entry]:
    """Drop each step, such as "Step 11: ...", that an entry about the current state calls completed.

    Such an entry is newer than the list. So if it ends in "Next: ...", that becomes the first step.
    """
    for entry in document.entries:
        if entry.marks.kind != "state" and not _CURRENT_STATE_KEY.search(entry.marks.key):
            continue
        completed_names = {name.lower() for name in _COMPLETED_STEP.findall(entry.text)}
        remaining = [step for step in steps if _name_of_step(step) not in completed_names]
        newer_step = _INLINE_NEXT_STEP.search(entry.text)
        if newer_step and len(remaining) < len(steps):
            remaining.insert(0, entry._replace(text=newer_step[1]))
        steps = remaining
    return steps


def _name_of_step(step: Entry) -> str:
    name = _STEP_NAME.match(step.marks.task.text)
    return name[1].lower() if name else ""


def _is_open_step(entry: Entry) -> bool:
    return entry.shape == "item" and not entry.marks.is_filler and entry.marks.task.status == "open"


def _day_of_section(section: tuple[str, ...]) -> date:
    """Return the date in the innermost title that has one, or `date.min`."""
    for title in reversed(section):
        mention = find_written_date(title)
        if mention and mention.value:
            return mention.value
    return date.min
