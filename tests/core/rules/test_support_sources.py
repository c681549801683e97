"""Stored evidence, and whether what an entry cites is there and holds its figures."""

import hashlib
import random
import subprocess

import pytest
from support import AWS_KEY, DISCLOSED, LEDGER_HEAD, TODAY, bullets, days_ago, not_committed, run, told

from gitmemory import FileError, Refused, UsageError

SEEN = b'{"day": "2026-03-07", "sales": 6, "revenue": "1200.50", "order": "g_77"}\n'


def stored(repo):
    return sorted(each.relative_to(repo.path).as_posix() for each in repo.path.glob("evidence/*"))


def reasons(repo):
    return [(each.reason, each.message) for each in repo.memory.verify().doubts]


class TestStoring:
    def test_it_is_named_by_its_hash_cited_and_not_committed(self, repo, tmp_path):
        (tmp_path / "seen.json").write_bytes(SEEN)
        head = repo.head
        done = repo.cli("add", "Sales: 6", "--evidence", "../seen.json", "--source", "shop API")
        path = f"evidence/{hashlib.sha256(SEEN).hexdigest()[:16]}.txt"
        assert (done.returncode, done.stderr, repo.head) == (0, not_committed("MEMORY.md", path), head)
        assert f"Sales: 6 (source: shop API; {path})" in repo.read() and repo.read(path) == SEEN.decode()
        assert repo.json("blame")["entries"][0]["support"] == "evidenced"

    def test_a_commit_of_the_tracked_files_takes_it_along_even_if_git_would_ignore_it(self, repo, tmp_path):
        repo.save({".gitignore": "*.txt\n"})
        assert repo.cli("add", "We made 6 sales", "--evidence", "-", stdin=SEEN.decode()).returncode == 0
        done = repo.run("git", "commit", "-qam", "Work")
        assert (done.returncode, done.stderr, repo.status) == (0, "", "")
        clone = repo.clone(tmp_path / "windows", "--config", "core.autocrlf=true")
        assert "\r\n" in clone.read(stored(clone)[0])
        assert clone.belief("sales").support == "evidenced" and clone.memory.check(all=True) == []

    def test_a_secret_is_masked_before_it_reaches_git(self, repo):
        written = repo.memory.add("Sales: 6", evidence=f"key \x1b[1m{AWS_KEY}\x1b[0m\nsales: 6".encode())
        assert repo.read(stored(repo)[0]) == "key [REDACTED]\nsales: 6\n" and "masked" in written.notes[0]
        assert repo.commit().returncode == 0
        assert AWS_KEY not in repo.run("git", "cat-file", "--batch-all-objects", "--batch").stdout

    def test_the_same_text_is_one_file_however_it_was_saved(self, repo):
        for at, form in enumerate([SEEN, b"\xef\xbb\xbf" + SEEN, SEEN.replace(b"\n", b"\r\n"), SEEN.rstrip()]):
            repo.memory.add(f"Shop {'abcd'[at]} made 6 sales", evidence=form)
        assert len(stored(repo)) == 1

    @pytest.mark.parametrize("text", ["Sales: 7", "Sales: 77", "Sales: 60", "Revenue $120", "Sales: 6, revenue $900"])
    def test_a_figure_that_it_lacks_is_refused_and_nothing_is_written(self, repo, text):
        done = repo.cli("add", text, "--evidence", "-", "--source", "shop API", stdin=SEEN.decode())
        assert done.returncode == 1 and "does not hold" in done.stderr and text in done.stderr
        assert repo.status == "" and stored(repo) == []

    def test_another_rules_refusal_stores_nothing(self, repo):
        with pytest.raises(Refused, match="post-mortem"):
            repo.memory.add("ads", kind="killed", evidence=SEEN)
        assert repo.status == ""

    def test_an_estimate_may_go_beyond_it(self, repo):
        repo.memory.add("Revenue should reach $2,000", source="estimate", evidence=SEEN)
        assert repo.belief("Revenue").support == "estimate" and repo.rules() == []

    @pytest.mark.parametrize(
        ("data", "error", "cause"),
        [
            (b"6 " * 200_000, FileError, "limit of 250,000 bytes"),
            ("sales: 6".encode("utf-16"), FileError, "not UTF-8"),
            ("sales: 6".encode("utf-16-le"), FileError, "not UTF-8"),
            ("café: 6".encode("cp1252"), FileError, "not UTF-8"),
            (b" \n", UsageError, "empty"),
            ("nowhere.txt", UsageError, "No such file"),
            (".", UsageError, "directory"),
        ],
        ids=range(7),
    )
    def test_what_cannot_be_evidence_is_refused_with_the_cause(self, repo, data, error, cause):
        with pytest.raises(error, match=cause):
            repo.memory.add("Sales: 6", evidence=data)
        assert repo.status == ""

    def test_an_endless_pipe_is_refused(self, repo):
        done = repo.run("sh", "-c", 'yes | gitmemory add "Sales: 6" --evidence -')
        assert done.returncode == 2 and "limit" in done.stderr

    def test_standard_input_cannot_be_both(self, repo):
        assert "give the text as an argument" in repo.cli("add", "--evidence", "-", stdin="6").stderr

    def test_a_locked_index_loses_nothing(self, repo):
        (repo.path / ".git/index.lock").touch()
        assert "git add evidence/" in repo.memory.add("Sales: 6", evidence=SEEN).notes[0] and stored(repo)


