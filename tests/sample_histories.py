"""Histories for the tests of the lineage: a long one, and one with a daily note."""

from support import TODAY, bullets, days_ago, phrases

OLD = [f"{days_ago(20)} {each}" for each in ("Sales: 5 (source: API)", "Ink is dear", "Backups run at night")]

NOTE, LATER = "memory/2026-03-01.md", "memory/2026-03-02.md"
JOTTED = "Called Marta today: the paper supplier has moved its warehouse to Lyon, so deliveries now take four days"
PROMOTED = "Paper supplier's warehouse is in Lyon; deliveries take four days"
OTHER_LINES = ["The crates came back damaged", "The owner wants calls before noon", "The relay refused our mail"]


def with_note(repo):
    """Commit the first daily note, and return the repository."""
    repo.save({NOTE: bullets(JOTTED, *OTHER_LINES)}, day="2026-03-01")
    return repo


def long_history(repo, count):
    words, lines, stream = phrases(1), [], ""
    for number in range(count):
        lines = [f"- {next(words)}\n", *lines[:20]]
        text = "".join(lines)
        stream += f"commit refs/heads/main\ncommitter A <a@example.com> {1700000000 + number} +0000\ndata 0\n"
        stream += f"M 100644 inline MEMORY.md\ndata {len(text)}\n{text}\n"
    assert repo.run("git", "fast-import", "--quiet", stdin=stream).returncode == 0
    repo.git("reset", "-q", "--hard")


def with_a_week_of_changes(plain):
    shop = f"{days_ago(20)} The nightly report pipeline is green"
    plain.save(bullets(*OLD, shop), day=days_ago(20))
    for day, sales in ((5, 6), (4, 7), (3, 8)):
        passing = [f"{days_ago(day)} The printer is jammed"] * (day == 5)
        plain.save(bullets(*passing, OLD[0].replace(": 5", f": {sales}"), *OLD[1:], shop), day=days_ago(day))
    news = [f"{TODAY} Swept the floor", f"{TODAY} Lesson: short mails sell"]
    memory = bullets(*news, OLD[0].replace(": 5", ": 8"), f"{days_ago(20)} Nightly report pipeline: green")
    plain.save({"MEMORY.md": memory, "archive/old.md": bullets(OLD[2]), f"memory/{TODAY}.md": "- Met the baker\n"})
    return plain
