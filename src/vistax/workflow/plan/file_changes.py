"""Notice a file that was replaced by another of the same size and date, without reading them all.

No program can keep a file's inode and change time while it alters or replaces the file. But these
also change when nothing else does, as in a copy or a backup by hard links. So they only say which
files to read, and the content decides.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from vistax.collection.entry import Entry
from vistax.collection.files import content_digest
from vistax.collection.survey import Survey
from vistax.machine import cores
from vistax.progress import mapped
from vistax.seeds import stable_hash
from vistax.tables import read_table
from vistax.workflow.plan.notes import NOTES
from vistax.workflow.run.provenance import read_record, write_whole

SEEN = NOTES / "seen"  # may be deleted at any time: the files are then read once


def digest_of_files(paths: Iterable[object]) -> str:
    """Changes with the files' names and contents. Each is read once, and again when it changes."""
    names = [str(path) for path in paths]
    return f"{stable_hash(ascii(list(zip(names, contents_of(names), strict=True)))):016x}"


def contents_of(names: Sequence[str]) -> list[str]:
    """The digest of each file's content, which is remembered while the file stays as it is."""
    note = SEEN / f"{stable_hash(ascii(names[:1])):016x}.json"
    known: dict[str, str] = {}
    with suppress(OSError, ValueError):
        known = json.loads(note.read_text())
    states = {name: _state(name) for name in names}
    unread = [name for name, state in states.items() if state not in known]
    if unread:
        known.update(zip([states[name] for name in unread], _contents(unread), strict=True))
        write_whole(note, json.dumps({state: known[state] for state in states.values()}))
    return [known[states[name]] for name in names]


def shard_digests(found: Survey) -> list[str]:
    """The survey's digests, each changed if its shard's files are not those that were screened.

    The screening job has hashed every image, so a first run reads no file here.
    """
    return [_shard_digest(found, shard) for shard in range(len(found.digests))]


def _shard_digest(found: Survey, shard: int) -> str:
    table, digest = Path(f"results/screened/shard{shard}.tsv"), found.digests[shard]
    inodes = np.frombuffer(bytes.fromhex(found.inodes[shard]), np.uint64).reshape(-1, 2)
    record = read_record(table)
    screened = record.files if record else ""
    if screened.startswith(digest):
        seen = _seen(shard, screened, inodes.shape)
        suspects = range(len(inodes)) if seen is None else np.flatnonzero((seen != inodes).any(1))
        if not len(suspects):
            return screened
        is_same = _are_as_screened(table, list(suspects))
        digest = screened if is_same else f"{digest}-{stable_hash(screened, found.inodes[shard]):x}"
    write_whole(SEEN / f"shard{shard}.{digest}", found.inodes[shard])
    for note in SEEN.glob(f"shard{shard}.*"):
        if note.suffix[1:] not in (digest, screened) and len(note.suffixes) == 1:
            note.unlink(missing_ok=True)
    return digest


def _seen(shard: int, digest: str, shape: tuple[int, ...]) -> np.ndarray | None:
    """The inodes and change times with which the shard's files last had this digest."""
    try:
        text = (SEEN / f"shard{shard}.{digest}").read_text()
        return np.frombuffer(bytes.fromhex(text), np.uint64).reshape(shape)
    except (OSError, ValueError):
        return None


def _are_as_screened(table: Path, suspects: Sequence[int]) -> bool:
    try:
        every_row = read_table(table)
        rows = [every_row[number] for number in suspects]
        usable = [row for row in rows if row["digest"]]
        unusable = [row for row in rows if row["category"] and not row["digest"]]
    except (OSError, ValueError, LookupError):  # the table was deleted or edited
        return False
    contents = _contents([row["path"] for row in usable])
    if any(row["digest"] != content for row, content in zip(usable, contents, strict=True)):
        return False
    if not unusable:
        return True
    # A damaged file has no digest, so try whether it has been mended.
    from vistax.collection.screening import screen

    again, _ = screen([Entry(row["path"], row["category"], "") for row in unusable], 1)
    return not any(row["digest"] for row in again)


def _state(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib would double the time)
    except OSError:
        return "missing"
    return f"{status.st_ino} {status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}"


def _contents(paths: Sequence[str]) -> Iterable[str]:
    def content(path: str) -> str:
        try:
            return content_digest(path)
        except OSError:
            return "unreadable"

    return mapped(content, paths, cores(), "files compared")
