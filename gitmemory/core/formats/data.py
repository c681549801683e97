"""The role of a memory file in JSON, JSON Lines or YAML.

Each leaf value or list item is one entry. gitmemory reads such a file, but never writes it.
"""

from __future__ import annotations

from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.data import data_entries_or_empty
from gitmemory.core.markdown.document import Grouping


class Data(Role):
    name = "data"
    allows_several_files = True
    is_merged = False

    @property
    def grouping(self) -> Grouping:
        return data_entries_or_empty


DATA = Data()
