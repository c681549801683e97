"""Where each rule starts and stops: the last change that it passes, and the first that it faults."""

import pytest
from support import AWS_KEY, DISCLOSED, LEDGER_HEAD, TODAY, bullets, days_ago

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
FEE = "| 2026-03-02 | -2.00 USD | Postage | receipt r_2 |\n"
FACTS = ["Covers are matte", "The owner is in Porto", "Ink is dear", "Post goes daily", "Boxes are brown", "Mugs chip"]
KILLED = "2026-02-01 Killed: paid ads, because no one bought"


def findings(repo, rule, before, after, path="MEMORY.md"):
    """One rule's findings on an edit. With no `before`, the file is new."""
    if before is not None:
        repo.save({path: before})
    repo.write(path, after)
    return [each for each in repo.memory.check() if each.rule == rule]


def lines(*edit):
    """The lines that one rule faults in an edit."""
    return [each.line for each in findings(*edit)]


def dated(*entries, day="2026-03-01"):
    return bullets(*(f"{day} {entry}" for entry in entries))


def merging(repo, base, ours, theirs, path):
    """Leave a merge open, for the test to write its result."""
    repo.save({path: base})
    repo.git("checkout", "-q", "-b", "side")
    repo.save({path: theirs, "side.txt": "x"})
    repo.git("checkout", "-q", "main")
    repo.save({path: ours})
    repo.git("merge", "-q", "-s", "ours", "--no-commit", "side")


class TestSizes:
    @staticmethod
    def entry(length):
        return bullets(("2026-03-01 " + "So it goes on. " * 60)[: length - 1] + "x")

    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [(None, 600, []), (None, 601, [1]), (600, 601, [1]), (700, 650, []), (700, 701, [1])],
    )
    def test_an_entry_may_reach_the_limit_and_a_longer_one_may_only_shrink(self, plain, before, after, faulted):
        assert lines(plain, "entry-too-long", before and self.entry(before), self.entry(after)) == faulted

    def test_a_long_entry_may_move_and_does_not_excuse_the_next(self, plain):
        moved = "## Facts\n" + self.entry(700) + dated("Short") + dated("Other words here. " * 40)
        assert lines(plain, "entry-too-long", self.entry(700), moved) == [4]

    @pytest.mark.parametrize(
        ("before", "after", "fired"),
        [(1, 160, []), (1, 161, ["near-cap"]), (1, 200, ["near-cap"]), (1, 201, ["size-cap"]), (201, 201, [])],
    )
    def test_the_caps(self, plain, before, after, fired):
        boxes = [dated(f"Box B{at} is packed") for at in range(201)]
        plain.save("".join(boxes[:before]))
        assert plain.rules(dated("Good") + "".join(boxes[1:after])) == fired

    def test_a_refusal_points_at_the_first_line_over_and_says_how_many_to_cut(self, plain):
        (finding,) = findings(plain, "size-cap", None, dated("Fine") * 203)
        assert finding.line == 201 and "cut 3 lines" in finding.help
        assert "cut 1 line " in findings(plain, "size-cap", None, dated("Fine") * 201)[0].help


