"""A mask never takes the place of a real value, and what cannot be scanned goes nowhere."""

import pytest
from anthropic.lib.tools import ToolError
from support import RARE_TOKEN, TODAY, bullets, run

from gitmemory import UsageError

LINE = f"{TODAY} Tracker login: {RARE_TOKEN}"


@pytest.fixture
def without_rules(tmp_path):
    """Variables under which the rule set cannot be imported."""
    (tmp_path / "kingfisher_sdk.py").write_text("raise ImportError('a broken install')")
    return {"PYTHONPATH": str(tmp_path)}


def test_the_memory_tool_does_not_save_what_it_showed_over_the_value(repo):
    repo.save(bullets(LINE))
    tool = repo.memory.anthropic_tool()
    shown = bullets(f"{TODAY} Tracker login: [REDACTED]")
    assert shown in tool.call({"command": "view", "path": "/memories/MEMORY.md"})
    lesson = bullets(f"{TODAY} Ask before booking")
    with pytest.raises(ToolError, match="only hides a value on line 1"):
        tool.call({"command": "create", "path": "/memories/MEMORY.md", "file_text": shown + lesson})
    assert repo.read() == bullets(LINE)

    tool.call({"command": "insert", "path": "/memories/MEMORY.md", "insert_line": 1, "insert_text": lesson})
    tool.call({"command": "str_replace", "path": "/memories/MEMORY.md", "old_str": RARE_TOKEN, "new_str": "[REDACTED]"})
    assert repo.read() == shown + lesson


def test_an_entry_is_not_replaced_by_its_own_masked_text(repo):
    repo.save(bullets(LINE))
    seen = repo.belief("Tracker")
    with pytest.raises(UsageError, match="would overwrite the real value"):
        repo.memory.add(f"{seen.text}, for the shop", replaces=seen.id)
    assert repo.read() == bullets(LINE)
    repo.memory.add("Tracker login: see the safe", replaces=seen.id)
    assert RARE_TOKEN not in repo.read()


def test_restore_refuses_to_write_a_mask(repo):
    before = repo.save(bullets(f"{TODAY} Tracker login: [REDACTED]", f"{TODAY} Walruses like clams"))
    masked, plain = repo.belief("Tracker").id, repo.belief("Walruses").id
    repo.save("")
    for name in (masked, f"{before}:MEMORY.md"):
        with pytest.raises(UsageError, match="nothing was restored"):
            repo.memory.restore(name)
    repo.memory.restore(plain)
    assert "Walruses" in repo.read() and "Tracker" not in repo.read()


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("MEMORY.md", 'add "The feed opens with $FEED_TOKEN" --source mail'),
        pytest.param(
            "LEDGER.md",
            'ledger add "+5 USD" "The feed opens with $FEED_TOKEN" --source "order 1"',
            marks=pytest.mark.slow,
        ),
    ],
)
def test_what_a_run_wrote_with_a_secret_stands_once_and_masked(repo, monkeypatch, path, command):
    monkeypatch.setenv("FEED_TOKEN", "Pq7Zx2" + "Lk9Wm4aa")
    run(repo, f"gitmemory {command} && git commit -qam Note")
    saved = repo.git("show", f"HEAD:{path}")
    assert saved.count("The feed opens") == saved.count("The feed opens with [REDACTED]") == 1


def test_the_rules_are_loaded_only_for_a_string_that_may_match_and_was_not_cleared(repo):
    def loads_rules():
        done = repo.cli("blame", env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert RARE_TOKEN not in done.stdout and "Walruses" in done.stdout
        return "kingfisher_sdk" in done.stderr

    repo.save(bullets(f"{TODAY} Walruses like clams"))
    assert not loads_rules()
    repo.append("MEMORY.md", bullets(f"{TODAY} Paid with pi_3MtwBwLkdIwHu7ix28a3tqPa"))
    loads_rules()  # the first load on a machine saves the rules' filters
    repo.append("MEMORY.md", bullets(f"{TODAY} Refunded with re_9QzxVwLkdIwHu7ix28a3tqPb"))
    assert not loads_rules()
    repo.append("MEMORY.md", bullets(f"{TODAY} A sample has the form SK{'0' * 32}"))
    assert [loads_rules(), loads_rules()] == [True, False]
    repo.append("MEMORY.md", bullets(LINE))
    assert [loads_rules(), loads_rules()] == [True, True]


def test_text_that_cannot_be_scanned_is_not_shown_or_pushed(repo, origin, without_rules):
    assert repo.cli("blame", env=without_rules).returncode == 0
    repo.save(bullets(LINE))
    for command in (["blame"], ["show", RARE_TOKEN], ["run", "--", "true"]):
        done = repo.cli(*command, env=without_rules)
        assert done.returncode == 2 and "patterns that detect secrets did not load" in done.stderr
        assert RARE_TOKEN not in done.stdout + done.stderr + origin.objects
