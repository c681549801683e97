"""Each role says how it read its file."""

from sample_files import LEDGERS, LISTS, LOGS


def test_check_all_says_how_each_file_was_read_and_what_was_not(repo):
    files = {"LEDGER.md": LEDGERS["no sign"][0], "TODO.md": LISTS["a legend"], "HUMAN_DIRECTIVE.md": LOGS["a preamble"]}
    repo.save(files)
    said = repo.cli("check", "--all").stdout
    assert "Read LEDGER.md as ledger: 1 transaction counted\n  line 2: nothing says whether" in said
    assert "Read TODO.md as todo: 1 open, 0 blocked, 0 done\n  line 2: it explains the list" in said
    assert "2 in force, 0 archived; oldest first\n  line 3: it introduces the file" in said
    assert {each["path"] for each in repo.json("check", "--all")["files"]} >= set(files)
