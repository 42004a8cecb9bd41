"""Small files through which the first Snakemake process tells its jobs what it found."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vistax.seeds import stable_hash
from vistax.workflow.run.provenance import write_whole

NOTES = Path(".snakemake/vistax")


def found_once(key: str, first_process: bool, look: Callable[[], Any]) -> Any:
    """What `look` finds, as JSON holds it. Every cluster job reads the Snakefile again, and takes
    the first process's answer instead of walking the collection."""
    note = NOTES / f"{stable_hash(key):016x}.json"
    if first_process or not note.exists():
        text = json.dumps(look())
        if not note.exists() or note.read_text() != text:
            write_whole(note, text)
        return json.loads(text)
    return json.loads(note.read_text())


def saved(text: str, suffix: str) -> str:
    """A file with this text. It is named by its content, so no other run can change it."""
    path = NOTES / f"{stable_hash(text):016x}{suffix}"
    if not path.exists():
        write_whole(path, text)
    return str(path)
