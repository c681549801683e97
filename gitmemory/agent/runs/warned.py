"""Give the warning that a file is near its cap once in a run, and not again with every write and commit."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from gitmemory.agent.runs.state import LocalState
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.rules.files import near_cap
from gitmemory.core.store.store import Store


def without_repeated_warnings(store: Store, findings: Sequence[Finding], session: str = "") -> list[Finding]:
    """Return the findings to show, and remember that they were shown. An error is always among them.

    `session` is the id of a client's session, which stands in for a run. Outside both, nothing is left out.
    """
    run = store.author.run or session
    warnings = [finding for finding in findings if finding.rule == near_cap.name and finding.level != "error"]
    if not run or not warnings:
        return list(findings)

    file = LocalState(store.repository).folder / "warned"
    shown = []
    with suppress(OSError):
        lines = file.read_text("utf-8", "replace").splitlines()
        shown = [line for line in lines if line.startswith(f"{run} ")]  # earlier runs are forgotten

    repeated = [warning for warning in warnings if f"{run} {warning.path}" in shown]
    if len(repeated) < len(warnings):
        shown += [f"{run} {warning.path}" for warning in warnings]
        with suppress(FileError):  # at worst the warning is shown again
            write_atomically(file, "\n".join(shown).encode(errors="replace"))
    return [finding for finding in findings if finding not in repeated]
