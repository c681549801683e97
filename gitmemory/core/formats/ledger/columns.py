"""Work out what a ledger's column titles, headings and statuses mean, whatever words or language they use.

The description of a row is never interpreted.
"""

from __future__ import annotations

from functools import lru_cache

from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import split_into_words

MONEY_COLUMNS = frozenset(("amount", "income", "cost"))

# The direction of a transaction, which is also the sign of its amount.
MONEY_IN = 1
MONEY_OUT = -1
UNKNOWN_DIRECTION = 0

_INCOME_WORDS = frozenset(
    """income incomes in inflow credit credits revenue revenues received earned earnings sale sales deposit receipts
    payout tip donation funding recette recettes entree einnahme einnahmen haben ingreso ingresos 收入 进账""".split()
)
_COST_WORDS = frozenset(
    """cost costs out outflow debit debits expense expenses spend spent spending paid purchase purchases fee fees
    withdrawal payment subscription bought depense depenses sortie ausgabe ausgaben soll gasto gastos
    支出 成本 费用 花费""".split()
)
_WORDS_BY_MEANING = {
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
# With one of these words, a title such as "Paid to" or "Expense category" is not a column of money.
_DESCRIPTIVE_WORDS = frozenset(("to", "by", "from", "via", "for", "category", "name", "description"))
_AMOUNT_CANDIDATES = ("net", "amount", "value", "price")  # the columns that can give a row's amount, best first

# Matches a word for money that has not been paid, as in "Budget", "Planned costs" or "pending".
_UNPAID_WORD = regex(
    r"(?i)\b(?:goals?|targets?|budget\w*|forecast\w*|project(?:ed|ions?)|estimated?|expect\w+|planned|upcoming"
    r"|pending|unpaid|unreali[sz]ed|cancell?ed|void|examples?)\b|预算|目标|计划"
)
# Matches a title such as "Summary", "Revenue to date" or "Monthly totals".
_SUMMARY_TITLE = regex(
    r"(?i)\b(?:so far|to date|ytd|totals?|cumulative|average|overall|summary|statistics|stats|overview|metrics?"
    r"|by (?:day|week|month)|(?:daily|weekly|monthly) (?:totals?|p&l|pnl|results?)|net worth|mrr)\b|累计|汇总"
)
# Matches "Change (followers)" and "Amount (net)". The group is the word in brackets.
_TITLE_WITH_UNIT = regex(r"(?i:change|delta|amount|total|value|net|\+/-) ?\(([a-z%]+)\)")
# Matches "P&L" and "P/L".
_PROFIT_AND_LOSS = regex(r"(?i)\bp ?[&/] ?l\b")
# These match "in" and "out" as prepositions, which give no direction: "Amount in EUR", "Costs in March".
_PREPOSITION_IN_COLUMN = regex(r"(?i)\bin (?=\S)")
_PREPOSITION_IN_HEADING = regex(r"(?i)\b(?:in|out) \w")


@lru_cache(maxsize=256)
def column_meanings(columns: tuple[str, ...]) -> tuple[str, ...]:
    """Return the meaning of each column of a table, given their titles.

    A meaning is "date", "amount", "income", "cost", "balance", "currency", "type", "status", "source", "reference" or
    "description". It is "" for a column that is ignored.
    """
    guesses = [_guess_meaning(title) for title in columns]
    amount_indexes = _choose_amount_columns(columns, guesses)

    meanings = []
    for index, guess in enumerate(guesses):
        if index in amount_indexes:
            meanings.append("amount")
        elif guess in _AMOUNT_CANDIDATES:
            meanings.append("")  # another column gives the amount
        elif guess in ("income", "cost") and amount_indexes:
            meanings.append("")  # the amount already includes it
        else:
            meanings.append(guess)
    return tuple(meanings)


def _choose_amount_columns(titles: tuple[str, ...], guesses: list[str]) -> list[int]:
    """Return the indexes of the columns that give a row's amount. There are several only if each has its currency."""
    has_income_or_cost = "income" in guesses or "cost" in guesses
    for candidate in _AMOUNT_CANDIDATES:
        if candidate not in guesses:
            continue
        if has_income_or_cost and candidate in ("value", "price"):
            continue

        indexes = [index for index, guess in enumerate(guesses) if guess == candidate]
        currencies = {amounts.find_currency_code(titles[index]) for index in indexes} - {""}
        if len(currencies) == len(indexes):
            return indexes
        return indexes[:1]
    return []


def _guess_meaning(title: str) -> str:
    """Return what a column means, judging by its title alone. The first test that fits wins."""
    if _has_non_money_unit(title):
        return ""
    if _PROFIT_AND_LOSS.search(title):
        return "net"

    words = set(split_into_words(title))
    if not words & _WORDS_BY_MEANING["amount"]:
        for meaning in ("balance", "date", "currency", "type", "status"):
            if words & _WORDS_BY_MEANING[meaning]:
                return meaning
    if sourcing.SOURCE_COLUMN.search(title):
        return "source"
    if words & _WORDS_BY_MEANING["reference"]:
        return "reference"
    if words & _INCOME_WORDS and words & _COST_WORDS:  # as in "In/Out"
        return "type"

    direction_words = set(split_into_words(_PREPOSITION_IN_COLUMN.sub("", title))) & (_INCOME_WORDS | _COST_WORDS)
    if direction_words and not words & _DESCRIPTIVE_WORDS:
        if "net" in words:
            return "net"
        return "income" if direction_words & _INCOME_WORDS else "cost"

    remaining_meanings = ["net", "amount", "description", "price", "value"]
    if "total" in words:  # "Total price" is the value of the whole row
        remaining_meanings = ["net", "amount", "value"]
    for meaning in remaining_meanings:
        if words & _WORDS_BY_MEANING[meaning]:
            return meaning

    if amounts.find_currency_code(title) or title.strip() in ("+/-", "±", "Δ"):
        return "value"
    return ""


def _has_non_money_unit(title: str) -> bool:
    """Return True for a title such as "Change (followers)", and False for "Amount (eur)" or "Amount (net)"."""
    match = _TITLE_WITH_UNIT.fullmatch(title.strip())
    if not match:
        return False
    unit = match[1]
    return not amounts.currency_code_for(unit) and unit not in ("net", "gross", "signed", "approx")


def direction_of(text: str) -> int:
    """Return MONEY_IN if a text speaks of income, MONEY_OUT if of costs, and UNKNOWN_DIRECTION if neither or both."""
    words = set(split_into_words(text))
    mentions_income = bool(words & _INCOME_WORDS)
    mentions_cost = bool(words & _COST_WORDS)
    if mentions_income == mentions_cost:
        return UNKNOWN_DIRECTION
    return MONEY_IN if mentions_income else MONEY_OUT


def section_direction(section: tuple[str, ...]) -> int:
    """Return the direction that the innermost heading such as "Income" or "Costs" gives to the rows below it."""
    for heading in reversed(section):
        heading_direction = direction_of(_PREPOSITION_IN_HEADING.sub("", heading))
        if heading_direction != UNKNOWN_DIRECTION:
            return heading_direction
    return UNKNOWN_DIRECTION


def innermost_subheading(section: tuple[str, ...]) -> str:
    """Return the last of the headings above a row, or "" if the only one is the title of the file."""
    return section[-1] if len(section) > 1 else ""


def find_unpaid_word(title: str) -> str:
    """Return the word in a title or status that says the money is only planned, pending or cancelled, or ""."""
    match = _UNPAID_WORD.search(title)
    return match[0] if match else ""


def is_summary_title(title: str) -> bool:
    """Return whether a title such as "Monthly totals" announces a summary of other rows."""
    return bool(_SUMMARY_TITLE.search(title))
