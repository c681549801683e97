"""Give a verdict on each commit: the findings that it had, and which of its errors are excused.

An excused error is reported only as a warning. For example, a later commit may have fixed it or waived it. A backstop
commit, which saves the work that an agent left uncommitted, is excused from most rules.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from typing import Any, NamedTuple

from gitmemory.core.base.errors import ConfigError, FileError, MissingObjectError
from gitmemory.core.base.interpreter import WorkerProcess
from gitmemory.core.base.model import Finding, Place, only_errors
from gitmemory.core.base.names import BACKSTOP_TRAILER, MANAGED_FOLDERS
from gitmemory.core.check import changes
from gitmemory.core.check.ancestor_history import AncestorHistory, HistoryIndex
from gitmemory.core.check.leaks import LeakFinder, config_for_secrets, files_published_by_owner, merge_leak_findings
from gitmemory.core.check.pushes import is_before_purge
from gitmemory.core.check.result_cache import ExternalInputs, ResultCache, with_result_cache
from gitmemory.core.check.unfixed_findings import CurrentFiles
from gitmemory.core.check.unreadable import check_readability, find_unreadable_files
from gitmemory.core.check.waivers import find_waivers
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.repository import encode_lines
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.rules import RULES, check_change, has_trait, is_enforced_on_backstop
from gitmemory.core.rules.authority import owner_signature
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.evidence import edited_evidence
from gitmemory.core.rules.rule import Rule, Trait
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.rule_filter_cache import scanner_version
from gitmemory.core.text.secrets.rule_set import load_in_background
from gitmemory.core.text.trailers import read_trailer_values

_MIN_COMMITS_FOR_SECOND_PROCESS = 50  # counting only commits that have no cached result


class Excuse(Enum):
    """The reason why an error counts only as a warning. Each value is the text that an audit prints."""

    BACKSTOP = "in an automatic commit of work that the agent left uncommitted"
    WAIVED = "waived in {waiver}"
    FIXED = "fixed since"
    PURGED = "the owner has since rewritten the history to delete text"
    # Without this excuse, an upgrade would make an old history fail its audit.
    OLD_FORMAT = "committed while the config had `format = 1`"


class Verdict(NamedTuple):
    """The result of checking one commit."""

    commit: Commit
    findings: list[Finding]  # as they were when the commit was made
    excuses: dict[Finding, Excuse]
    waiver: str  # the id of the commit that waives this one, or ""
    signature_problem: str = (
        ""  # why the waiver's signature cannot be verified here; if set, the waiver excuses nothing
    )

    @property
    def is_backstop(self) -> bool:
        return _is_backstop(self.commit)


def check_commits(
    store: Store,
    commits: Sequence[Commit],
    tip: str,
    only_blocking: bool = False,
    is_cached: bool = True,
    leaks: LeakFinder | None = None,
    on_missing_file: Callable[[MissingObjectError], None] | None = None,
) -> list[Verdict]:
    """Check the given commits, and return a verdict for each. Skip a commit whose parents a shallow clone lacks.

    An error counts as fixed if it is gone at `tip`. A caller that enforces the rules sets `only_blocking`, which skips
    the rules that cannot block a commit and trusts no cached verdict. If `is_cached` is false, the cache is not used
    at all. If `leaks` is given, every changed file is also scanned for secrets.

    If git lacks the content of a file that a commit changes, the error is raised. A caller that only informs the user
    may pass `on_missing_file`, which gets the error instead. That commit then has no verdict.
    """
    store = store.with_purges_of(tip)
    shallow_commits = store.repository.shallow_commits()
    to_check = [commit for commit in commits if commit.id not in shallow_commits]
    if not to_check:
        return []

    def check_all(cache: ResultCache) -> list[Verdict]:
        checker = CommitChecker(store, cache, to_check, tip, only_blocking, leaks)
        uncached_ids = []
        if cache.path and not only_blocking:
            uncached_ids = cache.find_uncached(commit.id for commit in to_check)

        if leaks and len(uncached_ids) >= _MIN_COMMITS_FOR_SECOND_PROCESS:
            load_in_background()  # so many commits nearly always need the rules

        verdicts = []
        with _second_process(store, tip, uncached_ids):
            for commit in to_check:
                try:
                    verdicts.append(checker.check(commit))
                except MissingObjectError as error:
                    if not on_missing_file or not error.path:
                        raise
                    on_missing_file(error)
                if store.progress:
                    store.progress(len(verdicts), len(to_check))
        return verdicts

    return with_result_cache(store, check_all, is_cached)


def find_unfixed_findings(
    store: Store, commit: Commit, findings: Sequence[Finding], current: Snapshot
) -> list[Finding]:
    """Return the findings of a commit that are not fixed in `current`, with their current line numbers."""
    return CurrentFiles(store, current).find_unfixed(commit, findings)


class CommitChecker:
    """Checks the commits of one audit. A commit's findings never change, but its excuses depend on the tip."""

    def __init__(
        self,
        store: Store,
        cache: ResultCache,
        commits: Sequence[Commit],
        tip: str,
        only_blocking: bool,
        leaks: LeakFinder | None = None,
    ) -> None:
        self._store = store
        self._cache = cache
        self._tip = tip
        self._only_blocking = only_blocking
        self._leaks = leaks

        parent_ids = {parent for commit in commits for parent in commit.parents}
        other_tips = {commit.id for commit in commits} - parent_ids - {tip}
        self._history_index = HistoryIndex(store, cache.database, [tip, *other_tips])
        self._files_at_tip = CurrentFiles(store, store.snapshot_at(tip))
        self._waivers = find_waivers(store, commits)

    def check(self, commit: Commit) -> Verdict:
        findings = self._get_findings(commit)
        errors = only_errors(findings)

        waiver_id, signature_problem = self._waivers.get(commit.id, ("", ""))
        if waiver_id and not signature_problem:
            excuses = dict.fromkeys(errors, Excuse.WAIVED)
        else:
            excuses = self._find_excuses(commit, errors)
        return Verdict(commit, findings, excuses, waiver_id, signature_problem)

    def _get_findings(self, commit: Commit) -> list[Finding]:
        """Return the findings of the rules and of the scan for secrets, from the cache if possible."""
        findings = self._cached_findings("rules", commit, lambda inputs: self._check_commit(commit, inputs))

        if leaks := self._leaks:
            config = config_for_secrets(self._store, commit)
            if secret.level_in(config) != "off":
                kind = f"leaks by {scanner_version()}"
                secrets = self._cached_findings(kind, commit, lambda _: leaks.find_in_commit(commit))
                findings = merge_leak_findings(findings, secrets, config)

        published = files_published_by_owner(self._store, commit)
        return [finding for finding in findings if not (finding.rule == secret.name and finding.path in published)]

    def _cached_findings(
        self, kind: str, commit: Commit, compute: Callable[[ExternalInputs], list[Finding]]
    ) -> list[Finding]:
        if self._only_blocking:
            return compute(ExternalInputs())
        return [_finding_from_json(fields) for fields in self._cache.get_or_compute(kind, commit.id, compute)]

    def _check_commit(self, commit: Commit, inputs: ExternalInputs) -> list[Finding]:
        store = self._store
        after = store.snapshot_at(commit.id)
        history = AncestorHistory(self._history_index, commit.parents, after)

        try:
            change = changes.of_commit(store, commit, history)
            findings = self._run_rules(inputs.track(change))
        except (ConfigError, FileError):
            # Report the unreadable files, and check the others. The sources that entries cite are then read from HEAD,
            # so the result depends on more than this commit.
            inputs.is_cacheable = False
            parents = [store.snapshot_at(parent) for parent in commit.parents]
            findings = check_readability(store, after, parents)
            change = changes.of_commit(store, commit, history, unreadable_paths=find_unreadable_files(store, after))
            findings += self._run_rules(change)

        if len(commit.parents) > 1:
            findings += _check_merge_signature(store, commit, inputs)
        return [replace(finding, commit=commit.id) for finding in dict.fromkeys(findings)]

    def _run_rules(self, change: Change) -> list[Finding]:
        if self._only_blocking:
            return check_change(change, [rule for rule in RULES.values() if _can_block(rule, change)])
        return check_change(change)

    def _find_excuses(self, commit: Commit, errors: list[Finding]) -> dict[Finding, Excuse]:
        """Return the excuse for each error that has one, in a commit that is not waived."""
        if not errors:
            return {}

        excuses = {}
        if _is_backstop(commit):
            excuses = {error: Excuse.BACKSTOP for error in errors if not is_enforced_on_backstop(error)}
        if not self._only_blocking:
            excuses |= dict.fromkeys(_select_errors_allowed_by_format_1(self._store, commit, errors), Excuse.OLD_FORMAT)

        evidence_errors = [error for error in errors if error.rule == edited_evidence.name]
        if evidence_errors and is_before_purge(self._store, commit):
            excuses |= dict.fromkeys(evidence_errors, Excuse.PURGED)

        fixable_errors = [error for error in errors if error not in excuses and not has_trait(error, Trait.PERMANENT)]
        if fixable_errors and commit.id != self._tip:
            excuses |= dict.fromkeys(self._select_fixed_errors(commit, fixable_errors), Excuse.FIXED)
        return excuses

    def _select_fixed_errors(self, commit: Commit, errors: list[Finding]) -> list[Finding]:
        """Return the errors of a commit that are gone at the tip."""

        def compute_fixed_flags(inputs: ExternalInputs) -> list[bool]:
            unfixed = self._files_at_tip.find_unfixed(commit, errors, inputs.track)
            unfixed_keys = {_key_without_position(error) for error in unfixed}
            return [_key_without_position(error) not in unfixed_keys for error in errors]

        if self._only_blocking:
            fixed_flags = compute_fixed_flags(ExternalInputs())
        else:
            # HEAD is part of the key because it is read in place of a tip that is unreadable.
            extra_key = repr((self._tip, self._store.head.commit, errors))
            fixed_flags = self._cache.get_or_compute("fixed", commit.id, compute_fixed_flags, extra_key)
        return [error for error, is_fixed in zip(errors, fixed_flags, strict=True) if is_fixed]


