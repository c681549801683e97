"""Run `diff`, `log`, `show`, `why` and `undo` in a repository that may hold several memories.

The folder that has a memory's config and files is called its root. The commands that only read cover the current root
and every root nested inside it. `undo` changes one memory at a time, and tells the user about the others.
"""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gitmemory.api.results import Events
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.root import TOP_ROOT, Root, find_innermost_root
from gitmemory.core.store.preconditions import has_any_file, require_memory
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.agent.memory.causes.why import Why
    from gitmemory.agent.memory.show import Work
    from gitmemory.agent.memory.undo import Undo
    from gitmemory.core.beliefs.diff import Diff
    from gitmemory.core.beliefs.finder import Fit, Match
    from gitmemory.core.beliefs.tracing import Life
    from gitmemory.core.history.lineage import Event

Result = TypeVar("Result", "Diff", "Work")

_FILE_AND_LINE = re.compile(r"(?P<file>.{1,250}):(?P<line>[0-9]{1,9})")  # "MEMORY.md:12"
_MARKDOWN_PATH = re.compile(r"\S+\.md")  # "memory/ideas.md"
_ID_LENGTH = len("kr6l3mwh")
_MAY_BE_ID = re.compile(r"[A-Za-z0-9]{0,8}")  # "kr6l3mwh", or its start


def diff(store: Store, revision_range: str | None, since: str | None, path: str | None, with_notes: bool) -> Diff:
    """Return the net change in one file, or in all the memories that exist now or at either end of the range."""
    from gitmemory.core.beliefs.diff import diff as diff_one_root

    if path:
        store = _store_for_file(store, path)
        result = diff_one_root(store, revision_range, since, path, with_notes)
        return result if revision_range else _add_last_change(result, [store], path, with_notes)

    own_diff = diff_one_root(store, revision_range, since, None, with_notes)
    nested_stores = _open_nested_stores(store, [own_diff.start, own_diff.end])
    if not nested_stores:
        if revision_range:
            _require_any_file(store.with_snapshot(store.snapshot_at(own_diff.end)))
        else:
            require_memory(store)

    nested_diffs = [diff_one_root(nested, revision_range, since, None, with_notes) for nested in nested_stores]
    result = _combine([own_diff, *nested_diffs])
    return result if revision_range else _add_last_change(result, [store, *nested_stores], None, with_notes)


def _add_last_change(result: Diff, stores: Sequence[Store], path: str | None, with_notes: bool) -> Diff:
    """Return the diff with its `last_change` set, if it is empty."""
    from gitmemory.core.beliefs.last_change import find_last_change

    if not result.is_empty:
        return result
    day_starts = [find_last_change(store, path, with_notes) for store in stores]
    since = max(filter(None, day_starts), default=None)
    if not since:
        return result
    return replace(result, last_change=since.partition("T")[0], last_change_since=since)


def log(
    store: Store, path: str | None, revision_range: str, read_log: Callable[[Store], tuple[list[Event], int]]
) -> Events[Event]:
    """Return the events of all the memories, newest first.

    `read_log` returns the events of one memory, and the number of its notes that changed.
    """
    if path:
        stores = [_store_for_file(store, path)]
    else:
        range_ends = revision_range.replace("...", "..").split("..")
        nested_stores = _open_nested_stores(store, range_ends)
        if not nested_stores:
            require_memory(store)
        stores = [store, *nested_stores]

    all_events: Events[Event] = Events()
    total_note_count = 0
    for root_store in stores:
        events, note_count = read_log(root_store)
        all_events.extend(events)
        total_note_count += note_count

    all_events.sort(key=lambda event: datetime.fromisoformat(event.date), reverse=True)
    all_events.notes = total_note_count
    return all_events


def show(store: Store, name: str, path: str | None, folder: Path) -> Life | Work:
    """Return the history of the belief that `name` stands for, or what a run or a commit did."""
    from gitmemory.agent.memory.show import RUN_ID

    if RUN_ID.fullmatch(name.strip()) or (not path and _is_revision(store, name)):
        return _show_by_id(store, name, path)
    return find_life(store, name, path, folder)


def why(store: Store, name: str, path: str | None, folder: Path) -> Why:
    """Return the origin and the links of the belief that `name` stands for, from the memory that has it."""
    from gitmemory.agent.memory.causes.why import explain
    from gitmemory.agent.memory.show import RUN_ID

    if RUN_ID.fullmatch(name.strip()):
        raise _not_a_belief(name)
    try:
        life = find_life(store, name, path, folder)
    except UsageError:
        current_id = _find_current_id(store, name)
        if not current_id:
            raise
        life = _find_life_by_id(store, current_id, path)
    else:
        # As a word, an id from before a squash finds the entry that cites it, and not the one that it stands for.
        if name != life.id and name in life.text and (current_id := _find_current_id(store, name)):
            life = _find_life_by_id(store, current_id, path)
    return explain(_store_for_file(store, life.path), life)


