"""A memory that is an index of topic files."""


def test_a_topic_that_no_index_reaches_is_told_once_and_stays_in_verify(plain):
    plain.save(
        {
            "MEMORY.md": "- [Packing](packing.md)\n- [Tone](tone.md)\n",
            "packing.md": "See [tape](tape.md)\n",
            "tone.md": "Be brief\n",
        }
    )
    plain.adopt()
    assert plain.rules({"tape.md": "Brown\n", "README.md": "Hello\n"}) == []
    plain.write("naming.md", "No one-letter names\n")
    assert "naming.md:1:1: warning[broken-index]" in plain.commit().stderr
    assert plain.rules({"naming.md": "No short names\n"}) == []
    assert all("naming.md" in plain.cli(command).stdout for command in ("verify", "brief"))
    plain.write("tone.md", None)
    assert [(each.rule, each.line) for each in plain.memory.check()] == [("broken-index", 2)]
