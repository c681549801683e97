"""What holds an agent back, and tells its owner: pauses, the budget and notifications."""

import shutil
from decimal import Decimal

import pytest
from support import LEDGER_HEAD, TODAY, days_ago, run, told

from gitmemory import ConfigError, RepositoryError

NOTIFY = '[deliveries.phone]\ncommand = "test ! -e ../down && cat >> ../sent"\n[run]\nnotify = "phone"\n'


def costing(cost):
    return f"""echo 'cost={cost}' > "$GITMEMORY_METRICS" """


def kinds(repo):
    return [each.kind for each in repo.memory.status().needs if each.kind != "setup"]


def sent(repo):
    return repo.read("../sent") if (repo.path.parent / "sent").exists() else ""


class TestPause:
    @pytest.mark.parametrize("lifter", ["phone", "repo"])
    def test_everywhere_reaches_every_clone_and_any_can_lift_it(self, repo, origin, phone, tmp_path, lifter):
        run(repo, "true")
        assert phone.cli("pause", "--everywhere", "holiday").returncode == 0
        fresh = origin.clone(tmp_path / "fresh", "--depth=1")
        assert kinds(phone) == kinds(fresh) == ["paused"] and phone.head == origin.head
        assert [run(each, "touch ran").outcome for each in (repo, phone, fresh)] == ["skipped"] * 3
        assert "holiday" in told(repo, "skip") and not (repo.path / "ran").exists()
        assert {"phone": phone, "repo": repo}[lifter].memory.resume()
        assert [run(each, "true").outcome for each in (repo, phone)] == ["complete"] * 2 and kinds(repo) == []

    def test_it_publishes_nothing_else_and_holds_here_too(self, repo, origin):
        repo.save({"plan.txt": "private"})
        repo.memory.pause(everywhere=True)
        assert "private" not in origin.history() and kinds(repo) == ["paused"]
        assert repo.memory.resume() and kinds(repo) == [] and "private" not in origin.history()

    def test_it_holds_while_the_remote_is_away(self, repo, origin):
        repo.memory.pause(everywhere=True)
        origin.path.rename(origin.path.with_name("away"))
        assert run(repo, "true").outcome == "skipped"
        with pytest.raises(RepositoryError, match="still paused"):
            repo.memory.resume()

    @pytest.mark.parametrize("has_remote", [True, False])
    def test_if_the_remote_cannot_be_told_it_says_so_and_pauses_here(self, repo, has_remote):
        if has_remote:
            repo.git("remote", "add", "origin", str(repo.path.parent / "nowhere"))
        done = repo.cli("pause", "--everywhere")
        assert done.returncode == 2 and "only this clone" in done.stderr and run(repo, "true").outcome == "skipped"
        assert repo.cli("resume").returncode == 0

    def test_one_that_is_set_during_a_run_lets_it_finish_and_it_cannot_lift_it(self, repo, origin):
        owner = "env -u GITMEMORY_RUN -u GITMEMORY_READ gitmemory"
        result = run(
            repo, f"gitmemory add One; git commit -qam One; {owner} pause --everywhere; gitmemory resume; true"
        )
        assert (result.outcome, told(repo, "rescue"), origin.head) == ("complete", "", repo.head)
        assert run(repo, "true").outcome == "skipped"

    @pytest.mark.parametrize("script", ["false", "true"])
    @pytest.mark.parametrize("has_remote", [True, False])
    def test_after_so_many_failed_or_stuck_runs(self, repo, request, script, has_remote):
        repo.memory.todo_add("Draft the newsletter")
        repo.configure("[run]\npause_after = 2")
        phone = request.getfixturevalue("phone") if has_remote else None
        run(repo, script)
        run(repo, "gitmemory add Worked")
        for _ in range(2):
            assert [run(repo, script).outcome == "skipped" for _ in range(3)] == [False, False, True]
            assert "paused" in kinds(repo) and (phone or repo).memory.resume() and repo.status == ""

    def test_it_is_off_by_default(self, repo):
        assert [run(repo, "false").outcome for _ in range(4)] == ["failed"] * 4


