"""Work out what a new entry inherits from the old entries that it was written from: its id, its event and its dates.

An entry is a bullet, paragraph or table row of a memory file. A belief is an entry followed through its edits under one
id, and a Version is the belief's state after one commit. A step is a commit's number in the traced history.

The caller builds `new`, the Version of an added entry, as if the entry had no past. The public functions here return
a copy of `new` with the past filled in. That includes two dates: `first_seen_step`, when the belief first appeared,
and `since_step`, when its meaning last changed.

A Link is the matcher's finding that a new entry was written from an old one. If the link is a guess, its `evidence`
gives the reason, such as "80% of the wording shared", and the belief is marked `is_inferred`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitmemory.core.history.database import Version
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.entries import LocatedEntry
from gitmemory.core.matching.matcher import Link
from gitmemory.core.matching.revisions import is_revised, undoes_addition
from gitmemory.core.matching.subjects import have_different_occasions
from gitmemory.core.matching.substance import classify_restatement

_MAX_VERSIONS_TO_LOOK_BACK = 20  # so that the running time stays linear


class LineageSoFar(NamedTuple):
    """Access to the versions and steps that have already been traced."""

    get_version: Callable[[int], Version]  # takes a version's number
    time_of: Callable[[int], tuple[float, int]]  # takes a step, and returns a key that sorts steps by date


def to_located_entry(version: Version) -> LocatedEntry:
    """Return the version's text and location, in the form that the matching code takes."""
    return LocatedEntry(version.text, version.file, version.headings)


def continue_belief(
    new: Version,
    sources: Sequence[tuple[Version, Link]],
    lineage: LineageSoFar,
    is_split_off: bool,
    is_old_section_gone: bool,
) -> Version:
    """Return `new` as the next version of the first source's belief.

    `sources` are the old versions that `new` was written from, each with its link to `new`.
    `is_split_off` means that the old entry was split, and another part kept its id. `new` then inherits only the dates.
    `is_old_section_gone` means that the old heading no longer exists. A new heading is then a rename, and not a move.
    """
    old, first_link = sources[0]
    is_inferred = bool(old.is_inferred) or any(link.evidence for _, link in sources)
    new = new._replace(
        belief_id=old.belief_id, previous_number=old.number, is_inferred=is_inferred, evidence=first_link.evidence
    )
    if len(sources) > 1 or first_link.kind == "merged":
        return _as_merge(new, sources, lineage)

    event = _classify_change(old, new, is_old_section_gone)
    if is_split_off:
        # The alias is the id that the entry gets when it starts a belief of its own.
        new = new._replace(belief_id=new.alias, related_id=old.belief_id)
    since = new.step if event == "revised" else _since_without_undone_additions(old, new, lineage)
    return new._replace(
        event=event, first_seen_step=old.first_seen_step, first_number=old.first_number, since_step=since
    )


def revive_belief(new: Version, old: Version, evidence: str) -> Version:
    """Return `new` as the next version of `old`, a belief that was removed earlier."""
    has_new_meaning = old.text != new.text and is_revised([to_located_entry(old)], to_located_entry(new))
    return new._replace(
        belief_id=old.belief_id,
        event="revived",
        previous_number=old.number,
        first_seen_step=old.first_seen_step,
        first_number=old.first_number,
        since_step=new.step if has_new_meaning else old.since_step,
        evidence=evidence,
        is_inferred=bool(old.is_inferred or evidence),
    )


def backdate(new: Version, copy: Version, lineage: LineageSoFar) -> Version:
    """Return `new` with the dates of another entry that said the same, where those are earlier. It keeps its own id."""
    if lineage.time_of(copy.first_seen_step) < lineage.time_of(new.first_seen_step):
        new = new._replace(first_seen_step=copy.first_seen_step, first_number=copy.first_number, is_inferred=True)

    if lineage.time_of(copy.since_step) >= lineage.time_of(new.since_step):
        return new
    if copy.text != new.text and is_revised([to_located_entry(copy)], to_located_entry(new)):
        return new
    return new._replace(since_step=copy.since_step, is_inferred=True)


def _classify_change(old: Version, new: Version, is_old_section_gone: bool) -> str:
    """Return the event that leads from `old` to `new`, or "" if nothing worth listing happened."""
    if old.text != new.text:
        if is_revised([to_located_entry(old)], to_located_entry(new)):
            return "revised"
        event = classify_restatement(old.text, new.text)
        if event:
            return event

    has_left_its_section = old.section != new.section and not is_old_section_gone
    if old.file != new.file or has_left_its_section:
        return "moved"
    return ""


def _as_merge(new: Version, sources: Sequence[tuple[Version, Link]], lineage: LineageSoFar) -> Version:
    """Return `new` as a merge of several entries. It was first seen when the oldest of them was."""
    merged_entry = to_located_entry(new)
    parts = []
    for old, link in sources:
        if link.kind != "same" and _began_in_another_run(old, merged_entry, lineage):
            # Agents reuse a status line: "Run 4: ..." is edited into "Run 7: ...". A summary of run 7 that absorbs this
            # line must not be dated back to run 4, so the line counts only from its latest edit.
            old = old._replace(first_seen_step=old.step, first_number=old.number)
        parts.append(old)
    oldest = min(parts, key=lambda part: lineage.time_of(part.first_seen_step))

    if is_revised([to_located_entry(part) for part in parts], merged_entry):
        since = new.step
    else:
        since = max(oldest.first_seen_step, _step_when_complete(parts, new, lineage), key=lineage.time_of)
    return new._replace(
        event="merged", first_seen_step=oldest.first_seen_step, first_number=oldest.first_number, since_step=since
    )


def _began_in_another_run(part: Version, merged_entry: LocatedEntry, lineage: LineageSoFar) -> bool:
    """Return whether the part first described another run or issue than the merged entry: "Run 4" and "Run 7"."""
    first_version = lineage.get_version(part.first_number)
    return have_different_occasions(to_located_entry(first_version), merged_entry)


def _step_when_complete(parts: Sequence[Version], merged: Version, lineage: LineageSoFar) -> int:
    """Return the step by which the parts had said everything that the merged entry keeps. Repeats do not count."""
    oldest_first = sorted(parts, key=lambda part: lineage.time_of(part.since_step))
    missing_terms = set(analyze(merged.text).terms)
    step = oldest_first[0].since_step
    for part in oldest_first:
        terms = analyze(part.text).terms
        if not missing_terms.isdisjoint(terms):
            missing_terms -= terms
            step = part.since_step
    return step


def _since_without_undone_additions(old: Version, new: Version, lineage: LineageSoFar) -> int:
    """Return the step since which `old` has had its meaning, or an earlier one if `new` undoes the latest additions.

    For example, "Ships on Fridays" is extended to "Ships on Fridays, by courier", and later cut back. It has then had
    its meaning since the first version.
    """
    since = old.since_step
    if since == old.first_seen_step:
        return since  # the meaning never changed, so there is nothing to undo
    if analyze(old.text).terms <= analyze(new.text).terms:
        return since  # `new` drops no word or figure, so it undoes nothing

    # Walk back through the versions. Each time `new` undoes the revision that set `since`, use the date before that.
    version = old
    for _ in range(_MAX_VERSIONS_TO_LOOK_BACK):
        if version.previous_number is None or since == old.first_seen_step:
            break
        previous = lineage.get_version(version.previous_number)
        if version.step == since:  # this is the revision that set the date
            if not undoes_addition(to_located_entry(previous), to_located_entry(version), to_located_entry(new)):
                break
            since = previous.since_step
        version = previous
    return since
