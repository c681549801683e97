"""Find the places where a document that is not a to-do list says what to do next."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.tasks import CHECKBOX
from gitmemory.core.text.dates import find_leading_date, find_written_date, strip_leading_date
from gitmemory.core.text.patterns import regex

_NEXT_WORK = (
    r"next (?:\w+ )?(?:steps?|actions?|tasks?|priorit(?:y|ies)|candidates|session|slice|work|focus)\b"
    r"|下一步|待办|待辦|次のステップ|次にやること|다음 (?:단계|작업)|следующи[ей] шаги?"
    r"|prochaines? étapes?|nächste schritte|próximos pas+os|prossimi passi"
)
_NEXT_ALONE = r"(?:up |what['’]s |what is )?next(?: up)?"
# "Next Steps", "Gaps / Next candidates", "Up next", "To do (March)" and "下一步", but not "Next.js" or "Next year"
_NEXT_STEPS_TITLE = regex(rf"(?i)(?<![a-z])(?:{_NEXT_WORK})|^\W*(?:{_NEXT_ALONE}|to-? ?dos?)\W*(?:\(.*)?$")
# "In progress", "Open threads" or "Remaining work"
_OPEN_WORK_TITLE = regex(
    r"(?i)^\W*(?:(?:work )?in[ -]progress|pending|unfinished|follow-?ups?|action items|进行中|進行中"
    r"|(?:open|pending|remaining|outstanding|unfinished) (?:tasks|items|threads|loops|work))\W*(?:\(.*)?$"
)
# "if there is time" in "Next steps (if there is time)"
_REMARK = regex(r"[(（]([^()（）]*[^\W\d_][^()（）]*)[)）]")
# "Possible next steps" or "For future consideration"
_DEFERRAL = regex(r"(?i)\b(?:optional|possible|potential|future|later|someday|maybe|deferred|backlog|nice to have)\b")
_NEXT_WORDS = regex(rf"(?i){_NEXT_WORK}|{_NEXT_ALONE}")
# "print the labels" in "**Next build slice:** print the labels"
_LABELLED_STEP = regex(rf"(?is)\W*(?:immediate )?(?:{_NEXT_WORK}|{_NEXT_ALONE})[*_]{{0,2}}[:：][*_]{{0,2}}\s*(\S.*)")
# "print the labels" in "Step 2 is done. Next: print the labels"
_INLINE_STEP = regex(
    rf"(?i)(?:[.;!]\s+|\s\*\*)[*_]{{0,2}}(?:{_NEXT_WORK}|{_NEXT_ALONE})[*_]{{0,2}}:[*_]{{0,2}} +(\S.*)"
)
# "Step 11" at the start of "**Step 11:** Build the form"
_STEP_NAME = regex(r"(?i)\W*((?:step|phase|task|stage|milestone|sprint) \d+(?:\.\d+)*[a-z]?)\b")
# "Step 11 COMPLETED" or "Step 11 (the form) is done", but not "when Step 11 is done" or "Step 11 done?"
_COMPLETED_STEP = regex(
    r"(?i)(?<!when )(?<!once )(?<!until )(?<!after )(?<!if )\b(\w+ \d+(?:\.\d+)*[a-z]?)(?: \([^()]*\))?"
    r"[\s*_:✅—–-]+(?:is |was )?(?:now )?(?:completed?|done|finished)\b(?! ?\?| (?:when|once|by|if)\b)"
)
# The key in "Current focus: ..." or "Status: ..."
_CURRENT_STATE_KEY = regex(r"(?i)\b(?:current|status)\b")


class StepList(NamedTuple):
    """Some open steps, in file order."""

    steps: list[Entry]
    is_called_next: bool  # if not, it is only unfinished work, as under "In progress"


def find_step_lists(document: Document) -> list[StepList]:
    """Return the lists of open steps, followed by each line with a label such as "Next:".

    In a diary, only the newest day counts, and it comes before what is undated.
    """
    sections = {entry.section for entry in document.entries}
    day_by_section = {section: _day_of_section(section) for section in sections}
    newest_day = max(day_by_section.values(), default=date.min)

    entries_by_list = defaultdict(list)
    for day in dict.fromkeys((newest_day, date.min)):
        for entry in document.entries:
            if day_by_section[entry.section] == day:
                entries_by_list[day, _titles_down_to_next(entry.section) or entry.section].append(entry)

    lists = []
    labelled_lines = []
    for (_day, section), entries in entries_by_list.items():
        step_list = _read_list(section, _under_newest_copy_of_title(section, entries, document))
        if step_list.steps:
            lists.append(step_list._replace(steps=_bring_up_to_date(step_list.steps, document)))
        for step in _find_labelled_steps(entries):
            labelled_lines.append(StepList([step], is_called_next=True))
    return [step_list for step_list in lists + labelled_lines if step_list.steps]


def titles_within_list(step: Entry) -> tuple[str, ...]:
    """Return the titles and labels between a step and a title such as "Next steps". They may say that it can wait."""
    for depth in range(len(step.section), 0, -1):
        title = step.section[depth - 1]
        if _NEXT_STEPS_TITLE.search(title) or _OPEN_WORK_TITLE.match(title):
            return _qualifier_in(title) + step.section[depth:]
    return ()


def can_wait(step_list: StepList) -> bool:
    """Return whether the titles above every step say that it is optional, or for later."""
    return all(any(map(_DEFERRAL.search, titles_within_list(step))) for step in step_list.steps)


def _qualifier_in(title: str) -> tuple[str, ...]:
    """Return what a title says besides "Next steps": a remark in brackets, or all of it if it puts the steps off."""
    remark = _REMARK.search(title)
    if remark and not find_written_date(remark[1]):
        return (remark[1],)
    return (title,) if _DEFERRAL.search(title) else ()


def _under_newest_copy_of_title(section: tuple[str, ...], entries: list[Entry], document: Document) -> list[Entry]:
    """Return the entries under the newest copy of a title such as "Next steps", since each session may add its own.

    That is the last copy, unless the file's dates run backwards. A copy with only placeholders does not count.
    """
    if not _titles_down_to_next(section):
        return entries
    title_lines = [heading.line for heading in document.outline.headings if heading.section == section]
    written = [entry for entry in entries if not entry.marks.is_filler]
    entries_by_title = groupby(written, lambda entry: bisect_right(title_lines, entry.line))
    copies = [list(copy) for _, copy in entries_by_title]
    if len(copies) <= 1:
        return entries

    days = [day for entry in document.entries if (day := entry.marks.day())]
    is_newest_on_top = bool(days) and days[0] > days[-1]
    return copies[0] if is_newest_on_top else copies[-1]


def _cut_at_next_report(items: list[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """Drop the items after a dated paragraph or label. That starts a report which was appended with no heading."""
    for entry in entries:
        if not items or entry.line <= items[0].line:
            continue
        openings = [title for title in entry.section if title not in items[0].section]
        if entry.shape == "paragraph":
            openings.append(entry.text)
        if any(map(find_leading_date, openings)):
            return [item for item in items if item.line < entry.line]
    return items


def _titles_down_to_next(section: tuple[str, ...]) -> tuple[str, ...]:
    """Return the titles down to one such as "Next steps", whose parts make up one list. Return () if there is none."""
    for depth in range(len(section), 0, -1):
        if _NEXT_STEPS_TITLE.search(section[depth - 1]):
            return section[:depth]
    return ()


def _read_list(section: tuple[str, ...], entries: Sequence[Entry]) -> StepList:
    """Return the open steps among the entries of one section. Most sections have none."""
    items = [entry for entry in entries if entry.shape == "item"]
    if _titles_down_to_next(section):
        items = _cut_at_next_report(items, entries)
        if not items:
            items = [entry for entry in entries if entry.shape == "paragraph" and entry.section == section][:1]
        return StepList([item for item in items if _is_open(item)], is_called_next=True)

    if not any(_OPEN_WORK_TITLE.match(title) for title in section):
        # Boxes of which none was ever ticked are often a procedure, to be gone through each time.
        items = [item for item in items if CHECKBOX.match(item.text)]
        if not any(item.marks.task.status == "done" for item in items):
            items = []
    return StepList([item for item in items if _is_open(item) and item.marks.task.is_active], is_called_next=False)


def _find_labelled_steps(entries: Sequence[Entry]) -> list[Entry]:
    """Return what follows each label such as "Next:", at the start of an entry or in one about the current state."""
    steps = []
    for entry in entries:
        if not _NEXT_WORDS.search(entry.text):
            continue  # every label has them, and it takes far longer to read the entry's date and kind
        label = _LABELLED_STEP.match(strip_leading_date(entry.text))
        if not label and _is_current_state(entry):
            label = _INLINE_STEP.search(entry.text)
        if not label or entry.shape == "row" or _has_later_entry(entry, entries):
            continue
        step = entry._replace(text=label[1])
        if _is_open(step):
            steps.append(step)
    return steps


def _has_later_entry(entry: Entry, entries: Sequence[Entry]) -> bool:
    """Return whether the entry is a line of a log that has gone on since."""
    if strip_leading_date(entry.text) == entry.text:
        return False
    day = entry.marks.day() or date.max
    return any((other.marks.day() or date.min) > day for other in entries)


def _bring_up_to_date(steps: list[Entry], document: Document) -> list[Entry]:
    """Drop each step, such as "Step 11: ...", that an entry about the current state calls completed.

    Such an entry is newer than the list. So if it ends in "Next: ...", that becomes the first step.
    """
    if not any(map(_name_of_step, steps)):
        return steps

    for entry in filter(_is_current_state, document.entries):
        completed_names = {name.lower() for name in _COMPLETED_STEP.findall(entry.text)}
        remaining = [step for step in steps if _name_of_step(step) not in completed_names]
        newer_step = _INLINE_STEP.search(entry.text)
        if newer_step and len(remaining) < len(steps):
            remaining.insert(0, entry._replace(text=newer_step[1]))
        steps = remaining
    return steps


def _is_current_state(entry: Entry) -> bool:
    return entry.marks.kind == "state" or bool(_CURRENT_STATE_KEY.search(entry.marks.key))


def _name_of_step(step: Entry) -> str:
    name = _STEP_NAME.match(step.marks.task.text)
    return name[1].lower() if name else ""


def _is_open(entry: Entry) -> bool:
    return not entry.marks.is_filler and not entry.marks.is_killed and entry.marks.task.status == "open"


def _day_of_section(section: tuple[str, ...]) -> date:
    """Return the date in the innermost title that has one, or `date.min`."""
    for title in reversed(section):
        mention = find_written_date(title)
        if mention and mention.value:
            return mention.value
    return date.min
