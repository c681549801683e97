"""What is a secret, in prose and in each kind of file."""

import base64
import gzip
import io
import json
import random
import tarfile

import pytest
from made_up_secrets import HEX
from support import AWS_KEY, GITHUB_TOKEN, PASSWORD, RARE_TOKEN, run

from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets, has_secret_within_line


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


def encoded(text):
    return base64.b64encode(text.encode()).decode()


CARD = "4539 1488 " + "0343 6467"
# The label ends one line of the wrapped Base64, and the value starts the next.
SETTINGS = f"SHOP=walrus\nREGION=the north of the country\nDB_PASSWORD={PASSWORD}\nDEBUG=false\n"
WRAPPED = base64.encodebytes(SETTINGS.encode()).decode().strip()


@pytest.mark.parametrize(
    "secret",
    [
        encoded(f"password: {PASSWORD}"),
        encoded(f"password: {PASSWORD}").rstrip("="),
        encoded(f"Card {CARD}"),
        encoded(f'{{"api_key": "{HEX}"}}'),
        encoded(f"postgres://app:{PASSWORD}@db.shop.io/shop"),
        base64.urlsafe_b64encode(f"Où??? >>> password: {PASSWORD}".encode()).decode(),
        encoded(SETTINGS),
        WRAPPED,
        WRAPPED.replace("\n", "\r\n  "),
        WRAPPED.replace("\n", " "),
    ],
)
def test_base64_of_a_labelled_secret_is_masked_whole(secret):
    masked = SecretScanner().mask(f"Café={secret}\nAnd more")
    assert masked.split() == ["Café=[REDACTED]", "And", "more"]
    assert SecretScanner().find_leaks("app.json", json.dumps({"settings": secret}).encode())
    assert has_secret_within_line(secret)


@pytest.mark.parametrize(
    "text",
    [
        encoded("password: in 1Password, as always"),
        encoded("DB_PASSWORD=${DB_PASSWORD}\nPORT=5432\n"),
        encoded('{"version":3,"sourcesContent":["password = hashedPassw0rd2x"]}'),
        base64.encodebytes(random.Random(1).randbytes(30_000)).decode(),
        "src/components/settings/password_reset_form_2",
        "A" * 21,
    ],
    ids=range(6),
)
def test_other_base64_is_no_secret(text):
    assert find_secrets(text) == []


def test_a_known_value_is_found_in_base64():
    scanner = SecretScanner({"correct horse battery": "PHRASE"})
    text = encoded("It is correct horse battery")
    assert [span.kind for span in scanner.find_secrets(text)] == ["the value of PHRASE in Base64"]
    assert scanner.has_match(text)


@pytest.mark.slow
@pytest.mark.parametrize("path", ["MEMORY.md", "settings.b64"])
def test_wrapped_base64_gets_past_neither_the_hook_nor_a_run(repo, origin, path):
    repo.save({path: "# Memory\n\n"})
    repo.append(path, f"{WRAPPED}\n")
    assert "a password in Base64" in repo.commit().stderr
    repo.git("reset", "--hard")

    run(repo, f"printf '{SETTINGS}' | base64 >> {path}")
    assert origin.head == repo.head and not any(line in origin.objects for line in WRAPPED.split())
