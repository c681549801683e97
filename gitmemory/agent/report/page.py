"""Gathering what the owner asks in the morning, and filling the page with it."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import time
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gitmemory.agent.alerts import ShownIn, alerts
from gitmemory.agent.alerts.situation import Situation, recent_verdicts, situation_of
from gitmemory.agent.ledger.budget import in_words
from gitmemory.agent.ledger.spending import sum_in_words
from gitmemory.agent.memory.verify.doubts import doubts, told_once
from gitmemory.agent.report.charts import balance_charts, size_charts
from gitmemory.agent.report.filters import prose, shown, utc
from gitmemory.agent.report.runs import run_rows
from gitmemory.agent.report.timeline import timeline
from gitmemory.agent.status.summary import UNREAD, Status, status
from gitmemory.core.base.model import Finding
from gitmemory.core.beliefs.diff import diff
from gitmemory.core.beliefs.live import LiveBelief, live_beliefs
from gitmemory.core.beliefs.queries import instant
from gitmemory.core.check.verdicts import Excuse, Verdict, still_open
from gitmemory.core.rules import has_trait
from gitmemory.core.rules.rule import Trait
from gitmemory.core.rules.support import SUPPORT_IN_WORDS
from gitmemory.core.store.store import Store
from gitmemory.core.text.durations import ago
from gitmemory.core.text.secrets.masking import printable

_AUDITED_COMMITS = 100
_FOLDER = Path(__file__).parent


class Audited(NamedTuple):
    finding: Finding
    state: str  # open, mended or waived


def report(store: Store, since: str) -> str:
    """A repository that can be read only in part still gets a page, with its needs."""
    start = instant(store.now, since, time.min)
    get_situation = cache(lambda: situation_of(store))  # the needs and the news share what was read
    summary = status(".", get_situation, start)
    script = "" if UNREAD in summary.doubts else (_FOLDER / "timeline.js").read_text(encoding="utf-8")
    environment = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.finalize = lambda value: printable(value) if type(value) is str else value
    environment.filters |= {"shown": shown, "prose": prose, "utc": utc, "money": sum_in_words}
    environment.filters["ago"] = partial(ago, now=store.now)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html").render(
        name=store.root.folder or store.repository.top.name,
        now=store.now,
        start=start,
        commit=store.head.commit or "",
        status=summary,
        script=script,
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        **(_details(get_situation(), summary) if script else {}),
    )


def _details(situation: Situation, summary: Status) -> dict[str, object]:
    store = situation.store
    verdicts, beliefs = recent_verdicts(store, _AUDITED_COMMITS), live_beliefs(store)
    changes = diff(store, None, summary.since)
    return {
        "changes": changes,
        "timeline": timeline(store, changes),
        "next_action": situation.todo.next_action,
        "news": alerts(situation, ShownIn.REPORT),
        "doubts": told_once(doubts(store, beliefs, {})),
        "supports": _supports(beliefs),
        "budget": summary.budget and in_words(summary.budget),
        "charts": size_charts(store) + balance_charts(store),
        "runs": run_rows(store),
        "audited": len(verdicts),
        "findings": sorted(
            _audited(store, verdicts), key=lambda each: (each.state != "open", each.finding.level != "error")
        ),
        "backstops": [verdict.commit.id for verdict in verdicts if verdict.is_backstop],
    }


def _supports(beliefs: Sequence[LiveBelief]) -> list[tuple[str, str, list[LiveBelief]]]:
    """Each kind of support that a live belief has, with what it means and those beliefs."""
    live = [belief for belief in beliefs if not belief.entry.marks.is_killed]
    groups = {kind: [belief for belief in live if belief.support == kind] for kind in SUPPORT_IN_WORDS}
    return [(str(kind), SUPPORT_IN_WORDS[kind], held) for kind, held in groups.items() if held]


def _audited(store: Store, verdicts: Sequence[Verdict]) -> Iterator[Audited]:
    """`audit` asks only of errors whether they are mended. The owner would like to know of all."""
    for verdict in verdicts:
        unsettled = [each for each in verdict.findings if verdict.excuses.get(each) in (None, Excuse.BACKSTOP)]
        standing = {replace(each, line=0) for each in still_open(store, verdict.commit, unsettled, store.head)}
        for finding in verdict.findings:
            is_open = has_trait(finding, Trait.LASTING) or replace(finding, line=0) in standing
            is_waived = verdict.excuses.get(finding) is Excuse.WAIVED
            yield Audited(finding, "waived" if is_waived else "open" if is_open else "mended")
