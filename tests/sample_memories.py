"""Small memory files that several tests start from."""

from support import bullets, days_ago

BROKEN, PRINTER, FRAMING = "The Etsy token is broken", "The printer wants files with bleed", "Buyers ask about framing"
BANK = "## Bank\n\n```\nname: Harbour Prints\nbranch: Porto\ncurrency: EUR\naccount: 1111\n```\n"
SUPPLIERS = "## Approved\n\n- Oak Paper\n- Delta Inks\n\n## Blocked\n\n- Quick Freight\n- Rex Boxes\n"
MOVED = "## Approved\n\n- Oak Paper\n- Delta Inks\n- Quick Freight\n\n## Blocked\n\n- Rex Boxes\n"


def facts(*texts):
    return "# Memory\n## Facts\n" + bullets(*(f"{days_ago(9)} {text}" for text in texts))


def entries(repo):
    return [belief.text for belief in repo.memory.blame()]
