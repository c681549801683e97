"""Decide whether a rewritten entry still means the same.

Wording alone does not count. What counts is a change to a figure, a deadline, a status, a negation, a name or an
address, or a new claim.
"""

from __future__ import annotations

import re

from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import flips_polarity
from gitmemory.core.text.numbers.quantities import find_quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import names_a_check
from gitmemory.core.text.words import content_words, split_into_words, stem, strip_formatting

_MIN_WORDS_TO_SUMMARIZE = 30  # an entry this long that is halved was summarized, and a summary chooses its own words
_MAX_WORDS_LOST_WITH_NAME = 2  # if more words are gone, a new name may only be part of a paraphrase
_MAX_WORDS_LOST_WITH_ADDRESS = 4  # likewise for a new URL or path
_MIN_NEW_SHARE_OF_VALUE = 0.7  # of the words after a key; fewer new words only reword the value
_MAX_VERDICT_WORDS = 2  # a table cell this short is a verdict, so different words mean a different verdict
_MIN_CLAIM_WORDS = 3  # fewer words cannot state anything
_MIN_NEW_SHARE_OF_CLAUSE = 0.7
_PARAPHRASE_WORDS_PER_LOST_WORD = 0.6  # a paraphrase explains this many new words for each word that is lost
_MIN_GROWTH_WORDS = 5  # an entry that grows by this many words makes a new claim, wherever they are

# On each line, the words before the slash are opposites of the words after it.
_OPPOSITES_TABLE = """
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
_OPPOSITES = [[frozenset(side.split()) for side in line.split("/")] for line in _OPPOSITES_TABLE.strip().split("\n")]

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_FIGURE_BY_NUMBER_WORD = {word: str(number) for number, word in enumerate(_NUMBER_WORDS) if word != "one"}

# A capitalized word in mid-sentence, like "Stripe" in "pay with Stripe", or anything in backticks
_NAME = regex(r"(?<=[\w,:] )[A-Z][A-Za-z]+|`[^`]{1,80}`")
# "https://example.com" outside a Markdown link, or a path in backticks like `src/app.py`
_ADDRESS = regex(r"(?<!\]\()https?://[^\s/]+|`[\w.-]+/[\w./-]+`")
# A whole URL, a path from the root like "/api/users", one to a file like "src/app.py", or a host or e-mail address
_WHOLE_ADDRESS = regex(
    r"(?<![^\s`(<])(?<!\]\()"
    r"(?:https?://[^\s`)>]+|~?/\w[\w./-]*|[\w.-]+/[\w./-]+\.[a-z]{1,5}\b|[a-z][a-z\d.@-]{1,100}\.[a-z]{2,12}\b)"
)
# ", " or ". ", a bracket, " - ", or "but", "and" or "because"
_CLAUSE_END = regex(r"[;.!?,:]\s|[；。，\n()|]|\s[·—–→-]\s|\b(?:but|and|because)\b")
# The "ms" in "200ms", but not the multiplier in "5k" or "2m"
_UNIT = regex(r"(?<=\d)(?![km]$)[a-z]+$")


def classify_rewrite(old: str, new: str) -> str:
    """Classify a rewrite as "revised", "reworded" or "reconfirmed". Return "" if only the formatting differs."""
    if has_changed_meaning(analyze(old), analyze(new)):
        return "revised"
    return classify_restatement(old, new)


def classify_restatement(old: str, new: str) -> str:
    """Classify a rewrite that keeps the meaning as "reworded" or "reconfirmed". Return "" for mere formatting."""
    if strip_formatting(old) == strip_formatting(new):
        return ""
    before = analyze(old)
    after = analyze(new)
    if before.fingerprint != after.fingerprint:
        return "reworded"
    if has_new_check(old, new):
        return "reconfirmed"
    if after.day > before.day and any(names_a_check(citation) for citation in after.marks.citations):
        return "reconfirmed"
    return "reworded"


def has_new_check(old: str, new: str) -> bool:
    """Return whether `new` cites a check that `old` did not, or has gained a source without a new citation."""
    old_marks = marks_of(old)
    new_marks = marks_of(new)
    if not new_marks.is_sourced:
        return False
    old_citations = {strip_formatting(citation) for citation in old_marks.citations}
    new_citations = [citation for citation in new_marks.citations if strip_formatting(citation) not in old_citations]
    if new_citations:
        return any(names_a_check(citation) for citation in new_citations)
    return not old_marks.is_sourced


def has_changed_meaning(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether a rewrite clearly changed what an entry says."""
    if _has_moved_a_deadline(before, after):
        return True
    if before.fingerprint == after.fingerprint:
        return False

    new_figures = _find_new_figures(before, after)
    if is_summary(before, after):
        return any(new_figures & _figures(analyze(quantity.text)) for quantity in find_quantities(after.claim))
    if new_figures or _has_rearranged_figures(before, after):
        return True

    gained = after.words - before.words
    lost = before.words - after.words
    has_new_version_or_id = any(word[-1].isdigit() for word in gained)  # such as "v2"
    return (
        has_new_version_or_id
        or _has_changed_status(before, after)
        or flips_polarity(before.claim, after.claim)
        or (len(lost) <= _MAX_WORDS_LOST_WITH_NAME and _has_replaced_a_name(before, after))
        or (len(lost) <= _MAX_WORDS_LOST_WITH_ADDRESS and _has_new_address(after, gained))
        or (len(lost) <= _MAX_WORDS_LOST_WITH_ADDRESS and _has_replaced_an_address(before, after))
        or _has_replaced_the_value(before, after, gained)
        or _adds_a_claim(after, gained, lost)
    )


