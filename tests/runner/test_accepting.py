"""The owner's word on a proposal: given at the desk, or typed as a directive and carried out at the next start."""

import pytest
from scripted_runs import BUDGET, COMMIT, PAY, RAISE, proposed
from support import DISCLOSED, TODAY, needs, run

from gitmemory import UsageError


class TestTheOwnersWord:
    def test_accepting_at_the_desk(self, limited):
        need = proposed(limited, f"{PAY}; {RAISE}; {COMMIT}")
        assert "is in force" in limited.cli("accept", need.id).stdout
        assert run(limited, "true").outcome == "complete" and not needs(limited, "charter")
        assert not limited.status and limited.cli("audit").returncode == 0

    def test_rejecting_tells_the_agent(self, limited):
        limited.cli("reject", proposed(limited).id, "Five", "is", "plenty")
        assert limited.memory.budget().limit == 5 and not needs(limited, "charter") and not limited.status
        assert "Five is plenty" in limited.memory.brief().text and "in force until" not in limited.memory.brief().text

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("words", "limit", "waiting"),
        [
            ("accept {}", 500, 0),
            (f"- {TODAY} Accepted: {{}}, go ahead", 500, 0),
            ("Reject {}", 5, 0),
            ("Do not accept {}", 5, 1),
            ("Accept {}? Tell me why first", 5, 1),
        ],
    )
    def test_from_a_phone(self, limited, origin, phone, words, limit, waiting):
        need = proposed(limited, f"{PAY}; {RAISE}; {COMMIT}")
        phone.git("pull", "-q")
        phone.append("HUMAN_DIRECTIVE.md", f"\n{words.format(need.id)}\n")
        phone.save()
        phone.git("push", "-q")
        limited.memory.tick()
        phone.git("pull", "-q")
        assert (phone.memory.budget().limit, len(needs(phone, "charter"))) == (limit, waiting)

    @pytest.mark.slow
    def test_the_agent_cannot_accept(self, limited):
        need = proposed(limited)
        assert "only the owner" in run(limited, f"gitmemory accept {need.id}").errors
        run(limited, f"gitmemory directive add 'Accept {need.id}'")
        run(limited, "true")
        assert limited.memory.budget().limit == 5

    @pytest.mark.slow
    def test_an_acceptance_holds_for_no_other_change_and_only_once(self, limited):
        need = proposed(limited)
        path = f"quarantine/proposed/{need.id}.diff"
        text = limited.read(path)
        limited.save({path: text.replace("500", "900")})
        limited.memory.directive_add(f"Accept {need.id}")
        limited.memory.tick()
        assert limited.memory.budget().limit == 5
        limited.save({path: text})
        limited.memory.tick()
        assert limited.memory.budget().limit == 500
        limited.save({path: text, ".gitmemory.toml": f"format = 2\n{BUDGET}"}, DISCLOSED)
        limited.memory.tick()
        assert limited.memory.budget().limit == 5

    @pytest.mark.slow
    def test_during_a_run_it_waits_for_the_next_start(self, limited):
        need = proposed(limited)
        said = run(limited, f"env -u GITMEMORY_RUN gitmemory accept {need.id}").output
        assert "the next run" in said and limited.memory.budget().limit == 5
        limited.memory.tick()
        assert limited.memory.budget().limit == 500

    @pytest.mark.slow
    def test_it_is_merged_with_the_owners_later_edits_or_says_why_not(self, limited):
        padding = "".join(f"# line {at}\n" for at in range(3))
        limited.save({".gitmemory.toml": f"format = 2\n{padding}{BUDGET}"}, DISCLOSED)
        need = proposed(limited)
        head = limited.save({".gitmemory.toml": f'format = 2\n{padding}[budget]\nlimit = "7 USD"\n'}, DISCLOSED)
        with pytest.raises(UsageError, match="conflict"):
            limited.memory.accept(need.id)
        limited.append(".gitmemory.toml", "# mine\n")
        with pytest.raises(UsageError, match="uncommitted"):
            limited.memory.accept(need.id)
        assert limited.head == head
        limited.save({".gitmemory.toml": f"format = 2\nstale_days = 9\n{padding}{BUDGET}"}, DISCLOSED)
        limited.memory.accept(need.id)
        assert "stale_days = 9" in limited.read(".gitmemory.toml") and limited.memory.budget().limit == 500

    def test_an_unknown_id_changes_nothing(self, limited):
        done = limited.cli("accept", "0123abcd")
        assert done.returncode == 2 and "gitmemory status" in done.stderr
