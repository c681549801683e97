"""What git's hooks, the pre-commit framework and the merge driver do."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from gitmemory.base.model import Finding, errors_in
from gitmemory.base.names import RESCUED_BRANCHES, SYNC_VARIABLE, WAIVE_TRAILER
from gitmemory.base.root import TOP, Root, roots_above
from gitmemory.check.leaks import MESSAGE, Leaks
from gitmemory.check.pending import check, check_commit, check_pending
from gitmemory.cli.exits import FINDINGS, FINE, say
from gitmemory.cli.findings import as_text, backstops_named, in_brief, tally
from gitmemory.formats.role import AppendOnly
from gitmemory.git.commit_command import commit_options, is_amend, message_as_stored
from gitmemory.git.repository import Repository
from gitmemory.rules.dating import entry_order, undated_entry
from gitmemory.store.store import Store
from gitmemory.text.secrets.scan import Scan


def commit_msg(repository: Repository, message_file: str) -> int:
    options = commit_options()
    stores = _stores_of_commit(repository, is_amend(options))
    if not stores and not os.environ.get("PRE_COMMIT"):  # the hooks folder may be shared with other repositories
        return FINE
    message = message_as_stored(repository, message_file, options)
    return _judge_commit(stores or [_store_for_commit(repository, is_amend(options))], message, is_amend(options))


def before_revert(repository: Repository, message_file: str, *_: str) -> int:
    """Git runs no commit-msg hook for a revert, which may erase a record along with a mistake."""
    from gitmemory.check.verdicts import is_protected
    from gitmemory.git.refs import is_rebasing

    if is_rebasing(repository):
        return FINE
    message = Path(message_file).read_text("utf-8", "replace")
    findings = [
        finding
        for store in _stores_of_commit(repository, is_amend(commit_options()))
        for finding in check_pending(store, store.staged, message, is_hurried=True)
        if isinstance(store.layout_of(store.head).role_of(finding.path), AppendOnly) and is_protected(finding)
    ]
    if not errors_in(findings):
        return FINE
    say(as_text(errors_in(findings)), error=True)
    say("Revert stopped, as it would erase a record. `git reset --merge` drops what it has staged.", error=True)
    say("`gitmemory undo RUN|COMMIT` takes back what was taught, and keeps directives and ledger rows.", error=True)
    return FINDINGS


def _store_for_commit(repository: Repository, amends: bool) -> Store:
    store = Store(repository)
    return store.before_amend() if amends and store.head.commit else store


def _stores_of_commit(repository: Repository, amends: bool) -> list[Store]:
    """Return a store for each root above a staged path. If none is, any one will do to refuse a secret."""
    store = _store_for_commit(repository, amends)
    above = {TOP, *(root for path in store.staged.changed_from(store.head) for root in roots_above(path))}
    snapshots = (store.head, store.staged, store.work_tree)
    roots = [root for root in sorted(above) if any(snapshot.spelled(root.config) for snapshot in snapshots)]
    return [
        store if root == store.root else _store_for_commit(repository.with_root(root), amends)
        for root in roots or repository.roots()[:1]
    ]


def _judge_commit(stores: Sequence[Store], message: str | None, amends: bool) -> int:
    findings = [finding for store in stores for finding in check_commit(store, message, amends)]
    return _verdict(stores[-1], list(dict.fromkeys(findings)), amends)


def pre_commit(repository: Repository) -> int:
    """The framework also calls this by hand, for a range or for all files, with nothing staged, and before a push."""
    if remote := os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
        row = [os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""), os.environ.get("PRE_COMMIT_FROM_REF", "0")]
        return _outgoing(repository, remote, [["", repository.resolve(new), *row]])
    if os.environ.get(SYNC_VARIABLE):  # the runner is asking the project's other hooks
        return FINE
    store = Store(repository)
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        from gitmemory.check.audit import audit_roots

        findings: list[Finding] = audit_roots(
            store, f"{start}..{os.environ.get('PRE_COMMIT_TO_REF', '')}", None, (), True
        )
    else:
        if os.environ.get("GIT_INDEX_FILE"):
            amends = is_amend(commit_options())
            return _judge_commit(_stores_of_commit(repository, amends) or [store], None, amends)
        findings = check(store)
        if not any(map(store.layout.role_of, store.staged.changed_from(store.head))):
            findings = list(dict.fromkeys(findings + check(store, everything=True)))
    say(as_text(findings))
    return FINDINGS if errors_in(findings) else FINE


def pre_push(repository: Repository, remote: str, *_: str) -> int:
    return _outgoing(repository, remote, [line.rsplit(maxsplit=3) for line in sys.stdin if line.strip()])


def _outgoing(repository: Repository, remote: str, rows: list[list[str]]) -> int:
    """Each row is as git gives it: the local name and commit, and the remote's ref and commit."""
    store = Store(repository)
    pushes = [(ref, repository.find(old), repository.find(new)) for _, new, ref, old in rows]
    if store.context.is_in_run:
        from gitmemory.runner.reconcile.outgoing import objection_to

        objections = (objection_to(store, remote, ref, old, new) for _, new, ref, old in rows if new.strip("0"))
        if why := next(filter(None, objections), None):
            say(
                f"Push refused: {why}.\nYour commits are safe. Go on without pushing: the runner pushes for you.",
                error=True,
            )
            return FINDINGS
    return _judge_pushes(store, pushes, [f"--remotes={remote}"], is_outgoing=True)


