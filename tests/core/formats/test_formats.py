"""Ledgers, to-do lists and directive logs as people keep them: each is read right, or the doubt is told."""

from decimal import Decimal

import pytest
from support import LEDGER_HEAD, bullets

SALE = "2026-05-04 +40.00 USD Poster sale (source: order p_1)"
BY_DAY = "## Daily totals\n| Date | Net |\n|---|---|\n| 2026-05-04 | +$40 |\n"
# The text, the sum of what is counted, the lines that could change it, and the other lines that hold money.
LEDGERS = {
    "a price": (bullets(SALE, "2026-05-05 A rival charges $19 for prints"), 40, [2], []),
    "a goal": (bullets(SALE, "2026-05-05 Target for June is $900"), 40, [2], []),
    "a verb for a sign": (bullets(SALE, "2026-05-05 Bought ink for $15 (source: receipt 9)"), 40, [2], []),
    "no sign": (bullets(SALE, "2026-05-05 Ink, $15 (source: receipt 9)"), 40, [2], []),
    "no date": (f"- {SALE}\n- Ink -$15\n", 40, [2], []),
    "a mention": (f"- {SALE}\n\nThe frame shop wants $15 a frame.\n", 40, [], [3]),
    "a total": (f"- {SALE}\n\nBalance: $40\n", 40, [], [3]),
    "a fee named like a total": (bullets(SALE, "2026-05-05 Net banking charge -2.00 USD"), 38, [], []),
    "a summary by day": (f"# Book\n{BY_DAY}## Sales\n- {SALE}\n", 40, [], [5]),
    "a budget in a file with no title": (f"## Budget\n- 2026-05-05 -$9 ink\n## Sales\n- {SALE}\n", 40, [2], []),
    "a pending row": (
        "| Date | Amount | Status |\n|---|---|---|\n| 2026-05-04 | +$40 | paid |\n| 2026-05-05 | +$9 | pending |\n",
        40,
        [4],
        [],
    ),
    "a bare cost": (
        f"{LEDGER_HEAD}| 2026-05-04 | +$40 | Sale | order p_1 |\n| 2026-05-05 | $6 | Hosting | invoice 3 |\n",
        40,
        [6],
        [],
    ),
}
# In each, the next action is to frame the prints.
LISTS = {
    "a bold caption": "**Completed**\n- Order ink\n\n**Next up**\n- Frame the prints\n",
    "a plain caption": "Later:\n- Order ink\n\nThis week:\n- Frame the prints\n",
    "a done heading": "## Finished\n- Order ink\n## Not done\n- Frame the prints\n",
    "a finished group": "- Stock\n  - [x] Order ink\n  - [x] Order paper\n- Frame the prints\n",
    "a legend": "## Key\n- ⭐ urgent\n## Tasks\n- [ ] Frame the prints\n",
    "a bare legend": "- ⭐ = urgent\n- [ ] Frame the prints\n",
    "a routine": "Before each run:\n1. Pull\n\nTasks:\n1. [ ] Frame the prints\n",
    "status words": "| Item | State |\n|---|---|\n| Order ink | Shipped |\n| Frame the prints | Almost done |\n",
    "a column of ticks": "| Done | Task |\n|---|---|\n| ☑ | Order ink |\n|  | Frame the prints |\n",
    "marks at the end": "- Order ink — done\n- Order paper ✔ (2026-05-04)\n- ~~Order glue~~\n- Frame the prints\n",
    "a word of the task": "- [ ] Frame the prints that were blocked by customs\n- [ ] Order ink\n",
}
NEW, OLD = "## 2026-05-09 — owner\nClose on Mondays.\n", "## 2026-05-01 — owner\nOpen daily.\n"
# In each, the directive that wins is to close on Mondays.
LOGS = {
    "oldest first": f"# Directives\n{OLD}{NEW}",
    "newest first": f"# Directives\n{NEW}{OLD}",
    "a list, newest first": "# Directives\n" + bullets("2026-05-09 Close on Mondays.", "2026-05-01 Open daily."),
    "times of one day": NEW.replace("09 —", "01 17:30 —") + OLD.replace("01 —", "01 09:00 —"),
    "a newer one, archived": f"# Directives\n{NEW}# Superseded\n{OLD.replace('05-01', '05-20')}",
    "a preamble": f"# Directives\n\nThe agent reads these at the start of a run.\n\n{OLD}{NEW}",
}
AS_SAVED = {
    "clean": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spreadsheet": lambda text: text.replace(" | ", "\t|\t").replace(" |\n", "   |\n"),
    "phone": lambda text: text.replace("\n- ", "\n* ").replace("\n", " \n").rstrip(),
}


