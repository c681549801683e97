"""The set phrases of a directive: that it stands, retires another, answers the agent or settles a proposal."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.formats.directives import ParsedDirective
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line, shorten

_STANDING = regex(r"(?i)[(\[] ?standing ?[)\]]")
_RETIRES = regex(r'(?i)\W*retire[sd]? directive (?:no\.? ?|#)?(\d{1,6})\b(?:, "([^"]*)")?')
_ANSWERS = regex(r"Answer to [0-9a-f]{8}: ")
_VERDICT = regex(r"(?i)\W*(?:owner\W+)?(accept|reject)(?:ed)?\b((?:\W+(?:and )?[0-9a-f]{8}\b)+)(?!.*\?)")
_QUOTING = "The agent had written:"  # what follows is not the owner's, so no set phrase counts there
_GIST_CHARS = 80


def as_standing(text: str) -> str:
    return text if _STANDING.search(text) else f"{text.rstrip()} (standing)"


def as_retirement(number: int, said: ParsedDirective, reason: str) -> str:
    """It quotes the words too, as the numbers shift when a directive is archived."""
    return f'Retires directive {number}, "{_gist(said)}". {reason}'.strip()


def as_answer(need: str, answer: str, question: str) -> str:
    return f'Answer to {need}: {answer.strip()}\n{_QUOTING} "{one_line(question)}"'


def as_verdict(is_accepted: bool, proposal: str, reason: str, change: str) -> str:
    verdict = f"{'Accept' if is_accepted else 'Reject'} {proposal}."
    return "\n".join(filter(None, [verdict, reason.strip(), f'{_QUOTING} "{one_line(change)}"']))


def verdict_on(proposal: str, text: str) -> bool | None:
    """Whether a line opens by accepting the proposal with this id, or by rejecting it. None if no line does."""
    found = (_VERDICT.match(dates.without_leading(line.lstrip("-*+ "))) for line in _owners(text).splitlines())
    verdicts = [match[1].lower() == "accept" for match in found if match and proposal in match[2].lower()]
    return verdicts[-1] if verdicts else None


def is_standing(text: str) -> bool:
    return bool(_STANDING.search(_owners(text)))


def is_passing(text: str) -> bool:
    """Whether it is an answer, a verdict or a retirement, whose work is done once the agent has acknowledged it."""
    return bool(_ANSWERS.search(text) or _VERDICT.search(text) or "Retires directive " in text) and not is_standing(
        text
    )


def names(text: str, need: str) -> bool:
    return need in _owners(text).lower()


def retired_by(said: ParsedDirective, earlier: Sequence[ParsedDirective]) -> int | None:
    """The place, among the directives before it, of the one that it ends."""
    if not (found := _RETIRES.match(said.body)):
        return None
    numbered = int(found[1]) - 1
    quoted = [at for at, directive in enumerate(earlier) if _gist(directive) == found[2]]
    if quoted and numbered not in quoted:
        return quoted[-1]
    return numbered if 0 <= numbered < len(earlier) else None


def _gist(said: ParsedDirective) -> str:
    return shorten(_STANDING.sub("", _owners(said.body)).replace('"', "'"), _GIST_CHARS)


def _owners(text: str) -> str:
    return text.partition(_QUOTING)[0]
