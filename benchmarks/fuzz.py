"""Fuzz our own parsers and the merge.

Each target is fuzzed for SECONDS, by default ten minutes. A find is an input that raises an exception, loses text, or
is slow.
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

from gitmemory.agent.schedules.cron import find_next_firing
from gitmemory.core.base.author import OWNER
from gitmemory.core.base.config import Config
from gitmemory.core.base.errors import FileError
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.totals import format_amount_like
from gitmemory.core.markdown.document import Document, texts_by_section
from gitmemory.core.markdown.front_matter import format_page, read_page
from gitmemory.core.merging.merge import merge
from gitmemory.core.rules import check_change
from gitmemory.core.rules.change import Change, ChangeContext, FileChange, Strictness
from gitmemory.core.rules.support import OpenedSource
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.spellings import SourceNumbers

_INPUTS_PER_SEED = 100
_SLOW_SEED_SECONDS = 10
_MAX_FINDS = 3
_TODAY = date(2026, 6, 1)

# The pieces that inputs are made from. A piece that is listed twice is drawn twice as often.
LINE_PREFIXES = [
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
FRAGMENTS = [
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
DATE_FRAGMENTS = [*FRAGMENTS, *"0123456789-/. " * 4, "May", "March", "de", "st"]
AMOUNT_FRAGMENTS = [*FRAGMENTS, *"0123456789.,'" * 4]
YAML_SYNTAX = ["\n", "\n", "\n  ", "key: ", "&a", "*a", "!!python/name:os", "{", "}", '"', "'", "? ", "---"]
YAML_FRAGMENTS = [*FRAGMENTS, *YAML_SYNTAX, "\x85", "\x00"]
CRON_FRAGMENTS = [*"0123456789", "*", "*", "*", "*", "*/", "-", ",", "L", "W", "#", "mon", "feb", "31", "?", "²"]
INTERVAL_FRAGMENTS = [*CRON_FRAGMENTS, "minutes", "h", "daily"]
TIME_ZONES = ["UTC", "Europe/Paris", "Australia/Lord_Howe", "America/Sao_Paulo", "Europe", "../x"]

# Matches a token such as "zq123z". Each line of text gets its own token, so a missing token shows that text was lost.
TOKEN = re.compile(r"zq\d+z")


def find_tokens(*texts):
    return set(TOKEN.findall(" ".join(texts)))


# Random input


def random_text(rng, fragments=FRAGMENTS, max_fragments=8):
    """Return a few random fragments, most of them followed by a space."""
    text = ""
    for _ in range(rng.randint(0, max_fragments)):
        text += rng.choice(fragments)
        text += rng.choice(["", " ", " "])
    return text


def random_line(rng):
    """Return a line that looks like Markdown: either plain syntax, or random text around a new token."""
    if rng.random() < 0.3:
        return rng.choice(WHOLE_LINES)

    prefix = rng.choice(LINE_PREFIXES)
    text_before = random_text(rng)
    token = f"zq{rng.randrange(10**9)}z"
    text_after = random_text(rng, max_fragments=3)
    return f"{prefix}{text_before} {token} {text_after}"


def random_lines(rng, max_lines=10):
    count = rng.randint(0, max_lines)
    return [random_line(rng) for _ in range(count)]


def edit_randomly(rng, lines):
    """Return a copy of the lines in which some are removed, some are extended, and a few are new."""
    edited = []
    for line in lines:
        is_kept = rng.random() < 0.85
        if not is_kept:
            continue
        suffix = random_text(rng, max_fragments=2)
        is_extended = rng.random() < 0.15
        edited.append(line + suffix if is_extended else line)

    for line in random_lines(rng, max_lines=3):
        edited.insert(rng.randint(0, len(edited)), line)
    return edited


def random_schedule(rng):
    """Return text that looks like a cron expression or, one time in five, like "every 5 minutes" or "@daily"."""
    fields = []
    field_count = rng.choice([5, 5, 5, 4, 6])
    for _ in range(field_count):
        fragment_count = rng.choice([1, 1, 1, 2, 3])
        fields.append("".join(rng.choices(CRON_FRAGMENTS, k=fragment_count)))

    if rng.random() < 0.8:
        return " ".join(fields)
    prefix = rng.choice(["every ", "@"])
    return prefix + random_text(rng, INTERVAL_FRAGMENTS, max_fragments=3)


# The targets. Each is a generator that first yields its input, so that a failure can be reported with it, and then
# tests that input.


def fuzz_entries(rng):
    """Check that parsing a file loses no text, and that no rule crashes on a change to the file."""
    old_lines = random_lines(rng)
    role_name = rng.choice(list(ROLES))
    new_lines = edit_randomly(rng, old_lines)
    role = ROLES[role_name]
    before = role.read("\n".join(old_lines))
    after = role.read("\n".join(new_lines))
    yield before.text, after.text, role_name

    check_parsed_document(after)
    run_rules(role, before, after)


def check_parsed_document(document):
    outline = document.outline
    block_texts = [block.text for block in document.blocks]

    parsed_texts = list(block_texts)
    parsed_texts += [hidden.text for hidden in outline.hidden]
    for heading in outline.headings:
        parsed_texts += heading.section
    for table in outline.tables:
        parsed_texts += table.columns
    assert find_tokens(document.text) == find_tokens(*parsed_texts), "lost text"

    for entry in document.entries:
        assert find_tokens(entry.text) <= find_tokens(*document.lines_of(entry)), "a wrong span"

    fast_path_texts = []
    for _, texts in texts_by_section(document.text, document.has_labels):
        fast_path_texts += texts
    assert fast_path_texts == block_texts


def run_rules(role, before, after):
    """Run every rule on a change from one document to another, with stand-ins for the repository."""

    def open_cited_file(reference, _):
        return OpenedSource(reference.name, SourceNumbers(before.text))

    file = FileChange(
        "FILE.md",
        role,
        after,
        (before,),
        base=None,
        became_link=False,
        history=None,
        strictness=Strictness(),
        origins=[("HEAD", "FILE.md")],
    )
    occasion = ChangeContext(_TODAY, has_charter_trailer=None, author=OWNER, signature=None, history=None)
    change = Change(
        **vars(occasion),
        config=Config(),
        files=[file],
        memory=lambda: {"FILE.md": after},
        other_markdown_texts=lambda _: [],
        source_opener=SimpleNamespace(open=open_cited_file),
        rewrites_history=False,
        undone_beliefs=list,
        index_findings=list,
    )
    check_change(change)


def fuzz_dates(rng):
    """Check that the dates found in a text are in order, do not overlap, and have either a value or a problem."""
    text = random_text(rng, DATE_FRAGMENTS, max_fragments=14)
    yield text

    previous_end = 0
    for mention in dates.find_dates(text):
        assert text[mention.start : mention.end] == mention.text
        assert mention.start >= previous_end
        assert bool(mention.value) != bool(mention.problem)
        previous_end = mention.end

    dates.find_written_date(text, _TODAY)  # must not raise
    assert text.endswith(dates.strip_leading_date(text))


def fuzz_amounts(rng):
    """Check that no text crashes the ledger's parsers, and that an amount that we write is read back the same."""
    text = random_text(rng, AMOUNT_FRAGMENTS, max_fragments=7)
    digits = rng.randint(-(10**7), 10**7)
    decimal_places = rng.randint(0, 6)
    value = Decimal(digits).scaleb(-decimal_places)
    decimal_mark = rng.choice(".,")
    yield text, value, decimal_mark

    with contextlib.suppress(amounts.UnreadableAmount):
        assert amounts.read_amount(text).value.is_finite()

    ledger = f"| Date | Amount | Balance |\n|---|---|---|\n| 2026-01-01 | {text} | {text} |\n\n- 2026-01-01 {text}"
    read_book(Document(ledger))  # must not raise

    written = format_amount_like(text, value, "EUR", decimal_mark, True)
    amount = amounts.read_amount(written, decimal_mark)
    assert amount[:2] == (value, "EUR")


