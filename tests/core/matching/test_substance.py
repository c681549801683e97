"""Whether an entry still says what it said."""

import pytest
from support import bullets

FACTS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")


@pytest.mark.parametrize(
    ("old", "new", "event"),
    [
        (
            "2026-01-02 Customers prefer short weekly emails",
            "2026-01-02 Short weekly emails are what customers prefer",
            "reworded",
        ),
        ("2026-01-02 The DNS token works", "2026-02-02 The DNS token works", "reworded"),
        ("2026-01-02 We send through stablemail.dev", "2026-01-02 We send through stableemail.dev", "revised"),
        ("2026-01-02 Invoices go to joanna@example.com", "2026-01-02 Invoices go to johanna@example.com", "revised"),
        ("2026-01-02 Sales: 1,200 units", "2026-01-02 Sales: 1200 units", "reworded"),
        ("2026-01-02 About 4% of visitors buy (unverified)", "2026-01-02 4% of visitors buy", "reworded"),
        (
            "2026-01-02 After a long talk with the printer we settled on matte paper for covers, since glossy shows prints",
            "2026-01-02 Matte paper for covers",
            "reworded",
        ),
        ("2026-01-02 用户更喜欢简短的每周邮件", "2026-01-02 用户通常更喜欢简短的每周邮件", "reworded"),
        (
            "2026-01-02 The DNS token works",
            "2026-02-02 The DNS token works (checked with a test record)",
            "reconfirmed",
        ),
        ("2026-01-02 Sales: 5 (source: API)", "2026-02-02 Sales: 6 (source: API)", "revised"),
        ("2026-01-02 The backup job covers uploads", "2026-01-02 The backup job does not cover uploads", "revised"),
        ("2026-01-02 The export feature works", "2026-01-02 The export feature is broken", "revised"),
        ("2026-01-02 P0: renew the domain", "2026-01-02 P1: renew the domain", "revised"),
        ("2026-01-02 The site is hosted at Hetzner", "2026-01-02 The site is hosted at Vultr", "revised"),
        ("2026-01-02 Mood: cheerful", "2026-01-02 Mood: wary", "revised"),
        ("2026-01-02 The domain is due 2027-01-01", "2026-01-02 The domain is due 2028-01-01", "revised"),
        (
            "2026-01-02 Emails go out weekly",
            "2026-01-02 Emails go out weekly; bounces get removed by a nightly job",
            "revised",
        ),
        ("2026-01-02 备份任务包含上传目录", "2026-01-02 备份任务不包含上传目录", "revised"),
        ("2026-01-02 0 sales, 1 refund", "2026-01-02 1 sale, 1 refund", "revised"),
        ("2026-01-02 Sales: 1", "2026-01-02 Sales: 2", "revised"),
        ("[ ] Renew the domain", "[x] Renew the domain", "revised"),
    ],
)
def test_first_seen_survives_and_since_moves_only_with_substance(history, old, new, event):
    first, second = history.save(bullets(old) + FACTS), history.save(bullets(new) + FACTS)
    belief = history.blame()[0]
    assert history.events(belief) == ["added", event]
    assert (belief.first_seen.commit, belief.since.commit) == (first, second if event == "revised" else first)
