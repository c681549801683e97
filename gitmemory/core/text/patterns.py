"""Regular expressions that are compiled on first use.

A command uses only a few of the package's patterns, and compiling them all at import would slow down every git hook.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any, cast


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a lazy version of `re.compile(source, flags)`.

    Use it through its methods, as in `PATTERN.search(text)`. Functions such as `re.search` do not accept it.
    """
    return cast("re.Pattern[str]", _LazyPattern(source, flags))


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._compiled, name)
        setattr(self, name, method)  # later calls find it on the instance, and skip __getattr__
        return method
