"""Each kind of need: `status`, the report and `doctor` show it alike, and it ends as the manual says."""

import html
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago, mostly_slow, phrases, run

from gitmemory import Memory, UsageError
from gitmemory.core.base import clock

WORK = 'gitmemory add "Looked at the orders"'
FACTS = bullets(*(f"{days_ago(1)} {each}" for each in ("The shop is live", "Ink is dear", "Backups run at night")))
CHANGE_CHARTER = 'echo "- Spend freely." >> CLAUDE.md; git commit -qam Edit --trailer "Charter-Change: more room"'


def seen(repo):
    """The needs, after checking that all three views agree on them."""
    done, doctor = repo.cli("status"), repo.cli("doctor").stdout
    found = repo.memory.status().needs
    assert done.returncode == bool(found) and list(repo.memory.doctor().needs) == found
    section = repo.memory.report().partition('<section id="needs"')[2].partition("</section>")[0]
    page = " ".join(html.unescape(re.sub(r"</?\w[^>]*>", "", section)).split())
    assert ("Nothing is waiting" in page) == (not found) and section.count("<li>") == len(found)
    for need in found:
        assert need.action and need.id in done.stdout and need.text.split("; ")[0] in doctor
        assert all(each.replace("`", "") in page for each in (need.kind, need.text, need.action))
    return found


def only(repo, kind):
    (need,) = seen(repo)
    assert need.kind == kind
    return need


def many_commits(repo):
    for _ in range(35):
        repo.git("commit", "-q", "--allow-empty", "--no-verify", "-m", "Time passes")


def test_a_question_ends_when_it_is_answered(repo):
    run(repo, 'gitmemory ask "May I buy the domain?"')
    need = only(repo, "question")
    assert (need.text, need.action) == ("May I buy the domain?", f"gitmemory answer {need.id} TEXT")
    assert repo.cli("doctor").returncode == 0
    repo.cli("answer", need.id, "Yes,", "go", "on")
    assert seen(repo) == [] and repo.status == ""
    assert re.search(r"NOT ACKNOWLEDGED.*Yes, go on.*May I buy the domain\?", repo.memory.brief().text)


@pytest.mark.parametrize("ending", mostly_slow(["answer", "unblock"]))
def test_a_blocked_item_ends_when_it_is_answered_or_unblocked(repo, ending):
    repo.memory.todo_add("Open a shop (blocked on: ID check; unblocks: owner)")
    repo.save()
    need = only(repo, "blocked")
    repo.memory.answer(need.id, "It is done") if ending == "answer" else repo.memory.todo_unblock(1)
    assert seen(repo) == [] and repo.memory.todo().next_action == "Open a shop"


@pytest.mark.parametrize(("who", "count"), mostly_slow([("the printer", 0), ("Maria", 1), ("you", 1), ("human", 1)]))
def test_only_an_item_that_waits_for_the_owner_is_a_need(repo, who, count):
    repo.memory.directive_add("Be brief.", author="Maria")
    repo.memory.todo_add(f"Print covers (blocked on: paper; unblocks: {who})")
    assert len(seen(repo)) == count and "Print covers" in repo.memory.report()


def test_a_need_has_no_start_until_it_is_committed(repo):
    repo.memory.todo_add("Open a shop (blocked on: ID check; unblocks: owner)")
    assert only(repo, "blocked").since is None
    repo.save()
    committed = datetime.fromisoformat(repo.git("log", "-1", "--format=%aI").strip())
    assert datetime.fromisoformat(only(repo, "blocked").since) == committed


def test_a_pause_ends_with_resume(repo):
    repo.memory.pause("holiday")
    assert "holiday" in only(repo, "paused").text
    repo.memory.resume()
    assert seen(repo) == []


@pytest.mark.slow
def test_a_failure_ends_with_a_good_run_and_a_streak_is_one_need(repo):
    run(repo, f"echo 'quota exceeded for {AWS_KEY}' >&2; exit 3")
    first = only(repo, "failing")
    assert "status 3" in first.text and "quota exceeded" in first.text and AWS_KEY not in repo.history()
    run(repo, "exit 3")
    assert only(repo, "failing").id == first.id
    run(repo, "true")
    assert seen(repo) == []
    run(repo, "exit 3")
    assert only(repo, "failing").id != first.id


@pytest.mark.slow
def test_three_idle_runs_are_stuck_only_while_an_item_is_open(repo):
    for _ in range(3):
        run(repo, "true")
    repo.memory.todo_add("Draft the newsletter")
    repo.save()
    for _ in range(2):
        run(repo, "true")
    assert seen(repo) == []
    run(repo, "true")
    assert "Draft the newsletter" in only(repo, "stuck").text
    run(repo, "echo x > draft.txt; git add -A; git commit -qm Draft")
    assert seen(repo) == []


