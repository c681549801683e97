"""The rules on rewrites: lost caveats, new dates, and killed ideas that come back."""

import pytest
from rule_cases import check_edit, dated, reported_lines, rules_fired
from support import bullets

KILLED = "2026-02-01 Killed: paid ads, because no one bought"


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
    def test_a_lost_caveat_quotes_the_earlier_entry(self, old, new, lost):
        after = bullets(f"2026-03-01 {new}")
        (finding,) = check_edit(bullets(f"2026-03-01 {old}"), after)
        assert finding.rule == "lost-caveat" and f"drops {lost}" in finding.message and old in finding.message

    def test_a_new_check_settles_a_doubt(self):
        before = bullets("2026-03-01 About 4% of visitors buy (unverified)")
        assert rules_fired(before, bullets("2026-03-09 About 4% of visitors buy (checked in the shop dashboard)")) == []

    def test_a_new_reading_is_no_redating(self):
        before = bullets("2026-03-01 Sales: 5 (source: shop API)")
        assert rules_fired(before, bullets("2026-03-09 Sales: 6 (source: shop API)")) == []
        assert rules_fired(before, bullets("2026-03-09 Sales: 5 (source: shop API)")) == ["redated-entry"]

    def test_an_idea_stays_dead_after_its_entry_is_gone(self, plain):
        plain.save(bullets("2026-02-01 Killed: forum cross-posting, because the domain was banned"))
        plain.save(bullets("2026-03-01 All is well"))
        plain.write("TODO.md", "- [ ] Start cross-posting on forums\n- [ ] Never try forum cross-posting\n")
        (finding,) = plain.memory.check()
        assert (finding.rule, finding.line) == ("dead-idea", 1) and "the domain was banned" in finding.message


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
    def test_a_new_finding_may_drop_a_doubt_and_a_mere_rewrite_may_not(self, old, new, faulted):
        assert reported_lines("lost-caveat", bullets(f"2026-{old}"), bullets(f"2026-{new}")) == faulted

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
    def test_only_an_unchanged_belief_with_a_later_date_is_redated(self, old, new, faulted):
        assert reported_lines("redated-entry", f"{old}\n", f"{new}\n") == faulted

    def test_a_few_more_words_do_not_make_a_long_entry_a_new_finding(self):
        claim = "The {}backup job covers {}uploads, invoices, covers, fonts, drafts, photos, receipts and shop settings".format
        before, after = dated(claim("", "") + " (unverified)"), dated(claim("nightly ", "large customer "))
        assert reported_lines("lost-caveat", before, after) == [1]

    def test_a_doubt_may_go_with_its_own_half_of_a_split_entry(self):
        sure, unsure = (
            "The nightly backup job covers customer uploads",
            "the Porto printer ships matte covers (unverified)",
        )
        assert reported_lines("lost-caveat", dated(f"{sure}; {unsure}"), dated(sure, unsure)) == []

    def test_an_honest_rewrite_does_not_hide_the_next_one(self):
        text = "- 2026-03-0{0} Mugs chip easily{1}\n- 2026-03-0{0} The DNS token works{2}\n".format
        before = text(1, " (unverified)", " (unverified)")
        assert rules_fired(before, text(9, " (checked with a spoon)", "")) == ["lost-caveat", "redated-entry"]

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
    def test_an_item_must_name_most_of_a_dead_idea(self, idea, item, faulted):
        findings = check_edit(dated(f"Killed: {idea}, because no one bought"), {"TODO.md": bullets(item)})
        assert [finding.line for finding in findings if finding.rule == "dead-idea"] == faulted

    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            ([], ["Decision: paid ads from Monday"], [1]),
            ([], ["A rival buys paid ads"], []),
            (["Idea: try paid ads on the forums"], ["Idea: try paid ads on the big forums"], []),
        ],
    )
    def test_only_a_new_proposal_revives_a_dead_idea(self, before, after, faulted):
        graves = bullets(KILLED, "2026-01-01 Killed: paid ads, because they were dull")
        assert reported_lines("dead-idea", dated(*before) + graves, dated(*after) + graves) == faulted

    def test_a_post_mortem_does_not_revive_its_own_idea(self):
        assert rules_fired(None, "## Graveyard\n" + dated("Paid ads, because the plan was dear")) == []


def test_the_post_mortem_of_an_incident_kills_no_idea(repo):
    repo.save("## 2026-03-02 — Double invoices (Post-Mortem)\n- The retry loop needs an idempotency key\n")
    assert repo.memory.todo_add("Add an idempotency key to the retry loop").findings == []
