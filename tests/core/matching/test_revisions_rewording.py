"""Whether an edit changed the claim, or only its words."""

import pytest
from sample_memories import facts


@pytest.mark.parametrize(
    ("old", "new", "event"),
    [
        ("Nightly report pipeline is green", "Nightly report pipeline is red", "revised"),
        ("The launch is on November 12", "The launch is on January 20", "revised"),
        ("Next: Proofread → print → post", "Next: Print → Post → Reader survey", "revised"),
        ("Invoices go out before the parcel", "Invoices go out after the parcel", "revised"),
        ("Die Lieferung kommt immer vormittags", "Die Lieferung kommt immer abends", "revised"),
        ("Parcels go to Austria by air", "Parcels go to Australia by air", "revised"),
        ("Invoices recieved go in the acounts folder", "Invoices received go in the accounts folder", "reworded"),
        ("The nightly report pipeline is green", "Nightly report pipeline: green", "reworded"),
        ("We document the shop in the main wiki", "Shop documentation is in the main wiki", "reworded"),
    ],
)
def test_only_a_sure_rewording_keeps_since(repo, old, new, event):
    repo.save(facts(old))
    repo.save(facts(new))
    assert repo.memory.log("MEMORY.md")[0].event == event
    assert (repo.belief("").since.commit == repo.head) == (event == "revised")
