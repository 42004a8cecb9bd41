"""Follow imports through vistax's source, without running any of it.

This finds the code that a job or a compiled function depends on. It is done at every start, so it
uses a pattern and not Python's parser, which would take several times as long. The pattern sees
absolute imports only, and the linter allows no others.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
IMPORT = re.compile(r"^ *(?:from|import) (vistax[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
ONLY_FOR_MYPY = re.compile(r"^if TYPE_CHECKING:.*\n(?:(?: .*)?\n)*", re.MULTILINE)


@cache
def source_file(module: str) -> Path | None:
    """The file of a vistax module or package; None if the name is a function's or a constant's."""
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    files = stem / "__init__.py", stem.with_suffix(".py")
    return next((path for path in files if path.is_file()), None)


@cache
def imported_by(source: str) -> frozenset[str]:
    """The vistax modules that this source imports when it runs, inside its functions too."""
    names = set()
    for parent, members in IMPORT.findall(ONLY_FOR_MYPY.sub("", source)):
        names |= {parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))}
    return frozenset(filter(source_file, names))


def read_source(module: str) -> str:
    path = source_file(module)
    return path.read_text(encoding="utf-8") if path else ""


def with_imports(modules: Iterable[str], read: Callable[[str], str]) -> dict[str, str]:
    """The source of these modules, and of every vistax module that they import, directly or not."""
    sources: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in sources:
            sources[module] = read(module)
            waiting += imported_by(sources[module])
    return sources
