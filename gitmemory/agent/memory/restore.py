"""Bringing a removed entry back from history, with its own date and under its own heading."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from gitmemory.agent.writer import Written, gains_mask, write
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.tracing import Tracing
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role, beyond
from gitmemory.core.history.database import Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import MAX_LINES, decode_old
from gitmemory.core.merging.salvage import with_entries
from gitmemory.core.store.index import linked_files
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.scan import REDACTED

_PLACE = regex(r"([^:\s]+):(.+?)(?::(\d{1,9}(?:[-,]\d{1,9})*))?")


def restore(store: Store, name: str) -> Written:
    """Bring an entry back, named by its id or by where it stood: COMMIT:PATH:LINES. COMMIT:PATH is all of a file."""
    if place := _PLACE.fullmatch(name):
        revision, path, lines = place.groups()
        if lines or store.work_tree.is_file(path):
            return _restore_lines(store, revision, path, lines or f"1-{MAX_LINES}")
        return _restore_file(store, revision, path)
    return _restore_belief(store, name)


@retry_on_cache_error
def _last_live_version(store: Store, name: str) -> tuple[Version, list[str]]:
    """Return a removed belief's last live version, and the revisions that may have it, the latest first."""
    with Tracing(store, store.current).source_with(name).open_lineage() as lineage:
        end = lineage.life(name)[-1]
        if living := lineage.living(end.belief):
            raise UsageError(f"{end.belief} is still in {living.file}; there is nothing to restore")
        live = next(version for version in reversed(lineage.versions_of(end.belief)) if not version.is_end)
        removed_in = lineage.moment(end.step).commit
        before_removal = "HEAD" if removed_in == UNCOMMITTED else f"{removed_in}^"
        return live, [before_removal, lineage.moment(live.step).commit]


def _restore_belief(store: Store, name: str) -> Written:
    version, revisions = _last_live_version(store, name)
    role = store.layout.reader_of(version.file)
    if role.is_owners:
        raise UsageError(f"the {role.name} is changed by hand, with a Charter-Change trailer")
    if role is DATA:
        raise UsageError(f"{version.file} is not Markdown; copy the value from `git show {revisions[-1][:8]}`")
    for commit in filter(None, map(store.repository.find, revisions)):
        source = store.parse(role, decode_old(store.at(commit).read(version.path) or b""))
        if entry := entries_by_key(source, role).get(version.key):
            break
    else:
        raise UsageError(f"no commit of this clone has {version.belief}")

    def edit(document: Document) -> Edit:
        return Edit(with_entries(role, document, source, [entry]))

    return _write(store, role, edit, version.text, version.file)


def _restore_file(store: Store, revision: str, path: str) -> Written:
    """A topic file comes back with its line in the index."""
    snapshot = store.at(store.repository.resolve(revision))
    if not snapshot.is_file(path):
        raise UsageError(f"there is no file {path} at {revision}")
    role = _restorable(store.layout_of(snapshot).role_of(path), revision, path)
    source = store.read(path, role, snapshot)
    written = _write(store, role, lambda _: Edit(source, adds=None), "", path)
    notes = [f"{path} is back"]
    index = store.layout_of(snapshot).primary(MEMORY)
    if index and path not in linked_files(index, store.reopened().read(index, MEMORY).text):
        entries = store.read(index, MEMORY, snapshot).entries
        if lines := [str(entry.line) for entry in entries if path in linked_files(index, entry.text)]:
            _restore_lines(store.reopened(), revision, index, ",".join(lines))
            notes = [f"{path} is back, and so is its line in {index}"]
    return replace(written, notes=notes)


def _write(store: Store, role: Role, edit: Callable[[Document], Edit], offered: str, path: str) -> Written:
    """Write what comes back, unless the history has only a mask where a value was."""

    def unmasked_edit(document: Document) -> Edit:
        planned = edit(document)
        if gains_mask(document, planned.document):
            raise UsageError(
                f"nothing was restored, as the history has {REDACTED} in the place of a secret. "
                f"Restore the other entries by their ids, and write that one anew; `git log -p -- {path}` shows it"
            )
        return planned

    return write(store, role, unmasked_edit, offered, path)


def _restorable(role: Role | None, revision: str, path: str) -> Role:
    if not role or role.is_owners:
        raise UsageError(
            f"{path} is not a file that `restore` writes to; copy the lines from `git show {revision}:{path}`"
        )
    return role


def _restore_lines(store: Store, revision: str, path: str, lines: str) -> Written:
    """Each entry goes back to the place that it had. All that was written since stays."""
    role = _restorable(store.layout.role_of(path), revision, path)
    snapshot = store.at(store.repository.resolve(revision))
    source = store.read(path, role, snapshot)
    spans = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", lines)]
    wanted = [
        record for record in role.records(source) if any(first <= record.entry.line <= last for first, last in spans)
    ]
    notes: list[str] = []

    def edit(document: Document) -> Edit:
        if not (missing := beyond(wanted, role.records(document))):
            raise UsageError(f"none of those entries is missing from {path}; there is nothing to restore")
        if missing[1:]:
            notes.append(f"{len(missing)} entries are back in {path}")
        return Edit(with_entries(role, document, source, [record.entry for record in missing]), adds=len(missing))

    return replace(_write(store, role, edit, "", path), notes=notes)
