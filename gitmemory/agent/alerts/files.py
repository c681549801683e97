"""What is wrong with the files as they are on disk."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.core.base import clock
from gitmemory.core.check import changes
from gitmemory.core.formats.notes import NOTES, newest_first
from gitmemory.core.markdown.conflict_notes import lines_with_conflict_notes
from gitmemory.core.rules import RULES, judge
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.layout import Home
from gitmemory.core.store.roots import is_among, others_paths
from gitmemory.core.text import tags
from gitmemory.core.text.words import counted

_MOST_NAMED = 6  # files; one alert must leave the brief room for the others


def conflicts(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    notes = [Home(NOTES, path, path) for path in newest_first(store.layout.notes(store.current))[:2]]
    for home in (*reversed(store.layout.homes), *notes):
        document = store.read(home.path, home.role)
        if lines_with_notes := lines_with_conflict_notes(document):
            where = f"{home.path} lines {', '.join(map(str, lines_with_notes))}"
            fix = "The comment there has the other version. Keep the right one, and delete the comment."
            yield Alert("conflict", f"Two runs changed the same text: {where}", fix)
        entries = document.entries if home.role.is_pruned or home.role is NOTES else []
        if lines := [str(entry.line) for entry in entries if entry.marks.is_in_conflict]:
            mend = f"Keep the true version of each, and take off its {tags.written(tags.CONFLICT, '…')} mark."
            yield Alert("conflict", f"Two runs changed the same entry: {home.path} lines {', '.join(lines)}", mend)


def leftovers(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    paths = [] if store.repository.is_bare else store.repository.unsaved()
    others = others_paths(store) if paths else []
    paths = [path for path in paths if not is_among(path, others)]
    told = [rule for rule in RULES.values() if Trait.TOLD_UNCOMMITTED in rule.traits]
    roles = {home.path: home.role for home in store.layout.homes} | dict.fromkeys(
        filter(store.layout.is_note, paths), NOTES
    )
    for path, role in roles.items():
        if path in paths and store.head.read(path) is not None:
            now = store.read(path, role) if store.current.read(path) is not None else None
            change = changes.of_draft(store, path, role, store.read(path, role, store.head), now, is_disclosed=None)
            for finding in judge(change, told)[:1]:
                mend = (
                    "it was done outside any run, so it is the owner's to settle."
                    if _is_owners(situation, path)
                    else finding.help
                )
                yield Alert("uncommitted", f"Not committed: {finding.message}", mend)
    if paths:
        first = sorted(paths, key=lambda path: path not in (*store.layout.paths(), store.root.config))[:_MOST_NAMED]
        named = ", ".join([*first, "…"] if len(paths) > _MOST_NAMED else first)
        yield Alert("uncommitted", f"Uncommitted leftovers in {counted(len(paths), 'file')}: {named}.")


def _is_owners(situation: Situation, path: str) -> bool:
    """Whether an uncommitted edit was made outside any run. A run leaves none of its own behind."""
    opened, place = situation.state.open_run(), situation.store.repository.top / path
    if not opened:
        return bool(situation.records)
    return place.exists() and clock.modified(place) < datetime.fromisoformat(opened.started).timestamp()
