"""Adding the owner's directives, and acknowledging them."""

from __future__ import annotations

import codecs
import re
from dataclasses import replace
from datetime import UTC

from gitmemory.core.errors import UsageError
from gitmemory.markdown.blocks import BULLET, marker_of
from gitmemory.markdown.document import Document
from gitmemory.markdown.limits import decode
from gitmemory.markdown.splice import Splice, appending, as_text, spliced
from gitmemory.repo.commits import with_trailers
from gitmemory.repo.disk import write_lock
from gitmemory.repo.snapshots import Snapshot, Staged
from gitmemory.repo.writing import commit_file, stage
from gitmemory.roles.directives import DIRECTIVES, Said, in_force, is_archived, is_newest_first, read_directives
from gitmemory.store.store import Store
from gitmemory.text.words import shorten
from gitmemory.write.guard import Edit
from gitmemory.write.writer import Written, kept_if_refused, required, save, write

_STRUCTURE = re.compile(r"^(\s*)(?=[#>]|```|~~~|[-=*_\s]+$)")


def add(store: Store, text: str, author: str, should_commit: bool) -> Written:
    """The commit holds HEAD's file plus this directive, whatever else is on disk or staged."""
    required(text, "the directive")
    path, repository = store.path_of(DIRECTIVES), store.repository
    title = f"{store.now.astimezone(UTC):%Y-%m-%d %H:%M} UTC — {as_text(author) or 'owner'}"

    def appended_in(snapshot: Snapshot) -> bytes:
        data = snapshot.read(path) or b""
        document = _appended(DIRECTIVES.read(decode(data, path)), title, text)
        return codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + document.text.encode()

    with write_lock(repository), kept_if_refused(store, DIRECTIVES, text):
        before = store.document(DIRECTIVES)
        written = save(store, DIRECTIVES, before, Edit(_appended(before, title, text)), text)
        message = with_trailers(f"Directive: {shorten(text, 60)}", store.context.trailers)
        while should_commit and not written.commit:
            head = store.at(repository.head())
            staged = appended_in(Staged(store.objects, head.commit))
            if made := commit_file(store.objects, head.commit, path, appended_in(head), message):
                stage(repository, path, staged)
                written = replace(written, commit=made)
    return written


def ack(store: Store, note: str, name: str | None) -> Written:
    def edit(document: Document) -> Edit:
        entry = _find(document, name).entry
        indent = "  " if entry.shape == "item" else ""
        lines = [f"{indent}> ack: {store.today} {as_text(note)}".rstrip()]
        following = "".join(document.lines[entry.end_line : entry.end_line + 1])
        runs_on = following.strip() and not following.startswith("#") and not BULLET.match(following)
        return Edit(spliced(document, Splice(entry.end_line + 1, 0, [*lines, ""] if runs_on else lines)), [entry], 0)

    return write(store, DIRECTIVES, edit, note)


def _find(document: Document, name: str | None) -> Said:
    """A directive by its number in `gitmemory directive` or by its words; by default, the newest with no ack."""
    directives = read_directives(document)
    if name is None:
        fitting = [said for said in directives if not said.acks and not is_archived(document, said.entry)][-1:]
    elif re.fullmatch(r"[0-9]{1,6}", name):
        fitting = directives[int(name) - 1 : int(name)]
    else:
        fitting = [said for said in directives if name.casefold() in said.words.casefold()]
    if len(fitting) != 1:
        cause = "no directive is waiting for an ack" if name is None else f'"{name}" fits {len(fitting)} directives'
        raise UsageError(f"{cause}; `gitmemory directive` lists them by number")
    return fitting[0]


def _appended(document: Document, title: str, text: str) -> Document:
    """The text is escaped, so that no line of it can pass for a heading, an ack or a comment."""
    lines = [
        _STRUCTURE.sub(r"\1\\", line) if line.strip() else ""
        for line in text.strip().replace("<!--", "&lt;!--").splitlines()
    ]
    standing, is_on_top = [said.entry for said in in_force(document)], is_newest_first(document)
    dated = [entry for entry in standing if entry.marks.stamp()]
    model = dated[0] if is_on_top else standing[-1] if standing else None
    if model and model.shape == "item":
        line = f"{marker_of(document.lines[model.line - 1])}{title}: {as_text(text)}"
        return spliced(document, Splice(model.line if is_on_top else model.end_line + 1, 0, [line]))
    level = next((each.level for each in document.outline.headings if model and each.line == model.line), 2)
    block = [f"{'#' * level} {title}", *lines]
    if model and model.shape == "directive" and is_on_top:
        return spliced(document, Splice(model.line, 0, [*block, ""]))
    if model and model.shape == "directive" and model != document.entries[-1]:  # an archive follows
        return spliced(document, Splice(model.end_line + 1, 0, ["", *block]))
    grown = spliced(document, appending(document, block))
    if is_archived(grown, grown.entries[-1]):
        grown = spliced(document, appending(document, ["# In force", f"## {title}", *lines]))
    return grown
