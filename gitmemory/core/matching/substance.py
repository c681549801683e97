"""Whether an entry still says what it said. Figures, polarity and status are compared apart from the wording."""

from __future__ import annotations

import re

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.reading import EntryIdentity, read
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import flips_polarity
from gitmemory.core.text.numbers.quantities import quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import names_a_check
from gitmemory.core.text.words import content_words, plain, stem, tokens

_LONG_WORDS = 30  # an entry of so many words that is halved was summarised, and a summary chooses its own words
_LOST_WITH_A_NAME, _LOST_WITH_AN_ADDRESS = 2, 4  # words; with more gone, the new name may be only a paraphrase
_NEW_VALUE = 0.7  # of the words after a label; fewer new ones reword the value
_VERDICT_WORDS = 2  # a cell of so few is a verdict, so that any other word in it is another verdict
_CLAIM_WORDS = 3  # the fewest that can state something
_NEW_CLAUSE = 0.7  # of a clause's words, unseen before
_PARAPHRASE = 0.6  # words gained for each one lost that a paraphrase explains
_GROWTH_WORDS = 5  # more gained than lost, which is a new claim wherever they stand

_OPPOSED = """
works working succeeds succeeded passes passing healthy fixed resolved restored / broken fails failing failed down
enabled active live running unblocked open resumed / disabled inactive paused stopped blocked closed suspended dead
done complete completed finished shipped merged published sent / pending todo planned draft waiting wip progress
approved accepted allowed valid / rejected denied banned forbidden invalid expired revoked
increase increased rose rising higher above more / decrease decreased fell falling lower below less
faster better / slower worse
true yes always / false never
keep start continue use / stop drop avoid cancel
safe reliable profitable cheap / unsafe unreliable unprofitable expensive
正常 成功 可用 / 失败 失敗 故障
"""
_OPPOSITES = [[frozenset(side.split()) for side in row.split("/")] for row in _OPPOSED.strip().split("\n")]
_NAME = regex(r"(?<=[\w,:] )[A-Z][A-Za-z]+|`[^`]{1,80}`")
_PLACE = regex(r"(?<!\]\()https?://[^\s/]+|`[\w.-]+/[\w./-]+`")
_CLAUSE = regex(r"[;.!?,:]\s|[；。，\n()|]|\s[·—–→-]\s|\b(?:but|and|because)\b")
_UNIT = regex(r"(?<=\d)(?![km]$)[a-z]+$")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_SPELLED = {word: str(number) for number, word in enumerate(_NUMBER_WORDS) if word != "one"}


def event_between(old: str, new: str) -> str:
    """ "revised", "reworded" or "reconfirmed"; or "" where only the formatting differs."""
    return "revised" if revision(read(old), read(new)) else restatement(old, new)


def restatement(old: str, new: str) -> str:
    """`event_between` for two entries that say the same."""
    was, now = read(old), read(new)
    if plain(old) == plain(new):
        return ""
    if was.fingerprint == now.fingerprint and (
        has_new_check(old, new) or (now.day > was.day and any(map(names_a_check, now.marks.citations)))
    ):
        return "reconfirmed"
    return "reworded"


def has_new_check(old: str, new: str) -> bool:
    """Whether `new` cites a check or a source that `old` did not."""
    was, now = marks_of(old), marks_of(new)
    fresh = [each for each in now.citations if plain(each) not in map(plain, was.citations)]
    return now.is_sourced and (any(map(names_a_check, fresh)) if fresh else not was.is_sourced)


def revision(was: EntryIdentity, now: EntryIdentity) -> str:
    """What changed in substance, or "" for nothing."""
    if _deadlines(now) and _deadlines(was) and _deadlines(now) - _deadlines(was) and was.day == now.day:
        return "a date in it changed"
    if was.fingerprint == now.fingerprint:
        return ""
    before, after = _figures(was), _figures(now)
    figures = after - before
    if figures and (len(now.dates) < len(was.dates) or before <= after):  # it may be from a date or a citation
        figures -= {*tokens(dates.blank(was.text, dates.mentions(was.text))), *_parts_of_dates(was, now)}
    if is_summary(was, now):
        if any(figures & _figures(read(figure.text)) for figure in quantities(now.claim)):
            return "a figure changed"
        return ""
    if figures or _has_traded_figures(was, now):
        return "a figure changed"
    gained, lost = now.words - was.words, was.words - now.words
    if _status_changed(was, now) or {word for word in gained if word[-1].isdigit()}:
        return "its status changed"
    if flips_polarity(was.claim, now.claim):
        return "it was reversed"
    if len(lost) <= _LOST_WITH_A_NAME and _names(now, gained) and _names(was, lost):
        return "a name changed"
    if len(lost) <= _LOST_WITH_AN_ADDRESS and any(content_words(place) & gained for place in _PLACE.findall(now.claim)):
        return "an address changed"
    key = read(now.key).words if was.key == now.key else frozenset()
    if key and gained and len(gained) >= _NEW_VALUE * len(now.words - key):
        return "its value was replaced"
    return "a claim was added" if _adds_claim(now, gained, lost) else ""


