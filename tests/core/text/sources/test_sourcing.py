"""Which figures need a source, and what counts as one."""

import pytest

from gitmemory.core.markdown.marks import marks_of


def unsourced(text):
    return [figure.text for figure in marks_of(text).unsourced_figures]


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("Revenue $900.", "$900"),
        ("Spend is ~$3.42 a day", "$3.42"),
        ("Reach grew to 1.5M", "1.5M"),
        ("We have 10k+ readers", "10k+"),
        ("Tests: 18/18", "18/18"),
        ("Followers 271→282", "271→282"),
        ("粉絲 17萬", "17"),
        ("Chiffre d'affaires 1.234,50 €", "1.234,50 €"),
        ("Wir haben 35 Kunden", "35"),
        ("订单数 45", "45"),
        ("Users: 400 at https://shop.example.com", "400"),
        ("Posted 5 per niche", "5"),
        ("12 reports sent via Telegram", "12"),
        ("Read 25+ sources", "25+"),
        ("Sales: 6 (source: memory)", "6"),
        ("Sales: 6 (source: )", "6"),
        ("Replies: 2 of 3 (below the 90% target)", "2"),
        ("The feed had 29 errors. Later a friend confirmed the bug.", "29"),
    ],
)
def test_measured_quantities_need_a_source(text, figure):
    assert unsourced(text)[0] == figure


@pytest.mark.parametrize(
    "text",
    [
        "ISS-009 and #54 are closed in Phase 2",
        "v1.2 listens on :3001 at 20:00 UTC+2",
        "The API answers 403 since commit 9fceb02",
        "The SSH port is 2222",
        "Upgraded to Python 3.11",
        "Sales: 6 (source: shop API)",
        "Sales: 6 (checked /v2/sales at 09:00)",
        "Churn is 4% (estimate)",
        "Spend $50 on ads (plan)",
        "Churn is 4%, according to the dashboard",
        "Churn is 4%. Verified via the billing API.",
        "Churn is 4%, see notes/churn.md",
        "Umsatz 900 € (Quelle: Kontoauszug)",
        "销量 30 单（来源：后台）",
        "Post at most 3 times a day",
    ],
)
def test_names_and_sourced_figures_pass(text):
    assert unsourced(text) == []


@pytest.mark.parametrize(
    ("text", "is_sourced"),
    [
        ("Read the rules before posting", False),
        ("2026-03-02 Lesson: read the rules on each forum", False),
        ("Never trust what a buyer says", False),
        ("Invoices must be checked by Dana", False),
        ("Look in the logs first", False),
        ("Always pay via Stripe", False),
        ("Never post on Sundays, per Dana", True),
        ("Avoid Acme according to Dana", True),
        ("Use port forwarding (verified via curl)", True),
        ("Read on the forum that links are banned", True),
        ("Read the dashboard: 41 sales", True),
        ("The site is up, checked with curl", True),
    ],
)
def test_advice_names_no_source(text, is_sourced):
    assert marks_of(text).is_sourced == is_sourced
