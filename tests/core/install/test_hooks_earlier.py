"""A hook that was there before ours."""

import pytest


@pytest.mark.parametrize(
    "script",
    [
        '#!/usr/bin/env python3\nimport sys\nsys.exit(__file__.endswith("/pre-commit") and "the old hook ran")\n',
        '#!/bin/bash\n[[ ${BASH_SOURCE[0]} != */pre-commit ]] || { . "${BASH_SOURCE[0]%/*}/words"; exit 1; }\n',
    ],
)
def test_a_hook_that_reads_its_own_name_still_does_its_job(plain, script):
    plain.write(".git/hooks/words", "echo the old hook ran\n")
    plain.write(".git/hooks/pre-commit", script)
    (plain.path / ".git/hooks/pre-commit").chmod(0o755)
    plain.adopt()
    plain.write("work.txt", "work")
    done = plain.commit()
    assert done.returncode == 1 and "the old hook ran" in done.stderr
    assert not list((plain.path / ".git").glob("hooks.*"))
