"""Format the result of `gitmemory check`: first what to act on, then what was read, and last the counts."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from gitmemory.agent.status.readings import IN_CODE_FENCE, Reading
from gitmemory.api.findings_text import format_counts, format_location, format_similar_entries
from gitmemory.api.results import CheckFindings
from gitmemory.cli.terminal import Style, cut, join, paint, terminal_width, wrap
from gitmemory.core.base.model import Finding
from gitmemory.core.check.all_entries import is_repeated_secret
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.unread import UnreadRow
from gitmemory.core.text.secrets.scan import REDACTED
from gitmemory.core.text.words import format_count, format_paths, one_line, shorten

_MAX_WARNINGS_PER_RULE = 4
_MAX_UNREAD_LINES_PER_REASON = 3
_MAX_EXCERPT_CHARS = 70
_MAX_PATHS_IN_LINE = 3
_MAX_OTHER_PLACES = 8
_WRAP_INDENT = 4

_STYLE_BY_LEVEL: dict[str, Style] = {"error": "red", "warning": "yellow"}
_NO_DAMAGE = "No secret, garbled text or other damage was found."
_VERIFY_HINT = "`gitmemory verify` finds dead pointers and stale entries."
_NO_CHANGE = "Nothing has changed since the last commit."
_MASKED = f"{REDACTED} masks a value on this screen only. The file still has it."

# What follows a count such as "3 entries". A convention that is not here is summarised by its first finding.
_PHRASE_BY_CONVENTION = {
    "undated-entry": "with no date",
    "bad-date": "with an unclear date",
    "entry-order": "out of date order",
    "unsourced-number": "with a figure but no source",
    "entry-too-long": "over the length limit",
    "vague-claim": "with a vague claim",
    "duplicate-entry": "in more than one place",
    "wrong-weekday": "with the wrong weekday for the date",
}


class CheckRequest(NamedTuple):
    """What the user asked `check` for."""

    everything: bool
    staged: bool
    names_files: bool  # then no finding is left out or summarised


def format_check(result: CheckFindings, request: CheckRequest) -> str:
    """Return the whole text: the findings, and then the summary."""
    is_complete = request.names_files or not request.everything
    finding_lines = _format_findings(select_findings_in_full(result, request), is_complete)
    return _join_paragraphs([finding_lines, [format_summary(result, request)]])


def select_findings_in_full(result: CheckFindings, request: CheckRequest) -> list[Finding]:
    """Return the findings that are shown one by one. The others take one line for each rule."""
    return [finding for finding in result if request.names_files or not _is_optional(finding, result)]


def format_summary(result: CheckFindings, request: CheckRequest) -> str:
    """Return the text that follows the findings."""
    if request.everything:
        return _join_paragraphs(_summarize_all_entries(result, request))
    return _join_paragraphs(_summarize_changes(result, request))


def _summarize_changes(result: CheckFindings, request: CheckRequest) -> list[list[str]]:
    paragraphs = [format_similar_entries(result.near)]
    if result.standing:
        heading = "Nothing has changed since the last commit, but the committed files have problems:"
        paragraphs.append([_fit(heading), *_format_findings(result.standing, is_complete=request.names_files)])
    if result.repairs:
        heading = "The brief asks you to repair these problems from earlier commits. They do not block a commit."
        advice = "`gitmemory check --fix --all` dates and orders such entries."
        paragraphs.append([_fit(heading), *_format_findings(result.repairs, is_complete=True), advice])

    closing_lines = [*_describe_fixes(result), *_describe_missing_memory(result), *_conclude_changes(result, request)]
    paragraphs.append([_fit(line) for line in closing_lines])
    return paragraphs


def _conclude_changes(result: CheckFindings, request: CheckRequest) -> list[str]:
    if result.missing_memory and not result and not result.standing:
        return []
    if not result.is_unchanged:
        return [f"{format_counts(result).capitalize()} in your changes."]
    if request.staged:
        return ["No change to the memory is staged. `gitmemory check --all` checks every entry."]

    hint = "`gitmemory check --all` also checks dates, sources, order and size."
    if result.standing:
        total = f"{format_count(len(result.standing), 'problem')} in all. Old problems do not block a commit."
        return [total, hint, _VERIFY_HINT]
    if result.repairs:
        return [_NO_CHANGE]
    return [_NO_CHANGE, _NO_DAMAGE, hint, _VERIFY_HINT]


def _summarize_all_entries(result: CheckFindings, request: CheckRequest) -> list[list[str]]:
    in_full = select_findings_in_full(result, request)
    optional = [] if request.names_files else [finding for finding in result if _is_optional(finding, result)]

    opening_lines = _describe_missing_memory(result)
    if optional and not in_full and not result.missing_memory:
        opening_lines.append(_NO_DAMAGE)

    closing_lines = [*_describe_readings(result.files, request.names_files), *_describe_fixes(result)]
    if not request.names_files and not result.missing_memory:
        closing_lines.append(_fit(_VERIFY_HINT))
    if in_full:
        closing_lines.append(_conclude_all_entries(in_full, has_conventions=bool(optional)))
    elif not optional and not result.missing_memory:
        closing_lines.append("No findings.")
    return [[_fit(line) for line in opening_lines], _summarize_conventions(optional), closing_lines]


def _conclude_all_entries(findings: Sequence[Finding], has_conventions: bool) -> str:
    counts = format_counts(findings).capitalize()
    return f"{counts}, apart from the conventions." if has_conventions else f"{counts}."


def _is_optional(finding: Finding, result: CheckFindings) -> bool:
    return finding.path in result.conventions.get(finding.rule, ())


def _format_findings(findings: Sequence[Finding], is_complete: bool) -> list[str]:
    """Format each finding. Unless `is_complete`, group them by rule, and show only a rule's first few warnings."""
    if is_complete:
        return _format_in_full([[finding] for finding in findings])

    lines = []
    for group in _group_by_rule(findings):
        problems = _group_by_problem(group)
        errors = [problem for problem in problems if problem[0].level == "error"]
        warnings = [problem for problem in problems if problem[0].level != "error"]
        lines += _format_in_full(errors + warnings[:_MAX_WARNINGS_PER_RULE])
        if omitted := [finding for problem in warnings[_MAX_WARNINGS_PER_RULE:] for finding in problem]:
            paths = format_paths({finding.path for finding in omitted}, most=_MAX_PATHS_IN_LINE)
            lines.append(_fit(f"  and {len(omitted)} more in {paths}; `gitmemory check --all FILE` lists them"))
    return lines


