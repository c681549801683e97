"""The ids and marks in front of the brief's entries."""

import re

import pytest
from support import TODAY


def line_with(text, words):
    return next(line for line in text.splitlines() if words in line and re.match(r"- \w{8} ", line))


def test_each_id_is_the_one_that_show_takes(repo):
    memory = repo.memory
    memory.directive_add("Always be brief.")
    memory.directive_add("Sell the press.")
    memory.todo_add("Open a shop")
    memory.todo_add("Draft the newsletter")
    memory.ask("Shall I paint the door?")
    memory.add("forum posts, because the domain was banned", "killed")
    repo.save()
    text = memory.brief().text
    for words in ("be brief", "the press", "a shop", "newsletter", "the door", "forum posts"):
        entry_id = line_with(text, words).split()[1]
        assert words in repo.cli("show", entry_id).stdout


def test_a_step_in_a_note_has_the_id_that_show_takes(plain):
    plain.save({"MEMORY.md": "- The press is oak\n", f"memory/{TODAY}.md": "## Next steps\n- Oil the screw\n"})
    entry_id = line_with(plain.memory.brief().text, "Oil the screw").split()[1]
    assert "Oil the screw" in plain.cli("show", entry_id).stdout


def test_directives_are_in_order_of_time_whatever_their_status(repo):
    for text in ("Sell at five.", "Sell at nine.", "Sell at ten."):
        repo.memory.directive_add(text)
    repo.memory.directive_ack("done", "2")
    assert re.findall(r"Sell at (\w+)", repo.memory.brief().text.partition("## Directives")[2]) == [
        "ten",
        "nine",
        "five",
    ]


def test_the_kind_of_evidence_is_named(repo):
    repo.save({"sales.csv": "sales,6\n", "MEMORY.md": f"- {TODAY} Sold 6 jars (source: sales.csv)\n"})
    for command in ("brief", "blame"):
        output = repo.cli(command).stdout
        assert "figure is in its source" in output and "evidenced" not in output


@pytest.mark.slow
def test_what_rests_on_a_retracted_belief_is_marked_at_any_size(repo):
    memory = repo.memory
    memory.add("The market is closing for good", "fact")
    repo.save()
    cause = repo.belief("market").id
    memory.add("Sell by post " + "and pack each jar well " * 8, "decision", because=[cause])
    memory.todo_add("Order boxes " + "and tape and straw " * 8, because=[cause])
    memory.ask("Shall I give up the stall?", because=[cause])
    repo.save()
    memory.retract(cause, "the mail was forged")
    repo.save()

    mark = 'rests on retracted "The market is closing for good"'
    starts = ("Sell by post", "Order boxes", "give up the stall")
    text = memory.brief().text
    assert all(mark in line_with(text, words) for words in starts)
    for size in (500, 900, 1500):
        lines = memory.brief(size).text.splitlines()
        shown = [line for line in lines if re.match(r"- \w{8} ", line) and any(words in line for words in starts)]
        assert shown and all(mark in line for line in shown)
