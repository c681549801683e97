"""Search a repository for an agent's memory that is not in the usual place.

This finds the subfolders that may have the layout of a known tool, and guesses which other files are a memory.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.base.names import CONFIG_PATH, DATA_EXTENSIONS, INSTRUCTION_FILES, SKILLS_FOLDER, is_skill_file
from gitmemory.core.base.root import Root, find_innermost_root, roots_from_config_paths
from gitmemory.core.git.repository import Repository, find_in_listing
from gitmemory.core.text.patterns import regex

# Matches the part of a path where a known layout starts: "/memory-bank" in "bot/memory-bank/activeContext.md", and
# "/SOUL.md" in "bot/SOUL.md". The text before the match is the layout's folder.
_LAYOUT_MARKER = regex(
    r"(?i)/(?:(?:\.claude/agent-memory|\.serena/memories|\.squad|\.ai-team|\.ralph|memory-bank|memory)(?=/)"
    r"|(?:soul|memory|implementation_plan|system/persona)\.md$|prd\.json$)"
)
# Matches a folder of samples or dependencies, such as "tests/", "/agent-templates/" or "/node_modules/".
_SAMPLE_FOLDER = regex(r"(?i)(?:^|/)(?:tests?|fixtures?|examples?|samples?|[\w-]*templates?|node_modules|vendor)/")

_MAX_LAYOUT_FOLDERS = 40
_MAX_LIKELY_FILES = 5
_RECENT_COMMITS = 200

# What a file's path says about it
_CANDIDATE_EXTENSIONS = (".md", ".mdc", ".txt", *DATA_EXTENSIONS)
_PROJECT_FILE_PREFIXES = tuple("readme changelog changes license contributing requirements package cmakelists".split())
_STRONG_MEMORY_WORDS = {"memory", "memories", "brain"}
_MEMORY_WORDS = _STRONG_MEMORY_WORDS | set(
    "learnings lessons journal diary knowledge context decisions notes progress scratchpad handoff state".split()
)
_TODO_WORDS = {"todo", "todos", "tasks", "backlog", "plan"}
_PROJECT_FOLDER_WORDS = {"docs", "doc", "src"}
_MAX_WORDS_IN_STRONG_NAME = 2

# How a file is scored
_LIKELY_SCORE = 1
_VERY_LIKELY_SCORE = 2
_MIN_CHANGES_FOR_PROSE = 3
_MIN_CHANGES_FOR_DATA = 10
_LIKELY_CHANGE_RATE = 0.25  # a text file that this share of the recent commits changed is likely, whatever its name
_MIN_COMMITS_FOR_RATE = 20  # in a shorter history, a few changes would give a high rate


class _Candidate(NamedTuple):
    """The facts about a file that its score is based on."""

    name_words: set[str]
    folder_words: set[str]
    is_prose: bool  # it is Markdown or plain text, and not JSON or YAML
    change_count: int  # the number of recent commits that changed it
    change_rate: float  # the same, as a share of the recent commits


@lru_cache(maxsize=4)
def cached_tracked_listing(repository: Repository) -> str:
    """Return the listing of all tracked paths. It is cached, so that all the searches of one operation share it."""
    return repository.tracked_listing()


@lru_cache(maxsize=4)
def find_layout_folders(repository: Repository) -> list[str]:
    """Return the subfolders of the memory's root that may have a known layout, the least nested first."""
    listing = cached_tracked_listing(repository)
    candidate_paths = find_in_listing(listing, ".md\0") + find_in_listing(listing, "/prd.json\0")

    folders = set()
    for path in candidate_paths:
        for marker in _LAYOUT_MARKER.finditer(path):
            if _belongs_to_memory(repository, path):
                folders.add(path[: marker.start()])

    subfolders = [folder for folder in folders if repository.root.relative_path(folder)]
    subfolders.sort(key=lambda folder: (folder.count("/"), folder))
    return subfolders[:_MAX_LAYOUT_FOLDERS]


def find_nested_instruction_files(repository: Repository) -> list[str]:
    """Return the files like AGENTS.md in subfolders of the root. An agent client loads one when it works there."""
    paths = []
    for file_name in INSTRUCTION_FILES:
        for path in find_in_listing(cached_tracked_listing(repository), f"/{file_name}\0"):
            if _belongs_to_memory(repository, path) and "/" in repository.root.relative_path(path):
                paths.append(path)
    return sorted(paths)


