"""What the `vistax` command, the workflow and the review page tell each other."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from vistax.pages.review.page import NextRun

CONFIG, MODEL = "config/config.yaml", Path("results/model.vistax")  # in the working directory
CORRECTIONS = "corrections.tsv"  # beside results/, where every run looks for it
# The environment variable that holds the command, for the page to quote. It is no setting, since
# another spelling of the same command must not rerun anything.
COMMAND = "VISTAX_COMMAND"
# How the workflow begins a line about confirmed images that it lacks. The summary repeats those.
NOT_LEARNING = "Not learning from"


class Front(NamedTuple):
    """The command that started Snakemake.

    It is passed as an option of Python's, which unlike the environment reaches no other process.
    """

    command: str  # "train" or "run"
    forget: tuple[str, ...] = ()  # the remembered settings to drop

    def python_option(self) -> str:
        return f"-Xvistax={' '.join([self.command, *self.forget])}"

    @classmethod
    def of_this_process(cls) -> "Front | None":
        """None under plain Snakemake."""
        words = str(sys._xoptions.get("vistax", "")).split()
        return cls(words[0], tuple(words[1:])) if words else None


def next_run(in_force: str | None) -> "NextRun":
    """The page's table takes the place of the one in force, or lies beside it if that is no TSV."""
    usual = Path(CORRECTIONS).absolute()
    table = Path(in_force).absolute().with_suffix(".tsv") if in_force else usual
    is_in_force = in_force is not None and table == Path(in_force).absolute()
    setting = shlex.quote(f"corrections={table}")
    if (command := os.environ.get(COMMAND)) and in_force and not (is_in_force and table == usual):
        command += f" --config {setting}"
    return {
        "table": str(table),
        "command": command,
        "setting": None if is_in_force else setting,
        "replaces_unread": table.exists() and not is_in_force,
    }
