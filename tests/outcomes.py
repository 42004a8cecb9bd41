"""What a run made, timings aside. As a program: fail unless two runs' folders agree."""

import hashlib
import sys
from pathlib import Path

from vistax.tables import read_table


def outcome(folder, hidden=True):
    """By name under results/: a table's rows, or a digest of a tree or an array.

    The features that are kept from earlier runs are no result.
    """
    found = {}
    for path in sorted((results := Path(folder, "results")).rglob("*")):
        name = str(path.relative_to(results))
        if ".earlier" in path.parts or (path.name.startswith(".") and not hidden):
            continue
        if path.suffix == ".tsv":
            found[name] = [
                {key: cell for key, cell in row.items() if "second" not in key and key != "speedup"}
                for row in read_table(path)
            ]
        elif path.suffix in (".nwk", ".npy", ".npz"):
            found[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def differences(first, second):
    """The names of the files that differ between two outcomes, or that only one has."""
    return sorted(name for name in first | second if first.get(name) != second.get(name))


if __name__ == "__main__":
    first, second = map(outcome, sys.argv[1:])
    if "leakage_curve.tsv" not in first:
        sys.exit(f"{sys.argv[1]} holds no finished run")
    if different := differences(first, second):
        sys.exit("The runs differ in:\n  " + "\n  ".join(different))
    print(f"The runs agree in {len(first)} files")
