"""Opening what an entry cites, in one snapshot: a file, a directive, a ledger row, a run or a check."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import PurePosixPath

from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.names import is_evidence
from gitmemory.core.formats.directives import DIRECTIVES, read_directives
from gitmemory.core.formats.ledger.model import Book, balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.git.commits import last_commit_by
from gitmemory.core.git.snapshots import Committed, Snapshot, Staged
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.rules.support import Opened, name_for
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store, config_in
from gitmemory.core.text import dates
from gitmemory.core.text.numbers.spellings import Numbers
from gitmemory.core.text.sources.references import Reference, ReferenceKind

_MOST_READ = 2_000_000  # bytes; a larger file would slow the hook, and holds nearly any figure by chance
_LINK_OR_SUBMODULE = ("120000", "160000")


class CitedIn:
    def __init__(self, store: Store, snapshot: Snapshot, layout: Layout | None = None) -> None:
        self._store, self._snapshot, self._given_layout = store, snapshot, layout
        self._opened: dict[tuple[Reference, str], Opened] = {}

    def open(self, reference: Reference, citing: str) -> Opened:
        if (reference, citing) not in self._opened:
            found = self._open(reference, citing)
            if citing == self._layout.primary(LEDGER):  # a receipt is seldom kept here, and may state cents or a fee
                is_excused = reference.kind is ReferenceKind.FILE and "/" not in reference.name
                found = found._replace(is_whole=False, fault="" if is_excused else found.fault)
            self._opened[reference, citing] = found
        return self._opened[reference, citing]

    def _open(self, reference: Reference, citing: str) -> Opened:
        try:
            if reference.kind is ReferenceKind.FILE:
                return self._file(reference, citing)
            openers = {
                ReferenceKind.DIRECTIVE: self._directive,
                ReferenceKind.ROW: self._row,
                ReferenceKind.RUN: self._run,
            }
            return openers.get(reference.kind, self._check)(reference.name)
        except (FileError, OSError):  # a link out of the repository, or a file that we may not read
            return Opened(reference.name)

    @cached_property
    def _layout(self) -> Layout:
        return self._given_layout or self._store.layout_of(self._snapshot)

    def _file(self, reference: Reference, citing: str) -> Opened:
        name = reference.name
        path = next(self._places(name, citing), None)
        if not path:
            return Opened(name, fault=self._absence(self._store.root.path(name)) if reference.is_ours else "")
        data = self._snapshot.read(path)
        if data and self._store.objects.filters.is_locked(path, data):
            return Opened(name)
        if is_evidence(stored := self._store.root.inner(path)) and name_for(data or b"") != stored:
            return Opened(name, fault=f"{name} was changed after it was stored")
        if path == self._layout.primary(LEDGER):
            return Opened(name, Numbers(_with_sums(self._book)), is_whole=not self._book.transactions)
        if path == citing or data is None or len(data) > _MOST_READ:  # an entry is no evidence for itself
            return Opened(name)
        with suppress(UnicodeDecodeError):
            return Opened(name, None if b"\0" in data else Numbers(data.decode("utf-8-sig")))
        return Opened(name)

    def _places(self, name: str, citing: str) -> Iterator[str]:
        """From the root, from the top, from the citing file's folder, or else the one file whose path ends so."""
        snapshot = self._snapshot
        for path in dict.fromkeys((snapshot.root.path(name), name, posixpath.join(posixpath.dirname(citing), name))):
            yield from filter(None, [snapshot.locate(path)])
        if not (is_evidence(name)):
            yield from snapshot.matching(f"**/{name}")

    def _absence(self, name: str) -> str:
        """ "" for a file that git does not keep here, and so is not this repository's to lack."""
        store, repository = self._store, self._store.repository
        tree = self._snapshot if isinstance(self._snapshot, Committed) else store.head
        if any(tree.entry(str(folder))[0] in _LINK_OR_SUBMODULE for folder in PurePosixPath(name).parents[:-1]):
            return ""
        if not repository.is_bare:
            is_outside_checkout = tree is not self._snapshot and tree.is_file(name) and name not in repository.unsaved()
            if is_outside_checkout or (repository.ignores(name) and not is_evidence(store.root.inner(name))):
                return ""
            if isinstance(self._snapshot, Staged) and store.work_tree.is_file(name):
                return f"{name} is on the disk, but was never given to `git add`"
        return f"{name} does not exist"

    def _is_readable(self, path: str) -> bool:
        data = self._snapshot.read(path)
        return data is not None and not self._store.objects.filters.is_locked(path, data)

    def _directive(self, name: str) -> Opened:
        path, title = self._layout.primary(DIRECTIVES), f"directive {'of ' if '-' in name else '#'}{name}"
        if not path or not self._is_readable(path) or not name[0].isdigit():
            return Opened(title)
        said = read_directives(DIRECTIVES.read(decode_old(self._snapshot.read(path) or b"")))
        days = dates.settled([directive.marks.stamp() for directive in said])
        numbered = enumerate(zip(said, days, strict=True), 1)
        meant = [directive for number, (directive, day) in numbered if name in (str(number), str(day))]
        if not all(days) and (meant or "-" in name):  # only the history gives the undated ones their place
            meant = said
        if not meant:
            return Opened(title, fault=f"{title} is not in {path}")
        return Opened(title, Numbers("\n".join(directive.body for directive in meant)))

    @cached_property
    def _book(self) -> Book:
        path = self._layout.primary(LEDGER)
        return read_book(self._store.parse(LEDGER, decode_old((self._snapshot.read(path) if path else None) or b"")))

    def _row(self, name: str) -> Opened:
        """Open a ledger row, named by its line, its place among the rows, its day or its id."""
        path, title = self._layout.primary(LEDGER), f"ledger row {name}"
        if not path or not self._is_readable(path):
            return Opened(title)
        meant = [
            row
            for number, row in enumerate(self._book.transactions, 1)
            if name.lower() in (str(number), str(row.entry.line), str(row.entry.marks.day()), *row.ids.own)
            or (not name.isdigit() and name in row.entry.text)
        ]
        if not meant:
            return Opened(title, fault=f"{title} is not in {path}")
        return Opened(title, Numbers(_with_sums(self._book._replace(transactions=meant))))

    def _run(self, name: str) -> Opened:
        """A run that is still open has no record yet, and an old one's was pruned."""
        store, title = self._store, f"run {name}"
        if (data := self._snapshot.read(f"{store.root.runs}/{name}.md")) is not None:
            return Opened(title, Numbers(decode_old(data)))
        if name == store.author.run or store.repository.is_shallow:
            return Opened(title)
        tip = self._snapshot.commit or store.head.commit
        if tip and last_commit_by(store.repository, name, tip):
            return Opened(title)
        return Opened(title, fault=f"{title} is no run of this repository")

    def _check(self, name: str) -> Opened:
        names = {*self._store.sound_config(self._store.at(self._snapshot.commit or self._store.head.commit)).checks}
        with suppress(ConfigError):
            names |= config_in(self._snapshot).checks.keys()
        return Opened(name, fault="" if name in names else f'no check "{name}" is in the committed config')


def _with_sums(book: Book) -> str:
    """The rows, and the sums that `gitmemory ledger` gives of them."""
    groups = defaultdict(list)
    for row in book.transactions:
        for group in ("all", str(row.entry.marks.day())[:7], (row.value or Decimal(0)) > 0):
            groups[group].append(row)
    sums = [f"{value:f}" for group in groups.values() for value in balances(group).values()]
    return "\n".join([*(each.entry.text for each in book.transactions), *(sums or ["0"])])
