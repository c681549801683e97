"""Rules on whole files: they must not disappear, must not outgrow their size limits, and must be in their index.

A *cap* is the size limit that the config sets for a file, in lines, in bytes or in both.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitmemory.core.base.config import Cap
from gitmemory.core.base.layouts import SizeLimit
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.declarations import without_declarations
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import format_count

NEAR_CAP_SHARE = (
    0.8  # the share of a cap at which to warn; the rest gives the agent a few runs in which to compact with care
)

_MOVE_DETAIL = "move the detail into another file, and leave a line that points to it."

_SAMPLE_ENTRY = "- 2026-03-02 The shop is live\n"
_SAMPLE_FACT = "The owner likes short answers\n§\n"
_SAMPLE_INDEX = "- [Packing](packing.md)\n- [Tone](tone.md)\n"


class CapUsage(NamedTuple):
    unit: str  # "lines" or "bytes"
    used: int
    limit: int


def measure_cap_usage(document: Document, cap: Cap) -> list[CapUsage]:
    """Return a file's size in each unit that has a cap. gitmemory's own bookkeeping comment is not counted."""
    document = without_declarations(document)
    sizes = []
    if cap.lines:
        sizes.append(CapUsage("lines", len(document.lines), cap.lines))
    if cap.bytes:
        sizes.append(CapUsage("bytes", document.size, cap.bytes))
    return sizes


@rule(
    "error",
    Sample("MEMORY.md", before=_SAMPLE_ENTRY, failing=None, passing=_SAMPLE_ENTRY),
    Trait.ENFORCED_ON_BACKSTOP | Trait.REPORTED_WHILE_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def missing_file(change: Change) -> Iterator[Finding]:
    """A memory file is deleted, renamed or replaced by a symbolic link.

    The agent would start its next run without that file. To move a file, change its path in the config in the same
    commit, and add a "Charter-Change: reason" trailer. If the config does not name the file, the trailer is enough.
    Notes may be deleted freely.
    """
    for file in change.files:
        if file.role in (NO_ROLE, NOTES):
            continue
        if not (file.became_link or _is_deleted(file)) or _may_be_deleted(change, file):
            continue

        if file.became_link:
            message = f"{file.path} was replaced by a symbolic link"
        else:
            message = f"{file.path} was deleted or renamed"

        fix = f"bring it back with `{file.undo_command()}`."
        is_trailer_enough = not file.strictness.is_named_in_config
        if is_trailer_enough:
            fix = f'if you meant this, commit with --trailer "{CHARTER_TRAILER}: why"; otherwise {fix}'
        has_no_message_yet = change.has_charter_trailer is None
        yield file.finding(1, message, fix, excerpt="", is_minor=is_trailer_enough and has_no_message_yet)


def _is_deleted(file: FileChange) -> bool:
    """Return whether this change deletes the file. A merge that only takes over a branch's deletion does not."""
    return file.after is None and bool(file.count_required(lambda _document: ["the file itself"]))


def _may_be_deleted(change: Change, file: FileChange) -> bool:
    # A charter file that the config does not name is left to charter-change, which asks for the trailer.
    if not file.strictness.is_named_in_config and (change.has_charter_trailer or file.role.belongs_to_owner):
        return True
    return file.strictness.is_exempt_from_style and not change.author.is_agent and not _is_content_lost(change, file)


def _is_content_lost(change: Change, file: FileChange) -> bool:
    """Return whether most lines of a deleted memory file are in none of the other files of the change."""
    if file.role.belongs_to_owner or not file.role.allows_several_files:
        return False

    old_lines = set()
    for document in file.old_documents:
        old_lines |= {line for line in document.lines if line.strip()}

    new_texts = change.other_markdown_texts(file.path) + [
        changed_file.new_document.text for changed_file in change.files
    ]
    new_lines = {line for text in new_texts for line in text.splitlines()}
    return len(old_lines & new_lines) < len(old_lines) / 2


@rule(
    "error", Sample("MEMORY.md", before=_SAMPLE_ENTRY * 199, failing=_SAMPLE_ENTRY * 201, passing=_SAMPLE_ENTRY * 200)
)
def size_cap(change: Change) -> Iterator[Finding]:
    """A file grows past its cap, which is its size limit in lines or in bytes.

    The agent reads the whole file in every run, and the tools that load it cut off what does not fit. Comments and
    blank lines count, except for the comment that gitmemory's own commands, such as `forget`, leave in the file. A file
    that is already over its cap may be edited as long as it does not grow. A merge that goes over is only a warning.
    """
    for file, size in _find_grown_files(change):
        if size.used <= size.limit:
            continue
        message = f"{file.path} has {size.used:,} {size.unit}, over its cap of {size.limit:,}"
        line = size.limit + 1 if size.unit == "lines" else 1
        yield file.finding(line, message, _advise_on_shrinking(file, size), excerpt="", is_minor=file.is_merge)


