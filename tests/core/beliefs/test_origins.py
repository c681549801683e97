"""Earlier entries that may be where a belief began."""

import pytest
from sample_histories import NOTE
from support import bullets, mostly_slow


@pytest.mark.parametrize("path", mostly_slow([NOTE, "MEMORY.md"]))
def test_show_offers_an_earlier_entry_that_is_near_but_not_sure(plain, path):
    earlier = "Marta rang about the paper supplier and its Lyon warehouse, and then about the weather"
    others = bullets("The crates came back damaged", "The owner wants calls before noon")
    plain.save({"MEMORY.md": others, path: others + bullets(earlier)}, day="2026-03-01")
    belief = "Order early: whatever leaves that paper supplier's Lyon warehouse needs eleven working days by lorry"
    made = plain.save(plain.read() + bullets(belief, "Walruses prefer clams"), day="2026-03-05")
    life = plain.memory.show(plain.belief("Order early").id)
    assert life.first_seen.commit == made and [(each.path, each.text) for each in life.possible_origins] == [
        (path, earlier)
    ]
    assert "This entry may have begun earlier" in plain.cli("show", life.id).stdout
    assert plain.memory.show(life.possible_origins[0].id).text == earlier
    assert not plain.memory.show(plain.belief("Walruses").id).possible_origins


@pytest.mark.parametrize("path", mostly_slow([NOTE, "MEMORY.md"]))
def test_origins_are_searched_once_and_again_after_the_history_is_rewritten(plain, path, monkeypatch):
    earlier = "Marta rang about the paper supplier and its Lyon warehouse, and then about the weather"
    belief = "Order early: whatever leaves that paper supplier's Lyon warehouse needs eleven working days by lorry"
    others = bullets("The crates came back damaged", "The owner wants calls before noon")
    start = plain.save({"MEMORY.md": bullets("Walruses prefer clams")}, day="2026-02-27")

    def write_history(text):
        plain.save({"MEMORY.md": others, path: others + bullets(text)}, day="2026-03-01")
        plain.save(plain.read() + bullets(belief), day="2026-03-05")

    def origins():
        return [origin.text for origin in plain.memory.show(plain.belief("Order early").id).possible_origins]

    write_history(earlier)
    assert origins() == [earlier]
    with monkeypatch.context() as patch:
        patch.delattr("gitmemory.core.beliefs.origins.weigh_terms")
        patch.delattr("gitmemory.core.history.promotions.weigh_terms")
        assert origins() == [earlier]

    plain.git("reset", "--hard", start)
    write_history("Penguins huddle through the winter")
    assert origins() == []
