"""Where a project's auto memory and its history are. It starts no process, as most hooks end here."""

from __future__ import annotations

import json
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gitmemory.core.base.names import CONFIG_PATH

HISTORIES = "gitmemory"  # in the client's own folder
_LONGEST_NAME = 200  # characters of a project's name; the client adds a hash to one that it cuts there

Stamps = dict[str, list[int]]  # by path; a file's stamp changes whenever the file does


class AutoMemory(NamedTuple):
    folder: Path  # with no link in it

    @property
    def history(self) -> Path:
        """Its git folder. That lies outside it, and so outlives its deletion, and the plugin's."""
        name = f"{_as_name(self.folder)[-100:].lstrip('-')}-{zlib.crc32(os.fsencode(self.folder)):08x}"
        return clients_home() / HISTORIES / name

    @property
    def is_adopted(self) -> bool:
        """Whether it lies in a repository that has gitmemory's own config, and so its hooks."""
        top = _top_above(self.folder)
        inside = (each for each in (self.folder, *self.folder.parents) if top and each.is_relative_to(top))
        return any((each / CONFIG_PATH).exists() for each in inside)

    def stamps(self) -> Stamps:
        """Of its Markdown files, without hidden ones and links."""
        found = {}
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for place in (Path(parent, name) for name in names if name.lower().endswith(".md") and name[0] != "."):
                with suppress(FileNotFoundError):
                    if not place.is_symlink() and place.is_file():
                        path, status = place.relative_to(self.folder).as_posix(), place.stat()
                        found[path] = [status.st_ctime_ns, status.st_mtime_ns, status.st_size]
        return found

    def state(self) -> dict[str, Any]:
        """The `stamps` as they were last committed, the `head` then, and the commit last `told` to a session."""
        return table_in(self.history / "plugin.json")

    def changed(self, stamps: Stamps) -> list[str]:
        known = self.state().get("stamps", {})
        return sorted(path for path in {*stamps, *known} if stamps.get(path) != known.get(path))

    def enter(self) -> None:
        """Have git, and so all of gitmemory, take this folder with its history. This changes the whole process."""
        self.folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self.folder)
        for name in ("GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"):
            os.environ.pop(name, None)
        os.environ.update(GIT_DIR=str(self.history), GIT_WORK_TREE=str(self.folder))


def clients_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser().resolve()


def of_project(project: Path, transcript: str = "") -> AutoMemory:
    """A repository's folders and work trees share one. The client's settings may put it elsewhere."""
    project = project.resolve()
    top = _top_above(project) or project
    files = [each / ".claude" / name for each in (project, top) for name in ("settings.local.json", "settings.json")]
    for file in (*files, clients_home() / "settings.json"):
        named = table_in(file).get("autoMemoryDirectory")
        if isinstance(named, str) and _is_full_path(named):
            return AutoMemory(Path(named).expanduser().resolve())
    places = [usual_folder(_chosen_name() or project_name(main_folder(project)))]
    places += [Path(transcript).with_name("memory")] if transcript else []
    memories = [AutoMemory(place.resolve()) for place in places]
    return next((each for each in memories if each.folder.is_dir() or each.history.is_dir()), memories[0])


def main_folder(project: Path) -> Path:
    """Return the folder that a project's auto memory is named after: its repository's main work tree, or itself."""
    project = project.resolve()
    return _main_work_tree(_top_above(project) or project)


def usual_folder(name: str) -> Path:
    return clients_home() / "projects" / name / "memory"


def _chosen_name() -> str:
    """Return the project's name that the environment gives, if the client would take it."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return name
    return ""


def holding(file: Path, own: AutoMemory) -> AutoMemory | None:
    """The auto memory that a file is in: the session's own, or another project's."""
    if file.resolve().is_relative_to(own.folder):
        return own
    usual = (each for each in file.parents if each.name == "memory" and is_in_usual_place(each))
    return next((AutoMemory(each.resolve()) for each in usual), None)


def is_in_usual_place(folder: Path) -> bool:
    return folder.parent.parent.resolve() == (clients_home() / "projects").resolve()


def named_git_dir(folder: Path) -> Path:
    """What the folder's .git file says. Raises OSError if it has no such file."""
    return Path(os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir:").strip())


def _is_full_path(text: str) -> bool:
    """Return whether a path is absolute on this system, or starts at the home folder."""
    path = PurePath(text)
    return path.is_absolute() or (text.startswith("~") and path.parts[0] == "~" and len(path.parts) > 1)


def _top_above(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _main_work_tree(top: Path) -> Path:
    with suppress(OSError):
        git_dir = top / named_git_dir(top)
        common = (git_dir / os.fsdecode((git_dir / "commondir").read_bytes()).strip()).resolve()
        return common.parent if common.name == ".git" else common
    return top


def _as_name(folder: Path) -> str:
    """The client counts in UTF-16, so an emoji makes two dashes."""
    return re.sub(r"[^A-Za-z0-9]", lambda other: "-" * (1 + (ord(other[0]) > 0xFFFF)), str(folder))


def project_name(folder: Path) -> str:
    if len(name := _as_name(folder)) <= _LONGEST_NAME:
        return name
    number = 0  # the hash of a string in Java, in base 36
    for unit in memoryview(str(folder).encode("utf-16", "surrogatepass")).cast("H")[1:]:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"


def table_in(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(table := json.loads(file.read_bytes()), dict):
            return table
    return {}
