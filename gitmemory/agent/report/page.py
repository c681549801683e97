"""Gather the data for the owner's HTML report, and render `page.html` with it."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gitmemory.agent.alerts import ShownIn, find_alerts
from gitmemory.agent.alerts.situation import Situation, check_recent_commits, load_situation
from gitmemory.agent.ledger.spending import format_money
from gitmemory.agent.memory.verify.doubts import find_doubts, without_repeated_doubts
from gitmemory.agent.report.charts import balance_charts, describe_uncounted_lines, size_charts
from gitmemory.agent.report.filters import plain_text, prose, utc
from gitmemory.agent.report.memory_view import AGE_LEGEND, view_files
from gitmemory.agent.report.runs import list_runs
from gitmemory.agent.report.timeline import build_timeline
from gitmemory.agent.status.facts import INIT_HINT, list_facts
from gitmemory.agent.status.summary import NOTHING_COULD_BE_READ, Status, build_status
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.base.model import Finding
from gitmemory.core.beliefs.diff import Diff, diff
from gitmemory.core.beliefs.last_change import find_last_change
from gitmemory.core.beliefs.live import LiveBelief, live_beliefs
from gitmemory.core.beliefs.net_changes import Changed
from gitmemory.core.beliefs.queries import blame, parse_time
from gitmemory.core.check.audit import apply_excuse
from gitmemory.core.check.verdicts import Excuse, Verdict, find_unfixed_findings
from gitmemory.core.history.lineage import Belief
from gitmemory.core.rules import has_trait
from gitmemory.core.rules.rule import Trait
from gitmemory.core.rules.support import SUPPORT_DESCRIPTIONS, Support
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import format_count

_MAX_AUDITED_COMMITS = 100
_SETTLED = (Excuse.WAIVED, Excuse.FIXED, Excuse.PURGED)
_TEMPLATE_FOLDER = Path(__file__).parent


class AuditRow(NamedTuple):
    """A rule violation in a past commit, and what has become of it."""

    finding: Finding
    state: str  # "open", "fixed" or "waived"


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

    script = _read_script("age.js")
    details = {}
    if NOTHING_COULD_BE_READ not in summary.doubts:
        script += _read_script("timeline.js")
        details = _gather_details(get_situation(), summary)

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
        **details,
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


def _gather_details(situation: Situation, summary: Status) -> dict[str, object]:
    """Return the template variables for everything below the "What needs me?" section."""
    store = situation.store
    verdicts = check_recent_commits(store, _MAX_AUDITED_COMMITS)
    beliefs = live_beliefs(store)
    blamed_beliefs, why_no_memory = _blame_memory(store)
    changes = diff(store, None, summary.since)
    change_groups = _group_changes(changes)
    ledger = summary.ledger
    return {
        "memory_files": view_files(store, blamed_beliefs),
        "why_no_memory": why_no_memory,
        "age_legend": AGE_LEGEND,
        "changes": changes,
        "change_groups": change_groups,
        "last_change_day": find_last_change(store, path=None, with_notes=False) if changes.is_empty else None,
        "timeline": build_timeline(store, blamed_beliefs, change_groups),
        "facts": list(list_facts(summary, format_time=utc)),
        "init_hint": INIT_HINT,
        "alerts": find_alerts(situation, ShownIn.REPORT),
        "doubts": without_repeated_doubts(find_doubts(store, beliefs, failures={})),
        "support_groups": _group_by_support(beliefs, blamed_beliefs),
        "size_charts": size_charts(store),
        "balance_charts": balance_charts(store, ledger) if ledger else [],
        "ledger_warnings": describe_uncounted_lines(ledger) if ledger else [],
        "runs": list_runs(store),
        "audited_commit_count": len(verdicts),
        "audit_rows": _make_audit_rows(store, verdicts),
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


def _make_audit_rows(store: Store, verdicts: Sequence[Verdict]) -> list[AuditRow]:
    """Return the findings of the audited commits: the open ones first, and errors before warnings."""
    rows = []
    for verdict in verdicts:
        rows += _audit_rows_for_commit(store, verdict)
    return sorted(rows, key=lambda row: (row.state != "open", row.finding.level != "error"))


def _audit_rows_for_commit(store: Store, verdict: Verdict) -> list[AuditRow]:
    """Work out which of a commit's findings have been fixed. Unlike `audit`, this does so for warnings too."""
    to_recheck = [finding for finding in verdict.findings if verdict.excuses.get(finding) not in _SETTLED]
    # Line numbers are ignored, because an entry may have moved since the commit.
    unfixed = {
        replace(finding, line=0) for finding in find_unfixed_findings(store, verdict.commit, to_recheck, store.head)
    }

    rows = []
    for finding in verdict.findings:
        if verdict.excuses.get(finding) is Excuse.WAIVED:
            state = "waived"
        elif has_trait(finding, Trait.PERMANENT) or replace(finding, line=0) in unfixed:
            state = "open"
        else:
            state = "fixed"
        rows.append(AuditRow(apply_excuse(finding, verdict), state))
    return rows
