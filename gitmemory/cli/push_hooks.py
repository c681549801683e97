"""The hooks that check a push: pre-push in a clone, and pre-receive on a server. Each returns an exit code."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from gitmemory.agent.runs.purging import clear_for_purge
from gitmemory.agent.runs.rights import drop_errors_allowed_for_owner
from gitmemory.api.findings_text import format_backstop_notice, format_counts, format_findings
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK, echo
from gitmemory.cli.hints import with_runnable_help
from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.base.root import TOP_ROOT
from gitmemory.core.check.audit import audit_push, combine_audits
from gitmemory.core.check.leaks import LeakFinder
from gitmemory.core.check.pushes import Push, is_purge, roots_of_push
from gitmemory.core.git.default_branch import (
    COMMON_DEFAULT_BRANCHES,
    Branch,
    find_remote_default_branch,
    find_server_default_branch,
    query_remote_tip,
    read_tracking_tip,
)
from gitmemory.core.git.repository import Repository
from gitmemory.core.rules.authority import rewritten_history
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.scan import SecretScanner


def pre_push(repository: Repository, remote: str, *_other_arguments: str) -> int:
    updates = [(remote_ref, old_id, new_id) for _local_ref, new_id, remote_ref, old_id in _read_input_rows()]
    return _check_outgoing(repository, remote, _to_pushes(repository, updates))


def framework_pre_push(repository: Repository, remote: str) -> int:
    """Check a push that the pre-commit framework describes in environment variables."""
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or "refs/heads/HEAD"
    new_id = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")

    # Ask the remote for the old tip, because the one that the framework gives may be a commit of another branch.
    old_id = query_remote_tip(repository, remote, ref)
    if old_id is None:
        old_id = read_tracking_tip(repository, remote, ref)
    return _check_outgoing(repository, remote, _to_pushes(repository, [(ref, old_id, new_id)]))


def pre_receive(repository: Repository) -> int:
    updates = [(ref, old_id, new_id) for old_id, new_id, ref in _read_input_rows()]
    pushes = _to_pushes(repository, updates)
    store = Store(repository)
    return _check_pushes(store, _with_default_branch(pushes, find_server_default_branch(repository)), is_outgoing=False)


HOOKS: dict[str, Callable[..., int]] = {"pre-push": pre_push, "pre-receive": pre_receive}


def _read_input_rows() -> list[list[str]]:
    """Return the fields of each line that git writes to the hook's standard input."""
    rows = []
    for line in sys.stdin.buffer:  # as bytes, because on Windows `sys.stdin` would decode refs as the ANSI code page
        if line.strip():
            fields = line.rsplit(maxsplit=3)  # only the first field may have a space, as in HEAD@{1 day ago}
            rows.append([os.fsdecode(field) for field in fields])
    return rows


def _to_pushes(repository: Repository, updates: Iterable[tuple[str, str, str]]) -> list[Push]:
    """Return a Push for each (ref, old id, new id). Skip deletions, and tags of anything other than a commit."""
    pushes = []
    for ref, old_id, new_id in updates:
        if _is_null_id(new_id):
            continue
        if new_commit := repository.find_commit(new_id):
            old_commit = "" if _is_null_id(old_id) else old_id
            pushes.append(Push(ref, old_commit, new_commit))
    return pushes


def _is_null_id(object_id: str) -> bool:
    """Return whether an id is all zeros, which is how git says that a ref does not exist."""
    return not object_id.strip("0")


def _with_default_branch(pushes: Sequence[Push], default: Branch | None) -> list[Push]:
    """Return the pushes with the remote's default branch filled in.

    Commits that are pushed to the default branch at the same time are checked there, and not again for each other ref.
    """
    default_refs = [default.ref] if default else COMMON_DEFAULT_BRANCHES
    push_to_default = next((push for push in pushes if push.ref in default_refs), None)

    result = []
    for push in pushes:
        accepted = list(push.also_accepted)
        if push_to_default and push is not push_to_default:
            accepted.append(push_to_default.new)
        result.append(replace(push, default_branch=default, also_accepted=accepted))
    return result


