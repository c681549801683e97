"""The small words that a careless summary drops: doubts, negations and limits."""

from __future__ import annotations

import re

from gitmemory.core.text import dates
from gitmemory.core.text.numbers.quantities import quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import content_words

_MOSTLY = 0.66  # two words of three, which allows for one that was changed
_LONG_CHARS = 600  # a text past an entry's usual limit that is halved was summarised
_DOUBT_RESTATED = 0.4  # of a sentence's words; lower than _MOSTLY, as a lost doubt misleads the most
_CLAIM_KEPT, _CLAIM_KEPT_WITH_FIGURES = 0.6, 0.3  # of its words; the same figures already show that it is the same

_DOUBT = regex(
    r"\b(?:un(?:verified|confirmed|tested|checked|proven)|not (?:yet )?(?:verified|confirmed|tested|checked)|guess\w*"
    r"|estimated?|assum(?:ed|ption)|probably|maybe|perhaps|possibly|might|tentative\w*|i think|small sample"
    r"|non v[ée]rifi[ée]e?|ungeprüft|sin verificar)\b|\(plan\)|未验证|未驗證|未确认|未確認|估计|估計|可能",
    re.IGNORECASE,
)
_NEGATION = regex(
    r"\b(?:not|no|never|cannot|none|nothing|neither|nor|without|\w{2,6}n['’]t|pas|jamais|aucune?|nicht|keine?|nie"
    r"|nunca|não|не|нет)\b(?![-.]\w)|不|没|沒|無法|无法|ない|ません",
    re.IGNORECASE,
)
_IMPLIED_NEGATION = regex(
    r"\b(?:not|avoid\w*|stop\w*|skip\w*|zero|0|fail\w*|broken|blocked|banned|forbidden|disabled|lacks?|missing|un[a-z]{4,}"
    r"|instead|off|dead|killed)\b|≠|禁止",
    re.IGNORECASE,
)
_LIMIT = regex(
    r"(?<!-)\b(?:only(?: (?:if|when|on|for|in|with|after|during))?|unless|except|at (?:most|least)|up to|max(?:imum)?"
    r"|no more than|until|so far|for now|seulement|sauf|nur|außer|solo|только)\b(?!-)|仅|僅|只有|除非|最多",
    re.IGNORECASE,
)
_IMPLIED_LIMIT = regex(r"[≤≥<>]|\b(?:cap\w*|limit\w*|just|under|min|if|when|solely|only|till)\b", re.IGNORECASE)
_SENTENCE_END = regex(r"[.;!?](?:\s|$)|[。；\n|]| · ")
_CLAUSE_END = regex(rf"{_SENTENCE_END.pattern}|[,:()，]| [—–→-] ")
_HEDGE = regex(
    r"\b(?:i (?:think|believe|guess|suppose|assume|recall)|probably|presumably|apparently|maybe|perhaps|iirc|afaik"
    r"|seems?(?: like| to)|not sure|pretty sure|if i remember|as far as i know|je (?:pense|crois)|creo que"
    r"|ich glaube|vermutlich|peut-être)\b|好像|大概|我觉得|我覺得|似乎",
    re.IGNORECASE,
)


def hedge_in(text: str) -> re.Match[str] | None:
    return _HEDGE.search(text)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def flips_polarity(old: str, new: str) -> bool:
    """Whether one text denies something that the other states."""
    olds, news = list(_NEGATION.finditer(old)), list(_NEGATION.finditer(new))
    if len(olds) == len(news):
        return False
    denying, denials, stating, kept = (old, olds, new, news) if len(olds) > len(news) else (new, news, old, olds)
    if len(_IMPLIED_NEGATION.findall(stating)) > len(_IMPLIED_NEGATION.findall(denying)):
        return False
    still_denied = {_denied(stating, match) for match in kept}
    stated = _stated(stating, kept, {_denied(denying, match) for match in denials})
    clauses = [_clause_around(denying, match) for match in denials if _denied(denying, match) not in still_denied]
    return any(_mostly(content_words(after) or content_words(before or denying), stated) for before, after in clauses)


