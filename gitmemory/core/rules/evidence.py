"""Rules on the sources that entries cite: a source must exist and contain the entry's numbers.

*Evidence* is a copy of what the agent saw. It is stored under evidence/, in a file that is named after its hash.
"""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_evidence
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.rules.support import BrokenSource, assess_support, evidence_path_for
from gitmemory.core.text.sources.references import ReferenceKind
from gitmemory.core.text.words import shorten

_SAMPLE_EVIDENCE = "sales: 6\n"


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before="",
        failing="- 2026-03-02 Sales: 6 (source: reports/march.csv)\n",
        passing="- 2026-03-02 Sales: 6 (source: shop dashboard)\n",
    ),
)
def broken_source(change: Change) -> Iterator[Finding]:
    """An entry cites something in this repository that does not exist, or that does not contain the entry's number.

    Such a source makes an entry look verified when it is not. The rule checks each file, directive, ledger row, run and
    configured check that is named after `source:` or `check:`. It skips a path that is only mentioned in the text, and
    one that is absolute, ignored by git, or said to be somewhere else. To find sources that broke after the entry was
    written, run `gitmemory verify`.
    """
    for file in change.files_with_role(MEMORY, LEDGER):
        for entry in file.changed_entries:
            problems = _find_newly_broken_sources(change, file, entry)
            if not problems or file.is_restored(entry):
                continue
            message = "; ".join(dict.fromkeys(problem.message for problem in problems))
            first = problems[0]
            yield file.finding(
                entry, message, advise_on_broken_source(first), point_at=first.figure or first.reference.name
            )

    for file in change.files:
        if is_evidence(change.config.root.relative_path(file.path)) and file.after is None:
            citing_text = _find_entry_that_cites(change, file.path)
            if citing_text:
                message = f'this evidence file is deleted, though an entry cites it: "{shorten(citing_text)}"'
                yield file.finding(1, message, f"bring it back with `{file.undo_command()}`.", excerpt="")


def _find_newly_broken_sources(change: Change, file: FileChange, entry: Entry) -> list[BrokenSource]:
    """Return the problems with an entry's sources that its earlier versions did not have."""
    if not entry.marks.parsed_citations:
        return []
    problems = assess_support(entry, file.path, change.source_opener).broken_sources
    if not problems:
        return []

    old_problems: set[BrokenSource] = set()
    for old in file.earlier_versions(entry):
        old_problems.update(assess_support(old, file.path, change.source_opener).broken_sources)
    return [problem for problem in problems if problem not in old_problems]


def _find_entry_that_cites(change: Change, path: str) -> str | None:
    """Return the text of the first memory entry that mentions a path."""
    for document in change.memory().values():
        for entry in document.entries:
            if path in entry.labelled_text:
                return entry.labelled_text
    return None


def advise_on_broken_source(broken: BrokenSource) -> str:
    """Return the advice on how to fix a broken source."""
    if broken.figure and is_evidence(broken.reference.name):
        return (
            "write the figure as the evidence has it. If you worked it out, give evidence that shows the result, "
            "or mark it (estimate)."
        )
    if broken.figure:
        return "write the figure as the source has it. If you worked it out, write (source: worked out from …)."
    if broken.reference.kind is ReferenceKind.CHECK:
        return "cite a check that the owner has set up, or say what you looked at with (source: …)."
    return (
        "name the source that you really read, and commit it if it is a file in this repository. "
        "`gitmemory add TEXT --evidence FILE` "
        "keeps a copy of what you saw. If you did not check it, write (estimate)."
    )


@rule(
    "error",
    Sample(
        "evidence/9dad4bd5df711622.txt",
        before=_SAMPLE_EVIDENCE,
        failing="sales: 60\n",
        passing=_SAMPLE_EVIDENCE,
    ),
    Trait.ENFORCED_ON_BACKSTOP | Trait.REPORTED_WHILE_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def edited_evidence(change: Change) -> Iterator[Finding]:
    """The content of a file under evidence/ does not match the hash in its name.

    Evidence is a copy of what the agent saw, stored by `gitmemory add --evidence`. It may be deleted later, but it must
    never be changed.
    """
    for file in change.files:
        path_in_root = change.config.root.relative_path(file.path)
        if not is_evidence(path_in_root) or file.after is None:
            continue
        if evidence_path_for(file.after.text.encode()) == path_in_root:
            continue

        was_valid = any(evidence_path_for(document.text.encode()) == file.path for document in file.old_documents)
        if was_valid:
            message = "stored evidence was edited"
            first_step = f"put it back with `{file.undo_command()}`"
        else:
            message = "the content of this evidence file does not match the hash in its name"
            first_step = "delete it"
        fix = f"{first_step}, and store what you saw with `gitmemory add TEXT --evidence FILE`."
        yield file.finding(1, message, fix, excerpt="")
