"""The native git hooks and the merge driver. A hook that was there before is kept, and runs first."""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import CONFLICT, UNINSTALLED
from gitmemory.core.base.root import TOP, roots_above
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.bundled import HOOK_MODULE, PACKAGE, bundled, hook_command
from gitmemory.core.install.framework import (
    LEGACY,
    calls_entry_script,
    framework_of,
    hooks_in_framework,
    uses_framework,
)
from gitmemory.core.install.framework_config import ENTRY_SCRIPT
from gitmemory.core.install.steps import Hooked
from gitmemory.core.install.tracked_hooks import has_tracked_hooks, redirect, undo_redirect

if TYPE_CHECKING:
    from gitmemory.core.store.layout import Layout

# commit-msg does all the judging: it alone sees the index, the message and a merge's parents together.
_SHIMS = {
    "commit-msg": "commit-hook",
    "prepare-commit-msg": "commit-hook",
    "pre-push": "push-hook",
    "pre-receive": "push-hook",
}
_MARK = b"# Written by gitmemory."
_EARLIER = ".before-gitmemory"
# A copy runs under the hook's own name, in a folder beside the hooks' that has links to all else in theirs.
_IN_A_MIRROR = f"""hooks=$(cd "${{0%/*}}" && pwd); name=${{0##*/}}; name=${{name%.legacy}}
mirror=$(mktemp -d "$hooks.XXXXXX") || exit; trap 'rm -rf "$mirror"' EXIT
for each in "$hooks"/* "$hooks"/.[!.]*; do [ ! -e "$each" ] || ln -s "$each" "$mirror"; done
rm -f "$mirror/$name"; cp -P "$hooks/$name{_EARLIER}" "$mirror/$name" && "$mirror/$name" "$@\""""
_DRIVER = "merge.gitmemory.driver"
# If the driver cannot start or fails, git would keep our side alone, with no markers.
_OR_ELSE = (
    f"case $? in 0) ;; {CONFLICT}) exit 1 ;; *) git merge-file -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
)
_ATTRIBUTE = " merge=gitmemory"


def wanted_hooks(repository: Repository) -> list[str]:
    return [name for name in _SHIMS if (name == "pre-receive") == repository.is_bare]


def install_hooks(repository: Repository) -> list[str]:
    """A framework is left only commit-msg, as it would show a hook just one branch of a push."""
    done = _leave_tracked_folder(repository) if has_tracked_hooks(repository) else []
    if is_uninstalled(repository):
        (repository.common_dir / UNINSTALLED).unlink()
        done.append(Hooked("turned the shared hooks on for this repository"))
    for name in wanted_hooks(repository):
        settle = _remove_hook if _is_left_to_framework(repository, name) else _install_hook
        done += settle(repository, name) + _switch_on_framework(repository, name)
    return done


def _leave_tracked_folder(repository: Repository) -> list[str]:
    """A hook of ours that is there and was never committed goes. To take a committed one out is the owner's act."""
    folder = repository.hooks_dir.relative_to(repository.top).as_posix()
    uncommitted = [name for name in _SHIMS if _MARK.decode() not in repository.committed_text(f"{folder}/{name}")]
    done = [step for name in uncommitted for step in _remove_hook(repository, name)]
    return done + redirect(repository, {name: name + _EARLIER for name in wanted_hooks(repository)})


def is_uninstalled(repository: Repository) -> bool:
    return (repository.common_dir / UNINSTALLED).exists()


def remove_hooks(repository: Repository) -> list[str]:
    """A folder outside the repository may serve others too, so there the hooks stay, and are only told to pass."""
    folder = repository.hooks_dir
    if not folder.is_relative_to(repository.top) and not folder.is_relative_to(repository.common_dir):
        if is_uninstalled(repository) or not any(_is_ours(_place_for(repository, name)) for name in _SHIMS):
            return []
        write_whole(repository.common_dir / UNINSTALLED, b"")
        return [f"turned the hooks off for this repository; they stay in {folder}, which others may share"]
    done = [step for name in _SHIMS for step in _remove_hook(repository, name)]
    undo_redirect(repository)
    return done + [step for name in _SHIMS for step in _remove_hook(repository, name)]


