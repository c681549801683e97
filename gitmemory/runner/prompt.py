"""Build the prompt for a run's agent.

Its parts, in order, are the charter (the owner's standing instructions), the brief (a summary of the memory), the
conversation so far, the schedule that started the run, and the task.
"""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime, timedelta

from gitmemory.agent.runs.records import SCHEDULER_DELAY
from gitmemory.agent.schedules.cron import find_last_firing
from gitmemory.agent.schedules.schedules import Schedule
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.store.store import Store
from gitmemory.core.text.invisible import remove_invisible
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import format_count, format_paths
from gitmemory.runner.conversation import read_exchanges

_DEFAULT_TASK = "Follow the ritual: do the next action, write back, and commit."
_TIME_FORMAT = "%Y-%m-%d %H:%M %Z"


def build_prompt(
    store: Store, brief: str, task: str, conversation: str, schedule: Schedule | None, loaded_files: Collection[str]
) -> str:
    """Return the prompt. The client reads the `loaded_files` by itself, so they are only named, not repeated."""
    charters = store.read_all(CHARTER)
    parts = []

    loaded_charters = [path for path in charters if path in loaded_files]
    if loaded_charters:
        parts.append(f"Your charter is in {format_paths(loaded_charters)}, which your client has loaded. Follow it.")
    parts += [redact(document.text) for path, document in charters.items() if path not in loaded_files]

    parts.append(brief)
    if conversation and (exchanges := read_exchanges(store, conversation, store.now)):
        parts += ["# The conversation so far", *exchanges]
    if schedule:
        parts.append(f"# Schedule\n{_describe_schedule(schedule, store.now)}")
    parts.append(f"# Task\n{task or _DEFAULT_TASK}")

    text = "\n\n".join(part.strip() for part in parts if part.strip())
    return remove_invisible(text) + "\n"


def _describe_schedule(schedule: Schedule, now: datetime) -> str:
    """Tell the agent which schedule started the run, whether the run is late, and whether earlier ones were missed."""
    first_due = datetime.fromisoformat(schedule.next or "")
    last_due = find_last_firing(schedule.cron, schedule.timezone, now)
    cron = schedule.cron.removeprefix("@")  # a client would read "@daily" as a reference to a file
    lines = [
        f'The schedule "{schedule.name}" ({cron}, {schedule.timezone}) started this run. '
        "It will fire again by itself, so do not add it again."
    ]

    delay = now - last_due
    if delay > SCHEDULER_DELAY:
        due_at = last_due.strftime(_TIME_FORMAT)
        lines.append(f"This run is {_format_delay(delay)} late: it was due at {due_at}. See if the task still applies.")
    if first_due < last_due:
        missed_since = first_due.astimezone(last_due.tzinfo).strftime(_TIME_FORMAT)
        lines.append(f"Earlier scheduled runs, from {missed_since} on, were missed. This run replaces them all.")
    return "\n".join(lines)


def _format_delay(delay: timedelta) -> str:
    if delay < timedelta(hours=2):
        return format_count(delay // timedelta(minutes=1), "minute")
    return format_count(delay // timedelta(hours=1), "hour")
