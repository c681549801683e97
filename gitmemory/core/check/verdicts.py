"""What was wrong with each commit, and what excuses it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from typing import Any, NamedTuple

from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.interpreter import SecondProcess
from gitmemory.core.base.model import Finding, Place, errors_in
from gitmemory.core.base.names import BACKSTOP_TRAILER, FOLDERS
from gitmemory.core.check import changes
from gitmemory.core.check.answers import Answers, Circumstances, with_answers
from gitmemory.core.check.earlier import Archive, Earlier
from gitmemory.core.check.leaks import Leaks, config_for_secrets, published_by_owner, with_leaks
from gitmemory.core.check.pushes import is_before_purge
from gitmemory.core.check.still_open import CurrentFiles
from gitmemory.core.check.unreadable import faults_of_reading, unreadable
from gitmemory.core.check.waivers import waivers
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.repository import lines
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.rules import RULES, has_trait, is_enforced_on_backstop, judge
from gitmemory.core.rules.authority import owner_signature
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.evidence import edited_evidence
from gitmemory.core.rules.rule import Rule, Trait
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.rule_set import version
from gitmemory.core.text.trailers import trailers

_WORTH_A_PROCESS = 50  # commits that were never judged


class Excuse(Enum):
    """Why an error counts only as a warning, in the words that an audit prints."""

    BACKSTOP = "saved by a backstop"
    WAIVED = "waived in {waiver}"
    MENDED = "mended since"
    PURGED = "rewritten by a purge"  # evidence that the owner has since taken text out of
    OLD_FORMAT = "committed under format 1"  # or a stored history would fail its audit after an upgrade


class Verdict(NamedTuple):
    commit: Commit
    findings: list[Finding]  # as they were when it was made
    excuses: dict[Finding, Excuse]
    waiver: str  # the commit that waives it, or ""
    obstacle: str = ""  # why that waiver's signature cannot be checked here, so that it excuses nothing

    @property
    def is_backstop(self) -> bool:
        return _is_backstop(self.commit)


def verdicts_on(
    store: Store,
    walk: Sequence[Commit],
    tip: str,
    only_refusals: bool = False,
    is_cached: bool = True,
    leaks: Leaks | None = None,
) -> list[Verdict]:
    """Judge these commits, but for any whose parents a shallow clone lacks.

    `only_refusals` is for a caller that enforces. It leaves out the rules that can stop nothing, and takes no verdict
    from the cache. Unless `is_cached`, it takes nothing else from there either. `leaks` adds the scan for
    secrets, in every file.
    """
    store = store.with_purges_of(tip)
    cuts = store.repository.shallow_commits()
    judged = [commit for commit in walk if commit.id not in cuts]

    def work(answers: Answers) -> list[Verdict]:
        bench, verdicts = Judge(store, answers, judged, tip, only_refusals, leaks), []
        new = answers.lacking(commit.id for commit in judged) if answers.place and not only_refusals else []
        with _second_process(store, tip, new):
            for commit in judged:
                verdicts.append(bench.verdict_on(commit))
                if store.progress:
                    store.progress(len(verdicts), len(judged))
        return verdicts

    return with_answers(store, work, is_cached) if judged else []


def still_open(store: Store, commit: Commit, found: Sequence[Finding], now: Snapshot) -> list[Finding]:
    """The findings of a commit that `now` has not mended, at the lines where they now are."""
    return CurrentFiles(store, now).standing(commit, found)


class Judge:
    """Judges the commits of one walk. A commit's findings never change, but what excuses them depends on the tip."""

    def __init__(
        self,
        store: Store,
        answers: Answers,
        walk: Sequence[Commit],
        tip: str,
        only_refusals: bool,
        leaks: Leaks | None = None,
    ) -> None:
        self._store, self._answers, self._tip, self._only_refusals = store, answers, tip, only_refusals
        self._leaks = leaks
        ends = {commit.id for commit in walk} - {tip, *(parent for commit in walk for parent in commit.parents)}
        self._archive = Archive(store, answers.database, [tip, *ends])
        self._present, self._waived = CurrentFiles(store, store.at(tip)), waivers(store, walk)

    def verdict_on(self, commit: Commit) -> Verdict:
        found = self._findings(commit)
        waiver, obstacle = self._waived.get(commit.id, ("", ""))
        errors = errors_in(found)
        excuses = dict.fromkeys(errors, Excuse.WAIVED) if waiver and not obstacle else self._excuses(commit, errors)
        return Verdict(commit, found, excuses, waiver, obstacle)

    def _findings(self, commit: Commit) -> list[Finding]:
        found = self._answer("found", commit, lambda met: self._judged(commit, met))
        if leaks := self._leaks:
            config = config_for_secrets(self._store, commit)
            if secret.level_in(config) != "off":
                scanned = self._answer(f"leaks by {version()}", commit, lambda _: leaks.in_commit(commit))
                found = with_leaks(found, scanned, config)
        published = published_by_owner(self._store, commit)
        return [finding for finding in found if not (finding.rule == secret.name and finding.path in published)]

    def _answer(self, question: str, commit: Commit, work: Callable[[Circumstances], list[Finding]]) -> list[Finding]:
        if self._only_refusals:
            return work(Circumstances())
        return [*map(_revived, self._answers.to(question, commit.id, work))]

    def _excuses(self, commit: Commit, errors: list[Finding]) -> dict[Finding, Excuse]:
        excuses = {
            finding: Excuse.BACKSTOP
            for finding in errors
            if _is_backstop(commit) and not is_enforced_on_backstop(finding)
        }
        if errors and not self._only_refusals:
            excuses |= dict.fromkeys(_unknown_to_format_1(self._store, commit, errors), Excuse.OLD_FORMAT)
        evidence = [finding for finding in errors if finding.rule == edited_evidence.name]
        if evidence and is_before_purge(self._store, commit):
            excuses |= dict.fromkeys(evidence, Excuse.PURGED)
        unsettled = [finding for finding in errors if finding not in excuses and not has_trait(finding, Trait.LASTING)]
        if commit.id == self._tip or not unsettled:
            return excuses

        def are_mended(met: Circumstances) -> list[bool]:
            standing = set(map(_gist, self._present.standing(commit, unsettled, met.watching)))
            return [_gist(finding) not in standing for finding in unsettled]

        if self._only_refusals:
            mended = are_mended(Circumstances())
        else:  # HEAD stands in for a tip that cannot be read
            given = repr((self._tip, self._store.head.commit, unsettled))
            mended = self._answers.to("mended", commit.id, are_mended, given)
        return excuses | {
            finding: Excuse.MENDED for finding, is_mended in zip(unsettled, mended, strict=True) if is_mended
        }

    def _judged(self, commit: Commit, met: Circumstances) -> list[Finding]:
        store, history = self._store, Earlier(self._archive, commit.parents, self._store.at(commit.id))
        try:
            found = self._faults(met.watching(changes.of_commit(store, commit, history)))
        except (ConfigError, FileError):
            after, met.is_lasting = store.at(commit.id), False  # HEAD stands in for it, where entries cite something
            found = unreadable(store, after, [store.at(parent) for parent in commit.parents])
            found += self._faults(changes.of_commit(store, commit, history, faults_of_reading(store, after)))
        found += _smuggled(store, commit, met) if len(commit.parents) > 1 else []
        return [replace(finding, commit=commit.id) for finding in dict.fromkeys(found)]

    def _faults(self, change: Change) -> list[Finding]:
        if not self._only_refusals:
            return judge(change)
        return judge(change, [rule for rule in RULES.values() if _may_refuse(rule, change)])


