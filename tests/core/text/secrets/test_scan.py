"""What is a secret, in prose and in each kind of file."""

import base64
import gzip
import io
import tarfile

import pytest
from made_up_secrets import HEX
from support import AWS_KEY, GITHUB_TOKEN, PASSWORD, RARE_TOKEN

from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets


def packed(name, content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return gzip.compress(archive.getvalue())


@pytest.mark.parametrize(
    "text", ["password: in 1Password", "token: $API_TOKEN", "risk-free task-list", "api_key=your-key-here"]
)
def test_talk_of_secrets_is_no_secret(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    ("path", "content", "is_secret"),
    [
        ("app.py", f'DB_PASSWORD = "{PASSWORD}"', True),
        ("app.js", f'const options = {{ apiKey: "{HEX}" }}', True),
        ("app.py", "password = hashedPassword2", False),
        ("test_app.py", 'login(password="TestPass123!")', False),
        ("test_app.py", 'URL = "postgres://user:hunter2@localhost/db"', False),
        ("compose.yaml", f"  POSTGRES_PASSWORD: {PASSWORD}", True),
        ("compose.yaml", "  POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}", False),
        ("data.db", b"SQLite format 3\0\xff" + GITHUB_TOKEN.encode() + b"\0", True),
        ("notes.txt", f"\ufeff{AWS_KEY}".encode("utf-16-be"), True),
        ("secret.yaml", base64.b64encode(f"key {RARE_TOKEN}\n".encode()), True),
        ("backup.tar.gz", packed("app/.env", b"SHOP=walrus\n"), True),
        ("backup.tar.gz", packed("app/main.py", b"print(1)\n"), False),
        ("damaged.zip", b"PK\x03\x04\0\0junk", False),
    ],
)
def test_a_file_is_read_as_its_kind_is(path, content, is_secret):
    assert (
        bool(SecretScanner().find_leaks(path, content if isinstance(content, bytes) else content.encode())) == is_secret
    )
