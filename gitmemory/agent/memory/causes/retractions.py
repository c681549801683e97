"""Find the claims that `retract` or `undo` took back, and the reconfirmations that have been made since."""

from __future__ import annotations

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from gitmemory.agent.memory.causes.claims import Claim
from gitmemory.agent.memory.causes.history import History, RetractionLine
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.retraction import find_reconfirmed_id, retracts
from gitmemory.core.text import tags
from gitmemory.core.text.sources.sourcing import find_labelled_sources


class Retracted(NamedTuple):
    """A claim that was taken back as false."""

    claim: Claim
    text: str
    since_step: int  # what was linked to the claim before this step relied on a wording that was not taken back
    step: int  # when it was taken back
    day: date | None


class Reconfirmation(NamedTuple):
    step: int
    day: date | None

    def is_after(self, retracted: Retracted) -> bool:
        if self.step != retracted.step:
            return self.step > retracted.step
        return not self.day or not retracted.day or self.day >= retracted.day


def find_retracted(history: History) -> dict[Claim, Retracted]:
    """Return the retractions that still hold. One is lifted when its line is gone and its entry is back."""
    retracted = {}
    for versions in history.claims.versions_by_id.values():
        last = versions[-1]
        if last.event == "retracted" and last.step and last.number > 0:
            claim = history.claims.of_version(last)
            retracted[claim] = Retracted(claim, last.text, since_step=0, step=last.step, day=None)

    for line in history.retraction_lines:
        if not line.is_live:
            continue
        for belief_id in history.resolve(line.cited_id):
            match = _match_line(history, line, belief_id)
            if match:
                retracted[match.claim] = match
    return retracted


def _match_line(history: History, line: RetractionLine, belief_id: str) -> Retracted | None:
    """Return the claim of a belief that a retraction is about."""
    day = marks_of(line.text).day()
    claims = history.claims.of_belief(belief_id)
    if line.step:
        claim = history.claims.at_step(belief_id, line.step)
        return Retracted(claim, claim.last.text, since_step=0, step=line.step, day=day)

    # An undo may have put an earlier value back, so the belief's last claim need not be the false one.
    for claim in reversed(claims):
        quoted = [version for version in claim.versions if retracts(line.text, version.as_entry)]
        if quoted:
            return Retracted(claim, quoted[-1].text, _undone_since(claim, quoted[0]), claim.ended_at or 0, day)
    if claims and claims[-1].ended_at:
        return Retracted(claims[-1], claims[-1].last.text, since_step=0, step=claims[-1].ended_at, day=day)
    return None


def _undone_since(claim: Claim, undone: Version) -> int:
    """Return the step of an undone revision that only added to its claim, or 0 if the whole claim was undone."""
    return undone.since_step if undone.since_step > claim.first_step else 0


class Reconfirmations:
    """When each entry was checked again, by a tag in its own text or by a line in the memory.

    A directive is the owner's, so only a line that the owner wrote counts for it.
    """

    def __init__(self, history: History) -> None:
        self._history = history
        self._lines: dict[str, list[Reconfirmation]] = defaultdict(list)
        for versions in history.claims.versions_by_id.values():
            seen = set()
            for version in versions:
                cited_id = find_reconfirmed_id(version.as_entry) if tags.BELIEF in version.text else ""
                if not cited_id:
                    continue
                day = version.as_entry.marks.day()
                check = (cited_id, day, *find_labelled_sources(version.text))
                if check not in seen or version.event == "revived":
                    seen.add(check)
                    for belief_id in history.resolve(cited_id):
                        self._lines[belief_id].append(Reconfirmation(version.step, day))

    def first_after(self, claim: Claim, retracted: Retracted) -> int | None:
        """Return the step at which a claim was first reconfirmed after a retraction, or None if it was not."""
        reconfirmations = self._lines.get(claim.id, [])
        if self._history.role_of(claim.last.file) is DIRECTIVES:
            reconfirmations = [check for check in reconfirmations if self._history.is_by_owner(check.step)]
        else:
            reconfirmations = reconfirmations + _find_tags(claim)
        return min((check.step for check in reconfirmations if check.is_after(retracted)), default=None)


def _find_tags(claim: Claim) -> list[Reconfirmation]:
    """Return when each of a claim's `(reconfirmed: ...)` tags was written."""
    reconfirmations = []
    seen: set[str] = set()
    for version in sorted(claim.all_versions):
        values = set(tags.find_values(version.as_entry.labelled_text, tags.RECONFIRMED))
        if values - seen:
            reconfirmations += [Reconfirmation(version.step, day) for day in version.as_entry.marks.reconfirmation_days]
        seen |= values
    return reconfirmations
