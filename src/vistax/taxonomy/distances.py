"""Affinities turned into distances for the phylogenetic methods, and PHYLIP's file of them."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from vistax.errors import UserError, did_you_mean
from vistax.tables import write_table

DEFAULT_DISTANCE = "correlation"
# fitch and kitsch weight a pair by 1 / distance^2, so no distance may be 0.
MIN_DISTANCE = 0.01


def mutual(affinity: np.ndarray) -> np.ndarray:
    """(C, C) the affinity plus its transpose, with a zero diagonal, scaled to a maximum of 1."""
    similarity = np.asarray(affinity, dtype=float) + np.transpose(affinity)
    np.fill_diagonal(similarity, 0.0)
    return similarity / (similarity.max() or 1.0)


def _linear(similarity: np.ndarray) -> np.ndarray:
    return 1.0 - similarity


def _log(similarity: np.ndarray) -> np.ndarray:
    # The mean affinity serves as a pseudocount: it keeps pairs that were never confused at a
    # finite distance, and stops the noise among the faintest affinities from being magnified.
    pseudocount = similarity.mean() or 1.0
    return 1.0 - np.log1p(similarity / pseudocount) / np.log1p(1.0 / pseudocount)


def _profiles(similarity: np.ndarray) -> np.ndarray:
    """(C, C) rows that sum to 1: what each category is mixed up with, itself included."""
    # With an empty diagonal, two categories confused only with each other would share nothing.
    strongest = similarity.max(axis=1)
    rows = similarity + np.diag(np.where(strongest > 0, strongest, 1.0))
    return rows / rows.sum(axis=1, keepdims=True)


def _hellinger(similarity: np.ndarray) -> np.ndarray:
    roots = np.sqrt(_profiles(similarity))
    return np.sqrt(np.maximum(1.0 - roots @ roots.T, 0.0))


def _correlation(similarity: np.ndarray) -> np.ndarray:
    rows = np.sqrt(_profiles(similarity))
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return (1.0 - rows @ rows.T) / 2


CONVERSIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": _linear,
    "log": _log,
    "profile": _hellinger,
    "correlation": _correlation,
}


def to_distances(
    affinity: np.ndarray, distance: str = DEFAULT_DISTANCE, distance_power: float = 1.0
) -> np.ndarray:
    """(C, C) symmetric distances: 0 on the diagonal, and elsewhere above 0 and at most 1."""
    if distance not in CONVERSIONS:
        raise UserError(
            f"There is no distance {distance!r}. Choose from {', '.join(CONVERSIONS)}."
            + did_you_mean(distance, CONVERSIONS)
        )
    if not 0 < distance_power < np.inf:
        raise UserError(f"distance_power is {distance_power}. Give a number above 0, such as 1.")
    raw = CONVERSIONS[distance](mutual(affinity))
    powered = np.clip((raw + raw.T) / 2, 0.0, 1.0) ** distance_power
    # Rounding hides the last bits of a matrix product, which vary with the number of threads.
    distances = np.round(MIN_DISTANCE + (1 - MIN_DISTANCE) * powered / (powered.max() or 1.0), 9)
    np.fill_diagonal(distances, 0.0)
    return distances


def short_ids(count: int) -> list[str]:
    """Names that PHYLIP accepts: it allows ten characters, and little punctuation."""
    return [f"c{number:05d}" for number in range(1, count + 1)]


def format_phylip(distances: np.ndarray, subreplicates: np.ndarray | None = None) -> str:
    """PHYLIP's square matrix, to four decimals. `subreplicates` (C, C) are whole-number weights."""
    ids = short_ids(len(distances))
    text = io.StringIO()
    if subreplicates is None:
        from Bio.Phylo.TreeConstruction import DistanceMatrix  # slow to import, and seldom needed

        lower = [row[: number + 1].tolist() for number, row in enumerate(distances)]
        DistanceMatrix(ids, lower).format_phylip(text)
    else:  # Biopython cannot write subreplicates
        print(f"    {len(ids)}", file=text)
        for name, row, counts in zip(ids, distances, subreplicates, strict=True):
            cells = (f"{value:.4f} {count}" for value, count in zip(row, counts, strict=True))
            print(name.ljust(11), *cells, file=text)
    return text.getvalue()


def write_phylip(
    distances: np.ndarray,
    names: Sequence[str],
    path: str | Path,
    map_path: str | Path,
    subreplicates: np.ndarray | None = None,
) -> None:
    """Write the distances under short ids, and the table `id category` that maps them back."""
    Path(path).write_text(format_phylip(distances, subreplicates), encoding="ascii")
    pairs = zip(short_ids(len(distances)), names, strict=True)
    write_table(map_path, ({"id": short, "category": name} for short, name in pairs))
