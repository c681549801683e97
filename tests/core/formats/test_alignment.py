"""Which blocks are the same in two versions of a file."""

from sample_files import EVERY_BLOCK, blocks_of

from gitmemory.core.formats.alignment import Alignment, longest_in_order


def links(old, new):
    alignment = Alignment(blocks_of(old), blocks_of(new))
    return {old.text.strip(): new.text.strip() for old, new in alignment.old_to_new.items() if old.text != new.text}


def test_a_heading_with_the_same_children_was_renamed():
    assert links(EVERY_BLOCK, EVERY_BLOCK.replace("## Shop", "## Store")) == {"## Shop": "## Store"}


def test_a_heading_with_other_children_is_another():
    assert links("## Ink\n\n- It is dear\n", "## Vans\n\n- One is blue\n") == {}


def test_code_in_the_same_place_was_edited_however_much_it_differs():
    assert links(EVERY_BLOCK, EVERY_BLOCK.replace("make upload", "rsync -a")) == {
        "```sh\nmake upload\n```": "```sh\nrsync -a\n```"
    }


def test_the_longest_run_in_order_leaves_out_what_moved():
    assert longest_in_order("bcda", "abcd") == set("bcd")
