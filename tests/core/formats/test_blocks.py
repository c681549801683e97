"""A file's blocks cover every byte, and each has a kind and a parent."""

from generated_files import LINE_ENDS, Author, as_text
from hypothesis import given
from hypothesis import strategies as st
from sample_files import EVERY_BLOCK, blocks_of

from gitmemory.core.formats.blocks import BlockKind, read_blocks
from gitmemory.core.formats.memory import MEMORY


def assert_covered(text):
    file = read_blocks(MEMORY, MEMORY.read(text))
    assert "".join(["".join(block.gap + block.lines) for block in file.blocks] + file.ending) == text


def test_each_block_has_its_kind_and_parent():
    assert [(block.kind, block.parent and block.parent.kind) for block in blocks_of(EVERY_BLOCK).blocks] == [
        (BlockKind.FRONT_MATTER, None),
        (BlockKind.HEADING, None),
        (BlockKind.LABEL, BlockKind.HEADING),
        (BlockKind.ENTRY, BlockKind.LABEL),
        (BlockKind.TABLE_HEAD, BlockKind.HEADING),
        (BlockKind.ENTRY, BlockKind.TABLE_HEAD),
        (BlockKind.CODE, BlockKind.HEADING),
        (BlockKind.COMMENT, BlockKind.HEADING),
    ]


@given(st.data(), LINE_ENDS)
def test_the_blocks_cover_every_byte(data, line_end):
    text = as_text(Author(data.draw).file(), line_end)
    assert_covered(text)


@given(
    st.lists(
        st.sampled_from(
            ["- a", "  - b:", "", "---", "## T", "```", "<!--", "-->", "| a |", "|--|", "§", "a\tb", "x", "\r"]
        )
    )
)
def test_the_blocks_cover_every_byte_of_a_broken_file(lines):
    assert_covered("\n".join(lines))
