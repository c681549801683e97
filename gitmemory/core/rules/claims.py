"""Rules on what a single entry says: its length, its sources, its hedges, and why an idea was given up.

An *entry* is one list item, table row or paragraph. A *figure* is a number that states a quantity.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.summaries import is_total
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.declarations import is_declaration
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import find_unsourced_quantities, marks_of
from gitmemory.core.rules.causes import has_word_for_cause
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.caveats import find_hedge
from gitmemory.core.text.numbers.quantities import Quantity
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import strip_formatting

_NARROWEST_WRAP_WIDTH = 72  # the narrowest width at which text is commonly wrapped
_WRAP_TOLERANCE = 10  # how many columns short of the width a wrapped line may end
_MAX_FIGURES_IN_MESSAGE = 4
_TAKES_SEVERAL_LINES = "takes more than one line"

# Matches the start of "- 2026-03-02 Sales: 6".
_DATED_LIST_ITEM = regex(rf"{BULLET.pattern}\W?\d{{4}}-")


@rule(
    "error",
    Sample(
        "MEMORY.md",
        before="",
        failing=f"- 2026-03-02 {'So it goes on. ' * 45}\n",
        passing="- 2026-03-02 It is short.\n",
    ),
    Trait.QUOTES_ITS_LINE,
)
def entry_too_long(change: Change) -> Iterator[Finding]:
    """A memory entry, with its nested items, is over 600 characters.

    A long entry gets around the limit on the file's number of lines, and its facts cannot be updated or removed one at
    a time. An entry that is already too long may be edited, as long as it does not grow.
    """
    limit = change.config.entry_chars
    fix = "split it into dated entries of one fact each, or move the detail to a file and cite that."
    for file in change.files_with_role(MEMORY):
        for entry in file.changed_entries:
            text = entry.without_causes.text
            if len(text) <= limit or file.is_restored(entry):
                continue

            already_too_long = [old for old in file.earlier_versions(entry) if len(old.text) > limit]
            if any(len(strip_formatting(text)) <= len(strip_formatting(old.text)) for old in already_too_long):
                continue

            message = f"this entry has {len(text):,} characters, over the limit of {limit}"
            yield file.finding(entry, message, fix)


@rule(
    "error",
    Sample(
        "MEMORY.md",
        before="",
        failing="- 2026-03-02 Revenue $900\n",
        passing="- 2026-03-02 Revenue $900 (source: shop dashboard)\n",
    ),
    Trait.QUOTES_ITS_LINE,
)
def unsourced_number(change: Change) -> Iterator[Finding]:
    """A measured quantity in the memory, or a transaction in the ledger, names no source.

    Without a source, the agent cannot tell later whether a number was measured or guessed. If it was not measured, mark
    it with (estimate) or (plan). This rule only checks that a source is named; broken-source checks the source itself.

    A measured quantity is an amount of something that is stated as a fact. Dates, times, versions, ids, ports, status
    codes and chosen limits do not count. Only a number that is certainly a measurement is an error. It is a warning if
    the number may be a name or a setting, or if the entry mentions a file or a report that may be its source. Money and
    percentages are also checked in headings, comments and front matter.
    """
    for file in change.files_with_role(MEMORY):
        yield from _check_figures_in_entries(change, file, needs_source=lambda entry, figure: True)
        yield from _check_figures_outside_entries(file)
    for file in change.files_with_role(LEDGER):
        yield from _check_figures_in_ledger_notes(change, file)
        yield from _check_transaction_sources(file)


def _check_figures_in_entries(
    change: Change, file: FileChange, needs_source: Callable[[Entry, Quantity], bool]
) -> Iterator[Finding]:
    def find_unsourced_figures(entry: Entry) -> list[str]:
        return [figure.text for figure in entry.marks.unsourced_figures if needs_source(entry, figure)]

    for entry, new_figure_texts in file.find_new_problems(find_unsourced_figures):
        if has_word_for_cause(change, entry) and sourcing.has_source_or_estimate(entry.text):  # "(because: measured)"
            continue
        figures = [figure for figure in entry.marks.unsourced_figures if figure.text in new_figure_texts]
        yield _report_unsourced(file, entry, entry.text, figures)


def _check_figures_in_ledger_notes(change: Change, file: FileChange) -> Iterator[Finding]:
    """Check money and percentages in the text of a ledger that is neither a transaction nor a total."""
    transaction_lines = {row.entry.line for row in read_book(file.new_document).transactions}

    def needs_source(entry: Entry, figure: Quantity) -> bool:
        if not figure.is_money_or_percent or entry.shape == "row":
            return False
        return entry.line not in transaction_lines and not is_total(entry)

    return _check_figures_in_entries(change, file, needs_source)


def _check_transaction_sources(file: FileChange) -> Iterator[Finding]:
    new_lines = {entry.line for entry in file.changed_entries if not file.old_copies_of(entry)}
    for row in read_book(file.new_document).transactions:
        entry = row.entry
        if entry.line not in new_lines:
            continue
        if row.is_doubtful and entry.shape != "row":  # it may be a diary line that only mentions money
            continue
        if row.is_sourced or file.is_restored(entry):
            continue

        source_columns = [title for title in entry.columns if sourcing.SOURCE_COLUMN.search(title)]
        if source_columns:
            fix = f"fill its {source_columns[0]} cell with the order, invoice or statement."
        else:
            fix = "add (source: …) to its text, naming the order, invoice or statement."
        yield file.finding(entry, "this transaction has no source", fix)


def _check_figures_outside_entries(file: FileChange) -> Iterator[Finding]:
    """Check money and percentages in headings, comments and front matter, and in entries inside a code fence."""
    for line_number, text in _find_new_text_outside_entries(file):
        figures = [figure for figure in find_unsourced_quantities(text) if figure.is_money_or_percent]
        if figures and not sourcing.has_source_or_estimate(text) and not _was_already_outside_entries(file, text):
            yield _report_unsourced(file, line_number, text, figures)


def _find_new_text_outside_entries(file: FileChange) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each new heading, and of each new line of hidden text."""
    new_lines = dict(file.new_lines)

    for heading in file.new_document.outline.headings:
        if heading.line in new_lines and not heading.is_label:  # a line with a figure is never read as a label
            yield heading.line, new_lines[heading.line]

    for hidden in file.new_document.outline.hidden:
        last_line = hidden.line + hidden.text.count("\n")
        for line_number in range(hidden.line, last_line + 1):
            line = new_lines.get(line_number)
            if line is None:
                continue
            if hidden.kind == "fence" and not _DATED_LIST_ITEM.match(line):
                continue  # ordinary code

            if "\n" in hidden.text or is_declaration(line):
                yield line_number, line
            else:
                yield line_number, hidden.text  # a short comment may share its line with an entry


