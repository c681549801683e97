"""The two series that the report draws, and their geometry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import NamedTuple

from gitmemory.agent.ledger.balance import ledger
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.rules.files import usage
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted

_MOST_POINTS = 150
_NAMED_LINES = 5  # of those that were not counted

Series = Sequence[tuple[date, Decimal]]


class Stretch(NamedTuple):
    """The stretch for which one value held."""

    start: float
    width: float
    label: str


class Plot(NamedTuple):
    """Coordinates are percentages, from its top left."""

    path: str
    spans: list[Stretch]
    scale: list[str]  # the top, and the bottom if that differs
    days: list[str]  # likewise, the first and the last
    line: float  # of the limit, or of zero
    line_label: str


class Chart(NamedTuple):
    title: str
    now: str
    warnings: list[str]  # what the figure must not be read without
    plot: Plot | None


@retry_on_cache_error
def size_charts(store: Store) -> list[Chart]:
    """A chart for each memory file, and for any other file that is past a limit."""
    charts = []
    with store.source().open_lineage() as lineage:
        for role, _, path in store.layout.homes:
            own = _size_charts(store, lineage, role, path)
            charts += [chart for chart in own if role is MEMORY or chart.warnings]
    return charts


def _size_charts(store: Store, lineage: Lineage, role: Role, path: str) -> list[Chart]:
    now, cap = store.read(path, role), store.policy.caps.get(role.name)
    cap = cap if store.layout.is_capped(path, store.policy) else None
    limits = [limit for limit in store.layout.limits(path) if not limit.is_total]
    if not now.text or not (cap or limits):
        return []
    versions = lineage.blobs_of(path, _MOST_POINTS)
    sizes = [(_day_of(moment), Document(decode_old(store.objects.read_file(blob, path)))) for moment, blob in versions]
    is_committed = sizes and store.current.read(path) == store.head.read(path)
    sizes.append((sizes[-1][0] if is_committed else store.now.astimezone(UTC).date(), now))
    title = "Memory" if store.layout.paths(MEMORY) == [path] else path

    def chart(unit: str, used: Sequence[int], limit: int, label: str) -> Chart:
        series = [(day, Decimal(value)) for (day, _), value in zip(sizes, used, strict=True)]
        over = [f"Over {label} by {used[-1] - limit:,} {unit}."] if used[-1] > limit else []
        return Chart(f"{title} in {unit}", f"{used[-1]:,} of {limit:,}", over, _plot(series, Decimal(limit), label))

    charts = []
    for measures in zip(*(usage(document, cap) for _, document in sizes if cap), strict=True):
        unit, _, limit = measures[-1]
        charts.append(chart(unit, [used for _, used, _ in measures], limit, "the cap"))
    for own in limits:
        used = [own.used_by(document.text) for _, document in sizes]
        charts.append(chart(own.unit, used, own.amount, f"{own.tool}'s limit"))
    return charts


def balance_charts(store: Store) -> list[Chart]:
    by_day: dict[str, dict[date, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    book, sums = read_book(store.document(LEDGER)), ledger(store)
    unread = sums.unread
    warnings = [f"The balance is not known: {counted(len(unread), 'line')} could change it."] if unread else []
    warnings += [f"{counted(len(sums.ignored), 'line')} left aside."] if sums.ignored else []
    warnings += [f"Not counted, line {row.line}: {row.problem}." for row in (*unread, *sums.ignored)[:_NAMED_LINES]]
    for row in book.transactions:
        if row.value is not None:
            by_day[row.currency][row.day or store.today] += row.value
    charts = []
    for currency, days in by_day.items():
        totals = list(accumulate(days[day] for day in sorted(days)))
        plot = _plot([(min(days), Decimal(0)), *zip(sorted(days), totals, strict=True)], Decimal(0), "")
        charts.append(Chart(f"{'Counted' if unread else 'Balance'} in {currency}", f"{totals[-1]:,f}", warnings, plot))
    return charts or ([Chart("Balance", "not known", warnings, None)] if unread else [])


def _plot(series: Series, level: Decimal, label: str) -> Plot:
    """A step line: a value holds until the next one."""
    series = sorted(series, key=lambda point: point[0])
    low, high = min(Decimal(0), *(value for _, value in series)), max(level, *(value for _, value in series))
    first, last = series[0][0], series[-1][0]

    def height(value: Decimal) -> float:
        return round(float(100 - 100 * (value - low) / ((high - low) or 1)), 1)

    across = [
        round(96 * ((day - first) / (last - first) if last > first else at / len(series)), 1)
        for at, (day, _) in enumerate(series)
    ]
    steps = "".join(f"H{start}V{height(value)}" for start, (_, value) in zip(across, series, strict=True))
    spans = [
        Stretch(start, round(end - start, 1), f"{day}: {value:,f}")
        for (start, end), (day, value) in zip(pairwise([*across, 100]), series, strict=True)
        if end > start
    ]
    scale = dict.fromkeys(f"{value:,.0f}" if abs(value) >= 1000 else f"{value:f}" for value in (high, low))
    days = dict.fromkeys(map(str, (first, last)))
    return Plot(f"M0 {height(series[0][1])}{steps}H100", spans, [*scale], [*days], height(level), label)


def _day_of(moment: str) -> date:
    return datetime.fromisoformat(moment).astimezone(UTC).date()
