"""Taking a belief out as false, with one line in the graveyard to keep it out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitmemory.base.errors import UsageError
from gitmemory.base.names import is_evidence
from gitmemory.beliefs.keyed import keep_if_uncommitted
from gitmemory.beliefs.lookup import find
from gitmemory.beliefs.placement import insert
from gitmemory.check.edit_guard import Edit
from gitmemory.check.writer import Written, kept_if_refused, save, to_edit
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.todo import TODO
from gitmemory.git.disk import write_lock
from gitmemory.history.database import Version
from gitmemory.history.lineage import Lineage
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.marks import marks_of
from gitmemory.markdown.splice import as_text, removing, spliced
from gitmemory.matching.reading import read
from gitmemory.matching.retraction import restates, retraction_line
from gitmemory.store.store import Store
from gitmemory.text.secrets.quick import redact
from gitmemory.text.sources.sourcing import is_meaningful


@dataclass(frozen=True)
class Related:
    """A live entry that may be false too. `why` says how it hangs on the retracted one."""

    id: str
    path: str
    line: int
    text: str
    why: str


@dataclass(frozen=True)
class Retraction(Written):
    """The graveyard's new line. `id` is the retracted belief's."""

    id: str = ""
    related: list[Related] = field(default_factory=list)


def retract(store: Store, name: str, reason: str) -> Retraction:
    """A belief that has already left the file can be retracted too, so that it does not come back."""
    why = re.sub(r"(?i)^because\b ?", "", as_text(reason))
    if not is_meaningful(why):
        raise UsageError("say why it is false: only the reason tells a later run whether it still is")
    with write_lock(store.repository), kept_if_refused(store, MEMORY, reason):
        version, entry, _ = find(store, name, "is retracted")
        _require_retractable(version)
        path = version.file
        line = retraction_line(str(store.today), redact(version.text), why, version.belief, store.policy.entry_chars)
        before = to_edit(store, path, MEMORY)
        without = spliced(before, removing(before, entry)) if entry else before
        after = insert(without, line, "killed", store.today, whole=before, is_apart=store.layout.divides(path))
        written = save(store, MEMORY, before, Edit(after, [entry] if entry else [], int(not entry)), reason, path)
        notes = keep_if_uncommitted(store, path, before.source(entry)) if entry else []
    later = store.reopened()
    related = later.source().ask(lambda lineage: [*_related(later, lineage, version, line)])
    at = next(entry.line for entry in after.entries if entry.marks.retracted_id == version.belief)
    return Retraction(path, at, redact(line), written.findings, None, notes, version.belief, related)


def _require_retractable(version: Version) -> None:
    if version.event == "retracted":
        raise UsageError(f"{version.belief} is already retracted")
    if version.is_end and version.event == "merged":
        raise UsageError(f"{version.belief} was merged into {version.related}; retract or correct that one")
    if marks_of(version.text, version.headings).is_killed:
        raise UsageError(f"{version.belief} is a line of the graveyard; if it is wrong, `gitmemory forget` it")


def _related(store: Store, lineage: Lineage, retracted: Version, line: str) -> Iterator[Related]:
    documents: dict[str, Document] = store.documents(MEMORY) | store.documents(TODO)
    for path, document in documents.items():
        is_task = store.layout.role_of(path) is TODO
        for entry, version in lineage.placed(path, document):
            is_over = entry.marks.is_killed or (is_task and entry.marks.task.status == "done")
            if not is_over and (why := _tie(retracted, marks_of(line).post_mortem.idea, entry)):
                yield Related(version.belief, path, entry.line, redact(entry.text), why)


def _tie(retracted: Version, claim: str, entry: Entry) -> str:
    """How an entry hangs on the retracted belief, or ""."""
    was, now = read(retracted.text), read(entry.text)
    if restates(claim, entry.text):
        return "repeats it"
    if retracted.belief in entry.text:
        return "cites it"
    names = (reference.name for citation in was.marks.explicit_sources for reference in citation.references)
    if any(is_evidence(name) and name in entry.text for name in names):
        return "rests on the same evidence"
    for figure in was.marks.figures:
        digits = read(figure.text).figures
        is_telling = figure.is_certain or any(len(number) > 2 for number in digits)  # "$900" is, and "2" is not
        is_used = figure.text in now.claim and digits <= now.figures
        if is_used and (is_telling or was.words & now.words):
            return f'uses its figure "{figure.text}"'
    return ""
