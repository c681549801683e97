"""Entries, with exact spans, from files as they are really written."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from gitmemory.core.base.errors import FileError
from gitmemory.core.formats.directives import DIRECTIVES, read_directives
from gitmemory.core.formats.todo import next_item, read_items
from gitmemory.core.markdown import blocks, starts
from gitmemory.core.markdown.document import Document, texts_by_section
from gitmemory.core.markdown.front_matter import read_page, write_page

MIXED = """---
title: notes
---
# Memory
<!-- - 2026-01-01 only an example
- and another -->
**Owner:** likes brevity
**Shop:** open

A paragraph that
wraps.

- [2026-01-01]: shipped `__init__.py`
  - a child
* second

| Date | Note |
|---|---|
| 2026-01-02 | a `|` b |

| 2026-01-03 | after a gap |

```
- not an entry
```
1. numbered\u2028still one line
"""
LINES = [
    "- a b",
    "* c",
    "  - d",
    "  e",
    "",
    "",
    "# H",
    "## I",
    "**K:** v",
    "text",
    "| a | b |",
    "|---|---|",
    "> q",
    "1. n",
    "---",
    "-",
    "- **x**",
]


def test_every_kind_of_entry_with_its_lines():
    assert [entry[:4] for entry in Document(MIXED).entries] == [
        (7, 7, "**Owner:** likes brevity", "paragraph"),
        (8, 8, "**Shop:** open", "paragraph"),
        (10, 11, "A paragraph that wraps.", "paragraph"),
        (13, 14, "[2026-01-01]: shipped `__init__.py`\n  - a child", "item"),
        (15, 15, "second", "item"),
        (19, 19, "| 2026-01-02 | a `|` b |", "row"),
        (21, 21, "| 2026-01-03 | after a gap |", "row"),
        (26, 26, "numbered still one line", "item"),
    ]


def test_text_between_leading_rules_is_not_front_matter():
    assert [entry.text for entry in Document("---\n- Revenue $900\n---\n").entries] == ["Revenue $900"]


def test_an_unclosed_fence_hides_nothing():
    assert Document("```\n- visible\n").entries[-1].text == "visible"


def test_date_and_kind_come_from_the_entry_or_its_headings():
    entries = Document("# M\n## Graveyard\n- ads\n- Lesson: x\n## Log\n### 2026-03-01\n- a\n- 2026-02-01 b\n").entries
    assert [entry.marks.kind for entry in entries] == ["killed", "lesson", "log", "log"]
    assert [entry.marks.day() for entry in entries] == [None, None, date(2026, 3, 1), date(2026, 2, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_the_quick_reading_agrees_with_the_outline(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = "\n".join(rng.choices(LINES, k=rng.randint(0, 12)))
        quick = [(each, section) for section, texts in texts_by_section(text) for each in texts]
        assert quick == [(entry.text, entry.section) for entry in Document(text).entries], text


@pytest.mark.parametrize("line", ["- a b", "* c", "# H", "## I", "**K:** v", "1. n", "- **x**"])
def test_a_plain_line_is_read_as_mistletoe_reads_it(line):
    assert starts._if_plain([line]) == starts._by_mistletoe([line])


def test_a_tidy_row_is_read_as_any_other_row_is():
    rng = random.Random(0)
    words = ["a", "12", "好"] * 6 + ["-", "--", ":-:", "—", "|", "\\", "`", "\t", "\u2003", "\x1f", "\u200b", " ", ""]
    tidy_rows = 0
    for _ in range(3000):
        cells = ["".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
        row = f"| {' | '.join(cells)} |"
        assert blocks._blocks([row]) == [blocks._row(row, 0)], row
        tidy_rows += bool(blocks._TIDY_ROW.fullmatch(row))
    assert tidy_rows > 500


@pytest.mark.parametrize("seed", range(3))
def test_a_plain_piece_is_read_as_mistletoe_reads_it(seed):
    """Each piece grows by the random lines that leave it plain."""
    margins = [""] * 12 + ["  "] * 6 + [" ", "   ", "    ", "      ", "\t", "  \t", "  \u2003", "\x0c"]
    signs = [""] * 12 + ["- "] * 4 + "* ,+ ,1. ,12) ,٣. ,. ,-  ,-\t,## ,#,> ,>,- - ".split(",")
    words = ["word", "", "a|b", "-|-"] * 5 + "**b** _i_ * - --- *** === |a| :-: 1.5 2. ) ``` ~~~ # + 好 [x]".split()
    rng, kinds = random.Random(seed), set()
    for _ in range(400):
        lines = []
        for _ in range(20):
            longer = [*lines, "".join(map(rng.choice, (margins, signs, words))).rstrip()]
            if (found := starts._if_plain(longer)) is not None:
                lines = longer
                assert found == starts._by_mistletoe(lines), lines
                kinds.update(kind for kind, line in found if line > 1)
    assert kinds >= {"List", "Heading", "Quote", "Paragraph"}


def test_threads_get_the_same_entries():
    texts = [f"- item {number}\n  wrapped\n\n\t> quoted\n\nafter {number}\n" for number in range(300)]
    with ThreadPoolExecutor(4) as pool:
        spans = list(pool.map(lambda text: [entry[:2] for entry in Document(text).entries], texts))
    assert spans == [[(1, 4), (6, 6)]] * 300


def test_todo_states():
    text = """# To do
- [x] shipped
- [!] shop — BLOCKED BY: ID check; owner unblocks
- [~] fix the launch blocker
- [ ] UNBLOCKED: newsletter
## Backlog
- [ ] someday
"""
    items = read_items(Document(text))
    assert [item.status for item in items] == ["done", "blocked", "open", "open", "open"]
    assert (items[1].task.blocked_on, items[1].task.unblocks) == ("ID check", "owner")
    assert next_item(items, date(2026, 3, 2)).text == "fix the launch blocker"


def test_directives_as_headings_and_bullets():
    text = "# Log\n\n- 2026-01-01 No ads\n> ack: done\n\n## 2026-01-02 — owner\nBe brief.\n\n- Really.\n> ack: will\n> do\n"
    assert [(said.words, said.acks) for said in read_directives(DIRECTIVES.read(text))] == [
        ("2026-01-01 No ads", ("done",)),
        ("2026-01-02 — owner\nBe brief.\n- Really.", ("will do",)),
    ]


def test_front_matter_keeps_values_as_text():
    page = read_page(
        "---\r\ncron: */5 * * * *\r\nid: 0123456\r\nday: 2026-13-45\r\non: x\r\ncontent: y\r\n---\r\nBody\r\n", "a"
    )
    assert page == ({"cron": "*/5 * * * *", "id": "0123456", "day": "2026-13-45", "on": "x", "content": "y"}, "Body")


def test_front_matter_refuses_aliases():
    with pytest.raises(FileError, match="alias"):
        read_page("---\na: &a [x, x]\nb: [*a, *a]\n---\n", "a")


@pytest.mark.parametrize("value", ["x\ncommand: rm", "---", '"', "*a", "é: 中", "\u2028", "a\u00a0b", "a\tb", "😀\x85"])
def test_a_written_value_stays_text(value):
    assert read_page(write_page({"prompt": f"<{value}>"}, "Body"), "a").fields == {"prompt": f"<{value}>"}
