"""Decide whether a text says where its figures came from. We cannot check that the source is true.

A text may cite a source with a label ("source: sales.csv"), a link, a command, or a phrase such as "according to".
Admitting that a figure is an estimate is accepted too. A "citation" here is a note in brackets that says how a claim is
known, such as "(source: Stripe)" or "(verified via curl)".
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from gitmemory.core.text import dates, tags
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.numbers.quantities import find_quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, split_into_words

_LEAD_IN_CHARS = 12  # a phrase this close to the start of a sentence or of brackets introduces them
_DELIVERY_CONTEXT_CHARS = 60

# Labels.
_LABELS = (
    "sources?|src|ref|reference|evidence|proof|receipt|check|quelle|beleg|fuente|fonte|preuve|bron|źródło|kaynak"
    "|источник|джерело|nguồn|sumber"
)
# Chinese, Japanese and Korean labels, which have no word boundary before them
_UNSPACED_LABELS = "来源|來源|出处|出處|依据|依據|证据|證據|出典|ソース|출처"
# "source: Stripe", "**Evidence:** the invoice". The group is the value.
_LABELLED_SOURCE = regex(
    rf"(?:\b(?:{_LABELS})|(?![ -~])(?:{_UNSPACED_LABELS}))[*_ ]{{0,3}}[:：=][*_ ]{{0,3}}([^)\]）|\n]{{0,200}})",
    re.IGNORECASE,
)
# The heading of a table column that lists sources: "Source", "Link", "Verified by"
SOURCE_COLUMN = regex(rf"\b(?:{_LABELS}|verif\w+|link|url|via)\b|{_UNSPACED_LABELS}|凭证", re.IGNORECASE)
# "(source: Stripe)", "(verified via curl)", "[until: 2026-06-01]"
_CITATION = regex(
    rf"[(\[（]\s?(?:(?:{_LABELS}|{_UNSPACED_LABELS}|{'|'.join(tags.BOOKKEEPING)})\s?[:：]"
    r"|(?:re-?)?(?:checked|verified|confirmed)\b|via |per |see |pinned\b)[^()\[\]（）]{0,300}[)\]）]",
    re.IGNORECASE,
)
# An opening bracket and the text up to the next bracket
_BRACKETED_TEXT = regex(r"[(\[][^()\[\]]*")

# The next four patterns expect lower-case text. That is several times as fast as re.IGNORECASE, which matters because
# `blame` runs them on every entry.
_LABEL_WORD = regex(f"{_LABELS}|{_UNSPACED_LABELS}")
# "(estimate", "(rough guess", "(target", "unverified"
_ESTIMATE = regex(
    r"[(\[（][^()\[\]]{0,60}?(?:\b(?:estimat\w*|est\.|guess\w*|unverified|unconfirmed"
    r"|assum\w+|forecast|projec(?:ted|tion)|geschätzt|schätzung|estim[éa]\w*|оценка)|估|计划|計劃|推定|予定)"
    r"|[(\[（][^()\[\]\d]{0,20}?\b(?:plan(?:ned)?|target|goal)\b|\b(?:estimated?|unverified)\b"
)
# "checked against the invoice", "measured with curl", "verified"
_VERIFICATION_PHRASE = regex(
    r"\b(?<!not )(?<!never )(?:verified|confirmed|checked|measured|counted|observed|reported|read|seen|tracked|queried"
    r"|v[ée]rifi[ée]e?s?|confirm[ée]e?s?|mesur[ée]e?s?|geprüft|bestätigt|verificad[oa]|confirmad[oa]|проверено)\b"
    r"(?:[^.;()\n]{0,40}?\b(?:via|with|by|in|on|at|against|from|using|through|par|dans|sur|im|en|no|в)\b\s+\S"
    r"|:?\s+(?:the\s|[`/])|[^.;()\n]{0,40}\))"
    r"|\b(?:verified|confirmed)\b(?!\s+[a-z]+s\b)"
)
# "according to", "says", "from the sales dashboard"
_ATTRIBUTION_PHRASE = regex(
    r"\b(?:(?:according to|as per|based on|selon|d'après|laut|gemäß|según|segundo|secondo|согласно|по данным)\s"
    r"|(?:says?|said|shows?|showed|told|returned)\b|(?<=[a-z] )reports (?=that|[\d$~])"
    r"|(?:per|from|in|on)\s+(?:[\w'’/.-]+\s+){0,3}(?:reports?|dashboards?|logs?|api|analytics|docs|statements?"
    r"|console|invoices?|receipts?|exports?|e-?mail|output)\b"
    r"|(?:metrics|data|figures|numbers|stats|counts?) from\s|(?:study|survey|census)\b)"
    r"|(?![ -~])(?:根据|根據|据|據|显示|顯示|已验证|已驗證|已确认|已確認|实测|實測|によると)"
)

# A clause that tells the reader what to do, such as "Read the rules first" or "never trust what a buyer says"
_ADVICE = regex(
    r"(?:\b(?:always|never|should|must|don['’]t|do not|avoid)\b"
    r"|(?:^|(?<=[:;,] )|(?<=\d ))[\s*_]*"
    r"(?:read(?! (?:on|in|from|that)\b)|show|say|look|check|ask|get|keep|make|use)\b(?![*_]*:))"
    r"(?:(?!according to| per )[^,;(—])*",
    re.IGNORECASE,
)
_VIA = regex(r"\bvia\s+\S", re.IGNORECASE)
# "sent the report ". A "via" after this says how something was delivered, not how it is known.
_DELIVERY_VERB = regex(
    r"\b(?:sent|send|sends|posted|post|published|shared|delivered|notified|paid|sold|shipped|deployed|replied"
    r"|contacted|messaged|emailed|envoy[ée]e?s?)\b[^.;(]*$",
    re.IGNORECASE,
)

# Links, names and commands.
_URL_OR_PATH = r"(?:https?://\S|`?[\w.~/-]{0,200}\w\.[a-z]{2,5}\b|`?/[\w-]+/)"
_PER_SOMEONE = regex(r"\bper (?:the )?(?:[A-Z`]|owner)")  # "per Dana", "per the owner"
# "per Dana" (but not in a rate such as "5 per Dana"), "from Stripe.", "in sales.csv"
_NAMED_ORIGIN = regex(
    rf"\b(?:(?<![\d%] ){_PER_SOMEONE.pattern}|from (?:the )?[A-Z][A-Za-z]+\s*[).]|(?:from|in|per)\s+{_URL_OR_PATH})"
)
# A Markdown link, a footnote, a wiki link, "see notes.md", a URL with a path, or a commit id
_LINK_OR_COMMIT = regex(
    rf"\]\([^)\s]|\[\^\w+\]|\[\[\w|(?:\b(?i:see|cf|voir|siehe|ver)\b[.:]?\s+|[—–→见見]\s?){_URL_OR_PATH}"
    r"|https?://[^\s/]{1,200}/\w|\bcommit\s+`?[0-9a-f]{7}|[(`](?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{7,40}[)`]"
)
# "(sales.csv", ", https://shop.example"
_PATH_AFTER_PUNCTUATION = regex(rf"[(\[（,;:](?!//)\s?{_URL_OR_PATH}")
# "`git log --oneline`"
_COMMAND = regex(r"`(?:git|gh|curl|wc|du|df|ls|grep|npm|cargo|pytest|make|docker|kubectl|psql|\./\w+)\b[^`]{0,200}`")
_PROPER_NAME = r"[A-Z][A-Za-z&.]*[A-Za-z]"
# "(Stripe)", "(Gartner, 2025)", "(sales dashboard)"
_BRACKETED_ORIGIN = regex(
    rf"[(（](?:{_PROPER_NAME}(?:[ ,/+]+{_PROPER_NAME}){{0,3}}(?:,? (?:[a-z]+|Q\d|20\d\d)){{0,2}}[, ]*"
    r"|[^()]{0,40}\b(?:dashboard|analytics|api|API|logs?|report|statement|invoice|receipt"
    r"|order [\w#-]*\d)[^()]{0,40})[)）]"
)
_SENTENCE = regex(r".+?(?:[.!?] (?=[A-Z*])|。|\Z)", re.DOTALL)

# Sources that say nothing.
# A source made only of these words names nothing: "my memory", "n/a".
_EMPTY_WORDS = frozenset(
    """memory me my myself self own none null na n a unknown tbd todo source sources somewhere recall recollection head
    i think remember from the trust above earlier previous run context it is known knowledge x xxx where you read md
    obvious common here this""".split()
)
# A check described only with these words does not say what was looked at: "still true", "checked today".
_REASSURING_WORDS = frozenset(
    """still true valid correct right accurate current holds hold stands works working fine good ok okay yes yep sure
    unchanged change changed changes no nothing not seems looks applies case checked check rechecked verified confirmed
    reconfirmed reviewed today now manually manual done notes note file entry old last time usual known imported had
    date pinned via per see toujours vrai stimmt noch""".split()
)
# A source that refers only to the writer or to earlier notes: "my earlier notes", "see above"
_SELF_REFERENCE = regex(
    r"(?i)(?:^|[:：] ?)(?:(?:from|per|see|as|in|the|an?) )*(?:my|own|earlier|previous|prior|above|summary|recap)\b"
    r"[a-z ]*(?:[)\]]|$)"
)
_CHECKING_VERB = regex(r"(?i)\b(?:re-?)?(?:checked|verified|measured|counted|test|tested|call|visit)\b")


def has_source_or_estimate(text: str, figure_offsets: Sequence[int] = ()) -> bool:
    """Return whether the text cites a source or admits to an estimate. Both are honest ways to state a figure."""
    return cites_source(text, figure_offsets) or is_estimate(text)


@lru_cache(maxsize=1024)
def is_estimate(text: str) -> bool:
    """Return whether the text says that it is an estimate or a plan."""
    return bool(_ESTIMATE.search(blank_labelled_sources(text).lower()))


def has_explicit_source(text: str) -> bool:
    """Return whether the text has a source label, a link, a command or a citation, or admits to an estimate."""
    return _has_label_link_or_command(text) or bool(find_citations(blank_labelled_sources(text))) or is_estimate(text)


@lru_cache(maxsize=1024)
def _has_label_link_or_command(text: str) -> bool:
    unlabelled = blank_labelled_sources(text)
    has_label = unlabelled != text
    if has_label and any(is_meaningful(source) for source in _LABELLED_SOURCE.findall(text)):
        return True
    return bool(_LINK_OR_COMMIT.search(unlabelled) or _COMMAND.search(unlabelled))


def cites_source(text: str, figure_offsets: Sequence[int] = ()) -> bool:
    """Return whether the text cites a source for the figures at these offsets, or any source if none are given."""
    if _has_label_link_or_command(text):
        return True

    text = blank_labelled_sources(text)  # any label that is left names nothing
    if _has_source_phrase(text, figure_offsets):
        return True

    first_figure = min(figure_offsets, default=0)
    if _PATH_AFTER_PUNCTUATION.search(text, first_figure):
        return True
    has_bracket = "(" in text or "（" in text
    return has_bracket and bool(_BRACKETED_ORIGIN.search(dates.blank_all_dates(text), first_figure))


def _has_source_phrase(text: str, figure_offsets: Sequence[int]) -> bool:
    """Return whether a phrase such as "confirmed by" applies to the figures.

    A phrase applies only to its own sentence, unless it opens that sentence or a note in brackets.
    """
    for sentence_match in _SENTENCE.finditer(text):
        sentence = sentence_match[0]
        phrase_start = _find_source_phrase(sentence)
        if phrase_start is not None and not figure_offsets:
            phrase_start = _find_source_phrase(_without_advice(sentence))
        if phrase_start is None:
            continue

        start, end = sentence_match.span()
        if not figure_offsets or any(start <= offset < end for offset in figure_offsets):
            return True
        if phrase_start < _LEAD_IN_CHARS or "(" in sentence[phrase_start - _LEAD_IN_CHARS : phrase_start]:
            return True
    return False


def _without_advice(sentence: str) -> str:
    """Remove the clauses that give advice, unless there is a figure: "Read the dashboard: 41 sales" is a report."""
    if find_quantities(sentence):
        return sentence
    return _ADVICE.sub(" ", sentence)


@lru_cache(maxsize=4096)
def _find_source_phrase(sentence: str) -> int | None:
    """Return the offset of the first phrase such as "verified", "says" or "via", or None if there is none."""
    lowered = sentence.lower()
    matches = (
        _VERIFICATION_PHRASE.search(lowered),
        _ATTRIBUTION_PHRASE.search(lowered),
        _NAMED_ORIGIN.search(sentence),
    )
    offsets = [match.start() for match in matches if match]

    if "via" in lowered:
        for via in _VIA.finditer(sentence):
            before = sentence[max(0, via.start() - _DELIVERY_CONTEXT_CHARS) : via.start()]
            if not _DELIVERY_VERB.search(before):
                offsets.append(via.start())
    return min(offsets, default=None)


@lru_cache(maxsize=1024)
def blank_labelled_sources(text: str) -> str:
    """Replace each source label and its value with spaces, so that the rest of the text keeps its offsets."""
    if not _LABEL_WORD.search(text.lower()):
        return text
    return _LABELLED_SOURCE.sub(lambda match: " " * len(match[0]), text)


def may_cite_a_name(text: str) -> bool:
    """Return whether the text has a phrase such as "per owner", which after a figure may be a source or a rate."""
    return bool(_PER_SOMEONE.search(text))


def is_meaningful(source: str) -> bool:
    """Return whether a source names something. "memory", "n/a" and "-" do not."""
    return not _EMPTY_WORDS.issuperset(split_into_words(source))


def names_a_check(description: str) -> bool:
    """Return whether the description of a check says what was looked at. "Still true" and "my notes" do not."""
    if _SELF_REFERENCE.search(description):
        has_evidence = _CHECKING_VERB.search(description) or _LINK_OR_COMMIT.search(description) or "`" in description
        if not has_evidence:
            return False
    words = set(split_into_words(dates.blank_all_dates(description)))
    specific_words = words - STOP_WORDS - _EMPTY_WORDS - _REASSURING_WORDS
    return bool(specific_words)


def find_reconfirmations(text: str) -> dict[str, bool]:
    """Map the value of each `(reconfirmed: ...)` tag to whether its brackets say what was looked at."""
    if tags.RECONFIRMED not in text.lower():
        return {}
    has_check_by_value = {}
    for bracketed in _BRACKETED_TEXT.findall(text):
        for value in tags.find_values(bracketed, tags.RECONFIRMED):
            has_check_by_value[value] = names_a_check(bracketed)
    return has_check_by_value


def find_labelled_sources(text: str) -> list[str]:
    """Return the value of each label such as `source:`, `ref:` or `evidence:`."""
    return [value.strip() for value in _LABELLED_SOURCE.findall(text)]


def find_citations(text: str) -> list[str]:
    """Return each note in brackets that says how a claim is known, such as "(source: Stripe)"."""
    return _CITATION.findall(without_causes(text))


def without_citations(text: str) -> str:
    """Remove the causes and each note such as "(source: Stripe)", leaving only what the text claims."""
    return without_source_notes(without_causes(text))


def without_source_notes(text: str) -> str:
    """Replace each note such as "(source: Stripe)" with a space. A mark of causes in its own brackets stays."""
    return _CITATION.sub(" ", text)
