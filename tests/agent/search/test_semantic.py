"""Search by meaning, with the real model."""

import pytest
from support import bullets


@pytest.mark.slow
@pytest.mark.installs
def test_search_by_meaning(plain):
    plain.save(
        bullets(
            "The CF key was rotated", "Covers use matte paper", "The owner lives in Porto", "Sales are slow in summer"
        )
    )
    assert plain.memory.search("Cloudflare token") == []
    assert plain.memory.search("Cloudflare token", semantic=True)[0].text == "The CF key was rotated"
    plain.save(bullets("Our dog is a beagle") + plain.read())
    assert plain.memory.search("pet", semantic=True)[0].text == "Our dog is a beagle"
