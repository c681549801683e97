"""No command prints a secret or a terminal escape, in any format."""

import pytest
from support import AWS_KEY, TODAY


@pytest.mark.slow
def test_no_field_of_any_format_shows_a_secret(repo):
    files = {
        "MEMORY.md": f"## About {AWS_KEY}\n- 2026-05-04 {AWS_KEY}: {'a long way round ' * 4}{AWS_KEY} door\n",
        "TODO.md": f"- [ ] Ship (blocked on: {AWS_KEY}; unblocks: {AWS_KEY})\n\nKey:\n- {AWS_KEY}\n",
        "LEDGER.md": f"| Date | Amount | Currency |\n|---|---|---|\n| 2026-05-04 | +5 | {AWS_KEY} |\n",
        "HUMAN_DIRECTIVE.md": f"## 2026-05-04 — {AWS_KEY}\nUse it.\n> ack: {AWS_KEY}\n",
    }
    repo.save(files, message=AWS_KEY)
    for command in ("brief", "todo", "ledger", "directive", "blame", "log", "audit", "check --all", "search door"):
        for form in ("text", "json"):
            done = repo.cli(*command.split(), "--format", form)
            assert done.stdout and AWS_KEY[4:12] not in done.stdout + done.stderr, (command, form)
    assert AWS_KEY[4:12] not in repo.memory.report()


def test_no_escape_sequence_or_secret_reaches_the_terminal(repo):
    nasty = f"\x1b]0;title\x07\x9b2J {AWS_KEY}"
    files = {
        "MEMORY.md": f"- {TODAY} evil {nasty}\n",
        "TODO.md": f"- [ ] {nasty}\n",
        "HUMAN_DIRECTIVE.md": f"- {TODAY} {nasty}\n",
    }
    repo.save(files | {"LEDGER.md": f"| Date | Amount |\n|---|---|\n| {TODAY} | {nasty} |\n"})
    commands = [
        ["blame"],
        ["log"],
        ["brief"],
        ["audit"],
        ["at", "HEAD"],
        ["search", "evil"],
        ["todo"],
        ["ledger"],
        ["directive"],
    ]
    for command in [*commands, ["show", repo.belief("evil").id]]:
        for form in ("text", "json") if command[0] in ("blame", "brief", "audit") else ("text",):
            output = repo.cli(*command, "--format", form).stdout
            assert "title" in output and not any(bad in output for bad in ("\x1b", "\x07", "\x9b", AWS_KEY))
