"""Adding the owner's directives, and acknowledging them."""

from __future__ import annotations

import codecs
import re
from dataclasses import replace
from datetime import UTC

from gitmemory.core.errors import UsageError
from gitmemory.markdown.blocks import BULLET
from gitmemory.markdown.document import Document
from gitmemory.markdown.limits import decode
from gitmemory.markdown.splice import Splice, appending, as_text, spliced
from gitmemory.repo.commits import with_trailers
from gitmemory.repo.disk import write_lock
from gitmemory.repo.snapshots import Snapshot, Staged
from gitmemory.repo.writing import commit_file, stage
from gitmemory.roles.directives import DIRECTIVES, Said, read_directives
from gitmemory.store.store import Store
from gitmemory.text.words import shorten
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
        written = save(store, DIRECTIVES, before, _appended(before, title, text), text)
        message = with_trailers(f"Directive: {shorten(text, 60)}", store.context.trailers)
        while should_commit and not written.commit:
            head = store.at(repository.head())
            staged = appended_in(Staged(store.objects, head.commit))
            if made := commit_file(store.objects, head.commit, path, appended_in(head), message):
                stage(repository, path, staged)
                written = replace(written, commit=made)
    return written


def ack(store: Store, note: str, name: str | None) -> Written:
    def edit(document: Document) -> Document:
        entry = _find(read_directives(document), name).entry
        indent = "  " if entry.shape == "item" else ""
        lines = [f"{indent}> ack: {store.today} {as_text(note)}".rstrip()]
        following = "".join(document.lines[entry.end_line : entry.end_line + 1])
        runs_on = following.strip() and not following.startswith("#") and not BULLET.match(following)
        return spliced(document, Splice(entry.end_line + 1, 0, [*lines, ""] if runs_on else lines))

    return write(store, DIRECTIVES, edit, note)


def _find(directives: list[Said], name: str | None) -> Said:
    """A directive by its number in `gitmemory directive` or by its words; by default, the newest with no ack."""
    if name is None:
        fitting = [said for said in directives if not said.acks][-1:]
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
    last = next((said.entry for said in reversed(read_directives(document))), None)
    bullet = BULLET.match(document.lines[last.line - 1]) if last and last.shape == "item" else None
    if last and bullet:
        return spliced(document, Splice(last.end_line + 1, 0, [f"{bullet[0]}{title}: {as_text(text)}"]))
    level = next((each.level for each in document.outline.headings if last and each.line == last.line), 2)
    return spliced(document, appending(document, [f"{'#' * level} {title}", *lines]))
