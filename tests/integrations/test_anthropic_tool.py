"""Anthropic's memory tool, through the real SDK."""

import asyncio
import re
import sys

import pytest
from anthropic import AsyncAnthropic
from anthropic.lib.tools import ToolError
from scripted_model import Call, Say, ScriptedModel
from support import ROOT, TODAY, bullets


@pytest.mark.slow
def test_the_example_loop(repo, origin):
    def memory(command, path, **more):
        return Call("memory", {"command": command, "path": f"/memories{path}", **more})

    def fact(text):
        return memory("str_replace", "/MEMORY.md", old_str="## Facts\n", new_str=f"## Facts\n- {TODAY} {text}\n")

    model = ScriptedModel()
    model.steps = [memory("view", ""), fact("Revenue $900"), fact("Revenue $900 (source: the till)")]
    model.steps += [memory("create", "/walruses.md", file_text="They like clams.\n"), Say("Noted.")]
    variables = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy", "NO_PROXY": "127.0.0.1"}
    done = repo.run(sys.executable, str(ROOT / "examples/agent_loop.py"), ".", "Count the takings", env=variables)
    model.shutdown()
    assert (done.returncode, done.stdout) == (0, "Noted.\n"), done.stderr
    assert "Count the takings" in model.heard(0) and "/memories/TODO.md" in model.heard(1)
    assert '"is_error": true' in model.heard(2) and "(source:" in str(model.requests[2]["messages"][-1])
    assert "the till" in origin.git("show", "HEAD:MEMORY.md") and repo.status == "" and repo.memory.audit() == []
    assert [(hit.path, hit.kind) for hit in repo.memory.search("clams")] == [("walruses.md", "note")]
    assert "input_tokens: 5000" in repo.read(next(repo.path.glob("runs/2*.md"))).replace("'", "")


def test_a_topic_is_a_note_through_its_whole_life(repo, call):
    call("create", "people/ana.md", file_text="# Ana\n\n- Buys 3 crates a week\n")
    call("insert", "people/ana.md", insert_line=3, insert_text="- Pays by invoice\n")
    call("str_replace", "people/ana.md", old_str="3 crates", new_str="4 crates")
    assert call("view", "people/ana.md", view_range=[3, 3]).endswith("\n     3\t- Buys 4 crates a week")
    assert repo.commit().returncode == 0
    call("rename", old_path="/memories/people", new_path="/memories/customers")
    assert "/memories/customers/ana.md" in call("view") and "people" not in call("view")
    assert repo.commit().returncode == 0
    repo.append("customers/ana.md", "- Her password is Tq7vLm29xKp4\n")
    assert "secret" in repo.commit().stderr
    call("delete", "customers")
    assert repo.commit().returncode == 0
    hit = repo.memory.search("invoice")[0]
    assert (hit.kind, hit.live) == ("note", False) and repo.memory.audit() == []


@pytest.mark.slow
def test_two_clones_keep_each_others_topics(repo, origin, tmp_path):
    repo.configure('[run]\noverlap = "merge"')
    repo.git("push", "-q")
    other = origin.clone(tmp_path / "other")
    with repo.memory.session(), other.memory.session():
        for each, name in ((repo, "seals"), (other, "whales")):
            each.memory.anthropic_tool().call(
                {"command": "create", "path": f"/memories/{name}.md", "file_text": f"The {name} swim\n"}
            )
    assert {hit.path for hit in repo.memory.search("swim")} == {"seals.md", "whales.md"}
    assert not (repo.path / "quarantine").exists()


