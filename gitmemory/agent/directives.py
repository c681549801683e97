"""List, add, retire and acknowledge directives.

A directive is an instruction from the owner to the agent, kept in an append-only file. The agent acknowledges one by
writing an "ack" line under it. The owner retires one by adding a later directive that cancels it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from typing import NamedTuple

from gitmemory.agent.writer import Written, check_and_save, edit_file, log_if_refused, require_text
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED, Moment
from gitmemory.core.check.edit_guard import Edit, read_for_editing, write_document
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.directives import (
    DIRECTIVES,
    ParsedDirective,
    directive_identity,
    is_archived,
    is_newest_first,
    read_active_directives,
    read_directives,
)
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import format_commit_message, get_run_id, is_signed_by, read_commits
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import IndexSnapshot, Snapshot
from gitmemory.core.git.writing import commit_files, stage_file
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.blocks import BULLET, list_marker_of
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode, encode_keeping_bom
from gitmemory.core.markdown.splice import Splice, apply_splices, escape_entry_text, splice_to_append
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

Rewrite = Callable[[Document], Document]

# Used for a directive with no history. That happens if the file is a symbolic link, which the history does not follow.
_UNKNOWN_MOMENT = Moment(commit="", date="", author="")
_DEFAULT_HEADING_LEVEL = 2
_MAX_SUBJECT_CHARS = 60

# The indent of a line that Markdown would read as a heading, quote, fence or rule: "# Title", "> ack", "```", "---"
_MARKUP_INDENT = regex(r"^(\s*)(?=[#>]|```|~~~|[-=*_\s]+$)")
# "3" or "#3"
_DIRECTIVE_NUMBER = regex(r"#?[0-9]{1,6}")


@dataclass(frozen=True)
class Directive:
    """An instruction from the owner. `number` counts from 1, starting with the oldest directive.

    `confirmed` is false if the owner may not have written the directive: it was added during a run, or the config lists
    the owner's signing keys and the directive is not committed.
    """

    number: int
    line: int
    date: str | None
    text: str
    acks: list[str]
    confirmed: bool
    archived: bool = False
    standing: bool = False
    retired: bool = False


class TracedDirective(NamedTuple):
    """A parsed directive, with the commits that added it and last changed it."""

    parsed: ParsedDirective
    step: int  # the position in the history of the commit that added it; later commits have higher steps
    added: Moment  # the commit that added it
    last_changed: Moment  # the commit that gave it its current wording


def list_directives(store: Store) -> list[Directive]:
    """Return the archived directives and then the others, oldest first, whatever their order in the file."""
    return describe_directives(store, trace_directives(store, store.read_primary(DIRECTIVES)))


def is_in_force(directive: Directive) -> bool:
    return not (directive.archived or directive.retired)


@retry_on_cache_error
def trace_directives(store: Store, document: Document) -> list[TracedDirective]:
    """Return the document's directives with their history, oldest first.

    An undated directive is sorted after every directive that was committed before it, wherever it is in the file.
    """
    if not read_directives(document):
        return []

    path = store.layout.primary_path(DIRECTIVES) or ""
    with store.lineage_source().open_lineage() as lineage:
        ordered = _trace_all(lineage, path, document)

    for undated in sorted(_find_undated(ordered), key=lambda traced: traced.step):
        position = ordered.index(undated)
        older_positions = [index for index, traced in enumerate(ordered) if traced.step < undated.step]
        last_older = max(older_positions, default=-1)
        if last_older > position and not is_archived(document, undated.parsed.entry):
            ordered.insert(last_older, ordered.pop(position))
    return ordered


def describe_directives(store: Store, traced_directives: list[TracedDirective]) -> list[Directive]:
    """Number the directives, and work out the date and the status of each."""
    document = store.read_primary(DIRECTIVES)
    undated = set(_find_undated(traced_directives))
    unconfirmed_commits = _find_unconfirmed_commits(store, {traced.last_changed.commit for traced in traced_directives})
    retired_indexes = _find_retired_indexes(traced_directives, unconfirmed_commits)
    written_days = dates.resolve_days([traced.parsed.marks.written_date() for traced in traced_directives])

    result = []
    for index, (traced, written_day) in enumerate(zip(traced_directives, written_days, strict=True)):
        day = traced.added.date[:10] if traced in undated else str(written_day or "")
        directive = Directive(
            number=index + 1,
            line=traced.parsed.entry.line,
            date=day or None,
            text=traced.parsed.words,
            acks=list(traced.parsed.acks),
            confirmed=traced.last_changed.commit not in unconfirmed_commits,
            archived=is_archived(document, traced.parsed.entry),
            standing=directive_phrases.is_standing(traced.parsed.words),
            retired=index in retired_indexes,
        )
        result.append(directive)
    return result


def _find_retired_indexes(traced_directives: list[TracedDirective], unconfirmed_commits: set[str]) -> set[int]:
    """Return the indexes of the directives that a later, confirmed directive retires."""
    parsed = [traced.parsed for traced in traced_directives]
    retired: set[int] = set()
    # Start with the newest, because a retirement that was itself retired has no effect.
    for index, traced in reversed(list(enumerate(traced_directives))):
        if index in retired or traced.last_changed.commit in unconfirmed_commits:
            continue
        target = directive_phrases.find_retired_index(traced.parsed, parsed[:index])
        if target is not None:
            retired.add(target)
    return retired


def _find_undated(traced_directives: list[TracedDirective]) -> list[TracedDirective]:
    """Return the directives with no date of their own. A dated heading does not date text added under it later."""
    heading_steps = {
        traced.parsed.whole_entry: traced.step for traced in traced_directives if _starts_its_entry(traced.parsed)
    }

    def is_undated(traced: TracedDirective) -> bool:
        if not traced.parsed.marks.written_date():
            return True
        is_newer_than_heading = traced.step > heading_steps[traced.parsed.whole_entry]
        return is_newer_than_heading and not dates.find_leading_date(traced.parsed.words)

    return [traced for traced in traced_directives if is_undated(traced)]


def _starts_its_entry(directive: ParsedDirective) -> bool:
    """Return False for a directive that was typed at the end of an earlier one, without a heading of its own."""
    return directive.entry.line == directive.whole_entry.line


def _trace_all(lineage: Lineage, path: str, document: Document) -> list[TracedDirective]:
    """Look up the commits that added and last changed each directive in the document."""
    versions = dict(lineage.entries_with_versions(path, document))
    parsed = read_directives(document)
    directives_per_entry = Counter(directive.whole_entry for directive in parsed)

    def trace(directive: ParsedDirective) -> TracedDirective:
        version = versions.get(directive.whole_entry)
        if not version:
            return TracedDirective(directive, step=0, added=_UNKNOWN_MOMENT, last_changed=_UNKNOWN_MOMENT)

        added_step = version.first_seen_step
        changed_step = version.step if version.event else version.since_step
        if directives_per_entry[directive.whole_entry] > 1:
            # The history follows whole entries, so look for the commit that added this part of the entry.
            changed_step = _first_version_containing(lineage, version, directive).step
            if not _starts_its_entry(directive):
                added_step = changed_step
        return TracedDirective(directive, added_step, lineage.moment(added_step), lineage.moment(changed_step))

    return [trace(directive) for directive in parsed]


def _first_version_containing(lineage: Lineage, current: Version, directive: ParsedDirective) -> Version:
    for version in lineage.versions_of(current.belief_id):
        if directive.identity in directive_identity(version.text):
            return version
    return current


def _find_unconfirmed_commits(store: Store, commit_ids: set[str]) -> set[str]:
    """Return the commits that a run made and the owner did not sign.

    The result also contains UNCOMMITTED if uncommitted directives cannot be trusted.
    """
    owner_keys = store.committed_config.owner_keys
    unconfirmed = set()
    if owner_keys or store.author.is_agent:
        unconfirmed.add(UNCOMMITTED)

    for commit in read_commits(store.repository, commit_ids - {UNCOMMITTED, _UNKNOWN_MOMENT.commit}):
        if not get_run_id(commit):
            continue
        is_signed = owner_keys and is_signed_by(store.repository, commit.id, owner_keys)
        if not is_signed:
            unconfirmed.add(commit.id)
    return unconfirmed


def add(
    store: Store, text: str, author: str, should_commit: bool, other_edits: Mapping[Role, Rewrite] | None = None
) -> Written:
    """Add a directive, and apply `other_edits` to the files of other roles.

    The commit contains only these changes, whatever else is staged or edited on disk.
    """
    require_text(text, "the directive")
    other_edits = other_edits or {}
    title = f"{store.now.astimezone(UTC):%Y-%m-%d %H:%M} UTC — {escape_entry_text(author) or 'owner'}"

    def insert(document: Document) -> Document:
        return _insert_directive(document, title, text)

    with write_lock(store.repository), log_if_refused(store, store.require_path(DIRECTIVES), text):
        before = store.read_primary(DIRECTIVES)
        written = check_and_save(store, DIRECTIVES, before, Edit(insert(before)), text)
        for role, rewrite in other_edits.items():
            path = store.require_path(role)
            write_document(store, path, rewrite(read_for_editing(store, path, role)))

        if not should_commit:
            return written
        subject = f"Directive: {shorten(text, _MAX_SUBJECT_CHARS)}"
        commit = _commit_rewrites(store, {DIRECTIVES: insert, **other_edits}, subject)
        return replace(written, commit=commit)


def retire(store: Store, name: str, reason: str, author: str) -> Written:
    """Add and commit a directive that cancels an earlier one. `name` is its number or a part of its text."""
    if store.author.is_agent:
        raise UsageError(
            "only the owner can retire a directive, and only from outside a run. "
            "Ask the owner with `gitmemory ask TEXT`"
        )

    traced_directives = trace_directives(store, store.read_primary(DIRECTIVES))
    directive = _find_directive(describe_directives(store, traced_directives), name)
    if not is_in_force(directive):
        raise UsageError(f"directive {directive.number} is not in force; `gitmemory directive` lists them by number")

    parsed = traced_directives[directive.number - 1].parsed
    text = directive_phrases.format_retirement(directive.number, parsed, reason)
    return add(store, text, author, should_commit=True)


def ack(store: Store, note: str, name: str | None) -> Written:
    """Write an "ack" line under a directive. The default is the newest directive in force that has no ack yet."""

    def insert_ack(document: Document) -> Edit:
        traced_directives = trace_directives(store, document)
        directive = _find_directive(describe_directives(store, traced_directives), name)
        parsed = traced_directives[directive.number - 1].parsed

        indent = "  " if parsed.entry.shape == "item" else ""
        lines = [f"{indent}> ack: {store.today} {escape_entry_text(note)}".rstrip()]
        if _is_followed_by_prose(document, parsed.entry):
            lines.append("")  # otherwise Markdown would read that prose as a part of the ack
        splice = Splice(parsed.entry.end_line + 1, height=0, lines=lines)
        return Edit(apply_splices(document, splice), [parsed.whole_entry], added_count=0)

    return edit_file(store, DIRECTIVES, insert_ack, note)


def _is_followed_by_prose(document: Document, entry: Entry) -> bool:
    if entry.end_line >= len(document.lines):
        return False
    next_line = document.lines[entry.end_line]
    return bool(next_line.strip()) and not next_line.startswith("#") and not BULLET.match(next_line)


def _commit_rewrites(store: Store, rewrites: Mapping[Role, Rewrite], subject: str) -> str:
    """Commit the rewrites on top of HEAD, apply them to the index too, and return the new commit."""

    def rewrite_files(snapshot: Snapshot) -> dict[str, bytes]:
        files = {}
        for role, rewrite in rewrites.items():
            path = store.require_path(role)
            data = snapshot.read(path) or b""
            before = role.read(decode(data, path))
            after = rewrite(before)
            if after != before:
                files[path] = encode_keeping_bom(data, after.text)
        return files

    message = format_commit_message(subject, store.author.trailers)
    while True:  # retry if someone else commits at the same time
        head = store.snapshot_at(store.repository.head())
        staged_files = rewrite_files(IndexSnapshot(store.objects, head.commit))
        commit = commit_files(store.objects, head.commit, rewrite_files(head), message)
        if commit:
            for path, data in staged_files.items():
                stage_file(store.repository, path, data)
            return commit


def _find_directive(candidates: Sequence[Directive], name: str | None) -> Directive:
    """Find a directive by its number or a part of its text. With no name, find the newest that needs an ack."""
    if name is None:
        unacknowledged = [directive for directive in candidates if not directive.acks and is_in_force(directive)]
        matches = unacknowledged[-1:]
    elif _DIRECTIVE_NUMBER.fullmatch(name):
        matches = [directive for directive in candidates if directive.number == int(name.lstrip("#"))]
    else:
        matches = [directive for directive in candidates if name.casefold() in directive.text.casefold()]
    if len(matches) == 1:
        return matches[0]

    if name is None:
        problem = "no directive is waiting for an acknowledgement"
    elif matches:
        problem = f'"{name}" matches {len(matches)} directives'
    else:
        problem = f'"{name}" matches no directive'
    raise UsageError(f"{problem}; `gitmemory directive` lists them by number")


def _insert_directive(document: Document, title: str, text: str) -> Document:
    """Return the document with a new directive, placed and formatted like the newest existing one."""
    goes_on_top = is_newest_first(document)
    neighbour = _find_newest_entry(document)
    if neighbour and neighbour.shape == "item":
        bullet = list_marker_of(document.lines[neighbour.line - 1])
        line_number = neighbour.line if goes_on_top else neighbour.end_line + 1
        return apply_splices(
            document, Splice(line_number, height=0, lines=[f"{bullet}{title}: {escape_entry_text(text)}"])
        )

    body = _escape_markup(text)
    block = [f"{'#' * _heading_level(document, neighbour)} {title}", *body]
    if neighbour and neighbour.shape == "directive":
        if goes_on_top:
            return apply_splices(document, Splice(neighbour.line, height=0, lines=[*block, ""]))
        if neighbour != document.entries[-1]:  # an archive section follows
            return apply_splices(document, Splice(neighbour.end_line + 1, height=0, lines=["", *block]))

    result = apply_splices(document, splice_to_append(document, block))
    if is_archived(result, result.entries[-1]):  # the file ends with an archive section, so start another section
        return apply_splices(document, splice_to_append(document, ["# In force", f"## {title}", *body]))
    return result


def _find_newest_entry(document: Document) -> Entry | None:
    """Return the entry of the newest directive that is not archived, going by its position in the file."""
    entries = [directive.whole_entry for directive in read_active_directives(document)]
    if is_newest_first(document):
        return next(entry for entry in entries if entry.marks.written_date())
    return entries[-1] if entries else None


def _heading_level(document: Document, entry: Entry | None) -> int:
    for heading in document.outline.headings:
        if entry and heading.line == entry.line:
            return heading.level
    return _DEFAULT_HEADING_LEVEL


def _escape_markup(text: str) -> list[str]:
    """Return the text's lines, escaped so that none can be mistaken for a heading, an ack or a comment."""
    lines = text.strip().replace("<!--", "&lt;!--").splitlines()
    return [_MARKUP_INDENT.sub(r"\1\\", line) if line.strip() else "" for line in lines]