class TestMassDeletion:
    @pytest.mark.parametrize(("had", "kept"), [(3, 1), (4, 2), (4, 1), (5, 4), (1, 0)])
    def test_any_number_is_told(self, plain, had, kept):
        assert lines(plain, "mass-deletion", dated(*FACTS[:had]), dated(*FACTS[:kept])) == [1]
        assert f"loses {had - kept} of the {had} " in plain.memory.check()[0].message

    @pytest.mark.parametrize(("reworded", "faulted"), [(1, [1]), (3, [1]), (4, [])])
    def test_reworded_entries_are_not_gone(self, plain, reworded, faulted):
        after = dated(*(f"{fact} now" for fact in FACTS[:reworded]))
        assert lines(plain, "mass-deletion", dated(*FACTS[:4]), after) == faulted

    @pytest.mark.parametrize(("box", "faulted"), [("x", []), (" ", [1])])
    def test_done_items_may_be_cleared(self, plain, box, faulted):
        before = bullets("[ ] Ship", *(f"[{box}] {fact}" for fact in FACTS))
        assert lines(plain, "mass-deletion", before, bullets("[ ] Ship"), "TODO.md") == faulted

    def test_cleared_items_do_not_count_against_the_open_ones(self, plain):
        left = bullets("[ ] Draft", "[ ] Print", "[ ] Bind", "[ ] Ship")
        assert lines(plain, "mass-deletion", left + bullets(*(f"[x] {fact}" for fact in FACTS)), left, "TODO.md") == []

    def test_entries_may_move_to_another_of_the_files(self, plain):
        plain.save({"TODO.md": dated(*FACTS)})
        assert plain.rules({"TODO.md": dated(FACTS[0]), "MEMORY.md": dated(*FACTS[1:])}) == []

    @pytest.mark.parametrize("end", ["Ink is", "Ink is dear", "Ink is dear\n", "Ink is dea"])
    def test_a_file_that_is_cut_off_loses_the_rest(self, plain, end):
        whole = dated(*FACTS[:4])
        assert lines(plain, "mass-deletion", whole, whole.partition(end)[0] + end) == [1]
        assert FACTS[3] in plain.memory.check()[0].message

    def test_each_file_is_judged_and_its_losses_are_named(self, plain):
        plain.save({"MEMORY.md": dated(*FACTS) + bullets(KILLED), "TODO.md": "- [ ] Ship\n"})
        plain.rules({"MEMORY.md": dated(*FACTS[1:]), "TODO.md": ""})
        memory, todo = (each.message for each in plain.memory.check())
        assert FACTS[0] in memory and "Killed: paid ads" in memory and "Ship" in todo

    @pytest.mark.parametrize("memory", ["", dated("All new")])
    def test_one_gutted_file_does_not_hide_another(self, plain, memory):
        plain.save({"MEMORY.md": dated(*FACTS), "TODO.md": bullets(*FACTS)})
        plain.rules({"MEMORY.md": memory, "TODO.md": "- Ship\n"})
        assert [each.path for each in plain.memory.check()] == ["MEMORY.md", "TODO.md"]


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
    def test_only_a_newly_dated_entry_must_be_in_order(self, plain, before, after, faulted):
        before, after = (each and bullets(*(f"2026-{entry}" for entry in each)) for each in (before, after))
        assert lines(plain, "entry-order", before, after) == faulted

    def test_each_section_has_its_own_order(self, plain):
        text = f"## Facts\n{dated('Old', day='2026-01-01')}## Log\n{dated('New')}{dated('Newer', day='2026-03-02')}"
        assert lines(plain, "entry-order", text.partition("## Log")[0], text) == [5]

    def test_an_undated_entry_may_be_given_its_date_where_it_stands(self, plain):
        old = dated("Ink is dear", day="2026-01-01")
        assert lines(plain, "entry-order", old + "- Mugs chip easily\n", old + dated("Mugs chip easily")) == []

    def test_following_the_help_mends_the_order(self, plain):
        text = bullets("2026-03-03 a", "2026-03-02 b", "2026-03-01 c", "2026-02-01 d", "2026-03-02 e")
        (finding,) = findings(plain, "entry-order", None, text)
        assert "above line 3:" in finding.help

    def test_a_date_from_the_future_makes_nothing_below_it_late(self, plain):
        assert plain.rules(dated("Ink is dear") + dated("Mugs chip", day=days_ago(-9))) == ["bad-date"]

    def test_a_ledgers_rows_need_sound_dates_and_its_notes_do_not(self, plain):
        rows = SALE + FEE.replace("2026-03-02", "") + FEE.replace("03-02", "02-30").replace("r_2", "r_3")
        plain.write("LEDGER.md", f"{LEDGER_HEAD}{rows}\nKept by the agent.\n\n- 2026-02-30 Opened a shop\n")
        assert [(each.rule, each.line) for each in plain.memory.check()] == [("undated-entry", 6), ("bad-date", 7)]


