"""Gather the data for the owner's HTML report, and render `page.html` with it."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Sequence
from datetime import time
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gitmemory.agent.alerts import ShownIn, find_alerts
from gitmemory.agent.alerts.situation import Situation, check_recent_commits, load_situation
from gitmemory.agent.ledger.spending import format_money
from gitmemory.agent.memory.verify.doubts import describe_read_errors, find_doubts, without_repeated_doubts
from gitmemory.agent.report.charts import balance_charts, describe_uncounted_lines, size_charts
from gitmemory.agent.report.filters import plain_text, prose, utc
from gitmemory.agent.report.memory_view import AGE_LEGEND, view_files
from gitmemory.agent.report.runs import list_runs
from gitmemory.agent.report.timeline import build_timeline
from gitmemory.agent.status.facts import INIT_HINT, list_facts
from gitmemory.agent.status.summary import NOTHING_COULD_BE_READ, Status, build_status
from gitmemory.core.base.errors import GitMemoryError, MissingObjectError
from gitmemory.core.base.model import Finding
from gitmemory.core.beliefs.bounds import parse_time
from gitmemory.core.beliefs.diff import Diff, diff
from gitmemory.core.beliefs.last_change import find_last_change
from gitmemory.core.beliefs.live import LiveBelief, live_beliefs
from gitmemory.core.beliefs.net_changes import Changed
from gitmemory.core.beliefs.queries import blame
from gitmemory.core.check.audit import apply_excuse
from gitmemory.core.check.verdicts import Excuse, Verdict
from gitmemory.core.history.lineage import Belief
from gitmemory.core.rules.support import SUPPORT_DESCRIPTIONS, Support
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import format_count, format_paths

_MAX_AUDITED_COMMITS = 100
_STATE_BY_EXCUSE: dict[Excuse | None, str] = {Excuse.WAIVED: "waived", Excuse.FIXED: "fixed"}
_TEMPLATE_FOLDER = Path(__file__).parent

_Part = TypeVar("_Part")


class AuditRow(NamedTuple):
    """A finding in a past commit, as `audit` reports it."""

    finding: Finding
    state: str  # "fixed" or "waived" if `audit` says so, and otherwise ""


class SupportGroup(NamedTuple):
    """The memory entries that are supported equally well by their sources."""

    level: str  # such as "evidenced" or "estimate"
    explanation: str
    beliefs: list[LiveBelief]


def report(store: Store, since: str) -> str:
    """Return the HTML page. If the repository cannot be read in full, it only lists what the owner must attend to."""
    start = parse_time(store.now, since, time.min)
    get_situation = cache(lambda: load_situation(store))  # so that the status and the details read the repository once
    summary = build_status(".", get_situation, start)

    omissions: list[str] = []
    details = None
    if NOTHING_COULD_BE_READ not in summary.doubts:
        details = _read_part(
            "The rest of the page", lambda: _gather_details(get_situation(), summary, omissions), omissions
        )

    script = _read_script("age.js")
    if details:
        script += _read_script("timeline.js")

    # The page's Content-Security-Policy allows only the script with this hash.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _make_environment().get_template("page.html")
    return template.render(
        name=store.root.folder or store.repository.top.name,
        now=store.now,
        start=start,
        commit=store.head.commit or "",
        status=summary,
        has_details=bool(details),
        script=script,
        script_hash=Markup(script_hash),
        omissions=omissions,
        **(details or {}),
    )


def _read_script(name: str) -> str:
    return (_TEMPLATE_FOLDER / name).read_text(encoding="utf-8")


def _make_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATE_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_mask_plain_strings,
    )
    environment.filters |= {
        "plain_text": plain_text,
        "prose": prose,
        "utc": utc,
        "money": format_money,
        "count_of": format_count,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


def _mask_plain_strings(value: object) -> object:
    """Mask secrets in every string that the template prints. `Markup`, a subclass of str, is already safe."""
    return make_printable(value) if type(value) is str else value


def _read_part(name: str, read: Callable[[], _Part], omissions: list[str]) -> _Part | None:
    """Return the data for a part of the page. If git lacks an object that it needs, note that and return None."""
    try:
        return read()
    except MissingObjectError as error:
        omissions.append(f"{name} is left out: {error}.")
        return None


def _gather_details(situation: Situation, summary: Status, omissions: list[str]) -> dict[str, object]:
    """Return the template variables for everything below "What needs me?". Add what cannot be read to `omissions`."""
    store = situation.store
    missing_objects: list[MissingObjectError] = []
    verdicts = check_recent_commits(store, _MAX_AUDITED_COMMITS, on_missing_file=missing_objects.append)
    if missing_objects:
        paths = format_paths({error.path for error in missing_objects})
        omissions.append(
            f"The audit leaves out {format_count(len(missing_objects), 'commit')}: git cannot read {paths}."
        )

    beliefs = live_beliefs(store)
    read_errors: list[str] = []
    doubts = find_doubts(store, beliefs, failures={}, read_errors=read_errors)
    if read_errors:
        omissions.append(describe_read_errors(read_errors))

    blamed_beliefs, why_no_memory = _blame_memory(store)
    changes = _read_part("The list of changes", lambda: diff(store, None, summary.since), omissions)
    change_groups = _group_changes(changes) if changes else {}
    last_change_day = None
    if changes and changes.is_empty:
        last_change_day = find_last_change(store, path=None, with_notes=False)

    ledger = summary.ledger
    return {
        "memory_files": view_files(store, blamed_beliefs),
        "why_no_memory": why_no_memory,
        "age_legend": AGE_LEGEND,
        "changes": changes,
        "change_groups": change_groups,
        "last_change_day": last_change_day,
        "timeline": build_timeline(store, blamed_beliefs, change_groups),
        "facts": list(list_facts(summary, format_time=utc)),
        "init_hint": INIT_HINT,
        "alerts": _read_part('"Good to know"', lambda: find_alerts(situation, ShownIn.REPORT), omissions),
        "doubts": without_repeated_doubts(doubts),
        "support_groups": _group_by_support(beliefs, blamed_beliefs),
        "size_charts": _read_part("The history of the files' sizes", lambda: size_charts(store), omissions),
        "balance_charts": balance_charts(store, ledger) if ledger else [],
        "ledger_warnings": describe_uncounted_lines(ledger) if ledger else [],
        "runs": list_runs(store),
        "audited_commit_count": len(verdicts),
        "audit_rows": _make_audit_rows(verdicts),
        "backstop_commits": [verdict.commit.id for verdict in verdicts if verdict.is_backstop],
    }


def _blame_memory(store: Store) -> tuple[list[Belief], str]:
    """Return the beliefs that `blame` lists and, if it fails, its message."""
    try:
        return blame(store, path=None, revision=None, grep=None, with_notes=True), ""
    except GitMemoryError as error:
        return [], str(error)


def _group_changes(changes: Diff) -> dict[str, list[Changed]]:
    """Return the groups that are not empty. Removals come first, since the owner may want to undo them."""
    groups = {"removed": changes.removed, "revised": changes.revised, "added": changes.added, "moved": changes.moved}
    return {kind: group for kind, group in groups.items() if group}


def _group_by_support(beliefs: Sequence[LiveBelief], blamed_beliefs: Sequence[Belief]) -> list[SupportGroup]:
    """Group the entries by how well they are supported, best first.

    Killed ideas, entries that neither have nor need a source, and empty groups are left out.
    """
    relevant_ids = {belief.id for belief in blamed_beliefs if belief.needs_source or belief.support != Support.NONE}
    claims = [belief for belief in beliefs if belief.id in relevant_ids and not belief.entry.marks.is_killed]
    groups = []
    for level, explanation in SUPPORT_DESCRIPTIONS.items():
        members = [belief for belief in claims if belief.support == level]
        if members:
            groups.append(SupportGroup(str(level), explanation, members))
    return groups


def _make_audit_rows(verdicts: Sequence[Verdict]) -> list[AuditRow]:
    """Return the findings of the audited commits: errors first, and those that were fixed or waived last."""
    rows = []
    for verdict in verdicts:
        for finding in verdict.findings:
            state = _STATE_BY_EXCUSE.get(verdict.excuses.get(finding), "")
            rows.append(AuditRow(apply_excuse(finding, verdict), state))
    return sorted(rows, key=lambda row: (bool(row.state), row.finding.level != "error"))
