"""Vectors in the Attribute-Relation File Format, which Weka and MultiBoost read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
)


def write_arff(
    path: str | Path, relation: str, vectors: np.ndarray, names: Sequence[str], labels: np.ndarray
) -> None:
    """A dense row for each vector, with its class last. Nine digits give a float32 back exactly."""
    classes = list(map(_quoted, names))
    numbers = "%.9g," * vectors.shape[1]
    with Path(path).open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        file.write(f"@relation {_quoted(relation)}\n\n")
        file.writelines(f"@attribute x{entry} numeric\n" for entry in range(vectors.shape[1]))
        file.write(f"@attribute class {{{','.join(classes)}}}\n\n@data\n")
        for vector, label in zip(vectors, labels, strict=True):
            file.write(f"{numbers % tuple(vector.tolist())}{classes[label]}\n")


def _quoted(name: str) -> str:
    return f"'{name.translate(ESCAPES)}'"
