"""A digest of the library code that a job runs, so that editing it reruns that job.

Imports are followed from the job's script. A module that a table names as text is not found that
way, so the job lists the ones it picks.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from vistax.imports import imported_by, read_source, source_file, with_imports
from vistax.workflow.bundle import ROOT

TEMPLATES = (".html", ".css", ".js")
_source, _content = cache(read_source), cache(Path.read_bytes)


def code_digest(script: str, modules: Iterable[str] = ()) -> str:
    digest = hashlib.blake2b(digest_size=8)
    for content in sorted(map(_content, files_run_by(script, frozenset(modules)))):
        digest.update(content)
    return digest.hexdigest()


@cache
def files_run_by(script: str, modules: frozenset[str]) -> frozenset[Path]:
    """`modules` may have the form module:name."""
    start = ROOT / "scripts" / f"{script}.py"
    named = imported_by(_content(start).decode()) | {module.split(":")[0] for module in modules}
    files = list(filter(None, map(source_file, with_imports(named, _source))))
    return frozenset([start, *files, *(each for file in files for each in _templates(file.parent))])


@cache
def _templates(folder: Path) -> list[Path]:
    """A web page is made from every such file in the folder of its modules."""
    return [path for path in folder.glob("[a-z]*") if path.suffix in TEMPLATES]