@pytest.mark.parametrize("name", LEDGERS)
def test_a_ledger_counts_what_is_plain_and_lists_all_other_money(plain, name):
    text, counted, unread, ignored = LEDGERS[name]
    for saved in AS_SAVED.values():
        plain.write("LEDGER.md", saved(text))
        book = plain.memory.ledger()
        assert book.balances == {"USD": Decimal(counted)}
        assert ([each.line for each in book.unread], [each.line for each in book.ignored]) == (unread, ignored)


def test_no_command_shows_a_bare_balance_while_a_line_could_change_it(repo):
    repo.save({"LEDGER.md": LEDGERS["no sign"][0]})
    for command in ("ledger", "brief"):
        assert "Balance: not known, as 1 line could change it" in repo.cli(command).stdout
        assert [each["line"] for each in repo.json(command)["unread"]] == [2]
    assert "40.00</strong></figcaption>" in (page := repo.memory.report()) and "Balance in" not in page
    assert "The balance is not known: 1 line could change it." in page


@pytest.mark.parametrize("name", LISTS)
def test_the_next_action_is_a_task_that_is_open(plain, name):
    for saved in AS_SAVED.values():
        plain.write("TODO.md", saved(f"# To do\n\n{LISTS[name]}"))
        assert "Frame the prints" in plain.memory.todo().next_action


def test_a_list_that_cannot_be_read_is_not_called_empty(repo):
    repo.save({"TODO.md": "# To do\n\nFirst frame the prints, and then order ink.\n"})
    assert "no task could be read" in repo.cli("todo").stdout
    assert "no task could be read" in repo.memory.brief().text


def test_a_state_in_doubt_is_told_beside_the_next_action(repo):
    repo.save({"TODO.md": "| Task | Status |\n|---|---|\n| Frame the prints | sorted |\n"})
    assert 'It may be done: its status "sorted" is taken as open' in repo.memory.brief().text


@pytest.mark.parametrize("name", LOGS)
def test_the_directive_that_wins_leads_the_brief(repo, name):
    for saved in AS_SAVED.values():
        repo.write("HUMAN_DIRECTIVE.md", saved(LOGS[name]))
        opened, closed = repo.memory.directives()
        assert "Open daily" in opened.text and "Close on Mondays" in closed.text
        assert opened.archived == ("archived" in name)
        assert "Open daily" not in repo.memory.brief().text.partition("Close on Mondays")[0]


def test_an_undated_order_above_the_first_heading_is_no_preamble(repo):
    repo.write("HUMAN_DIRECTIVE.md", f"# Directives\n\nNever sell originals.\n\n{NEW}")
    assert "Never sell originals" in repo.memory.brief().text


@pytest.mark.parametrize(
    ("heading", "is_graveyard"),
    [("Abandoned baskets", False), ("Skilled trades", False), ("Abandoned ideas", True), ("Graveyard", True)],
)
def test_a_graveyard_is_not_guessed_from_a_fragment(plain, heading, is_graveyard):
    plain.write("MEMORY.md", f"# Memory\n## {heading}\n- 2026-05-04 Mail reminders, because no one opens them\n")
    assert bool(plain.memory.brief().graveyard) == is_graveyard


@pytest.mark.parametrize(
    ("name", "role"),
    [("autodoc.md", "memory"), ("pledgers.md", "memory"), ("shop-todo.md", "todo"), ("ShopLedger.md", "ledger")],
)
def test_a_role_is_not_guessed_from_a_fragment(repo, name, role):
    repo.write(name, "- 2026-05-04 Frame the prints\n")
    assert [each.role for each in repo.memory.check([name], all=True).files] == [role]


def test_check_all_says_how_each_file_was_read_and_what_was_not(repo):
    files = {"LEDGER.md": LEDGERS["no sign"][0], "TODO.md": LISTS["a legend"], "HUMAN_DIRECTIVE.md": LOGS["a preamble"]}
    repo.save(files)
    said = repo.cli("check", "--all").stdout
    assert "Read LEDGER.md as ledger: 1 transaction counted\n  line 2: nothing says whether" in said
    assert "Read TODO.md as todo: 1 open, 0 blocked, 0 done\n  line 2: it explains the list" in said
    assert "2 in force, 0 archived; oldest first\n  line 3: it introduces the file" in said
    assert {each["path"] for each in repo.json("check", "--all")["files"]} >= set(files)


@pytest.mark.parametrize("name", ["MEMORY.md", "TODO.md", "LEDGER.md", "CLAUDE.md"])
def test_an_unreadable_file_costs_the_brief_only_that_file(repo, name):
    repo.memory.directive_add("Close on Mondays.")
    repo.save({name: repo.read(name).encode() + b"\n- caf\xe9\n"})
    said = repo.cli("brief").stdout
    assert "Close on Mondays" in said and f"may lack some or all of {name}" in said
