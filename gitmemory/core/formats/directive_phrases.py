"""Write and recognise the fixed phrases that give a directive a special meaning.

A *directive* is an instruction from the owner to the agent. The phrases are:

    (standing)                   the directive stays in force after the agent has acknowledged it
    Retires directive 3, "..."   it ends an earlier directive
    Answer to 1a2b3c4d: ...      it answers a *need*, which is something that the agent asked of the owner
    Accept 1a2b3c4d.             it is the verdict on a change that the agent proposed (or "Reject ...")
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.formats.directives import ParsedDirective
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line, shorten

# Matches "(standing)" and "[standing]".
_STANDING = regex(r"(?i)[(\[] ?standing ?[)\]]")
# Matches 'Retires directive 3, "No paid ads"'. The groups are the number and the optional quotation.
_RETIREMENT = regex(r'(?i)\W*retire[sd]? directive (?:no\.? ?|#)?(\d{1,6})\b(?:, "([^"]*)")?')
_ANSWER = regex(r"Answer to [0-9a-f]{8}: ")
# Matches "Accept 1a2b3c4d" and "rejected 1a2b3c4d and 5e6f7a8b", but no question. The groups are the verb and the ids.
_VERDICT = regex(r"(?i)\W*(?:owner\W+)?(accept|reject)(?:ed)?\b((?:\W+(?:and )?[0-9a-f]{8}\b)+)(?!.*\?)")

_AGENT_QUOTE_INTRO = "The agent had written:"  # the owner did not write what follows, so no phrase counts there
_MAX_EXCERPT_CHARS = 80


def mark_as_standing(text: str) -> str:
    """Return the text with "(standing)" at its end, unless it already has that mark."""
    if _STANDING.search(text):
        return text
    return f"{text.rstrip()} (standing)"


def format_retirement(number: int, directive: ParsedDirective, reason: str) -> str:
    """Return the text of a directive that retires an earlier one.

    It quotes the earlier directive as well as its number, because the numbers shift when a directive is archived.
    """
    return f'Retires directive {number}, "{_excerpt(directive)}". {reason}'.strip()


def format_answer(need: str, answer: str, question: str) -> str:
    """Return the text of a directive that answers the agent's question. `need` is the id of the question."""
    return f'Answer to {need}: {answer.strip()}\n{_AGENT_QUOTE_INTRO} "{one_line(question)}"'


def format_verdict(is_accepted: bool, proposal: str, reason: str, change: str) -> str:
    """Return the text of a directive that accepts or rejects a proposed change. `proposal` is the proposal's id."""
    verb = "Accept" if is_accepted else "Reject"
    lines = [f"{verb} {proposal}."]
    if reason.strip():
        lines.append(reason.strip())
    lines.append(f'{_AGENT_QUOTE_INTRO} "{one_line(change)}"')
    return "\n".join(lines)


def find_verdict(proposal: str, text: str) -> bool | None:
    """Return True if a directive accepts the proposal with this id, False if it rejects it, and None if neither.

    A verdict must start its line. If there are several, the last one counts.
    """
    is_accepted = None
    for line in strip_agent_quote(text).splitlines():
        match = _VERDICT.match(dates.strip_leading_date(line.lstrip("-*+ ")))
        if not match:
            continue
        verb, proposal_ids = match.groups()
        if proposal in proposal_ids.lower():
            is_accepted = verb.lower() == "accept"
    return is_accepted


def is_standing(text: str) -> bool:
    """Return whether the owner marked a directive with "(standing)"."""
    return bool(_STANDING.search(strip_agent_quote(text)))


def is_one_off(text: str) -> bool:
    """Return whether a directive is finished as soon as the agent has acknowledged it.

    That is so for an answer, a verdict or a retirement, unless it is marked as standing.
    """
    has_one_off_phrase = _ANSWER.search(text) or _VERDICT.search(text) or "Retires directive " in text
    return bool(has_one_off_phrase) and not is_standing(text)


def mentions_need(text: str, need: str) -> bool:
    """Return whether the owner's words in a directive contain the id `need`."""
    return need in strip_agent_quote(text).lower()


def find_retired_index(directive: ParsedDirective, earlier: Sequence[ParsedDirective]) -> int | None:
    """Return the index in `earlier` of the directive that this directive retires, or None if it retires none.

    Where the number and the quotation point to different directives, the quotation wins.
    """
    match = _RETIREMENT.match(directive.body)
    if not match:
        return None

    number, quotation = match.groups()
    numbered_index = int(number) - 1
    quoted_indexes = [index for index, candidate in enumerate(earlier) if _excerpt(candidate) == quotation]
    if quoted_indexes and numbered_index not in quoted_indexes:
        return quoted_indexes[-1]
    if 0 <= numbered_index < len(earlier):
        return numbered_index
    return None


def _excerpt(directive: ParsedDirective) -> str:
    """Return the start of a directive, in a form that fits between double quotes."""
    words = _STANDING.sub("", strip_agent_quote(directive.body))
    return shorten(words.replace('"', "'"), _MAX_EXCERPT_CHARS)


def is_retirement(body: str) -> bool:
    """Return whether a directive, given without its date and author, retires another."""
    return bool(_RETIREMENT.match(body))


def find_agent_quote(text: str) -> str:
    """Return the agent's words that an answer or a verdict quotes, or ""."""
    return text.partition(_AGENT_QUOTE_INTRO)[2].strip().removeprefix('"').removesuffix('"')


def strip_agent_quote(text: str) -> str:
    """Return a directive without the agent's words that it quotes."""
    return text.partition(_AGENT_QUOTE_INTRO)[0]
