"""An entry that is only cut down says nothing new."""

import pytest
from text_history import origin, section

WORDY = (
    "Deploys: the staging light is green, as the nightly job reports; always run the full migration script beforehand"
)
LONG = (
    "Bindery visit: the foreman showed us sewing, gluing, trimming and foiling, explained why spines crack in dry "
    "winters, promised samples of linen, buckram and cork, quoted 300 euros for the brass die, and warned that "
    "August deliveries slip because half of his staff travel north for the harvest festival"
)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [
        (WORDY, "Deploy notes: staging light green; run migration", 0),
        (WORDY, "Deploys: staging light red; run migration script", 1),
        (WORDY, "Deploys: staging light green; run rollback script", 1),
        (WORDY, "Deploys: staging light green; skip every migration", 1),
        (
            "Keep the printer configuration in the shared folder, because colleagues edit it during holidays",
            "Keep printer config in the shared folder",
            0,
        ),
        (
            "Le relieur livre les carnets chaque mardi matin, sauf pendant les longues vacances scolaires du pays",
            "Notre relieur livre les carnets mardi, sauf vacances",
            0,
        ),
        ("给客户的邮件必须先经过店主审核，然后才可以通过系统统一发送出去", "客户邮件先经店主来审核，统一发送", 0),
    ],
)
def test_a_shortening_moves_since_only_with_a_word_in_anothers_place(history, old, new, since):
    assert origin(history, [section("Post", old), section("Post", new)], new) == (0, since)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [
        ("Move the shop to the new host", "Move the shop to the new host (abandoned)", 1),
        ("Move the shop to the new host", "Hosting: move the shop to the new host", 0),
        ("Move the shop to the new host", "Move the shop to the new host (post)", 0),
        ("Plan: second draft. Status: ready to plan", "Plan: second draft. Status: ready to draft", 1),
        (LONG, "Bindery visit: samples promised, die 300 euros; contract signed yesterday", 1),
    ],
)
def test_a_new_clause_or_a_word_from_elsewhere_in_the_entry_is_a_revision(history, old, new, since):
    assert origin(history, [section("Post", old), section("Post", new)], new) == (0, since)


@pytest.mark.parametrize(
    ("new", "since"),
    [
        ("Never offer wholesalers free samples", 0),
        ("Never haggle. Default to offering wholesalers free samples", 1),
    ],
)
def test_a_denial_that_is_shortened_is_no_reversal(history, new, since):
    old = "Never default to offering wholesalers free samples. They resell them. Don't haggle over postage either"
    assert origin(history, [section("Rules", old), section("Rules", new)], "wholesalers") == (0, since)
