"""Masking secrets and terminal escapes."""

import random

import pytest
from support import AWS_KEY, GITHUB_TOKEN, PASSWORD, RARE_TOKEN, mostly_slow, private_key

from gitmemory.core.text.secrets.masking import make_printable, redact
from gitmemory.core.text.secrets.scan import SecretScanner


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


def test_escapes_are_spelled_out():
    assert make_printable("a\x1b[2Jb\x9b\u202e\r") == "a\\x1b[2Jb\\x9b\\u202e\\r"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", '\\n" +\n  "', "\n> "])
def test_no_line_of_a_private_key_outlives_the_mask(line_end):
    lines = private_key().splitlines()
    masked = redact(f"key: {line_end.join(lines)} done")
    assert not any(line in masked for line in lines) and masked.endswith(" done")


@pytest.mark.parametrize("seed", mostly_slow(range(5)))
def test_masking_leaves_no_secret_and_keeps_the_lines(seed):
    rng = random.Random(seed)
    parts = [
        AWS_KEY,
        GITHUB_TOKEN,
        RARE_TOKEN,
        f"password: {PASSWORD}",
        "sales",
        "é",
        "東京",
        "\n",
        "\x1b[0m",
        "\\n",
        "(",
        "),",
    ]
    for _ in range(100):
        text = " ".join(rng.choices(parts, k=8))
        masked = SecretScanner().mask(text)
        assert not any(each in masked for each in (AWS_KEY, GITHUB_TOKEN, RARE_TOKEN, PASSWORD)), text
        assert [masked.count(each) for each in ("\n", "sales", "東京")] == [
            text.count(each) for each in ("\n", "sales", "東京")
        ]
