"""Alerts for the damage that `gitmemory check` finds in a memory that no hook has ever guarded."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmemory.agent.alerts.alert import Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.base import clock
from gitmemory.core.check.all_entries import find_damage, sort_by_danger
from gitmemory.core.check.result_cache import ExternalInputs, with_result_cache
from gitmemory.core.rules import UNREADABLE
from gitmemory.core.rules.files import loader_limit
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count, format_paths

_MAX_LISTED_PATHS = 3


class _Damage(NamedTuple):
    """A finding, without any of the user's text, so that it can be cached."""

    rule: str
    path: str


def find_standing_damage(situation: Situation) -> Iterator[Alert]:
    """Yield one alert for the secrets and one for all other damage, unless the hooks or the runner watch for them."""
    if situation.is_set_up or situation.has_runs or not situation.has_usable_tree:
        return

    damage = [item for item in _list_damage(situation.store) if not _has_own_alert(situation, item)]
    if secrets := [item for item in damage if item.rule == "secret"]:
        text = f"the memory contains what looks like {format_count(len(secrets), 'secret')}, in {_name_files(secrets)}"
        yield _make_alert(NeedKind.LEAK, secrets, text, "Revoke each real one, and then remove it.")
    if others := [item for item in damage if item.rule != "secret"]:
        counts = ", ".join(f"{count:,} {rule}" for rule, count in Counter(item.rule for item in others).items())
        text = f"{format_count(len(others), 'problem')} ({counts}) in {_name_files(others)}"
        yield _make_alert(NeedKind.DAMAGE, others, text, "Follow its advice.")


def _has_own_alert(situation: Situation, damage: _Damage) -> bool:
    if damage.rule == loader_limit.name:
        return any(file.path == damage.path for file in situation.store.layout.files)
    return damage.rule == UNREADABLE and damage.path in (*situation.read_errors, *situation.missing_paths)


def _name_files(damage: Sequence[_Damage]) -> str:
    return format_paths(list(dict.fromkeys(item.path for item in damage)), most=_MAX_LISTED_PATHS)


def _make_alert(kind: NeedKind, damage: Sequence[_Damage], text: str, advice: str) -> Alert:
    subject = json.dumps(sorted(damage))  # so that more damage ends a dismissal
    dismiss = format_dismiss_command(kind, subject)
    action = f"`gitmemory check --all` shows where. {advice} If nothing is wrong, run `{dismiss}`."
    return Alert(kind, text, action, kind=kind, subject=subject)


def _list_damage(store: Store) -> list[_Damage]:
    """Return the damage in the work tree, the most dangerous first. It is cached until a file or the day changes."""

    def compute(inputs: ExternalInputs) -> list[_Damage]:
        findings = sort_by_danger(find_damage(store, store.current_snapshot))
        # A fetch can bring a missing file without changing the work tree.
        inputs.is_cacheable = not any(finding.rule == UNREADABLE and finding.level == "error" for finding in findings)
        return [_Damage(finding.rule, finding.path) for finding in findings]

    kind = f"damage in {store.root.config_path}"
    key = _describe_work_tree(store)
    rows = with_result_cache(store, lambda cache: cache.get_or_compute(kind, "work tree", compute, key))
    return [_Damage(*row) for row in rows]


def _describe_work_tree(store: Store) -> str:
    """Return a text that changes whenever a file does. The memory's own files count even if git ignores them."""
    repository = store.repository
    listing = repository.git("--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames")
    paths = [row[len("?? ") :] for row in listing.split("\0") if row]
    paths += [*store.layout.paths(), *store.layout.note_paths(store.current_snapshot)]

    stamps = []
    for path in paths:
        try:
            stat = (repository.top / path).stat()
        except OSError:
            stamps.append([path])
        else:
            stamps.append([path, f"{stat.st_size} {stat.st_ctime_ns}"])
    return json.dumps([store.head.commit, str(clock.today()), stamps])
