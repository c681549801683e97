"""Read whether a task in a to-do list or table is open, blocked or done.

A "block note" says why a task is blocked and who can unblock it: "(blocked on: the keys; unblocks: owner)".
"""

from __future__ import annotations

import re
from datetime import date
from typing import Literal, NamedTuple

from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.kinds import without_file_title
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

# "[ ] " or "[x] ", but not the link "[x](url)". The group is the character inside.
CHECKBOX = regex(r"\[(.?)\ufe0f?\](?!\()[ ]?")
_NESTED_CHECKBOX = regex(r"\n +- \[(.?)\]")

# The headings of table columns.
STATUS_COLUMN = regex(r"(?i)\W*(?:status|state|done|completed?|progress|statut|estado|状态|狀態)|[✅✔✓☑]")
BLOCK_COLUMN = regex(r"(?i)block(?:ed|er)|unblock")  # "Blocked on", "Unblocks"
_BLOCKED_ON_COLUMN = regex("block(?:ed|er)")
_UNBLOCKER_COLUMN = regex("unblock|who|owner")

# Done.
_TICKS = "✅✔✓☑☒"
_DONE_CHECKBOX_MARKS = ("x", "-", *_TICKS)
_TICK_CELL = regex(f"[{_TICKS}].?")
_DONE_WORDS = r"done|completed?|finished|closed|resolved|shipped|cancell?ed|archived?|terminée?s?|fait|erledigt|hecho"
_DONE_WORD = regex(rf"(?i)\b(?:{_DONE_WORDS})\b|已完成|[{_TICKS}]")
# "~~struck out~~", "✅ ...", "DONE ...", "Done: ..." or "(done) ..."
_DONE_PREFIX = regex(rf"~~.*~~|[*_ ]*(?:[{_TICKS}]|DONE\b|(?i:(?:done|completed)[*_]*:|[(\[](?:done|completed)[)\]]))")
# "... ✅", "... DONE" or "... (done on 2026-03-02)"
_DONE_SUFFIX = regex(
    rf"(?:[{_TICKS}]\ufe0f?(?i: ?(?:{_DONE_WORDS}))?|\bDONE|(?i:(?:[(\[—–:]"
    rf"| -) ?\**(?:{_DONE_WORDS})))(?i: on)?[\W\d_]*$"
)
# Words that cancel a "done" after them: "not ", "almost ", "80% ", "Definition of "
_NOT_YET_PREFIX = regex(
    r"(?i)(?:\b(?:not|never|to be|get|getting|of|when|once|until|almost|nearly|partly|partially|half|mostly"
    r"|pas|nicht|no)\b"
    r"[\w ]{0,6}|\b\d\d? ?%|n['’]t|\bto)[ -]*$"
)

# Open.
# A status cell that is empty, or says "open", "in progress", "40%" or the like
_OPEN_STATUS = regex(
    r"(?i)\W*(?:$|open|to.?do|new|next|pending|planned|ready|not |no\b|in |wip|doing|active|ongoing|started"
    r"|queued|backlog"
    r"|blocked|waiting|incomplete|\d\d? ?%|待|未|进行)"
)
# A heading for tasks that are not for now: "Backlog", "Someday", "On hold"
_INACTIVE_HEADING = regex(
    r"(?i)\b(?:backlog|later|someday|ideas?|icebox|parked|parking|future|maybe|deferred|waiting|blocked|hold"
    r"|recurring|notes?|reference)\b|以后|以後"
)
# "top priority", "P0", "NEXT: ..."
_TOP_PRIORITY = regex(
    r"(?i:\b(?:top|highest|first|#1) priority\b|\bpriority #?1\b|\bdo (?:this )?first\b|最优先)"
    r"|\bP0\b|^\W*(?:NEXT|NOW|TOP|URGENT)\b|(?i:^\W*next(?: action)?[*_]{0,2}:|[(\[]next[)\]])"
)
# "(after: 2026-06-01)". The group is the value.
_START_DATE_TAG = regex(r"(?i)[(\[;] ?(?:after|not before):? ?([^()\[\];]{1,40})")

