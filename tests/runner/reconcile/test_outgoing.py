"""A push that the agent makes itself is held to what the runner's own would be."""

from support import run


def test_the_agent_cannot_push_over_what_it_has_not_seen(repo, origin, phone):
    theirs = f"git -C {phone.path} commit -q --allow-empty -m first; git -C {phone.path} push -q"
    result = run(repo, f"{theirs}; git commit -q --allow-empty -m later; git push --force; true")
    assert "would take commits off" in result.errors and phone.head in origin.git("rev-list", "main")
