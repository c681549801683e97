"""Secrets that are known by the words around them."""

import re

import pytest
from made_up_secrets import HEX
from support import GITHUB_TOKEN, PASSWORD

from gitmemory.core.text.secrets.labelled import _KEYWORDS_IN_CODE, _KEYWORDS_IN_PROSE, _lower_case
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets

CARD = "4539 1488 " + "0343 6467"  # made up, with a right check digit


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("Password for the label printer: {}", PASSWORD),
        ("**Password:** `{}`", PASSWORD),
        ("The wifi password is {}.", "Summer2024!"),
        ("Changed the password to {} today", PASSWORD),
        ("Password (router): {}", "Marmalade7731!"),
        ("| password | {} |", PASSWORD),
        ("Passwort: {}", PASSWORD),
        ("密码：{}", PASSWORD),
        ("DB_PASS={}", PASSWORD),
        ("user: clerk, pass: {}", "marmalade7731"),
        ("Tunnel basic auth configured: `clerk:{}`", "Marmalade7731!"),
        ("Shop login: clerk@shop.example / {}", PASSWORD),
        ("- SSH: root / {}", "kwz^4mpR#vTN-8"),
        ("**SSH**: `root` / `{}`", "Summer2024"),
        ("SFTP to the shop (port 2222): deploy@192.0.2.7 / {}", PASSWORD),
        ("服务器账号：clerk / {}", PASSWORD),
        ("## Server\n- root / `{}`", "kwz^4mpR#vTN-8"),
        ("SHOP_LOGIN=owner:{}", "Tr0ub4dorHorse77"),
        ("curl -s -u clerk:{} https://shop.example", PASSWORD),
        ("Cache: redis://:{}@db:6379", PASSWORD),
        ("API key for Acme: {}", HEX),
        ("HEROKU_API_KEY={}", "0f1e2d3c-4b5a-4978-a796-a5b4c3d2e1f0"),
        ("Authorization: Basic {}", "Y2xlcms6TWFybWFs" + "YWRlNzczMSE="),
        ("Pay with {}, expiry 04/39", CARD),
        ("Visa {}", CARD.replace(" ", "")),
        ("Her SSN is {}", "219-48-7731"),
        ("Signed in with \x1b[1;32m{}\x1b[0m", GITHUB_TOKEN),
        ('{{"log": "ok\\n{}\\n"}}', GITHUB_TOKEN),
        ("?next=token%3D{}", GITHUB_TOKEN),
        ("Matched {}", f"\x1b[31m{GITHUB_TOKEN[:4]}\x1b[m\x1b[K{GITHUB_TOKEN[4:]}".removeprefix("\x1b[31m")),
    ],
)
def test_a_labelled_or_disguised_secret_is_masked_and_no_more(sentence, value):
    assert redact(sentence.format(value)) == sentence.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "password = base64.b64decode(raw)",
        "password = os.environ['DB_PASSWORD_2']",
        "token = self.oauth2_session.access_token_value",
        "Password for the router: kept in the safe",
        "Password reset was fixed in a1b2c3d4",
        "The password is in ~/.config/shop2/password",
        "Password changed to 2026-03-02",
        "Login page: https://shop.example/Login2FA",
        "Auth fails in session.py:142",
        "SSH works on Ubuntu / Fedora41",
        "VPN: WireGuard / OpenVPN2",
        "SSH: root / ~/.ssh/id_ed25519",
        "SSH: root / 192.0.2.7:2222",
        "SSH host key: ed25519 / SHA256:q7Rw2LxD9tNb4KcM",
        "- Admin / Dashboard2",
        "First pass: Q3-2026-results",
        "Paid with pi_3MtwBwLkdIwHu7ix28a3tqPa",
        "The parcel's tracking number is 7730 2291 0455 1208",
        f"Order {CARD.replace(' ', '')}",
        "Stripe's test card is 4242 4242 4242 4242",
        "The card ends in 6467",
        "AWS's manual uses AKIA" + "IOSFODNN7EXAMPLE",
        "The file starts with -----BEGIN PRIVATE KEY-----",
    ],
)
def test_code_and_talk_are_no_secrets(text):
    assert find_secrets(text) == [] and SecretScanner().mask(text) == text


def test_every_letter_that_a_pattern_takes_for_a_keywords_is_lowered_to_it():
    all_characters = "".join(map(chr, range(0x20000)))
    assert len(_lower_case(all_characters)) == len(all_characters)
    for letter in set("".join(_KEYWORDS_IN_PROSE.all + _KEYWORDS_IN_CODE.all)):
        variants = re.findall(re.escape(letter), all_characters, re.IGNORECASE)
        assert {_lower_case(variant) for variant in variants} == {letter}


def test_a_label_is_found_on_any_line_of_a_text():
    lines = ["İİİ no password here", "- Password: {}", "", "- `administrator` / {}", "PAS\u017fWORD={}"]
    text = "\n".join(lines)
    assert redact(text.replace("{}", PASSWORD)) == text.replace("{}", "[REDACTED]")
