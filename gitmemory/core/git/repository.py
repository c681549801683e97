"""Find a git repository and run git commands in it.

Only stable, machine-readable output is parsed, so that the user's git settings cannot change a result.

A repository can contain several memories, each in its own folder. `top` always means the top of the repository, and
`root` the folder of one memory.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from gitmemory.core.base.errors import NoRepositoryError, RepositoryError
from gitmemory.core.base.globs import globs_to_pathspecs
from gitmemory.core.base.names import CONFIG_PATH
from gitmemory.core.base.root import TOP_ROOT, Root, roots_from_config_paths
from gitmemory.core.git.children import are_children_shielded, run_child
from gitmemory.core.git.memory_root import find_memory_root
from gitmemory.core.text.secrets.commits import recognise_commits_of

_GIT_NOT_FOUND = "git is not on PATH; install git 2.32 or newer"
_SHORT_ID_LENGTH = 12
_STATUS_PREFIX_LENGTH = len("XY ")  # a row of `git status --porcelain` is "XY path"

_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_PATHSPEC_VARIABLES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")

# Pass this as `env` to use wildcards in pathspecs. By default our git commands take every path literally.
ALLOW_WILDCARDS = {"GIT_LITERAL_PATHSPECS": "0"}

# Options for git that turn off the user's hooks. Even moving a ref runs a hook, which may be broken.
WITHOUT_HOOKS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "hook.reference-transaction.enabled=false"),  # since git 2.54, the config can define hooks too
    *("-c", "hook.post-index-change.enabled=false"),
)


class Repository:
    """The git repository that contains a folder."""

    top: Path  # the top of the work tree, or the git folder of a bare repository
    root: Root  # the memory that the given folder belongs to
    git_dir: Path  # the git folder of this work tree
    common_dir: Path  # the git folder that all work trees share
    _cache_subfolder = ""

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        start_folder = Path(folder).resolve()
        if not start_folder.is_dir():
            raise RepositoryError(f"{folder} is not a folder")
        self.top = start_folder  # git runs here until the real top is known
        self._environment = _git_environment(start_folder)

        path_queries = ("--git-path", "hooks", "--path-format=absolute", "--git-dir", "--git-common-dir")
        state_queries = ("--is-shallow-repository", "--is-inside-work-tree", "--show-cdup")
        result = self.run_git("rev-parse", *path_queries, *state_queries)
        if result.returncode != 0:
            if b"not a git repository" in result.stderr:
                raise NoRepositoryError(f"{start_folder} is not in a git repository; `gitmemory init` starts one")
            raise RepositoryError(extract_error_line(result))
        answers = os.fsdecode(result.stdout).split("\n")
        hooks_path, git_dir, common_dir, is_shallow, is_in_work_tree, path_to_top, *_ = answers

        self.git_dir = Path(git_dir)
        self.common_dir = Path(common_dir)
        self.state_dir = self.common_dir / "gitmemory" / "state"
        self.is_shallow = is_shallow == "true"
        self.is_bare = is_in_work_tree != "true"

        self.are_hooks_off = hooks_path == "./"  # git prints this when core.hooksPath is empty
        hooks_dir = self.common_dir / "hooks" if self.are_hooks_off else start_folder / hooks_path
        self.hooks_dir = hooks_dir.resolve()

        if self.is_bare:
            self.top = self.git_dir
            self.root = TOP_ROOT
        else:
            self.top = (start_folder / path_to_top).resolve()
            self.root = find_memory_root(start_folder, self.top)

        self._known_commits: set[str] = set()
        recognise_commits_of(self)

    @property
    def folder(self) -> Path:
        """The memory's root folder on disk. The agent and the owner's commands run there."""
        return self.top / self.root.folder

    @property
    def cache_dir(self) -> Path:
        return self.common_dir / "gitmemory" / "cache" / self.root.state_subfolder / self._cache_subfolder

    def with_root(self, root: Root) -> Repository:
        """Return a copy of this object for another memory in the same repository."""
        copy = object.__new__(Repository)
        vars(copy).update(vars(self))
        copy.root = root
        recognise_commits_of(copy)
        return copy

    def with_cache_subfolder(self, name: str) -> Repository:
        """Return a copy of this object whose caches are kept apart from the usual ones."""
        copy = self.with_root(self.root)
        copy._cache_subfolder = name
        return copy

    def require_work_tree(self) -> None:
        if self.is_bare:
            raise RepositoryError(f"{self.top} is a bare repository, and this command needs a work tree")

    # Running git

    def start_git(self, *arguments: str) -> subprocess.Popen[bytes]:
        """Start a long-running git command, such as `cat-file --batch`, that answers the requests on its stdin."""
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self.top,
                env={**self._environment, "GIT_FLUSH": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=are_children_shielded(),
            )
        except FileNotFoundError:
            raise RepositoryError(_GIT_NOT_FOUND) from None

    def run_git(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git and return the finished process, whatever its exit status."""
        if any("\0" in argument for argument in arguments):
            raise RepositoryError("a path or revision that is passed to git must not contain a NUL character")

        environment = {**self._environment, **(env or {})}
        try:
            return run_child(["git", *arguments], self.top, environment, stdin, timeout)
        except FileNotFoundError:
            raise RepositoryError(_GIT_NOT_FOUND) from None

    def git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """Run git and return its output without the final newline. Raise RepositoryError if git fails."""
        result = self.run_git(*arguments, stdin=stdin, env=env)
        if result.returncode != 0:
            subcommand = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            raise RepositoryError(f"git {subcommand}: {extract_error_line(result)}")
        return os.fsdecode(result.stdout).removesuffix("\n")

    def git_or_none(self, *arguments: str) -> str | None:
        """Run git and return its output without the final newline, or None if git fails."""
        result = self.run_git(*arguments)
        if result.returncode != 0:
            return None
        return os.fsdecode(result.stdout).removesuffix("\n")

    # Commits and branches

    def find_commit(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, or None if there is no such commit."""
        if revision in self._known_commits:
            return revision

        # A run asks for HEAD about fifty times, and each git process takes 2 ms. So first try the ref's file, and
        # trust it if it names a commit that git has already confirmed.
        ref = self._read_head_file() if revision == "HEAD" else revision
        commit_in_file = self._read_loose_ref(ref)
        if commit_in_file in self._known_commits:
            return commit_in_file

        commit = self.git_or_none("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        if commit:
            self._known_commits.add(commit)
        return commit

    def resolve_commit(self, revision: str) -> str:
        """Return the id of the commit that a revision names. Raise RepositoryError if there is no such commit."""
        commit = self.find_commit(revision)
        if not commit:
            raise RepositoryError(f'unknown revision "{revision}"')
        return commit

    def has_commit(self, commit_id: str) -> bool:
        """Return whether a commit has this full or abbreviated id.

        The supposed id may really be a secret, and a partial clone would ask its remote about a full id. So git is
        given only the first few digits.
        """
        if not self.top.is_dir():
            return False
        commit = self.find_commit(commit_id[:_SHORT_ID_LENGTH])
        return commit is not None and commit.startswith(commit_id)

    def head(self) -> str | None:
        """Return the id of HEAD, or None before the first commit."""
        return self.find_commit("HEAD")

    def branch(self) -> str | None:
        """Return the current branch, such as "refs/heads/main", or None if HEAD is detached."""
        ref = self._read_head_file()
        if self._read_loose_ref(ref) in self._known_commits:
            return ref
        return self.git_or_none("symbolic-ref", "--quiet", "HEAD")

    def _read_head_file(self) -> str:
        """Return the branch that the HEAD file names or, if HEAD is detached, its commit id."""
        return self._read_loose_ref("HEAD").removeprefix("ref: ")

    def _read_loose_ref(self, ref: str) -> str:
        """Return the content of the file for HEAD or a branch, or "" if there is no such file."""
        if ref == "HEAD":
            ref_file = self.git_dir / ref
        elif ref.startswith(("refs/heads/", "refs/remotes/")):
            ref_file = self.common_dir / ref
        else:
            return ""

        try:
            return os.fsdecode(ref_file.read_bytes()).rstrip("\n")
        except (OSError, ValueError):  # the ref is packed, is in a reftable, or does not exist
            return ""

    def merge_heads(self) -> list[str]:
        """Return the commits that an unfinished merge is bringing in."""
        merge_head_file = self.git_dir / "MERGE_HEAD"
        if not merge_head_file.exists():
            return []
        return merge_head_file.read_text(encoding="ascii").split()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.git_or_none("merge-base", "--is-ancestor", older, newer) is not None

    def merge_base(self, commits: Sequence[str]) -> str | None:
        return self.git_or_none("merge-base", "--octopus", *commits)

    def merge_bases(self, first: str, second: str) -> list[str]:
        output = self.git_or_none("merge-base", "--all", first, second) or ""
        return output.split()

    def shallow_commits(self) -> frozenset[str]:
        """Return the commits whose parents are missing because the clone is shallow."""
        if not self.is_shallow:
            return frozenset()
        shallow_file = self.common_dir / "shallow"
        return frozenset(shallow_file.read_text("ascii").split())

    @cached_property
    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin")

    def committed_text(self, path: str) -> str:
        """Return the text of a file in HEAD, or "" if HEAD does not have the file."""
        return self.git_or_none("cat-file", "--filters", f"HEAD:{path}") or ""

    def paths_changed(self, revisions: Sequence[str], pathspecs: Sequence[str]) -> list[str]:
        """Return the paths that match the pathspecs and were changed by any commit in `git log REVISIONS`."""
        options = ("--format=", "--name-only", "-z", "--no-renames", "--no-follow", "--no-show-signature")
        output = self.git("log", *options, "--root", "-m", *revisions, "--", *pathspecs, env=ALLOW_WILDCARDS)
        return output.split("\0")

    # Git's config

    def get_config(self, name: str) -> str | None:
        return self.git_or_none("config", "--get", name)

    def is_config_true(self, name: str) -> bool:
        return self.git_or_none("config", "--type=bool", "--get", name) == "true"

    def set_config(self, name: str, value: str | None) -> None:
        """Set a key in this repository's own git config. A value of None removes the key."""
        if value is None:
            self.run_git("config", "--local", "--unset-all", name)
        else:
            self.git("config", "--local", name, value)

    # The index and the work tree

    def staged_entries(self, base: str | None) -> dict[str, tuple[str, str]]:
        """Return the staged mode and object id of each path that differs from `base`. Mode 000000 is a deletion."""
        options = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index", "--diff-filter=u")
        fields = self.git("diff-index", *options, base or self.empty_tree, "--").split("\0")

        entries = {}
        for header, path in zip(fields[::2], fields[1::2], strict=False):
            _old_mode, new_mode, _old_id, new_id, _status = header.split()
            entries[path] = (new_mode, new_id)
        return entries

    def staged_paths(self) -> list[str] | None:
        """Return the paths where the index differs from HEAD, or None before the first commit."""
        output = self.git_or_none("diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--")
        if output is None:
            return None
        return split_nul(output)

    def staged_patch(self) -> str:
        """Return the patch from HEAD to the index, without context lines and without deleted files."""
        options = ("--cached", "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", "--no-color")
        return self.git_or_none("diff-index", *options, "--diff-filter=d", "HEAD", "--") or ""

    def uncommitted_paths(self, globs: Sequence[str] = ()) -> list[str]:
        """Return the paths that differ from HEAD in the index or the work tree, including untracked files.

        If globs are given, git looks only at the files that match them.
        """
        options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
        output = self.git("status", *options, "--", *globs_to_pathspecs(globs), env=ALLOW_WILDCARDS)
        return sorted({row[_STATUS_PREFIX_LENGTH:] for row in split_nul(output)})

    def unmerged_paths(self) -> list[str]:
        """Return the paths that have an unresolved merge conflict."""
        output = self.git("ls-files", "--unmerged", "-z")  # each row is "MODE ID STAGE<tab>PATH"
        return sorted({row.partition("\t")[2] for row in split_nul(output)})

    def ignored_paths(self) -> list[str]:
        """Return the untracked paths that git ignores. A folder that is ignored as a whole ends in a slash."""
        output = self.git("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching")
        return [row[_STATUS_PREFIX_LENGTH:] for row in split_nul(output) if row.startswith("!!")]

    def is_ignored(self, path: str) -> bool:
        """Return whether an ignore rule would stop `git add` from adding this path."""
        result = self.run_git("check-ignore", "-z", "--stdin", stdin=encode_nul([f"./{path}"]), env=ALLOW_WILDCARDS)
        return result.returncode == 0

    def grep_index(self, pattern: str, endings: Iterable[str]) -> str:
        """Search the staged files whose paths end with any of these globs. Return a "PATH<NUL>MATCH" line per match."""
        options = ("--cached", "-I", "-o", "-z", "-E", "--no-color", "--no-line-number", "--no-column")
        pathspecs = [f":(icase)*{ending}" for ending in endings]
        result = self.run_git("grep", *options, "-e", pattern, "--", *pathspecs, env=ALLOW_WILDCARDS)
        return os.fsdecode(result.stdout)

    def files_under(self, *paths: str) -> list[str]:
        """Return the files on disk at or under these paths, in any case, tracked or not, unless git ignores them."""
        options = ("-z", "-t", "--cached", "--others", "--exclude-standard")
        pathspecs = [f":(literal,icase){path}" for path in paths]
        files = set()
        for row in split_nul(self.git("ls-files", *options, "--", *pathspecs, env=ALLOW_WILDCARDS)):
            tag, _, path = row.partition(" ")
            # The tag S means skipped by a sparse checkout. With --deleted, git would look at every file in the index.
            if tag != "S" and os.path.lexists(f"{self.top}/{path}"):
                files.add(path)
        return sorted(files)

    def tracked_listing(self) -> str:
        """Return all tracked paths as one string, with a NUL before and after each path.

        Searching this string, with `find_in_listing`, is much faster than searching a list.
        """
        if self.is_bare:
            output = self.git_or_none("ls-tree", "-r", "-z", "--name-only", "HEAD") or ""
        else:
            output = self.git("ls-files", "-z")
        return "\0" + output

    # The memories in the repository

    def list_roots(self, *revisions: str) -> list[Root]:
        """Return the root of each memory with a tracked config.

        If revisions are given, return instead the roots whose config was changed by a commit in `git log REVISIONS`.
        """
        if revisions:
            config_paths = self.paths_changed(revisions, [f":(glob)**/{CONFIG_PATH}"])
        else:
            config_paths = find_in_listing(self.tracked_listing(), CONFIG_PATH)
        return roots_from_config_paths(config_paths)

    def list_roots_at(self, commit: str) -> list[Root]:
        """Return the root of each memory that has a config in this commit."""
        listing = "\0" + self.git("ls-tree", "-r", "-z", "--name-only", commit)
        return roots_from_config_paths(find_in_listing(listing, CONFIG_PATH))


def create_repository(folder: Path) -> Repository:
    result = subprocess.run(
        ["git", "init", "--quiet", str(folder)], env=environment_without_repository(), capture_output=True
    )
    if result.returncode != 0:
        raise RepositoryError(extract_error_line(result))
    return Repository(folder)


# The environment that git runs in


def environment_without_repository() -> dict[str, str]:
    """Return this process's environment without the variables, such as GIT_DIR, that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def _git_environment(folder: Path) -> dict[str, str]:
    environment = {
        name: value for name, value in environment_without_repository().items() if name not in _PATHSPEC_VARIABLES
    }

    # In a hook, git sets variables such as GIT_INDEX_FILE to the index that is being committed. They apply only to
    # the repository in the current folder.
    inherited = {name: os.environ[name] for name in _REPOSITORY_VARIABLES if os.environ.get(name)}
    if inherited and folder == Path.cwd():
        for name, path in inherited.items():
            environment[name] = str(Path(path).absolute())

    return environment | {
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",  # a replace ref could hide a commit from an audit
        "GIT_GRAFT_FILE": "",  # and so could a graft
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "LANGUAGE": "en",
    }


def fallback_identity(repository: Repository) -> dict[str, str]:
    """Return environment variables with a name and email to commit under, if git has none (as in a new container)."""
    if repository.git_or_none("var", "GIT_COMMITTER_IDENT") and repository.git_or_none("var", "GIT_AUTHOR_IDENT"):
        return {}
    return {
        "GIT_AUTHOR_NAME": "gitmemory",
        "GIT_AUTHOR_EMAIL": "gitmemory@localhost",
        "GIT_COMMITTER_NAME": "gitmemory",
        "GIT_COMMITTER_EMAIL": "gitmemory@localhost",
    }


# Git's input and output


def encode_nul(names: Iterable[str]) -> bytes:
    """Encode names for `-z --stdin`, with a NUL after each. A name may contain any other character."""
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def encode_lines(names: Iterable[str]) -> bytes:
    """Encode revisions or object ids for `--stdin`, one per line."""
    return "".join(f"{name}\n" for name in names).encode()


def split_nul(output: str) -> list[str]:
    """Split the output of a git command that was given `-z` into its non-empty fields."""
    return [field for field in output.split("\0") if field]


def find_in_listing(listing: str, substring: str) -> list[str]:
    """Return the paths that contain a substring. `listing` is in the format of `Repository.tracked_listing`."""
    paths = []
    position = listing.find(substring)
    while position >= 0:
        path_start = listing.rfind("\0", 0, position + 1) + 1
        path_end = listing.find("\0", position + 1)
        paths.append(listing[path_start:path_end])
        position = listing.find(substring, path_end)
    return paths


def extract_error_line(result: subprocess.CompletedProcess[bytes]) -> str:
    """Return the one line of a failed command's output that best says what went wrong."""
    output = (result.stderr or result.stdout).decode(errors="replace")
    output_lines = [line.strip() for line in output.splitlines() if line.strip()]
    if not output_lines:
        return "failed"

    error_lines = [line for line in output_lines if line.startswith(("fatal:", "error:", "! ["))]
    best_line = error_lines[0] if error_lines else output_lines[0]
    return best_line.removeprefix("fatal: ").removeprefix("error: ")