def _roots_of_push(repository: Repository, old: str | None, new: str, known: Sequence[str]) -> list[Root]:
    """Those at either end, and any whose config the new commits changed, as by deleting it."""
    ends = [root for commit in filter(None, (old, new)) for root in repository.roots_at(commit)]
    return sorted({*ends, *repository.roots(new, "--not", *filter(None, [old]), *known)})


def pre_receive(repository: Repository) -> int:
    rows = [line.split() for line in sys.stdin if line.strip()]
    pushes = [(ref, repository.find(old), repository.find(new)) for old, new, ref in rows]
    return _judge_pushes(Store(repository), pushes, ["--branches"])


def merge_driver(repository: Repository, base: str, ours: str, theirs: str, path: str) -> int:
    from gitmemory.cli.merge_driver import merge_files

    return merge_files(repository, Path(base), Path(ours), Path(theirs), path)


HOOKS: dict[str, Callable[..., int]] = {
    "commit-msg": commit_msg,
    "prepare-commit-msg": before_revert,
    "pre-commit": pre_commit,
    "pre-push": pre_push,
    "pre-receive": pre_receive,
    "merge": merge_driver,
}


def _verdict(store: Store, findings: list[Finding], amends: bool) -> int:
    is_strict = not findings or store.policy.strict
    say(as_text(findings) if is_strict else in_brief(findings), error=True)
    if not (errors := errors_in(findings)):
        if len(findings) > 1 and not is_strict:
            say(f"gitmemory: {tally(findings)}, which stop nothing. `gitmemory audit HEAD^!` lists them.", error=True)
        return FINE
    files = shlex.join(dict.fromkeys(finding.path for finding in errors if finding.path != MESSAGE))
    say(f"Commit refused: {tally(findings)}. Your edits are still on disk. Today is {store.today}.", error=True)
    is_fixable = any(finding.rule in (undated_entry.name, entry_order.name) for finding in errors)
    hint = " (`gitmemory check --fix` dates and orders entries)" if is_fixable else ""
    adding = f", run `git add {files}`" if files else ""
    say(f"Mend them{hint}{adding}, and {'amend' if amends else 'commit'} again.", error=True)
    return FINDINGS


def _judge_pushes(
    store: Store, pushes: list[tuple[str, str | None, str | None]], accepted: list[str], is_outgoing: bool = False
) -> int:
    """A new branch is judged from where it leaves the branches that were accepted; a known one, from its old tip."""
    from gitmemory.check.audit import Audit, audit_push, joined, without_the_owners

    errors: list[Finding] = []
    is_past_the_gate = is_outgoing and os.environ.get(SYNC_VARIABLE)
    leaks = None if is_past_the_gate else Leaks(store, Scan())
    for ref, old, new in pushes:
        is_rescue = ref.startswith(f"refs/heads/{RESCUED_BRANCHES}/")
        if new and ref.startswith("refs/heads/") and not (is_rescue and is_past_the_gate):
            known = () if old else accepted
            # With no root, this clone may only share its hooks folder. A server was given the hook on purpose.
            stores = [
                *map(store.with_root, _roots_of_push(store.repository, old, new, known) or [TOP] * (not is_outgoing))
            ]
            audits = [audit_push(each, old, new, known, leaks, is_outgoing, only_refusals=True) for each in stores]
            errors += errors_in(result := joined(audits or [Audit()]))
            say(backstops_named(result.backstops), error=True)
    errors = without_the_owners(store, errors) if is_outgoing else errors
    if errors:
        say(as_text(errors), error=True)
        say(f"Push refused: {tally(errors)}. Your commits are safe where they are.", error=True)
        say(f'Mend each in a new commit, or settle it with a "{WAIVE_TRAILER}: <commit> <reason>" trailer.', error=True)
    return FINDINGS if errors else FINE
