"""The `Memory` class, which is the library's entry point. The commands and the MCP server are built on it.

An entry is one list item, table row or paragraph in a memory file. A belief is an entry followed through all its
rewrites, under one id. A run is one guarded start of the agent, and the owner is the person that the agent works for.

Each method imports what it needs, so that a command loads only the code for its own work.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gitmemory.api.masked_results import mask_secrets_in_results
from gitmemory.api.results import Beliefs, CheckFindings, Diagnosis, Events, Hits
from gitmemory.core.base.clock import now as clock_now
from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.core.text.durations import parse_seconds

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool

    from gitmemory.agent.brief.compose import Brief
    from gitmemory.agent.directives import Directive
    from gitmemory.agent.ledger.balance import Ledger
    from gitmemory.agent.ledger.budget import Budget
    from gitmemory.agent.memory.causes.why import Why
    from gitmemory.agent.memory.compact import Compaction
    from gitmemory.agent.memory.import_file import Imported
    from gitmemory.agent.memory.retract import Retraction
    from gitmemory.agent.memory.show import Work
    from gitmemory.agent.memory.undo import Undo
    from gitmemory.agent.memory.verify import Verification
    from gitmemory.agent.memory.writing.added import Added
    from gitmemory.agent.memory.writing.evidence import Evidence
    from gitmemory.agent.runs.state import RunEvent
    from gitmemory.agent.schedules.schedules import Schedule
    from gitmemory.agent.status.needs import Need
    from gitmemory.agent.status.summary import Status
    from gitmemory.agent.todo.items import Todo
    from gitmemory.agent.writer import Written
    from gitmemory.core.beliefs.diff import Diff
    from gitmemory.core.beliefs.queries import Knowledge
    from gitmemory.core.beliefs.tracing import Life
    from gitmemory.core.check.audit import Audit
    from gitmemory.core.history.lineage import Event
    from gitmemory.core.rules.explanation import Explanation
    from gitmemory.runner.accepting import Settled
    from gitmemory.runner.run import Run
    from gitmemory.runner.session import Session
    from gitmemory.runner.tick import Tick

File = str | os.PathLike[str]
Strings = str | Sequence[str] | None  # one, several or none

_ID_IN_LIST = re.compile(r"[^\s,\[\]]+")  # each id in "3f9c2ab1, 77d0e4c2" or "[3f9c2ab1]"


@mask_secrets_in_results
class Memory:
    """The agent's memory in the git repository that contains `path`.

    File arguments are relative to `path`. `clock` returns the time to use for new entries. `progress` is called with
    (done, total) during a long operation.

    Errors are raised as GitMemoryError, and a write that breaks a rule raises Refused. Secrets are masked in every
    result and error. The object keeps no state between calls, so threads may share it.
    """

    def __init__(
        self,
        path: File = ".",
        *,
        clock: Callable[[], datetime] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.path = Path(path).resolve()
        self._clock = clock
        self._progress = progress

    def _open(self) -> Store:
        return Store(Repository(self.path), self._clock, self._progress)

    def _open_with_file(self, file: File | None) -> tuple[Store, str | None]:
        """Open the store, and convert `file` to a path from the repository root."""
        store = self._open()
        path = None if file is None else store.to_repository_path(file, self.path)
        return store, path

    def _read_evidence(self, file_or_bytes: File | bytes | None) -> Evidence | None:
        from gitmemory.agent.memory.writing.evidence import make_evidence, read_evidence_file

        if file_or_bytes is None:
            return None
        store = self._open()
        if isinstance(file_or_bytes, bytes):
            return make_evidence(store, file_or_bytes)
        return read_evidence_file(store, self.path / file_or_bytes)

    # Setting up

    def init(
        self,
        *,
        pre_commit: bool = False,
        claude: bool = False,
        strict: bool = False,
        agent: str | None = None,
        memory: File | None = None,
    ) -> list[str]:
        """Create the missing memory files and install the git hooks. Return a description of each step taken.

        Another tool's memory files are kept as they are, and most rules only warn about them unless `strict` is set.
        `agent` is "claude", "codex" or "gemini", and sets up everything that `run` needs to start that client.
        `memory` names an existing file to use as the memory. `pre_commit` runs the checks through pre-commit or prek,
        and `claude` adds the hooks and the MCP server to Claude Code's settings.
        """
        from gitmemory.api.setting_up import InitOptions, init

        return init(self.path, InitOptions(pre_commit, claude, strict, agent, memory), self._progress)

    def uninstall(self) -> list[str]:
        """Remove the hooks and the client settings, but keep the files. Return a description of each step taken."""
        from gitmemory.api.setting_up import uninstall

        return uninstall(Repository(self.path))

    def doctor(self) -> Diagnosis:
        """Return the problems with the set-up and the runs. The result's `needs` are the same as in `status`."""
        from gitmemory.agent.alerts import ShownIn, find_alerts
        from gitmemory.agent.alerts.situation import load_situation
        from gitmemory.agent.status.needs import find_needs

        situation = load_situation(self._open())
        diagnosis = Diagnosis(alert.as_finding() for alert in find_alerts(situation, ShownIn.DOCTOR))
        diagnosis.needs = find_needs(situation)
        return diagnosis

    # For the owner

    def status(self, *, since: str = "1d") -> Status:
        """Return the needs, which are the things that wait for the owner, and the changes and spending since `since`.

        A repository that cannot be read is reported as a need, not raised as an error.
        """
        from gitmemory.agent.alerts.situation import load_situation
        from gitmemory.agent.status.summary import build_status
        from gitmemory.core.beliefs.bounds import parse_time

        now = self._clock() if self._clock else clock_now()
        if not now.tzinfo:
            now = now.astimezone()
        start = parse_time(now, since, time.min)
        return build_status(str(self.path), lambda: load_situation(self._open()), start)

    def dismiss(self, id: str) -> Need:
        """Dismiss a need of the kind leak, held, charter, loss or directive. An empty commit records that."""
        from gitmemory.agent.status.needs import dismiss_need

        return dismiss_need(self._open(), id)

    def accept(self, id: str) -> Settled:
        """Apply a change that the agent proposed to its own limits, such as its config. `id` is from `status`."""
        from gitmemory.runner.accepting import decide_proposal

        return decide_proposal(self._open(), id, is_accepted=True)

    def reject(self, id: str, reason: str = "") -> Settled:
        """Discard a change that the agent proposed to its own limits, and tell the agent in a directive."""
        from gitmemory.runner.accepting import decide_proposal

        return decide_proposal(self._open(), id, is_accepted=False, reason=reason)

    def ask(self, text: str, *, because: Strings = ()) -> Added:
        """Ask the owner a question. It is added to the to-do list, where it waits for an answer."""
        from gitmemory.agent.memory.causes.writers import add_question

        return add_question(self._open(), text, _split_ids(because, "because"))

    def answer(self, id: str, text: str, *, author: str = "owner") -> Written:
        """Answer a question or a blocked to-do item, and commit the answer as a directive. `id` is from `status`."""
        from gitmemory.agent.todo.questions import answer

        return answer(self._open(), id, text, author)

    def budget(self) -> Budget | None:
        """Return how much of the budget is spent and how much is left, or None if the committed config sets none."""
        from gitmemory.agent.ledger.budget import get_budget

        return get_budget(self._open())

    # Checking

    def check(
        self,
        files: File | Sequence[File] | None = (),
        *,
        staged: bool = False,
        all: bool = False,
        fix: bool = False,
        details: bool = True,
    ) -> CheckFindings:
        """Check the changes in the work tree, or in the index if `staged`, against the rules.

        With `all`, check every entry, however old. With `fix`, first add missing dates and sort the entries by date.
        With `all`, `details=False` saves reading the history: it leaves out `near`, and the ids in a finding about an
        optional convention.
        """
        from gitmemory.api.checking import check

        store = self._open()
        paths = [store.to_repository_path(file, self.path) for file in _list_strings(files, "files")]
        return check(store, paths, staged, all, fix, details)

    def audit(
        self,
        range: str | None = None,
        *,
        was: str | None = None,
        without: Strings = (),
        cache: bool = True,
        ref: str | None = None,
    ) -> Audit:
        """Check each past commit against its parents. At the repository root, this covers all of its memories.

        `was` is the branch's tip before a push. Commits that are reachable from a revision in `without` are skipped.
        If `cache` is false, no cached results are read or saved; anyone who can write to .git could forge them.
        `ref` is the branch or tag of origin that was pushed. With it, the push is checked as the push hooks check it.
        """
        from gitmemory.core.check.audit import audit_pushed_ref, audit_roots

        exclude = _list_strings(without, "without")
        if ref:
            return audit_pushed_ref(self._open(), ref, range, old_tip=was, exclude=exclude, is_cached=cache)
        return audit_roots(self._open(), range, old_tip=was, exclude=exclude, is_cached=cache)

    @staticmethod
    def explain(rule: str) -> Explanation:
        """Return why a rule exists, with an example that fails it and one that passes."""
        from gitmemory.core.rules.explanation import explain

        return explain(rule)

    # History

    def blame(
        self,
        file: File | None = None,
        *,
        rev: str | None = None,
        grep: str | None = None,
        notes: bool = True,
        lines: tuple[int, int] | str | list[tuple[int, int] | str] | None = None,
    ) -> Beliefs:
        """Return when each belief first appeared, and when its meaning last changed.

        By default this covers every memory file. `lines` is a first and a last line, a range as `git blame -L` takes
        it, or a list of those.
        """
        from gitmemory.core.beliefs.queries import blame

        store, path = self._open_with_file(file)
        line_ranges = [lines] if isinstance(lines, tuple | str) else lines or []
        return Beliefs(blame(store, path, rev, grep, notes, line_ranges))

    def log(
        self,
        file: File | None = None,
        *,
        since: str | None = None,
        until: str | None = None,
        grep: str | None = None,
        notes: bool = True,
        range: str | None = None,
        event: Strings = (),
        note_events: bool = True,
        author: Strings = (),
        max_count: int | None = None,
        reverse: bool = False,
    ) -> Events[Event]:
        """Return what happened to beliefs, newest first. `event` limits that to some kinds, such as "added".

        If `note_events` is false, the notes that changed are only counted, which is quicker. `author`, `max_count`
        and `reverse` work as in `git log`, and only the commits that have an event count.
        """
        from gitmemory.api import across_roots
        from gitmemory.core.beliefs.queries import log, parse_event_kinds, select_commits

        kinds = parse_event_kinds(_list_strings(event, "event"))
        store, path = self._open_with_file(file)
        revision_range = range or ""
        authors = _list_strings(author, "author")

        def read_log(root_store: Store) -> tuple[list[Event], int]:
            events, note_count = log(root_store, path, since, until, grep, notes, revision_range, note_events, authors)
            if kinds:
                events = [logged for logged in events if logged.event in kinds or logged.kind in kinds]
            return events, note_count

        all_events = across_roots.log(store, path, revision_range, read_log)
        selected = Events(select_commits(all_events, max_count, is_reversed=reverse))
        if len(selected) == len(all_events):  # the notes were counted over the whole log
            selected.notes = all_events.notes
        return selected

    def diff(
        self, range: str | None = None, *, since: str | None = None, file: File | None = None, notes: bool = False
    ) -> Diff:
        """Return the net change in beliefs over a range, A..B or A...B, or since a time. The default is one week."""
        from gitmemory.api.across_roots import diff

        store, path = self._open_with_file(file)
        return diff(store, range, since, path, notes)

    def undo(self, run: str, reason: str = "", *, dry_run: bool = False) -> Undo:
        """Undo what a run or a commit did to the memory, in one new commit.

        Directives, ledger rows, code and later work are kept.
        """
        from gitmemory.api.across_roots import undo

        return undo(self._open(), run, reason, dry_run)

    def show(self, id: str, *, file: File | None = None) -> Life | Work:
        """Return the history of one belief, or what a run or a commit did.

        A belief is named by its id, by a few of its words, or as FILE:LINE. If several fit, Ambiguous is raised.
        `file` is needed only for a belief in a Markdown file that is not part of the memory.
        """
        from gitmemory.api.across_roots import show

        store, path = self._open_with_file(file)
        return show(store, id, path, self.path)

    def why(self, belief: str, *, file: File | None = None) -> Why:
        """Return where a belief came from, what it rests on, and what it led to. It is named as for `show`."""
        from gitmemory.api.across_roots import why

        store, path = self._open_with_file(file)
        return why(store, belief, path, self.path)

    def at(self, when: str, *, file: File | None = None, notes: bool = True) -> Knowledge:
        """Return the memory's files as they were at a date or a revision, or as a run read them.

        With `notes=False`, leave out the notes, which is much faster if there are many.
        """
        from gitmemory.agent.memory.at import read_memory_at

        store, path = self._open_with_file(file)
        return read_memory_at(store, when, path, notes)

    def restore(self, id: str, *, commit: bool = False) -> Written:
        """Restore a removed entry with its original date. With `commit`, commit only that change, unless in a run."""
        from gitmemory.agent.memory.restore import restore
        from gitmemory.agent.memory.writing.committing import write_and_commit

        if commit:
            return write_and_commit(self._open(), lambda store: restore(store, id), "Restore what was removed")
        return restore(self._open(), id)

    def search(
        self, query: str, limit: int = 10, semantic: bool = False, *, runs: int | None = None, file: File | None = None
    ) -> Hits:
        """Search the current and removed entries, the notes, the run records and the skills.

        `runs` limits the search to the records of that many recent runs, and `file` limits it to one file.
        """
        from gitmemory.agent.search.ranking import search
        from gitmemory.core.store.preconditions import require_memory

        store, path = self._open_with_file(file)
        if not runs and not path:
            require_memory(store)
        return Hits(search(store, query, limit, semantic, runs, path))

    # Reading

    def brief(self, max_chars: int | None = None) -> Brief:
        """Return the brief: everything that the agent must know at the start of a run, in the order to read it."""
        from gitmemory.agent.brief.compose import build_brief
        from gitmemory.core.store.preconditions import require_memory

        store = self._open()
        if not store.current_snapshot.is_file(store.root.config_path):
            require_memory(store)
        return build_brief(store, max_chars)

    def todo(self) -> Todo:
        """Return the to-do list and the next action."""
        from gitmemory.agent.todo.items import read_todo_list, with_written_days
        from gitmemory.core.store.preconditions import require_todo_list

        store = self._open()
        require_todo_list(store)
        return with_written_days(store, read_todo_list(store))

    def ledger(self) -> Ledger:
        """Return the ledger's exact balances, its totals by month, and the rows that could not be read."""
        from gitmemory.agent.ledger.balance import total_ledger

        return total_ledger(self._open())

    def directives(self) -> list[Directive]:
        """Return the directives, which are the owner's instructions to the agent, oldest first."""
        from gitmemory.agent.directives import list_directives

        return list_directives(self._open())

    def verify(self) -> Verification:
        """Run the checks in the committed config, and find the beliefs that should be checked again."""
        from gitmemory.agent.memory.verify import verify
        from gitmemory.core.store.preconditions import require_memory

        store = self._open()
        require_memory(store)
        return verify(store)

    def report(self, *, since: str = "1d") -> str:
        """Return a report for the owner as one HTML page. It lists the changes since `since`."""
        from gitmemory.agent.report.page import report

        return report(self._open(), since)

    # Writing

    def add(
        self,
        text: str,
        kind: str | None = None,
        source: str | None = None,
        key: str | None = None,
        *,
        evidence: File | bytes | None = None,
        replaces: Strings = (),
        because: Strings = (),
    ) -> Added:
        """Add a dated entry. It replaces the entries whose ids are in `replaces`, or the one with the label `key`.

        `evidence` is a file, or its bytes, that supports the entry. It is stored and cited, and must contain the
        entry's numbers. `because` has the ids of what it rests on, as in `todo_add`, `ask` and `ledger_add`.
        """
        from gitmemory.agent.memory.add import add

        replaced_ids = _split_ids(replaces, "replaces")
        cause_ids = _split_ids(because, "because")
        return add(self._open(), text, kind, source, key, self._read_evidence(evidence), replaced_ids, cause_ids)

    def forget(self, id: str, reason: str = "") -> Written:
        """Remove an outdated entry, or allow a killed idea again. Return the removed text; `search` still finds it."""
        from gitmemory.agent.memory.forget import forget

        return forget(self._open(), id, reason)

    def reconfirm(self, id: str, how: str, *, evidence: File | bytes | None = None) -> Written:
        """Record that a belief was checked again today, and how it was checked.

        It may also be a task, a ledger row or a note. Only the owner can reconfirm a directive.
        """
        from gitmemory.agent.memory.reconfirm import reconfirm

        return reconfirm(self._open(), id, how, self._read_evidence(evidence))

    def retract(self, id: str, reason: str, *, commit: bool = False) -> Retraction:
        """Remove a false belief, and leave a one-line retraction so that it is not added again.

        With `commit`, commit only that change, unless in a run.
        """
        from gitmemory.agent.memory.retract import retract
        from gitmemory.agent.memory.writing.committing import write_and_commit

        if commit:
            return write_and_commit(self._open(), lambda store: retract(store, id, reason), "Retract a false belief")
        return retract(self._open(), id, reason)

    def todo_add(
        self, text: str, *, top: bool = False, after: str | date | None = None, because: Strings = ()
    ) -> Added:
        """Add a to-do item at the end of the active list, or at its top. It is not due before the day `after`."""
        from gitmemory.agent.memory.causes.writers import add_task

        return add_task(self._open(), text, top, str(after or ""), _split_ids(because, "because"))

    def todo_done(self, item: str | int) -> Written:
        """Mark a to-do item as done. `item` is its number, its id, or words that no other item has."""
        from gitmemory.agent.todo.editing import mark_done

        return mark_done(self._open(), str(item))

    def todo_drop(self, item: str | int, reason: str = "") -> Written:
        """Remove a to-do item that will not be done, or withdraw a question. Return the removed item."""
        from gitmemory.agent.memory.drop import drop

        return drop(self._open(), str(item), reason)

    def todo_block(self, item: str | int, on: str, unblocks: str) -> Written:
        """Mark a to-do item as blocked. `on` is what it waits for, and `unblocks` is who can unblock it."""
        from gitmemory.agent.todo.editing import block

        return block(self._open(), str(item), on, unblocks)

    def todo_unblock(self, item: str | int) -> Written:
        """Mark a to-do item as no longer blocked."""
        from gitmemory.agent.todo.editing import unblock

        return unblock(self._open(), str(item))

    def todo_top(self, item: str | int) -> Written:
        """Move a to-do item to the top, which makes it the next action."""
        from gitmemory.agent.todo.editing import move_to_top

        return move_to_top(self._open(), str(item))

    def ledger_add(self, amount: str, description: str, source: str = "", *, because: Strings = ()) -> Added:
        """Add a transaction to the ledger. `amount` has a sign and a currency, such as "+7.00 USD"."""
        from gitmemory.agent.memory.causes.writers import add_transaction

        return add_transaction(self._open(), str(amount), description, source, _split_ids(because, "because"))

    def ledger_reverse(self, row: str | int, reason: str = "") -> Written:
        """Cancel a ledger row by adding its opposite. `row` is a line number, a transaction id or the row's id."""
        from gitmemory.agent.ledger.booking import reverse

        return reverse(self._open(), str(row), reason)

    def directive_add(
        self, text: str, *, author: str = "owner", commit: bool = True, standing: bool = False
    ) -> Written:
        """Add a directive, and by default commit only that change. A `standing` directive is kept in every brief."""
        from gitmemory.agent.directives import add
        from gitmemory.core.formats.directive_phrases import mark_as_standing

        if standing and text.strip():
            text = mark_as_standing(text)
        return add(self._open(), text, author, commit)

    def directive_retire(self, directive: str | int, reason: str = "", *, author: str = "owner") -> Written:
        """Cancel a directive by committing a new one that says so. `directive` is its number, or words from it."""
        from gitmemory.agent.directives import retire

        return retire(self._open(), str(directive), reason, author)

    def directive_ack(self, note: str = "", directive: str | int | None = None) -> Written:
        """Acknowledge a directive. The default is the newest one that is not acknowledged yet."""
        from gitmemory.agent.directives import ack

        name = None if directive is None else str(directive)
        return ack(self._open(), note, name)

    def compact(self, *, dry_run: bool = False) -> Compaction:
        """Shrink the memory to under 80% of its size limit, and remove finished to-do items."""
        from gitmemory.agent.memory.compact import compact

        return compact(self._open(), dry_run)

    def import_file(self, file: File) -> Imported:
        """Import a memory that another agent kept as a JSON or YAML file."""
        from gitmemory.agent.memory.import_file import import_file

        return import_file(self._open(), self.path / file)

    def publish(self, *files: File) -> str:
        """Commit files that were held back, for example as possible secrets, but are safe. Return the commit's id."""
        from gitmemory.agent.runs.publish import publish

        store = self._open()
        paths = [store.to_repository_path(file, self.path) for file in _list_strings(files, "files")]
        return publish(store, paths)

    def quarantine(self, path: File) -> str:
        """Move a file or folder to the quarantine folder, which no brief or search reads. Return its new path."""
        from gitmemory.agent.memory.quarantine import quarantine

        store = self._open()
        return quarantine(store, store.to_repository_path(path, self.path))

    # Running the agent

    def run(
        self,
        command: Sequence[str] | None = (),
        *,
        task: str = "",
        timeout: str | float | None = None,
        conversation: str = "",
        transcript: bool = False,
        deliver: str = "",
    ) -> Run:
        """Run the agent once, then check and save its work. The default `command` is in the committed config."""
        from gitmemory.runner.run import RunRequest, run

        if isinstance(command, str):
            raise UsageError('the command must be a list of words, such as ["claude", "-p"]')
        store = self._open()
        words = _list_strings(command, "command")
        request = RunRequest(words, task, _parse_timeout(timeout), conversation, transcript, deliver)
        return run(store, request)

    def session(
        self,
        *,
        task: str = "",
        timeout: str | float | None = None,
        conversation: str = "",
        transcript: bool = False,
        deliver: str = "",
    ) -> AbstractContextManager[Session]:
        """Return a context manager for one run, in which the body of the `with` statement acts as the agent.

        Skipped is raised if the run must not start. The `timeout` does not interrupt the body: it only sets how long
        other clones are kept from starting a run.
        """
        from gitmemory.runner.run import RunRequest
        from gitmemory.runner.session import session

        store = self._open()
        request = RunRequest((), task, _parse_timeout(timeout), conversation, transcript, deliver)
        return session(store, request)

    def anthropic_tool(self) -> BetaAbstractMemoryTool:
        """Return a memory tool for Anthropic's SDK, with this memory as /memories. Needs the anthropic extra."""
        if not find_spec("anthropic"):
            raise UsageError(
                "the memory tool needs the anthropic extra: pip install '.[anthropic]' in a clone of gitmemory"
            )
        from gitmemory.integrations.anthropic_tool import MemoryTool

        self._open().repository.require_work_tree()
        return MemoryTool(self._open)

    def anthropic_async_tool(self) -> BetaAsyncAbstractMemoryTool:
        """Return the asynchronous version of `anthropic_tool`, for the tool runner of `AsyncAnthropic`."""
        tool = self.anthropic_tool()  # before the import, so that a missing extra gives a helpful error
        from gitmemory.integrations.anthropic_tool import AsyncMemoryTool

        return AsyncMemoryTool(tool)

    def runs(self) -> Events[RunEvent]:
        """Return the events of all runs, such as their starts and ends, oldest first."""
        from gitmemory.agent.runs.record_index import list_all_events

        return Events(list_all_events(self._open()))

    def pause(self, reason: str = "", *, everywhere: bool = False) -> None:
        """Prevent new runs in this clone until `resume` is called. With `everywhere`, prevent them in every clone."""
        from gitmemory.agent.schedules.pause import pause_runs

        pause_runs(self._open(), reason, everywhere)

    def resume(self) -> bool:
        """End a pause, whether of this clone or of every clone. Return whether runs were paused."""
        from gitmemory.agent.schedules.pause import resume_runs

        return resume_runs(self._open())

    def schedules(self) -> list[Schedule]:
        """Return every schedule, with the time when it is next due."""
        from gitmemory.agent.schedules.schedules import load_schedules

        return load_schedules(self._open())

    def schedule_add(
        self,
        name: str,
        cron: str,
        prompt: str,
        *,
        timezone: str = "UTC",
        deliver: str | None = None,
        as_agent: bool = False,
    ) -> Schedule:
        """Schedule a recurring run. One that is added during a run belongs to the agent, and inherits its delivery."""
        from gitmemory.agent.schedules.editing import add_schedule

        return add_schedule(self._open(), name, cron, prompt, timezone, deliver, as_agent)

    def schedule_remove(self, name: str, *, as_agent: bool = False) -> Schedule:
        """Remove a schedule. An agent may remove only the schedules that it added."""
        from gitmemory.agent.schedules.editing import remove_schedule

        return remove_schedule(self._open(), name, as_agent)

    def schedule_export(self, to: str) -> str:
        """Return the configuration that makes a scheduler call `tick`. `to` is cron, systemd, github or kubernetes."""
        from gitmemory.runner.export import export_job

        return export_job(self._open(), to)

    def tick(self, *, save_only: bool = False) -> Tick:
        """Run each due schedule once. With `save_only`, only finish an interrupted run and push its work."""
        from gitmemory.runner.tick import tick

        return tick(self._open(), save_only)


def _list_strings(value: object, argument: str) -> list[str]:
    """Return the strings or paths in an argument that takes one, several or None. Raise UsageError for other values."""
    if value is None:
        return []
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        value = [value]

    strings = []
    for item in value:
        if not isinstance(item, str | os.PathLike):
            raise UsageError(f"`{argument}` takes strings, but got a value of the type {type(item).__name__}")
        strings.append(os.fspath(item))
    return strings


def _split_ids(ids: Strings, argument: str) -> list[str]:
    """Return the ids in a string, or in several, which commas or spaces separate."""
    id_list = " ".join(_list_strings(ids, argument))
    return _ID_IN_LIST.findall(id_list)


def _parse_timeout(timeout: str | float | None) -> float | None:
    """Convert a timeout such as "15m" to seconds."""
    if timeout is None:
        return None
    try:
        return parse_seconds(timeout)
    except ValueError as error:
        raise UsageError(str(error)) from None
