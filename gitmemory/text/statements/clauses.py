"""What each clause of a text states: of which thing, with what value, and whether that is done, so, or not so."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from gitmemory.text.patterns import regex
from gitmemory.text.statements import cues
from gitmemory.text.statements.clause_tokens import Term, prepared, readable, terms_in
from gitmemory.text.words import STOP_WORDS, is_unspaced, stem, tokens

Progress = Literal["done", "pending", ""]
NAMES = ("is", "at")  # the units of a name that says what a thing is, and of one that says where

_SENTENCE_END = regex(r"[.;!](?:\s|$)|(?<=\?)\s|\s[·|]\s")
_CLAUSE_END = regex(r",\s|[()—]|\s(?:[–-]{1,2}|but|because|since|so|mais|aber)\s")
_QUALIFIER = regex(r"\(([^\W\d][\w-]{0,20}(?: [^\W\d][\w-]{0,20})?)\)")  # as in "(monthly)": no clause of its own
_NO_SUBJECT = (cues.ALL - cues.SETTINGS - cues.DEEDS - cues.HABITS) | cues.LINKS | (STOP_WORDS - cues.MEANINGFUL)
_VERBS = (cues.LINKS | cues.HABITS) - {":", "="}
_NAME_WORDS = 2  # a longer value is a description, and a thing has many of those


class Value(NamedTuple):
    unit: str  # only values with the same one are compared
    key: str
    shown: str


class Statement(NamedTuple):
    subject: frozenset[str]
    context: frozenset[str]  # what the words before it were about, where it may lean on them
    values: tuple[Value, ...]
    progress: Progress
    deeds: frozenset[str]  # the verbs that it puts in the past
    quality: tuple[int, bool] | None  # a pair of opposites, and the side that it takes
    has_id: bool  # such as #12 or ISS-9
    is_denied: bool
    is_asserted: bool  # of the present; not a condition, a question or how things once were
    is_lasting: bool  # it says how a thing is arranged, rather than what was read or what happened
    text: str


class ParsedLine(NamedTuple):
    """One line of a text."""

    statements: list[Statement]
    words: frozenset[str]  # its subjects and its values
    row: list[str]  # the same, in order
    names: frozenset[str]  # those that have a capital or a digit


def passages(text: str, progress: Progress = "") -> list[ParsedLine]:
    """`progress` is what its place says of the first clause, as a list of next steps does."""
    found: list[ParsedLine] = []
    opening: Statement | None = None
    label = frozenset[str]()
    for line in _QUALIFIER.sub(r" \1 ", prepared(text)).split("\n"):
        sentences = [*filter(None, map(_clauses, _SENTENCE_END.split(line)))]
        said: list[Statement] = []
        for sentence in sentences:
            label = label if opening else _label(terms_in(sentence[0]))
            said += _sentence(sentence, "" if opening else progress, label, opening)
            opening = opening or said[0]
        if terms := [term for sentence in sentences for clause in sentence for term in terms_in(clause)]:
            row = [word for at, term in enumerate(terms) for word in _words(term, at == 0)]
            names = _words_of([term for term in terms if term.kind != "word" or term.shown[0].isupper()])
            found.append(ParsedLine(said, frozenset(row), row, names))
    return found


def _label(terms: list[Term]) -> frozenset[str]:
    return _words_of(terms[: next((at for at, term in enumerate(terms) if term.key == ":"), 0)])


def _sentence(
    clauses: list[str], progress: Progress, label: frozenset[str], opening: Statement | None
) -> list[Statement]:
    """`label` is what the whole text is filed under, and `opening` its first statement."""
    said: list[Statement] = []
    is_supposed = clauses[-1].rstrip().endswith("?")
    for clause in clauses:
        is_supposed = is_supposed or any(term.key in cues.IF for term in terms_in(clause))
        head = (said[-1] if said[-1].has_id else said[0]) if said else opening
        statement = _statement(clause, "" if said else progress, is_supposed, is_first=not head)
        if (
            head and (statement.progress or statement.quality) and statement.subject <= statement.deeds
        ):  # "The webhook, still pending"
            subject, text = head.subject | statement.subject, f"{head.text} … {statement.text}"
            statement = statement._replace(subject=subject, has_id=head.has_id, text=text)
        leans = said or len(statement.subject) < 2  # "The price is $9" is about whatever came before it
        said.append(statement._replace(context=(label | head.subject if head and leans else label) - statement.subject))
    return said


def _words_of(terms: Sequence[Term]) -> frozenset[str]:
    """What they are about. Every figure among them counts as a word."""
    return frozenset(word for at, term in enumerate(terms) for word in _words(term, at == 0))


def has_digit(words: frozenset[str]) -> bool:
    return any(map(str.isdigit, "".join(words)))


@lru_cache(maxsize=65536)
def _words(term: Term, is_first: bool) -> tuple[str, ...]:
    if term.kind == "date":
        return ()
    if term.kind != "word":
        return (term.key,)
    if term.key in _NO_SUBJECT:  # but for "plan A" and "the US"
        return (term.key,) if term.shown in ("US", "IT", "A", "D", "M", "S", "T") and not is_first else ()
    return tuple(tokens(term.key)) if is_unspaced(term.key[0]) else (stem(term.key),)


def _clauses(sentence: str) -> list[str]:
    found = _CLAUSE_END.split(sentence)
    return [each for each in found if any(term.kind != "date" and term.key != ":" for term in terms_in(each))]


@lru_cache(maxsize=4096)  # an edit leaves most of an entry's clauses as they were
def _statement(clause: str, progress: Progress, is_supposed: bool, is_first: bool) -> Statement:
    terms = terms_in(clause)
    keys = [term.key for term in terms]
    said = cues.ALL.intersection(keys)
    is_denied = sum(key in cues.NOT for key in keys) % 2 == 1
    quality = next((cues.OPPOSITES[key] for key in keys if key in cues.OPPOSITES), None)
    if said & cues.PENDING or _is_left_open(terms):
        progress = "done" if is_denied else "pending"
    elif said & cues.DONE or (said & cues.DEEDS and not progress):
        progress = "pending" if is_denied else "done"
    is_sentence = bool(said & _VERBS)
    values = _figures(terms)
    if not (values or quality or progress) and (is_first or is_sentence or said & cues.SETTINGS):  # no field of a form
        values = _name(terms)
    apart = values.keys() or _awaited(terms)
    is_reading = quality or progress or any(value.unit not in (*NAMES, "date") for value in values.values())
    return Statement(
        subject=_words_of([term for at, term in enumerate(terms) if at not in apart]),
        context=frozenset(),
        values=tuple(dict.fromkeys(values.values())),
        progress=progress,
        deeds=frozenset(stem(key) for key in keys if key.endswith("ed") and not is_denied),
        quality=(quality[0], quality[1] != is_denied) if quality else None,
        has_id=any(map(_is_id, terms)),
        is_denied=is_denied,
        is_asserted=not is_supposed and (progress == "done" or not said & cues.WAS),
        is_lasting=bool(said & cues.SETTINGS and (values or is_sentence)) or (is_sentence and not is_reading),
        text=readable(clause),
    )


def _awaited(terms: Sequence[Term]) -> range:
    """Where the "awaiting review" of "PR 12 is awaiting review" stands."""
    if _is_left_open(terms):
        return range(len(terms) - 1, len(terms))
    start = next((at for at, term in enumerate(terms) if term.key in cues.WAITS), 0)
    subject = _words_of(terms[:start])
    return range(start, len(terms)) if len(subject) > 1 or has_digit(subject) else range(0)


def _is_left_open(terms: Sequence[Term]) -> bool:
    """A ticket that is open is pending, but a shop or a port is not."""
    return terms[-1].key == "open" and (len(terms) == 1 or any(map(_is_id, terms)))


def _is_id(term: Term) -> bool:
    return term.kind == "name" and term.key[-1].isdigit()


def _figures(terms: Sequence[Term]) -> dict[int, Value]:
    """The figures and dates that are values, by place. "Paid $9" gives none, as that can happen again with $12."""
    verb = terms[0].key
    if (verb in cues.PAST or verb.endswith("ed")) and not any(term.key in cues.LINKS for term in terms):
        return {}
    found = ((at, term) for at, term in enumerate(terms) if term.kind in ("figure", "date"))
    return {at: Value(term.unit, term.key, term.shown) for at, term in found if _is_value(terms, at)}


def _is_value(terms: Sequence[Term], at: int) -> bool:
    """Whether a figure says how much, as in "is 9", "$9" and "9 sales"; and not which, as in "phase 9"."""
    term, before = terms[at], [term.key for term in terms[max(0, at - 3) : at] if term.key not in cues.FILLERS]
    after = terms[at + 1].key if at + 1 < len(terms) else ""
    last = before[-1] if before else ""
    is_linked = last in cues.LINKS or (last in cues.PREPOSITIONS and not cues.LINKS.isdisjoint(before))
    if term.kind == "date":
        return (is_linked or last in cues.SETTINGS) and not after
    if is_linked or term.unit:
        return not any(term.key in cues.IS for term in terms[at + 1 :]) or is_linked
    if after in cues.LINKS:
        return False
    is_count = bool(after) and after not in _NO_SUBJECT and (not last or last in _NO_SUBJECT or after.endswith("s"))
    is_version = "." in term.key and not after
    return last in cues.SETTINGS or last == "at" or is_count or is_version or is_unspaced(after[:1])


def _name(terms: Sequence[Term]) -> dict[int, Value]:
    """The "Postgres" of "Database is Postgres" or of "We use Postgres as the database", at each place that it takes."""
    link = max((at for at, term in enumerate(terms) if term.key in cues.LINKS), default=0)
    places = [at for at in range(link + 1, len(terms)) if _words(terms[at], False)]
    is_setting = link > 0 and terms[link - 1].key in cues.SETTINGS
    if has_role := terms[link].key in cues.HAS and len(places) > 1 and terms[places[-1]].key in cues.SETTINGS:
        places = places[:-1] if terms[places[-2] + 1].key in ("as", "for") else []
    rest = [terms[at] for at in places]
    if not (link or has_role) or not 0 < len(rest) <= _NAME_WORDS:
        return {}
    is_placed = (
        terms[link].key in cues.IS_AT and len(terms[link].key) > 1
    )  # the only sign, where no script has capitals
    is_name = all(
        term.kind != "word" or term.shown != term.shown.lower() or (is_placed and is_unspaced(term.key[0]))
        for term in rest
    )
    is_bare = is_setting and len(rest) == 1 and not rest[0].key.endswith(("ed", "ing"))
    if not (is_name or is_bare) or (terms[link].key in cues.HAS and not (is_setting or has_role)):
        return {}
    is_place = terms[link].key in cues.IS_AT or terms[link + 1].key in cues.PREPOSITIONS - {"a"}
    key, shown = " ".join(term.key for term in rest), " ".join(dict.fromkeys(term.shown for term in rest))
    return dict.fromkeys(places, Value(NAMES[is_place], key, shown))
