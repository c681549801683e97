"""The maintained rules for vendors' keys."""

import socket

import pytest
from support import GITHUB_TOKEN, RARE_TOKEN

from benchmarks.gate import make_fake_keys
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import SecretScanner


@pytest.mark.parametrize("key", make_fake_keys(), ids=lambda key: key[:5])
def test_the_scan_knows_a_vendors_key_by_its_form_alone(key):
    text = f"Café ☕ tried ({key}), twice."
    assert SecretScanner().mask(text) == redact(text) == "Café ☕ tried ([REDACTED]), twice."


@pytest.mark.slow
def test_the_scan_opens_no_connection(repo):
    """Any use of the network would go through this proxy."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        repo.save({"app.py": f"{RARE_TOKEN}\n{GITHUB_TOKEN}\n"})
        done = repo.cli(
            "audit", env=dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"), address) | {"NO_PROXY": ""}
        )
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert done.stdout.count("error[secret]") == 2
