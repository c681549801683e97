"""What the brief gives a special place, and what it keeps of a memory that is too large."""

from itertools import product

import pytest
from support import TODAY, days_ago

TREES = "apple pear plum quince cherry medlar damson walnut hazel fig".split()
PLACES = "river hill gate barn lane pond wall well mill wood".split()
ORCHARD = "".join(f"- The {tree} trees by the {place} are pruned in winter\n" for tree, place in product(TREES, PLACES))


def test_the_newest_dated_entry_leads_a_brief_that_is_cut(plain):
    plain.save({"MEMORY.md": f"# Memory\n## Orchard\n{ORCHARD}## Session {TODAY}\n- The owner wants no cider\n"})
    text = plain.memory.brief(2000).text
    latest = text.partition("## Latest\n")[2].partition("\n\n")[0]
    assert "no cider" in latest and "pruned" not in latest
    assert text.count("no cider") == 1


def test_a_memory_that_fits_on_a_screen_keeps_its_order(plain):
    plain.save({"MEMORY.md": f"# Memory\n## Rules\n- Never spray near the hives\n## Session {TODAY}\n- Picked\n"})
    text = plain.memory.brief().text
    assert "## Latest" not in text and "## Rules in" not in text


def section_of(text, title):
    return text.partition(f"\n## {title}")[2].partition("\n\n")[0]


def test_a_long_memory_opens_with_its_focus_and_rules(plain):
    rest = "## Current focus\n- Grafting the pears\n## Safety\n- Never spray near the hives\n"
    plain.save({"MEMORY.md": f"# Memory\n## Orchard\n{ORCHARD}- The press must be level\n{rest}"})
    text = plain.memory.brief().text
    assert "Grafting" in section_of(text, "Current focus")
    assert "hives" in section_of(text, "Rules") and "press" not in section_of(text, "Rules")
    assert text.index("Grafting") < text.index("hives") < text.index("pruned") and text.count("hives") == 1


def test_the_latest_passage_is_read_from_its_start(plain):
    details = "".join(f"- Checked the {tree} rows\n" for tree in TREES)
    plain.save({"MEMORY.md": f"# Memory\n## Orchard\n{ORCHARD}## Session {TODAY}\n- Blight was found\n{details}"})
    assert "Blight" in section_of(plain.memory.brief().text, "Latest")


def test_finished_work_comes_after_the_facts(plain):
    plain.save({"MEMORY.md": "# Memory\n## Status\n- [x] Mend the gate\n## Facts\n- The press is oak\n"})
    text = plain.memory.brief().text
    assert "Mend" in section_of(text, "Done") and text.index("oak") < text.index("Mend")


def test_the_newest_note_is_outlined_until_the_memory_leaves_it_behind(plain):
    note = "# Day\n## Frost damage\n- Two rows\n## New ladder\n- Ordered\n"
    plain.save({"MEMORY.md": "- The press is oak\n", f"memory/{days_ago(30)}.md": note})
    assert "## Last note" not in plain.memory.brief().text
    plain.save({f"memory/{TODAY}.md": note})
    assert "Frost damage; New ladder" in section_of(plain.memory.brief().text, "Last note")


def test_one_large_file_does_not_crowd_out_another(plain):
    plain.save({"memory-bank/activeContext.md": "- Hives\n", "memory-bank/techContext.md": "- The press is oak\n"})
    plain.save({"memory-bank/activeContext.md": ORCHARD})
    assert "The press is oak" in plain.memory.brief(2500).text


def corrections_after(repo, first, second):
    repo.save({"MEMORY.md": f"# Memory\n{first}"})
    repo.save({"MEMORY.md": f"# Memory\n{first}{second}"})
    return repo.memory.brief().text.count("↳ later:")


def test_the_status_of_another_record_is_no_correction(plain):
    assert not corrections_after(plain, "## Prices\n- Status: shipped\n", "## Labels\n- Status: shipped today\n")


def test_one_shared_word_under_another_subject_is_no_correction(plain):
    assert not corrections_after(plain, "## Kiln\n- Firing takes nine hours\n", "## Shop\n- Opening hours vary\n")


def test_the_same_statement_under_another_subject_may_be_one(plain):
    assert corrections_after(plain, "## Kiln\n- Firing takes nine hours\n", "## Shop\n- Firing takes six hours\n")


def test_a_related_fact_that_changes_nothing_is_no_correction(plain):
    assert not corrections_after(plain, "- Frontend language: TypeScript\n", "- Frontend router: React Router\n")


def test_a_line_about_another_link_is_no_correction(plain):
    first = "- [Kiln drift](gas.md) the firing takes 9 hours\n"
    assert not corrections_after(plain, first, "- [Kiln drift](wood.md) the firing takes 6 hours\n")


def test_a_new_value_for_the_same_key_is_a_correction(plain):
    assert corrections_after(plain, "- Frontend language: Elm\n", "- Frontend language: TypeScript\n")


def test_reports_of_sessions_do_not_crowd_out_prohibitions(plain):
    rules = "# Memory\n## Forbidden\n- Spraying near the hives\n- Ladders on wet grass\n"
    plain.save({"MEMORY.md": rules})
    plain.save({"MEMORY.md": f"{rules}## Orchard\n" + ORCHARD.replace("- ", f"- **Session {TODAY}:** ")})
    text = plain.memory.brief(2500).text
    assert "near the hives" in text and "wet grass" in text


def test_authors_and_approvals_do_not_crowd_out_decisions(plain):
    record = "## Decision: {0} by the {1}\n- **Author:** Ann\n- **Status:** Approved\n- Plant {0} by the {1}\n"
    plain.save({"MEMORY.md": "# Memory\n" + "".join(record.format(*pair) for pair in product(TREES, PLACES[:4]))})
    text = plain.memory.brief(2500).text
    assert "Plant " in text and "Approved" not in text and "Ann" not in text


