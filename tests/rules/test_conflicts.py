"""Entries that contradict or repeat each other."""

import random

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago

from gitmemory import Place
from gitmemory.check.recent import recent_verdicts
from gitmemory.formats.memory import MEMORY
from gitmemory.matching.clashes import clashes

RULES = ("conflicting-entry", "duplicate-entry")

# These clash wherever they stand, even on two days of a log.
LASTING_CONFLICTS = """
The price is $9 / The price is $12
Price: $9 / Price: $12
**Price:** $9 (source: the shop) / price: $12 (estimate)
The Pro plan costs $29/month / Pro plan costs $35/month
The price is $9/mo / The price is $12 per month since the launch
Database is Postgres 15 / Database is MySQL 8
The price is 9 EUR / The price is now 12 EUR
Database is Postgres / Database is MySQL
the database is postgres / the database is mysql
We use Postgres as the database / We use MySQL as the database
The API runs on port 8080 / The API runs on port 9090
The server listens on port 8080 / Server port is 9090
Port: 8080 / Port: 9090
The host is db1.example.com / The host is db2.example.com
The server IP is 10.0.0.1 / The server IP is 10.0.0.2
The API key lives in Vault / The API key is stored in 1Password
The default branch is main / The default branch is master
The owner's timezone is UTC / Owner timezone: CET
The deadline is 2031-04-01 / The deadline is 2031-05-01
Launch date: 2031-04-01 / Launch date: 2031-05-01
The ebook sells for $9 / The ebook sells for $12
The timeout is 30 seconds / The timeout is 60 seconds
Talked to the owner; the Pro plan costs $29 / Rewrote the landing page. The Pro plan costs $35
The export works / The export does not work
The DNS token works / The DNS token doesn't work
The shop supports refunds / The shop does not support refunds
Always deploy on Fridays / Never deploy on Fridays
价格是9元 / 价格是12元
价格：９元 / 价格：１２元
数据库是Postgres / 数据库是 MySQL
Deadline 2031-04-01 / Deadline 2031-05-01
用户住在上海 / 用户住在北京
服务端口为8080 / 服务端口为9090
导出功能可用 / 导出功能不可用
支付接口正常 / 支付接口不能正常工作
Le prix est de 9 € / Le prix est de 12 €
L'export fonctionne / L'export ne fonctionne pas
Der Preis ist 9 € / Der Preis ist 12 €
"""
# These clash as facts, and in a log where the second is not the earlier.
TASKS = """
Stripe webhook is set up / Stripe webhook still pending
Stripe webhook is set up / The Stripe webhook is not set up yet
Stripe webhook is configured / Stripe webhook still pending
The migration is done / The migration is in progress
PR #12 merged / PR #12 is awaiting review
ISS-9 resolved / ISS-9 is still open
Merged PR #54 / PR #54 (the fix for the parser) — open
Deployed the billing service / TODO: deploy the billing service
[x] Renew the domain / [ ] Renew the domain
Stripe webhook 已配置 / Stripe webhook 尚未配置
Stripe webhook 已设置完成 / Stripe webhook 仍在等待中
支付回调已经完成 / 支付回调待处理
Le webhook Stripe est en place / Le webhook Stripe est en attente
"""
# These clash as facts, and are a series in a log.
READINGS = """
Visitors: 40 / Visitors: 55
Revenue is $40 / Revenue is $55
We have 3 customers / We have five customers
Sales: 0, refunds: 1 / Sales: 1, refunds: 0
MRR $120 / MRR $150
The site is up / The site is down
访客：40 / 访客：55
"""
DUPLICATES = """
The API key lives in Vault / The API key lives in Vault
The API key lives in Vault / API key is stored in Vault.
The API key lives in Vault / We keep the API key in **Vault** (source: the owner)
The API key lives in Vault / The API key lives in the Vault server
The shop database gets backed up nightly to S3 / Shop database is backed up to S3 every night
The owner prefers short emails / Owner likes short emails
The price is $1,200 / Price: $1200.00
Database is Postgres / Postgres is the database
Never deploy on Fridays / Do not deploy on Friday
API密钥存放在Vault / API 密钥保存在 Vault 里
La clé API est dans Vault / La clé API est stockée dans Vault
"""
UNRELATED = """
Basic plan costs $9 / Pro plan costs $29
The Pro plan costs $29 / The Pro plan costs $290 a year
Price: $9 (monthly) / Price: $90 (yearly)
The price is $9 / The price is €8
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
Paid $9 for the domain / Paid $12 for the domain
The app uses Redis / The app uses Postgres
Database is Postgres / Database is slow
Lesson: Caching / Lesson: Backups
Note: Alice / Note: Bob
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


def pairs(*tables):
    return [tuple(row.split(" / ")) for table in tables for row in table.strip().split("\n")]


def placed(text):
    return [("MEMORY.md", entry) for entry in MEMORY.read(text).entries]


def kinds(text):
    return [each.kind for each in clashes(placed(text))]


def as_facts(one, other):
    for heading in ("", "# Memory\n## Facts\n", "# Memory\n## State\n"):
        yield heading + bullets(one, other)
    yield "# Memory\n## Facts\n" + bullets(f"2026-03-02 {other}", f"2026-03-01 {one}")
    yield f"# Memory\n## State\n- 2026-03-01 {one}\n## Facts\n- 2026-03-02 {other}\n"


def as_log(one, other, day="2026-03-02"):
    return "# Memory\n## Log\n" + bullets(f"{day} {other}", f"2026-03-01 {one}")


def ours(findings):
    return [(each.rule, each.line, *each.related) for each in findings if each.rule in RULES]


@pytest.mark.parametrize(("one", "other"), pairs(LASTING_CONFLICTS, TASKS, READINGS))
def test_facts_that_contradict(one, other):
    for text in (*as_facts(one, other), *as_facts(other, one)):
        assert kinds(text) == ["conflict"], text


@pytest.mark.parametrize(("one", "other"), pairs(LASTING_CONFLICTS))
def test_a_log_can_contradict_itself_on_what_lasts(one, other):
    assert kinds(as_log(one, other)) == kinds(as_log(one, other, "2026-03-01")) == ["conflict"]


@pytest.mark.parametrize(("done", "pending"), pairs(TASKS))
def test_a_log_may_finish_a_task_but_not_unfinish_it(done, pending):
    assert kinds(as_log(done, pending)) == kinds(as_log(done, pending, "2026-03-01")) == ["conflict"]
    assert kinds(as_log(pending, done)) == []


@pytest.mark.parametrize(("one", "other"), [*pairs(READINGS), ("Ran the backup",) * 2, ("Visitors: 40",) * 2])
def test_readings_and_events_in_a_log_are_a_series(one, other):
    assert kinds(as_log(one, other)) == []
    assert kinds(f"## 2026-03-02\n- {other}\n## 2026-03-01\n- {one}\n") == []
    assert kinds(bullets(f"Day 2: {other}", f"Day 1: {one}")) == []


@pytest.mark.parametrize(("one", "other"), pairs(DUPLICATES))
def test_entries_that_say_the_same(one, other):
    for text in (*as_facts(one, other), as_log(one, other), as_log(other, one, "2026-03-01")):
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
        "## Facts\n- _none yet_\n## State\n- _none yet_\n",
        "## Facts\n- The price is $12\n## Graveyard\n- The price is $9\n",
    ],
)
def test_files_without_a_clash(text):
    assert kinds(text) == []


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("## Facts\n- The price is $9\n\n| Setting | Value |\n|-|-|\n| Price | $12 |\n", '"$9" against "$12"'),
        ("## State\n- 2026-03-01 Visitors: 40\n## Log\n- 2026-03-02 Visitors: 55\n", '"40" against "55"'),
        (
            "## Next steps\n- Migrate the mailing list\n## Log\n- 2026-03-02 Migrated the mailing list to Buttondown\n",
            '"Migrate the mailing list" against "Migrated the mailing list to Buttondown"',
        ),
        (
            "# Shop\n## Sales\n- We have 40 paying customers\n## Plans\n- Grow from our 52 paying customers\n",
            '"40" against "52"',
        ),
    ],
)
def test_a_conflict_across_sections_says_why(text, why):
    assert [(each.kind, each.why) for each in clashes(placed(text))] == [("conflict", why)]


def test_a_setting_that_the_log_repeats_can_still_be_contradicted():
    log = bullets("2026-03-03 The port is 90", "2026-03-02 The port is 80", "2026-03-01 The port is 80")
    assert kinds(f"## Log\n{log}") == ["conflict", "conflict", "duplicate"]


def test_a_password_is_not_quoted_as_a_value():
    text = "## Facts\n" + bullets("db password: Xk29fLq8Zr4w", "db password: Pm71vNc3Ty6b")
    assert [each.why for each in clashes(placed(text))] == ["they differ on one thing"]


def test_asking_about_some_entries_gives_their_share_of_all_pairs():
    rng, rows = random.Random(5), pairs(LASTING_CONFLICTS, TASKS, READINGS, DUPLICATES, UNRELATED)
    compared = 0
    for _ in range(25):
        lines = [f"- 2026-03-0{rng.randint(1, 2)} {text}\n" for row in rng.sample(rows, 20) for text in row]
        lines += ["## Facts\n", "## Log\n", "## Billing\n"]
        rng.shuffle(lines)
        entries = placed("".join(lines))
        every = clashes(entries)
        for one in entries:
            assert clashes(entries, [one[1]]) == [each for each in every if one in (each.first, each.second)]
        compared += len(every)
    assert compared > 100


def test_pairs_grow_no_faster_than_a_file_of_look_alikes():
    for line in ("- The key lives in Vault\n", "- The price is ${}\n"):
        assert 500 < len(clashes(placed("## Facts\n" + "".join(map(line.format, range(500)))))) <= 8 * 500


def facts(*entries):
    return "# Memory\n## Facts\n" + bullets(*(f"{days_ago(1)} {each} (source: the shop)" for each in entries))


def test_a_commit_is_warned_once_and_goes_through(repo):
    repo.save(facts("The price is $9"))
    repo.write("MEMORY.md", facts("The price is $12", "The price is $9"))
    done = repo.commit()
    assert done.returncode == 0
    assert 'MEMORY.md:3:1: warning[conflicting-entry] this contradicts MEMORY.md:4 ("$12" against "$9")' in done.stderr
    assert repo.rules(facts("The logo is blue", "Our price is now $12", "The price is $9")) == []
    assert repo.rules(facts("The price is $12", "The price is $9").replace("Facts", "State")) == []
    (found,) = repo.json("check", "--all")["findings"]
    assert (found["line"], found["related"]) == (4, [{"path": "MEMORY.md", "line": 3}])


def test_a_changed_value_is_told_only_if_it_now_clashes(repo):
    repo.save(facts("Price: $9"))
    assert repo.rules(facts("Price: $12")) == []
    repo.save(facts("Price: $9", "The price is $9"))
    assert repo.rules(facts("Price: $12", "The price is $9")) == ["conflicting-entry"]


def test_one_more_copy_is_told(repo):
    for count in (1, 2):
        repo.save(facts(*["The key lives in Vault"] * count))
        repo.write("MEMORY.md", facts(*["The key lives in Vault"] * (count + 1)))
        assert ours(repo.memory.check()) == [
            ("duplicate-entry", 3 + count, *(Place("MEMORY.md", 3 + at) for at in range(count)))
        ]


def test_pairs_cross_files_and_a_move_introduces_none(repo):
    repo.configure('[files]\nmemory = ["MEMORY.md", "USER.md"]')
    repo.save({"MEMORY.md": facts("The logo is blue"), "USER.md": facts("The price is $9")})
    repo.write("MEMORY.md", facts("The logo is blue", "The price is $12"))
    assert ours(repo.memory.check()) == [("conflicting-entry", 4, Place("USER.md", 3))]
    repo.save()
    moved = {"MEMORY.md": facts("The logo is blue"), "USER.md": facts("The price is $9", "The price is $12")}
    assert "conflicting-entry" not in repo.rules(moved)


def test_add_names_the_entry_and_a_key_replaces_it(repo):
    assert repo.memory.add("Price: $9", source="the shop").findings == []
    assert repo.memory.add("$10", key="Price", source="the shop").findings == []
    done = repo.cli("add", "The price is $12", "--source", "the owner")
    assert done.returncode == 0 and "The price is $12" in repo.read()
    assert f'"{TODAY} Price: $10 (source: the shop)"' in done.stderr and "--key" in done.stderr
    repo.memory.add("The API key lives in Vault", kind="fact")
    assert [each.rule for each in repo.memory.add("The API key is kept in Vault").findings] == ["duplicate-entry"]


def test_the_quoted_entry_has_its_secret_masked(repo):
    repo.save(facts(f"The deploy key is {AWS_KEY}"))
    told = repo.cli("add", "The deploy key is Hunter2", "--kind", "fact").stderr
    assert "conflicting-entry" in told and AWS_KEY[4:].lower() not in told.lower()


def test_a_merge_and_an_undone_loss_tell_no_old_pair_again(repo):
    both = facts("The price is $12", "The price is $9")
    repo.save(both)
    repo.git("checkout", "-q", "-b", "side")
    repo.save(both + f"- {days_ago(2)} The logo is blue\n")
    repo.git("checkout", "-q", "main")
    repo.save({"other.txt": "work"})
    repo.git("merge", "-q", "--no-commit", "side")
    assert repo.rules() == []
    repo.save()
    repo.save(facts())
    assert repo.rules(both) == []


def test_a_remembered_verdict_keeps_its_places(repo):
    repo.save(facts("The price is $12", "The price is $9"))
    fresh, remembered = (recent_verdicts(repo.memory._open(), 1)[0].findings for _ in range(2))
    assert ours(fresh) == ours(remembered) == [("conflicting-entry", 4, Place("MEMORY.md", 3))]


BUILT = "## Built\n| Feature | Day | Notes |\n|---|---|---|\n| Gift Card Checkout | 2026-03-04 | Uses the old form |\n"


@pytest.mark.parametrize(
    ("later", "found"),
    [
        ("## Ideas\n- #1 Wish List, #2 Gift Card Checkout, #3 Dark Theme — still unbuilt", ["conflict"]),
        ("## Ideas\n- Still pending: wish list, gift card checkout page, dark theme", ["conflict"]),
        ("## Next\n- Picked on 2026-03-01: Wish List, Gift Card Checkout", ["conflict"]),
        ("## Next\n- Gift Card Checkout → shipped. Wish List, Dark Theme — still unbuilt", []),
        ("## Next\n- Wish List, Gift Card Refunds, Dark Theme", []),
        ("## Log\n- 2026-03-01 Wish List, Gift Card Checkout — still unbuilt", []),
    ],
)
def test_work_that_is_built_and_still_on_a_list(later, found):
    assert kinds(f"{BUILT}\n{later}\n") == found


@pytest.mark.parametrize(
    ("other", "found"),
    [
        ("## Goals\n- Best week so far: $1,843.75 in takings, and a record for the shop", ["duplicate"]),
        ("- 2026-03-09 Takings for the week were $1,843.75, a shop record", []),
        ("## Goals\n- The new press costs $1,843.75", []),
    ],
)
def test_one_reading_of_many_digits_that_is_told_twice(other, found):
    assert kinds(f"## Log\n- 2026-03-02 Takings for the week were $1,843.75, a shop record\n{other}\n") == found


def test_a_conflict_that_stands_is_shown_wherever_the_belief_is(repo):
    repo.save(facts("The price is $12 (source: the shop)", "The price is $9 (source: the shop)"))
    dear, cheap = repo.json("blame")["entries"]
    assert [(each["rule"], each["related"]) for each in dear["concerns"]] == [
        ("conflicting-entry", [{"path": "MEMORY.md", "line": cheap["line"]}])
    ]
    for command in (["blame"], ["show", dear["id"]], ["verify"], ["brief"]):
        assert "it conflicts with MEMORY.md:" in repo.cli(*command).stdout, command
    assert "it conflicts with MEMORY.md:" in repo.memory.report()
