"""What git's commit hooks, the pre-commit framework and the merge driver do."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from gitmemory.api.findings_text import as_text, in_brief, tally
from gitmemory.cli.exits import FINDINGS, FINE, say
from gitmemory.cli.hints import runnable, with_runnable_help
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.root import TOP, roots_above
from gitmemory.core.check.leaks import MESSAGE
from gitmemory.core.check.pending import check, check_commit, check_pending
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commit_command import commit_options, is_amend, message_as_stored
from gitmemory.core.git.repository import Repository
from gitmemory.core.rules import is_enforced_on_backstop
from gitmemory.core.rules.authority import charter_change
from gitmemory.core.rules.dating import entry_order, undated_entry
from gitmemory.core.store.store import Store


def commit_msg(repository: Repository, message_file: str) -> int:
    options = commit_options()
    stores = _stores_of_commit(repository, is_amend(options))
    if not stores and not os.environ.get("PRE_COMMIT"):  # the hooks folder may be shared with other repositories
        return FINE
    message = message_as_stored(repository, message_file, options)
    return _judge_commit(stores or [_store_for_commit(repository, is_amend(options))], message, is_amend(options))


def before_revert(repository: Repository, message_file: str, *_: str) -> int:
    """Git runs no commit-msg hook for a revert, which may erase a record along with a mistake."""
    from gitmemory.core.git.refs import is_rebasing

    if is_rebasing(repository):
        return FINE
    message = Path(message_file).read_text("utf-8", "replace")
    findings = [
        finding
        for store in _stores_of_commit(repository, is_amend(commit_options()))
        for finding in check_pending(store, store.staged, message, is_hurried=True)
        if isinstance(store.layout_of(store.head).role_of(finding.path), AppendOnly)
        and is_enforced_on_backstop(finding)
    ]
    if not errors_in(findings):
        return FINE
    say(as_text(with_runnable_help(errors_in(findings))), error=True)
    say("Revert stopped, as it would erase a record. `git reset --merge` drops what it has staged.", error=True)
    hint = "`gitmemory undo RUN|COMMIT` takes back what was taught, and keeps directives and ledger rows."
    say(runnable(hint), error=True)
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


def warnings(repository: Repository) -> int:
    """Print a passing commit's warnings, for a config whose commit-msg hook is not `verbose` and would hide them."""
    amends = is_amend(commit_options())
    stores = _stores_of_commit(repository, amends) or [Store(repository)]
    findings = [finding for store in stores for finding in check_commit(store, None, amends)]
    if errors_in(findings):  # that hook will fail, and so be heard
        return FINE
    settled = [finding for finding in findings if finding.rule != charter_change.name]  # which the message decides
    return _verdict(stores[-1], list(dict.fromkeys(settled)), amends)


def pre_commit(repository: Repository) -> int:
    """The framework also calls this by hand, for a range or for all files, with nothing staged, and before a push."""
    if remote := os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        from gitmemory.cli.push_hooks import framework_pre_push

        return framework_pre_push(repository, remote)
    store = Store(repository)
    if store.author.is_runner:  # it is asking the project's other hooks
        return FINE
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        from gitmemory.core.check.audit import audit_roots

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
    say(as_text(with_runnable_help(findings)))
    return FINDINGS if errors_in(findings) else FINE


def merge_driver(repository: Repository, base: str, ours: str, theirs: str, path: str) -> int:
    from gitmemory.cli.merge_driver import merge_files

    return merge_files(repository, Path(base), Path(ours), Path(theirs), path)


HOOKS: dict[str, Callable[..., int]] = {
    "commit-msg": commit_msg,
    "prepare-commit-msg": before_revert,
    "pre-commit": pre_commit,
    "warnings": warnings,
    "merge": merge_driver,
}


def _verdict(store: Store, findings: list[Finding], amends: bool) -> int:
    findings = with_runnable_help(findings)
    is_strict = not findings or store.policy.strict
    say(as_text(findings) if is_strict else in_brief(findings), error=True)
    if not (errors := errors_in(findings)):
        if len(findings) > 1 and not is_strict:
            hint = runnable("`gitmemory audit HEAD^!` lists them.")
            say(f"gitmemory: {tally(findings)}, which stop nothing. {hint}", error=True)
        return FINE
    files = shlex.join(dict.fromkeys(finding.path for finding in errors if finding.path != MESSAGE))
    say(f"Commit refused: {tally(findings)}. Your edits are still on disk. Today is {store.today}.", error=True)
    is_fixable = any(finding.rule in (undated_entry.name, entry_order.name) for finding in errors)
    hint = runnable(" (`gitmemory check --fix` dates and orders entries)") if is_fixable else ""
    adding = f", run `git add {files}`" if files else ""
    say(f"Mend them{hint}{adding}, and {'amend' if amends else 'commit'} again.", error=True)
    return FINDINGS
