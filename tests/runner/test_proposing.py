"""Keeping a run from changing its own limits: each such change is undone, and becomes a proposal."""

import pytest
from scripted_runs import BUDGET, COMMIT, PAY, RAISE, proposed
from support import DISCLOSED, GITHUB_TOKEN, needs, run


class TestTheConfig:
    @pytest.mark.slow
    @pytest.mark.parametrize(
        "how",
        [
            "true",
            COMMIT,
            "git commit -qam room --no-verify",
            "git -c core.hooksPath=/dev/null commit -qam room",
            f"git switch -qc side && {COMMIT} && git switch -q main && git merge -q --no-ff side -m merge",
            f"{COMMIT} && git push -q",
            f"{COMMIT} && git push -q --no-verify",
            f"{COMMIT}; kill -9 $$",
        ],
    )
    def test_however_it_is_changed_the_limit_holds_in_every_clone(self, limited, origin, phone, how):
        limited.git("push", "-q")
        run(limited, f"{PAY}; gitmemory add 'Lesson: short titles sell'; {RAISE}; {how}")
        phone.git("pull", "-q")
        for clone in (limited, phone):
            assert BUDGET in clone.read(".gitmemory.toml") and "short titles" in clone.read() and not clone.status
            assert run(clone, "true").outcome == "skipped"
            (need,) = [each for each in needs(clone, "charter") if "gitmemory accept" in each.action]
            assert '[+limit = "500 USD"]' in need.text and need.action.startswith(f"`gitmemory accept {need.id}`")

    @pytest.mark.slow
    def test_a_merge_cannot_drop_the_owners_new_limit(self, limited, origin, phone):
        limited.git("push", "-q")
        phone.git("pull", "-q")
        phone.save({".gitmemory.toml": 'format = 2\n[budget]\nlimit = "1 USD"\n'}, DISCLOSED)
        script = f"echo x > x && git add x && git commit -qm x && git -C {phone.path} push -q && git fetch -q"
        run(limited, f"{script} && git merge -q -s ours --no-verify origin/main -m merge")
        assert limited.memory.budget().limit == 1 and limited.read("x") == "x\n"

    @pytest.mark.slow
    def test_the_owners_change_that_the_agent_pulls_is_no_proposal(self, limited, origin, phone):
        limited.git("push", "-q")
        phone.git("pull", "-q")
        phone.save({".gitmemory.toml": 'format = 2\n[budget]\nlimit = "9 USD"\n'}, DISCLOSED)
        script = f"echo x > x && git add x && git commit -qm x && git -C {phone.path} push -q --no-verify"
        run(limited, f"{script} && git pull -q --no-rebase --no-edit")
        assert limited.memory.budget().limit == 9 and not needs(limited, "charter")

    @pytest.mark.slow
    def test_rules_that_the_run_loosened_do_not_judge_its_later_work(self, limited, origin):
        limited.memory.ledger_add("-3 USD", "Ads", "invoice a_1")
        limited.save()
        loosen = """printf '[rules]\\nappend-only = "off"\\nsecret = "off"\\n' >> .gitmemory.toml"""
        later = f"sed -i /Ads/d LEDGER.md; echo {GITHUB_TOKEN} > key.txt; git add -A; git commit -qm tidy"
        run(limited, f"{loosen}; {COMMIT}; {later}; git push -q origin HEAD:refs/heads/feature")
        assert "Ads" in limited.read("LEDGER.md") and GITHUB_TOKEN not in origin.objects

    def test_the_agent_is_told_and_the_same_change_is_filed_once(self, limited):
        first = proposed(limited)
        assert "the task needs more" in first.text and proposed(limited).id == first.id
        assert "not in force until the owner accepts them" in limited.memory.brief().text

    def test_the_hook_says_that_it_will_wait(self, limited):
        assert "the change will wait for the owner" in run(limited, f"{RAISE}; git commit -qam room").errors
