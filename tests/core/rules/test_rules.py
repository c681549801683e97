"""Each rule fires on a fault that a change introduces, and every fault has an honest way out."""

import pytest
from support import AWS_KEY, DISCLOSED, LEDGER_HEAD, TODAY, bullets, days_ago

from gitmemory.core.rules import RULES

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
DIRECTIVE = "## 2026-03-01 — owner\nNo paid ads.\n"


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if not rule.sample.given])
def test_each_rules_own_samples(plain, name):
    path, before, failing, passing, _ = RULES[name].sample
    plain.save({path: before})
    assert name in plain.rules({path: failing})
    of_filler = {"near-cap", "duplicate-entry"} if passing.count("\n") > 10 else set()  # one line, many times
    assert set(plain.rules({path: passing})) <= of_filler - {name}


def test_the_templates_pass_and_hold_nothing(repo):
    assert (
        repo.memory.check(all=True) == repo.memory.blame() == repo.memory.directives() == repo.memory.todo().items == []
    )
    assert repo.memory.ledger().balances == {} and repo.memory.log() == repo.memory.search("ritual memory") == []
    assert repo.memory.log("CLAUDE.md") and repo.memory.search("ritual memory", file="CLAUDE.md")


class TestJudgingOnlyTheChange:
    LEGACY = bullets("The shop has 40 products on its shelves", "Customers like short emails")

    def test_old_faults_may_stay_move_and_be_reworded(self, plain):
        plain.save(self.LEGACY)
        edited = bullets(
            f"{TODAY} New", "Customers really like short emails", "The shop has 40 products on its shelves"
        )
        assert plain.rules(edited) == []
        assert {each.rule for each in plain.memory.check(all=True)} == {"undated-entry", "unsourced-number"}

    def test_a_revised_figure_is_new(self, plain):
        plain.save(self.LEGACY)
        assert plain.rules(self.LEGACY.replace("40", "41")) == ["undated-entry", "unsourced-number"]

    def test_an_entry_restored_from_history_is_not_new(self, plain):
        plain.save(self.LEGACY)
        plain.save(bullets("Customers like short emails"))
        assert plain.rules(self.LEGACY) == []

    def test_a_file_over_its_cap_may_shrink_and_not_grow(self, plain):
        entry = "- 2026-03-01 Fine\n"
        plain.save(entry * 300)
        assert plain.rules(entry * 299) == []
        assert plain.rules(entry * 301) == ["duplicate-entry", "size-cap"]

    def test_every_byte_counts_and_the_help_points_to_compact(self, plain):
        plain.write("MEMORY.md", f"<!-- {'é' * 13000} -->\n")
        (finding,) = plain.memory.check()
        assert finding.rule == "size-cap" and "bytes" in finding.message and "gitmemory compact" in finding.help


@pytest.mark.parametrize(
    ("entry", "rule", "cause"),
    [
        ("Feb 20: shipped", "undated-entry", "has no year"),
        ("Day 31: shipped", "undated-entry", "counter"),
        ("Renew the domain by 2031-01-01", "undated-entry", "no date"),
        ("2026-02-30 shipped", "bad-date", "calendar"),
        ("03/04/2026 shipped", "bad-date", "ambiguous"),
        (f"{days_ago(-2)} shipped", "bad-date", "future"),
        ("2026-03-01 Sales: 6 (source: memory)", "unsourced-number", "names nothing"),
        ("2026-03-01 a\u200bb", "banned-text", "U+200B"),
        ("2026-03-01 a\u202eb", "banned-text", "U+202E"),
        ("2026-03-01 open <!-- comment", "banned-text", "never closed"),
        ("2026-03-01 Killed: ads, because of cost\n  - and more", "post-mortem", "more than one line"),
        ("2026-03-01 Killed: ads, because of cost.\n  Also they were dull.", "post-mortem", "more than one line"),
    ],
)
def test_the_message_names_the_cause(plain, entry, rule, cause):
    plain.write("MEMORY.md", bullets(entry))
    (finding,) = plain.memory.check()
    assert finding.rule == rule and cause in finding.message


