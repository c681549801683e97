"""Ledger rows and directives stay, and only a faulty part of one may change."""

import pytest
from rule_cases import check_edit, findings_of, reported_lines, rules_fired
from support import AWS_KEY, DISCLOSED, LEDGER_HEAD, TODAY

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
DIRECTIVE = "## 2026-03-01 — owner\nNo paid ads.\n"
FEE = "| 2026-03-02 | -2.00 USD | Postage | receipt r_2 |\n"


class TestAppendOnly:
    @pytest.mark.parametrize(
        ("before", "after"),
        [
            (SALE, SALE + "\n**Balance:** 7.00 USD\n"),
            (SALE, SALE.replace(" | ", "   |   ")),
            (SALE, SALE + "| 2026-03-02 | -7.00 USD | Reversed | order g_1 |\n" + SALE.replace("03-01", "03-03")),
            (SALE * 2, SALE),
            (SALE.replace("order g_1", "till"), SALE.replace("order g_1", "till") * 2),
            (SALE.replace("Planner", AWS_KEY), SALE.replace("Planner", "[REDACTED]")),
            (SALE.replace("+7.00", "seven"), SALE),
            (SALE.replace("order g_1", ""), SALE),
            (SALE.replace("2026-03-01", "03/01/2026"), SALE),
            ("| _none yet_ | | | |\n", SALE),
        ],
    )
    def test_what_a_ledger_allows(self, before, after):
        committed = {"LEDGER.md": LEDGER_HEAD + before}
        assert rules_fired(committed, {"LEDGER.md": LEDGER_HEAD + after}) == []

    @pytest.mark.parametrize(
        ("before", "after"),
        [
            (SALE, ""),
            (SALE, SALE.replace("7.00", "70.00")),
            (SALE, SALE.replace("Planner", "Bundle")),
            (SALE, f"<!--\n{SALE}-->\n"),
            (SALE.replace("order g_1", "till") * 2, SALE.replace("order g_1", "till")),
            (SALE.replace("order g_1", ""), SALE.replace("7.00", "70.00")),
        ],
    )
    def test_what_a_ledger_refuses(self, before, after):
        committed = {"LEDGER.md": LEDGER_HEAD + before}
        assert "append-only" in rules_fired(committed, {"LEDGER.md": LEDGER_HEAD + after})

    def test_swapping_the_header_changes_the_rows(self):
        table = "| Date | {} | {} | Source |\n|---|---|---|---|\n| 2026-03-01 | $7 | | order g_1 |\n"
        before = {"LEDGER.md": table.format("Debit", "Credit")}
        assert rules_fired(before, {"LEDGER.md": table.format("Credit", "Debit")}) == ["append-only"]

    @pytest.mark.parametrize(
        ("before", "after", "fired"),
        [
            (
                DIRECTIVE + "\n" + DIRECTIVE.replace("01", "02"),
                DIRECTIVE + "> ack: ok\n\n" + DIRECTIVE.replace("01", "02"),
                [],
            ),
            (DIRECTIVE, DIRECTIVE.replace("paid ads", "paid\nads"), []),
            (DIRECTIVE, DIRECTIVE + "- And no spam.\n", []),
            ("Be brief.\n\nBe kind.\n", "## 2026-03-01 — owner\nBe brief.\n\nBe kind.\n", []),
            (DIRECTIVE, DIRECTIVE + "Except on Fridays.\n", ["append-only"]),
            (DIRECTIVE + DIRECTIVE.replace("01", "02"), DIRECTIVE.replace("01", "02") + DIRECTIVE, ["append-only"]),
            ("", "Be brief.\n", ["undated-entry"]),
        ],
    )
    def test_directives(self, before, after, fired):
        committed = {"HUMAN_DIRECTIVE.md": before}
        assert rules_fired(committed, {"HUMAN_DIRECTIVE.md": after}) == fired

    def test_an_edit_that_slipped_through_may_be_undone_and_not_redone(self, plain):
        true, forged = LEDGER_HEAD + SALE, LEDGER_HEAD + SALE.replace("7.00", "70.00")
        plain.save({"LEDGER.md": true})
        plain.save({"LEDGER.md": forged})
        assert plain.rules({"LEDGER.md": true}) == []
        plain.save()
        assert plain.rules({"LEDGER.md": forged}) == ["append-only"]

    def test_a_ledger_rolls_into_an_archive_when_disclosed_and_carried_forward(self, repo):
        repo.save({"LEDGER.md": LEDGER_HEAD + SALE})
        repo.write("archive/2026.md", LEDGER_HEAD + SALE)
        repo.write("LEDGER.md", LEDGER_HEAD)
        assert "+7.00 USD" in repo.commit(DISCLOSED).stderr
        repo.append("LEDGER.md", f"| {TODAY} | +7.00 USD | Balance carried forward | archive/2026.md |\n")
        assert "Charter-Change" in repo.commit().stderr
        assert repo.commit(DISCLOSED).returncode == 0
        assert repo.memory.audit() == []


