"""The hashes of an encoder's files, and whether they are those that the hub published.

The hub's client checks only a file's size, and damaged weights load as well as sound ones.
"""

import contextlib
import hashlib
import json
import re
import time
from pathlib import Path

from vistax.encoders.graph_cache import recall, remember

# Of facebook/dinov2-small, by revision. A cache that was copied by hand may have no other record.
PUBLISHED = {
    "ed25f3a31f01632728cabb09d1542f84ab7b0056": {
        "model.safetensors": "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        "config.json": "5664b325e6258d3960fad8c4c1cff958f3cc2272",
        "preprocessor_config.json": "ff5b47c2edcd1d3556d63c01a65d93b58b9efce1",
    }
}
LARGE = 2**20  # bytes; a smaller file is hashed every time
CLOCK_TICK = 2  # seconds within which a file system may give two changes the same time


def sha256_of(path: Path, reread: bool = False) -> str:
    """A large file is read again only when its inode, size or times have changed, or if asked."""
    status = path.stat()
    state = (path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    name = f"{hashlib.sha256(repr(state).encode()).hexdigest()[:32]}.sha256"
    can_remember = status.st_size >= LARGE and time.time() - status.st_ctime > CLOCK_TICK
    if can_remember and not reread and (known := recall(name)):
        return known.hex()
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    return (remember(name, digest) if can_remember else digest).hex()


def is_damaged(path: Path, reread: bool = False) -> bool:
    """Whether this file of a snapshot in the hub's cache differs from what the hub published."""
    if (published := _published_hash(path)) is None:
        return False
    if len(published) == 64:
        return sha256_of(path, reread) != published
    content = path.read_bytes()  # the hub knows a small file by the hash that git gives it
    found = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False)
    return found.hexdigest() != published


def _published_hash(path: Path) -> str | None:
    """From the table above, the cached list of the revision's files, or the name of the blob."""
    revision = path.parent.name
    if known := PUBLISHED.get(revision, {}).get(path.name):
        return known
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        listing = json.loads((path.parents[2] / "trees" / f"{revision}.json").read_bytes())
        entry = listing["files"][path.name]
        return entry.get("lfs_sha256") or entry["blob_id"]
    # Only the first link is followed: the blob may itself link to a file with another kind of hash.
    blob = path.readlink().name if path.is_symlink() else ""
    return blob if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", blob) else None
