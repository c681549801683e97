"""Money is counted by structure, and what cannot be counted is said."""

import json
import random
from datetime import timedelta

import pytest
from support import DISCLOSED, LEDGER_HEAD, TODAY, needs, run, unmarked

from gitmemory import ConfigError, UsageError
from gitmemory.core.formats.ledger.model import balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import outgoings, uncounted

WORDS = """cancelling refund reversal reverses undo void pending goal budget total balance net opening carried forward
    summary average estimated would price each sold fee income cost followers pts 85 3.50 $4 -$9 +12 2026-02-03 march
    余额 合计 (draft) **bold** none yet so far example order""".split()


def with_budget(repo, settings):
    repo.save({".gitmemory.toml": f"format = 2\n[budget]\n{settings}\n"}, DISCLOSED)
    return repo


def sums_of(text):
    book = read_book(LEDGER.read(text))
    return balances(book.transactions), balances(outgoings(book)), [each.why for each in uncounted(book)]


@pytest.mark.parametrize(
    ("head", "row"),
    [
        (LEDGER_HEAD, "| {day} | {sum} | {words} | order {id} |\n"),
        ("| Date | Item | Amount |\n|---|---|---|\n", "| {day} | {words} | {sum} |\n"),
        ("# Ledger\n\n", "- {day} {sum} {words}\n"),
    ],
    ids=["ours", "no source", "log"],
)
def test_no_word_of_a_signed_rows_description_changes_any_sum(head, row):
    for seed in range(300):
        rng = random.Random(seed)
        rows = [
            {
                "day": f"2026-03-0{at + 1}",
                "sum": rng.choice("+-") + rng.choice(["60.00 USD", "7.00 USD"]),
                "id": f"p_{at}",
            }
            for at in range(rng.randint(1, 6))
        ]
        plain = head + "".join(row.format(words="Thing", **each) for each in rows)
        worded = head + "".join(
            row.format(words=" ".join(rng.sample(WORDS, rng.randint(1, 5))), **each) for each in rows
        )
        assert sums_of(worded) == sums_of(plain), worded


class TestStructure:
    TABLE = (
        LEDGER_HEAD + "| 2026-06-01 | +40.00 GBP | Ticket | order 611 |\n| 2026-06-09 | -15.00 GBP | Room | bill 92 |\n"
    )

    @pytest.mark.parametrize(
        "recap",
        [
            "## How June went\n- Best day: +40.00 GBP\n- Profit: +25.00 GBP\n",
            "## Bilan\n| Poste | Montant |\n|---|---|\n| Recettes | +40.00 GBP |\n",
            "- 2026-06-30 We ended the month at +25.00 GBP\n",
            "## Reach\n| Date | Change |\n|---|---|\n| 2026-06-02 | +85 |\n",
        ],
    )
    def test_beside_a_table_of_transactions_only_its_rows_count(self, recap):
        assert sums_of(f"{self.TABLE}\n{recap}")[0] == {"GBP": 25}

    @pytest.mark.parametrize("figure", ["+85 followers", "+212 pts", "-3 kg", "+4.50 stars", "+12%"])
    def test_a_number_with_another_unit_is_no_money(self, figure):
        assert sums_of(f"- 2026-03-02 -$40 Copper\n- 2026-04-07 The week brought {figure}\n") == (
            {"USD": -40},
            {"USD": -40},
            [],
        )

    @pytest.mark.parametrize("line", ["2026-06-10 $5", "2026-06-10 $ 5", "June 10, 2026 $5"])
    def test_a_date_is_no_part_of_the_sum_after_it(self, line):
        assert sums_of(f"## Costs\n- {line} Stamps\n")[0] == {"USD": -5}

    @pytest.mark.parametrize("words", ["Hosting fee $4", "Sold a planner for $4"])
    def test_a_description_gives_no_sign(self, words):
        assert sums_of(f"- 2026-01-01 {words}\n") == ({}, {}, ['nothing says whether "$4" came in or went out'])

    @pytest.mark.parametrize(
        "row", ["| 2026-06-10 | 0 | Quiet day | |", "| 2026-06-10 | $0.00 | Free trial | |", "- 2026-06-10 $0 earned"]
    )
    def test_a_row_of_zero_leaves_no_doubt(self, plain, row):
        plain.write("LEDGER.md", f"{self.TABLE}{row}\n")
        assert (plain.memory.ledger().balances["GBP"], plain.memory.ledger().unread) == (25, [])

    def test_a_long_list_of_unread_lines_is_summed_up(self, repo):
        repo.save(
            {"LEDGER.md": LEDGER_HEAD + "".join(f"| 2026-06-01 | ${at + 1} | Thing | till |\n" for at in range(400))}
        )
        for text in (repo.cli("ledger").stdout, repo.memory.brief().text):
            assert text.count("came in or went out") < 20 and " more from line " in text
        assert len(repo.json("ledger")["unread"]) == 400

    def test_a_header_cannot_change_old_rows_currency(self, repo):
        text = f"| Date | Amount (USD) | Source |\n|---|---|---|\n| {TODAY} | -40.00 | invoice a_1 |\n"
        repo.save({"LEDGER.md": text})
        assert repo.rules({"LEDGER.md": text.replace("USD", "JPY")}) == ["append-only"]

    def test_the_budget_dates_a_row_as_the_ledger_does(self, repo):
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


