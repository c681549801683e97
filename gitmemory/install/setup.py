"""`init` and `uninstall`."""

from __future__ import annotations

import json
from pathlib import Path

from gitmemory.core.config import DEFAULT_FILES
from gitmemory.core.errors import NoRepository
from gitmemory.core.names import CONFIG_PATH
from gitmemory.install import hooks
from gitmemory.install.bundled import bundled
from gitmemory.install.claude import install_claude, remove_claude
from gitmemory.install.framework import install_framework, remove_framework, require_framework, uses_framework
from gitmemory.install.steps import Created
from gitmemory.repo.disk import write_whole
from gitmemory.repo.git import Repository, create_repository
from gitmemory.roles import ROLES
from gitmemory.roles.charter import CHARTER
from gitmemory.store.layout import Layout, adoption
from gitmemory.store.store import Store


def init(folder: Path, pre_commit: bool, claude: bool) -> list[str]:
    """Returns what was done, which is nothing the second time."""
    done = []
    folder.mkdir(parents=True, exist_ok=True)
    try:
        repository = Repository(folder) if any(folder.iterdir()) else None  # an empty folder starts its own
    except NoRepository:
        repository = None
    if not repository:
        repository = create_repository(folder)
        done.append("started a git repository")
    elif repository.root != folder and not (repository.root / CONFIG_PATH).exists():
        done.append(f"found the repository at {repository.root}")
    if repository.is_bare:
        return hooks.install_hooks(repository)
    if pre_commit:
        require_framework(repository)
    done += _scaffold(Store(repository))
    done += install_claude(repository.root) if claude else []
    if pre_commit:
        done += hooks.remove_hooks(repository) + install_framework(repository)
    store = Store(repository)
    return done + equip(store, store.layout)


def equip(store: Store, layout: Layout, keep_working_hooks: bool = False) -> list[str]:
    """What a clone lacks: the hooks and the merge driver."""
    repository = store.repository
    are_working = not any(hooks.hook_trouble(repository, name) for name in hooks.wanted_hooks(repository))
    done = [] if uses_framework(repository) or (keep_working_hooks and are_working) else hooks.install_hooks(repository)
    return done + hooks.install_merge_driver(repository, [home.path for home in layout.homes if home.role.is_merged])


def uninstall(repository: Repository) -> list[str]:
    """The memory files and the config stay."""
    done = hooks.remove_hooks(repository) + hooks.remove_merge_driver(repository)
    return done if repository.is_bare else done + remove_framework(repository) + remove_claude(repository.root)


def _scaffold(store: Store) -> list[str]:
    tree, done = store.work_tree, list[str]()
    is_adopted = tree.read(CONFIG_PATH) is not None
    paths, imported = adoption(tree, store.config)
    for role, path in paths.items():
        if tree.spelled(path):
            if not is_adopted:
                done.append(f"adopted {path} as it is")
        elif store.head.spelled(path) is None:  # a file that was deleted is for git to bring back
            imports = f"@{imported}\n\n" if imported and ROLES[role] is CHARTER else ""
            write_whole(tree.place(path), (imports + bundled(f"templates/{DEFAULT_FILES[role]}")).encode())
            done.append(Created(f"created {path}"))
    if not is_adopted:
        moved = "".join(
            f"{role} = {json.dumps(path, ensure_ascii=False)}\n"
            for role, path in paths.items()
            if path != DEFAULT_FILES[role]
        )
        write_whole(
            tree.place(CONFIG_PATH),
            (bundled("templates/gitmemory.toml") + (f"\n[files]\n{moved}" if moved else "")).encode(),
        )
        done.append(Created(f"created {CONFIG_PATH}"))
    return done
