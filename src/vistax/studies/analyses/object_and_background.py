"""The files of one category and of the background, which the main job leaves out."""

from vistax.collection.entry import Entry
from vistax.collection.survey import USUAL_CLUTTER, Selection
from vistax.errors import UserError, did_you_mean
from vistax.studies.analyses.stage_settings import PairSettings


def list_pair(source: str, settings: PairSettings) -> list[Entry]:
    wanted, clutter = settings["fragment_object"], settings["clutter"]
    backgrounds = [clutter] if clutter else USUAL_CLUTTER
    names = set()

    def keep(name: str) -> bool:
        names.add(name)
        return name == wanted or name in backgrounds

    entries = Selection.of(settings).entries(source, keep)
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
