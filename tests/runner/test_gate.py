"""What a run publishes: a file that may not pass is held back as it is, and only our own text is masked."""

import sqlite3
from contextlib import closing

import pytest
from scripted_runs import LESSON, copying_command
from support import (
    AWS_KEY,
    GITHUB_TOKEN,
    PASSWORD,
    RARE_TOKEN,
    TODAY,
    Repo,
    mostly_slow,
    needs,
    private_key,
    problems,
    run,
)

SECRET_FILES = {
    "app.py": (f"TOKEN = '{GITHUB_TOKEN}'\r\n", GITHUB_TOKEN),
    "odd [name]'s.js": (f"send('{RARE_TOKEN}')\n", RARE_TOKEN),
    ".env": ("SHOP=walrus-tundra\n", "walrus-tundra"),
    "account.json": (private_key().replace("\n", "\\n"), private_key().splitlines()[5]),
    "jar.txt": ("# Netscape HTTP Cookie File\n.a.example\tTRUE\t/\tTRUE\t0\tsid\tk3x9q\n", "k3x9q"),
    "skills/deploy/run.sh": (f"DB_PASS={PASSWORD}\n", PASSWORD),
    "wide.txt": (f"\ufeff{AWS_KEY}\n".encode("utf-16-le"), AWS_KEY),
}


@pytest.mark.parametrize(
    "then",
    mostly_slow(["git add -A; git commit -qm Work", "true", "git add -A; git commit -qnm Work; git push -q"]),
)
def test_a_file_with_a_secret_stays_on_the_disk_and_the_rest_goes_out(repo, origin, then):
    files = {name: content for name, (content, _) in SECRET_FILES.items()}
    run(repo, f"{copying_command(repo, files)}; echo fine > fine.py; {LESSON}; {then}")
    for name, (_, secret) in SECRET_FILES.items():
        assert (repo.path / name).read_bytes() == (repo.path / "../made" / name).read_bytes()
        assert secret not in origin.objects and name not in repo.git("ls-files", "-z").split("\0")
    assert origin.git("show", "main:fine.py") == "fine" and "short titles" in origin.git("show", "main:MEMORY.md")
    assert len(needs(repo, "held")) == len(files) and origin.head == repo.head


def test_ordinary_code_and_a_database_go_out_as_they_are(repo, origin, tmp_path):
    code = "def login(raw):\n    password = base64.b64decode(raw)\n"
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("CREATE TABLE users AS SELECT 'password = digest2(raw)' AS note")
    result = run(repo, f"{copying_command(repo, {'auth.py': code})}; cp ../shop.db .")
    assert result.notes == [] and origin.git("show", "main:auth.py") == code.strip()
    assert origin.git("rev-parse", "main:shop.db") == repo.git("hash-object", "../shop.db")


@pytest.mark.slow
def test_the_agents_commits_keep_their_messages_without_the_secret(repo, origin):
    repo.save({"app.js": "one\n"})
    script = f"""echo a > a.txt; git add -A; git commit -qm First
    echo "send('{RARE_TOKEN}')" >> app.js; echo b > b.txt; git add -A; git commit -qnm Second
    echo more >> app.js; rm a.txt; git commit -qnam 'Third, with {GITHUB_TOKEN}'"""
    run(repo, script)
    assert origin.git("log", "-4", "--format=%s").splitlines()[1:] == ["Third, with [REDACTED]", "Second", "First"]
    assert RARE_TOKEN not in origin.objects and GITHUB_TOKEN not in origin.objects
    assert repo.status == "M app.js" and repo.read("app.js").endswith("more\n") and not (repo.path / "a.txt").exists()


@pytest.mark.slow
def test_a_secret_that_a_later_commit_deletes_is_not_in_the_history_either(repo, origin):
    run(repo, f"echo {AWS_KEY} > k; git add k; git commit -qnm Add; git rm -q k; git commit -qm Remove")
    assert AWS_KEY not in origin.objects and origin.head == repo.head and needs(repo, "held") == []


@pytest.mark.slow
@pytest.mark.parametrize("then", ["true", "git add -A; git commit -qm Build"])
def test_a_file_past_the_limit_blocks_no_push(repo, origin, then):
    run(repo, f"mkdir dist; truncate -s 50000001 dist/app.img; {LESSON}; {then}")
    assert "is over 50 MB" in needs(repo, "held")[0].text and origin.head == repo.head
    assert "dist" not in origin.git("log", "--name-only", "--format=")
    run(repo, "rm -r dist")
    assert needs(repo, "held") == [] and repo.status == ""


