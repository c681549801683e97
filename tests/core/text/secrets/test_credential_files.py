"""Files that are credentials by their name or their kind."""

import pytest

from gitmemory.core.text.secrets.credential_files import describe_credential_file


@pytest.mark.parametrize(
    ("path", "content", "is_credential"),
    [
        (".env", "A=1", True),
        ("deploy/.env.production", "A=1", True),
        (".ssh/id_ed25519", "x", True),
        ("jar", "# Netscape HTTP Cookie File\n", True),
        ("state.json", '{"cookies": [{"name": "sid", "value": "1", "httpOnly": true}]}', True),
        (".env.example", "A=", False),
        (".env", "\n", False),
        (".ssh/id_ed25519.pub", "x", False),
        ("src/credentials.py", "x", False),
        ("cookies.txt", "Flour, butter and sugar", False),
    ],
)
def test_a_credential_is_known_by_its_name_or_its_kind(path, content, is_credential):
    assert bool(describe_credential_file(path, content.encode())) == is_credential


def test_init_keeps_credentials_out_of_the_adopting_commit(plain):
    for name in (".env", "deploy/[old] .netrc/.netrc", ".env.example"):
        plain.write(name, "SHOP=walrus\n")
    assert "ignore .env, deploy/" in plain.cli("init").stdout
    assert plain.commit().returncode == 0 and plain.git("grep", "-l", "walrus", "HEAD") == "HEAD:.env.example"
