"""Pair the owner's answers with the questions and blocked tasks that they answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gitmemory.agent.memory.causes.quotes import own_text
from gitmemory.core.formats.directive_phrases import find_agent_quote
from gitmemory.core.formats.directives import DIRECTIVES, directive_body
from gitmemory.core.formats.todo import Item
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.tasks import without_status
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line

_NEED_ID = regex(r"\b[0-9a-f]{8}\b")


def find_answers(directives: Sequence[Version], tasks: Sequence[Version]) -> Iterator[tuple[Version, Version]]:
    """Yield (answer, question) pairs. Both arguments hold all the versions that their file has had, oldest first."""
    answers: dict[tuple[str, str], Version] = {}
    for directive in directives:
        if _NEED_ID.search(directive.text.lower()):
            owner_words = own_text(directive, DIRECTIVES)
            for need_id in _NEED_ID.findall(owner_words.lower()):
                answers.setdefault((directive.belief_id, need_id), directive)
    if not answers:
        return

    tasks = [task for task in tasks if not task.is_end]
    tasks_by_need = _group_by_need_id(tasks)
    for (_, need_id), answer in answers.items():
        # The same question may be asked again later, so take the last one before the answer.
        questions = [task for task in tasks_by_need.get(need_id, ()) if task.step <= answer.step]
        questions = questions or _find_quoted_tasks(answer, tasks)
        if questions:
            yield answer, questions[-1]


def quotes_task(directive: str, task: str) -> bool:
    """Return whether a directive is an answer that quotes this task, whatever the task's status."""
    quote = find_agent_quote(directive_body(directive))
    return bool(quote) and _bare_words(quote) == _bare_words(task)


def _group_by_need_id(tasks: Sequence[Version]) -> dict[str, list[Version]]:
    """Group the tasks by the id that `status` gives each of them while it is blocked."""
    from gitmemory.agent.todo.questions import get_kind_and_subject

    groups = defaultdict(list)
    for version in tasks:
        entry = version.as_entry
        kind, subject = get_kind_and_subject(Item(entry, entry.marks.task, list_start_line=0, is_in_active_list=False))
        groups[kind.id_of(subject)].append(version)
    return groups


def _find_quoted_tasks(answer: Version, tasks: Sequence[Version]) -> list[Version]:
    """Return the tasks that an answer quotes. The history may have a task only as it was after the answer."""
    quoted = [task for task in tasks if quotes_task(answer.text, task.text)]
    # A question that was answered before it was committed enters the history after its answer.
    return [task for task in quoted if task.step <= answer.step] or quoted[:1]


def _bare_words(text: str) -> str:
    return one_line(without_status(without_causes(text), ())).removeprefix("Question: ")
