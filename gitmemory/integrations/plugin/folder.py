"""Locate a project's auto memory, and the git history that the plugin keeps of it.

The auto memory is the folder of Markdown files in which Claude Code remembers things about a project. It is usually
~/.claude/projects/NAME/memory, where NAME is derived from the project's path.

Most calls of the plugin's hooks need only this module, so it must be fast and never starts a process.
"""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gitmemory.core.base.claude_home import HISTORIES_FOLDER, PROJECTS_FOLDER, get_claude_home
from gitmemory.core.base.names import CONFIG_PATH

STATE_FILE = "plugin.json"  # in each history's git folder

_MAX_PROJECT_NAME_CHARS = 200  # Claude Code truncates a longer name, and appends a hash
_MAX_HISTORY_NAME_CHARS = 100
_MAX_SINGLE_UTF16_UNIT = 0xFFFF
_BASE_36_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"

# For each file's path: its ctime, mtime and size. These change whenever the file does.
Fingerprints = dict[str, list[int]]


class AutoMemory(NamedTuple):
    """One project's auto memory."""

    folder: Path  # with all symbolic links resolved

    @property
    def history(self) -> Path:
        """The git folder of its history. That is kept elsewhere, so it survives if the folder or plugin is deleted."""
        readable_part = _replace_punctuation(self.folder)[-_MAX_HISTORY_NAME_CHARS:].lstrip("-")
        checksum = zlib.crc32(os.fsencode(self.folder))
        return get_claude_home() / HISTORIES_FOLDER / f"{readable_part}-{checksum:08x}"

    @property
    def is_adopted(self) -> bool:
        """Whether the folder is in a repository that is set up for gitmemory, and so already has its hooks."""
        repository_root = _find_repository_root(self.folder)
        if not repository_root:
            return False
        folders = [folder for folder in (self.folder, *self.folder.parents) if folder.is_relative_to(repository_root)]
        return any((folder / CONFIG_PATH).exists() for folder in folders)

    def read_fingerprints(self) -> Fingerprints:
        """Return the current fingerprint of each Markdown file. Hidden files and symbolic links are skipped."""
        fingerprints = {}
        for file in _walk_markdown_files(self.folder):
            with suppress(FileNotFoundError):
                if not file.is_symlink() and file.is_file():
                    path = file.relative_to(self.folder).as_posix()
                    stat = file.stat()
                    fingerprints[path] = [stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size]
        return fingerprints

    def load_state(self) -> dict[str, Any]:
        """Return the plugin's saved state, in which any of these keys may be missing.

        - "stamps": the fingerprints of the files as they were last committed.
        - "head": the last commit.
        - "told": the last commit whose changes were reported to a session.
        """
        return read_json_object(self.history / STATE_FILE)

    def list_changed_paths(self, fingerprints: Fingerprints) -> list[str]:
        """Return the paths that were added, changed or deleted since they were last committed."""
        committed = self.load_state().get("stamps", {})
        return sorted(path for path in {*fingerprints, *committed} if fingerprints.get(path) != committed.get(path))

    def enter(self) -> None:
        """Make git, and so all of gitmemory, work on this folder and its history. This affects the whole process."""
        self.folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self.folder)
        for name in ("GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"):
            os.environ.pop(name, None)
        os.environ.update(GIT_DIR=str(self.history), GIT_WORK_TREE=str(self.folder))


def find_project_memory(project: Path, transcript: str = "") -> AutoMemory:
    """Return the auto memory of a project folder. All the folders and work trees of a repository share one.

    `transcript` is the path of a session's transcript. The memory is next to it, if it is not in the expected place.
    """
    project = project.resolve()
    if configured_folder := _find_configured_folder(project):
        return AutoMemory(configured_folder)

    name = _get_name_from_environment() or derive_project_name(find_main_folder(project))
    expected = AutoMemory(get_default_folder(name).resolve())
    if transcript and not _exists(expected):
        beside_transcript = AutoMemory(Path(transcript).with_name("memory").resolve())
        if _exists(beside_transcript):
            return beside_transcript
    return expected


def find_memory_containing(file: Path, session_memory: AutoMemory) -> AutoMemory | None:
    """Return the auto memory that contains a file, if any. It may be the session's own or another project's."""
    if file.resolve().is_relative_to(session_memory.folder):
        return session_memory
    for folder in file.parents:
        if folder.name == "memory" and is_in_default_location(folder):
            return AutoMemory(folder.resolve())
    return None


