"""Refs, their logs, the stash, and the operations that git can leave open."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, complaint, identity

_FOLDERS = {"rebase-merge": "rebase", "rebase-apply": "rebase", "sequencer": "cherry-pick"}
_HEADS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_AUTOSTASHES = ("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
_LEFTOVERS = ("MERGE_MSG", "MERGE_MODE", "MERGE_RR", "SQUASH_MSG", "AUTO_MERGE", "REBASE_HEAD", "MERGE_AUTOSTASH")


class Logged(NamedTuple):
    """One entry of a reflog."""

    commit: str
    time: int  # in seconds since 1970
    message: str


class Operation(NamedTuple):
    """A merge, rebase, cherry-pick, revert, am or bisect that was begun and not finished."""

    name: str
    incoming: Sequence[str] = ()  # the commits that it was bringing in or undoing
    autostashes: Sequence[str] = ()

    @property
    def title(self) -> str:
        return "a `git am`" if self.name == "am" else f"a {self.name}"

    @property
    def way_out(self) -> str:
        loss = "" if self.name == "bisect" else ", which discards what was edited during it"
        return f"finish it, or give it up with `{self.abort}`{loss}"

    @property
    def abort(self) -> str:
        """The command that gives it up."""
        return "git bisect reset" if self.name == "bisect" else f"git {self.name} --abort"


def refs_under(repository: Repository, prefix: str, unmerged_in: str | None = None) -> dict[str, str]:
    selection = [f"--no-merged={unmerged_in}"] if unmerged_in else []
    rows = repository.git("for-each-ref", "--format=%(refname) %(objectname)", *selection, prefix).split("\n")
    return dict(row.split(" ") for row in rows if row)


def move_ref(repository: Repository, ref: str, new: str, old: str | None = None, why: str = "") -> bool:
    """False if the ref is no longer at `old`. "" stands for no ref, as `old` and as `new`."""
    change = [ref, new] if new else ["-d", ref]
    expected = [] if old is None else [old]
    done = repository.attempt(*WITHOUT_HOOKS, "update-ref", "-m", f"gitmemory: {why or ref}", *change, *expected)
    if done.returncode and old in (None, repository.find(ref) or ""):
        raise RepositoryError(f"git update-ref: {complaint(done)}")
    return not done.returncode


def point_head(repository: Repository, branch: str, commit: str) -> None:
    """At a branch or, with none, at the commit. No file changes."""
    command = ("symbolic-ref", "HEAD", branch) if branch else ("update-ref", "--no-deref", "HEAD", commit)
    repository.git(*WITHOUT_HOOKS, command[0], "-m", "gitmemory: back home", *command[1:])


def reflog(repository: Repository, ref: str, most: int = -1) -> list[Logged]:
    """Newest first; empty where there is none."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", f"--max-count={most}")
    listed = repository.maybe("log", *options, ref, "--")
    rows = re.findall(r"(?m)^(\w+) \S*@\{(\d+)\} (.*)$", listed or "")
    if listed is None and ref == "HEAD" and (file := repository.git_dir / "logs/HEAD").is_file():
        # Git does not show the log of a HEAD that is on a branch with no commit.
        rows = re.findall(r"(?m)^\w+ (?!0+ )(\w+) .*> (\d+) \S+\t?(.*)$", os.fsdecode(file.read_bytes()))[::-1]
        rows = rows if most < 0 else rows[:most]
    return [Logged(commit, int(time), message) for commit, time, message in rows]


def unreachable(
    repository: Repository, tips: Collection[str], also: Sequence[str] = (), but: Sequence[str] = ()
) -> list[str]:
    """The given commits that no ref, nor `also`, reaches. The stash, and refs that fit `but`, do not count."""
    excluded = [f"--exclude={pattern}" for pattern in ("refs/stash", *but) if pattern]
    selection = (*tips, "--not", *filter(None, also), *excluded, "--glob=refs/*", "--")
    if not tips:
        return []
    return [each for each in repository.git("rev-list", *selection).split() if each in tips]


def other_worktrees(repository: Repository) -> list[str]:
    """The branch of each work tree but this one; "" for a detached HEAD."""
    listed = repository.git("worktree", "list", "--porcelain").split("\n\n")
    others = [each for each in listed if each and not each.startswith(f"worktree {repository.top}\n")]
    return ["".join(re.findall(r"(?m)^branch (.*)$", each)) for each in others]


def drop_stash(repository: Repository, commit: str) -> None:
    place = [logged.commit for logged in reflog(repository, "refs/stash")].index(commit)
    repository.git(*WITHOUT_HOOKS, "stash", "drop", "--quiet", f"stash@{{{place}}}")


def store_stash(repository: Repository, commit: str, message: str) -> None:
    if not reflog(repository, "refs/stash", 1):  # a ref that outlived its log would not be logged again
        move_ref(repository, "refs/stash", "")
    repository.git(*WITHOUT_HOOKS, "stash", "store", "--message", message, commit, env=identity(repository))


def is_rebasing(repository: Repository) -> bool:
    return any((repository.git_dir / name).is_dir() for name, what in _FOLDERS.items() if what == "rebase")


def open_operation(repository: Repository) -> Operation | None:
    folder = repository.git_dir
    asked = repository.git("cat-file", "--batch-check=%(objectname)", stdin="\n".join(_HEADS).encode()).split("\n")
    heads = {what: line for what, line in zip(_HEADS.values(), asked, strict=True) if " " not in line}
    names = ["am"] if (folder / "rebase-apply/applying").exists() else []
    names += [what for name, what in _FOLDERS.items() if what == "rebase" and (folder / name).exists()]
    names += [
        *heads,
        *(what for name, what in {**_FOLDERS, "BISECT_LOG": "bisect"}.items() if (folder / name).exists()),
    ]
    stashes = [(folder / name).read_text("ascii").strip() for name in _AUTOSTASHES if (folder / name).is_file()]
    if not names:
        return None
    return Operation(names[0], repository.merge_heads() or list(heads.values()), stashes)


def forget_operation(repository: Repository) -> None:
    """As `--quit` does, for whichever is open. HEAD, the index and the files stay as they are."""
    folder = repository.git_dir
    for name in _FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)
    for place in (*(folder / name for name in (*_HEADS, *_LEFTOVERS)), *folder.glob("BISECT_*")):
        place.unlink(missing_ok=True)
    for ref in ("CHERRY_PICK_HEAD", "REVERT_HEAD", *refs_under(repository, "refs/bisect/")):  # no files, with reftable
        move_ref(repository, ref, "")
