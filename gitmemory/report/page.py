"""Gathering what the owner asks in the morning, and filling the page with it."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gitmemory.check.audit import as_audit
from gitmemory.check.recent import recent_verdicts
from gitmemory.history.cache import Version
from gitmemory.history.lineage import Lineage
from gitmemory.history.notes import NoteLineage
from gitmemory.needs import Reader, needs
from gitmemory.needs.need import Situation
from gitmemory.query.tracing import Tracing
from gitmemory.query.verify import beliefs_held, doubts
from gitmemory.report.charts import balance_charts, size_charts
from gitmemory.store.records import latest_records
from gitmemory.store.store import Store
from gitmemory.text.secrets import printable
from gitmemory.text.words import shorten

_AUDITED_COMMITS, _LISTED_RUNS = 100, 20
_NOTE_EVENTS = 2000  # the latest; years of notes would make the page too large to open
_FOLDER = Path(__file__).parent


def report(store: Store) -> str:
    situation = Situation(store)
    timeline, sizes = _timeline(store), store.source().ask(lambda lineage: size_charts(store, lineage))
    findings = as_audit(recent_verdicts(store, _AUDITED_COMMITS)[::-1])
    findings.reverse()
    script = (_FOLDER / "timeline.js").read_text(encoding="utf-8")
    environment = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.finalize = lambda value: printable(value) if type(value) is str else value
    environment.filters["shown"] = lambda text, limit=400: printable(shorten(str(text), limit))
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html").render(
        name=store.repository.root.name,
        now=store.now,
        commit=store.head.commit or "",
        next_action=situation.todo.next_action,
        doubts=doubts(store, beliefs_held(store)),
        needs=needs(situation, Reader.REPORT),
        charts=sizes + balance_charts(store),
        runs=latest_records(store.current, store.now, _LISTED_RUNS),
        audited=findings.commits,
        findings=sorted(findings, key=lambda each: each.level != "error"),
        backstops=findings.backstops,
        timeline=timeline,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _timeline(store: Store) -> dict[str, Any]:
    """Every event, compactly: commits, paths and texts are each listed once, and events refer to them by number."""
    tracing, alive = Tracing(store, store.current), list[str]()

    def select(lineage: Lineage) -> list[Version]:
        versions = lineage.latest(_NOTE_EVENTS) if isinstance(lineage, NoteLineage) else lineage.history()
        alive.extend(filter(lineage.living, dict.fromkeys(each.belief for each in versions)))
        return versions

    events = tracing.events(tracing.sources(), select)
    commits: dict[tuple[str, str, str], int] = {}
    texts: dict[str, int] = {}
    rows = [
        [
            each.id,
            each.event,
            commits.setdefault(
                (each.commit[:8], each.date[:16].replace("T", " "), printable(each.author)), len(commits)
            ),
            *(
                texts.setdefault(text or "", len(texts))
                for text in (each.path, each.text, each.previous, each.evidence, each.related, each.previous_path)
            ),
        ]
        for each in events
    ]
    return {
        "commits": list(commits),
        "texts": list(map(printable, texts)),
        "events": rows,
        "alive": alive,
    }