def _group_by_problem(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group one rule's findings that are the same problem in several places, such as one secret that was copied."""
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        if is_repeated_secret(finding):
            key: Hashable = finding.related[0]
        elif finding.rule == "secret" and finding.place not in groups:
            key = finding.place
        elif not finding.excerpt:
            key = (finding.level, finding.message, finding.help)
        else:
            key = finding
        groups[key].append(finding)
    return list(groups.values())


def _format_in_full(problems: Sequence[Sequence[Finding]]) -> list[str]:
    """Format each problem's first finding, and list its other places. Consecutive problems with one fix share it."""
    lines = []
    for (finding, *repeats), following in zip(problems, [*problems[1:], None], strict=False):
        label = paint(f"{finding.level}[{finding.rule}]", _STYLE_BY_LEVEL[finding.level])
        lines.append(_fit(join([paint(format_location(finding), "bold"), label, f" {finding.message}"])))
        if finding.excerpt:
            lines.append(_fit(f"    {finding.excerpt}"))
        if repeats:
            lines.append(_fit(f"    also in {_format_places(repeats)}"))
        if not following or following[0].help != finding.help:
            if finding.rule == "secret":
                lines.append(_fit(paint(f"  note: {_MASKED}", "dim")))
            lines.append(_fit(paint(f"  help: {finding.help}", "dim")))
    return lines


def _format_places(findings: Sequence[Finding]) -> str:
    places = [f"{finding.path}:{finding.line}" if finding.excerpt else finding.path for finding in findings]
    text = ", ".join(places[:_MAX_OTHER_PLACES])
    if len(places) > _MAX_OTHER_PLACES:
        text += f" and {len(places) - _MAX_OTHER_PLACES} more, which --format json lists"
    return text


def _summarize_conventions(findings: Sequence[Finding]) -> list[str]:
    """Return a heading, one line for each convention that the findings are about, and how to see more."""
    if not findings:
        return []

    groups = _group_by_rule(findings)
    name_width = max(len(group[0].rule) for group in groups)
    lines = ["Minor points, and gitmemory's conventions, which are optional:"]
    for group in groups:
        name = f"  {group[0].rule:{name_width}}  "
        lines.append(wrap(name + one_line(_describe_convention(group)), terminal_width(), indent=len(name)))
    example_path = shlex.quote(groups[0][0].path)
    lines.append(_fit(f"To list them, name a file: `gitmemory check --all {example_path}`"))
    return lines


def _describe_convention(findings: Sequence[Finding]) -> str:
    """Return a phrase such as "12 entries with no date, in MEMORY.md"."""
    first, *others = findings
    paths = {finding.path for finding in findings}
    if first.rule == "size-cap":
        return f"longer than gitmemory suggests for a file read in every run: {format_paths(paths, _MAX_PATHS_IN_LINE)}"

    phrase = _PHRASE_BY_CONVENTION.get(first.rule)
    if not phrase:
        location = "" if first.path in first.message else f"{first.path}:{first.line}: "
        more = f" (and {len(others)} more)" if others else ""
        return f"{location}{first.message}{more}"

    places = {place for finding in findings for place in (finding.place, *finding.related)}
    files = first.path if len(paths) == 1 else format_count(len(paths), "file")
    return f"{format_count(len(places), 'entry')} {phrase}, in {files}"


def _group_by_rule(findings: Sequence[Finding]) -> list[list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.rule].append(finding)
    return list(groups.values())


def _describe_readings(readings: Sequence[Reading], lists_code_blocks: bool) -> list[str]:
    """Return lines that say how each file was parsed. Several charter files share one line."""
    charter_paths = [reading.path for reading in readings if reading.role == CHARTER.name]
    lines = []
    if len(charter_paths) > 1:
        lines.append(f"Read {len(charter_paths)} files as charter: {format_paths(charter_paths, _MAX_PATHS_IN_LINE)}")
        readings = [reading for reading in readings if reading.role != CHARTER.name]

    for reading in readings:
        line = f"Read {reading.path} as {reading.role}: {reading.summary}"
        rows = [row for row in reading.unread if lists_code_blocks or row.problem != IN_CODE_FENCE]
        if block_count := len(reading.unread) - len(rows):
            line += f"; {format_count(block_count, 'code fence')} not read as entries"
        lines += [one_line(line), *_describe_unread_lines(rows)]
    return [_fit(paint(line, "dim")) for line in lines]


def _describe_unread_lines(unread: Sequence[UnreadRow]) -> list[str]:
    """Return a line for each line of a file that was skipped. Many that were skipped for one reason share a line."""
    rows_by_problem = defaultdict(list)
    for row in unread:
        rows_by_problem[row.problem].append(row)

    lines = []
    for problem, rows in rows_by_problem.items():
        if len(rows) > _MAX_UNREAD_LINES_PER_REASON:
            lines.append(f"  line {rows[0].line} and {len(rows) - 1} more, which --format json lists: {problem}")
            continue
        for row in rows:
            line = f"  line {row.line}: {problem}: {shorten(row.text, _MAX_EXCERPT_CHARS)}"
            lines.append(cut(line, terminal_width()))
    return lines


def _describe_fixes(result: CheckFindings) -> list[str]:
    return [f"Fixed {fixed.path}: {fixed.dated} dated, {fixed.moved} moved." for fixed in result.fixed]


def _describe_missing_memory(result: CheckFindings) -> list[str]:
    return [f"No memory was checked: {result.missing_memory}."] if result.missing_memory else []


def _fit(line: str) -> str:
    return wrap(line, terminal_width(), indent=_WRAP_INDENT)


def _join_paragraphs(paragraphs: Sequence[Sequence[str]]) -> str:
    texts = [join(lines, "\n") for lines in paragraphs]
    return join([text for text in texts if text], "\n\n")
