"""The clauses that say two things of one subject: two values, two opposites, or done and pending."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from gitmemory.matching.entry_claims import EntryClaims
from gitmemory.matching.vocabulary import Vocabulary
from gitmemory.text.statements.clauses import Statement, Value, has_digit
from gitmemory.text.words import shorten

NEAREST = 8  # of the earlier entries that say one thing; so that the pairs grow no faster than the file
_SERIES = 3  # occasions on which a log gives a subject, from which on it is a reading
_FIELD = 4  # entries that mention a subject, from which on each means its own
_TERSE = 4  # clauses; a longer record mentions things in passing
_TICKET_COVERED = 0.66  # of the words of what is pending, that what is done must have if both give one id
_LONGEST_QUOTE = 60  # characters


class StatementOf(NamedTuple):
    account: EntryClaims
    statement: Statement

    @property
    def is_first(self) -> bool:
        return self.statement is self.account.statements[0]

    @property
    def is_aside(self) -> bool:
        return self.account.is_record and len(self.account.statements) > _TERSE


def on_one_subject(accounts: Mapping[int, EntryClaims]) -> Iterator[tuple[int, int, str]]:
    """Where two clauses have just the same subject: their entries' numbers, the lower first, and why they clash."""
    groups: dict[frozenset[str], list[tuple[int, StatementOf]]] = defaultdict(list)
    for at, account in accounts.items():
        for statement in account.claims:
            groups[statement.subject].append((at, StatementOf(account, statement)))
    for group in (value for value in groups.values() if value[0][0] != value[-1][0]):
        if _is_a_series([statement_of for _, statement_of in group if statement_of.account.is_record]):
            group = [(at, statement_of) for at, statement_of in group if not statement_of.account.is_record]
        if len({at for at, _ in group}) >= _FIELD:
            group = [
                (at, statement_of)
                for at, statement_of in group
                if statement_of.is_first and statement_of.account.is_filed_as_fact
            ]
        for number, (second, other) in enumerate(group):
            for first, one in group[max(0, number - NEAREST) : number]:
                why = _difference(one.statement, other.statement) if first != second else ""
                if why and not _are_two_things(one, other) and _hold_at_once(one, other):
                    yield first, second, why


def _is_a_series(records: list[StatementOf]) -> bool:
    """A setting that a log repeats, and then changes once, is none."""
    values = {statement_of.statement.values for statement_of in records}
    is_setting = len(values) < _SERIES and all(statement_of.statement.is_lasting for statement_of in records)
    return len({statement_of.account.occasion for statement_of in records}) >= _SERIES and not is_setting


def in_other_words(one: EntryClaims, other: EntryClaims, vocabulary: Vocabulary) -> str:
    """Why two entries clash, where a clause of one has all the subject of a clause of the other, and more; or ""."""
    may_compare = not (one.is_record or other.is_record or one.setting == other.setting)
    if not (may_compare or one.has_a_task or other.has_a_task):
        return ""
    for ours, theirs in product(one.claims_near(other), other.claims_near(one)):
        may_clash = may_compare or "pending" in (ours.progress, theirs.progress)
        if not may_clash or ours.subject.isdisjoint(theirs.subject):
            continue
        first, second = StatementOf(one, ours), StatementOf(other, theirs)
        if _settles(first, second, vocabulary) or _settles(second, first, vocabulary):
            return _against(ours.text, theirs.text)
        why = _difference(ours, theirs) if may_compare else ""
        if why and _is_about_the_same(first, second, vocabulary):
            return why
    return ""


def _difference(one: Statement, other: Statement) -> str:
    if one.quality and other.quality and one.quality != other.quality:
        return _against(one.text, other.text) if one.quality[0] == other.quality[0] else ""
    if one.values and other.values and one.values != other.values:
        is_alike = (one.progress, one.quality) == (other.progress, other.quality)
        is_comparable = [value.unit for value in one.values] == [value.unit for value in other.values]
        pairs = zip(one.values, other.values, strict=True) if is_alike and is_comparable else ()
        differing = [(ours.shown, theirs.shown) for ours, theirs in pairs if _differ(ours, theirs)]
        return _against(*differing[0]) if differing and not (one.is_denied or other.is_denied) else ""
    if one.values != other.values or one.quality != other.quality:
        return ""
    if one.progress or other.progress:
        is_opposed = _is_open(one) != _is_open(other) and "done" in (one.progress, other.progress)
    else:
        is_opposed = one.is_denied != other.is_denied and not one.quality and len(one.subject) + len(one.values) > 1
    return _against(one.text, other.text) if is_opposed else ""


def _is_open(statement: Statement) -> bool:
    return statement.progress == "pending" or (statement.is_denied and not statement.progress)


def _differ(one: Value, other: Value) -> bool:
    """Not if they are rough, or if one only says more, as "Postgres 16" does."""
    ours, theirs = {*one.key.split()}, {*other.key.split()}
    return bool(ours - theirs and theirs - ours) and {*one.unit}.isdisjoint("~≈+")