def _was_already_outside_entries(file: FileChange, text: str) -> bool:
    """Return whether a heading or the hidden text of the old file already contained `text`."""
    old_texts = []
    for document in file.old_documents:
        old_texts += [hidden.text for hidden in document.outline.hidden]
        old_texts += [heading.section[-1] for heading in document.outline.headings]

    words = strip_formatting(text.strip("# "))
    return any(words in strip_formatting(old_text) for old_text in old_texts)


def _report_unsourced(file: FileChange, where: Entry | int, text: str, figures: list[Quantity]) -> Finding:
    """Return one finding for all the figures, since one source fixes them all.

    If some of the figures are certainly measurements, the finding names only those.
    """
    measurements = [figure for figure in figures if figure.is_sure]
    figure_texts = list(dict.fromkeys(figure.text for figure in measurements or figures))
    quoted = ", ".join(f'"{figure_text}"' for figure_text in figure_texts[:_MAX_FIGURES_IN_MESSAGE])
    is_plural = len(figure_texts) > 1

    if measurements:
        verb = "have" if is_plural else "has"
        message = f"{quoted} {verb} no source"
        fix = "add (source: where you read it). If you did not check it, write (estimate)."
    else:
        noun = "measurements" if is_plural else "a measurement"
        message = f"{quoted} may be {noun}, with no clear source"
        fix = "for a measurement, add (source: where you read it) or (estimate). A name or a setting needs nothing."

    for source in marks_of(text).labelled_sources:
        if source and not sourcing.is_meaningful(source):
            message += f': "{source}" names nothing that can be checked'
            break

    return file.finding(where, message, fix, point_at=figure_texts[0], is_minor=not measurements)


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before="",
        failing="- 2026-03-02 No sales yet, I think\n",
        passing="- 2026-03-02 No sales yet (checked the shop API)\n",
    ),
    Trait.QUOTES_ITS_LINE,
)
def vague_claim(change: Change) -> Iterator[Finding]:
    """A fact is hedged with words such as "I think", and has no source.

    Such words are the first thing that a summary drops, and after that the guess looks like a fact.
    """
    fix = "check it and add (source: where you read it), or mark it (unverified)."
    for file in change.files_with_role(MEMORY):
        for entry, hedges in file.find_new_problems(_find_unsourced_hedge):
            hedge = hedges[0]
            yield file.finding(entry, f'"{hedge}" hedges a claim that has no source', fix, point_at=hedge)


