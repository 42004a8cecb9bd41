"""Built graphs and other results that are slow to make, kept in the user's cache folder.

Deleting them costs only the time to make them again.
"""

import contextlib
import os
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

CHECKSUM_BYTES = 4


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()


def cached_graph(name: str, build: Callable[[], bytes]) -> bytes:
    """The graph of this name, which must tell apart all that `build` depends on."""
    file = f"{name}.graph"
    return recall(file) or remember(file, build())


def recall(name: str) -> bytes | None:
    """What was remembered under this name; None if that is missing or damaged."""
    with contextlib.suppress(OSError), (cache_home() / "vistax" / name).open("rb", 0) as file:
        checksum, content = file.read(CHECKSUM_BYTES), file.read()
        if checksum == _checksum(content):
            return content
    return None


def remember(name: str, content: bytes) -> bytes:
    """Store the content, and return it. A folder that cannot be written is done without."""
    path = cache_home() / "vistax" / name
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Jobs that start together each write a whole file, and then swap it in.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            written = Path(scratch, path.name)
            written.write_bytes(_checksum(content) + content)
            written.replace(path)
    return content


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(CHECKSUM_BYTES)
