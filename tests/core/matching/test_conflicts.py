"""Entries that give one label two values, or have the same words."""

import pytest
from support import bullets

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.matching.conflicts import entries_in_context, find_conflicts
from gitmemory.core.matching.similar_entries import SimilarEntries

CONFLICTS = """
Price: $9 / Price: $12
**Price:** $9 (source: the shop) / price: $12 (estimate)
Port: 8080 / Port: 9090
Courier: Swift Vans / Courier: Parcel Post
Status: green / Status: red
Launch date: 2031-04-01 / Launch date: 2031-05-01
Sales: 0, refunds: 1 / Sales: 1, refunds: 0
价格：９元 / 价格：１２元
"""
# No rule is sure of these, so they are only offered as neighbours.
IN_OTHER_WORDS = """
The rent is $400 / The rent is $450
The Pro plan costs $29/month / The Pro plan costs $35/month
The API runs on port 8080 / The API runs on port 9090
The deadline is 2031-04-01 / The deadline is 2031-05-01
The ebook sells for $9 / The ebook sells for $12
The timeout is 30 seconds / The timeout is 60 seconds
Revenue is $40 / Revenue is $55
Le prix est de 9 € / Le prix est de 12 €
Der Preis ist 9 € / Der Preis ist 12 €
The API key lives in Vault / The API key lives in the Vault server
Database is Postgres / We moved the database to MySQL
The API key lives in Vault / The API key is stored in 1Password
The export works / The export does not work
Stripe webhook is set up / Stripe webhook still pending
PR #12 merged / PR #12 is awaiting review
The owner prefers short emails / Owner likes short emails
用户住在上海 / 用户住在北京
L'export fonctionne / L'export ne fonctionne pas
"""
UNRELATED = """
Basic plan costs $9 / Pro plan costs $29
The Pro plan costs $29 / The Pro plan costs $290 a year
Price: $9 (monthly) / Price: $90 (yearly)
Database: Postgres / Database: Postgres 16
Tip: pack the jars in straw before they go out / Tip: ring the printer early in the week if you can
The price was $9 / The price is $12
The price is $9 / If sales double, the price is $12
The price is $9 / ~~The price is $12~~
The price is $9 / Killed: the price is $12, because nobody paid
Basic: launched, 3 seats / Pro: launched, 5 seats
Launched Basic. The price is $9 / Launched Pro. The price is $29
In Europe, the Pro plan costs $29 / In India, the Pro plan costs $9
Plan A costs $9 / Plan B costs $29
Server 1 is up / Server 2 is down
Port 80 is open / Port 443 is open
Fixed bug 12 / Fixed bug 13
Invoice 12 is paid / Invoice 13 is pending
Order 12 needs a refund / Order 13 needs a refund
The app uses Redis / The app uses Postgres
Database is Postgres / Database is slow
Lesson: Caching / Lesson: Backups
The Stripe webhook is set up / The PayPal webhook is still pending
The landing page is live / The landing page needs a new logo
The API key lives in Vault / The signing key lives in Vault
Staging database is Postgres / Production database is MySQL
The Basic plan includes email support / The Pro plan includes email support
Alice reports to Bob / Bob reports to Alice
[Pricing](notes/pricing.md) — what we charge / [Hosting](notes/hosting.md) — what we run
用户在学习日语 / 用户在写小说
The landing page is live / The pricing page is pending
Renewed the Acme contract with the new terms / TODO: renew the Zenith contract
Renewed the Acme support contract today / TODO: renew the Zenith support contract
基础版价格是9元 / 专业版价格是29元
L'offre Basic coûte 9 € / L'offre Pro coûte 29 €
"""
DUPLICATES = """
The API key lives in Vault / The API key lives in Vault
The API key lives in Vault / API key lives in **Vault**. (source: the owner)
The price is $1,200 / Price: $1200.00
API密钥存放在Vault / API密钥存放在 Vault
"""


def pairs(*tables):
    return [tuple(row.split(" / ")) for table in tables for row in table.strip().split("\n")]


def found(text):
    entries = entries_in_context({"MEMORY.md": MEMORY.read(text)})
    return list(find_conflicts(entries, range(len(entries))).values())


def kinds(text):
    return [each.kind for each in found(text)]


def as_facts(one, other):
    for heading in ("", "# Memory\n## Facts\n", "# Memory\n## State\n"):
        yield heading + bullets(one, other)
    yield "# Memory\n## Facts\n" + bullets(f"2026-03-02 {other}", f"2026-03-01 {one}")
    yield f"# Memory\n## State\n- 2026-03-01 {one}\n## Facts\n- 2026-03-02 {other}\n"


def as_log(one, other, day="2026-03-02"):
    return "# Memory\n## Log\n" + bullets(f"{day} {other}", f"2026-03-01 {one}")


@pytest.mark.parametrize(("one", "other"), pairs(CONFLICTS))
def test_facts_that_contradict(one, other):
    for text in (*as_facts(one, other), *as_facts(other, one)):
        assert kinds(text) == ["conflict"], text


