"""Alerts for the damage that `gitmemory check` finds in a memory that no hook has ever guarded."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmemory.agent.alerts.alert import Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.base import clock
from gitmemory.core.check.all_entries import find_damage, is_repeated_secret, sort_by_danger
from gitmemory.core.check.result_cache import ExternalInputs, with_result_cache
from gitmemory.core.git.repository import split_nul
from gitmemory.core.rules import UNREADABLE
from gitmemory.core.rules.files import loader_limit
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count, format_paths

_MAX_LISTED_PATHS = 3

# What a rule's findings are to a reader who does not know the rule: a noun to count, and what follows it.
_WORDS_BY_RULE = {
    UNREADABLE: ("file", "that cannot be read in full"),
    "planted-order": ("line", "with what looks like a planted order"),
    "banned-text": ("line", "with garbled or broken text"),
    "mass-deletion": ("line", "with a written-out \\n in place of line breaks"),
    "leaked-markup": ("line", "with markup from a tool call"),
    "loader-limit": ("size limit", "reached or nearly reached"),
    "broken-index": ("link", "broken or missing in the index"),
    "edited-evidence": ("file", "of evidence that was edited"),
    "broken-skill": ("skill", "that may not load"),
    "conflicting-entry": ("entry", "in conflict with another"),
    "dead-idea": ("entry", "about an idea that was killed"),
    "broken-source": ("entry", "with a broken source"),
    "wrong-weekday": ("date", "with the wrong weekday"),
}


class _Damage(NamedTuple):
    """A finding, without any of the user's text, so that it can be cached."""

    rule: str
    path: str
    is_repeat: bool  # it is another copy of the same secret


def find_standing_damage(situation: Situation) -> Iterator[Alert]:
    """Yield one alert for the secrets and one for all other damage, unless the hooks or the runner watch for them."""
    if situation.is_set_up or situation.has_runs or not situation.has_usable_tree:
        return

    damage = [item for item in _list_damage(situation.store) if not _has_own_alert(situation, item)]
    if secrets := [item for item in damage if item.rule == "secret"]:
        advice = "shows where. Revoke each real one, and then remove it."
        yield _make_alert(NeedKind.LEAK, secrets, _describe_secrets(secrets), advice)
    if others := [item for item in damage if item.rule != "secret"]:
        yield _make_alert(NeedKind.DAMAGE, others, _describe_by_rule(others), "shows where, and how to fix it.")


def _describe_secrets(secrets: Sequence[_Damage]) -> str:
    count = sum(1 for item in secrets if not item.is_repeat)
    text = f"found what looks like {format_count(count, 'secret')}"
    if count < len(secrets):
        text += f", written {len(secrets):,} times"
    return f"{text}, in {_name_files(secrets, _MAX_LISTED_PATHS)}"


def _describe_by_rule(damage: Sequence[_Damage]) -> str:
    """Return a text such as "2 skills that may not load (a/SKILL.md and 1 more); 1 date with the wrong weekday…"."""
    items_by_rule = defaultdict(list)
    for item in damage:
        items_by_rule[item.rule].append(item)

    phrases = []
    for rule, items in items_by_rule.items():
        noun, rest = _WORDS_BY_RULE[rule]
        phrases.append(f"{format_count(len(items), noun)} {rest} ({_name_files(items, most=1)})")
    return "; ".join(phrases)


def _has_own_alert(situation: Situation, damage: _Damage) -> bool:
    if damage.rule == loader_limit.name:
        return any(file.path == damage.path for file in situation.store.layout.files)
    return damage.rule == UNREADABLE and damage.path in (*situation.read_errors, *situation.missing_paths)


def _name_files(damage: Sequence[_Damage], most: int) -> str:
    return format_paths(list(dict.fromkeys(item.path for item in damage)), most=most)


def _make_alert(kind: NeedKind, damage: Sequence[_Damage], text: str, advice: str) -> Alert:
    subject = json.dumps(sorted((item.rule, item.path) for item in damage))  # so that more damage ends a dismissal
    dismiss = format_dismiss_command(kind, subject)
    action = f"`gitmemory check --all` {advice} If nothing is wrong, run `{dismiss}`."
    return Alert(kind, text, action, kind=kind, subject=subject)


def _list_damage(store: Store) -> list[_Damage]:
    """Return the damage in the work tree, the most dangerous first. It is cached until a file or the day changes."""

    def compute(inputs: ExternalInputs) -> list[_Damage]:
        findings = sort_by_danger(find_damage(store, store.current_snapshot))
        # A fetch can bring a missing file without changing the work tree.
        inputs.is_cacheable = not any(finding.rule == UNREADABLE and finding.level == "error" for finding in findings)
        return [_Damage(finding.rule, finding.path, is_repeated_secret(finding)) for finding in findings]

    kind = f"damage in {store.root.config_path}"
    key = _describe_work_tree(store)
    rows = with_result_cache(store, lambda cache: cache.get_or_compute(kind, "work tree", compute, key))
    return [_Damage(*row) for row in rows]


def _describe_work_tree(store: Store) -> str:
    """Return a text that changes whenever a file does. The memory's own files count even if git ignores them."""
    repository = store.repository
    # Unlike `git status`, these read no content, which in a freshly copied repository would be that of every file.
    base = store.head.commit or repository.empty_tree
    touched = repository.git("diff-index", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty", base, "--")
    untracked = repository.git("ls-files", "-z", "--others", "--exclude-standard")
    paths = [*split_nul(touched), *split_nul(untracked), *store.layout.paths(), *store.note_paths]

    stamps = []
    for path in paths:
        try:
            stat = os.stat(f"{repository.top}/{path}")  # noqa: PTH116  (creating a Path for each file is slow)
        except OSError:
            stamps.append([path])
        else:
            stamps.append([path, f"{stat.st_size} {stat.st_ctime_ns}"])
    return json.dumps([store.head.commit, str(clock.today()), stamps])
