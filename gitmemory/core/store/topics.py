"""The list of the topic files that a model made. It makes them notes, with no change to the owner's config."""

from __future__ import annotations

from collections.abc import Iterable

from gitmemory.core.base.names import TOPICS_PATH
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.text.patterns import regex

_HEAD = "# These files are notes. A name stays when its file goes, so that `gitmemory search` still finds what it said."
_PART = r"\w[\w .,&'()+-]{0,100}"
TOPIC_NAME = regex(rf"(?:{_PART}/){{0,5}}{_PART}\.md")  # from the root; no dot file, and no glob


def topics_in(snapshot: Snapshot) -> list[str]:
    """As paths from the top."""
    root = snapshot.root
    return [root.path(name) for name in listed_names(snapshot.read(root.path(TOPICS_PATH)))]


def listed_names(data: bytes | None) -> list[str]:
    lines = (line.strip() for line in decode_old(data or b"").splitlines())
    return [line for line in lines if TOPIC_NAME.fullmatch(line)]


def as_list(names: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in (_HEAD, *sorted({*names}))).encode()
