"""Passages are cut without the parser, and are roughly its entries."""

import pytest

from gitmemory.core.formats.notes import NOTES
from gitmemory.core.markdown.passages import cut_into_chunks, find_new_passages, letters_of

NOTE = """---
title: Monday
---
# Shop
The courier came
twice today.

Reasons:
- Paper is cheap
1. Ink is dear
   in winter

## Stock
| Crates | 4 |
```
- not an entry
```
<!-- - nor this -->
2026-03-02 Counted the crates
2026-03-03 Counted them again
"""


def passages_of(text, old_text=""):
    known_chunks = set()
    list(find_new_passages(cut_into_chunks(old_text), known_chunks))
    return list(find_new_passages(cut_into_chunks(text), known_chunks))


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_plain_blocks_are_cut_as_the_parser_cuts_them(line_break):
    text = NOTE.replace("\n", line_break)
    assert [(letters_of(passage.text), passage.heading) for passage in passages_of(text)] == [
        (letters_of(entry.text), str(entry.section[-1])) for entry in NOTES.read(text).entries
    ]


def test_a_new_passage_has_the_heading_or_label_of_its_known_neighbours():
    text = NOTE.replace("1. Ink", "- Glue is free\n1. Ink") + "- Sold out\n"
    assert passages_of(text, NOTE)[0] == ("Glue is free", "Reasons:")
    assert passages_of(text, NOTE)[-1] == ("Sold out", "Stock")


def test_a_line_with_a_colon_is_a_passage_if_no_list_follows():
    assert passages_of("# Shop\n\nTo decide:\n\nNothing") == [("To decide:", "Shop"), ("Nothing", "Shop")]


def test_a_label_becomes_a_passage_when_its_list_is_removed():
    assert passages_of("To decide:\n\nNothing", old_text="To decide:\n\n- Paper") == [
        ("To decide:", ""),
        ("Nothing", ""),
    ]


def test_a_nested_list_is_one_passage():
    assert passages_of("- Done:\n  - Paper\n  - Ink\n") == [("Done:\n  - Paper\n  - Ink", "")]
