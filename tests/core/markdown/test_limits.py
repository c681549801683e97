"""A file that cannot be read gets exit 2 and one line that names the cause."""

import resource
import subprocess

import pytest
from support import refused

from gitmemory import FileError
from gitmemory.core.markdown.limits import decode

UNREADABLE = [
    pytest.param("- café\n".encode("latin-1"), "not UTF-8 (line 1)", id="latin-1"),
    pytest.param("- a\n".encode("utf-16"), "not UTF-8", id="utf-16"),
    pytest.param("- a\r- b\r", "CR alone", id="cr"),
    pytest.param("- a long enough line\n" * 600_000, "10,000,000 bytes", id="bytes"),
    pytest.param("- a\n" * 100_001, "100,000 lines", id="lines"),
    pytest.param("[a] " * 25_001, "100,000 characters", id="line"),
    pytest.param("".join(f"{'  ' * depth}- a\n" for depth in range(300)), "nested", id="indented"),
    pytest.param("> " * 300 + "a", "nested", id="quoted"),
]


@pytest.mark.parametrize(("content", "cause"), UNREADABLE)
def test_the_error_names_the_cause(content, cause):
    with pytest.raises(FileError) as raised:
        decode(content if isinstance(content, bytes) else content.encode(), "MEMORY.md")
    assert cause in str(raised.value)


def test_a_command_reports_it(plain):
    plain.write("MEMORY.md", "- café\n".encode("latin-1"))
    refused(plain.cli("check"), "not UTF-8 (line 1)")


@pytest.mark.slow
@pytest.mark.parametrize(("content", "cause"), UNREADABLE)
def test_a_file_that_cannot_be_read_under_a_memory_cap(plain, content, cause):
    plain.write("MEMORY.md", content)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    for command in ("check", "blame"):
        refused(
            subprocess.run(["gitmemory", command], cwd=plain.path, preexec_fn=cap, capture_output=True, text=True),
            cause,
        )
