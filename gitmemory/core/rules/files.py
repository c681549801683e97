"""Rules on whole files: that they exist, fit their caps, and are reached from their index."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.config import Cap
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.declarations import without_declarations
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import counted

NEAR_CAP = 0.8  # of a cap; the rest is a few runs of room in which to compact with care
_ENTRY = "- 2026-03-02 The shop is live\n"


def usage(document: Document, cap: Cap) -> list[tuple[str, int, int]]:
    """For each capped unit: its name, how much is used, and how much may be. Our own comment is not counted."""
    document = without_declarations(document)
    measures = (("lines", len(document.lines), cap.lines), ("bytes", document.size, cap.bytes))
    return [(unit, used, limit) for unit, used, limit in measures if limit]


@rule(
    "error",
    Sample("MEMORY.md", _ENTRY, None, _ENTRY),
    Trait.ENFORCED_ON_BACKSTOP | Trait.TOLD_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def missing_file(change: Change) -> Iterator[Finding]:
    """A memory file is deleted, renamed or swapped for a link.

    The next run would wake without it. To move one, change its path setting in the same commit, with a
    Charter-Change trailer. For a file that no setting names, the trailer alone will do. Notes may be deleted.
    """
    for file in change.files:
        is_deleted = file.after is None and file.owed(lambda _: ["there"])
        is_let_go = not file.strictness.is_named and (change.is_disclosed or file.role.is_owners)  # see charter-change
        is_let_go = is_let_go or (
            file.strictness.is_quiet and not change.author.is_agent and not _is_a_loss(change, file)
        )
        if file.role not in (NO_ROLE, NOTES) and (file.became_link or is_deleted) and not is_let_go:
            what = "was replaced by a symbolic link" if file.became_link else "was deleted or renamed"
            mend = f"bring it back with `{file.undo()}`."
            if not file.strictness.is_named:
                mend = f'if it is meant, commit with --trailer "{CHARTER_TRAILER}: why"; else {mend}'
            is_early = change.is_disclosed is None and not file.strictness.is_named
            yield file.finding(1, f"{file.path} {what}", mend, excerpt="", is_mild=is_early)


@rule("error", Sample("MEMORY.md", _ENTRY * 199, _ENTRY * 201, _ENTRY * 200))
def size_cap(change: Change) -> Iterator[Finding]:
    """A file grows past its cap in lines or in bytes.

    Every run reads all of it, and loaders cut off what does not fit. Comments and blank lines count, but for
    the one that `forget` and our other writers leave. A file that is already over may shrink, and a merge that
    overflows is only warned.
    """
    for file, unit, used, limit in _growth(change):
        if used > limit:
            mend = f"cut {counted(used - limit, unit.removesuffix('s'))}"
            if file.role.is_pruned:
                compact = "run `gitmemory compact`, which loses nothing, or " * file.strictness.is_primary
                mend = f"{compact}{mend} from the oldest entries; the history keeps what was committed."
            else:
                mend += ", moving the oldest part verbatim to an archive file, with a Charter-Change trailer."
            message = f"{file.path} has {used:,} {unit}, over its cap of {limit:,}"
            line = limit + 1 if unit == "lines" else 1
            yield file.finding(line, message, mend, excerpt="", is_mild=file.is_merge)


@rule("warning", Sample("MEMORY.md", _ENTRY * 159, _ENTRY * 161, _ENTRY * 160))
def near_cap(change: Change) -> Iterator[Finding]:
    """A file grows past 80% of a cap.

    There is still room to compact with care, before a refusal forces it.
    """
    for file, unit, used, limit in _growth(change):
        if NEAR_CAP * limit < used <= limit:
            message = f"{file.path} has {used:,} of {limit:,} {unit}; {limit - used:,} left"
            mend = "run `gitmemory compact` soon." if file.strictness.is_primary else "cut its oldest entries soon."
            yield file.finding(1, message, mend, excerpt="")


_FACT = "The owner likes short answers\n§\n"


@rule("warning", Sample("memories/USER.md", _FACT * 30, _FACT * 36, _FACT * 31), Trait.APPLIES_TO_ALL_LAYOUTS)
def loader_limit(change: Change) -> Iterator[Finding]:
    """A file grows past 80% of the size at which the tool that loads it cuts it off, or refuses it.

    That is told once, and once more as it passes that size. Most tools say nothing when they do, and the agent wakes
    without a part of its memory. The sizes are each tool's defaults, in that tool's own unit. If you have raised yours,
    turn this rule off.
    """
    for file in change.files:
        for limit, elsewhere in file.strictness.limits:
            used = limit.used_by(file.now.text) + elsewhere
            was = max((limit.used_by(before.text) + elsewhere for before in file.befores), default=0)
            if any(was <= mark < used for mark in (NEAR_CAP * limit.amount, limit.amount)):
                mend = "move the detail into another file, and leave a line that points to it."
                yield file.finding(1, limit.told(file.path, used), mend, excerpt="")


def _is_a_loss(change: Change, file: FileChange) -> bool:
    """Whether a memory file went, and no file of the same change has most of its lines."""
    if file.role.is_owners or not file.role.may_be_many:
        return False
    lines = {line for before in file.befores for line in before.lines if line.strip()}
    texts = [*change.elsewhere(file.path), *(each.now.text for each in change.files)]
    return 2 * len(lines & {line for text in texts for line in text.splitlines()}) < len(lines)


def _growth(change: Change) -> Iterator[tuple[FileChange, str, int, int]]:
    for file in change.files:
        if file.after and file.strictness.is_capped and (cap := change.config.caps.get(file.role.name)):
            earlier = [usage(before, cap) for before in file.befores]
            for at, (unit, used, limit) in enumerate(usage(file.after, cap)):
                if all(used > each[at][1] for each in earlier):
                    yield file, unit, used, limit


_INDEX = "- [Packing](packing.md)\n- [Tone](tone.md)\n"


@rule(
    "warning",
    Sample("MEMORY.md", _INDEX, _INDEX.partition("\n")[2], f"{_INDEX}- Ink is dear\n", "the two topic files are there"),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def broken_index(change: Change) -> Iterator[Finding]:
    """A topic file is not reached from its index, or the index links to one that is not there.

    Claude Code loads only the index of its auto memory, so no session reads a topic that is missing from it. A topic is
    reached if the index names it, or a topic that the index names does. Dated notes need no link.
    """
    yield from change.index_faults()
