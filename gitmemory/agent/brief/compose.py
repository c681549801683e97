"""All that a run must know, in ritual order."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from gitmemory.agent.alerts import ShownIn, alerts
from gitmemory.agent.alerts.commits import owners_changes
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.brief.directive_lines import other_lines, owed_a_place, standing_lines
from gitmemory.agent.brief.fitting import BriefLine, Section, as_text, fit
from gitmemory.agent.brief.memory_sections import LATER, is_within_cap, memory_sections, room_for_memory
from gitmemory.agent.directives import Directive
from gitmemory.agent.ledger import balance
from gitmemory.agent.ledger.balance import Ledger
from gitmemory.agent.ledger.budget import Budget, in_words
from gitmemory.agent.memory.verify import CheckResult
from gitmemory.agent.memory.verify.doubts import Doubt, doubts, told_once
from gitmemory.agent.runs.records import RunRecord
from gitmemory.agent.todo.items import Todo, TodoItem, with_days
from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs.live import live_beliefs
from gitmemory.core.check.between import used_by_others
from gitmemory.core.check.unreadable import open_leniently
from gitmemory.core.formats.directives import DIRECTIVES, doubt_about_order
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES, newest_first
from gitmemory.core.formats.todo import TODO
from gitmemory.core.formats.unread import UnreadRow, summed_up
from gitmemory.core.git.commits import commits
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.rules.files import NEAR_CAP, usage
from gitmemory.core.store.skills import Skill, skills_in
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import printable, redact
from gitmemory.core.text.words import one_line, shorten

_LISTED_RUNS, _NAMED_NOTES, _QUOTED_ENTRIES, _NAMED_ROWS = 3, 2, 10, 3
_SURE_TO_FIT = 0.2  # of the brief, which holds more than this for the directives
_ON_LATER = "Where a later entry corrects the one above it, `gitmemory add TEXT --replaces ID ID` makes them one.\n"
_CLOSING = (
    "What only the owner can decide, put to them with `gitmemory ask TEXT`.\n"
    "Before you act, restate the current state and the next action in two sentences."
)


@dataclass(frozen=True)
class Grave:
    attempt: str
    result: str


@dataclass(frozen=True)
class Brief:
    """`text` is what the agent reads. Only it is cut to the budget, and `omitted` counts the lines that it lost."""

    updated: str | None
    current_state: str
    next_action: str | None
    open_items: list[TodoItem]
    graveyard: list[Grave]
    alerts: list[str]
    directives: list[Directive]
    balances: dict[str, Decimal]
    doubts: list[Doubt]
    skills: list[Skill]
    omitted: dict[str, int]
    text: str
    notes: list[str] = field(default_factory=list)  # the newest dated ones
    unread: list[UnreadRow] = field(default_factory=list)  # the ledger's lines that could change `balances`
    budget: Budget | None = None

    def __str__(self) -> str:
        return self.text


def brief(
    store: Store,
    max_chars: int | None = None,
    checks: Sequence[CheckResult] = (),
    news: Sequence[str] = (),
    is_for_run: bool = False,
) -> Brief:
    """A run passes in the results of its `checks`, and any `news` of its own start.

    Its brief has the whole memory beside `max_chars` for all else. A memory past its cap gets as much room as the cap.
    """
    if max_chars is not None and max_chars < 1:
        raise UsageError("a brief needs at least one character")
    store, unreadable = open_leniently(store)
    news = [*(f"{why}. So this brief may lack some or all of {path}." for path, why in unreadable.items()), *news]
    return brief_of(Situation(store), max_chars, checks, news, unreadable, is_for_run)


def brief_of(
    situation: Situation,
    max_chars: int | None = None,
    checks: Sequence[CheckResult] = (),
    news: Sequence[str] = (),
    unreadable: Collection[str] = (),
    is_for_run: bool = False,
) -> Brief:
    store = situation.store
    beliefs, max_chars = live_beliefs(store), max_chars or store.policy.brief_chars
    is_whole = is_for_run and is_within_cap(store)
    max_chars += room_for_memory(store) if is_for_run and not is_whole else 0
    records, skills = situation.records[:_LISTED_RUNS], [skill for skill, _ in skills_in(store.current)]
    todo, ledger, directives = with_days(store, situation.todo), balance.ledger(store), situation.directives
    failed = [f"The check {result.name} failed ({result.failure})." for result in checks if not result.passed]
    raised = [alert.sentence for alert in alerts(situation, ShownIn.BRIEF)]
    warnings, doubted = [*news, *raised, *failed], doubts(store, beliefs, {each.name: each.failure for each in checks})
    width = max(80, min(700, max_chars // 6))

    def listed(texts: Sequence[str], limit: int = width) -> list[BriefLine]:
        return [BriefLine(f"- {as_text(text, limit)}") for text in texts]

    def standing(kind: str) -> list[str]:
        return [belief.entry.labelled_text for belief in beliefs if belief.entry.marks.standing == kind]

    def of(status: str) -> list[TodoItem]:
        return [item for item in todo.items if item.status == status and item.item != todo.next_action]

    *memory, graveyard = memory_sections(store, beliefs, doubted, width, is_whole)
    notes = newest_first(store.layout.notes(store.current))[:_NAMED_NOTES]
    orders = [*filter(None, [doubt_about_order(store.document(DIRECTIVES))]), *other_lines(directives)]
    budget = [in_words(situation.budget) + ". At the limit, runs stop."] if situation.budget else []
    sections = [
        Section("Alerts", listed(warnings), 1, 0.12, "`gitmemory audit`"),
        Section(
            "Standing directives", listed(standing_lines(directives), max_chars // 2), 1, 0.5, "`gitmemory directive`"
        ),
        Section(
            "Directives (where two conflict, the newer wins)",
            listed(orders, 3 * width),
            2,
            0.3,
            "`gitmemory directive`",
        ),
        Section(
            "The owner's changes (since the last run; they stand)",
            listed(owners_changes(situation)),
            4,
            0.06,
            "`gitmemory log`",
        ),
        Section("Budget", listed(budget), 1, 0.1, "`gitmemory status`"),
        Section("Ledger", listed(_score(store, ledger)), 4, 0.04, "`gitmemory ledger`"),
        Section("Next action", listed([_next_action(store, todo, unreadable)]), 0, 0.1, "`gitmemory todo`"),
        Section("Blocked", listed(_blocked(situation, of("blocked"))), 6, 0.04, "`gitmemory todo`"),
        Section("Then", listed([item.dated(store.today) for item in of("open")]), 13, 0.04, "`gitmemory todo`"),
        *memory,
        Section("Notes (the newest)", listed([", ".join(notes)] if notes else []), 5, 0.03, "`gitmemory search WORDS`"),
        Section("The newest note (from its end)", listed(_last_entries(store, notes)), 16, 0.05, "read it"),
        Section(
            "Re-verify (then `gitmemory reconfirm ID HOW`, `forget ID` or `retract ID WHY`)",
            listed(_doubts(doubted)),
            11,
            0.04,
            "`gitmemory verify`",
        ),
        graveyard,
        Section(
            "Skills",
            listed([*map(_skill, skills)]),
            12,
            0.02,
            "see skills/",
        ),
        Section("Last runs", listed(list(map(_run, records)), 300), 14, 0, "`gitmemory runs`"),
        Section("Headroom", listed(_headroom(store)), 7, 0.03, "`gitmemory check`"),
    ]
    has_later = any(LATER in line.text for section in memory for line in section.lines)
    opening, closing = f"# Brief for {store.now:%A %Y-%m-%d %H:%M %Z}".strip(), _ON_LATER * has_later + _CLOSING
    text, omitted = fit(opening, sections, closing, max_chars)
    last = commits(store.repository, "-1", store.head.commit, "--", messages=False) if store.head.commit else []
    return Brief(
        updated=last[0].date if last else None,
        current_state="\n".join(standing("state")),
        next_action=todo.next_action,
        open_items=[item for item in todo.items if item.status != "done"],
        graveyard=[_grave(belief.entry) for belief in beliefs if belief.entry.marks.standing == "killed"],
        alerts=warnings,
        directives=directives,
        balances=ledger.balances,
        doubts=doubted,
        skills=skills,
        omitted=omitted,
        text=text,
        notes=notes,
        unread=ledger.unread,
        budget=situation.budget,
    )


def directives_left_out(situation: Situation) -> list[Directive]:
    """The directives that the owner would expect every run to read, and that the brief does not have whole."""
    owed = owed_a_place(situation.directives)
    if sum(map(len, owed.values())) < _SURE_TO_FIT * situation.store.policy.brief_chars:
        return []
    text = brief_of(situation, is_for_run=situation.has_runs).text
    return [situation.directives[at - 1] for at, line in owed.items() if printable(one_line(line)) not in text]


def _blocked(situation: Situation, items: list[TodoItem]) -> list[str]:
    """An answer that was typed by hand leaves its item for the agent to settle."""
    answers = {waiting.line: waiting.answer for waiting in situation.waiting if waiting.answer}
    return [
        f"Answered in directive #{answers[item.line]}, so tick or unblock it: {item.item}"
        if item.line in answers
        else item.dated(situation.store.today)
        for item in sorted(items, key=lambda each: each.line not in answers)
    ]


def _score(store: Store, ledger: Ledger) -> list[str]:
    if not ledger.balances and not ledger.unread:
        return ["No transactions yet."] if store.document(LEDGER).text else []
    month = ledger.months.get(str(store.today)[:7], {})
    sums = [
        f"{value:f} {currency} ({month.get(currency, 0):+} this month)" for currency, value in ledger.balances.items()
    ]
    first, rest = summed_up(ledger.unread, _NAMED_ROWS)
    unread = [f"Not counted, line {row.line}: {row.problem}" for row in first] + [
        f"Not counted, {each}" for each in rest
    ]
    return [balance.balance_in_words(ledger, ", ".join(sums) or "none"), *unread]


def _next_action(store: Store, todo: Todo, unreadable: Collection[str]) -> str:
    path = store.layout.primary(TODO)
    if not todo.next_action and (path in unreadable or (todo.unread and not todo.items)):
        return f"Not known: no task could be read from {path}. Read it yourself."
    if first := next((item for item in todo.items if item.item == todo.next_action), None):
        doubt = next((f" (It may be done: {row.problem}.)" for row in todo.unread if row.line == first.line), "")
        return first.dated(store.today) + doubt
    if not (path and store.current.spelled(path)):
        return "None: there is no to-do list yet. `gitmemory todo add` starts one."
    left = {item.status for item in todo.items} - {"done"}
    cause = "every open item is blocked" + " or waits for its day" * ("open" in left) if left else "the list is empty"
    return f"None: {cause}. Choose one from the charter's goals, and `gitmemory todo add` it."


def _doubts(doubted: list[Doubt]) -> list[str]:
    return [
        f"{doubt.id} {shorten(doubt.text, 90)} — {doubt.message}" if doubt.id else doubt.message
        for doubt in told_once(doubted)
    ]


def _last_entries(store: Store, notes: list[str]) -> list[str]:
    entries = NOTES.standing(store.read(notes[0], NOTES)) if notes else []
    return [entry.labelled_text for entry in entries[::-1][:_QUOTED_ENTRIES]]


def _skill(skill: Skill) -> str:
    return f"{skill.name}{f' v{skill.version}' * bool(skill.version)}: {skill.description} ({skill.path})"


def _run(record: RunRecord) -> str:
    """What was said in a conversation is for that conversation alone."""
    said = "in a conversation" if record.conversation else record.output[-240:] or "no output"
    return f"{record.run} {record.outcome}: {said}"


def _headroom(store: Store) -> list[str]:
    lines, layout = [], store.layout
    for role, _, path in layout.homes:
        document, cap = store.read(path, role), store.policy.caps.get(role.name)
        if cap and layout.is_capped(path, store.policy):
            used = ", ".join(f"{used:,} of {limit:,} {unit}" for unit, used, limit in usage(document, cap))
            is_tight = any(used > NEAR_CAP * limit for _, used, limit in usage(document, cap))
            advice = "; run `gitmemory compact`" if is_tight and path == layout.primary(role) else ""
            lines.append(f"{path}: {used} (about {document.size // 4:,} tokens){advice}")
        for limit in layout.limits(path):
            size = limit.used_by(document.text) + used_by_others(limit, path, store.current)
            if size > NEAR_CAP * limit.amount:
                lines.insert(0, limit.told(path, size))
            elif role is MEMORY and not limit.is_total:
                lines.append(f"{path}: {size:,} of {limit.tool}'s {limit.amount:,} {limit.unit}")
    return list(dict.fromkeys(lines))


def _grave(entry: Entry) -> Grave:
    idea, reason = marks_of(redact(entry.text)).post_mortem
    return Grave(with_label(entry.label, idea), reason)
