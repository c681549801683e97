"""Entries that share only a template or some terms do not continue each other."""

import pytest
from text_history import OTHERS, origin, section

VISIT = """Trade fair debrief
  - Our stand by the entrance drew teachers, librarians and two wholesalers from Galicia
  - The courier lost a crate, so samples ran out before lunch on the second day
  - A rival prints weekly planners on recycled stock and undercuts us
  - Visitors asked about customs, gift wrap, refills and a paper catalogue"""


@pytest.mark.parametrize(
    ("template", "names"),
    [
        ("Sent the spring catalogue to {} and had no answer yet", ["Ateneu", "Bertrand", "Centésima", "Dorothea"]),
        ("Catalogue de printemps envoyé à {} et toujours sans réponse", ["Gibert", "Mollat", "Ombres", "Sauramps"]),
        ("已经把春季目录寄给 {} 目前还没有回复", ["晨光", "三联", "万圣", "先锋"]),
    ],
)
def test_one_template_about_another_thing_is_new_but_its_own_edit_is_not(history, template, names):
    one, two, three, four = map(template.format, names)
    versions = [section("Leads", one, two, three), section("Leads", one, two, four)]
    assert origin(history, versions, names[3]) == (1, 1)
    first = history.belief(names[0]).first_seen
    history.save(OTHERS + section("Leads", one[:-3] + " zut", two, four))
    assert history.belief(names[0]).first_seen == first


@pytest.mark.parametrize(
    ("title", "old", "new"),
    [
        ("Run {}", "Checked the inbox and answered the bindery", "Checked the inbox and chased an unpaid order"),
        ("Passe {}", "Boîte relevée, puis réponse au relieur", "Boîte relevée, puis relance des impayés"),
        ("第{}轮", "检查了收件箱然后回复装订厂", "检查了收件箱然后催促欠款客户"),
    ],
)
def test_the_next_runs_report_is_its_own(history, title, old, new):
    assert origin(history, [section(title.format(12), old), section(title.format(13), new)], new) == (1, 1)


def test_a_field_belongs_to_its_section(history):
    kept = section("Covers", "Supplier notes: linen from Braga")
    versions = [
        kept + section("Paper", "Supplier notes: slow in August, ask for Rui"),
        kept + section("Boxes", "Supplier notes: cheap in August"),
    ]
    assert origin(history, versions, "cheap") == (1, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Courier samples, weekly catalogue", VISIT),
        (VISIT, "Courier samples, weekly catalogue"),
        ("Research domains", "Research required"),
        ("Total chapters: 12 complete", "Progress: 12 of 15 chapters complete"),
    ],
)
def test_the_same_terms_under_another_heading_are_no_origin(history, old, new):
    assert origin(history, [section("Plans", old), section("News", new)], new.split("\n")[0]) == (1, 1)


@pytest.mark.parametrize(
    "kept", ["A rival prints weekly planners on recycled stock", "Trade fair debrief: teachers, wholesalers"]
)
def test_a_line_or_the_subject_of_a_long_entry_is_followed_to_another_heading(history, kept):
    assert origin(history, [section("Plans", VISIT), section("News", kept)], kept)[0] == 0


def test_a_label_that_others_have_too_is_followed_with_half_of_its_value(history):
    others = section("Printer", "Hours: mornings") + section("Courier", "Hours: never on Sundays")
    old = section("Basics", "Hours: Lisbon time, nine to five, and customers should hear no other zone from us")
    new = section("At a glance", "Hours: Lisbon time, strictly")
    assert origin(history, [others + old, others + new], "Lisbon")[0] == 0


@pytest.mark.parametrize(("is_a_log", "first"), [(True, 1), (False, 0)])
def test_a_later_days_line_in_the_same_terms_is_new_unless_a_lone_heading_was_redated(history, is_a_log, first):
    older = section("Status 2026-02-20", "A courier called") if is_a_log else ""
    old = section("Status 2026-03-01", "Courier tracking and label printing cope well with returns")
    new = section("Status 2026-03-05", "Delays blamed on courier tracking and label printing")
    assert origin(history, [older + old, older + new], "Delays")[0] == first
