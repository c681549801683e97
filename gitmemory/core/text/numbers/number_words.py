"""The words that tell what a number beside them is. Each set is in lower case, with a line or two for each language.

Chinese, Japanese and Korean put no space around such a word, so theirs are tuples, to be found inside a run of text.
"""

from __future__ import annotations

from collections.abc import Iterable

from gitmemory.core.text.dates import MONTHS
from gitmemory.core.text.words import STOP_WORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _marks(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# What a number is an amount of

MONEY = _words(
    """dollar dollars euro euros cents pounds yen yuan rupees bucks centimes dólares pesos reais franken
    руб рублей рубля рубль долларов доллара евро грн zł percent pct prozent pourcent процентов процента"""
)
MONEY_MARKS = _marks("元 円 块 塊 美元 美金 欧元 日元 ドル ユーロ 원 달러 パーセント 퍼센트")
MAGNITUDES = _words(
    """k m b bn mm t thousand million millions billion billions trillion mille milliard milliards mio mrd millionen
    milliarden mil millones milhões тыс млн млрд тысяч"""
)
MAGNITUDE_MARKS = "万萬亿億千百만천억多余餘"
UNITS = _words(
    """x × ms µs ns kb mb gb tb kib mib gib tib ki mi gi ko mo go bytes kg mg km cm lb lbs ml kwh rps qps tps fps bpm
    mbps gbps pp pt pts loc °c °f мс кб мб гб кг км шт"""
)
BRIEF_TIMES = _words("s m h d j w y")  # "24h" is as often a window or an hour of the day as a reading
TIMES = _words(
    """sec secs second seconds min mins minute minutes hr hrs hour hours day days wk wks week weeks month months yr yrs
    year years seconde secondes heure heures jour jours semaine semaines mois an ans sekunden minuten stunde stunden
    std tag tage tagen woche wochen monat monate monaten jahr jahre jahren segundos minutos hora horas día días dia dias
    semana semanas mes meses año años anos secondi minuti ore giorni settimane mesi anni
    с сек секунд секунды мин минут минуты ч час часа часов день дня дней недели недель месяца месяцев лет"""
)
TIME_MARKS = _marks(
    "毫秒 秒 分 小时 小時 个小时 時間 天 日間 周 週間 个月 個月 ヶ月 か月 カ月 年間 초 분 시간 일간 개월 주일"
)
COUNTERS = _marks(
    """个 個 人 次 条 條 件 篇 笔 筆 单 單 名 位 家 份 张 張 项 項 台 倍 行 字 种 種 处 處 封 款 只 辆 步 星 股 页 组 套
    部 回 本 枚 社 冊 通 歩 つ 箇所 文字 ユーザー ファイル 명 개 건 회 번 점 배 줄 곳 대 권 장 편 통 걸음 위"""
)
COUNTERS_OR_RANKS = _marks("步 部 页 번 장 위")
ORDINAL_MARKS = _marks("目 째 号 號 月 年 日 版 期 章 节 楼 階 층 호 월 년 일 차 단계")
MEASURES = _words(
    """total count sum score rating rank karma balance revenue profit income cost spend mrr arr dau mau nps ctr rate
    ratio average avg mean median accuracy precision recall loss coverage latency uptime load volume traffic streak
    position solde moyenne taux nombre chiffre umsatz anzahl gesamt summe kontostand durchschnitt bewertung saldo
    promedio tasa puntuación nota media totale итого всего выручка баланс количество оценка рейтинг"""
)
MEASURE_MARKS = _marks(
    "数 數 量 额 額 率 计 計 得分 评分 收入 负载 売上 残高 スコア 평점 점수 매출 잔액 합계 수 율 률 平均 평균"
)
ELAPSED = _words(
    """took takes take taking lasted lasts spent ran uptime latency downtime duration runtime elapsed averages average
    median stalled down pris prend duré dure durée dauerte dauert dauer laufzeit tardó tarda duró duración levou
    занял заняла заняло занимает длился длилась"""
)
ELAPSED_MARKS = _marks("耗时 耗時 用时 用了 花了 运行 運行 延迟 响应 かかった かかり 所要 稼働 걸렸 걸림 소요")
COMPOUNDS = _words("line word page item user row file test person member story post char character entry token")
OUT_OF = _words("of out sur von de из di su")
PER = _words("per par pro por")
OUTLINES = _words(
    """steps phases stages parts sections ways options reasons kinds types levels tiers layers modes étapes schritte
    pasos"""
)

# What makes it a name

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
SERIES_MARKS = _marks(
    """端口 埠 版本 阶段 階段 步骤 步驟 编号 編號 状态码 错误码 代码 方案 优先级 轮次 电话 ポート バージョン フェーズ
    ステップ 番号 コード 手順 포트 버전 단계 번호 코드 세션 이슈"""
)
UPGRADES = _words("upgraded downgraded bumped migrated pinned renamed moved switched")
ANDS = _words("and or to et und y и & /")
NEVER_COUNTED = _words("port ports version versions id ids code codes pids windows alias status")
STATUS_CODES = _words(
    """200 201 202 204 301 302 303 304 307 308 400 401 402 403 404 405 406 408 409 410 413 422 429 451 500 501 502 503
    504"""
)
USUAL_PORTS = _words("443 3000 3001 3306 5000 5173 5432 6379 8000 8001 8080 8443 8888 9000 9090")
STATUS_WORDS = _words(
    """ok error errors response responses status code codes page pages redirect redirects timeouts means
    erreur erreurs errores"""
)
RUSSIAN_MONTHS = _words("января февраля марта апреля мая июня июля августа сентября октября ноября декабря")
HOURS = _words("h heure heures hora horas ore час часа часов ч")
AT_AN_HOUR = _words("at à vers dès um las às alle в к")
ON_A_DAY = _words("on since until till by due from before after le du au depuis dès am vom seit bis el del desde hasta")

# What makes it chosen

LIMITS = _words(
    """every max maximum min minimum limit limited cap capped threshold timeout interval target goal aim budget
    quota ttl retry retries retrying within least most default deadline cooldown retention window
    chaque objectif cible seuil plafond limite délai toutes
    jede jeden maximal mindestens höchstens ziel grenze schwelle
    cada objetivo meta máximo mínimo límite umbral ogni obiettivo
    каждые каждый максимум минимум лимит цель порог таймаут бюджет"""
)
LIMITS_AFTER = _words("max maximum minimum limit cap threshold timeout target goal budget quota interval window floor")
PICKS = _words("each last first next derniers alle letzten ersten últimos últimas primeros последние первые")
CEILINGS = (
    " no more than",
    " not more than",
    " up to",
    " pas plus de",
    " au plus",
    " bis zu",
    " не более",
    " не менее",
)
BOUNDS = _words("< > under below above unter sous hasta до")
INTENTS = _words(
    """should must shall never always if unless will plan planned propose allowed
    decision decided rule policy todo recommend recommended configured
    doit doivent faut jamais toujours si garder viser prévu règle soll sollen muss müssen nie niemals immer wenn falls
    geplant regel debe deben nunca siempre regla deve sempre нужно надо должен должна должно никогда всегда если план"""
)
CHOICE_MARKS = _marks(
    """每 目标 目標 上限 下限 最多 最少 至少 最大 计划 計劃 限制 阈值 超时 间隔 预算 设置 设为 默认 不超过 不得 必须
    如果 建议 保留 最近 过去 毎 最低 設定 制限 予算 閾値 タイムアウト 間隔 목표 최대 최소 제한 설정 예산 타임아웃 간격
    매일 최근"""
)
CHOICE_MARKS_AFTER = _marks("以内 以下 まで ごと おき 毎 に設定 にする 一次 이내 이하 까지 마다 설정 제한")
SETTING_ORDERS = _words("keep wait try use set allow need")
ORDERS = _words(
    """add ask aim buy charge check create do give make offer pay pick post price publish raise reduce reply review run
    send spend test write keep wait try use set allow"""
)

# The small words around it

LEVELS = _words(
    """is are was were at now to reached hit totals stands about around approximately roughly only just
    est sont était atteint à environ ist sind war beträgt bei auf es son fue alcanzó
    составил составила составило составляет до около"""
)
LEVEL_MARKS = _marks("为 為 达 達 达到 共 有 是 至 は が 은 는 이 가")
_LEADS = _words(
    """got sent sold made wrote found saw took ran built won lost paid hit left read kept grew fell rose holds contains
    brought across nearly almost another still currently today yesterday already plus vs avec soit dont seulement déjà
    ont avons reçu vendu compte haben hat hatten gab gibt nur bereits heute gestern wurden waren insgesamt etwa hay hubo
    tiene tienen solo hoy ayer tem temos teve abbiamo hebben mamy kamen есть было нас уже только сегодня вчера всего"""
)
_VERB_ENDINGS = _marks("ed ing é és ée ées mos ó aron ieron ado ados ido idos ou ato ли ла ло ил ал но ны")
FUNCTION_WORDS = STOP_WORDS | _words(
    """not no yet still via vs per plus since without unless until instead versus always sometimes perhaps
    à avec mais pas puis sans sous vers depuis après lors dès ne ni
    auf aus bei nach oder aber nicht wird wurde war für um am an als seit bis hat die
    pero sin desde hasta tras fue está se lo o e di che non na no com
    и в во на с со по к у о за из от до для не но а или что это был была было при после"""
)
_PLURAL_ENDINGS = _marks("s aux eaux ов ев ей ий ок ых их ек ам ами ах ях и ы ów")
_IRREGULAR_PLURALS = _words("people children men women staff раз раза человек человека")
SMALL_WORDS = FUNCTION_WORDS | LEVELS
GERMAN = _words(
    "wir haben hat sind und der das ist wurde wurden gibt gab mit für im heute gestern neue diese insgesamt"
)
GERMAN_PLURALS = _marks("e en er ln")


def has_any(found: Iterable[str], known: frozenset[str]) -> bool:
    return any(word.lower() in known or word.lower().removesuffix("s") in known for word in found)


def is_verb(word: str) -> bool:
    """One that an amount may follow or precede: "sold 3", "3 passed"."""
    return word.lower() in _LEADS or (len(word) > 3 and word.endswith(_VERB_ENDINGS))


def is_plural(word: str) -> bool:
    is_singular = word.endswith(("ss", "us", "is", "или")) or word.lower() in FUNCTION_WORDS
    return word.lower() in _IRREGULAR_PLURALS or (len(word) > 2 and word.endswith(_PLURAL_ENDINGS) and not is_singular)
