"""The files of one category and of the background, which the main job leaves out."""

from typing import Any

from vistax.analyses.stage_settings import PairSettings
from vistax.errors import UserError, did_you_mean
from vistax.images.collection import Entry, list_images
from vistax.images.label_column import LabelColumn
from vistax.images.survey import USUAL_CLUTTER


def list_pair(source: str, settings: PairSettings | dict[str, Any]) -> list[Entry]:
    wanted, clutter = settings["fragment_object"], settings["clutter"]
    backgrounds = [clutter] if clutter else USUAL_CLUTTER
    names = set()

    def keep(name: str) -> bool:
        names.add(name)
        return name == wanted or name in backgrounds

    entries = list_images(source, keep, LabelColumn.of(settings))
    present = {entry.category for entry in entries}
    if wanted not in present:
        advice = did_you_mean(wanted, sorted(names)) or " Set it to the category to detect."
        raise UserError(f"fragment_object: {wanted!r} is not a category of {source!r}.{advice}")
    if len(present) != 2:
        raise UserError(
            f"The comparison of fragments needs one background category beside {wanted!r}: "
            f"set clutter to it.{did_you_mean(clutter or '', sorted(names - {wanted}))}"
        )
    return entries
