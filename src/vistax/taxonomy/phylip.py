"""Running PHYLIP's `fitch` and `kitsch`, which take their options as answers to a menu."""

import logging
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from vistax.errors import UserError
from vistax.taxonomy.distances import format_phylip, mutual, short_ids, to_distances
from vistax.taxonomy.method_settings import DistanceSettings
from vistax.taxonomy.newick import parse_newick
from vistax.taxonomy.phylip_setup import expected_seconds, require_phylip, rough_duration
from vistax.taxonomy.rooting import rooted, with_even_ties
from vistax.taxonomy.tree import Tree

log = logging.getLogger(__name__)
MAX_DISTANCE = 100.0  # PHYLIP's files have few decimals, so the matrix is scaled up to this
MAX_SUBREPLICATES = 10
SECONDS_WORTH_A_WARNING = 30


@dataclass(frozen=True)
class Options:
    """What the menu asks. `subreplicates` is (C, C), a whole-number weight for each distance."""

    rearrange: bool = False
    jumble: int = 0
    power: float = 2.0
    minimum_evolution: bool = False
    subreplicates: np.ndarray | None = None

    def __post_init__(self) -> None:
        # Given a bad value, PHYLIP would ask again and read our next answer in its place.
        if self.jumble < 0 or self.jumble != int(self.jumble):
            raise UserError(f"phylip_jumble is {self.jumble}. Give a number of shuffles, or 0.")
        if not 0 <= self.power < np.inf:
            raise UserError(f"phylip_power is {self.power}. Give 0 or more, such as 2.")


class Program(NamedTuple):
    """One of PHYLIP's two programs, as a way to build a tree."""

    name: str

    def build(
        self,
        affinity: np.ndarray,
        names: Sequence[str],
        rng: np.random.Generator,
        phylip_global: bool = Options.rearrange,
        phylip_jumble: int = Options.jumble,
        phylip_power: float = Options.power,
        phylip_minimum_evolution: bool = Options.minimum_evolution,
        phylip_subreplicates: bool = False,
        **settings: Unpack[DistanceSettings],
    ) -> Tree:
        weights = subreplicate_counts(affinity) if phylip_subreplicates else None
        options = Options(
            phylip_global, phylip_jumble, phylip_power, phylip_minimum_evolution, weights
        )
        return self.from_distances(to_distances(affinity, **settings), names, rng, options)

    def from_distances(
        self,
        distances: np.ndarray,
        names: Sequence[str],
        rng: np.random.Generator,
        options: Options | None = None,
    ) -> Tree:
        """The rooted tree for (C, C) distances."""
        tree = run(self.name, distances, names, rng, options or Options())
        return with_even_ties(rooted(tree) if self.name == "fitch" else tree, rng)


fitch = Program("fitch")  # the unrooted tree whose path lengths best fit the distances
kitsch = Program("kitsch")  # the best fitting tree whose leaves are all equally far from the root


def subreplicate_counts(affinity: np.ndarray) -> np.ndarray:
    """(C, C) weights: 1 for a pair that is never confused, up to 10 for the most confused.

    A weight of 0 would mean "not measured", and leave unlike categories free to be neighbours.
    """
    return 1 + np.rint((MAX_SUBREPLICATES - 1) * np.sqrt(mutual(affinity))).astype(int)


def run(
    program: str,
    distances: np.ndarray,
    names: Sequence[str],
    rng: np.random.Generator,
    options: Options,
) -> Tree:
    """The program's tree for (C, C) distances, with full names and in the distances' units."""
    command = require_phylip(program)
    count = len(names)
    if count == 2:  # too few for PHYLIP, and there is only one tree
        return Tree(tuple(names), ((), (), (0, 1)), np.array([0.5, 0.5, 0.0]) * distances[0, 1])
    if count == 3 and program == "fitch":  # fitch writes no tree for three: it must be a star
        arms = np.maximum(distances.sum(axis=1) - distances.sum() / 4, 0.0)
        return Tree(tuple(names), ((), (), (), (0, 1, 2)), np.append(arms, 0.0))
    seconds = expected_seconds(program, count, options.rearrange, options.jumble)
    if seconds > SECONDS_WORTH_A_WARNING:
        log.warning(
            "%s will take %s for %d categories; nj and upgma take seconds",
            *(program, rough_duration(seconds), count),
        )
    scale = MAX_DISTANCE / (distances.max() or 1.0)
    # The file names are fixed, and one left over from an earlier run adds a question to the menu.
    with tempfile.TemporaryDirectory(prefix="vistax-phylip-") as folder:
        matrix = format_phylip(distances * scale, options.subreplicates)
        Path(folder, "infile").write_text(matrix, encoding="ascii")
        done = subprocess.run(
            command,
            input=_answers(program, options, rng),
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        output = Path(folder, "outtree")
        newick = output.read_text(encoding="ascii") if output.exists() else ""
    if done.returncode or ";" not in newick:
        ending = " ".join(done.stdout.split()[-25:])
        raise UserError(
            f"PHYLIP's {program} gave no tree (exit status {done.returncode}, last words "
            f"{ending!r}). Try it without the phylip_ settings, or use nj or upgma."
        )
    # The file may hold several equally good trees: take the first.
    tree = parse_newick(newick[: newick.index(";") + 1], f"{program}'s tree", short_ids(count))
    assert tree.lengths is not None
    return replace(tree, names=tuple(names), lengths=tree.lengths / scale)


def _answers(program: str, options: Options, rng: np.random.Generator) -> str:
    """What a user would type at the program's menu, a line for each answer."""
    answers = ["2", "3"]  # no progress lines, no drawing
    if options.minimum_evolution:
        # D also allows negative branches, and - forbids them again. With them, kitsch shortens
        # its tree by a negative branch and misses exact trees. Without them, fitch misses those.
        answers += ["D", "-"] if program == "kitsch" else ["D"]
    answers += ["P", f"{options.power:f}"]
    if options.subreplicates is not None:
        answers.append("S")
    if options.rearrange and program == "fitch":  # kitsch always rearranges
        answers.append("G")
    if options.jumble:
        seed = 4 * rng.integers(2**28) + 1  # the form that PHYLIP's generator needs
        answers += ["J", str(seed), str(int(options.jumble))]
    return "\n".join([*answers, "Y", ""])
