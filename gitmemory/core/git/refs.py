"""Read and change refs, reflogs and the stash, and detect an unfinished git operation such as a rebase."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, extract_error_line, fallback_identity
from gitmemory.core.text.patterns import regex

# What an unfinished operation keeps in the git folder
_REBASE_FOLDERS = ("rebase-merge", "rebase-apply")
_SEQUENCER_FOLDER = "sequencer"  # used while several commits are cherry-picked or reverted
_OPERATION_BY_HEAD = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_AUTOSTASH_FILES = ("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
_STATE_FILES = ("MERGE_MSG", "MERGE_MODE", "MERGE_RR", "SQUASH_MSG", "AUTO_MERGE", "REBASE_HEAD", "MERGE_AUTOSTASH")

# Both patterns capture the commit, the time and the message of a reflog entry.
# Matches "9fceb02... HEAD@{1772442000} commit: Add a note", as `git log --walk-reflogs` prints it.
_REFLOG_OUTPUT_ROW = regex(r"(?m)^(\w+) \S*@\{(\d+)\} (.*)$")
# Matches "OLD_ID NEW_ID Ann <ann@example.com> 1772442000 +0000\tcommit: Add a note", unless NEW_ID is all zeros.
_REFLOG_FILE_ROW = regex(r"(?m)^\w+ (?!0+ )(\w+) .*> (\d+) \S+\t?(.*)$")


class ReflogEntry(NamedTuple):
    """One entry of a reflog."""

    commit: str
    time: int  # in seconds since 1970
    message: str


class UnfinishedOperation(NamedTuple):
    """A merge, rebase, cherry-pick, revert, am or bisect that was started and not finished."""

    name: str
    incoming: Sequence[str] = ()  # the commits that it was merging, picking or reverting
    autostashes: Sequence[str] = ()  # the stash commits that `--autostash` created

    @property
    def title(self) -> str:
        """The name for use in a sentence, such as "a rebase"."""
        if self.name == "am":
            return "a `git am`"
        return f"a {self.name}"

    @property
    def how_to_end(self) -> str:
        """Advice for the user on how to end the operation."""
        if self.name == "bisect":
            return "finish it, or abort it with `git bisect reset`"
        return f"finish it, or abort it with `git {self.name} --abort`, which discards the edits made during it"


# Refs


def list_refs(repository: Repository, prefix: str, unmerged_in: str | None = None) -> dict[str, str]:
    """Return the commit of each ref under a prefix. With `unmerged_in`, leave out the refs merged into that commit."""
    options = ["--format=%(refname) %(objectname)"]
    if unmerged_in:
        options.append(f"--no-merged={unmerged_in}")
    rows = repository.git("for-each-ref", *options, prefix).split("\n")
    return dict(row.split(" ") for row in rows if row)


def move_ref(repository: Repository, ref: str, new: str, old: str | None = None, reason: str = "") -> bool:
    """Point a ref at the commit `new`, or delete the ref if `new` is "".

    If `old` is given and the ref is no longer at that commit, change nothing and return False. An `old` of "" means
    that the ref must not exist yet.
    """
    arguments = [ref, new] if new else ["-d", ref]
    if old is not None:
        arguments.append(old)
    result = repository.run_git(*WITHOUT_HOOKS, "update-ref", "-m", f"gitmemory: {reason or ref}", *arguments)
    if result.returncode == 0:
        return True

    current = repository.find_commit(ref) or ""
    if old is not None and old != current:
        return False
    raise RepositoryError(f"git update-ref: {extract_error_line(result)}")


def point_head(repository: Repository, branch: str, commit: str) -> None:
    """Point HEAD at a branch or, if `branch` is "", detach it at `commit`. The index and the files do not change."""
    reflog_message = "gitmemory: back home"
    if branch:
        repository.git(*WITHOUT_HOOKS, "symbolic-ref", "-m", reflog_message, "HEAD", branch)
    else:
        repository.git(*WITHOUT_HOOKS, "update-ref", "-m", reflog_message, "--no-deref", "HEAD", commit)


def read_reflog(repository: Repository, ref: str, limit: int = -1) -> list[ReflogEntry]:
    """Return a ref's reflog, newest first, or [] if it has none. A negative limit returns all the entries."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", f"--max-count={limit}")
    output = repository.git_or_none("log", *options, ref, "--")
    rows = _REFLOG_OUTPUT_ROW.findall(output or "")

    # Git refuses to show the reflog of HEAD while the current branch has no commit, so read the file instead.
    head_log_file = repository.git_dir / "logs/HEAD"
    if output is None and ref == "HEAD" and head_log_file.is_file():
        rows = _REFLOG_FILE_ROW.findall(os.fsdecode(head_log_file.read_bytes()))
        rows.reverse()
        if limit >= 0:
            rows = rows[:limit]

    return [ReflogEntry(commit, int(time), message) for commit, time, message in rows]


