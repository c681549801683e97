"""The rule on a memory that is an index of topic files."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.rule import Sample, Trait, rule

_INDEX = "- [Packing](packing.md)\n- [Tone](tone.md)\n"


@rule(
    "warning",
    Sample("MEMORY.md", _INDEX, _INDEX.partition("\n")[2], f"{_INDEX}- Ink is dear\n", "the two topic files are there"),
    Trait.PROTECTS,
)
def broken_index(change: Change) -> Iterator[Finding]:
    """A topic file is not reached from its index, or the index links to one that is not there.

    Claude Code loads only the index of its auto memory, so no session reads a topic that is missing from it. A topic is
    reached if the index names it, or a topic that the index names does. Dated notes need no link.
    """
    yield from change.index_faults()
