"""The steps of `init` and `uninstall` that need no agent client."""

from __future__ import annotations

import shlex
from pathlib import Path

from gitmemory.core.base.author import current_author
from gitmemory.core.base.errors import NoRepository, UsageError
from gitmemory.core.base.names import CONFIG_PATH
from gitmemory.core.base.root import Root
from gitmemory.core.check.pending_history import PendingHistory
from gitmemory.core.git.commits import commits
from gitmemory.core.git.repository import Repository, create_repository
from gitmemory.core.git.writing import exclude
from gitmemory.core.install import hooks
from gitmemory.core.install.framework import install_framework, remove_framework, repair_configs
from gitmemory.core.install.steps import Advice, Hooked
from gitmemory.core.install.tracked_hooks import has_tracked_hooks
from gitmemory.core.store.finding import has_any_file
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.credential_files import has_credential_name
from gitmemory.core.text.words import named

_MOST_READ = 3000  # commits; a longer history waits for the first blame or brief


def install_checks(repository: Repository, use_pre_commit: bool) -> list[str]:
    """Install the hooks and the merge driver, once the memory's files are there. Return what was done."""
    done = repair_configs(repository)
    if use_pre_commit:
        done += install_framework(repository)
    store = Store(repository)
    return done + equip(store, store.layout) + _keep_credentials_out(store)


def repository_for(folder: Path, has_named_file: bool) -> tuple[Repository, list[str]]:
    """Return the repository and root for a folder, and what was done. An empty folder or a memory's becomes a root."""
    folder.mkdir(parents=True, exist_ok=True)
    is_empty = not any(folder.iterdir())
    try:
        repository = Repository(folder)
    except NoRepository:
        return create_repository(folder), ["started a git repository"]
    if is_empty and not _may_keep(repository, folder):
        return create_repository(folder), ["started a git repository"]
    if repository.is_bare or (repository.folder == folder and not repository.root.folder):
        return repository, []
    here = repository.with_root(Root(folder.relative_to(repository.top).as_posix()))
    if (here.folder / CONFIG_PATH).exists():
        return here, []
    is_adopted = (repository.folder / CONFIG_PATH).exists()
    if (is_empty or has_named_file or has_any_file(Store(here))) and not (
        is_adopted and _keeps_files_in(repository, here.root)
    ):
        return here, [f"made {here.root.folder} the root of a memory, in the repository at {repository.top}"]
    return repository, [] if is_adopted else [f"found the repository at {repository.top}"]


def _may_keep(repository: Repository, folder: Path) -> bool:
    """Return whether a new memory in this folder belongs in the repository around it."""
    if repository.is_bare or repository.ignores(f"{folder.relative_to(repository.top).as_posix()}/{CONFIG_PATH}"):
        return False
    if Path.home().resolve().is_relative_to(repository.top):  # such a repository is mostly for dotfiles
        return any(root.folder for root in repository.roots())
    return True


def _keeps_files_in(repository: Repository, root: Root) -> bool:
    store = Store(repository)
    return any(map(root.inner, [*store.layout.paths(), *store.layout.notes(store.current)]))


def _keep_credentials_out(store: Store) -> list[str]:
    """The next step is `git add --all`. This clone's own list is used, so that no file of the project's changes."""
    repository = store.repository
    new = [path for path in repository.unsaved() if has_credential_name(path) and not store.head.is_file(path)]
    staged = sorted({*new} & repository.staged(store.head.commit).keys())
    for path in new:
        exclude(repository, path)
    if staged:
        return [Advice(f"Credentials are staged. Take them out with `{shlex.join(['git', 'reset', '--', *staged])}`.")]
    return [f"had git ignore {named(new)} in this clone, as credentials"] if new else []


def read_history(store: Store) -> None:
    """Fill the cache that the hooks use. Without it, they search only the recent commits for killed ideas."""
    tip = store.head.commit
    if tip and not commits(store.repository, "-1", f"--skip={_MOST_READ}", tip, "--"):
        PendingHistory(store, [store.head], store.current).killed_ideas()


def equip(store: Store, layout: Layout, keep_working_hooks: bool = False) -> list[str]:
    """What a clone lacks: the hooks and the merge driver."""
    repository = store.repository
    are_working = not any(hooks.hook_trouble(repository, name) for name in hooks.wanted_hooks(repository))
    are_working = are_working and not has_tracked_hooks(repository)
    done = [] if keep_working_hooks and are_working else hooks.install_hooks(repository)
    return done + hooks.install_entry_script(repository) + hooks.install_merge_driver(repository, layout)


def ensure_hooks(store: Store, layout: Layout) -> list[str]:
    """Install what this clone lacks, for an agent that is about to work here. Return news for its brief."""
    is_new = any(isinstance(step, Hooked) for step in equip(store, layout, keep_working_hooks=True))
    if not is_new:
        return []
    return ["This clone had no working hooks, so they were installed."]


def uninstall(repository: Repository) -> list[str]:
    """The memory files and the config stay."""
    if current_author(repository.git_dir).is_agent:
        raise UsageError("only the owner uninstalls gitmemory, from outside a run")
    done = hooks.remove_hooks(repository) + hooks.remove_merge_driver(repository)
    if repository.is_bare:
        return done
    hooks.remove_entry_script(repository)

    return done + remove_framework(repository)
