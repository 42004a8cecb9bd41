"""Work out the settings of one run, say what it changes, and have the directory remember them.

From the weakest to the strongest: the defaults, config/config.yaml, the remembered settings, and
the command line. Plain Snakemake leaves out the remembered ones, as its users expect.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from vistax.errors import UserError, did_you_mean
from vistax.workflow.bundle import ROOT
from vistax.workflow.handover import CONFIG, MODEL, Front
from vistax.workflow.plan.remembered import defaults, in_standard_form, remembered
from vistax.workflow.run.settings_file import (
    SETTINGS_FILE,
    WAITING,
    Training,
    Update,
    Values,
    edit_settings_file,
    last_training,
    read_settings_file,
)

TRAIN_FEATURES = "dinov2"  # the default of `vistax train`
PATHS = (
    *("images", "vectors", "labels", "new_images"),
    *("corrections", "given_tree", "reference_groups"),
)
ONLY_FOR_IMAGES = ("images", "download", "label_column", "label_bins", "category_level")


def say(message: str) -> None:
    print(f"vistax: {message}", file=sys.stderr)


class RunSettings:
    """Made in the working directory. `added` is what the run uses beside what Snakemake read."""

    def __init__(self, typed: Mapping[str, Any], typed_in: str, front: Front | None) -> None:
        self.front, self.typed_in, self.defaults = front, Path(typed_in), defaults()
        self.typed = self._from_directory(in_standard_form(typed))
        self.configured = self._read_config(ROOT / CONFIG) | self._read_config(Path(CONFIG))
        self.config_files = {"own": self.configured}
        self.last = last_training(Path()) or self._training_by_earlier_release()
        self.added: Values = {}
        if front is not None:
            self.added = self._recall(front)
        elif self._outside_config():
            say(f"{self.typed_in / CONFIG} is not read with --directory: add --configfile {CONFIG}")
        self.used = self._not_default(self.configured | self.added | self.typed)
        if front is not None:
            self._say_what_is_used()

    def refuse_to_forget(self) -> None:
        """For a run of plain Snakemake that would replace the model."""
        if self.front is not None or self.last is None or not MODEL.exists():
            return
        edited = self._edits("own", self.configured)
        lost = [key for key in self._changes() if key not in self.typed and key not in edited]
        if lost and self.last.by_vistax:
            trained = _spelled({key: (self.defaults | self.last.settings)[key] for key in lost})
            raise UserError(
                f"{MODEL} was trained with {trained}, and this run would replace it by a model "
                "without that. Use `vistax run`, which remembers settings, or give each of these "
                "a value in --config."
            )
        self._say_changes()

    def remember(self, needs_model: bool, makes_model: bool) -> None:
        """When a run starts. One that does not need the model leaves its settings alone."""
        WAITING.unlink(missing_ok=True)
        if needs_model and (makes_model or self.front is not None):
            update = self._update()
            # Settings that fail must not displace those of a model that is still there.
            if makes_model and MODEL.exists():
                update.wait_for_model()
            else:
                update.apply()
        elif self.front is not None:
            if forget := self.front.forget:
                kept = {k: value for k, value in remembered(".").items() if k not in forget}
                edit_settings_file(Path(SETTINGS_FILE), kept, list(forget))
            if self._changes().keys() & self.typed.keys():
                say("This run does not train the model, so its --config is not remembered.")

    def _update(self) -> Update:
        plain = self.defaults | self.configured
        values = {
            key: value
            for key, value in (self.added | self.typed).items()
            if value != plain[key] or key == "features"  # whose default depends on the command
        }
        before = read_settings_file(Path(SETTINGS_FILE))
        standard = in_standard_form(before, Path(SETTINGS_FILE))
        changed = {k: value for k, value in values.items() if standard.get(k, ...) != value}
        files = (self.last.config_files if self.last else {}) | self.config_files
        by_vistax = self.front is not None or bool(self.last and self.last.by_vistax)
        training = Training({"features": plain["features"]} | values | self.used, files, by_vistax)
        is_users_own = self.front is None and self.last is None  # written by hand, for a later run
        dropped = [] if is_users_own else [key for key in before if key not in values]
        return Update(changed, dropped, training)

    def _recall(self, front: Front) -> Values:
        values = remembered(".")
        for key in front.forget:
            if key not in self.defaults:
                advice = did_you_mean(key, self.defaults) or f" See {SETTINGS_FILE}."
                raise UserError(f"--forget: there is no setting {key!r}.{advice}")
            if key in self.configured:
                say(f"{key} is set in {Path(CONFIG).absolute()}: to drop it, delete it there.")
        # An edit to a config file is newer than what was remembered before it.
        dropped = {*self._edits("own", self.configured), *front.forget}
        if outside := self._outside_config():
            if Path(CONFIG).exists():
                say(f"Using {Path(CONFIG).absolute()}, and not {self.typed_in / CONFIG}.")
            else:
                say(f"Using the settings in {self.typed_in / CONFIG}.")
                edited = self._edits("outside", outside)
                values |= {key: outside[key] for key in edited if key in outside}
                dropped |= edited - outside.keys()
                self.config_files["outside"] = outside
        dropped |= self._unfit_for_collection(values, front)
        values = {key: value for key, value in values.items() if key not in dropped}
        if front.command == "train" and "features" not in self.configured | values | self.typed:
            values["features"] = TRAIN_FEATURES
        return {key: value for key, value in values.items() if key not in self.typed}

    def _unfit_for_collection(self, values: Values, front: Front) -> set[str]:
        """What describes another kind of input than the one that the command names."""
        typed, unfit = self.typed, set()
        had_vectors = bool(values.get("vectors"))
        had_images = bool(values.get("images") or values.get("download"))
        names_images = bool(typed.get("images") or typed.get("download"))
        if typed.get("vectors"):
            if had_vectors and not _same_place(typed["vectors"], values["vectors"]):
                unfit |= {"labels"}
            if not names_images and (front.command == "train" or not had_vectors):
                unfit |= set(ONLY_FOR_IMAGES)
        elif had_vectors:
            other_features = typed.get("features", "precomputed") != "precomputed"
            if other_features or (names_images and not had_images):
                unfit |= {"vectors", "labels", "features"}
        if names_images:
            unfit |= {"images", "download"}
        return unfit

    def _read_config(self, file: Path) -> Values:
        """What the user has chosen there. A checkout's own file holds the defaults."""
        values = in_standard_form(read_settings_file(file), file)
        chosen = self._not_default(values)
        if "features" in values and not file.samefile(ROOT / CONFIG):
            chosen["features"] = values["features"]
        return chosen

    def _outside_config(self) -> Values:
        """With --directory, the config file of the folder where the command was typed."""
        file = self.typed_in / CONFIG
        if not file.is_file() or _same_place(file, CONFIG) or _same_place(file, ROOT / CONFIG):
            return {}
        try:
            return self._from_directory(self._read_config(file))
        except UserError as error:  # it may be another workflow's
            say(f"{file} is not used. {error}")
            return {}

    def _edits(self, which: str, values: Values) -> set[str]:
        """The settings that have changed in a config file since the last training."""
        before = self.last.config_files.get(which, {}) if self.last else {}
        if self.last is None and which == "own":
            return set()
        now, then = self.defaults | values, self.defaults | before
        edited = {key for key in self.defaults if now[key] != then[key]}
        return edited | (values.keys() if self.last is None else set())

    def _training_by_earlier_release(self) -> Training | None:
        if not MODEL.exists() or not (values := remembered(".") if self.front else _logged()):
            return None
        settings = self._not_default(self.configured | values)
        return Training(settings, self.config_files.copy(), Path("logs/snakemake.log").exists())

    def _not_default(self, values: Values) -> Values:
        return {key: value for key, value in values.items() if value != self.defaults.get(key)}

    def _from_directory(self, values: Values) -> Values:
        """With paths that hold wherever the next command is typed."""

        def place(path: str) -> str:
            there = self.typed_in / Path(path).expanduser()
            return str(there) if there.exists() and not Path(path).expanduser().exists() else path

        placed: Values = {key: place(values[key]) for key in PATHS if values.get(key)}
        if "features" in values:
            placed["features"] = _with_encoders(values["features"], place)
        compare = [_with_encoders(each, place) for each in values.get("compare", ())]
        return values | placed | ({"compare": compare} if compare else {})

    def _changes(self) -> dict[str, tuple[Any, Any]]:
        """Each setting's value in the last training, and in this run."""
        if self.last is None:
            return {}
        then, now = self.defaults | self.last.settings, self.defaults | self.used
        return {
            key: (then[key], now[key])
            for key in self.defaults
            if then[key] != now[key] and not (key in PATHS and _same_place(then[key], now[key]))
        }

    def _say_what_is_used(self) -> None:
        own = remembered(".")
        recalled = {key: value for key, value in self.added.items() if own.get(key, ...) == value}
        if recalled:
            say(f"Using the remembered {_spelled(recalled)}. To drop one, add --forget NAME.")
        for key, value in recalled.items():
            if self.configured.get(key, value) != value:
                say(f"{CONFIG} has {_spelled({key: self.configured[key]})}, but that comes second.")
        is_chosen_there = "features" in self.configured.keys() - (self.added | self.typed).keys()
        if self.front and self.front.command == "train" and is_chosen_there:
            say(f"Using features={self.configured['features']}, as {CONFIG} says.")
        self._say_changes()

    def _say_changes(self) -> None:
        changes = [
            key + f" from {_text(then)}" * (then is not None) + f" to {_text(now)}"
            for key, (then, now) in self._changes().items()
        ]
        if changes:
            say(f"Since the last training, this run changes {', '.join(changes)}.")


def _logged() -> Values:
    """Plain Snakemake is not stopped by a mistake in a file that it does not use."""
    return {} if Path(SETTINGS_FILE).exists() else remembered(".")


def _with_encoders(features: str, place: Callable[[str], str]) -> str:
    terms = [term.partition("@") for term in features.split("+")]
    return "+".join(f"{place(name) if '/' in name else name}{at}{n}" for name, at, n in terms)


def _same_place(first: str | Path | None, second: str | Path | None) -> bool:
    places = [path and os.path.realpath(Path(path).expanduser()) for path in (first, second)]
    return places[0] == places[1]


def _spelled(values: Values) -> str:
    return " ".join(f"{key}={_text(value)}" for key, value in values.items())


def _text(value: Any) -> str:
    """As it would be typed after --config."""
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return value if isinstance(value, str) else json.dumps(value)
