"""The MCP server, as a real process."""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from importlib.metadata import version
from itertools import islice

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support import AWS_KEY, LEDGER_HEAD, TODAY, bullets, phrases

from gitmemory.api.results import as_json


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
            assert "does not hold" in await call("memory_add", fails=True, text="Revenue $900", evidence="MEMORY.md")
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


class Server:
    """Spoken to line by line, so that no client library tidies what goes in or out."""

    def __init__(self, process):
        self.process = process
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, fails=False, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        (content,) = result["content"]
        assert result["isError"] == fails, content["text"][:500]
        assert len(content["text"].encode("utf-16-le")) <= 2 * 50_000 and "structuredContent" not in result
        return content["text"]

    def pages(self, tool, **arguments):
        pages = [json.loads(self.call(tool, **arguments))]
        for page in range(2, pages[0]["pages"] + 1):
            assert f"page={page}" in pages[-1]["more"]
            pages.append(json.loads(self.call(tool, page=page, **arguments)))
        assert "last page" in pages[-1]["more"]
        return pages

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["tools"]}


@pytest.fixture
def server(repo):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["gitmemory", "mcp"], cwd=repo.path, encoding="utf-8", **pipes) as process:
        yield Server(process)


def joined(texts):
    return "".join(text.removesuffix(" [continues on the next page]") for text in texts)


def whole(pages, field):
    assert field in pages[0]["partial"]
    return [item for page in pages for item in page[field]]


def test_the_pages_of_a_long_list_hold_all_of_it(repo, server):
    said = [f'{words} "{"🦭" * 120}"' for words in islice(phrases(1), 200)]
    months = (f"{year}-{month:02}" for year in range(1800, 2000) for month in range(1, 13))
    repo.save(
        {
            "MEMORY.md": bullets(*(f"{TODAY} Poster {words}" for words in said)),
            "TODO.md": bullets(*(f"[ ] {words}" for words in said)),
            "HUMAN_DIRECTIVE.md": "".join(f"## {TODAY} — owner\n{words}\n\n" for words in said),
            "LEDGER.md": LEDGER_HEAD + "".join(f"| {month}-01 | +1.00 USD | Sale | bank |\n" for month in months),
        }
    )
    memory = repo.memory
    assert whole(server.pages("memory_blame"), "entries") == as_json(memory.blame())
    assert whole(server.pages("directive_list"), "directives") == as_json(memory.directives())
    hits = whole(server.pages("memory_search", query="poster", limit=200), "results")
    assert [hit["id"] for hit in hits] == [hit.id for hit in memory.search("poster", 200)]
    todo = server.pages("todo_list")
    assert whole(todo, "items") == as_json(memory.todo().items) and todo[-1]["next_action"] == said[0]
    ledger = server.pages("ledger_balance")
    assert whole(ledger, "months") == list(memory.ledger().months) and ledger[-1]["balances"] == {"USD": "2400.00"}

    first, second = (server.call("memory_brief", max_chars=10**6, page=page) for page in (1, 2))
    assert first.startswith("# Brief") and first.endswith("page=2.]") and "[Page 2 of " in second
    assert json.loads(server.call("memory_blame", grep=said[7][:40])).keys() == {"entries"}
    for page in (0, 99):
        assert f"there is no page {page}" in server.call("todo_list", fails=True, page=page)

    repo.append("MEMORY.md", bullets(*(f"Revenue ${900 + at} {words}" for at, words in enumerate(said))))
    assert whole(server.pages("memory_check"), "findings") == as_json(memory.check())


def test_one_long_entry_is_divided_too(repo, server):
    text = f"{TODAY} Saga " + 'of a "seal" \\ 🦭 ' * 4000 + "with an end"
    repo.save({"MEMORY.md": bullets(text, f"{TODAY} A short one"), "TODO.md": bullets(f"[ ] {text}")})
    *parts, short = whole(server.pages("memory_blame"), "entries")
    assert joined(part["text"] for part in parts) == text and short["text"].endswith("A short one")
    assert {(part["id"], *part["partial"]) for part in parts} == {(repo.belief("Saga").id, "text")}
    life = server.pages("memory_get", id=parts[0]["id"])
    assert joined(page["text"] for page in life) == joined(each["text"] for each in whole(life, "events")) == text

    written = json.loads(server.call("todo_update", item=1, action="done"))
    assert written["path"] == "TODO.md" and "do not repeat it" in written["more"] and "[x]" in repo.read("TODO.md")
    assert joined(whole(server.pages("memory_compact", dry_run=True), "cleared")).endswith(text)
    assert "only a dry run has pages" in server.call("memory_compact", fails=True, page=2)
    assert "Saga" in repo.read("TODO.md")


def test_a_long_error_keeps_its_cause_and_its_mend(server):
    long = "seal 🦭 " * 10_000
    refusal = server.call("memory_add", fails=True, text=f"Revenue $900 {long}")
    assert "help: add (source:" in refusal and "characters are left out here" in refusal
    assert server.call("todo_update", fails=True, item=long, action="done").endswith("from `gitmemory todo`")
    assert server.call("todo_list", fails=True, **{long: 1}).endswith("known: page")
    assert "memory_brief" in server.call(long, fails=True)
    assert AWS_KEY not in server.call("todo_list", fails=True, **{AWS_KEY: 1})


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


def test_the_hints_say_what_each_tool_does(repo, server):
    repo.memory.directive_add("No ads.")
    repo.memory.add("Sky: grey", key="Sky")
    for words in ("Saw a walrus", "The shop is open", "A gull nests here"):
        repo.memory.add(words)
    repo.memory.reconfirm(repo.belief("shop").id, "opened the shop's page")
    for _ in range(2):
        repo.memory.ledger_add("7.00 USD", "Sale", "the bank statement")
    repo.save({"TODO.md": "- [ ] Draft\n- [ ] Print\n- [x] Plan\n"})
    arguments = {
        "memory_search": {"query": "walrus"},
        "memory_get": {"id": repo.belief("walrus").id},
        "memory_add": {"text": "blue", "key": "Sky"},
        "memory_reconfirm": {"id": repo.belief("shop").id, "how": "asked the owner"},
        "memory_retract": {"id": repo.belief("walrus").id, "reason": "it was a seal"},
        "memory_forget": {"id": repo.belief("gull").id, "reason": "it has flown"},
        "todo_add": {"text": "Frame"},
        "todo_update": {"item": "Print", "action": "done"},
        "ask": {"text": "May I buy ink?"},
        "ledger_add": {"amount": "2.00 USD", "description": "Tip", "source": "the bank statement"},
        "ledger_reverse": {"row": repo.read("LEDGER.md").count("\n")},
        "directive_ack": {"note": "paused", "directive": 1},
        "schedule_add": {"name": "mine", "cron": "@daily", "prompt": "Look"},
        "schedule_remove": {"name": "mine"},
    }

    def lines():
        files = (each for each in repo.path.rglob("*") if each.is_file() and ".git" not in each.parts)
        return Counter((each, line) for each in files for line in each.read_text().splitlines())

    for name, tool in server.tools().items():
        before = lines()
        server.call(name, **arguments.get(name, {}))
        after = lines()
        server.ask("tools/call", name=name, arguments=arguments.get(name, {}))
        repeats_with_other_arguments = name in ("memory_add", "todo_update", "ledger_reverse", "memory_reconfirm")
        assert tool["annotations"] == {
            "idempotentHint": lines() == after and not repeats_with_other_arguments,
            "readOnlyHint": after == before,
            "destructiveHint": bool(before - after),
            "openWorldHint": False,
        }, name