# Blocked.
# "waiting for the owner", "needs human"
_WAITING_FOR_OWNER = r"(?:waiting (?:on|for)|awaiting|needs|pending) (?:the )?(?:owner|human|operator)\b(?!-)"
# "BLOCKED", "blocked on ...", "(blocked)" or "⛔", but not "no longer blocked" or "the port is blocked by ..."
_BLOCKED = regex(
    r"(?<![\w-])(?<!not )(?<!longer )(?<! is )(?<! are )(?<! was )(?<! were )(?<! gets )(?<! get )(?<! being )"
    r"(?:BLOCKED\b|(?i:blocked(?: (?:on|by)\b|[*_]{0,2}:|\s*[)\]|—–]|$)"
    r"|waiting (?:on|for)[*_]{0,2}:))"
    r"|(?:^|[(\[] ?)(?i:blocked)\b|⛔|🚫|阻塞[:：]"
    rf"|(?:^|[(\[—–,;:]| -) ?\**(?i:{_WAITING_FOR_OWNER})"  # only after punctuation, or at the start
)
_BLOCKED_HEADING = regex(r"(?i)\bblocked\b")
# "blocked on: the keys", "waiting for the keys". The group is what the task waits for.
_BLOCKED_ON = regex(
    r"(?i)(?:(?:(?<![\w-])blocked|waiting|阻塞)(?:[*_ ]{0,3}(?:on|by|for)\b[*_ ]{0,3}[:：]?|[*_ ]{0,3}[:：—–-])"
    rf"|(?={_WAITING_FOR_OWNER})\w+)"
    r"([^;()\]|\n]{0,300})"
)
# "unblocks: Dana" (the first group) or "Dana can unblock" (the second group)
_UNBLOCKER = regex(
    r"(?i)\b(?:unblocks?|unblocker|unblocked by|who|owner|needs?)[*_]{0,2} ?[:：]([^;()\]|\n]{0,100})"
    r"|\b([\w@]+) (?:can |must |to |will )?unblocks?\b(?!:)"
)
_UNBLOCK_CLAUSE = regex(r"(?i)[,.—–-]? ?\bunblock")  # the ", unblock" of "the keys, unblocks: Dana"
# "owner", "maintainer", "@dana"
_PERSON = regex(r"(?i)\b(?:owner|human|operator|admin|maintainer)\b|@\w+")
_OWNER_SYNONYM = regex(r"(?i)\b(?:you|user|boss|humain|propriétaire)\b|主人|用户")
_PLACEHOLDERS = frozenset(("", "?", "tbd", "unknown", "n/a", "none", "someone", "something", "what", "who", "…", "..."))

# Block notes.
# A line under a task: "  - Blocked on: the keys"
NESTED_NOTE = regex(r"(?i)\s+[-*+] \W*(?:blocked(?: on| by)?|unblock(?:s|er|ed by)|waiting (?:on|for))[*_]*:")
# A nested item that is a task of its own, and not a note about its parent
_SUBTASK = regex(r"(?i)\s+[-*+] (?!\W*(?:blocked|unblock|waiting|awaiting|(?:who|owner|needs?|status)[*_]*:|⛔|🚫))")
# " (blocked on: the keys)"
_BRACKETED_NOTE = regex(rf"(?i)\s*[(\[]\W{{0,2}}(?:blocked|waiting|{_WAITING_FOR_OWNER})\b[^()\[\]]*[)\]](?!\()")
_REST_OF_SENTENCE = r"(?:(?!\.\s|<!--)[^|\n])*"
# ", blocked on the keys", " ⛔" or " - needs the owner"
_TRAILING_NOTE = regex(
    r"(?:(?:[,;]|\s[—–-]|[—–]|^)\s*\**(?i:blocked|waiting)|\s*\**\bBLOCKED)(?i:\**:| on\b| by\b| for\b|\**\s*$)"
    rf"{_REST_OF_SENTENCE}| ?[⛔🚫]"
    rf"|(?:[,;:]|\s[—–-]|[—–])\s*\**(?i:{_WAITING_FOR_OWNER}){_REST_OF_SENTENCE}"
)
# "BLOCKED: " before the task's own words
_BLOCKED_PREFIX = regex(r"\**BLOCKED\**[:—– -]+\**\s*(?!(?i:on|by)\b)")


