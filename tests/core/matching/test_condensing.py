"""A section that is cut down to a line under another heading."""

from text_history import origin, section

COURIER = (
    "Signed up with Velopost premium after a long trial in the old town",
    "Login: inkwell (premium), kept in the safe",
)


def test_a_section_cut_down_to_a_line_elsewhere_dates_that_line(history):
    versions = [section("Note A", *COURIER), section("Services", "Velopost: premium login (inkwell)")]
    assert origin(history, versions, "Velopost") == (0, 0)


def test_a_new_fact_with_some_terms_of_a_removed_section_is_new(history):
    line = "Velopost lost three premium parcels and refuses any refund"
    assert origin(history, [section("Note A", *COURIER), section("Services", line)], "Velopost") == (1, 1)


def test_words_scattered_over_long_removed_entries_do_not_date_a_new_one(history):
    done = section(
        "Done",
        "Visited the Braga fair, compared twelve binderies, sampled linen covers and priced foil stamping",
        "Met a courier, sketched autumn window displays, counted ribbon spools and ordered spare glue",
    )
    ideas = section("Ideas", "Giveaway of linen, ribbon, foil and glue")
    assert origin(history, [done, ideas], "Giveaway") == (1, 1)
