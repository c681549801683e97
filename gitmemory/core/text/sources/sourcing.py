"""Whether a text names where its figures came from. That a source is true is not something we can check."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from gitmemory.core.text import dates, tags
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, tokens

_LABELS = (
    "sources?|src|ref|reference|evidence|proof|receipt|check|quelle|beleg|fuente|fonte|preuve|bron|źródło|kaynak"
    "|источник|джерело|nguồn|sumber"
)
_UNSPACED_LABELS = "来源|來源|出处|出處|依据|依據|证据|證據|出典|ソース|출처"
_LABELLED = regex(
    rf"(?:\b(?:{_LABELS})|(?![ -~])(?:{_UNSPACED_LABELS}))[*_ ]{{0,3}}[:：=][*_ ]{{0,3}}([^)\]）|\n]{{0,200}})",
    re.IGNORECASE,
)
SOURCE_COLUMN = regex(rf"\b(?:{_LABELS}|verif\w+|link|url|via)\b|{_UNSPACED_LABELS}|凭证", re.IGNORECASE)
# These four are for text in lower case, which is searched several times as fast. `blame` asks them of every entry.
_LABEL_CUE = regex(f"{_LABELS}|{_UNSPACED_LABELS}")
_HONEST_GUESS = regex(
    r"[(\[（][^()\[\]]{0,60}?(?:\b(?:estimat\w*|est\.|guess\w*|unverified|unconfirmed"
    r"|assum\w+|forecast|projec(?:ted|tion)|geschätzt|schätzung|estim[éa]\w*|оценка)|估|计划|計劃|推定|予定)"
    r"|[(\[（][^()\[\]\d]{0,20}?\b(?:plan(?:ned)?|target|goal)\b|\b(?:estimated?|unverified)\b"
)
_CHECKED = regex(
    r"\b(?<!not )(?<!never )(?:verified|confirmed|checked|measured|counted|observed|reported|read|seen|tracked|queried"
    r"|v[ée]rifi[ée]e?s?|confirm[ée]e?s?|mesur[ée]e?s?|geprüft|bestätigt|verificad[oa]|confirmad[oa]|проверено)\b"
    r"(?:[^.;()\n]{0,40}?\b(?:via|with|by|in|on|at|against|from|using|through|par|dans|sur|im|en|no|в)\b\s+\S"
    r"|:?\s+(?:the\s|[`/])|[^.;()\n]{0,40}\))"
    r"|\b(?:verified|confirmed)\b(?!\s+[a-z]+s\b)"
)
_ATTRIBUTED = regex(
    r"\b(?:(?:according to|as per|based on|selon|d'après|laut|gemäß|según|segundo|secondo|согласно|по данным)\s"
    r"|(?:says?|said|shows?|showed|told|returned)\b|(?<=[a-z] )reports (?=that|[\d$~])"
    r"|(?:per|from|in|on)\s+(?:[\w'’/.-]+\s+){0,3}(?:reports?|dashboards?|logs?|api|analytics|docs|statements?"
    r"|console|invoices?|receipts?|exports?|e-?mail|output)\b"
    r"|(?:metrics|data|figures|numbers|stats|counts?) from\s|(?:study|survey|census)\b)"
    r"|(?![ -~])(?:根据|根據|据|據|显示|顯示|已验证|已驗證|已确认|已確認|实测|實測|によると)"
)
_VIA = regex(r"\bvia\s+\S", re.IGNORECASE)
_DELIVERY_VERB = regex(
    r"\b(?:sent|send|sends|posted|post|published|shared|delivered|notified|paid|sold|shipped|deployed|replied"
    r"|contacted|messaged|emailed|envoy[ée]e?s?)\b[^.;(]*$",
    re.IGNORECASE,
)
_PLACE = r"(?:https?://\S|`?[\w.~/-]{0,200}\w\.[a-z]{2,5}\b|`?/[\w-]+/)"
_PER_SOMEONE = r"\bper (?:the )?(?:[A-Z`]|owner)"
_PER_NAME = regex(rf"\b(?:(?<![\d%] ){_PER_SOMEONE}|from (?:the )?[A-Z][A-Za-z]+\s*[).]|(?:from|in|per)\s+{_PLACE})")
_CITED_PLACE = regex(
    rf"\]\([^)\s]|\[\^\w+\]|\[\[\w|(?:\b(?i:see|cf|voir|siehe|ver)\b[.:]?\s+|[—–→见見]\s?){_PLACE}"
    r"|https?://[^\s/]{1,200}/\w|\bcommit\s+`?[0-9a-f]{7}|[(`](?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{7,40}[)`]"
)
_PLACE_AFTER_FIGURE = regex(rf"[(\[（,;:](?!//)\s?{_PLACE}")
_COMMAND = regex(r"`(?:git|gh|curl|wc|du|df|ls|grep|npm|cargo|pytest|make|docker|kubectl|psql|\./\w+)\b[^`]{0,200}`")
_NAME = r"[A-Z][A-Za-z&.]*[A-Za-z]"
_BRACKETED_ORIGIN = regex(
    rf"[(（](?:{_NAME}(?:[ ,/+]+{_NAME}){{0,3}}(?:,? (?:[a-z]+|Q\d|20\d\d)){{0,2}}[, ]*"
    r"|[^()]{0,40}\b(?:dashboard|analytics|api|API|logs?|report|statement|invoice|receipt"
    r"|order [\w#-]*\d)[^()]{0,40})[)）]"
)
_SENTENCE = regex(r".+?(?:[.!?] (?=[A-Z*])|。|\Z)", re.DOTALL)
_EMPTY_WORDS = frozenset(
    """memory me my myself self own none null na n a unknown tbd todo source sources somewhere recall recollection head
    i think remember from the trust above earlier previous run context it is known knowledge x xxx where you read md
    obvious common here this""".split()
)
# A source that points back, or at its writer, with no word of looking at anything.
_OWN_WORDS = regex(
    r"(?i)(?:^|[:：] ?)(?:(?:from|per|see|as|in|the|an?) )*(?:my|own|earlier|previous|prior|above|summary|recap)\b"
    r"[a-z ]*(?:[)\]]|$)"
)
_ACT_OF_CHECKING = regex(r"(?i)\b(?:re-?)?(?:checked|verified|measured|counted|test|tested|call|visit)\b")
_ASSURANCES = frozenset(
    """still true valid correct right accurate current holds hold stands works working fine good ok okay yes yep sure
    unchanged change changed changes no nothing not seems looks applies case checked check rechecked verified confirmed
    reconfirmed reviewed today now manually manual done notes note file entry old last time usual known imported had
    date pinned via per see toujours vrai stimmt noch""".split()
)


def names_source(text: str, figures_at: Sequence[int] = ()) -> bool:
    """Either is an honest way to state a figure."""
    return cites_source(text, figures_at) or is_estimate(text)


@lru_cache(maxsize=1024)
def is_estimate(text: str) -> bool:
    """Whether `text` owns up to an estimate or a plan."""
    return bool(_HONEST_GUESS.search(without_labelled(text).lower()))


def is_explicit(text: str) -> bool:
    """Whether it has a label, a link or a command that can only be a source, or owns up to a guess."""
    return _has_label_link_or_command(text) or bool(citations(without_labelled(text))) or is_estimate(text)


@lru_cache(maxsize=1024)
def _has_label_link_or_command(text: str) -> bool:
    bare = without_labelled(text)
    is_labelled = bare != text and any(map(is_meaningful, _LABELLED.findall(text)))
    return is_labelled or bool(_CITED_PLACE.search(bare) or _COMMAND.search(bare))


def cites_source(text: str, figures_at: Sequence[int] = ()) -> bool:
    """Whether `text` cites a source for the figures at these offsets."""
    if _has_label_link_or_command(text):
        return True
    text, start = without_labelled(text), 0
    for sentence in _SENTENCE.findall(text):  # a verb such as "confirmed" vouches only for its own sentence
        is_about_them = not figures_at or any(start <= at < start + len(sentence) for at in figures_at)
        if (cue := _cue_in(sentence)) is not None and (is_about_them or cue < 12 or "(" in sentence[cue - 12 : cue]):
            return True
        start += len(sentence)
    first = min(figures_at, default=0)
    if _PLACE_AFTER_FIGURE.search(text, first):
        return True
    has_bracket = "(" in text or "（" in text
    return has_bracket and bool(_BRACKETED_ORIGIN.search(dates.blank(text, dates.mentions(text)), first))


@lru_cache(maxsize=1024)
def without_labelled(text: str) -> str:
    if not _LABEL_CUE.search(text.lower()):
        return text
    return _LABELLED.sub(lambda match: " " * len(match[0]), text)


@lru_cache(maxsize=4096)
def _cue_in(sentence: str) -> int | None:
    """Where a word such as "verified", "says" or "via" stands."""
    lowered = sentence.lower()
    matches = (_CHECKED.search(lowered), _ATTRIBUTED.search(lowered), _PER_NAME.search(sentence))
    cues = [match.start() for match in matches if match]
    vias = (via.start() for via in _VIA.finditer(sentence)) if "via" in lowered else ()
    return min([*cues, *(at for at in vias if not _DELIVERY_VERB.search(sentence[max(0, at - 60) : at]))], default=None)


def may_cite_a_name(text: str) -> bool:
    """Straight after a figure, "per owner" may be a rate or a source."""
    return bool(re.search(_PER_SOMEONE, text))


def is_meaningful(source: str) -> bool:
    """False for a source that names nothing, such as "memory", "n/a" or a dash."""
    return not _EMPTY_WORDS.issuperset(tokens(source))


def names_a_check(how: str) -> bool:
    """Whether it says what was looked at. "Still true" does not, and nor do the agent's own notes."""
    if _OWN_WORDS.search(how) and not (_ACT_OF_CHECKING.search(how) or _CITED_PLACE.search(how) or "`" in how):
        return False
    words = (word for word in tokens(dates.blank(how, dates.mentions(how))) if word not in STOP_WORDS)
    return not (_EMPTY_WORDS | _ASSURANCES).issuperset(words)


def reconfirmations(text: str) -> dict[str, bool]:
    """What each such tag says, and whether its brackets name a check."""
    notes = re.findall(r"[(\[][^()\[\]]*", text) if tags.RECONFIRMED in text.lower() else []
    return {value: names_a_check(note) for note in notes for value in tags.values(note, tags.RECONFIRMED)}


def labelled_sources(text: str) -> list[str]:
    """The values of every `source:` label and its kin."""
    return [value.strip() for value in _LABELLED.findall(text)]


_CITATION = regex(
    rf"[(\[（]\s?(?:(?:{_LABELS}|{_UNSPACED_LABELS}|{'|'.join(tags.BOOKKEEPING)})\s?[:：]"
    r"|(?:re-?)?(?:checked|verified|confirmed)\b|via |per |see |pinned\b)[^()\[\]（）]{0,300}[)\]）]",
    re.IGNORECASE,
)


def citations(text: str) -> list[str]:
    """The brackets that say how a claim is known, not what it claims."""
    return _CITATION.findall(text)


def without_citations(text: str) -> str:
    return _CITATION.sub(" ", text)
