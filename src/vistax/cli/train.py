"""Learn a model and a taxonomy from labelled images.

  vistax train photos                          one folder of images for each category
  vistax train labels.csv --directory work     a table of paths and labels
  vistax train vectors.npz                     your own vectors
  vistax train photos --features vlad          with no download

Run it again after any change: features are computed only for pictures that it has not seen.
DIR remembers the settings, in vistax-settings.yaml, so they need not be given again.
A corrections.tsv that you have saved from the review page into DIR is applied, and the images that
you have confirmed with `vistax label` are learned from. They are enough, if there are no others.
"""

import argparse
import json
import logging
import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from vistax.cli.options import require_positive
from vistax.errors import UserError
from vistax.workflow.handover import COMMAND, CONFIG, CORRECTIONS, MODEL, NOT_LEARNING, Front
from vistax.workflow.run.settings_file import SETTINGS_FILE, read_settings_file

log = logging.getLogger(__name__)
# The files that the workflow is asked for. Those with a description are offered at the end.
TARGETS = {
    str(MODEL): None,
    "results/model_accuracy.tsv": None,
    "results/report.html": "how good the model is, what to fix first, and the taxonomy",
    "results/audit/review.html": "the images that may be mislabelled, and to correct them",
}
VECTOR_SUFFIXES = (".npy", ".npz", ".pt", ".pth", ".safetensors")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [IMAGES] [OPTION ...] [--config KEY=VALUE ...]"
    add = parser.add_argument
    what = "a folder, a table of labels, or a file of vectors; default: as DIR was trained"
    add("images", nargs="?", metavar="IMAGES", help=what)
    add("-d", "--directory", default=".", metavar="DIR", help="where results/ goes; default: here")
    add("--features", metavar="NAME", help="default: as DIR was trained or configured, or dinov2")
    add("--config", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="settings")
    add("--forget", nargs="+", action="extend", default=[], metavar="NAME", help="drop a setting")
    add("-j", "--cores", type=int, metavar="N", help="default: all")


def run(args: argparse.Namespace) -> int:
    from tempfile import NamedTemporaryFile

    from vistax.cli.new_kinds import look_for_new_kinds
    from vistax.cli.quiet import run_quietly
    from vistax.machine import cores

    require_positive(args, "cores")
    directory = Path(args.directory).expanduser()
    images = Path(args.images).expanduser() if args.images else _usual_images(directory, args)
    check_places(images, directory)
    _refuse_new_images(images, directory, args)
    _restore_labels(directory / Path(_table_in(directory)).expanduser())
    settings, count = settings_for(images, directory, args), args.cores or cores()
    os.environ[COMMAND] = command_again(images, directory)
    front = Front("train", tuple(args.forget))
    # In a file, because Snakemake would read a path in --config as YAML.
    with NamedTemporaryFile("w", prefix="vistax", suffix=".json") as file:
        print(json.dumps(settings), file=file, flush=True)
        options = [f"--directory={directory}", f"--cores={count}", f"--configfile={file.name}"]
        typed = ["--config", *args.config] if args.config else []
        said = set[str]()

        def make(targets: Iterable[str]) -> int:
            return run_quietly([*targets, *options, *typed], directory, count, front, said)

        if status := make(TARGETS):
            return status
        in_force = _in_force(directory)
        lacking = sorted(line for line in said if line.startswith(NOT_LEARNING))
        closing = _closing(directory, in_force.get("features") == "precomputed")
        print(*lacking, *closing, sep="\n", flush=True)
        if new_images := in_force.get("new_images"):
            look_for_new_kinds(directory, str(new_images), make)
    return 0


def check_places(images: Path, directory: Path) -> None:
    """Before anything is written. Even a run that Snakemake refuses leaves a folder behind."""
    if not images.exists():
        raise UserError(f"{str(images)!r} does not exist: check the path.")
    source = images.resolve()
    if any((directory / name).resolve().is_relative_to(source) for name in ("results", "logs")):
        parent = source.parent if os.access(source.parent, os.W_OK) else Path.home()
        raise UserError(
            f"Results would be written inside the image folder {str(source)!r}: add "
            f"--directory {shlex.quote(str(parent / f'{source.name}-vistax'))}"
        )


def _refuse_new_images(images: Path, directory: Path, args: argparse.Namespace) -> None:
    """Their folders are samples, which a model would take for categories."""
    known = _in_force(directory)

    def is_named(key: str) -> bool:
        place = known.get(key)
        return bool(place) and (directory / Path(str(place)).expanduser()).resolve() == given

    given = images.resolve()
    is_dropped = "new_images" in (*args.forget, *(entry.split("=")[0] for entry in args.config))
    if is_named("new_images") and not (is_dropped or is_named("images") or is_named("vectors")):
        raise UserError(
            f"{str(images)!r} holds this directory's new images, not its labelled collection. To "
            f"learn from those that you have confirmed: vistax train --directory "
            f"{shlex.quote(str(directory))}\nIf it really is a labelled collection now, add "
            "--forget new_images."
        )