def fuzz_front_matter(rng):
    """Check that odd front matter never swallows the body, and that any value that we write is read back the same."""
    text = random_text(rng, YAML_FRAGMENTS, max_fragments=14)
    yield text

    body = "zq1z"
    with contextlib.suppress(FileError):
        page = read_page(f"---\nname: x\n{text}\n---\n{body}", "page")
        assert page.body.endswith(body)

    fields = {"value": text}
    written = format_page(fields, body)
    assert read_page(written, "page") == (fields, body)


def fuzz_schedules(rng):
    """Check that a schedule either fires in the future or is rejected with one of our own messages."""
    schedule = random_schedule(rng)
    zone = rng.choice([*TIME_ZONES, random_text(rng, max_fragments=2)])
    now = datetime.fromtimestamp(rng.randrange(1_500_000_000, 2_000_000_000), UTC)
    yield schedule, zone, now

    try:
        assert find_next_firing(schedule, zone, now).timestamp() > now.timestamp()
    except ValueError as error:
        # Our messages start by quoting the bad value.
        assert str(error).startswith('"'), "not a message of ours"


def merge_texts(role_name, base, ours, theirs):
    role = ROLES[role_name]
    result = merge(role, role.read(base), role.read(ours), role.read(theirs))
    return result.document.text


