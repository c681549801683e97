"""The hooks that check a commit, whether git or the pre-commit framework calls them. Each returns an exit code.

A repository can hold several memories. The folder of each is called its root, and a `Store` gives access to one.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from gitmemory.api.findings_text import format_counts, format_findings, summarize_by_rule
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK, echo
from gitmemory.cli.hints import make_runnable, with_runnable_help
from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.base.root import TOP_ROOT, possible_roots_above
from gitmemory.core.check.leaks import COMMIT_MESSAGE_PATH
from gitmemory.core.check.pending import check, check_commit, check_pending
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commit_command import is_amend, read_cleaned_message, read_commit_options
from gitmemory.core.git.repository import Repository
from gitmemory.core.rules import is_enforced_on_backstop
from gitmemory.core.rules.authority import charter_change
from gitmemory.core.rules.dating import entry_order, undated_entry
from gitmemory.core.store.store import Store


def commit_msg(repository: Repository, message_file: str) -> int:
    """Check the staged files together with the commit message."""
    options = read_commit_options()
    is_amending = is_amend(options)
    stores = _open_affected_stores(repository, is_amending)
    if not stores and not os.environ.get("PRE_COMMIT"):
        return EXIT_OK  # this repository may only share its hooks folder with one that uses gitmemory

    message = read_cleaned_message(repository, message_file, options)
    if not stores:
        stores = [_open_store(repository, is_amending)]
    findings = _check_stores(stores, message, is_amending)
    return _report_findings(stores[-1], findings, is_amending)


def check_revert(repository: Repository, message_file: str, *_other_arguments: str) -> int:
    """Stop a revert that would erase a record from an append-only file, such as the ledger.

    This runs as the prepare-commit-msg hook, because git runs no commit-msg hook for a revert.
    """
    from gitmemory.core.git.refs import is_rebasing

    if is_rebasing(repository):
        return EXIT_OK

    message = Path(message_file).read_text("utf-8", "replace")
    errors = []
    for store in _open_affected_stores(repository, is_amend(read_commit_options())):
        for error in only_errors(check_pending(store, store.staged, message, is_hurried=True)):
            role = store.layout_of(store.head).role_of(error.path)
            if isinstance(role, AppendOnly) and is_enforced_on_backstop(error):
                errors.append(error)
    if not errors:
        return EXIT_OK

    echo(format_findings(with_runnable_help(errors)), stderr=True)
    echo("Revert stopped, as it would erase a record. Run `git reset --merge` to cancel the revert.", stderr=True)
    hint = "`gitmemory undo RUN|COMMIT` undoes a commit's changes to the memory, but keeps directives and ledger rows."
    echo(make_runnable(hint), stderr=True)
    return EXIT_FINDINGS


def print_warnings(repository: Repository) -> int:
    """Print the warnings of a commit that will pass. The framework hides them if the commit-msg hook is not verbose."""
    is_amending = is_amend(read_commit_options())
    stores = _open_affected_stores(repository, is_amending) or [Store(repository)]
    findings = _check_stores(stores, None, is_amending)
    if only_errors(findings):
        return EXIT_OK  # the commit-msg hook will fail, and the framework will then show its output

    # Whether a charter-change finding applies depends on the message, which is not written yet.
    warnings = [finding for finding in findings if finding.rule != charter_change.name]
    return _report_findings(stores[-1], warnings, is_amending)


def pre_commit(repository: Repository) -> int:
    """Handle a call from the framework: before a commit, before a push, or from a manual `pre-commit run`."""
    if remote := os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        from gitmemory.cli.push_hooks import framework_pre_push

        return framework_pre_push(repository, remote)

    store = Store(repository)
    if store.author.is_runner:
        return EXIT_OK  # gitmemory's own runner calls the framework only for the project's other hooks

    if from_ref := os.environ.get("PRE_COMMIT_FROM_REF"):
        from gitmemory.core.check.audit import audit_roots

        to_ref = os.environ.get("PRE_COMMIT_TO_REF", "")
        audit = audit_roots(store, f"{from_ref}..{to_ref}", old_tip=None, exclude=(), is_cached=True)
        return _report_manual_run(audit)

    if os.environ.get("GIT_INDEX_FILE"):  # git sets this during a commit
        is_amending = is_amend(read_commit_options())
        stores = _open_affected_stores(repository, is_amending) or [store]
        findings = _check_stores(stores, None, is_amending)
        return _report_findings(stores[-1], findings, is_amending)

    return _report_manual_run(_check_work_tree(store))


def merge_driver(repository: Repository, base: str, ours: str, theirs: str, path: str) -> int:
    from gitmemory.cli.merge_driver import merge_files

    return merge_files(repository, Path(base), Path(ours), Path(theirs), path)


HOOKS: dict[str, Callable[..., int]] = {
    "commit-msg": commit_msg,
    "prepare-commit-msg": check_revert,
    "pre-commit": pre_commit,
    "warnings": print_warnings,
    "merge": merge_driver,
}


def _open_store(repository: Repository, is_amending: bool) -> Store:
    store = Store(repository)
    if is_amending and store.head.commit:
        return store.before_amend()
    return store


def _open_affected_stores(repository: Repository, is_amending: bool) -> list[Store]:
    """Return a store for each root that contains a staged file.

    If there is no such root, return the store of any one root, so that the commit is still scanned for secrets.
    """
    store = _open_store(repository, is_amending)

    candidates = {TOP_ROOT}
    for path in store.staged.paths_changed_from(store.head):
        candidates.update(possible_roots_above(path))
    snapshots = (store.head, store.staged, store.work_tree)
    roots = [root for root in sorted(candidates) if any(snapshot.find_path(root.config_path) for snapshot in snapshots)]
    if not roots:
        roots = repository.list_roots()[:1]

    return [store if root == store.root else _open_store(repository.with_root(root), is_amending) for root in roots]


def _check_stores(stores: Sequence[Store], message: str | None, is_amending: bool) -> list[Finding]:
    """Check the commit for each store, and return the findings without duplicates."""
    findings = []
    for store in stores:
        findings += check_commit(store, message, is_amending)
    return list(dict.fromkeys(findings))


def _check_work_tree(store: Store) -> list[Finding]:
    """Check the uncommitted changes. If no memory file is staged, as with `--all-files`, also check every entry."""
    findings = check(store)
    layout = store.layout
    if any(layout.role_of(path) for path in store.staged.paths_changed_from(store.head)):
        return findings
    return list(dict.fromkeys(findings + check(store, everything=True)))


def _report_manual_run(findings: list[Finding]) -> int:
    echo(format_findings(with_runnable_help(findings)))
    return EXIT_FINDINGS if only_errors(findings) else EXIT_OK


def _report_findings(store: Store, findings: list[Finding], is_amending: bool) -> int:
    """Print a commit's findings, and return the exit code. If the config is not strict, print only a summary."""
    if findings and store.author.is_agent:
        from gitmemory.agent.runs.warned import without_repeated_warnings

        findings = without_repeated_warnings(store, findings)
    if not findings:
        return EXIT_OK

    findings = with_runnable_help(findings)
    is_strict = store.enforced_config.strict
    echo(format_findings(findings) if is_strict else summarize_by_rule(findings), stderr=True)

    if only_errors(findings):
        _print_refusal(store, findings, is_amending)
        return EXIT_FINDINGS

    if len(findings) > 1 and not is_strict:
        hint = make_runnable("`gitmemory audit HEAD^!` lists them.")
        echo(f"gitmemory: {format_counts(findings)}, which do not block the commit. {hint}", stderr=True)
    return EXIT_OK


def _print_refusal(store: Store, findings: list[Finding], is_amending: bool) -> None:
    """Say that the commit was refused, and what to do next."""
    counts = format_counts(findings)
    echo(f"Commit refused: {counts}. Your edits are still on disk. Today is {store.today}.", stderr=True)

    errors = only_errors(findings)
    advice = "Fix them"
    if any(error.rule in (undated_entry.name, entry_order.name) for error in errors):
        advice += make_runnable(" (`gitmemory check --fix` dates and orders entries)")
    if paths := dict.fromkeys(error.path for error in errors if error.path != COMMIT_MESSAGE_PATH):
        advice += f", run `git add {shlex.join(paths)}`"
    verb = "amend" if is_amending else "commit"
    echo(f"{advice}, and {verb} again.", stderr=True)
