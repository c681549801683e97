"""The two things that the rules ask of history: was this text here before, and what was killed or retracted?"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from gitmemory.markdown.marks import marks_of
from gitmemory.text.words import plain

if TYPE_CHECKING:
    from gitmemory.history.lineage import Lineage
    from gitmemory.history.source import Source

# How many commits a hook looks back when the cache is cold. It looks further before it refuses a commit.
_GLANCE, _SECOND_LOOK = 40, 1500


@dataclass(frozen=True)
class Past:
    source: Callable[[], Source]
    is_hurried: bool
    is_in_hook: bool = False

    def first_written(self, path: str, texts: Collection[str], may_refuse: bool) -> dict[str, int]:
        """For each of these texts that the file once held, a number that says how early."""

        def ask(lineage: Lineage) -> dict[str, int]:
            found = {}
            for text in texts:
                versions = [version for version in lineage.worded_as(text) if version.file == path]
                if steps := [version.step for version in versions if plain(version.text) == plain(text)]:
                    found[text] = steps[0]
            return found

        reach = _SECOND_LOOK if may_refuse else _GLANCE
        if texts and self.source().tip:
            return self.source().ask(ask, reach * self.is_hurried)
        return {}

    def killed_ideas(self) -> list[str]:
        return [text for text in self._post_mortems if not marks_of(text).is_retraction]

    def retractions(self) -> list[str]:
        """Any new entry may repeat one, and a hook cannot open the history for each commit. It reads the graveyard."""
        if self.is_in_hook:
            return []
        return [text for text in self._post_mortems if marks_of(text).is_retraction]

    @cached_property
    def _post_mortems(self) -> list[str]:
        """The last wording of each, whether or not it is still in the file."""

        def ask(lineage: Lineage) -> list[str]:
            return list({version.belief: version.text for version in lineage.post_mortems()}.values())

        if not self.source().tip:
            return []
        return self.source().ask(ask, _GLANCE * self.is_hurried)
