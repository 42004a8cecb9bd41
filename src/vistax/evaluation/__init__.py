"""Measure a model: its accuracy, how well its promise holds, its speed, and its counts.

`count` and `evaluate` are imported when they are first used, so that other jobs do not wait.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vistax.evaluation.counting import count
    from vistax.evaluation.testing import evaluate

__all__ = ["count", "evaluate"]
FUNCTIONS = {
    "count": "vistax.evaluation.counting:count",
    "evaluate": "vistax.evaluation.testing:evaluate",
}


def __getattr__(name: str) -> Any:
    if name not in FUNCTIONS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(FUNCTIONS[name])