class TestFilters:
    @pytest.fixture(autouse=True)
    def encrypted(self, repo):
        for name, value in {"clean": "base64", "smudge": "base64 -d", "required": "true"}.items():
            repo.git("config", f"filter.crypt.{name}", value)
        repo.save({".gitattributes": "secrets/** filter=crypt\n", "secrets/prod.env": f"A={GITHUB_TOKEN}\n"})

    def test_an_encrypted_file_is_judged_as_git_stores_it(self, repo, origin):
        result = run(repo, f"echo B={RARE_TOKEN} | tee secrets/new.env >> secrets/prod.env")
        assert result.notes == [] and repo.status == "" and origin.head == repo.head
        assert (
            repo.read("secrets/prod.env") == f"A={GITHUB_TOKEN}\nB={RARE_TOKEN}\n" and RARE_TOKEN not in origin.objects
        )

    @pytest.mark.slow
    def test_a_filter_that_fails_holds_back_only_its_file(self, repo, origin):
        repo.git("config", "filter.crypt.clean", "grep -v locked | base64 | grep .")
        run(repo, f"echo locked > secrets/new.txt; {LESSON}")
        assert "fails in its git filter" in needs(repo, "held")[0].text and "short titles" in origin.objects

    @pytest.mark.slow
    def test_a_file_in_lfs_is_judged_by_what_would_be_uploaded(self, repo, origin):
        clean = """cat > .git/new; id=$(sha256sum < .git/new | cut -c-64)
        folder=.git/lfs/objects/$(echo $id | cut -c1-2)/$(echo $id | cut -c3-4); mkdir -p $folder; mv .git/new $folder/$id
        printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%%s\\nsize 1\\n' $id"""
        repo.git("config", "filter.lfs.clean", clean)
        repo.save({".gitattributes": "*.csv filter=lfs\n", "secrets/prod.env": None})
        run(repo, f"echo {RARE_TOKEN} > keys.csv; echo 1,2 > sales.csv; git add -A; git commit -qnm Data")
        assert repo.status == "?? keys.csv" and "oid sha256" in origin.git("show", "main:sales.csv")


class TestSubmodules:
    @pytest.fixture(autouse=True)
    def library(self, repo, tmp_path):
        seed = Repo.create(tmp_path / "seed")
        seed.save({"lib.py": "one\n"})
        seed.clone(tmp_path / "lib.git", "--bare")
        repo.git("submodule", "-q", "add", str(tmp_path / "lib.git"), "lib")
        repo.save()

    @pytest.mark.slow
    @pytest.mark.parametrize("then", ["true", "git commit -qam Bump"])
    def test_an_unpushed_commit_waits_until_it_is_pushed(self, repo, origin, tmp_path, then):
        run(repo, f"(cd lib; echo two >> lib.py; git commit -qam Fix); {then}")
        assert origin.clone(tmp_path / "early", "--recurse-submodules").read("lib/lib.py") == "one\n"
        assert "submodule commit that is not pushed" in needs(repo, "held")[0].text
        run(repo, "git -C lib push -q")
        assert origin.clone(tmp_path / "late", "--recurse-submodules").read("lib/lib.py") == "one\ntwo\n"

    @pytest.mark.slow
    def test_a_nested_repository_that_the_agent_commits_breaks_no_clone(self, repo, origin):
        run(repo, "git clone -q ../seed vendor; git add -A; git commit -qm Vendor")
        assert "vendor" not in origin.git("ls-tree", "main") and origin.head == repo.head

    def test_uncommitted_work_in_one_is_told(self, repo):
        assert "uncommitted in the submodule lib" in run(repo, "echo two >> lib/lib.py").notes[0]


def test_the_owners_unpushed_secret_stops_the_push_until_they_waive_it(repo, origin):
    commit = repo.save({"app.js": f"{RARE_TOKEN}\n"})
    run(repo, f"git commit -q --allow-empty -m Waive -m 'Memory-Waive: {commit} says the agent'")
    assert RARE_TOKEN not in origin.objects and f"{commit[:8]} has a secret in app.js" in needs(repo, "sync")[0].text
    repo.save(message=f"Waive\n\nMemory-Waive: {commit} it is made up")
    repo.memory.tick()
    assert origin.head == repo.head and problems(repo) == []


@pytest.mark.parametrize(("is_committed", "is_out"), mostly_slow([(False, False), (True, True)]))
def test_only_the_committed_config_turns_the_scan_off(repo, origin, is_committed, is_out):
    off = '[rules]\nsecret = "off"'
    if is_committed:
        repo.configure(off)
    run(repo, f"printf 'format = 1\n{off}\n' > .gitmemory.toml; echo '- {TODAY} Key {AWS_KEY}' | tee k >> MEMORY.md")
    assert (AWS_KEY in origin.objects) == is_out and origin.head == repo.head


@pytest.mark.slow
def test_a_secret_in_a_folder_that_is_set_aside_is_held_there(repo, origin):
    result = run(repo, f"rm TODO.md; mkdir TODO.md; echo {AWS_KEY} > TODO.md/x; ln -s .git/key link")
    assert AWS_KEY not in origin.objects and str((repo.path / "link").readlink()) == origin.git("show", "main:link")
    assert result.run and AWS_KEY in "".join(each.read_text() for each in repo.path.rglob("TODO.md/x"))
