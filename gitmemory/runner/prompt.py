"""What a run's agent is told: its charter, the brief, the conversation so far, and the task."""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime, timedelta

from gitmemory.agent.runs.records import SCHEDULERS_DELAY
from gitmemory.agent.schedules.cron import last_firing
from gitmemory.agent.schedules.schedules import Schedule
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.store.store import Store
from gitmemory.core.text.invisible import without_hidden
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import counted, named
from gitmemory.runner.conversation import earlier_exchanges

_USUAL_TASK = "Follow the ritual: do the next action, write back, and commit."


def prompt_for(
    store: Store, brief: str, task: str, conversation: str, schedule: Schedule | None, loaded: Collection[str]
) -> str:
    """`loaded` names the files that the client reads by itself."""
    charters = store.documents(CHARTER)
    parts = [redact(document.text) for path, document in charters.items() if path not in loaded]
    if known := [path for path in charters if path in loaded]:
        parts.insert(0, f"Your charter is in {named(known)}, which your client has loaded. Follow it.")
    parts.append(brief)
    if conversation and (earlier := earlier_exchanges(store, conversation, store.now)):
        parts += ["# The conversation so far", *earlier]
    if schedule:
        parts.append(f"# Schedule\n{_occasion(schedule, store.now)}")
    parts.append(f"# Task\n{task or _USUAL_TASK}")
    return without_hidden("\n\n".join(part.strip() for part in parts if part.strip())) + "\n"


def _occasion(schedule: Schedule, now: datetime) -> str:
    first, last = datetime.fromisoformat(schedule.next or ""), last_firing(schedule.cron, schedule.timezone, now)
    when = f"{schedule.cron.removeprefix('@')}, {schedule.timezone}"  # a client takes "@daily" for a file
    lines = [
        f'The schedule "{schedule.name}" ({when}) started this run. '
        "It will fire again by itself, so do not add it anew."
    ]
    if (delay := now - last) > SCHEDULERS_DELAY:
        minutes = delay // timedelta(minutes=1)
        span = counted(minutes, "minute") if minutes < 120 else counted(minutes // 60, "hour")
        lines.append(f"This run is {span} late: it was due at {last:%Y-%m-%d %H:%M %Z}. See if the task still holds.")
    if first < last:
        since = f"{first.astimezone(last.tzinfo):%Y-%m-%d %H:%M %Z}"
        lines.append(f"Earlier firings, from {since} on, were missed. This run stands for them all.")
    return "\n".join(lines)