@contextmanager
def _second_process(store: Store, tip: str, commit_ids: Sequence[str]) -> Iterator[None]:
    """If there are many commits, run a second process that checks them in reverse order and fills the cache."""
    if len(commit_ids) < _MIN_COMMITS_FOR_SECOND_PROCESS:
        yield
        return
    with WorkerProcess("gitmemory.core.check.audit_worker", str(store.repository.top), store.root.folder) as process:
        process.send_job(encode_lines([tip, *commit_ids]))
        yield


def _can_block(rule: Rule, change: Change) -> bool:
    return rule.level_in(change.config) == "error" or Trait.ENFORCED_ON_BACKSTOP in rule.traits


def _select_errors_allowed_by_format_1(store: Store, commit: Commit, errors: Sequence[Finding]) -> list[Finding]:
    """Return the errors that do not count because the commit was made under a config of format 1.

    For such a commit, only secrets count, and the rules that even a backstop commit must follow. Those rules count
    only in the files that format 1 knew about.
    """
    config = store.config_for_checking(commit)
    if not config or config.format != 1:
        return []
    layout = Layout.from_snapshot(store.snapshot_at(commit.id), config)

    def still_counts(error: Finding) -> bool:
        if error.rule == secret.name:
            return True
        is_known_file = (
            error.path == store.root.config_path
            or layout.is_named(error.path)
            or error.path.startswith(MANAGED_FOLDERS)
        )
        return is_known_file and is_enforced_on_backstop(error)

    return [error for error in errors if not still_counts(error)]