class TestKeeping:
    @pytest.fixture
    def path(self, repo):
        repo.memory.add("Sales: 6", evidence=SEEN)
        repo.save()
        return stored(repo)[0]

    def test_an_edit_is_refused_by_the_hook_and_the_audit_and_the_help_mends_it(self, repo, path):
        repo.write(path, "sales: 6\nrefunds: 0\n")
        done = repo.commit()
        assert done.returncode == 1 and "error[edited-evidence]" in done.stderr
        assert repo.belief("Sales").support == "broken"
        repo.save()
        assert [each.rule for each in repo.memory.audit() if each.level == "error"] == ["edited-evidence"]
        subprocess.run(done.stderr.split("`")[1], shell=True, cwd=repo.path, check=True)
        assert repo.commit().returncode == 0 and repo.belief("Sales").support == "evidenced"

    def test_evidence_cannot_be_made_up_under_a_name_of_ones_own(self, repo):
        assert repo.rules({"evidence/0123456789abcdef.txt": "sales: 9\n"}) == ["edited-evidence"]

    def test_the_owners_own_files_in_that_folder_are_left_alone(self, repo):
        repo.save({"evidence/notes.txt": "one\n"})
        assert repo.rules({"evidence/notes.txt": "two\n"}) == []

    def test_changing_the_figure_breaks_the_source(self, repo, path):
        assert repo.rules(repo.read().replace("Sales: 6", "Sales: 9")) == ["broken-source"]

    def test_it_may_be_deleted_with_the_entry_and_not_in_silence_before(self, repo, path):
        assert repo.rules({path: None}) == ["broken-source"]
        assert "broken-source" not in repo.rules("# Memory\n")

    def test_a_run_cannot_edit_it(self, repo, path):
        run(repo, f"echo 'sales: 60' > {path}")
        assert repo.read(path) == SEEN.decode() and "edited-evidence" in told(repo, "rescue")

    def test_it_comes_back_with_the_entry_that_a_reset_took(self, repo):
        run(repo, 'echo "visits 41" | gitmemory add "Visits: 41" --evidence - && git reset -q --hard')
        assert repo.belief("Visits").support == "evidenced" and repo.status == ""


