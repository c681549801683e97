"""Putting an entry back, on generated files."""

from generated_files import LINE_ENDS, Author, as_text
from hypothesis import assume, given, note
from hypothesis import strategies as st

from gitmemory.core.formats.blocks import read_blocks
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.merging.salvage import remove_entries, restore_entries


@given(data=st.data(), line_end=LINE_ENDS)
def test_an_entry_that_is_put_back_has_its_headings_and_changes_no_other_block(data, line_end):
    author = Author(data.draw)
    parts = author.file()
    source = MEMORY.read(as_text(parts, line_end))
    assume(source.entries)
    entry = data.draw(st.sampled_from(source.entries))
    later = [part for part in parts if part.kind != "heading" or data.draw(st.booleans())]
    later = MEMORY.read(as_text(author.edited(later, moves=False)[0], line_end))
    now = remove_entries(later, [other for other in later.entries if other.text == entry.text])

    restored = restore_entries(MEMORY, now, source, [entry])
    note("\n====\n".join((source.text, now.text, restored.text)))
    (back,) = [other for other in restored.entries if other.text == entry.text]
    if entry.columns:
        assert back.columns == entry.columns
    else:
        assert back.section[-1:] == entry.section[-1:]
    remaining = iter((block.text, block.section) for block in read_blocks(MEMORY, restored).blocks)
    assert all((block.text, block.section) in remaining for block in read_blocks(MEMORY, now).blocks)
