"""The state of a repository, read once and shared by all the functions that look for alerts.

Those functions are called finders. A verdict is the result of checking one commit: the commit and its findings.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.directives import Directive, TracedDirective, describe_directives, trace_directives
from gitmemory.agent.ledger.budget import Budget, BudgetReport, check_budget
from gitmemory.agent.memory.activity import find_last_memory_commit
from gitmemory.agent.memory.writing.committing import uncommitted_files
from gitmemory.agent.runs.context import find_start_commit
from gitmemory.agent.runs.journal import load_journal
from gitmemory.agent.runs.records import RunRecord, read_latest_records
from gitmemory.agent.runs.remote import Remote
from gitmemory.agent.runs.state import LocalState, is_running
from gitmemory.agent.schedules.pause import Pause, find_local_pause, find_shared_pause, find_sync_remote
from gitmemory.agent.todo.items import Todo, read_todo_list
from gitmemory.agent.todo.questions import WaitingItem, find_waiting_items
from gitmemory.core.base.errors import ConfigError, FileError, MissingObjectError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.check.unreadable import find_unreadable_files, open_leniently
from gitmemory.core.check.verdicts import Verdict, check_commits, find_unfixed_findings
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import Commit, belongs_to_root, get_run_id, list_commits
from gitmemory.core.install.hooks import has_merge_driver
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.agent.schedules.schedules import Schedule

_RECENT_COMMITS = 30  # problems in older commits are left to `gitmemory audit`
_RECENT_RUNS = 5

Finder = Callable[["Situation"], Iterable[Alert]]
_ErrorHandler = Callable[[MissingObjectError], None]


class Situation:
    """The facts about a repository that several finders use. Each fact is read on first use, and then kept."""

    def __init__(self, store: Store, holds_run_lock: bool = False) -> None:
        self.store = store
        self.state = LocalState(store.repository)
        self._caller_holds_run_lock = holds_run_lock  # if so, no other run can be in progress
        self._alerts_by_finder: dict[Finder, list[Alert]] = {}
        self._verdict_by_commit: dict[str, Verdict | None] = {}
        self._missing_paths: set[str] = set()

    def run_finder(self, finder: Finder) -> list[Alert]:
        """Return a finder's alerts, running it only the first time.

        If the finder fails because the config or a memory file is unreadable, it has no alerts. The unreadable file
        gets an alert of its own. The same goes for an old version of a file that git lacks.
        """
        if finder not in self._alerts_by_finder:
            try:
                self._alerts_by_finder[finder] = list(finder(self))
            except (ConfigError, FileError):
                if not self.read_errors:
                    raise
                self._alerts_by_finder[finder] = []
            except MissingObjectError as error:
                self._record_missing_file(error)
                self._alerts_by_finder[finder] = []
        return self._alerts_by_finder[finder]

    def find_unfixed(self, commit: Commit, findings: Sequence[Finding]) -> list[Finding]:
        """Return those of a commit's findings that still stand, or none if git lacks a file that it takes to tell."""
        try:
            return find_unfixed_findings(self.store, commit, findings, self.store.current_snapshot)
        except MissingObjectError as error:  # the findings came from the cache, so nothing has read the file yet
            self._record_missing_file(error)
            return []

    def _record_missing_file(self, error: MissingObjectError) -> None:
        if not error.path:
            raise error
        self._missing_paths.add(error.path)

    @cached_property
    def is_running(self) -> bool:
        """Whether another process is running the agent. Use this sparingly: it takes the run lock for an instant."""
        return not self._caller_holds_run_lock and is_running(self.state)

    @cached_property
    def remote(self) -> Remote | None:
        return find_sync_remote(self.store)

    @cached_property
    def pause(self) -> Pause | None:
        return find_local_pause(self.state) or find_shared_pause(self.store, self.remote)

    @cached_property
    def enforcement(self) -> BudgetReport | None:
        """The budget, together with the spending that it cannot count."""
        return check_budget(self.store)

    @property
    def budget(self) -> Budget | None:
        return self.enforcement.budget if self.enforcement else None

    @property
    def is_stopped_on_purpose(self) -> bool:
        """Whether runs are paused, or the budget is spent."""
        return bool(self.pause or (self.budget and self.budget.stops_runs))

    @cached_property
    def is_set_up(self) -> bool:
        """Whether `gitmemory init` was ever run: here, or in the repository that this one was cloned from."""
        store = self.store
        if store.is_adopted or store.current_snapshot.find_path(store.root.config_path):
            return True
        return has_merge_driver(store.repository)

    @cached_property
    def schedules(self) -> list[Schedule]:
        if not self.store.current_snapshot.list_folder(self.store.root.schedules_folder):
            return []

        from gitmemory.agent.schedules.schedules import load_schedules

        return load_schedules(self.store)

    @cached_property
    def dismissed_ids(self) -> set[str]:
        """The ids of the alerts that the owner has dismissed."""
        dismissals = load_journal(self.store)[DISMISS_TRAILER]
        is_by_owner = cache(self.store.is_owner_commit)
        return {dismissal.value for dismissal in dismissals if is_by_owner(dismissal.commit, dismissal.run)}

    @property
    def has_runs(self) -> bool:
        """Whether gitmemory has ever run the agent here. If not, the agent's commits look like the owner's."""
        return bool(self.records or self.state.load_open_run())

    def is_by_owner(self, commit: Commit) -> bool:
        """Return whether the owner made this commit."""
        return self.store.is_owner_commit(commit.id, get_run_id(commit))

    @cached_property
    def records(self) -> list[RunRecord]:
        """The records of the last few runs, newest first."""
        return read_latest_records(self.store.current_snapshot, self.store.now, _RECENT_RUNS)

    @cached_property
    def recent_commits(self) -> list[Commit]:
        """The last few commits, newest first."""
        return _list_recent_commits(self.store, _RECENT_COMMITS)

    @cached_property
    def commits_since_last_run(self) -> list[Commit]:
        """The recent commits that were made since the last run started. No run has been told about these yet."""
        head = self.store.head.commit
        if not self.records or not head:
            return self.recent_commits
        last_run = self.records[0]
        start_commit = find_start_commit(self.store.repository, last_run.run, last_run.read, head)
        return list(takewhile(lambda commit: commit.id != start_commit, self.recent_commits))

    def check(self, newest_first: Sequence[Commit]) -> list[Verdict]:
        """Return the verdicts on some commits, checking each only once. Skip a commit that cannot be checked."""
        unchecked = [commit for commit in newest_first if commit.id not in self._verdict_by_commit]
        if unchecked:
            verdicts = get_cached_verdicts(self.store, unchecked, on_missing_file=self._record_missing_file)
            new_verdicts = {verdict.commit.id: verdict for verdict in verdicts}
            for commit in unchecked:
                self._verdict_by_commit[commit.id] = new_verdicts.get(commit.id)

        verdicts_or_none = [self._verdict_by_commit[commit.id] for commit in newest_first]
        return [verdict for verdict in verdicts_or_none if verdict]

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdicts on all the recent commits, newest first."""
        return self.check(self.recent_commits)

    @property
    def missing_paths(self) -> list[str]:
        """The files whose content git lacks, so that a recent commit could not be checked.

        Until the memory adopts gitmemory, this covers only the commits that a finder has asked about.
        """
        if self.store.is_adopted:
            self.check(self.recent_commits)
        return sorted(self._missing_paths)

    @cached_property
    def read_errors(self) -> dict[str, str]:
        """The error message for each file that cannot be read, by path."""
        return find_unreadable_files(self.store, self.store.current_snapshot)

    @property
    def has_usable_tree(self) -> bool:
        """Whether the repository has a work tree and a readable config."""
        return self.store.root.config_path not in self.read_errors and not self.store.repository.is_bare

    @cached_property
    def uncommitted_paths(self) -> list[str]:
        """The paths in the whole repository that differ from the last commit."""
        repository = self.store.repository
        return [] if repository.is_bare else repository.uncommitted_paths()

    @cached_property
    def uncommitted_files(self) -> list[str]:
        """The files of this memory, of any role, that differ from the last commit."""
        return [] if self.store.repository.is_bare else uncommitted_files(self.store)

    @cached_property
    def last_memory_commit(self) -> Commit | None:
        """The last commit that changed a memory file or a note."""
        return find_last_memory_commit(self.store)

    @cached_property
    def todo(self) -> Todo:
        return read_todo_list(self.store)

    @cached_property
    def traced_directives(self) -> list[TracedDirective]:
        """The owner's directives with their history, in the same order as `directives`."""
        return trace_directives(self.store, self.store.read_primary(DIRECTIVES))

    @cached_property
    def directives(self) -> list[Directive]:
        """The owner's directives, oldest first."""
        return describe_directives(self.store, self.traced_directives)

    @cached_property
    def items_waiting_for_owner(self) -> list[WaitingItem]:
        """The questions and blocked to-do items that are addressed to the owner."""
        return find_waiting_items(self.store, self.traced_directives, self.directives)


