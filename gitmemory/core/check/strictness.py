"""What each file is held to, by how it came to have its role."""

from __future__ import annotations

from gitmemory.core.base.config import NO_CONFIG, Config
from gitmemory.core.base.model import Limit
from gitmemory.core.base.names import is_for_an_agent
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.rules.change import Strictness
from gitmemory.core.store.layout import Layout, files_in, is_borrowed


def strictness_of(path: str, layout: Layout, snapshot: Snapshot, policy: Config) -> Strictness:
    role = layout.role_of(path)
    is_primary = not role or path == layout.primary(role)
    is_named = not role or layout.is_named(path)
    is_strict = policy.strict and (is_named or policy.format != NO_CONFIG)
    limits = [(limit, used_by_others(limit, path, snapshot)) for limit in layout.limits(path)]
    return Strictness(
        is_strict, is_named, is_primary, layout.is_capped(path, policy), limits, _is_quiet(path, layout, policy)
    )


def _is_quiet(path: str, layout: Layout, policy: Config) -> bool:
    """A strict config asks for our style in all but another tool's memory that it does not name."""
    role = layout.role_of(path)
    if not layout.is_guarded(path) and is_for_an_agent(path):
        return True
    if policy.format != NO_CONFIG and policy.strict:
        return role is MEMORY and path in layout.found and MEMORY.name not in policy.files
    return is_borrowed(layout, policy) or path in layout.found


def used_by_others(limit: Limit, path: str, snapshot: Snapshot) -> int:
    others = {*files_in(snapshot, limit.globs)} - {path} if limit.is_total else ()
    return sum(limit.used_by(decode_old(snapshot.read(each) or b"")) for each in others)
