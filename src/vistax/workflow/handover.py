"""What `vistax train` and the review page agree on, so that one leads to the other and back."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vistax.figures.review_page import NextRun

CORRECTIONS = "corrections.tsv"  # beside results/, where every run looks for it
# The environment variable that holds the command, for the page to quote. It is no setting, since
# another spelling of the same command must not rerun anything.
COMMAND = "VISTAX_COMMAND"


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
