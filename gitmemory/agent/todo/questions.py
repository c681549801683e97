"""The `ask` and `answer` commands, and the list of to-do items that wait for the owner.

The agent asks a question by adding a blocked item to the to-do list. The owner answers with a directive, which is an
instruction to the agent, that quotes the item's id.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gitmemory.agent.directives import Directive, TracedDirective
from gitmemory.agent.directives import add as add_directive
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.todo import editing as todo_editing
from gitmemory.agent.writer import Written, require_text
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import date_if_committed
from gitmemory.core.beliefs.line_ids import find_ids_by_line
from gitmemory.core.formats import directive_phrases
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.todo import TODO, Item, find_question, format_question, read_items
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import escape_entry_text
from gitmemory.core.markdown.tasks import is_the_owner
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import find_causes, format_causes, without_causes
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import split_into_words, strip_formatting

_ANSWER_WILL_COME = "The owner's answer will come as a directive. Until then, do other work."


class WaitingItem(NamedTuple):
    """A question, or another blocked to-do item, that waits for the owner."""

    kind: NeedKind  # QUESTION or BLOCKED
    subject: str  # the normalized text, from which the id is computed
    text: str
    line: int
    since: str  # when the item was committed, or "" if that is not known
    answer: int | None  # the number of the directive that answers it, if there is one

    @property
    def id(self) -> str:
        return self.kind.id_of(self.subject)


@retry_on_cache_error
def find_waiting_items(
    store: Store, traced_directives: Sequence[TracedDirective], directives: Sequence[Directive]
) -> list[WaitingItem]:
    """Return the blocked items that wait for the owner. The two sequences describe the same directives."""
    pairs = zip(traced_directives, directives, strict=True)
    confirmed = [(traced, directive) for traced, directive in pairs if directive.confirmed]

    document = store.read_primary(TODO)
    items = _select_items_for_owner(store, _blocked_items(document), [traced for traced, _ in confirmed])
    if not items:
        return []

    result = []
    with store.lineage_source().open_lineage() as lineage:
        versions = dict(lineage.entries_with_versions(store.require_path(TODO), document))
        for item in items:
            kind, subject = get_kind_and_subject(item)
            asked_step = versions[item.entry].since_step if item.entry in versions else 0
            # Ignore answers that are older than the item, because the same question may have been asked before.
            answers = [
                directive.number
                for traced, directive in confirmed
                if traced.step >= asked_step and directive_phrases.mentions_need(directive.text, kind.id_of(subject))
            ]
            waiting_item = WaitingItem(
                kind=kind,
                subject=subject,
                text=find_question(item) or item.text,
                line=item.entry.line,
                since=date_if_committed(lineage.moment(asked_step)) if asked_step else "",
                answer=max(answers, default=None),
            )
            result.append(waiting_item)
    return result


def ask(store: Store, text: str, causes: Sequence[str]) -> Written:
    """Add a question for the owner to the to-do list, unless the same question is already waiting."""
    question = escape_entry_text(require_text(text, "the question"))
    item_text = format_question(question.replace("|", "/"))  # a pipe would break a table row

    for item in _blocked_items(store.read_primary(TODO)):
        if item_text.casefold() in without_causes(item.text).casefold():
            notes = ["That question is already waiting for the owner."]
            if not set(causes) <= set(find_causes(item.entry.text)):
                notes.append("Its causes were not changed. To change them, `gitmemory todo drop` it and ask again.")
            return Written(store.require_path(TODO), item.entry.line, item.entry.text, findings=[], notes=notes)

    written = todo_editing.add(store, item_text + format_causes(causes), top=False, is_blocked=True)
    return replace(written, notes=[*written.notes, _ANSWER_WILL_COME])


def answer(store: Store, item_id: str, text: str, author: str) -> Written:
    """Commit the owner's answer as a directive, and update the to-do item in the same commit."""
    if store.author.is_agent:
        raise UsageError(
            "only the owner can answer, from outside a run; to withdraw a question, use `gitmemory todo drop`"
        )

    item_id = item_id.strip().lower()
    item = find_blocked_item(store.read_primary(TODO), item_id) or _find_by_entry_id(store, item_id)
    if not item:
        raise UsageError(f'no question or blocked item has the id "{item_id}"; `gitmemory status` lists them')
    kind, subject = get_kind_and_subject(item)
    item_id = kind.id_of(subject)

    # This is applied to the file on disk, in the index and in HEAD, and the item may be missing from some of those.
    def update_todo_list(document: Document) -> Document:
        answered_item = find_blocked_item(document, item_id)
        return todo_editing.mark_answered(document, answered_item) if answered_item else document

    question = redact(without_causes(find_question(item) or item.text))
    directive_text = directive_phrases.format_answer(item_id, require_text(text, "the answer"), question)
    return add_directive(store, directive_text, author, should_commit=True, other_edits={TODO: update_todo_list})