def _stated(text: str, negations: list[re.Match[str]], known: set[frozenset[str]]) -> frozenset[str]:
    """Return the words of a text, without those of each denial that is none of the `known` ones, but may reword one."""
    for negation in reversed(negations):
        if _denied(text, negation) not in known:
            _, after = _clause_around(text, negation)
            text = text[: negation.end()] + text[negation.end() + len(after) :]
    return content_words(text)


def _denied(text: str, negation: re.Match[str]) -> frozenset[str]:
    return content_words(" ".join(text[negation.end() : negation.end() + 40].split()[:2]))


def lost_caveat(old: str, new: str) -> str | None:
    """Name the doubt, negation, limit or source that `old` put on a claim which `new` still makes."""
    for caveat, stand_in in ((_DOUBT, _DOUBT), (_NEGATION, _IMPLIED_NEGATION), (_LIMIT, _IMPLIED_LIMIT)):
        is_summary = len(old) > _LONG_CHARS and len(new) < len(old) / 2  # it may well leave out a detail and its limit
        matches = [] if is_summary and caveat is _LIMIT else list(caveat.finditer(old))
        for match in matches if len(caveat.findall(new)) < (1 if caveat is _DOUBT else len(matches)) else ():
            before, after = _clause_around(old, match)
            clauses = (
                _restatements(before, after, new, caveat) if before or after else ([new] if caveat is _DOUBT else [])
            )
            clauses = [each for each in clauses if caveat is _DOUBT or _mostly(content_words(each), content_words(old))]
            implied = len(stand_in.findall(f"{before} {after}"))
            if clauses and not any(caveat.search(each) or len(stand_in.findall(each)) > implied for each in clauses):
                return f'"{match[0]}"'
    if not (citations := sourcing.citations(old)):
        return None
    figures = {figure.text for figure in quantities(old)} & {figure.text for figure in quantities(new)}
    cited = [each for each in citations if figures or sourcing.labelled_sources(each)]
    if cited and sourcing.names_source(old) and not sourcing.names_source(new) and not _DOUBT.search(new):
        claim = content_words(sourcing.without_citations(old))
        share = _CLAIM_KEPT_WITH_FIGURES if figures else _CLAIM_KEPT
        if len(claim & content_words(new)) >= share * len(claim):
            return "its source"
        return None
    return None


def _clause_around(text: str, caveat: re.Match[str]) -> tuple[str, str]:
    """The words on either side of a caveat. A doubt covers its whole sentence; the others, only their clause."""
    ends = _SENTENCE_END if caveat.re is _DOUBT else _CLAUSE_END
    before = ends.split(dates.without_leading(text[: caveat.start()])[-200:])[-1]
    after = ends.split(text[caveat.end() : caveat.end() + 200])[0]
    return (before, after) if content_words(f"{before} {after}") else ("", "")


def _restatements(before: str, after: str, new: str, caveat: re.Pattern[str]) -> list[str]:
    """The sentences of `new` that still say what the caveat qualified. A claim dropped whole misleads no one."""
    subject, rest = content_words(before), content_words(after)
    found = []
    for sentence in _SENTENCE_END.split(new):
        words = content_words(sentence)
        if caveat is _DOUBT:
            doubted = subject | rest
            is_restated = len(doubted & words) >= max(min(2, len(doubted)), _DOUBT_RESTATED * len(doubted))
        elif caveat is _NEGATION:  # "A, not B" may lose B; and a subject alone asserts nothing
            is_restated = (
                bool(rest) and _mostly(rest, words) and (_mostly(subject, words) if subject else _mostly(words, rest))
            )
        else:
            is_restated = _mostly(subject, words) if len(subject) > 1 else len(rest) > 1 and rest <= words
        if is_restated:
            found.append(sentence)
    return found


def _mostly(part: frozenset[str], whole: frozenset[str]) -> bool:
    return len(part & whole) >= _MOSTLY * len(part)