def _against(one: str, other: str) -> str:
    return f'"{shorten(one, _LONGEST_QUOTE)}" against "{shorten(other, _LONGEST_QUOTE)}"'


def _are_two_things(one: StatementOf, other: StatementOf) -> bool:
    """The same words name two things where what stands before them, or the headings above them, differ."""
    ours, theirs = one.account, other.account
    first, second = one.statement.context - theirs.words, other.statement.context - ours.words
    is_short = len(one.statement.subject) < 2
    if _is_ticket(one.statement) and _is_ticket(other.statement):
        return False
    if (first and second) or (ours.topic - theirs.topic - theirs.words and theirs.topic - ours.topic - ours.words):
        return is_short or ours.setting == theirs.setting or _pattern(one) == _pattern(other)
    return bool(first or second) and is_short and not (one.statement.is_lasting and other.statement.is_lasting)


def _is_ticket(statement: Statement) -> bool:
    """Whether it is the state of something with an id, which is the same thing wherever it is named."""
    return bool(statement.progress) and statement.has_id


def _pattern(said: StatementOf) -> tuple[bool, str]:
    """Two things of one kind are mostly described in the same way."""
    return said.is_first, "".join(filter(str.isalpha, said.statement.text.lower().partition(" ")[0]))


def _hold_at_once(one: StatementOf, other: StatementOf) -> bool:
    """What a log says was true then. It contradicts only on what lasts, or where it is the later word."""
    ours, theirs = one.account, other.account
    if not (ours.is_record or theirs.is_record):
        return True
    if "done" in (one.statement.progress, other.statement.progress) and not one.statement.values:
        return _is_still_pending(*((one, other) if _is_open(one.statement) else (other, one)))
    if one.statement.is_lasting and other.statement.is_lasting:
        return not (
            one.is_aside or other.is_aside or _tells_of(ours, other.statement) or _tells_of(theirs, one.statement)
        )
    if ours.is_record and theirs.is_record:
        is_reversed = one.statement.is_denied != other.statement.is_denied or ours.occasion == theirs.occasion
        return is_reversed and one.is_first and other.is_first and not one.statement.values
    record, standing = (ours, theirs) if ours.is_record else (theirs, ours)
    return record.is_no_older_than(standing)


def _tells_of(account: EntryClaims, statement: Statement) -> bool:
    """Whether it names the other value too, as "$12, up from $9" does. Then it is the story of a change."""
    return (
        len(account.statements) > 1
        and bool(statement.values)
        and all(value.key in account.words for value in statement.values)
    )


def _is_still_pending(pending: StatementOf, done: StatementOf) -> bool:
    """In a log, pending and then done is only what happened."""
    if not pending.account.is_record:
        return True
    if not (pending.statement.has_id or (pending.is_first and done.is_first)) or pending.is_aside or done.is_aside:
        return False
    is_undated_log = done.account.is_record and not (done.account.occasion or pending.account.occasion)
    return is_undated_log or pending.account.is_no_older_than(done.account)


def _settles(done: StatementOf, pending: StatementOf, vocabulary: Vocabulary) -> bool:
    task, deed = pending.statement.subject, done.statement.subject
    if pending.statement.progress != "pending" or pending.statement.values or done.statement.progress == "pending":
        return False
    if done.statement.progress != "done" and task.isdisjoint(done.statement.deeds):
        return False
    if pending.statement.has_id and done.statement.has_id and has_digit(task & deed):
        is_covered = len(task & deed) >= _TICKET_COVERED * len(task) and not has_digit(task - deed)
    else:
        is_covered = len(task) > 1 and task <= deed
    if not is_covered:
        return False
    is_chore = vocabulary.count_saying(task) >= _FIELD
    is_plan_and_outcome = pending.account.is_record and done.statement.progress != "done"
    return (
        not is_chore
        and not is_plan_and_outcome
        and not _are_two_things(done, pending)
        and _is_still_pending(pending, done)
    )


def _is_about_the_same(one: StatementOf, other: StatementOf, vocabulary: Vocabulary) -> bool:
    ours, theirs = one.statement, other.statement
    first, second = ours.subject | ours.context, theirs.subject | theirs.context
    shared = first & second
    if len(shared) < 2 or not (ours.subject <= second or theirs.subject <= first):
        return False
    if ours.context - other.account.words and theirs.context - one.account.words:
        return False
    if ours.quality and theirs.quality and ours.quality != theirs.quality:
        return True
    is_count = ours.values and theirs.values and not any(value.unit for value in ours.values)
    if not is_count or ours.deeds != theirs.deeds or _tells_of(one.account, theirs) or _tells_of(other.account, ours):
        return False
    return 2 * len(shared) >= len(ours.subject | theirs.subject) and vocabulary.count_saying(shared) < _FIELD
