"""Files of each role as people keep and save them, for the tests of several modules."""

from support import LEDGER_HEAD, TODAY, bullets

from gitmemory.core.formats.blocks import read_blocks
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.limits import decode

EVERY_BLOCK = """---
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


# Sections whose dates go up or down, and an entry to add to them.
UP = bullets("2026-03-01 Ink is dear", "2026-03-02 Mugs chip")
DOWN = bullets("2026-03-02 Bo is away", "2026-03-01 Tea is cheap")
DAYS = "# Log\n\n## 2026-03-01\n- Ink is dear\n\n## 2026-03-02\n- Mugs chip\n"
NEW = f"- {TODAY} New\n"

SALE = "2026-05-04 +40.00 USD Poster sale (source: order p_1)"
BY_DAY = "## Daily totals\n| Date | Net |\n|---|---|\n| 2026-05-04 | +$40 |\n"

# The text, the sum of what is counted, the lines that could change it, and the other lines that hold money.
LEDGERS = {
    "a price": (bullets(SALE, "2026-05-05 A rival charges $19 for prints"), 40, [2], []),
    "a goal": (bullets(SALE, "2026-05-05 Target for June is $900"), 40, [2], []),
    "a verb for a sign": (bullets(SALE, "2026-05-05 Bought ink for $15 (source: receipt 9)"), 40, [2], []),
    "no sign": (bullets(SALE, "2026-05-05 Ink, $15 (source: receipt 9)"), 40, [2], []),
    "no date": (f"- {SALE}\n- Ink -$15\n", 40, [2], []),
    "a mention": (f"- {SALE}\n\nThe frame shop wants $15 a frame.\n", 40, [], [3]),
    "a total": (f"- {SALE}\n\nBalance: $40\n", 40, [], [3]),
    "a fee named like a total": (bullets(SALE, "2026-05-05 Net banking charge -2.00 USD"), 38, [], []),
    "a summary by day": (f"# Book\n{BY_DAY}## Sales\n- {SALE}\n", 40, [], [5]),
    "a budget in a file with no title": (f"## Budget\n- 2026-05-05 -$9 ink\n## Sales\n- {SALE}\n", 40, [2], []),
    "a pending row": (
        "| Date | Amount | Status |\n|---|---|---|\n| 2026-05-04 | +$40 | paid |\n| 2026-05-05 | +$9 | pending |\n",
        40,
        [4],
        [],
    ),
    "a bare cost": (
        f"{LEDGER_HEAD}| 2026-05-04 | +$40 | Sale | order p_1 |\n| 2026-05-05 | $6 | Hosting | invoice 3 |\n",
        40,
        [6],
        [],
    ),
}

# In each, the next action is to frame the prints.
LISTS = {
    "a bold caption": "**Completed**\n- Order ink\n\n**Next up**\n- Frame the prints\n",
    "a plain caption": "Later:\n- Order ink\n\nThis week:\n- Frame the prints\n",
    "a done heading": "## Finished\n- Order ink\n## Not done\n- Frame the prints\n",
    "a finished group": "- Stock\n  - [x] Order ink\n  - [x] Order paper\n- Frame the prints\n",
    "a legend": "## Key\n- ⭐ urgent\n## Tasks\n- [ ] Frame the prints\n",
    "a bare legend": "- ⭐ = urgent\n- [ ] Frame the prints\n",
    "a routine": "Before each run:\n1. Pull\n\nTasks:\n1. [ ] Frame the prints\n",
    "status words": "| Item | State |\n|---|---|\n| Order ink | Shipped |\n| Frame the prints | Almost done |\n",
    "a column of ticks": "| Done | Task |\n|---|---|\n| ☑ | Order ink |\n|  | Frame the prints |\n",
    "marks at the end": "- Order ink — done\n- Order paper ✔ (2026-05-04)\n- ~~Order glue~~\n- Frame the prints\n",
    "a word of the task": "- [ ] Frame the prints that were blocked by customs\n- [ ] Order ink\n",
}

NEWER = "## 2026-05-09 — owner\nClose on Mondays.\n"
OLDER = "## 2026-05-01 — owner\nOpen daily.\n"

# In each, the directive that wins is to close on Mondays.
LOGS = {
    "oldest first": f"# Directives\n{OLDER}{NEWER}",
    "newest first": f"# Directives\n{NEWER}{OLDER}",
    "a list, newest first": "# Directives\n" + bullets("2026-05-09 Close on Mondays.", "2026-05-01 Open daily."),
    "times of one day": NEWER.replace("09 —", "01 17:30 —") + OLDER.replace("01 —", "01 09:00 —"),
    "a newer one, archived": f"# Directives\n{NEWER}# Superseded\n{OLDER.replace('05-01', '05-20')}",
    "a preamble": f"# Directives\n\nThe agent reads these at the start of a run.\n\n{OLDER}{NEWER}",
}

AS_SAVED = {
    "clean": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spreadsheet": lambda text: text.replace(" | ", "\t|\t").replace(" |\n", "   |\n"),
    "phone": lambda text: text.replace("\n- ", "\n* ").replace("\n", " \n").rstrip(),
}


def as_saved(role, text):
    """Return the document that a role reads from each way of saving this text."""
    return [role.read(decode(saved(text).encode(), "FILE.md")) for saved in AS_SAVED.values()]
