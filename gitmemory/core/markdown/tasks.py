"""The marks that say whether a task is open, blocked or done. `Marks` applies them."""

from __future__ import annotations

import re
from datetime import date
from typing import Literal, NamedTuple

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

CHECKBOX = regex(r"\[(.?)\ufe0f?\](?!\()[ ]?")
STATUS_COLUMN = regex(r"(?i)\W*(?:status|state|done|completed?|progress|statut|estado|状态|狀態)|[✅✔✓☑]")
BLOCK_COLUMN = regex(r"(?i)block(?:ed|er)|unblock")  # "Blocked on"
# A line under a task, such as "  - Blocked on: the keys".
NESTED_NOTE = regex(r"(?i)\s+[-*+] \W*(?:blocked(?: on| by)?|unblock(?:s|er|ed by)|waiting (?:on|for))[*_]*:")
_TICKS = "✅✔✓☑☒"
_DONE_WORDS = r"done|completed?|finished|closed|resolved|shipped|cancell?ed|archived?|terminée?s?|fait|erledigt|hecho"
_DONE_OPENING = regex(rf"~~.*~~|[*_ ]*(?:[{_TICKS}]|DONE\b|(?i:(?:done|completed)[*_]*:|[(\[](?:done|completed)[)\]]))")
_DONE_ENDING = regex(
    rf"(?:[{_TICKS}]\ufe0f?(?i: ?(?:{_DONE_WORDS}))?|\bDONE|(?i:(?:[(\[—–:]"
    rf"| -) ?\**(?:{_DONE_WORDS})))(?i: on)?[\W\d_]*$"
)
_DONE_WORD = regex(rf"(?i)\b(?:{_DONE_WORDS})\b|已完成|[{_TICKS}]")
_NOT_QUITE = regex(
    r"(?i)(?:\b(?:not|never|to be|get|getting|of|when|once|until|almost|nearly|partly|partially|half|mostly"
    r"|pas|nicht|no)\b"
    r"[\w ]{0,6}|\b\d\d? ?%|n['’]t|\bto)[ -]*$"
)
_OPEN_STATE = regex(
    r"(?i)\W*(?:$|open|to.?do|new|next|pending|planned|ready|not |no\b|in |wip|doing|active|ongoing|started"
    r"|queued|backlog"
    r"|blocked|waiting|incomplete|\d\d? ?%|待|未|进行)"
)
_LATER_SECTION = regex(
    r"(?i)\b(?:backlog|later|someday|ideas?|icebox|parked|parking|future|maybe|deferred|waiting|blocked|hold"
    r"|recurring|notes?|reference)\b|以后|以後"
)
_FOR_THE_OWNER = r"(?:waiting (?:on|for)|awaiting|needs|pending) (?:the )?(?:owner|human|operator)\b(?!-)"
_BLOCKED = regex(
    r"(?<![\w-])(?<!not )(?<!longer )(?<! is )(?<! are )(?<! was )(?<! were )(?<! gets )(?<! get )(?<! being )"
    r"(?:BLOCKED\b|(?i:blocked(?: (?:on|by)\b|[*_]{0,2}:|\s*[)\]|—–]|$)"
    r"|waiting (?:on|for)[*_]{0,2}:))"
    r"|(?:^|[(\[] ?)(?i:blocked)\b|⛔|🚫|阻塞[:：]"
    rf"|(?:^|[(\[—–,;:]| -) ?\**(?i:{_FOR_THE_OWNER})"  # set off from the task's own words
)
_BLOCKED_ON = regex(
    r"(?i)(?:(?:(?<![\w-])blocked|waiting|阻塞)(?:[*_ ]{0,3}(?:on|by|for)\b[*_ ]{0,3}[:：]?|[*_ ]{0,3}[:：—–-])"
    rf"|(?={_FOR_THE_OWNER})\w+)"
    r"([^;()\]|\n]{0,300})"
)
_UNBLOCKS = regex(
    r"(?i)\b(?:unblocks?|unblocker|unblocked by|who|owner|needs?)[*_]{0,2} ?[:：]([^;()\]|\n]{0,100})"
    r"|\b([\w@]+) (?:can |must |to |will )?unblocks?\b(?!:)"
)
_PERSON = regex(r"(?i)\b(?:owner|human|operator|admin|maintainer)\b|@\w+")
_TOP_CLAIM = regex(
    r"(?i:\b(?:top|highest|first|#1) priority\b|\bpriority #?1\b|\bdo (?:this )?first\b|最优先)"
    r"|\bP0\b|^\W*(?:NEXT|NOW|TOP|URGENT)\b|(?i:^\W*next(?: action)?[*_]{0,2}:|[(\[]next[)\]])"
)
_AFTER = regex(r"(?i)[(\[;] ?(?:after|not before):? ?([^()\[\];]{1,40})")
_SUBTASK = regex(r"(?i)\s+[-*+] (?!\W*(?:blocked|unblock|waiting|awaiting|(?:who|owner|needs?|status)[*_]*:|⛔|🚫))")
_NO_ANSWER = frozenset(("", "?", "tbd", "unknown", "n/a", "none", "someone", "something", "what", "who", "…", "..."))
_BRACKETED_NOTE = regex(rf"(?i)\s*[(\[]\W{{0,2}}(?:blocked|waiting|{_FOR_THE_OWNER})\b[^()\[\]]*[)\]](?!\()")
_LOOSE_NOTE = regex(  # set off from the task's own words, and running to the end of its sentence
    r"(?:(?:[,;]|\s[—–-]|[—–]|^)\s*\**(?i:blocked|waiting)|\s*\**\bBLOCKED)(?i:\**:| on\b| by\b| for\b|\**\s*$)"
    r"(?:(?!\.\s|<!--)[^|\n])*| ?[⛔🚫]"
    rf"|(?:[,;:]|\s[—–-]|[—–])\s*\**(?i:{_FOR_THE_OWNER})(?:(?!\.\s|<!--)[^|\n])*"
)
_LEADING_LABEL = regex(r"\**BLOCKED\**[:—– -]+\**\s*(?!(?i:on|by)\b)")


