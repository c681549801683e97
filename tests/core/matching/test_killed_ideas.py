"""Which killed ideas a new entry or task is about."""

import pytest

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.matching.killed_ideas import KilledIdeas

MEMORY_TEXT = """\
## Facts
- The kit is sold on Gumroad
## Graveyard
- 2026-02-01 Killed: Reddit promotion, because the account was shadowbanned
- 2026-02-02 Killed: Gumroad discount codes, because they cost more than they brought
- 2026-02-03 Killed: monthly subscription, because nobody renewed
- 2026-02-04 Killed: podcasts, because they take too long
- 2026-02-05 Killed: Friday sale, because it ate the margin
- 2026-02-06 Retracted: "Acme ordered forty licences", because the mail was forged
"""


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("[ ] Promote the kit on Reddit", ["shadowbanned"]),
        ("promoting it on reddit went well", ["shadowbanned"]),
        ("May I post the kit to Reddit?", ["shadowbanned"]),
        ("[ ] Let buyers subscribe monthly", ["renewed"]),
        ("[ ] Hand out discount codes", ["cost more"]),
        ("[ ] Record a podcast", ["too long"]),
        ("[ ] Offer discount codes on Gumroad and Reddit", ["cost more", "shadowbanned"]),
        ("[x] Promote the kit on Reddit", []),
        ("[ ] Promote the kit in the newsletter", []),
        ("[ ] Update the listing on Gumroad", []),
        ("[ ] Call the printer on Friday", []),
        ("[ ] Open a bank account", []),
        ("[ ] Thank the Porto customers for their order, mentioning podcasts", []),
        ("The monthly report is done. A subscription to the font was paid", []),
        ("Acme ordered two licences", []),
        ("Killed: Reddit ads, because they cost too much", []),
        ("(source: Reddit promotion)", []),
    ],
)
def test_an_entry_is_near_the_ideas_that_it_is_about(text, reasons):
    (entry,) = MEMORY.read(f"- {text}\n").entries
    ideas = KilledIdeas(MEMORY.read(MEMORY_TEXT).entries).find_near(entry)
    assert len(ideas) == len(reasons)
    assert all(reason in idea.text for reason, idea in zip(reasons, ideas, strict=True))
