"""Read and write `.gitmemory-notes`, the list of the topic files that a model created with Anthropic's memory tool.

A listed file counts as a note, so that it is checked and searched without any change to the owner's config.
"""

from __future__ import annotations

from collections.abc import Iterable

from gitmemory.core.base.names import TOPICS_PATH
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.text.patterns import regex

_HEADER = (
    "# These files are notes. A name stays when its file goes, so that `gitmemory search` still finds what it said."
)

# A file or folder name that does not start with a dot, and has no wildcard.
_NAME_PART = r"\w[\w .,&'()+-]{0,100}"
# Matches a path relative to the memory's root, such as "pricing.md" or "customers/Acme (EU).md".
TOPIC_NAME = regex(rf"(?:{_NAME_PART}/){{0,5}}{_NAME_PART}\.md")


def read_topic_paths(snapshot: Snapshot) -> list[str]:
    """Return the listed files, as paths from the top of the repository."""
    root = snapshot.root
    data = snapshot.read(root.path(TOPICS_PATH))
    return [root.path(name) for name in parse_topic_list(data)]


def parse_topic_list(data: bytes | None) -> list[str]:
    """Return the valid file names in the content of the list."""
    lines = [line.strip() for line in decode_leniently(data or b"").splitlines()]
    return [line for line in lines if TOPIC_NAME.fullmatch(line)]


def format_topic_list(names: Iterable[str]) -> bytes:
    """Return the content of a list with these file names."""
    lines = [_HEADER, *sorted(set(names))]
    return "".join(f"{line}\n" for line in lines).encode()
