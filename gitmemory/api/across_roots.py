"""`diff`, `log`, `show` and `undo` in a repository with several memories.

A reader covers the current root and every root below it. `undo` changes one memory at a time, and names the others.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from gitmemory.api.results import Events
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.root import TOP, Root, owner_of
from gitmemory.core.store.finding import has_any_file, require_memory
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.agent.memory.show import Work
    from gitmemory.agent.memory.undo import Undo
    from gitmemory.core.beliefs.diff import Diff
    from gitmemory.core.beliefs.tracing import Life
    from gitmemory.core.history.lineage import Event

Result = TypeVar("Result", "Diff", "Work")


def diff(store: Store, span: str | None, since: str | None, path: str | None, with_notes: bool) -> Diff:
    """Return the net change in one file, or in all the memories that exist now or at either end."""
    from gitmemory.core.beliefs.diff import diff

    if path:
        return diff(_store_of(store, path), span, since, path, with_notes)
    own = diff(store, span, since, None, with_notes)
    inner = _inner_stores(store, [own.start, own.end])
    if not inner and not span:
        require_memory(store)
    elif not inner:
        _require_any_file(store.with_current(store.at(own.end)))
    return _joined([own, *(diff(other, span, since, None, with_notes) for other in inner)])


def log(store: Store, path: str | None, span: str, read: Callable[[Store], tuple[list[Event], int]]) -> Events[Event]:
    """Return the events of all the memories, newest first. `read` gives one memory's, and its count of notes."""
    if path:
        stores = [_store_of(store, path)]
    else:
        ends = span.replace("...", "..").split("..")
        stores = [store, *_inner_stores(store, ends)]
        if len(stores) == 1:
            require_memory(store)
    events: list[Event] = []
    notes = 0
    for memory in stores:
        its_events, its_notes = read(memory)
        events += its_events
        notes += its_notes
    found = Events(sorted(events, key=lambda event: datetime.fromisoformat(event.date), reverse=True))
    found.notes = notes
    return found


def show(store: Store, name: str, path: str | None) -> Life | Work:
    """Return a belief's life from the memory that has it, or what a run or a commit did to all the memories."""
    from gitmemory.agent.memory.show import Work, show

    if path:
        return show(_store_of(store, path), name, path)
    inner = _inner_stores(store, [name, f"{name}^"])
    lives: dict[Root, Life] = {}
    works: list[Work] = []
    errors: list[UsageError] = []
    for memory in (store, *inner):
        try:
            found = show(memory, name, None)
        except UsageError as error:
            errors.append(error)
            continue
        if isinstance(found, Work):
            works.append(found)
        else:
            lives[memory.root] = found
    if len(lives) > 1:
        raise UsageError(f'"{name}" fits a belief in each of {_names(list(lives))}; give more of its id')
    if lives:
        return next(iter(lives.values()))
    if not works:
        raise _most_specific(errors)
    if not inner:
        _require_any_file(store)
    return _joined_work(works)


def undo(store: Store, name: str, reason: str, is_dry: bool) -> Undo:
    """Undo a run or a commit in this memory. List in `left` each memory beside or above it that still needs that.

    Raise if one below it does, since whoever stands above it means that one too.
    """
    from gitmemory.agent.memory.lookup.dependents import Related
    from gitmemory.agent.memory.undo import undo

    store.repository.require_work_tree()
    inner = _inner_stores(store, [f"{name}^"])
    if inner:
        _require_none_waiting(store, inner, name, reason)
    else:
        _require_any_file(store)
    outer = [store.with_root(root) for root in sorted({TOP, *store.repository.roots()}) if not store.root.holds(root)]
    waiting = [other.root for other in outer if has_any_file(other) and _has_more_to_undo(other, name)]
    done = undo(store, name, reason, is_dry)
    left = []
    for root in waiting:
        why = f"is another memory that this changed; at the top, {_undo_command(TOP, root, name, reason)} undoes that"
        left.append(Related("", root.folder or ".", 1, "", why))
    return replace(done, left=[*done.left, *left])


def _require_none_waiting(store: Store, inner: Sequence[Store], name: str, reason: str) -> None:
    """Raise, with the commands to run, unless all that is left to undo is in this root's own memory."""
    waiting = [other.root for other in inner if _has_more_to_undo(other, name)]
    if gone := [root for root in waiting if not (store.repository.top / root.folder).is_dir()]:
        raise UsageError(f"nothing was undone: the memory in {_names(gone)} was deleted; `git revert` brings it back")
    has_own = has_any_file(store)
    if has_own and not waiting:
        return
    roots = waiting or [other.root for other in inner]
    commands = " and ".join(_undo_command(store.root, root, name, reason) for root in roots)
    where = f"{name} changed" if waiting else "the memories are in"
    again = ", and then this command again for the memory that is here" if has_own else ""
    raise UsageError(
        f"nothing was undone: `undo` works on one memory at a time, and {where} {_names(roots)}. Run {commands}{again}"
    )


def _has_more_to_undo(store: Store, name: str) -> bool:
    from gitmemory.agent.memory.undo import undo

    try:
        return bool(undo(store, name, "", is_dry=True).files)
    except Refused:
        return True
    except UsageError:  # it is a run of another root
        return False


def _undo_command(start: Root, root: Root, name: str, reason: str) -> str:
    words = ["gitmemory", "-C", start.inner(root.folder) or ".", "undo", name]
    if reason:
        words.append(reason)
    return f"`{shlex.join(words)}`"


def _inner_stores(store: Store, revisions: Sequence[str | None]) -> list[Store]:
    """Return a store for each root below this one, now or at these revisions. Skip what is no revision."""
    repository = store.repository
    roots = set(repository.roots())
    for revision in revisions:
        if revision and (commit := repository.find(revision)):
            roots.update(repository.roots_at(commit))
    return [store.with_root(root) for root in sorted(roots) if store.root.inner(root.folder)]


def _store_of(store: Store, path: str) -> Store:
    """Return the store of the root below this one that has the file, or else this store."""
    owner = owner_of(path, store.repository.roots())
    return store.with_root(owner) if store.root.holds(owner) else store


def _require_any_file(store: Store) -> None:
    if not has_any_file(store):
        require_memory(store)


def _joined(results: Sequence[Result]) -> Result:
    """Return the first result, with the lists of the others appended and their counts added."""
    first, *others = results
    values: dict[str, Any] = {}
    for field in fields(first):
        value = getattr(first, field.name)
        for other in others:
            if isinstance(value, list):
                value = value + [item for item in getattr(other, field.name) if item not in value]
            elif isinstance(value, int):
                value += getattr(other, field.name)
        values[field.name] = value
    return replace(first, **values)


def _joined_work(works: Sequence[Work]) -> Work:
    """Each memory names the others' files as unlisted. A file is that only if all of them say so."""
    work = _joined(works)
    unlisted = [path for path in work.files if all(path in other.files for other in works)]
    return replace(work, files=unlisted)


def _most_specific(errors: Sequence[UsageError]) -> UsageError:
    """Return the rarest error. Most memories only say that they do not know the name."""
    counts = Counter(str(error) for error in errors)
    return min(reversed(errors), key=lambda error: counts[str(error)])


def _names(roots: Sequence[Root]) -> str:
    return " and ".join(root.folder or "the top" for root in roots)
