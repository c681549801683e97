"""Alerts for files that are too large for the tool that loads them, so that the agent never sees a part of them."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.alerts.alert import Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.base.layouts import SizeLimit
from gitmemory.core.check.file_changes import limit_used_by_other_files
from gitmemory.core.rules.files import loader_limit


def find_files_over_tool_limit(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each exceeded limit. The files that share a limit also share an alert."""
    store = situation.store
    if not situation.has_usable_tree or loader_limit.level_in(store.enforced_config) == "off":
        return

    for file in store.layout.files:
        for limit in store.layout.tool_limits(file.path):
            size = limit.measure(store.read(file.path, file.role).text)
            size += limit_used_by_other_files(limit, file.path, store.current_snapshot)
            if size > limit.amount:
                yield _make_alert(file.path, limit, size)


def _make_alert(path: str, limit: SizeLimit, size: int) -> Alert:
    subject = f"over {limit.tool} {limit.unit} {'in total' if limit.is_total else path}"
    action = (
        "move the detail into another file, and leave a line that points to it. "
        f"If you have raised the limit, run `{format_dismiss_command(NeedKind.LOSS, subject)}`."
    )
    return Alert(loader_limit.name, limit.describe_usage(path, size), action, kind=NeedKind.LOSS, subject=subject)