def fuzz_merge(rng):
    """Check that a merge keeps what each side added, and keeps all of our text if their side is unchanged."""
    base_lines = random_lines(rng)
    role_name = rng.choice(list(ROLES))
    base = "\n".join(base_lines)
    ours = "\n".join(edit_randomly(rng, base_lines))
    theirs = "\n".join(edit_randomly(rng, base_lines))
    yield base, ours, theirs, role_name

    required_tokens = find_tokens(ours) - find_tokens(base)
    # If both sides add the same ledger row or a balance, the merge drops theirs on purpose.
    may_have_duplicate = role_name == "ledger" and ("order g_1" in ours or "Balance:" in ours)
    if not may_have_duplicate:
        required_tokens |= find_tokens(theirs) - find_tokens(base)
    merged = merge_texts(role_name, base, ours, theirs)
    assert required_tokens <= find_tokens(merged), "lost an addition"

    merged_with_base = merge_texts(role_name, base, ours, base)
    assert find_tokens(ours) <= find_tokens(merged_with_base), "lost text"


TARGETS = {
    "entries": fuzz_entries,
    "dates": fuzz_dates,
    "amounts": fuzz_amounts,
    "front-matter": fuzz_front_matter,
    "schedules": fuzz_schedules,
    "merge": fuzz_merge,
}


def fuzz(target, seed, rounds):
    """Test `rounds` random inputs on the named target. Return the input and the traceback of each failure, as text."""
    rng = random.Random(seed)
    finds = []
    for _ in range(rounds):
        trial = TARGETS[target](rng)
        trial_input = next(trial)
        try:
            next(trial, None)
        except Exception:
            finds.append(f"{trial_input!r}\n{traceback.format_exc(limit=-2)}")
    return finds


def fuzz_until_timeout(target, seconds):
    """Test inputs until the time is up or there are enough finds. Return how many were tested, and the finds."""
    deadline = time.monotonic() + seconds
    seed = 0
    finds = []
    while time.monotonic() < deadline and len(finds) < _MAX_FINDS:
        started = time.monotonic()
        seed += 1
        finds += fuzz(target, seed, _INPUTS_PER_SEED)
        if time.monotonic() - started > _SLOW_SEED_SECONDS:
            finds.append(f"seed {seed} is slow")
    return seed * _INPUTS_PER_SEED, finds


@click.command(help=__doc__)
@click.argument("seconds", type=float, default=600)
@click.argument("targets", type=click.Choice(list(TARGETS)), nargs=-1)
def main(seconds, targets):
    for target in targets or TARGETS:
        inputs, finds = fuzz_until_timeout(target, seconds)
        shortest = sorted(finds, key=len)[:_MAX_FINDS]
        print(f"{target}: {inputs:,} inputs, {len(finds)} finds", *shortest, sep="\n", flush=True)