def hook_trouble(repository: Repository, name: str) -> str | None:
    """Why this hook would not run gitmemory, if it would not."""
    first, ours = repository.hooks_dir / name, _place_for(repository, name)
    if _is_left_to_framework(repository, name):
        if framework_of(first) and not os.access(first, os.X_OK):
            return "is not executable"
        return None
    if not _is_ours(ours) and name != "pre-push" and hooks_in_framework(repository, name):
        return None
    if not _is_ours(ours) or is_uninstalled(repository):
        return "is not installed"
    if not (os.access(first, os.X_OK) and os.access(ours, os.X_OK)):
        return "is not executable"
    return _python_trouble(ours)


def has_native_hook(repository: Repository, name: str) -> bool:
    """Whether git runs our own script at this stage, directly or as a framework's legacy hook."""
    ours = _place_for(repository, name)
    is_executable = os.access(repository.hooks_dir / name, os.X_OK) and os.access(ours, os.X_OK)
    return is_executable and _is_ours(ours) and not is_uninstalled(repository) and not repository.are_hooks_off


def install_entry_script(repository: Repository) -> list[str]:
    """Every clone gets one, since a teammate may add our hook to the framework's config at any time."""
    place = repository.common_dir / ENTRY_SCRIPT
    script = _script("framework-entry", NAME="pre-commit")
    if _is_script(place, script):
        return []
    write_whole(place, script, 0o755)
    return [Hooked("set up this clone for the gitmemory hook of pre-commit")] if calls_entry_script(repository) else []


def remove_entry_script(repository: Repository) -> None:
    (repository.common_dir / ENTRY_SCRIPT).unlink(missing_ok=True)


def entry_script_trouble(repository: Repository) -> str | None:
    """Return why the hook that `init --pre-commit` added to the config would not run in this clone, if it would not."""
    place = repository.common_dir / ENTRY_SCRIPT
    if not calls_entry_script(repository):
        return None
    if not _is_ours(place) or not os.access(place, os.X_OK):
        return "is not set up in this clone"
    return _python_trouble(place)


def _python_trouble(script: Path) -> str | None:
    called = re.search(r"(?m)^python=(.*)", os.fsdecode(script.read_bytes()))
    python = "".join(shlex.split(called[1])) if called else ""
    return None if os.access(python, os.X_OK) else f"calls {python}, which is gone"


def install_merge_driver(repository: Repository, layout: Layout) -> list[str]:
    """In this clone's own config and attributes, so that a clone without gitmemory merges as git does."""
    command = f"{hook_command('merge').replace('%', '%%')} %O %A %B %P; {_OR_ELSE}"
    others = [
        line for line in _attributes(repository) if line.endswith(_ATTRIBUTE) and _is_of_another_root(repository, line)
    ]
    is_new = _set_attributes(repository, [*dict.fromkeys([*others, *_attributes_for(layout)])])
    if repository.setting(_DRIVER) != command:
        repository.configure(_DRIVER, command)
        is_new = True
    return ["installed the merge driver"] if is_new else []


def merge_driver_covers(repository: Repository, layout: Layout) -> bool:
    return {*_attributes_for(layout)} <= {*_attributes(repository)}


def _attributes_for(layout: Layout) -> list[str]:
    paths = [re.sub(r"[*?\[\\]", r"\\\g<0>", home.path) for home in layout.homes if home.role.is_merged]
    return [f"/{each.replace(' ', '[[:space:]]')}{_ATTRIBUTE}" for each in (*paths, *layout.note_globs)]


def _is_of_another_root(repository: Repository, line: str) -> bool:
    path = re.sub(r"\\(.)", r"\1", line[1:].replace("[[:space:]]", " "))
    return next((root for root in roots_above(path) if (repository.top / root.config).exists()), TOP) != repository.root


def _attributes(repository: Repository) -> list[str]:
    place = repository.common_dir / "info" / "attributes"
    return os.fsdecode(place.read_bytes()).splitlines() if place.exists() else []


