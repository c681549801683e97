"""Naming a belief by its words, or by its line."""

import json

import pytest
from support import TODAY

from gitmemory import Ambiguous, Memory, UsageError

MEMORY = """# Memory
## Workshop
- The kiln is booked
  through the office
- The office printer jams
## Post
- Parcels leave with the afternoon courier
- 装订厂经常延迟交货
"""


@pytest.fixture
def shop(plain):
    plain.save(MEMORY + "- Wicks burn fast\n")
    plain.save({"MEMORY.md": MEMORY, f"memory/{TODAY}.md": "- Met the baker\n- Phoned the afternoon courier\n"})
    return plain


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("afternoon courier", "Parcels"),  # the live belief wins over the note
        ("couriers parcel", "Parcels"),
        ("post courier", "Parcels"),
        ("PRINTER", "The office printer"),
        ("延迟", "装订厂"),
        ("wicks", "Wicks"),
        ("baker", "Met"),
        ("MEMORY.md:4", "The kiln"),
        (f"memory/{TODAY}.md:1", "Met"),
    ],
)
def test_a_belief_is_found(shop, name, start):
    assert shop.memory.show(name).text.startswith(start)


def test_a_file_is_relative_to_the_folder(shop):
    assert Memory(shop.path / "memory").show("../MEMORY.md:5").text == "The office printer jams"


def test_several_matches_are_listed(shop):
    with pytest.raises(Ambiguous, match="fits 2 beliefs") as raised:
        shop.memory.show("office")
    ids = [match.id for match in raised.value.matches]
    result = shop.cli("show", "the", "office")
    assert result.returncode == 2 and all(belief_id in result.stdout for belief_id in ids)
    assert [match["id"] for match in json.loads(shop.cli("show", "office", "--format=json").stdout)["matches"]] == ids


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("MEMORY.md:2", "the nearest starts on line 3"),
        ("nope.md:2", "there is no file nope.md"),
        ("purple elephants", "no belief has the words"),
        ("?!", "no belief has the words"),
    ],
)
def test_a_miss_says_what_to_do(shop, name, message):
    with pytest.raises(UsageError, match=message):
        shop.memory.show(name)


def test_a_secret_cannot_be_searched_for(plain):
    secret = "x7Kq2mVb9RtL4wZn8PdY3sHc6JfA1uGe5NoB"
    plain.save(f"- The key is ghp_{secret}\n")
    with pytest.raises(UsageError, match="no belief"):
        plain.memory.show(secret)
