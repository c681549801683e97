"""Files that are credentials by their name or their kind, whatever a scan makes of their content."""

from __future__ import annotations

from gitmemory.core.text.decoding import lenient_utf8
from gitmemory.core.text.patterns import regex

_NAMES = regex(
    r"(?i)(?:^|/)(?:\.env(?:[._-][\w.-]*)?|[\w.-]+\.env|\.dev\.vars|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials"
    r"|\.pypirc|\.s3cfg|\.vault-token|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.?credentials(?:\.json)?|client_secret.*\.json"
    r"|kubeconfig|\.kube/config|\.docker/config\.json|\.codex/auth\.json|oauth_creds\.json"
    r"|Cookies|Login Data|cookies\.sqlite|logins\.json|[^/]*\.(?:p12|pfx|jks|keystore|kdbx|ppk|tfstate(?:\.backup)?))$"
)
_MODEL = regex(r"(?i)(?:^|[/._-])(?:example|sample|template|tmpl|dist|defaults?|schema)(?:[._-][^/]*)?$")
_KINDS = (
    ("a cookie jar", regex(r"\A(?:# (?:Netscape )?HTTP Cookie File|#LWP-Cookies-)")),
    ("a cookie jar", regex(r"(?m)^(?:#HttpOnly_)?[\w.-]+\t(?:TRUE|FALSE)\t/\S*\t(?:TRUE|FALSE)\t\d+\t\S+\t\S")),
    ("a browser's cookies", regex(r'\A\s*(?:\{\s*"cookies":\s*)?\[\s*\{(?=[^{}]*"httpOnly")[^{}]*"value"')),
    ("a private key", regex(r"\APuTTY-User-Key-File-")),
)
_OPENING = 4096  # bytes, in which a file's kind shows


def has_credential_name(path: str) -> bool:
    """A model for such a file, such as .env.example, has not."""
    return bool(_NAMES.search(path)) and not _MODEL.search(path)


def credential_kind(path: str, data: bytes) -> str:
    """What kind of credential the file is, or ""."""
    opening = lenient_utf8(data[:_OPENING])
    for kind, pattern in _KINDS:
        if pattern.search(opening):
            return kind
    if has_credential_name(path) and data.strip():
        return "a file of credentials, by its name"
    return ""
