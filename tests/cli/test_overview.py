"""What `status` prints, with and without `init`."""

from support import AWS_KEY, bullets, days_ago

OPENCLAW = {"SOUL.md": "Be brief.\n", "AGENTS.md": "Read MEMORY.md first.\n"}


def test_with_no_set_up_it_describes_the_memory_and_gives_a_hint(plain):
    commit = plain.save(OPENCLAW | {"MEMORY.md": bullets("Ink is dear", "The shop is live")}, day=days_ago(9))
    plain.save({"TODO.md": "- [ ] Order ink\n"}, day=days_ago(8))
    done = plain.cli("status")
    assert done.returncode == 0 and "hook" not in done.stdout and "`gitmemory init`" in done.stdout
    assert "Memory       MEMORY.md: 2 entries, 33 of OpenClaw's 20,000 characters\n" in done.stdout
    assert f"in commit {commit[:8]}\n" in done.stdout and "MEMORY.md: 2 entries added\n" in done.stdout
    assert "Next action  Order ink\n" in done.stdout


def test_it_quotes_the_last_change_and_says_when_the_code_has_moved_on(plain):
    plain.write("MEMORY.md", bullets("Ink is dear"))
    plain.git("add", "MEMORY.md")
    plain.git("commit", "-qm", f"Note the key {AWS_KEY}\n\nAnd the price of ink")
    for number in range(10):
        plain.save({"main.py": f"print({number})\n"})
    printed = plain.cli("status").stdout
    assert '"Note the key [REDACTED]"\n' in printed and "10 commits since then changed other files" in printed


def test_a_clone_of_a_guarded_memory_still_needs_its_hooks(repo, tmp_path):
    done = repo.clone(tmp_path / "clone").cli("status")
    assert done.returncode == 1 and "hook is not installed" in done.stdout and "Hint" not in done.stdout


def test_a_file_that_its_tool_cuts_short_is_a_need(plain):
    plain.save(OPENCLAW | {"USER.md": bullets(*(f"The owner keeps seeds on shelf {shelf}" for shelf in range(150)))})
    done = plain.cli("status")
    assert done.returncode == 1 and "(too large)" in done.stdout and "past the 4,000 at which OpenClaw" in done.stdout


def test_with_no_memory_it_does_not_say_that_all_is_well(plain):
    plain.save({"README.md": "A project.\n"})
    printed = plain.cli("status").stdout
    assert "no other memory was recognised" in printed and "Nothing needs you" not in printed

    plain.save(bullets("Ink is dear"))
    plain.git("rm", "MEMORY.md")
    commit = plain.save()
    assert f"MEMORY.md was deleted in {commit[:8]}" in plain.cli("status").stdout


def test_income_is_beside_spending_and_a_reversed_sale_is_neither(repo):
    repo.at_time(f"{days_ago(5)}T12:00Z").ledger_add("+100.00 USD", "Old sale", "order 1")
    repo.memory.ledger_add("+437.00 USD", "Team licence", "order 2")
    repo.memory.ledger_add("-7.00 USD", "Stamps", "bill 3")
    repo.memory.ledger_reverse(repo.memory.ledger_add("+50.00 USD", "Mistake", "order 4").line)
    printed = repo.cli("status").stdout
    assert "437.00 USD earned, 7.00 USD spent\n" in printed and "Balance      530.00 USD" in printed
    assert "Uncommitted  LEDGER.md\n" in printed
