"""The budget counts what was spent, and stops runs at its limit."""

from decimal import Decimal

import pytest
from owner import kinds
from support import LEDGER_HEAD, TODAY, days_ago, mostly_slow, run, told


def costing(cost):
    return f"""echo 'cost={cost}' > "$GITMEMORY_METRICS" """


class TestBudget:
    @pytest.mark.slow
    def test_a_runs_cost_is_in_its_record_and_counts_after_that_is_pruned(self, repo):
        repo.configure('[budget]\nlimit = "50 USD"\n[run]\nkeep_records = 1')
        for cost in ("0.42", "$1", "2.5e-05", "0.10 USD"):
            result = run(repo, costing(cost))
        assert "\ncost: 0.10\n" in repo.read(f"runs/{result.run}.md")
        assert repo.memory.budget().spent == Decimal("1.520025") and "48.479975 USD is left" in run(repo, "cat").output

    @pytest.mark.parametrize("cost", mostly_slow(["-5", "NaN", "1e999", "3 EUR", "a lot"]))
    def test_a_cost_that_is_none_is_said_and_not_counted(self, repo, cost):
        assert "not a dollar amount" in run(repo, costing(cost)).notes[0] and repo.memory.status().spent == {}

    def test_spending_is_outgoings_less_reversals(self, repo):
        repo.configure('[budget]\nlimit = "50 USD"\nper = "total"')
        memory = repo.memory
        for number, amount in enumerate(["+100", "-7", "-7", "+30", "-2", "-4 EUR"]):
            memory.ledger_add(amount if "EUR" in amount else f"{amount} USD", "Thing", f"order g_{number}")
        memory.ledger_reverse("g_1")
        memory.ledger_reverse("g_3")
        budget = memory.budget()
        assert (budget.spent, budget.left) == (9, 41) and budget.doubts == ["4.00 EUR, which is another currency"]

    @pytest.mark.parametrize(("per", "spent"), [("day", 1), ("week", 3), ("month", 7), ("total", 15)])
    def test_periods(self, repo, per, spent):
        days = {"2026-02-28": 8, "2026-03-08": 4, "2026-03-09": 2, "2026-03-11": 1}
        repo.write(
            "LEDGER.md",
            LEDGER_HEAD + "".join(f"| {day} | -{sum} USD | Ink | bill {sum} |\n" for day, sum in days.items()),
        )
        repo.configure(f'[budget]\nlimit = "$50"\nper = "{per}"')
        assert repo.at_time("2026-03-11T12:00Z").budget().spent == spent

    def test_a_line_that_is_not_counted_is_said(self, repo):
        repo.write("LEDGER.md", f"{LEDGER_HEAD}| {TODAY} | lots | Ads | invoice 1 |\n")
        repo.configure('[budget]\nlimit = "50 USD"')
        assert "Not counted: 1 line of the ledger" in repo.memory.brief().text

    @pytest.mark.slow
    def test_at_the_limit_runs_are_skipped_but_a_row_is_never_refused(self, repo, phone):
        repo.configure('[budget]\nlimit = "10 USD"\n[run]\ncommand = "true"')
        result = run(repo, 'gitmemory ledger add "-25 USD" Ads --source "invoice 1" && git commit -qam Ads')
        assert result.outcome == "complete"
        repo.at_time(f"{days_ago(3)}T00:00Z").schedule_add("morning", "@daily", "Report.")
        assert [[each.outcome for each in repo.memory.tick().runs] for _ in range(2)] == [["skipped"], []]
        assert [run(repo, "true").outcome for _ in range(3)] == ["skipped"] * 3 and "budget" in told(repo, "skip")
        assert kinds(repo) == ["budget"] and repo.memory.doctor() == []
        phone.git("pull", "-q")
        phone.configure('[budget]\nlimit = "100 USD"')
        phone.git("push", "-q")
        assert run(repo, "true").outcome == "complete"