def find_likely_files(repository: Repository, role: str = "memory") -> list[str]:
    """Guess which files have the role "memory" or "todo", and return the most likely first.

    The guess is based on their names, and on how often recent commits changed them.
    """
    listing = cached_tracked_listing(repository)
    if not repository.is_bare:
        listing += repository.git("ls-files", "-z", "--others", "--exclude-standard")
    candidates = [path for path in listing.split("\0") if _is_candidate(path)]

    change_counts, commit_count = _count_recent_changes(repository)
    score_file = _score_memory_file if role == "memory" else _score_todo_file
    scores = {}
    for path in candidates:
        candidate = _describe_candidate(repository.root.relative_path(path), change_counts[path], commit_count)
        scores[path] = score_file(candidate)

    likely = [path for path in candidates if scores[path] >= _LIKELY_SCORE and _belongs_to_memory(repository, path)]
    likely.sort(key=lambda path: (-scores[path], path))
    return likely[:_MAX_LIKELY_FILES]


def _is_candidate(path: str) -> bool:
    """Return whether a file is of a type that an agent could use as its memory or to-do list."""
    name = path.rpartition("/")[2]
    if not name.endswith(_CANDIDATE_EXTENSIONS) or path.startswith(".github/workflows/"):
        return False
    if name.lower().startswith(_PROJECT_FILE_PREFIXES):
        return False
    return name not in INSTRUCTION_FILES and not is_skill_file(path)


def _count_recent_changes(repository: Repository) -> tuple[Counter[str], int]:
    """Return how many of the recent commits changed each path, and how many commits were looked at."""
    options = ("--format=", "--name-only", "-z", "--no-renames", "--no-show-signature")
    changed_paths = repository.git_or_none("log", *options, f"-{_RECENT_COMMITS}", "HEAD", "--") or ""
    commit_count = repository.git_or_none("rev-list", "--count", f"-{_RECENT_COMMITS}", "HEAD", "--") or 0
    return Counter(changed_paths.split("\0")), int(commit_count)


def _describe_candidate(path: str, change_count: int, commit_count: int) -> _Candidate:
    stem, extension = posixpath.splitext(path)
    folder, name = posixpath.split(stem.lower())
    return _Candidate(
        name_words=set(re.findall(r"[a-z]+", name)),
        folder_words=set(re.findall(r"[a-z]+", folder)),
        is_prose=extension not in DATA_EXTENSIONS,
        change_count=change_count,
        change_rate=change_count / max(_MIN_COMMITS_FOR_RATE, commit_count),
    )


def _score_memory_file(file: _Candidate) -> float:
    """Return a score for how likely a file is to be an agent's memory.

    A name like memory.md is enough. A name like journal.md also needs a few recent changes, and any other needs many.
    """
    has_strong_name = file.name_words & _STRONG_MEMORY_WORDS and len(file.name_words) <= _MAX_WORDS_IN_STRONG_NAME
    is_in_memory_folder = file.is_prose and file.folder_words & _STRONG_MEMORY_WORDS
    is_in_project_folder = file.folder_words & _PROJECT_FOLDER_WORDS
    if (has_strong_name or is_in_memory_folder) and not is_in_project_folder:
        return _VERY_LIKELY_SCORE + file.change_rate

    has_memory_word = (file.name_words | file.folder_words) & _MEMORY_WORDS
    min_changes = _MIN_CHANGES_FOR_PROSE if file.is_prose else _MIN_CHANGES_FOR_DATA
    if has_memory_word and file.change_count >= min_changes:
        return _LIKELY_SCORE + file.change_rate

    if file.is_prose:
        return file.change_rate / _LIKELY_CHANGE_RATE
    return 0


def _score_todo_file(file: _Candidate) -> float:
    if file.is_prose and file.name_words & _TODO_WORDS:
        return _LIKELY_SCORE + file.change_rate
    return 0


def is_project_file(root: Root, path: str) -> bool:
    """Return whether a path is under this root, and is not in a folder of samples, templates or dependencies."""
    relative_path = root.relative_path(path)
    return bool(relative_path) and not _SAMPLE_FOLDER.search(relative_path)


def may_be_own_memory(root: Root, path: str) -> bool:
    """Return whether a file could be this agent's memory: it is no sample, no README, and not part of source code."""
    is_in_source_code = "src" in root.relative_path(path).split("/")
    return _is_candidate(path) and is_project_file(root, path) and not is_in_source_code


def _belongs_to_memory(repository: Repository, path: str) -> bool:
    """Return whether a path is the current memory's: not a sample, not part of a skill, and not in a nested memory."""
    is_in_skill = f"/{SKILLS_FOLDER}/" in f"/{path}"
    if is_in_skill or not is_project_file(repository.root, path):
        return False
    roots = [repository.root, *_tracked_roots(repository)]
    return find_innermost_root(path, roots) == repository.root


@lru_cache(maxsize=4)
def _tracked_roots(repository: Repository) -> list[Root]:
    return roots_from_config_paths(find_in_listing(cached_tracked_listing(repository), CONFIG_PATH))
