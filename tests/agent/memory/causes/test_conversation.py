"""The conversation that first wrote a belief of Claude Code's auto memory."""

import copy
import json
import shutil
from pathlib import Path

import pytest
from auto_memory import Client
from support import AWS_KEY
from transcript_records import call, prompt, result, save

from gitmemory import Memory
from gitmemory.agent.memory.causes.conversation import Conversation, find_conversation
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

FACT = "- The tests need a real Postgres\n"
WRITE = call("Write", file_path="/anywhere/memory/MEMORY.md", content=FACT)


def find(folder, words="real Postgres"):
    return find_conversation(Store(Repository(folder)), Memory(folder).show(words))


def transcript_of(session):
    return Path.home() / ".claude/projects/shop" / f"{session}.jsonl"


@pytest.fixture
def folder(repo):
    """A memory with one belief, from the session "one"."""
    repo.save({"MEMORY.md": FACT}, "Work\n\nMemory-Session: one")
    return repo.path


@pytest.mark.slow
def test_the_real_clients_transcripts(plain):
    client = Client(plain)
    recorded = json.loads(Path(__file__).with_name("recorded_transcripts.json").read_text())
    for name, lines in recorded["transcripts"].items():
        save(client.home / name, *[json.loads(line.replace("$KEY", AWS_KEY)) for line in lines])
    facts = f"{FACT}- The mascot is a walrus\n- Deploys go out on Tuesdays\n"
    client.write("facts.md", facts, "first")
    client.write("port.md", "The server listens on loopback\n", "first")
    client.write("facts.md", facts.replace("Postgres\n", "Postgres server\n- Be brief\n"), "fork")

    for words, session, typed in [
        ("real Postgres server", "first", "Never mock it. My key is [REDACTED]"),
        ("mascot is a walrus", "first", "We have a mascot"),
        ("go out on Tuesdays", "first", "/note the deploy day"),
        ("listens on loopback", "first", "Have a helper look"),
        ("Be brief", "fork", "Less talk, please"),
    ]:
        assert find(client.memory.path, words) == Conversation(session, "claude-sonnet-4-5", typed)


@pytest.mark.slow
def test_a_belief_that_moved_to_another_file_and_project_keeps_its_conversation(plain, tmp_path):
    home = tmp_path / "config"
    client = Client(plain, home / "projects/old/memory")
    variables = {"CLAUDE_CONFIG_DIR": str(home), "CLAUDE_CODE_PROJECT_DIR_NAME": "old"}
    client.memory.write("MEMORY.md", FACT)
    client.hook("Stop", "one", variables)
    client.memory.write("MEMORY.md", "- [Tests](tests.md)\n")
    client.memory.write("tests.md", FACT)
    client.hook("Stop", "two", variables)
    save(home / "projects/old/one.jsonl", prompt("No mocks"), WRITE)
    moved = shutil.copytree(client.memory.path, home / "projects/new/memory")
    assert find(moved) == Conversation("one", "opus", "No mocks")


def test_it_follows_the_clients_config_folder(folder, tmp_path, monkeypatch):
    save(tmp_path / "config/projects/shop/one.jsonl", prompt("No mocks"), WRITE)
    assert find(folder) == Conversation("one", None, None)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert find(folder) == Conversation("one", "opus", "No mocks")


def test_without_a_call_that_wrote_it_there_is_no_model_or_prompt(folder):
    save(transcript_of("one"), prompt("No mocks"), WRITE, result("Denied", is_error=True))
    assert find(folder) == Conversation("one", None, None)


def test_a_belief_from_no_session_has_no_conversation(repo):
    repo.write("MEMORY.md", FACT)
    assert find(repo.path) is None
    repo.save()
    assert find(repo.path) is None


@pytest.mark.parametrize("session", ["../shop/one", "..\\shop\\one", "{home}/one", "*", "on?", "..", "o" * 300])
def test_a_trailer_that_is_no_id_names_no_file(repo, session):
    file = save(transcript_of("one"), prompt("Private"), WRITE)
    repo.save({"MEMORY.md": FACT}, f"Work\n\nMemory-Session: {session.format(home=file.parent)}")
    assert find(repo.path) is None


def test_the_prompt_is_masked_plain_text_and_is_not_stored(folder):
    transcript = save(transcript_of("one"), prompt(f"Zanzibar\r\n{AWS_KEY} \x1b[2J\ud800"), WRITE)
    assert find(folder).prompt == "Zanzibar\n[REDACTED] \\x1b[2J\\ud800"
    files = {file for top in (folder, Path.home()) for file in top.rglob("*") if file.is_file()}
    assert [file for file in files if b"Zanzibar" in file.read_bytes()] == [transcript]


@pytest.mark.slow
def test_why_prints_a_long_prompt_briefly_and_the_report_leaves_it_out(repo, folder):
    save(transcript_of("one"), prompt("Zanzibar\nsecond line\n" + "and more " * 2000), WRITE)
    printed = repo.cli("why", "real Postgres").stdout
    assert "Zanzibar second line" in printed and len(printed) < 2000
    assert "Zanzibar" not in Memory(folder).report()


def variants(value):
    """Yields a JSON value with each of its parts in turn replaced by something else."""
    yield from (None, 7, "", "tool_use", [], [[None]], {}, {"type": ["user"]})
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in variants(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


@pytest.mark.slow
def test_a_transcript_in_an_unknown_form_is_never_an_error(folder):
    store, life = Store(Repository(folder)), Memory(folder).show("real Postgres")
    edit = call("MultiEdit", file_path="memory/MEMORY.md", edits=[{"old_string": "a", "new_string": FACT}])
    records = [prompt([{"type": "text", "text": "Go"}]), edit, result("Done", toolUseResult={"originalFile": "a"})]
    for changed in variants(records):
        save(transcript_of("one"), *(changed if isinstance(changed, list) else [changed]))
        assert find_conversation(store, life).prompt in (None, "Go", "tool_use")

    for content in (b"", b'\xff\xfe"user"\x00', b"[" * 100_000 + b'"user"', b'["user", ' + b"9" * 5000 + b"]"):
        transcript_of("one").write_bytes(content)
        assert find_conversation(store, life) == Conversation("one", None, None)
