"""Taking home what the agent wrote to the memory on a feature branch, and keeping it there once."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import DOUBLES_TRAILER
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.role import Role, beyond
from gitmemory.core.git.disk import write_lock, write_whole
from gitmemory.core.git.trees import ABSENT, Blob
from gitmemory.core.markdown.limits import decode, encode_like
from gitmemory.core.merging.merge import merge
from gitmemory.core.merging.salvage import lost_entries, with_entries
from gitmemory.core.text.decoding import lenient_utf8
from gitmemory.core.text.words import counted, named
from gitmemory.runner.carried_entries import carried_counts, digest, doubles_in, without
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import advance
from gitmemory.runner.workspace import Workspace


def carry_home(workspace: Workspace, closing: ClosingState) -> None:
    """Make each edit again in the home branch's file on the disk. Doing so twice changes nothing."""
    store, layout, changed = workspace.open_store(), workspace.layout_at(closing.checkpoint.base), []
    for path, before, after in _edits(workspace, closing):
        now = store.work_tree.read(path) or b""
        try:
            role = layout.role_of(path)
            data = _with_edit(role, path, before, after, now) if role and now else now or after
        except FileError as error:
            workspace.tell(EventKind.TROUBLE, f"What the run wrote on another branch stays there, as {error}.")
            continue
        if data != now:
            write_whole(store.work_tree.place(path), data)
            changed.append(path)
    if changed:
        workspace.tell(
            EventKind.MERGE, f"What the run wrote to {named(dict.fromkeys(changed))} on another branch came home."
        )


def carried_entries(workspace: Workspace, closing: ClosingState) -> str:
    """For the trailer: the entries that were added on another branch, and that the disk now has."""
    store = workspace.open_store()
    layout, wanted, names = workspace.layout_at(closing.checkpoint.base), dict[str, set[str]](), list[str]()
    for path, *versions in _edits(workspace, closing):
        if role := layout.role_of(path):
            before, after = (role.records(workspace.parse(role, lenient_utf8(version))) for version in versions)
            wanted.setdefault(path, set()).update(record.identity for record in beyond(after, before))
    for path, identities in wanted.items():
        role = layout.reader_of(path)
        now = workspace.parse(role, lenient_utf8(store.work_tree.read(path) or b""))
        names += [digest(path, record) for record in role.records(now) if record.identity in identities]
    return " ".join(names)


def drop_doubles(workspace: Workspace) -> None:
    """Drop the entries that a pull brought twice. A git host merges a pull request without our driver."""
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    counts, files, dropped = carried_counts(store), {}, 0
    for role, _, path in store.layout_of(store.head).homes:
        data = store.head.read(path) or b""
        try:
            document = workspace.parse(role, decode(data, path))
        except FileError:
            continue
        if doubles := doubles_in(role, path, document, counts):
            files[path] = trees.stored(encode_like(data, without(role, document, doubles).text), path)
            dropped += len(doubles)
    if files:
        told = f"{counted(dropped, 'entry')} of {named(files)} that a merged branch brought a second time"
        made = workspace.commit(trees.edited(head, files), [head], f"Drop {told}", {DOUBLES_TRAILER: str(dropped)})
        with write_lock(workspace.repository):
            if advance(workspace, head, made, "drop what a branch brought again"):
                workspace.tell(EventKind.MERGE, f"Dropped {told}.")


def _edits(workspace: Workspace, closing: ClosingState) -> Iterator[tuple[str, bytes, bytes]]:
    owners = closing.owners_edits(workspace.trees)
    for path, *blobs in closing.git_use.elsewhere:
        if path not in owners and not closing.is_left_alone(path):
            before, after = (workspace.trees.read(Blob("100644", blob) if blob else ABSENT, path) for blob in blobs)
            yield path, before, after


def _with_edit(role: Role, path: str, *versions: bytes) -> bytes:
    before, after, now = (role.read(decode(version, path)) for version in versions)
    if role is LEDGER:  # which only grows, and in which a row that looks like another is not that one
        booked = {record.identity for record in role.records(now)}
        lost = lost_entries(role, before, after, now, booked)
        result = with_entries(role, now, after, [record.entry for record in lost])
    else:
        result = merge(role, before, now, after).document
    return encode_like(versions[-1], result.text)
