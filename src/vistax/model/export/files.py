"""Write the ONNX file, and its metadata beside it for runtimes that cannot read that.

Each file ends with a checksum of itself. So a later export can tell its own files, which it may
replace, from those that someone else has made or edited.
"""

import hashlib
import json
import os
import tempfile
from pathlib import Path

from onnx import helper

from vistax.disk import NO_ROOM
from vistax.errors import UserError
from vistax.model.export.whole import as_onnx, metadata
from vistax.model.file import read_model

MARK, BLANK = b"vistax-sha256:", b"0" * 64
TAIL = 256  # bytes at a file's end, within which its checksum lies


def export_onnx(model: str | Path, out: str | Path, mix: str = "equal") -> tuple[Path, Path]:
    """Write a `model.vistax` as the ONNX file `out`, and its metadata as `out` + `.json`. Returns
    both paths. `mix` is how common the categories are taken to be: `equal`, or as in the
    `collection`."""
    paths = Path(out), Path(f"{Path(out)}.json")
    if paths[0].suffix.lower() != ".onnx":
        raise UserError(f"{str(out)!r} is the file to write: give a name that ends in .onnx.")
    for path in paths:
        if os.path.lexists(path) and not _is_untouched_export(path):
            raise UserError(
                f"{str(path)!r} exists, and is not as `vistax export` wrote it: move it away, or "
                "give another name."
            )
    saved = read_model(model)
    graph = as_onnx(saved, mix)
    facts = metadata(saved, graph, mix) | {"checksum": (MARK + BLANK).decode()}
    as_text = {k: v if isinstance(v, str) else json.dumps(v) for k, v in facts.items()}
    helper.set_model_props(graph, as_text)
    contents = graph.SerializeToString(), (json.dumps(facts, indent=1) + "\n").encode()
    try:
        _write(dict(zip(paths, map(_with_checksum, contents), strict=True)))
    except OSError as error:
        if NO_ROOM.search(str(error)):  # the command has its own advice for a full disk
            raise
        raise UserError(
            f"Cannot write {str(out)!r} ({error.strerror}): give another path."
        ) from None
    return paths


def _write(files: dict[Path, bytes]) -> None:
    """All are whole before any is swapped in, so a full disk leaves an earlier export as it was."""
    folder = next(iter(files)).parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        for path, content in files.items():
            Path(scratch, path.name).write_bytes(content)
        for path in files:
            Path(scratch, path.name).replace(path)


def _with_checksum(content: bytes) -> bytes:
    """With the digits after the last mark replaced by the hash of all else."""
    before, mark, rest = content.rpartition(MARK)
    after = rest[len(BLANK) :]
    return before + mark + hashlib.sha256(before + after).hexdigest().encode() + after


def _is_untouched_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - TAIL, 0))
        if MARK not in file.read():
            return False
    content = path.read_bytes()
    return content == _with_checksum(content)