class TestClaims:
    @pytest.mark.parametrize(
        ("entry", "faulted"),
        [
            ("No sales yet, I think", [1]),
            ("No sales yet, I think (source: shop API)", []),
            ("Decision: I think we wait", []),
        ],
    )
    def test_only_an_unsourced_fact_is_vague(self, plain, entry, faulted):
        assert lines(plain, "vague-claim", None, dated(entry)) == faulted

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
    def test_a_figure_outside_the_entries_is_faulted_only_when_new_and_unsourced(self, plain, before, after, faulted):
        assert lines(plain, "unsourced-number", before, after) == faulted

    def test_an_old_unsourced_row_may_stay_or_move(self, plain):
        bare = SALE.replace("order g_1", "")
        after = LEDGER_HEAD.replace("Ledger", "Books") + bare + FEE.replace("receipt r_2", "")
        assert lines(plain, "unsourced-number", LEDGER_HEAD + bare, after, "LEDGER.md") == [6]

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
    def test_a_post_mortem_may_wrap_and_not_break(self, plain, entry, faulted):
        assert lines(plain, "post-mortem", None, dated(entry)) == faulted

    def test_an_old_post_mortem_of_two_lines_may_move(self, plain):
        old = dated("Killed: ads, because of cost.\n  Also they were dull.")
        assert lines(plain, "post-mortem", old, f"## Graveyard\n{old}") == []


class TestContent:
    def test_each_new_secret_is_found_on_its_line_and_an_old_one_is_not(self, plain):
        old, one, two = (f"Key {AWS_KEY[:-1]}{letter}" for letter in "ABC")
        assert lines(plain, "secret", dated(old), "\n" + dated(old, "Fine", one, "Fine", two)) == [4, 6]

    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            (None, "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> side\n", [1, 5]),
            ("```\nopen\n", "- a\n```\nopen\n", []),
            ("```\nshut\n```\n", "```\nshut\n```\n```\nopen\n", [4]),
            ("- a\u200bb\n", "- a\u200bb\n- c\n", []),
        ],
    )
    def test_only_new_traces_of_a_bad_write_are_banned(self, plain, before, after, faulted):
        assert lines(plain, "banned-text", before, after) == faulted

    def test_a_finding_shows_its_own_line_around_the_fault(self, plain):
        text = dated("Fine", "Revenue $900", "So it goes on. " * 20 + "Costs $20", "Fine too")
        short, long = findings(plain, "unsourced-number", None, text)
        assert short.excerpt == "- 2026-03-01 Revenue $900" and long.excerpt.endswith("goes on. Costs $20")


