"""Alerts for files that are too large for the tool that loads them, so that the agent never sees a part of them."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.alerts.alert import Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.status.sizes import find_exceeded_tool_limits
from gitmemory.core.rules.files import loader_limit


def find_files_over_tool_limit(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each exceeded limit. The files that share a limit also share an alert."""
    if not situation.has_usable_tree:
        return

    for path, limit, size in find_exceeded_tool_limits(situation.store):
        subject = f"over {limit.tool} {limit.unit} {'in total' if limit.is_total else path}"
        action = (
            "move the detail into another file, and leave a line that points to it. "
            f"If you have raised the limit, run `{format_dismiss_command(NeedKind.LOSS, subject)}`."
        )
        yield Alert(loader_limit.name, limit.describe_usage(path, size), action, kind=NeedKind.LOSS, subject=subject)
