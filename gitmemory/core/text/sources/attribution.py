"""Decide whether prose says where its figures came from, even in loose wording such as "Grafana shows 40 errors".

sourcing.py recognises the common ways to cite a source. This module adds rarer ones, in several languages, and is
imported only for a figure that is about to be reported as having no source.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing

_CONTEXT_CHARS = 50
_MAX_CITATION_WORDS = 5  # longer text in brackets is a statement of its own

# A frozenset below contains whole words. A tuple contains phrases, or words of scripts that have no spaces.

# Things that a figure can be read from.
_RECORD_WORDS = frozenset(
    """dashboard analytics log logs report study survey research paper benchmark audit statement invoice receipt export
    console query output docs documentation journal rapport étude enquête sondage relevé facture tableau bericht studie
    umfrage kontoauszug rechnung protokoll informe estudio encuesta factura extracto panel registro relatório
    отчет отчёт отчета отчёта отчете отчёте логи логов логам логах выписка выписке дашборд дашборде опрос""".split()
)
_RECORD_PHRASES = tuple(
    """报告 報告 日志 后台 後台 账单 报表 调查 調査 レポート ログ 管理画面 ダッシュボード 明細 보고서 로그
    대시보드""".split()
)
# These are as often the subject of a note as its source.
_AMBIGUOUS_RECORD_WORDS = frozenset("log logs query output audit export docs".split())
_PUBLISHERS = frozenset(
    """gartner forrester mckinsey deloitte pwc idc statista nielsen pew gallup bloomberg reuters forbes techcrunch wsj
    nyt bbc nejm lancet arxiv wikipedia insee eurostat destatis oecd imf coingecko coinmarketcap similarweb""".split()
)
_MEASURING_TOOLS = frozenset(
    """grafana prometheus datadog sentry cloudwatch plausible matomo umami ga4 gsc lighthouse pagespeed ahrefs semrush
    curl grep wc pytest jest psql sql htop""".split()
)
_WELL_KNOWN_SOURCES = _PUBLISHERS | _MEASURING_TOOLS

# "verified" and "confirmed" in other languages. sourcing.py handles the English words.
_VERIFIED_WORDS = frozenset(
    """vérifié vérifiés vérifiée vérifiées confirmé confirmés confirmée bestätigt verifiziert verificado confirmado
    comprobado проверено подтверждено""".split()
)
_MEASURED_WORDS = frozenset(
    """verified confirmed checked measured counted observed audited queried tested quoted mesuré mesurés mesurée
    constaté observé compté testé gemessen geprüft gezählt abgelesen medido проверил измерено""".split()
)
# "says", "shows" and "according to" in other languages.
_SAYS_WORDS = frozenset(
    """indique indiquent montre montrent affiche annonce dit renvoie retourne zeigt meldet sagt zufolge muestra muestran
    indica dice reporta mostra conforme показывает показал показала сообщил сообщила сообщает пишет""".split()
)
_SAYS_PHRASES = (
    *("de acuerdo con", "de acordo com", "nach angaben", "d’après", "судя по", "по словам", "по информации"),
    *"来自 來自 取自 引自 参见 详见 参考 查得 测得 返回 表明".split(),
    *"によれば より取得 から取得 で確認 で計測 で測定 確認済 参照 調べ".split(),
    *("따르면", "의하면", "에서 확인", "로 확인", "로 측정", "참고", "참조", "보드 기준", "로그 기준", "보고서 기준"),
)
_ESTIMATE_WORDS = frozenset(
    """expected projected projection forecast predicted prediction hypothesis estimates estimation estimé estimée
    estimés estimées attendu attendus prévision hypothèse geschätzt schätzungsweise erwartet voraussichtlich prognose
    estimado estimada estimados estimación previsto previsión stimato ожидается прогноз оценочно
    предположительно""".split()
)
_ESTIMATE_PHRASES = tuple(
    "预计 預計 预估 預估 估计 估計 估算 预期 预测 推定 見込 予想 予測 概算 추정 예상 전망".split()
)
_FROM_WORDS = frozenset("from in per on via by dans sur par du de aus im laut en del según из в по".split())
_NEGATIONS = frozenset("not never as than non pas nicht no sin не".split())

_WORD = regex(r"[a-z0-9à-ÿа-яё]+")
_CAPITALISED_START = regex(r"\W*[A-ZА-Я]")
# "sales.csv"
_DATA_FILE = regex(r"\w\.(?:jsonl?|[ct]sv|log|db|sqlite3?|xlsx?|pdf|txt)\b", re.ASCII)
# "GET /orders", "/api/stats"
_HTTP_REQUEST = regex(r"\b(?:GET|POST) /\w|(?<![\w/])/api/\w")
# "git log", but not a single word
_COMMAND_WITH_ARGUMENT = regex(r"[a-z][\w./-]* \S")
# "Stripe reports $40", "`wc -l` -> 12", "source Stripe"
_REPORTED_BY = regex(
    r"[\w`] (?:reports|reported|claimed|mentioned|lists|listed) ~?[$€£]?\d"
    r"|`[ ]?(?:->|→|=>)|\b(?:[Ss]ources?|[Qq]uelle|[Ff]uente) (?:[A-Z`]|\w+\.[a-z])|\bсм\. "
)
# The start of "from CRM", "via Stripe" or "df -h"
_ORIGIN = regex(r"(?:from|aus|из) [A-Z]{2}|(?:via|per|по) [^\W\d]|[a-z]+ --?[a-z]")
# "(text)" or "[text]". The group is the text inside.
_BRACKETED_TEXT = regex(r"[(\[（【]([^()\[\]（）【】]{2,120})[)\]）】]")
_REST_OF_BRACKETS = regex(r"[^()（）]*[)）]")
# One sentence or line. The full stop of an initial, as in "J. Smith", does not end it.
_SENTENCE = regex(r".+?(?:[.!?] (?=[^a-z])(?<![A-Z]\. )|。|\n|\Z)", re.DOTALL)

# Text that looks like a source, but is not one.
_FALSE_SOURCE_PATTERNS = (
    r"\((?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}|Q\d) 20\d\d\)",  # "(March 2026)" is a date
    r"(?<=\()(?:target|goal)(?=:? ?[~<>≤≥$€]?\d)",  # "(target: 50)" describes only the figure in the brackets
    r"(?<=\w-)check(?=:)",  # "self-check:" is not the label "check:"
    r"(?<=, )[\w./-]{1,80}\.[a-z]{2,5}(?=,| [a-z])",  # ", notes.md," is only an item in a list
    r"\bvia(?= \d)|\b(?:seen|read|reported)(?= in (?:the )?(?:last|past)\b)",  # "via 3 shops", "seen in the last week"
    r"\b(?:Verified|Confirmed)(?= (?:all |that )?\d)",  # "Verified 12 links" says what was checked, but not how
    r"\breturned(?= [45]\d\d\b(?! [a-z]+s\b))",  # "returned 404" gives a status code
)
_FALSE_SOURCE = regex("|".join(_FALSE_SOURCE_PATTERNS))


def is_sourced(text: str, figure_offsets: Sequence[int]) -> bool:
    """Return whether a reader would see the figures at these offsets as sourced, or as admitted estimates.

    A label, a link or a command covers the whole text. A word such as "via" covers only the figures near it.
    """
    if not _has_attribution(text, figure_offsets):
        return False
    if sourcing.has_explicit_source(_hide_false_sources(text)):
        return True

    for offset in figure_offsets:
        start, end = _context_bounds(text, offset)
        if _has_attribution(text[start:end], [offset - start]):
            return True
    return False


def may_be_sourced(text: str, figure_offsets: Sequence[int]) -> bool:
    """Return whether the text mentions anything that the figures could have come from, even without saying so."""
    if sourcing.has_source_or_estimate(text, figure_offsets) or _has_attribution(text, figure_offsets):
        return True

    unlabelled = sourcing.blank_labelled_sources(text)
    if _DATA_FILE.search(unlabelled) or sourcing.may_cite_a_name(unlabelled) or _has_command(unlabelled):
        return True
    if not _WELL_KNOWN_SOURCES.isdisjoint(_split_words(unlabelled)):
        return True
    return any(_hints_at_source(sentence) for sentence in _sentences_with_figures(text, figure_offsets))


def _context_bounds(text: str, offset: int) -> tuple[int, int]:
    """Return the start and end of the text near an offset, extended to whole words and to a closing bracket."""
    start = text.rfind(" ", 0, max(0, offset - _CONTEXT_CHARS)) + 1
    end = text.find(" ", offset + _CONTEXT_CHARS)
    if end == -1:
        return start, len(text)
    if rest_of_brackets := _REST_OF_BRACKETS.match(text, end):
        end = rest_of_brackets.end()
    return start, end


@lru_cache(maxsize=1024)
def _hide_false_sources(text: str) -> str:
    """Overwrite with dots whatever only looks like a source, so that the rest of the text keeps its offsets."""
    return _FALSE_SOURCE.sub(lambda match: "·" * len(match[0]), text)


def _has_attribution(text: str, figure_offsets: Sequence[int]) -> bool:
    if sourcing.has_source_or_estimate(_hide_false_sources(text), figure_offsets):
        return True
    return any(_sentence_has_attribution(sentence) for sentence in _sentences_with_figures(text, figure_offsets))


@lru_cache(maxsize=1024)
def _sentence_has_attribution(sentence: str) -> bool:
    """Return whether a sentence says where its figures came from, or that they are estimates."""
    words = _split_words(sentence)
    if not _WELL_KNOWN_SOURCES.isdisjoint(words) or not _SAYS_WORDS.isdisjoint(words):
        return True
    if _contains_any(sentence.lower(), _SAYS_PHRASES):
        return True
    if _has_unnegated(_words_before_last_number(words), _ESTIMATE_WORDS) or _contains_any(sentence, _ESTIMATE_PHRASES):
        return True
    if _cites_a_record(words) or _has_unnegated(words, _VERIFIED_WORDS):
        return True
    if _has_command(sentence) or _REPORTED_BY.search(sentence):
        return True
    return any(_is_citation(bracketed) for bracketed in _BRACKETED_TEXT.findall(sentence))


def _words_before_last_number(words: list[str]) -> list[str]:
    number_indexes = [index for index, word in enumerate(words) if word[0].isdigit()]
    return words[: max(number_indexes, default=0)]


def _cites_a_record(words: list[str]) -> bool:
    """Return whether the words include a phrase such as "from the dashboard" or "in logs"."""
    for index, word in enumerate(words):
        two_words_before = words[max(0, index - 2) : index]
        if word in _RECORD_WORDS and not _FROM_WORDS.isdisjoint(two_words_before):
            return True
    return False


def _hints_at_source(sentence: str) -> bool:
    """Return whether a sentence mentions a record or a measurement, or has a short name in brackets."""
    hint_words = (_RECORD_WORDS - _AMBIGUOUS_RECORD_WORDS) | _MEASURED_WORDS
    if _has_unnegated(_split_words(sentence), hint_words) or _contains_any(sentence, _RECORD_PHRASES):
        return True

    for bracketed in _BRACKETED_TEXT.findall(sentence):
        undated = dates.blank_all_dates(bracketed)
        if len(_split_words(undated)) <= _MAX_CITATION_WORDS and _CAPITALISED_START.match(undated):
            return True
    return False


def _is_citation(bracketed: str) -> bool:
    """Return whether text in brackets names a data file, or briefly names a record, a measurement or an estimate."""
    if _DATA_FILE.search(bracketed):
        return True
    words = _split_words(dates.blank_all_dates(bracketed))
    if len(words) > _MAX_CITATION_WORDS:
        return False
    citation_words = _RECORD_WORDS | _MEASURED_WORDS | _ESTIMATE_WORDS | {"endpoint"}
    return (
        _has_unnegated(words, citation_words)
        or _contains_any(bracketed, _RECORD_PHRASES)
        or bool(_ORIGIN.match(bracketed))
    )


def _has_command(text: str) -> bool:
    """Return whether the text has a shell command in backticks, or an HTTP request."""
    code_spans = text.split("`")[1::2]
    return any(_COMMAND_WITH_ARGUMENT.match(code) for code in code_spans) or bool(_HTTP_REQUEST.search(text))


def _has_unnegated(words: list[str], keywords: frozenset[str]) -> bool:
    """Return whether one of the keywords is among the words, and does not follow a word such as "not"."""
    previous_word = ""
    for word in words:
        if word in keywords and previous_word not in _NEGATIONS:
            return True
        previous_word = word
    return False


def _contains_any(text: str, phrases: tuple[str, ...]) -> bool:
    return any(phrase in text for phrase in phrases)


def _sentences_with_figures(text: str, figure_offsets: Sequence[int]) -> list[str]:
    """Return the sentences that contain a figure. Labels are blanked, so that "source: memory" counts for nothing."""
    sentences = []
    for sentence in _SENTENCE.finditer(sourcing.blank_labelled_sources(text)):
        if any(sentence.start() <= offset < sentence.end() for offset in figure_offsets):
            sentences.append(sentence[0])
    return sentences


def _split_words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
