"""Measure the memory's files against their size limits.

A file can have gitmemory's own cap, and the limits of the tool that loads it, which cuts off what does not fit.
"""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.core.base.layouts import SizeLimit
from gitmemory.core.check.file_changes import get_strictness
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.files import CapUsage, loader_limit, measure_cap_usage, size_cap
from gitmemory.core.store.layout import RoleFile
from gitmemory.core.store.store import Store

OUR_CAP = "gitmemory"  # the `limit_of` a file that is measured against the cap in the config


@dataclass(frozen=True)
class MemoryFile:
    """A file of the memory, measured against the limit that it is closest to.

    Attributes:
        size: Its size in `unit`, which is lines, bytes, characters or tokens.
        limit: The largest size that it may have, or None if it has no limit.
        limit_of: The tool whose limit that is, such as "OpenClaw" or "gitmemory".
    """

    path: str
    entries: int
    size: int
    unit: str
    limit: int | None = None
    limit_of: str | None = None

    @property
    def share_of_limit(self) -> float:
        return self.size / self.limit if self.limit else 0


def measure_memory_files(store: Store) -> list[MemoryFile]:
    """Return the memory files that exist, in the order in which the agent reads them."""
    return [
        _measure(store, file)
        for file in store.layout.files
        if file.role in (MEMORY, DATA) and store.current_snapshot.is_file(file.path)
    ]


def _measure(store: Store, file: RoleFile) -> MemoryFile:
    document = store.read(file.path, file.role)
    entry_count = len(document.entries)  # with any placeholders, as `blame` lists them

    measures = [
        MemoryFile(file.path, entry_count, limit.measure(document.text), limit.unit, limit.amount, limit.tool)
        for limit in list_tool_limits(store, file.path)
        if not limit.is_total
    ]
    for usage in measure_cap(store, file, document):
        measures.append(MemoryFile(file.path, entry_count, usage.used, usage.unit, usage.limit, OUR_CAP))

    if not measures:
        return MemoryFile(file.path, entry_count, len(document.lines), "lines")
    return max(measures, key=lambda measure: measure.share_of_limit)


def list_tool_limits(store: Store, path: str) -> list[SizeLimit]:
    """Return a file's limits in other tools. An owner who has raised them turns their rule off, and then has none."""
    if loader_limit.level_in(store.enforced_config) == "off":
        return []
    return store.layout.tool_limits(path)


def measure_cap(store: Store, file: RoleFile, document: Document) -> list[CapUsage]:
    """Measure a file against gitmemory's cap. In another tool's layout, that counts only if the owner asked for it."""
    config = store.enforced_config
    cap = config.caps.get(file.role.name)
    if not cap or not store.layout.is_capped(file.path, config):
        return []
    strictness = get_strictness(file.path, store.layout, store.current_snapshot, config)
    if strictness.is_exempt_from_style and size_cap.name not in config.rules:
        return []
    return measure_cap_usage(document, cap)
