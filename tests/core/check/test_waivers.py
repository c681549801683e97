"""A waiver needs a reason."""

from support import AWS_KEY, TODAY, bullets


def verdicts(repo, *arguments):
    return [(each.rule, each.level) for each in repo.memory.audit(*arguments)]


def test_a_secret_stays_an_error_until_it_is_waived(repo):
    leak = repo.save(bullets(f"{TODAY} Key {AWS_KEY}"))
    repo.save(bullets(f"{TODAY} Key [REDACTED]"))
    repo.save(message=f"Waive\n\nMemory-Waive: {leak}")
    assert verdicts(repo) == [("secret", "error")]
    repo.save(message=f"Waive\n\nMemory-Waive: {leak[:9]} the key is revoked")
    assert verdicts(repo) == [("secret", "warning")]