def _find_current_id(store: Store, name: str) -> str | None:
    """Return the belief id for another id that `--because` accepts: a question's, or one from before a squash."""
    from gitmemory.agent.memory.causes.citing import find_cited_versions

    if len(name) != _ID_LENGTH or not _MAY_BE_ID.fullmatch(name):
        return None
    versions = find_cited_versions(store, name)
    return versions[0].belief_id if len(versions) == 1 else None


def find_life(store: Store, name: str, path: str | None, folder: Path) -> Life:
    """Return the history of the belief that an id, a few words or FILE:LINE stands for. FILE is relative to `folder`.

    Raise Ambiguous if several beliefs fit the words. A word wins over an id that only starts with it.
    """
    from gitmemory.core.beliefs.finder import find_id_at_line
    from gitmemory.core.history.ids import is_full_id

    place = _FILE_AND_LINE.fullmatch(name)
    if place and (_MARKDOWN_PATH.fullmatch(place["file"]) or (folder / place["file"]).is_file()):
        path = store.to_repository_path(place["file"], folder)
        path = store.current_snapshot.resolve_path(path) or path
        belief_id = find_id_at_line(_store_for_file(store, path), path, int(place["line"]))
        return _find_life_by_id(store, belief_id, path)

    if is_full_id(name.strip().lower()):
        with suppress(UsageError):  # it may be a word of the same length
            return _find_life_by_id(store, name, path)
    if life := _find_life_by_words(store, name, path):
        return life
    if not path and not _open_nested_stores(store, []):
        _require_any_file(store)
    if not _MAY_BE_ID.fullmatch(name.strip()):
        raise UsageError(
            f'no belief has the words "{name}", and no id or commit has that name; '
            "try fewer words, or `gitmemory search`"
        )
    try:
        return _find_life_by_id(store, name, path)
    except UsageError as error:
        raise UsageError(f'no belief has the word "{name}", and {error}') from None


def _is_revision(store: Store, name: str) -> bool:
    return "\0" not in name and bool(store.repository.find_commit(name))


def _find_life_by_words(store: Store, words: str, path: str | None) -> Life | None:
    from gitmemory.core.beliefs.finder import Ambiguous, find_by_words
    from gitmemory.core.beliefs.tracing import BeliefHistory

    stores = [_store_for_file(store, path)] if path else [store, *_open_nested_stores(store, [])]
    found_by_fit: dict[Fit, list[tuple[Store, Match]]] = {}
    for root_store in stores:
        for fit, matches in find_by_words(root_store, words, path).items():
            found_by_fit.setdefault(fit, []).extend((root_store, match) for match in matches)
    if not found_by_fit:
        return None

    found = found_by_fit[min(found_by_fit)]
    if len(found) > 1:
        raise Ambiguous(words, [match for _, match in found])
    root_store, match = found[0]
    return BeliefHistory(root_store, root_store.current_snapshot).life(match.id, path)


def _find_life_by_id(store: Store, name: str, path: str | None) -> Life:
    from gitmemory.core.beliefs.tracing import Life

    result = _show_by_id(store, name, path)
    if not isinstance(result, Life):
        raise _not_a_belief(name)
    return result


def _not_a_belief(name: str) -> UsageError:
    return UsageError(f'"{name}" is a run or a commit, and not a belief; `gitmemory show {name}` lists its changes')


def _show_by_id(store: Store, name: str, path: str | None) -> Life | Work:
    """Return a belief's history from the memory that has it, or what a run or a commit did to all the memories."""
    from gitmemory.agent.memory.show import Work
    from gitmemory.agent.memory.show import show as show_in_one_root

    if path:
        return show_in_one_root(_store_for_file(store, path), name, path)

    nested_stores = _open_nested_stores(store, [name, f"{name}^"])
    belief_by_root: dict[Root, Life] = {}
    work_results: list[Work] = []
    errors: list[UsageError] = []
    for root_store in (store, *nested_stores):
        try:
            result = show_in_one_root(root_store, name, None)
        except UsageError as error:
            errors.append(error)
            continue
        if isinstance(result, Work):
            work_results.append(result)
        else:
            belief_by_root[root_store.root] = result

    if len(belief_by_root) > 1:
        root_names = _format_roots(list(belief_by_root))
        raise UsageError(f'"{name}" matches an entry in each of {root_names}; give more of its id')
    if belief_by_root:
        return next(iter(belief_by_root.values()))
    if not work_results:
        raise _most_specific_error(errors)
    if not nested_stores:
        _require_any_file(store)
    return _combine_work(work_results)


def undo(store: Store, name: str, reason: str, dry_run: bool) -> Undo:
    """Undo a run or a commit in this memory.

    If it also changed a memory outside this root, the result's `left` gives the command to undo that. If it changed a
    nested memory, raise UsageError instead, because the user most likely means to undo that too.
    """
    from gitmemory.agent.memory.lookup.dependents import Related
    from gitmemory.agent.memory.undo import undo as undo_in_one_root

    store.repository.require_work_tree()
    if nested_stores := _open_nested_stores(store, [f"{name}^"]):
        _require_nothing_nested_to_undo(store, nested_stores, name, reason)
    else:
        _require_any_file(store)

    reminders = []
    for root in _find_outside_roots_to_undo(store, name):
        command = _format_undo_command(TOP_ROOT, root, name, reason)
        explanation = f"is another memory that {name} changed; to undo that too, run {command} in the repository root"
        reminders.append(Related("", root.folder or ".", 1, "", explanation))

    result = undo_in_one_root(store, name, reason, dry_run)
    return replace(result, left=[*result.left, *reminders])


