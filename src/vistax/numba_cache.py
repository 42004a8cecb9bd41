"""Have Numba load vistax's machine code quickly, and never code that is from older sources.

Numba's cache watches only the file that defines a function, although the machine code also holds
the functions that it calls and the constants that it reads from other files. Here the name of each
cache file gets a digest of the function's module and of every vistax module that this imports,
directly or not. An edit to any of them leads to a new name, and an edit elsewhere does not.

The digest is in the name, and not in Numba's freshness stamp, because Numba renews the stamp before
the code: a job that is killed between the two would leave old code that passes for new.

Before Numba loads any code, it also gets its whole compiler ready, which imports much of SciPy.
That is a third of a short job's time, and code from the cache needs only Numba's runtime library.
Skipping it takes private parts of Numba, which is why pyproject.toml bounds its version.
"""

import hashlib
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from vistax.imports import read_source, with_imports

NUMBA_CACHING = "numba.core.caching"
OWN_LOCATOR = "vistax.numba_locator.DigestLocator"
NUMBAS_LOCATORS = ",".join(
    f"{kind}CacheLocator" for kind in ("UserProvided", "InTree", "UserWide", "IPython", "Zip")
)

# Each module's source as it was when imported: a session may go on after the file was edited.
_sources: dict[str, str] = {}


def install() -> None:
    """Take effect now if Numba is loaded, or else when it is. Many jobs never need it."""
    sys.meta_path.insert(0, _ImportWatcher())
    if NUMBA_CACHING in sys.modules:
        _extend(sys.modules[NUMBA_CACHING])


def source_digest(module: str) -> str:
    """Of the module's source, and that of every vistax module that it imports, directly or not."""
    found = with_imports([module], lambda name: _sources.get(name) or read_source(name))
    return hashlib.blake2b(repr(sorted(found.items())).encode(), digest_size=8).hexdigest()


class _ImportWatcher:
    """A finder for `sys.meta_path` that changes nothing about where modules are found."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith("vistax."):
            _sources[name] = read_source(name)
            if NUMBA_CACHING in sys.modules:  # Numba resets its settings if the environment changes
                _choose_locator()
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
    _choose_locator()


def _choose_locator() -> None:
    """Through the setting NUMBA_CACHE_LOCATOR_CLASSES, but not as an environment variable, which
    would reach child processes that have Numba and no vistax."""
    config: Any = sys.modules["numba.core.config"]
    if not (others := config.CACHE_LOCATOR_CLASSES or NUMBAS_LOCATORS).startswith(OWN_LOCATOR):
        config.CACHE_LOCATOR_CLASSES = f"{OWN_LOCATOR},{others}"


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