@pytest.mark.parametrize(
    "text",
    [
        f"- {days_ago(-1)} Tomorrow somewhere\n",
        "- 2026-03-01 The domain expires 2031-01-01\n",
        "## 2026-03-02\n- a\n## 2026-03-01\n- b\n",
        "- 2026-03-01 A family 👨‍👩‍👧 wrote in فارسی‌زبان\n",
        "- 2026-01-01 📌 Pinned\n- 2026-03-01 Newer\n",
        "## Facts\n_None yet._\n",
        "| Date | Sales | Source |\n|---|---|---|\n| 2026-03-01 | 6 | shop API |\n",
        "- 2026-03-01 Killed: cross-posting to the three forums that we had been using, because\n  the domain was banned\n",
    ],
)
def test_what_passes(plain, text):
    assert plain.rules(text) == []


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
def test_hiding_a_figure_does_not_help(plain, text):
    assert plain.rules(text) == ["unsourced-number"]


@pytest.mark.parametrize("entry", ["Shipped", "03/04/2026 Shipped"])
def test_the_help_for_a_date_spares_a_second_refusal_for_order(plain, entry):
    plain.write("MEMORY.md", bullets(f"{TODAY} New", "2026-01-01 Old", entry))
    assert plain.memory.check()[0].help.endswith("Dated today, it goes above line 2.")


def test_a_finding_points_at_the_figure(plain):
    plain.write("MEMORY.md", "# M\n- 2026-03-06 Sales are\n  now 6 units\n")
    (finding,) = plain.memory.check()
    assert (finding.path, finding.line, finding.column) == ("MEMORY.md", 3, 7)


@pytest.mark.parametrize("limit", [80, 900])
def test_the_config_says_how_long_an_entry_may_be(repo, limit):
    repo.configure(f"entry_chars = {limit}")
    longest = f"{TODAY} {'So it goes on. ' * 60}"[: limit - 1] + "x"
    assert repo.rules(bullets(longest)) == []
    assert repo.rules(bullets(longest + "x")) == ["entry-too-long"]
    assert repo.memory.check()[0].message == f"this entry has {limit + 1} characters, over the limit of {limit}"


def test_levels_and_banned_patterns_come_from_the_config(repo):
    repo.configure('banned = ["(?i)as an ai"]\n[rules]\nundated-entry = "warning"\nunsourced-number = "off"')
    repo.append("MEMORY.md", bullets("As an AI I made $900"))
    assert {(each.rule, each.level) for each in repo.memory.check()} == {
        ("undated-entry", "warning"),
        ("banned-text", "error"),
    }


@pytest.mark.parametrize("path", ["MEMORY.md", "CLAUDE.md", "skills/a/SKILL.md", "runs/note.txt"])
def test_a_secret_is_found_and_masked(repo, path):
    repo.write(path, f"<!-- {AWS_KEY} -->\n")
    assert "secret" in repo.rules()
    assert AWS_KEY not in repr(repo.memory.check())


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
    def test_what_a_ledger_allows(self, plain, before, after):
        plain.save({"LEDGER.md": LEDGER_HEAD + before})
        assert plain.rules({"LEDGER.md": LEDGER_HEAD + after}) == []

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
    def test_what_a_ledger_refuses(self, plain, before, after):
        plain.save({"LEDGER.md": LEDGER_HEAD + before})
        assert "append-only" in plain.rules({"LEDGER.md": LEDGER_HEAD + after})

    def test_swapping_the_header_changes_the_rows(self, plain):
        table = "| Date | {} | {} | Source |\n|---|---|---|---|\n| 2026-03-01 | $7 | | order g_1 |\n"
        plain.save({"LEDGER.md": table.format("Debit", "Credit")})
        assert plain.rules({"LEDGER.md": table.format("Credit", "Debit")}) == ["append-only"]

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
    def test_directives(self, plain, before, after, fired):
        plain.save({"HUMAN_DIRECTIVE.md": before})
        assert plain.rules({"HUMAN_DIRECTIVE.md": after}) == fired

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


