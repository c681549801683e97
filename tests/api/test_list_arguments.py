"""The arguments of `Memory` that take one string, several or none."""

import pytest

from gitmemory import UsageError

CALLS = {
    "add": lambda memory, value: memory.add("Ink is dear", because=value).text,
    "replaces": lambda memory, value: memory.add("Ink is dear", replaces=value).text,
    "todo_add": lambda memory, value: memory.todo_add("Buy ink", because=value).text,
    "ask": lambda memory, value: memory.ask("May I buy ink?", because=value).text,
    "ledger_add": lambda memory, value: memory.ledger_add("-3.00 EUR", "Ink", "invoice 1", because=value).text,
    "check": lambda memory, value: memory.check(value) == [],
    "audit": lambda memory, value: memory.audit(without=value) == memory.audit(),
    "event": lambda memory, value: memory.log(event=value) == memory.log(),
    "author": lambda memory, value: memory.log(author=value) == memory.log(),
}


@pytest.mark.parametrize("name", CALLS)
def test_none_is_an_empty_list(repo, name):
    assert CALLS[name](repo.memory, None)
    assert "because" not in repo.git("diff")


def test_anything_but_strings_is_a_usage_error(repo):
    calls = [*CALLS.values(), lambda memory, value: memory.run(value), lambda memory, value: memory.publish(value)]
    for call in calls:
        for value in (5, [None], b"kr6l3mwh"):
            with pytest.raises(UsageError, match="takes strings"):
                call(repo.memory, value)
    assert repo.status == ""
