"""The fast paths for a table's rows and for list items agree with the general reading."""

import random
import re

from gitmemory.core.markdown import blocks
from gitmemory.core.markdown.document import Document


def test_a_tidy_row_is_read_as_any_other_row_is():
    rng = random.Random(0)
    words = ["a", "12", "好"] * 6 + ["-", "--", ":-:", "—", "|", "\\", "`", "\t", "\u2003", "\x1f", "\u200b", " ", ""]
    tidy_rows = 0
    for _ in range(3000):
        cells = ["".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
        row = f"| {' | '.join(cells)} |"
        assert blocks._parse_blocks([row]) == [blocks._parse_row(row, 0)], row
        tidy_rows += bool(blocks._NORMALISED_ROW.fullmatch(row))
    assert tidy_rows > 500


def test_a_plain_item_is_read_as_any_other_item_is(monkeypatch):
    rng = random.Random(0)
    words = ["a", "12", "好", "-", "*", "#", ">", "|", "`", "1.", "[ ]", "\t", "\u2003", "\x1f", "\r", " "]
    pieces = []
    for _ in range(3000):
        later_lines = rng.choices(["", "", "", " ", "more", "---", "|---|"], k=rng.randint(0, 2))
        pieces.append(["- " + "".join(rng.choices(words, k=rng.randint(0, 5))), *later_lines])
    assert sum(bool(blocks._PLAIN_ITEM.match(lines[0])) and not any(lines[1:]) for lines in pieces) > 500

    by_fast_path = [blocks._parse_blocks(lines) for lines in pieces]
    monkeypatch.setattr(blocks, "_PLAIN_ITEM", re.compile("(?!)"))
    assert by_fast_path == [blocks._parse_blocks(lines) for lines in pieces]


def test_cutting_a_file_before_its_paragraphs_changes_no_entry(monkeypatch):
    rng = random.Random(0)
    lines = ["", "", "", "text", "Label:", "**Bold**", "- a", "- Done:", "  - b", "  more", "> q", "---", "===", "-"]
    lines += ["1. x", "| a | b |", "a | b", "--- | ---", "# H", "2026-01-01 x", "___"]
    texts = ["\n".join(rng.choices(lines, k=rng.randint(3, 8))) for _ in range(2000)]
    assert sum(bool(re.search(blocks._PARAGRAPH_START, text)) for text in texts) > 100

    when_cut = [Document(text, has_labels=True).outline for text in texts]
    other_boundaries = blocks._PIECE_BOUNDARY.pattern.replace(blocks._PARAGRAPH_START, "(?!)")
    monkeypatch.setattr(blocks, "_PIECE_BOUNDARY", re.compile(other_boundaries))
    assert when_cut == [Document(text, has_labels=True).outline for text in texts]
