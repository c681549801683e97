"""Write retractions, and match them with entries.

A retraction is a line that quotes a belief which turned out to be false:

    2026-03-02 Retracted: "The API is free", because it bills by the call

This module finds the entry that a retraction quotes, and the entries that make the same claim again.
A label is a line that introduces a list, such as "Suppliers:". A retraction can quote a label and the items of its list
on one line, as in "Suppliers: - Acme - Globex".
"""

from __future__ import annotations

from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import BulletLabel, is_label_text
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.substance import contradicts
from gitmemory.core.text import dates, tags
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import content_words, one_line, shorten, split_into_words

_MIN_RESTATED_SHARE = 0.7  # of a claim's words; this lets one word in four differ
# A claim of only one or two words or figures can occur in a long text by chance, so it must match a short text.
_MAX_SHORT_CLAIM_TERMS = 2
_MIN_QUOTE_CHARS = 40
_MAX_QUOTE_CHARS = 200
_ELLIPSIS = "…"  # ends a quote that was cut short
_ITEM_SEPARATOR = " - "  # in a nested list that is quoted on one line

# ". " or "; ", a line break, or "because", "since", "so" or "therefore"
_CLAUSE_END = regex(r"[.;!?]\s|[。；\n]|\b(?:because|since|so|therefore)\b")


def format_retraction(day: str, text: str, reason: str, belief_id: str, max_chars: int) -> str:
    """Return the line that retracts the belief with this text and id.

    The quote is cut so that the line fits the given number of characters, unless the reason is too long for that.
    `gitmemory show` still has the full text.
    """
    start = f'{day} Retracted: "'
    end = f'", because {reason} {tags.format_tag(tags.BELIEF, belief_id)}'
    room = max_chars - len(start) - len(end)
    quote_length = max(_MIN_QUOTE_CHARS, min(_MAX_QUOTE_CHARS, room))
    return start + shorten(quotable_claim(text), quote_length) + end


def retracts(line: str, entry: Entry) -> bool:
    """Return whether a retraction quotes this entry, with or without its label, or quotes the list that it is in."""
    quote = _quote_in(line)
    if _is_quote_of(quote, entry.text) or _is_quote_of(quote, entry.labelled_text):
        return True
    return retracts_list_of(line, entry)


def _quote_in(retraction: str) -> str:
    """Return the text that a retraction quotes. It is parsed like the note on an abandoned idea (a post-mortem)."""
    return marks_of(retraction).post_mortem.idea


def _is_quote_of(quote: str, text: str) -> bool:
    claim = quotable_claim(text)
    if quote.endswith(_ELLIPSIS):
        return claim.startswith(quote.removesuffix(_ELLIPSIS))
    return analyze(quote).tokens == analyze(claim).tokens


def retracts_list_of(line: str, entry: Entry) -> bool:
    """Return whether a retraction quotes the whole nested list that this entry is in. Release 0.2 wrote such lines."""
    bullet_labels = [title for title in entry.section if isinstance(title, BulletLabel)]
    if not bullet_labels:
        return False
    quote = _quote_in(line)
    # The added space lets the separator " - " also match at the start of a list without a label: "- saw - drill".
    quoted_label, has_items, quoted_items = f" {quote}".partition(_ITEM_SEPARATOR)
    if not has_items or split_into_words(quoted_label) != split_into_words(quotable_claim(bullet_labels[0])):
        return False
    if quote.endswith(_ELLIPSIS):
        return True  # the entry may be in the part that was cut off

    entry_words = " ".join(split_into_words(quotable_claim(entry.text)))
    quoted_words = " ".join(split_into_words(quoted_items))
    return f" {entry_words} " in f" {quoted_words} "