def _find_outside_roots_to_undo(store: Store, name: str) -> list[Root]:
    """Return the roots above or beside the store's own in which the run or commit is not undone yet."""
    roots = []
    for root in sorted({TOP_ROOT, *store.repository.list_roots()}):
        if store.root.contains(root):
            continue
        outside_store = store.with_root(root)
        if has_any_file(outside_store) and _has_more_to_undo(outside_store, name):
            roots.append(root)
    return roots


def _require_nothing_nested_to_undo(store: Store, nested_stores: Sequence[Store], name: str, reason: str) -> None:
    """Raise UsageError, with the commands to run, unless only the store's own memory has anything left to undo."""
    changed_roots = [nested.root for nested in nested_stores if _has_more_to_undo(nested, name)]
    deleted_roots = [root for root in changed_roots if not (store.repository.top / root.folder).is_dir()]
    if deleted_roots:
        raise UsageError(
            f"nothing was undone: the memory in {_format_roots(deleted_roots)} was deleted, so `undo` cannot work on "
            "it. To bring the folder back, run `git revert` on the commit that deleted it"
        )

    has_own_memory = has_any_file(store)
    if changed_roots:
        roots = changed_roots
        situation = f"{name} changed {_format_roots(roots)}"
    elif not has_own_memory:
        roots = [nested.root for nested in nested_stores]
        situation = f"the memories are in {_format_roots(roots)}"
    else:
        return

    commands = " and ".join(_format_undo_command(store.root, root, name, reason) for root in roots)
    message = f"nothing was undone: `undo` works on one memory at a time, and {situation}. Run {commands}"
    if has_own_memory:
        message += ", and then this command again for the memory in the current folder"
    raise UsageError(message)


def _has_more_to_undo(store: Store, name: str) -> bool:
    from gitmemory.agent.memory.undo import undo as undo_in_one_root

    try:
        return bool(undo_in_one_root(store, name, "", is_dry=True).files)
    except Refused:
        return True
    except UsageError:  # the run belongs to another root
        return False


def _format_undo_command(current_root: Root, target_root: Root, name: str, reason: str) -> str:
    """Return the command to type in `current_root` to undo a run in `target_root`, in backticks."""
    folder = current_root.relative_path(target_root.folder) or "."
    words = ["gitmemory", "-C", folder, "undo", name]
    if reason:
        words.append(reason)
    return f"`{shlex.join(words)}`"


def _open_nested_stores(store: Store, revisions: Sequence[str | None]) -> list[Store]:
    """Return a store for each root inside this one, whether it exists now or at one of the revisions.

    Names that are not valid revisions are ignored.
    """
    repository = store.repository
    roots = set(repository.list_roots())
    for revision in revisions:
        if revision and (commit := repository.find_commit(revision)):
            roots.update(repository.list_roots_at(commit))
    return [store.with_root(root) for root in sorted(roots) if store.root.relative_path(root.folder)]


def _store_for_file(store: Store, path: str) -> Store:
    """Return the store of the nested root that contains the file, or the given store if there is none."""
    root = find_innermost_root(path, store.repository.list_roots())
    return store.with_root(root) if store.root.contains(root) else store


def _require_any_file(store: Store) -> None:
    """Raise the usual error about a missing memory, unless the store has at least one file with a role."""
    if not has_any_file(store):
        require_memory(store)


def _combine(results: Sequence[Result]) -> Result:
    """Combine the results of several roots: join their lists, add their counts, and take the rest from the first."""
    first, *others = results
    values: dict[str, Any] = {}
    for field in fields(first):
        value = getattr(first, field.name)
        for result in others:
            other_value = getattr(result, field.name)
            if isinstance(value, list):
                value = value + [item for item in other_value if item not in value]
            elif isinstance(value, int):
                value += other_value
        values[field.name] = value
    return replace(first, **values)


def _combine_work(results: Sequence[Work]) -> Work:
    """Combine what one run or commit did to several memories."""
    combined = _combine(results)
    # `files` has the changed files that a memory does not describe, which includes the other memories' files.
    undescribed_files = [path for path in combined.files if all(path in result.files for result in results)]
    return replace(combined, files=undescribed_files)


def _most_specific_error(errors: Sequence[UsageError]) -> UsageError:
    """Return the error with the rarest message, because most memories only say that they do not know the name."""
    counts = Counter(str(error) for error in errors)
    return min(reversed(errors), key=lambda error: counts[str(error)])


def _format_roots(roots: Sequence[Root]) -> str:
    return " and ".join(root.folder or "the repository root" for root in roots)
