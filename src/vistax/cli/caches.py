"""Let a run go on where the home folder is read-only or full, as on many clusters."""

import os
import tempfile
from pathlib import Path

STAND_IN = Path(".snakemake/vistax/cache")  # in the working directory, which every node can reach


def move_unwritable_caches(directory: Path) -> None:
    """Snakemake, the model hub, Numba and Matplotlib find their caches through the environment."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if _can_write(usual / "snakemake"):
        return
    cache = (directory / STAND_IN).absolute()
    if os.path.isdir(usual / "huggingface"):  # noqa: PTH112 (pathlib raises if it may not look)
        os.environ.setdefault("HF_HOME", str(usual / "huggingface"))  # its weights can be read
    os.environ.setdefault("MPLCONFIGDIR", str(cache / "matplotlib"))
    os.environ["XDG_CACHE_HOME"] = str(cache)


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(2**16))
    except OSError:
        return False
    return True