def load_situation(store: Store, holds_run_lock: bool = False) -> Situation:
    """Return a Situation that tolerates unreadable files, so that one such file does not hide the other alerts."""
    lenient_store, read_errors = open_leniently(store)
    situation = Situation(lenient_store, holds_run_lock)
    if read_errors:
        situation.read_errors = read_errors
    return situation


def check_recent_commits(store: Store, count: int, on_missing_file: _ErrorHandler | None = None) -> list[Verdict]:
    """Return the verdicts on the last `count` commits, newest first.

    The findings may come from a cache, so use them to inform the user and never to enforce a rule.
    """
    return get_cached_verdicts(store, _list_recent_commits(store, count), on_missing_file)


def _list_recent_commits(store: Store, count: int) -> list[Commit]:
    """Return those of the last `count` commits that are checked for this memory, newest first."""
    head = store.head.commit
    commits = list_commits(store.repository, f"--max-count={count}", head, "--") if head else []
    shallow_ids = store.repository.shallow_commits()  # what these changed is not known
    commits = [commit for commit in commits if commit.id not in shallow_ids]
    if not store.is_adopted:
        return commits
    return [commit for commit in commits if has_config_at(store, commit.id) and belongs_to_root(commit, store.root)]


def get_cached_verdicts(
    store: Store, newest_first: Sequence[Commit], on_missing_file: _ErrorHandler | None = None
) -> list[Verdict]:
    """Return the verdicts on some commits from the history of HEAD, newest first."""
    oldest_first = newest_first[::-1]
    verdicts = check_commits(store, oldest_first, store.head.commit or "", on_missing_file=on_missing_file)
    return verdicts[::-1]


def has_config_at(store: Store, commit_id: str) -> bool:
    """Return whether a commit contains gitmemory's config file, which means that gitmemory was in use by then."""
    return bool(store.snapshot_at(commit_id).entry(store.root.config_path)[0])
