"""A hooks folder that the project keeps in git. Our hooks name this machine, so they must stay out of it.

This clone's git is sent to a folder of ours, whose hooks run the project's. That is done by an include that holds only
at this place, so core.hooksPath keeps its value, and a repository that is moved still runs the project's hooks.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from gitmemory.core.base.errors import FileError
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.bundled import bundled

_INCLUDED = "gitmemory/hooks.config"  # from the git folder
_USUAL = """applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
    post-commit pre-rebase post-checkout post-merge pre-push pre-auto-gc post-rewrite sendemail-validate""".split()
# These slow every command, or change what git does by merely being there. They are forwarded only if they exist.
_RARE = "reference-transaction post-index-change pre-receive update post-receive post-update push-to-checkout".split()


def has_tracked_hooks(repository: Repository) -> bool:
    """Whether a file in the hooks folder would be committed. Husky's own folder is ignored, and so is no such one."""
    folder = repository.hooks_dir
    if repository.is_bare or not folder.is_relative_to(repository.top) or folder.is_relative_to(repository.common_dir):
        return False
    return not repository.ignores((folder / "commit-msg").relative_to(repository.top).as_posix())


def redirect(repository: Repository, renamed: Mapping[str, str]) -> list[str]:
    """`renamed` has the file names under which our own hooks look for an earlier one."""
    theirs, ours = repository.hooks_dir, _folder(repository)
    for name in [*_USUAL, *(name for name in _RARE if (theirs / name).exists())]:
        script = bundled("hooks/forwarding-hook").replace("@NAME@", name)
        write_whole(ours / renamed.get(name, name), script.encode(), 0o755)
    repository.git("config", "--file", str(repository.common_dir / _INCLUDED), "core.hooksPath", str(ours))
    _drop_includes(repository)
    here = re.sub(r"[*?\[\\]", r"\\\g<0>", str(repository.common_dir))
    for pattern in (here, f"{here}/"):  # the second is for linked worktrees
        repository.configure(f"includeIf.gitdir:{pattern}.path", _INCLUDED)
    repository.hooks_dir = Repository(repository.top).hooks_dir
    if repository.hooks_dir != ours:
        raise FileError(f"the hooks in {theirs.name} are tracked, and a later setting keeps git from any other folder")
    return [f"left the tracked hooks in {theirs.relative_to(repository.top)} as they are; they run first"]


def undo_redirect(repository: Repository) -> None:
    _drop_includes(repository)
    shutil.rmtree(_folder(repository), ignore_errors=True)
    (repository.common_dir / _INCLUDED).unlink(missing_ok=True)
    repository.hooks_dir = Repository(repository.top).hooks_dir


def _drop_includes(repository: Repository) -> None:
    query = ("--local", "-z", "--name-only", "--get-regexp", r"^includeif\.", f"^{_INCLUDED}$")
    for key in filter(None, (repository.maybe("config", *query) or "").split("\0")):
        repository.configure(key, None)


def _folder(repository: Repository) -> Path:
    return (repository.common_dir / "gitmemory" / "hooks").resolve()
