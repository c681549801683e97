"""Saving whatever a run left. Content faults are kept for the next run to repair; the protected rules hold."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gitmemory.check import changes
from gitmemory.check.unreadable import faults_of_reading
from gitmemory.check.verdicts import is_breach
from gitmemory.core.model import Finding
from gitmemory.core.names import CONFIG_PATH, QUARANTINE
from gitmemory.repo.disk import write_whole
from gitmemory.repo.snapshots import Draft
from gitmemory.repo.writing import exclude
from gitmemory.rules import judge
from gitmemory.rules.content import secret
from gitmemory.runs.recall import bring_back
from gitmemory.runs.reconcile.baseline import Baseline, keep_baseline, unsaved_paths
from gitmemory.runs.reconcile.moves import Move, carried, make_move
from gitmemory.runs.site import Site
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact, secrets_in
from gitmemory.write.quarantine import free_place

_UNREDACTED = ".unredacted"
_MOST_PASSES = 8  # an unreadable file, the config, a breach and a recall take five; a bug must not loop for ever
_MOST_SCANNED = 50_000_000  # bytes


def runs_edits(site: Site, baseline: Baseline) -> list[str]:
    """The uncommitted paths that are the run's. A nested repository is not ours to commit."""
    held = {*baseline.held(site.trees)}
    return [
        path for path in unsaved_paths(site) if not (path.endswith("/") or path in held or baseline.is_left_alone(path))
    ]


def mask_secrets(site: Site, baseline: Baseline) -> Baseline:
    """A redacted copy takes the place of each file with a new secret. The baseline gains those that stay untracked."""
    if secret.level_in(site.reopen().committed_config) == "off":
        return baseline
    for path in runs_edits(site, baseline):
        if _mask(site, path):
            baseline = replace(baseline, private=[*baseline.private, path])
            keep_baseline(site.state, baseline)
    return baseline


def make_fit(site: Site, baseline: Baseline) -> tuple[Baseline, list[Finding]]:
    """Make the work tree fit to commit, and return the findings that remain.

    One mend can call for another: a config that is put back names other files, and a moved folder may hold a secret.
    """
    set_aside: dict[str, bytes] = {}
    is_recalled = False
    for _ in range(_MOST_PASSES):
        baseline = mask_secrets(site, baseline)
        offences, faults = _judged(site.reopen(), runs_edits(site, baseline))
        for path, why in offences.items():
            set_aside[path] = site.store.work_tree.read(path) or b""
            site.rescued(_set_aside(site.store, site.context.run, path, why))
        if not offences:
            if is_recalled or not bring_back(site, baseline, set_aside):
                break
            is_recalled = True
    return baseline, faults


def save(site: Site, baseline: Baseline, subject: str, trailers: Mapping[str, str]) -> str:
    """Commit the run's edits, and put the owner's back on top. It needs neither the hooks' consent nor a free index."""
    trees, saved = site.trees, replace(baseline, is_saved=True).as_json().decode()
    while True:  # again, if someone committed meanwhile
        head = site.reopen().head.commit or ""
        tree = trees.on_disk(head, runs_edits(site, baseline))
        made = site.commit(tree, [head], subject, trailers)
        owners, staged = (carried(site, baseline.base, each, made).tree for each in (baseline.work, baseline.staged))
        disk = trees.edited(tree, trees.pick(owners, baseline.lifted))
        if make_move(site, Move(baseline.home, head, made, tree, disk, staged, subject, then=saved)):
            return made


def _judged(store: Store, paths: Sequence[str]) -> tuple[dict[str, str], list[Finding]]:
    """The files that break a protected rule, each with why; and the other findings."""
    layout = store.layout_of(store.head)
    judged = [path for path in paths if layout.is_guarded(path) or path.lower().endswith(".md")]
    draft = Draft({path: store.work_tree.read(path) for path in judged}, store.head)
    if unreadable := {path: why for path, why in faults_of_reading(store, draft).items() if path in judged}:
        return unreadable, []
    found = [each for each in judge(changes.left_by_run(store, draft)) if each.path in judged]
    offences = {each.path: f"{each.message} [{each.rule}]" for each in found if is_breach(store, each)}
    return offences, [each for each in found if each.path not in offences]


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


def _mask(site: Site, path: str) -> bool:
    """The original always stays untracked. Returns whether it does so in its own place."""
    store, root, run = site.store, site.repository.root, site.context.run
    place = root / path
    if (
        place.is_symlink()
        or not place.is_file()
        or place.stat().st_size > _MOST_SCANNED
        or not os.access(place, os.R_OK)
    ):
        return False
    data, committed = place.read_bytes(), store.head.read(path)
    text = data.decode("utf-16", "replace") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else os.fsdecode(data)
    known = os.fsdecode(committed or b"")
    if all(text[found.start : found.end] in known for found in secrets_in(text)):
        return False
    masked = os.fsencode(redact(text))
    is_memory = path != CONFIG_PATH and store.layout_of(store.head).is_guarded(path)
    if committed is None and not is_memory:  # such as a new .env, which the agent needs where it is
        copy = free_place(store, f"{run}/{path}")
        write_whole(copy, masked, 0o644)
        exclude(site.repository, "/" + re.sub(r"[^\w/.-]", r"\\\g<0>", path).replace("\\\n", "?"))
        site.rescued(f"{path} holds a secret, so it stays untracked. A redacted copy is in {copy.relative_to(root)}.")
        return True
    exclude(site.repository, f"/{QUARANTINE}/**/*{_UNREDACTED}*")
    original = free_place(store, f"{run}/{path}", _UNREDACTED)
    write_whole(original, data, 0o600)
    write_whole(place, masked)
    site.rescued(f"A secret in {path} was redacted. The original is untracked, in {original.relative_to(root)}.")
    return False
