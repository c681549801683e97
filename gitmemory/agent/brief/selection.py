"""Choose the entries that the brief gives a special place: the latest work, and the corrections below a belief."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.beliefs.importance import RankedBelief
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.markdown.kinds import without_file_title
from gitmemory.core.matching.similar_entries import comparable_words

_MAX_LATEST_ENTRIES = 5
_MIN_SHARED_WORDS = 2
_MIN_SHARED_FRACTION = 0.4  # of the words of each of the two entries


def select_latest(ratings: Sequence[RankedBelief]) -> list[RankedBelief]:
    """Return the newest entry that has a date, followed by the few newest others. Killed ideas are left out.

    An undated entry that is as old as the memory's history is never among them, as nothing says when it was written.
    """
    first_step = min((rating.belief.recency.step for rating in ratings), default=0)
    newest_first = sorted(ratings, key=lambda rating: rating.belief.recency, reverse=True)

    dated = []
    undated = []
    for rating in newest_first:
        marks = rating.belief.entry.marks
        if marks.is_killed:
            continue
        if marks.day():
            dated.append(rating)
        elif rating.belief.recency.step > first_step:
            undated.append(rating)

    others = sorted(dated[1:] + undated, key=lambda rating: rating.belief.recency, reverse=True)
    return (dated[:1] + others)[:_MAX_LATEST_ENTRIES]


def without_unrelated_corrections(rating: RankedBelief) -> RankedBelief:
    """Drop the possible corrections that the headings show to be about something else."""
    corrections = [later for later in rating.corrections if _may_share_subject(rating.belief, later)]
    return rating._replace(corrections=corrections)


def _may_share_subject(belief: LiveBelief, later: LiveBelief) -> bool:
    """Return whether two similar entries may be about one thing. Under two subjects, a rare word is not enough."""
    subject = without_file_title(belief.context.titles)
    later_subject = without_file_title(later.context.titles)
    if not subject or not later_subject or subject == later_subject:
        return True

    key = belief.entry.marks.key.lower()
    if key and key == later.entry.marks.key.lower():  # such as the "Status" of another decision
        return False

    words = comparable_words(belief.entry.text)
    later_words = comparable_words(later.entry.text)
    needed = max(_MIN_SHARED_WORDS, _MIN_SHARED_FRACTION * max(len(words), len(later_words)))
    return len(words & later_words) >= needed