def is_summary(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether a long entry was cut to half its words or fewer."""
    return len(before.words) >= _MIN_WORDS_TO_SUMMARIZE and len(after.words) <= len(before.words) / 2


def contradicts(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether a figure, name or status was replaced, or the statement was negated.

    Only adding or only dropping a figure or a name is not a contradiction.
    """
    old_figures = _figures(before)
    new_figures = _figures(after)
    has_replaced_a_figure = bool(new_figures - old_figures) and bool(old_figures - new_figures)
    return (
        has_replaced_a_figure
        or _has_replaced_a_name(before, after)
        or _has_changed_status(before, after)
        or flips_polarity(before.claim, after.claim)
    )


def _has_moved_a_deadline(before: AnalyzedText, after: AnalyzedText) -> bool:
    new_deadlines = _deadlines(after)
    if not new_deadlines:
        return False
    old_deadlines = _deadlines(before)
    return bool(old_deadlines and new_deadlines - old_deadlines) and before.day == after.day


def _deadlines(entry: AnalyzedText) -> set[str]:
    claim = entry.marks.claim
    return {str(mention.value) for mention in entry.dates if mention.value and dates.is_deadline(claim, mention)}


def _figures(entry: AnalyzedText) -> set[str]:
    """Return the entry's figures without their units, including those that are spelled out, like "three"."""
    number_words = _FIGURE_BY_NUMBER_WORD.keys() & entry.tokens
    spelled_out = {_FIGURE_BY_NUMBER_WORD[word] for word in number_words}
    return {_UNIT.sub("", figure) for figure in entry.figures} | spelled_out


def _find_new_figures(before: AnalyzedText, after: AnalyzedText) -> set[str]:
    """Return the figures that a rewrite added, except those that it took from an old citation or date."""
    old_figures = _figures(before)
    current_figures = _figures(after)
    new_figures = current_figures - old_figures
    has_lost_a_date = len(after.dates) < len(before.dates)

    if new_figures and (has_lost_a_date or old_figures <= current_figures):
        undated_text = dates.blank_dates(before.text, dates.find_dates(before.text))  # this includes the citations
        new_figures.difference_update(split_into_words(undated_text))
    if has_lost_a_date:
        # A date that is written again without its year leaves bare numbers behind.
        for mention in before.dates:
            for number in re.findall(r"\d+", mention.text):
                new_figures -= {number, number.lstrip("0")}
    return new_figures


def _has_rearranged_figures(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether the figures changed though none is new, as from "0 sales, 1 refund" to "1 sale, 1 refund"."""
    old_figures = [token for token in before.tokens if token[0].isdigit()]
    new_figures = [token for token in after.tokens if token[0].isdigit()]
    if len(old_figures) != len(new_figures) or old_figures == new_figures:
        return False
    if not set(new_figures) <= set(old_figures):
        return False
    if sorted(old_figures) != sorted(new_figures):
        return True
    # The same figures in another order are a change only if the words around them did not move too.
    return _mask_figures(before) == _mask_figures(after)


def _mask_figures(entry: AnalyzedText) -> list[str]:
    return ["#" if token[0].isdigit() else stem(token) for token in entry.tokens]


def _has_changed_status(before: AnalyzedText, after: AnalyzedText) -> bool:
    return (
        _has_changed_signs(before, after)
        or _has_changed_a_verdict_cell(before, after)
        or _has_swapped_opposites(before, after)
    )


def _has_changed_signs(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether only a tick or another sign changed, or an entry that had signs gained a different one."""
    if before.signs == after.signs:
        return False
    if before.tokens == after.tokens:
        return True
    return bool(before.signs) and not set(after.signs) <= set(before.signs)


def _has_changed_a_verdict_cell(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether both are table rows, and a cell of one or two words has entirely different words."""
    if not (before.text.startswith("| ") and after.text.startswith("| ")):
        return False
    for old_cell, new_cell in zip(split_cells(before.claim), split_cells(after.claim), strict=False):
        old_words = content_words(old_cell)
        new_words = content_words(new_cell)
        are_verdicts = 0 < len(old_words) <= _MAX_VERDICT_WORDS and 0 < len(new_words) <= _MAX_VERDICT_WORDS
        if are_verdicts and old_words.isdisjoint(new_words):
            return True
    return False


def _has_swapped_opposites(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether a word was replaced by its opposite, such as "works" by "broken"."""
    lost = set(before.tokens).difference(after.tokens)
    gained = set(after.tokens).difference(before.tokens)
    for positive, negative in _OPPOSITES:
        if (lost & positive and gained & negative) or (lost & negative and gained & positive):
            return True
    return False


def _has_replaced_a_name(before: AnalyzedText, after: AnalyzedText) -> bool:
    gained = after.words - before.words
    lost = before.words - after.words
    return _has_name_among(after, gained) and _has_name_among(before, lost)


def _has_name_among(entry: AnalyzedText, words: frozenset[str]) -> bool:
    """Return whether any of the words is part of a name in the entry."""
    return any(stem(word) in words for name in _NAME.findall(entry.claim) for word in split_into_words(name))


def _has_new_address(after: AnalyzedText, gained: frozenset[str]) -> bool:
    return any(content_words(address) & gained for address in _ADDRESS.findall(after.claim))


def _has_replaced_an_address(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether one URL or path took the place of another, even if it has no new word."""
    old_addresses = _addresses(before)
    new_addresses = _addresses(after)
    return bool(old_addresses - new_addresses) and bool(new_addresses - old_addresses)


def _addresses(entry: AnalyzedText) -> set[str]:
    return {address.rstrip("/.,;:") for address in _WHOLE_ADDRESS.findall(entry.claim)}


def _has_replaced_the_value(before: AnalyzedText, after: AnalyzedText, gained: frozenset[str]) -> bool:
    """Return whether a "Key: value" entry has the same key, and mostly new words in its value."""
    if before.key != after.key:
        return False
    key_words = analyze(after.key).words
    if not key_words or not gained:
        return False
    value_words = after.words - key_words
    return len(gained) >= _MIN_NEW_SHARE_OF_VALUE * len(value_words)


def _adds_a_claim(after: AnalyzedText, gained: frozenset[str], lost: frozenset[str]) -> bool:
    """Return whether the entry grew a lot, or has a clause of new words that is not a paraphrase of lost ones."""
    if len(gained) < _MIN_CLAIM_WORDS:
        return False
    if len(gained) >= len(lost) + _MIN_GROWTH_WORDS:
        return True
    may_be_paraphrase = len(gained) <= _PARAPHRASE_WORDS_PER_LOST_WORD * len(lost) + 1
    if may_be_paraphrase:
        return False

    for clause in _CLAUSE_END.split(after.claim):
        words = analyze(clause).words
        if len(words & gained) >= max(_MIN_CLAIM_WORDS, _MIN_NEW_SHARE_OF_CLAUSE * len(words)):
            return True
    return False
