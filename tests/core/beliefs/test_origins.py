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
