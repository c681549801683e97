"""The steps shared by every command that edits a file: take the lock, check the edit, then write it or refuse it.

In this module, `input_text` is the text that the user or agent asked to write. If the edit is refused, that text is
returned in the error and logged, so that it is not lost.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from gitmemory.agent.runs.warned import without_repeated_warnings
from gitmemory.agent.runs.write_log import log_write, select_visible_texts
from gitmemory.core.base.errors import FileError, GitMemoryError, Refused, UsageError
from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.check import changes
from gitmemory.core.check.edit_guard import Edit, read_for_editing, require_only_intended_changes, write_document
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.declarations import read_stated_outcomes, without_outdated_statements
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode
from gitmemory.core.matching.killed_ideas import KilledIdeas, describe_killed_idea
from gitmemory.core.rules import check_change
from gitmemory.core.rules.dead_ideas import dead_idea
from gitmemory.core.store.recorded_ids import record_cited_wordings
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import REDACTED, find_secrets


class Unbookable(UsageError):
    """A ledger transaction cannot be recorded because its amount or currency is unclear."""


@dataclass(frozen=True)
class Written:
    """The entry that a command wrote. `findings` contains the warnings about the edit."""

    path: str
    line: int
    text: str
    findings: list[Finding]
    commit: str | None = None
    notes: list[str] = field(default_factory=list)  # messages for the user, such as which entry was replaced


def edit_file(
    store: Store, role: Role, make_edit: Callable[[Document], Edit], input_text: str, path: str = ""
) -> Written:
    """Read a file under the write lock, call `make_edit` on it, and save the result if it passes the rules.

    `path` defaults to the first file of the role. Nothing is written if the edit is refused.
    """
    path = path or store.require_path(role)
    with write_lock(store.repository), log_if_refused(store, path, input_text):
        before = read_for_editing(store, path, role)
        edit = _prepare_edit(store, role, make_edit, before, path)
        return check_and_save(store, role, before, edit, input_text, path)


def rehearse_edit(store: Store, role: Role, make_edit: Callable[[Document], Edit], input_text: str, path: str) -> None:
    """Raise the error with which `edit_file` would refuse this edit, if any. Nothing is locked, written or logged."""
    before = read_for_editing(store, path, role)
    edit = _prepare_edit(store, role, make_edit, before, path)
    _require_allowed(store, role, before, edit, input_text, path)


def _prepare_edit(store: Store, role: Role, make_edit: Callable[[Document], Edit], before: Document, path: str) -> Edit:
    edit = make_edit(before)

    # If the edit restores an entry, our comment in the file must stop saying that the entry was removed.
    # Most files have no such comment, so most writes need not read the last commit.
    if read_stated_outcomes(edit.document.text):
        committed = store.read(path, role, store.head)
        edit = edit._replace(document=without_outdated_statements(edit.document, before, committed, store.now))
    return edit


@contextmanager
def log_if_refused(store: Store, path: str, input_text: str) -> Iterator[None]:
    """Add `input_text` to the run's log if the block raises, because an unattended agent may never try again.

    Usage errors, such as a mistyped name or number, are not worth logging.
    """
    try:
        yield
    except GitMemoryError as error:
        is_usage_mistake = isinstance(error, UsageError) and not isinstance(error, Unbookable)
        if input_text.strip() and not is_usage_mistake:
            with suppress(GitMemoryError):  # a full disk fails this too, and the original error already says so
                log_write(store, path, words=redact(input_text), refusal=str(error))
        raise


def check_and_save(
    store: Store,
    role: Role,
    before: Document,
    edit: Edit,
    input_text: str,
    path: str = "",
    before_write: Callable[[], None] = lambda: None,
) -> Written:
    """Write an edit to disk, or raise if it breaks a rule. The caller must hold the write lock.

    `before_write` is called after every check has passed.
    """
    path = path or store.require_path(role)
    edit = edit._replace(document=record_cited_wordings(store, path, role, before, edit.document))
    after = edit.document
    findings = _require_allowed(store, role, before, edit, input_text, path)
    before_write()
    if after != before:
        write_and_log(store, path, before, after)

    findings = without_repeated_warnings(store, findings)
    entry = _find_edited_entry(before, after)
    if not entry:
        return Written(path, line=1, text="", findings=findings)

    notes = []
    is_new_task = role is TODO and len(after.entries) > len(before.entries)
    if is_new_task and not any(finding.rule == dead_idea.name for finding in findings):
        notes = _describe_killed_ideas_near(store, entry)  # `add` lists those of a memory entry with its neighbours
    return Written(path, entry.line, entry.labelled_text, findings, notes=notes)


def _describe_killed_ideas_near(store: Store, task: Entry) -> list[str]:
    """Return a note for each killed idea that a task is about. It quotes the idea and why it was given up."""
    paths = {entry: path for path, document in store.read_all(MEMORY).items() for entry in document.entries}

    notes = []
    for idea in KilledIdeas(paths).find_near(task):
        if select_visible_texts(store, paths[idea], [idea.labelled_text]):
            notes.append(describe_killed_idea("This", idea.labelled_text))
    return notes


def _require_allowed(
    store: Store, role: Role, before: Document, edit: Edit, input_text: str, path: str
) -> list[Finding]:
    """Raise if the edit may not be written. Otherwise return the warnings about it."""
    after = edit.document
    _require_readable(after, path)
    require_no_mask_over_secret(path, before, after, input_text)

    findings = check_edit(store, role, before, after, path)
    if only_errors(findings):
        raise Refused(findings, input_text)

    read_for_editing(store, path, role)  # raises if the file on disk cannot be read in full
    require_only_intended_changes(path, before, edit)
    return findings


def _require_readable(document: Document, path: str) -> None:
    """Raise if gitmemory could not read the document back after writing it."""
    try:
        data = document.text.encode()
    except UnicodeEncodeError:
        raise UsageError("the text is not valid UTF-8") from None
    decode(data, path)


def _find_edited_entry(before: Document, after: Document) -> Entry | None:
    """Return the first entry with new text or, if there is none, the entry nearest to the first changed line."""
    changed_line = _first_changed_line(before, after)
    candidates = [entry for entry in after.entries if entry.end_line >= changed_line]
    if not candidates:
        return after.entries[-1] if after.entries else None

    old_texts = {entry.text for entry in before.entries}
    return next((entry for entry in candidates if entry.text not in old_texts), candidates[0])


def _first_changed_line(before: Document, after: Document) -> int:
    for number, (old_line, new_line) in enumerate(zip(before.lines, after.lines, strict=False), 1):
        if old_line != new_line:
            return number
    return len(before.lines)


def require_no_mask_over_secret(path: str, before: Document, after: Document, input_text: str) -> None:
    """Raise if the edit would overwrite a secret in the file with the placeholder that hides it in our output.

    An agent that has only seen the masked output may copy the placeholder back without knowing.
    """
    if REDACTED not in input_text or not adds_masked_line(before, after):
        return

    for secret in find_secrets(before.text):
        value = before.text[secret.start : secret.end]
        if after.text.count(value) < before.text.count(value):
            line = before.text.count("\n", 0, secret.start) + 1
            raise UsageError(
                f"nothing was written: {REDACTED} only hides a value on line {line} of {path}, "
                "and saving this text would overwrite the real value. "
                f"Leave that line unchanged or, to delete the value, use text that does not contain {REDACTED}"
            )


def adds_masked_line(before: Document, after: Document) -> bool:
    """Return whether any added line contains the placeholder for a masked secret."""
    added_lines = Counter(after.lines) - Counter(before.lines)
    return any(REDACTED in line for line in added_lines)


def check_edit(store: Store, role: Role, before: Document, after: Document, path: str = "") -> list[Finding]:
    """Run the rules on this edit alone, ignoring any other uncommitted changes."""
    return check_change(changes.of_file_edit(store, path or store.require_path(role), role, before, after))


def require_text(text: str, description: str) -> str:
    """Return the text, or raise if it is blank. `description` names it in the error, as in "the entry"."""
    if not text.strip():
        raise UsageError(f"{description} is empty")
    return text


def write_and_log(store: Store, path: str, before: Document, after: Document) -> None:
    """Write the file, and record the change in the run's log."""
    write_document(store, path, after)
    with suppress(FileError):  # the write has succeeded, so a failure to log it must not be reported as an error
        log_write(store, path, before=before.text, after=after.text)
