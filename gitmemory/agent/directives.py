"""The owner's directives: their order, who wrote each and which are in force; and `add`, `retire` and `ack`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from typing import NamedTuple

from gitmemory.agent.writer import Written, kept_if_refused, required, save, write
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED, Moment
from gitmemory.core.check.edit_guard import Edit, put_text, to_edit
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.directives import (
    DIRECTIVES,
    ParsedDirective,
    identity_of,
    in_force,
    is_archived,
    is_newest_first,
    read_directives,
)
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import commits_named, is_signed_by, run_of, with_trailers
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import Snapshot, Staged
from gitmemory.core.git.writing import commit_files, stage
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.blocks import BULLET, marker_of
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, encode_like
from gitmemory.core.markdown.splice import Splice, appending, as_text, spliced
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

_UNTRACED = Moment("", "", "")  # the history does not follow a symbolic link
Rewrite = Callable[[Document], Document]

_STRUCTURE = regex(r"^(\s*)(?=[#>]|```|~~~|[-=*_\s]+$)")


@dataclass(frozen=True)
class Directive:
    """`confirmed` is false for one that was added inside a run or, where owner keys are set, is not committed."""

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
    """A directive with its place in the history."""

    said: ParsedDirective
    step: int  # at which it first came
    first: Moment
    worded: Moment  # since when it says what it says


def directives(store: Store) -> list[Directive]:
    """Oldest first, whichever way the file runs, and the archived ones before all."""
    return described(store, in_order(store, store.document(DIRECTIVES)))


def is_in_force(directive: Directive) -> bool:
    return not (directive.archived or directive.retired)


@retry_on_cache_error
def in_order(store: Store, document: Document) -> list[TracedDirective]:
    """One with no date of its own comes after all that were committed before it, wherever it was typed."""
    said, path = read_directives(document), store.layout.primary(DIRECTIVES) or ""
    if not said:
        return []
    with store.source().open_lineage() as lineage:
        given = _traced(lineage, path, document)
    for traced in sorted(_undated(given), key=lambda each: each.step):
        older = [at for at, other in enumerate(given) if other.step < traced.step]
        if older and older[-1] > given.index(traced) and not is_archived(document, traced.said.entry):
            given.insert(older[-1], given.pop(given.index(traced)))
    return given


def described(store: Store, given: list[TracedDirective]) -> list[Directive]:
    document, undated = store.document(DIRECTIVES), set(_undated(given))
    doubted = _doubted(store, {each.worded.commit for each in given})
    said, retired = [each.said for each in given], set[int | None]()
    for at, traced in reversed(list(enumerate(given))):  # so that a retirement can itself be retired
        if at not in retired and traced.worded.commit not in doubted:
            retired.add(directive_phrases.retired_by(traced.said, said[:at]))
    days = dates.settled([each.said.marks.stamp() for each in given])
    return [
        Directive(
            at + 1,
            each.said.entry.line,
            (each.first.date[:10] if each in undated else str(day or "")) or None,
            each.said.words,
            list(each.said.acks),
            confirmed=each.worded.commit not in doubted,
            archived=is_archived(document, each.said.entry),
            standing=directive_phrases.is_standing(each.said.words),
            retired=at in retired,
        )
        for at, (each, day) in enumerate(zip(given, days, strict=True))
    ]


def _undated(given: list[TracedDirective]) -> list[TracedDirective]:
    """A heading lends no date to what was typed under it later."""
    heads = {traced.said.whole: traced.step for traced in given if traced.said.entry.line == traced.said.whole.line}
    return [
        traced
        for traced in given
        if not traced.said.marks.stamp()
        or (traced.step > heads[traced.said.whole] and not dates.leading(traced.said.words))
    ]


def _traced(lineage: Lineage, path: str, document: Document) -> list[TracedDirective]:
    versions, said = dict(lineage.placed(path, document)), read_directives(document)
    parts = Counter(directive.whole for directive in said)

    def given(each: ParsedDirective, version: Version | None) -> TracedDirective:
        if not version:
            return TracedDirective(each, 0, _UNTRACED, _UNTRACED)
        first, worded = version.first, version.step if version.event else version.since
        if parts[each.whole] > 1:
            holders = (old for old in lineage.versions_of(version.belief) if each.identity in identity_of(old.text))
            worded = next(holders, version).step
            first = first if each.entry.line == each.whole.line else worded
        return TracedDirective(each, first, lineage.moment(first), lineage.moment(worded))

    return [given(directive, versions.get(directive.whole)) for directive in said]


def _doubted(store: Store, origins: set[str]) -> set[str]:
    keys = store.committed_config.owner_keys
    doubted = {UNCOMMITTED} if keys or store.author.is_agent else set()
    for commit in commits_named(store.repository, origins - {UNCOMMITTED, _UNTRACED.commit}):
        if run_of(commit) and not (keys and is_signed_by(store.repository, commit.id, keys)):
            doubted.add(commit.id)
    return doubted


def add(
    store: Store, text: str, author: str, should_commit: bool, beside: Mapping[Role, Rewrite] | None = None
) -> Written:
    """The commit holds only this directive and the edits `beside` it, whatever else is on disk or staged."""
    required(text, "the directive")
    title = f"{store.now.astimezone(UTC):%Y-%m-%d %H:%M} UTC — {as_text(author) or 'owner'}"
    with write_lock(store.repository), kept_if_refused(store, store.path_of(DIRECTIVES), text):
        before = store.document(DIRECTIVES)
        written = save(store, DIRECTIVES, before, Edit(_appended(before, title, text)), text)
        for role, rewrite in (beside or {}).items():
            put_text(store, store.path_of(role), rewrite(to_edit(store, store.path_of(role), role)))
        if not should_commit:
            return written
        rewrites = {DIRECTIVES: lambda document: _appended(document, title, text), **(beside or {})}
        return replace(written, commit=_commit(store, rewrites, f"Directive: {shorten(text, 60)}"))


def retire(store: Store, name: str, reason: str, author: str) -> Written:
    given = in_order(store, store.document(DIRECTIVES))
    number, said = _find(given, listed := described(store, given), name)
    if not is_in_force(listed[number - 1]):
        raise UsageError(f"directive {number} is not in force; `gitmemory directive` lists them by number")
    return add(store, directive_phrases.as_retirement(number, said, reason), author, should_commit=True)


def ack(store: Store, note: str, name: str | None) -> Written:
    def edit(document: Document) -> Edit:
        given = in_order(store, document)
        _, said = _find(given, described(store, given), name)
        entry = said.entry
        indent = "  " if entry.shape == "item" else ""
        lines = [f"{indent}> ack: {store.today} {as_text(note)}".rstrip()]
        following = "".join(document.lines[entry.end_line : entry.end_line + 1])
        runs_on = following.strip() and not following.startswith("#") and not BULLET.match(following)
        splice = Splice(entry.end_line + 1, 0, [*lines, ""] if runs_on else lines)
        return Edit(spliced(document, splice), [said.whole], 0)

    return write(store, DIRECTIVES, edit, note)


def _commit(store: Store, rewrites: Mapping[Role, Rewrite], subject: str) -> str:
    def rewritten(snapshot: Snapshot) -> dict[str, bytes]:
        files = {}
        for role, rewrite in rewrites.items():
            data = snapshot.read(path := store.path_of(role)) or b""
            if (after := rewrite(before := role.read(decode(data, path)))) != before:
                files[path] = encode_like(data, after.text)
        return files

    message = with_trailers(subject, store.author.trailers)
    while True:  # again, if someone committed meanwhile
        head = store.at(store.repository.head())
        staged = rewritten(Staged(store.objects, head.commit))
        if made := commit_files(store.objects, head.commit, rewritten(head), message):
            for path, data in staged.items():
                stage(store.repository, path, data)
            return made


def _find(
    given: Sequence[TracedDirective], listed: Sequence[Directive], name: str | None
) -> tuple[int, ParsedDirective]:
    """A directive by its number in `gitmemory directive` or by its words; by default, the newest with no ack."""
    if name is None:
        fitting = [directive for directive in listed if not directive.acks and is_in_force(directive)][-1:]
    elif re.fullmatch(r"#?[0-9]{1,6}", name):
        fitting = [directive for directive in listed if directive.number == int(name.lstrip("#"))]
    else:
        fitting = [directive for directive in listed if name.casefold() in directive.text.casefold()]
    if len(fitting) != 1:
        fits = f"{len(fitting)} directives" if fitting else "no directive"
        cause = "no directive is waiting for an ack" if name is None else f'"{name}" fits {fits}'
        raise UsageError(f"{cause}; `gitmemory directive` lists them by number")
    return fitting[0].number, given[fitting[0].number - 1].said


def _appended(document: Document, title: str, text: str) -> Document:
    """The text is escaped, so that no line of it can pass for a heading, an ack or a comment."""
    lines = [
        _STRUCTURE.sub(r"\1\\", line) if line.strip() else ""
        for line in text.strip().replace("<!--", "&lt;!--").splitlines()
    ]
    standing, is_on_top = [said.whole for said in in_force(document)], is_newest_first(document)
    dated = [entry for entry in standing if entry.marks.stamp()]
    model = dated[0] if is_on_top else standing[-1] if standing else None
    if model and model.shape == "item":
        line = f"{marker_of(document.lines[model.line - 1])}{title}: {as_text(text)}"
        return spliced(document, Splice(model.line if is_on_top else model.end_line + 1, 0, [line]))
    level = next((heading.level for heading in document.outline.headings if model and heading.line == model.line), 2)
    block = [f"{'#' * level} {title}", *lines]
    if model and model.shape == "directive" and is_on_top:
        return spliced(document, Splice(model.line, 0, [*block, ""]))
    if model and model.shape == "directive" and model != document.entries[-1]:  # an archive follows
        return spliced(document, Splice(model.end_line + 1, 0, ["", *block]))
    grown = spliced(document, appending(document, block))
    if is_archived(grown, grown.entries[-1]):
        grown = spliced(document, appending(document, ["# In force", f"## {title}", *lines]))
    return grown
