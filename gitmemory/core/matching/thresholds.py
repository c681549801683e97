"""The numbers that tune how old entries are matched with new ones.

A similarity, share or closeness is a fraction of an entry's wording, from 0 to 1, in which rare words count for more.
A term is a word or a figure. A key is the name in front of a value, such as "Sales" in "Sales: 6".

The values were tuned on real histories. `tests/core/matching/test_matching.py` fails if a change costs accuracy.
"""

from __future__ import annotations

# --- Rewritten entries

# Two entries match at this score: half of the wording, or less together with the bonuses below.
MIN_REWRITE_SCORE = 0.5
# Two entries must share this many terms before one can count as a summary of the other.
MIN_SUMMARY_TERMS = 3
# A summary is scored mostly from the shorter entry's side, which overrates it.
SUMMARY_DISCOUNT = 0.05
# The same key under the same heading is almost enough for a match.
KEY_BONUS = 0.45
# Under another heading, the same key may name something else.
OTHER_TOPIC_KEY_BONUS = 0.25
# The old entry is the only one that was removed from the position where the new one was added.
POSITION_BONUS = 0.15
# The old entry is one of several that were removed from that position.
SHARED_POSITION_BONUS = 0.05
# The same date is weak evidence, since one day has many entries.
DATE_BONUS = 0.1
# In an entry this short, one typo or changed value hides the similarity, so letters are compared too.
MAX_WORDS_TO_COMPARE_LETTERS = 4
# Any two short texts share some letters.
LETTERS_DISCOUNT = 0.2
# Each entry is compared with at most this many others, so that the running time stays linear.
MAX_CANDIDATES = 12

# --- Look-alikes: other entries that resemble the new entry too

# Above this similarity look-alikes are ignored, unless a date or a number differs.
NEARLY_IDENTICAL = 0.8
# The best match must be this far ahead of any look-alike.
LOOKALIKE_MARGIN = 0.15
# Below this similarity an entry is not a look-alike, however weak the best match is.
MIN_LOOKALIKE_SIMILARITY = 0.15
# A word that is in more entries than this does not help to find a look-alike, and is slow to count.
MAX_ENTRIES_PER_WORD = 400

# --- Revivals: removed entries that are added again. These limits are stricter, as the removal may be long ago.

MIN_REVIVAL_SIMILARITY = 0.65
# The same key makes up for less shared wording.
MIN_REVIVAL_SIMILARITY_WITH_KEY = 0.4
# With another date, number or link, nearly everything else must be the same.
MIN_REDATED_REVIVAL_SIMILARITY = 0.75
# In a long history, fewer terms than this are shared by chance.
MIN_REVIVAL_TERMS = 4

# --- Merges and splits

# In a merge, this share of the old entry must be in the new one.
MIN_MERGE_SHARE = 0.6
# In a split, this share of the new entry must be in the old one. It is higher, as a wrong split hides a new belief.
MIN_SPLIT_SHARE = 0.7
# This share of the common terms must not already come from the entry that the larger one was matched with.
MIN_UNEXPLAINED_SHARE = 0.25
# Below this share of the whole entry, single clauses are not compared.
MIN_SHARE_TO_TRY_CLAUSES = 0.2
# One clause is weaker evidence than a whole entry.
CLAUSE_DISCOUNT = 0.15
# A clause must take this many unexplained terms from an entry to count as coming from it.
MIN_CLAUSE_TERMS = 3
# A text is "much longer" than one of n terms if it has over FACTOR * n + EXTRA_TERMS. It then has a few by chance.
MUCH_LONGER_FACTOR = 4
MUCH_LONGER_EXTRA_TERMS = 10
# This many shared terms are more than chance, even in a much longer text.
MIN_TERMS_SHARED_WITH_MUCH_LONGER = 6

# --- Promotions: beliefs that began in a note. Shares are of the belief's wording, since a note says much else.

# A belief is reworded when it is promoted, so this is lower than the limit for a rewrite.
MIN_PROMOTION_SHARE = 0.4
# A note with this share is not a promotion, but `show` still lists it as a possible origin.
MIN_POSSIBLE_ORIGIN_SHARE = 0.2
# This is subtracted each time the note's length doubles, since a long note contains a few terms by chance.
LENGTH_PENALTY_PER_DOUBLING = 0.08
# An earlier note wins if its share is within this margin of the best one.
EARLIER_NOTE_MARGIN = 0.1
# The belief and the note must share this many terms. Above HIGH_PROMOTION_SHARE, one fewer is enough.
MIN_PROMOTION_TERMS = 4
HIGH_PROMOTION_SHARE = 0.6
# This is added to the number of notes, so that among a handful of notes a word is not common for being in one.
ASSUMED_EXTRA_NOTES = 20
# When only this many words differ, another figure, name or status makes the note a different statement.
MAX_NEAR_COPY_DIFFERENCE = 4

# --- Links that are dropped when the history is traced

# Under another run's number, an entry that is less similar than this is that run's own report.
MIN_CARRY_OVER_SIMILARITY = 0.7
# Under another heading, a lower similarity is chance, unless one entry is an excerpt of the other.
MIN_CROSS_TOPIC_SIMILARITY = 0.3
# Under another heading, a single common word is chance, however short the entries are.
MIN_CROSS_TOPIC_WORDS = 2
# An entry is an excerpt of another if this share of it, and this many of its terms, are in the other.
MIN_EXCERPT_SHARE = 0.7
MIN_EXCERPT_TERMS = 4
# A third entry that has this share of two entries' common terms follows the same template.
MIN_TEMPLATE_SHARE = 0.6
# A text or key that is under this many headings is part of a form, and each copy belongs to its own heading.
MIN_BOILERPLATE_COUNT = 3
# At most this many entries, such as the copies of one text, are compared with each other, so that time stays linear.
MAX_GROUP_SIZE = 50

# --- Links that are added when the history is traced

# Two entries on one topic match at this closeness, if no other entry comes near.
MIN_CLOSENESS = 0.4
MIN_CLOSENESS_WITH_SUBJECT = 0.15
# These limits apply instead if the old entry was removed in an earlier commit.
MIN_REVIVAL_CLOSENESS = 0.6
MIN_REVIVAL_CLOSENESS_WITH_SUBJECT = 0.25
# In a revival, the same first words are weaker evidence than the same key.
SAME_OPENING_BONUS = 0.15
# Another candidate comes near the best one if it reaches this fraction of the best score.
RUNNER_UP_RATIO = 0.7
# A figure with fewer digits is shared by chance.
MIN_DISTINCTIVE_DIGITS = 3
# An old entry is part of a digest only if the digest has this many words that no other entry had.
MIN_DISTINCTIVE_WORDS = 2
# This share of a digest's wording must come from the entries that it replaces.
MIN_DIGEST_SHARE = 0.5
# Less is enough if the digest names those entries by their heading or their numbers.
MIN_NAMED_SUMMARY_SHARE = 0.4
# This share of an entry's unexplained wording must come from the section that was condensed into it.
MIN_CONDENSED_SHARE = 0.6
# The entry must also keep this share of that section's terms, since long entries contain a few terms by chance.
MIN_CONDENSED_KEPT_SHARE = 0.25
# This applies to an entry that is shortened and put under another heading.
MIN_RELOCATED_SIMILARITY = 0.25
# A shorter line that is written again may be routine, like "All checks passed".
MIN_STATEMENT_WORDS = 6
# An entry that is this many times as long as its successor may only have quoted it.
QUOTING_FACTOR = 2
# In a change with more pairs of old and new entries, headings are not compared, so that time stays linear.
MAX_PAIRS = 250_000
