"""The fast path agrees with mistletoe, and mistletoe is safe on threads."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import mostly_slow

from gitmemory.core.markdown import starts
from gitmemory.core.markdown.document import Document


@pytest.mark.parametrize("line", ["- a b", "* c", "# H", "## I", "**K:** v", "1. n", "- **x**"])
def test_a_plain_line_is_read_as_mistletoe_reads_it(line):
    assert starts._try_fast_path([line]) == starts._parse_with_mistletoe([line])


@pytest.mark.parametrize(
    "text", ["Done:\n  - a\n  - b", "**Said:**\n> so\nand so", "Title\n---", "- a\n\tb", "-  a | b\nc | d", "a\n2. b"]
)
def test_what_notes_often_have_does_not_need_mistletoe(text):
    lines = text.split("\n")
    assert starts._try_fast_path(lines) == starts._parse_with_mistletoe(lines)


@pytest.mark.parametrize("seed", mostly_slow(range(3)))
def test_a_plain_piece_is_read_as_mistletoe_reads_it(seed):
    """Each piece grows by the random lines that leave it plain."""
    margins = [""] * 12 + ["  "] * 6 + [" ", "   ", "    ", "      ", "\t", "  \t", "  \u2003", "\x0c"]
    signs = (
        [""] * 12 + ["- "] * 4 + "* ,+ ,1. ,1) ,01. ,-     ,>\t,>     ,12) ,٣. ,. ,-  ,-\t,## ,#,> ,>,- - ".split(",")
    )
    words = ["word", "", "a|b", "-|-"] * 5 + "**b** _i_ * - --- *** === |a| :-: 1.5 2. ) ``` ~~~ # + 好 [x]".split()
    rng, kinds = random.Random(seed), set()
    for _ in range(400):
        lines = []
        for _ in range(20):
            longer = [*lines, "".join(map(rng.choice, (margins, signs, words))).rstrip()]
            if (found := starts._try_fast_path(longer)) is not None:
                lines = longer
                assert found == starts._parse_with_mistletoe(lines), lines
                kinds.update(kind for kind, line in found if line > 1)
    assert kinds >= {"List", "Heading", "Quote", "Paragraph"}


def test_threads_get_the_same_entries():
    texts = [f"- item {number}\n  wrapped\n\n\t> quoted\n\nafter {number}\n" for number in range(300)]
    with ThreadPoolExecutor(4) as pool:
        spans = list(pool.map(lambda text: [entry[:2] for entry in Document(text).entries], texts))
    assert spans == [[(1, 4), (6, 6)]] * 300
