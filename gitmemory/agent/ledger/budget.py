"""Compare the agent's spending with the budget in the owner's config, and decide whether the agent may still run."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from gitmemory.agent.clients import find_client_started_by
from gitmemory.agent.ledger.spending import (
    HOW_TO_REPORT_COST,
    RUN_COST_CURRENCY,
    Spending,
    SpendingGap,
    format_money,
    spending_since,
)
from gitmemory.agent.runs.records import UncountedReason
from gitmemory.core.base.config import BudgetSettings
from gitmemory.core.base.names import CONFIG_PATH
from gitmemory.core.formats.ledger.model import EXACT_ARITHMETIC
from gitmemory.core.store.store import Store

BUDGET_WARNING_SHARE = Decimal("0.8")  # the share of the budget at which the owner is warned

_PERIOD_NAMES = {"day": "today", "week": "this week", "month": "this month", "total": "in all"}


@dataclass(frozen=True)
class Budget:
    """The state of the budget in its current period."""

    limit: Decimal
    currency: str
    per: str  # "day", "week", "month" or "total"
    since: str | None  # the first day of the period, or None for "total"
    spent: Decimal
    left: Decimal
    doubts: list[str]  # descriptions of any spending that `spent` does not include
    stops_runs: bool = False


class BudgetReport(NamedTuple):
    """The state of the budget, with the details of the spending that could not be counted."""

    budget: Budget
    gaps: list[SpendingGap]


def get_budget(store: Store) -> Budget | None:
    """Return the state of the budget, or None if the config sets none."""
    report = check_budget(store)
    return report.budget if report else None


def check_budget(store: Store) -> BudgetReport | None:
    """Compare this period's spending with the budget in the committed config. Return None if that sets no budget."""
    config = store.committed_config.budget
    if not config:
        return None

    first_day = _first_day_of_period(config.per, store.today)
    start = datetime.combine(first_day, time.min, store.now.tzinfo) if first_day else None
    spending = spending_since(store, start)

    rates = {**config.rates, config.currency: Decimal(1)}
    spent = Decimal("0.00")
    gaps = []
    for currency, amount in spending.sums.items():
        if currency in rates:
            spent = EXACT_ARITHMETIC.add(spent, EXACT_ARITHMETIC.multiply(amount, rates[currency]))
        else:
            gaps.append(_missing_rate(config, currency, format_money(amount, currency)))
    gaps += _predict_gaps(store, config, spending)
    gaps += spending.gaps

    left = max(EXACT_ARITHMETIC.subtract(config.limit, spent), Decimal(0))
    # Without an exchange rate, the cost of runs is not part of `spent`. So that it cannot grow without limit, runs also
    # stop when that cost, taken at a rate of 1, reaches what is left.
    unconverted_cost_is_too_high = RUN_COST_CURRENCY not in rates and spending.cost_of_runs >= left

    state = Budget(
        limit=config.limit,
        currency=config.currency,
        per=config.per,
        since=str(first_day) if first_day else None,
        spent=spent,
        left=left,
        doubts=[gap.text for gap in gaps],
        stops_runs=left == 0 or unconverted_cost_is_too_high,
    )
    return BudgetReport(state, gaps)


def format_budget(state: Budget) -> str:
    """Return a sentence such as "3.00 USD of 10.00 USD is spent today; 7.00 USD is left"."""
    spent = format_money(state.spent, state.currency)
    limit = format_money(state.limit, state.currency)
    left = format_money(state.left, state.currency)

    text = f"{spent} of {limit} is spent {_PERIOD_NAMES[state.per]}; {left} is left"
    if state.doubts:
        text += f". Not counted: {'; '.join(state.doubts)}"
    return text


def _first_day_of_period(period: str, today: date) -> date | None:
    """Return None for "total". Periods follow this machine's calendar, and a week starts on Monday."""
    if period == "day":
        return today
    if period == "week":
        return today - timedelta(days=today.weekday())
    if period == "month":
        return today.replace(day=1)
    return None


def _predict_gaps(store: Store, config: BudgetSettings, spending: Spending) -> list[SpendingGap]:
    """Return the costs of the configured agent client that will go uncounted, if no run has shown that yet."""
    client = find_client_started_by(store.committed_config.run.command)
    is_already_evident = spending.cost_of_runs or any(gap.cause == UncountedReason.TOKENS for gap in spending.gaps)
    if not client or is_already_evident:
        return []

    if not client.reports_cost:
        return [
            SpendingGap(
                UncountedReason.TOKENS, f"what {client.title} costs, as it reports only tokens", HOW_TO_REPORT_COST
            )
        ]
    if RUN_COST_CURRENCY not in (config.currency, *config.rates, *spending.sums):
        return [_missing_rate(config, RUN_COST_CURRENCY, f"what {client.title} costs in {RUN_COST_CURRENCY}")]
    return []


def _missing_rate(config: BudgetSettings, currency: str, description: str) -> SpendingGap:
    """Return the gap for spending in a currency that the config has no exchange rate for."""
    setting = f"`rates = {{ {currency} = … }}` under [budget] in {CONFIG_PATH}"
    fix = f"say what 1 {currency} is worth in {config.currency}: set {setting}, and commit the change"
    return SpendingGap(currency, f"{description}, which is another currency", fix)
