"""What git's pre-push and pre-receive hooks do, and the pre-commit framework before a push."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from gitmemory.agent.runs.purging import clear_for_purge
from gitmemory.agent.runs.rights import without_the_owners
from gitmemory.api.findings_text import as_text, backstops_named, tally
from gitmemory.cli.exits import FINDINGS, FINE, say
from gitmemory.cli.hints import with_runnable_help
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.base.root import TOP
from gitmemory.core.check.audit import audit_push, joined
from gitmemory.core.check.leaks import Leaks
from gitmemory.core.check.pushes import Push, is_purge, roots_of_push
from gitmemory.core.git.default_branch import (
    USUAL_DEFAULTS,
    Branch,
    current_tip,
    last_seen,
    remotes_default,
    servers_default,
)
from gitmemory.core.git.repository import Repository
from gitmemory.core.rules.authority import rewritten_history
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.scan import Scan


def pre_push(repository: Repository, remote: str, *_: str) -> int:
    rows = _rows_from_git()
    return _outgoing(repository, remote, _pushes(repository, [(ref, old, new) for _, new, ref, old in rows]))


def framework_pre_push(repository: Repository, remote: str) -> int:
    """The remote is asked for the old tip, as the framework may name a commit of another branch in its place."""
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or "refs/heads/HEAD"
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    old = current_tip(repository, remote, ref)
    if old is None:
        old = last_seen(repository, remote, ref)
    return _outgoing(repository, remote, _pushes(repository, [(ref, old, new)]))


def pre_receive(repository: Repository) -> int:
    rows = _rows_from_git()
    pushes = _pushes(repository, [(ref, old, new) for old, new, ref in rows])
    return _judge(Store(repository), _with_default(pushes, servers_default(repository)), is_outgoing=False)


HOOKS: dict[str, Callable[..., int]] = {"pre-push": pre_push, "pre-receive": pre_receive}


def _rows_from_git() -> list[list[str]]:
    """Return the fields of each line of input. Only the first may have a space, as in HEAD@{1 day ago}.

    Refs are decoded as git's other output is. On Windows, `sys.stdin` would use the ANSI code page.
    """
    lines = [line for line in sys.stdin.buffer if line.strip()]
    return [[os.fsdecode(field) for field in line.rsplit(maxsplit=3)] for line in lines]


def _pushes(repository: Repository, rows: Iterable[tuple[str, str, str]]) -> list[Push]:
    """Return a Push for each ref, old id and new id. Deletions, and tags of anything but a commit, are left out."""
    pushes = []
    for ref, old, new in rows:
        if new.strip("0") and (commit := repository.find(new)):
            pushes.append(Push(ref, old if old.strip("0") else "", commit))
    return pushes


def _with_default(pushes: Sequence[Push], default: Branch | None) -> list[Push]:
    """What the same push brings to the default branch is judged there, and need not be again for each other ref."""
    names = [default.ref] if default else USUAL_DEFAULTS
    leading = next((push for push in pushes if push.ref in names), None)
    result = []
    for push in pushes:
        accepted = [leading.new] if leading and push is not leading else []
        result.append(replace(push, default=default, also_accepted=[*push.also_accepted, *accepted]))
    return result


def _outgoing(repository: Repository, remote: str, pushes: list[Push]) -> int:
    store = Store(repository)
    if store.author.is_agent:
        from gitmemory.runner.reconcile.outgoing import objection_to

        for push in pushes:
            if why := objection_to(store, remote, push.ref, push.old, push.new):
                say(f"Push refused: {why}.", error=True)
                say("Your commits are safe. Go on without pushing: the runner pushes for you.", error=True)
                return FINDINGS
    if not any(roots_of_push(repository, replace(push, also_accepted=["--remotes"])) for push in pushes):
        return FINE  # this clone may only share its hooks folder
    pushes = [_with_last_seen(repository, remote, push) for push in pushes]
    return _judge(store, _with_default(pushes, remotes_default(repository, remote)), is_outgoing=True)


def _with_last_seen(repository: Repository, remote: str, push: Push) -> Push:
    """A clone that is behind lacks the old tip, but still knows some of the branch's commits."""
    if push.old and not repository.find(push.old) and (seen := last_seen(repository, remote, push.ref)):
        return replace(push, also_accepted=[seen])
    return push


def _judge(store: Store, pushes: Sequence[Push], is_outgoing: bool) -> int:
    is_past_the_gate = is_outgoing and store.author.is_runner
    leaks = None if is_past_the_gate else Leaks(store, Scan())
    errors: list[Finding] = []
    for push in pushes:
        if not push.ref.startswith(("refs/heads/", "refs/tags/")) or (push.is_rescue and is_past_the_gate):
            continue
        roots = roots_of_push(store.repository, push)
        if not roots and is_outgoing:
            continue
        stores = map(store.with_root, roots or [TOP])  # a server's hook was installed on purpose, so check anyway
        result = joined([audit_push(rooted, push, leaks, is_outgoing, only_refusals=True) for rooted in stores])
        errors += errors_in(result)
        say(backstops_named(result.backstops), error=True)
    if is_outgoing:
        errors = without_the_owners(store, errors)
    if errors:
        _print_refusal(list(dict.fromkeys(errors)))
        return FINDINGS
    forced = [push for push in pushes if push.old and not store.repository.is_ancestor(push.old, push.new)]
    if old_tips := [push.old for push in forced if is_purge(store, push)]:
        clear_for_purge(store.repository, old_tips)
    return FINE


def _print_refusal(errors: list[Finding]) -> None:
    say(as_text(with_runnable_help(errors)), error=True)
    say(f"Push refused: {tally(errors)}. Your commits are safe where they are.", error=True)
    waivable = [finding for finding in errors if finding.rule != rewritten_history.name]
    if waivable:
        which = "each" if waivable == errors else f"each but {rewritten_history.name}"
        trailer = f"{WAIVE_TRAILER}: <commit> <reason>"
        say(f'Mend {which} in a new commit, or settle it with a "{trailer}" trailer.', error=True)
