"""The files that ever fitted some globs. What a deleted one said is still part of the memory's history."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.cache import CachedValue
from gitmemory.core.base.globs import as_pathspecs, fits
from gitmemory.core.git.repository import Repository


def files_ever(repository: Repository, tip: str | None, globs: Sequence[str]) -> set[str]:
    """Up to `tip`. Those of other branches may be among them, which does no harm. Only new commits are read."""
    if not (tip and globs):
        return set()
    subject = sorted(globs), sorted(repository.shallow_commits())
    cache = CachedValue[tuple[str, set[str]]](repository.cache_dir, "files", subject)
    known, found = cache.load() or ("", set())
    if known != tip:
        span = [tip, f"^{known}"] if known and repository.find(known) else [tip]
        listed = repository.paths_changed(["--full-history", *span], as_pathspecs(globs))
        storable = (path for path in listed if path.encode(errors="replace").decode() == path)
        found |= {path for path in storable if any(fits(path, glob) for glob in globs)}
        cache.save((tip, found))
    return found
