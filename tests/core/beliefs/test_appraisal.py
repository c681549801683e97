"""What supports a live entry, and what speaks against it."""

import pytest
from support import bullets, days_ago


def facts(*entries):
    return "# Memory\n## Facts\n" + bullets(*(f"{days_ago(1)} {each} (source: the shop)" for each in entries))


def test_an_appraisal_follows_the_memory_and_what_it_cites(plain):
    def standing():
        return [(each.support, [concern.rule for concern in each.concerns]) for each in plain.memory.blame()]

    facts = ["We sold 40 units (source: data/sales.csv)", "Price: $9 (source: the shop)", "Price: $12"]
    plain.save({"MEMORY.md": bullets(*facts), "data/sales.csv": "units,40\n"})
    first, clash = plain.memory.blame(), ["conflicting-entry"]
    assert standing() == [("evidenced", []), ("named", clash), ("none", clash)]
    (cached,) = (plain.path / ".git/gitmemory/cache").glob("appraisal-*")
    written = cached.stat().st_mtime_ns
    assert plain.memory.blame() == first and cached.stat().st_mtime_ns == written
    cached.write_bytes(cached.read_bytes().replace(b"named", b"false"))
    assert plain.memory.blame() == first
    plain.write("data/sales.csv", "units,41\n")
    assert standing()[0] == ("broken", ["broken-source"])
    plain.write("MEMORY.md", bullets(*facts[:2]))
    assert standing()[1:] == [("named", [])]


@pytest.mark.slow
def test_a_conflict_that_stands_is_shown_wherever_the_belief_is(repo):
    repo.save(facts("Price: $12 (source: the shop)", "Price: $9 (source: the shop)"))
    dear, cheap = repo.json("blame")["entries"]
    assert [(each["rule"], each["related"]) for each in dear["concerns"]] == [
        ("conflicting-entry", [{"path": "MEMORY.md", "line": cheap["line"]}])
    ]
    for command in (["blame"], ["show", dear["id"]], ["verify"], ["brief"]):
        assert "this entry conflicts with MEMORY.md:" in repo.cli(*command).stdout, command
    assert "this entry conflicts with MEMORY.md:" in repo.memory.report()
    for command in ("verify", "brief"):
        assert any(dear["id"] in line and cheap["id"] in line for line in repo.cli(command).stdout.split("\n- "))
