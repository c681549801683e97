"""Find the commits that could become the parent of the current work after an amend, a rebase or a squash."""

from __future__ import annotations

from gitmemory.core.git.default_branch import Branch, find_main_or_master, find_remote_default_branch
from gitmemory.core.git.repository import Repository

_MAX_COMMITS_SEARCHED = 1000  # when looking for the points where HEAD forked from other branches


def find_squash_bases(repository: Repository, path: str, recent: int) -> list[str]:
    """Return HEAD, its parent, the branch's fork points, and the parents of the last `recent` changes to a file.

    Changes that are already on the remote's default branch are left out, since nobody rewrites those.
    """
    head = repository.head()
    if not head:
        return []

    remote_fork = _fork_point(repository, find_remote_default_branch(repository, "origin", may_contact_remote=False))
    local_fork = _fork_point(repository, find_main_or_master(repository, "refs/heads/"))
    head_parent = repository.find_commit(f"{head}^")
    bases = [head, head_parent, remote_fork, local_fork]

    unpublished = [head, f"^{remote_fork}"] if remote_fork else [head]
    recent_changes = repository.git("rev-list", "--first-parent", f"-{recent}", *unpublished, "--", path).split()
    for commit in recent_changes:
        bases.append(repository.find_commit(f"{commit}^"))

    if local_fork != head:
        bases += _fork_points_with_other_branches(repository, unpublished)
    return [commit for commit in dict.fromkeys(bases) if commit]


def _fork_point(repository: Repository, branch: Branch | None) -> str | None:
    """Return the newest commit that HEAD shares with a branch."""
    if branch is None:
        return None
    return repository.merge_base(["HEAD", branch.tip])


def _fork_points_with_other_branches(repository: Repository, revisions: list[str]) -> list[str]:
    """Return the commits at which HEAD forked from the other local branches, such as `develop`."""
    current_ref = repository.git_or_none("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    current_branch = current_ref.removeprefix("refs/heads/")
    not_on_other_branches = ("--not", f"--exclude={current_branch}", "--branches")

    options = ("--boundary", f"-{_MAX_COMMITS_SEARCHED}")
    output = repository.git("rev-list", *options, *revisions, *not_on_other_branches, "--")
    return [line.removeprefix("-") for line in output.split() if line.startswith("-")]  # "-" marks a boundary commit
