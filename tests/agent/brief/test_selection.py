"""What the brief gives a special place, and what it keeps of a memory that is too large."""

from itertools import product

from support import TODAY

TREES = "apple pear plum quince cherry medlar damson walnut hazel fig".split()
PLACES = "river hill gate barn lane pond wall well mill wood".split()
ORCHARD = "".join(f"- The {tree} trees by the {place} are pruned in winter\n" for tree, place in product(TREES, PLACES))


def test_the_newest_dated_entry_leads_a_brief_that_is_cut(plain):
    plain.save({"MEMORY.md": f"# Memory\n## Orchard\n{ORCHARD}## Session {TODAY}\n- The owner wants no cider\n"})
    text = plain.memory.brief(2000).text
    latest = text.partition("## Latest\n")[2].partition("\n\n")[0]
    assert "no cider" in latest and "pruned" not in latest
    assert text.count("no cider") == 1
    assert "## Latest" not in plain.memory.brief(50_000).text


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
