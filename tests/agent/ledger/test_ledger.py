"""The ledger commands on ledgers of every shape, and across merges."""

from decimal import Decimal

import pytest
from support import LEDGER_HEAD, run, unmarked

from gitmemory import Refused

LEDGERS = {
    "signed": (
        LEDGER_HEAD + "| 2026-01-01 | +$10.00 | a | order 1 |\n| 2026-02-01 | −$3.50 | b | inv 2 |\n",
        {"USD": "6.50"},
    ),
    "debit and credit": (
        "| Date | Memo | Debit (€) | Credit (€) | Balance |\n|-|-|-|-|-|\n| 2026-01-01 | a | | 1.234,50 | 1.234,50 |\n"
        "| 2026-02-01 | b | 34,50 | — | 1.200,00 |\n",
        {"EUR": "1200.00"},
    ),
    "type column": (
        "| When | Type | Amt | Currency | Note |\n|---|---|---|---|---|\n| 2026-01-01 | sale | 10 | GBP | a |\n| 2026-01-02 | fee | 4 | GBP | b |\n",
        {"GBP": "6"},
    ),
    "two tables": (
        "## Income\n| Date | Item | Amount |\n|---|---|---|\n| 2026-01-01 | a | ₹500 |\n\n"
        "**Costs**\n\n| Date | Item | Amount |\n|---|---|---|\n| 2026-01-02 | b | ₹120 |\n| **Total** | | ₹120 |\n",
        {"INR": "380"},
    ),
    "brackets and dust": (
        LEDGER_HEAD + "| 2026-01-01 | (12.00) | a | x |\n\n| 2026-01-02 | -$0.000030 | b | y |\n",
        {"USD": "-12.000030"},
    ),
    "chinese": (
        "| 日期 | 类型 | 金额 | 说明 |\n|---|---|---|---|\n| 2026-01-01 | 收入 | 30元 | 甲 |\n| 2026-01-02 | 支出 | 8元 | 乙 |\n",
        {"CNY": "22"},
    ),
    "log lines": (
        "# Log\n2026-01-01 +2,100 sats zap (source: wallet)\n2026-01-02 -100 sats relay fee\n",
        {"sats": "2000"},
    ),
    "newest first": (
        "| Date | Amount | Balance | Note |\n|---|---|---|---|\n| 2026-01-02 | -$1 | $4 | b |\n| 2026-01-01 | $5 | $5 | a |\n",
        {"USD": "4"},
    ),
    "stated balance": (LEDGER_HEAD + "| 2026-01-01 | +5.00 USD | a | x |\n\n**Balance:** 5.00 USD\n", {"USD": "5.00"}),
}


class TestLedger:
    @pytest.mark.parametrize("shape", LEDGERS)
    def test_every_shape_is_summed_and_written_to(self, repo, shape):
        text, balances = LEDGERS[shape]
        repo.save({"LEDGER.md": text})
        assert repo.json("ledger")["balances"] == balances
        ((currency, balance),) = balances.items()
        repo.memory.ledger_add("+7", "Planner sale", "order g_9")
        repo.memory.ledger_add("-2", "Postage", "receipt r_3")
        assert repo.memory.ledger().balances == {currency: Decimal(balance) + 5}
        repo.memory.ledger_reverse("g_9", "refunded")
        assert repo.memory.ledger().balances == {currency: Decimal(balance) - 2} and repo.rules() == []
        assert "Balance:** 5" not in repo.read("LEDGER.md")

    def test_months_currencies_and_a_row_that_cannot_be_read(self, repo):
        rows = ["2026-01-01 | +0.10 USD", "2026-01-09 | +0.20 USD", "2026-02-01 | -1 EUR", "2026-02-02 | about five"]
        repo.save({"LEDGER.md": LEDGER_HEAD + "".join(f"| {row} | a | till |\n" for row in rows)})
        assert repo.json("ledger")["months"] == {"2026-01": {"USD": "0.30"}, "2026-02": {"EUR": "-1"}}
        done = repo.cli("ledger")
        assert done.returncode == 1 and 'line 8: the amount "about five"' in done.stdout
        assert "several currencies" in repo.cli("ledger", "add", "-5", "x", "--source", "till").stderr

    def test_one_transaction_is_booked_once_and_needs_a_source(self, repo):
        repo.memory.ledger_add("7", "Sale", "order g_9")
        for source, rule in (("order g_9", "ledger-row"), ("", "unsourced-number")):
            with pytest.raises(Refused, match=rule):
                repo.memory.ledger_add("7.00", "Sale again", source)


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

    @pytest.mark.slow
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
