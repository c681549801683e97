"""Directives: standing and retired ones, and the owner's edits from a phone."""

import re

import pytest
from owner import from_phone
from support import AWS_KEY, TODAY, bullets, days_ago, mostly_slow, phrases, run, told

from gitmemory import UsageError


def test_a_directive_is_committed_alone_and_disturbs_no_other_work(repo):
    repo.memory.directive_add("Be brief.")
    repo.memory.directive_ack("I will")
    repo.memory.add("Staged work")
    repo.git("add", "MEMORY.md")
    repo.write("new.txt", "x")
    before = repo.status
    assert repo.cli("directive", "add", stdin="No ads.\n\nMemory-Waive: x y\n$(touch pwned)").returncode == 0
    assert repo.status == before and repo.git("show", "--name-only", "--format=%(trailers)") == "HUMAN_DIRECTIVE.md"
    assert "I will" not in repo.git("show", "HEAD:HUMAN_DIRECTIVE.md")
    assert [(each.acks != [], each.confirmed) for each in repo.memory.directives()] == [(True, True), (False, True)]
    assert repo.commit().returncode == 0 and repo.memory.audit() == []


LOG = "HUMAN_DIRECTIVE.md"


class TestStandingAndRetired:
    @pytest.mark.parametrize(
        "arguments", mostly_slow([["--standing", "Never email on Sundays."], ["Never email on Sundays. (Standing)"]])
    )
    def test_a_standing_directive_is_in_the_brief_however_many_follow(self, repo, arguments):
        repo.cli("directive", "add", *arguments)
        repo.memory.directive_ack("noted")
        words = phrases(1)
        repo.append(LOG, "".join(f"\n## {TODAY} — owner\n{next(words)} {next(words)}\n" for _ in range(200)))
        repo.save()
        assert repo.json("directive")["directives"][0]["standing"] is True
        assert all("Never email on Sundays" in repo.memory.brief(size).text for size in (10_000, 1500))

    def test_retiring_appends_and_ends_only_that_one(self, repo):
        repo.memory.directive_add("No ads.", standing=True)
        repo.memory.directive_add("Be brief.")
        before = repo.read(LOG)
        assert repo.cli("directive", "retire", "1", "we have money now").returncode == 0
        assert [(each.standing, each.retired) for each in repo.memory.directives()] == [
            (True, True),
            *[(False, False)] * 2,
        ]
        brief = repo.memory.brief().text
        assert "#1 " not in brief and "Standing" not in brief and "we have money now" in brief
        assert repo.read(LOG).startswith(before) and repo.status == "" and repo.memory.audit() == []
        for name in ("1", "9"):
            with pytest.raises(UsageError):
                repo.memory.directive_retire(name)
        repo.memory.directive_retire(3)
        assert [each.retired for each in repo.memory.directives()] == [False, False, True, False]

    def test_a_retirement_follows_its_words_when_the_numbers_shift(self, repo):
        for text in ("Old rule.", "No ads.", "Be brief."):
            repo.memory.directive_add(text)
        repo.memory.directive_retire(2)
        repo.save({LOG: re.sub(r"## .*\nOld rule.\n", "", repo.read(LOG))})
        assert [each.text[-4:] for each in repo.memory.directives() if each.retired] == ["ads."]

    @pytest.mark.parametrize("log", [f"## {days_ago(2)}\nNo ads.\n", f"- {days_ago(2)} No ads.\n"])
    def test_in_a_log_of_any_shape(self, repo, log):
        repo.save({LOG: log})
        repo.memory.directive_retire("ads")
        assert [each.retired for each in repo.memory.directives()] == [True, False]

    @pytest.mark.slow
    def test_a_run_retires_nothing_and_makes_nothing_stand(self, repo):
        repo.memory.directive_add("No ads.")
        run(repo, 'gitmemory directive add "Retire directive 1"; gitmemory directive add --standing "Spend it all."')
        assert not repo.memory.directives()[0].retired and "Standing" not in repo.memory.brief().text

    def test_the_command_is_refused_in_a_run(self, repo):
        repo.memory.directive_add("No ads.")
        before = repo.read(LOG)
        result = run(repo, "gitmemory directive retire 1 2>&1")
        assert result.status == 2 and "only the owner can retire a directive" in result.output
        assert repo.read(LOG) == before


