"""Read and write the comment in which gitmemory's commands declare what happened to the entries that they removed.

A declaration looks like this:

    <!-- gitmemory 2026-03-02T09:00:00: forgot 5f0c21ab (the sale is over); replaced 0a1b2c3d with 4e5f6a7b -->

Each hexadecimal number is a "wording": a hash of an entry's text. Each "forgot" or "replaced" clause is a "statement".
The comment is stored in the file so that every clone can read it, and it applies only to the commit that adds it.
A squash or an amend combines several commits, so each new comment repeats the earlier statements that may be needed.

A second comment of the same form says which wording an id in a `(because: ...)` mark stands for. It applies for as long
as it is in the file. Earlier releases read it as a declaration that states nothing:

    <!-- gitmemory 2026-03-02T09:00:00: cited kr6l3mwh is 5f0c21ab, vqyydywb is 0a1b2c3d -->
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from gitmemory.core.base.names import DECLARATION_PREFIX
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import Splice, apply_splices
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.sources.sourcing import without_source_notes
from gitmemory.core.text.words import shorten, strip_formatting

# A whole comment, as in the example above
_DECLARATION = regex(rf"{DECLARATION_PREFIX}[\dT:-]{{19}}: .*? -->")
# ": forgot 5f0c21ab (the sale is over)". The groups are the old wordings, the replacement and the reason.
_STATEMENT = regex(r"[:;] (?:forgot|replaced)((?: [0-9a-f]{8})+)(?: with ([0-9a-f]{8})| \(([^()]*)\))?")
# A whole comment about cited ids. The group is its list.
_CITED_WORDINGS = regex(rf"{DECLARATION_PREFIX}[\dT:-]{{19}}: cited ([a-z\d, ]*) -->")
_CITED_WORDING = regex(r"([a-z2-7]{8}) is ([0-9a-f]{8})")
_BRACKET_SUBSTITUTES = str.maketrans("()<>", "[]‹›")
_MAX_REASON_CHARS = 200


class DeclaredOutcome(NamedTuple):
    """The outcome for a removed entry, which was either replaced or forgotten."""

    replacement: str = ""  # the wording of the entry that replaced it, or "" if it was forgotten
    reason: str = ""  # why it was forgotten


@lru_cache(maxsize=8192)  # successive versions of a file share most of their entries
def wording_hash(text: str) -> str:
    """Return the hash that identifies an entry's text in a declaration. Formatting and citations do not affect it.

    A `(because: ...)` mark does, as it did in the declarations that earlier releases stored.
    """
    normalised = strip_formatting(without_source_notes(text))
    checksum = zlib.crc32(normalised.encode(errors="replace"))
    return f"{checksum:08x}"


def cited_wording_hash(text: str) -> str:
    """Return the hash that identifies the text of a cited entry. The entry's own causes do not affect it."""
    return wording_hash(without_causes(text))


def wording_hashes_in(document: Document) -> set[str]:
    """Return the wording hash of each entry in the document."""
    return {wording_hash(entry.text) for entry in document.entries}


def read_final_outcomes(text: str, *earlier_texts: str) -> dict[str, DeclaredOutcome]:
    """Return the final outcome of each wording, from the declarations that are new since the file's earlier versions.

    If A was replaced by B and B by C, the outcome for A is C. But it stays B if B is back in the file.
    """
    outcomes = read_stated_outcomes(text, *earlier_texts)
    has_chain = any(outcome.replacement in outcomes for outcome in outcomes.values())
    if not has_chain:
        return outcomes  # the usual case, which does not need the file to be parsed

    document = Document(text, has_labels=True)
    present_wordings = wording_hashes_in(document) | wording_hashes_in(document.without_labels)
    return _follow_replacements(outcomes, wordings=outcomes, stop_at=present_wordings)


def read_stated_outcomes(text: str, *earlier_texts: str) -> dict[str, DeclaredOutcome]:
    """Return the stated outcome of each wording, from the declarations that are new since the file's earlier versions.

    Chains of replacements are not followed. If a merge has left several declarations, the newest one wins.
    """
    if DECLARATION_PREFIX not in text:
        return {}
    new_comments = []
    for comment in _DECLARATION.findall(text):
        if not any(comment in earlier_text for earlier_text in earlier_texts):
            new_comments.append(comment)
    new_comments.sort()  # oldest first, as each one starts with its time

    outcomes = {}
    for old_wordings, replacement, reason in _STATEMENT.findall("".join(new_comments)):
        for old_wording in old_wordings.split():
            outcomes[old_wording] = DeclaredOutcome(replacement, reason)
    return outcomes


def make_forgotten_outcomes(wordings: Iterable[str], reason: str = "") -> dict[str, DeclaredOutcome]:
    """Return outcomes which say that these wordings were forgotten, for the given reason."""
    # The reason must not be able to close its brackets or the comment.
    safe_reason = re.sub(r"-{2,}", "–", reason).translate(_BRACKET_SUBSTITUTES)
    outcome = DeclaredOutcome(reason=shorten(safe_reason, _MAX_REASON_CHARS))
    return dict.fromkeys(wordings, outcome)


def select_forgotten_wordings(outcomes: Mapping[str, DeclaredOutcome]) -> Collection[str]:
    """Return the wordings that were forgotten rather than replaced."""
    return {old_wording for old_wording, outcome in outcomes.items() if not outcome.replacement}


def is_declaration(line: str) -> bool:
    return bool(_DECLARATION.fullmatch(line.strip()))


def without_repeated_reasons(line: str, *earlier_texts: str) -> str:
    """Remove from a declaration the reasons that earlier versions of the file gave. Leave any other line unchanged."""
    if DECLARATION_PREFIX not in line or not is_declaration(line):
        return line
    for earlier_text in earlier_texts:
        for outcome in read_stated_outcomes(earlier_text).values():
            line = line.replace(f" ({outcome.reason})", "")
    return line


