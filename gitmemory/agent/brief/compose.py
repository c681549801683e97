"""Assemble the brief: everything that an agent with no context needs to know, in the order that it should read it.

The brief starts with alerts and the owner's directives, goes on to the ledger and the to-do list, and ends with the
memory itself. `fitting.py` cuts it down to a character limit.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from gitmemory.agent.alerts import ShownIn, find_alerts
from gitmemory.agent.alerts.commits import describe_owner_changes
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.brief import summary_lines
from gitmemory.agent.brief.directive_lines import (
    count_inactive_directives,
    format_directive,
    format_required_directives,
    select_other_directives,
    select_standing_directives,
)
from gitmemory.agent.brief.fitting import BriefLine, Section, fit_sections, make_safe_line
from gitmemory.agent.brief.last_note import outline_note
from gitmemory.agent.brief.memory_sections import (
    CORRECTION_MARK,
    build_memory_sections,
    get_memory_cap,
    is_memory_within_cap,
)
from gitmemory.agent.brief.tags import TaggedText, Tagger
from gitmemory.agent.directives import Directive
from gitmemory.agent.ledger import balance
from gitmemory.agent.ledger.balance import Ledger
from gitmemory.agent.ledger.budget import Budget
from gitmemory.agent.memory.verify import CheckResult
from gitmemory.agent.memory.verify.doubts import Doubt, describe_read_errors, find_doubts
from gitmemory.agent.todo.items import Todo, TodoItem, warn_of_old_steps, with_written_days
from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs.live import LiveBelief, live_beliefs
from gitmemory.core.check.unreadable import open_leniently
from gitmemory.core.formats.directives import DIRECTIVES, describe_unclear_order
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import sort_dated_notes
from gitmemory.core.formats.unread import UnreadRow
from gitmemory.core.git.commits import list_commits
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.store.deletions import describe_deleted_memory
from gitmemory.core.store.handover import read_current_notes
from gitmemory.core.store.missing_versions import read_despite_missing_versions
from gitmemory.core.store.preconditions import has_memory
from gitmemory.core.store.skills import Skill, read_skills
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import make_printable, redact
from gitmemory.core.text.words import one_line

_MAX_LISTED_RUNS = 3
_MAX_LISTED_NOTES = 2
_MAX_RUN_LINE_CHARS = 300
_MAX_OUTLINE_CHARS = 390

# A line may take up a sixth of the brief, within these bounds.
_LONG_LINES_PER_BRIEF = 6
_LOWEST_LINE_LIMIT = 80
_HIGHEST_LINE_LIMIT = 700

# More than this fraction of the brief is reserved for directives, so directives that total less always fit.
_SHARE_THAT_ALWAYS_FITS = 0.2

_CORRECTION_ADVICE = "If a later entry corrects the one above it, merge them: `gitmemory add TEXT --replaces ID ID`.\n"
_CLOSING = (
    "If only the owner can decide something, use `gitmemory ask TEXT`.\n"
    "Before you act, restate the current state and the next action in two sentences."
)


@dataclass(frozen=True)
class Grave:
    """A killed idea: what was tried, and why it should not be tried again."""

    attempt: str
    result: str


@dataclass(frozen=True)
class Brief:
    """The summary from which an agent resumes its work. `text` is the version that the agent reads.

    Only `text` is cut to the size limit. `omitted` counts the lines that were left out of each of its sections.
    """

    updated: str | None  # the time of the last commit
    current_state: str
    next_action: str | None
    open_items: list[TodoItem]
    graveyard: list[Grave]
    alerts: list[str]
    directives: list[Directive]
    balances: dict[str, Decimal]  # by currency
    doubts: list[Doubt]  # the entries that should be verified again
    skills: list[Skill]
    omitted: dict[str, int]
    text: str
    notes: list[str] = field(default_factory=list)  # the paths of the newest dated notes
    unread: list[UnreadRow] = field(default_factory=list)  # unparsed ledger lines that could change `balances`
    budget: Budget | None = None

    def __str__(self) -> str:
        return self.text


def build_brief(
    store: Store,
    max_chars: int | None = None,
    checks: Sequence[CheckResult] = (),
    news: Sequence[str] = (),
    is_for_run: bool = False,
) -> Brief:
    """Build the brief. A run passes the results of its `checks`, and any `news` about its own start.

    With `is_for_run`, the memory is shown in full, and `max_chars` limits only the other sections. If the memory is
    larger than its cap, then the limit is raised by the size of the cap instead.
    """
    if max_chars is not None and max_chars < 1:
        raise UsageError(f"a brief needs at least one character, but the size limit is {max_chars}")

    store, read_errors = open_leniently(store)
    warnings = [f"{error}. So this brief may lack some or all of {path}." for path, error in read_errors.items()]

    def compose(store: Store, history_warnings: list[str]) -> Brief:
        all_news = [*warnings, *history_warnings, *news]
        return _compose(Situation(store), max_chars, checks, all_news, read_errors, is_for_run)

    return read_despite_missing_versions(store, compose)


def find_omitted_directives(situation: Situation) -> list[Directive]:
    """Return the directives that every run should read, but that the brief shortens or leaves out."""
    line_by_number = format_required_directives(situation.directives)
    total_chars = sum(len(line) for line in line_by_number.values())
    if total_chars < _SHARE_THAT_ALWAYS_FITS * situation.store.enforced_config.brief_chars:
        return []

    text = _compose(situation, is_for_run=situation.has_runs).text
    return [
        situation.directives[number - 1]
        for number, line in line_by_number.items()
        if make_printable(one_line(line)) not in text
    ]


def _compose(
    situation: Situation,
    max_chars: int | None = None,
    checks: Sequence[CheckResult] = (),
    news: Sequence[str] = (),
    unreadable_paths: Collection[str] = (),
    is_for_run: bool = False,
) -> Brief:
    store = situation.store
    beliefs = live_beliefs(store)
    skills = [skill for skill, _ in read_skills(store.current_snapshot)]
    todo = with_written_days(store, situation.todo)
    ledger = balance.total_ledger(store)
    alert_texts = _collect_alerts(situation, checks, news)
    read_errors: list[str] = []
    failures = {check.name: check.failure for check in checks}
    doubted_entries = find_doubts(store, beliefs, failures, read_errors=read_errors)
    note_paths = sort_dated_notes(store.note_paths)[:_MAX_LISTED_NOTES]

    max_chars = max_chars or store.enforced_config.brief_chars
    is_memory_uncut = is_for_run and is_memory_within_cap(store)
    if is_for_run and not is_memory_uncut:
        max_chars += get_memory_cap(store)

    builder = _SectionBuilder(situation, max_chars, Tagger(store, doubted_entries))
    tasks = {(todo.source, task.line): task.item for task in todo.items if todo.source}
    first_sections = [
        builder.build_alerts(alert_texts),
        *builder.build_owner_sections(),
        *builder.build_money_sections(ledger),
        *builder.build_todo_sections(todo, unreadable_paths, beliefs),
        builder.build_current_notes(),
    ]
    room = max_chars - sum(len(line.text) for section in first_sections for line in section.lines)
    memory = build_memory_sections(
        store, beliefs, doubted_entries, room, builder.max_line_chars, is_memory_uncut, tasks
    )
    sections = [
        *first_sections,
        *memory.news,
        *memory.body,
        *builder.build_note_sections(note_paths),
        builder.build_doubts(doubted_entries, read_errors),
        memory.graveyard,
        *builder.build_reference_sections(skills),
    ]

    opening = f"# Brief for {store.now:%A %Y-%m-%d %H:%M %Z}".strip()
    closing = _CLOSING
    if any(_has_corrections(section) for section in memory.news + memory.body):
        closing = _CORRECTION_ADVICE + closing
    text, omitted = fit_sections(opening, sections, closing, max_chars)

    return Brief(
        updated=_get_last_commit_date(store),
        current_state="\n".join(entry.labelled_text for entry in _select_entries(beliefs, "state")),
        next_action=todo.next_action,
        open_items=[item for item in todo.items if item.status != "done"],
        graveyard=[_read_killed_idea(entry) for entry in _select_entries(beliefs, "killed")],
        alerts=alert_texts,
        directives=situation.directives,
        balances=ledger.balances,
        doubts=doubted_entries,
        skills=skills,
        omitted=omitted,
        text=text,
        notes=note_paths,
        unread=ledger.unread,
        budget=situation.budget,
    )


class _SectionBuilder:
    """Builds the sections of the brief that are not memory entries. See `Section` for `rank` and `share`."""

    def __init__(self, situation: Situation, max_chars: int, tagger: Tagger) -> None:
        self._tagger = tagger
        self._situation = situation
        self._store = situation.store
        self._max_chars = max_chars
        self.max_line_chars = max(_LOWEST_LINE_LIMIT, min(_HIGHEST_LINE_LIMIT, max_chars // _LONG_LINES_PER_BRIEF))

    def build_alerts(self, alert_texts: Sequence[str]) -> Section:
        lines = self._make_bullets(alert_texts)
        return Section("Alerts", lines, rank=1, share=0.12, see_also="`gitmemory audit`", is_essential=True)

    def build_owner_sections(self) -> list[Section]:
        directives = self._situation.directives
        # Directives may be longer than other lines, since cutting one short could change its meaning.
        standing_lines = self._make_directive_lines(select_standing_directives(directives), self._max_chars // 2)
        other_lines = self._make_directive_lines(select_other_directives(directives), 3 * self.max_line_chars)
        other_lines += self._make_bullets(count_inactive_directives(directives))
        if order_warning := describe_unclear_order(self._store.read_primary(DIRECTIVES)):
            [warning_line] = self._make_bullets([order_warning], 3 * self.max_line_chars)
            other_lines.insert(0, warning_line._replace(position=-len(directives)))

        return [
            Section(
                "Standing directives",
                standing_lines,
                rank=1,
                share=0.5,
                see_also="`gitmemory directive`",
                is_essential=True,
            ),
            Section(
                "Directives (where two conflict, the newer wins)",
                other_lines,
                rank=2,
                share=0.3,
                see_also="`gitmemory directive`",
                is_essential=True,
            ),
            Section(
                "The owner's changes (since the last run; do not revert them)",
                self._make_bullets(describe_owner_changes(self._situation)),
                rank=4,
                share=0.06,
                see_also="`gitmemory log`",
            ),
        ]

    def build_money_sections(self, ledger: Ledger) -> list[Section]:
        budget_lines = self._make_bullets(summary_lines.describe_budget(self._situation.budget))
        ledger_lines = self._make_bullets(summary_lines.describe_ledger(self._store, ledger, self._tagger))
        return [
            Section("Budget", budget_lines, rank=1, share=0.1, see_also="`gitmemory status`"),
            Section("Ledger", ledger_lines, rank=4, share=0.04, see_also="`gitmemory ledger`"),
        ]

    def build_todo_sections(
        self, todo: Todo, unreadable_paths: Collection[str], beliefs: Sequence[LiveBelief]
    ) -> list[Section]:
        next_texts = [summary_lines.describe_next_action(self._store, todo, unreadable_paths, self._tagger)]
        next_action = self._make_bullets([*next_texts, *warn_of_old_steps(todo, beliefs)])
        blocked_tasks = self._make_bullets(summary_lines.describe_blocked_tasks(self._situation, todo, self._tagger))
        later_tasks = self._make_bullets(summary_lines.describe_later_tasks(self._store, todo, self._tagger))
        return [
            Section("Next action", next_action, rank=0, share=0.1, see_also="`gitmemory todo`", is_essential=True),
            Section("Blocked", blocked_tasks, rank=6, share=0.04, see_also="`gitmemory todo`"),
            Section("Then", later_tasks, rank=13, share=0.04, see_also="`gitmemory todo`"),
        ]

    def build_current_notes(self) -> Section:
        notes = read_current_notes(self._store)
        lines = self._make_bullets(outline_note(notes[0], self._tagger) if notes else [], max_chars=_MAX_OUTLINE_CHARS)
        return Section("Last note (read it before you go on)", lines, rank=5, share=0.09, see_also="see Notes")

    def build_note_sections(self, note_paths: Sequence[str]) -> list[Section]:
        if not note_paths:
            return []
        listing = self._make_bullets([", ".join(note_paths)])
        quotes = self._make_bullets(summary_lines.quote_end_of_note(self._store, note_paths[0], self._tagger))
        quotes = [line._replace(position=-index) for index, line in enumerate(quotes)]  # print them in file order
        return [
            Section("Notes (the newest)", listing, rank=5, share=0.03, see_also="`gitmemory search WORDS`"),
            Section("The newest note (from its end)", quotes, rank=16, share=0.05, see_also="read it"),
        ]

    def build_doubts(self, doubted_entries: Sequence[Doubt], read_errors: Sequence[str]) -> Section:
        texts = summary_lines.describe_doubts(doubted_entries)
        if read_errors:
            texts.insert(0, describe_read_errors(read_errors))
        return Section(
            "Re-verify (then `gitmemory reconfirm ID HOW`, `forget ID` or `retract ID WHY`)",
            self._make_bullets(texts),
            rank=11,
            share=0.04,
            see_also="`gitmemory verify`",
        )

    def build_reference_sections(self, skills: Sequence[Skill]) -> list[Section]:
        skill_lines = self._make_bullets(summary_lines.describe_skill(skill) for skill in skills)
        run_texts = [summary_lines.describe_run(record) for record in self._situation.records[:_MAX_LISTED_RUNS]]
        run_lines = self._make_bullets(run_texts, max_chars=_MAX_RUN_LINE_CHARS)
        size_lines = self._make_bullets(summary_lines.describe_size_limits(self._store))
        return [
            Section("Skills", skill_lines, rank=12, share=0.02, see_also="see skills/"),
            Section("Last runs", run_lines, rank=14, share=0, see_also="`gitmemory runs`"),
            Section("Headroom", size_lines, rank=7, share=0.03, see_also="`gitmemory check`"),
        ]

    def _make_bullets(self, texts: Iterable[str | TaggedText], max_chars: int | None = None) -> list[BriefLine]:
        if max_chars is None:
            max_chars = self.max_line_chars
        lines = []
        for text in texts:
            if isinstance(text, str):
                text = TaggedText("", text)
            bullet = f"- {text.tag}" if text.tag else "-"
            lines.append(BriefLine(f"{bullet} {make_safe_line(text.text, max_chars)}"))
        return lines

    def _make_directive_lines(self, directives: Sequence[Directive], max_chars: int) -> list[BriefLine]:
        """Return lines that are printed newest first, whichever of them there is room for."""
        path = self._store.layout.primary_path(DIRECTIVES)
        texts = [self._tagger.tag(path, directive.line, format_directive(directive)) for directive in directives]
        lines = zip(self._make_bullets(texts, max_chars), directives, strict=True)
        return [line._replace(position=-directive.number) for line, directive in lines]


def _collect_alerts(situation: Situation, checks: Sequence[CheckResult], news: Sequence[str]) -> list[str]:
    texts = list(news)
    if deletion := _describe_committed_deletion(situation.store):
        texts.append(f"{deletion}.")
    texts += [alert.sentence for alert in find_alerts(situation, ShownIn.BRIEF)]
    texts += [f"The check {check.name} failed ({check.failure})." for check in checks if not check.passed]
    return texts


def _describe_committed_deletion(store: Store) -> str:
    """Return which commit deleted the memory, or "". An uncommitted deletion has an alert of its own."""
    if has_memory(store) or any(store.head.is_file(path) for path in store.layout.paths(MEMORY)):
        return ""
    return describe_deleted_memory(store)


def _has_corrections(section: Section) -> bool:
    return any(CORRECTION_MARK in line.text for line in section.lines)


def _get_last_commit_date(store: Store) -> str | None:
    if not store.head.commit:
        return None
    last_commits = list_commits(store.repository, "-1", store.head.commit, "--", messages=False)
    return last_commits[0].date if last_commits else None


def _select_entries(beliefs: Sequence[LiveBelief], kind: str) -> list[Entry]:
    return [belief.entry for belief in beliefs if belief.entry.marks.broad_kind == kind]


def _read_killed_idea(entry: Entry) -> Grave:
    idea, reason = marks_of(redact(entry.text)).post_mortem
    return Grave(attempt=with_label(entry.label, idea), result=reason)
