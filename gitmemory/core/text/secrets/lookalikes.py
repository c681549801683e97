"""Recognise harmless values that follow a label such as "password": placeholders, addresses, code and defaults."""

from __future__ import annotations

import base64
import re
from itertools import pairwise

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.commits import is_commit


def _any_of(*patterns: str) -> re.Pattern[str]:
    return regex("|".join(f"(?:{pattern})" for pattern in patterns))


# YOUR_API_KEY, key-example
_SAMPLE_WORD = regex(r"(?i)example|your[_-]?(?:api|key|token|secret)|[_-]your[_-]|x{6}|placeholder|redacted")
# A JSON Web Token, which is HEADER.CLAIMS.SIGNATURE
_WEB_TOKEN = regex(r"eyJ[\w-]+\.(?P<claims>eyJ[\w-]+)\.[\w-]*", re.ASCII)
_PUBLIC_CLAIMS = _any_of(
    r'"name": ?"John Doe"',  # the sample in every manual
    r'"role": ?"anon"',  # Supabase's key for browsers
    r'"iss": ?"supabase-demo"',  # the keys of every local Supabase
)
_PUBLIC_CLIENT_KEY = regex(r"phc_[A-Za-z0-9]+")  # PostHog's key for web pages. Its private keys start with phx_.
# A run is a stretch of the alphabet or of the digits, in order, such as "abcdef" or "1234".
_MIN_RUN_CHARS = 4
_MIN_CHARS_IN_RUNS = 16
_TYPED_BY_HAND = _any_of(
    r"(?i:abcdefg|abc123|a1b2c3d4)|123456789",  # key-abc123
    r"(?i:fakekey|dummy|sample|changeme|(?<![a-z\d])fake[_-])",  # fake_key
)
_PLACEHOLDER = _any_of(
    r"^[$<{\[(%*~]",  # $PASSWORD, <password>
    r"[$#]\{|\{\{",  # shop-${STAGE}
    r"^[A-Z_\d]+_[A-Z_\d]+$",  # DB_PASSWORD_2
    r"(?i:your|xxxx)",  # YourPassword1
    r"^(?i:(?:change|replace)[_-]?me)(?![a-z])",  # ChangeMe_2026
    r"\.\.\.|\*\*\*",  # Tq7...Kp4
)
_ADDRESS = _any_of(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}",  # dana@shop.example
    r"(?:\w+:)?//.*",  # https://shop.example/Login2FA
    r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?:[:/].*)?",  # 192.0.2.7:8080
    r"(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d{2,5}|(?::\d{2,5})?/.*)",  # db2.shop.example:5432
    r"(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|app|example|local|internal)",  # eu1.shop.example
    r"\d{2,5}(?:/|\?\w+=).*",  # 3000/Dashboard, a port and what follows it
    r"0x[0-9a-fA-F]{40}",  # an account on a blockchain
)
_CODE = _any_of(
    r"[A-Za-z_][\w.]*(?:[(\[]|->|::).*",  # b64decode(raw)
    r"[a-z_]\w*(?:\.[A-Za-z_]\w*)+",  # self.oauth2.token
)
_REGULAR_EXPRESSION = _any_of(
    r"\\[sdwSDW][*+?{]",  # \s*
    r"\[\^|\[[^\]]*(?:a-z|A-Z|0-9)",  # [^'], [a-z]
    r"\(\?(?:[:=!]|i\))",  # (?:
    r"\{\d+,\d*\}",  # {8,}
)
_DATE = regex(r"\d{4}-\d\d-\d\d")
# Q3-2026-results, ./config/shop2
_NAME_OR_PATH = regex(r"[./]{0,3}[A-Za-z]?[a-z\d]{0,12}(?:[-_/.:]+(?:[A-Za-z]?[a-z\d]{1,12}|[A-Z\d]{1,6}))+/?")
# OAuth2, SHA-256, 1Password. Such names often appear near logins, and have the same shape as a weak password.
_PRODUCT_NAME = regex(
    r"(?i)(?:1password|(?:microsoft|office|dynamics|ms?|o)365|auth0|oauth2|fido2|saml2|argon2(?:id?|d)?|pbkdf2"
    r"|(?:hmac-?)?sha-?\d{1,3}|aes-?\d{3}|base64|ed25519|windows\d\d)(?:[-/+][A-Za-z][A-Za-z\d]{0,9}){0,3}"
)
_DEFAULT_PASSWORD_WORD = (
    "password|passwd|pass|p@ssw[o0]rd|passw0rd|secret|admin|root|user|guest|test|demo|dev|local|default|changeme|changeit"
    "|my|new|old|wrong|secure|strong|app|db|postgres|mysql|mariadb|mongo|redis|rabbitmq|minio|elastic|neo4j"
)
# admin123, TestPass123!
_DEFAULT_PASSWORD = regex(rf"(?i)(?:(?:{_DEFAULT_PASSWORD_WORD})[_@-]?){{1,4}}(?:1|123|1234|12345|123456|456)?!?")