class Task(NamedTuple):
    text: str  # without its checkbox
    status: Literal["open", "blocked", "done"]
    is_active: bool  # not done, and not under a heading such as Backlog
    blocked_on: str = ""
    unblocks: str = ""
    doubt: str = ""  # why an open task may not be

    @property
    def after(self) -> date | None:
        """The day before which it is not the next action."""
        note = _AFTER.search(self.text.partition("\n")[0])
        found = dates.leading(note[1]) if note else None
        return found.value if found else None

    @property
    def claims_top(self) -> bool:
        return self.status == "open" and self.is_active and bool(_TOP_CLAIM.search(self.text.partition("\n")[0]))


def is_active_section(section: tuple[str, ...]) -> bool:
    return not _LATER_SECTION.search(_headings(section)) and not says_done(_headings(section))


def is_the_owner(who: str) -> bool:
    return bool(_PERSON.search(who) or re.search(r"(?i)\b(?:you|user|boss|humain|propriétaire)\b|主人|用户", who))


def block_note(on: str, unblocks: str) -> str:
    return f"(blocked on: {on}; unblocks: {unblocks})"


def without_bracketed_note(text: str) -> str:
    return _BRACKETED_NOTE.sub("", text)


def without_block_note(text: str) -> str:
    """For a task's own text, after its checkbox."""
    label = _LEADING_LABEL.match(text)
    return _LOOSE_NOTE.sub("", without_bracketed_note(text[label.end() if label else 0 :]))


def without_status(text: str, columns: tuple[str, ...]) -> str:
    """Return a task's text without its checkbox, its status cell and its block notes."""
    if columns:
        parts = []
        for title, cell in zip(columns, cells(text), strict=False):
            if not STATUS_COLUMN.match(title) and not BLOCK_COLUMN.match(title):
                parts.append(cell)
    else:
        box = CHECKBOX.match(text)
        lines = text[box.end() if box else 0 :].split("\n")
        parts = ["\n".join(line for line in lines if not NESTED_NOTE.match(line))]
    return " ".join(without_block_note(part) for part in parts)


