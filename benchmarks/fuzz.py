"""Fuzz our own parsers and the merge.

Each target gets SECONDS, by default ten minutes. A find is a traceback, lost text, or a slow input.
"""

import contextlib
import random
import re
import time
import traceback
from datetime import UTC, date, datetime
from decimal import Decimal
from types import SimpleNamespace

import click

from gitmemory.agent.schedules.cron import next_firing
from gitmemory.core.base.author import OWNER
from gitmemory.core.base.config import Config
from gitmemory.core.base.errors import FileError
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.totals import written_like
from gitmemory.core.markdown.document import Document, texts_by_section
from gitmemory.core.markdown.front_matter import read_page, write_page
from gitmemory.core.merging.merge import merge
from gitmemory.core.rules import judge
from gitmemory.core.rules.change import Change, FileChange, Occasion, Strictness
from gitmemory.core.rules.support import Opened
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.spellings import Numbers

OPENERS = [
    "- ",
    "- ",
    "- ",
    "* ",
    "  - ",
    "1. ",
    "10) ",
    "# ",
    "## ",
    "> ",
    "> ack: ",
    "| ",
    "| ",
    "",
    "",
    "  ",
    "\t",
    "    ",
    "- [ ] ",
    "- [x] ",
    "**K:** ",
]
WHOLE_LINES = [
    "",
    "",
    "---",
    "===",
    "```",
    "~~~",
    "<!--",
    "-->",
    "|---|---|",
    "| Date | Amount | Source |",
    "## Graveyard",
    "## State",
    "-",
    "|",
    "a: b",
]
BITS = [
    *"| | ` `` * ** _ \\ [ ] ( ) : ; , . - + # $ € % ~ < > <!-- --> \u00a0 \u2028 \r \t é 中文 ٣ ² ½ İ ß 😀".split(" "),
    *"2026-01-02 2026-13-45 03/04/2026 Feb 19, 2026 20260402 2026年1月2日 09:00 T11:29Z".split(),
    *"0 7 1,234 1.234,50 −$5 1e9 USD".split(),
    *["(source: x)", "Killed:", "because", "not", "Sales:", "order g_1", "blocked on:", "Balance:", "P0", " · "],
    *[
        "(source: a/b.csv)",
        "source: directive 1",
        "ledger row 2",
        "(check: dns)",
        "Retracted:",
        "(reconfirmed:",
        "done",
    ],
]
TOKEN = re.compile(r"zq\d+z")


def soup(rng, bits=BITS, most=8):
    return "".join(rng.choice(bits) + rng.choice(["", " ", " "]) for _ in range(rng.randint(0, most)))


def lines(rng, most=10):
    """Markdown-like lines. Each one with words has a token of its own, by which its loss would show."""
    return [
        rng.choice(WHOLE_LINES)
        if rng.random() < 0.3
        else f"{rng.choice(OPENERS)}{soup(rng)} zq{rng.randrange(10**9)}z {soup(rng, most=3)}"
        for _ in range(rng.randint(0, most))
    ]


def edited(rng, original):
    result = [line + soup(rng, most=2) * (rng.random() < 0.15) for line in original if rng.random() < 0.85]
    for line in lines(rng, 3):
        result.insert(rng.randint(0, len(result)), line)
    return result


def entries(rng):
    old = lines(rng)
    role = rng.choice(list(ROLES))
    before, after = (ROLES[role].read("\n".join(each)) for each in (old, edited(rng, old)))
    yield before.text, after.text, role
    outline = after.outline
    read = [each.text for each in after.blocks] + [each.text for each in outline.hidden]
    read += [" ".join(each.section) for each in outline.headings] + [" ".join(each.columns) for each in outline.tables]
    assert set(TOKEN.findall(after.text)) == set(TOKEN.findall(" ".join(read))), "lost text"
    for entry in after.entries:
        assert set(TOKEN.findall(entry.text)) <= set(TOKEN.findall(" ".join(after.source(entry)))), "a wrong span"
    quick = [text for _, texts in texts_by_section(after.text, after.has_labels) for text in texts]
    assert quick == [each.text for each in after.blocks]
    file = FileChange(
        "FILE.md",
        ROLES[role],
        after,
        (before,),
        base=None,
        became_link=False,
        history=None,
        strictness=Strictness(),
        origins=[("HEAD", "FILE.md")],
    )
    occasion = Occasion(date(2026, 6, 1), is_disclosed=None, author=OWNER, signature=None, history=None)
    judge(
        Change(
            **vars(occasion),
            config=Config(),
            files=[file],
            memory=lambda: {"FILE.md": after},
            elsewhere=lambda _: [],
            cited=SimpleNamespace(open=lambda reference, _: Opened(reference.name, Numbers(before.text))),
            is_rewrite=False,
            undone=list,
            index_faults=list,
        )
    )


