"""Find the masks that differ from their picture's name only in the extension: x.png beside x.jpg.

Such a pair may as well be one picture in two formats, or two drawings, so the pixels decide.
"""
# ruff: noqa: PTH118

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

from vistax.collection.suffixes import (
    PICTURE_SUFFIXES,
    RAW_SUFFIXES,
    UNSUPPORTED_SUFFIXES,
    suffix_of,
)
from vistax.seeds import stable_hash

READABLE_SUFFIXES = PICTURE_SUFFIXES - RAW_SUFFIXES - UNSUPPORTED_SUFFIXES
# Pairs that are decoded before the rest are taken to be like them; fewer if the pictures are large.
MIN_JUDGED, MAX_JUDGED, MAX_JUDGED_PIXELS = 3, 32, 3_000_000
Roles = frozenset[tuple[str, str]]  # for each mask of a stem, its extension and its picture's


@dataclass
class Evidence:
    """What was found among the namesakes that have one set of extensions."""

    verdicts: list[Roles] = field(default_factory=list)
    pixels: int = 0

    @property
    def is_settled(self) -> bool:
        count = len(self.verdicts)
        is_enough = count >= MAX_JUDGED or (count >= MIN_JUDGED and self.pixels > MAX_JUDGED_PIXELS)
        return is_enough and len(set(self.verdicts[:MAX_JUDGED])) == 1


class UnnamedMasks:
    """Judges the folders of one category. Once enough pairs agree, it decodes no more of them."""

    def __init__(self) -> None:
        self._evidence: dict[frozenset[str], Evidence] = defaultdict(Evidence)

    def among(self, folder: str, pictures: Sequence[str]) -> dict[str, str]:
        """The masks among the folder's pictures, each with the name of its picture."""
        masks: dict[str, str] = {}
        doubtful: list[tuple[dict[str, str], Roles]] = []
        for names in _namesakes(pictures):
            evidence = self._evidence[frozenset(names)]
            if evidence.is_settled:
                roles = evidence.verdicts[0]
            else:
                roles, possible = _judge(folder, names, evidence)
                doubtful.append((names, possible - roles))
            masks |= {names[mask]: names[picture] for mask, picture in sorted(roles)}
        # Where most pairs are a picture and its mask, so is one whose pixels leave it open.
        usual = {suffixes: _usual_roles(own.verdicts) for suffixes, own in self._evidence.items()}
        for names, possible in doubtful:
            roles = possible & usual[frozenset(names)]
            masks |= {names[mask]: names[picture] for mask, picture in sorted(roles)}
        return masks


def _namesakes(pictures: Sequence[str]) -> list[dict[str, str]]:
    """The files of each stem that has several, by extension, in an order unrelated to content."""
    if len({name[-4:] for name in pictures}) < 2:  # the usual case, which must cost little
        return []
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for name in pictures:
        if (suffix := suffix_of(name)) in READABLE_SUFFIXES:
            stems[name.rpartition(".")[0]][suffix] = name
    shared = [stem for stem, names in stems.items() if len(names) > 1]
    return [stems[stem] for stem in sorted(shared, key=lambda stem: stable_hash(ascii(stem)))]


def _judge(folder: str, names: dict[str, str], evidence: Evidence) -> tuple[Roles, Roles]:
    """The masks that the pixels prove, and those that they allow. Likely ones join the evidence.

    A file of many shades proves nothing alone: it may be a soft mask, or an object on white.
    """
    from vistax.collection.layouts.mask_content import Look  # slow to import, and seldom needed

    looks = {end: look for end, n in names.items() if (look := Look.of(os.path.join(folder, n)))}
    pairs = list(permutations(looks, 2))
    roles = frozenset((a, b) for a, b in pairs if looks[a].is_mask_of(looks[b]))
    evidence.verdicts.append(roles)
    evidence.pixels += sum(look.grey.size for look in looks.values())
    proved = frozenset((a, b) for a, b in roles if looks[a].has_few_levels)
    return proved, frozenset((a, b) for a, b in pairs if looks[a].could_mask(looks[b]))


def _usual_roles(verdicts: list[Roles]) -> Roles:
    recent = verdicts[-MAX_JUDGED:]
    found = [role for roles in recent for role in roles]
    return frozenset(role for role in set(found) if 2 * found.count(role) > len(recent))
