"""What each result was made from, in a record that travels with the file.

A job's *recipe* is a digest of its settings, its code and the recipes of its inputs. It is stored
beside each output, in `.provenance/NAME.json`. Snakemake's own records cannot serve: they stay
behind in `.snakemake/` when results are copied, and a job that fails updates them too.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = ".provenance"
SAMPLED_BYTES = 2**20  # of each end of a file, to tell whether it is still the one recorded


class Record(NamedTuple):
    recipe: str
    content: str
    collection: str  # the images or vectors that the run was given
    files: str = ""  # for a job that reads the user's images, the digest that stood for them


class Task(NamedTuple):
    """All that a job is told."""

    script: str
    settings: dict[str, Any]
    wildcards: dict[str, str]
    input: dict[str, str | list[str]]
    output: dict[str, str]
    collection: str
    user_files: list[str]  # which no job may write over

    @classmethod
    def read(cls, path: str) -> "Task":
        return cls(*json.loads(Path(path).read_text()))

    def recipe(self) -> str:
        lists = ([own] if isinstance(own, str) else own for own in self.input.values())
        inputs = [(path, _version(Path(path))) for paths in lists for path in paths]
        return _digest(json.dumps([self.settings, inputs], sort_keys=True).encode())

    def record(self, recipe: str, drafts: Mapping[str, Path] | None = None) -> None:
        """`drafts` are the outputs under their temporary names, if they are not yet in place."""
        files = str(self.settings.get("files", ""))
        for key, path in self.output.items():
            content = _content(drafts[key] if drafts else Path(path))
            record = Record(recipe, content, self.collection, files)
            write_whole(record_path(Path(path)), json.dumps(record._asdict()))

    def is_out_of_date(self) -> bool:
        """Whether an output, or the record of a deleted one, is not what this job would make."""
        recipe = self.recipe()
        for path in map(Path, self.output.values()):
            record = read_record(path)
            if record is None:
                # A download may have been put there by hand, on a machine with no network.
                if path.exists() and "results" in path.parts:
                    return True
            elif record.recipe != recipe or (path.exists() and record.content != _content(path)):
                return True
        return False


def record_path(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.name}.json"


def read_record(path: Path) -> Record | None:
    try:
        return Record(**json.loads(record_path(path).read_text()))
    except (OSError, ValueError, TypeError):
        return None


def is_as_recorded(path: Path) -> bool:
    """Whether the file is still the one that a job left there."""
    record = read_record(path)
    return record is not None and path.exists() and record.content == _content(path)


def recorded_files(folder: Path) -> Iterator[tuple[Path, Record]]:
    """The files at any depth that vistax made."""
    for file in sorted(folder.glob(f"**/{FOLDER}/*.json")):
        path = file.parent.parent / file.stem
        if path.exists() and (record := read_record(path)):
            yield path, record


def write_whole(path: Path, text: str) -> None:
    """No other process sees the file half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _version(path: Path) -> str:
    """A folder of images that a rule made may have been edited since, so its files count too."""
    record = read_record(path)
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else []
    listing = ascii([(str(file), file.stat().st_size) for file in files])
    return _digest(f"{record and record.recipe} {listing}".encode())


def _content(path: Path) -> str:
    if path.is_dir():
        return ""
    with path.open("rb") as file:
        size, start = path.stat().st_size, file.read(SAMPLED_BYTES)
        file.seek(max(len(start), size - SAMPLED_BYTES))
        return _digest(b"%d " % size + start + file.read())


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()
