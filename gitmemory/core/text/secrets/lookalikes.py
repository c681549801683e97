"""What a value may be other than a secret, though a label or a variable's name suggests one."""

from __future__ import annotations

import base64
import re

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.commits import is_commit


def _any_of(*patterns: str) -> re.Pattern[str]:
    return regex("|".join(f"(?:{pattern})" for pattern in patterns))


_STAND_IN = regex(r"(?i)example|your[_-]?(?:api|key|token|secret)|[_-]your[_-]|x{6}|placeholder|redacted")
_WEB_TOKEN = regex(r"eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]*", re.ASCII)
_PUBLIC_CLAIMS = _any_of(
    r'"name": ?"John Doe"',  # the sample in every manual
    r'"role": ?"anon"',  # Supabase's key for browsers
    r'"iss": ?"supabase-demo"',  # the keys of every local Supabase
)
_TYPED_BY_HAND = _any_of(
    r"(?i:abcdefg|abc123|a1b2c3d4)|123456789",  # sk-1234567890abcdef
    r"(?i:fakekey|dummy|sample|changeme|(?<![a-z\d])fake[_-])",  # fake_7d1c9b3a5e
)
_PLACEHOLDER = _any_of(
    r"^[$<{\[(%*~]",  # $PASSWORD, <password>
    r"[$#]\{|\{\{",  # shop-${STAGE}
    r"^[A-Z_\d]+_[A-Z_\d]+$",  # DB_PASSWORD_2
    r"(?i:your|xxxx)",  # YourPassword1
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
# Names with a digit, which are usual in talk of logins and which no form tells from a weak password.
_PRODUCT = regex(
    r"(?i)(?:1password|(?:microsoft|office|dynamics|ms?|o)365|auth0|oauth2|fido2|saml2|argon2(?:id?|d)?|pbkdf2"
    r"|(?:hmac-?)?sha-?\d{1,3}|aes-?\d{3}|base64|ed25519|windows\d\d)(?:[-/+][A-Za-z][A-Za-z\d]{0,9}){0,3}"
)
_STOCK_WORD = (
    "password|passwd|pass|p@ssw[o0]rd|passw0rd|secret|admin|root|user|guest|test|demo|dev|local|default|changeme|changeit"
    "|my|new|old|wrong|secure|strong|app|db|postgres|mysql|mariadb|mongo|redis|rabbitmq|minio|elastic|neo4j"
)
_STOCK_PASSWORD = regex(rf"(?i)(?:(?:{_STOCK_WORD})[_@-]?){{1,4}}(?:1|123|1234|12345|123456|456)?!?")  # TestPass123!

_NAME_OF_NO_SECRET = _any_of(
    r"hashed[ _-]?(?:api[ _-]?)?(?:secret|password|key|token)",  # hashed_secret
    r"(?:secret|password|key|token)[ _-]?(?:hash|digest|checksum|fingerprint|sha\d*|md5)",  # TOKEN_SHA256
    r"(?:cache|idempotency|dedupe?|partition|sort)[ _-]?key",  # BUILD_CACHE_KEY
    r"(?:public|publishable|anon|site)[ _-]?key",  # RECAPTCHA_SITE_KEY
    r"(?:next[ _-]?page|next|continuation|cursor|csrf|xsrf|xsec)[ _-]?token",  # nextPageToken
    r"(?:doc|document|file|folder|obj|spreadsheet|parent)[ _-]?token",  # folder_token, a folder's id
)
# Feishu calls a table's id its app_token. Other vendors' app tokens are secrets, and have other lengths.
_TABLE_ID = regex(r"(?i)app[ _]?token\W{1,8}[a-z\d]{27}\b")
_LAST_NAME = regex(r"([A-Za-z][\w -]*)\W*\Z")
_WORD_START = regex(r"(?<![A-Za-z])[A-Za-z]|(?<=[a-z])[A-Z]")
_NAME_REACH = 60  # characters before a value


def is_stand_in(value: str) -> bool:
    """Return whether a value of a vendor's form is only a sample from a manual, or is meant to be public."""
    web_token = _WEB_TOKEN.fullmatch(value)
    if web_token and _PUBLIC_CLAIMS.search(_decoded(web_token[1])):
        return True
    return bool(_STAND_IN.search(value))


def is_typed_by_hand(key: str) -> bool:
    """Return whether a key counts through the alphabet or calls itself fake, as no generated one does."""
    return bool(_TYPED_BY_HAND.search(key))


def is_placeholder(value: str) -> bool:
    """Return whether the value only marks the place of one."""
    return bool(_PLACEHOLDER.search(value)) or is_stand_in(value)


def is_address(value: str) -> bool:
    """Return whether the value is a mail address, a URL, a host or a port."""
    return bool(_ADDRESS.fullmatch(value))


def is_stock_password(value: str) -> bool:
    """Return whether this is a password that software ships with, or that manuals and tests use."""
    return bool(_STOCK_PASSWORD.fullmatch(value))


def is_name(value: str) -> bool:
    """Return whether the value is a path, a product's name, or short words with separators."""
    return bool(_NAME_OR_PATH.fullmatch(value) or _PRODUCT.fullmatch(value))


def is_regular_expression(value: str) -> bool:
    return bool(_REGULAR_EXPRESSION.search(value))


def is_something_else(value: str) -> bool:
    """Return whether a labelled value is recognisably no secret. Git is asked last, since that takes longest."""
    return (
        is_placeholder(value)
        or is_address(value)
        or is_stock_password(value)
        or _encodes_stock_password(value)
        or is_regular_expression(value)
        or bool(_CODE.fullmatch(value) or _DATE.match(value))
        or is_commit(value)
    )


def names_no_secret(name: str) -> bool:
    """Return whether a name ends by calling its value a hash, a cache key, a public key or an id."""
    endings = [name[word.start() :].lower() for word in _WORD_START.finditer(name)]
    return any(_NAME_OF_NO_SECRET.fullmatch(ending) for ending in endings)


def is_named_as_no_secret(text: str, start: int) -> bool:
    """Return whether the value that begins at `start` follows such a name on its line."""
    before = text[max(0, start - _NAME_REACH) : start].rpartition("\n")[2]
    name = _LAST_NAME.search(before)
    if name is None:
        return False
    table_id = _TABLE_ID.search(before + text[start : start + _NAME_REACH])
    is_table_id = table_id is not None and table_id.start() < len(before) < table_id.end()
    return is_table_id or names_no_secret(name[1].rstrip(" -"))


def _encodes_stock_password(value: str) -> bool:
    """Return whether the value is a stock password or login in Base64, as in a manifest or a header."""
    password = _decoded(value).rpartition(":")[2].strip()
    return is_stock_password(password) or is_stand_in(password)


def _decoded(value: str) -> str:
    """Return the text that a value encodes in Base64, or "" if it is no Base64."""
    try:
        return base64.urlsafe_b64decode(value + "==").decode(errors="replace")
    except ValueError:
        return ""
