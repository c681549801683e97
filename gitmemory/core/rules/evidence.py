"""Rules on what an entry rests on: that it is there, holds the figures, and stays as it was stored."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_evidence
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.rules.support import Break, assess, name_for
from gitmemory.core.text.sources.references import ReferenceKind
from gitmemory.core.text.words import shorten

_SEEN = "sales: 6\n"


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        "",
        "- 2026-03-02 Sales: 6 (source: reports/march.csv)\n",
        "- 2026-03-02 Sales: 6 (source: shop dashboard)\n",
    ),
)
def broken_source(change: Change) -> Iterator[Finding]:
    """A `source:` or `check:` names a file, directive, ledger row, run or check of this repository that does not
    exist, or does not hold the entry's figure.

    Such a source only looks like one. A path in passing prose is left alone, and so is one that is absolute,
    ignored by git, or said to be elsewhere. `verify` reports a source that breaks later.
    """
    for file in change.of(MEMORY, LEDGER):
        for entry in file.placed:
            if not entry.marks.explicit_sources or not (breaks := assess(entry, file.path, change.cited).breaks):
                continue
            old = {broken for was in file.ancestors(entry) for broken in assess(was, file.path, change.cited).breaks}
            if (fresh := [broken for broken in breaks if broken not in old]) and not file.is_restored(entry):
                first, message = fresh[0], "; ".join(dict.fromkeys(broken.message for broken in fresh))
                yield file.finding(entry, message, mend_for(first), first.figure or first.reference.name)
    for file in change.files:
        if is_evidence(change.config.root.inner(file.path)) and file.after is None:
            yield from _still_cited(change, file)


@rule(
    "error",
    Sample(name_for(_SEEN.encode()), _SEEN, "sales: 60\n", _SEEN),
    Trait.ENFORCED_ON_BACKSTOP | Trait.TOLD_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def edited_evidence(change: Change) -> Iterator[Finding]:
    """A file under evidence/ does not have the hash that it is named by.

    Evidence is what the agent saw. It is stored once, by `add --evidence`, and may later be deleted but not changed.
    """
    for file in change.files:
        name = change.config.root.inner(file.path)
        if is_evidence(name) and file.after is not None and name_for(file.after.text.encode()) != name:
            is_old = any(name_for(before.text.encode()) == file.path for before in file.befores)
            undo = f"put it back with `{file.undo()}`" if is_old else "delete it"
            mend = f"{undo}, and store what you saw with `gitmemory add TEXT --evidence FILE`."
            message = "stored evidence was edited" if is_old else "this is not what was stored under this name"
            yield file.finding(1, message, mend, excerpt="")


def mend_for(broken: Break) -> str:
    if broken.figure and is_evidence(broken.reference.name):
        return (
            "write the figure as the evidence has it. If you worked it out, give evidence that shows the result, "
            "or mark it (estimate)."
        )
    if broken.figure:
        return "write the figure as it stands there. If you worked it out, write (source: worked out from …)."
    if broken.reference.kind is ReferenceKind.CHECK:
        return "cite a check that the owner has set up, or say what you looked at with (source: …)."
    return (
        "name where you really read it, and commit that file if it is here. `gitmemory add TEXT --evidence FILE` "
        "keeps a copy of what you saw. If you did not check it, write (estimate)."
    )


def _still_cited(change: Change, file: FileChange) -> Iterator[Finding]:
    texts = (entry.labelled_text for document in change.memory().values() for entry in document.entries)
    if citing := next((text for text in texts if file.path in text), None):
        message = f'this evidence is deleted, though an entry cites it: "{shorten(citing)}"'
        yield file.finding(1, message, f"bring it back with `{file.undo()}`.", excerpt="")
