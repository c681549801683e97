"""Every test runs on the same day. The clock starts at START, and runs on from there."""

import os
from datetime import UTC, datetime
from unittest import mock

from gitmemory.core.base import clock

START = datetime(2027, 1, 13, 10, 0, tzinfo=UTC)  # a Wednesday

with mock.patch.dict(os.environ, {clock.OFFSET_VARIABLE: "0"}):
    _OFFSET = round(START.timestamp() - clock.seconds())


def set_variables():
    """Put this process and those that it starts on the pinned clock.

    Git takes only a fixed time, so this is called again before each command.
    """
    os.environ[clock.OFFSET_VARIABLE] = str(_OFFSET)
    os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = f"@{int(clock.seconds())} +0000"
