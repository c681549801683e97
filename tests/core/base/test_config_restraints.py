"""The settings for the budget, pauses and notifications."""

import pytest

from gitmemory import ConfigError
from gitmemory.core.base.config import parse_config


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[budget]\nlimit = 50", "currency"),
        ('[budget]\nlimit = "-5 USD"', "0 or more"),
        ('[budget]\nlimit = "plenty"', "50 USD"),
        ('[budget]\nper = "day"', "limit must be set"),
        ('[budget]\nlimit = "5 USD"\nper = "year"', "month"),
        ('[run]\nnotify = "phone"', r"\[deliveries\.NAME\]"),
        ("[run]\npause_after = -1", "whole number"),
    ],
)
def test_a_wrong_setting_is_named(toml, words):
    with pytest.raises(ConfigError, match=words):
        parse_config(toml.encode(), [])


@pytest.mark.parametrize("rates", ["0.9", "{ USD = 0 }", '{ USD = "high" }', "{ USD = nan }", "{ USD = true }"])
def test_a_wrong_rate_is_named(rates):
    with pytest.raises(ConfigError, match=r"budget\.rates"):
        parse_config(f'[budget]\nlimit = "5 EUR"\nrates = {rates}\n'.encode(), [])


def test_a_wrong_setting_stops_a_command(repo):
    repo.write(".gitmemory.toml", "[budget]\nlimit = 50")
    for command in (repo.memory.todo, repo.memory.check):
        with pytest.raises(ConfigError, match="currency"):
            command()