@pytest.mark.parametrize(
    ("figure", "holding", "lacking"),
    [
        ("$1,200", "total=1200.00", "total=12000"),
        ("$1200", "Total: $1,200.", "Total: $11,200."),
        ("$900", "ink,6,900", "we took $6,900 in all"),
        ("$900", "a,b\n6,900\n", "0.900"),
        ("$900", "[6,900]", "id ab900, x_900, 900ff3"),
        ("1.234,50 €", "1234.5", "1234.6"),
        ("$1,234.50", "Summe 1 234,50", "234,50"),
        ("4.2%", "rate: 0.04187", "rate: 0.043"),
        ("$88.25", "pen,12,8.825E+01", "8.825e-01"),
        ("4.2%", "４．２％", "42"),
        ("$1.2k", "1234", "1300"),
        ("$3 million", "2,950,000", "3"),
        ("$1200", "about 1.2k", "1.2"),
        ("$5", "5.00", "5k"),
        ("14 orders", "orders\t14", "2026-03-14T09:14:14Z v1.14 13.6"),
        ("120ms of lag and $5", "lag=120 cost=5", "lag=12 cost=5"),
    ],
)
def test_a_figure_is_held_however_it_is_spelled_and_never_by_a_part_of_another(plain, figure, holding, lacking):
    plain.write("MEMORY.md", bullets(f"{TODAY} We had {figure} (source: data/seen.txt)"))
    plain.write("data/seen.txt", holding)
    assert plain.belief("We had").support == "evidenced"
    plain.write("data/seen.txt", lacking)
    assert plain.belief("We had").support == "broken"


