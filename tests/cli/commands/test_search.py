"""The order of search results."""


def test_search_puts_a_scrap_under_the_right_heading_below_a_sentence(plain):
    plain.save("# Memory\n## Session report\n- or\n- Write it before the topic is closed, and push it afterwards\n")
    assert plain.memory.search("session report")[0].text.startswith("Write")
