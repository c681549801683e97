"""Judging commits after the fact. Hooks can be skipped; this cannot."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache, partial

from gitmemory.check.changes import change_between, past_of
from gitmemory.check.unreadable import UNREADABLE, faults_of_reading, readable, unreadable
from gitmemory.core.errors import ConfigError, FileError, RepositoryError
from gitmemory.core.model import Finding, Findings, errors_in
from gitmemory.core.names import BACKSTOP_TRAILER, CONFIG_PATH, WAIVE_TRAILER
from gitmemory.history.past import Past
from gitmemory.repo.commits import Commit, commits, is_signed_by, touching, trailers
from gitmemory.repo.snapshots import Snapshot
from gitmemory.rules import RULES, judge
from gitmemory.store.store import Store, config_in
from gitmemory.text.words import content_words

SAVED_BY_BACKSTOP = "saved by a backstop"
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


class Audit(Findings):
    """The findings, and what was looked at. A backstop's trailer can be typed by hand, so each one is listed."""

    commits: int = 0
    backstops: Sequence[str] = ()
    is_cut_short: bool = False  # by a shallow clone


def audit(store: Store, revisions: str | None = None, was: str | None = None) -> Audit:
    """Judge a range such as "main..topic"; by default, all since the tool was adopted."""
    repository = store.repository
    if store.current.read(CONFIG_PATH) != store.head.read(CONFIG_PATH):
        config_in(store.current)  # it judges nothing yet, but its owner should hear that it is broken
    if was:
        return audit_push(store, repository.resolve(was), repository.resolve(revisions or "HEAD"))
    if revisions and (".." in revisions or revisions.endswith("^!")):
        ends = [
            repository.resolve(end or "HEAD") for end in revisions.removesuffix("^!").replace("...", "..").split("..")
        ]
        return audit_commits(store, _listed(store, "--end-of-options", revisions), ends[-1])
    tip = repository.resolve(revisions) if revisions else store.head.commit
    return audit_commits(store, _listed(store, tip, *_before_adoption(store, tip)), tip) if tip else Audit()


def audit_push(store: Store, old: str | None, new: str, known: Sequence[str] = ()) -> Audit:
    """Judge what a push adds to a branch, and what it takes away. `known` selects commits already accepted."""
    unseen = [*([f"^{old}"] if old else []), *_before_adoption(store, new), "--not", *known]
    result = audit_commits(store, _listed(store, new, *unseen), new)
    if old and not store.repository.is_ancestor(old, new):
        paths = [CONFIG_PATH, *store.paths_in(store.at(old)).values()]
        if lost := len(touching(store.repository, [old, f"^{new}"], paths)):
            change = change_between(store, [], readable(store, store.at(old)), "")
            change = replace(change, rewritten=lost, config=store.sound_config(store.at(old)))
            result[:0] = [replace(each, commit=old) for each in judge(change) if each.rule == "rewritten-history"]
    return result


def still_standing(store: Store, commit: Commit, found: Sequence[Finding], now: Snapshot) -> list[Finding]:
    """Those of a commit's findings that `now` has not mended, at the lines where they now are."""
    parents = [store.at(each) for each in commit.parents]
    change = change_between(store, parents, readable(store, now), "", today=_day_of(commit))
    later = judge(replace(change, is_signed=lambda: False, is_in_run=True))
    standing = []
    for each in found:
        if each.rule == UNREADABLE:
            if any(other.path == each.path for other in unreadable(store, now, [])):
                standing.append(each)
        elif each.path == CONFIG_PATH and errors_in(later):  # putting it back does not undo what it let through
            standing.append(each)
        elif same := next((other for other in later if _is_same_fault(each, other)), None):
            standing.append(replace(each, line=same.line))
    return standing


def _listed(store: Store, *selection: str) -> list[Commit]:
    return commits(store.repository, "--topo-order", "--reverse", *selection, "--")


def _before_adoption(store: Store, tip: str) -> list[str]:
    adoption = touching(store.repository, [tip], [CONFIG_PATH])[-1:]
    return [f"^{parent}" for each in adoption for parent in commits(store.repository, "-1", each)[0].parents]


