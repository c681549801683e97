"""The role of the main memory file (usually MEMORY.md): dated entries that say what the agent believes."""

from __future__ import annotations

from gitmemory.core.formats.role import Order, Role


class MemoryFile(Role):
    name = "memory"
    order = Order.NEWEST_FIRST
    is_dated = True
    is_pruned = True
    allows_several_files = True
    has_labels = True


MEMORY = MemoryFile()
