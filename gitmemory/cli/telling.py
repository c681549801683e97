"""Results in words, where several commands give the same kind."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from gitmemory.api.findings_text import as_annotations, as_text
from gitmemory.cli.exits import FINDINGS, FINE, say
from gitmemory.cli.shared import chosen_format, memory, show
from gitmemory.core.base import clock
from gitmemory.core.base.model import Finding, Moment, errors_in
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.durations import age, ago
from gitmemory.core.text.words import named, one_line, word_changes

if TYPE_CHECKING:
    from gitmemory.agent.status.needs import Need
    from gitmemory.agent.writer import Written
    from gitmemory.core.history.lineage import Event
    from gitmemory.runner.run import Run


def show_findings(findings: Sequence[Finding], fields: object, summary: str) -> int:
    status = FINDINGS if errors_in(list(findings)) else FINE
    if chosen_format() == "github":
        say(f"{as_annotations(findings)}\n{summary}".lstrip())
        return status
    return show(fields, lambda: f"{as_text(findings)}\n{summary}".lstrip(), status)


def wrote(written: Written, more: Sequence[str] = ()) -> int:
    if chosen_format() == "text":
        say("\n".join([as_text(written.findings), *written.notes]).strip(), error=True)
    committed = f" (committed as {written.commit[:8]})" if written.commit else ""
    said = f"{written.path}:{written.line}: {one_line(written.text)}{committed}"
    status = show(written, lambda: "\n".join([said, *more]))
    if not written.commit:
        report_uncommitted()
    return status


def report_uncommitted() -> None:
    """Name the memory's uncommitted files, unless a run or the plugin will commit them."""
    from gitmemory.agent.memory.writing.committing import uncommitted_files
    from gitmemory.core.git.repository import Repository
    from gitmemory.core.store.store import Store
    from gitmemory.integrations.plugin.folder import AutoMemory

    if chosen_format() != "text":
        return
    store = Store(Repository(memory().path))
    if store.author.is_agent or AutoMemory(store.repository.top).history == store.repository.git_dir:
        return
    if paths := uncommitted_files(store):
        say(f"Not committed yet: {named(paths)}. Commit when you are ready.", error=True)


def tell_run(result: Run) -> None:
    """Standard output is the agent's alone, so that a chat bot can pass it on."""
    say(result.output.rstrip())
    saved = f", saved as {result.commit[:8]}" if result.commit else ""
    ours = [f"gitmemory: {line}" for line in (f"run {result.run}: {result.outcome}{saved}", *result.notes)]
    say("\n".join([result.errors.rstrip(), *ours]).lstrip("\n"), error=True)


def need_lines(need: Need) -> list[str]:
    since = f" ({ago(need.since, clock.now())})" if need.since else ""
    return [f"{need.kind} {need.id}{since}: {one_line(need.text)}", f"  → {need.action}"]


def age_of(moment: Moment, today: date) -> str:
    return age((today - date.fromisoformat(moment.date[:10])).days) + ("+" if moment.at_or_before else "")


def maker_of(event: Event) -> str:
    """A run commits under whatever name git has, which is often the owner's."""
    return f"run {event.run}" if event.run else event.author


def changes_in(event: Event) -> str:
    if event.previous in (None, event.text):
        return one_line(with_label(event.label, event.text))
    marks = {"=": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
    old, new = (with_label(event.label, text) for text in (event.previous or "", event.text))
    return "".join(marks[mark].format(words) for mark, words in word_changes(old, new))
