"""The rules on dates and their order."""

import pytest
from rule_cases import check_edit, dated, findings_of, reported_lines, rules_fired
from support import LEDGER_HEAD, TODAY, bullets, days_ago

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
FEE = "| 2026-03-02 | -2.00 USD | Postage | receipt r_2 |\n"


@pytest.mark.parametrize("entry", ["Shipped", "03/04/2026 Shipped"])
def test_the_help_for_a_date_spares_a_second_refusal_for_order(entry):
    after = bullets(f"{TODAY} New", "2026-01-01 Old", entry)
    assert check_edit(None, after)[0].help.endswith("Dated today, it goes above line 2.")


class TestDates:
    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            (None, ["03-02 a", "03-02 b", "03-01 c", "03-01 d"], []),
            (None, ["03-03 a", "03-01 b", "03-02 c", "03-02 d", "03-01 e"], [3, 4]),
            (None, ["03-03 a", "03-02 b", "03-01 c", "03-02 d"], [4]),
            (["03-02 c"], ["03-01 a (pinned)", "13-45 b", "03-02 c", "03-03 d"], [4]),
            (["03-01 Ink is dear", "03-02 Mugs chip"], ["03-01 Ink is dear", "03-02 Mugs chip", "02-01 c"], []),
            (["03-01 Ink is dear", "03-02 Mugs chip easily"], ["03-01 Ink is dear", "03-02 Mugs chip very easily"], []),
            (["03-02 Ink is dear", "03-01 Mugs chip easily"], ["03-02 Ink is dear", "03-03 Mugs chip easily"], [2]),
        ],
    )
    def test_only_a_newly_dated_entry_must_be_in_order(self, before, after, faulted):
        before, after = (each and bullets(*(f"2026-{entry}" for entry in each)) for each in (before, after))
        assert reported_lines("entry-order", before, after) == faulted

    def test_each_section_has_its_own_order(self):
        text = f"## Facts\n{dated('Old', day='2026-01-01')}## Log\n{dated('New')}{dated('Newer', day='2026-03-02')}"
        assert reported_lines("entry-order", text.partition("## Log")[0], text) == [5]

    def test_an_undated_entry_may_be_given_its_date_where_it_stands(self):
        old = dated("Ink is dear", day="2026-01-01")
        assert reported_lines("entry-order", old + "- Mugs chip easily\n", old + dated("Mugs chip easily")) == []

    def test_following_the_help_mends_the_order(self):
        text = bullets("2026-03-03 a", "2026-03-02 b", "2026-03-01 c", "2026-02-01 d", "2026-03-02 e")
        (finding,) = findings_of("entry-order", None, text)
        assert "above line 3:" in finding.help

    def test_a_date_from_the_future_makes_nothing_below_it_late(self):
        assert rules_fired(None, dated("Ink is dear") + dated("Mugs chip", day=days_ago(-9))) == ["bad-date"]

    def test_a_ledgers_rows_need_sound_dates_and_its_notes_do_not(self):
        rows = SALE + FEE.replace("2026-03-02", "") + FEE.replace("03-02", "02-30").replace("r_2", "r_3")
        after = {"LEDGER.md": f"{LEDGER_HEAD}{rows}\nKept by the agent.\n\n- 2026-02-30 Opened a shop\n"}
        assert [(each.rule, each.line) for each in check_edit(None, after)] == [("undated-entry", 6), ("bad-date", 7)]


def test_an_expiry_under_a_dated_heading_is_not_the_entrys_date():
    assert rules_fired(None, f"## Facts\n### {TODAY}\n- The insurance runs out ({days_ago(-90)})\n") == []
    assert rules_fired(None, f"## Facts\n### {TODAY}\n- {days_ago(-90)} The insurance ran out\n") == ["bad-date"]


def test_a_day_out_of_order_is_one_finding_and_one_mend(repo):
    day = "## 2026-03-0{}\n- Swept loft {}\n- Oiled pump {}\n".format
    repo.save(day(2, "a", "a") + day(1, "b", "b"))
    repo.append("MEMORY.md", day(3, "c", "c"))
    assert [each.rule for each in repo.memory.check()] == ["entry-order"] and repo.memory.check(fix=True) == []


def test_a_comment_above_an_entry_may_date_it():
    assert rules_fired(None, "<!-- observed: 2026-03-01 | status: active -->\n- Likes tea\n") == []


@pytest.mark.parametrize("item", ["Stocktake 2026-02-02 was short", "2026-02-02 Stocktake", "The fair of 2026-02-25"])
def test_a_day_named_under_a_dated_heading_puts_nothing_out_of_order(item):
    text = "## 2026-02-20\n" + bullets("The till", item, "The suppliers") + "## 2026-02-19\n- Closing up\n"
    assert reported_lines("entry-order", None, text) == []


def test_entries_that_all_have_dates_are_still_ordered_under_a_dated_heading():
    before = "## Log (updated 2026-02-20)\n" + bullets("2026-02-10 The till", "2026-02-01 The suppliers")
    assert reported_lines("entry-order", before, before + "- 2026-02-15 Closing up\n") == [4]
