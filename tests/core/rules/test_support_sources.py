"""Whether what an entry cites exists and contains its figures."""

import random

import pytest
from support import DISCLOSED, LEDGER_HEAD, TODAY, bullets, days_ago, run

from gitmemory import Refused
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.rules.support import OpenedSource, assess_support
from gitmemory.core.text.numbers.spellings import SourceNumbers


class CitedText:
    """Every file that an entry cites has this text."""

    def __init__(self, text):
        self.text = text

    def open(self, reference, citing):
        return OpenedSource(reference.name, SourceNumbers(self.text))


def reasons(repo):
    return [(each.reason, each.message) for each in repo.memory.verify().doubts]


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
def test_a_figure_is_held_however_it_is_spelled_and_never_by_a_part_of_another(figure, holding, lacking):
    (entry,) = MEMORY.read(bullets(f"{TODAY} We had {figure} (source: data/seen.txt)")).entries
    assert assess_support(entry, "MEMORY.md", CitedText(holding)).support == "evidenced"
    assert assess_support(entry, "MEMORY.md", CitedText(lacking)).support == "broken"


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


@pytest.mark.slow
def test_a_run_may_be_cited_while_it_is_open_and_after_its_record_is_pruned(repo):
    done = run(repo, 'gitmemory add "The import works" --source "run $GITMEMORY_RUN" 2>&1 && git commit -qam Work 2>&1')
    assert "broken-source" not in done.output and repo.belief("import").support == "named"
    repo.save({f"runs/{done.run}.md": None})
    assert repo.belief("import").support == "named" and repo.memory.audit() == []


def test_a_cited_file_that_was_never_added_is_named_as_such(repo):
    repo.write("data/new.csv", "900")
    repo.memory.add("Revenue $900", source="data/new.csv")
    assert "not staged with `git add`" in repo.run("git", "commit", "-qam", "Work").stderr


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
        why = 'data/sales.csv does not contain "$900"'
        assert ("broken-source", why) in reasons(old) and old.cli("verify").returncode == 1
        for command in (["verify"], ["blame"], ["show", name], ["brief"]):
            assert why in old.cli(*command).stdout
        assert "broken source]" in old.memory.brief().text and "data/sales.csv does not contain" in old.memory.report()
        assert old.memory.blame(rev=commit)[0].support == "evidenced"

    def test_a_file_that_is_gone_is_told_once_and_keeps_its_older_reason_in_json(self, old):
        old.save({"data/sales.csv": None})
        assert {"broken-source", "missing-path"} <= dict(reasons(old)).keys()
        assert old.cli("verify").stdout.count("does not exist") == 1

    def test_a_sound_reconfirmation_mends_it(self, old):
        old.save({"data/sales.csv": "950"})
        with pytest.raises(Refused, match="does not contain"):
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