@retry_on_cache_error
def find_answer_id(store: Store, item_id: str) -> str:
    """Return the belief id of the newest directive that answers the item with this id, or "" if none does."""
    with store.lineage_source().open_lineage() as lineage:
        versions = lineage.live_versions()
    directives = [version for version in versions if store.layout.role_of(version.file) is DIRECTIVES]
    answers = [version for version in directives if directive_phrases.mentions_need(version.text, item_id)]
    return max(answers).belief_id if answers else ""


def _find_by_entry_id(store: Store, entry_id: str) -> Item | None:
    """Return the blocked item that has this id in the brief and in `why`, which is not its id in `status`."""
    items = _blocked_items(store.read_primary(TODO))
    if not items:
        return None
    ids_by_line = find_ids_by_line(store, store.require_path(TODO))
    return next((item for item in items if ids_by_line.get(item.entry.line) == entry_id), None)


def _blocked_items(document: Document) -> list[Item]:
    return [item for item in read_items(document) if item.status == "blocked"]


def get_kind_and_subject(item: Item) -> tuple[NeedKind, str]:
    """Return the two values from which a blocked item's id is computed."""
    question = find_question(item)
    if question:
        return NeedKind.QUESTION, strip_formatting(question).casefold()
    first_line = item.text.split("\n")[0]
    return NeedKind.BLOCKED, strip_formatting(first_line).casefold()


def find_blocked_item(document: Document, item_id: str) -> Item | None:
    """Return the question or other blocked item that has this id in `status`."""
    for item in _blocked_items(document):
        kind, subject = get_kind_and_subject(item)
        if kind.id_of(subject) == item_id:
            return item
    return None


def _select_items_for_owner(store: Store, items: list[Item], owner_directives: Sequence[TracedDirective]) -> list[Item]:
    """Return the blocked items that the owner, and not someone else, is expected to unblock."""
    if all(_is_clearly_for_owner(item) for item in items):
        return items  # no need to ask git for the owner's name

    owner_names = _find_owner_names(store, owner_directives)
    return [
        item for item in items if _is_clearly_for_owner(item) or owner_names & set(split_into_words(item.task.unblocks))
    ]


def _is_clearly_for_owner(item: Item) -> bool:
    """Return whether the item is a question, says "owner", or names nobody, so that only the owner will hear of it."""
    return not item.task.unblocks or is_the_owner(item.task.unblocks) or bool(find_question(item))


def _find_owner_names(store: Store, owner_directives: Sequence[TracedDirective]) -> set[str]:
    """Return the lower-case words in git's user name, and in the name of anyone who has given a directive."""
    names = [store.repository.get_config("user.name") or ""]
    for directive in owner_directives:
        names.append(directive.added.author)
        names.append(_name_in_title(directive.parsed.words))

    words = set()
    for name in names:
        words.update(split_into_words(name))
    return words - {"agent", "the"}


def _name_in_title(directive_text: str) -> str:
    """Return "Ann" for a directive that starts with "2026-03-02 09:00 UTC — Ann" or "2026-03-02 — Ann: No ads"."""
    title = directive_text.split("\n")[0]
    _time, _, after_dash = title.partition(" — ")
    return after_dash.split(":")[0]