def find_reconfirmed_id(entry: Entry) -> str:
    """Return the id in a line such as 'Reconfirmed: "Buy wax" (belief: k3xq7m2a)', or "" for any other entry."""
    if tags.BELIEF not in entry.text:  # faster than parsing the tags
        return ""
    ids = tags.find_values(entry.text, tags.BELIEF)
    if ids and entry.marks.key.lower() == tags.RECONFIRMED:
        return ids[-1].strip()
    return ""


def is_restated_by(claim: str, entry: Entry) -> bool:
    """Return whether an entry, read with its label, repeats a retracted claim or one item of a retracted list."""
    if find_reconfirmed_id(entry):
        return False  # it only quotes another entry, to name it
    if restates(claim, entry.text):
        return True
    if not entry.label:
        return False

    label_words = analyze(quotable_claim(entry.label)).words
    entry_words = analyze(entry.text).words
    for item_claim in _split_quoted_list(claim):
        if not restates(item_claim, entry.labelled_text):
            continue
        # Compare again without the label's words. All items of a list share them, so with a long label,
        # "Tools in the shed: saw" would seem to repeat "Tools in the shed: drill".
        item_words = analyze(item_claim).words - label_words
        if len(item_words & entry_words) >= _MIN_RESTATED_SHARE * len(item_words):
            return True
    return False


def _split_quoted_list(claim: str) -> list[str]:
    """Split "Tools: - saw - drill" into "Tools: saw" and "Tools: drill". Return any other claim as the only item."""
    # The added space lets the separator " - " also match at the start of a list without a label.
    label, *items = f" {claim}".split(_ITEM_SEPARATOR)
    if items and (not label or is_label_text(label.strip(), shape="item")):
        return [f"{label} {item}".strip() for item in items]
    return [claim]


def restates(claim: str, text: str) -> bool:
    """Return whether the text, or one clause of it, repeats the claim.

    A text with another figure, name or verdict corrects the claim, and does not repeat it.
    """
    if claim.endswith(_ELLIPSIS) and " " in claim:
        claim = claim.rpartition(" ")[0]  # the last word may be cut off
    retracted = analyze(claim)
    if not _has_most_words_of(retracted, analyze(text)):  # nearly every text stops here, which saves time
        return False

    last_word = _last_content_word(retracted)
    whole_text = quotable_claim(text)
    clauses = [clause for clause in _CLAUSE_END.split(whole_text) if clause]
    return any(_is_restatement(retracted, last_word, analyze(passage)) for passage in (whole_text, *clauses))


def _is_restatement(retracted: AnalyzedText, last_word: frozenset[str], passage: AnalyzedText) -> bool:
    if not retracted.terms or not _has_most_words_of(retracted, passage):
        return False
    # A claim's last word is usually its point: "The API is free" is not repeated by "The API is slow".
    if not last_word <= passage.words or not retracted.figures <= passage.figures:
        return False
    is_short_claim = len(retracted.terms) <= _MAX_SHORT_CLAIM_TERMS
    if is_short_claim and len(passage.terms) > 2 * len(retracted.terms):
        return False
    return not contradicts(retracted, passage)


def _has_most_words_of(claim: AnalyzedText, text: AnalyzedText) -> bool:
    return len(claim.words & text.words) >= _MIN_RESTATED_SHARE * len(claim.words)


def _last_content_word(claim: AnalyzedText) -> frozenset[str]:
    """Return the stems of the claim's last word that is not a stop word or a figure. The set is empty if none is."""
    for token in reversed(claim.tokens):
        stems = content_words(token) & claim.words
        if stems:
            return stems
    return frozenset()


def quotable_claim(text: str) -> str:
    """Return what an entry claims, ready to be quoted: on one line, with no date, no sources and no double quotes."""
    if text.startswith("| "):
        cells_with_content = [cell for cell in split_cells(text) if dates.strip_leading_date(cell)]
        text = ", ".join(cells_with_content)
    claim = marks_of(dates.strip_leading_date(text)).claim
    claim = one_line(claim).replace('"', "'")
    return claim.replace(" .", ".").rstrip(". ")