def settings_for(images: Path, directory: Path, args: argparse.Namespace) -> dict[str, str]:
    """What this command adds to the user's settings. Those in --config still come before it."""
    for entry in args.config:
        if "=" not in entry:
            raise UserError(f"--config takes KEY=VALUE, not {entry!r}. Put IMAGES before it.")
    typed = dict(entry.split("=", 1) for entry in args.config)
    is_vectors = images.is_file() and images.suffix.lower() in VECTOR_SUFFIXES
    if images.name == Path(_table_in(directory)).name:
        is_vectors = _confirms_vectors(images)
    key = "vectors" if is_vectors else "images"
    for name, given in {key: args.images, "features": args.features}.items():
        if given and typed.get(name, given) != given:
            raise UserError(f"{name} is given as {given!r} and {typed[name]!r}: drop one of them.")
    features = args.features or typed.get("features")
    if is_vectors and features not in (None, "precomputed"):
        raise UserError(f"{images} holds vectors, and {features} needs images: drop features.")
    if is_vectors or "vectors" in typed:
        features = features or "precomputed"
    if "corrections" not in typed and not _in_force(directory).get("corrections"):
        _warn_of_unread_corrections(directory)
    return {key: str(seen_from(directory, images))} | ({"features": features} if features else {})


def seen_from(directory: Path, images: Path) -> Path:
    """A relative path stays so where it can, which lets a project's folder be moved whole."""
    return images if directory.resolve() == Path.cwd() else images.absolute()


def way_from(directory: Path, images: Path) -> Path:
    """For new images, whose paths go into the table of corrections. A relative path stays relative
    even where it must lead out of the directory, so that the two can be moved together."""
    start, place = directory.resolve(), seen_from(directory, images)
    if images.is_absolute() or not place.is_absolute() or start.parts[:2] != place.parts[:2]:
        return place
    way = Path(os.path.relpath(place, start))
    return way if (start / way).resolve() == place.resolve() else place  # a link may mislead


def _usual_images(directory: Path, args: argparse.Namespace) -> Path:
    """The directory's collection. One that has none learns from its confirmed images alone."""
    known = _in_force(directory)
    if any(entry.startswith(("images=", "download=")) for entry in args.config):
        raise UserError("Give the images before --config, as in `vistax train IMAGES`.")
    if not directory.exists():
        raise UserError(
            f"{str(directory)!r} does not exist: check --directory. To start there, name the "
            "labelled images, as in `vistax train IMAGES`."
        )
    if place := known.get("images") or known.get("vectors"):
        if not (images := directory / Path(str(place)).expanduser()).exists():
            raise UserError(
                f"This directory remembers its collection as {str(images)!r}, which has gone. Give "
                f"its new place: vistax train NEW_PLACE --directory {shlex.quote(str(directory))}"
            )
        return images
    if known.get("download") or not (table := directory / _table_in(directory)).is_file():
        raise UserError("Name the labelled images, as in `vistax train IMAGES`.")
    return table


def _restore_labels(table: Path) -> None:
    """Those of `vistax label` that an editor or a review page has saved an older copy over."""
    from vistax.server.journal import journal_of

    if table.is_file() and journal_of(table).exists():
        from vistax.server.table import SharedTable

        SharedTable(table)


def _table_in(directory: Path) -> str:
    return str(_in_force(directory).get("corrections") or CORRECTIONS)


def _confirms_vectors(table: Path) -> bool:
    """Whether the new images that a table labels are all rows of files of vectors."""
    from vistax.collection.correcting.confirmations import SOURCE, is_vector_file
    from vistax.collection.correcting.decisions import read_decisions

    sources = {
        each.notes.get(SOURCE, "") for each in read_decisions(table) if each.action == "label"
    }
    return bool(sources) and all(map(is_vector_file, sources))


def _in_force(directory: Path) -> dict[str, object]:
    """Unchecked, since checking imports much of the library, and the workflow will do it."""
    return read_settings_file(directory / CONFIG) | read_settings_file(directory / SETTINGS_FILE)


def _warn_of_unread_corrections(directory: Path) -> None:
    from vistax.workflow.run.applied_tables import latest_save

    table = directory / CORRECTIONS
    if table.is_file():
        for other in directory.glob(f"{table.stem}*([0-9]*).tsv"):  # a browser's second download
            is_newer = other.stat().st_mtime > table.stat().st_mtime
            if is_newer and not _is_saved_by_page(other):  # or the run will find it
                log.warning("%r is newer. To apply it, rename it %s.", str(other), CORRECTIONS)
    elif Path(CORRECTIONS).is_file() and not latest_save(str(table)):  # it may be another's
        log.warning("The %s in this folder is not applied: move it to %s", CORRECTIONS, table)


def _is_saved_by_page(table: Path) -> bool:
    from vistax.collection.correcting.decisions import DecisionTable

    try:
        return bool(DecisionTable.read(table).record.saved)
    except UserError:
        return False


def command_again(images: Path, directory: Path) -> str:
    """A command that trains again, from any folder. It names no setting, so it stays right when
    they change: the directory remembers them."""
    place = str(seen_from(directory, images))
    words = ["vistax", "train", f"./{place}" if place.startswith("-") else place]
    return f"cd {shlex.quote(os.path.abspath(directory))} && {shlex.join(words)}"


def _closing(directory: Path, takes_vectors: bool) -> list[str]:
    from vistax.evaluation.summary import closing_lines

    pages = [f"Open {directory / path} for {what}." for path, what in TARGETS.items() if what]
    kind, new = ("vectors", "NEW_VECTORS.npy") if takes_vectors else ("images", "NEW_IMAGES")
    command = f"vistax predict {shlex.quote(str(directory / MODEL))} {new}"
    return [*closing_lines(directory / "results"), *pages, f"To classify new {kind}: {command}"]
