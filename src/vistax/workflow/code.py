"""A digest of the library code that a job runs, so that editing it reruns that job.

Imports are followed from the job's script, in the source, without running any. A module that a
table names is not imported by name, so the job lists the ones it picks.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from vistax.workflow.bundle import PACKAGE, ROOT

IMPORT = re.compile(rb"^\s*from (vistax[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
ONLY_FOR_MYPY = re.compile(rb"^if TYPE_CHECKING:\n(?:(?: .*)?\n)*", re.MULTILINE)
TEMPLATES = (".html", ".css", ".js")


def code_digest(script: str, modules: Iterable[str] = ()) -> str:
    digest = hashlib.blake2b(digest_size=8)
    for content in sorted(map(_content, files_run_by(script, frozenset(modules)))):
        digest.update(content)
    return digest.hexdigest()


@cache
def files_run_by(script: str, modules: frozenset[str]) -> frozenset[Path]:
    """`modules` may have the form module:name."""
    waiting = [ROOT / "scripts" / f"{script}.py", *(_file(m.split(":")[0]) for m in modules)]
    found = set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _uses(path)
    return frozenset(found)


def _file(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _content(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _uses(path: Path) -> list[Path]:
    """The modules that a file imports, and the page templates that share its name."""
    if path.suffix != ".py":
        return []
    candidates = [each for each in path.parent.glob(f"{path.stem}.*") if each.suffix in TEMPLATES]
    for module, names in IMPORT.findall(ONLY_FOR_MYPY.sub(b"", _content(path))):
        candidates.append(_file(module.decode()))
        candidates += [_file(f"{module.decode()}.{n}") for n in re.findall(r"\w+", names.decode())]
    return [candidate for candidate in candidates if candidate.is_file()]
