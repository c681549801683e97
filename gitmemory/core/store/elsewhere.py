"""Where a memory may lie when it is not at the root: the folders with a known layout, and files that look like one."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from functools import lru_cache

from gitmemory.core.base.names import CONFIG_PATH, DATA_ENDINGS, INSTRUCTIONS, SKILLS, is_skill_file
from gitmemory.core.base.root import Root, owner_of, roots_among
from gitmemory.core.git.repository import Repository, paths_with
from gitmemory.core.text.patterns import regex

# What a layout's paths hold, after the folder that it lies in.
_MARK = regex(
    r"(?i)/(?:(?:\.claude/agent-memory|\.serena/memories|\.squad|\.ai-team|\.ralph|memory-bank|memory)(?=/)"
    r"|(?:soul|memory|implementation_plan|system/persona)\.md$|prd\.json$)"
)
_SAMPLES = regex(r"(?i)(?:^|/)(?:tests?|fixtures?|examples?|samples?|[\w-]*templates?|node_modules|vendor)/")
_MOST_FOLDERS = 40
_RECENT_COMMITS, _MOST_LIKELY = 200, 5
_SURE_WORDS = frozenset("memory memories brain".split())
_WORDS = {
    "memory": _SURE_WORDS
    | {*"learnings lessons journal diary knowledge context decisions notes progress scratchpad handoff state".split()},
    "todo": frozenset("todo todos tasks backlog plan".split()),
}
_NOT_MEMORY = ("readme", "changelog", "changes", "license", "contributing", "requirements", "package", "cmakelists")


@lru_cache(maxsize=4)
def tracked(repository: Repository) -> str:
    """One listing serves all that an operation looks for."""
    return repository.listing()


@lru_cache(maxsize=4)
def folders_with_marks(repository: Repository) -> list[str]:
    """The folders below the root that may have a layout, the nearest first. A sample or a template is no memory."""
    folders = set()
    for path in (path for ending in (".md\0", "/prd.json\0") for path in paths_with(tracked(repository), ending)):
        folders |= {path[: mark.start()] for mark in _MARK.finditer(path) if _is_own(repository, path)}
    inner = (folder for folder in folders if repository.root.inner(folder))
    return sorted(inner, key=lambda folder: (folder.count("/"), folder))[:_MOST_FOLDERS]


def instructions_below(repository: Repository) -> list[str]:
    """The files such as AGENTS.md in the root's subfolders, which a client reads when it works there."""
    found = (path for name in INSTRUCTIONS for path in paths_with(tracked(repository), f"/{name}\0"))
    return sorted(path for path in found if _is_own(repository, path) and "/" in repository.root.inner(path))


def likely_files(repository: Repository, role: str = "memory") -> list[str]:
    """By their names, and by how often the last commits changed them. The likeliest is first."""
    untracked = "" if repository.is_bare else repository.git("ls-files", "-z", "--others", "--exclude-standard")
    paths = [path for path in (tracked(repository) + untracked).split("\0") if _may_be_kept(path)]
    options = ("--format=", "--name-only", "-z", "--no-renames", "--no-show-signature", f"-{_RECENT_COMMITS}")
    changes = Counter((repository.maybe("log", *options, "HEAD", "--") or "").split("\0"))
    commits = int(repository.maybe("rev-list", "--count", f"-{_RECENT_COMMITS}", "HEAD", "--") or 0)

    def weight(path: str) -> float:
        """At 1 or more it is likely. A sure name is enough, a fitting one takes a few changes, and any other many."""
        stem, ending = posixpath.splitext(repository.root.inner(path))
        *folders, name = [{*re.findall(r"[a-z]+", part.lower())} for part in stem.split("/")]
        is_prose, is_doc = ending not in DATA_ENDINGS, bool({"docs", "doc", "src"} & set().union(*folders))
        share = changes[path] / max(20, commits)
        if role != "memory":
            return 1 + share if is_prose and name & _WORDS[role] else 0
        is_in_such_folder = is_prose and any(each & _SURE_WORDS for each in folders)
        if not is_doc and (is_in_such_folder or (name & _SURE_WORDS and len(name) <= 2)):
            return 2 + share
        if _WORDS[role] & name.union(*folders) and changes[path] >= (3 if is_prose else 10):
            return 1 + share
        return 4 * share if is_prose else 0

    weights = {path: weight(path) for path in paths}
    likely = (path for path in paths if weights[path] >= 1 and _is_own(repository, path))
    return sorted(likely, key=lambda path: (-weights[path], path))[:_MOST_LIKELY]


def _may_be_kept(path: str) -> bool:
    name = path.rpartition("/")[2]
    if not name.endswith((".md", ".mdc", ".txt", *DATA_ENDINGS)) or path.startswith(".github/workflows/"):
        return False
    return not (name.lower().startswith(_NOT_MEMORY) or name in INSTRUCTIONS or is_skill_file(path))


def _is_own(repository: Repository, path: str) -> bool:
    """Whether it is under this root, and not under another inside it."""
    roots = [repository.root, *_roots(repository)]
    is_in_a_skill = f"/{SKILLS}/" in f"/{path}"
    return is_own_file(repository.root, path) and not is_in_a_skill and owner_of(path, roots) == repository.root


def is_own_file(root: Root, path: str) -> bool:
    """Whether it is under this root, and is no sample, template or dependency."""
    return bool(root.inner(path)) and not _SAMPLES.search(root.inner(path))


@lru_cache(maxsize=4)
def _roots(repository: Repository) -> list[Root]:
    return roots_among(paths_with(tracked(repository), CONFIG_PATH))