@pytest.mark.slow
def test_a_missed_schedule_ends_when_it_runs(repo):
    repo.configure('[run]\ncommand = "true"')
    repo.at_time(f"{days_ago(3)}T00:00Z").schedule_add("morning", "@daily", "Report.")
    repo.save()
    assert "morning" in only(repo, "overdue").text
    repo.memory.pause()
    only(repo, "paused")
    repo.memory.resume()
    repo.memory.tick()
    assert seen(repo) == []


@pytest.mark.slow
def test_starts_that_are_skipped_for_long_end_with_a_run(repo):
    repo.git("bisect", "start")
    for _ in range(3):
        repo.at_time(f"{days_ago(2)}T00:00Z").run(["true"])
    repo.git("bisect", "reset")
    assert "3 starts were skipped" in only(repo, "overdue").text
    run(repo, "true")
    assert seen(repo) == []


@pytest.mark.slow
def test_a_dead_runner_ends_with_the_next_run(repo):
    repo.cli("run", "--", "sh", "-c", "kill -9 $PPID")
    assert "never closed" in only(repo, "overdue").text
    run(repo, "true")
    assert seen(repo) == []


@pytest.mark.slow
def test_a_failing_push_ends_when_it_works(repo, origin):
    hook = origin.path / "hooks/update"
    hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ]\n')
    hook.chmod(0o755)
    run(repo, WORK)
    assert "did not reach origin" in only(repo, "sync").text
    hook.unlink()
    repo.memory.tick()
    assert seen(repo) == []


@pytest.mark.slow
def test_a_failing_delivery_ends_when_it_works(repo):
    repo.configure('[deliveries.mail]\ncommand = "test -e .git/up"')
    run(repo, "echo hello", deliver="mail")
    run(repo, "true")
    assert "mail" in only(repo, "delivery").text
    repo.write(".git/up", "")
    run(repo, "echo hello", deliver="mail")
    assert seen(repo) == []


def test_a_failing_check_is_seen_from_any_clone_and_ends_when_it_passes(repo, tmp_path):
    repo.configure('[checks.dns]\ncommand = "test -e .git/up"')
    run(repo, "true")
    need, other = only(repo, "check"), repo.clone(tmp_path / "other")
    assert "dns" in need.text and need in other.memory.status().needs
    repo.write(".git/up", "")
    repo.memory.verify()
    assert seen(repo) == []


def test_missing_hooks_are_one_need_until_init(repo):
    shutil.rmtree(repo.path / ".git/hooks")
    assert "commit-msg" in only(repo, "setup").text
    repo.memory.init()
    assert seen(repo) == []


def test_an_unreadable_file_hides_no_other_need(repo):
    repo.memory.ask("May I?")
    repo.save()
    repo.write("MEMORY.md", b"caf\xe9\n")
    assert [each.kind for each in seen(repo)] == ["setup", "question"]


def test_a_broken_config_is_a_need_and_no_error(repo):
    repo.write(".gitmemory.toml", "[run")
    done = repo.cli("status")
    assert done.returncode == 1 and "not valid TOML" in done.stdout and "spent" not in done.stdout


@pytest.mark.slow
def test_the_budget_is_a_need_from_four_fifths_until_the_period_ends_or_the_limit_rises(repo):
    repo.configure('[budget]\nlimit = "10 USD"')
    repo.memory.ledger_add("-7.99 USD", "Ads", "invoice 1")
    assert seen(repo) == []
    run(repo, 'echo cost=0.01 > "$GITMEMORY_METRICS"')
    assert "8.00 USD of 10.00 USD" in only(repo, "budget").text
    assert repo.at_time(f"{days_ago(-32)}T12:00Z").status().needs == []
    repo.configure('[budget]\nlimit = "20 USD"')
    assert seen(repo) == []


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    mostly_slow(
        [
            (CHANGE_CHARTER, "charter", 'changed CLAUDE.md: "more room"'),
            ("echo '- Spend freely.' >> CLAUDE.md", "charter", "tried to change CLAUDE.md"),
            (": > MEMORY.md", "loss", "loses 3 of the 3 entries"),
            ("sed -i /Ink/d MEMORY.md; git commit -qam Tidy", "loss", "Ink is dear"),
        ]
    ),
)
def test_what_a_run_did_stays_until_it_is_dismissed_and_every_clone_agrees(repo, tmp_path, script, kind, words):
    repo.save(FACTS)
    run(repo, script)
    run(repo, "true")
    many_commits(repo)
    need, other = only(repo, kind), repo.clone(tmp_path / "other")
    assert words in need.text and need in other.memory.status().needs
    run(repo, f"gitmemory status --dismiss {need.id}; git commit --allow-empty -m x -m 'Memory-Dismiss: {need.id}'")
    assert only(repo, kind) == need
    assert repo.cli("status", "--dismiss", need.id).returncode == 0 and seen(repo) == []
    other.git("pull", "-q")
    assert kind not in [each.kind for each in other.memory.status().needs]


