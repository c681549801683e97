"""Finding a repository and running git in it. Only plumbing is read, so no user setting changes an answer."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from gitmemory.core.base.author import author_in_environment
from gitmemory.core.base.errors import NoRepository, RepositoryError
from gitmemory.core.base.layouts import tool_folders
from gitmemory.core.base.names import CONFIG_PATH, USUAL_PATHS
from gitmemory.core.base.root import TOP, Root, roots_among
from gitmemory.core.git.children import is_sheltering, run_child
from gitmemory.core.text.secrets.commits import recognise_commits_of

_NO_GIT = "git is not on PATH; install git 2.32 or newer"
_MEMORY = USUAL_PATHS["memory"][0]
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_PATHSPEC_VARIABLES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
WITH_PATTERNS = {"GIT_LITERAL_PATHSPECS": "0"}  # else every path is taken literally
THRIFTY = ("-c", "core.deltaBaseCacheLimit=32m")  # a walk in order needs little of this memory
WITHOUT_HOOKS = (  # even moving a ref runs a hook, which may be broken
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "hook.reference-transaction.enabled=false"),  # from git 2.54, hooks may be in the config too
    *("-c", "hook.post-index-change.enabled=false"),
)


def neutral_environment() -> dict[str, str]:
    """This process's environment, without what ties git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATING_VARIABLES}