def says_done(words: str) -> bool:
    """Whether a heading or a status says that its tasks are done. "Not done" and "Definition of done" do not."""
    return any(not _NOT_QUITE.search(words[: found.start()]) for found in _DONE_WORD.finditer(words))


def _mentions_done(words: str) -> bool:
    return bool(_DONE_WORD.search(words))


def read_task(words: str, section: tuple[str, ...], columns: tuple[str, ...]) -> Task:
    box = CHECKBOX.match(words)
    text = words[box.end() :] if box else words
    mark = box[1].lower() if box else ""
    row = {column.lower(): cell for column, cell in zip(columns, cells(text), strict=False)}
    headings = _headings(section)
    is_done, doubt = _state_of_row(row) if row else _state_of_item(mark if box else None, text)
    if is_done or (not box and says_done(headings)):
        return Task(text, "done", is_active=False)
    is_active = is_active_section(section)
    own = _own_lines(text)
    reason = _cell(row, "block(?:ed|er)")
    if not (mark == "!" or reason or _BLOCKED.search(own) or re.search(r"(?i)\bblocked\b", headings)):
        return Task(text, "open", is_active, doubt=doubt)
    on = reason or next(filter(None, map(_answer, _BLOCKED_ON.findall(own))), "")
    named = [_answer(label or subject) for label, subject in _UNBLOCKS.findall(own)]
    person = _PERSON.search(on)
    who = _cell(row, "unblock|who|owner") or next(filter(None, named), "") or (person[0] if person else "")
    return Task(text, "blocked", is_active, re.split(r"(?i)[,.—–-]? ?\bunblock", on)[0].strip(), who)


def _own_lines(text: str) -> str:
    """A task with its notes. Its subtasks count only when none of them can be done."""
    lines = text.split("\n")
    subtasks = [line for line in lines if _SUBTASK.match(line)]
    states = {read_task(line.strip()[2:], (), ()).status for line in subtasks}
    if "open" in states:
        return "\n".join(line for line in lines if line not in subtasks)
    return text


def _state_of_item(mark: str | None, text: str) -> tuple[bool, str]:
    """Whether it is done; and if not, any doubt about that. `mark` is what its checkbox holds."""
    title, boxes = text.partition("\n")[0], re.findall(r"\n +- \[(.?)\]", text)
    if (mark and mark in f"x-{_TICKS}") or _DONE_OPENING.match(title):
        return True, ""
    is_marked = _DONE_ENDING.search(title) or (boxes and len(boxes) == text.count("\n") and {*boxes} <= {*"xX-"})
    if mark is None:
        return bool(is_marked), ""
    return False, "its box is not ticked, though it is marked as done or all its steps are" if is_marked else ""


def _state_of_row(row: dict[str, str]) -> tuple[bool, str]:
    title, state = next(((title, cell) for title, cell in row.items() if STATUS_COLUMN.match(title)), ("", ""))
    state = state.strip("*_` ")
    is_yes = state.lower() in ("[x]", "x", "100%") or (state.lower() in ("yes", "y") and _mentions_done(title))
    marked = (
        cell for cell in row.values() if cell.startswith(("~~", "[x]", "[X]")) or re.fullmatch(f"[{_TICKS}].?", cell)
    )
    if is_yes or says_done(state) or (not state and any(marked)):
        return True, ""
    return False, "" if _OPEN_STATE.match(state) or _mentions_done(state) else f'its status "{state}" is taken as open'


def _headings(section: tuple[str, ...]) -> str:
    return " / ".join(section[1:] or section)  # the first of several is the file's title


def _cell(row: dict[str, str], title: str) -> str:
    return next((_answer(cell) for column, cell in row.items() if re.match(title, column)), "")


def _answer(text: str) -> str:
    text = text.strip(" *_,-–—")
    return "" if text.lower() in _NO_ANSWER else text