def _check_merge_signature(store: Store, merge: Commit, inputs: ExternalInputs) -> Iterator[Finding]:
    """Check the signature of a merge that brings in a branch which was never subject to the owner's keys.

    Such a branch started before the keys were set, or has an unrelated history. Its own commits needed no signature,
    so the merge needs one for them.
    """
    parents = [store.snapshot_at(parent_id) for parent_id in merge.parents]
    if not any(store.last_valid_config(parent).owner_keys for parent in parents):
        return

    merge_base = store.snapshot_at(store.repository.merge_base(merge.parents))
    keys_at_base = store.last_valid_config(merge_base).owner_keys
    for parent in parents:
        keys = store.last_valid_config(parent).owner_keys
        if keys and keys != keys_at_base:
            change = changes.of_merge_into(store, merge, parent)
            yield from check_change(inputs.track(change), [owner_signature])


def _finding_from_json(fields: dict[str, Any]) -> Finding:
    related = tuple(Place(**place_fields) for place_fields in fields.pop("related"))
    return Finding(**fields, related=related)


def _is_backstop(commit: Commit) -> bool:
    return bool(read_trailer_values(commit.message, BACKSTOP_TRAILER))


def _key_without_position(finding: Finding) -> Hashable:
    return finding.rule, finding.message, finding.excerpt
