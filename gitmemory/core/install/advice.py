"""Tell the owner what `gitmemory init` has changed, and what is left for them to do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.install.steps import Advice, CreatedFile, HookInstalled, LineToAdd
from gitmemory.core.store.store import Store

_BRIEF_COMMAND = "gitmemory brief"

_STRICT_EFFECT = (
    "From now on, git refuses a commit that breaks a rule, for example with a secret or a number that has no source. "
    "Old entries never block one. `gitmemory explain` lists the rules."
)
_LENIENT_EFFECT = (
    "From now on, git refuses a commit that adds a secret or a conflict marker, and warns of other damage to the "
    "memory. `gitmemory check --all` shows what the other rules would find. In {config}, you can turn on one rule at "
    "a time under [rules], or all with `strict = true`."
)
_NO_EFFECT = "No commit is checked yet: core.hooksPath is empty, so git runs no hook. Unset it to turn the checks on."


def advise_after_init(store: Store, steps: Sequence[str]) -> Iterator[Advice]:
    """Yield the advice that follows from these steps. The store must see the files that they wrote."""
    created_paths = [step.item for step in steps if isinstance(step, CreatedFile)]
    if store.root.config_path in created_paths or any(isinstance(step, HookInstalled) for step in steps):
        yield Advice(_describe_effect(store))
    yield from _suggest_line_for_charter(store, created_paths)


def _describe_effect(store: Store) -> str:
    if store.repository.are_hooks_off:
        return _NO_EFFECT
    if store.enforced_config.strict:
        return _STRICT_EFFECT
    return _LENIENT_EFFECT.format(config=store.root.config_path)


def _suggest_line_for_charter(store: Store, created_paths: Sequence[str]) -> Iterator[Advice]:
    """Yield a line to add if the charter never mentions some new files, since the agent would not read them."""
    charter_paths = [path for path in store.layout.paths(CHARTER) if store.work_tree.is_file(path)]
    charter_text = "\n".join(store.read(path, CHARTER).text for path in charter_paths)
    if not charter_paths or _BRIEF_COMMAND in charter_text:
        return

    new_paths = [path for path in created_paths if store.layout.role_of(path) not in (None, CHARTER)]
    new_names = [store.root.relative_path(path) for path in new_paths]
    unmentioned_names = [name for name in new_names if name not in charter_text]
    if not unmentioned_names:
        return

    listing = join_with_and(unmentioned_names)
    yield LineToAdd(
        f"{charter_paths[0]} does not tell the agent about the new files. Add this line to it:\n"
        f"  Start each session by running `{_BRIEF_COMMAND}`, which sums up {listing}. "
        "Save what you learn with `gitmemory add`."
    )


def join_with_and(items: Sequence[str]) -> str:
    """Join some words as in "a, b and c"."""
    *first_items, last_item = items
    return f"{', '.join(first_items)} and {last_item}" if first_items else last_item
