"""Rules on text that belongs in no memory, wherever in the file it stands."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_for_an_agent
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.invisible import hidden_in, without_hidden
from gitmemory.core.text.secrets.scan import REDACTED, secrets_in

_CONFLICT = re.compile(r"^(?:<{7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)
_PLACEHOLDER = re.compile(
    r"(?i)(?:^[-*#/<!\s]*|[(\[…]|\.\.\.)[\s.…_*]*(?:the )?(?:(?:rest|remainder) of (?:the |this )?\w+"
    r"|(?:previous|existing|remaining|earlier|other|older) (?:entries|content|lines|items|rows|sections))"
    r"(?: (?:is|are|remains?|stays?))? ?(?:unchanged|omitted|the same|as before|here|truncated|\.\.\.|…)"
)
_AROUND = 8  # characters
_SAMPLE_KEY = "AKIA" + "Q7RW2LXD9TNB4KCM"  # made up, and in two parts so that scanners pass this file


@rule(
    "error",
    Sample("MEMORY.md", "", f"- 2026-03-02 The key is {_SAMPLE_KEY}\n", "- 2026-03-02 The key is in $AWS_KEY\n"),
    Trait.ENFORCED_ON_BACKSTOP | Trait.LASTING | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def secret(change: Change) -> Iterator[Finding]:
    """A credential or a card's number is added to any file, or to a commit's message.

    Git keeps it for ever, and every clone gets it. The hooks, `audit` and a run's end use one scan: for vendors'
    tokens, by a maintained set of rules, and for labelled passwords, logins and keys. No scan knows every secret. If a
    hit is false, the owner commits that file with `gitmemory publish FILE`.
    """
    notes = [before for file in change.files if file.role is NOTES for before in file.befores]
    for file in (each for each in change.files if each.may_gain_secret):
        befores = notes if file.role is NOTES else file.befores  # old notes are often filed away together
        text, line, counted_to = file.now.text, 1, 0
        for found in secrets_in(text):
            line, counted_to = line + text.count("\n", counted_to, found.start), found.start
            value = text[found.start : found.end]
            if not any(value in before.text for before in befores):
                mend = (
                    f"write where it is kept, such as a variable's name, or {REDACTED}. If it was pushed, revoke it. "
                    "If it is no secret, word it another way, or have the owner `gitmemory publish` the file."
                )
                yield file.finding(
                    line, f"this is {found.kind}", mend, value.partition("\n")[0].rstrip(), is_grave=True
                )


@rule(
    "error",
    Sample("TODO.md", "", "- [ ] Ship it\n<!-- rest of file unchanged -->\n", "- [ ] Ship it\n- [ ] Tell the owner\n"),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def banned_text(change: Change) -> Iterator[Finding]:
    """Conflict markers, hidden or direction-changing characters, a "rest of file unchanged" placeholder, an
    unclosed fence or comment, or a pattern that the owner banned is added.

    Each is the trace of a write gone wrong, or shows the owner something other than what the agent reads. Hidden
    characters are also looked for in skills, schedules and any AGENTS.md. Those that an emoji or a script needs pass.
    """
    for file in change.files:
        if is_read_by_the_agent(change, file):
            yield from _hidden(file)
        if file.role is not NO_ROLE:
            for number, line in file.new_lines:
                yield from _in_line(file, number, line, change.config.banned)
            had = {hidden.kind for before in file.befores for hidden in before.outline.hidden if not hidden.is_closed}
            for hidden in file.now.outline.hidden:
                if not hidden.is_closed and hidden.kind not in had:
                    closer = "-->" if hidden.kind == "comment" else f"a line of {hidden.text.strip()[:3]}"
                    yield file.finding(hidden.line, f"this {hidden.kind} is never closed", f"close it with {closer}.")


def without_banned(text: str) -> str:
    if _CONFLICT.search(text):
        text = re.sub(r"(?m)^={7}$", "", _CONFLICT.sub("", text))
    return without_hidden(text)


def is_read_by_the_agent(change: Change, file: FileChange) -> bool:
    """As its own memory or instructions. Evidence and run records only quote what was seen."""
    is_schedule = file.path.startswith(f"{change.config.root.schedules}/")
    return file.role is not NO_ROLE or is_schedule or is_for_an_agent(file.path)


def _hidden(file: FileChange) -> Iterator[Finding]:
    """An old line's run is no news when that line is edited."""
    for number, line in file.new_lines:
        for run in hidden_in(line):
            around = line[max(0, run.start() - _AROUND) : run.end() + _AROUND]
            if not any(around in before.text for before in file.befores):
                more = f" and {len(run[0]) - 1} more" if run[0][1:] else ""
                message = f"this line has the hidden character U+{ord(run[0][0]):04X}{more}"
                yield file.finding(number, message, "type the line again without it.", run[0])
                break


def _in_line(file: FileChange, number: int, line: str, patterns: tuple[str, ...]) -> Iterator[Finding]:
    if _CONFLICT.match(line):
        is_quoted = any(number in hidden.lines for hidden in file.now.outline.hidden if hidden.kind == "fence")
        mend = "keep what is right of both sides, and delete the markers."
        is_mild = is_quoted and file.role is NOTES  # a note may well tell of a merge
        yield file.finding(number, "this is a conflict marker", mend, is_mild=is_mild, is_grave=not is_quoted)
    if placeholder := _PLACEHOLDER.search(re.sub(r"[-*#/<!\s.…_]{12,}", " ... ", line)):
        mend = f"write the text out; `git show HEAD:{shlex.quote(file.path)}` has it."
        yield file.finding(number, "this placeholder stands where text was left out", mend, placeholder[0])
    for pattern in patterns:
        if (banned := re.search(pattern, line)) and banned[0]:
            yield file.finding(
                number, f'the owner has banned "{banned[0]}"', "say it another way, or leave it out.", banned[0]
            )
