"""Run the workflow in the current folder. Every argument but --forget goes to Snakemake.

  vistax run -j 8 results/leakage_curve.pdf --config images=DIR ntrain=10
  vistax run -n --config images=DIR             list the jobs, and run none
  vistax run -j 8 --configfile caltech256       a bundled preset
  vistax run --profile slurm --config images=DIR

The settings that the directory was trained with are used too; --forget NAME drops one.
Put targets before --config and --configfile. `snakemake --help` lists the other options.
"""

import argparse
import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from vistax.cli.caches import move_unwritable_caches
from vistax.errors import UserError
from vistax.workflow.bundle import ROOT, presets, profiles
from vistax.workflow.handover import Front


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [TARGET ...] [OPTION ...] [--forget NAME] [--config KEY=VALUE ...]"
    parser.epilog = f"presets: {', '.join(presets())}\nprofiles: {', '.join(profiles())}"


def run(args: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-d", "--directory", type=Path, default=Path())
    with contextlib.suppress(argparse.ArgumentError):  # Snakemake will explain it
        move_unwritable_caches(parser.parse_known_args(args.forwarded)[0].directory)
    arguments, forget = without_forget(args.forwarded)
    # In place of this process, so that signals and the exit status are Snakemake's own.
    os.execv(sys.executable, snakemake_command(arguments, Front("run", forget)))


def without_forget(arguments: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """Snakemake's arguments, and the names after --forget. A target is no name: it has a `/`."""
    others, names, is_listing = [], [], False
    for word in arguments:
        option, _, value = word.partition("=")
        if option == "--forget":
            names += [value] * bool(value)
            is_listing = not value
        elif is_listing := is_listing and not word.startswith("-") and "/" not in word:
            names.append(word)
        else:
            others.append(word)
    if len(others) < len(arguments) and not names:
        raise UserError("--forget needs the name of a setting, as in --forget given_tree.")
    return others, tuple(names)


def snakemake_command(arguments: Sequence[str], front: Front) -> list[str]:
    # -P: a file of the user's, such as random.py, must not stand in for a module.
    python = [sys.executable, "-P", front.python_option()]
    snakefile = ["--snakefile", str(ROOT / "Snakefile")]
    return [*python, "-m", "snakemake", *snakefile, *with_paths(arguments)]


def with_paths(arguments: Sequence[str]) -> list[str]:
    """The arguments, with the names of profiles and presets replaced by their paths."""
    finders = {"--profile": _profile, "--configfile": _config, "--configfiles": _config}
    result, find = [], None
    for word in arguments:
        if word.startswith("-"):
            option, _, value = word.partition("=")
            find = finders.get(option)
            if find and value:
                word, find = f"{option}={find(value)}", None
        elif find:
            word = find(word)
            find = find if find is _config else None  # only --configfile takes several
        result.append(word)
    return result


def _profile(name: str) -> str:
    """The user's own profile of that name comes before the bundled one."""
    personal = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "snakemake"
    bundled = profiles().get(name.removeprefix("profiles/").rstrip("/"))
    for path in (Path(name), "profiles" / Path(name), personal / name):
        if path.is_file() or any(path.glob("*.yaml")):
            return os.path.abspath(path)  # so that its scripts are found after --directory
    return str(bundled or name)


def _config(name: str) -> str:
    if Path(name).exists() and not Path(name).is_dir():  # it may be a pipe
        return name
    preset = presets().get(name.removeprefix("config/presets/").removesuffix(".yaml"))
    if preset is None:
        raise UserError(
            f"--configfile: {name!r} is neither a file nor a preset ({', '.join(presets())}). "
            "If it is a target, put it before --configfile."
        )
    return str(preset)
