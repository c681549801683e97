"""The steps of `gitmemory init` and `gitmemory uninstall` that do not involve an agent client.

Most functions here return a list of short sentences for the user, one for each step that they took.
"""

from __future__ import annotations

import shlex
from pathlib import Path

from gitmemory.core.base.author import current_author
from gitmemory.core.base.errors import NoRepositoryError, UsageError
from gitmemory.core.base.names import CONFIG_PATH
from gitmemory.core.base.root import TOP_ROOT, Root
from gitmemory.core.check.pending_history import PendingHistory
from gitmemory.core.git.commits import list_commits
from gitmemory.core.git.repository import Repository, create_repository
from gitmemory.core.git.writing import ignore_in_this_clone
from gitmemory.core.install import hooks
from gitmemory.core.install.framework import install_framework, remove_framework, repair_configs
from gitmemory.core.install.steps import Advice, HookInstalled
from gitmemory.core.install.tracked_hooks import has_tracked_hooks
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.preconditions import has_any_file
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.credential_files import has_credential_name
from gitmemory.core.text.words import format_paths

_MAX_COMMITS_TO_PRELOAD = 3000  # a longer history is read by the first `blame` or `brief` instead


def find_or_create_repository(folder: Path, has_named_file: bool) -> tuple[Repository, list[str]]:
    """Return the repository that `init` should set up for a folder, creating one if needed, and the steps taken.

    `has_named_file` is true if the user named the memory file.
    """
    folder.mkdir(parents=True, exist_ok=True)
    is_empty = not any(folder.iterdir())
    try:
        repository = Repository(folder)
    except NoRepositoryError:
        return create_repository(folder), ["started a git repository"]
    if is_empty and not _can_host_new_memory(repository, folder):
        return create_repository(folder), ["started a git repository"]

    is_top_folder = repository.root == TOP_ROOT and repository.folder == folder
    if repository.is_bare or is_top_folder:
        return repository, []
    return _choose_root(repository, folder, wants_own_memory=is_empty or has_named_file)


def _choose_root(repository: Repository, subfolder: Path, wants_own_memory: bool) -> tuple[Repository, list[str]]:
    """Decide whether a subfolder of a repository gets a memory of its own, or uses the memory above it."""
    subfolder_root = Root(subfolder.relative_to(repository.top).as_posix())
    subfolder_repository = repository.with_root(subfolder_root)
    if (subfolder_repository.folder / CONFIG_PATH).exists():
        return subfolder_repository, []

    has_outer_config = (repository.folder / CONFIG_PATH).exists()
    if wants_own_memory or has_any_file(Store(subfolder_repository)):
        is_used_by_outer_memory = has_outer_config and _has_memory_files_in(repository, subfolder_root)
        if not is_used_by_outer_memory:
            step = f"made {subfolder_root.folder} the root of a memory, in the repository at {repository.top}"
            return subfolder_repository, [step]

    if has_outer_config:
        return repository, []
    return repository, [f"found the repository at {repository.top}"]


def _can_host_new_memory(repository: Repository, folder: Path) -> bool:
    """Return whether a new memory in this folder belongs in the surrounding repository."""
    if repository.is_bare:
        return False

    relative_folder = folder.relative_to(repository.top).as_posix()
    if repository.is_ignored(f"{relative_folder}/{CONFIG_PATH}"):
        return False

    # A repository that contains the home folder is usually for dotfiles, unless it already has memories in subfolders.
    if Path.home().resolve().is_relative_to(repository.top):
        return any(root != TOP_ROOT for root in repository.list_roots())
    return True


def _has_memory_files_in(repository: Repository, subfolder: Root) -> bool:
    store = Store(repository)
    paths = store.layout.paths() + store.layout.note_paths(store.current_snapshot)
    return any(subfolder.relative_path(path) for path in paths)


def install_checks(repository: Repository, use_pre_commit: bool) -> list[str]:
    """Install the hooks and the merge driver. The memory's files must exist already."""
    steps = repair_configs(repository)
    if use_pre_commit:
        steps += install_framework(repository)

    store = Store(repository)
    steps += hooks.install_hooks(repository)
    steps += hooks.install_entry_script(repository)
    steps += hooks.install_merge_driver(repository, store.layout)
    steps += _ignore_credential_files(store)
    return steps


def _ignore_credential_files(store: Store) -> list[str]:
    """Make git ignore uncommitted files that look like credentials, because the user's next step is `git add --all`.

    They go in .git/info/exclude, so that none of the project's files changes.
    """
    repository = store.repository
    new_files = [
        path for path in repository.uncommitted_paths() if has_credential_name(path) and not store.head.is_file(path)
    ]
    if not new_files:
        return []

    staged_files = sorted(set(new_files) & repository.staged_entries(store.head.commit).keys())
    for path in new_files:
        ignore_in_this_clone(repository, path)

    if staged_files:
        unstage_command = shlex.join(["git", "reset", "--", *staged_files])
        return [Advice(f"Credentials are staged. Unstage them with `{unstage_command}`.")]
    return [f"told git to ignore {format_paths(new_files)} in this clone, to keep credentials out of commits"]


def warm_history_cache(store: Store) -> None:
    """Fill the history cache that the hooks use. Without it, they search only the recent commits for killed ideas."""
    tip = store.head.commit
    if not tip:
        return

    is_too_long = bool(list_commits(store.repository, "-1", f"--skip={_MAX_COMMITS_TO_PRELOAD}", tip, "--"))
    if not is_too_long:
        PendingHistory(store, [store.head], store.current_snapshot).killed_ideas()


def ensure_hooks(store: Store, layout: Layout) -> list[str]:
    """Install any hooks and merge driver that this clone lacks, before an agent works here.

    Return a notice for the agent if hooks had to be installed.
    """
    repository = store.repository
    steps = []
    has_broken_hook = any(
        hooks.describe_hook_problem(repository, name) for name in hooks.required_hook_names(repository)
    )
    if has_broken_hook or has_tracked_hooks(repository):
        steps += hooks.install_hooks(repository)
    steps += hooks.install_entry_script(repository)
    steps += hooks.install_merge_driver(repository, layout)

    if any(isinstance(step, HookInstalled) for step in steps):
        return ["This clone had no working hooks, so they were installed."]
    return []


def uninstall(repository: Repository) -> list[str]:
    """Remove the hooks and the merge driver. The memory files and the config are kept."""
    if current_author(repository.git_dir).is_agent:
        raise UsageError(
            "only the owner can uninstall gitmemory, and this command was started by the agent or during its run"
        )

    steps = hooks.remove_hooks(repository)
    steps += hooks.remove_merge_driver(repository)
    if not repository.is_bare:
        hooks.remove_entry_script(repository)
        steps += remove_framework(repository)
    return steps
