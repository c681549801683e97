"""The agent's questions and the owner's answers. A question is a to-do item, and an answer is a directive."""

from __future__ import annotations

from dataclasses import replace

from gitmemory.agent.directives import editing as directive_writer
from gitmemory.agent.todo import editing as todo_writer
from gitmemory.agent.todo.questions import item_with
from gitmemory.agent.writer import Written, required
from gitmemory.core.base.errors import UsageError
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.todo import TODO, Item, as_question, question_in, read_items
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import as_text
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact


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
    if store.context.is_in_run:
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
    return directive_writer.add(store, words, author, should_commit=True, beside={TODO: settle})


def _asking(document: Document, words: str) -> Item | None:
    blocked = (item for item in read_items(document) if item.status == "blocked")
    return next((item for item in blocked if words.casefold() in item.text.casefold()), None)
