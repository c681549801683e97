"""The looser ways in which prose says where its figures came from. `sources` has the plain ones."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing

_NEAR = 50  # characters
_CITATION_WORDS = 5  # a bracket with more says something of its own
_RECORDS = frozenset(
    """dashboard analytics log logs report study survey research paper benchmark audit statement invoice receipt export
    console query output docs documentation journal rapport étude enquête sondage relevé facture tableau bericht studie
    umfrage kontoauszug rechnung protokoll informe estudio encuesta factura extracto panel registro relatório
    отчет отчёт отчета отчёта отчете отчёте логи логов логам логах выписка выписке дашборд дашборде опрос""".split()
)
_EVERYDAY_RECORDS = frozenset("log logs query output audit export docs".split())  # as often the subject
_RECORD_MARKS = tuple(
    """报告 報告 日志 后台 後台 账单 报表 调查 調査 レポート ログ 管理画面 ダッシュボード 明細 보고서 로그
    대시보드""".split()
)
_PUBLISHERS = frozenset(
    """gartner forrester mckinsey deloitte pwc idc statista nielsen pew gallup bloomberg reuters forbes techcrunch wsj
    nyt bbc nejm lancet arxiv wikipedia insee eurostat destatis oecd imf coingecko coinmarketcap similarweb""".split()
)
_INSTRUMENTS = frozenset(
    """grafana prometheus datadog sentry cloudwatch plausible matomo umami ga4 gsc lighthouse pagespeed ahrefs semrush
    curl grep wc pytest jest psql sql htop""".split()
)
_AUTHORITIES = _PUBLISHERS | _INSTRUMENTS
_VERIFIED = frozenset(
    """vérifié vérifiés vérifiée vérifiées confirmé confirmés confirmée bestätigt verifiziert verificado confirmado
    comprobado проверено подтверждено""".split()
)
_READ = frozenset(
    """verified confirmed checked measured counted observed audited queried tested quoted mesuré mesurés mesurée
    constaté observé compté testé gemessen geprüft gezählt abgelesen medido проверил измерено""".split()
)
_SAYS = frozenset(
    """indique indiquent montre montrent affiche annonce dit renvoie retourne zeigt meldet sagt zufolge muestra muestran
    indica dice reporta mostra conforme показывает показал показала сообщил сообщила сообщает пишет""".split()
)
_SAYS_MARKS = (
    *("de acuerdo con", "de acordo com", "nach angaben", "d’après", "судя по", "по словам", "по информации"),
    *"来自 來自 取自 引自 参见 详见 参考 查得 测得 返回 表明".split(),
    *"によれば より取得 から取得 で確認 で計測 で測定 確認済 参照 調べ".split(),
    *("따르면", "의하면", "에서 확인", "로 확인", "로 측정", "참고", "참조", "보드 기준", "로그 기준", "보고서 기준"),
)
_GUESSES = frozenset(
    """expected projected projection forecast predicted prediction hypothesis estimates estimation estimé estimée
    estimés estimées attendu attendus prévision hypothèse geschätzt schätzungsweise erwartet voraussichtlich prognose
    estimado estimada estimados estimación previsto previsión stimato ожидается прогноз оценочно
    предположительно""".split()
)
_GUESS_MARKS = tuple("预计 預計 预估 預估 估计 估計 估算 预期 预测 推定 見込 予想 予測 概算 추정 예상 전망".split())
_FROM = frozenset("from in per on via by dans sur par du de aus im laut en del según из в по".split())
_NEGATIONS = frozenset("not never as than non pas nicht no sin не".split())
_DATA_FILE = regex(r"\w\.(?:jsonl?|[ct]sv|log|db|sqlite3?|xlsx?|pdf|txt)\b", re.ASCII)
_REQUEST = regex(r"\b(?:GET|POST) /\w|(?<![\w/])/api/\w")
_TOLD = regex(
    r"[\w`] (?:reports|reported|claimed|mentioned|lists|listed) ~?[$€£]?\d"
    r"|`[ ]?(?:->|→|=>)|\b(?:[Ss]ources?|[Qq]uelle|[Ff]uente) (?:[A-Z`]|\w+\.[a-z])|\bсм\. "
)
_ORIGIN = regex(
    r"(?:from|aus|из) [A-Z]{2}|(?:via|per|по) [^\W\d]|[a-z]+ --?[a-z]"
)  # opens a bracket: (из CRM), (df -h)
_BRACKET = regex(r"[(\[（【]([^()\[\]（）【】]{2,120})[)\]）】]")
_SENTENCE = regex(r".+?(?:[.!?] (?=[^a-z])(?<![A-Z]\. )|。|\n|\Z)", re.DOTALL)
_FALSE_CUES = (
    r"\((?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}|Q\d) 20\d\d\)",  # when, not where
    r"(?<=\()(?:target|goal)(?=:? ?[~<>≤≥$€]?\d)",  # it owns up to its own figure, not to the others
    r"(?<=\w-)check(?=:)",  # "self-check:" is no label
    r"(?<=, )[\w./-]{1,80}\.[a-z]{2,5}(?=,| [a-z])",  # a file in a list of things
    r"\bvia(?= \d)|\b(?:seen|read|reported)(?= in (?:the )?(?:last|past)\b)",
    r"\b(?:Verified|Confirmed)(?= (?:all |that )?\d)",  # it says what, not how
    r"\breturned(?= [45]\d\d\b(?! [a-z]+s\b))",  # a status code
)
_FALSE_CUE = regex("|".join(_FALSE_CUES))


def is_sourced(text: str, figures_at: Sequence[int]) -> bool:
    """Whether a reader would take the figures at these offsets as sourced, or as owned guesses.

    A label, a link or a command speaks for the whole entry. A word such as "via" speaks only for a figure near it.
    """
    if not _has_cue(text, figures_at):
        return False
    surroundings = (_around(text, at) for at in figures_at)
    return sourcing.is_explicit(_without_false_cues(text)) or any(_has_cue(near, [at]) for near, at in surroundings)


def _around(text: str, at: int) -> tuple[str, int]:
    """The whole words near an offset, and that offset among them."""
    start = text.rfind(" ", 0, max(0, at - _NEAR)) + 1
    end = text.find(" ", at + _NEAR)
    closing = re.compile(r"[^()（）]*[)）]").match(text, end) if end > 0 else None
    return text[start : closing.end() if closing else end if end > 0 else None], at - start


@lru_cache(maxsize=1024)
def _without_false_cues(text: str) -> str:
    return _FALSE_CUE.sub(lambda cue: "·" * len(cue[0]), text)


def _has_cue(text: str, figures_at: Sequence[int]) -> bool:
    if sourcing.names_source(_without_false_cues(text), figures_at):
        return True
    return any(map(_attributes, _sentences(text, figures_at)))


def may_be_sourced(text: str, figures_at: Sequence[int]) -> bool:
    """Whether it names something from which they could have been read, without saying that they were."""
    if sourcing.names_source(text, figures_at) or _has_cue(text, figures_at):
        return True
    bare = sourcing.without_labelled(text)
    if (
        _DATA_FILE.search(bare)
        or sourcing.may_cite_a_name(bare)
        or _has_command(bare)
        or not _AUTHORITIES.isdisjoint(_words(bare))
    ):
        return True
    return any(map(_hints, _sentences(text, figures_at)))


@lru_cache(maxsize=1024)
def _attributes(sentence: str) -> bool:
    found = _words(sentence)
    if not (_AUTHORITIES | _SAYS).isdisjoint(found) or any(mark in sentence.lower() for mark in _SAYS_MARKS):
        return True
    last_figure = max((at for at, word in enumerate(found) if word[0].isdigit()), default=0)
    if _affirms(found[:last_figure], _GUESSES) or any(mark in sentence for mark in _GUESS_MARKS):
        return True
    if any(word in _RECORDS and not _FROM.isdisjoint(found[max(0, at - 2) : at]) for at, word in enumerate(found)):
        return True
    if _affirms(found, _VERIFIED) or _has_command(sentence) or _TOLD.search(sentence):
        return True
    return any(map(_is_citation, _BRACKET.findall(sentence)))


def _hints(sentence: str) -> bool:
    found = _words(sentence)
    if _affirms(found, (_RECORDS - _EVERYDAY_RECORDS) | _READ) or any(mark in sentence for mark in _RECORD_MARKS):
        return True
    brackets = (dates.blank(each, dates.mentions(each)) for each in _BRACKET.findall(sentence))
    return any(len(_words(each)) <= _CITATION_WORDS and re.match(r"\W*[A-ZА-Я]", each) for each in brackets)


def _is_citation(bracket: str) -> bool:
    """A short bracket that names a record, a check, a guess or a file of data."""
    found = _words(dates.blank(bracket, dates.mentions(bracket)))
    is_named = _affirms(found, _RECORDS | _READ | _GUESSES | {"endpoint"}) or any(
        mark in bracket for mark in _RECORD_MARKS
    )
    is_named = is_named or bool(_ORIGIN.match(bracket))
    return (is_named and len(found) <= _CITATION_WORDS) or bool(_DATA_FILE.search(bracket))


def _has_command(text: str) -> bool:
    return any(re.match(r"[a-z][\w./-]* \S", code) for code in text.split("`")[1::2]) or bool(_REQUEST.search(text))


def _affirms(found: list[str], cues: frozenset[str]) -> bool:
    return any(word in cues and _NEGATIONS.isdisjoint(found[max(0, at - 1) : at]) for at, word in enumerate(found))


def _sentences(text: str, figures_at: Sequence[int]) -> list[str]:
    """The sentences that hold a figure, less any label that names nothing, such as "source: memory"."""
    text = sourcing.without_labelled(text)
    return [
        match[0] for match in _SENTENCE.finditer(text) if any(match.start() <= at < match.end() for at in figures_at)
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9à-ÿа-яё]+", text.lower())
