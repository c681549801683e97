"""What `compact` never drops."""

from support import bullets, days_ago


def test_compact_keeps_rules_preferences_and_all_that_is_uncommitted(repo):
    repo.configure("[caps.memory]\nlines = 20")
    lasting = ["2025-01-03 Never ship on a Friday", "2025-01-02 The owner prefers matte paper"]
    log = bullets(*(f"{days_ago(day)} Packed parcels" for day in range(1, 25)), *lasting)
    repo.save(
        {"MEMORY.md": f"## Policies\n- 2025-01-01 Returns are free\n## Log\n{log}", "TODO.md": "- [ ] Order ink\n"}
    )
    repo.write("TODO.md", ticked := "- [x] Order ink <!-- the cheap shop is in the mall -->\n")
    assert repo.memory.compact().dropped
    assert all(each in repo.read() for each in [*lasting, "Returns are free"]) and repo.read("TODO.md") == ticked
