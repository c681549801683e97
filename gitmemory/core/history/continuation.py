"""What a new entry inherits from the entries that it continues."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitmemory.core.history.database import Version
from gitmemory.core.matching.matcher import Link, Side
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.since import is_revised, takes_back
from gitmemory.core.matching.subjects import differ_in_occasion
from gitmemory.core.matching.substance import restatement

_MOST_LOOKED_BACK = 20  # versions, so that time stays linear


class LineageSoFar(NamedTuple):
    """How to look into the lineage so far."""

    version: Callable[[int], Version]  # by its number
    time: Callable[[int], tuple[float, int]]  # of a step, for sorting


def side_of(version: Version) -> Side:
    return Side(version.text, version.file, version.headings)


def continued(
    new: Version, olds: Sequence[tuple[Version, Link]], earlier: LineageSoFar, is_split_off: bool, is_section_gone: bool
) -> Version:
    """`new` is the entry as if it were added. It takes the id of the first of `olds`, unless it `is_split_off`."""
    (old, link), *absorbed = olds
    is_inferred = bool(old.inferred) or any(each.evidence for _, each in olds)
    new = new._replace(belief=old.belief, previous=old.number, inferred=is_inferred, evidence=link.evidence)
    if absorbed or link.kind == "merged":
        parts = [each if joint.kind == "same" else _as_part(each, side_of(new), earlier) for each, joint in olds]
        eldest = min(parts, key=lambda part: earlier.time(part.first))
        since = max([eldest.first, _complete_since(parts, new, earlier)], key=earlier.time)
        since = new.step if is_revised([*map(side_of, parts)], side_of(new)) else since
        return new._replace(event="merged", first=eldest.first, root=eldest.root, since=since)
    if old.text != new.text:
        event = "revised" if is_revised([side_of(old)], side_of(new)) else restatement(old.text, new.text)
    else:
        event = ""
    is_elsewhere = old.file != new.file or (old.section != new.section and not is_section_gone)
    if is_split_off:
        new = new._replace(belief=new.alias, related=old.belief)
    since = new.step if event == "revised" else _since_of_what_is_left(old, new, earlier)
    return new._replace(event=event or "moved" * is_elsewhere, first=old.first, root=old.root, since=since)


def revived(new: Version, old: Version, evidence: str) -> Version:
    since = new.step if old.text != new.text and is_revised([side_of(old)], side_of(new)) else old.since
    new = new._replace(belief=old.belief, event="revived", previous=old.number, first=old.first, root=old.root)
    return new._replace(since=since, evidence=evidence, inferred=bool(old.inferred or evidence))


def backdated(new: Version, copy: Version, earlier: LineageSoFar) -> Version:
    """Return `new` with the age of an entry that said the same, if that is older. It keeps its own id."""
    if earlier.time(copy.first) < earlier.time(new.first):
        new = new._replace(first=copy.first, root=copy.root, inferred=True)
    if earlier.time(copy.since) >= earlier.time(new.since):
        return new
    if copy.text != new.text and is_revised([side_of(copy)], side_of(new)):
        return new
    return new._replace(since=copy.since, inferred=True)


def _since_of_what_is_left(old: Version, new: Version, earlier: LineageSoFar) -> int:
    """Return the `since` of `old`, or an earlier one if `new` drops all that the latest revisions added."""
    since = old.since
    if since == old.first or read(old.text).terms <= read(new.text).terms:
        return since
    version = old
    for _ in range(_MOST_LOOKED_BACK):
        if version.previous is None or since == old.first:
            break
        before = earlier.version(version.previous)
        if version.step == since:
            if not takes_back(side_of(before), side_of(version), side_of(new)):
                break
            since = before.since
        version = before
    return since


def _complete_since(parts: Sequence[Version], whole: Version, earlier: LineageSoFar) -> int:
    """Return the step by which the parts had said all that `whole` keeps of them. A later repeat adds nothing."""
    oldest_first = sorted(parts, key=lambda part: earlier.time(part.since))
    unsaid = set(read(whole.text).terms)
    since = oldest_first[0].since
    for part in oldest_first:
        terms = read(part.text).terms
        if not unsaid.isdisjoint(terms):
            unsaid -= terms
            since = part.since
    return since


def _as_part(part: Version, whole: Side, earlier: LineageSoFar) -> Version:
    """A line that was carried over from run to run does not date the summary of one run back to an earlier one."""
    if not differ_in_occasion(side_of(earlier.version(part.root)), whole):
        return part
    return part._replace(first=part.step, root=part.number)
