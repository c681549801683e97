"""What is a secret, in prose and in code, and which hook refuses it where."""

import base64
import gzip
import io
import random
import socket
import tarfile

import pytest
from support import AWS_KEY, GITHUB_TOKEN, PASSWORD, RARE_TOKEN, TODAY, Repo, bullets, private_key

from benchmarks.gate import made_up_keys
from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.secrets.credential_files import credential_kind
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import Scan, secrets_in
from gitmemory.core.text.secrets.variables import secret_values

HEX = "0f1e2d3c4b5a6978" + "8796a5b4c3d2e1f0"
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
    assert secrets_in(text) == [] and Scan().mask(text) == text


@pytest.mark.parametrize("key", made_up_keys(), ids=lambda key: key[:5])
def test_the_scan_knows_a_vendors_key_by_its_form_alone(key):
    text = f"Café ☕ tried ({key}), twice."
    assert Scan().mask(text) == redact(text) == "Café ☕ tried ([REDACTED]), twice."


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", '\\n" +\n  "', "\n> "])
def test_no_line_of_a_private_key_outlives_the_mask(line_end):
    lines = private_key().splitlines()
    masked = redact(f"key: {line_end.join(lines)} done")
    assert not any(line in masked for line in lines) and masked.endswith(" done")


@pytest.mark.parametrize("seed", range(5))
def test_masking_leaves_no_secret_and_keeps_the_lines(seed):
    rng = random.Random(seed)
    parts = [
        AWS_KEY,
        GITHUB_TOKEN,
        RARE_TOKEN,
        f"password: {PASSWORD}",
        "sales",
        "é",
        "東京",
        "\n",
        "\x1b[0m",
        "\\n",
        "(",
        "),",
    ]
    for _ in range(100):
        text = " ".join(rng.choices(parts, k=8))
        masked = Scan().mask(text)
        assert not any(each in masked for each in (AWS_KEY, GITHUB_TOKEN, RARE_TOKEN, PASSWORD)), text
        assert [masked.count(each) for each in ("\n", "sales", "東京")] == [
            text.count(each) for each in ("\n", "sales", "東京")
        ]


