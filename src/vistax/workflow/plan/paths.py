"""The folders of the intermediate files, with Snakemake's wildcards in them."""

from dataclasses import dataclass, replace
from typing import Any

from vistax.classify.methods import CLASSIFIERS
from vistax.encoders.methods import TAKE_VIEWS
from vistax.encoders.names import CHOSEN, ENCODER
from vistax.features.methods import FEATURES
from vistax.pages.catalogue import FIGURES
from vistax.taxonomy.methods import METHODS

IN_CHOSEN_VIEWS = "|".join(name + CHOSEN for name in TAKE_VIEWS)
SINGLE = "|".join([IN_CHOSEN_VIEWS, *FEATURES, ENCODER])
_TERM = f"(?:{SINGLE})(?:@[0-9.e-]+)?"
COMBINED = rf"{_TERM}(?:\+{_TERM})+"
WILDCARDS = {
    "features": f"{COMBINED}|{SINGLE}",
    "classifier": "|".join(CLASSIFIERS),
    "method": "|".join(METHODS),
    "figure": "|".join(FIGURES),
    "format": "pdf|png|svg",
    "part": "train|test|all",
    **dict.fromkeys(["shard", "trial", "block", "draw"], "0|[1-9][0-9]*"),
    **dict.fromkeys(["level", "blocks"], "[1-9][0-9]*"),
    # `none` holds no image out but the test part of a given split, and `both` not even that.
    "split": "0|[1-9][0-9]*|none|both",
    "ntrain": "[1-9][0-9]*|all",
}
DEMO = "results/demo"
TRAIN = "results/splits/split{split}/train{ntrain}.tsv"
TEST = "results/splits/split{split}/test.tsv"
# One split and training size of one kind of features, and below it one classifier's files.
RUN = "results/runs/{features}/split{split}/ntrain{ntrain}"
FIT = RUN + "/{classifier}"
TREE = FIT + "/{method}"


@dataclass(frozen=True)
class Run:
    """One run's wildcards. It stands in for a job's, where a rule has none of its own."""

    features: str
    classifier: str
    ntrain: int | str
    split: int | str
    method: str = "{method}"
    part: str = "{part}"

    def path(self, pattern: str) -> str:
        return pattern.format(**vars(self))

    def but(self, **others: Any) -> "Run":
        return replace(self, **others)

    def keys(self) -> list[str]:
        return list(vars(self))

    def __getitem__(self, key: str) -> int | str:
        return getattr(self, key)


def log_of(pattern: str) -> str:
    return f"logs/{pattern.removeprefix('results/').removesuffix('.tsv')}.log"
