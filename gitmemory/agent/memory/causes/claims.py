"""Divide the life of each belief into claims, which are what links connect.

A belief keeps its id when its value is replaced, as from "Price: $19" to "Price: $9". Those are two claims, and what
one of them rests on says nothing about the other. A rewording, a move, a tick or an ack does not start a new claim.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from gitmemory.core.formats.role import AppendOnly, Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.tasks import without_status
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.substance import contradicts


@dataclass(eq=False)
class Claim:
    """The consecutive versions of one belief that say the same thing, oldest first."""

    versions: list[Version]
    replaced_at: int | None = None  # the step at which the belief's next claim began
    parts: list[Version] = field(default_factory=list)  # the versions of the claims that were merged into this one

    @property
    def id(self) -> str:
        return self.versions[0].belief_id

    @property
    def first_step(self) -> int:
        return self.versions[0].step

    @property
    def last(self) -> Version:
        return self.versions[-1]

    @property
    def ended_at(self) -> int | None:
        """The step at which it was removed or replaced, or None if it was neither."""
        return self.last.step if self.last.is_end else self.replaced_at

    @property
    def all_versions(self) -> list[Version]:
        return self.versions + self.parts


class Claims:
    """The claims of all beliefs. Each belief is divided when it is first asked for."""

    def __init__(
        self,
        history: Iterable[Version],
        role_of: Callable[[str], Role | None],
        read_other_versions: Callable[[str], Sequence[Version]],
    ) -> None:
        """`read_other_versions` takes the id of a belief that is not in `history`, such as a note's entry."""
        self._role_of = role_of
        self._read_other_versions = read_other_versions
        self._divided: dict[str, list[Claim]] = {}
        self._merged_into: dict[Claim, Claim] = {}

        self.versions_by_id: dict[str, list[Version]] = defaultdict(list)
        for version in history:
            self.versions_by_id[version.belief_id].append(version)
        self.versions_by_id = dict(self.versions_by_id)

        ends = sorted(versions[-1] for versions in self.versions_by_id.values() if versions[-1].event == "merged")
        for end in ends:
            if end.is_end and end.related_id in self.versions_by_id:
                self._merge(end)

    def of_belief(self, belief_id: str) -> list[Claim]:
        """Return a belief's claims, oldest first. If it was merged, the last is the claim that it was merged into."""
        return [self._follow_merges(claim) for claim in self._divide(belief_id)]

    def of_version(self, version: Version) -> Claim:
        claims = self._divide(version.belief_id)
        index = bisect_right(claims, version.number, key=lambda claim: claim.versions[0].number) - 1
        return self._follow_merges(claims[index])

    def at_step(self, belief_id: str, step: int) -> Claim:
        """Return the claim that a known belief made at a step or, if it did not exist yet, its first."""
        claims = self._divide(belief_id)
        index = bisect_right(claims, step, key=lambda claim: claim.first_step) - 1
        return self._follow_merges(claims[max(index, 0)])

    def _divide(self, belief_id: str) -> list[Claim]:
        if belief_id in self._divided:
            return self._divided[belief_id]

        claims: list[Claim] = []
        for version in self.versions_by_id.get(belief_id) or self._read_other_versions(belief_id):
            if claims and not (_replaces(claims[-1].last, version, self._role_of) or _reverts(claims[-1], version)):
                claims[-1].versions.append(version)
                continue
            if claims:
                claims[-1].replaced_at = version.step
            claims.append(Claim([version]))
        self._divided[belief_id] = claims
        return claims

    def _merge(self, end: Version) -> None:
        part = self._divide(end.belief_id)[-1]
        whole = self.at_step(end.related_id, end.step)
        if whole is not part:  # two branches may each have merged one belief into the other
            self._merged_into[part] = whole
            whole.parts += part.all_versions

    def _follow_merges(self, claim: Claim) -> Claim:
        while claim in self._merged_into:
            claim = self._merged_into[claim]
        return claim


def _reverts(claim: Claim, new: Version) -> bool:
    """Return whether a revision puts back a wording that was paraphrased, as `undo` does: so the two did differ."""
    if new.event != "revised" or not _paraphrases(claim.last.text, new.text):
        return False
    return any(version.text == new.text for version in claim.versions)


def _replaces(old: Version, new: Version, role_of: Callable[[str], Role | None]) -> bool:
    """Return whether the next version of a belief makes another claim."""
    has_new_meaning = new.event == "revised" or (new.event == "revived" and new.since_step == new.step)
    if not has_new_meaning:
        return False

    role = role_of(new.file)
    if isinstance(role, AppendOnly):
        return False
    if role is TODO:
        has_new_status = old.as_entry.marks.task.status != new.as_entry.marks.task.status
        return not has_new_status and not _only_adds(without_status(old.text, ()), without_status(new.text, ()))

    keeps_causes = set(old.as_entry.marks.causes) <= set(new.as_entry.marks.causes)
    return not (keeps_causes and (_only_adds(old.text, new.text) or _paraphrases(old.text, new.text)))


def _paraphrases(old_text: str, new_text: str) -> bool:
    """Return whether the new text keeps most words and every value of the old one, as when a typo is fixed.

    The history calls this a revision, since it cannot rule out a new meaning. Links must outlast it all the same, or
    a retraction would silently miss what rests on the earlier wording.
    """
    old = analyze(old_text)
    new = analyze(new_text)
    if old.key or new.key:  # any word after "Host:" is the value
        return False
    has_same_values = old.figures == new.figures and old.signs == new.signs and old.day == new.day
    keeps_most_words = 2 * len(old.words & new.words) > len(old.words)
    return has_same_values and old.words != new.words and keeps_most_words and not contradicts(old, new)


def _only_adds(old_text: str, new_text: str) -> bool:
    """Return whether the new text says all that the old one said, and at most adds some words to it."""
    old = analyze(old_text)
    new = analyze(new_text)
    if old.words == new.words:
        return old.fingerprint == new.fingerprint and old.day == new.day
    return old.words < new.words and old.figures == new.figures and not contradicts(old, new)
