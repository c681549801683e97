"""Judging commits after the fact. Hooks can be skipped; this cannot."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from gitmemory.core.base.author import GET_A_VERIFIER
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.model import Findings
from gitmemory.core.base.root import TOP, Root
from gitmemory.core.check.leaks import Leaks
from gitmemory.core.check.pushes import Push, commits_since_adoption, history_findings, pushed_commits, roots_of_push
from gitmemory.core.check.verdicts import Verdict, verdicts_on
from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.git.default_branch import remotes_default
from gitmemory.core.rules.levels import excused
from gitmemory.core.store.store import Store, config_in
from gitmemory.core.text.secrets.scan import Scan

_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Audit(Findings):
    """The findings, and what was looked at. A backstop's trailer can be typed by hand, so each one is listed."""

    commits: int = 0
    backstops: Sequence[str] = ()
    is_cut_short: bool = False  # by a shallow clone


def audit_roots(store: Store, revisions: str | None, was: str | None, but: Sequence[str], is_cached: bool) -> Audit:
    """From the top, it also judges each root in a folder, even one whose config was deleted on the way."""
    repository = store.repository
    tip = repository.find((revisions or "HEAD").removesuffix("^!").replace("...", "..").split("..")[-1] or "HEAD")
    is_range = bool(revisions and (".." in revisions or revisions.endswith("^!")))
    roots: list[Root] = []
    if store.root == TOP and tip:
        walked = ("--ignore-missing", "--end-of-options", revisions or "") if is_range else (tip,)
        roots = sorted({*repository.roots_at(tip), *repository.roots(*walked)})
    return joined([audit(store.with_root(root), revisions, was, but, is_cached) for root in roots or [store.root]])


def joined(audits: Sequence[Audit]) -> Audit:
    """Each root scans all files for secrets, and one finding of each is enough."""
    result = Audit(dict.fromkeys(finding for each in audits for finding in each))
    result.commits, result.is_cut_short = (
        max(each.commits for each in audits),
        any(each.is_cut_short for each in audits),
    )
    result.backstops = [*dict.fromkeys(commit for each in audits for commit in each.backstops)]
    return result


def audit(
    store: Store, revisions: str | None = None, was: str | None = None, but: Sequence[str] = (), is_cached: bool = True
) -> Audit:
    """Judge a range such as "main..topic"; by default, all since the tool was adopted, `but` what those hold."""
    repository, leaks = store.repository, Leaks(store, Scan())
    known = [repository.resolve(each) for each in dict.fromkeys(but)]
    left_out = [f"^{each}" for each in known]
    if store.current.read(store.root.config) != store.head.read(store.root.config):
        config_in(store.current)  # it judges nothing yet, but its owner should hear that it is broken
    if was:
        old, new = repository.resolve(was), repository.resolve(revisions or "HEAD")
        push = Push(repository.branch() or "refs/heads/HEAD", old, new, also_accepted=known)
        return audit_push(store, push, leaks, is_cached)
    if revisions and (".." in revisions or revisions.endswith("^!")):
        ends = [
            repository.resolve(end or "HEAD") for end in revisions.removesuffix("^!").replace("...", "..").split("..")
        ]
        return _audited(store, _listed(store, *left_out, "--end-of-options", revisions), ends[-1], leaks, is_cached)
    tip = repository.resolve(revisions) if revisions else store.head.commit
    if not tip:
        return Audit()
    return _audited(store, commits_since_adoption(store, tip, known), tip, leaks, is_cached)


def audit_push(store: Store, push: Push, leaks: Leaks | None, is_cached: bool, only_refusals: bool = False) -> Audit:
    """Judge what a push adds to a branch or a tag, and what it takes away."""
    result = _audited(store, pushed_commits(store, push), push.new, leaks, is_cached, only_refusals)
    result[:0] = history_findings(store, push)
    return result


def audit_pushed_ref(
    store: Store, ref: str, revision: str | None, was: str | None, but: Sequence[str], is_cached: bool
) -> Audit:
    """Judge a push to a ref of origin after the fact, as the push hooks would have."""
    repository = store.repository
    if not ref.startswith(("refs/heads/", "refs/tags/")):
        raise UsageError(f'"{ref}" is not the full name of a branch or a tag, such as refs/heads/main')
    old = ""
    if was and was.strip("0"):
        old = was if _FULL_ID.fullmatch(was) else repository.resolve(was)
    new, accepted = repository.resolve(revision or "HEAD"), [repository.resolve(name) for name in but]
    push = Push(ref, old, new, remotes_default(repository, "origin"), accepted)
    roots = roots_of_push(repository, push) if store.root == TOP else []
    leaks = Leaks(store, Scan())
    return joined([audit_push(store.with_root(root), push, leaks, is_cached) for root in roots or [store.root]])


def as_audit(verdicts: Sequence[Verdict]) -> Audit:
    """Return the findings of these verdicts. An error that has an excuse becomes a warning that gives it."""
    result = Audit()
    result.commits = len(verdicts)
    result.backstops = [verdict.commit.id for verdict in verdicts if verdict.is_backstop]
    for verdict in verdicts:
        waiver = verdict.waiver[:8]
        for finding in verdict.findings:
            if excuse := verdict.excuses.get(finding):
                result.append(excused(finding, excuse.value.format(waiver=waiver)))
            elif verdict.obstacle and finding.level == "error":
                doubt = f"this machine cannot check the signature of its waiver in {waiver}: {verdict.obstacle}"
                result.append(replace(finding, message=f"{finding.message} ({doubt})", help=GET_A_VERIFIER))
            else:
                result.append(finding)
    return result


def _audited(
    store: Store, walk: list[Commit], tip: str, leaks: Leaks | None, is_cached: bool, only_refusals: bool = False
) -> Audit:
    result = as_audit(verdicts_on(store, walk, tip, only_refusals, is_cached, leaks))
    if walk and not result.commits:
        raise RepositoryError("this shallow clone has no parent to judge against; run `git fetch --unshallow`")
    result.is_cut_short = result.commits < len(walk)
    return result


def _listed(store: Store, *selection: str) -> list[Commit]:
    return commits(store.repository, "--topo-order", "--reverse", *selection, "--")