@pytest.mark.parametrize(("one", "other"), pairs(IN_OTHER_WORDS))
def test_what_takes_some_thought_is_near_and_no_finding(one, other):
    others = [row[0] for row in pairs(UNRELATED)[:12]]
    assert SimilarEntries([one, *others, other]).nearest(0).count(13) == 1
    assert all(kinds(text) == [] for text in as_facts(one, other))


@pytest.mark.parametrize(
    ("one", "other"), [("Visitors: 40", "Visitors: 55"), ("Ran the backup",) * 2, ("Visitors: 40",) * 2]
)
def test_readings_and_events_in_a_log_are_a_series(one, other):
    assert kinds(as_log(one, other)) == []
    assert kinds(f"## 2026-03-02\n- {other}\n## 2026-03-01\n- {one}\n") == []
    assert kinds(bullets(f"Day 2: {other}", f"Day 1: {one}")) == []


@pytest.mark.parametrize(("one", "other"), pairs(DUPLICATES))
def test_entries_that_say_the_same(one, other):
    for text in (*as_facts(one, other), as_log(other, one, "2026-03-01")):
        assert kinds(text) == ["duplicate"], text


@pytest.mark.parametrize(("one", "other"), pairs(UNRELATED))
def test_look_alikes_are_left_alone(one, other):
    for text in (*as_facts(one, other), as_log(one, other), as_log(other, one, "2026-03-01")):
        assert kinds(text) == [], text


@pytest.mark.parametrize(
    "text",
    [
        "# Hosts\n## Staging\n- Port: 80\n- The database is Postgres\n## Live\n- Port: 443\n- The database is MySQL\n",
        "# Clients\n## Acme\n- Pays by card\n- Contact: Ann\n## Zenith\n- Pays by card\n- Contact: Raj\n",
        "## Log\n" + bullets(*(f"2026-03-0{day} The bitcoin price is ${day}0,000" for day in (3, 2, 1))),
        "## Log\n- 2026-03-02 The price is $12, up from $9\n- 2026-03-01 The price is $9\n",
        "## State\n- 2026-03-02 Visitors: 55\n## Log\n- 2026-03-01 Visitors: 40\n",
        "## Status\n| Date | Metric | Value |\n|-|-|-|\n| 2026-03-02 | Visits | 55 |\n| 2026-03-01 | Visits | 40 |\n",
        "## Board\n| Job | State |\n|-|-|\n| Backup | ✅ done |\n| Export | ⏳ pending |\n| Import | ✅ done |\n",
        "## Articles\n| Date | Title | Topic |\n|-|-|-|\n| 2026-03-02 | Why soup cools | kitchen physics |\n"
        "| 2026-03-02 | Why bread rises | kitchen physics |\n",
        "## Log\n- Day 10: the webhook is set up\n- Day 9: the webhook is pending\n",
        "".join(f"## Review\n- Ticket: T-{at}\n- Risk: low\n" for at in range(5)),
        "## Fixes\n### 1. Basket\n- **Line Changed**: 48\n### 2. Postage\n- **Line Changed**: 173\n",
        "## Facts\n**Staging**\n- Port: 80\n\n**Live**\n- Port: 443\n",
        "## Facts\n- Customer: Ann\n- Customer: Raj\n- Customer: Lee\n",
        "## People\n- Partner: Ilse Maren Voss\n## Boat\n- A ketch, owned with partner Ilse Maren Voss and moored at the quay\n",
        "## Facts\n- _none yet_\n## State\n- _none yet_\n",
        "## Facts\n- The price is $12\n## Graveyard\n- The price is $9\n",
    ],
)
def test_files_without_a_clash(text):
    assert kinds(text) == []


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("## Facts\n- Price: $9\n\n| Setting | Value |\n|-|-|\n| Price | $12 |\n", '"$9" against "$12"'),
        ("## Current state\n- Visitors: 40\n## Key facts\n- Visitors: 55\n", '"40" against "55"'),
    ],
)
def test_a_conflict_across_sections_says_why(text, why):
    assert [(each.kind, each.why) for each in found(text)] == [("conflict", why)]


def test_a_password_is_not_quoted_as_a_value():
    text = "## Facts\n" + bullets("db password: Xk29fLq8Zr4w", "db password: Pm71vNc3Ty6b")
    assert [each.why for each in found(text)] == ["their values differ"]


def test_pairs_grow_no_faster_than_a_file_of_look_alikes():
    for line in ("- The key lives in Vault\n", "- Price: ${}\n"):
        assert 500 < len(found("## Facts\n" + "".join(map(line.format, range(500))))) <= 8 * 500


@pytest.mark.parametrize("label", ["**High Priority:**", "P1:", "Nice to have:", "Short-term:"])
def test_a_label_that_classes_items_is_not_a_key(label):
    assert kinds(f"## Queue\n1. {label} Paint the van\n2. {label} Order more jars\n") == []


def test_the_count_of_a_class_can_conflict():
    assert kinds("## Queue\n" + bullets("High priority: 3", "High priority: 5")) == ["conflict"]
