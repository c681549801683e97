"""Saving whatever a run left. Content faults are kept for the next run to repair; the protected rules hold."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping, Sequence

from gitmemory.check import changes
from gitmemory.check.unreadable import faults_of_reading
from gitmemory.core.model import Finding, errors_in
from gitmemory.core.names import CONFIG_PATH, QUARANTINE, RUNS
from gitmemory.repo import writing
from gitmemory.repo.disk import PARTIAL_SUFFIX, write_whole
from gitmemory.repo.remote import end_merge
from gitmemory.repo.snapshots import Draft
from gitmemory.rules import has_trait, judge
from gitmemory.rules.content import secret
from gitmemory.rules.rule import Trait
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact, secrets_in
from gitmemory.write.quarantine import free_place

_UNREDACTED = ".unredacted"
_MOST_SCANNED = 50_000_000  # bytes


def owners_edits(store: Store) -> dict[str, str]:
    """What is uncommitted before a run starts. A set-up that was never committed is no edit, and goes with the run."""
    set_up = () if store.head.read(CONFIG_PATH) else (CONFIG_PATH, *store.layout.paths())
    return {
        path: _digest(store, path)
        for path in store.repository.unsaved()
        if path not in set_up or store.head.entry(path)[0]
    }


def runs_edits(store: Store, left_alone: Mapping[str, str]) -> list[str]:
    """The uncommitted paths that the run changed. A nested repository is not ours to commit."""
    paths = [path for path in store.repository.unsaved() if not path.endswith(("/", PARTIAL_SUFFIX))]
    return [path for path in paths if path not in left_alone or left_alone[path] != _digest(store, path)]


def clear_the_way(store: Store, run: str) -> list[str]:
    """Remove what would keep the work from being saved. Returns notes of what that was."""
    repository = store.repository
    notes = [f"A stale {name} was removed." for name in writing.clear_stale_locks(repository)]
    if writing.rebuild_damaged_index(repository):
        notes.append("Git's index was damaged, and was rebuilt.")
    for place in (repository.root / RUNS, repository.root / QUARANTINE):
        if os.path.lexists(place) and not (place.is_dir() and place.resolve().is_relative_to(repository.root)):
            place.rename(place.with_name(f"{place.name}.{run}"))
            notes.append(f"{place.name} was no folder of this repository, and is now {place.name}.{run}.")
    return notes


def protect(store: Store, run: str, left_alone: Mapping[str, str]) -> tuple[list[str], list[Finding]]:
    """Make the work tree fit to commit. Returns notes of what that took, and the content faults that remain."""
    notes = []
    if secret.level_in(store.committed_config) != "off":
        notes += [note for path in runs_edits(store, left_alone) if (note := _mask(store, run, path))]
    paths = runs_edits(store, left_alone)
    for _ in range(3):  # putting the config back can change which files are judged
        offences, faults = _judged(store, paths)
        if not offences:
            break
        notes += [_set_aside(store, run, path, why) for path, why in offences.items()]
    return notes, faults


def save(store: Store, left_alone: Mapping[str, str], message: str) -> str:
    """Commit the run's edits. It needs neither the hooks' consent nor a free index."""
    repository = store.repository
    paths, merged = runs_edits(store, left_alone), repository.merge_heads()
    made = None
    while not made:  # a directive may be committed at any moment
        head = repository.head()
        made = writing.commit(repository, [head, *merged] if head else [], message, paths=paths)
    if merged:
        end_merge(repository)
    writing.match_index_to_head(repository, paths)
    return made


def _judged(store: Store, paths: Sequence[str]) -> tuple[dict[str, str], list[Finding]]:
    """The files that break a protected rule, each with why; and the other errors."""
    layout = store.layout_of(store.head)
    judged = [path for path in paths if layout.is_guarded(path) or path.lower().endswith(".md")]
    draft = Draft({path: store.work_tree.read(path) for path in judged}, store.head)
    if unreadable := {path: why for path, why in faults_of_reading(store, draft).items() if path in judged}:
        return unreadable, []
    errors = [each for each in errors_in(judge(changes.left_by_run(store, draft))) if each.path in judged]
    offences = {each.path: f"{each.message} [{each.rule}]" for each in errors if has_trait(each, Trait.PROTECTED)}
    return offences, [each for each in errors if each.path not in offences]


def _set_aside(store: Store, run: str, path: str, why: str) -> str:
    """The offending version goes to the quarantine, and the committed one comes back."""
    place, good = store.repository.root / path, store.head.read(path)
    kept = ""
    if place.is_file() and not place.is_symlink():
        target = free_place(store, f"{run}/{path}")
        write_whole(target, place.read_bytes(), 0o644)
        kept = f" Its version is in {target.relative_to(store.repository.root)}."
    elif os.path.lexists(place):
        target = free_place(store, f"{run}/{path}")
        target.parent.mkdir(parents=True, exist_ok=True)
        place.rename(target)
    if good is None:
        place.unlink(missing_ok=True)
    else:
        write_whole(place, good)
    return f"{path} was put back as it was: {why}.{kept}"


def _mask(store: Store, run: str, path: str) -> str | None:
    """A redacted copy is committed in place of a file with a new secret, and the original stays untracked."""
    place = store.repository.root / path
    if place.is_symlink() or not place.is_file() or place.stat().st_size > _MOST_SCANNED:
        return None
    data, committed = place.read_bytes(), store.head.read(path)
    text = data.decode("utf-16", "replace") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else os.fsdecode(data)
    known = os.fsdecode(committed or b"")
    if all(text[found.start : found.end] in known for found in secrets_in(text)):
        return None
    masked = os.fsencode(redact(text))
    is_memory = path != CONFIG_PATH and store.layout_of(store.head).is_guarded(path)
    if committed is None and not is_memory:  # such as a new .env, which the agent needs where it is
        copy = free_place(store, f"{run}/{path}")
        write_whole(copy, masked, 0o644)
        writing.exclude(store.repository, "/" + re.sub(r"[^\w/.-]", r"\\\g<0>", path))
        writing.unstage(store.repository, path)
        where = copy.relative_to(store.repository.root)
        return f"{path} holds a secret, so it stays untracked. A redacted copy is in {where}."
    writing.exclude(store.repository, f"/{QUARANTINE}/**/*{_UNREDACTED}*")
    original = free_place(store, f"{run}/{path}{_UNREDACTED}")
    write_whole(original, data, 0o600)
    write_whole(place, masked)
    return (
        f"A secret in {path} was redacted. The original is untracked, in {original.relative_to(store.repository.root)}."
    )


def _digest(store: Store, path: str) -> str:
    place = store.repository.root / path
    if place.is_symlink() or not place.is_file():
        return str(place.readlink()) if place.is_symlink() else ""
    with place.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()
