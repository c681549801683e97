"""`restore` puts each shape of entry back in its place."""

import pytest
from support import mostly_slow


@pytest.mark.parametrize(
    ("path", "before", "lost"),
    mostly_slow(
        [
            (
                "MEMORY.md",
                "# M\n\n## 2026-03-03\n- Newer\n\n{}## 2026-03-01\n- Older\n",
                "## 2026-03-02\n- Zebra crossing\n\n",
            ),
            ("MEMORY.md", "| Day | Note |\n|---|---|\n| 2026-03-03 | Newer |\n{}", "| 2026-03-02 | Zebra crossing |\n"),
            ("TODO.md", "1. [ ] First\n{}", "2. [ ] Zebra crossing\n"),
            (
                "HUMAN_DIRECTIVE.md",
                "# D\n\n{}## 2026-03-03 — owner\nNewer\n",
                "## 2026-03-02 — owner\nZebra crossing\n\n",
            ),
            (
                "LEDGER.md",
                "| Date | Amount | Source |\n|---|---|---|\n{}| 2026-03-03 | $1 | till |\n",
                "| 2026-03-02 | $2 | Zebra |\n",
            ),
        ]
    ),
)
def test_restore_puts_each_shape_back_where_it_was(plain, path, before, lost):
    plain.save({path: before.format(lost)})
    plain.save({path: before.format("")})
    plain.memory.restore(plain.memory.search("zebra")[0].id)
    assert plain.read(path) == before.format(lost)


@pytest.mark.slow
@pytest.mark.parametrize("is_table_gone", [False, True])
def test_a_restored_row_is_in_its_table(plain, is_table_gone):
    head, rows = "| Date | Title |\n|---|---|\n", ["| 2026-01-01 | Lanterns |\n", "| 2026-01-02 | Walrus |\n"]
    plain.save(f"## Articles\nOlder ones are archived.\n\n{head}{''.join(rows)}\nAsk before posting.\n")
    name = plain.belief("Lanterns").id
    plain.save(plain.read().replace(head + "".join(rows) if is_table_gone else rows[0], ""))
    plain.memory.restore(name)
    assert head + "".join(rows[: 1 if is_table_gone else 2]) in plain.read()