class Task(NamedTuple):
    text: str  # without its checkbox
    status: Literal["open", "blocked", "done"]
    is_active: bool  # not done, and not under a heading such as "Backlog"
    blocked_on: str = ""  # what a blocked task waits for
    unblocks: str = ""  # who can unblock it
    doubt: str = ""  # why a task that counts as open may not really be open

    @property
    def after(self) -> date | None:
        """The date in an "(after: DATE)" tag. The task is not offered as the next action before that day."""
        tag = _START_DATE_TAG.search(_first_line(self.text))
        mention = dates.find_leading_date(tag[1]) if tag else None
        return mention.value if mention else None

    @property
    def claims_top_priority(self) -> bool:
        """Whether the task is open and active, and calls itself the top priority."""
        return self.status == "open" and self.is_active and bool(_TOP_PRIORITY.search(_first_line(self.text)))


def is_active_section(section: tuple[str, ...]) -> bool:
    """Return whether the tasks under these headings are for now, unlike those under "Backlog" or "Done"."""
    headings = _join_headings(section)
    return not _INACTIVE_HEADING.search(headings) and not _says_done(headings)


def is_the_owner(who: str) -> bool:
    """Return whether a name such as "owner", "you" or "@dana" refers to the person whom the agent works for."""
    return bool(_PERSON.search(who) or _OWNER_SYNONYM.search(who))


def format_block_note(on: str, unblocks: str) -> str:
    return f"(blocked on: {on}; unblocks: {unblocks})"


def without_bracketed_note(text: str) -> str:
    """Remove any block note that is in brackets."""
    return _BRACKETED_NOTE.sub("", text)


def without_block_note(text: str) -> str:
    """Remove every kind of block note from a task's text, which must not include its checkbox."""
    if prefix := _BLOCKED_PREFIX.match(text):
        text = text[prefix.end() :]
    text = without_bracketed_note(text)
    return _TRAILING_NOTE.sub("", text)


def without_status(text: str, columns: tuple[str, ...]) -> str:
    """Return a task's text without its checkbox, its status cell and its block notes."""
    if columns:
        kept_cells = []
        for column, cell in zip(columns, split_cells(text), strict=False):
            if not STATUS_COLUMN.match(column) and not BLOCK_COLUMN.match(column):
                kept_cells.append(without_block_note(cell))
        return " ".join(kept_cells)

    _mark, text = _split_checkbox(text)
    kept_lines = [line for line in text.split("\n") if not NESTED_NOTE.match(line)]
    return without_block_note("\n".join(kept_lines))


def parse_task(entry_text: str, section: tuple[str, ...], columns: tuple[str, ...]) -> Task:
    """Read an entry as a task. `section` is the headings above it, and `columns` its table's header, if it is a row."""
    mark, text = _split_checkbox(entry_text)
    row = {column.lower(): cell for column, cell in zip(columns, split_cells(text), strict=False)}
    headings = _join_headings(section)

    is_done = _is_row_done(row) if row else _is_item_done(mark, text)
    if is_done or (mark is None and _says_done(headings)):
        return Task(text, "done", is_active=False)

    is_active = is_active_section(section)
    own_text = _without_workable_subtasks(text)
    blocked_on_cell = _cell_value(row, _BLOCKED_ON_COLUMN)
    is_blocked = mark == "!" or blocked_on_cell or _BLOCKED.search(own_text) or _BLOCKED_HEADING.search(headings)
    if not is_blocked:
        doubt = _describe_row_doubt(row) if row else _describe_item_doubt(text)
        return Task(text, "open", is_active, doubt=doubt)

    reason = blocked_on_cell or _find_blocked_on(own_text)
    unblocker = _cell_value(row, _UNBLOCKER_COLUMN) or _find_unblocker(own_text, reason)
    blocked_on = _UNBLOCK_CLAUSE.split(reason)[0].strip()
    return Task(text, "blocked", is_active, blocked_on, unblocker)


