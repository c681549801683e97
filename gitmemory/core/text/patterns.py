"""Regular expressions that are compiled when they are first used. A command needs few of them, and a hook is short."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any, cast


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but for use through its methods only: the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Deferred(source, flags))


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        """Asked once for each method, which is then found on the instance."""
        setattr(self, name, method := getattr(self._compiled, name))
        return method
