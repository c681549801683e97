"""The data and the SVG geometry of the report's charts: the size of the memory files, and the ledger's balance."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import NamedTuple

from gitmemory.agent.ledger.balance import Ledger
from gitmemory.agent.status.sizes import list_tool_limits, measure_cap
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.rules.files import measure_cap_usage
from gitmemory.core.store.layout import RoleFile
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count

_MAX_POINTS = 150
_MAX_UNCOUNTED_LINES_SHOWN = 5
_LAST_POINT_X = 96  # less than 100, so that the last value is drawn as a short line and not as a point
_WHOLE_NUMBERS_FROM = 1000  # axis labels this large have no decimals

Series = Sequence[tuple[date, Decimal]]


class HoverArea(NamedTuple):
    """A vertical strip of a plot over which the value stays the same."""

    x: float
    width: float
    tooltip: str


class Plot(NamedTuple):
    """A step chart. All coordinates are percentages of its size, measured from the top left."""

    svg_path: str
    hover_areas: list[HoverArea]
    y_labels: list[str]  # the highest value and, if it differs, the lowest
    x_labels: list[str]  # the first day and, if it differs, the last
    reference_y: float  # the position of the dashed line, which marks the size limit or a balance of zero
    reference_label: str


class Chart(NamedTuple):
    title: str
    current_value: str
    warnings: list[str]  # shown next to the value, which would be misleading without them
    plot: Plot | None


@retry_on_cache_error
def size_charts(store: Store) -> list[Chart]:
    """Return the charts for the size of each memory file, and of any other file that is over a limit."""
    charts = []
    with store.lineage_source().open_lineage() as lineage:
        for file in store.layout.files:
            charts += _size_charts_for_file(store, lineage, file)
    return charts


def _size_charts_for_file(store: Store, lineage: Lineage, file: RoleFile) -> list[Chart]:
    """Return a chart for each limit that `status` measures the file against: our own cap, and those of other tools."""
    path = file.path
    current = store.read(path, file.role)
    cap_usages = measure_cap(store, file, current)
    tool_limits = [limit for limit in list_tool_limits(store, path) if not limit.is_total]
    if file.role is not MEMORY:
        cap_usages = [usage for usage in cap_usages if usage.used > usage.limit]
        tool_limits = [limit for limit in tool_limits if limit.measure(current.text) > limit.amount]
    if not current.text or not (cap_usages or tool_limits):
        return []

    history = _read_file_history(store, lineage, path, current)
    title = "Memory" if store.layout.paths(MEMORY) == [path] else path

    charts = []
    if cap_usages:
        cap = store.enforced_config.caps[file.role.name]
        sizes_by_unit = defaultdict(list)
        for day, document in history:
            for usage in measure_cap_usage(document, cap):
                sizes_by_unit[usage.unit].append((day, usage.used))
        for usage in cap_usages:
            charts.append(_make_size_chart(title, usage.unit, sizes_by_unit[usage.unit], usage.limit, "the cap"))

    for tool_limit in tool_limits:
        sizes = [(day, tool_limit.measure(document.text)) for day, document in history]
        charts.append(_make_size_chart(title, tool_limit.unit, sizes, tool_limit.amount, f"{tool_limit.tool}'s limit"))
    return charts


def _read_file_history(store: Store, lineage: Lineage, path: str, current: Document) -> list[tuple[date, Document]]:
    """Return committed versions of the file with their dates in UTC, oldest first, followed by the current version."""
    history = []
    for commit_time, blob in lineage.sample_blobs(path, _MAX_POINTS):
        day = datetime.fromisoformat(commit_time).astimezone(UTC).date()
        history.append((day, Document(decode_leniently(store.objects.read_file(blob, path)))))

    if history and store.current_snapshot.read(path) == store.head.read(path):
        current_day, _ = history[-1]
    else:
        current_day = store.now.astimezone(UTC).date()
    return [*history, (current_day, current)]


def _make_size_chart(title: str, unit: str, sizes: Sequence[tuple[date, int]], limit: int, limit_name: str) -> Chart:
    _, current_size = sizes[-1]
    warnings = []
    if current_size > limit:
        warnings.append(f"Over {limit_name} by {current_size - limit:,} {unit}.")

    plot = _make_plot([(day, Decimal(size)) for day, size in sizes], Decimal(limit), limit_name)
    return Chart(f"{title} in {unit}", f"{current_size:,} of {limit:,}", warnings, plot)


def balance_charts(store: Store, totals: Ledger) -> list[Chart]:
    """Return a chart of the ledger's running balance in each currency."""
    daily_changes: dict[str, dict[date, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for transaction in read_book(store.read_primary(LEDGER)).transactions:
        if transaction.value is not None:
            daily_changes[transaction.currency][transaction.day or store.today] += transaction.value

    if totals.unread and not daily_changes:
        return [Chart("Balance", "not known", warnings=[], plot=None)]

    # If some lines could not be read, the total is not called a balance.
    title = "Counted" if totals.unread else "Balance"
    charts = []
    for currency, change_by_day in daily_changes.items():
        balance = Decimal(0)
        series = [(min(change_by_day), balance)]
        for day, change in sorted(change_by_day.items()):
            balance += change
            series.append((day, balance))

        plot = _make_plot(series, reference=Decimal(0), reference_label="")
        charts.append(Chart(f"{title} in {currency}", f"{totals.balances[currency]:,f}", warnings=[], plot=plot))
    return charts


def describe_uncounted_lines(totals: Ledger) -> list[str]:
    """Return the warnings about the lines that the totals leave out. They apply to every currency."""
    warnings = []
    if totals.unread:
        warnings.append(f"The balance is not known: {format_count(len(totals.unread), 'line')} could change it.")
    if totals.ignored:
        warnings.append(f"{format_count(len(totals.ignored), 'line')} ignored.")

    uncounted_lines = totals.unread + totals.ignored
    for row in uncounted_lines[:_MAX_UNCOUNTED_LINES_SHOWN]:
        warnings.append(f"Not counted, line {row.line}: {row.problem}.")
    return warnings


def _make_plot(series: Series, reference: Decimal, reference_label: str) -> Plot:
    """Lay out a step chart, in which each value lasts until the next. `reference` is where the dashed line goes."""
    series = sorted(series, key=lambda point: point[0])
    days = [day for day, _ in series]
    values = [value for _, value in series]
    lowest = min(Decimal(0), *values)
    highest = max(reference, *values)
    value_range = (highest - lowest) or 1

    def y_of(value: Decimal) -> float:
        return round(float(100 - 100 * (value - lowest) / value_range), 1)

    starts = _x_positions(days)
    ends = [*starts[1:], 100]
    svg_path = f"M0 {y_of(values[0])}"
    hover_areas = []
    for (day, value), start, end in zip(series, starts, ends, strict=True):
        svg_path += f"H{start}V{y_of(value)}"
        if end > start:
            hover_areas.append(HoverArea(start, round(end - start, 1), f"{day}: {value:,f}"))

    return Plot(
        svg_path=f"{svg_path}H100",
        hover_areas=hover_areas,
        y_labels=_one_or_both(_format_axis_value(highest), _format_axis_value(lowest)),
        x_labels=_one_or_both(str(days[0]), str(days[-1])),
        reference_y=y_of(reference),
        reference_label=reference_label,
    )


def _x_positions(days: Sequence[date]) -> list[float]:
    """Place the points by their dates or, if all are on the same day, at equal distances."""
    duration = days[-1] - days[0]
    if duration:
        fractions = [(day - days[0]) / duration for day in days]
    else:
        fractions = [index / len(days) for index in range(len(days))]
    return [round(_LAST_POINT_X * fraction, 1) for fraction in fractions]


def _format_axis_value(value: Decimal) -> str:
    return f"{value:,.0f}" if abs(value) >= _WHOLE_NUMBERS_FROM else f"{value:f}"


def _one_or_both(first: str, second: str) -> list[str]:
    return [first] if first == second else [first, second]