class Repository:
    """The repository around a folder. `top` is the top of its work tree, or its git folder if it is bare.

    `root` is that of the memory which the folder is in.
    """

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self.top = Path(folder).resolve()
        if not self.top.is_dir():
            raise RepositoryError(f"{folder} is not a folder")
        self._environment = _environment_for(self.top)
        places = ("--git-path", "hooks", "--path-format=absolute", "--git-dir", "--git-common-dir")
        states = ("--is-shallow-repository", "--is-inside-work-tree", "--show-cdup")
        asked = self.attempt("rev-parse", *places, *states)
        if asked.returncode:
            if b"not a git repository" in asked.stderr:
                raise NoRepository(f"{self.top} is not in a git repository; `gitmemory init` starts one")
            raise RepositoryError(complaint(asked))
        hooks, git_dir, common_dir, shallow, inside, up, *_ = os.fsdecode(asked.stdout).split("\n")
        self.git_dir, self.common_dir = Path(git_dir), Path(common_dir)
        self.are_hooks_off = hooks == "./"  # as an empty core.hooksPath reads
        self.hooks_dir = (self.common_dir / "hooks" if self.are_hooks_off else self.top / hooks).resolve()
        self.is_shallow, self.is_bare = shallow == "true", inside != "true"
        start, self.top = self.top, self.git_dir if self.is_bare else (self.top / up).resolve()
        self.root = TOP if self.is_bare else _root_above(start, self.top)
        self.state_dir = self.common_dir / "gitmemory" / "state"
        self._known_commits: set[str] = set()
        recognise_commits_of(self)

    @property
    def folder(self) -> Path:
        """The memory's root on the disk. The agent and the owner's commands are run there."""
        return self.top / self.root.folder

    @property
    def cache_dir(self) -> Path:
        return self.common_dir / "gitmemory" / "cache" / self.root.key

    def with_root(self, root: Root) -> Repository:
        other = object.__new__(Repository)
        vars(other).update(vars(self), root=root)
        recognise_commits_of(other)
        return other

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        """Start a git that answers on its standard output until its standard input ends."""
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self.top,
                env={**self._environment, "GIT_FLUSH": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=is_sheltering(),
            )
        except FileNotFoundError:
            raise RepositoryError(_NO_GIT) from None

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git and return whatever came of it."""
        if any("\0" in argument for argument in arguments):
            raise RepositoryError("git takes no NUL character in a name")
        try:
            return run_child(["git", *arguments], self.top, {**self._environment, **(env or {})}, stdin, timeout)
        except FileNotFoundError:
            raise RepositoryError(_NO_GIT) from None

    def git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """Git's output without its last newline. Raises RepositoryError if it fails."""
        done = self.attempt(*arguments, stdin=stdin, env=env)
        if done.returncode:
            verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            raise RepositoryError(f"git {verb}: {complaint(done)}")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def maybe(self, *arguments: str) -> str | None:
        """Git's output, or None where it answers no."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def find(self, revision: str) -> str | None:
        """The commit that a revision names. Git is not asked again while a ref's file names a commit that it knows."""
        ref = self._ref_file("HEAD").removeprefix("ref: ") if revision == "HEAD" else revision
        if (commit := self._ref_file(ref)) in self._known_commits:
            return commit
        if found := self.maybe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"):
            self._known_commits.add(found)
        return found

    def has_commit(self, commit_id: str) -> bool:
        """Return whether a commit has this whole or shortened id.

        The id may be a secret, so git is given only its start. A partial clone would ask its remote for a whole id.
        """
        if not self.top.is_dir():
            return False
        commit = self.find(commit_id[:12])
        return commit is not None and commit.startswith(commit_id)

    def _ref_file(self, ref: str) -> str:
        """What a loose ref holds, or "". A run asks for HEAD some fifty times, and each git process takes 2 ms."""
        if ref != "HEAD" and not ref.startswith(("refs/heads/", "refs/remotes/")):
            return ""
        try:
            return os.fsdecode(((self.git_dir if ref == "HEAD" else self.common_dir) / ref).read_bytes()).rstrip("\n")
        except (OSError, ValueError):  # it is packed, in a reftable, or not there
            return ""

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        raise RepositoryError(f'unknown revision "{revision}"')

    def head(self) -> str | None:
        """None before the first commit."""
        return self.find("HEAD")

    def branch(self) -> str | None:
        """None on a detached HEAD."""
        ref = self._ref_file("HEAD").removeprefix("ref: ")
        if self._ref_file(ref) in self._known_commits:
            return ref
        return self.maybe("symbolic-ref", "--quiet", "HEAD")

    def merge_heads(self) -> list[str]:
        marker = self.git_dir / "MERGE_HEAD"
        return marker.read_text(encoding="ascii").split() if marker.exists() else []

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    def merge_base(self, commits: Sequence[str]) -> str | None:
        return self.maybe("merge-base", "--octopus", *commits)

    def merge_bases(self, one: str, other: str) -> list[str]:
        return (self.maybe("merge-base", "--all", one, other) or "").split()

    def setting(self, name: str) -> str | None:
        return self.maybe("config", "--get", name)

    def is_on(self, name: str) -> bool:
        return self.maybe("config", "--type=bool", "--get", name) == "true"

    def configure(self, name: str, value: str | None) -> None:
        """Set or, with None, remove a setting of this repository alone."""
        if value is None:
            self.attempt("config", "--local", "--unset-all", name)
        else:
            self.git("config", "--local", name, value)

    def shallow_commits(self) -> frozenset[str]:
        """The commits whose parents a shallow clone lacks."""
        return frozenset((self.common_dir / "shallow").read_text("ascii").split() if self.is_shallow else ())

    @cached_property
    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin")

    def staged(self, base: str | None) -> dict[str, tuple[str, str]]:
        """The mode and object of each path where the index differs from `base`. Mode 000000 is a deletion."""
        options = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index", "--diff-filter=u")
        fields = self.git("diff-index", *options, base or self.empty_tree, "--").split("\0")
        return {path: (row.split()[1], row.split()[3]) for row, path in zip(fields[::2], fields[1::2], strict=False)}

    def unsaved(self) -> list[str]:
        """The paths that differ from HEAD in the index or the work tree, untracked ones included."""
        listing = self.git("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
        return sorted({row[3:] for row in listing.split("\0") if row})

    def unmerged(self) -> list[str]:
        return sorted({row.partition("\t")[2] for row in self.git("ls-files", "--unmerged", "-z").split("\0") if row})

    def ignored(self) -> list[str]:
        """The untracked paths that git ignores. A folder that is ignored whole ends in a slash."""
        rows = self.git("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching").split("\0")
        return [row[3:] for row in rows if row.startswith("!!")]

    def ignores(self, path: str) -> bool:
        """Whether an ignore rule keeps this path from being added."""
        return not self.attempt(
            "check-ignore", "-z", "--stdin", stdin=listing([f"./{path}"]), env=WITH_PATTERNS
        ).returncode

    def staged_paths(self) -> list[str] | None:
        """The paths where the index differs from HEAD; None before the first commit."""
        listing = self.maybe("diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--")
        return None if listing is None else listing.split("\0")[:-1]

    def staged_text(self) -> str:
        """The patch from HEAD to the index, with no lines around the changes."""
        options = ("--cached", "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", "--no-color")
        return self.maybe("diff-index", *options, "--diff-filter=d", "HEAD", "--") or ""

    def committed_text(self, path: str) -> str:
        return self.maybe("cat-file", "--filters", f"HEAD:{path}") or ""

    def grep(self, pattern: str, endings: Iterable[str]) -> str:
        """A line of path, NUL and match for each match in the staged files whose paths end like these globs."""
        options = ("--cached", "-I", "-o", "-z", "-E", "--no-color", "--no-line-number", "--no-column")
        paths = [f":(icase)*{each}" for each in endings]
        return os.fsdecode(self.attempt("grep", *options, "-e", pattern, "--", *paths, env=WITH_PATTERNS).stdout)

    def listing(self) -> str:
        """Every tracked path, with a NUL before and after each. Searching that is far quicker than a list."""
        if self.is_bare:
            return "\0" + (self.maybe("ls-tree", "-r", "-z", "--name-only", "HEAD") or "")
        return "\0" + self.git("ls-files", "-z")

    def roots(self, *selection: str) -> list[Root]:
        """Those that are tracked now or, given commits, whose config any of those changed."""
        if not selection:
            return roots_among(paths_with(self.listing(), CONFIG_PATH))
        return roots_among(self.paths_changed(selection, [f":(glob)**/{CONFIG_PATH}"]))

    def paths_changed(self, selection: Sequence[str], patterns: Sequence[str]) -> list[str]:
        """The paths that fit these pathspecs, and that any of the selected commits changed."""
        options = ("--format=", "--name-only", "-z", "--no-renames", "--no-follow", "--no-show-signature")
        return self.git("log", *options, "--root", "-m", *selection, "--", *patterns, env=WITH_PATTERNS).split("\0")

    def roots_at(self, commit: str) -> list[Root]:
        return roots_among(paths_with("\0" + self.git("ls-tree", "-r", "-z", "--name-only", commit), CONFIG_PATH))

    def files_under(self, folder: str) -> list[str]:
        """What is on the disk there, tracked or not, unless git ignores it."""
        rows = self.git("ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard", "--", folder)
        tagged = [(row[0], row[2:]) for row in rows.split("\0") if row]
        return sorted({path for _, path in tagged} - {path for tag, path in tagged if tag in "RS"})

    def require_work_tree(self) -> None:
        if self.is_bare:
            raise RepositoryError(f"{self.top} is a bare repository, and this needs a work tree")


def paths_with(listed: str, piece: str) -> list[str]:
    """The paths of a listing that hold this piece."""
    paths, at = [], 0
    while (at := listed.find(piece, at)) >= 0:
        start, at = listed.rfind("\0", 0, at + 1) + 1, listed.find("\0", at + 1)
        paths.append(listed[start:at])
    return paths


def _root_above(start: Path, top: Path) -> Root:
    """The nearest folder with a config or, with none, one with a memory of its own. A run keeps its own root."""
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(top)]
    found = [folder for folder in folders if os.path.lexists(folder / CONFIG_PATH)]
    if not found and not (top / _MEMORY).exists():
        found = [folder for folder in folders if (folder / _MEMORY).exists() and folder.name not in tool_folders()]
    nearest = Root(found[0].relative_to(top).as_posix()) if found and found[0] != top else TOP
    runs = Root(author_in_environment().root)
    return runs if nearest.holds(runs) and (top / runs.folder).is_dir() else nearest


