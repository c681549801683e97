"""The directives as they stand: in what order they came, who wrote each, and which are still in force."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from gitmemory.core.base.model import UNCOMMITTED, Moment
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.directives import DIRECTIVES, ParsedDirective, identity_of, is_archived, read_directives
from gitmemory.core.git.commits import commits_named, is_signed_by, run_of
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates

_UNTRACED = Moment("", "", "")  # the history does not follow a symbolic link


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


def in_order(store: Store, document: Document) -> list[TracedDirective]:
    """One with no date of its own comes after all that were committed before it, wherever it was typed."""
    said, path = read_directives(document), store.layout.primary(DIRECTIVES) or ""
    given = store.source().ask(lambda lineage: _traced(lineage, path, document)) if said else []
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
    doubted = {UNCOMMITTED} if keys or store.context.is_in_run else set()
    for commit in commits_named(store.repository, origins - {UNCOMMITTED, _UNTRACED.commit}):
        if run_of(commit) and not (keys and is_signed_by(store.repository, commit.id, keys)):
            doubted.add(commit.id)
    return doubted
