"""The commits that could become the parent of today's work, after an amend, a rebase or a squash."""

from __future__ import annotations

from gitmemory.core.git.default_branch import Branch, remotes_default, usual_default
from gitmemory.core.git.repository import Repository

_LONGEST_BRANCH = 1000  # commits that are searched for the point where a branch left another


def squash_bases(repository: Repository, path: str, recent: int) -> list[str]:
    """Return HEAD, its parent, the points where the branch forked, and the parents of the file's `recent` changes.

    What the remote's default branch has is not rewritten, so those changes are left out.
    """
    head = repository.head()
    if not head:
        return []
    published = _fork_with(repository, remotes_default(repository, "origin", may_ask=False))
    local = _fork_with(repository, usual_default(repository, "refs/heads/"))
    bases = [head, repository.find(f"{head}^"), published, local]
    unpublished = [head, f"^{published}"] if published else [head]
    for commit in repository.git("rev-list", "--first-parent", f"-{recent}", *unpublished, "--", path).split():
        bases.append(repository.find(f"{commit}^"))
    if local != head:
        bases += _forks_with_branches(repository, unpublished)
    return [commit for commit in dict.fromkeys(bases) if commit]


def _fork_with(repository: Repository, branch: Branch | None) -> str | None:
    """Return the newest commit that HEAD shares with a branch."""
    return repository.merge_base(["HEAD", branch.tip]) if branch else None


def _forks_with_branches(repository: Repository, selection: list[str]) -> list[str]:
    """Return the commits at which HEAD left the other local branches, such as `develop`."""
    branch = repository.maybe("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    others = ("--not", f"--exclude={branch.removeprefix('refs/heads/')}", "--branches")
    listed = repository.git("rev-list", "--boundary", f"-{_LONGEST_BRANCH}", *selection, *others, "--")
    return [line.removeprefix("-") for line in listed.split() if line.startswith("-")]