class TestBudget:
    def test_a_runs_cost_is_in_its_record_and_counts_after_that_is_pruned(self, repo):
        repo.configure('[budget]\nlimit = "50 USD"\n[run]\nkeep_records = 1')
        for cost in ("0.42", "$1", "2.5e-05", "0.10 USD"):
            result = run(repo, costing(cost))
        assert "\ncost: 0.10\n" in repo.read(f"runs/{result.run}.md")
        assert repo.memory.budget().spent == Decimal("1.520025") and "48.479975 USD is left" in run(repo, "cat").output

    @pytest.mark.parametrize("cost", ["-5", "NaN", "1e999", "3 EUR", "a lot"])
    def test_a_cost_that_is_none_is_said_and_not_counted(self, repo, cost):
        assert "no sum of dollars" in run(repo, costing(cost)).notes[0] and repo.memory.status().spent == {}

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

    @pytest.mark.parametrize(
        ("toml", "words"),
        [
            ("[budget]\nlimit = 50", "currency"),
            ('[budget]\nlimit = "-5 USD"', "minus"),
            ('[budget]\nlimit = "plenty"', "50 USD"),
            ('[budget]\nper = "day"', "limit must be set"),
            ('[budget]\nlimit = "5 USD"\nper = "year"', "month"),
            ('[run]\nnotify = "phone"', "delivery"),
            ("[run]\npause_after = -1", "whole number"),
        ],
    )
    def test_a_wrong_setting_is_named(self, repo, toml, words):
        repo.write(".gitmemory.toml", toml)
        with pytest.raises(ConfigError, match=words):
            repo.memory.todo()


class TestNotifications:
    def test_each_new_need_is_sent_once(self, repo):
        repo.configure(NOTIFY)
        run(repo, "true")
        assert sent(repo) == ""
        for script in ('gitmemory ask "May I $(id -un)?"', "false", "false", "true", "false"):
            run(repo, script)
            repo.memory.tick()
        assert (sent(repo).count("May I"), sent(repo).count("last run failed")) == (1, 2)
        assert f"gitmemory answer {repo.memory.status().needs[-1].id} TEXT" in sent(repo)

    def test_once_even_if_each_run_has_a_fresh_clone(self, repo, origin, tmp_path):
        repo.configure(NOTIFY + '[checks.dns]\ncommand = "false"')
        repo.git("push", "-q")
        for _ in range(3):
            fresh = origin.clone(tmp_path / "fresh")
            run(fresh, 'gitmemory ask "May I?"')
            assert fresh.head == origin.head
            shutil.rmtree(fresh.path)
        assert (sent(repo).count("May I"), sent(repo).count("check dns")) == (1, 1)

    def test_one_that_fails_is_a_need_and_is_sent_later(self, repo):
        repo.configure(NOTIFY)
        repo.write("../down", "")
        assert run(repo, 'gitmemory ask "May I?"').outcome == "complete" and kinds(repo) == ["delivery", "question"]
        repo.write("../down", None)
        repo.memory.tick()
        assert sent(repo).count("May I") == 1 and "delivery" not in sent(repo) and kinds(repo) == ["question"]

    def test_a_failing_push_is_sent_once_however_long_it_lasts(self, repo, origin):
        repo.configure(NOTIFY)
        origin.path.rename(origin.path.with_name("away"))
        for _ in range(3):
            run(repo, "true")
        assert sent(repo).count("did not reach origin") == 1

    def test_a_run_that_cannot_start_is_sent_too(self, repo):
        repo.configure(NOTIFY)
        repo.git("bisect", "start")
        assert run(repo, "true").outcome == "skipped" and "a bisect is open" in sent(repo)

    def test_many_needs_go_in_messages_that_a_chat_takes(self, repo):
        repo.write(
            "TODO.md", "".join(f"- [ ] {'Task ' * 60}{at} (blocked on: you; unblocks: owner)\n" for at in range(25))
        )
        repo.configure(NOTIFY)
        repo.memory.tick()
        messages = sent(repo).split("agent needs you")
        assert sent(repo).count("gitmemory answer") == 25 and max(map(len, messages)) < 4000
