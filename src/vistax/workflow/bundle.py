"""Where the Snakefile and the folders beside it are, and how a job is started."""

import shlex
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ROOT / "config" / "presets").glob("*.yaml"))}


def profiles() -> dict[str, Path]:
    """The cluster profiles. Snakemake finds `default` by itself."""
    folders = (path.parent for path in sorted((ROOT / "profiles").glob("*/config.yaml")))
    return {folder.name: folder for folder in folders if folder.name != "default"}


def launcher(own_environment: bool) -> str:
    """The shell command that starts a job. In a conda environment or a container of its own, a job
    has that one's Python and libraries, and finds vistax where Snakemake did."""
    job = "vistax.workflow.run.job"
    if not own_environment:
        return shlex.join([sys.executable, "-P", "-m", job])
    places = [str(PACKAGE.parent), *sys.path]
    start = f"import sys; sys.path += {places!r}; from {job} import start; start(*sys.argv[1:])"
    return shlex.join(["python", "-P", "-c", start])
