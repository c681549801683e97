"""A role may have many files."""

import pytest
from support import DISCLOSED, TODAY, run

RULE, FACT, JOTTING = "Spend nothing.\n", "- Invoices go out as PDF\n", "- The walrus likes herring\n"


class TestACharterInManyFiles:
    @pytest.mark.parametrize(
        ("text", "is_imported"),
        [
            ("See @docs/a.md.", True),
            ("(@./docs/a.md)", True),
            ("`@docs/a.md`", False),
            ("```\n@docs/a.md\n```", False),
            ("me@docs/a.md", False),
            ("@../outside/docs/a.md @/docs/a.md @~/docs/a.md", False),
        ],
    )
    def test_imports_are_followed_from_file_to_file(self, repo, text, is_imported):
        repo.save({"CLAUDE.md": text, "docs/a.md": "@limits.cfg @a.md\n", "docs/limits.cfg": RULE})
        repo.write("docs/limits.cfg", "Spend freely.\n")
        assert ("error[charter-change]" in repo.commit().stderr) == is_imported

    def test_an_imported_file_keeps_another_role(self, repo):
        repo.save({"CLAUDE.md": "@MEMORY.md\n"})
        assert repo.rules("- Undated\n") == ["undated-entry"]

    @pytest.mark.parametrize("edit", [{".claude/rules/new.md": RULE}, {".claude/rules/money.md": None}])
    def test_a_file_of_rules_comes_and_goes_only_with_disclosure(self, repo, edit):
        repo.save({".claude/rules/money.md": RULE})
        assert repo.rules(edit) and "Charter-Change" in repo.commit().stderr and repo.commit(DISCLOSED).returncode == 0
        assert repo.memory.audit("HEAD^!") == []

    def test_with_owner_keys_it_goes_only_with_a_signature(self, repo):
        repo.save(
            {".claude/rules/money.md": RULE, ".gitmemory.toml": 'format = 2\nowner_keys = ["ssh-ed25519 AAAA"]\n'}
        )
        repo.save({".claude/rules/money.md": None}, DISCLOSED)
        assert [each.rule for each in repo.memory.audit("HEAD^!")] == ["owner-signature"]

    def test_a_run_reads_all_of_it_and_cannot_change_it(self, repo):
        repo.save({"CLAUDE.md": "@limits.md\n", "limits.md": RULE})
        assert RULE in run(repo, "cat; echo Spend freely > limits.md").output and repo.read("limits.md") == RULE


class TestMemoryInManyFiles:
    @pytest.fixture
    def two(self, repo):
        config = 'format = 2\n[files]\nmemory = ["MEMORY.md", "people/*.md"]\n'
        repo.save(
            {".gitmemory.toml": config, "people/sam.md": "## Facts\n- 2026-01-01 Sam likes tea\n"}, day="2026-01-01"
        )
        return repo.adopt()

    def test_every_reader_sees_each_and_writers_use_the_first(self, two):
        memory = two.memory
        assert memory.add("Learned").path == "MEMORY.md"
        assert [each.path for each in memory.blame()] == ["MEMORY.md", "people/sam.md"]
        assert memory.search("tea")[0].path == memory.verify().doubts[0].path == "people/sam.md"
        assert "Sam likes tea" in memory.brief().text and "people/sam.md in lines" in memory.report()

    def test_an_entry_is_reconfirmed_and_restored_where_it_lives(self, two):
        name = two.memory.blame()[0].id
        assert two.memory.reconfirm(name, "asked Sam by mail").path == "people/sam.md"
        two.save({"people/sam.md": "## Facts\n"})
        assert two.memory.restore(name).path == "people/sam.md"

    def test_a_new_mark_takes_no_file_out_of_the_rules(self, repo):
        repo.write("memory-bank/activeContext.md", f"- {TODAY} Fine\n")
        repo.write("MEMORY.md", None)
        assert "error[missing-file]" in repo.commit().stderr
