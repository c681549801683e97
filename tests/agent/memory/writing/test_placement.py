"""Where a new entry goes."""

from support import TODAY


def test_each_kind_lands_in_its_section(repo):
    repo.save("# M\n\n## State\n\n## Log\n- 2026-01-01 Old\n")
    repo.memory.add("Sales: 6", "state", "shop API")
    repo.memory.add("The DNS token works", "fact")
    repo.memory.add("a bundle adds 20%", "lesson", "estimate")
    repo.memory.add("Killed: ads, because no one bought")
    repo.memory.add("2025-12-01 Something from before")
    assert repo.read() == (
        f"# M\n\n## State\n- {TODAY} Sales: 6 (source: shop API)\n\n"
        f"## Log\n- {TODAY} Lesson: a bundle adds 20% (estimate)\n- 2026-01-01 Old\n- 2025-12-01 Something from before\n\n"
        f"## Facts\n- {TODAY} The DNS token works\n\n## Graveyard\n- {TODAY} Killed: ads, because no one bought\n"
    )
