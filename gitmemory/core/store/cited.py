"""Open the source that a memory entry cites, so that the rules can check that it exists and supports the entry.

A source is a file, a directive (an instruction from the owner), a ledger row, a run of the agent, or a named check.
The result has the numbers that the source contains, or a problem such as "prices.csv does not exist". It has neither
if the source may well exist but cannot be read here.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import PurePosixPath

from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.names import is_evidence
from gitmemory.core.formats.directives import DIRECTIVES, read_directives
from gitmemory.core.formats.ledger.model import Book, Transaction, sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.git.commits import find_last_commit_of_run
from gitmemory.core.git.modes import LINK_MODE, SUBMODULE_MODE
from gitmemory.core.git.snapshots import CommitSnapshot, IndexSnapshot, Snapshot
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.rules.support import OpenedSource, evidence_path_for
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store, read_config
from gitmemory.core.text import dates
from gitmemory.core.text.numbers.spellings import SourceNumbers
from gitmemory.core.text.sources.references import Reference, ReferenceKind

# A larger file would slow the hook down, and would contain nearly any number by chance.
_MAX_FILE_BYTES = 2_000_000


class CitedSources:
    """Opens cited sources in one snapshot, and caches the results."""

    def __init__(self, store: Store, snapshot: Snapshot, layout: Layout | None = None) -> None:
        self._store = store
        self._snapshot = snapshot
        self._given_layout = layout
        self._cache: dict[tuple[Reference, str], OpenedSource] = {}

    def open(self, reference: Reference, citing: str) -> OpenedSource:
        """Open a reference. `citing` is the path of the file that contains the reference."""
        key = (reference, citing)
        if key not in self._cache:
            source = self._open_by_kind(reference, citing)
            if citing == self._layout.primary_path(LEDGER):
                source = _relax_for_receipt(source, reference)
            self._cache[key] = source
        return self._cache[key]

    def _open_by_kind(self, reference: Reference, citing: str) -> OpenedSource:
        try:
            match reference.kind:
                case ReferenceKind.FILE:
                    return self._open_file(reference, citing)
                case ReferenceKind.DIRECTIVE:
                    return self._open_directive(reference.name)
                case ReferenceKind.ROW:
                    return self._open_ledger_row(reference.name)
                case ReferenceKind.RUN:
                    return self._open_run(reference.name)
                case _:
                    return self._open_check(reference.name)
        except (FileError, OSError):  # a link out of the repository, or a file that we may not read
            return OpenedSource(reference.name)

    @cached_property
    def _layout(self) -> Layout:
        return self._given_layout or self._store.layout_of(self._snapshot)

    @cached_property
    def _ledger(self) -> Book:
        path = self._layout.primary_path(LEDGER)
        data = self._snapshot.read(path) if path else None
        document = self._store.parse(LEDGER, decode_leniently(data or b""))
        return read_book(document)

    def _is_readable(self, path: str) -> bool:
        data = self._snapshot.read(path)
        return data is not None and not self._store.objects.filters.is_locked(path, data)

    def _open_file(self, reference: Reference, citing: str) -> OpenedSource:
        name = reference.name
        root = self._store.root
        path = self._find_file(name, citing)
        if not path:
            problem = self._describe_missing_file(root.path(name)) if reference.is_in_repository else ""
            return OpenedSource(name, error=problem)

        data = self._snapshot.read(path)
        if data and self._store.objects.filters.is_locked(path, data):
            return OpenedSource(name)

        # An evidence file is named after the hash of its content.
        path_in_root = root.relative_path(path)
        if is_evidence(path_in_root) and evidence_path_for(data or b"") != path_in_root:
            return OpenedSource(name, error=f"the evidence file {name} was changed after it was stored")

        if path == self._layout.primary_path(LEDGER):
            numbers = SourceNumbers(_rows_and_totals(self._ledger))
            return OpenedSource(name, numbers, has_all_numbers=not self._ledger.transactions)
        if path == citing:  # an entry is not evidence for itself
            return OpenedSource(name)
        return OpenedSource(name, _numbers_in_text_file(data))

    def _find_file(self, name: str, citing: str) -> str | None:
        """Look for a file from the memory's root, the repository's top and the citing file, and then in any folder."""
        from_root = self._snapshot.root.path(name)
        from_citing_file = posixpath.join(posixpath.dirname(citing), name)
        for candidate in dict.fromkeys([from_root, name, from_citing_file]):
            path = self._snapshot.resolve_path(candidate)
            if path:
                return path

        if is_evidence(name):
            return None
        matches = self._snapshot.find_matching_files(f"**/{name}")
        return matches[0] if matches else None

    def _describe_missing_file(self, path: str) -> str:
        """Return the problem with a cited file that is missing, or "" if git is not expected to have the file here."""
        store = self._store
        repository = store.repository
        committed = self._snapshot if isinstance(self._snapshot, CommitSnapshot) else store.head

        for folder in PurePosixPath(path).parents[:-1]:
            mode, _ = committed.entry(str(folder))
            if mode in (LINK_MODE, SUBMODULE_MODE):
                return ""

        if not repository.is_bare:
            # A committed file that is neither on disk nor deleted is outside a sparse checkout.
            if (
                committed is not self._snapshot
                and committed.is_file(path)
                and path not in repository.uncommitted_paths()
            ):
                return ""
            if repository.is_ignored(path) and not is_evidence(store.root.relative_path(path)):
                return ""
            if isinstance(self._snapshot, IndexSnapshot) and store.work_tree.is_file(path):
                return f"{path} is on the disk, but is not staged with `git add`"
        return f"{path} does not exist"

    def _open_directive(self, name: str) -> OpenedSource:
        """Open a directive that is cited by its number ("3") or its date ("2026-03-02")."""
        is_date = "-" in name
        title = f"directive of {name}" if is_date else f"directive #{name}"
        path = self._layout.primary_path(DIRECTIVES)
        if not path or not self._is_readable(path) or not name[0].isdigit():
            return OpenedSource(title)

        text = decode_leniently(self._snapshot.read(path) or b"")
        directives = read_directives(DIRECTIVES.read(text))
        days = dates.resolve_days([directive.marks.written_date() for directive in directives])

        cited = []
        for number, (directive, day) in enumerate(zip(directives, days, strict=True), start=1):
            if name in (str(number), str(day)):
                cited.append(directive)

        # Only the history can give undated directives their date and number, so any directive may be the cited one.
        has_undated = not all(days)
        if has_undated and (cited or is_date):
            cited = directives

        if not cited:
            return OpenedSource(title, error=f"{title} is not in {path}")
        return OpenedSource(title, SourceNumbers("\n".join(directive.body for directive in cited)))

    def _open_ledger_row(self, name: str) -> OpenedSource:
        title = f"ledger row {name}"
        path = self._layout.primary_path(LEDGER)
        if not path or not self._is_readable(path):
            return OpenedSource(title)

        numbered_rows = enumerate(self._ledger.transactions, start=1)
        cited_rows = [row for number, row in numbered_rows if _refers_to_row(name, row, number)]
        if not cited_rows:
            return OpenedSource(title, error=f"{title} is not in {path}")

        cited_part = self._ledger._replace(transactions=cited_rows)
        return OpenedSource(title, SourceNumbers(_rows_and_totals(cited_part)))

    def _open_run(self, run_id: str) -> OpenedSource:
        store = self._store
        title = f"run {run_id}"
        record = self._snapshot.read(f"{store.root.runs_folder}/{run_id}.md")
        if record is not None:
            return OpenedSource(title, SourceNumbers(decode_leniently(record)))

        # The current run has no record yet. An old run's record may have been pruned, which leaves only its commits,
        # and a shallow clone may lack those too.
        if run_id == store.author.run or store.repository.is_shallow:
            return OpenedSource(title)
        tip = self._snapshot.commit or store.head.commit
        if tip and find_last_commit_of_run(store.repository, run_id, tip):
            return OpenedSource(title)
        return OpenedSource(title, error=f"{title} is not a run of this repository")

    def _open_check(self, name: str) -> OpenedSource:
        store = self._store
        last_commit = store.snapshot_at(self._snapshot.commit or store.head.commit)
        check_names = set(store.last_valid_config(last_commit).checks)
        with suppress(ConfigError):
            check_names.update(read_config(self._snapshot).checks)

        if name not in check_names:
            return OpenedSource(name, error=f'no check "{name}" is in the committed config')
        return OpenedSource(name)


def _relax_for_receipt(source: OpenedSource, reference: Reference) -> OpenedSource:
    """Make allowances for a source that a ledger row cites, which is usually a receipt.

    A receipt may give the amount in cents or with a fee, so it need not contain the row's number. And receipts are
    seldom in the repository, so a missing file that is cited without a folder is not a problem.
    """
    source = source._replace(has_all_numbers=False)
    if reference.kind is ReferenceKind.FILE and "/" not in reference.name:
        source = source._replace(error="")
    return source


def _numbers_in_text_file(data: bytes | None) -> SourceNumbers | None:
    """Return the numbers in a file, or None if it is missing, too large, or not UTF-8 text."""
    if data is None or len(data) > _MAX_FILE_BYTES or b"\0" in data:
        return None
    try:
        return SourceNumbers(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return None


def _refers_to_row(name: str, row: Transaction, row_number: int) -> bool:
    """Return whether a name is a ledger row's number, its line, its date, its id or a piece of its text."""
    identifiers = (str(row_number), str(row.entry.line), str(row.entry.marks.day()), *row.ids.specific)
    if name.lower() in identifiers:
        return True
    return not name.isdigit() and name in row.entry.text


def _rows_and_totals(ledger: Book) -> str:
    """Return the text of a ledger's rows, followed by the totals that `gitmemory ledger` reports for them.

    There are totals for all the rows, for each month, and for income and spending.
    """
    groups = defaultdict(list)
    for row in ledger.transactions:
        month = str(row.entry.marks.day())[: len("YYYY-MM")]
        direction = "income" if (row.value or Decimal(0)) > 0 else "spending"
        for group in ("all", month, direction):
            groups[group].append(row)

    totals = []
    for rows in groups.values():
        totals += [f"{total:f}" for total in sum_by_currency(rows).values()]

    row_texts = [row.entry.text for row in ledger.transactions]
    return "\n".join(row_texts + (totals or ["0"]))
