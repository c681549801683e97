"""Prepare and store evidence: text that the agent saw, such as a command's output, which supports a memory entry.

Evidence is committed as a file that is named after its hash, and the entry cites that file as its source.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.known_secrets import create_run_scanner
from gitmemory.agent.runs.write_log import log_write
from gitmemory.agent.writer import Written, check_and_save
from gitmemory.core.base.errors import FileError, Refused, RepositoryError, UsageError
from gitmemory.core.base.model import Finding
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.snapshots import DraftSnapshot
from gitmemory.core.git.writing import stage_file
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.evidence import advise_on_broken_source, broken_source
from gitmemory.core.rules.support import BrokenSource, Support, assess_support, evidence_path_for
from gitmemory.core.store.cited import CitedSources
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.credential_files import describe_credential_file, has_credential_name
from gitmemory.core.text.words import shorten

# Every clone keeps evidence forever, and a long text would contain almost any number by chance.
MAX_EVIDENCE_BYTES = 250_000

# A terminal escape sequence, such as "\x1b[31m" for red text
_ANSI_ESCAPE = regex(r"\x1b\[[0-9;?]*[A-Za-z]")
# "\r\n", "\r\r\n" or a lone "\r"
_CARRIAGE_RETURNS = regex(r"\r+\n?")
_BYTE_ORDER_MARK = "\ufeff"


class Evidence(NamedTuple):
    path: str  # where it will be stored, relative to the memory's folder
    data: bytes
    is_masked: bool  # whether secrets in it were masked


def read_evidence_file(store: Store, file: Path) -> Evidence:
    """Read evidence from a file. Refuse a file that is kept out of git on purpose, because evidence is published."""
    # If the file is a symbolic link, check both the link and its target.
    reason = _why_private(store, file.parent.resolve() / file.name) or _why_private(store, file.resolve())
    if reason:
        raise UsageError(
            f"nothing was written: {shorten(file.name)} {reason}, and evidence gets committed; "
            "pipe in only the relevant line, with --evidence -"
        )

    try:
        with file.open("rb") as stream:
            return make_evidence(store, stream.read(MAX_EVIDENCE_BYTES + 1))
    except OSError as error:
        raise UsageError(f"cannot read the evidence in {shorten(file.name)}: {error.strerror}") from None


def _why_private(store: Store, file: Path) -> str:
    """Return why the file must not be published, or "" if it may be."""
    repository = store.repository
    if file.is_relative_to(repository.common_dir):
        return "is git's own file"
    if file.is_relative_to(repository.top) and repository.is_ignored(file.relative_to(repository.top).as_posix()):
        return "is ignored by git"
    if has_credential_name(file.as_posix()):
        return "is a file of credentials"
    return ""


def make_evidence(store: Store, data: bytes) -> Evidence:
    """Validate and clean up the data, mask any secrets in it, and name it after its hash."""
    if len(data) > MAX_EVIDENCE_BYTES:
        raise FileError(
            f"nothing was written: the evidence is over the limit of {MAX_EVIDENCE_BYTES:,} bytes; "
            "pass only the relevant part, such as the output of grep or jq"
        )

    text = _ANSI_ESCAPE.sub("", _decode_text(data))
    # Use the line endings that git stores, so that the hash is the same in every clone.
    text = _CARRIAGE_RETURNS.sub("\n", text)
    text = text.lstrip(_BYTE_ORDER_MARK).rstrip()
    if not text:
        raise UsageError("the evidence is empty; if it came from a command, that command may have failed")
    kind = describe_credential_file(path="", data=data)
    if kind:
        raise UsageError(f"nothing was written: the evidence is {kind}")

    masked = create_run_scanner(store).mask(text)
    stored = f"{masked}\n".encode()
    return Evidence(evidence_path_for(stored), stored, is_masked=masked != text)


def _decode_text(data: bytes) -> str:
    message = "nothing was written: the evidence is not UTF-8 text; convert it, or cite the file with --source"
    if b"\0" in data:
        raise FileError(message)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FileError(message) from None


def source_with_evidence(source: str | None, evidence: Evidence | None) -> str:
    """Return what an entry should cite: its source, the path of its evidence, or both."""
    if not evidence:
        return source or ""
    return f"{source}; {evidence.path}" if source else evidence.path


def save_with_evidence(
    evidence: Evidence | None,
    store: Store,
    path: str,
    before: Document,
    edit: Edit,
    input_text: str,
    is_reconfirmation: bool = False,
) -> Written:
    """Write a memory entry together with its evidence, if it has any. Either both are written or neither is.

    A source that is missing or does not support the entry is normally just a warning. Here it is an error if that
    source is the point of the command: the evidence itself, or the check that a reconfirmation names.
    """
    if evidence:
        # Let the rules see the evidence file before it exists on disk.
        store = store.with_snapshot(
            DraftSnapshot({store.root.path(evidence.path): evidence.data}, store.current_snapshot)
        )

    support = Support.EVIDENCED
    entry = _find_new_entry(before, edit.document)
    if entry:
        support, problems = assess_support(entry, path, CitedSources(store, store.current_snapshot))
        if not is_reconfirmation:
            problems = [problem for problem in problems if evidence and problem.reference.name == evidence.path]
        if problems:
            raise Refused(_as_errors(problems, evidence, path, entry.line), input_text)

    if not evidence:
        return check_and_save(store, MEMORY, before, edit, input_text, path)

    notes: list[str] = []

    def store_evidence() -> None:
        notes.extend(_write_and_stage(store, evidence))

    written = check_and_save(store, MEMORY, before, edit, input_text, path, before_write=store_evidence)
    if support is Support.NAMED:
        notes.append(
            "A number in this entry is not in the evidence. "
            "The entry therefore counts as naming a source, but not as backed by evidence."
        )
    return replace(written, notes=notes)


def _find_new_entry(before: Document, after: Document) -> Entry | None:
    old_contents = {entry.content_key for entry in before.entries}
    return next((entry for entry in after.entries if entry.content_key not in old_contents), None)


def _as_errors(problems: Sequence[BrokenSource], evidence: Evidence | None, path: str, line: int) -> list[Finding]:
    """Return a broken-source error for each distinct problem with an entry's sources."""
    fixes = {}
    for problem in problems:
        message = problem.message
        if evidence:
            message = message.replace(evidence.path, "the evidence")  # it will not be stored under that path
        fixes[message] = advise_on_broken_source(problem)
    return [
        Finding(broken_source.name, "error", path, line, column=1, message=message, help=fix)
        for message, fix in fixes.items()
    ]


def _write_and_stage(store: Store, evidence: Evidence) -> list[str]:
    """Write the evidence file, and return notes for the user. It is staged because `git commit -a` skips new files."""
    path = store.root.path(evidence.path)
    write_atomically(store.work_tree.disk_path(path), evidence.data)
    log_write(store, path, after=evidence.data.decode())

    notes = []
    if evidence.is_masked:
        notes.append(f"Secrets were masked in {path}.")
    try:
        stage_file(store.repository, path, evidence.data)
    except RepositoryError:
        notes.append(f"The index is locked by another git process. When that ends, run `git add {path}`.")
    return notes