def remove_merge_driver(repository: Repository) -> list[str]:
    was_there = has_merge_driver(repository)
    repository.configure(_DRIVER, None)
    if _set_attributes(repository, []) or was_there:
        return ["removed the merge driver"]
    return []


def has_merge_driver(repository: Repository) -> bool:
    return HOOK_MODULE in (repository.setting(_DRIVER) or "")


def _set_attributes(repository: Repository, lines: list[str]) -> bool:
    place = repository.common_dir / "info" / "attributes"
    old = _attributes(repository)
    new = [line for line in old if not line.endswith(_ATTRIBUTE)] + lines
    if sorted(new) != sorted(old):
        write_whole(place, os.fsencode("".join(f"{line}\n" for line in new)))
    return sorted(new) != sorted(old)


def _is_left_to_framework(repository: Repository, name: str) -> bool:
    return name == "commit-msg" and uses_framework(repository)


def _place_for(repository: Repository, name: str) -> Path:
    """A framework's hook stays where it is, and runs ours."""
    place = repository.hooks_dir / name
    return place.with_name(name + LEGACY) if framework_of(place) else place


def _install_hook(repository: Repository, name: str) -> list[str]:
    done: list[str] = []
    place, earlier = _place_for(repository, name), repository.hooks_dir / (name + _EARLIER)
    if os.path.lexists(place) and not _is_ours(place):
        if os.path.lexists(earlier) and (not place.exists() or earlier.read_bytes() != place.read_bytes()):
            raise FileError(
                f"both {place} and {earlier.name} are another tool's hooks; join them in one, and try again"
            )
        place.replace(earlier)
        done.append(f"kept your {name} hook as {earlier.name}; it runs first")
    shim = _script(_SHIMS[name], NAME=name, EARLIER=_calling(earlier))
    if not _is_script(place, shim):
        write_whole(place, shim, 0o755)
        done.append(Hooked(f"installed the {name} hook"))
    return done


def _switch_on_framework(repository: Repository, name: str) -> list[str]:
    place = repository.hooks_dir / name
    if os.access(place, os.X_OK) or not framework_of(place):
        return []
    place.chmod(0o755)
    return [Hooked(f"made the {name} hook executable")]


def _remove_hook(repository: Repository, name: str) -> list[str]:
    done = []
    for place in filter(_is_ours, (repository.hooks_dir / name, repository.hooks_dir / (name + LEGACY))):
        earlier = place.with_name(name + _EARLIER)
        place.unlink()
        done.append(f"removed the {name} hook" + (", and put yours back" if os.path.lexists(earlier) else ""))
        if os.path.lexists(earlier):
            earlier.replace(place)
    return done


def _is_ours(place: Path) -> bool:
    return place.is_file() and _MARK in place.read_bytes()[:200]


def _is_script(place: Path, script: bytes) -> bool:
    return place.is_file() and place.read_bytes() == script and os.access(place, os.X_OK)


def _script(template: str, **values: str) -> bytes:
    """Return a script of the hooks folder, filled in with these values and this machine's paths."""
    gone = f"gitmemory: this hook's {sys.executable} is gone, or no longer has gitmemory. "
    gone += "Install gitmemory, and run `gitmemory init` here."
    values |= {
        "PYTHON": shlex.quote(sys.executable),
        "PACKAGE": shlex.quote(str(PACKAGE)),
        "GONE": shlex.quote(gone),
    }
    return os.fsencode(re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], bundled(f"hooks/{template}")))


def _calling(earlier: Path) -> str:
    """Many hooks find their work by their own name, so each is run under the one that it had."""
    script = os.fsdecode(earlier.read_bytes()) if earlier.is_file() else ""
    shell = re.match(r"#! ?(\S*/(?:env )?(?:ba|da|k)?sh\b[ a-z-]*)$", script.partition("\n")[0])
    if script and (not shell or "BASH_SOURCE" in script):
        return f'sh -c {shlex.quote(_IN_A_MIRROR)} "$0"'
    if shell and re.search(r"\$\{?0", script):
        return f"""earlier="$earlier" {shell[1]} -c '. "$earlier"' "$0\""""
    return '"$earlier"'
