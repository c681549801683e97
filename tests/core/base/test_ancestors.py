"""The processes that started this one."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("reader", ["iter_ancestors", "_read_with_psutil"])
def test_the_nearest_ancestors_come_with_their_exact_arguments(reader):
    script = f"from gitmemory.core.base.ancestors import {reader} as read; a = read(); print([next(a)[1], next(a)[1]])"
    inner = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, script, "", "two words", "(é)"]
    outer = ["sh", "-c", '"$@"; true', "sh", *inner]
    assert subprocess.run(outer, capture_output=True, encoding="utf-8").stdout == f"{[inner, outer]}\n"
