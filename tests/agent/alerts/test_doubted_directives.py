"""The need for an edited directive."""

import pytest
from support import needs


@pytest.mark.parametrize(("reason", "holds"), [(" a typo of mine", True), ("", False)])
def test_status_and_audit_agree_on_a_waiver(repo, reason, holds):
    repo.memory.directive_add("No paid adds.")
    edit = repo.save({"HUMAN_DIRECTIVE.md": repo.read("HUMAN_DIRECTIVE.md").replace("adds", "ads")})
    repo.save(message=f"Settle it\n\nMemory-Waive: {edit}{reason}")
    assert (repo.cli("audit").returncode == 0, not needs(repo, "directive")) == (holds, holds)
