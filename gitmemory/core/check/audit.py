"""Check commits that were already made. A hook can be skipped with `--no-verify`, but an audit still sees the commit.

A repository can hold several memories. The folder that has a memory's config and files is called its root.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from gitmemory.core.base.author import INSTALL_VERIFIER_ADVICE
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.model import Finding, Findings
from gitmemory.core.base.root import TOP_ROOT, Root
from gitmemory.core.check.leaks import LeakFinder
from gitmemory.core.check.pushes import (
    Push,
    check_history_rewrite,
    commits_since_adoption,
    pushed_commits,
    roots_of_push,
)
from gitmemory.core.check.verdicts import Verdict, check_commits
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.default_branch import find_remote_default_branch
from gitmemory.core.rules.levels import downgrade_to_warning
from gitmemory.core.store.store import Store, read_config
from gitmemory.core.text.secrets.scan import SecretScanner

_FULL_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")  # a whole SHA-1 or SHA-256


class Audit(Findings):
    """The findings of an audit, with a summary of the commits that it checked."""

    commits: int = 0  # how many were checked
    # The ids of the backstop commits, which save an agent's uncommitted work and are held to fewer rules.
    # They are all listed because anyone can type the trailer that marks one.
    backstops: Sequence[str] = ()
    is_cut_short: bool = False  # a shallow clone lacked the parents of some commits


def audit_roots(
    store: Store, revisions: str | None, old_tip: str | None, exclude: Sequence[str], is_cached: bool
) -> Audit:
    """Audit the store's memory, or every memory in the repository if the store is at the repository root.

    That includes a memory whose config was deleted by one of the audited commits.
    """
    repository = store.repository
    tip = repository.find_commit(_split_range(revisions or "HEAD")[-1])

    roots: list[Root] = []
    if store.root == TOP_ROOT and tip:
        selection = [tip]
        if revisions and _is_range(revisions):
            selection = ["--ignore-missing", "--end-of-options", revisions]
        roots = sorted({*repository.list_roots_at(tip), *repository.list_roots(*selection)})
    if not roots:
        roots = [store.root]

    return combine_audits([audit(store.with_root(root), revisions, old_tip, exclude, is_cached) for root in roots])


def combine_audits(audits: Sequence[Audit]) -> Audit:
    """Combine the audits of several roots. Duplicates are dropped, because each root scans all files for secrets."""
    combined = Audit(dict.fromkeys(finding for part in audits for finding in part))
    combined.commits = max(part.commits for part in audits)
    combined.is_cut_short = any(part.is_cut_short for part in audits)
    combined.backstops = list(dict.fromkeys(commit for part in audits for commit in part.backstops))
    return combined


def audit(
    store: Store,
    revisions: str | None = None,
    old_tip: str | None = None,
    exclude: Sequence[str] = (),
    is_cached: bool = True,
) -> Audit:
    """Audit a range such as "main..topic", or by default every commit since gitmemory was set up.

    With `old_tip`, audit a push that moved the branch from there to `revisions`. Commits that are reachable from a
    revision in `exclude` are skipped.
    """
    repository = store.repository
    leaks = LeakFinder(store, SecretScanner())
    excluded_tips = [repository.resolve_commit(name) for name in dict.fromkeys(exclude)]

    if store.current_snapshot.read(store.root.config_path) != store.head.read(store.root.config_path):
        # An uncommitted config does not affect the audit, but the user should get an error if it is invalid.
        read_config(store.current_snapshot)

    if old_tip:
        old = repository.resolve_commit(old_tip)
        new = repository.resolve_commit(revisions or "HEAD")
        push = Push(repository.branch() or "refs/heads/HEAD", old, new, also_accepted=excluded_tips)
        return audit_push(store, push, leaks, is_cached)

    if revisions and _is_range(revisions):
        range_ends = [repository.resolve_commit(end) for end in _split_range(revisions)]
        exclusions = [f"^{tip}" for tip in excluded_tips]
        in_range = list_commits(
            repository, "--topo-order", "--reverse", *exclusions, "--end-of-options", revisions, "--"
        )
        return _audit_commits(store, in_range, range_ends[-1], leaks, is_cached)

    tip = repository.resolve_commit(revisions) if revisions else store.head.commit
    if not tip:
        return Audit()
    return _audit_commits(store, commits_since_adoption(store, tip, excluded_tips), tip, leaks, is_cached)


def audit_push(
    store: Store, push: Push, leaks: LeakFinder | None, is_cached: bool, only_blocking: bool = False
) -> Audit:
    """Audit the commits that a push adds to a branch or a tag, and check whether it drops any."""
    result = _audit_commits(store, pushed_commits(store, push), push.new, leaks, is_cached, only_blocking)
    result[:0] = check_history_rewrite(store, push)  # these findings come first
    return result


def audit_pushed_ref(
    store: Store, ref: str, revision: str | None, old_tip: str | None, exclude: Sequence[str], is_cached: bool
) -> Audit:
    """Audit a past push to one of origin's refs, as the push hooks would have done."""
    repository = store.repository
    if not ref.startswith(("refs/heads/", "refs/tags/")):
        raise UsageError(f'"{ref}" is not the full name of a branch or a tag, such as refs/heads/main')

    if not old_tip or not old_tip.strip("0"):  # git gives all zeros for a new ref
        old = ""
    elif _FULL_COMMIT_ID.fullmatch(old_tip):  # after a forced push, this clone may not have the commit
        old = old_tip
    else:
        old = repository.resolve_commit(old_tip)
    new = repository.resolve_commit(revision or "HEAD")
    excluded_tips = [repository.resolve_commit(name) for name in exclude]
    push = Push(ref, old, new, find_remote_default_branch(repository, "origin"), excluded_tips)

    roots = roots_of_push(repository, push) if store.root == TOP_ROOT else []
    if not roots:
        roots = [store.root]
    leaks = LeakFinder(store, SecretScanner())
    return combine_audits([audit_push(store.with_root(root), push, leaks, is_cached) for root in roots])


