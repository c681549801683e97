"""Bringing back what the run wrote and git then hid, and keeping the words of what a writer refused."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitmemory.agent.runs.write_log import LoggedWrite, logged_writes
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import is_evidence
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE, AppendOnly, Record, Role, beyond
from gitmemory.core.git.disk import write_whole
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_old, encode_like
from gitmemory.core.merging.merge import merge
from gitmemory.core.merging.salvage import lost_entries, with_entries
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.scan import REDACTED
from gitmemory.core.text.words import content_words, counted, shorten
from gitmemory.runner.reconcile.baseline import Checkpoint
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace

_MADE_AGAIN = 0.9  # of a refused write's words; a retry adds a source or splits it, and keeps nearly all


class Writing(NamedTuple):
    """An edit that the run made."""

    before: Document
    after: Document
    is_writers: bool


def bring_back(workspace: Workspace, closing: ClosingState, set_aside: Mapping[str, bytes]) -> bool:
    """Directives and rows always come back. Other entries do only where git, and not the agent's hand, took them.

    `set_aside` has the versions that the backstop has just quarantined. Returns whether any file changed.
    """
    store, writes = workspace.open_store(), [write for write in logged_writes(workspace.state) if not write.refusal]
    is_changed = False
    for role, _, path in workspace.layout_at(closing.checkpoint.base).homes:
        sources = [
            Writing(workspace.parse(role, write.before), workspace.parse(role, write.after), True)
            for write in writes
            if write.path == path
        ]
        if isinstance(role, AppendOnly):
            sources = [*_committed(workspace, closing, role, path, set_aside), *sources[::-1]]
        elif not (closing.git_use.is_disturbed or path in set_aside):
            continue
        if not sources or path in closing.owners_edits(workspace.trees) or closing.is_left_alone(path):
            continue
        data = store.work_tree.read(path) or b""
        now = workspace.parse(role, decode_old(data))
        sources = _as_masked(workspace, store, role, path, now, sources)
        if all(writing.after == now for writing in sources):
            continue
        if isinstance(role, AppendOnly):
            result = _with_records(role, now, sources, _owners(workspace, closing.checkpoint, role, path))
        else:
            result = _with_edits(role, now, sources)
        if back := beyond(role.records(result), role.records(now)):
            write_whole(store.work_tree.place(path), encode_like(data, result.text))
            texts = "; ".join(shorten(record.words, 100) for record in back[:3])
            workspace.rescued(
                f"{counted(len(back), 'entry')} that the run wrote had left {path}, and went back in: {texts}"
            )
            is_changed = True
    return _bring_back_evidence(workspace, store, writes) or is_changed


def _as_masked(
    workspace: Workspace, store: Store, role: Role, path: str, now: Document, sources: list[Writing]
) -> list[Writing]:
    """Return the edits with the masks that the file has been given, so that a masked entry is not taken for lost."""
    if REDACTED not in now.text or not workspace.gate.seeks_secrets(store.head):
        return sources
    known = decode_old(store.head.read(path) or b"") + now.text

    def masked(document: Document) -> Document:
        return store.parse(role, workspace.gate.mask(document.text, known))

    return [Writing(masked(before), masked(after), is_writers) for before, after, is_writers in sources]


def _bring_back_evidence(workspace: Workspace, store: Store, writes: Sequence[LoggedWrite]) -> bool:
    """What the run stored and a reset or a stash then took, if the memory still cites it."""
    gone = {
        write.path: write.after
        for write in writes
        if is_evidence(store.root.inner(write.path)) and not store.work_tree.is_file(write.path)
    }
    memory = b"".join(
        store.work_tree.read(path) or b"" for path in workspace.layout_at(workspace.head).paths(MEMORY) if gone
    )
    cited = [path for path in gone if path.encode() in memory]
    for path in cited:
        write_whole(store.work_tree.place(path), gone[path].encode())
        workspace.rescued(f"{path}, which the run stored and the memory cites, had gone, and is back.")
    return bool(cited)


def refused_for_good(workspace: Workspace) -> list[LoggedWrite]:
    """The refused writes that the run did not make again."""
    store, found = workspace.open_store(), {}
    for write in (each for each in logged_writes(workspace.state) if each.refusal):
        role, wanted = workspace.layout_at(workspace.head).role_of(write.path) or NO_ROLE, content_words(write.words)
        now = workspace.parse(role, decode_old(store.work_tree.read(write.path) or b""))
        new = beyond(
            role.records(now), role.records(store.read(write.path, role, store.at(workspace.context.read or None)))
        )
        is_there = any(wanted <= content_words(entry.text) for entry in now.entries)
        if not is_there and len(wanted & content_words(" ".join(record.words for record in new))) < _MADE_AGAIN * len(
            wanted
        ):
            found[write.path, write.words] = write
    return list(found.values())


def _committed(
    workspace: Workspace, closing: ClosingState, role: Role, path: str, set_aside: Mapping[str, bytes]
) -> Iterator[Writing]:
    def version(commit: str) -> bytes:
        return workspace.trees.read(workspace.trees.blob(commit, path), path)

    edits = [(version(closing.checkpoint.base), set_aside[path])] if path in set_aside else []
    for before, after in edits + [
        (version(old), version(new)) for each, old, new in closing.git_use.hidden if each == path
    ]:
        with suppress(FileError):
            yield Writing(
                workspace.parse(role, decode(before, path)),
                workspace.parse(role, decode(after, path)),
                False,
            )


def _owners(workspace: Workspace, checkpoint: Checkpoint, role: Role, path: str) -> set[str]:
    """The records that the owner has not committed. A commit or a stash of the agent's may have swept them up."""
    base, work = (
        workspace.parse(role, decode_old(workspace.trees.read(workspace.trees.blob(each, path), path)))
        for each in (checkpoint.base, checkpoint.work)
    )
    return {record.identity for record in beyond(role.records(work), role.records(base))}


def _with_records(role: Role, now: Document, sources: Sequence[Writing], owners: set[str]) -> Document:
    """Two that the writer booked are two, however alike they are."""
    booked = {record.identity for writing in sources if writing.is_writers for record in _added(role, writing)}
    for before, after, _ in sources:
        lost = [record for record in lost_entries(role, before, after, now, booked) if record.identity not in owners]
        now = with_entries(role, now, after, [record.entry for record in lost])
    return now


def _with_edits(role: Role, now: Document, sources: Sequence[Writing]) -> Document:
    """Each lost edit is made again, in order, so that an entry which replaced another does so again."""
    earlier = {record.identity for writing in sources for record in role.records(writing.before)}
    replaced, lost = set[str](), list[Writing]()  # what the later edits that still stand took out
    for source in reversed(sources):
        if any(
            record.identity not in replaced for record in lost_entries(role, source.before, source.after, now, earlier)
        ):
            lost.append(source)
        else:
            replaced |= {record.identity for record in beyond(role.records(source.before), role.records(source.after))}
    for before, after, _ in reversed(lost):
        now = merge(role, before, now, after).document
    return now


def _added(role: Role, source: Writing) -> list[Record]:
    return beyond(role.records(source.after), role.records(source.before))