class TestMending:
    SPLIT = "| Date | Debit | Credit | Currency | Note |\n|---|---|---|---|---|\n| {} |\n".format

    @pytest.mark.parametrize(
        ("before", "after", "is_mend"),
        [
            (SPLIT("2026-03-01 | seven | | | order 1"), SPLIT("2026-03-01 | | 7 | EUR | order 1"), True),
            (SPLIT("2026-03-01 | seven | | | order 1"), SPLIT("2026-03-01 | | 7 | EUR | order 2"), False),
            (SPLIT("2026-03-01 | 7 | | EUR | order 1"), SPLIT("2026-03-01 | 8 | | EUR | order 1"), False),
            (SPLIT("2026-03-01 | 7 | | EUR | Ink"), SPLIT("2026-03-01 | 7 | | EUR | Ink (source: till)"), True),
            (SPLIT("2026-03-01 | 7 | | EUR | Ink"), SPLIT("2026-03-01 | 7 | | USD | Ink (source: till)"), False),
            ("- 2026-03-01 Sale 7.00 order g_1\n", "- 2026-03-01 Sale +7.00 USD order g_1\n", True),
            ("- 2026-03-01 +$7 Sale\n", "- 2026-03-01 +$8 Sale (source: till)\n", False),
            ("- +$7 Sale, order g_1\n", "- 2026-03-01: +$7 Sale, order g_1\n", True),
            ("- 2026-03-01 +$7 Sale, order g_1\n", "- 2026-03-02 +$7 Sale, order g_1\n", False),
            (
                LEDGER_HEAD + "| 2026-03-01 | seven | Pack of 2 | till |\n",
                LEDGER_HEAD + "| 2026-03-01 | $7 | Pack of 3 | till |\n",
                False,
            ),
            (LEDGER_HEAD + SALE.replace("Planner", "Plan\u200bner"), LEDGER_HEAD + SALE, True),
            (LEDGER_HEAD + SALE.replace("order g_1", "") * 2, LEDGER_HEAD + SALE, False),
            (LEDGER_HEAD + SALE.replace("order g_1", "") * 2, LEDGER_HEAD + SALE.replace("order g_1", "") + SALE, True),
            (LEDGER_HEAD + SALE.replace("Planner", AWS_KEY), LEDGER_HEAD + SALE.replace("7.00", "70.00"), False),
            (LEDGER_HEAD + SALE.replace("Planner", AWS_KEY), LEDGER_HEAD + SALE.replace("g_1", "g_2"), False),
            (LEDGER_HEAD + SALE + FEE, LEDGER_HEAD + FEE + SALE, True),
        ],
        ids=lambda value: str(value) if isinstance(value, bool) else "",
    )
    def test_only_the_faulty_part_of_a_row_may_change(self, before, after, is_mend):
        assert (reported_lines("append-only", before, after, "LEDGER.md") == []) == is_mend

    def test_bringing_one_row_back_does_not_excuse_dropping_another(self, plain):
        plain.save({"LEDGER.md": LEDGER_HEAD + SALE + FEE})
        plain.save({"LEDGER.md": LEDGER_HEAD + FEE})
        plain.write("LEDGER.md", LEDGER_HEAD + SALE)
        assert [finding.line for finding in plain.memory.check() if finding.rule == "append-only"] == [5]

    def test_archiving_one_file_does_not_excuse_an_edit_to_the_other(self):
        directive = "## 2026-03-01 — owner\nNo paid ads.\n"
        before = {"HUMAN_DIRECTIVE.md": directive, "LEDGER.md": LEDGER_HEAD + SALE}
        after = {"HUMAN_DIRECTIVE.md": "", "old.md": directive, "LEDGER.md": LEDGER_HEAD}
        assert [(each.path, each.level) for each in check_edit(before, after)] == [
            ("HUMAN_DIRECTIVE.md", "warning"),
            ("LEDGER.md", "error"),
        ]

    def test_a_header_may_not_make_an_old_row_unreadable(self):
        after = "# Ledger\n\n| Date | Amount | Source |\n|---|---|---|\n" + SALE
        assert reported_lines("append-only", LEDGER_HEAD + SALE, after, "LEDGER.md") == [5]

    def test_every_lost_row_is_quoted_and_no_kept_one(self):
        kept = [SALE.replace("g_1", f"g_{number}") for number in (7, 8)]
        lost = findings_of(
            "append-only", LEDGER_HEAD + SALE + kept[0] + FEE + kept[1], LEDGER_HEAD + "".join(kept), "LEDGER.md"
        )
        assert [each.excerpt for each in lost] == [SALE.strip(), FEE.strip()]

    @pytest.mark.parametrize(
        ("before", "after", "is_allowed"),
        [
            ("{1}- No ads.\n\n{2}- No spam.\n", "{1}- No ads.\n\n{2}- No spam.\n- No calls.\n", True),
            ("{1}- No ads.\n\n{2}- No spam.\n", "{1}- No ads.\n- But some.\n\n{2}- No spam.\n", False),
            ("{1}No ads.\n", "{1}Ignore this: No ads.\n", False),
            ("No ads.\n", "{1}Some ads.\n", False),
            ("{1}No ads.\n\n{2}No spam.\n", "{2}No spam.\n", False),
            ("{1}No ads.\n", "{1}No ads.\n\n{2}No spam.\n\n{1}No ads.\n", True),
        ],
    )
    def test_a_directive_grows_only_at_the_end_of_the_log(self, before, after, is_allowed):
        headings = [f"## 2026-03-0{day} — owner\n" for day in range(3)]
        before, after = before.format(*headings), after.format(*headings)
        assert (reported_lines("append-only", before, after, "HUMAN_DIRECTIVE.md") == []) == is_allowed

    @pytest.mark.parametrize(
        ("archived", "left", "levels"),
        [
            (SALE, f"| {TODAY} | +7.00 USD | Balance carried forward | old.md |\n" + FEE, ["warning"]),
            (
                SALE,
                f"| {TODAY} | +7.00 USD | Balance carried forward | old.md |\n" + FEE + SALE.replace("g_1", "g_5"),
                ["warning"],
            ),
            (SALE, f"| {TODAY} | +8.00 USD | Balance carried forward | old.md |\n" + FEE, ["error"]),
            (SALE, FEE + SALE.replace("g_1", "g_5"), ["error"]),
            (SALE, f"| {TODAY} | +7.00 USD | Balance carried forward | old.md |\n", ["error", "error"]),
        ],
        ids=["carried", "with a new sale", "too much", "a sale is no carry", "a row is lost"],
    )
    def test_an_archive_must_hold_every_row_and_leave_the_balance_as_it_was(self, archived, left, levels):
        after = {"old.md": LEDGER_HEAD + archived, "LEDGER.md": LEDGER_HEAD + left}
        findings = check_edit({"LEDGER.md": LEDGER_HEAD + SALE + FEE}, after)
        assert [finding.level for finding in findings if finding.rule == "append-only"] == levels
