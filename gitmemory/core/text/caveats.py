"""Find caveats, and notice when a rewrite has dropped one.

A caveat is a small word that qualifies a claim, and that a careless summary leaves out: a doubt ("probably"), a
negation ("not") or a limit ("only if").
"""

from __future__ import annotations

import re

from gitmemory.core.text import dates
from gitmemory.core.text.numbers.quantities import find_quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import content_words

# The share of a claim's words that a rewrite must keep to count as the same claim.
_USUAL_SHARE = 0.66  # two words in three, which allows for one changed word
_SHARE_FOR_LOST_DOUBT = 0.4  # lower than usual, because a lost doubt misleads the most
_SHARE_FOR_LOST_SOURCE = 0.6
_SHARE_FOR_LOST_SOURCE_OF_FIGURES = 0.3  # the shared figures already show that the claim is the same

_LONG_TEXT_CHARS = 600  # the usual size limit of an entry
_MAX_CLAUSE_CHARS = 200
_MAX_NEGATED_CHARS = 40

# "unverified", "not yet tested", "probably"
_DOUBT = regex(
    r"\b(?:un(?:verified|confirmed|tested|checked|proven)|not (?:yet )?(?:verified|confirmed|tested|checked)|guess\w*"
    r"|estimated?|assum(?:ed|ption)|probably|maybe|perhaps|possibly|might|tentative\w*|i think|small sample"
    r"|non v[ée]rifi[ée]e?|ungeprüft|sin verificar)\b|\(plan\)|未验证|未驗證|未确认|未確認|估计|估計|可能",
    re.IGNORECASE,
)
# "not", "never", "doesn't", but not "no-op"
_NEGATION = regex(
    r"\b(?:not|no|never|cannot|none|nothing|neither|nor|without|\w{2,6}n['’]t|pas|jamais|aucune?|nicht|keine?|nie"
    r"|nunca|não|не|нет)\b(?![-.]\w)|不|没|沒|無法|无法|ない|ません",
    re.IGNORECASE,
)
# A word that can replace a negation: "avoid", "failed", "disabled"
_IMPLIED_NEGATION = regex(
    r"\b(?:not|avoid\w*|stop\w*|skip\w*|zero|0|fail\w*|broken|blocked|banned|forbidden|disabled|lacks?|missing|un[a-z]{4,}"
    r"|instead|off|dead|killed)\b|≠|禁止",
    re.IGNORECASE,
)
# "only if", "unless", "at most", but not "read-only"
_LIMIT = regex(
    r"(?<!-)\b(?:only(?: (?:if|when|on|for|in|with|after|during))?|unless|except|at (?:most|least)|up to|max(?:imum)?"
    r"|no more than|until|so far|for now|seulement|sauf|nur|außer|solo|только)\b(?!-)|仅|僅|只有|除非|最多",
    re.IGNORECASE,
)
# A word or sign that can replace a limit: "<", "capped", "when"
_IMPLIED_LIMIT = regex(r"[≤≥<>]|\b(?:cap\w*|limit\w*|just|under|min|if|when|solely|only|till)\b", re.IGNORECASE)
# ". ", "; ", or the "|" between table cells
_SENTENCE_END = regex(r"[.;!?](?:\s|$)|[。；\n|]| · ")
# The end of a sentence, a comma, a colon, a bracket or " - "
_CLAUSE_END = regex(rf"{_SENTENCE_END.pattern}|[,:()，]| [—–→-] ")
# "I think", "apparently", "not sure"
_HEDGE = regex(
    r"\b(?:i (?:think|believe|guess|suppose|assume|recall)|probably|presumably|apparently|maybe|perhaps|iirc|afaik"
    r"|seems?(?: like| to)|not sure|pretty sure|if i remember|as far as i know|je (?:pense|crois)|creo que"
    r"|ich glaube|vermutlich|peut-être)\b|好像|大概|我觉得|我覺得|似乎",
    re.IGNORECASE,
)