def audit_commits(
    store: Store, walk: list[Commit], tip: str, verdicts: dict[str, list[Finding]] | None = None, is_strict: bool = True
) -> Audit:
    cuts = store.repository.shallow_commits()
    judged = [commit for commit in walk if commit.id not in cuts]
    if walk and not judged and is_strict:
        raise RepositoryError("this shallow clone has no parent to judge against; run `git fetch --unshallow`")
    verdicts = {} if verdicts is None else verdicts
    past = past_of(store, store.at(tip)) if judged else None
    waived = _waived(store, judged)
    result = Audit()
    result.commits, result.is_cut_short = len(judged), len(judged) < len(walk)
    result.backstops = [commit.id for commit in judged if trailers(commit.message, BACKSTOP_TRAILER)]
    backstops = set(result.backstops)
    for done, commit in enumerate(judged, 1):
        if commit.id not in verdicts:
            verdicts[commit.id] = _judge_commit(store, commit, past)
        found = verdicts[commit.id]
        errors = [each for each in found if each.level == "error"]
        excuses = {}
        if commit.id in backstops:
            excuses = {each: SAVED_BY_BACKSTOP for each in errors if not _is_protected(each)}
        if commit.id in waived:
            excuses = dict.fromkeys(errors, f"waived in {waived[commit.id][:8]}")
        if commit.id != tip and (
            unsettled := [each for each in errors if each not in excuses and each.rule != "secret"]
        ):
            standing = {
                (each.rule, each.message, each.excerpt)
                for each in still_standing(store, commit, unsettled, store.at(tip))
            }
            excuses |= {e: "mended since" for e in unsettled if (e.rule, e.message, e.excerpt) not in standing}
        result += [
            replace(each, level="warning", message=f"{each.message} ({excuses[each]})") if each in excuses else each
            for each in found
        ]
        if store.progress and len(judged) > 200:
            store.progress(done, len(judged))
    return result


def _judge_commit(store: Store, commit: Commit, past: Past | None) -> list[Finding]:
    parents, after = [store.at(each) for each in commit.parents], store.at(commit.id)
    seen = past.seen_by(commit.id) if past else None
    found: list[Finding] = []
    try:
        change = change_between(store, parents, after, commit.message, today=_day_of(commit), past=seen)
    except (ConfigError, FileError):
        found, broken = unreadable(store, after, parents), faults_of_reading(store, after)
        rest = readable(store, after)
        change = change_between(store, parents, rest, commit.message, today=_day_of(commit), past=seen)
        change = replace(change, files=[file for file in change.files if file.path not in broken])
    keys = change.config.owner_keys if any(each.entry(CONFIG_PATH)[0] for each in parents) else ()
    is_signed = cache(lambda: is_signed_by(store.repository, commit.id, keys)) if keys else None
    found += judge(replace(change, is_signed=is_signed))
    found += _smuggled(store, commit) if len(parents) > 1 else []
    return [replace(each, commit=commit.id) for each in dict.fromkeys(found)]


def _smuggled(store: Store, merge: Commit) -> list[Finding]:
    """A branch from before the owner's keys, or from nowhere, was never held to them. So its merge is."""
    common = store.sound_config(store.at(store.repository.merge_base(merge.parents))).owner_keys
    found = []
    for parent in map(store.at, merge.parents):
        if (keys := store.sound_config(parent).owner_keys) and keys != common:
            change = change_between(store, [parent], readable(store, store.at(merge.id)), today=_day_of(merge))
            signed = replace(change, is_signed=partial(is_signed_by, store.repository, merge.id, keys))
            found += [each for each in judge(signed) if each.rule == "owner-signature"]
    return found


def _waived(store: Store, walk: Sequence[Commit]) -> dict[str, str]:
    """Each waived commit, and the one that waives it. A waiver needs a reason, and a signature if keys are set."""
    waived = {}
    for commit in walk:
        for name, *reason in map(str.split, trailers(commit.message, WAIVE_TRAILER)):
            target = store.repository.find(name) if reason and commit.parents and _COMMIT_ID.fullmatch(name) else None
            if not target or not store.repository.is_ancestor(target, commit.id):
                continue
            # The keys that the waived commit was held to count too, or it could swap the list and waive itself.
            judges = [*commits(store.repository, "-1", target)[0].parents[:1], commit.parents[0]]
            keys = next(filter(None, (store.sound_config(store.at(each)).owner_keys for each in judges)), ())
            if not keys or is_signed_by(store.repository, commit.id, keys):
                waived[target] = commit.id
    return waived


def _is_protected(found: Finding) -> bool:
    return found.rule == UNREADABLE or RULES[found.rule].is_protected


def _is_same_fault(then: Finding, now: Finding) -> bool:
    if (then.rule, then.path) != (now.rule, now.path):
        return False
    if then.excerpt == now.excerpt or then.rule in ("charter-change", "size-cap") or "changed in" in then.message:
        return True
    words, later = content_words(then.excerpt), content_words(now.excerpt)
    return then.message == now.message and len(words & later) > 0.7 * len(words | later)


def _day_of(commit: Commit) -> date:
    """The later of its two dates, since an amend keeps the author's."""
    written = datetime.fromisoformat(commit.date)
    return max(written, datetime.fromtimestamp(min(commit.committed, 2**35), written.tzinfo)).date()