def without_declarations(document: Document) -> Document:
    return _without_comments(document, is_declaration)


def read_cited_wordings(text: str) -> list[tuple[str, str]]:
    """Return each (id, wording) pair that a file records. After a merge, an id may have several wordings."""
    if DECLARATION_PREFIX not in text:
        return []
    pairs = _CITED_WORDING.findall(", ".join(_CITED_WORDINGS.findall(text)))
    return list(dict.fromkeys(pairs))


def with_cited_wordings(document: Document, pairs: Sequence[tuple[str, str]], now: datetime) -> Document:
    """Return the document with a comment that records exactly these (id, wording) pairs, or with no such comment."""
    if set(pairs) == set(read_cited_wordings(document.text)):
        return document
    document = _without_comments(document, _is_about_cited_ids)
    if not pairs:
        return document
    listed = ", ".join(f"{cited_id} is {wording}" for cited_id, wording in pairs)
    return _with_last_line(document, _format_comment(f"cited {listed}", now))


def add_declaration(
    document: Document,
    committed: Document,
    outcomes: Mapping[str, DeclaredOutcome],
    now: datetime,
    needed: Collection[str] | None = None,
) -> Document:
    """Return the document with a single declaration at its end, for these outcomes and those it declared before.

    `committed` is the last committed version of the file. If `needed` is given, a statement that is already committed
    is repeated only if it is about one of those wordings.
    """
    replacements = {outcome.replacement for outcome in outcomes.values()}
    restored_wordings = (wording_hashes_in(committed) & wording_hashes_in(document)) | replacements
    all_outcomes = dict(outcomes)
    for old_wording, outcome in read_stated_outcomes(document.text).items():
        if old_wording not in restored_wordings:
            all_outcomes.setdefault(old_wording, outcome._replace(reason=redact(outcome.reason)))

    wordings = set(all_outcomes)
    if needed is not None:
        already_committed = read_stated_outcomes(committed.text).keys() - outcomes.keys()
        wordings -= {old_wording for old_wording in already_committed if old_wording not in needed}
    final_outcomes = _follow_replacements(all_outcomes, wordings, stop_at=wordings | wording_hashes_in(document))

    comment = _format_declaration(final_outcomes, now)
    while comment in committed.text:  # a declaration counts only if the commit adds it, so it must be a new line
        now += timedelta(seconds=1)
        comment = _format_declaration(final_outcomes, now)

    return _with_last_line(_without_comments(document, _is_about_outcomes), comment)


def without_outdated_statements(document: Document, before: Document, committed: Document, now: datetime) -> Document:
    """Drop the uncommitted statements about entries that an edit has put back, as they would excuse a later loss.

    `before` is the file before that edit. A committed declaration is left alone: if it were removed, a stale copy of
    the file would seem to declare its statements again.
    """
    uncommitted = read_stated_outcomes(document.text, committed.text).keys()
    if not uncommitted:
        return document

    outdated = uncommitted & wording_hashes_in(document)
    if outdated <= wording_hashes_in(before):  # this edit brought none of them back
        return document
    if outdated == read_stated_outcomes(document.text).keys():
        return _without_comments(document, _is_about_outcomes)
    return add_declaration(document, document, {}, now)


def _is_about_cited_ids(line: str) -> bool:
    return bool(_CITED_WORDINGS.fullmatch(line.strip()))


def _is_about_outcomes(line: str) -> bool:
    return is_declaration(line) and not _is_about_cited_ids(line)


def _without_comments(document: Document, is_unwanted: Callable[[str], bool]) -> Document:
    if DECLARATION_PREFIX not in document.text:
        return document
    removals = [Splice(number, 1) for number, line in enumerate(document.lines, start=1) if is_unwanted(line)]
    return apply_splices(document, *removals)


def _with_last_line(document: Document, line: str) -> Document:
    return apply_splices(document, Splice(len(document.lines) + 1, 0, [line]))


def _follow_replacements(
    outcomes: Mapping[str, DeclaredOutcome], wordings: Collection[str], stop_at: Collection[str]
) -> dict[str, DeclaredOutcome]:
    """Return the outcome at the end of each wording's chain of replacements. A wording in `stop_at` ends a chain.

    The order of the result matters: when several entries have one replacement, it inherits the id of the first. So each
    wording takes the position of the wording that it turned into.
    """
    chains = []
    for old_wording in wordings:
        chain = [old_wording]
        replacement = outcomes[old_wording].replacement
        while replacement in outcomes and replacement not in stop_at and replacement not in chain:
            chain.append(replacement)
            replacement = outcomes[replacement].replacement
        chains.append(chain)

    positions = {old_wording: position for position, old_wording in enumerate(outcomes)}
    chains.sort(key=lambda chain: [positions[link] for link in reversed(chain)])
    return {chain[0]: outcomes[chain[-1]] for chain in chains}


def _format_declaration(outcomes: Mapping[str, DeclaredOutcome], now: datetime) -> str:
    clauses = []
    for outcome, wordings in groupby(outcomes, key=lambda old_wording: outcomes[old_wording]):
        clauses.append(_format_statement(" ".join(wordings), outcome))
    return _format_comment("; ".join(clauses), now)


def _format_comment(content: str, now: datetime) -> str:
    return f"{DECLARATION_PREFIX}{now:%Y-%m-%dT%H:%M:%S}: {content} -->"


def _format_statement(wordings: str, outcome: DeclaredOutcome) -> str:
    if outcome.replacement:
        return f"replaced {wordings} with {outcome.replacement}"
    if outcome.reason:
        return f"forgot {wordings} ({outcome.reason})"
    return f"forgot {wordings}"
