"""The report's view of the memory: the beliefs that `blame` lists, laid out under their headings as in the files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from gitmemory.agent.report.filters import moment_in_utc
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.age import AgeGroup, age_group
from gitmemory.core.formats.data import DATA
from gitmemory.core.history.lineage import Belief
from gitmemory.core.markdown.blocks import BULLET, split_cells
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact

AGE_LEGEND: dict[AgeGroup, str] = {
    "week": "past week",
    "month": "past month",
    "half-year": "past six months",
    "older": "older",
}
_UNFOLDED_BELIEFS = 25


class BeliefRow(NamedTuple):
    belief: Belief
    markdown: str
    cells: list[tuple[str, str]]  # for a table row, the title and the text of each cell
    age_group: AgeGroup
    first_day: str
    changed_day: str  # when its meaning last changed, or "" if it has not
    author: str


class ViewRow(NamedTuple):
    """A belief, or a part of the file between the beliefs."""

    line: int
    kind: str  # "belief", "heading", "label" or "code"
    text: str = ""
    depth: int = 0  # how many headings and labels it is under
    belief_row: BeliefRow | None = None


class FileView(NamedTuple):
    path: str
    belief_count: int
    first_rows: list[ViewRow]
    other_rows: list[ViewRow]  # the page folds these away
    age_counts: Counter[AgeGroup]


def view_files(store: Store, beliefs: Sequence[Belief]) -> list[FileView]:
    """Return a view of each file that these beliefs are in."""
    views = []
    for path, group in groupby(beliefs, lambda belief: belief.path):
        role = store.layout.role_for_parsing(path)
        if role is DATA:
            rows = list(_lay_out_data(group, store.today))
        else:
            rows = _lay_out_markdown(group, store.read(path, role), store.today)
        age_counts = Counter(row.belief_row.age_group for row in rows if row.belief_row)
        fold = _find_fold(rows)
        views.append(FileView(path, age_counts.total(), rows[:fold], rows[fold:], age_counts))
    return views


def _find_fold(rows: Sequence[ViewRow]) -> int:
    """Return how many rows to show at first. The last of them is a belief, and only a long remainder is folded."""
    belief_indexes = [index for index, row in enumerate(rows) if row.belief_row]
    if len(belief_indexes) <= 2 * _UNFOLDED_BELIEFS:
        return len(rows)
    return belief_indexes[_UNFOLDED_BELIEFS - 1] + 1


def _lay_out_data(beliefs: Iterable[Belief], today: date) -> Iterator[ViewRow]:
    """Yield the rows for a JSON or YAML file, in which the keys above a value serve as its heading."""
    section: tuple[str, ...] = ()
    for belief in beliefs:
        if belief.section != section:
            section = belief.section
            yield ViewRow(belief.line, "heading", " › ".join(section) or "(top level)", depth=1)
        yield ViewRow(belief.line, "belief", belief_row=_make_belief_row(belief, today))


def _lay_out_markdown(beliefs: Iterable[Belief], document: Document, today: date) -> list[ViewRow]:
    entry_by_line = {entry.line: entry for entry in document.entries}
    rows = list(_find_headings_and_code(document))
    for belief in beliefs:
        entry = entry_by_line[belief.line]
        belief_row = _make_belief_row(belief, today)
        belief_row = belief_row._replace(markdown=_read_markdown(document, entry), cells=_pair_cells_with_titles(entry))
        rows.append(ViewRow(belief.line, "belief", belief_row=belief_row))
    return sorted(rows, key=lambda row: row.line)


def _find_headings_and_code(document: Document) -> Iterator[ViewRow]:
    """Yield the headings, the labels, and the code blocks that are not part of an entry."""
    for heading in document.outline.headings:
        kind = "label" if heading.is_label else "heading"
        yield ViewRow(heading.line, kind, str(heading.section[-1]), depth=len(heading.section) - 1)

    entry_lines = {line for entry in document.entries for line in range(entry.line, entry.end_line + 1)}
    for part in document.outline.hidden:
        if part.kind == "fence" and part.is_closed and part.line not in entry_lines:
            yield ViewRow(part.line, "code", part.text)


def _make_belief_row(belief: Belief, today: date) -> BeliefRow:
    first_seen = moment_in_utc(belief.first_seen)
    since = moment_in_utc(belief.since)
    return BeliefRow(
        belief=belief,
        markdown=belief.text,
        cells=[],
        age_group=age_group(belief.first_seen, today),
        first_day=first_seen.day,
        changed_day=since.day if since.day != first_seen.day else "",
        author="not committed yet" if first_seen.commit == UNCOMMITTED else belief.author,
    )


def _read_markdown(document: Document, entry: Entry) -> str:
    """Return an entry's text or, if it may have lost nested lists or code blocks, its lines in the file."""
    has_structure = "\n" in entry.text or "`" in entry.text
    if entry.shape != "item" or entry.line == entry.end_line or not has_structure:
        return entry.text

    first_line, *other_lines = document.lines_of(entry)
    bullet = BULLET.match(first_line)
    return "\n".join([first_line[bullet.end() :] if bullet else first_line, *other_lines])


def _pair_cells_with_titles(entry: Entry) -> list[tuple[str, str]]:
    if not entry.columns:
        return []
    cells = split_cells(redact(entry.text))
    if len(cells) != len(entry.columns):
        return []
    return [(title, cell) for title, cell in zip(entry.columns, cells, strict=True) if cell]