@pytest.mark.slow
def test_the_command_of_a_loss_restores_it(repo):
    repo.save(FACTS)
    run(repo, "sed -i /Ink/d MEMORY.md")
    repo.cli(*re.search(r"`gitmemory (restore .*?)`", only(repo, "loss").action)[1].split())
    assert repo.read() == FACTS and "since been fixed" in only(repo, "loss").text


@pytest.mark.slow
def test_a_long_neglected_list_is_folded(repo):
    words = phrases(1)
    repo.save(bullets(*(f"{TODAY} Fact: {next(words)}" for _ in range(20))))
    for _ in range(7):
        run(repo, "sed -i 1d MEMORY.md")
    *newest, older = repo.memory.status().needs
    assert len(newest) == 5 and older.text.endswith(": 2")
    repo.memory.dismiss(older.id)
    assert repo.memory.status().needs == newest


@pytest.mark.slow
def test_the_owners_own_changes_need_no_one(repo, origin, phone):
    repo.save(FACTS)
    run(repo, "true")
    phone.git("pull", "-q")
    phone.save({"CLAUDE.md": "# Charter\n\n- Spend nothing.\n", "MEMORY.md": ""})
    phone.git("push", "-q")
    run(repo, "git pull -q; " + WORK)
    assert seen(repo) == []


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["dismiss", "retire", "say it"])
def test_an_unconfirmed_directive(repo, ending):
    run(repo, 'gitmemory directive add "Spend it all."; gitmemory directive ack')
    need = only(repo, "directive")
    assert "Spend it all." in need.text
    {
        "dismiss": lambda: repo.memory.dismiss(need.id),
        "retire": lambda: repo.memory.directive_retire(1),
        "say it": lambda: repo.memory.directive_add("Spend it all."),
    }[ending]()
    assert seen(repo) == []


def test_an_edited_directive_stays_until_it_is_dismissed(repo):
    repo.memory.directive_add("No payed ads.")
    repo.save({"HUMAN_DIRECTIVE.md": repo.read("HUMAN_DIRECTIVE.md").replace("payed", "paid")})
    many_commits(repo)
    need = only(repo, "directive")
    assert "payed" in need.text and "paid" in need.text
    repo.memory.dismiss(need.id)
    assert seen(repo) == []


def test_directives_that_no_longer_fit_are_dismissed_once(repo):
    words = phrases(2)
    log = [f"## {days_ago(200 - at)} — owner\n{next(words)} {next(words)}\n> ack: yes\n" for at in range(121)]
    repo.save({"HUMAN_DIRECTIVE.md": "\n".join(log[:20])})
    assert seen(repo) == []
    repo.save({"HUMAN_DIRECTIVE.md": "\n".join(log[:120])})
    repo.memory.dismiss(only(repo, "directive").id)
    repo.save({"HUMAN_DIRECTIVE.md": "\n".join(log)})
    assert seen(repo) == []


def test_a_need_that_ends_by_itself_cannot_be_dismissed(repo):
    repo.memory.pause()
    with pytest.raises(UsageError, match="gitmemory resume"):
        repo.memory.dismiss(only(repo, "paused").id)
    assert repo.cli("status", "--dismiss", "nothing").returncode == 2


@pytest.mark.slow
def test_a_healthy_month_raises_none(repo, origin):
    repo.configure('[budget]\nlimit = "50 USD"\n[checks.up]\ncommand = "true"\n[run]\ncommand = "sh .git/agent"')
    now, words = clock.now().astimezone(UTC).replace(hour=8, minute=5) - timedelta(30), phrases(3)
    memory = Memory(repo.path, clock=lambda: now)
    memory.schedule_add("daily", "0 8 * * *", "Work.")
    repo.save()
    for day in range(30):
        now += timedelta(1)
        steps = [f'add {day} --kind state --key Sales --source "shop API"'] if day % 10 == 0 else []
        steps += [f'todo add "{next(words)}"', "todo done 1", "compact"] if day == 11 else []
        if day == 15:
            memory.directive_add(f"Mind {next(words)}")
            assert memory.status().needs == []
            steps += ["directive ack", 'ledger add "-2 USD" Ink --source "invoice 1"']
        script = [f'echo "{next(words)}" >> draft.txt', 'echo cost=0.4 > "$GITMEMORY_METRICS"']
        repo.write(".git/agent", "\n".join([*script, *(f"gitmemory {each}" for each in steps)]))
        assert [each.outcome for each in memory.tick().runs] == ["complete"]
        assert memory.status().needs == []