# Names that contain "key", "token" or the like, but whose values are not secrets.
_HARMLESS_NAME = _any_of(
    r"hashed[ _-]?(?:api[ _-]?)?(?:secret|password|key|token)",  # hashed_secret
    r"(?:secret|password|key|token)[ _-]?(?:hash|digest|checksum|fingerprint|sha\d*|md5)",  # TOKEN_SHA256
    r"(?:cache|idempotency|dedupe?|partition|sort)[ _-]?key",  # BUILD_CACHE_KEY
    r"(?:public|publishable|anon|site)[ _-]?key",  # RECAPTCHA_SITE_KEY
    r"(?:next[ _-]?page|next|continuation|cursor|csrf|xsrf|xsec)[ _-]?token",  # nextPageToken
    r"(?:doc|document|file|folder|obj|spreadsheet|parent)[ _-]?token",  # folder_token, a folder's id
)
# Feishu calls a table's id its app_token. Other vendors' app tokens are secrets, but have other lengths.
_FEISHU_TABLE_ID = regex(r"(?i)app[ _]?token\W{1,8}[a-z\d]{27}\b")
_NAME_AT_END = regex(r"([A-Za-z][\w -]*)\W*\Z")  # the "cache key" of "cache key: "
_WORD_START = regex(r"(?<![A-Za-z])[A-Za-z]|(?<=[a-z])[A-Z]")  # the n, P and T of nextPageToken
_NAME_CONTEXT_CHARS = 60
# The start of a shell pipeline, up to its second command: echo -n "$PASSWORD" |
_PIPE_FROM_ECHO = regex(r"""\b(?:echo|printf) (?:"[^"]*"|'[^']*'|[^|"'])*\| *\Z""")
_PIPE_CONTEXT_CHARS = 200


def is_sample_or_public(value: str) -> bool:
    """Return whether a value is only a sample from a manual, or is a token that is meant to be public."""
    if _PUBLIC_CLIENT_KEY.fullmatch(value):
        return True
    web_token = _WEB_TOKEN.fullmatch(value)
    if web_token and _PUBLIC_CLAIMS.search(_decode_base64(web_token["claims"])):
        return True
    return bool(_SAMPLE_WORD.search(value)) or _is_made_of_runs(value)


def _is_made_of_runs(value: str) -> bool:
    """Return whether most of a long value only counts up, as "key_abcdefghijkl012345" does."""
    run_lengths = [1]
    for character, following in pairwise(value.lower()):
        if ord(following) == ord(character) + 1:
            run_lengths[-1] += 1
        else:
            run_lengths.append(1)
    chars_in_runs = sum(length for length in run_lengths if length >= _MIN_RUN_CHARS)
    return chars_in_runs >= _MIN_CHARS_IN_RUNS and chars_in_runs > len(value) / 2


def is_typed_by_hand(key: str) -> bool:
    """Return whether a key contains something that a generated key would not, such as "abc123" or "dummy"."""
    return bool(_TYPED_BY_HAND.search(key))


def is_placeholder(value: str) -> bool:
    """Return whether the value only shows where a secret would go, as $PASSWORD or <password> does."""
    return bool(_PLACEHOLDER.search(value)) or is_sample_or_public(value)


def is_address(value: str) -> bool:
    """Return whether the value is an email address, a URL, a host or a port."""
    return bool(_ADDRESS.fullmatch(value))


def is_default_password(value: str) -> bool:
    """Return whether this is a password that software ships with, or that manuals and tests use."""
    return bool(_DEFAULT_PASSWORD.fullmatch(value))


def is_name_or_path(value: str) -> bool:
    """Return whether the value is a path, a product's name, or short words with separators."""
    return bool(_NAME_OR_PATH.fullmatch(value) or _PRODUCT_NAME.fullmatch(value))


def is_regular_expression(value: str) -> bool:
    return bool(_REGULAR_EXPRESSION.search(value))


def is_harmless(value: str) -> bool:
    """Return whether a labelled value is recognisably something other than a secret."""
    return (
        is_placeholder(value)
        or is_address(value)
        or is_default_password(value)
        or _is_encoded_default_password(value)
        or is_regular_expression(value)
        or bool(_CODE.fullmatch(value) or _DATE.match(value))
        or is_commit(value)  # last, because it may run git
    )


def is_harmless_name(name: str) -> bool:
    """Return whether a name ends in words that describe a hash, a cache key, a public key or an id."""
    endings = [name[word.start() :].lower() for word in _WORD_START.finditer(name)]
    return any(_HARMLESS_NAME.fullmatch(ending) for ending in endings)


def follows_harmless_name(text: str, start: int) -> bool:
    """Return whether the value that begins at `start` is labelled as a hash, a cache key, a public key or an id."""
    before = text[max(0, start - _NAME_CONTEXT_CHARS) : start]
    before_on_line = before.rpartition("\n")[2]
    name = _NAME_AT_END.search(before_on_line)
    if name is None:
        return False

    table_id = _FEISHU_TABLE_ID.search(before_on_line + text[start : start + _NAME_CONTEXT_CHARS])
    value_offset = len(before_on_line)
    if table_id and table_id.start() < value_offset < table_id.end():
        return True
    return is_harmless_name(name[1].rstrip(" -"))


def is_command_in_pipeline(text: str, start: int) -> bool:
    """Return whether the value that begins at `start` follows a shell's pipe, and not the border of a table cell."""
    before_on_line = text[max(0, start - _PIPE_CONTEXT_CHARS) : start].rpartition("\n")[2]
    is_table_row = before_on_line.lstrip().startswith("|")
    return not is_table_row and bool(_PIPE_FROM_ECHO.search(before_on_line))


def _is_encoded_default_password(value: str) -> bool:
    """Return whether the value is the Base64 of a default "password" or "user:password", as in a manifest or header."""
    _user, _, password = _decode_base64(value).rpartition(":")
    password = password.strip()
    return is_default_password(password) or is_sample_or_public(password)


def _decode_base64(value: str) -> str:
    """Return the decoded text, or "" if the value is not Base64."""
    try:
        return base64.urlsafe_b64decode(value + "==").decode(errors="replace")
    except ValueError:
        return ""
