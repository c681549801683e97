"""The rules on what an entry claims: its length, its figures and its doubts."""

import pytest
from rule_cases import check_edit, dated, reported_lines, rules_fired
from support import LEDGER_HEAD, TODAY, bullets

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
FEE = "| 2026-03-02 | -2.00 USD | Postage | receipt r_2 |\n"


@pytest.mark.parametrize(
    "text",
    [
        "<!-- Revenue $900 -->\n",
        "## Revenue $900\n",
        "---\nrevenue: $900\n---\n",
        "```\n- 2026-03-01 Revenue $900\n```\n",
        "---\n- 2026-03-01 Revenue $900\n---\n",
        "> 2026-03-01 Revenue $900\n",
        "- 2026-03-01 Revenue $900 <!-- (source: shop API) -->\n",
    ],
)
def test_hiding_a_figure_does_not_help(text):
    assert rules_fired(None, text) == ["unsourced-number"]


@pytest.mark.parametrize("limit", [80, 900])
def test_the_config_says_how_long_an_entry_may_be(limit):
    config = f"entry_chars = {limit}"
    longest = f"{TODAY} {'So it goes on. ' * 60}"[: limit - 1] + "x"
    assert rules_fired(None, bullets(longest), config) == []
    (finding,) = check_edit(None, bullets(longest + "x"), config)
    assert finding.rule == "entry-too-long"
    assert finding.message == f"this entry has {limit + 1} characters, over the limit of {limit}"


class TestSizes:
    @staticmethod
    def entry(length):
        return bullets(("2026-03-01 " + "So it goes on. " * 60)[: length - 1] + "x")

    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [(None, 600, []), (None, 601, [1]), (600, 601, [1]), (700, 650, []), (700, 701, [1])],
    )
    def test_an_entry_may_reach_the_limit_and_a_longer_one_may_only_shrink(self, before, after, faulted):
        assert reported_lines("entry-too-long", before and self.entry(before), self.entry(after)) == faulted

    @pytest.mark.parametrize(("before", "after"), [(None, 600), (600, 600), (700, 700)])
    def test_a_mark_of_causes_does_not_count(self, before, after):
        marked = self.entry(after).rstrip() + " (because: kr6l3mwh, vqyydywb)\n"
        assert reported_lines("entry-too-long", before and self.entry(before), marked) == []

    def test_a_long_entry_may_move_and_does_not_excuse_the_next(self):
        moved = "## Facts\n" + self.entry(700) + dated("Short") + dated("Other words here. " * 40)
        assert reported_lines("entry-too-long", self.entry(700), moved) == [4]


class TestClaims:
    @pytest.mark.parametrize(
        ("entry", "faulted"),
        [
            ("No sales yet, I think", [1]),
            ("No sales yet, I think (source: shop API)", []),
            ("Decision: I think we wait", []),
        ],
    )
    def test_only_an_unsourced_fact_is_vague(self, entry, faulted):
        assert reported_lines("vague-claim", None, dated(entry)) == faulted

    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            ("## Revenue $900\n", "### Revenue $900\n", []),
            ("# Shop\n## Books\n### Revenue $900\n", "# Shop\n## Revenue $900\n", []),
            ("## Revenue $900\n", "## Revenue $950\n", [1]),
            ("<!-- Revenue $900 -->\n", "  <!-- Revenue $900 -->\n", []),
            (None, "## Revenue $900 (source: shop API)\n", []),
            (None, "<!--\nRevenue $900\nCosts $20 (source: bank)\nProfit $880 -->\n## Up 5%\n", [2, 4, 5]),
            (None, "<!-- Fine -->\n" + dated("Revenue $900 (source: shop API)"), []),
            (None, "```\nprice = $900\n```\n", []),
        ],
    )
    def test_a_figure_outside_the_entries_is_faulted_only_when_new_and_unsourced(self, before, after, faulted):
        assert reported_lines("unsourced-number", before, after) == faulted

    def test_an_old_unsourced_row_may_stay_or_move(self):
        bare = SALE.replace("order g_1", "")
        after = LEDGER_HEAD.replace("Ledger", "Books") + bare + FEE.replace("receipt r_2", "")
        assert reported_lines("unsourced-number", LEDGER_HEAD + bare, after, "LEDGER.md") == [6]

    @pytest.mark.parametrize(
        ("entry", "faulted"),
        [
            ("Killed: ads, because of cost\n\n  and dullness", [1]),
            ("Killed: ads\n  because the many people who saw them on the forums never bought a thing", [1]),
            ("Killed: the paid ads on the forums, because no one ever bought.\n  Unsurprisingly so.", []),
            ("Killed: paid ads, because no one\n  ever bought", []),
            ("Ads are dear.\n  They are dull too.", []),
        ],
    )
    def test_a_post_mortem_may_wrap_and_not_break(self, entry, faulted):
        assert reported_lines("post-mortem", None, dated(entry)) == faulted

    def test_an_old_post_mortem_of_two_lines_may_move(self):
        old = dated("Killed: ads, because of cost.\n  Also they were dull.")
        assert reported_lines("post-mortem", old, f"## Graveyard\n{old}") == []


def test_a_price_per_owner_is_not_refused_and_one_per_month_is(repo):
    assert repo.cli("add", "Raised prices from $9 to $12 per owner").returncode == 0
    assert repo.cli("add", "Revenue is $12 per month").returncode == 1
