"""What a ledger's columns, headings and statuses mean, whatever they are called. No row's description is read."""

from __future__ import annotations

import re
from functools import lru_cache

from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import tokens

MONEY_COLUMNS = frozenset(("amount", "income", "cost"))
_INCOME = """income incomes in inflow credit credits revenue revenues received earned earnings sale sales deposit
    receipts payout tip donation funding recette recettes entree einnahme einnahmen haben ingreso ingresos 收入 进账"""
_COST = """cost costs out outflow debit debits expense expenses spend spent spending paid purchase purchases fee fees
    withdrawal payment subscription bought depense depenses sortie ausgabe ausgaben soll gasto gastos
    支出 成本 费用 花费"""
_INCOME_WORDS, _COST_WORDS = frozenset(_INCOME.split()), frozenset(_COST.split())
_MEANINGS = {
    meaning: frozenset(words.split())
    for meaning, words in {
        "date": "date day when time timestamp datum fecha data jour 日期 时间 時間 日付 дата",
        "balance": "balance closing running cumulative bal solde saldo kontostand 余额 餘額 结余 残高 баланс остаток",
        "currency": "currency ccy cur asset unit devise wahrung moneda 币种 货币",
        "type": "type kind direction dir flow typ art tipo sens 类型 類型 收支 тип",
        "net": "net pnl profit",
        "status": "status state statut 状态 狀態",
        "amount": "amount amt sum delta change montant betrag importe monto valor 金额 金額 сумма",
        "reference": "id tx txn txid hash order invoice",
        "description": """description desc what item details detail note notes memo purpose for reason event entry
            libelle beschreibung concepto descripcion 说明 說明 描述 备注 摘要 项目 описание""",
        "value": "value total usd eur gbp inr cny sats",
        "price": "price rate",
    }.items()
}
_NOT_MOVED = regex(
    r"(?i)\b(?:goals?|targets?|budget\w*|forecast\w*|project(?:ed|ions?)|estimated?|expect\w+|planned|upcoming"
    r"|pending|unpaid|unreali[sz]ed|cancell?ed|void|examples?)\b|预算|目标|计划"
)
_SUMMING_UP = regex(
    r"(?i)\b(?:so far|to date|ytd|totals?|cumulative|average|overall|summary|statistics|stats|overview|metrics?"
    r"|by (?:day|week|month)|(?:daily|weekly|monthly) (?:totals?|p&l|pnl|results?)|net worth|mrr)\b|累计|汇总"
)


@lru_cache(maxsize=256)
def column_meanings(columns: tuple[str, ...]) -> tuple[str, ...]:
    """Each is date, amount, income, cost, balance, currency, type, status, source, reference, description or ""."""
    found = ["" if _has_other_unit(column) else _meaning(column) for column in columns]
    for best in ("net", "amount", "value", "price"):
        if best in found and (best in ("net", "amount") or not {"income", "cost"} & {*found}):
            keep = [at for at, each in enumerate(found) if each == best]
            has_own_currency = len({amounts.currency_in(columns[at]) for at in keep} - {""}) == len(keep)
            keep = keep if has_own_currency else keep[:1]
            dropped = ("net", "amount", "value", "price", "income", "cost")
            return tuple("amount" if at in keep else "" if each in dropped else each for at, each in enumerate(found))
    return tuple("" if each in ("value", "price") else each for each in found)


def direction(text: str) -> int:
    """+1 where the words speak of income, -1 of cost, and 0 of neither or both."""
    words = set(tokens(text))
    return bool(words & _INCOME_WORDS) - bool(words & _COST_WORDS)


def section_direction(section: tuple[str, ...]) -> int:
    return next(filter(None, (direction(re.sub(r"(?i)\b(?:in|out) \w", "", title)) for title in reversed(section))), 0)


def _has_other_unit(column: str) -> bool:
    """Whether a title names a unit that is no money, as "Change (followers)" does and "Amount (net)" does not."""
    unit = re.fullmatch(r"(?i:change|delta|amount|total|value|net|\+/-) ?\(([a-z%]+)\)", column.strip())
    return bool(unit and not amounts.currency_named(unit[1]) and unit[1] not in ("net", "gross", "signed", "approx"))


def _meaning(column: str) -> str:
    words = set(tokens(column))
    if re.search(r"(?i)\bp ?[&/] ?l\b", column):
        return "net"
    for meaning in ("balance", "date", "currency", "type", "status"):
        if words & _MEANINGS[meaning] and not words & _MEANINGS["amount"]:
            return meaning
    if sourcing.SOURCE_COLUMN.search(column):
        return "source"
    if words & _MEANINGS["reference"]:
        return "reference"
    if words & _INCOME_WORDS and words & _COST_WORDS:
        return "type"
    named = {*tokens(re.sub(r"(?i)\bin (?=\S)", "", column))}  # "Amount in EUR" is not money coming in
    is_about_a_party = words & {"to", "by", "from", "via", "for", "category", "name", "description"}  # as "Paid to" is
    if named & (_INCOME_WORDS | _COST_WORDS) and not is_about_a_party:
        if "net" in words:
            return "net"
        return "income" if named & _INCOME_WORDS else "cost"
    kinds = ("net", "amount", "description", "price", "value") if "total" not in words else ("net", "amount", "value")
    found = next((meaning for meaning in kinds if words & _MEANINGS[meaning]), "")
    return found or ("value" if amounts.currency_in(column) or column.strip() in ("+/-", "±", "Δ") else "")


def not_moved(title: str) -> str:
    """The word that says that this money is only planned, awaited or called off; or ""."""
    found = _NOT_MOVED.search(title)
    return found[0] if found else ""


def sums_up(title: str) -> bool:
    return bool(_SUMMING_UP.search(title))
