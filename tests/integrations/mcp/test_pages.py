"""Answers that a client shows whole. One that is too long comes in pages, which between them hold all of it."""

import json
from itertools import islice

import pytest
from support import AWS_KEY, LEDGER_HEAD, TODAY, bullets, phrases

from gitmemory.api.results import as_json


def whole(pages, field):
    assert field in pages[0]["partial"]
    return [item for page in pages for item in page[field]]


def joined(texts):
    return "".join(text.removesuffix(" [continues on the next page]") for text in texts)


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_long_error_keeps_its_cause_and_its_mend(server):
    long = "seal 🦭 " * 10_000
    refusal = server.call("memory_add", fails=True, text=f"Revenue $900 {long}")
    assert "help: add (source:" in refusal and "characters are left out here" in refusal
    assert server.call("todo_update", fails=True, item=long, action="done").endswith("from `gitmemory todo`")
    assert server.call("todo_list", fails=True, **{long: 1}).endswith("known: page")
    assert "memory_brief" in server.call(long, fails=True)
    assert AWS_KEY not in server.call("todo_list", fails=True, **{AWS_KEY: 1})