def find_unreachable(
    repository: Repository, tips: Collection[str], extra_commits: Sequence[str] = (), ignored_refs: Sequence[str] = ()
) -> list[str]:
    """Return those of `tips` that cannot be reached from any ref, nor from the extra commits given.

    The stash does not count as a ref, and neither do the refs that match the patterns to ignore.
    """
    if not tips:
        return []

    other_commits = [commit for commit in extra_commits if commit]
    exclusions = [f"--exclude={pattern}" for pattern in ("refs/stash", *ignored_refs) if pattern]
    output = repository.git("rev-list", *tips, "--not", *other_commits, *exclusions, "--glob=refs/*", "--")
    return [commit for commit in output.split() if commit in tips]


def other_worktree_branches(repository: Repository) -> list[str]:
    """Return the branch that is checked out in each of the other work trees, or "" where HEAD is detached."""
    if not (repository.common_dir / "worktrees").exists():  # git keeps a folder there for each linked work tree
        return []

    branches = []
    for record in repository.git("worktree", "list", "--porcelain").split("\n\n"):
        if not record or record.startswith(f"worktree {repository.top}\n"):
            continue
        branch_line = re.search(r"(?m)^branch (.*)$", record)
        branches.append(branch_line[1] if branch_line else "")
    return branches


# The stash


def drop_stash(repository: Repository, commit: str) -> None:
    stash_commits = [entry.commit for entry in read_reflog(repository, "refs/stash")]
    position = stash_commits.index(commit)
    repository.git(*WITHOUT_HOOKS, "stash", "drop", "--quiet", f"stash@{{{position}}}")


def store_stash(repository: Repository, commit: str, message: str) -> None:
    if not read_reflog(repository, "refs/stash", limit=1):
        # If the ref exists without its reflog, git would not log the new entry. So delete the ref first.
        move_ref(repository, "refs/stash", "")
    repository.git(*WITHOUT_HOOKS, "stash", "store", "--message", message, commit, env=fallback_identity(repository))


# Unfinished operations


def is_rebasing(repository: Repository) -> bool:
    return any((repository.git_dir / folder).is_dir() for folder in _REBASE_FOLDERS)


def find_unfinished_operation(repository: Repository) -> UnfinishedOperation | None:
    """Return the operation that is in progress in this work tree, if there is one."""
    commit_by_operation = _read_operation_heads(repository)
    name = _operation_name(repository, list(commit_by_operation))
    if name is None:
        return None

    incoming = repository.merge_heads() or list(commit_by_operation.values())
    autostash_files = [repository.git_dir / path for path in _AUTOSTASH_FILES]
    autostashes = [file.read_text("ascii").strip() for file in autostash_files if file.is_file()]
    return UnfinishedOperation(name, incoming, autostashes)


def _read_operation_heads(repository: Repository) -> dict[str, str]:
    """Return the commits of MERGE_HEAD, CHERRY_PICK_HEAD and REVERT_HEAD, where they exist, by operation name."""
    query = "\n".join(_OPERATION_BY_HEAD).encode()
    answers = repository.git("cat-file", "--batch-check=%(objectname)", stdin=query).split("\n")

    commit_by_operation = {}
    for operation, answer in zip(_OPERATION_BY_HEAD.values(), answers, strict=True):
        if " " not in answer:  # the answer is a commit id, or "NAME missing"
            commit_by_operation[operation] = answer
    return commit_by_operation


def _operation_name(repository: Repository, operations_with_head: list[str]) -> str | None:
    """Return the name of the outermost operation. For example, a rebase may have stopped in a cherry-pick."""
    git_dir = repository.git_dir
    if (git_dir / "rebase-apply/applying").exists():
        return "am"
    if any((git_dir / folder).exists() for folder in _REBASE_FOLDERS):
        return "rebase"
    if operations_with_head:
        return operations_with_head[0]
    if (git_dir / _SEQUENCER_FOLDER).exists():
        return "cherry-pick"
    if (git_dir / "BISECT_LOG").exists():
        return "bisect"
    return None


def quit_operation(repository: Repository) -> None:
    """End any unfinished operation, as its `--quit` option would. HEAD, the index and the files do not change."""
    git_dir = repository.git_dir
    for folder in (*_REBASE_FOLDERS, _SEQUENCER_FOLDER):
        shutil.rmtree(git_dir / folder, ignore_errors=True)

    state_files = [git_dir / name for name in (*_OPERATION_BY_HEAD, *_STATE_FILES)]
    state_files += git_dir.glob("BISECT_*")
    for file in state_files:
        file.unlink(missing_ok=True)

    # In a repository that uses reftable, these refs are not files.
    for ref in ("CHERRY_PICK_HEAD", "REVERT_HEAD", *list_refs(repository, "refs/bisect/")):
        move_ref(repository, ref, "")
