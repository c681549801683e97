"""Search finds the exact entry, live or removed, for any text."""

import pytest
from support import bullets


@pytest.fixture
def filled(plain):
    plain.save(
        bullets(
            "2026-03-01 Sales: 5 (source: API)",
            "2026-02-01 The API has a rate-limit; don't poll it",
            "2026-01-01 Host: Hetzner",
        )
    )
    plain.save(
        bullets(
            "2026-03-02 Sales: 6 (source: API)",
            "2026-01-02 Host: Vultr",
            "2026-01-01 用户喜欢简短的邮件",
            "2026-01-01 Le café est fermé",
        )
    )
    return plain


def test_a_removed_entry_with_its_date(filled):
    (hit,) = filled.json("search", "What did we learn about the rate limit?")["results"]
    assert (hit["text"], hit["date"], hit["live"], hit["line"]) == (
        "2026-02-01 The API has a rate-limit; don't poll it",
        "2026-02-01",
        False,
        None,
    )


def test_the_versions_of_a_belief_are_one_hit(filled):
    assert [(hit.text, hit.live, hit.line) for hit in filled.memory.search("sales")] == [
        ("2026-03-02 Sales: 6 (source: API)", True, 1)
    ]


def test_words_that_only_an_old_version_had_find_that_version(filled):
    assert [(hit.text, hit.live) for hit in filled.memory.search("hetzner")] == [("2026-01-01 Host: Hetzner", False)]


@pytest.mark.parametrize(
    ("query", "found"),
    [("邮件", "用户"), ("件", "用户"), ("CAFE", "café"), ("polling", "poll"), ("2026-02-01", "poll")],
)
def test_scripts_accents_stems_and_dates(filled, query, found):
    assert found in filled.memory.search(query)[0].text


@pytest.mark.parametrize("query", ["", '"', "zz-top", "zz AND (", "NEAR(zz", "body:zz*", "\0", "\udcff", "zz " * 5000])
def test_any_text_is_a_query(filled, query):
    assert filled.memory.search(query) == []


def test_a_query_may_start_with_a_dash(filled):
    assert "Vultr" in filled.cli("search", "-host?").stdout and "Usage" in filled.cli("search", "-h").stdout


def test_live_and_newer_entries_win_near_ties(plain):
    gap = [f"2026-01-01 filler{letter}" for letter in "abcdefghi"]
    plain.save(
        bullets(
            "2026-01-01 Printer alpha",
            *gap[:3],
            "2026-01-03 Printer gamma",
            *gap[3:6],
            "2026-01-02 Printer omega",
            *gap[6:],
        )
    )
    plain.save(plain.read().replace("- 2026-01-03 Printer gamma\n", ""))
    assert [hit.text.split()[-1] for hit in plain.memory.search("printer")] == ["omega", "alpha", "gamma"]


def test_skills_uncommitted_entries_and_other_files_but_no_quarantine(repo):
    repo.write(
        "skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Ship the zebra\nversion: 1\n---\nRun the walrus script.\n",
    )
    repo.write("notes/other.md", "- A walrus note\n")
    repo.memory.add("Saw a walrus")
    assert {(hit.kind, hit.line) for hit in repo.memory.search("walrus")} == {
        ("skill", 6),
        ("entry", len(repo.read().splitlines())),
    }
    assert [hit.path for hit in repo.memory.search("walrus", file="notes/other.md")] == ["notes/other.md"]
    repo.memory.quarantine("skills/deploy")
    assert repo.memory.search("zebra") == [] and "zebra" not in repo.memory.brief().text


def test_a_missing_model_gets_a_one_line_remedy(filled, tmp_path):
    done = filled.cli("search", "--semantic", "x", env={"GITMEMORY_MODEL": str(tmp_path)})
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "model.onnx" in done.stderr


class TestLiveBeliefsComeFirst:
    LONG_BELIEF = "- The nightly backup has failed since the disk was swapped, and the owner has to replace the cable\n"

    def test_no_number_of_notes_crowds_one_out(self, plain):
        diary = "".join(f"- Backup {number}\n" for number in range(80))
        plain.save({"MEMORY.md": self.LONG_BELIEF, "memory/2026-03-01.md": diary})
        assert [hit.kind for hit in plain.memory.search("backup", 2)] == ["entry", "note"]

    def test_removed_text_comes_after(self, plain):
        plain.save({"MEMORY.md": self.LONG_BELIEF + "- Backup done\n"})
        plain.save({"MEMORY.md": self.LONG_BELIEF})
        assert [hit.live for hit in plain.memory.search("backup")] == [True, False]

    def test_a_note_with_more_of_the_words_still_wins(self, plain):
        plain.save(
            {"MEMORY.md": self.LONG_BELIEF, "memory/2026-03-01.md": "- Backup key is in the safe\n- Rain\n- Fog\n"}
        )
        assert plain.memory.search("backup key safe")[0].kind == "note"

    def test_a_standing_rule_comes_before_a_diary_that_applies_it(self, plain):
        rules = "## Rules\n- Take a backup before each upgrade\n- Lock the door\n- Feed the cat\n- Sweep up\n"
        plain.save({"MEMORY.md": f"# Memory\n{rules}## 2026-03-01\n- Took the backup today\n"})
        assert [hit.section for hit in plain.memory.search("backup")] == [("Memory", "Rules"), ("Memory", "2026-03-01")]


def test_an_older_wording_of_a_live_entry_is_not_called_removed(filled):
    assert "MEMORY.md (older wording of a live entry)" in filled.cli("search", "Hetzner").stdout
    assert "MEMORY.md (removed)" in filled.cli("search", "poll").stdout
