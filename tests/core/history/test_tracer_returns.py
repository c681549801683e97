"""Which earlier life, if any, a new entry continues."""

from text_history import TextHistory, origin, section

from gitmemory.core.formats.todo import TODO


def test_a_field_that_comes_back_continues_its_latest_life(history):
    values = [
        "Progress: the outline, preface and glossary are drafted in pencil",
        "Progress: proofs went to a printer near Braga for binding",
        "Progress: 40%",
    ]
    versions = []
    for value in values:
        versions += [section("Book", "The title is fixed"), section("Book", "The title is fixed", value)]
    assert origin(history, versions, "Progress") == (3, 5)


def test_a_task_that_is_written_again_is_a_new_task():
    history = TextHistory(TODO)
    task = "- [ ] Ask the bindery about linen covers for humid summer weeks\n"
    first = history.save(f"## March\n{task}")
    second = history.save(f"## March\n{task}\n## April\n{task}")
    assert [belief.first_seen.commit for belief in history.blame()] == [first, second]


def test_an_entry_that_comes_back_out_of_a_long_one_dates_from_its_first_life(history):
    rule = "Never ship parcels abroad without a signed paper invoice"
    diary = (
        "Met Rui at the fair, who runs a small press in Braga and likes cork. Lunch was late. Tried foil on the "
        f"spring catalogue, which smudged badly. {rule}. Ordered ribbon, glue and twelve spare blades."
    )
    versions = [section("Rules", rule), "", section("Snippets", diary), section("Post", f"{rule} inside")]
    assert origin(history, versions, "parcels")[0] == 0