def find_hedge(text: str) -> re.Match[str] | None:
    """Return the first phrase that shows the writer to be unsure, such as "I think"."""
    return _HEDGE.search(text)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def flips_polarity(old: str, new: str) -> bool:
    """Return whether one text denies what the other states, as with "Ads convert" and "Ads do not convert"."""
    old_count = len(_NEGATION.findall(old))
    new_count = len(_NEGATION.findall(new))
    if old_count > new_count:
        return _contradicts(denial=old, statement=new)
    if new_count > old_count:
        return _contradicts(denial=new, statement=old)
    return False


def _contradicts(denial: str, statement: str) -> bool:
    """Return whether `denial` negates a clause that `statement` asserts."""
    if len(_IMPLIED_NEGATION.findall(statement)) > len(_IMPLIED_NEGATION.findall(denial)):
        return False  # "do not use X" may have been reworded as "avoid X"

    negations = list(_NEGATION.finditer(denial))
    negated_in_denial = {_negated_words(denial, negation) for negation in negations}
    negated_in_statement = {_negated_words(statement, negation) for negation in _NEGATION.finditer(statement)}
    asserted_words = _asserted_words(statement, negated_in_denial)

    for negation in negations:
        if _negated_words(denial, negation) in negated_in_statement:
            continue
        before, after = _clause_around(denial, negation)
        denied_words = content_words(after) or content_words(before or denial)
        if _is_mostly_in(denied_words, asserted_words):
            return True
    return False


def _asserted_words(text: str, known_negations: set[frozenset[str]]) -> frozenset[str]:
    """Return the text's words, leaving out the rest of the clause after each negation that is not a known one.

    Such a clause may be a known negation in other words, so it must not count as an assertion.
    """
    negations = list(_NEGATION.finditer(text))
    for negation in reversed(negations):
        if _negated_words(text, negation) not in known_negations:
            _, after = _clause_around(text, negation)
            clause_end = negation.end() + len(after)
            text = text[: negation.end()] + text[clause_end:]
    return content_words(text)


def _negated_words(text: str, negation: re.Match[str]) -> frozenset[str]:
    """Return the content words among the two words that follow a negation."""
    following = text[negation.end() : negation.end() + _MAX_NEGATED_CHARS]
    return content_words(" ".join(following.split()[:2]))


def find_lost_caveat(old: str, new: str) -> str | None:
    """Describe a caveat or source that `new` has dropped, although it still makes the same claim as `old`.

    Return the caveat in quotation marks, or "its source", or None if nothing was lost.
    """
    caveat = _find_lost_doubt(old, new) or _find_lost_negation(old, new) or _find_lost_limit(old, new)
    if caveat:
        return f'"{caveat}"'
    if _has_lost_source(old, new):
        return "its source"
    return None


def _find_lost_doubt(old: str, new: str) -> str | None:
    if _DOUBT.search(new):
        return None
    for doubt in _DOUBT.finditer(old):
        before, after = _clause_around(old, doubt)
        if not before and not after:
            return doubt[0]  # a doubt with no words beside it applies to the whole text
        if _find_restatements(before, after, new, _DOUBT):
            return doubt[0]
    return None


def _find_lost_negation(old: str, new: str) -> str | None:
    return _find_lost_word(old, new, _NEGATION, _IMPLIED_NEGATION)


def _find_lost_limit(old: str, new: str) -> str | None:
    is_summary = len(old) > _LONG_TEXT_CHARS and len(new) < len(old) / 2
    if is_summary:
        return None  # a summary may leave out a detail together with its limit
    return _find_lost_word(old, new, _LIMIT, _IMPLIED_LIMIT)


