"""What lies between a snapshot and its parents: the guarded files that differ, and the policy that judges them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from gitmemory.core.config import Config
from gitmemory.core.errors import ConfigError, FileError
from gitmemory.core.names import CONFIG_PATH, is_in_our_folders
from gitmemory.markdown.document import Document
from gitmemory.markdown.limits import decode, decode_old
from gitmemory.repo.snapshots import Committed, Snapshot
from gitmemory.roles.memory import MEMORY
from gitmemory.roles.role import NO_ROLE, Role
from gitmemory.rules.change import Change, FileChange, Occasion
from gitmemory.store.layout import Home, Layout, usual_files
from gitmemory.store.store import Store, config_in


def change_between(
    store: Store,
    parents: Sequence[Committed],
    after: Snapshot,
    occasion: Occasion,
    also: Sequence[str] = (),
    but: Collection[str] = (),
) -> Change:
    """`also` names more Markdown files to judge, beside the configured ones; `but`, files to leave out."""
    own = config_in(after)
    policy = _policy(store, parents, own, after)
    is_adopted = any(each.read(CONFIG_PATH) for each in parents)
    may_move = occasion.is_disclosed is not False or len(parents) > 1 or not is_adopted
    layout = Layout.of(after, own if may_move and after.read(CONFIG_PATH) is not None else policy)
    former = [Layout.of(each, store.sound_config(each) if each.read(CONFIG_PATH) else policy) for each in parents]

    @cache
    def others() -> list[str]:
        return [path for path in after.changed_from(parents[0] if parents else None) if not layout.role_of(path)]

    named = {path: layout.reader_of(path) for path in also if not layout.role_of(path) and not is_in_our_folders(path)}
    in_folders = filter(is_in_our_folders, others()) if any(map(is_in_our_folders, after.names(""))) else ()
    named |= {path: NO_ROLE for path in (CONFIG_PATH, *in_folders) if not after.link(path)}
    base, files = _merge_base(store, parents), []
    for home in (*layout.homes, *(Home(role, path, after.locate(path) or path) for path, role in named.items())):
        moved_from = [each.primary(home.role) if home in layout.homes else None for each in former]
        olds = [
            (parent, old or parent.locate(home.named) or home.named)
            for parent, old in zip(parents, moved_from, strict=True)
        ]
        if (file := _file_change(store, home, after, olds, base, occasion)) and file.path not in but:
            files.append(file)

    def memory() -> Document:
        path = layout.primary(MEMORY)
        return MEMORY.read(decode_old(after.read(path) or b"") if path else "")

    def elsewhere() -> list[str]:
        return [decode_old(after.read(path) or b"") for path in others() if path.lower().endswith(".md")]

    return Change(**vars(occasion), config=policy, files=files, memory=memory, elsewhere=elsewhere, rewritten=0)


def _file_change(
    store: Store,
    home: Home,
    after: Snapshot,
    olds: Sequence[tuple[Committed, str]],
    base: Committed | None,
    occasion: Occasion,
) -> FileChange | None:
    """None if nothing changed. `olds` has each parent, with the file's path in it."""
    role, data = home.role, after.read(home.path)
    is_new_link = _is_link(after, home.named) and not any(_is_link(parent, home.named) for parent, _ in olds)
    became_link = is_new_link and (data is None or (bool(olds) and not occasion.is_disclosed))
    if not became_link and all(parent.read(old) == data for parent, old in olds) and (olds or data is None):
        return None
    now = None if data is None else role.read(_text(data) if role is NO_ROLE else decode(data, home.path))
    befores = tuple(_sound_version(store, parent, old, role) for parent, old in olds)
    common = _sound_version(store, base, olds[0][1], role) if base else None
    return FileChange(
        home.named if became_link else home.path, role, now, befores, common, became_link, occasion.history
    )


def _policy(store: Store, parents: Sequence[Committed], own: Config, after: Snapshot) -> Config:
    """The parent's config judges, so that no commit can loosen its own rules. The adopting commit brings its own."""
    adopted = next((parent for parent in parents if parent.entry(CONFIG_PATH)[0]), None)
    if adopted:
        return store.sound_config(adopted)
    if not parents or after.read(CONFIG_PATH) is not None:
        return own
    return replace(own, files=usual_files(parents[0], after))


def _merge_base(store: Store, parents: Sequence[Committed]) -> Committed | None:
    commits = [parent.commit for parent in parents if parent.commit]
    return store.at(store.repository.merge_base(commits)) if len(commits) > 1 else None


def _sound_version(store: Store, snapshot: Committed, path: str, role: Role) -> Document | None:
    """A parent's file or, if that cannot be read, the last version that can."""
    if (data := snapshot.read(path)) is None:
        return None
    for version in store.versions_of(snapshot, path) if role is not NO_ROLE or path == CONFIG_PATH else ():
        try:
            if role is NO_ROLE:
                config_in(version)
            return role.read(decode(version.read(path) or b"", path))
        except (ConfigError, FileError):
            continue
    return role.read(_text(data) if role is NO_ROLE else decode_old(data))


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _is_link(snapshot: Snapshot, path: str) -> bool:
    return snapshot.link(snapshot.spelled(path) or path) is not None
