"""Importing a file that is empty, or has a date that cannot be read."""

import pytest


def test_an_import_keeps_and_names_a_date_that_it_cannot_read(repo, tmp_path):
    (tmp_path / "facts.json").write_text('{"recentDecisions": [{"time": "05/06/2026", "d": "Close on Mondays"}]}')
    assert repo.memory.import_file(tmp_path / "facts.json").unread_dates == ["05/06/2026"]
    assert '"05/06/2026" names no single day' in repo.read()


@pytest.mark.parametrize(("name", "text"), [("a.yaml", ""), ("a.json", "{}"), ("a.json", '{"goals": []}')])
def test_an_empty_import_is_refused(repo, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert repo.cli("import", str(tmp_path / name)).returncode == 2
