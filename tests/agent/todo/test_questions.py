"""The agent's questions and the owner's answers."""

import re

import pytest
from owner import from_phone
from support import mostly_slow, run

LOG = "HUMAN_DIRECTIVE.md"


def questions(repo):
    return [each for each in repo.memory.status().needs if each.kind == "question"]


class TestQuestions:
    @pytest.mark.parametrize(
        "todo",
        mostly_slow(
            [
                "",
                "- Draft the newsletter\n",
                "1. [ ] Draft the newsletter\n\n## Done\n- [x] Buy a domain\n",
                "| Task | Status |\n|---|---|\n| Draft the newsletter | open |\n",
            ]
        ),
    )
    @pytest.mark.parametrize(
        "text", mostly_slow(["Is it done", "A (red) or B; who: you?\n## Top priority", "¿Sí o no?"])
    )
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

    @pytest.mark.slow
    def test_a_question_that_is_asked_again_waits_again(self, repo):
        for _ in range(2):
            run(repo, 'gitmemory ask "May I?"')
            (need,) = questions(repo)
            repo.memory.answer(need.id, "Not yet")

    @pytest.mark.slow
    def test_an_answer_typed_on_a_phone(self, repo, phone):
        run(repo, 'gitmemory ask "May I buy the domain?"')
        (need,) = questions(repo)
        from_phone(phone, LOG, lambda text: f"{text}\n{need.id} yes\n")
        brief = run(repo, "cat").output
        assert questions(repo) == [] and re.search(r"Answered in directive #1.*May I buy the domain", brief)

    @pytest.mark.slow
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


def test_a_question_is_also_answered_by_the_id_of_its_entry(repo):
    repo.memory.ask("May I paint the van?")
    repo.save()
    (question,) = repo.memory.status().needs
    written = repo.memory.answer(repo.belief("paint", "TODO.md").id, "Yes.")
    assert f"Answer to {question.id}" in written.text
    assert "[x] Question: May I paint" in repo.read("TODO.md")