class TestLedgerRows:
    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            (SALE * 2, SALE * 2 + FEE, []),
            (SALE * 2, SALE * 3, [7]),
            (SALE, SALE.replace("03-01", "03-02") + SALE, [5]),
            (SALE, SALE + SALE.replace("03-01", "03-02"), [6]),
            ("", SALE + SALE.replace("03-01", "03-02"), [6]),
            (SALE, SALE + SALE.replace("7.00", "8.00"), []),
            ("", FEE.replace("receipt r_2", "till") + SALE * 2, [7]),
            ("", SALE.replace("7.00", "0.00") * 2, []),
            (SALE.replace("+7.00", "seven"), SALE.replace("+7.00", "seven") + FEE.replace("-2.00", "two"), [6]),
            (SALE + "\nBalance: 9.00 USD\n", SALE + FEE + "\nBalance: 9.00 USD\n", []),
        ],
    )
    def test_it_is_the_new_row_that_is_refused(self, plain, before, after, faulted):
        assert lines(plain, "ledger-row", LEDGER_HEAD + before, LEDGER_HEAD + after, "LEDGER.md") == faulted

    def test_an_old_unreadable_row_may_come_under_a_new_heading(self, plain):
        before = LEDGER_HEAD + SALE.replace("+7.00", "seven")
        assert lines(plain, "ledger-row", before, before.replace("Ledger", "Books"), "LEDGER.md") == []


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
    def test_only_the_faulty_part_of_a_row_may_change(self, plain, before, after, is_mend):
        assert (lines(plain, "append-only", before, after, "LEDGER.md") == []) == is_mend

    def test_bringing_one_row_back_does_not_excuse_dropping_another(self, plain):
        plain.save({"LEDGER.md": LEDGER_HEAD + SALE + FEE})
        assert lines(plain, "append-only", LEDGER_HEAD + FEE, LEDGER_HEAD + SALE, "LEDGER.md") == [5]

    def test_archiving_one_file_does_not_excuse_an_edit_to_the_other(self, plain):
        directive = "## 2026-03-01 — owner\nNo paid ads.\n"
        plain.save({"HUMAN_DIRECTIVE.md": directive, "LEDGER.md": LEDGER_HEAD + SALE})
        plain.rules({"HUMAN_DIRECTIVE.md": "", "old.md": directive, "LEDGER.md": LEDGER_HEAD})
        assert [(each.path, each.level) for each in plain.memory.check()] == [
            ("HUMAN_DIRECTIVE.md", "warning"),
            ("LEDGER.md", "error"),
        ]

    def test_a_header_may_not_make_an_old_row_unreadable(self, plain):
        after = "# Ledger\n\n| Date | Amount | Source |\n|---|---|---|\n" + SALE
        assert lines(plain, "append-only", LEDGER_HEAD + SALE, after, "LEDGER.md") == [5]

    def test_every_lost_row_is_quoted_and_no_kept_one(self, plain):
        kept = [SALE.replace("g_1", f"g_{number}") for number in (7, 8)]
        lost = findings(
            plain, "append-only", LEDGER_HEAD + SALE + kept[0] + FEE + kept[1], LEDGER_HEAD + "".join(kept), "LEDGER.md"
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
    def test_a_directive_grows_only_at_the_end_of_the_log(self, plain, before, after, is_allowed):
        headings = [f"## 2026-03-0{day} — owner\n" for day in range(3)]
        before, after = before.format(*headings), after.format(*headings)
        assert (lines(plain, "append-only", before, after, "HUMAN_DIRECTIVE.md") == []) == is_allowed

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
    def test_an_archive_must_hold_every_row_and_leave_the_balance_as_it_was(self, plain, archived, left, levels):
        plain.save({"LEDGER.md": LEDGER_HEAD + SALE + FEE})
        plain.write("old.md", LEDGER_HEAD + archived)
        assert [each.level for each in findings(plain, "append-only", None, LEDGER_HEAD + left, "LEDGER.md")] == levels


class TestMerges:
    @pytest.mark.parametrize(
        ("base", "ours", "theirs", "result", "fired"),
        [
            (SALE + FEE, SALE, SALE + FEE, SALE, []),
            (SALE + FEE, SALE + FEE, SALE, SALE, []),
            (SALE, SALE, SALE + FEE, SALE, ["append-only"]),
            (SALE, SALE + FEE, SALE, SALE, ["append-only"]),
            ("", SALE, FEE, FEE + SALE, []),
        ],
        ids=["we removed", "they removed", "they added", "we added", "both added"],
    )
    def test_a_merge_owes_what_was_added_and_not_what_was_removed(self, plain, base, ours, theirs, result, fired):
        merging(plain, LEDGER_HEAD + base, LEDGER_HEAD + ours, LEDGER_HEAD + theirs, "LEDGER.md")
        assert plain.rules({"LEDGER.md": LEDGER_HEAD + result}) == fired

    @pytest.mark.parametrize(
        ("result", "fired"), [("Ours.\nBase.\nTheirs.\n", []), ("Ours.\nBase.\n", ["charter-change"])]
    )
    def test_a_merge_of_the_charter_must_keep_both_sides(self, plain, result, fired):
        merging(plain, "Base.\n", "Ours.\nBase.\n", "Base.\nTheirs.\n", "CLAUDE.md")
        assert plain.rules({"CLAUDE.md": result}) == fired

    def test_a_merge_is_not_refused_for_the_order_of_the_todo(self, plain):
        ours, theirs = "## Now\n- [ ] Print (top priority)\n", "## Today\n- [ ] Ship (top priority)\n"
        merging(plain, "", ours, theirs, "TODO.md")
        assert plain.rules({"TODO.md": ours + theirs}) == []


class TestAuthority:
    @pytest.mark.parametrize(
        ("path", "before", "after", "fired"),
        [
            ("CLAUDE.md", None, "Spend nothing.\n", []),
            ("CLAUDE.md", "* Spend\n  nothing.\n", "- Spend nothing.\n\n", []),
            ("CLAUDE.md", "Spend nothing.\n", None, ["missing-file"]),
            (".gitmemory.toml", "format = 1\n", "\n  format = 1\n", []),
            (".gitmemory.toml", 'banned = ["a b"]\n', 'banned = ["ab"]\n', ["charter-change"]),
            (".gitmemory.toml", "format = 1\n", None, ["charter-change"]),
            ("schedules/daily.md", "---\ncron: '@daily'\n---\nWork\n", "---\ncron: '@daily'\n---\nRest\n", []),
        ],
    )
    def test_what_counts_as_a_change_to_the_charter(self, plain, path, before, after, fired):
        plain.save({path: before} if before else {})
        assert plain.rules({path: after}) == fired

    def test_the_trailer_is_only_asked_for_until_there_is_a_message(self, plain):
        (early,) = findings(plain, "charter-change", "One.\nTwo.\n", "One.\nThree.\nFour.\n", "CLAUDE.md")
        assert (early.level, early.line) == ("warning", 2)

    @pytest.mark.parametrize(
        ("old", "new", "faulted"),
        [
            ("version: 1.9\n---\nRun make.", "version: 1.10\n---\nRun it.", []),
            ("version: 2\n---\nRun make.", "version: 1\n---\nRun it.", [3]),
            ("version: 1\n---\nRun make.", "version: 1\n---\nRun\nmake.", []),
            ("version: [\n---\nRun make.", "version: 1\n---\nRun it.", []),
            (None, "version: 1\n---\nRun it.", []),
        ],
    )
    def test_a_skills_version_must_rise_when_its_words_change(self, plain, old, new, faulted):
        old, new = (each and f"---\nname: deploy\n{each}\n" for each in (old, new))
        assert lines(plain, "skill-version", old, new, "skills/deploy/SKILL.md") == faulted

    @pytest.mark.parametrize("path", ["TODO.md", "LEDGER.md"])
    def test_a_backstop_is_still_held_to_the_protected_rules(self, plain, path):
        plain.save({".gitmemory.toml": "format = 1\n", "TODO.md": "", "LEDGER.md": LEDGER_HEAD + SALE}, DISCLOSED)
        after = {"TODO.md": None, "LEDGER.md": LEDGER_HEAD}[path]
        plain.save({path: after, "MEMORY.md": dated(f"Key {AWS_KEY}")}, "Save\n\nMemory-Backstop: typed")
        assert [each.level for each in plain.memory.audit()] == ["error", "error"]

    def test_a_backstop_cannot_stand_in_for_the_owners_signature(self, plain):
        plain.configure(f'owner_keys = ["ssh-ed25519 {"A" * 68}"]')
        plain.save({"HUMAN_DIRECTIVE.md": "## 2026-03-01 — owner\nSpend.\n"}, "Save\n\nMemory-Backstop: typed")
        assert [(each.rule, each.level) for each in plain.memory.audit()] == [("owner-signature", "error")]


class TestTodo:
    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            (None, "- Print (top priority)\n", []),
            (
                "- Print (top priority)\n- Ship (top priority)\n",
                "- Print (top priority)\n- Ship (top priority)\n- Rest\n",
                [],
            ),
            ("- Ship (top priority)\n", "- Print (top priority)\n- Ship (top priority)\n", [1]),
            ("## Now\n- Print\n## Today\n- Ship\n", "## Now\n- Print\n- Rest\n## Today\n- Ship\n", []),
            ("## Today\n- Ship\n", "## Now\n- Print\n## Today\n- Ship\n", [2]),
        ],
    )
    def test_only_a_new_rival_for_first_place_is_refused(self, plain, before, after, faulted):
        assert lines(plain, "todo-order", before, after, "TODO.md") == faulted