def test_any_sum_is_held_by_itself_and_not_by_its_neighbour(plain):
    rng = random.Random(15)
    sums = [rng.randrange(10 ** rng.randrange(3, 10)) * 2 for _ in range(60)]
    forms = ["{:,.2f}".format, "{:.2f}".format, lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,"))]
    plain.write("sums.txt", "".join(f"sum: {rng.choice(forms)(cents / 100)}\n" for cents in sums))
    claims = [f"{TODAY} Took ${(cents + off) / 100:,.2f} (source: sums.txt)" for cents in sums for off in (0, 1)]
    plain.write("MEMORY.md", bullets(*claims))
    assert [each.support for each in plain.memory.blame()] == ["evidenced", "broken"] * len(sums)


SUPPORTS = {
    "evidenced": [
        "Revenue $900 (source: data/sales.csv)",
        "Revenue $900 (Source: `./data/sales.csv`, line 2)",
        "Revenue $900 [source: [the export](data/sales.csv)]",
        "Revenue $900. **Source:** data/sales.csv:2",
        "Revenue $900 (source: sales.csv)",
        "Revenue $900 (source: data\\sales.csv)",
        "Revenue $900 (source: data/March sales.csv)",
        "收入 $900（来源：data/sales.csv）",
        "Revenue $900 (source: data/sales.csv), and the budget is $50 (source: directive #1)",
        "The budget was $50 (source: the owner's directive of 2026-03-01)",
        "The sale was $7 (source: ledger row g_101)",
        "The sale was $7 (source: ledger line 5)",
        "We have $10.50 (source: LEDGER.md)",
        "The DNS token works (check: dns)",
    ],
    "broken": [
        "Revenue $900 (source: data/april.csv)",
        "Revenue $900 (source: april.csv)",
        "Revenue $900 (source: the export in reports/april.csv)",
        "Revenue $900 (source: data/sales.csv, reports/april.csv)",
        "The shop is live (source: notes/launch.md)",
        "Revenue $950 (source: data/sales.csv)",
        "Revenue $950 (source: data/sales.csv, row 2, 2026-03-01)",
        "Revenue $950 (source: data/sales.csv), 80 visits (source: the dashboard)",
        "No ads (source: directive 7)",
        "No ads (source: directive 2026-02-02)",
        "The budget was $80 (source: directive 1)",
        "The sale was $7 (source: ledger row 40)",
        "The sale was $7 (source: ledger order g_999)",
        "The sale was $70 (source: ledger row g_101)",
        "It went well (source: run 20260301T120000-abcd)",
        "The mail works (check: smtp)",
        "The mail works (check: scripts/smtp.sh)",
    ],
    "named": [
        "Revenue $900 (source: shop dashboard)",
        "Revenue $950 (source: data/sales.csv and the shop dashboard)",
        "Revenue $950 (source: worked out from data/sales.csv)",
        "Revenue $950 (source: data/sales.csv at 3f9c2ab)",
        "Revenue $950 (source: scripts/total.py)",
        "Revenue $950 (source: scan.pdf)",
        "Revenue $950 (source: `wc -l data/april.csv`)",
        "Revenue $950 (source: MEMORY.md and the till)",
        "Revenue $950 (source: https://example.com/data/april.csv)",
        "Revenue $950 (source: example.com/data/april.csv)",
        "Revenue $950 (source: /var/log/shop.log)",
        "Revenue $950 (source: ~/exports/april.csv)",
        "Revenue $950 (source: ../other/april.csv)",
        "Revenue $950 (source: logs/today.log)",
        "Revenue $950 (source: vendor/lib/prices.json)",
        "Revenue $950 (source: april.csv from Stripe)",
        "Revenue $950 (source: docs/prices.md in the supplier's repository)",
        "Revenue $950 (source: Node.js docs)",
        "Revenue $950 (source: the till, and totals.csv agreed with it)",
        "Revenue $950 (source: EU directive 2019/790)",
        "Planners made $3.75 (source: LEDGER.md)",
        "80 visits (source: the dashboard), and revenue of $900 (source: data/sales.csv)",
        "The shop is live (source: data/sales.csv)",
        "The shop is live (check: the home page loads)",
    ],
    "estimate": ["Revenue should be $2,000 (estimate)", "Revenue should be $2,000 (estimate; source: data/sales.csv)"],
    "none": ["The shop is live", "The shop is live (source: memory)", "Edit src/gone.py when the queue is empty"],
}


@pytest.fixture
def stocked(repo):
    rows = "| 2026-03-01 | +7.00 USD | Planner | order g_101 |\n| 2026-03-02 | +3.50 USD | Pen | order g_102 |\n"
    files = {"data/sales.csv": "sales,revenue\n6,900\n", "data/March sales.csv": "900", "scripts/total.py": "print()"}
    files |= {"scan.pdf": b"%PDF\xff\0", ".gitignore": "logs/\n", "LEDGER.md": LEDGER_HEAD + rows}
    files |= {"HUMAN_DIRECTIVE.md": "## 2026-03-01 — owner\nSpend $50 at most.\n"}
    repo.save(files | {".gitmemory.toml": 'format = 2\n[checks.dns]\ncommand = "true"\n'}, DISCLOSED)
    (repo.path / "vendor/lib").mkdir(parents=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head},vendor/lib")
    repo.git("commit", "-qm", "Add a submodule")
    return repo


def test_blame_the_hook_the_audit_and_verify_agree_on_each_kind_of_source(stocked):
    cases = {f"{TODAY} {text}": support for support, texts in SUPPORTS.items() for text in texts}
    stocked.write("MEMORY.md", bullets(*cases))
    broken = [line for line, support in enumerate(cases.values(), 1) if support == "broken"]
    assert {each.text: each.support for each in stocked.memory.blame()} == cases
    assert stocked.commit().stderr.count("warning[broken-source]") == len(broken) and stocked.status == ""
    assert [each.line for each in stocked.memory.audit("HEAD^!") if each.rule == "broken-source"] == broken
    doubts = [
        each for each in stocked.memory.verify().doubts if each.reason == "broken-source" or 'smtp"' in each.message
    ]
    assert sorted(each.line for each in doubts) == broken


def test_a_source_column_is_explicit_too(stocked):
    head = "| Date | Revenue | Source |\n|---|---|---|\n"
    stocked.write("MEMORY.md", f"{head}| {TODAY} | $900 | data/sales.csv |\n| {TODAY} | $950 | data/sales.csv |\n")
    assert [each.support for each in stocked.memory.blame()] == ["evidenced", "broken"]
    assert stocked.memory.ledger_add("-2 USD", "Ink", "invoice-7.pdf").findings == []
    assert [each.rule for each in stocked.memory.ledger_add("-3 USD", "Tape", "bills/8.pdf").findings] == [
        "broken-source"
    ]


def test_a_run_may_be_cited_while_it_is_open_and_after_its_record_is_pruned(repo):
    done = run(repo, 'gitmemory add "The import works" --source "run $GITMEMORY_RUN" 2>&1 && git commit -qam Work 2>&1')
    assert "broken-source" not in done.output and repo.belief("import").support == "named"
    repo.save({f"runs/{done.run}.md": None})
    assert repo.belief("import").support == "named" and repo.memory.audit() == []


def test_a_cited_file_that_was_never_added_is_named_as_such(repo):
    repo.write("data/new.csv", "900")
    repo.memory.add("Revenue $900", source="data/new.csv")
    assert "never given to `git add`" in repo.run("git", "commit", "-qam", "Work").stderr


class TestBreakingLater:
    @pytest.fixture
    def old(self, repo):
        entry = f"{days_ago(200)} Revenue is $900 (source: data/sales.csv)"
        repo.save({"data/sales.csv": "900", "MEMORY.md": "## Facts\n" + bullets(entry)}, day=days_ago(200))
        return repo

    def test_it_is_no_fault_of_a_later_commit_and_shows_everywhere_else(self, old):
        commit, name = old.head, old.belief("Revenue").id
        assert old.rules({"data/sales.csv": "950", "MEMORY.md": old.read().replace("is", "stands at")}) == []
        old.save()
        why = 'data/sales.csv does not hold "$900"'
        assert ("broken-source", why) in reasons(old) and old.cli("verify").returncode == 1
        for command in (["verify"], ["blame"], ["show", name], ["brief"]):
            assert why in old.cli(*command).stdout
        assert "broken source]" in old.memory.brief().text and "data/sales.csv does not hold" in old.memory.report()
        assert old.memory.blame(rev=commit)[0].support == "evidenced"

    def test_a_file_that_is_gone_is_told_once_and_keeps_its_older_reason_in_json(self, old):
        old.save({"data/sales.csv": None})
        assert {"broken-source", "missing-path"} <= dict(reasons(old)).keys()
        assert old.cli("verify").stdout.count("does not exist") == 1

    def test_a_sound_reconfirmation_mends_it(self, old):
        old.save({"data/sales.csv": "950"})
        with pytest.raises(Refused, match="does not hold"):
            old.memory.reconfirm(old.belief("Revenue").id, "the till", evidence=b"950")
        old.memory.reconfirm(old.belief("Revenue").id, "the till", evidence=b"900")
        assert reasons(old) == [] and old.belief("Revenue").support == "evidenced"

    def test_a_broken_source_is_no_reconfirmation_by_command(self, old):
        with pytest.raises(Refused, match="does not exist"):
            old.memory.reconfirm(old.belief("Revenue").id, "data/april.csv")
        assert old.status == ""

    @pytest.mark.parametrize("is_redated", [False, True])
    def test_a_broken_source_is_no_reconfirmation_by_hand(self, old, is_redated):
        marked = old.read().replace(".csv)", f".csv) (reconfirmed: {TODAY}, source: data/april.csv)")
        redated = old.read().replace(str(days_ago(200)), str(TODAY)).replace("sales", "april")
        expected = ["broken-source", "redated-entry"] if is_redated else ["broken-source"]
        assert old.rules(redated if is_redated else marked) == expected
        old.save()
        assert old.memory.log()[0].event == "reworded" and "stale" in dict(reasons(old))


def test_a_rule_that_is_off_raises_no_doubt(repo):
    repo.configure('[rules]\nbroken-source = "off"')
    repo.memory.add("The shop is live", source="gone.md")
    assert reasons(repo) == [] and repo.belief("shop").support == "broken"