def _check_outgoing(repository: Repository, remote: str, pushes: list[Push]) -> int:
    store = Store(repository)
    if store.author.is_agent:
        from gitmemory.runner.reconcile.outgoing import check_agent_push

        for push in pushes:
            if reason := check_agent_push(store, remote, push.ref, push.old, push.new):
                echo(f"Push refused: {reason}.", stderr=True)
                echo("Your commits are safe. Go on without pushing: gitmemory pushes after the run.", stderr=True)
                return EXIT_FINDINGS

    if not any(_involves_memory(repository, push) for push in pushes):
        return EXIT_OK  # this clone may only share its hooks folder with one that uses gitmemory

    pushes = [_accept_last_fetched_tip(repository, remote, push) for push in pushes]
    pushes = _with_default_branch(pushes, find_remote_default_branch(repository, remote))
    return _check_pushes(store, pushes, is_outgoing=True)


def _involves_memory(repository: Repository, push: Push) -> bool:
    """Return whether there is a config at either end of the push, or in a commit that no remote has yet."""
    if repository.list_roots_at(push.new):  # the usual case, which takes one git process instead of five
        return True
    return bool(roots_of_push(repository, replace(push, also_accepted=["--remotes"])))


def _accept_last_fetched_tip(repository: Repository, remote: str, push: Push) -> Push:
    """If this clone is behind and lacks the remote's tip, skip the commits up to the tip that it last fetched."""
    if not push.old or repository.find_commit(push.old):
        return push
    if last_fetched_tip := read_tracking_tip(repository, remote, push.ref):
        return replace(push, also_accepted=[last_fetched_tip])
    return push


def _check_pushes(store: Store, pushes: Sequence[Push], is_outgoing: bool) -> int:
    errors = _find_errors(store, pushes, is_outgoing)
    if is_outgoing:
        errors = drop_errors_allowed_for_owner(store, errors)
    if errors:
        _print_refusal(list(dict.fromkeys(errors)))
        return EXIT_FINDINGS

    # A purge rewrites history to delete text for good, so this repository's other copies of that text must go too.
    forced_pushes = [push for push in pushes if push.old and not store.repository.is_ancestor(push.old, push.new)]
    purged_tips = [push.old for push in forced_pushes if is_purge(store, push)]
    if purged_tips:
        clear_for_purge(store.repository, purged_tips)
    return EXIT_OK


def _find_errors(store: Store, pushes: Sequence[Push], is_outgoing: bool) -> list[Finding]:
    """Audit the pushes and return their errors. Print a notice about any backstop commits in them."""
    is_runner_pushing = is_outgoing and store.author.is_runner  # the runner has already scanned for secrets
    leaks = None if is_runner_pushing else LeakFinder(store, SecretScanner())

    errors: list[Finding] = []
    for push in pushes:
        if not push.ref.startswith(("refs/heads/", "refs/tags/")):
            continue
        if push.is_to_rescue_branch and is_runner_pushing:
            continue

        roots = roots_of_push(store.repository, push)
        if not roots:
            if is_outgoing:
                continue
            roots = [TOP_ROOT]  # a server's hook was installed on purpose, so check anyway

        audits = [
            audit_push(store.with_root(root), push, leaks, is_cached=is_outgoing, only_blocking=True) for root in roots
        ]
        audit = combine_audits(audits)
        errors += only_errors(audit)
        echo(format_backstop_notice(audit.backstops), stderr=True)
    return errors


def _print_refusal(errors: list[Finding]) -> None:
    echo(format_findings(with_runnable_help(errors)), stderr=True)
    echo(f"Push refused: {format_counts(errors)}. Your commits are safe where they are.", stderr=True)

    waivable_errors = [error for error in errors if error.rule != rewritten_history.name]
    if not waivable_errors:
        return
    which = "each error" if waivable_errors == errors else f"each error except {rewritten_history.name}"
    trailer = f"{WAIVE_TRAILER}: <commit> <reason>"
    echo(f'Fix {which} in a new commit, or waive it with a "{trailer}" trailer.', stderr=True)
