"""The `Memory` facade. Each method imports what it needs, so that a command pays only for its own work."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gitmemory.api.masked_results import masking_results
from gitmemory.api.results import Beliefs, Checked, Diagnosis, Events, Hits
from gitmemory.core.base.clock import now as clock_now
from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.core.text.durations import seconds_in

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool

    from gitmemory.agent.brief.compose import Brief
    from gitmemory.agent.directives import Directive
    from gitmemory.agent.ledger.balance import Ledger
    from gitmemory.agent.ledger.budget import Budget
    from gitmemory.agent.memory.add import Added
    from gitmemory.agent.memory.compact import Compaction
    from gitmemory.agent.memory.import_file import Imported
    from gitmemory.agent.memory.retract import Retraction
    from gitmemory.agent.memory.show import Work
    from gitmemory.agent.memory.undo import Undo
    from gitmemory.agent.memory.verify import Verification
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


@masking_results
class Memory:
    """The memory in the git repository around `path`. It keeps nothing between calls, and threads may share it.

    Files are named relative to `path`. `clock` gives the time for new entries, and `progress` is told how far a
    long pass has come, as (done, total). Trouble raises a GitMemoryError; a write that the rules refuse, Refused.
    Secrets are masked in every result and error.
    """

    def __init__(
        self,
        path: File = ".",
        *,
        clock: Callable[[], datetime] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.path = Path(path).resolve()
        self._clock, self._progress = clock, progress

    def _open(self) -> Store:
        return Store(Repository(self.path), self._clock, self._progress)

    def _with_file(self, file: File | None) -> tuple[Store, str | None]:
        store = self._open()
        return store, None if file is None else store.relative(file, self.path)

    def _to_read(self, file: File | None = None) -> tuple[Store, str | None]:
        """With no file, there must be a memory to answer from."""
        from gitmemory.core.store.finding import require_memory

        store, path = self._with_file(file)
        if not path:
            require_memory(store)
        return store, path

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
        """Create the missing files and install the hooks. Returns what was done.

        Another tool's layout is adopted as it is, and starts gently unless `strict` is set. `agent` is claude, codex
        or gemini, and sets up all that `run` needs to start that client. `memory` names a file to adopt as the memory.
        """
        from gitmemory.api.setting_up import Options, init

        return init(self.path, Options(pre_commit, claude, strict, agent, memory), self._progress)

    def uninstall(self) -> list[str]:
        """Undo the hooks and the integrations; the files stay. Returns what was done."""
        from gitmemory.api.setting_up import uninstall

        return uninstall(Repository(self.path))

    def doctor(self) -> Diagnosis:
        """What is wrong with the set-up or the runs. Its `needs` are those of `status`."""
        from gitmemory.agent.alerts import ShownIn, alerts
        from gitmemory.agent.alerts.situation import situation_of
        from gitmemory.agent.status.needs import needs

        situation = situation_of(self._open())
        found = Diagnosis(alert.as_finding() for alert in alerts(situation, ShownIn.DOCTOR))
        found.needs = needs(situation)
        return found

    # The owner

    def status(self, *, since: str = "1d") -> Status:
        """What needs the owner, and what changed and was spent since then. An unreadable repository is a need too."""
        from gitmemory.agent.alerts.situation import situation_of
        from gitmemory.agent.status.summary import status
        from gitmemory.core.beliefs.queries import instant

        now = (self._clock or clock_now)()
        start = instant(now if now.tzinfo else now.astimezone(), since, time.min)
        return status(str(self.path), lambda: situation_of(self._open()), start)

    def dismiss(self, id: str) -> Need:
        """End a need of the kind leak, held, charter, loss or directive, with a commit."""
        from gitmemory.agent.status.needs import dismiss

        return dismiss(self._open(), id)

    def accept(self, id: str) -> Settled:
        """Put in force an agent's change to its own limits, by its need's id."""
        from gitmemory.runner.accepting import settle

        return settle(self._open(), id, is_accepted=True)

    def reject(self, id: str, reason: str = "") -> Settled:
        """Drop such a change, and tell the agent so in a directive."""
        from gitmemory.runner.accepting import settle

        return settle(self._open(), id, is_accepted=False, reason=reason)

    def ask(self, text: str) -> Written:
        """File a question as a to-do item that waits for the owner."""
        from gitmemory.agent.todo.questions import ask

        return ask(self._open(), text)

    def answer(self, id: str, text: str, *, author: str = "owner") -> Written:
        """Answer a question or a blocked item, by its need's id, and commit that as a directive."""
        from gitmemory.agent.todo.questions import answer

        return answer(self._open(), id, text, author)

    def budget(self) -> Budget | None:
        """What is spent and what is left, if the committed config sets a budget."""
        from gitmemory.agent.ledger.budget import budget

        return budget(self._open())

    # Checking

    def check(
        self, files: File | Sequence[File] = (), *, staged: bool = False, all: bool = False, fix: bool = False
    ) -> Checked:
        """Judge the work tree or the index against HEAD or, with `all`, every entry however old.

        `fix` first dates the undated entries, and puts them in order.
        """
        from gitmemory.api.checking import check

        store = self._open()
        files = [files] if isinstance(files, str | os.PathLike) else files
        return check(store, [store.relative(file, self.path) for file in files], staged, all, fix)

    def audit(
        self,
        range: str | None = None,
        *,
        was: str | None = None,
        without: Sequence[str] = (),
        cache: bool = True,
        ref: str | None = None,
    ) -> Audit:
        """Judge each commit against its parents: for this root or, from the top, for every root.

        `was` is where the branch stood before a push. The commits that a revision in `without` holds are left out.
        Without `cache`, it neither reads nor keeps earlier verdicts, which whoever can write in .git could forge.
        With `ref`, the branch or tag of origin that was pushed, it judges that push as the push hooks do.
        """
        from gitmemory.core.check.audit import audit_pushed_ref, audit_roots

        left_out = [without] if isinstance(without, str) else without
        if ref:
            return audit_pushed_ref(self._open(), ref, range, was, left_out, cache)
        return audit_roots(self._open(), range, was, left_out, cache)

    @staticmethod
    def explain(rule: str) -> Explanation:
        """Why a rule exists, with a sample that fails it and one that passes."""
        from gitmemory.core.rules.explanation import explain

        return explain(rule)

    # History

    def blame(
        self, file: File | None = None, *, rev: str | None = None, grep: str | None = None, notes: bool = True
    ) -> Beliefs:
        """When each belief of a file, or of the memory, first appeared, and since when it has said what it says."""
        from gitmemory.core.beliefs.queries import blame

        return Beliefs(blame(*self._with_file(file), rev, grep, notes))

    def log(
        self,
        file: File | None = None,
        *,
        since: str | None = None,
        until: str | None = None,
        grep: str | None = None,
        notes: bool = True,
        range: str | None = None,
        event: str | Sequence[str] = (),
        note_events: bool = True,
    ) -> Events[Event]:
        """What happened to beliefs, newest first. `event` names the kinds of event to keep.

        Without `note_events`, the notes that changed are only counted, which is quicker.
        """
        from gitmemory.api import across_roots
        from gitmemory.core.beliefs.queries import kinds_of_event, log

        kinds = kinds_of_event(event)
        store, path = self._with_file(file)

        def read(memory: Store) -> tuple[list[Event], int]:
            events, unlisted = log(memory, path, since, until, grep, notes, range or "", note_events)
            return [each for each in events if not kinds or each.event in kinds], unlisted

        return across_roots.log(store, path, range or "", read)

    def diff(
        self, range: str | None = None, *, since: str | None = None, file: File | None = None, notes: bool = False
    ) -> Diff:
        """The net change in beliefs over A..B or A...B, or since then; by default, in the last week."""
        from gitmemory.api.across_roots import diff

        store, path = self._with_file(file)
        return diff(store, range, since, path, notes)

    def undo(self, run: str, reason: str = "", *, dry_run: bool = False) -> Undo:
        """Take back what a run or a commit taught, in one commit. Directives, ledger rows, code and later work stay."""
        from gitmemory.api.across_roots import undo

        return undo(self._open(), run, reason, dry_run)

    def show(self, id: str, *, file: File | None = None) -> Life | Work:
        """One belief's life, or what a run or a commit did. `file` is needed only for a file that has no role."""
        from gitmemory.api.across_roots import show

        store, path = self._with_file(file)
        return show(store, id, path)

    def at(self, when: str, *, file: File | None = None) -> Knowledge:
        """The files as they were at a date or a revision, or as a run read them."""
        from gitmemory.agent.memory.at import at

        store, path = self._with_file(file)
        return at(store, when, path)

    def restore(self, id: str, *, commit: bool = False) -> Written:
        """Bring a removed entry back, with its own date. With `commit`, and outside a run, commit that alone."""
        from gitmemory.agent.memory.restore import restore
        from gitmemory.agent.memory.writing.committing import write_and_commit

        if commit:
            return write_and_commit(self._open(), lambda store: restore(store, id), "Restore what was removed")
        return restore(self._open(), id)

    def search(
        self, query: str, limit: int = 10, semantic: bool = False, *, runs: int | None = None, file: File | None = None
    ) -> Hits:
        """Live and removed entries, notes, run records and skills; or only the last `runs` records, or one `file`."""
        from gitmemory.agent.search.ranking import search

        store, path = self._with_file(file) if runs else self._to_read(file)
        return Hits(search(store, query, limit, semantic, runs, path))

    # Reading

    def brief(self, max_chars: int | None = None) -> Brief:
        """All that a run must know, in ritual order."""
        from gitmemory.agent.brief.compose import brief

        store = self._open()
        return brief(store if store.current.is_file(store.root.config) else self._to_read()[0], max_chars)

    def todo(self) -> Todo:
        """The to-do list and the next action."""
        from gitmemory.agent.todo.items import todo, with_days
        from gitmemory.core.store.finding import require_list

        require_list(store := self._open())
        return with_days(store, todo(store))

    def ledger(self) -> Ledger:
        """Exact balances, totals by month, and the rows that could not be read."""
        from gitmemory.agent.ledger.balance import ledger

        return ledger(self._open())

    def directives(self) -> list[Directive]:
        """The owner's directives, oldest first."""
        from gitmemory.agent.directives import directives

        return directives(self._open())

    def verify(self) -> Verification:
        """Run the committed checks, and find the beliefs that need another look."""
        from gitmemory.agent.memory.verify import verify

        return verify(self._to_read()[0])

    def report(self, *, since: str = "1d") -> str:
        """The owner's report, as one HTML page. It lists the changes since then."""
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
        replaces: str | Sequence[str] = (),
    ) -> Added:
        """Write a dated entry, in the place of those with the ids in `replaces` or with the label `key`.

        `evidence` is what was seen, as a file or as its bytes. It is stored and cited, and must hold the figures.
        """
        from gitmemory.agent.memory.add import add

        ids = re.findall(r"[^\s,]+", replaces if isinstance(replaces, str) else " ".join(replaces))
        return add(self._open(), text, kind, source, key, self._evidence(evidence), ids)

    def forget(self, id: str, reason: str = "") -> Written:
        """Drop an entry that is out of date, or lift a grave. Returns what went, which `search` still finds."""
        from gitmemory.agent.memory.forget import forget

        return forget(self._open(), id, reason)

    def reconfirm(self, id: str, how: str, *, evidence: File | bytes | None = None) -> Written:
        """Note that a belief was checked again today, and how."""
        from gitmemory.agent.memory.reconfirm import reconfirm

        return reconfirm(self._open(), id, how, self._evidence(evidence))

    def _evidence(self, given: File | bytes | None) -> Evidence | None:
        from gitmemory.agent.memory.writing.evidence import as_evidence, evidence_in

        if given is None:
            return None
        store = self._open()
        if isinstance(given, bytes):
            return as_evidence(store, given)
        return evidence_in(store, self.path / given)

    def retract(self, id: str, reason: str, *, commit: bool = False) -> Retraction:
        """Take a belief out as false, and leave one line in the graveyard. `commit` is as for `restore`."""
        from gitmemory.agent.memory.retract import retract
        from gitmemory.agent.memory.writing.committing import write_and_commit

        if commit:
            return write_and_commit(self._open(), lambda store: retract(store, id, reason), "Retract a false belief")
        return retract(self._open(), id, reason)

    def todo_add(self, text: str, *, top: bool = False, after: str | date | None = None) -> Written:
        """Add an item at the end of the active list, or at its top. It waits for the day `after`."""
        from gitmemory.agent.todo.editing import add

        return add(self._open(), text, top, after=str(after or ""))

    def todo_done(self, item: str | int) -> Written:
        """Tick an item, named by its number or by words that only it has."""
        from gitmemory.agent.todo.editing import done

        return done(self._open(), str(item))

    def todo_block(self, item: str | int, on: str, unblocks: str) -> Written:
        """Mark an item as blocked on something, which someone can unblock."""
        from gitmemory.agent.todo.editing import block

        return block(self._open(), str(item), on, unblocks)

    def todo_unblock(self, item: str | int) -> Written:
        """Take the block off an item."""
        from gitmemory.agent.todo.editing import unblock

        return unblock(self._open(), str(item))

    def todo_top(self, item: str | int) -> Written:
        """Make an item the next action."""
        from gitmemory.agent.todo.editing import top

        return top(self._open(), str(item))

    def ledger_add(self, amount: str, description: str, source: str = "") -> Written:
        """Book a transaction, such as "+7.00 USD"."""
        from gitmemory.agent.ledger.booking import add

        return add(self._open(), str(amount), description, source)

    def ledger_reverse(self, row: str | int, reason: str = "") -> Written:
        """Cancel a row, named by its line, its transaction's id or its own, with an opposite one."""
        from gitmemory.agent.ledger.booking import reverse

        return reverse(self._open(), str(row), reason)

    def directive_add(
        self, text: str, *, author: str = "owner", commit: bool = True, standing: bool = False
    ) -> Written:
        """Append a directive, and commit that alone. A `standing` one is in every brief."""
        from gitmemory.agent.directives import add
        from gitmemory.core.formats.directive_phrases import as_standing

        return add(self._open(), as_standing(text) if standing and text.strip() else text, author, commit)

    def directive_retire(self, directive: str | int, reason: str = "", *, author: str = "owner") -> Written:
        """Append and commit a directive that ends an earlier one, named by its number or its words."""
        from gitmemory.agent.directives import retire

        return retire(self._open(), str(directive), reason, author)

    def directive_ack(self, note: str = "", directive: str | int | None = None) -> Written:
        """Acknowledge a directive; by default, the newest that has no ack."""
        from gitmemory.agent.directives import ack

        return ack(self._open(), note, None if directive is None else str(directive))

    def compact(self, *, dry_run: bool = False) -> Compaction:
        """Get the memory back under 80% of its cap, and clear done to-do items."""
        from gitmemory.agent.memory.compact import compact

        return compact(self._open(), dry_run)

    def import_file(self, file: File) -> Imported:
        """Take in a JSON brain, a JSON notebook or a YAML store of facts."""
        from gitmemory.agent.memory.import_file import import_file

        return import_file(self._open(), self.path / file)

    def publish(self, *files: File) -> str:
        """Commit files that were held back, on the owner's word that they may go out. Returns the commit."""
        from gitmemory.agent.runs.publish import publish

        store = self._open()
        return publish(store, [store.relative(file, self.path) for file in files])

    def quarantine(self, path: File) -> str:
        """Set a file or folder aside. Returns where it now is."""
        from gitmemory.agent.memory.quarantine import quarantine

        store = self._open()
        return quarantine(store, store.relative(path, self.path))

    # Running

    def run(
        self,
        command: Sequence[str] = (),
        *,
        task: str = "",
        timeout: str | float | None = None,
        conversation: str = "",
        transcript: bool = False,
        deliver: str = "",
    ) -> Run:
        """One guarded run of `command`, or of the one in the committed config."""
        from gitmemory.runner.run import Request, run

        if isinstance(command, str):
            raise UsageError('a command is a list of words, such as ["claude", "-p"]')
        return run(self._open(), Request(command, task, _seconds(timeout), conversation, transcript, deliver))

    def session(
        self,
        *,
        task: str = "",
        timeout: str | float | None = None,
        conversation: str = "",
        transcript: bool = False,
        deliver: str = "",
    ) -> AbstractContextManager[Session]:
        """One guarded run, whose agent is the body of a `with` statement. Raises Skipped if it is not to start.

        Nothing stops the body at the `timeout`. That is how long other clones keep out.
        """
        from gitmemory.runner.run import Request
        from gitmemory.runner.session import session

        return session(self._open(), Request((), task, _seconds(timeout), conversation, transcript, deliver))

    def anthropic_tool(self) -> BetaAbstractMemoryTool:
        """The memory tool of Anthropic's SDK, with /memories as this memory's root. Needs the anthropic extra."""
        if not find_spec("anthropic"):
            raise UsageError("this needs the anthropic extra: pip install '.[anthropic]' in a clone of gitmemory")
        from gitmemory.integrations.anthropic_tool import MemoryTool

        self._open().repository.require_work_tree()
        return MemoryTool(self._open)

    def anthropic_async_tool(self) -> BetaAsyncAbstractMemoryTool:
        """The same tool, for the tool runner of `AsyncAnthropic`."""
        tool = self.anthropic_tool()  # first, as it reports a missing extra
        from gitmemory.integrations.anthropic_tool import AsyncMemoryTool

        return AsyncMemoryTool(tool)

    def runs(self) -> Events[RunEvent]:
        """The events of all runs, oldest first."""
        from gitmemory.agent.runs.record_index import all_events

        return Events(all_events(self._open()))

    def pause(self, reason: str = "", *, everywhere: bool = False) -> None:
        """Start no run until `resume`: in this clone or, through the remote, in any."""
        from gitmemory.agent.schedules.pause import pause

        pause(self._open(), reason, everywhere)

    def resume(self) -> bool:
        """Lift a pause of either kind. Returns whether there was one."""
        from gitmemory.agent.schedules.pause import resume

        return resume(self._open())

    def schedules(self) -> list[Schedule]:
        """Every schedule, with when it is next due."""
        from gitmemory.agent.schedules.schedules import schedules

        return schedules(self._open())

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
        """Add a recurring run. Inside a run it is the agent's own, and inherits that run's delivery."""
        from gitmemory.agent.schedules.editing import add

        return add(self._open(), name, cron, prompt, timezone, deliver, as_agent)

    def schedule_remove(self, name: str, *, as_agent: bool = False) -> Schedule:
        """Remove a schedule. An agent may remove only its own."""
        from gitmemory.agent.schedules.editing import remove

        return remove(self._open(), name, as_agent)

    def schedule_export(self, to: str) -> str:
        """What makes cron, systemd, github or kubernetes call `tick`."""
        from gitmemory.runner.export import export

        return export(self._open(), to)

    def tick(self, *, save_only: bool = False) -> Tick:
        """Run each schedule that is due, once. With `save_only`, just end a run that was cut off, and push its work."""
        from gitmemory.runner.tick import tick

        return tick(self._open(), save_only)


def _seconds(timeout: str | float | None) -> float | None:
    try:
        return None if timeout is None else seconds_in(timeout)
    except ValueError as error:
        raise UsageError(str(error)) from None
