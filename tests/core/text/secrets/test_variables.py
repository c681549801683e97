"""Which environment variables have a secret."""

import pytest
from made_up_secrets import HEX
from support import PASSWORD

from gitmemory.core.text.secrets.variables import secret_values


def test_only_a_secret_named_variable_with_a_telling_value_counts():
    secret = {
        "SHOP_API_TOKEN": HEX,
        "PGPASSWORD": "red fox & hen",
        "DATABASE_URL": f"postgres://app:{PASSWORD}@db/shop",
    }
    plain = {"PWD": "/home/a1", "SSH_AUTH_SOCK": "/tmp/a1", "POSTGRES_PASSWORD": "postgres", "MAX_TOKEN": "100000000"}
    plain |= {"GIT_AUTHOR_NAME": "Some Agent", "GIT_CONFIG_KEY_0": "core.hooksPath", "TOKEN_URL": "https://a.example/t"}
    found = secret_values([*secret.items(), *plain.items()])
    assert found.keys() == {HEX, "red fox & hen", "red%20fox%20%26%20hen", PASSWORD}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CF_AUTH_EMAIL", "dana@shop.example"),
        ("SMTP_AUTH", "dana@shop.example"),
        ("AUTH_SERVER", "login2.shop.example:8443"),
        ("BUILD_CACHE_KEY", HEX),
        ("TOKEN_SHA256", HEX),
        ("DB_PASSWORD", "postgres123"),
        ("DB_PASSWORD", "${OTHER_PASSWORD}"),
        ("SHOP_API_KEY", "your-api-key-here"),
        ("DB_DSN", "postgres://postgres:postgres@localhost:5432/app"),
    ],
)
def test_a_secret_named_variable_may_hold_something_else(name, value):
    assert secret_values([(name, value)]) == {}
