"""Telling which tool call wrote an entry."""

import pytest
from support import AWS_KEY

from gitmemory.agent.memory.causes.transcripts import ToolCall
from gitmemory.agent.memory.causes.written_text import find_writing_call, may_write_to

ENTRY = "Don't deploy on Fridays"


def tool(name, error=None, original_file=None, **arguments):
    return ToolCall(name, arguments, "/shop", "", "opus", error=error, original_file=original_file)


def write(content, file_path="/old/memory/a.md", **fields):
    return tool("Write", file_path=file_path, content=content, **fields)


def edit(old, new):
    return tool("Edit", file_path="/old/memory/a.md", old_string=old, new_string=new)


def shell(command, **fields):
    return tool("Bash", command=command, **fields)


def find(*calls, entry=ENTRY, old_content=""):
    """The position of the call that wrote the entry."""
    wanted = [call for call in calls if may_write_to(call, "a.md", ["memory"])]
    found = find_writing_call(wanted, entry, old_content)
    return next((position for position, call in enumerate(calls) if call is found), None)


@pytest.mark.parametrize(
    "call",
    [
        write("# Rules\r\n\r\n1. Don't **deploy**\r\n   on Fridays\r\n"),
        write(ENTRY, file_path="C:\\Users\\ann\\memory\\a.md"),
        edit("- Other", f"- Other\n- {ENTRY}"),
        tool("MultiEdit", file_path="memory/a.md", edits=[{"old_string": "x", "new_string": ENTRY}]),
        shell("echo '- Don'\\''t deploy on Fridays' >> ~/memory/a.md"),
        shell(f'printf "# Rules\\n{ENTRY}\\n" | tee -a $MEMORY_DIR/a.md'),
        shell(f"cd memory && cat > a.md <<'END'\n- {ENTRY}\nEND"),
        shell(f'gitmemory --auto add "{ENTRY}"'),
    ],
)
def test_the_first_call_that_wrote_it_is_found(call):
    assert find(write("- Other\n"), call, write(f"- {ENTRY}\n- More\n")) == 1


@pytest.mark.parametrize(
    "call",
    [
        write(ENTRY, file_path="/shop/docs/a.md"),
        write(ENTRY, file_path="/old/memory/data.md"),
        write(ENTRY, error="Denied"),
        write(f"{ENTRY}\n\nMore", original_file=ENTRY),
        edit(ENTRY, f"{ENTRY}\n\nMore"),
        shell(f'grep "{ENTRY}" memory/a.md 2>/dev/null'),
        shell(f'echo "{ENTRY}" >> docs/a.md'),
        shell(f'echo "{ENTRY}" >> memory/a.md', error="Denied"),
        tool("Grep", pattern=ENTRY, file_path="/old/memory/a.md"),
    ],
)
def test_a_call_that_did_not_add_it_to_the_file_is_not(call):
    assert find(call) is None


def test_a_longer_entry_with_the_same_words_counts_only_if_nothing_else_does():
    longer = write(f"- {ENTRY} in December\n")
    assert find(longer, write(f"- {ENTRY} in December\n- {ENTRY}\n")) == 1
    assert find(longer) == 0


def test_a_command_that_failed_after_writing_counts():
    assert find(shell(f'echo "{ENTRY}" >> memory/a.md; false', error="Exit code 1")) == 0


def test_an_edit_of_part_of_a_line_is_applied_to_the_file():
    assert find(edit("test", "deploy"), old_content="- Don't test on Fridays\n") == 0


def test_a_secret_matches_its_mask():
    assert find(write(f"Deploy with {AWS_KEY} today"), entry="Deploy with [REDACTED] today") == 0


@pytest.mark.parametrize("entry", ["周五不要部署", "🚀 🚫", "Never echo a password"])
def test_any_text_can_be_found(entry):
    assert find(write("Other"), shell(f"echo '{entry}' >> memory/a.md"), entry=entry) == 1
