"""The marks that say whether a task is open, blocked or done. `Marks` applies them."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from gitmemory.markdown.blocks import cells

CHECKBOX = re.compile(r"\[(.?)\](?!\()[ ]?")
_DONE_TEXT = re.compile(r"~~.*~~|[*_ ]*(?:✅|✔|☑|DONE\b|[Dd]one[*_]*:)")
_DONE_WORD = re.compile(r"(?i)\b(?:done|completed?|finished|closed|shipped|cancell?ed|archived?|terminé)\b|已完成|✅")
_LATER_SECTION = re.compile(
    r"(?i)\b(?:backlog|later|someday|ideas?|icebox|parked|parking|future|maybe|deferred|waiting|blocked|hold"
    r"|recurring|notes?|reference)\b|以后|以後"
)
_BLOCKED = re.compile(
    r"(?<![\w-])(?<!not )(?<!longer )(?:BLOCKED\b|(?i:blocked(?: (?:on|by)\b|[*_]{0,2}:|\s*[)\]|—–]|$)"
    r"|waiting (?:on|for)[*_]{0,2}:))"
    r"|(?:^|[(\[] ?)(?i:blocked)\b|⛔|🚫|阻塞[:：]"
)
_BLOCKED_ON = re.compile(
    r"(?i)(?:(?<![\w-])blocked|waiting|阻塞)(?:[*_ ]{0,3}(?:on|by|for)\b[*_ ]{0,3}[:：]?|[*_ ]{0,3}[:：—–-])"
    r"([^;()|\n]{0,300})"
)
_UNBLOCKS = re.compile(
    r"(?i)\b(?:unblocks?|unblocker|unblocked by|who|owner|needs?)[*_]{0,2} ?[:：]([^;()|\n]{0,100})"
    r"|\b([\w@]+) (?:can |must |to |will )?unblocks?\b(?!:)"
)
_PERSON = re.compile(r"(?i)\b(?:owner|human|operator|admin|maintainer)\b|@\w+")
_TOP_CLAIM = re.compile(
    r"(?i:\b(?:top|highest|first|#1) priority\b|\bpriority #?1\b|\bdo (?:this )?first\b|最优先)"
    r"|\bP0\b|^\W*(?:NEXT|NOW|TOP|URGENT)\b|(?i:^\W*next(?: action)?[*_]{0,2}:|[(\[]next[)\]])"
)
_NO_ANSWER = frozenset(("", "?", "tbd", "unknown", "n/a", "none", "someone", "something", "what", "who", "…", "..."))
_BLOCK_NOTE = re.compile(
    r"(?i) ?[(\[]\W{0,2}(?:blocked|waiting)\b[^()\[\]]*[)\]]|[\s,;—–-]{0,4}\**\bblocked\b[^|]*| ?[⛔🚫]"
)


class Task(NamedTuple):
    text: str  # without its checkbox
    status: Literal["open", "blocked", "done"]
    is_active: bool  # not done, and not under a heading such as Backlog
    blocked_on: str = ""
    unblocks: str = ""

    @property
    def claims_top(self) -> bool:
        return self.status == "open" and self.is_active and bool(_TOP_CLAIM.search(self.text.partition("\n")[0]))


def is_active_section(section: tuple[str, ...]) -> bool:
    return not _LATER_SECTION.search(_headings(section)) and not _DONE_WORD.search(_headings(section))


def block_note(on: str, unblocks: str) -> str:
    return f"(blocked on: {on}; unblocks: {unblocks})"


def without_block_note(text: str) -> str:
    return _BLOCK_NOTE.sub("", text)


def read_task(words: str, section: tuple[str, ...], columns: tuple[str, ...]) -> Task:
    box = CHECKBOX.match(words)
    text = words[box.end() :] if box else words
    mark = box[1].lower() if box else ""
    row = {column.lower(): cell for column, cell in zip(columns, cells(text), strict=False)}
    headings = _headings(section)
    title = text.partition("\n")[0]
    state = _cell(row, "status|state|done|状态")
    is_done = mark in ("x", "-") or _DONE_TEXT.match(title) or _DONE_WORD.search(state) or state.lower() == "[x]"
    if is_done or (not box and _DONE_WORD.search(headings)):
        return Task(text, "done", is_active=False)
    is_active = is_active_section(section)
    own = "\n".join(line for line in text.split("\n") if not re.match(r"\s+- \[.\]", line))  # not its subtasks
    reason = _cell(row, "block(?:ed|er)")
    if not (mark == "!" or reason or _BLOCKED.search(own) or re.search(r"(?i)\bblocked\b", headings)):
        return Task(text, "open", is_active)
    on = reason or next(filter(None, map(_answer, _BLOCKED_ON.findall(own))), "")
    named = [_answer(label or subject) for label, subject in _UNBLOCKS.findall(own)]
    person = _PERSON.search(on)
    who = _cell(row, "unblock|who|owner") or next(filter(None, named), "") or (person[0] if person else "")
    return Task(text, "blocked", is_active, re.split(r"(?i)[,.—–-]? ?\bunblock", on)[0].strip(), who)


def _headings(section: tuple[str, ...]) -> str:
    return " / ".join(section[1:] or section)  # the first of several is the file's title


def _cell(row: dict[str, str], title: str) -> str:
    return next((_answer(cell) for column, cell in row.items() if re.match(title, column)), "")


def _answer(text: str) -> str:
    text = text.strip(" *_,-–—")
    return "" if text.lower() in _NO_ANSWER else text
