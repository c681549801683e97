"""Keeping one case of a long matrix in the quick run."""

import pytest


def slow_after_first(cases):
    """Return the cases for `parametrize`, with all but the first marked as slow."""
    first, *others = cases
    marked = [first]
    for case in others:
        values = case if isinstance(case, tuple) else (case,)
        marked.append(pytest.param(*values, marks=pytest.mark.slow))
    return marked
