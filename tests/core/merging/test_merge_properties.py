"""What every merge must do, on generated files."""

from collections import Counter

import pytest
from generated_files import LINE_ENDS, WORDS, Author, as_text
from hypothesis import assume, given, note
from hypothesis import strategies as st

from gitmemory.core.formats.blocks import read_blocks
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.merging.content import OnConflict
from gitmemory.core.merging.merge import merge, merge_blocks

BOTH_MERGES = pytest.mark.parametrize("merger", [merge, merge_blocks])


def merged(base, ours, theirs, on_conflict=OnConflict.KEEP_BOTH, merger=merge):
    note("\n====\n".join((base, ours, theirs)))
    return merger(MEMORY, *map(MEMORY.read, (base, ours, theirs)), on_conflict)


def words_in(text):
    return set(WORDS.findall(text))


def other_text(text):
    """Return the lines that are neither blank nor part of an entry."""
    document = MEMORY.read(text)
    in_entries = {line for entry in document.entries for line in range(entry.line, entry.end_line + 1)}
    return [line for number, line in enumerate(document.lines, 1) if line and number not in in_entries]


@BOTH_MERGES
@given(data=st.data(), line_end=LINE_ENDS)
def test_a_merge_keeps_each_change_revives_nothing_and_copies_nothing_unmarked(merger, data, line_end):
    author = Author(data.draw)
    base = author.file()
    (ours, touched_by_us), (theirs, touched_by_them) = author.edited(base), author.edited(base)
    texts = [as_text(parts, line_end) for parts in (base, ours, theirs)]
    result = merged(*texts, merger=merger)
    text = result.document.text

    old, mine, yours = map(words_in, texts)
    assert (mine | yours) - old <= words_in(text)
    assert old & mine & yours <= words_in(text)

    contested = touched_by_us & touched_by_them
    for part in base:
        if part.name not in contested and part.kind != "heading":  # which stays for the other side's new entries
            deleted = words_in(as_text([part])) - (mine & yours)
            assert not deleted & words_in(text)

    document = result.document
    unmarked = [block.text for block in read_blocks(MEMORY, document).blocks if "(conflict: " not in block.text]
    copies = [words for words, count in Counter(WORDS.findall("".join(unmarked))).items() if count > 1]
    assert not copies
    assert text.count("\n") == text.count(line_end)


@given(data=st.data(), line_end=LINE_ENDS, is_new_file=st.booleans())
def test_what_both_sides_did_alike_is_done_once(data, line_end, is_new_file):
    author = Author(data.draw)
    parts = author.file()
    base = "" if is_new_file else as_text(parts, line_end)
    both = as_text(author.edited(parts)[0], line_end)
    result = merged(base, both, both, merger=merge_blocks)
    assert result.document.text == both and not result.conflicts


def test_a_section_that_both_sides_added_has_their_common_entries_once():
    common = "# Memory\n\n## Suppliers\n**Never:**\n- Pay in advance\n"
    texts = ("# Memory\n", common + "- Sign for a year\n", common + "- Order by phone\n")
    result = merge(MEMORY, *map(MEMORY.read, texts))
    assert sorted(result.document.lines) == sorted([*common.splitlines(), "- Sign for a year", "- Order by phone"])


@pytest.mark.slow
@given(data=st.data(), line_end=LINE_ENDS)
def test_outside_entries_a_merge_agrees_with_git_where_that_is_clean(data, line_end):
    author = Author(data.draw)
    base = author.file()
    texts = [as_text(parts, line_end) for parts in (base, author.edited(base)[0], author.edited(base)[0])]
    by_git = merge_lines(*(text.encode() for text in texts))
    assume(by_git.is_clean)
    result = merged(*texts, OnConflict.STOP)
    assert other_text(result.document.text) == other_text(by_git.data.decode())


@pytest.mark.slow
@BOTH_MERGES
@given(data=st.data(), line_end=LINE_ENDS)
def test_edits_of_different_parts_never_conflict_and_every_entry_keeps_its_headings(merger, data, line_end):
    author = Author(data.draw)
    base = author.file()
    ours, touched = author.edited(base, moves=False)
    theirs, _ = author.edited(base, spare=touched, moves=False)
    texts = [as_text(parts, line_end) for parts in (base, ours, theirs)]
    result = merged(*texts, OnConflict.STOP, merger)

    old, mine, yours = ({(entry.section, entry.text) for entry in MEMORY.read(text).entries} for text in texts)
    assert {(entry.section, entry.text) for entry in result.document.entries} == (mine & yours) | ((mine | yours) - old)
    assert not result.has_text_conflicts