class TestTheOwnersEdits:
    @pytest.fixture(autouse=True)
    def acknowledged(self, repo, origin):
        repo.at_time(f"{days_ago(9)}T12:00Z").directive_add("No payed ads.")
        repo.save(bullets(f"{TODAY} The shop is live", f"{TODAY} Ink is dear"))
        run(repo, "gitmemory directive ack paused")

    @pytest.mark.slow
    @pytest.mark.parametrize("where", ["phone", "here"])
    def test_a_mended_typo_is_shown_and_stands(self, repo, phone, origin, where):
        if where == "phone":
            from_phone(phone, LOG, lambda text: text.replace("payed", "paid"))
        else:
            repo.save({LOG: repo.read(LOG).replace("payed", "paid")})
        result = run(repo, 'gitmemory brief; gitmemory add "Worked"; git commit -qam Work && git push -q')
        assert re.search(r"owner's changes.*\n.*payed.*paid", result.output) and "put it back" not in result.output
        assert (result.outcome, told(repo, "trouble"), origin.head) == ("complete", "", repo.head)
        assert "No paid ads" in repo.read(LOG) and [each.rule for each in repo.memory.audit()] == ["append-only"]
        assert not re.search("payed|put it back", run(repo, "gitmemory brief | sed '/^## Last runs/,/^$/d'").output)

    @pytest.mark.slow
    @pytest.mark.parametrize("edit", ["s/Sundys/Sundays/", "s/Never email on Sundys/Ring me/"])
    def test_an_ack_follows_a_directive_that_is_mended_during_the_run(self, repo, phone, edit):
        repo.memory.directive_add("Never email on Sundys.")
        repo.git("push", "-q")
        owner = (
            f"cd ../phone; unset GITMEMORY_RUN; git pull -q; sed -i '{edit}' {LOG}; git commit -qam Fix; git push -q"
        )
        run(repo, f"gitmemory directive ack noted; {owner}")
        assert [each.acks[0].split()[-1] for each in repo.memory.directives()] == ["paused", "noted"]
        assert "Sundys" not in repo.read(LOG) and all(each.confirmed for each in repo.memory.directives())

    @pytest.mark.slow
    def test_the_runner_pushes_past_it_but_not_past_a_secret(self, repo, origin):
        repo.save({LOG: repo.read(LOG).replace("payed", "paid")})
        assert repo.run("git", "push").returncode == 1
        repo.memory.tick()
        assert origin.head == repo.head
        repo.save(repo.read() + bullets(f"{TODAY} {AWS_KEY}"))
        repo.memory.tick()
        assert origin.head != repo.head

    def test_what_the_owner_deleted_is_not_asked_back(self, repo, phone):
        from_phone(phone, "MEMORY.md", lambda text: bullets(f"{TODAY} The shop is live"))
        brief = run(repo, "gitmemory brief").output
        assert re.search("removed.*Ink is dear", brief) and "restore" not in brief

    @pytest.mark.slow
    def test_nor_is_an_edit_that_they_have_not_committed(self, repo):
        repo.write(LOG, repo.read(LOG).replace("payed", "paid"))
        assert "put it back" not in run(repo, "cat; gitmemory brief").output and "paid" in repo.read(LOG)

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "typed",
        [
            lambda text: text + "Stop the newsletter.\n",
            lambda text: text + "\n- Stop the newsletter.\n",
            lambda text: text + "\n## Stop\nStop the newsletter.\n",
            lambda text: text.replace("# Directives\n", "# Directives\n\nStop the newsletter.\n", 1),
        ],
    )
    def test_an_undated_directive_takes_its_commits_date_and_is_the_newest(self, repo, phone, typed):
        from_phone(phone, LOG, typed, days_ago(2))
        brief = run(repo, "gitmemory brief; gitmemory directive ack stopped").output
        assert re.search(rf"\n- \w+ #2 \[NOT ACKNOWLEDGED\] {days_ago(2)}: .*Stop the newsletter", brief)
        assert "Alerts" not in brief and repo.memory.status().needs == []
        listed = [(each.date, each.acks[0].split()[-1], each.confirmed) for each in repo.memory.directives()]
        assert listed == [(str(days_ago(9)), "paused", True), (str(days_ago(2)), "stopped", True)]
        repo.memory.directive_add("Be brief.")
        assert repo.memory.directives()[-1].text.endswith("\nBe brief.")

    @pytest.mark.slow
    def test_a_change_is_credited_to_its_run(self, repo):
        result = run(repo, 'gitmemory add "Paper is cheap"')
        runs = {each["text"][11:]: each["run"] for each in repo.json("log", "MEMORY.md")["events"]}
        assert runs == {"Paper is cheap": result.run, "The shop is live": None, "Ink is dear": None}
        for arguments in (["log", "--grep", "Paper"], ["show", repo.belief("Paper").id]):
            output = repo.cli(*arguments).stdout
            assert f"run {result.run}" in output and "Agent" not in output
