"""The MCP server, as a real process."""

import asyncio
import json
import sys
from importlib.metadata import version

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


@pytest.mark.slow
def test_mcp_with_the_real_client(repo):
    repo.memory.directive_add("No ads.")
    repo.memory.schedule_add("owners", "@daily", "Report")
    repo.memory.init(claude=True)
    server = json.loads(repo.read(".mcp.json"))["mcpServers"]["gitmemory"]
    server["env"]["GIT_CONFIG_NOSYSTEM"] = "1"

    async def converse():
        parameters = StdioServerParameters(**server, cwd=repo.path)
        async with stdio_client(parameters, errlog=sys.__stderr__) as streams, ClientSession(*streams) as session:
            assert (await session.initialize()).server_info.version == version("gitmemory")

            async def call(tool, fails=False, **arguments):
                result = await session.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            tools = {tool.name: tool for tool in (await session.list_tools()).tools}
            assert {f"memory_{name}" for name in "brief search get blame add check compact".split()} <= tools.keys()
            assert "directive_add" not in tools
            assert not any({"path", "file"} & tool.input_schema["properties"].keys() for tool in tools.values())
            await asyncio.gather(
                *(call("memory_add", text=f"Saw walrus{letter}") for letter in "abcdefghij"), call("memory_brief")
            )
            assert len(json.loads(await call("memory_blame"))["entries"]) == 10
            (hit,) = json.loads(await call("memory_search", query="walrusc"))["results"]
            assert json.loads(await call("memory_get", id=hit["id"]))["live"]
            refusal = await call("memory_add", fails=True, text="Revenue $900")
            assert "help: add (source:" in refusal and "Revenue $900" in refusal
            assert "does not contain" in await call("memory_add", fails=True, text="Revenue $900", evidence="MEMORY.md")
            await call("memory_add", text="Revenue $900", evidence="revenue: 900")
            (revenue,) = json.loads(await call("memory_blame", grep="Revenue"))["entries"]
            assert revenue["support"] == "evidenced"
            assert json.loads(await call("memory_retract", id=revenue["id"], reason="a test order"))["related"] == []
            await call("todo_add", text="Draft")
            await call("todo_update", item=1, action="block", on="copy", unblocks="owner")
            await call("ledger_add", amount="7.00 USD", description="Sale", source="order 1")
            await call("directive_ack", note="paused")
            await call("ask", text="May I buy ink?")
            assert "May I buy ink?" in [each.text for each in repo.memory.status().needs]
            assert json.loads(await call("budget_left")) == {"budget": None}
            assert not {"answer", "dismiss", "resume", "directive_retire"} & tools.keys()
            await call("schedule_add", name="mine", cron="@daily", prompt="Look")
            await call("schedule_remove", name="mine")
            await call("schedule_remove", fails=True, name="owners")
            await call("schedule_remove", fails=True, name="../CLAUDE")
            await call("memory_compact")
            assert json.loads(await call("memory_check"))["findings"] == []
            assert all(
                cue in await_brief
                for await_brief in [await call("memory_brief")]
                for cue in ("7.00 USD", "[acknowledged]", "copy")
            )

    asyncio.run(converse())


def test_text_that_is_not_unicode_still_gets_an_answer(repo, server):
    repo.write("schedules/odd.md", '---\ncron: "\\ud83d"\n---\nLook\n')
    assert json.loads(server.call("schedule_list"))["schedules"][0]["name"] == "odd"


def test_an_unknown_argument_is_refused_and_the_right_one_named(repo, server):
    repo.save({"TODO.md": "- [x] Draft\n"})
    assert 'no argument "dryRun"; did you mean "dry_run"?' in server.call("memory_compact", fails=True, dryRun=True)
    assert "known: text, top" in server.call("todo_add", fails=True, text="Print", urgent=True)
    for name, tool in server.tools().items():
        assert 'no argument "zzz"' in server.call(name, fails=True, zzz=1)
        schema = tool["inputSchema"]
        assert schema["additionalProperties"] is False
        assert schema.keys() <= {"type", "properties", "required", "additionalProperties"}
        for argument in schema["properties"].values():
            assert argument["type"] in ("string", "integer", "boolean")
            assert argument.keys() <= {"type", "enum", "default"} and None not in argument.values()
    assert repo.status == ""
    server.call("memory_add", text="Saw a walrus", kind=None, source=None, wait_for_previous=True)