def _find_lost_word(old: str, new: str, caveat: re.Pattern[str], substitute: re.Pattern[str]) -> str | None:
    """Return a match of `caveat` in `old` whose clause `new` restates with neither a caveat nor a substitute."""
    matches = list(caveat.finditer(old))
    if len(caveat.findall(new)) >= len(matches):
        return None

    for match in matches:
        before, after = _clause_around(old, match)
        if not before and not after:
            continue
        restatements = [
            sentence
            for sentence in _find_restatements(before, after, new, caveat)
            if _is_mostly_in(content_words(sentence), content_words(old))
        ]
        old_substitute_count = len(substitute.findall(f"{before} {after}"))
        is_kept = any(
            caveat.search(sentence) or len(substitute.findall(sentence)) > old_substitute_count
            for sentence in restatements
        )
        if restatements and not is_kept:
            return match[0]
    return None


def _has_lost_source(old: str, new: str) -> bool:
    """Return whether `new` repeats the claim of `old` without its source, and without adding a doubt."""
    citations = sourcing.find_citations(old)
    if not citations:
        return False

    old_figures = {figure.text for figure in find_quantities(old)}
    new_figures = {figure.text for figure in find_quantities(new)}
    shared_figures = old_figures & new_figures
    has_source_label = any(sourcing.find_labelled_sources(citation) for citation in citations)
    if not shared_figures and not has_source_label:
        return False
    if not sourcing.has_source_or_estimate(old) or sourcing.has_source_or_estimate(new) or _DOUBT.search(new):
        return False

    claim_words = content_words(sourcing.without_citations(old))
    kept_words = claim_words & content_words(new)
    min_share = _SHARE_FOR_LOST_SOURCE_OF_FIGURES if shared_figures else _SHARE_FOR_LOST_SOURCE
    return len(kept_words) >= min_share * len(claim_words)


def _clause_around(text: str, caveat: re.Match[str]) -> tuple[str, str]:
    """Return the text that a caveat applies to, as the parts before and after it. Both are "" if it has no words.

    A doubt applies to its whole sentence. A negation or a limit applies only to its clause.
    """
    is_doubt = caveat.re.pattern == _DOUBT.pattern  # not `is`, because _DOUBT only wraps the compiled pattern
    boundary = _SENTENCE_END if is_doubt else _CLAUSE_END
    preceding = dates.strip_leading_date(text[: caveat.start()])[-_MAX_CLAUSE_CHARS:]
    following = text[caveat.end() : caveat.end() + _MAX_CLAUSE_CHARS]
    before = boundary.split(preceding)[-1]
    after = boundary.split(following)[0]
    if not content_words(f"{before} {after}"):
        return "", ""
    return before, after


def _find_restatements(before: str, after: str, new: str, caveat: re.Pattern[str]) -> list[str]:
    """Return the sentences of `new` that repeat the claim made by the text `before` and `after` a caveat.

    If there are none, the whole claim was dropped, which misleads no one.
    """
    subject = content_words(before)
    predicate = content_words(after)
    return [
        sentence
        for sentence in _SENTENCE_END.split(new)
        if _is_restatement(content_words(sentence), subject, predicate, caveat)
    ]


def _is_restatement(
    sentence: frozenset[str], subject: frozenset[str], predicate: frozenset[str], caveat: re.Pattern[str]
) -> bool:
    """Return whether a sentence's words repeat a claim. The subject came before the caveat, the predicate after."""
    if caveat is _DOUBT:
        claim = subject | predicate
        shared_count = len(claim & sentence)
        return shared_count >= min(2, len(claim)) and shared_count >= _SHARE_FOR_LOST_DOUBT * len(claim)

    if caveat is _NEGATION:
        # Shortening "A, not B" to "A" is fine, and a subject alone asserts nothing.
        if not predicate or not _is_mostly_in(predicate, sentence):
            return False
        if subject:
            return _is_mostly_in(subject, sentence)
        return _is_mostly_in(sentence, predicate)

    if len(subject) > 1:
        return _is_mostly_in(subject, sentence)
    return len(predicate) > 1 and predicate <= sentence


def _is_mostly_in(part: frozenset[str], whole: frozenset[str]) -> bool:
    return len(part & whole) >= _USUAL_SHARE * len(part)
