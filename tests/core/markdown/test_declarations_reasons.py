"""No reason can break out of the comment that declares it."""

import pytest

from gitmemory.core.base import clock
from gitmemory.core.markdown.declarations import (
    DeclaredOutcome,
    add_declaration,
    make_forgotten_outcomes,
    read_final_outcomes,
)
from gitmemory.core.markdown.document import Document


@pytest.mark.parametrize("reason", ["a --> b", "x); replaced 0a1b2c3d with 4e5f6a7b", "two\nlines <!-- and"])
def test_a_reason_stays_text(reason):
    empty = Document("- One\n")
    after = add_declaration(empty, empty, make_forgotten_outcomes(["12345678"], reason), clock.now())
    ((name, fate),) = read_final_outcomes(after.text).items()
    assert name == "12345678" and fate == DeclaredOutcome(reason=fate.reason) and after.entries == empty.entries
