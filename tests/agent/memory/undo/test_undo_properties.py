"""What every undo must do, on generated files in real repositories."""

import pytest
from generated_files import LINE_ENDS, WORDS, Author, as_text
from hypothesis import given, note, settings
from hypothesis import strategies as st
from support import Repo

from gitmemory.core.formats.blocks import BlockKind, read_blocks
from gitmemory.core.formats.memory import MEMORY

# Each example makes a repository, so there are fewer of them than where only strings are tested.
FEWER_EXAMPLES = settings(max_examples=settings().max_examples // 8)


def what_it_says(text):
    """Return every block but our own comments, with its headings."""
    blocks = read_blocks(MEMORY, MEMORY.read(text)).blocks
    return [(block.section, block.text) for block in blocks if block.kind is not BlockKind.DECLARATION]


def without_our_comments(text):
    return "".join(block for _, block in what_it_says(text))


@pytest.mark.slow
@FEWER_EXAMPLES
@given(data=st.data(), line_end=LINE_ENDS)
def test_an_undo_leaves_just_the_unrelated_changes(tmp_path_factory, data, line_end):
    author = Author(data.draw)
    first = author.file()
    second, touched = author.edited(first, moves=False)
    third, _ = author.edited(second, spare=touched, moves=False)
    fourth, _ = author.edited(third, spare=touched, moves=False)
    texts = [as_text(parts, line_end) for parts in (first, second, third, fourth)]
    repo = Repo.create(tmp_path_factory.mktemp("undo"))
    commits = [repo.save(text) for text in texts]

    done = repo.memory.undo(commits[1])
    result = repo.read()
    note("\n====\n".join([*texts, result]))

    before, after, _, now = (set(WORDS.findall(text)) for text in texts)
    expected = (now - (after - before)) | (before - after)
    assert sorted(WORDS.findall(without_our_comments(result))) == sorted(expected)
    assert done.left == []
    assert result.count("\n") == result.count(line_end)

    before, after, _, now = ({(entry.section, entry.text) for entry in MEMORY.read(text).entries} for text in texts)
    entries = {(entry.section, entry.text) for entry in MEMORY.read(result).entries}
    assert entries == (now - (after - before)) | (before - after)


@pytest.mark.slow
@FEWER_EXAMPLES
@given(data=st.data(), line_end=LINE_ENDS)
def test_undoing_several_commits_newest_first_ends_before_all_of_them(tmp_path_factory, data, line_end):
    author = Author(data.draw)
    versions = [author.file()]
    for _ in range(3):
        versions.append(author.edited(versions[-1])[0])
    texts = [as_text(parts, line_end) for parts in versions]
    repo = Repo.create(tmp_path_factory.mktemp("undo"))
    commits = [repo.save(text) for text in texts]

    for commit in reversed(commits[1:]):
        assert repo.memory.undo(commit).left == []
    note("\n====\n".join([*texts, repo.read()]))
    assert what_it_says(repo.read()) == what_it_says(texts[0])