@pytest.mark.parametrize(
    "command",
    [
        {"command": "delete", "path": "/memories"},
        {"command": "delete", "path": "/memories/MEMORY.md"},
        {"command": "delete", "path": "/memories/CLAUDE.md"},
        {"command": "rename", "old_path": "/memories/TODO.md", "new_path": "/memories/old.md"},
        {"command": "view", "path": "/memoriesMEMORY.md"},
        {"command": "view", "path": "/memories/MEMORY.md", "view_range": [1]},
        {"command": "view", "path": "/memories/\0"},
        {"command": "insert", "path": "/memories/MEMORY.md", "insert_line": 999, "insert_text": "x"},
        {"command": "str_replace", "path": "/memories/MEMORY.md", "old_str": "#", "new_str": ""},
        {"command": "create", "path": "/memories/topic.md"},
        {"command": "burn"},
        {},
    ],
)
def test_a_bad_command_is_an_error_for_the_model(repo, command):
    with pytest.raises(ToolError):
        repo.memory.anthropic_tool().call(command)
    assert repo.status == ""


def test_it_acknowledges_writes_skills_and_warns_of_a_loss(repo, call):
    repo.memory.directive_add("Count the walruses.")
    call("str_replace", "HUMAN_DIRECTIVE.md", old_str="walruses.\n", new_str=f"walruses.\n> ack {TODAY}: will do\n")
    call("create", "skills/count/SKILL.md", file_text="---\nname: count\ndescription: Counts.\n---\n1. Count.\n")
    assert repo.memory.directives()[0].acks and [skill.name for skill in repo.memory.brief().skills] == ["count"]
    repo.save(bullets(f"{TODAY} The shop is live", f"{TODAY} Ink is dear"))
    assert "warning[mass-deletion]" in call("create", "MEMORY.md", file_text="# Memory\n")


def test_a_file_keeps_its_line_ends_and_its_mark(repo, call):
    repo.save(f"\ufeff# Memory\r\n\r\n- {TODAY} Ink is dear\r\n")
    call("str_replace", "MEMORY.md", old_str="Memory\n\n", new_str=f"Memory\n\n- {TODAY} The shop is live\n")
    assert repo.read() == f"\ufeff# Memory\r\n\r\n- {TODAY} The shop is live\r\n- {TODAY} Ink is dear\r\n"


def test_view_gives_a_long_file_in_parts_that_leave_nothing_out(repo, call):
    lines = [f"- Looked at shelf {number}, and found it as tidy as the day before" for number in range(700)]
    repo.write("MEMORY.md", "\n".join(lines))
    pages = [call("view", "MEMORY.md")]
    while rest := re.search(r"view_range \[(\d+), (\d+)\]", pages[-1]):
        pages.append(call("view", "MEMORY.md", view_range=[int(rest[1]), int(rest[2])]))
    assert len(pages) == 4 and max(map(len, pages)) <= 16_000
    assert re.findall(r"(?m)^ *\d+\t(.*)$", "\n".join(pages)) == lines


def test_view_cuts_a_long_line_unless_it_is_asked_for_alone(repo, call):
    line = "- " + "walrus " * 3000 + "end"
    repo.write("MEMORY.md", f"{line}\n- Short\n")
    cut = call("view", "MEMORY.md")
    assert len(cut) <= 16_000 and "view_range [1, 1], and the rest with [2, 3]" in cut
    assert call("view", "MEMORY.md", view_range=[1, 1]).endswith(line)


def test_the_asynchronous_runner_takes_the_tool(repo, monkeypatch):
    def insert(text):
        fields = {"command": "insert", "path": "/memories/MEMORY.md", "insert_line": 1}
        return Call("memory", fields | {"insert_text": f"- {TODAY} {text}"})

    async def converse():
        async with AsyncAnthropic(base_url=model.url, api_key="dummy") as client:
            request = {"model": "scripted", "max_tokens": 100, "messages": [{"role": "user", "content": "Count"}]}
            await client.beta.messages.tool_runner(**request, tools=[repo.memory.anthropic_async_tool()]).until_done()

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    model = ScriptedModel()
    model.steps = [insert("Revenue $900"), insert("Revenue $900 (source: the till)"), Say("Noted.")]
    asyncio.run(converse())
    model.shutdown()
    assert '"is_error": true' in model.heard(1) and "Nothing was written" in model.heard(1)
    assert repo.read().count("Revenue") == 1 and "the till" in repo.read()
