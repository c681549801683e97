"""`ask`, `answer`, and all that waits for the owner. A question is a to-do item, and an answer is a directive."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from gitmemory.agent.directives import Directive, TracedDirective
from gitmemory.agent.directives import add as add_directive
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.todo import editing as todo_writer
from gitmemory.agent.writer import Written, required
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import known_time
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.todo import TODO, Item, as_question, question_in, read_items
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import as_text
from gitmemory.core.markdown.tasks import is_the_owner
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import plain, tokens


class Waiting(NamedTuple):
    kind: NeedKind  # a question, or a blocked item
    subject: str  # what its id is made from
    text: str
    line: int
    since: str
    answer: int | None  # the number of the directive that names its id

    @property
    def id(self) -> str:
        return self.kind.id_of(self.subject)


@retry_on_cache_error
def waiting(store: Store, given: Sequence[TracedDirective], directives: Sequence[Directive]) -> list[Waiting]:
    """An answer counts only if it came after the item, as the same thing may be asked again."""
    document = store.document(TODO)
    names = cache(lambda: _names_of_owner(store, given, directives))
    items = [item for item in read_items(document) if item.status == "blocked"]
    items = [item for item in items if _is_anyones(item) or not names().isdisjoint(tokens(item.task.unblocks))]
    if not items:
        return []
    with store.source().open_lineage() as lineage:
        versions, found = dict(lineage.placed(store.path_of(TODO), document)), []
        for item in items:
            step, (kind, subject) = versions[item.entry].since if item.entry in versions else 0, known_as(item)
            later = (directive for directive, origin in zip(directives, given, strict=True) if origin.step >= step)
            answers = (
                directive.number
                for directive in later
                if directive.confirmed and directive_phrases.names(directive.text, kind.id_of(subject))
            )
            text, since = question_in(item) or item.text, known_time(lineage.moment(step)) if step else ""
            found.append(Waiting(kind, subject, text, item.entry.line, since, max(answers, default=None)))
        return found


def known_as(item: Item) -> tuple[NeedKind, str]:
    """The kind and the subject of the need that a blocked item is."""
    question = question_in(item)
    return NeedKind.QUESTION if question else NeedKind.BLOCKED, plain(
        question or item.text.partition("\n")[0]
    ).casefold()


def item_with(document: Document, need: str) -> Item | None:
    blocked = ((item, *known_as(item)) for item in read_items(document) if item.status == "blocked")
    return next((item for item, kind, subject in blocked if kind.id_of(subject) == need), None)


def _is_anyones(item: Item) -> bool:
    """Where no one is named, only the owner will ever hear of it."""
    return not item.task.unblocks or is_the_owner(item.task.unblocks) or bool(question_in(item))


def _names_of_owner(store: Store, given: Sequence[TracedDirective], directives: Sequence[Directive]) -> set[str]:
    """The owner's names: git's name for this user, and that of whoever has given a directive."""
    own = [origin for origin, directive in zip(given, directives, strict=True) if directive.confirmed]
    signed = (traced.said.words.partition("\n")[0].partition(" — ")[2].partition(":")[0] for traced in own)
    names = {store.repository.setting("user.name") or "", *(traced.first.author for traced in own), *signed}
    return {word for name in names for word in tokens(name) if word not in ("agent", "the")}


def ask(store: Store, text: str) -> Written:
    """A question that is already waiting is not filed twice."""
    words = as_question(as_text(required(text, "the question")).replace("|", "/"))
    if item := _asking(store.document(TODO), words):
        return Written(
            store.path_of(TODO),
            item.entry.line,
            item.entry.text,
            [],
            notes=["That question is already waiting for the owner."],
        )
    written = todo_writer.add(store, words, top=False, is_blocked=True)
    return replace(written, notes=["The owner's answer will come as a directive. Until then, do other work."])


def answer(store: Store, need: str, text: str, author: str) -> Written:
    if store.author.is_agent:
        raise UsageError(
            "only the owner answers, from outside a run; to withdraw a question, use `gitmemory todo done`"
        )
    need = need.strip().lower()
    if not (item := item_with(store.document(TODO), need)):
        raise UsageError(f'no question or blocked item has the id "{need}"; `gitmemory status` lists them')

    def settle(document: Document) -> Document:
        if found := item_with(document, need):
            return todo_writer.settled(document, found)
        return document

    words = directive_phrases.as_answer(need, required(text, "the answer"), redact(question_in(item) or item.text))
    return add_directive(store, words, author, should_commit=True, beside={TODO: settle})


def _asking(document: Document, words: str) -> Item | None:
    blocked = (item for item in read_items(document) if item.status == "blocked")
    return next((item for item in blocked if words.casefold() in item.text.casefold()), None)
