"""What every writer shares: read under the lock, judge the edit, then write it or refuse."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from gitmemory.agent.runs.write_log import log_write
from gitmemory.core.base.errors import FileError, GitMemoryError, Refused, UsageError
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.check import changes
from gitmemory.core.check.edit_guard import Edit, put_text, require_only, to_edit
from gitmemory.core.formats.role import Role
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.declarations import statements, without_outdated_statements
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode
from gitmemory.core.rules import judge
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import REDACTED, secrets_in


class Unbookable(UsageError):
    """A transaction's amount or currency is in doubt."""


@dataclass(frozen=True)
class Written:
    """What a writer put in a file. `findings` holds its warnings."""

    path: str
    line: int
    text: str
    findings: list[Finding]
    commit: str | None = None
    notes: list[str] = field(default_factory=list)  # of what it replaced


def write(store: Store, role: Role, edit: Callable[[Document], Edit], offered: str, path: str = "") -> Written:
    """Edit the role's first file, or `path`. A refusal writes nothing, and carries `offered`."""
    path = path or store.path_of(role)
    with write_lock(store.repository), kept_if_refused(store, path, offered):
        before = to_edit(store, path, role)
        planned = edit(before)
        after = planned.document
        if statements(after.text):  # most writes need not read the last commit
            after = without_outdated_statements(after, before, store.read(path, role, store.head), store.now)
        return save(store, role, before, planned._replace(document=after), offered, path)


@contextmanager
def kept_if_refused(store: Store, path: str, offered: str) -> Iterator[None]:
    """An unattended agent may never try again, so a run keeps the words. A mistyped name or number is not worth it."""
    try:
        yield
    except GitMemoryError as error:
        if offered.strip() and (not isinstance(error, UsageError) or isinstance(error, Unbookable)):
            with suppress(GitMemoryError):  # a full disk refuses this too, and the first error says so
                log_write(store, path, words=redact(offered), refusal=str(error))
        raise


def save(
    store: Store,
    role: Role,
    before: Document,
    edit: Edit,
    offered: str,
    path: str = "",
    first: Callable[[], None] = lambda: None,
) -> Written:
    """The second half of `write`, for a caller that holds the lock. `first` is done once nothing can refuse it."""
    path, after = path or store.path_of(role), edit.document
    try:
        data = after.text.encode()
    except UnicodeEncodeError:
        raise UsageError("the text is not valid UTF-8") from None
    decode(data, path)
    require_no_mask_over_secret(path, before, after, offered)
    findings = findings_for(store, role, before, after, path)
    if errors_in(findings):
        raise Refused(findings, offered)
    to_edit(store, path, role)
    require_only(path, before, edit)
    first()
    if after != before:
        put_and_log(store, path, before, after)
    known = {entry.text for entry in before.entries}
    changed = next(
        (at for at, pair in enumerate(zip(before.lines, after.lines, strict=False), 1) if pair[0] != pair[1]),
        len(before.lines),
    )
    entries = [entry for entry in after.entries if entry.end_line >= changed] or after.entries[-1:]
    entry = next((entry for entry in entries if entry.text not in known), entries[0] if entries else None)
    return Written(path, entry.line if entry else 1, entry.labelled_text if entry else "", findings)


def require_no_mask_over_secret(path: str, before: Document, after: Document, offered: str) -> None:
    """Raise if offered text that has a mask would take a secret's place. Its writer may only have seen the mask."""
    if REDACTED not in offered or not gains_mask(before, after):
        return
    for secret in secrets_in(before.text):
        value = before.text[secret.start : secret.end]
        if after.text.count(value) < before.text.count(value):
            line = before.text.count("\n", 0, secret.start) + 1
            raise UsageError(
                f"nothing was written: {REDACTED} only hides a value on line {line} of {path}, and would overwrite it. "
                "Leave that line as it is and change the others, or drop the value with words that have no mask"
            )


def gains_mask(before: Document, after: Document) -> bool:
    """Return whether a new line has a mask."""
    added = Counter(after.lines) - Counter(before.lines)
    return any(REDACTED in line for line in added)


def findings_for(store: Store, role: Role, before: Document, after: Document, path: str = "") -> list[Finding]:
    """A writer answers for its own edit, not for what else is uncommitted."""
    return judge(changes.of_draft(store, path or store.path_of(role), role, before, after))


def required(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"{what} is empty")
    return text


def put_and_log(store: Store, path: str, before: Document, after: Document) -> None:
    put_text(store, path, after)
    with suppress(FileError):  # the write itself is done
        log_write(store, path, before=before.text, after=after.text)