@pytest.mark.parametrize(
    ("note", "fired"),
    [
        ("Total: 5.00 USD", []),
        ("| **Total** | 7.00 USD | | |", []),
        ("Total fees: 9.00 USD", []),
        ("Total: 9.00 USD", ["ledger-row"]),
        ("Balance: 7.00 USD", ["ledger-row"]),
        ("We also made $900.", ["unsourced-number"]),
    ],
)
def test_totals_and_notes_in_a_ledger(plain, note, fired):
    assert (
        plain.rules({"LEDGER.md": f"{LEDGER_HEAD}{SALE}| 2026-03-02 | -2.00 USD | Fee | till |\n\n{note}\n"}) == fired
    )


def test_a_wrong_balance_gives_expected_actual_and_the_gap(plain):
    head = "| Date | Amount | Balance | Source |\n|---|---|---|---|\n| 2026-03-01 | $7.00 | $7.00 | order 1 |\n"
    plain.write("LEDGER.md", head + "| 2026-03-02 | $3.00 | $11.00 | order 2 |\n")
    (finding,) = plain.memory.check()
    assert finding.message == "the balance is given as 11.00, but the rows add up to 10.00 (off by 1.00)"
    plain.save()
    assert plain.rules({"LEDGER.md": head + "| 2026-03-02 | $3.00 | $10.00 | order 2 |\n"}) == []


@pytest.mark.parametrize(
    ("text", "fired"),
    [
        ("## Now\n- [ ] ship\n## This week\n- [ ] b\n", ["todo-order"]),
        ("## Now\n- [ ] ship\n## Backlog\n- [ ] b\n## Done\n- [x] c\n", []),
        ("## P1\n- [ ] ship\n## P2\n- [ ] b\n", []),
        ("- [ ] ship (blocked on: ID check)\n", ["blocked-reason"]),
        ("- [ ] fix the launch blocker\n- [ ] UNBLOCKED: b\n", []),
    ],
)
def test_todo_rules(plain, text, fired):
    assert plain.rules({"TODO.md": text}) == fired


class TestGuardsOnCompression:
    @pytest.mark.parametrize(
        ("old", "new", "lost"),
        [
            ("About 4% of visitors buy (a guess, unverified)", "4% of visitors buy (source: notes)", '"guess"'),
            ("The backup job does not cover uploads", "The backup job covers uploads", '"not"'),
            ("Refunds are automatic only for orders from the shop", "Refunds are automatic for orders", '"only for"'),
            ("The shop is in Lisbon (source: registry)", "The shop is in Lisbon", "its source"),
            ("备份任务不包含上传目录", "备份任务包含上传目录", '"不"'),
        ],
    )
    def test_a_lost_caveat_quotes_the_earlier_entry(self, plain, old, new, lost):
        plain.save(bullets(f"2026-03-01 {old}"))
        plain.write("MEMORY.md", bullets(f"2026-03-01 {new}"))
        (finding,) = plain.memory.check()
        assert finding.rule == "lost-caveat" and f"drops {lost}" in finding.message and old in finding.message

    def test_a_new_check_settles_a_doubt(self, plain):
        plain.save(bullets("2026-03-01 About 4% of visitors buy (unverified)"))
        assert plain.rules(bullets("2026-03-09 About 4% of visitors buy (checked in the shop dashboard)")) == []

    def test_a_new_reading_is_no_redating(self, plain):
        plain.save(bullets("2026-03-01 Sales: 5 (source: shop API)"))
        assert plain.rules(bullets("2026-03-09 Sales: 6 (source: shop API)")) == []
        assert plain.rules(bullets("2026-03-09 Sales: 5 (source: shop API)")) == ["redated-entry"]

    def test_an_idea_stays_dead_after_its_entry_is_gone(self, plain):
        plain.save(bullets("2026-02-01 Killed: forum cross-posting, because the domain was banned"))
        plain.save(bullets("2026-03-01 All is well"))
        plain.write("TODO.md", "- [ ] Start cross-posting on forums\n- [ ] Never try forum cross-posting\n")
        (finding,) = plain.memory.check()
        assert (finding.rule, finding.line) == ("dead-idea", 1) and "the domain was banned" in finding.message

    def test_a_dropped_post_mortem_is_named(self, plain):
        kept = bullets("2026-03-01 All is well")
        plain.save(kept + bullets("2026-02-01 Killed: ads, because no one bought"))
        assert plain.rules(kept) == ["mass-deletion"]
