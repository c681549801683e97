"""The matcher's thresholds. Shares are of wording, from 0 to 1, with rare words counting for more.

They were set on real histories, and `tests/core/matching/test_matching.py` notices a change that costs accuracy.
"""

from __future__ import annotations

# A rewritten entry
SAME = 0.5  # the score at which two entries are one: half the wording, or less of it with the bonuses below
SUMMARY_WORDS = 3  # shared, before one entry may count as the other's summary
SUMMARY_DISCOUNT = 0.05  # a summary is judged mostly from one side, which flatters it
LABEL_BONUS = 0.45  # under one heading, the same label nearly settles it
FAR_LABEL_BONUS = 0.25  # under another, it may name something else
PLACE_BONUS = 0.15  # the only entry that went from where this one came
SHARED_PLACE_BONUS = 0.05  # one of several that did
DATE_BONUS = 0.1  # weak, as one day has many entries
FEW_WORDS = 4  # up to so many, one typo or a changed value hides the likeness, so letters are compared
LETTERS_DISCOUNT = 0.2  # any two short texts share some letters
CANDIDATES = 12  # compared with each entry, so that time stays linear

# Look-alikes
UNMISTAKABLE = 0.8  # so alike that no sibling could be meant, unless a date or a number differs
SIBLING_MARGIN = 0.15  # how far the best match must be ahead of an entry that stayed
LEAST_RIVAL = 0.15  # below this, an entry that stayed is no rival, however weak the match
COMMON_WORD = 400  # entries that hold it; a commoner word finds no rival, and is slow to count

# A removed entry that returns, of which more is asked as it may be far back
RETURN = 0.65
RETURN_WITH_LABEL = 0.4  # the label vouches for the rest
RETURN_REDATED = 0.75  # under another date, number or link, nearly all else must be the same
RETURN_WORDS = 4  # shared; fewer meet by chance in a long history

# Merges and splits
INSIDE_MERGE = 0.6  # of an old entry, in the new one
INSIDE_SPLIT = 0.7  # of a new entry, in the old one; higher, as a wrong split hides a new belief
UNEXPLAINED = 0.25  # of the shared words, which the large entry's own partner must not account for
HOPELESS = 0.2  # below this share of the whole, no clause is looked at
CLAUSE_DISCOUNT = 0.15  # one clause is less evidence than a whole entry
CLAUSE_WORDS = 3  # unexplained, before a clause counts as coming from an entry
LOPSIDED_TIMES, LOPSIDED_PLUS = 4, 10  # a text so much longer holds any few words somewhere
LOPSIDED_WORDS = 6  # shared, which is more than chance even then


# A belief that began in a note. Its share is of the belief's wording, as a note says much else beside
PROMOTED = 0.4  # a promoted belief is reworded, so less is asked than of a rewrite
POSSIBLE = 0.2  # with less than a promotion needs, `show` still offers it
PER_DOUBLING = 0.08  # taken off for each time that the note is twice as long: a long one holds any few words
AS_GOOD = 0.1  # an earlier note so near the best one said it first
PROMOTED_WORDS = 4  # shared; one fewer will do if that is most of the belief
MOST_OF_IT = 0.6
UNSEEN_NOTES = 20  # counted in, so that among a handful of notes a word is not common for being in one
TWIN_WORDS = 4  # differing; with so few, another figure, name or status makes it another statement

# The lineage alone: links that it drops
CARRIED_OVER = 0.7  # under another run's number, less than this is that run's own report
FAR = 0.3  # under another heading, less than this is chance, unless one entry is a part of the other:
FAR_PART, FAR_WORDS = 0.7, 4  # so much of it, in so many words
TEMPLATE = 0.6  # of the words that two entries share, in a third that is cut from their pattern
FAR_SHARED = 2  # under another heading, a single word in common is chance, however short the entries
BOILERPLATE = 3  # headings; a text or a label under so many is part of a form, and belongs to its heading
MOST_COPIES = 50  # of one text that are compared with each other, so that time stays linear

# The lineage alone: links that it adds
CLOSE, CLOSE_WITH_SUBJECT = 0.4, 0.15  # for two entries on a topic that nothing else comes near
BACK, BACK_WITH_SUBJECT = 0.6, 0.25  # the same, where the old one went in an earlier commit
OPENING_BONUS = 0.15  # for the same first words, which say less than a label at that distance
NEARLY = 0.7  # of their closeness, at which another entry comes near
TELLING_DIGITS = 3  # a shorter figure is shared by chance
TELLING_WORDS = 2  # that only one old entry had, before it counts as a part of a digest
DIGEST = 0.5  # of a digest's wording, from its parts
SUMMED_UP = 0.4  # the same, where it names them by their heading or their numbers
CONDENSED = 0.6  # of an entry's unexplained wording, from one section that the commit cut down
CONDENSED_KEPT = 0.25  # of those entries' terms, as long ones hold any few words
RELOCATED = 0.25  # of the wording, for an entry that is shortened and put under another heading
STATEMENT_WORDS = 6  # a shorter line that is written again may be routine, as "All checks passed" is
QUOTING_TIMES = 2  # an entry so much longer than its successor may only have quoted it
MOST_PAIRS = 250_000  # of old and new entries; in a larger change no headings are compared, so that time stays linear