def is_summary(was: EntryIdentity, now: EntryIdentity) -> bool:
    return len(was.words) >= _LONG_WORDS and len(now.words) <= len(was.words) / 2


def contradicts(was: EntryIdentity, now: EntryIdentity) -> bool:
    """Whether it has another figure, status, polarity or name in the place of one. Only adding or dropping is not."""
    has_other_figure = bool(_figures(now) - _figures(was)) and bool(_figures(was) - _figures(now))
    has_other_name = _names(now, now.words - was.words) and _names(was, was.words - now.words)
    return has_other_figure or has_other_name or _status_changed(was, now) or flips_polarity(was.claim, now.claim)


def _figures(reading: EntryIdentity) -> set[str]:
    spelled = {_SPELLED[word] for word in _SPELLED.keys() & reading.tokens}
    return {_UNIT.sub("", figure) for figure in reading.figures} | spelled


def _has_traded_figures(was: EntryIdentity, now: EntryIdentity) -> bool:
    """ "0 sales, 1 refund" and "1 sale, 1 refund" differ, though the second has no figure that the first lacks."""
    before, after = ([word for word in each.tokens if word[0].isdigit()] for each in (was, now))
    if len(before) != len(after) or before == after or not {*after} <= {*before}:
        return False
    frames = [["#" if word[0].isdigit() else stem(word) for word in each.tokens] for each in (was, now)]
    return frames[0] == frames[1] or sorted(before) != sorted(after)


def _parts_of_dates(was: EntryIdentity, now: EntryIdentity) -> set[str]:
    """A date that is respelled without its year leaves bare numbers, which are no new figures."""
    parts = {part for found in was.dates if len(now.dates) < len(was.dates) for part in re.findall(r"\d+", found.text)}
    return parts | {part.lstrip("0") for part in parts}


def _deadlines(reading: EntryIdentity) -> set[str]:
    bare = reading.marks.claim
    return {str(found.value) for found in reading.dates if found.value and dates.is_deadline(bare, found)}


def _status_changed(was: EntryIdentity, now: EntryIdentity) -> bool:
    if was.signs != now.signs and (was.tokens == now.tokens or (was.signs and {*now.signs} - {*was.signs})):
        return True
    rows = zip(cells(was.claim), cells(now.claim), strict=False) if was.text[:2] == now.text[:2] == "| " else ()
    for old, new in ((content_words(one), content_words(two)) for one, two in rows):
        if 0 < len(old) <= _VERDICT_WORDS and 0 < len(new) <= _VERDICT_WORDS and old.isdisjoint(new):
            return True
    before, after = {*was.tokens}, {*now.tokens}
    lost, gained = before - after, after - before
    return any((lost & good and gained & bad) or (lost & bad and gained & good) for good, bad in _OPPOSITES)


def _names(reading: EntryIdentity, among: frozenset[str]) -> bool:
    return any(stem(word) in among for name in _NAME.findall(reading.claim) for word in tokens(name))


def _adds_claim(now: EntryIdentity, gained: frozenset[str], lost: frozenset[str]) -> bool:
    """A whole clause of unseen words is a new claim. As many words lost elsewhere make it a paraphrase."""
    if len(gained) < _CLAIM_WORDS:
        return False
    clauses = [read(clause).words for clause in _CLAUSE.split(now.claim)]
    has_new_clause = any(len(words & gained) >= max(_CLAIM_WORDS, _NEW_CLAUSE * len(words)) for words in clauses)
    return (has_new_clause and len(gained) > _PARAPHRASE * len(lost) + 1) or len(gained) >= len(lost) + _GROWTH_WORDS