@contextmanager
def _second_process(store: Store, tip: str, new: Sequence[str]) -> Iterator[None]:
    """Have ahead.py judge the new commits from the far end, if there are many."""
    if len(new) < _WORTH_A_PROCESS:
        yield
        return
    with SecondProcess("gitmemory.core.check.ahead", str(store.repository.top), store.root.folder) as process:
        process.send_job(lines([tip, *new]))
        yield


def _may_refuse(rule: Rule, change: Change) -> bool:
    return rule.level_in(change.config) == "error" or Trait.ENFORCED_ON_BACKSTOP in rule.traits


def _unknown_to_format_1(store: Store, commit: Commit, errors: Sequence[Finding]) -> list[Finding]:
    """A commit under a config of that format is held to secrets, and to the protected rules in the files it names."""
    if not (config := store.judging_config(commit)) or config.format != 1:
        return []
    layout = Layout.of(store.at(commit.id), config)

    def is_held(found: Finding) -> bool:
        is_known_file = found.path == store.root.config or layout.is_named(found.path) or found.path.startswith(FOLDERS)
        return found.rule == secret.name or (is_enforced_on_backstop(found) and is_known_file)

    return [found for found in errors if not is_held(found)]


def _revived(fields: dict[str, Any]) -> Finding:
    related = tuple(Place(**each) for each in fields.pop("related"))
    return Finding(**fields, related=related)


def _smuggled(store: Store, merge: Commit, met: Circumstances) -> Iterator[Finding]:
    """A branch from before the owner's keys, or from nowhere, was never held to them. So its merge is."""
    common = store.sound_config(store.at(store.repository.merge_base(merge.parents))).owner_keys
    for parent in map(store.at, merge.parents):
        if store.sound_config(parent).owner_keys not in ((), common):
            yield from judge(met.watching(changes.of_merge_into(store, merge, parent)), [owner_signature])


def _is_backstop(commit: Commit) -> bool:
    return bool(trailers(commit.message, BACKSTOP_TRAILER))


def _gist(found: Finding) -> Hashable:
    return found.rule, found.message, found.excerpt