def _is_range(revisions: str) -> bool:
    return ".." in revisions or revisions.endswith("^!")


def _split_range(revisions: str) -> list[str]:
    """Return the revisions that a range names. For example, "main.." gives ["main", "HEAD"]."""
    ends = revisions.removesuffix("^!").replace("...", "..").split("..")
    return [end or "HEAD" for end in ends]


def _audit_commits(
    store: Store,
    to_check: list[Commit],
    tip: str,
    leaks: LeakFinder | None,
    is_cached: bool,
    only_blocking: bool = False,
) -> Audit:
    verdicts = check_commits(store, to_check, tip, only_blocking, is_cached, leaks)
    if to_check and not verdicts:
        raise RepositoryError("this shallow clone has no parent commit to compare with; run `git fetch --unshallow`")

    result = Audit(apply_excuse(finding, verdict) for verdict in verdicts for finding in verdict.findings)
    result.commits = len(verdicts)
    result.backstops = [verdict.commit.id for verdict in verdicts if verdict.is_backstop]
    result.is_cut_short = len(verdicts) < len(to_check)
    return result


def apply_excuse(finding: Finding, verdict: Verdict) -> Finding:
    """Return the finding as the audit reports it. An excused error becomes a warning that gives the excuse."""
    waiver_id = verdict.waiver[:8]
    if excuse := verdict.excuses.get(finding):
        return downgrade_to_warning(finding, excuse.value.format(waiver=waiver_id))
    if verdict.signature_problem and finding.level == "error":
        note = (
            f"commit {waiver_id} waives this error, but this machine cannot check the signature of that commit: "
            f"{verdict.signature_problem}"
        )
        return replace(finding, message=f"{finding.message} ({note})", help=INSTALL_VERIFIER_ADVICE)
    return finding
