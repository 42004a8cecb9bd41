"""A learned taxonomy with its vocabulary: all that is needed to place an image."""

import json
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vistax.arrays import write_archive
from vistax.errors import UserError
from vistax.slices import slice_of
from vistax.studies.unsupervised.fitted import Fitted, word_counts
from vistax.studies.unsupervised.stage_settings import DetectionSettings
from vistax.studies.unsupervised.words import detect

FORMAT = "vistax taxonomy of images"
VERSION = 1
USUAL_FILE = "results/unsupervised/model.npz"


@dataclass(frozen=True, eq=False)
class Model:
    fitted: Fitted
    centres: np.ndarray  # (words, 128)
    settings: DetectionSettings

    @cached_property
    def _names(self) -> list[str]:
        return self.fitted.names()

    def words(self, path: str) -> np.ndarray:
        return detect(path, self.centres, self.settings)

    def place(self, words: np.ndarray) -> dict[str, Any]:
        """The likeliest leaf, its probability, and the similarity of their word histograms."""
        counts = word_counts([words], len(self.centres))
        log_probabilities = self.fitted.fold_in(counts)[0]
        leaf = int(log_probabilities.argmax())
        # The Bhattacharyya coefficient ranks images where the probability cannot: with hundreds of
        # words, that is nearly always close to 1.
        similarity = np.sqrt(counts[0] / len(words) * np.exp(self.fitted.log_words[leaf])).sum()
        return {
            "node": self._names[leaf],
            "probability": round(float(np.exp(log_probabilities[leaf])), 4),
            "similarity": round(float(similarity), 4),
        }


def write_model(path: str | Path, model: Model) -> None:
    settings = slice_of(model.settings, DetectionSettings)  # a job has more than the model needs
    about = json.dumps({"format": FORMAT, "version": VERSION, "settings": settings})
    arrays = {"about": np.frombuffer(about.encode(), np.uint8), "centres": model.centres}
    write_archive(path, (arrays | model.fitted._asdict()).items())


def read_model(path: str | Path) -> Model:
    not_a_model = UserError(
        f"{str(path)!r} is damaged, or is not a taxonomy of images: give the {USUAL_FILE} of a run."
    )
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            about = json.loads(archive["about"].tobytes())
            if about["format"] != FORMAT:
                raise not_a_model
            if about["version"] == VERSION:
                fitted = Fitted(*(archive[name] for name in Fitted._fields))
                return Model(fitted, archive["centres"], about["settings"])
    except OSError as error:
        raise UserError(
            f"Cannot read {str(path)!r} ({error.strerror}): give the {USUAL_FILE} of a run first."
        ) from None
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise not_a_model from None
    raise UserError(
        f"{str(path)!r} has format version {about['version']}, and this vistax reads version "
        f"{VERSION}: make {USUAL_FILE} again, or use the vistax that made it."
    )
