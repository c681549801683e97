"""The rule on the causes that entries declare: each id in a `(because: ...)` mark must name an entry."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.causes import find_causes, may_have_causes


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before="",
        failing="- 2026-03-02 Decision: sell only downloads (because: shipping)\n",
        passing="- 2026-03-02 Decision: sell only downloads, because shipping is slow\n",
    ),
    Trait.APPLIES_TO_ALL_LAYOUTS | Trait.QUOTES_ITS_LINE,
)
def unknown_cause(change: Change) -> Iterator[Finding]:
    """A new `(because: ID)` mark has an id that names nothing.

    `gitmemory why` and `gitmemory retract` cannot follow such a link. A cause may be any memory entry, task, ledger
    row, directive or note entry, even one that has been removed or that the same commit adds. A single word of eight
    letters looks like an id, so give a reason in several words, or outside brackets. The rule is silent in a shallow
    clone, which lacks the history that ids come from, and in a hook that would have to read a long history first.
    """
    if not change.history or change.history.is_shallow:
        return

    for file in change.files_with_role(MEMORY, TODO, LEDGER, DIRECTIVES, NOTES):
        entry_by_id = _find_new_causes(change, file)
        if not entry_by_id:
            continue
        unknown_ids = change.history.find_unknown_ids(entry_by_id)
        if change.history.is_partial:
            return  # the id may be older than what was read, and a warning is not worth making a commit wait
        for cause, entry in entry_by_id.items():
            if cause in unknown_ids and not file.is_restored(entry):
                yield file.finding(entry, f'"{cause}" is not the id of any entry', _advise(cause), point_at=cause)


def has_word_for_cause(change: Change, entry: Entry) -> bool:
    """Return whether an entry's mark is really prose, as in "(because: shipping)": only letters, which name nothing.

    Earlier releases read every mark as prose, and the commits that they allowed must stay allowed.
    """
    causes = entry.marks.causes
    if len(causes) != 1 or not causes[0].isalpha():
        return False
    if not change.history:
        return True
    is_unknown = bool(change.history.find_unknown_ids(causes))
    # If a partial history makes this an error, the check runs again with the whole history.
    return is_unknown and not change.history.is_partial


def _find_new_causes(change: Change, file: FileChange) -> dict[str, Entry]:
    """Return the first entry that newly cites each id. A mark that is only kept or moved is not new."""
    if not may_have_causes(file.new_document.text):
        return {}
    citing_entries = [entry for entry in file.changed_entries if entry.marks.causes]
    if not citing_entries:
        return {}

    moved = set(find_causes("\n".join(change.removed_lines)))
    entry_by_id: dict[str, Entry] = {}
    for entry in citing_entries:
        kept = {cause for old in file.earlier_versions(entry) for cause in old.marks.causes}
        for cause in entry.marks.causes:
            if cause not in moved and cause not in kept:
                entry_by_id.setdefault(cause, entry)
    return entry_by_id


def _advise(cause: str) -> str:
    advice = "cite the id that `gitmemory blame` or `gitmemory search` prints for the cause."
    if cause.isalpha():
        advice += f' If you meant the word, drop the colon: "(because of {cause})". Eight letters read as an id.'
    return advice
