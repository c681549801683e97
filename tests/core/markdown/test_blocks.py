"""The fast path for a table's rows agrees with the general reading."""

import random

from gitmemory.core.markdown import blocks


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