def _split_checkbox(text: str) -> tuple[str | None, str]:
    """Return the character inside the leading checkbox (None if there is no checkbox), and the rest of the text."""
    checkbox = CHECKBOX.match(text)
    if not checkbox:
        return None, text
    return checkbox[1].lower(), text[checkbox.end() :]


def _says_done(text: str) -> bool:
    """Return whether a heading or a status says "done". "Not done" and "Definition of done" do not."""
    return any(not _NOT_YET_PREFIX.search(text[: word.start()]) for word in _DONE_WORD.finditer(text))


def _is_item_done(mark: str | None, text: str) -> bool:
    if mark in _DONE_CHECKBOX_MARKS or _DONE_PREFIX.match(_first_line(text)):
        return True
    return mark is None and _seems_done(text)  # an unticked checkbox overrules the weaker signs


def _seems_done(text: str) -> bool:
    """Return whether a task ends with a word such as "done", or has only ticked subtasks below it."""
    if _DONE_SUFFIX.search(_first_line(text)):
        return True
    subtask_marks = _NESTED_CHECKBOX.findall(text)
    has_only_subtasks = bool(subtask_marks) and len(subtask_marks) == text.count("\n")
    return has_only_subtasks and all(mark in ("x", "X", "-") for mark in subtask_marks)


def _describe_item_doubt(text: str) -> str:
    if _seems_done(text):
        return "its box is not ticked, though its text says that it is done, or all its subtasks are ticked"
    return ""


def _is_row_done(row: dict[str, str]) -> bool:
    column, status = _find_status(row)
    if not status:
        return any(cell.startswith(("~~", "[x]", "[X]")) or _TICK_CELL.fullmatch(cell) for cell in row.values())
    if status.lower() in ("[x]", "x", "100%"):
        return True
    if status.lower() in ("yes", "y") and _DONE_WORD.search(column):
        return True
    return _says_done(status)


def _describe_row_doubt(row: dict[str, str]) -> str:
    _column, status = _find_status(row)
    is_known_status = _OPEN_STATUS.match(status) or _DONE_WORD.search(status)  # the latter as in "almost done"
    if is_known_status:
        return ""
    return f'its status "{status}" is taken as open'


def _find_status(row: dict[str, str]) -> tuple[str, str]:
    """Return the heading and the value of a row's status column. Both are "" if it has no such column."""
    for column, cell in row.items():
        if STATUS_COLUMN.match(column):
            return column, cell.strip("*_` ")
    return "", ""


def _without_workable_subtasks(text: str) -> str:
    """Remove a task's subtasks if any of them is open. Blocked subtasks block a task only when none can be done."""
    lines = text.split("\n")
    subtasks = [line for line in lines if _SUBTASK.match(line)]
    for subtask in subtasks:
        without_bullet = subtask.strip()[2:]
        if parse_task(without_bullet, (), ()).status == "open":
            return "\n".join(line for line in lines if line not in subtasks)
    return text


def _find_blocked_on(text: str) -> str:
    """Return what the text says the task is waiting for, or "" if it does not say."""
    for value in _BLOCKED_ON.findall(text):
        if reason := _clean_value(value):
            return reason
    return ""


def _find_unblocker(text: str, reason: str) -> str:
    """Return who the text says can unblock the task, or else a person who is mentioned in the reason, or else ""."""
    for after_label, before_verb in _UNBLOCKER.findall(text):
        if name := _clean_value(after_label or before_verb):
            return name
    person = _PERSON.search(reason)
    return person[0] if person else ""


def _cell_value(row: dict[str, str], column_pattern: re.Pattern[str]) -> str:
    """Return the value in the first column whose heading matches, or "" if there is none."""
    for column, cell in row.items():
        if column_pattern.match(column):
            return _clean_value(cell)
    return ""


def _clean_value(text: str) -> str:
    """Strip punctuation and emphasis from a value. Return "" for a placeholder such as "TBD" or "?"."""
    text = text.strip(" *_,-–—")
    return "" if text.lower() in _PLACEHOLDERS else text


def _join_headings(section: tuple[str, ...]) -> str:
    return " / ".join(without_file_title(section))


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
