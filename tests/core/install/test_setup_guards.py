"""Adopting a repository turns the guards on, and uninstalling turns off only its own."""

import pytest
from support import GITHUB_TOKEN, Repo, is_guarded, mostly_slow


@pytest.mark.slow
def test_uninstall_disarms_no_repository_that_shares_the_hooks(tmp_path):
    one, two = (Repo.create(tmp_path / name) for name in ("one", "two"))
    one.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    one.adopt()
    assert "other repositories may share" in two.adopt().cli("uninstall").stdout
    assert is_guarded(one) and not is_guarded(two)
    two.memory.init()
    two.append("MEMORY.md", "- Costs are $30\n")
    assert two.commit().returncode


class TestAdoption:
    @pytest.mark.parametrize("first", mostly_slow([{}, {"README.md": "Hi\n"}, {"MEMORY.md": "# Memory\n"}]))
    def test_entries_that_were_never_committed_do_not_block_it(self, plain, first):
        if first:
            plain.save(first)
        plain.write("MEMORY.md", "# Memory\n- The shop is live\n- Sales are $400\n")
        plain.memory.init()
        assert plain.commit("Adopt gitmemory").returncode == 0 and plain.cli("audit").returncode == 0
        assert is_guarded(plain)

    def test_a_secret_among_them_does(self, plain):
        plain.write("MEMORY.md", f"- Deploy with {GITHUB_TOKEN}\n")
        plain.memory.init()
        assert "secret" in plain.commit().stderr
