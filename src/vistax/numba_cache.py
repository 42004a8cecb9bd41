"""Have Numba load vistax's machine code quickly, and never code that is from older sources.

Numba's cache watches only the file that defines a function, although the machine code also holds
the functions that it calls and the constants that it reads from other files. Here the name of each
cache file gets a digest of the function's module and of every vistax module that this imports,
directly or not. An edit to any of them leads to a new name, and an edit elsewhere does not.

The digest is in the name, and not in Numba's freshness stamp, because Numba renews the stamp before
the code: a job that is killed between the two would leave old code that passes for new.

Before Numba loads any code, it also gets its whole compiler ready, which imports much of SciPy.
That is a third of a short job's time, and code from the cache needs only Numba's runtime library.
"""

import hashlib
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = Path(__file__).parent
NUMBA_CACHING = "numba.core.caching"
# Numba's three places for a cache: NUMBA_CACHE_DIR, __pycache__, and the user's cache folder.
LOCATORS = ("UserProvidedCacheLocator", "InTreeCacheLocator", "UserWideCacheLocator")
IMPORT = re.compile(r"^ *(?:from|import) (vistax[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)

# Each module's source as it was when imported: a session may go on after the file was edited.
_sources: dict[str, str] = {}


def install() -> None:
    """Take effect now if Numba is loaded, or else when it is. Many jobs never need it."""
    sys.meta_path.insert(0, _ImportWatcher())
    if NUMBA_CACHING in sys.modules:
        _extend(sys.modules[NUMBA_CACHING])


def source_digest(module: str) -> str:
    """Of the module's source, and that of every vistax module that it imports, directly or not."""
    found, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = _sources[name] if name in _sources else _read(name)
            for parent, members in IMPORT.findall(found[name]):
                waiting += [parent, *(f"{parent}.{each}" for each in re.findall(r"\w+", members))]
    return hashlib.blake2b(repr(sorted(found.items())).encode(), digest_size=8).hexdigest()


def _read(name: str) -> str:
    """The source of the module or package; empty if the name is a function's or a constant's."""
    stem = PACKAGE.joinpath(*name.split(".")[1:])
    files = (path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file())
    return next((path.read_text(encoding="utf-8") for path in files), "")


class _ImportWatcher:
    """A finder for `sys.meta_path` that changes nothing about where modules are found."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith("vistax."):
            _sources[name] = _read(name)
        if name != NUMBA_CACHING:
            return None
        spec: Any = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_extend(module: ModuleType) -> None:
            execute(module)
            _extend(module)

        spec.loader.exec_module = execute_and_extend
        return spec


def _extend(caching: ModuleType) -> None:
    caching.Cache.load_overload = _without_compiler(caching.Cache.load_overload)
    for name in LOCATORS:
        locator_class = getattr(caching, name)
        locator_class.from_function = _with_digest(locator_class.from_function.__func__)


def _with_digest(from_function: Callable[..., Any]) -> classmethod:
    def locate(locator_class: type, function: Callable[..., Any], file: str) -> Any:
        locator = from_function(locator_class, function, file)
        if locator is not None and str(function.__module__).startswith("vistax."):
            suffix = f"{locator.get_disambiguator()}-{source_digest(function.__module__)}"
            locator.get_disambiguator = lambda: suffix
        return locator

    return classmethod(locate)


def _without_compiler(load_overload: Callable[..., Any]) -> Callable[..., Any]:
    """If the code is not in the cache, the compiler gets itself ready when it starts."""

    def load(cache: Any, signature: Any, context: Any) -> Any:
        from numba.core.runtime import rtsys

        if not str(cache._py_func.__module__).startswith("vistax."):
            return load_overload(cache, signature, context)
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    return load