def create_repository(folder: Path) -> Repository:
    done = subprocess.run(["git", "init", "--quiet", str(folder)], env=neutral_environment(), capture_output=True)
    if done.returncode:
        raise RepositoryError(complaint(done))
    return Repository(folder)


def listing(words: Iterable[str]) -> bytes:
    """For an option such as -z --stdin, which takes any name."""
    return b"".join(os.fsencode(word) + b"\0" for word in words)


def lines(names: Iterable[str]) -> bytes:
    """For an option such as --stdin, which takes revisions."""
    return "".join(f"{name}\n" for name in names).encode()


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """The one line of git's output that says what went wrong."""
    lines = [
        line.strip() for line in (done.stderr or done.stdout).decode(errors="replace").splitlines() if line.strip()
    ]
    telling = [line for line in lines if line.startswith(("fatal:", "error:", "! ["))] or lines or ["failed"]
    return telling[0].removeprefix("fatal: ").removeprefix("error: ")


def _environment_for(folder: Path) -> dict[str, str]:
    """Inside a hook, git names the index being committed. That holds for the current folder alone."""
    environment = {name: value for name, value in neutral_environment().items() if name not in _PATHSPEC_VARIABLES}
    inherited = {name: os.environ[name] for name in _LOCATING_VARIABLES if os.environ.get(name)}
    if inherited and folder == Path.cwd():
        environment |= {name: str(Path(value).absolute()) for name, value in inherited.items()}
    return environment | {
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",  # a replace ref could hide a commit from an audit
        "GIT_GRAFT_FILE": "",  # and so could a graft
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "LANGUAGE": "en",
    }


def identity(repository: Repository) -> dict[str, str]:
    """A name to commit under where git has none, as in a fresh container."""
    if repository.maybe("var", "GIT_COMMITTER_IDENT") and repository.maybe("var", "GIT_AUTHOR_IDENT"):
        return {}
    parts = {"NAME": "gitmemory", "EMAIL": "gitmemory@localhost"}
    return {f"GIT_{who}_{part}": value for who in ("AUTHOR", "COMMITTER") for part, value in parts.items()}
