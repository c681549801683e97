"""Citing causes when an entry, a task, a question or a ledger row is added."""

import pytest
from support import TODAY, bullets, needs

from gitmemory import Refused, UsageError
from gitmemory.core.text.causes import find_causes

WRITERS = {
    "add": lambda memory, text, **options: memory.add(text, "decision", **options),
    "todo_add": lambda memory, text, **options: memory.todo_add(text, **options),
    "ask": lambda memory, text, **options: memory.ask(text, **options),
    "ledger_add": lambda memory, text, **options: memory.ledger_add("-9.00 USD", text, "invoice 7", **options),
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@pytest.fixture
def cause(repo):
    added = repo.memory.add("The marketplace hides cheap products", "fact")
    repo.save()
    return added.id


@each_writer
def test_a_prefix_is_written_in_full_and_the_new_id_outlasts_the_commit(repo, cause, write):
    added = write(repo.memory, "Go upmarket", because=[cause[:5].upper(), cause])
    assert f"(because: {cause})" in added.text and repo.rules() == []
    repo.save()
    assert repo.memory.show(added.id).text == added.text


@each_writer
def test_a_typed_mark_joins_the_given_causes(repo, cause, write):
    other = repo.memory.add("Rivals charge more", "fact").id
    added = write(repo.memory, f"Go (because: {cause}) upmarket", because=other)
    assert "Go upmarket" in added.text and f"(because: {cause}, {other})" in added.text


@each_writer
def test_an_unknown_cause_is_refused(repo, cause, write):
    for text, because in [("Go", f"{cause} zzzz2222"), ("Go (because: zzzz2222)", ""), ("Go", cause[:2])]:
        with pytest.raises(UsageError, match="is not the id of any entry"):
            write(repo.memory, text, because=because)
    assert repo.git("status", "--porcelain") == ""


@each_writer
def test_a_mark_alone_is_no_text(repo, cause, write):
    with pytest.raises(UsageError, match="is empty"):
        write(repo.memory, f"(because: {cause})")


@pytest.mark.parametrize("is_committed", [False, True])
def test_every_kind_of_entry_can_be_cited(repo, is_committed):
    repo.configure('[files]\nnotes = ["notes/*.md"]')
    ids = [write(repo.memory, f"Try the {name.replace('_', ' ')}").id for name, write in WRITERS.items()]
    repo.memory.directive_add("No ads", commit=False)
    repo.write("notes/shop.md", bullets(f"{TODAY} The shop shuts on Sundays"))
    if is_committed:
        repo.save()
    ids += [repo.memory.blame(path)[-1].id for path in ("HUMAN_DIRECTIVE.md", "notes/shop.md")]
    assert find_causes(repo.memory.add("Go upmarket", because=",".join(ids)).text) == ids


def test_citing_a_retracted_entry_points_to_the_retraction(repo, cause):
    repo.memory.retract(cause, "It was phishing", commit=True)
    added = repo.memory.todo_add("Warn the owner", because=cause)
    assert find_causes(added.text) == [cause]
    assert "was retracted" in added.notes[-1] and repo.belief("phishing").id in added.notes[-1]


def test_the_id_in_status_leads_to_the_question_and_then_to_its_answer(repo, cause):
    question = repo.memory.ask("May I raise the price?", because=cause)
    repo.save()
    (need,) = needs(repo, "question")
    assert find_causes(repo.memory.todo_add("Draft the page", because=need.id).text) == [question.id]

    repo.memory.answer(need.id, "Yes")
    assert cause not in repo.read("HUMAN_DIRECTIVE.md")
    assert find_causes(repo.memory.show(question.id).text) == [cause]
    (answer_id,) = find_causes(repo.memory.todo_add("Raise it", because=need.id).text)
    assert f"Answer to {need.id}" in repo.memory.show(answer_id).text


def test_an_id_from_before_a_squash_leads_to_the_same_entry(repo):
    base = repo.head
    old_id = repo.memory.todo_add("Raise the price of the planner").id
    repo.save()
    repo.memory.add("Go upmarket", because=old_id)
    repo.memory.todo_done(1)
    repo.save()
    repo.git("reset", "--soft", base)
    repo.save()

    (new_id,) = find_causes(repo.memory.ask("Was that right?", because=old_id).text)
    assert new_id != old_id and "Raise the price" in repo.memory.show(new_id).text


def test_a_mark_in_the_source_is_written_once(repo, cause):
    added = repo.memory.add("Rent is low", source=f"the lease (because: {cause})")
    assert added.text.endswith(f"(source: the lease) (because: {cause})")


def test_reconfirming_keeps_the_causes(repo, cause):
    decision = repo.memory.add("Go upmarket", "decision", because=cause).id
    repo.save()
    assert find_causes(repo.memory.reconfirm(decision, "read the shop dashboard").text) == [cause]


def test_asking_again_returns_the_waiting_question(repo, cause):
    first = repo.memory.ask("May I raise the price?")
    again = repo.memory.ask("May I raise the price?", because=cause)
    assert again.id == first.id and "causes were not changed" in again.notes[-1]


@pytest.mark.parametrize("start", ["1. [ ] Sweep\n", "| Task | Status |\n|---|---|\n| Sweep | open |\n"])
def test_a_task_keeps_its_causes(repo, cause, start):
    repo.save({"TODO.md": start})
    task = repo.memory.todo_add("Raise the price of the planner", because=cause).id
    repo.save()
    repo.memory.todo_block(task, "the shop", "owner")
    for change in (repo.memory.todo_unblock, repo.memory.todo_top, repo.memory.todo_done):
        change(task)
        assert repo.read("TODO.md").count(f"(because: {cause})") == 1


@pytest.mark.parametrize("note", [", blocked on the shop (because: {})", " (blocked on: the shop; because: {})"])
def test_a_cause_outlasts_the_block_note_around_it(repo, cause, note):
    repo.write("TODO.md", f"1. [ ] Reprice{note.format(cause)}\n")
    assert repo.memory.todo_unblock(1).text == f"[ ] Reprice (because: {cause})"


def test_a_cause_is_no_source_and_a_reversal_does_not_repeat_it(repo, cause):
    with pytest.raises(Refused):
        repo.memory.add("Revenue $900", because=cause)
    row = repo.memory.ledger_add("-9.00 USD", "Recorder", "invoice 7", because=cause)
    assert cause not in repo.memory.ledger_reverse(row.id).text
    assert repo.memory.ledger().balances == {"USD": 0}
