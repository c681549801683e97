"""What counts as spent, and what is said of all that cannot be counted."""

import json
from datetime import timedelta

import pytest
from support import DISCLOSED, TODAY, mostly_slow, needs, run

from gitmemory import UsageError


def with_budget(repo, settings):
    repo.save({".gitmemory.toml": f"format = 2\n[budget]\n{settings}\n"}, DISCLOSED)
    return repo


def test_the_budget_dates_a_row_as_the_ledger_does(repo):
    with_budget(repo, 'limit = "50 USD"')
    repo.append(
        "LEDGER.md",
        f"| {TODAY:%m/01/%Y} | -60 USD | Printer | bill 1 |\n| 01/20/2020 | -1 USD | Stamp | bill 2 |\n",
    )
    assert repo.memory.budget().spent == 60 == -repo.memory.ledger().months[f"{TODAY:%Y-%m}"]["USD"]


class TestReversals:
    def test_only_a_row_that_names_another_reverses_it(self, repo):
        memory = with_budget(repo, 'limit = "500 USD"').memory
        memory.ledger_add("+60 USD", "Poster sale", "order p_1")
        memory.ledger_add("-60 USD", "Noise cancelling headphones, refundable", "invoice h_7")
        assert memory.budget().spent == 60
        memory.ledger_reverse("p_1")
        assert memory.budget().spent == 60
        memory.ledger_reverse("h_7")
        assert memory.budget().spent == 0

    def test_reversing_a_reversal_hides_no_other_cost(self, repo):
        memory = with_budget(repo, 'limit = "500 USD"').memory
        sale = memory.ledger_add("+7 USD", "Mug", "till")
        memory.ledger_add("-7 USD", "Stamps", "cash box")
        memory.ledger_reverse(memory.ledger_reverse(sale.line).line)
        assert (memory.budget().spent, memory.ledger().balances) == (7, {"USD": 0})

    def test_a_row_is_found_by_the_id_that_search_prints(self, repo):
        repo.memory.ledger_add("-19 USD", "Joining fee", "receipt h_1")
        repo.save()
        repo.memory.ledger_reverse(repo.memory.search("joining fee")[0].id, "refunded")
        assert repo.memory.ledger().balances == {"USD": 0}


class TestWhatCannotBeCounted:
    TOKENS = json.dumps({"type": "turn.completed", "usage": {"input_tokens": 900, "output_tokens": 20}})

    @pytest.mark.parametrize(
        ("script", "words"),
        mostly_slow(
            [
                ("gitmemory ledger add '-900 JPY' Stamps --source 'bill s_1'", "900.00 JPY, which is another currency"),
                (
                    'echo "cost=about two dollars" >> "$GITMEMORY_METRICS"',
                    "1 run whose reported cost is not a dollar amount",
                ),
                (f"echo '{TOKENS}'", "1 run whose client gave only tokens and no cost"),
                ("sleep 30", "1 run that timed out or died"),
            ]
        ),
    )
    def test_it_is_said_wherever_spending_is_shown_and_is_a_need(self, repo, script, words):
        run(with_budget(repo, 'limit = "50 USD"'), script, timeout=1 if "sleep" in script else None)
        assert (
            words in repo.cli("status").stdout and words in repo.memory.report() and words in repo.memory.brief().text
        )
        (need,) = needs(repo, "budget")
        repo.memory.dismiss(need.id)
        assert words in need.text and not needs(repo, "budget") and words in repo.memory.budget().doubts[0]

    def test_it_is_said_with_no_budget_and_after_the_record_has_gone(self, repo):
        repo.configure("[run]\nkeep_records = 1")
        run(repo, f"echo '{self.TOKENS}'")
        run(repo, "true")
        assert (
            "no known sum spent (not counted: 1 run whose client gave only tokens and no cost)"
            in repo.cli("status").stdout
        )
        assert not needs(repo, "budget")
        assert not repo.at_time(f"{TODAY + timedelta(3)}T12:00").status().doubts

    def test_dollars_with_no_rate_are_a_need_and_cannot_grow_without_end(self, repo):
        with_budget(repo, 'limit = "5 EUR"')
        outcomes = [run(repo, 'echo cost=3 >> "$GITMEMORY_METRICS"').outcome for _ in range(3)]
        assert outcomes == ["complete", "complete", "skipped"]
        assert any("rates = { USD" in each.action for each in needs(repo, "budget"))
        with pytest.raises(UsageError):
            repo.memory.dismiss(next(each.id for each in needs(repo, "budget") if "skipped" in each.text))
        with_budget(repo, 'limit = "5 EUR"\nrates = { usd = 0.5 }')
        assert (repo.memory.budget().spent, repo.memory.budget().doubts, needs(repo, "budget")) == (3, [], [])
        assert run(repo, "true").outcome == "complete"

    @pytest.mark.parametrize(("limit", "client"), [("5 EUR", "claude -p"), ("5 USD", "codex exec")])
    def test_a_client_that_the_budget_cannot_follow_is_a_need_before_it_runs(self, repo, limit, client):
        with_budget(repo, f'limit = "{limit}"\n[run]\ncommand = "{client}"')
        assert "cannot be enforced" in needs(repo, "budget")[0].text