def find_main_folder(project: Path) -> Path:
    """Return the folder that a project's auto memory is named after: its repository's main work tree, or itself."""
    project = project.resolve()
    work_tree = _find_repository_root(project) or project
    with suppress(OSError):  # only a linked work tree has both of these files
        git_dir = work_tree / read_git_file(work_tree)
        relative_common_dir = os.fsdecode((git_dir / "commondir").read_bytes()).strip()
        common_dir = (git_dir / relative_common_dir).resolve()
        return common_dir.parent if common_dir.name == ".git" else common_dir
    return work_tree


def get_default_folder(project_name: str) -> Path:
    return get_claude_home() / PROJECTS_FOLDER / project_name / "memory"


def is_in_default_location(memory_folder: Path) -> bool:
    projects_folder = get_claude_home() / PROJECTS_FOLDER
    return memory_folder.parent.parent.resolve() == projects_folder.resolve()


def derive_project_name(folder: Path) -> str:
    """Return the name that Claude Code gives a project, such as "-home-ann-shop" for /home/ann/shop."""
    name = _replace_punctuation(folder)
    if len(name) <= _MAX_PROJECT_NAME_CHARS:
        return name
    suffix = _to_base_36(abs(_compute_java_hash(str(folder))))
    return f"{name[:_MAX_PROJECT_NAME_CHARS]}-{suffix}"


def read_git_file(folder: Path) -> Path:
    """Return the git folder that a folder's .git file points to. Raise OSError if there is no such file."""
    text = os.fsdecode((folder / ".git").read_bytes())
    return Path(text.removeprefix("gitdir:").strip())


def read_json_object(file: Path) -> dict[str, Any]:
    """Return the JSON object in a file, or an empty dict if the file is missing or contains anything else."""
    try:
        value = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _exists(memory: AutoMemory) -> bool:
    return memory.folder.is_dir() or memory.history.is_dir()


def _walk_markdown_files(folder: Path) -> Iterator[Path]:
    for parent, subfolders, file_names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in file_names:
            if name.lower().endswith(".md") and not name.startswith("."):
                yield Path(parent, name)


def _find_configured_folder(project: Path) -> Path | None:
    """Return the folder that Claude Code's settings choose for the auto memory, if they choose one."""
    repository_root = _find_repository_root(project) or project
    settings_files = (
        project / ".claude" / "settings.local.json",
        project / ".claude" / "settings.json",
        repository_root / ".claude" / "settings.local.json",
        repository_root / ".claude" / "settings.json",
        get_claude_home() / "settings.json",
    )
    for file in settings_files:
        setting = read_json_object(file).get("autoMemoryDirectory")
        if isinstance(setting, str) and _is_full_path(setting):
            return Path(setting).expanduser().resolve()
    return None


def _get_name_from_environment() -> str:
    """Return the project name that is set in the environment, or "" if Claude Code would not accept it."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return name
    return ""


def _is_full_path(text: str) -> bool:
    """Return whether a path is absolute on this system, or is inside "~"."""
    path = PurePath(text)
    is_inside_home = text.startswith("~") and path.parts[0] == "~" and len(path.parts) > 1
    return path.is_absolute() or is_inside_home


def _find_repository_root(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / ".git").exists():
            return folder
    return None


def _replace_punctuation(folder: Path) -> str:
    """Return a path with a dash in place of everything but ASCII letters and digits."""

    def to_dashes(match: re.Match[str]) -> str:
        # Claude Code replaces each UTF-16 code unit, so an emoji becomes two dashes.
        return "--" if ord(match[0]) > _MAX_SINGLE_UTF16_UNIT else "-"

    return re.sub(r"[^A-Za-z0-9]", to_dashes, str(folder))


def _compute_java_hash(text: str) -> int:
    """Return the same signed 32-bit number as Java's `String.hashCode`, which is the hash that Claude Code uses."""
    encoded = text.encode("utf-16", "surrogatepass")
    code_units = memoryview(encoded).cast("H")[1:]  # skip the byte order mark
    value = 0
    for unit in code_units:
        value = (value * 31 + unit) % 2**32
    return value - 2**32 if value >= 2**31 else value


def _to_base_36(number: int) -> str:
    digits = ""
    while number:
        number, remainder = divmod(number, len(_BASE_36_DIGITS))
        digits = _BASE_36_DIGITS[remainder] + digits
    return digits
