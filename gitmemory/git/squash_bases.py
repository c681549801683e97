"""The commits that could become the parent of today's work, after an amend, a rebase or a squash."""

from __future__ import annotations

from gitmemory.git.refs import refs_under
from gitmemory.git.repository import Repository

_DEFAULT_NAMES = ("HEAD", "main", "master")
_LONGEST_BRANCH = 1000  # commits that are searched for the point where a branch left another


def squash_bases(repository: Repository, path: str, recent: int) -> list[str]:
    """Return HEAD, its parent, the points where the branch forked, and the parents of the file's `recent` changes.

    What the remote's default branch has is not rewritten, so those changes are left out.
    """
    head = repository.head()
    if not head:
        return []
    published = _fork_with_default(repository, "refs/remotes/origin/")
    local = _fork_with_default(repository, "refs/heads/")
    bases = [head, repository.find(f"{head}^"), published, local]
    unpublished = [head, f"^{published}"] if published else [head]
    for commit in repository.git("rev-list", "--first-parent", f"-{recent}", *unpublished, "--", path).split():
        bases.append(repository.find(f"{commit}^"))
    if local != head:
        bases += _forks_with_branches(repository, unpublished)
    return [commit for commit in dict.fromkeys(bases) if commit]


def _fork_with_default(repository: Repository, prefix: str) -> str | None:
    """Return the newest commit that HEAD shares with the default branch among these refs."""
    refs = refs_under(repository, prefix)
    for name in _DEFAULT_NAMES:
        if prefix + name in refs:
            return repository.merge_base(["HEAD", refs[prefix + name]])
    return None


def _forks_with_branches(repository: Repository, selection: list[str]) -> list[str]:
    """Return the commits at which HEAD left the other local branches, such as `develop`."""
    branch = repository.maybe("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    others = ("--not", f"--exclude={branch.removeprefix('refs/heads/')}", "--branches")
    listed = repository.git("rev-list", "--boundary", f"-{_LONGEST_BRANCH}", *selection, *others, "--")
    return [line.removeprefix("-") for line in listed.split() if line.startswith("-")]