def _advise_on_shrinking(file: FileChange, size: CapUsage) -> str:
    excess = format_count(size.used - size.limit, size.unit.removesuffix("s"))
    if not file.role.is_pruned:
        return f"cut {excess}, moving the oldest part verbatim to an archive file, with a Charter-Change trailer."

    cut_by_hand = f"cut {excess} from the oldest entries; git's history keeps what was committed."
    if file.strictness.is_primary:
        return f"run `gitmemory compact`, after which the dropped entries stay searchable, or {cut_by_hand}"
    return cut_by_hand


@rule(
    "warning", Sample("MEMORY.md", before=_SAMPLE_ENTRY * 159, failing=_SAMPLE_ENTRY * 161, passing=_SAMPLE_ENTRY * 160)
)
def near_cap(change: Change) -> Iterator[Finding]:
    """A file grows past 80% of its cap, which is its size limit in lines or in bytes.

    This leaves time to shorten the file with care, before size-cap starts to refuse commits. In an agent's run, only
    the first write or commit prints it. `gitmemory check` always does.
    """
    for file, size in _find_grown_files(change):
        if NEAR_CAP_SHARE * size.limit < size.used <= size.limit:
            message = f"{file.path} has {size.used:,} of {size.limit:,} {size.unit}; {size.limit - size.used:,} left"
            fix = "run `gitmemory compact` soon." if file.strictness.is_primary else "cut its oldest entries soon."
            yield file.finding(1, message, fix, excerpt="")


def _find_grown_files(change: Change) -> Iterator[tuple[FileChange, CapUsage]]:
    """Yield each capped file with its new size, once for each unit in which it is larger than in every parent."""
    for file in change.files:
        cap = change.config.caps.get(file.role.name)
        if not cap or not file.after or not file.strictness.is_capped:
            continue

        old_sizes: list[CapUsage] = []
        for document in file.old_documents:
            old_sizes += measure_cap_usage(document, cap)

        for size in measure_cap_usage(file.after, cap):
            if all(size.used > old_size.used for old_size in old_sizes if old_size.unit == size.unit):
                yield file, size


@rule(
    "warning",
    Sample("memories/USER.md", before=_SAMPLE_FACT * 30, failing=_SAMPLE_FACT * 36, passing=_SAMPLE_FACT * 31),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def loader_limit(change: Change) -> Iterator[Finding]:
    """A file grows past 80% of the size at which the tool that loads it cuts it short or refuses it.

    Most tools do that silently, and the agent then starts without a part of its memory. The rule warns once at 80%, and
    once more when the file passes the limit. It uses each tool's default limit, in that tool's own unit. If you have
    raised the limit, turn this rule off.
    """
    files_by_shared_limit: dict[tuple[SizeLimit, int], list[FileChange]] = defaultdict(list)
    for file in change.files:
        for limit, used_by_other_files in file.strictness.limits:
            new_size = limit.measure(file.new_document.text) + used_by_other_files
            old_sizes = [limit.measure(document.text) + used_by_other_files for document in file.old_documents]
            old_size = max(old_sizes, default=0)

            thresholds = (NEAR_CAP_SHARE * limit.amount, limit.amount)
            if not any(old_size <= threshold < new_size for threshold in thresholds):
                continue
            if limit.is_total:
                files_by_shared_limit[limit, new_size].append(file)
            else:
                yield file.finding(1, limit.describe_usage(file.path, new_size), _MOVE_DETAIL, excerpt="")

    for (limit, total_size), files in files_by_shared_limit.items():
        yield _report_shared_limit(limit, total_size, files)


def _report_shared_limit(limit: SizeLimit, total_size: int, files: list[FileChange]) -> Finding:
    """Return one finding for all the changed files that share a limit. It is on the largest of them."""
    sizes = {file.path: limit.measure(file.new_document.text) for file in files}
    largest = max(files, key=lambda file: sizes[file.path])
    message = limit.describe_usage(largest.path, total_size)

    size_of_unchanged_files = total_size - sum(sizes.values())
    if sizes[largest.path] > size_of_unchanged_files:  # otherwise one of those could be larger
        message += f"; the largest is {largest.path}, with {sizes[largest.path]:,}"
    return largest.finding(1, message, _MOVE_DETAIL, excerpt="")


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before=_SAMPLE_INDEX,
        failing="- [Tone](tone.md)\n",
        passing=f"{_SAMPLE_INDEX}- Ink is dear\n",
        circumstances=("both topic files exist", "both topic files exist"),
    ),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def broken_index(change: Change) -> Iterator[Finding]:
    """A topic file cannot be reached from its index, or the index links to a file that does not exist.

    Claude Code loads only the index of its auto memory, so no session will read a topic file that the index leaves out.
    A file can be reached if the index names it, or names another topic file that does. Dated notes need no link.
    """
    yield from change.index_findings()
