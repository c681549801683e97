"""A label alone makes no secret: what else a value may be, and the real secrets that stand next to each kind."""

import base64
import json
import random
import string

import pytest
from made_up_secrets import HEX
from support import AWS_KEY, PASSWORD

from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets

KEY_HEAD = "-----BEGIN RSA PRIVATE" + " KEY-----"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def web_token(**claims):
    parts = [json.dumps({"alg": "HS256", "typ": "JWT"}), json.dumps(claims), HEX]
    return ".".join(encoded(part).rstrip("=") for part in parts)


def manifest(password):
    return f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: shop\ndata:\n  password: {encoded(password)}\n"


@pytest.mark.parametrize(
    "text",
    [
        "The rota (needs no login) `http://192.0.2.7:8080?day=monday` opens on any phone",
        "Login page on localhost:3000/Dashboard?tab=2",
        "Login: localhost:3000/Dashboard2",
        "Password reset goes to Dana2@Shop.example",
        "Password: db2.shop.example:5432",
        "See http://localhost:3000?to=dana@shop.example",
        "Login supports Google / Microsoft365",
        "Login: Google / Microsoft365",
        "Sign-in now works on Ubuntu / Fedora41",
        "Password: Argon2id",
        'echo -n "the password" | sha512sum | cut -c1-64',
        "**Password Hashing**: bcrypt",
        "- [Password Prompt](#password-prompt)",
        "Deployed the login fix as web:3f9a8b7c6d5e4f",
        "Auth fails in LoginForm.tsx:142:TypeError3",
        "Token: refreshOauth2AccessTokenHandler",
        "DATABASE_URL: postgres://postgres:postgres@db:5432/app",
        "amqp://shop_dev:shop_dev@localhost",
        "mongodb://root:rootpassword@mongo:27017/shop",
        "Enter password: `TestPass123!`",
        r"""LEAK = r"(passphrase|pwd)\s*=\s*['\"][^'\"]{6,}['\"]" """,
        r"password=[A-Za-z0-9]{12}",
        f'"hashed_secret": "{HEX}"',
        f"BUILD_CACHE_KEY={HEX}",
        f"app_token: {HEX[:27]}",
        f"nextPageToken: {HEX}",
        f"RECAPTCHA_SITE_KEY={HEX}",
        "API key: sk-" + "1234567890abcdef1234",
        "Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...",
        'curl -H "X-Api-Key: FREE_TIER_KEY" https://shop.example',
        'curl -H "X-Api-Key: some-admin-key" https://shop.example',
        f'curl -H "Authorization: Basic {encoded("user:pass")}" https://shop.example',
        f"https://files.example/a.png?X-Amz-Credential={AWS_KEY}%2F20260302",
        f"('{KEY_HEAD}', 'an RSA key, as a scanner names it in a list'), ('{KEY_HEAD}', 'and once more')",
        web_token(iss="supabase", role="anon"),
        manifest("changeme123"),
        "ADMIN_PASSWORD=ChangeMe_Shop#2031",
        f"ghp_{string.ascii_lowercase}{string.digits}",
        f"npm_{string.ascii_uppercase}1234567890",
    ],
)
def test_a_lookalike_is_left_as_it_is(text):
    assert SecretScanner().mask(text) == text


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("Login: clerk / {}", "Summer2024"),
        ("Login works with clerk@shop.example / {}", "Summer2024"),
        ("Login works with clerk / {}", PASSWORD),
        ("Login: clerk:{}", "3f9a8b7c6d5e4f"),
        ("Password: {}", "2024#Winter"),
        ("Password: {}", "Changement#2031"),
        ("Password: {}", "Abcd1234!"),
        ("{}", f"ghp_{string.ascii_lowercase[:16]}{HEX[:20]}"),
        ("密码：{}，不要外传", PASSWORD),
        ("postgres://postgres:{}@localhost/app", PASSWORD),
        ("postgres://app:{}@db.shop.io/app", "marmalade"),
        ("CACHE_PASSWORD={}", PASSWORD),
        ("CACHE_API_KEY={}", HEX),
        ("APP_TOKEN={}", HEX[:30]),
        ("HASH_SECRET={}", HEX),
        ("PROFILE_TOKEN={}", HEX),
        ("Cleared the cache. Token: {}", HEX),
        ("SECRET_KEY_BASE={}", HEX * 2),
        ("KEY=${{SHOP_API_KEY:-{}}}", HEX),
        ('curl -H "X-Api-Key: {}" https://shop.example', PASSWORD),
        ("{}", web_token(iss="supabase", role="service_role")),
    ],
)
def test_a_secret_that_resembles_a_lookalike_is_masked(sentence, value):
    assert SecretScanner().mask(sentence.format(value)) == sentence.format("[REDACTED]")


@pytest.mark.parametrize(
    ("path", "content", "is_secret"),
    [
        ("cache.py", f'CACHE_KEY = "{HEX}"', False),
        ("docs/README.md", f"password: {PASSWORD}", True),
        ("web/node_modules/client/README.md", f"password: {PASSWORD}", False),
        ("web/node_modules/client/index.js", f"send('{AWS_KEY}')", True),
        ("secret.yaml", manifest(PASSWORD), True),
        ("db.js", 'connect("mongodb://app:' + 'Tq7vLm29x@db.shop.io/app")', True),
    ],
)
def test_code_is_judged_by_its_values_too(path, content, is_secret):
    assert bool(SecretScanner().find_leaks(path, content.encode())) == is_secret


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits, string.digits + "abcdef"])
def test_a_generated_key_is_not_taken_for_something_else(alphabet):
    rng = random.Random(1)
    lines = [f"token: {rng.choice(string.digits)}{''.join(rng.choices(alphabet, k=31))}" for _ in range(500)]
    assert set(SecretScanner().mask("\n".join(lines)).split("\n")) == {"token: [REDACTED]"}


@pytest.mark.parametrize("line", ["| echo server password | {} |", 'echo "password | {}" >> logins'])
def test_a_bar_that_is_no_pipe_still_introduces_a_secret(line):
    assert PASSWORD not in SecretScanner().mask(line.format(PASSWORD))


def test_public_ids_and_client_keys_are_not_secrets():
    body = "Tq7vKp4ZmW9xRb2LhN6c" + "Yd3FgJ8sUe5AoB1iXk0MwQr"
    assert not find_secrets("- Discord ID: 730418592647" + "105938")
    assert not find_secrets(f"- PostHog API key: phc_{body}")
    assert find_secrets(f"- PostHog API key: phx_{body}")
