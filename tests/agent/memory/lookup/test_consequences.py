"""What a false belief led to, and the ways to settle each of those doubts."""

import re
import shlex

import pytest
from support import run

pytestmark = pytest.mark.slow


def doubts(repo):
    return {doubt.id: doubt for doubt in repo.memory.verify().doubts}


def directive_needs(repo):
    return [need for need in repo.memory.status().needs if need.kind == "directive"]


@pytest.fixture
def misled(repo):
    """A memory in which a false belief led to a decision, a task, a payment, a question and its answer."""
    repo.memory.add("The marketplace hides cheap products", "fact", source="inbox")
    repo.memory.add("The van is blue", "fact")
    repo.save()
    repo.memory.add(f"Go upmarket (because: {repo.belief('hides').id})", "decision")
    repo.save()
    because = f"(because: {repo.belief('upmarket').id})"
    repo.memory.todo_add(f"Reprice: the marketplace hides cheap products {because}")
    repo.cli("ledger", "add", "-20", f"Studio plan {because}", "--source", "receipt 7")
    repo.cli("ask", f"May I raise the price? The marketplace hides cheap products. {because}")
    repo.save()
    (question,) = [need for need in repo.memory.status().needs if need.kind == "question"]
    repo.cli("answer", question.id, "Go ahead.")
    return repo


def test_all_that_it_led_to_is_listed_and_what_is_in_force_is_in_doubt(misled):
    related = misled.memory.retract(misled.belief("hides").id, "the mail was forged").related
    assert sorted((item.path, item.live) for item in related) == [
        ("HUMAN_DIRECTIVE.md", True),
        ("LEDGER.md", True),
        ("MEMORY.md", True),
        ("TODO.md", False),
        ("TODO.md", True),
    ]
    assert [item.depth for item in related] == sorted(item.depth for item in related)
    assert not any(item.guess for item in related)
    assert {item.id: item.help for item in related if item.live} == {
        doubt.id: doubt.help for doubt in doubts(misled).values()
    }


@pytest.mark.parametrize("verbs", ["reconfirm", "forget|todo drop|directive retire|ledger reverse"])
def test_the_advice_settles_every_doubt(misled, verbs):
    misled.cli("retract", misled.belief("hides").id, "the mail was forged")
    assert len(directive_needs(misled)) == 1
    for doubt in doubts(misled).values():
        command = re.search(rf"`gitmemory ((?:{verbs}) [^`]+)`", doubt.help)[1]
        result = misled.cli(*shlex.split(command.replace("how you checked", "asked the owner")))
        assert result.returncode == 0 and "warning" not in result.stdout + result.stderr, result
    misled.save()
    assert (doubts(misled), directive_needs(misled), misled.memory.audit("HEAD^!")) == ({}, [], [])


def test_the_agent_cannot_reconfirm_a_directive(misled):
    related = misled.memory.retract(misled.belief("hides").id, "the mail was forged", commit=True).related
    (answer,) = [item.id for item in related if item.path == "HUMAN_DIRECTIVE.md"]
    assert "only the owner" in run(misled, f"gitmemory reconfirm {answer} 'read the page' 2>&1").output
    assert answer in doubts(misled)


def test_a_link_that_cannot_be_followed_is_reported(plain):
    plain.save("- The marketplace hides cheap products\n- Go upmarket (because: kr6l3mwh)\n")
    assert "cites kr6l3mwh" in plain.cli("retract", plain.belief("hides").id, "the mail was forged").stdout


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_note_is_reconfirmed_or_deleted(repo, is_kept):
    repo.memory.add("The marketplace hides cheap products", "fact", source="inbox")
    repo.save()
    false = repo.belief("hides").id
    repo.save({"memory/2026-01-01.md": f"- Wicks burn fast\n- Drafted a dearer range (because: {false})\n"})
    repo.memory.retract(false, "the mail was forged", commit=True)
    (note,) = doubts(repo)
    if is_kept:
        repo.memory.reconfirm(note, "read the margin sheet")
    else:
        repo.save({"memory/2026-01-01.md": "- Wicks burn fast\n"})
    assert doubts(repo) == {}


def test_verify_and_the_brief_name_the_false_belief_once(misled):
    misled.cli("retract", misled.belief("hides").id, "the mail was forged")
    printed = misled.cli("verify").stdout
    assert printed.count("which was retracted") == 1
    assert all(entry_id in printed for entry_id in doubts(misled))

    section = misled.memory.brief().text.partition("## Re-verify")[2].partition("\n\n")[0]
    assert section.count("hides cheap products") == 1
    assert "Studio plan" in section and "Go upmarket" not in section


def test_the_brief_reports_each_change_of_the_owner_once(misled):
    misled.cli("ask", "May I paint the van?")
    misled.save()
    run(misled, "true")
    (question,) = [need for need in misled.memory.status().needs if need.kind == "question"]
    misled.cli("answer", question.id, "Yes.")
    misled.cli("retract", misled.belief("hides").id, "the mail was forged")
    section = misled.memory.brief().text.partition("## The owner's changes")[2].partition("\n\n")[0]
    (line,) = section.splitlines()[1:]
    assert line.startswith("- retracted") and line.endswith("because the mail was forged")


def test_a_task_that_was_done_and_then_cleared_is_still_done(misled):
    lines = misled.read("TODO.md").splitlines(keepends=True)
    misled.save({"TODO.md": "".join(line for line in lines if "[x]" not in line)})
    related = misled.memory.retract(misled.belief("hides").id, "the mail was forged").related
    assert [item.state for item in related if not item.live] == ["done"]
