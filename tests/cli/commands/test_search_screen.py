"""What `search` prints."""


def test_a_hit_has_its_headings_and_a_long_one_is_cut_to_its_match(plain):
    filler = "and then the day went on " * 60
    plain.save({"MEMORY.md": f"# Memory\n## Pottery\n### Firing\n- Monday {filler} the kiln cracked\n"})
    header, text = plain.cli("search", "kiln").stdout.splitlines()
    assert header.endswith("MEMORY.md:4  Pottery › Firing")
    assert text.startswith("    Monday") and text.endswith("the kiln cracked") and len(text) < 610