def _find_unsourced_hedge(entry: Entry) -> list[str]:
    """Return a list with the hedging words of an unsourced fact, or an empty list."""
    match = find_hedge(entry.without_causes.text)
    if not match:
        return []
    marks = entry.marks
    if marks.kind == "decision" or marks.is_retraction or marks.is_sourced:
        return []
    return [match[0]]


@rule(
    "error",
    Sample(
        "MEMORY.md",
        before="",
        failing="- 2026-03-02 Killed: paid ads\n",
        passing="- 2026-03-02 Killed: paid ads, because no one bought\n",
    ),
    Trait.QUOTES_ITS_LINE,
)
def post_mortem(change: Change) -> Iterator[Finding]:
    """An entry that kills an idea gives no reason, or takes more than one line.

    A "Killed:" entry records an idea that was given up, so that the agent does not try it again. Only the reason can
    show later whether that decision still applies. These entries are never compacted, so they must stay short. A long
    line that is only wrapped counts as one line.
    """
    fix = f'write one line: "{change.today} Killed: the idea, because the reason".'
    for file in change.files_with_role(MEMORY):
        problem_by_entry = {}
        for entry, (problem,) in file.find_new_problems(_check_killed_idea):
            if problem == _TAKES_SEVERAL_LINES or not has_word_for_cause(change, entry):  # the word is its reason
                problem_by_entry[entry] = problem

        # The text of an entry has its wrapped lines joined, so look for a deliberate line break in the file itself.
        for entry in file.changed_entries:
            if entry in problem_by_entry or not entry.marks.is_killed or file.earlier_versions(entry):
                continue
            lines = file.new_document.lines_of(entry)
            unmarked_lines = without_causes("\n".join(lines)).split("\n")  # a mark may have a line to itself
            has_line_break = _has_deliberate_line_break(lines) and _has_deliberate_line_break(unmarked_lines)
            if has_line_break and not file.is_restored(entry):
                problem_by_entry[entry] = _TAKES_SEVERAL_LINES

        for entry, problem in problem_by_entry.items():
            yield file.finding(entry, f"this post-mortem (a Killed: entry) {problem}", fix)


def _check_killed_idea(entry: Entry) -> list[str]:
    """Return a list with the problem of a "Killed:" entry, or an empty list."""
    if not entry.marks.is_killed:
        return []
    if "\n" in entry.text:
        return [_TAKES_SEVERAL_LINES]
    if not entry.marks.post_mortem.reason:
        return ["gives no reason"]
    return []


def _has_deliberate_line_break(lines: list[str]) -> bool:
    """Return whether there is a blank line, or a line whose first word would easily have fitted on the line above."""
    for line, next_line in pairwise(lines):
        if not next_line.strip():
            return True

        wrap_width = max(map(len, lines))
        if line.rstrip()[-1:] in ".!?:":  # after a full sentence, even the longest line may have been ended on purpose
            wrap_width = max(wrap_width, _NARROWEST_WRAP_WIDTH)

        next_word = next_line.split()[0]
        if len(line) + len(next_word) < wrap_width - _WRAP_TOLERANCE:
            return True
    return False
