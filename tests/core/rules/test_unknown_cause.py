"""A typed cause must name something, and the hook and the audit agree on what does."""

import pytest
from support import LEDGER_HEAD, bullets

from gitmemory.core.check import pending_history
from gitmemory.core.check.pending import check_pending
from gitmemory.core.check.pending_history import PendingHistory
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

pytestmark = pytest.mark.slow

VAN = "2026-03-01 The van is blue"


def cite(*ids):
    return f"2026-03-02 Order a sign (because: {', '.join(ids)})"


def commit_and_list_unknown(repo, files):
    """Commit an edit, and return the ids that it is warned about. The warnings before and after must be the same."""
    for path, text in files.items():
        repo.write(path, text)
    pending = [finding for finding in repo.memory.check() if finding.rule == "unknown-cause"]
    repo.save()
    audited = repo.cli("audit", "HEAD~..HEAD", "--format", "json").stdout
    assert audited.count("is not the id of any entry") == len(pending)
    return [finding.message.split('"')[1] for finding in pending]


def test_any_entry_can_be_a_cause(repo):
    repo.configure('[files]\nnotes = ["notes/*.md"]')
    files = {
        "MEMORY.md": bullets(VAN),
        "TODO.md": bullets("[ ] Wash the van"),
        "LEDGER.md": LEDGER_HEAD + "| 2026-03-01 | -9.00 USD | Soap for the van | till |\n",
        "HUMAN_DIRECTIVE.md": "## 2026-03-01\nKeep the van clean\n> ack: yes\n",
        "notes/2026-03-01.md": bullets("Saw the van"),
    }
    repo.save(files)
    ids = [repo.belief("van", path).id for path in files]
    assert commit_and_list_unknown(repo, {"MEMORY.md": bullets(cite(*ids, "2345abcd"), VAN)}) == ["2345abcd"]

    repo.save({"MEMORY.md": "", "TODO.md": "", "notes/2026-03-01.md": None})
    assert commit_and_list_unknown(repo, {"TODO.md": bullets(f"[ ] Sell it (because: {', '.join(ids)})")}) == []


def test_a_cause_in_the_same_commit(repo):
    repo.write("MEMORY.md", bullets(VAN))
    assert commit_and_list_unknown(repo, {"MEMORY.md": bullets(cite(repo.belief("van").id), VAN)}) == []


def test_a_cause_on_another_branch_is_unknown(repo):
    repo.git("switch", "-qc", "side")
    repo.save(bullets(VAN))
    van = repo.belief("van").id
    repo.save(bullets(f"{VAN} and old"))
    assert commit_and_list_unknown(repo, {"MEMORY.md": bullets(cite(van), f"{VAN} and old")}) == []
    repo.git("switch", "-q", "-")
    assert commit_and_list_unknown(repo, {"MEMORY.md": bullets(cite(van))}) == [van]


def test_only_a_new_mark_is_looked_up(repo, monkeypatch):
    repo.save(bullets(cite("2345abcd")))
    monkeypatch.delattr(PendingHistory, "find_unknown_ids")
    assert repo.rules(bullets(cite("2345abcd").replace("a sign", "a big sign"), VAN)) == []


def test_a_shallow_clone_is_never_warned(repo, tmp_path):
    repo.save(bullets(VAN))
    assert repo.clone(tmp_path / "shallow", "--depth=1").rules(bullets(cite("2345abcd"), VAN)) == []


def test_a_hook_does_not_read_a_long_history_for_a_warning(repo, monkeypatch):
    for day in range(1, 6):
        repo.save(bullets(f"2026-03-0{day} The van is in bay {day}"))
    monkeypatch.setattr(pending_history, "_MAX_NEW_VERSIONS", 2)
    monkeypatch.setattr(pending_history, "_RECENT_VERSIONS", 2)

    def list_rules(entry, is_hurried):
        repo.write("MEMORY.md", bullets(entry, "2026-03-05 The van is in bay 5"))
        store = Store(Repository(repo.path))
        findings = check_pending(store, store.current_snapshot, is_hurried=is_hurried)
        return [finding.rule for finding in findings]

    assert list_rules("2026-03-06 Order a sign (because: 2345abcd)", is_hurried=True) == []
    # An error does depend on the whole history: the word is the figure's source only if it is no id.
    assert list_rules("2026-03-06 Revenue was $900 (because: forecast)", is_hurried=True) == ["unknown-cause"]
    assert list_rules("2026-03-06 Order a sign (because: 2345abcd)", is_hurried=False) == ["unknown-cause"]


def test_the_advice_on_a_word_works(repo):
    repo.write("MEMORY.md", bullets(cite("shipping")))
    (finding,) = repo.memory.check()
    assert "(because of shipping)" in finding.help
    assert repo.rules(bullets("2026-03-02 Order a sign (because of shipping)")) == []


@pytest.mark.parametrize("entry", ["Killed: paid ads (because: spending)", "Revenue was $900 (because: forecast)"])
def test_a_word_that_earlier_releases_accepted_is_no_error(repo, entry):
    assert repo.rules(bullets(f"2026-03-02 {entry}")) == ["unknown-cause"]
