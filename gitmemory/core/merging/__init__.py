"""The three-way merge of a memory file. `undo` and `restore` are built on it too.

A merge takes two versions of a file, *ours* and *theirs*, and their common ancestor, the *base*. Start with `merge.py`,
which runs these steps:

1. `nodes.py` matches up the blocks of the three versions.
2. `content.py` decides what each block says.
3. `placement.py` decides where each block goes.
4. `spacing.py` joins the blocks into text.
"""
