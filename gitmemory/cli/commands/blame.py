"""The `gitmemory blame` command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import click

from gitmemory.cli.git_arguments import GitStyleCommand, split_revision_and_file
from gitmemory.cli.listings import format_headings
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.cli.terminal import Style, cut, display_width, join, pad, paint, terminal_width, wrap
from gitmemory.cli.word_diff import without_markup
from gitmemory.core.base import clock
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.age import AgeGroup, age_group
from gitmemory.core.markdown.labels import with_label, without_labels
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.rules.support import Support, describe_evidence
from gitmemory.core.text.words import format_count, one_line

if TYPE_CHECKING:
    from gitmemory.core.history.lineage import Belief

_STYLE_BY_AGE: dict[AgeGroup, Style] = {"week": "green", "month": "cyan", "half-year": "blue", "older": "dim"}
_MAX_AUTHOR_WIDTH = 10
_MAX_ROWS_OF_TEXT = 3  # on a terminal
_MIN_TEXT_WIDTH = 30  # if less is left beside the columns, the text goes on under them


class _Table(NamedTuple):
    """What all the rows of a blame have in common."""

    width: int | None  # None for a pipe
    in_full: bool
    today: date
    date_width: int
    author_width: int
    short_names: dict[str, str]  # by author


@click.command(cls=GitStyleCommand)
@click.argument("arguments", nargs=-1, metavar="[REV] [--] [FILE]", type=click.Path())
@click.option(
    "-L",
    "line_ranges",
    multiple=True,
    metavar="A,B",
    help="Show only the entries on these lines. A,+N is N lines, and A or B may be /REGEX/.",
)
@click.option("--rev", metavar="REV", help="Show the file as of this revision, instead of the work tree.")
@click.option("--grep", metavar="TEXT", help="Show only the entries that contain this text.")
@click.option("--no-notes", is_flag=True, help="Do not look in the agent's note files for where an entry began.")
@format_option()
def blame(
    arguments: tuple[str, ...], line_ranges: tuple[str, ...], rev: str | None, grep: str | None, no_notes: bool
) -> int:
    """Show when each entry in the memory first appeared.

    Unlike `git blame`, this follows an entry when it is reworded or moved. Without FILE, it shows every memory file.

    Each row has the entry's id, the day on which it was first written, here or in the agent's notes, and who wrote it.
    A "~" means that the day rests on a guess about a rewrite. After the text, "changed" gives the day on which its
    meaning last changed, and "no source" marks a figure that needs one. "figure is in its source", "source text saved"
    and "has a check" say what evidence it has. The source itself may still be wrong.

    On a terminal, the day is green for a week, cyan for a month, blue for half a year, and then grey. A long entry is
    cut short there, unless you pick it with -L or --grep. `gitmemory show ID` gives its full text and history.
    """
    revision, file = split_revision_and_file(arguments)
    if revision and rev:
        raise UsageError("two revisions were given; give either REV or --rev")

    beliefs = open_memory().blame(file, rev=revision or rev, grep=grep, notes=not no_notes, lines=list(line_ranges))
    is_filtered = bool(grep or line_ranges)
    return print_result({"entries": beliefs}, lambda: _format_blame(beliefs, terminal_width(), in_full=is_filtered))


def _format_blame(beliefs: Sequence[Belief], width: int | None, in_full: bool = False) -> str:
    """Return the beliefs under their files and headings. For a pipe, `width` is None and each takes one line."""
    if not beliefs:
        return "No entries."

    short_names = _shorten_names({belief.author for belief in beliefs})
    table = _Table(
        width=width,
        in_full=in_full,
        today=clock.today(),
        date_width=max(len(_format_first_day(belief)) for belief in beliefs),
        author_width=max(map(display_width, short_names.values())),
        short_names=short_names,
    )

    lines: list[str] = []
    for path, beliefs_in_file in groupby(beliefs, lambda belief: belief.path):
        if lines:
            lines.append("")
        lines += _format_file(path, list(beliefs_in_file), table)

    legend = "The day is when an entry first appeared."
    if any(belief.first_seen.at_or_before for belief in beliefs):
        legend += " ≤ at or before that day."
    if any(belief.inferred for belief in beliefs):
        legend += " ~ inferred through a rewrite."
    legend = wrap(paint(f"{legend} `gitmemory show ID` gives its history.", "dim"), width)
    if width:  # a pager opens at the top
        return join([legend, "", *lines], "\n")
    return join([*lines, "", legend], "\n")


def _shorten_names(authors: Collection[str]) -> dict[str, str]:
    """Fit each name in its column. A long one becomes its first word, unless another name starts with that too."""
    first_names = {author: author.partition(" ")[0] for author in authors}
    counts = Counter(first_names.values())

    short_names = {}
    for author, first_name in first_names.items():
        is_first_name_enough = display_width(author) > _MAX_AUTHOR_WIDTH and counts[first_name] == 1
        short_names[author] = cut(first_name if is_first_name_enough else author, _MAX_AUTHOR_WIDTH)
    return short_names


def _format_file(path: str, beliefs: Sequence[Belief], table: _Table) -> list[str]:
    title = _find_title(beliefs)
    details = [format_count(len(beliefs), "entry"), *title]
    lines = [cut(join([paint(path, "bold"), paint(f" · {' · '.join(details)}", "dim")]), table.width)]

    for headings, beliefs_in_section in groupby(beliefs, lambda belief: without_labels(belief.section)):
        if subheadings := headings[len(title) :]:
            lines.append(wrap(paint(format_headings(subheadings), "bold"), table.width))
        for label, items in groupby(beliefs_in_section, lambda belief: belief.label):
            lines += _format_list(label, list(items), table)
    return lines


def _find_title(beliefs: Sequence[Belief]) -> tuple[str, ...]:
    """Return the one heading that is above all the others, so that it need not be repeated, or else ()."""
    sections = {without_labels(belief.section) for belief in beliefs} - {()}
    top_headings = {section[:1] for section in sections}
    if len(top_headings) == 1 and sections != top_headings:
        return top_headings.pop()
    return ()


def _format_list(label: str, beliefs: Sequence[Belief], table: _Table) -> list[str]:
    """Return the rows of the beliefs that share a label, or that have none."""
    if not label or table.width is None:  # a line in a pipe may be read alone, so it has its label
        return [_format_row(belief, with_label(label, belief.text), table) for belief in beliefs]

    margin = _text_margin(_format_columns(beliefs[0], table), table.width)
    label_row = wrap(" " * margin + one_line(without_markup(label)), table.width, margin)
    return [label_row, *(_format_row(belief, belief.text, table, bullet="- ") for belief in beliefs)]


def _format_row(belief: Belief, text: str, table: _Table, bullet: str = "") -> str:
    columns = join([_format_columns(belief, table), bullet])
    if table.width and not table.in_full:
        text = without_markup(text)
    line = join([columns, one_line(text)])
    facts = _format_facts(belief)
    if table.width is None:
        return join([line, *facts], "  ")

    margin = _text_margin(columns, table.width)
    rows = wrap(line, table.width, margin, max_rows=None if table.in_full else _MAX_ROWS_OF_TEXT)
    for fact in facts:
        last_row = rows.rpartition("\n")[2]
        if display_width(f"{last_row}  {fact}") <= table.width:
            rows = join([rows, fact], "  ")
        else:
            rows = join([rows, wrap(join([" " * margin, fact]), table.width, margin)], "\n")
    return rows


def _text_margin(columns: str, width: int) -> int:
    margin = display_width(columns)
    return margin if width - margin >= _MIN_TEXT_WIDTH else len("    ")


def _format_columns(belief: Belief, table: _Table) -> str:
    style = _STYLE_BY_AGE[age_group(belief.first_seen, table.today)]
    day = pad(paint(_format_first_day(belief), style), table.date_width)
    author = pad(table.short_names[belief.author], table.author_width)
    return join(["  ", paint(belief.id, "yellow"), " ", day, " ", author, "  "])


def _format_first_day(belief: Belief) -> str:
    day = belief.first_seen.day.replace("at or before ", "≤")
    return f"{day}~" if belief.inferred else day


def _format_facts(belief: Belief) -> list[str]:
    """Return the remarks that follow a belief's text. Most beliefs have none."""
    facts: list[tuple[str, Style]] = []
    if belief.first_seen.path != belief.path:
        origin = "maybe from" if belief.inferred else "from"
        facts.append((f"{origin} {belief.first_seen.path}", "dim"))
    if belief.since.commit == UNCOMMITTED:
        facts.append(("not committed", "green"))
    elif belief.since.day != belief.first_seen.day:
        facts.append((f"changed {belief.since.day}", "dim"))
    if belief.support == Support.EVIDENCED:
        facts.append((describe_evidence(marks_of(belief.text, belief.section)), "dim"))
    if belief.needs_source:
        facts.append(("no source", "yellow"))

    remarks: list[str] = [paint(f"· {fact}", style) for fact, style in facts]
    remarks += [paint(f"! {concern.message}", "red") for concern in belief.concerns]
    return remarks
