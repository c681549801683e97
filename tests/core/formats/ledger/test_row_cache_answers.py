"""The cache that keeps a long ledger quick changes no answer."""

import pickle
import random
import shutil
import zlib

import pytest
from support import AWS_KEY, LEDGER_HEAD, TODAY, mostly_slow, unmarked

from gitmemory import GitMemoryError, Refused
from gitmemory.core.formats.ledger import reading
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.row_cache import RowCache

ODD_LINES = [
    "",
    "## Costs",
    "## Planned",
    "## 2026-01-09",
    "**Income**",
    "<!--",
    "-->",
    "<!-- observed: 2026-01-05 -->",
    "```",
    "|---|---|---|---|",
    "| Date | Cost | Description | Source |\n|---|---|---|---|",
    "\n## Summary\n| Date | Amount | Description | Balance |\n|---|---|---|---|",
    "| 2026-01-02 | 12,50 EUR | Sale | order e_1 |",
    "| 2026-01-02 | 1.250 | Sale | till |",
    "| 2026-01-02 | 9 | Hosting | till |",
    "| 2026-01-02 | -3 | Fee | till |",
    "| 03/01/2026 | 4 | Sale | |",
    "| | 5 | Sale | till |",
    "|2026-01-03|-7.00 USD|Reverses the row of 2026-01-01|order g_1|",
    "| 2026-01-01 | +7.00 USD | Sale | order g_1 |",
    "| 2026-01-01 | 100 | Opening balance | bank |",
    "- 2026-01-04 Sold a mug, $8 (source: order m_4)",
    "- Paid -2.00 USD (source: till)",
    "Balance: 7.00 USD",
]


def sales(count):
    return LEDGER_HEAD + "".join(f"| 2026-01-01 | +7 USD | Sale | order g_{at} |\n" for at in range(count))


def edited(rng, text):
    """With a line added, moved, dropped or altered, or with other line ends."""
    lines = text.replace("\r\n", "\n").split("\n")
    at, action = rng.choice([rng.randrange(len(lines)), len(lines) - 1]), rng.choice("aaaamdc")
    if action == "a":
        lines.insert(at, rng.choice(ODD_LINES))
    elif action == "c":
        lines[at] = lines[at].replace(*rng.choice(["+-", ".,", "78"]))
    elif len(lines) > 1 and (line := lines.pop(at)) and action == "m":
        lines.insert(rng.randrange(len(lines)), line)
    return rng.choice(["\n", "\n", "\r\n"]).join(lines)


def read_with(shelf, text):
    return repr(read_book.__wrapped__(LEDGER.read(text, shelf)))  # as text, since 7.0 equals 7.00


def cache_of(repo, kind):
    (place,) = (repo.path / ".git/gitmemory/cache").glob(f"{kind}-*")
    return place


@pytest.mark.parametrize("seed", range(20))
def test_known_rows_are_read_as_new_ones_are(seed):
    rng, shelf, text = random.Random(seed), RowCache(), sales(4)
    for _ in range(40):
        text = edited(rng, text)
        assert read_with(shelf, text) == read_with(RowCache(), text)


@pytest.mark.parametrize("seed", mostly_slow(range(2)))
def test_balances_verdicts_and_bookings_need_no_cache(repo, seed):
    def answers(text):
        read_book.cache_clear()
        repo.write("LEDGER.md", text)
        found = [repo.memory.ledger(), repo.memory.check()]
        try:
            written = repo.memory.ledger_add("-7.00 USD", "Refund", "order g_2")
            return unmarked(repr([found, written, repo.read("LEDGER.md")]))
        except GitMemoryError as error:
            return repr([found, error])

    rng, text = random.Random(seed), sales(210)
    for _ in range(4):
        repo.save({"LEDGER.md": text})
        text = edited(rng, edited(rng, text))
        answers(text)
        warm = answers(text)
        shutil.rmtree(repo.path / ".git/gitmemory/cache")
        assert answers(text) == warm


def test_another_process_reads_only_the_new_rows(repo, monkeypatch):
    repo.save({"LEDGER.md": sales(230)})
    repo.cli("ledger")
    repo.append("LEDGER.md", f"| {TODAY} | +10 USD | Sale | invoice 4 |\n")
    read, usual = [], reading._read_transaction
    monkeypatch.setattr(
        reading, "_read_transaction", lambda entry, *manner: read.append(entry) or usual(entry, *manner)
    )
    assert repo.memory.ledger().balances == {"USD": 1620}
    assert len(read) == 1


def test_a_damaged_cache_of_rows_is_passed_over(repo):
    repo.save({"LEDGER.md": sales(200)})
    expected, place = repo.json("ledger"), cache_of(repo, "ledger")
    sound, other = place.read_bytes(), pickle.dumps(random.Random())
    for data in (sound[:-9], sound.replace(b"\x8c\x017", b"\x8c\x019"), zlib.crc32(other).to_bytes(4) + other):
        assert data != sound
        place.write_bytes(data)
        assert repo.json("ledger") == expected


def test_a_refused_secret_is_not_cached(repo):
    repo.write("LEDGER.md", sales(199))
    with pytest.raises(Refused):
        repo.memory.ledger_add("+1 USD", f"Sale by {AWS_KEY}", "order 9")
    assert AWS_KEY.encode() not in cache_of(repo, "ledger").read_bytes()