def packed(name, content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return gzip.compress(archive.getvalue())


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
    assert bool(Scan().leaks_in(path, content if isinstance(content, bytes) else content.encode())) == is_secret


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
    assert bool(credential_kind(path, content.encode())) == is_credential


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


def test_the_scan_opens_no_connection(repo):
    """Any use of the network would go through this proxy."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        repo.save({"app.py": f"{RARE_TOKEN}\n{GITHUB_TOKEN}\n"})
        done = repo.cli(
            "audit", env=dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"), address) | {"NO_PROXY": ""}
        )
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert done.stdout.count("error[secret]") == 2


class TestCommitHook:
    @pytest.mark.parametrize(
        ("path", "content"),
        [
            ("src/app.py", f"TOKEN = '{GITHUB_TOKEN}'\n"),
            ("account.json", private_key().replace("\n", "\\n")),
            ("data.db", f"\0\0{AWS_KEY}\0"),
            (".env", f"DB_PASS={PASSWORD}\n"),
            ("MEMORY.md", bullets(f"{TODAY} Linear takes {RARE_TOKEN}, it seems")),
        ],
    )
    def test_it_refuses_a_secret_in_any_file_and_does_not_repeat_it(self, repo, path, content):
        repo.write(path, content)
        said = repo.commit().stderr
        assert f"{path}:1:" in said and "error[secret]" in said
        assert not any(each in said for each in (GITHUB_TOKEN, AWS_KEY, PASSWORD, RARE_TOKEN))

    def test_it_refuses_a_token_in_the_message(self, repo):
        repo.write("a.txt", "a")
        assert "(commit message):1:5: error[secret]" in repo.commit(f"Use {GITHUB_TOKEN}").stderr

    def test_it_passes_a_secret_that_was_there_and_is_only_moved(self, repo):
        repo.save({"old.py": f"KEY = '{AWS_KEY}'\n"})
        repo.git("mv", "old.py", "new.py")
        assert repo.commit().returncode == 0

    @pytest.mark.parametrize("config", ["", "format = 1\n"])
    def test_it_refuses_one_in_a_note_under_any_format(self, repo, config):
        repo.save({".gitmemory.toml": f'{config}[files]\nnotes = ["notes/*.md"]\n'})
        repo.write("notes/cloud.md", f"- Password for the bucket: {PASSWORD}\n")
        assert "error[secret]" in repo.commit().stderr


class TestPushAndAudit:
    def test_both_hooks_and_the_audit_find_what_the_commit_hook_does(self, repo, origin):
        repo.write("app.js", f"send('{RARE_TOKEN}')\n")
        assert "app.js:1:7: error[secret]" in repo.commit().stderr
        repo.save()
        origin.memory.init()
        for options in ([], ["--no-verify"]):
            refused = repo.run("git", "push", *options)
            assert refused.returncode and "app.js:1:7: error[secret]" in refused.stderr
        repo.save({"app.js": None})
        assert [(each.path, each.level) for each in repo.memory.audit()] == [("app.js", "error")]

    def test_no_other_finding_quotes_its_line(self, repo):
        repo.save(f"- Undated {RARE_TOKEN}\n")
        said = repo.cli("audit").stdout
        assert "undated-entry" in said and "error[secret]" in said and RARE_TOKEN not in said

    def test_the_owner_publishes_a_false_hit_once(self, repo, origin):
        origin.memory.init()
        repo.write("tests/a fixture.py", f"KEY = '{AWS_KEY}'\n")
        repo.write("draft.txt", "Not yet")
        assert "gitmemory publish 'tests/a fixture.py'" in repo.commit().stderr
        assert repo.cli("publish", "a fixture.py", cwd="tests").returncode == 0 and repo.status == "A  draft.txt"
        repo.append("tests/a fixture.py", "OTHER = 1\n")
        assert repo.commit().returncode == repo.run("git", "push").returncode == repo.cli("audit").returncode == 0

    def test_a_run_cannot_publish_and_its_trailer_counts_for_nothing(self, repo):
        repo.write("key.py", AWS_KEY)
        assert "only the owner" in repo.cli("publish", "key.py", env={"GITMEMORY_RUN": "r1"}).stderr
        repo.save(message="Add\n\nMemory-Publish: key.py\nMemory-Run: r1")
        assert [each.rule for each in repo.memory.audit()] == ["secret"]

    @pytest.mark.parametrize(("name", "why"), [("gone", "is not there"), ("TODO.md", "as it is"), ("src", "no file")])
    def test_publish_says_why_it_did_nothing(self, repo, name, why):
        repo.write("src/a.py", "a")
        head = repo.head
        with pytest.raises(UsageError, match=why):
            repo.memory.publish("src/a.py", name)
        assert repo.head == head


def test_init_keeps_credentials_out_of_the_adopting_commit(plain):
    for name in (".env", "deploy/[old] .netrc/.netrc", ".env.example"):
        plain.write(name, "SHOP=walrus\n")
    assert "ignore .env, deploy/" in plain.cli("init").stdout
    assert plain.commit().returncode == 0 and plain.git("grep", "-l", "walrus", "HEAD") == "HEAD:.env.example"


@pytest.mark.parametrize("name", ["local.txt", "link", "private/a.txt", ".git/config", "../.netrc"])
def test_evidence_is_no_file_that_is_kept_out_of_git(repo, name):
    repo.save({".gitignore": "local.txt\nprivate/\n"})
    for each in ("local.txt", "private/a.txt", "../.netrc"):
        repo.write(each, "PORT=8080\n")
    (repo.path / "link").symlink_to("local.txt")
    done = repo.cli("add", "The port is open", "--evidence", name)
    assert done.returncode == 2 and "--evidence -" in done.stderr and repo.status == "?? link"


def test_evidence_is_masked_by_the_scan_of_a_run(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path / "agent").adopt()
    monkeypatch.setenv("SHOP_TOKEN", HEX)
    repo.memory.add("It answers", evidence=f"GET /{HEX} with {RARE_TOKEN}".encode())
    (stored,) = repo.path.glob("evidence/*")
    assert stored.read_text() == "GET /[REDACTED] with [REDACTED]\n"
