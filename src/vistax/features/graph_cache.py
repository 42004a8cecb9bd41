"""Built graphs, kept in the user's cache folder. Deleting them costs only the time to rebuild."""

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
    """The graph of this name, which must tell apart all that `build` depends on.

    A damaged file is replaced, and a folder that cannot be written is done without.
    """
    path = cache_home() / "vistax" / f"{name}.graph"
    with contextlib.suppress(OSError), path.open("rb", buffering=0) as file:
        checksum, graph = file.read(CHECKSUM_BYTES), file.read()
        if checksum == _checksum(graph) and graph:
            return graph
    graph = build()
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Jobs that start together each write a whole file, and then swap it in.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            written = Path(scratch, path.name)
            written.write_bytes(_checksum(graph) + graph)
            written.replace(path)
    return graph


def _checksum(graph: bytes) -> bytes:
    return zlib.crc32(graph).to_bytes(CHECKSUM_BYTES)
