"""The end of `vistax train`: say whether the new images seem to hold a new kind.

This is a run of its own, after the model's. Many new images take long, and a fault in them must not
keep anyone from their model.
"""

import logging
import os
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path

from vistax.tables import read_table
from vistax.tables.spelling import listed

log = logging.getLogger(__name__)
KINDS = "results/new/kinds.tsv"


def look_for_new_kinds(directory: Path, new: str, make: Callable[[Iterable[str]], int]) -> None:
    """`new` is the setting new_images, and `make` runs the workflow for some targets."""
    if not (directory / Path(new).expanduser()).exists():
        log.warning("The new images %r have gone. To drop them, add --forget new_images.", new)
    elif make([KINDS]):
        log.warning("The model is ready, but %r could not be searched for new kinds.", new)
    elif line := new_kinds_in_words(directory, new):
        print(line)


def new_kinds_in_words(directory: Path, new: str) -> str:
    """Empty where no group stands out."""
    rows = read_table(directory / KINDS)
    nearest = {row["kind"]: row["nearest"] for row in rows if row["stands_out"] == "1"}
    if not nearest:
        return ""
    kinds = "a new kind" if len(nearest) == 1 else f"up to {len(nearest)} new kinds"
    known = listed(list(dict.fromkeys(nearest.values())), 3)
    place = os.path.normpath(directory / Path(new).expanduser())
    return (
        f"{place} seems to hold {kinds}, nearest to {known}. "
        f"See {directory / KINDS}, or name them: vistax label -d {shlex.quote(str(directory))}"
    )
