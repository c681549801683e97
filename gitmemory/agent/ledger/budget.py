"""How the spending stands to the owner's limit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from gitmemory.agent.clients import started_by
from gitmemory.agent.ledger.spending import COST_CURRENCY, STATE_THE_COST, Gap, Spending, spending_since, sum_in_words
from gitmemory.agent.runs.records import Uncounted
from gitmemory.core.base.config import Allowance
from gitmemory.core.base.names import CONFIG_PATH
from gitmemory.core.formats.ledger.model import EXACT
from gitmemory.core.store.store import Store

NEARLY_SPENT = Decimal("0.8")
_PERIODS = {"day": "today", "week": "this week", "month": "this month", "total": "in all"}


@dataclass(frozen=True)
class Budget:
    """`since` is the period's first day, and None for a total. `doubts` says what `spent` may lack."""

    limit: Decimal
    currency: str
    per: str
    since: str | None
    spent: Decimal
    left: Decimal
    doubts: list[str]
    stops_runs: bool = False


class Enforcement(NamedTuple):
    budget: Budget
    gaps: list[Gap]


def budget(store: Store) -> Budget | None:
    found = enforcement(store)
    return found.budget if found else None


def enforcement(store: Store) -> Enforcement | None:
    """By the committed config. Periods go by this machine's calendar, and a week starts on Monday.

    Runs' costs that have no rate are not counted. So that they cannot grow without end, they stop runs once their
    figure alone reaches what is left.
    """
    if not (allowed := store.committed_config.budget):
        return None
    today = store.today
    first = {"day": today, "week": today - timedelta(today.weekday()), "month": today.replace(day=1)}.get(allowed.per)
    found = spending_since(store, datetime.combine(first, time.min, store.now.tzinfo) if first else None)
    rates, spent = {**allowed.rates, allowed.currency: Decimal(1)}, Decimal("0.00")
    for currency in found.sums.keys() & rates.keys():
        spent = EXACT.add(spent, EXACT.multiply(found.sums[currency], rates[currency]))
    left = max(EXACT.subtract(allowed.limit, spent), Decimal(0))
    gaps = [
        _without_rate(allowed, amount, sum_in_words(found.sums[amount], amount))
        for amount in found.sums
        if amount not in rates
    ]
    gaps += [*_foreseen(store, allowed, found), *found.gaps]
    stops_runs = not left or (COST_CURRENCY not in rates and found.of_runs >= left)
    since, doubts = str(first) if first else None, [gap.text for gap in gaps]
    return Enforcement(
        Budget(allowed.limit, allowed.currency, allowed.per, since, spent, left, doubts, stops_runs), gaps
    )


def in_words(found: Budget) -> str:
    limit, left = (sum_in_words(value, found.currency) for value in (found.limit, found.left))
    told = f"{sum_in_words(found.spent, found.currency)} of {limit} is spent {_PERIODS[found.per]}; {left} is left"
    return f"{told}. Not counted: {'; '.join(found.doubts)}" if found.doubts else told


def _foreseen(store: Store, allowed: Allowance, found: Spending) -> Iterator[Gap]:
    """What the configured client is sure to leave uncounted, before any run of the period shows it."""
    client = started_by(store.committed_config.run.command)
    if not client or found.of_runs or any(gap.cause == Uncounted.TOKENS for gap in found.gaps):
        return
    if not client.tells_cost:
        yield Gap(Uncounted.TOKENS, f"what {client.title} costs, as it reports only tokens", STATE_THE_COST)
    elif COST_CURRENCY not in (allowed.currency, *allowed.rates, *found.sums):
        yield _without_rate(allowed, COST_CURRENCY, f"what {client.title} costs in {COST_CURRENCY}")


def _without_rate(allowed: Allowance, currency: str, what: str) -> Gap:
    setting = f"rates = {{ {currency} = … }} under [budget] in {CONFIG_PATH}"
    mend = f"say what 1 {currency} is worth in {allowed.currency}, with {setting}, and commit that"
    return Gap(currency, f"{what}, which is another currency", mend)
