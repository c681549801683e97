"""The commands use no network."""

import pytest


@pytest.mark.slow
def test_no_command_opens_a_socket(repo, tmp_path):
    watch = "import os, sys\nsys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(9))"
    (tmp_path / "sitecustomize.py").write_text(watch)
    watched = {"PYTHONPATH": str(tmp_path)}
    assert repo.run("python", "-c", "import socket; socket.getaddrinfo('127.0.0.1', 1)", env=watched).returncode == 9
    for command in (
        "add https://example.com/a",
        "run -- true",
        "verify",
        "search a",
        "status",
        "report",
        "audit",
        "doctor",
    ):
        assert repo.cli(*command.split(), env=watched).returncode == 0, command
