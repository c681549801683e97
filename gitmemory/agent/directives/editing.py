"""Adding the owner's directives, retiring them, and acknowledging them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from gitmemory.agent.directives.directives import Directive, TracedDirective, described, in_order, is_in_force
from gitmemory.agent.writer import Written, kept_if_refused, required, save, write
from gitmemory.core.base.errors import UsageError
from gitmemory.core.check.edit_guard import Edit, put_text, to_edit
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.directives import DIRECTIVES, ParsedDirective, in_force, is_archived, is_newest_first
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import with_trailers
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import Snapshot, Staged
from gitmemory.core.git.writing import commit_files, stage
from gitmemory.core.markdown.blocks import BULLET, marker_of
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, encode_like
from gitmemory.core.markdown.splice import Splice, appending, as_text, spliced
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

Rewrite = Callable[[Document], Document]

_STRUCTURE = regex(r"^(\s*)(?=[#>]|```|~~~|[-=*_\s]+$)")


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

    message = with_trailers(subject, store.context.trailers)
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
