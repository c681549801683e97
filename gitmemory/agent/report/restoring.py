"""Work out what the report may say about bringing a removed entry back, so that it promises nothing that is refused.

Trying each restore would take too long, since a memory can have thousands of removed entries.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from gitmemory.agent.status.sizes import measure_cap
from gitmemory.core.beliefs.tracing import Life
from gitmemory.core.formats.data import DATA
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.files import NEAR_CAP_SHARE, CapUsage, size_cap
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import REDACTED


class RestoreAdvice(NamedTuple):
    has_command: bool  # whether `gitmemory restore ID` is shown in front of the text
    text: str


class RestoreAdvisor:
    """Gives advice on the removed entries of one memory. It measures each file only once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._get_cap_usage = cache(self._measure_file)

    def advise(self, life: Life) -> RestoreAdvice | None:
        """Return what to say about restoring a belief, or None if it is live, or was retracted or merged."""
        if life.live or life.retraction or life.merged_into:
            return None

        role = self._store.layout.role_for_parsing(life.path)
        if role.belongs_to_owner or role is DATA:
            return RestoreAdvice(has_command=False, text=f"To bring it back, edit {life.path} by hand.")
        if REDACTED in redact(life.text):
            return RestoreAdvice(has_command=False, text="To bring it back, type it in again without its secret.")
        return RestoreAdvice(has_command=True, text=self._describe_room(life))

    def _describe_room(self, life: Life) -> str:
        entry = Document(f"- {life.text}\n")
        least_growth = {"lines": len(entry.lines), "bytes": entry.size}
        usages = self._get_cap_usage(life.path)

        for usage in usages:
            if usage.used + least_growth[usage.unit] > usage.limit:
                return f"needs room first: {_describe_usage(life.path, usage)}."
        # The entry may take more room than its text, as it was wrapped or brings its heading back.
        for usage in usages:
            if usage.used + least_growth[usage.unit] > NEAR_CAP_SHARE * usage.limit:
                return f"brings it back if it fits: {_describe_usage(life.path, usage)}."
        return "brings back only this entry."

    def _measure_file(self, path: str) -> list[CapUsage]:
        """Return the file's size in each unit in which a cap could refuse an edit."""
        store = self._store
        if size_cap.level_in(store.enforced_config) != "error":
            return []
        for file in store.layout.files:
            if file.path == path:
                return measure_cap(store, file, store.read(path, file.role))
        return []


def _describe_usage(path: str, usage: CapUsage) -> str:
    return f"{path} has {usage.used:,} {usage.unit}, and its cap is {usage.limit:,}"
