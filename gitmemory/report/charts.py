"""The two series that the report draws, and their geometry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from gitmemory.history.lineage import Lineage
from gitmemory.markdown.document import Document
from gitmemory.markdown.limits import decode_old
from gitmemory.roles.book.reading import read_book
from gitmemory.roles.book.sums import uncounted
from gitmemory.roles.ledger import LEDGER
from gitmemory.roles.memory import MEMORY
from gitmemory.rules.files import usage
from gitmemory.store.store import Store
from gitmemory.text.words import counted

_MOST_POINTS = 150

Series = Sequence[tuple[date, float]]


class Chart(NamedTuple):
    """Coordinates are percentages of the plot, from its top left."""

    title: str
    now: str
    path: str
    top: str
    bottom: str
    first_day: str
    last_day: str
    line: float  # of the cap, or of zero
    line_label: str


def size_charts(store: Store, lineage: Lineage) -> list[Chart]:
    documents = store.documents(MEMORY)
    titles = {path: path if len(documents) > 1 else "Memory" for path in documents}
    return [chart for path, now in documents.items() for chart in _size_charts(store, lineage, path, now, titles[path])]


def _size_charts(store: Store, lineage: Lineage, path: str, now: Document, title: str) -> list[Chart]:
    cap, versions = store.policy.caps[MEMORY.name], lineage.blobs_of(path, _MOST_POINTS)
    sizes = [(date.fromisoformat(day[:10]), Document(decode_old(store.objects.read(blob)))) for day, blob in versions]
    sizes.append((sizes[-1][0] if sizes and store.current.read(path) == store.head.read(path) else store.today, now))
    charts = []
    for at, (unit, used, limit) in enumerate(usage(now, cap) if store.layout.is_capped(path, store.policy) else ()):
        series = [(day, float(usage(document, cap)[at][1])) for day, document in sizes]
        charts.append(_chart(f"{title} in {unit}", f"{used:,} of {limit:,}", series, limit, "cap"))
    for own in (each for each in store.layout.limits(path) if not each.is_total):
        series = [(day, float(own.used_by(document.text))) for day, document in sizes]
        figure = f"{own.used_by(now.text):,} of {own.amount:,}"
        charts.append(_chart(f"{title} in {own.unit}", figure, series, own.amount, f"{own.tool}'s limit"))
    return charts if now.text else []


def balance_charts(store: Store) -> list[Chart]:
    by_day: dict[str, dict[date, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    book = read_book(store.document(LEDGER))
    unread = sum(each.may_count for each in uncounted(book))
    title, doubt = ("Counted", f", without {counted(unread, 'line')} in doubt") if unread else ("Balance", "")
    for each in book.transactions:
        if each.value is not None:
            by_day[each.currency][each.entry.marks.day() or store.today] += each.value
    charts = []
    for currency, days in by_day.items():
        totals = list(accumulate(days[day] for day in sorted(days)))
        series = [(min(days), 0.0), *zip(sorted(days), map(float, totals), strict=True)]
        charts.append(_chart(f"{title} in {currency}", f"{totals[-1]:,f}{doubt}", series, 0, ""))
    return charts


def _chart(title: str, now: str, series: Series, level: float, label: str) -> Chart:
    """A step line: a value holds until the next one."""
    series = sorted(series, key=lambda point: point[0])
    low, high = min(0, *(value for _, value in series)), max(level, *(value for _, value in series))
    first, last = series[0][0], series[-1][0]

    def height(value: float) -> float:
        return round(100 - 100 * (value - low) / ((high - low) or 1), 1)

    def across(at: int) -> float:
        return round(96 * ((series[at][0] - first) / (last - first) if last > first else at / len(series)), 1)

    steps = "".join(f"H{across(at)}V{height(value)}" for at, (_, value) in enumerate(series))
    top, bottom = (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.4g}" for value in (high, low))
    return Chart(
        title, now, f"M0 {height(series[0][1])}{steps}H100", top, bottom, str(first), str(last), height(level), label
    )
