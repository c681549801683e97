"""Sums of money as people write them."""

from decimal import Decimal

import pytest

from gitmemory.core.text.numbers.amounts import UnreadableAmount, read_amount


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
    ("cell", "cause"), [("1.234 €", "ambiguous"), ("seven", "not one number"), ("5 apples", "not a currency")]
)
def test_unreadable_amounts_name_the_cause(cell, cause):
    with pytest.raises(UnreadableAmount, match=cause):
        read_amount(cell)
