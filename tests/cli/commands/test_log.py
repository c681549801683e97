"""The arguments of `log`."""

from dataclasses import replace

import pytest
from sample_histories import with_a_week_of_changes
from support import bullets, phrases

from gitmemory.api.results import Events
from gitmemory.cli.commands.log import _format_log


@pytest.fixture
def week(plain):
    return with_a_week_of_changes(plain)


def test_log_takes_a_range_and_a_kind_of_event(week):
    said = week.cli("log", "HEAD~3..HEAD~1", "MEMORY.md", "--event", "revised").stdout
    assert said.count("  revised ") == 2 and "removed" not in said
    assert "not a kind of event" in week.cli("log", "--event", "eaten").stderr


def test_log_takes_the_flags_of_git(plain):
    def listed(*arguments):
        lines = plain.cli("log", *arguments).stdout.split("\n")
        return [line.split()[-1] for line in lines if line.startswith("    added")]

    texts = []
    for author, text in (("Ann", "Book the kiln"), ("Bob", "Parcels go by courier"), ("Ann", "Fix that ladder")):
        texts.append(text)
        plain.save(bullets(*texts))
        plain.git("commit", "--amend", "-qm", f"Note {len(texts)}", f"--author={author} <{author}@shop.test>")

    assert listed("-2") == listed("-n", "2") == listed("--max-count=2", "--", "MEMORY.md") == ["ladder", "courier"]
    assert listed("-2", "--reverse") == ["courier", "ladder"]
    assert listed("--author", "ann") == ["ladder", "kiln"] and listed("--author=Bob@shop", "-1") == ["courier"]
    assert listed("HEAD~") == ["courier", "kiln"] and listed("-0") == listed("--grep", "-3") == []
    assert listed("--", "HEAD~..HEAD") == ["ladder"]
    assert "Ann  Note 3" in plain.cli("log", "-1").stdout
    assert [event.text for event in plain.memory.log(author="Ann", max_count=2, reverse=True)] == texts[::2]


def test_an_event_is_one_short_line_unless_the_patch_is_asked_for(plain):
    start = "The bindery refuses linen covers during humid weeks, " * 5
    plain.save(bullets(f"{start}and charges $5 for the rest"))
    plain.save(bullets(f"{start}and charges $7 for the rest"))
    short = plain.cli("log", "-1").stdout.splitlines()[-1]
    assert len(short) <= 120 and "The bindery" in short and "[-$5-]{+$7+}" in short
    assert start in plain.cli("log", "-p", "-1").stdout


def test_an_overview_shows_each_kind_of_a_large_commit_and_counts_the_rest(plain):
    words = phrases(3)
    plain.save(bullets("Ink is dear"))
    plain.save(bullets(*(next(words) for _ in range(30))))
    said = _format_log(plain.memory.log(), in_full=False, is_overview=True)
    assert "    removed " in said and "… and 25 added; -p lists them" in said


def test_rewordings_give_way_to_real_changes_in_an_overview(plain):
    plain.save(bullets("Ink is dear"))
    (added,) = plain.memory.log()
    reworded = replace(added, event="reworded", text="Book the kiln", previous="Book a kiln")
    both = _format_log(Events([added, reworded]), in_full=False, is_overview=True)
    assert "kiln" not in both and "… and 1 reworded; -p lists them" in both
    assert "kiln" in _format_log(Events([reworded]), in_full=False, is_overview=True)


def test_a_move_that_rests_on_a_resemblance_is_shown_as_a_guess(plain):
    plain.save(bullets("Ink is dear"))
    (added,) = plain.memory.log()
    moved = replace(added, event="moved", previous=added.text, previous_path="old.md")
    guessed = replace(moved, previous="Buy ink", inferred=True)
    *_, sure_line, guessed_line = _format_log(Events([moved, guessed]), in_full=False, is_overview=False).split("\n")
    assert "moved  " in sure_line and "· from old.md" in sure_line
    assert "moved? " in guessed_line and "· maybe from old.md" in guessed_line


@pytest.mark.parametrize("command", ["log", "diff", "blame"])
def test_a_repeated_heading_is_shown_with_its_parent(plain, command):
    plain.save({"MEMORY.md": "# Kiln\n\n## Context\n\n- Clay cracks\n\n# Van\n\n## Context\n\n- Parcels are late\n"})
    output = plain.cli(command).stdout
    positions = [output.index(text) for text in ("Kiln › Context", "Clay cracks", "Van › Context", "Parcels are")]
    assert positions == sorted(positions)


def test_a_label_and_a_heading_may_have_the_same_words(plain):
    plain.save({"MEMORY.md": "# Shop\n\nNever:\n- Buy ads\n\n## Never:\n\n- Ship on Sundays\n"})
    output = plain.cli("log").stdout
    assert "Buy ads" in output and "Ship on Sundays" in output


def test_an_entry_that_its_note_still_has_is_not_called_moved(plain):
    text = "The bindery refuses linen covers during humid weeks"
    plain.save({"MEMORY.md": bullets("Ink is dear"), "memory/2026-03-01.md": bullets(text)})
    plain.save({"MEMORY.md": bullets("Ink is dear", text)})
    line = plain.cli("log", "-1").stdout.splitlines()[-1]
    assert line.startswith("    added ") and "· from memory/2026-03-01.md" in line
    assert line in plain.cli("log", "--event", "added").stdout


def test_a_guessed_origin_is_left_out_of_an_overview(plain):
    plain.save(bullets("Ink is dear"))
    (added,) = plain.memory.log()
    guess = replace(added, previous="Buy toner", inferred=True)
    events = Events([replace(guess, event="moved", previous_path="a.md", related="x"), replace(guess, event="revived")])
    overview = _format_log(events, in_full=False, is_overview=True)
    assert overview.count("    added ") == 2 and "maybe" not in overview and "toner" not in overview
    whole = _format_log(events, in_full=True, is_overview=False)
    assert "· maybe from a.md" in whole and "· maybe revived" in whole


@pytest.mark.parametrize("times", [1, 2])
def test_garbling_an_entry_and_repairing_it_only_rewords_it(plain, times):
    texts = ["Печь занята по средам", "装订厂经常延迟交货", "Café → 5 € a day"]
    garbled = texts
    for _ in range(times):
        garbled = ["".join(map(_as_windows_reads, text.encode())) for text in garbled]
    for version in (texts, garbled, texts):
        plain.save(bullets(*version))
    assert [event.event for event in plain.memory.log()] == ["reworded"] * 6 + ["added"] * 3


def _as_windows_reads(byte):
    return bytes([byte]).decode("cp1252", "ignore") or chr(byte)
