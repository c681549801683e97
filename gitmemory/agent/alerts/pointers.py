"""Find dead pointers: entries that send the agent to a file which has since been moved or deleted."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from gitmemory.agent.memory.verify.doubts import Doubt, find_doubts
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.base.model import Finding
from gitmemory.core.beliefs.live import live_beliefs
from gitmemory.core.check.all_entries import MISSING_PATH, in_files
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import shorten

logger = logging.getLogger(__name__)

_MAX_EXCERPT_CHARS = 160
_HELP = "correct the path, or remove the entry if it no longer applies."


def find_dead_pointers(store: Store, paths: Sequence[str] = ()) -> list[Finding]:
    """Return a warning for each dead pointer in the work tree's `paths`, or by default in the memory and charters."""
    try:
        doubts = find_doubts(store, live_beliefs(store), failures={}, read_errors=[])
    except GitMemoryError as error:  # an unreadable file is a finding of its own, which this must not hide
        logger.debug("did not look for dead pointers: %s", error)
        return []

    findings = []
    for doubt in doubts:
        if doubt.reason != MISSING_PATH or _records_the_past(store, doubt):
            continue
        target = doubt.message.partition(" does not exist")[0]
        if store.repository.is_ignored(target):
            continue  # it only left git, and may well exist where the agent runs
        excerpt = shorten(redact(doubt.text), _MAX_EXCERPT_CHARS)
        findings.append(
            Finding(MISSING_PATH, "warning", doubt.path, doubt.line, 1, redact(doubt.message), _HELP, excerpt)
        )
    return in_files(findings, paths)


def _records_the_past(store: Store, doubt: Doubt) -> bool:
    """Return whether an entry says what happened on some day, which stays true after the file is gone."""
    document = store.read(doubt.path, store.layout.role_for_parsing(doubt.path))
    for entry in document.entries:
        if entry.line == doubt.line:
            marks = entry.marks
            return marks.broad_kind == "log" or (marks.kind not in ("state", "fact") and bool(marks.day()))
    return False
