"""The role of a memory file in JSON, JSON Lines or YAML.

Each leaf value or list item is one entry. gitmemory reads such a file, but never writes it.
"""

from __future__ import annotations

from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.data import entries_in
from gitmemory.core.markdown.document import Grouping


class Data(Role):
    name = "data"
    may_be_many = True
    is_merged = False

    @property
    def grouping(self) -> Grouping:
        return entries_in


DATA = Data()
