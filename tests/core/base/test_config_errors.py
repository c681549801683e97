"""A bad config gets exit 2 and one line that names the cause."""

import pytest
from support import refused


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("format = [", "not valid TOML"),
        ("format = 3\nnew = 1", "upgrade"),
        ("stale_day = 3", 'did you mean "stale_days"'),
        ('[rules]\nsize_cap = "off"', 'did you mean "size-cap"'),
        ('[caps.memory]\nlines = "many"', "whole number"),
        ('banned = ["("]', "regular expressions"),
        ('[files]\nmemory = "../outside.md"', "inside the repository"),
        ('[files]\nmemory = "/etc/passwd"', "inside the repository"),
        ('[files]\nmemory = ".git/config"', "inside the repository"),
        ('[files]\nmemory = "TODO.md"', "a different path"),
    ],
)
def test_a_bad_config(plain, config, cause):
    plain.write(".gitmemory.toml", config)
    refused(plain.cli("check"), cause)


@pytest.mark.parametrize("command", ["blame", "log", "audit", "brief", "ledger", "run"])
def test_every_command_reports_a_bad_config(repo, command):
    repo.write(".gitmemory.toml", "fromat = 1")
    refused(repo.cli(command), "fromat")
