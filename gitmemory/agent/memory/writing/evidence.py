"""Storing what the agent saw, under its hash, beside the entry that cites it."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.known_secrets import scan_for_run
from gitmemory.agent.runs.write_log import log_write
from gitmemory.agent.writer import Written, save
from gitmemory.core.base.errors import FileError, Refused, RepositoryError, UsageError
from gitmemory.core.base.model import Finding
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.snapshots import Draft
from gitmemory.core.git.writing import stage
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.evidence import broken_source, mend_for
from gitmemory.core.rules.support import Assessment, Support, assess, name_for
from gitmemory.core.store.cited import CitedIn
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.credential_files import credential_kind, has_credential_name
from gitmemory.core.text.words import shorten

MOST_BYTES = 250_000  # every clone keeps it for ever, and a long text holds any figure by chance
_COLOUR = regex(r"\x1b\[[0-9;?]*[A-Za-z]")


class Evidence(NamedTuple):
    path: str
    data: bytes
    is_masked: bool


def evidence_in(store: Store, file: Path) -> Evidence:
    """Evidence is published, so a file that is kept out of git on purpose is none."""
    if why := _why_private(store, file.parent.resolve() / file.name) or _why_private(store, file.resolve()):
        raise UsageError(
            f"nothing was written, as {shorten(file.name)} {why}, and evidence is committed; "
            "pipe in just the line that shows it, with --evidence -"
        )
    try:
        with file.open("rb") as opened:
            return as_evidence(store, opened.read(MOST_BYTES + 1))
    except OSError as error:
        raise UsageError(f"cannot read the evidence in {shorten(file.name)}: {error.strerror}") from None


def _why_private(store: Store, place: Path) -> str:
    repository = store.repository
    if place.is_relative_to(repository.common_dir):
        return "is git's own file"
    if place.is_relative_to(repository.top) and repository.ignores(place.relative_to(repository.top).as_posix()):
        return "is ignored by git"
    return "is a file of credentials" if has_credential_name(place.as_posix()) else ""


def as_evidence(store: Store, data: bytes) -> Evidence:
    """Lines end as git would have them, so that the name holds in every clone."""
    if len(data) > MOST_BYTES:
        raise FileError(
            f"nothing was written, as the evidence is over the limit of {MOST_BYTES:,} bytes; "
            "give just the part that shows it, such as the output of grep or jq"
        )
    try:
        seen = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        seen = "\0"
    if "\0" in seen:
        raise FileError(
            "nothing was written, as the evidence is not UTF-8 text; convert it, or cite the file with --source"
        )
    text = re.sub(r"\r+\n?", "\n", _COLOUR.sub("", seen)).lstrip("\ufeff").rstrip()
    if not text:
        raise UsageError("the evidence is empty; if a command made it, that may have failed")
    if kind := credential_kind("", data):
        raise UsageError(f"nothing was written, as the evidence is {kind}")
    stored = f"{scan_for_run(store).mask(text)}\n".encode()
    return Evidence(name_for(stored), stored, is_masked=stored != f"{text}\n".encode())


def source_with_evidence(source: str | None, evidence: Evidence | None) -> str:
    """Return what an entry cites: its source, its evidence, or both."""
    return "; ".join(filter(None, (source, evidence and evidence.path)))


def save_with(
    evidence: Evidence | None,
    store: Store,
    path: str,
    before: Document,
    edit: Edit,
    offered: str,
    is_check: bool = False,
) -> Written:
    """Write one entry of the memory and its evidence, or neither.

    A broken source is a warning elsewhere. Here it is refused where it is the very thing that was offered: the
    evidence, or the check that a reconfirmation names.
    """
    known = {entry.content for entry in before.entries}
    entry = next((entry for entry in edit.document.entries if entry.content not in known), None)
    if evidence:
        store = store.with_current(Draft({store.root.path(evidence.path): evidence.data}, store.current))
    support, breaks = assess(entry, path, CitedIn(store, store.current)) if entry else Assessment(Support.EVIDENCED)
    breaks = [broken for broken in breaks if is_check or (evidence and broken.reference.name == evidence.path)]
    if entry and breaks:
        told = {broken.message: mend_for(broken) for broken in breaks}
        if evidence:  # which is not stored, and so has no name
            told = {message.replace(evidence.path, "the evidence"): mend for message, mend in told.items()}
        found = [Finding(broken_source.name, "error", path, entry.line, 1, *each) for each in told.items()]
        raise Refused(found, offered)
    if not evidence:
        return save(store, MEMORY, before, edit, offered, path)
    notes: list[str] = []
    written = save(store, MEMORY, before, edit, offered, path, first=lambda: notes.extend(_keep(store, evidence)))
    if support is Support.NAMED:
        notes.append("The evidence lacks a number of this entry, so the entry counts as named, and not as evidenced.")
    return replace(written, notes=notes)


def _keep(store: Store, evidence: Evidence) -> list[str]:
    """It is staged too, or `git commit -a` would leave it behind. Returns what the writer should say."""
    path = store.root.path(evidence.path)
    write_whole(store.work_tree.place(path), evidence.data)
    log_write(store, path, after=evidence.data.decode())
    notes = [f"Secrets were masked in {path}."] * evidence.is_masked
    try:
        stage(store.repository, path, evidence.data)
    except RepositoryError:
        notes.append(f"The index is locked, so run `git add {path}` before you commit.")
    return notes
