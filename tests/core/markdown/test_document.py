"""Entries, with exact spans, from files as they are really written."""

import random

import pytest

from gitmemory.core.markdown.document import Document, texts_by_section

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


@pytest.mark.parametrize("seed", range(5))
def test_the_quick_reading_agrees_with_the_outline(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = "\n".join(rng.choices(LINES, k=rng.randint(0, 12)))
        quick = [(each, section) for section, texts in texts_by_section(text) for each in texts]
        assert quick == [(entry.text, entry.section) for entry in Document(text).entries], text


def test_an_unchanged_chapter_follows_the_headings_above_it():
    chapter = "## Sales\n- Revenue is up\n"
    assert texts_by_section(f"# Shop\n{chapter}") == [(("Shop", "Sales"), ["Revenue is up"])]
    assert texts_by_section(f"# Blog\n{chapter}") == [(("Blog", "Sales"), ["Revenue is up"])]


def test_hidden_parts_are_found_without_the_outline():
    document = Document("```\ncode\n```\n- a `<!--` b <!-- note -->\n  ~~~\n")
    assert [(part.kind, part.line, part.text) for part in document.hidden] == [
        ("fence", 1, "```\ncode\n```"),
        ("comment", 4, "<!-- note -->"),
        ("fence", 5, "  ~~~"),
    ]
    assert "outline" not in vars(document)
    assert document.hidden == document.outline.hidden
