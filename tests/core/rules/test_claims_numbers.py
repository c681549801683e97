"""Which numbers are refused and which draw a warning, under each format."""

import pytest
from support import DISCLOSED, TODAY, bullets, mostly_slow


def findings(repo, text, name="MEMORY.md"):
    repo.write(name, text)
    return [each for each in repo.memory.check() if each.rule == "unsourced-number"]


def with_format(repo, number):
    repo.save({".gitmemory.toml": f"format = {number}\n", "MEMORY.md": "# Memory\n"}, DISCLOSED)
    return repo


def test_a_doubt_is_a_warning_that_says_so(plain):
    (found,) = findings(with_format(plain, 2), bullets(f"{TODAY} The backlog is at 18"))
    assert (found.level, found.message) == ("warning", '"18" may be a measurement, with no clear source')
    assert "A name or a setting needs nothing" in found.help


def test_a_sure_and_a_doubtful_figure_give_one_finding_that_one_retry_mends(plain):
    text = f"{TODAY} The backlog is at 18, after 14 orders"
    (found,) = findings(with_format(plain, 2), bullets(text))
    assert (found.level, found.message) == ("error", '"14" has no source')
    assert findings(plain, bullets(f"{text} (source: the shop's admin page)")) == []


@pytest.mark.parametrize(
    "text",
    mostly_slow(
        [
            "Revenue $900",
            "14 orders",
            "4% convert",
            "The migration took 3h",
            "今週は記事を5本公開した",
            "Each brought $7",
        ]
    ),
)
def test_every_format_refuses_the_same(plain, text):
    found = [findings(with_format(plain, number), bullets(f"{TODAY} {text}")) for number in (1, 2)]
    assert [each.level for (each,) in found] == ["error", "error"]


@pytest.mark.parametrize(("name", "text"), [("MEMORY.md", "# We made 900 euros\n"), ("LEDGER.md", "We made 9 euros\n")])
def test_a_sum_outside_memory_entries_is_refused(plain, name, text):
    assert [each.level for each in findings(with_format(plain, 2), text, name)] == ["error"]
