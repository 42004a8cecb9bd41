"""Where Numba caches vistax's functions, and under what name. See `numba_cache` for why."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core.caching import InTreeCacheLocator, UserProvidedCacheLocator, UserWideCacheLocator

from vistax.numba_cache import source_digest


class _TemporaryLocator(InTreeCacheLocator):
    """For a read-only installation and a read-only home, where Numba would refuse to start."""

    def get_cache_path(self) -> str:
        return _temporary_folder()


# NUMBA_CACHE_DIR, __pycache__ and the user's cache folder come first, as they do in Numba.
PLACES = UserProvidedCacheLocator, InTreeCacheLocator, UserWideCacheLocator, _TemporaryLocator


class DigestLocator:
    """The first place that can be written, with a digest of the sources in the files' names."""

    def __init__(self, place: Any, digest: str) -> None:
        self._place, self._digest = place, digest

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "DigestLocator | None":
        """None for another package's function, which Numba's usual locators then take."""
        if not str(function.__module__).startswith("vistax."):
            return None
        place = next(filter(None, (each.from_function(function, file) for each in PLACES)), None)
        return place and cls(place, source_digest(function.__module__))

    def get_disambiguator(self) -> str:
        return f"{self._place.get_disambiguator()}-{self._digest}"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._place, name)


@cache
def _temporary_folder() -> str:
    folder = tempfile.mkdtemp(prefix="vistax-numba-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
