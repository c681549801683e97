"""Rules on text that does not belong anywhere in a memory: secrets, conflict markers, hidden characters and so on."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_instruction_file
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.document import Document
from gitmemory.core.matching.damage import find_misdecoded
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.invisible import find_invisible, is_plain_ascii, remove_invisible
from gitmemory.core.text.keywords import Keywords
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.scan import REDACTED, find_secrets
from gitmemory.core.text.words import format_count

_SAMPLE_KEY = "AKIA" + "Q7RW2LXD9TNB4KCM"  # made up, and written in two parts so that secret scanners pass this file

# Matches git's "<<<<<<< HEAD", "||||||| base" and ">>>>>>> branch".
_CONFLICT_MARKER = regex(r"^(?:<{7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)
_CONFLICT_KEYWORDS = Keywords(["<" * 7, ">" * 7, "|" * 7])
# Matches git's "=======", which by itself could be the underline of a heading.
_CONFLICT_DIVIDER = regex(r"(?m)^={7}$")
_OMITTED_PARTS = ("entries", "content", "lines", "items", "rows", "sections")
# Matches "<!-- rest of file unchanged -->" and "(previous entries omitted)".
_PLACEHOLDER = regex(
    r"(?i)(?:^[-*#/<!\s]*|[(\[…]|\.\.\.)[\s.…_*]*(?:the )?(?:(?:rest|remainder) of (?:the |this )?\w+"
    rf"|(?:previous|existing|remaining|earlier|other|older) (?:{'|'.join(_OMITTED_PARTS)}))"
    r"(?: (?:is|are|remains?|stays?))? ?(?:unchanged|omitted|the same|as before|here|truncated|\.\.\.|…)"
)
# Every placeholder contains one of these.
_PLACEHOLDER_KEYWORDS = Keywords(["rest of", "remainder of", *_OMITTED_PARTS])
# Matches a long run of punctuation, such as "............", on which `_PLACEHOLDER` would be slow.
_LONG_PUNCTUATION = regex(r"[-*#/<!\s.…_]{12,}")
_INLINE_CODE = regex(r"`[^`]*`")

_CONTEXT_CHARS = 8  # how much text on each side of a hidden character is used to recognise it in the old file
_SHELL_ESCAPES = "\a\b\v\f\r"  # what a shell makes of a backslash, or PowerShell of a backtick, before these letters
_FENCE_CHARS = 3  # the length of ``` and of ~~~


@rule(
    "error",
    Sample(
        "MEMORY.md",
        before="",
        failing=f"- 2026-03-02 The key is {_SAMPLE_KEY}\n",
        passing="- 2026-03-02 The key is in $AWS_KEY\n",
    ),
    Trait.ENFORCED_ON_BACKSTOP | Trait.PERMANENT | Trait.APPLIES_TO_ALL_LAYOUTS | Trait.IGNORES_ENTRIES,
)
def secret(change: Change) -> Iterator[Finding]:
    """A credential or a payment card number is added to any file, or to a commit message.

    Git keeps it for ever, and every clone gets a copy. The hooks, `audit` and the end of a run all use the same scan.
    It finds vendors' tokens with a maintained set of patterns, and also passwords, logins and keys that are labelled as
    such. No scan can find every secret. If the text is not a secret, the owner can commit the file with
    `gitmemory publish FILE`.
    """
    # Old notes are often combined into one file, so a secret in a note is not new if any changed note had it.
    old_notes: list[Document] = []
    for file in change.files:
        if file.role is NOTES:
            old_notes += file.old_documents

    for file in change.files:
        if file.may_gain_secret:
            old_documents = old_notes if file.role is NOTES else file.old_documents
            yield from _find_new_secrets(file, old_documents)


def _find_new_secrets(file: FileChange, old_documents: list[Document]) -> Iterator[Finding]:
    fix = (
        f"replace the secret with {REDACTED}, or with where it is kept, such as a variable's name. "
        "If it was pushed, revoke it. "
        "If it is not a secret, word it another way, or have the owner `gitmemory publish` the file."
    )
    text = file.new_document.text
    line_number = 1
    position = 0
    for match in find_secrets(text):
        line_number += text.count("\n", position, match.start)
        position = match.start

        value = text[match.start : match.end]
        if not any(value in document.text for document in old_documents):
            first_line = value.partition("\n")[0].rstrip()
            yield file.finding(line_number, f"this is {match.kind}", fix, point_at=first_line, is_critical=True)


@rule(
    "error",
    Sample(
        "TODO.md",
        before="",
        failing="- [ ] Ship it\n<!-- rest of file unchanged -->\n",
        passing="- [ ] Ship it\n- [ ] Tell the owner\n",
    ),
    Trait.APPLIES_TO_ALL_LAYOUTS | Trait.IGNORES_ENTRIES,
)
def banned_text(change: Change) -> Iterator[Finding]:
    """A change adds conflict markers, hidden characters, a placeholder such as "rest of file unchanged", an unclosed
    code fence or comment, or a pattern that the owner banned.

    Such text either means that a write went wrong, or shows the owner something other than what the agent reads.
    Hidden characters include those that change the direction of text, and they are also looked for in skills, schedules
    and any AGENTS.md. The ones that an emoji or a writing system needs are allowed.
    """
    for file in files_read_by_the_agent(change):
        yield from _find_hidden_characters(file)
        if file.role is NO_ROLE:
            continue

        for line_number, line in file.new_lines_with(_CONFLICT_KEYWORDS):
            if _CONFLICT_MARKER.match(line):
                yield _report_conflict_marker(file, line_number)
        yield from _find_placeholders(file)
        for pattern in change.config.banned:
            yield from _find_banned_pattern(file, pattern)
        yield from _find_unclosed_blocks(file)


def find_misdecoded_text(change: Change) -> Iterator[Finding]:
    """Report each file with text that was saved in the wrong encoding. Text in backticks may be an example of that.

    This is for a memory as it is now. In a change, mass-deletion finds such damage by comparing the two versions.
    """
    for file in files_read_by_the_agent(change):
        lines = [(number, line) for number, line in file.new_lines if not line.isascii()]
        matches = [(number, find_misdecoded(_INLINE_CODE.sub("", line))) for number, line in lines]
        garbled = [(number, match) for number, match in matches if match]
        if garbled:
            line_number, characters = garbled[0]
            message = f"text was saved in the wrong encoding, in {format_count(len(garbled), 'line')} of this file"
            fix = "type the garbled characters again, or take them from an earlier commit, and save the file as UTF-8."
            yield file.finding(line_number, message, fix, point_at=characters, is_minor=True)


def strip_banned_text(text: str) -> str:
    """Return the text without conflict markers and hidden characters."""
    if _CONFLICT_MARKER.search(text):
        text = _CONFLICT_MARKER.sub("", text)
        text = _CONFLICT_DIVIDER.sub("", text)
    return remove_invisible(text)


def files_read_by_the_agent(change: Change) -> list[FileChange]:
    """Return the changed files that the agent reads as its memory or instructions.

    It does not read stored evidence or the records of its runs that way, since those only quote what it saw.
    """
    schedules_prefix = f"{change.config.root.schedules_folder}/"
    return [
        file
        for file in change.files
        if file.role is not NO_ROLE or file.path.startswith(schedules_prefix) or is_instruction_file(file.path)
    ]


def _find_hidden_characters(file: FileChange) -> Iterator[Finding]:
    """Report the first new hidden character in each line. One that was there before the line was edited is not new."""
    for line_number, line in file.new_lines:
        if is_plain_ascii(line):
            continue
        for match in find_invisible(line):
            context_start = max(0, match.start() - _CONTEXT_CHARS)
            context = line[context_start : match.end() + _CONTEXT_CHARS]
            if any(context in document.text for document in file.old_documents):
                continue

            characters = match[0]
            message = f"this line has the hidden character U+{ord(characters[0]):04X}"
            if len(characters) > 1:
                message += f" and {len(characters) - 1} more"
            fix = "type the line again, without hidden characters."
            if characters[0] in _SHELL_ESCAPES:
                fix += r" A shell probably took a letter for an escape: \x07 was a, \x08 b, \x0b v, \x0c f and \x0d r."
            yield file.finding(line_number, message, fix, point_at=characters)
            break


def _report_conflict_marker(file: FileChange, line_number: int) -> Finding:
    fences = [hidden for hidden in file.new_document.hidden if hidden.kind == "fence"]
    is_in_code_block = any(line_number in fence.lines for fence in fences)
    return file.finding(
        line_number,
        "this is a conflict marker",
        "keep the correct text from each side, and delete the markers.",
        is_minor=is_in_code_block and file.role is NOTES,  # a note may be describing a merge
        is_critical=not is_in_code_block,
    )


def _find_placeholders(file: FileChange) -> Iterator[Finding]:
    """Report each new line with a placeholder for omitted text."""
    for line_number, line in file.new_lines_with(_PLACEHOLDER_KEYWORDS):
        placeholder = _PLACEHOLDER.search(_LONG_PUNCTUATION.sub(" ... ", line))
        if placeholder:
            fix = f"write the text out in full; `git show HEAD:{shlex.quote(file.path)}` shows the committed text."
            yield file.finding(line_number, "this placeholder replaces text that was left out", fix, placeholder[0])


def _find_banned_pattern(file: FileChange, pattern: str) -> Iterator[Finding]:
    """Report each new line that matches a pattern which the owner banned in the config."""
    for line_number, line in file.new_lines:
        match = re.search(pattern, line)
        if match and match[0]:
            fix = "say it another way, or leave it out."
            yield file.finding(line_number, f'the owner has banned "{match[0]}"', fix, point_at=match[0])


def _find_unclosed_blocks(file: FileChange) -> Iterator[Finding]:
    """Report a code fence or a comment that is never closed, unless the file already had one of that kind."""
    already_unclosed = set()
    for document in file.old_documents:
        already_unclosed |= {block.kind for block in document.hidden if not block.is_closed}

    for block in file.new_document.hidden:
        if block.is_closed or block.kind in already_unclosed:
            continue
        closer = "-->" if block.kind == "comment" else f"a line of {block.text.strip()[:_FENCE_CHARS]}"
        yield file.finding(block.line, f"this {block.kind} is never closed", f"close it with {closer}.")
