"""Word lists, in several languages, that show what kind of number is next to them.

Each frozenset contains whole words in lower case. Chinese, Japanese and Korean (CJK) put no spaces around words, so
their lists are tuples of strings to look for inside a longer stretch of text.
"""

from __future__ import annotations

from collections.abc import Iterable

from gitmemory.core.text.dates import MONTHS
from gitmemory.core.text.words import STOP_WORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _substrings(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Words which show that a number is an amount.

# Currencies, and "percent".
MONEY = _words(
    """dollar dollars euro euros cents pounds yen yuan rupees bucks centimes dólares pesos reais franken
    руб рублей рубля рубль долларов доллара евро грн zł percent pct prozent pourcent процентов процента"""
)
CJK_MONEY = _substrings("元 円 块 塊 美元 美金 欧元 日元 ドル ユーロ 원 달러 パーセント 퍼센트")
MAGNITUDES = _words(
    """k m b bn mm t thousand million millions billion billions trillion mille milliard milliards mio mrd millionen
    milliarden mil millones milhões тыс млн млрд тысяч"""
)
CJK_MAGNITUDES = "万萬亿億千百만천억多余餘"
UNITS = _words(
    """x × ms µs ns kb mb gb tb kib mib gib tib ki mi gi ko mo go bytes kg mg km cm lb lbs ml kwh rps qps tps fps bpm
    mbps gbps pp pt pts loc °c °f мс кб мб гб кг км шт"""
)
# These are weaker evidence than a whole word: "24h" is as often a setting or a time of day as a measurement.
ONE_LETTER_TIME_UNITS = _words("s m h d j w y")
TIME_UNITS = _words(
    """sec secs second seconds min mins minute minutes hr hrs hour hours day days wk wks week weeks month months yr yrs
    year years seconde secondes heure heures jour jours semaine semaines mois an ans sekunden minuten stunde stunden
    std tag tage tagen woche wochen monat monate monaten jahr jahre jahren segundos minutos hora horas día días dia dias
    semana semanas mes meses año años anos secondi minuti ore giorni settimane mesi anni
    с сек секунд секунды мин минут минуты ч час часа часов день дня дней недели недель месяца месяцев лет"""
)
CJK_TIME_UNITS = _substrings(
    "毫秒 秒 分 小时 小時 个小时 時間 天 日間 周 週間 个月 個月 ヶ月 か月 カ月 年間 초 분 시간 일간 개월 주일"
)
# The counter words that follow a count, as "head" does in "3 head of cattle".
CJK_COUNTERS = _substrings(
    """个 個 人 次 条 條 件 篇 笔 筆 单 單 名 位 家 份 张 張 项 項 台 倍 行 字 种 種 处 處 封 款 只 辆 步 星 股 页 组 套
    部 回 本 枚 社 冊 通 歩 つ 箇所 文字 ユーザー ファイル 명 개 건 회 번 점 배 줄 곳 대 권 장 편 통 걸음 위"""
)
# These may also give a position: "3页" is either "3 pages" or "page 3".
CJK_COUNTERS_OR_RANKS = _substrings("步 部 页 번 장 위")
CJK_ORDINALS = _substrings("目 째 号 號 月 年 日 版 期 章 节 楼 階 층 호 월 년 일 차 단계")
# Nouns for things that are measured: "score 0.82".
METRICS = _words(
    """total count sum score rating rank karma balance revenue profit income cost spend mrr arr dau mau nps ctr rate
    ratio average avg mean median accuracy precision recall loss coverage latency uptime load volume traffic streak
    position solde moyenne taux nombre chiffre umsatz anzahl gesamt summe kontostand durchschnitt bewertung saldo
    promedio tasa puntuación nota media totale итого всего выручка баланс количество оценка рейтинг"""
)
CJK_METRICS = _substrings(
    "数 數 量 额 額 率 计 計 得分 评分 收入 负载 売上 残高 スコア 평점 점수 매출 잔액 합계 수 율 률 平均 평균"
)
# Words for time that has passed: "took 40s".
ELAPSED = _words(
    """took takes take taking lasted lasts spent ran uptime latency downtime duration runtime elapsed averages average
    median stalled down pris prend duré dure durée dauerte dauert dauer laufzeit tardó tarda duró duración levou
    занял заняла заняло занимает длился длилась"""
)
CJK_ELAPSED = _substrings("耗时 耗時 用时 用了 花了 运行 運行 延迟 响应 かかった かかり 所要 稼働 걸렸 걸림 소요")
# "a 700-word post"
HYPHENATED_UNITS = _words("line word page item user row file test person member story post char character entry token")
OUT_OF = _words("of out sur von de из di su")
PER = _words("per par pro por")
# "3 steps" usually introduces a list, and measures nothing.
OUTLINE_NOUNS = _words(
    """steps phases stages parts sections ways options reasons kinds types levels tiers layers modes étapes schritte
    pasos"""
)

# Words which show that a number is an identifier.

# Things that are numbered: "phase 2", "Python 3", "March 5".
SERIES = _words(
    """port version v ver release build phase step stage tier level part chapter section page line row column item task
    ticket issue bug pr mr order invoice id pid uid gid no nr number num session run day week month year cycle wake turn
    round wave batch sprint iteration attempt option plan gate rule milestone priority top slot room floor figure table
    appendix episode season lesson entry note case deploy deployment migration job worker node server shard account
    customer listing proposal finding role example api flight post experiment variant type class category group track
    layer question idea suite approach article directive decision pattern strategy tick heartbeat channel seed index
    epoch grade gen series http https status code error exit signal errno rfc iso cve sha commit revision rev chmod mode
    zip pin ext tel phone python ubuntu debian java php postgres postgresql mysql redis ios android macos windows chrome
    firefox react django vue angular rails gpt claude sonnet opus haiku gemini llama grok qwen tls ssl oauth sdk model
    jour semaine étape etape ligne chapitre niveau tâche lot palier numéro postal commande loi décret art erreur tag
    schritt woche stufe kapitel zeile seite aufgabe nummer fehler lauf sitzung raum día dia paso fase semana versión
    versão versione puerto porta etapa nivel línea capítulo tarea número pedido sesión código порт порту версия версии
    версию этап этапа шаг шаге фаза задача задачу строка строке глава номер код ошибка ошибку сессия заказ день неделя
    уровень пункт"""
) | frozenset(MONTHS)
CJK_SERIES = _substrings(
    """端口 埠 版本 阶段 階段 步骤 步驟 编号 編號 状态码 错误码 代码 方案 优先级 轮次 电话 ポート バージョン フェーズ
    ステップ 番号 コード 手順 포트 버전 단계 번호 코드 세션 이슈"""
)
# Verbs that are followed by a version: "upgraded to 18".
_UPGRADE_VERBS = _words("upgraded downgraded bumped migrated pinned renamed moved switched")
# A number after one of these is not a count, even if the word looks like a plural: "ports: 80".
NEVER_COUNTED = _words("port ports version versions id ids code codes pids windows alias status")
SERIES_OR_UPGRADE_WORDS = SERIES | _UPGRADE_VERBS
IDENTIFYING_WORDS = SERIES_OR_UPGRADE_WORDS | NEVER_COUNTED
CONJUNCTIONS = _words("and or to et und y и & /")
STATUS_CODES = _words(
    """200 201 202 204 301 302 303 304 307 308 400 401 402 403 404 405 406 408 409 410 413 422 429 451 500 501 502 503
    504"""
)
COMMON_PORTS = _words("443 3000 3001 3306 5000 5173 5432 6379 8000 8001 8080 8443 8888 9000 9090")
# Words that go with an HTTP status code: "404 errors".
STATUS_WORDS = _words(
    """ok error errors response responses status code codes page pages redirect redirects timeouts means
    erreur erreurs errores"""
)
RUSSIAN_MONTHS = _words("января февраля марта апреля мая июня июля августа сентября октября ноября декабря")
HOUR_UNITS = _words("h heure heures hora horas ore час часа часов ч")
WORDS_BEFORE_HOUR = _words("at à vers dès um las às alle в к")
WORDS_BEFORE_DATE = _words(
    "on since until till by due from before after le du au depuis dès am vom seit bis el del desde hasta"
)

# Words which show that a number was chosen, and not measured.

# "max 3", "timeout is 30s"
LIMITS_BEFORE = _words(
    """every max maximum min minimum limit limited cap capped threshold timeout interval target goal aim budget
    quota ttl retry retries retrying within least most default deadline cooldown retention window
    chaque objectif cible seuil plafond limite délai toutes
    jede jeden maximal mindestens höchstens ziel grenze schwelle
    cada objetivo meta máximo mínimo límite umbral ogni obiettivo
    каждые каждый максимум минимум лимит цель порог таймаут бюджет"""
)
# "3 max", "a $50 budget"
LIMITS_AFTER = _words("max maximum minimum limit cap threshold timeout target goal budget quota interval window floor")
# "the last 7 days"
SELECTORS = _words("each last first next derniers alle letzten ersten últimos últimas primeros последние первые")
LIMIT_PHRASES = (
    " no more than",
    " not more than",
    " up to",
    " pas plus de",
    " au plus",
    " bis zu",
    " не более",
    " не менее",
)
# "under 200ms" may be either a target or a result.
COMPARISONS = _words("< > under below above unter sous hasta до")
# Words of rules and plans: "should take 5 minutes".
INTENTS = _words(
    """should must shall never always if unless will plan planned propose allowed
    decision decided rule policy todo recommend recommended configured
    doit doivent faut jamais toujours si garder viser prévu règle soll sollen muss müssen nie niemals immer wenn falls
    geplant regel debe deben nunca siempre regla deve sempre нужно надо должен должна должно никогда всегда если план"""
)
CJK_LIMITS_BEFORE = _substrings(
    """每 目标 目標 上限 下限 最多 最少 至少 最大 计划 計劃 限制 阈值 超时 间隔 预算 设置 设为 默认 不超过 不得 必须
    如果 建议 保留 最近 过去 毎 最低 設定 制限 予算 閾値 タイムアウト 間隔 목표 최대 최소 제한 설정 예산 타임아웃 간격
    매일 최근"""
)
CJK_LIMITS_AFTER = _substrings("以内 以下 まで ごと おき 毎 に設定 にする 一次 이내 이하 까지 마다 설정 제한")
# Verbs that start an instruction. Those in the first list are nearly always followed by a setting.
SETTING_IMPERATIVES = _words("keep wait try use set allow need")
IMPERATIVES = _words(
    """add ask aim buy charge check create do give make offer pay pick post price publish raise reduce reply review run
    send spend test write keep wait try use set allow"""
)

# Grammar.

# Words that lead from a noun to its value: "the queue is at 18".
LEVELS = _words(
    """is are was were at now to reached hit totals stands about around approximately roughly only just
    est sont était atteint à environ ist sind war beträgt bei auf es son fue alcanzó
    составил составила составило составляет до около"""
)
CJK_LEVELS = _substrings("为 為 达 達 达到 共 有 是 至 は が 은 는 이 가")
# Irregular verbs and some adverbs, which often come before an amount but have none of the endings below.
_WORDS_BEFORE_AMOUNT = _words(
    """got sent sold made wrote found saw took ran built won lost paid hit left read kept grew fell rose holds contains
    brought across nearly almost another still currently today yesterday already plus vs avec soit dont seulement déjà
    ont avons reçu vendu compte haben hat hatten gab gibt nur bereits heute gestern wurden waren insgesamt etwa hay hubo
    tiene tienen solo hoy ayer tem temos teve abbiamo hebben mamy kamen есть было нас уже только сегодня вчера всего"""
)
_VERB_ENDINGS = _substrings("ed ing é és ée ées mos ó aron ieron ado ados ido idos ou ato ли ла ло ил ал но ны")
FUNCTION_WORDS = STOP_WORDS | _words(
    """not no yet still via vs per plus since without unless until instead versus always sometimes perhaps
    à avec mais pas puis sans sous vers depuis après lors dès ne ni
    auf aus bei nach oder aber nicht wird wurde war für um am an als seit bis hat die
    pero sin desde hasta tras fue está se lo o e di che non na no com
    и в во на с со по к у о за из от до для не но а или что это был была было при после"""
)
SMALL_WORDS = FUNCTION_WORDS | LEVELS
_PLURAL_ENDINGS = _substrings("s aux eaux ов ев ей ий ок ых их ек ам ами ах ях и ы ów")
_FALSE_PLURAL_ENDINGS = ("ss", "us", "is", "или")
_IRREGULAR_PLURALS = _words("people children men women staff раз раза человек человека")
# These show that a clause is in German.
COMMON_GERMAN = _words(
    "wir haben hat sind und der das ist wurde wurden gibt gab mit für im heute gestern neue diese insgesamt"
)
GERMAN_PLURAL_ENDINGS = _substrings("e en er ln")


def has_any(words: Iterable[str], word_list: frozenset[str]) -> bool:
    """Return whether any of the words is in the list, ignoring case and a plural "s"."""
    return any(word.lower() in word_list or word.lower().removesuffix("s") in word_list for word in words)


def contains_any(text: str, substrings: tuple[str, ...]) -> bool:
    return any(substring in text for substring in substrings)


def is_verb(word: str) -> bool:
    """Return whether the word looks like a verb that goes with an amount, as in "sold 3" or "3 passed"."""
    return word.lower() in _WORDS_BEFORE_AMOUNT or (len(word) > 3 and word.endswith(_VERB_ENDINGS))


def is_plural(word: str) -> bool:
    """Return whether the word looks like a plural noun."""
    if word.lower() in _IRREGULAR_PLURALS:
        return True
    if word.endswith(_FALSE_PLURAL_ENDINGS) or word.lower() in FUNCTION_WORDS:
        return False
    return len(word) > 2 and word.endswith(_PLURAL_ENDINGS)