def date_spellings(rng):
    text = soup(rng, [*BITS, *"0123456789-/. " * 4, "May", "March", "de", "st"], 14)
    yield text
    end = 0
    for found in dates.mentions(text):
        assert (
            text[found.start : found.end] == found.text
            and found.start >= end
            and bool(found.value) != bool(found.problem)
        )
        end = found.end
    dates.stamp(text, date(2026, 6, 1))
    assert text.endswith(dates.without_leading(text))


def sums(rng):
    text = soup(rng, [*BITS, *"0123456789.,'" * 4], 7)
    value, mark = Decimal(rng.randint(-(10**7), 10**7)).scaleb(-rng.randint(0, 6)), rng.choice(".,")
    yield text, value, mark
    with contextlib.suppress(amounts.UnreadableAmount):
        assert amounts.read_amount(text).value.is_finite()
    read_book(
        Document(
            f"| Date | Amount | Balance |\n|---|---|---|\n| 2026-01-01 | {text} | {text} |\n\n- 2026-01-01 {text}",
        )
    )
    assert amounts.read_amount(written_like(text, value, "EUR", mark, True), mark)[:2] == (value, "EUR")


def front_matter(rng):
    text = soup(
        rng,
        [
            *BITS,
            "\n",
            "\n",
            "\n  ",
            "key: ",
            "&a",
            "*a",
            "!!python/name:os",
            "{",
            "}",
            '"',
            "'",
            "? ",
            "---",
            "\x85",
            "\x00",
        ],
        14,
    )
    yield text
    with contextlib.suppress(FileError):
        assert read_page(f"---\nname: x\n{text}\n---\nzq1z", "page").body.endswith("zq1z")
    assert read_page(write_page({"value": text}, "zq1z"), "page") == ({"value": text}, "zq1z")


def schedules(rng):
    parts = [*"0123456789", "*", "*", "*", "*", "*/", "-", ",", "L", "W", "#", "mon", "feb", "31", "?", "²"]
    when = " ".join(
        "".join(rng.choices(parts, k=rng.choice([1, 1, 1, 2, 3]))) for _ in range(rng.choice([5, 5, 5, 4, 6]))
    )
    when = (
        when
        if rng.random() < 0.8
        else f"{rng.choice(['every ', '@'])}{soup(rng, [*parts, 'minutes', 'h', 'daily'], 3)}"
    )
    zone = rng.choice(
        ["UTC", "Europe/Paris", "Australia/Lord_Howe", "America/Sao_Paulo", "Europe", "../x", soup(rng, most=2)]
    )
    after = datetime.fromtimestamp(rng.randrange(1_500_000_000, 2_000_000_000), UTC)
    yield when, zone, after
    try:
        assert next_firing(when, zone, after).timestamp() > after.timestamp()
    except ValueError as error:
        assert str(error).startswith('"'), "not a message of ours"


def merged(role, *texts):
    return merge(ROLES[role], *map(ROLES[role].read, texts)).document.text


def merging(rng):
    old, role = lines(rng), rng.choice(list(ROLES))
    base, ours, _ = texts = ["\n".join(each) for each in (old, edited(rng, old), edited(rng, old))]
    yield *texts, role
    result = merged(role, *texts)
    was, mine, yours = (set(TOKEN.findall(text)) for text in texts)
    may_be_double = role == "ledger" and (
        "order g_1" in ours or "Balance:" in ours
    )  # then theirs is dropped on purpose
    assert (mine - was) | (set() if may_be_double else yours - was) <= set(TOKEN.findall(result)), "lost an addition"
    assert mine <= set(TOKEN.findall(merged(role, base, ours, base))), "lost text"


TARGETS = {
    "entries": entries,
    "dates": date_spellings,
    "amounts": sums,
    "front-matter": front_matter,
    "schedules": schedules,
    "merge": merging,
}


def fuzz(target, seed, rounds):
    """Each target yields its input, and then tries it."""
    finds, rng = [], random.Random(seed)
    for _ in range(rounds):
        trial = TARGETS[target](rng)
        given = next(trial)
        try:
            next(trial, None)
        except Exception:
            finds.append(f"{given!r}\n{traceback.format_exc(limit=-2)}")
    return finds


def fuzz_for(target, seconds):
    """Try inputs until the time is up or there are three finds. Return how many were tried, and the finds."""
    deadline = time.monotonic() + seconds
    seed = 0
    finds = []
    while time.monotonic() < deadline and len(finds) < 3:
        started = time.monotonic()
        seed += 1
        finds += fuzz(target, seed, 100)
        if time.monotonic() - started > 10:
            finds.append(f"seed {seed} is slow")
    return seed * 100, finds


@click.command(help=__doc__)
@click.argument("seconds", type=float, default=600)
@click.argument("targets", type=click.Choice(list(TARGETS)), nargs=-1)
def main(seconds, targets):
    for target in targets or TARGETS:
        inputs, finds = fuzz_for(target, seconds)
        shortest = sorted(finds, key=len)[:3]
        print(f"{target}: {inputs:,} inputs, {len(finds)} finds", *shortest, sep="\n", flush=True)
