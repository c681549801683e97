"""Dates, quantities, sources, amounts and secrets in prose."""

from datetime import date
from decimal import Decimal

import pytest
from support import AWS_KEY

from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.text import dates
from gitmemory.core.text.durations import seconds_in
from gitmemory.core.text.numbers.amounts import UnreadableAmount, read_amount
from gitmemory.core.text.secrets.masking import printable, redact
from gitmemory.core.text.secrets.scan import secrets_in
from gitmemory.core.text.words import word_changes


def unsourced(text):
    return [figure.text for figure in marks_of(text).unsourced_figures]


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-02-19",
        "2026-02-19T11:29Z",
        "2026-02-19 14:58 IST",
        "Feb 19, 2026",
        "19 February 2026",
        "19 février 2026",
        "19/02/2026",
        "02/19/2026",
        "19.02.2026",
        "20260219",
        "2026/2/19",
        "2026年2月19日",
    ],
)
@pytest.mark.parametrize("layout", ["{} shipped", "shipped ({})", "[{}] shipped", "shipped on {}, at last"])
def test_date_spellings(spelled, layout):
    assert dates.stamp(layout.format(spelled)).value == date(2026, 2, 19)


@pytest.mark.parametrize(
    ("text", "problem"),
    [("03/04/2026 x", "ambiguous"), ("2026-02-30 x", "impossible"), ("Feb 20 x", "no year"), ("06-13 x", "no year")],
)
def test_dates_that_name_no_day(text, problem):
    assert dates.stamp(text).problem == problem


@pytest.mark.parametrize("text", ["renew by 2026-05-01", "see notes/2026-05-01.md", "we may 5 times", "v1.2.3"])
def test_deadlines_and_names_date_nothing(text):
    assert dates.stamp(text) is None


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
    ("cell", "value", "currency"),
    [
        ("+7.00 USD", "7.00", "USD"),
        ("−$135.79", "-135.79", "USD"),
        ("-$0.000030", "-0.000030", "USD"),
        ("1.234,50 €", "1234.50", "EUR"),
        ("1\u202f234,50\u00a0€", "1234.50", "EUR"),
        ("(12.00)", "-12.00", ""),
        ("₹1,23,456", "123456", "INR"),
        ("**£5**", "5", "GBP"),
        ("21,000 sats", "21000", "sats"),
        ("30元", "30", "CNY"),
    ],
)
def test_amounts(cell, value, currency):
    assert read_amount(cell)[:2] == (Decimal(value), currency)


@pytest.mark.parametrize(
    ("cell", "cause"), [("1.234 €", "ambiguous"), ("seven", "not one number"), ("5 apples", "no currency")]
)
def test_unreadable_amounts_name_the_cause(cell, cause):
    with pytest.raises(UnreadableAmount, match=cause):
        read_amount(cell)


@pytest.mark.parametrize(
    "secret",
    [
        AWS_KEY,
        "ghp_" + "a1B2" * 9,
        "sk-ant-" + "api03-Zx9" * 4,
        "xoxb-" + "1234567890-abcDEF",
        "123456789:AA" + "x9Y" * 11,
    ],
)
def test_secrets_are_masked(secret):
    assert redact(f"the key is {secret}, keep it") == "the key is [REDACTED], keep it"


@pytest.mark.parametrize(
    "text", ["password: in 1Password", "token: $API_TOKEN", "risk-free task-list", "api_key=your-key-here"]
)
def test_talk_of_secrets_is_no_secret(text):
    assert secrets_in(text) == []


def test_escapes_are_spelled_out():
    assert printable("a\x1b[2Jb\x9b\u202e\r") == "a\\x1b[2Jb\\x9b\\u202e\\r"


def test_durations():
    assert [seconds_in(each) for each in (90, "90s", "15m", "1h30m", "2 days")] == [90, 90, 900, 5400, 172800]
    with pytest.raises(ValueError, match="length of time"):
        seconds_in("soon")


def test_word_changes():
    assert word_changes("Sales are 6 today", "Sales are 9 today") == [
        ("=", "Sales are "),
        ("-", "6"),
        ("+", "9"),
        ("=", " today"),
    ]
