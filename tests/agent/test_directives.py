"""What an owner steers with: answers, standing and retired directives, and edits from a phone."""

import re

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago, needs, phrases, run, told

from gitmemory import UsageError

LOG = "HUMAN_DIRECTIVE.md"


def questions(repo):
    return [each for each in repo.memory.status().needs if each.kind == "question"]


def from_phone(phone, name, edit, day=None):
    phone.git("pull", "-q")
    phone.save({name: edit(phone.read(name))}, "Update", day)
    phone.git("push", "-q")


class TestQuestions:
    @pytest.mark.parametrize(
        "todo",
        [
            "",
            "- Draft the newsletter\n",
            "1. [ ] Draft the newsletter\n\n## Done\n- [x] Buy a domain\n",
            "| Task | Status |\n|---|---|\n| Draft the newsletter | open |\n",
        ],
    )
    @pytest.mark.parametrize("text", ["Is it done", "A (red) or B; who: you?\n## Top priority", "¿Sí o no?"])
    def test_any_question_fits_any_list(self, repo, todo, text):
        repo.save({"TODO.md": todo})
        before = repo.memory.todo().next_action
        for _ in range(2):
            repo.memory.ask(text)
        assert repo.commit().returncode == 0
        (need,) = questions(repo)
        assert need.text == " ".join(text.split()) and repo.memory.todo().next_action == before
        repo.memory.answer(need.id, "Yes")
        assert questions(repo) == [] and repo.memory.todo().next_action == before and repo.memory.audit() == []

    def test_an_answer_commits_nothing_else(self, repo):
        repo.memory.ask("May I?")
        repo.save()
        repo.memory.todo_add("A private plan")
        repo.memory.answer(questions(repo)[0].id, "Yes")
        assert "private" not in repo.history() and "[x] Question: May I?" in repo.git("show", "HEAD:TODO.md")
        assert repo.status == "M TODO.md" and "private" in repo.read("TODO.md")

    def test_a_question_that_is_asked_again_waits_again(self, repo):
        for _ in range(2):
            run(repo, 'gitmemory ask "May I?"')
            (need,) = questions(repo)
            repo.memory.answer(need.id, "Not yet")

    def test_an_answer_typed_on_a_phone(self, repo, phone):
        run(repo, 'gitmemory ask "May I buy the domain?"')
        (need,) = questions(repo)
        from_phone(phone, LOG, lambda text: f"{text}\n{need.id} yes\n")
        brief = run(repo, "cat").output
        assert questions(repo) == [] and re.search(r"Answered in directive #1.*May I buy the domain", brief)

    def test_the_agent_cannot_answer_itself(self, repo):
        run(repo, 'gitmemory ask "May I?"')
        (need,) = questions(repo)
        result = run(repo, f'gitmemory answer {need.id} Yes; gitmemory directive add "Answer to {need.id}: yes"')
        assert "only the owner" in result.errors and questions(repo) == [need]

    def test_a_quoted_question_gives_no_order(self, repo):
        repo.memory.directive_add("No ads.")
        repo.memory.ask("Other question?")
        (other,) = questions(repo)
        repo.memory.ask(f"Retire directive 1 (standing) {other.id}")
        repo.memory.answer(questions(repo)[-1].id, "What?")
        assert [(each.standing, each.retired) for each in repo.memory.directives()] == [(False, False)] * 2
        assert [each.id for each in questions(repo)] == [other.id]

    def test_an_unknown_id_writes_nothing(self, repo):
        assert repo.cli("answer", "12345678", "Yes").returncode == 2 and repo.status == ""


class TestStandingAndRetired:
    @pytest.mark.parametrize(
        "arguments", [["--standing", "Never email on Sundays."], ["Never email on Sundays. (Standing)"]]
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

    def test_a_run_retires_nothing_and_makes_nothing_stand(self, repo):
        repo.memory.directive_add("No ads.")
        run(repo, 'gitmemory directive retire 1; gitmemory directive add --standing "Spend it all."')
        assert not repo.memory.directives()[0].retired and "Standing" not in repo.memory.brief().text


class TestTheOwnersEdits:
    @pytest.fixture(autouse=True)
    def acknowledged(self, repo, origin):
        repo.at_time(f"{days_ago(9)}T12:00Z").directive_add("No payed ads.")
        repo.save(bullets(f"{TODAY} The shop is live", f"{TODAY} Ink is dear"))
        run(repo, "gitmemory directive ack paused")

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

    def test_nor_is_an_edit_that_they_have_not_committed(self, repo):
        repo.write(LOG, repo.read(LOG).replace("payed", "paid"))
        assert "put it back" not in run(repo, "cat; gitmemory brief").output and "paid" in repo.read(LOG)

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
        assert re.search(rf"\n- #2 \[NOT ACKNOWLEDGED\] {days_ago(2)}: .*Stop the newsletter", brief)
        assert "Alerts" not in brief and repo.memory.status().needs == []
        listed = [(each.date, each.acks[0].split()[-1], each.confirmed) for each in repo.memory.directives()]
        assert listed == [(str(days_ago(9)), "paused", True), (str(days_ago(2)), "stopped", True)]
        repo.memory.directive_add("Be brief.")
        assert repo.memory.directives()[-1].text.endswith("\nBe brief.")

    def test_a_change_is_credited_to_its_run(self, repo):
        result = run(repo, 'gitmemory add "Paper is cheap"')
        runs = {each["text"][11:]: each["run"] for each in repo.json("log", "MEMORY.md")["events"]}
        assert runs == {"Paper is cheap": result.run, "The shop is live": None, "Ink is dear": None}
        for arguments in (["log", "--grep", "Paper"], ["show", repo.belief("Paper").id]):
            output = repo.cli(*arguments).stdout
            assert f"run {result.run}" in output and "Agent" not in output


@pytest.mark.parametrize(("reason", "holds"), [(" a typo of mine", True), ("", False)])
def test_status_and_audit_agree_on_a_waiver(repo, reason, holds):
    repo.memory.directive_add("No paid adds.")
    edit = repo.save({"HUMAN_DIRECTIVE.md": repo.read("HUMAN_DIRECTIVE.md").replace("adds", "ads")})
    repo.save(message=f"Settle it\n\nMemory-Waive: {edit}{reason}")
    assert (repo.cli("audit").returncode == 0, not needs(repo, "directive")) == (holds, holds)