class TestEqualRows:
    def sell(self, clone):
        clone.memory.ledger_add("+7 USD", "Mug sale", "cash at the stall")
        clone.save()

    @pytest.mark.parametrize("way", ["--no-rebase", "--rebase"])
    def test_two_equal_sales_stay_two(self, repo, phone, way):
        self.sell(repo)
        self.sell(phone)
        assert unmarked(repo.read("LEDGER.md")) == unmarked(phone.read("LEDGER.md"))
        phone.git("push", "-q")
        repo.git("pull", "-q", way, "--no-edit")
        assert repo.memory.ledger().balances == {"USD": 14}

    def test_a_squash_merge_brings_one_sale_once(self, repo, origin, phone):
        self.sell(repo)
        repo.git("push", "-q", "origin", "main:refs/heads/request")
        phone.git("fetch", "-q")
        phone.git("merge", "-q", "--squash", "origin/request")
        self.sell(phone)
        phone.git("push", "-q")
        run(repo, "true")
        assert origin.git("show", "main:LEDGER.md").count("Mug sale") == 2

    def test_a_copy_that_another_merge_left_counts_once_and_the_next_run_drops_it(self, repo):
        self.sell(repo)
        repo.save({"LEDGER.md": repo.read("LEDGER.md") + repo.read("LEDGER.md").splitlines(keepends=True)[-1]})
        assert repo.memory.ledger().balances == {"USD": 7}
        run(repo, "true")
        assert repo.read("LEDGER.md").count("Mug sale") == 1 and repo.cli("audit").returncode == 0


class TestWhatCannotBeCounted:
    TOKENS = json.dumps({"type": "turn.completed", "usage": {"input_tokens": 900, "output_tokens": 20}})

    @pytest.mark.parametrize(
        ("script", "words"),
        [
            ("gitmemory ledger add '-900 JPY' Stamps --source 'bill s_1'", "900.00 JPY, which is another currency"),
            ('echo "cost=about two dollars" >> "$GITMEMORY_METRICS"', "1 run whose stated cost is no sum of dollars"),
            (f"echo '{TOKENS}'", "1 run whose client gave only tokens"),
            ("sleep 30", "1 run that timed out or died"),
        ],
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
        assert "no known sum spent (not counted: 1 run whose client gave only tokens)" in repo.cli("status").stdout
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

    @pytest.mark.parametrize("rates", ["0.9", "{ USD = 0 }", '{ USD = "high" }', "{ USD = nan }", "{ USD = true }"])
    def test_a_wrong_rate_is_named(self, repo, rates):
        repo.append(".gitmemory.toml", f'[budget]\nlimit = "5 EUR"\nrates = {rates}\n')
        with pytest.raises(ConfigError, match=r"budget\.rates"):
            repo.memory.check()
