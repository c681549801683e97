"""The blocks of a file, and which of them are the same in two versions."""

from gitmemory.core.formats.alignment import Alignment, longest_in_order
from gitmemory.core.formats.blocks import Kind, read_blocks
from gitmemory.core.formats.memory import MEMORY

FILE = """---
owner: Dana
---

## Shop

- Never:
  - Buy ads

| Item | Stock |
|---|---|
| Ink | low |

```sh
make upload
```

<!-- a reminder -->
"""


def blocks_of(text):
    return read_blocks(MEMORY, MEMORY.read(text))


def links(old, new):
    alignment = Alignment(blocks_of(old), blocks_of(new))
    return {old.text.strip(): new.text.strip() for old, new in alignment.new_of.items() if old.text != new.text}


def test_each_block_has_its_kind_and_parent():
    assert [(block.kind, block.parent and block.parent.kind) for block in blocks_of(FILE).blocks] == [
        (Kind.FRONT_MATTER, None),
        (Kind.HEADING, None),
        (Kind.LABEL, Kind.HEADING),
        (Kind.ENTRY, Kind.LABEL),
        (Kind.TABLE_HEAD, Kind.HEADING),
        (Kind.ENTRY, Kind.TABLE_HEAD),
        (Kind.CODE, Kind.HEADING),
        (Kind.COMMENT, Kind.HEADING),
    ]


def test_a_heading_with_the_same_children_was_renamed():
    assert links(FILE, FILE.replace("## Shop", "## Store")) == {"## Shop": "## Store"}


def test_a_heading_with_other_children_is_another():
    assert links("## Ink\n\n- It is dear\n", "## Vans\n\n- One is blue\n") == {}


def test_code_in_the_same_place_was_edited_however_much_it_differs():
    assert links(FILE, FILE.replace("make upload", "rsync -a")) == {"```sh\nmake upload\n```": "```sh\nrsync -a\n```"}


def test_the_longest_run_in_order_leaves_out_what_moved():
    assert longest_in_order("bcda", "abcd") == set("bcd")
