"""The MCP tools. None adds a directive, changes the charter or takes a path."""

import json
from collections import Counter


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
        "memory_why": {"belief": "walrus"},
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


def test_each_writer_cites_causes_and_returns_the_id_to_cite_next(repo, server):
    cause = repo.memory.add("The marketplace hides cheap products").id
    for name, arguments in {
        "memory_add": {"text": "Go upmarket"},
        "todo_add": {"text": "Record a demo"},
        "ask": {"text": "May I buy a recorder?"},
        "ledger_add": {"amount": "-9.00 USD", "description": "Recorder", "source": "invoice 7"},
    }.items():
        added = json.loads(server.call(name, because=cause, **arguments))
        assert f"(because: {cause})" in added["text"]
        cause = added["id"]

    why = json.loads(server.call("memory_why", belief=cause))
    assert [linked["depth"] for linked in why["rests_on"]] == [1, 2, 3, 4]

    server.call("todo_update", item="demo", action="drop", reason="no camera")
    assert "demo" not in repo.read("TODO.md") and "no camera" in repo.read("TODO.md")