def test_decisions_come_before_their_background(plain):
    record = "## Decision: {0} by the {1}\n- Context: the {1} had no {0}\n- Plant {0} by the {1}\n"
    plain.save({"MEMORY.md": "# Memory\n" + "".join(record.format(*pair) for pair in product(TREES, PLACES[:4]))})
    decisions = plain.memory.brief(2500).text.partition("## Lessons and decisions")[2].partition("\n\n")[0]
    assert "Plant " in decisions and "Context" not in decisions


def test_a_diary_is_quoted_from_the_start_of_its_last_topic(plain):
    note = "# Day\n## Frost\n- Two rows\n## Ladder\n- Ordered one\n- It is ash\n- Due soon\n### Review\n- Useful\n"
    plain.save({"MEMORY.md": "- The press is oak\n", f"memory/{TODAY}.md": note})
    outline = section_of(plain.memory.brief().text, "Last note")
    assert "Ladder › Ordered one" in outline and "Useful" not in outline


def test_what_never_happens_is_not_a_rule(plain):
    plain.save({"MEMORY.md": f"# Memory\n## Orchard\n{ORCHARD}- Lease: Never expires\n- Never bypass the filter\n"})
    rules = section_of(plain.memory.brief().text, "Rules")
    assert "bypass" in rules and "expires" not in rules


def test_a_heading_is_not_repeated_above_its_parts(plain):
    plain.save({"MEMORY.md": "# Memory\n## Mill\n- It is old\n### Payment\n- In cash\n"})
    assert "\n#### Payment\n" in plain.memory.brief().text


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("Label printing is at Hallam", "Moved label printing from Hallam to Birchwood", 1),
        ("Label printing is at Birchwood", "Moved label printing from Hallam to Birchwood", 0),
        ("Matte paper is out of stock", "The mill has matte paper again", 1),
        ("Kiln repair Phase 5 is over", "Kiln repair Phase 6 is over", 0),
        ("`src/kiln/door.py`", "Moved `src/kiln/fan.py` to `lib/fan.py`", 0),
        ("Weekly reviews: Friday mornings", "Weekly reviews: Friday mornings, as agreed", 0),
        ("Goal: 500 readers of the letter", "Goal: 3 shops stock the planner", 0),
        ("Name: Hallam Mill", "Hallam Mill is a supplier (its old quote was withdrawn)", 0),
        ("Fixed the root cause of the failing export", "Fixed the root cause of the dark logo", 0),
        (f"[{TODAY} 00:01] Create release 2.14", f"[{TODAY} 00:02] Create release 2.15", 0),
    ],
)
def test_a_correction_has_the_same_subject_and_a_changed_value(plain, first, second, count):
    assert corrections_after(plain, f"- {first}\n", f"- {second}\n") == count


def test_a_correction_takes_one_short_line_and_is_also_shown_whole(plain):
    later = f"{TODAY} Firing takes six hours. " + "The glaze came out even and the shelves were clean. " * 4
    plain.save({"MEMORY.md": "## Facts\n- Firing takes nine hours\n"})
    plain.save({"MEMORY.md": f"## Facts\n- Firing takes nine hours\n## Log\n- {later}\n"})
    text = plain.memory.brief().text
    [line] = [line for line in text.splitlines() if "↳" in line]
    assert len(line) < 150 and later.strip() in text


def test_the_correction_of_a_correction_is_not_offered_for_the_first_entry(plain):
    text = ""
    for entry in ("Firing takes nine hours", "Firing takes six hours at cone four", "Cone four was dropped"):
        text += f"- {entry}\n"
        plain.save({"MEMORY.md": text})
    after_first = plain.memory.brief().text.partition("nine hours\n")[2].partition("\n")[0]
    assert "↳" in after_first and "six hours" in after_first


def test_the_later_of_two_sessions_of_one_day_is_the_latest(plain):
    text = f"# Memory\n## Orchard\n{ORCHARD}## Learnings\n"
    for title, work in (("Pruning", "Cut"), ("Spraying", "Sprayed")):
        text += f"### {title} ({TODAY})\n" + "".join(f"- {work} the {tree} rows\n" for tree in TREES)
        plain.save({"MEMORY.md": text})
    assert "Sprayed the apple" in section_of(plain.memory.brief().text, "Latest")


def test_long_directives_do_not_crowd_out_the_newest_work(repo):
    for place in PLACES:
        repo.memory.directive_add(f"Always keep the path by the {place} clear of " + ", ".join(TREES))
        repo.memory.directive_add(f"Count the trees by the {place}: " + ", ".join(TREES))
    repo.save(f"## Log\n- {TODAY} Cancelled the press hire\n")
    assert "press hire" in repo.memory.brief(1500).text


def test_a_status_that_many_records_share_is_a_detail(plain):
    record = "## Plot by the {0}\n- **Status**: Active\n- Holds the {0} trees\n"
    plain.save({"MEMORY.md": f"# Memory\n## Orchard\n{ORCHARD}" + "".join(map(record.format, PLACES))})
    assert "Active" not in plain.memory.brief(2500).text


def test_a_note_is_quoted_from_its_warning_and_not_from_a_footer_of_ids(plain):
    note = "# Day\n## Scan\n- Read the news\n### ⚠️ Data loss\n- The log is gone\n## Runs\n- Cron: `a` (b307ebec)\n"
    plain.save({"MEMORY.md": "- The press is oak\n", f"memory/{TODAY}.md": note})
    outline = section_of(plain.memory.brief().text, "Last note")
    assert outline.index("The log is gone") < outline.index("Read the news") and "b307ebec" not in outline
