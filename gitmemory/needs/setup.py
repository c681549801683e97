"""What is missing or broken in the set-up."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.names import CONFIG_PATH
from gitmemory.install.framework import uses_framework
from gitmemory.install.hooks import has_merge_driver, hook_trouble, merge_driver_covers, wanted_hooks
from gitmemory.needs.need import Need, Situation

_INIT = "run `gitmemory init`."


def unreadable_files(situation: Situation) -> Iterator[Need]:
    for path, why in situation.unreadable.items():
        yield Need("config" if path == CONFIG_PATH else "file", why, "mend the file.", path=path)


def git_set_up(situation: Situation) -> Iterator[Need]:
    repository = situation.store.repository
    for name in () if uses_framework(repository) else wanted_hooks(repository):
        if trouble := hook_trouble(repository, name):
            yield Need("hooks", f"the {name} hook {trouble}", _INIT)
    if not repository.is_bare and not has_merge_driver(repository):
        yield Need("merge-driver", "the merge driver is not installed", _INIT)
    elif situation.has_usable_tree and not merge_driver_covers(repository, situation.store.layout):
        yield Need("merge-driver", "the merge driver was set up for other files", _INIT, level="warning")
    if repository.is_shallow:
        text = "this is a shallow clone: blame can say only 'at or before', and audit sees only part"
        yield Need("shallow-clone", text, "run `git fetch --unshallow`.", level="warning")


def missing_files(situation: Situation) -> Iterator[Need]:
    """And the schedules that cannot be read."""
    from gitmemory.query.schedules import schedule_path, schedules

    store = situation.store
    if not situation.has_usable_tree:
        return
    if store.current.read(CONFIG_PATH) is None:
        yield Need("config", f"there is no {CONFIG_PATH}", _INIT, path=CONFIG_PATH)
        return
    for role, _, path in store.layout.homes:
        is_due = not store.layout.is_another_tools or store.head.is_file(path)
        if is_due and store.current.read(path) is None:
            mend = f"bring it back, run `gitmemory init`, or set {role.name} = false under [files]."
            yield Need("file", f"the {role.name} file {path} is missing", mend, path=path, level="warning")
    for each in schedules(store):
        if each.problem:
            yield Need(
                "schedule", each.problem, "mend the file; until then it never runs.", path=schedule_path(each.name)
            )
