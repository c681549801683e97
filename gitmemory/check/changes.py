"""Making a change that the rules can judge out of a snapshot and its parents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache, lru_cache

from gitmemory.core.config import Config
from gitmemory.core.errors import FileError
from gitmemory.core.model import Role
from gitmemory.core.names import CHARTER_TRAILER, CONFIG_PATH, FOLDERS, RUN_TRAILER
from gitmemory.history.past import Past
from gitmemory.markdown.document import Document
from gitmemory.markdown.limits import decode, decode_old
from gitmemory.repo.commits import trailers
from gitmemory.repo.snapshots import Committed, Snapshot
from gitmemory.rules.change import Change, FileChange
from gitmemory.store.store import Store, config_in, role_by_name

_document = lru_cache(maxsize=16)(Document)  # in an audit, each commit's result is the next one's parent


def change_between(
    store: Store,
    parents: Sequence[Committed],
    after: Snapshot,
    message: str | None = None,
    *,
    today: date | None = None,
    past: Past | None = None,
    also: Sequence[str] = (),
) -> Change:
    """The change from `parents` to `after`. `also` names more Markdown files to judge, beside the configured ones."""
    is_disclosed = None if message is None else bool(trailers(message, CHARTER_TRAILER))
    own = config_in(after)
    policy = _policy(store, parents, own, after)
    may_move = is_disclosed is not False or len(parents) > 1 or not any(each.read(CONFIG_PATH) for each in parents)
    homes = own.files if may_move and after.read(CONFIG_PATH) is not None else policy.files
    former = [store.sound_config(parent).files if parent.read(CONFIG_PATH) else policy.files for parent in parents]
    taken = {after.locate(path) or path for path in homes.values()}
    changed = cache(lambda: [path for path in after.changed_from(parents[0] if parents else None) if path not in taken])

    wanted: dict[str, Role | None] = {path: role for role, path in homes.items()}
    wanted |= {path: role_by_name(path) for path in also if path not in taken and not _is_in_folders(path)}
    in_folders = filter(_is_in_folders, changed()) if not {*FOLDERS}.isdisjoint(after.names("")) else ()
    wanted |= dict.fromkeys(path for path in (CONFIG_PATH, *in_folders) if not after.link(path))
    base, files = _merge_base(store, parents), []
    for path, role in wanted.items():
        old_paths = [each.get(role, path) if role and homes.get(role) == path else path for each in former]
        olds = [(parent, parent.locate(old) or old) for parent, old in zip(parents, old_paths, strict=True)]
        if file := _file_change(store, role, path, after, olds, base, bool(is_disclosed)):
            files.append(replace(file, history=past))

    def memory() -> Document:
        path = after.locate(homes["memory"]) if "memory" in homes else None
        return _document(decode_old(after.read(path) or b""), "memory") if path else Document("")

    def elsewhere() -> list[str]:
        return [decode_old(after.read(path) or b"") for path in changed() if path.lower().endswith(".md")]

    change = Change(policy, files, today or store.today, is_disclosed, bool(trailers(message or "", RUN_TRAILER)))
    return replace(change, history=past, memory=memory, elsewhere=elsewhere)


def _file_change(
    store: Store,
    role: Role | None,
    path: str,
    after: Snapshot,
    olds: Sequence[tuple[Committed, str]],
    base: Committed | None,
    is_disclosed: bool,
) -> FileChange | None:
    """None if nothing changed. `olds` has each parent, with the file's path in it."""
    place = after.locate(path) or path
    data = after.read(place)
    is_new_link = _is_link(after, path) and not any(_is_link(parent, path) for parent, _ in olds)
    became_link = is_new_link and (data is None or (bool(olds) and not is_disclosed))
    if not became_link and all(parent.read(old) == data for parent, old in olds) and (olds or data is None):
        return None
    now = None if data is None else _document(decode(data, place) if role else _text(data), role or "charter")
    befores = tuple(_sound_version(store, parent, old, role) for parent, old in olds)
    common = _sound_version(store, base, olds[0][1], role) if base else None
    return FileChange(path if became_link else place, role, now, befores, common, became_link)


def past_of(store: Store, tip: Committed, is_hurried: bool = False) -> Past:
    return Past(store.source(tip), is_hurried)


def _policy(store: Store, parents: Sequence[Committed], own: Config, after: Snapshot) -> Config:
    """The parent's config judges, so that no commit can loosen its own rules. The adopting commit brings its own."""
    adopted = next((parent for parent in parents if parent.entry(CONFIG_PATH)[0]), None)
    if adopted:
        return store.sound_config(adopted)
    if not parents or after.read(CONFIG_PATH) is not None:
        return own
    found = {role: path for role, path in config_in(parents[0]).files.items() if parents[0].spelled(path)}
    return replace(own, files={**own.files, **found})


def _merge_base(store: Store, parents: Sequence[Committed]) -> Committed | None:
    commits = [parent.commit for parent in parents if parent.commit]
    return store.at(store.repository.merge_base(commits)) if len(commits) > 1 else None


def _sound_version(store: Store, snapshot: Committed, path: str, role: Role | None) -> Document | None:
    """A parent's file or, if that cannot be read, the last version that can."""
    if (data := snapshot.read(path)) is None:
        return None
    for version in store.versions_of(snapshot, path) if role else ():
        try:
            return _document(decode(version.read(path) or b"", path), role)
        except FileError:
            continue
    return _document(decode_old(data) if role else _text(data), role or "charter")


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _is_link(snapshot: Snapshot, path: str) -> bool:
    return snapshot.link(snapshot.spelled(path) or path) is not None


def _is_in_folders(path: str) -> bool:
    return path.partition("/")[0] in FOLDERS
