"""Recognise files of credentials by their name or format, even if a scan finds no secret in them."""

from __future__ import annotations

from gitmemory.core.text.decoding import decode_utf8_leniently
from gitmemory.core.text.patterns import regex

# ".env.local", ".ssh/id_rsa", "signing.p12"
_CREDENTIAL_PATH = regex(
    r"(?i)(?:^|/)(?:\.env(?:[._-][\w.-]*)?|[\w.-]+\.env|\.dev\.vars|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials"
    r"|\.pypirc|\.s3cfg|\.vault-token|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.?credentials(?:\.json)?|client_secret.*\.json"
    r"|kubeconfig|\.kube/config|\.docker/config\.json|\.codex/auth\.json|oauth_creds\.json"
    r"|Cookies|Login Data|cookies\.sqlite|logins\.json|[^/]*\.(?:p12|pfx|jks|keystore|kdbx|ppk|tfstate(?:\.backup)?))$"
)
# ".env.example", "sample.env"
_TEMPLATE_PATH = regex(r"(?i)(?:^|[/._-])(?:example|sample|template|tmpl|dist|defaults?|schema)(?:[._-][^/]*)?$")

_COOKIE_JAR_HEADER = regex(r"\A(?:# (?:Netscape )?HTTP Cookie File|#LWP-Cookies-)")
# A line of seven fields separated by tabs: domain, TRUE, path, FALSE, expiry, name, value
_COOKIE_JAR_LINE = regex(r"(?m)^(?:#HttpOnly_)?[\w.-]+\t(?:TRUE|FALSE)\t/\S*\t(?:TRUE|FALSE)\t\d+\t\S+\t\S")
# {"cookies": [{"httpOnly": true, "value": ...
_COOKIES_AS_JSON = regex(r'\A\s*(?:\{\s*"cookies":\s*)?\[\s*\{(?=[^{}]*"httpOnly")[^{}]*"value"')
_PUTTY_KEY_HEADER = regex(r"\APuTTY-User-Key-File-")
_FORMATS = (
    ("a cookie jar", _COOKIE_JAR_HEADER),
    ("a cookie jar", _COOKIE_JAR_LINE),
    ("a browser's cookies", _COOKIES_AS_JSON),
    ("a private key", _PUTTY_KEY_HEADER),
)
_HEAD_BYTES = 4096  # enough to recognise a format


def has_credential_name(path: str) -> bool:
    """Return whether the path names a file of credentials. A template such as .env.example does not count."""
    return bool(_CREDENTIAL_PATH.search(path)) and not _TEMPLATE_PATH.search(path)


def describe_credential_file(path: str, data: bytes) -> str:
    """Describe the kind of credential that a file is, such as "a cookie jar". Return "" for an ordinary file."""
    head = decode_utf8_leniently(data[:_HEAD_BYTES])
    for kind, pattern in _FORMATS:
        if pattern.search(head):
            return kind
    if has_credential_name(path) and data.strip():
        return "a file of credentials, judging by its name"
    return ""
