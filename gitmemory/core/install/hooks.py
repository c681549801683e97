"""Install, check and remove gitmemory's git hooks and its merge driver.

A hook that the user already had is kept under another name, and our hook runs it first. A "framework" is pre-commit or
prek, which may own the hook files and call gitmemory itself (see `framework.py`).

The functions that install or remove something return a list of short sentences that tell the user what they did.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.globs import escape_for_git
from gitmemory.core.base.interpreter import python_command
from gitmemory.core.base.names import MERGE_CONFLICT_STATUS, UNINSTALLED_MARKER
from gitmemory.core.base.root import TOP_ROOT, Root, possible_roots_above
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.bundled import HOOK_MODULE, PACKAGE_FOLDER, read_bundled_file
from gitmemory.core.install.framework import (
    LEGACY_SUFFIX,
    calls_entry_script,
    find_hooks_in_framework,
    framework_calls_gitmemory,
    framework_that_wrote,
)
from gitmemory.core.install.framework_config import ENTRY_SCRIPT
from gitmemory.core.install.steps import HookInstalled, WroteHook
from gitmemory.core.install.tracked_hooks import has_tracked_hooks, redirect_hooks, undo_redirect
from gitmemory.core.text.patterns import regex

if TYPE_CHECKING:
    from gitmemory.core.store.layout import Layout

# Commits are checked in commit-msg, the only hook that sees the index, the message and a merge's parents together.
_TEMPLATE_BY_HOOK = {
    "commit-msg": "commit-hook",
    "prepare-commit-msg": "commit-hook",
    "pre-push": "push-hook",
    "pre-receive": "push-hook",
}
_SERVER_HOOKS = ("pre-receive",)
_CLIENT_HOOKS = ("commit-msg", "prepare-commit-msg", "pre-push")

_OUR_MARKER = b"# Written by gitmemory."
_MARKER_SEARCH_BYTES = 200
_EARLIER_HOOK_SUFFIX = ".before-gitmemory"

# Matches "@PYTHON@" in a script's template.
_PLACEHOLDER = regex(r"@([A-Z]+)@")
# Matches "python='/opt/venv/bin/python'" in an installed script.
_PYTHON_ASSIGNMENT = regex(r"(?m)^python=(.*)")
# Matches "#!/bin/sh -e" and "#!/usr/bin/env bash". The group is the command.
_SHELL_SHEBANG = regex(r"#! ?(\S*/(?:env )?(?:ba|da|k)?sh\b[ a-z-]*)$")
# Matches "$0" and "${0%/*}".
_USE_OF_SCRIPT_NAME = regex(r"\$\{?0")

# A shell script that runs a copy of the user's earlier hook under its original name. The copy is in a temporary folder
# beside the hooks folder, with links to all the other files of the hooks folder.
_RUN_IN_MIRROR_FOLDER = f"""hooks=$(cd "${{0%/*}}" && pwd); name=${{0##*/}}; name=${{name%.legacy}}
mirror=$(mktemp -d "$hooks.XXXXXX") || exit; trap 'rm -rf "$mirror"' EXIT
for each in "$hooks"/* "$hooks"/.[!.]*; do [ ! -e "$each" ] || ln -s "$each" "$mirror"; done
rm -f "$mirror/$name"; cp -P "$hooks/$name{_EARLIER_HOOK_SUFFIX}" "$mirror/$name" && "$mirror/$name" "$@\""""

_DRIVER_CONFIG_KEY = "merge.gitmemory.driver"
_MERGE_ATTRIBUTE = " merge=gitmemory"
_SPACE_IN_ATTRIBUTES = "[[:space:]]"  # a plain space would end the pattern

# Shell code that falls back to git's own merge if our driver cannot start or crashes. Without it, git would keep only
# our side of the file, with no conflict markers.
_MERGE_FALLBACK = (
    f"case $? in 0) ;; {MERGE_CONFLICT_STATUS}) exit 1 ;; "
    "*) git merge-file -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
)


# Installing hooks


def required_hook_names(repository: Repository) -> list[str]:
    return list(_SERVER_HOOKS if repository.is_bare else _CLIENT_HOOKS)


def require_hooks_folder(repository: Repository) -> None:
    """Raise FileError if git looks for its hooks in something that is no folder, such as /dev/null."""
    folder = repository.hooks_dir
    if folder.exists() and not folder.is_dir():
        raise FileError(
            f"git runs no hooks here, because it looks for them in {folder}, which is not a folder. "
            "If core.hooksPath says so, run `git config --unset core.hooksPath`, and try again"
        )


def install_hooks(repository: Repository) -> list[str]:
    require_hooks_folder(repository)
    steps = []
    if has_tracked_hooks(repository):
        steps += _switch_to_private_folder(repository)
    if is_uninstalled(repository):
        (repository.common_dir / UNINSTALLED_MARKER).unlink()
        steps.append(HookInstalled("turned the shared hooks on for this repository"))

    for name in required_hook_names(repository):
        if _is_handled_by_framework(repository, name):
            steps += _remove_hook(repository, name)
        else:
            steps += _install_hook(repository, name)
        steps += _make_framework_hook_executable(repository, name)
    return steps


def _switch_to_private_folder(repository: Repository) -> list[str]:
    """Stop using a hooks folder that is tracked in git.

    A hook of ours in that folder is deleted, unless it was committed. Removing a committed file is up to the owner.
    """
    folder = repository.hooks_dir.relative_to(repository.top).as_posix()
    steps = []
    for name in _TEMPLATE_BY_HOOK:
        is_committed = _OUR_MARKER.decode() in repository.committed_text(f"{folder}/{name}")
        if not is_committed:
            steps += _remove_hook(repository, name)

    earlier_hook_names = {name: name + _EARLIER_HOOK_SUFFIX for name in required_hook_names(repository)}
    return steps + redirect_hooks(repository, earlier_hook_names)


def _install_hook(repository: Repository, name: str) -> list[str]:
    hook_file = _our_hook_file(repository, name)
    earlier_file = repository.hooks_dir / (name + _EARLIER_HOOK_SUFFIX)

    steps = []
    if os.path.lexists(hook_file) and not _is_our_script(hook_file):
        _keep_earlier_hook(hook_file, earlier_file)
        steps.append(f"kept your {name} hook as {earlier_file.name}; it runs first")

    script = _render_script(_TEMPLATE_BY_HOOK[name], NAME=name, EARLIER=_command_for_earlier_hook(earlier_file))
    if not _is_up_to_date(hook_file, script):
        write_atomically(hook_file, script, mode=0o755)
        steps.append(WroteHook.of(name))
    return steps


def _keep_earlier_hook(hook_file: Path, earlier_file: Path) -> None:
    """Rename the user's hook to `earlier_file`. Raise FileError if that would overwrite a different hook."""
    if os.path.lexists(earlier_file):
        is_same_hook = hook_file.exists() and earlier_file.read_bytes() == hook_file.read_bytes()
        if not is_same_hook:
            raise FileError(
                f"both {hook_file} and {earlier_file.name} are another tool's hooks; "
                "merge them into one file, and try again"
            )
    hook_file.replace(earlier_file)


def _command_for_earlier_hook(earlier_file: Path) -> str:
    """Return the shell command with which our hook runs the user's earlier hook.

    Many hooks look at their own file name to decide what to do, so the hook must see its original name.
    """
    run_directly = '"$earlier"'
    script = os.fsdecode(earlier_file.read_bytes()) if earlier_file.is_file() else ""
    if not script:
        return run_directly

    first_line = script.partition("\n")[0]
    shebang = _SHELL_SHEBANG.match(first_line)
    if not shebang or "BASH_SOURCE" in script:  # it can see the real name of its file
        return f'sh -c {shlex.quote(_RUN_IN_MIRROR_FOLDER)} "$0"'
    if _USE_OF_SCRIPT_NAME.search(script):  # sourcing it lets us set $0
        shell = shebang[1]
        return f"""earlier="$earlier" {shell} -c '. "$earlier"' "$0\""""
    return run_directly


def _make_framework_hook_executable(repository: Repository, name: str) -> list[str]:
    hook_file = repository.hooks_dir / name
    if os.access(hook_file, os.X_OK) or not framework_that_wrote(hook_file):
        return []
    hook_file.chmod(0o755)
    return [HookInstalled(f"made the {name} hook executable")]


def _render_script(template_name: str, **values: str) -> bytes:
    """Return a bundled hook script, with its placeholders replaced by these values and by this machine's paths."""
    missing_python_message = (
        f"gitmemory: the Python that this hook runs, {sys.executable}, is gone, or no longer has gitmemory. "
        "Install gitmemory, and run `gitmemory init` in this repository."
    )
    values["PYTHON"] = shlex.quote(sys.executable)
    values["PACKAGE"] = shlex.quote(str(PACKAGE_FOLDER))
    values["GONE"] = shlex.quote(missing_python_message)

    template = read_bundled_file(f"hooks/{template_name}")
    return os.fsencode(_PLACEHOLDER.sub(lambda match: values[match[1]], template))


# Removing hooks


def remove_hooks(repository: Repository) -> list[str]:
    folder = repository.hooks_dir
    is_inside_repository = folder.is_relative_to(repository.top) or folder.is_relative_to(repository.common_dir)
    if not is_inside_repository:
        return _turn_off_shared_hooks(repository)

    # Ending a redirect changes the hooks folder, and the project's own folder may have hooks of ours too.
    steps = _remove_hooks_in_current_folder(repository)
    undo_redirect(repository)
    steps += _remove_hooks_in_current_folder(repository)
    return steps


def _turn_off_shared_hooks(repository: Repository) -> list[str]:
    """Make our hooks do nothing in this repository. They are not deleted, because other repositories may use them."""
    if is_uninstalled(repository):
        return []
    if not any(_is_our_script(_our_hook_file(repository, name)) for name in _TEMPLATE_BY_HOOK):
        return []

    write_atomically(repository.common_dir / UNINSTALLED_MARKER, b"")
    return [
        f"turned the hooks off for this repository; their files stay in {repository.hooks_dir}, "
        "which other repositories may share"
    ]


def _remove_hooks_in_current_folder(repository: Repository) -> list[str]:
    steps = []
    for name in _TEMPLATE_BY_HOOK:
        steps += _remove_hook(repository, name)
    return steps


def _remove_hook(repository: Repository, name: str) -> list[str]:
    """Delete our hook, and restore the user's earlier hook if there was one."""
    earlier_file = repository.hooks_dir / (name + _EARLIER_HOOK_SUFFIX)
    steps = []
    for hook_file in (repository.hooks_dir / name, repository.hooks_dir / (name + LEGACY_SUFFIX)):
        if not _is_our_script(hook_file):
            continue

        hook_file.unlink()
        if os.path.lexists(earlier_file):
            earlier_file.replace(hook_file)
            steps.append(f"removed the {name} hook, and put yours back")
        else:
            steps.append(f"removed the {name} hook")
    return steps


# Checking hooks


def is_uninstalled(repository: Repository) -> bool:
    """Return whether `uninstall` turned off, for this repository, the hooks that it shares with others."""
    return (repository.common_dir / UNINSTALLED_MARKER).exists()


def describe_hook_problem(repository: Repository, name: str) -> str | None:
    """Return why a hook would not run gitmemory, such as "is not installed", or None if it works."""
    file_run_by_git = repository.hooks_dir / name
    our_file = _our_hook_file(repository, name)

    if _is_handled_by_framework(repository, name):
        if framework_that_wrote(file_run_by_git) and not os.access(file_run_by_git, os.X_OK):
            return "is not executable"
        return None

    if not _is_our_script(our_file):
        is_run_by_framework = name != "pre-push" and find_hooks_in_framework(repository, name)
        return None if is_run_by_framework else "is not installed"
    if is_uninstalled(repository):
        return "is not installed"
    if not os.access(file_run_by_git, os.X_OK) or not os.access(our_file, os.X_OK):
        return "is not executable"
    return _describe_missing_python(our_file)


def has_native_hook(repository: Repository, name: str) -> bool:
    """Return whether git runs our own script for this hook, either directly or as a framework's legacy hook."""
    our_file = _our_hook_file(repository, name)
    is_executable = os.access(repository.hooks_dir / name, os.X_OK) and os.access(our_file, os.X_OK)
    is_turned_off = is_uninstalled(repository) or repository.are_hooks_off
    return is_executable and _is_our_script(our_file) and not is_turned_off


def _is_handled_by_framework(repository: Repository, name: str) -> bool:
    """Return whether a framework replaces this hook of ours.

    It may replace only commit-msg. At pre-push, it would show gitmemory just one of the pushed branches.
    """
    return name == "commit-msg" and framework_calls_gitmemory(repository)


def _our_hook_file(repository: Repository, name: str) -> Path:
    """Return where our script belongs. If a framework owns the hook, that is NAME.legacy, which the framework runs."""
    hook_file = repository.hooks_dir / name
    if framework_that_wrote(hook_file):
        return hook_file.with_name(name + LEGACY_SUFFIX)
    return hook_file


def _is_our_script(file: Path) -> bool:
    return file.is_file() and _OUR_MARKER in file.read_bytes()[:_MARKER_SEARCH_BYTES]


def _is_up_to_date(file: Path, script: bytes) -> bool:
    return file.is_file() and file.read_bytes() == script and os.access(file, os.X_OK)


def _describe_missing_python(script_file: Path) -> str | None:
    """Return a description of the problem if the Python that a script calls no longer exists."""
    assignment = _PYTHON_ASSIGNMENT.search(os.fsdecode(script_file.read_bytes()))
    python = "".join(shlex.split(assignment[1])) if assignment else ""
    if os.access(python, os.X_OK):
        return None
    return f"calls {python}, which is gone"


# The entry script, which a framework's config calls. It is in the git folder, and names this machine's Python.


def install_entry_script(repository: Repository) -> list[str]:
    """Install the entry script. Every clone gets it, since a teammate may add our hook to the config at any time."""
    script_file = repository.common_dir / ENTRY_SCRIPT
    script = _render_script("framework-entry", NAME="pre-commit")
    if _is_up_to_date(script_file, script):
        return []

    write_atomically(script_file, script, mode=0o755)
    if calls_entry_script(repository):
        return [HookInstalled("set up this clone for the gitmemory hook of pre-commit")]
    return []


def remove_entry_script(repository: Repository) -> None:
    (repository.common_dir / ENTRY_SCRIPT).unlink(missing_ok=True)


def describe_entry_script_problem(repository: Repository) -> str | None:
    """Return why the hook that `init --pre-commit` added to the config would fail in this clone, or None."""
    if not calls_entry_script(repository):
        return None

    script_file = repository.common_dir / ENTRY_SCRIPT
    if not _is_our_script(script_file) or not os.access(script_file, os.X_OK):
        return "is not set up in this clone"
    return _describe_missing_python(script_file)


# The merge driver


def install_merge_driver(repository: Repository, layout: Layout) -> list[str]:
    """Make git use our merge driver for the memory's files.

    Only .git/config and .git/info/attributes are changed, so a clone without gitmemory merges as git normally does.
    """
    other_memories_lines = [
        line
        for line in _read_attributes(repository)
        if line.endswith(_MERGE_ATTRIBUTE) and _root_of_attribute_line(repository, line) != repository.root
    ]
    wanted_lines = list(dict.fromkeys(other_memories_lines + _attribute_lines_for(layout)))
    is_changed = _replace_our_attribute_lines(repository, wanted_lines)

    command = _merge_driver_command()
    if repository.get_config(_DRIVER_CONFIG_KEY) != command:
        repository.set_config(_DRIVER_CONFIG_KEY, command)
        is_changed = True
    return ["installed the merge driver"] if is_changed else []


def remove_merge_driver(repository: Repository) -> list[str]:
    had_driver = has_merge_driver(repository)
    repository.set_config(_DRIVER_CONFIG_KEY, None)
    had_attributes = _replace_our_attribute_lines(repository, [])
    return ["removed the merge driver"] if had_driver or had_attributes else []


def has_merge_driver(repository: Repository) -> bool:
    return HOOK_MODULE in (repository.get_config(_DRIVER_CONFIG_KEY) or "")


def merge_driver_covers(repository: Repository, layout: Layout) -> bool:
    """Return whether the merge driver is turned on for every file in the layout that needs it."""
    return set(_attribute_lines_for(layout)) <= set(_read_attributes(repository))


def _merge_driver_command() -> str:
    # Name Python by its full path, because another package also installs a program called git-memory.
    command = shlex.join([*python_command(HOOK_MODULE), "merge"])
    escaped_command = command.replace("%", "%%")
    return f"{escaped_command} %O %A %B %P; {_MERGE_FALLBACK}"


def _attribute_lines_for(layout: Layout) -> list[str]:
    """Return the attribute lines that a layout needs, such as "/MEMORY.md merge=gitmemory"."""
    patterns = [escape_for_git(file.path) for file in layout.files if file.role.is_merged]
    patterns += layout.note_globs
    return [f"/{pattern.replace(' ', _SPACE_IN_ATTRIBUTES)}{_MERGE_ATTRIBUTE}" for pattern in patterns]


def _root_of_attribute_line(repository: Repository, line: str) -> Root:
    """Return the memory that one of our attribute lines belongs to: the nearest folder above it with a config."""
    escaped_path = line[1:].replace(_SPACE_IN_ATTRIBUTES, " ")  # skip the leading slash
    path = re.sub(r"\\(.)", r"\1", escaped_path)
    for root in possible_roots_above(path):
        if (repository.top / root.config_path).exists():
            return root
    return TOP_ROOT


def _read_attributes(repository: Repository) -> list[str]:
    file = _attributes_file(repository)
    return os.fsdecode(file.read_bytes()).splitlines() if file.exists() else []


def _replace_our_attribute_lines(repository: Repository, our_lines: list[str]) -> bool:
    """Replace the lines that name our merge driver, and return whether the file changed."""
    old_lines = _read_attributes(repository)
    new_lines = [line for line in old_lines if not line.endswith(_MERGE_ATTRIBUTE)] + our_lines
    if sorted(new_lines) == sorted(old_lines):
        return False

    text = "".join(f"{line}\n" for line in new_lines)
    write_atomically(_attributes_file(repository), os.fsencode(text))
    return True


def _attributes_file(repository: Repository) -> Path:
    return repository.common_dir / "info" / "attributes"