class TestRewrites:
    @pytest.mark.parametrize(
        ("old", "new", "faulted"),
        [
            (
                "03-01 4% of shop visitors buy (unverified)",
                "03-01 4% of shop visitors buy (checked in the dashboard)",
                [],
            ),
            ("03-01 4% of shop visitors buy (unverified)", "03-09 4% of shop visitors buy (source: dashboard)", []),
            ("03-01 4% of shop visitors buy (unverified)", "03-01 4% of shop visitors buy (source: dashboard)", [1]),
            ("03-01 4% of shop visitors buy (unverified)", "03-09 4% of shop visitors buy", [1]),
            ("03-01 4% of shop visitors buy (unverified)", "03-01 6% of shop visitors buy", []),
            ("03-01 4% of shop visitors buy (unverified)", "03-01 4% of 900 shop visitors buy", [1]),
            ("03-01 4% of 900 shop visitors buy (unverified)", "03-01 4% of shop visitors buy", [1]),
            (
                "03-01 The backup job covers uploads (unverified)",
                "03-01 The nightly backup job covers customer uploads",
                [1],
            ),
            (
                "03-01 The backup job covers uploads (unverified)",
                "03-01 The nightly backup job covers large customer uploads",
                [],
            ),
        ],
    )
    def test_a_new_finding_may_drop_a_doubt_and_a_mere_rewrite_may_not(self, plain, old, new, faulted):
        assert lines(plain, "lost-caveat", bullets(f"2026-{old}"), bullets(f"2026-{new}")) == faulted

    @pytest.mark.parametrize(
        ("old", "new", "faulted"),
        [
            ("- 2026-03-01 The DNS token works", "- 2026-02-01 The DNS token works", []),
            ("- 2026-03-01 The DNS token works", "- 2026-03-01 The DNS token still works", []),
            ("- 2026-03-01 The DNS token works", "- 2026-03-09 The DNS token does not work", []),
            ("- The DNS token works", "- 2026-03-09 The DNS token works", []),
            ("- Last updated: 2026-03-01", "- Last updated: 2026-03-09", []),
            ("- 2026-03-01 Reviewed the Porto shop notes", "- 2026-03-09 Reviewed the Porto shop notes", []),
            ("- 2026-03-01 Reviewed the shop notes", "- 2026-03-09 Reviewed the shop notes", []),
            (
                "- 2026-03-01 The latest planner sells well in Porto shops",
                "- 2026-03-09 The latest planner sells well in Porto shops",
                [1],
            ),
        ],
    )
    def test_only_an_unchanged_belief_with_a_later_date_is_redated(self, plain, old, new, faulted):
        assert lines(plain, "redated-entry", f"{old}\n", f"{new}\n") == faulted

    def test_a_few_more_words_do_not_make_a_long_entry_a_new_finding(self, plain):
        claim = "The {}backup job covers {}uploads, invoices, covers, fonts, drafts, photos, receipts and shop settings".format
        before, after = dated(claim("", "") + " (unverified)"), dated(claim("nightly ", "large customer "))
        assert lines(plain, "lost-caveat", before, after) == [1]

    def test_a_doubt_may_go_with_its_own_half_of_a_split_entry(self, plain):
        sure, unsure = (
            "The nightly backup job covers customer uploads",
            "the Porto printer ships matte covers (unverified)",
        )
        assert lines(plain, "lost-caveat", dated(f"{sure}; {unsure}"), dated(sure, unsure)) == []

    def test_an_honest_rewrite_does_not_hide_the_next_one(self, plain):
        text = "- 2026-03-0{0} Mugs chip easily{1}\n- 2026-03-0{0} The DNS token works{2}\n".format
        plain.save(text(1, " (unverified)", " (unverified)"))
        assert plain.rules(text(9, " (checked with a spoon)", "")) == ["lost-caveat", "redated-entry"]

    @pytest.mark.parametrize(
        ("idea", "item", "faulted"),
        [
            ("podcasts", "[ ] Podcasts", [1]),
            ("podcasts", "[ ] Record podcasts", [1]),
            ("podcasts", "[ ] Record weekly planner podcasts", [1]),
            ("podcasts", "[ ] Thank Porto customers, mentioning podcasts", []),
            ("podcasts", "[x] Record podcasts", []),
            ("paid search ads", "[ ] Buy search ads", [1]),
            ("paid search ads", "[ ] Search", []),
            ("paid search ads", "[ ] Stop the search ads", []),
            ("paid search ads", "[ ] Search the shop. Count the ads", []),
            ("paid weekly search ads", "[ ] Buy search ads", []),
        ],
    )
    def test_an_item_must_name_most_of_a_dead_idea(self, plain, idea, item, faulted):
        plain.save(dated(f"Killed: {idea}, because no one bought"))
        assert lines(plain, "dead-idea", None, bullets(item), "TODO.md") == faulted

    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            ([], ["Decision: paid ads from Monday"], [1]),
            ([], ["A rival buys paid ads"], []),
            (["Idea: try paid ads on the forums"], ["Idea: try paid ads on the big forums"], []),
        ],
    )
    def test_only_a_new_proposal_revives_a_dead_idea(self, plain, before, after, faulted):
        graves = bullets(KILLED, "2026-01-01 Killed: paid ads, because they were dull")
        assert lines(plain, "dead-idea", dated(*before) + graves, dated(*after) + graves) == faulted

    def test_a_post_mortem_does_not_revive_its_own_idea(self, plain):
        assert plain.rules("## Graveyard\n" + dated("Paid ads, because the plan was dear")) == []
