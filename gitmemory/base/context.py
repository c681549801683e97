"""The run that a process is in, as its runner told it."""

from __future__ import annotations

import os
from typing import NamedTuple

from gitmemory.base.names import (
    DELIVERY_VARIABLE,
    READ_TRAILER,
    READ_VARIABLE,
    ROOT_TRAILER,
    ROOT_VARIABLE,
    RUN_TRAILER,
    RUN_VARIABLE,
)

_VARIABLES = (RUN_VARIABLE, READ_VARIABLE, DELIVERY_VARIABLE, ROOT_VARIABLE)  # in the order of the fields


class RunContext(NamedTuple):
    """Every field is empty outside a run."""

    run: str = ""
    read: str = ""  # the commit that the run started from
    delivery: str = ""
    root: str = ""  # its folder, unless that is the top

    @classmethod
    def inherited(cls) -> RunContext:
        return cls(*(os.environ.get(name, "") for name in _VARIABLES))

    @property
    def is_in_run(self) -> bool:
        return bool(self.run)

    @property
    def environment(self) -> dict[str, str]:
        """What passes it on to another process."""
        return dict(zip(_VARIABLES, self, strict=True))

    @property
    def trailers(self) -> dict[str, str]:
        """What a commit must say of the run that made it."""
        return {RUN_TRAILER: self.run, READ_TRAILER: self.read, ROOT_TRAILER: self.root}
