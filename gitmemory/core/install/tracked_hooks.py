"""Handle a project that commits its hooks folder to git.

Our hooks contain paths on this machine, so they must not go into that folder. Instead, git is redirected to a private
hooks folder in .git, whose scripts forward each hook to the project's own.

The redirect is a conditional include (`includeIf.gitdir`) that applies only at the repository's current location. So
core.hooksPath keeps its value, and a repository that is moved still runs the project's hooks.
"""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.globs import escape_for_git
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.repository import Repository, split_nul
from gitmemory.core.install.bundled import read_bundled_file

_INCLUDED_CONFIG = "gitmemory/hooks.config"  # relative to the git folder

_ALWAYS_FORWARDED_HOOKS = """
    applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
    post-commit pre-rebase post-checkout post-merge pre-push pre-auto-gc post-rewrite sendemail-validate
""".split()

# These hooks slow down every git command, or change git's behaviour merely by existing.
_HOOKS_FORWARDED_IF_PRESENT = """
    reference-transaction post-index-change pre-receive update post-receive post-update push-to-checkout
""".split()


def has_tracked_hooks(repository: Repository) -> bool:
    """Return whether a new file in the hooks folder would be committed. That is not so for Husky's ignored folder."""
    folder = repository.hooks_dir
    if repository.is_bare or not folder.is_relative_to(repository.top) or folder.is_relative_to(repository.common_dir):
        return False

    hook_path = (folder / "commit-msg").relative_to(repository.top).as_posix()
    return not repository.is_ignored(hook_path)


def redirect_hooks(repository: Repository, file_names: Mapping[str, str]) -> list[str]:
    """Redirect git to the private hooks folder, and return a description of what was done.

    `file_names` gives another file name to the forwarding script of each hook that gitmemory will install itself. Our
    hook runs the file with that name first.
    """
    project_folder = repository.hooks_dir
    private_folder = _private_hooks_folder(repository)

    optional_hooks = [name for name in _HOOKS_FORWARDED_IF_PRESENT if (project_folder / name).exists()]
    for name in _ALWAYS_FORWARDED_HOOKS + optional_hooks:
        script = read_bundled_file("hooks/forwarding-hook").replace("@NAME@", name)
        write_atomically(private_folder / file_names.get(name, name), script.encode(), mode=0o755)

    included_config = repository.common_dir / _INCLUDED_CONFIG
    repository.git("config", "--file", str(included_config), "core.hooksPath", str(private_folder))

    _remove_includes(repository)
    git_dir_pattern = escape_for_git(str(repository.common_dir))
    repository.set_config(f"includeIf.gitdir:{git_dir_pattern}.path", _INCLUDED_CONFIG)
    repository.set_config(f"includeIf.gitdir:{git_dir_pattern}/.path", _INCLUDED_CONFIG)  # for linked work trees

    _reload_hooks_dir(repository)
    if repository.hooks_dir != private_folder:
        raise FileError(
            f"cannot install the hooks: the hooks in {project_folder.name} are tracked, so gitmemory needs a folder of "
            "its own, but another setting of core.hooksPath overrides that folder. "
            "`git config --show-origin --get-all core.hooksPath` shows where it is set"
        )
    return [f"left the tracked hooks in {project_folder.relative_to(repository.top)} as they are; they run first"]


def undo_redirect(repository: Repository) -> None:
    """Delete the private hooks folder, and let git use the project's folder again."""
    _remove_includes(repository)
    shutil.rmtree(_private_hooks_folder(repository), ignore_errors=True)
    (repository.common_dir / _INCLUDED_CONFIG).unlink(missing_ok=True)
    _reload_hooks_dir(repository)


def _remove_includes(repository: Repository) -> None:
    """Remove every conditional include of our config file, including those for earlier locations of the repository."""
    key_pattern = r"^includeif\."
    value_pattern = f"^{_INCLUDED_CONFIG}$"
    output = repository.git_or_none(
        "config", "--local", "-z", "--name-only", "--get-regexp", key_pattern, value_pattern
    )
    for key in split_nul(output or ""):
        repository.set_config(key, None)


def _reload_hooks_dir(repository: Repository) -> None:
    repository.hooks_dir = Repository(repository.top).hooks_dir


def _private_hooks_folder(repository: Repository) -> Path:
    return (repository.common_dir / "gitmemory" / "hooks").resolve()
