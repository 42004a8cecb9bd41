"""The `vistax` command. A subcommand's module imports its libraries only when it runs."""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from vistax.cli import count, evaluate, export, init, label, place, predict, run, taxonomy, train
from vistax.disk import NO_ROOM
from vistax.errors import UserError

# Each module has `add_arguments(parser)` and `run(args) -> int`, and its docstring is its help.
COMMANDS = {
    module.__name__.rpartition(".")[2]: module
    for module in (train, predict, count, evaluate, label, export, run, init, place, taxonomy)
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:
        return exit_status(_dispatch, list(argv))
    # Imports make many objects that are never garbage. Looking through them again and again, and
    # once more before Python exits, would be a quarter of the time for one image.
    gc.set_threshold(50_000)
    status = exit_status(_dispatch, sys.argv[1:])
    gc.freeze()
    return status


def exit_status(command: Callable[[list[str]], int], argv: list[str]) -> int:
    """Run the command. A user's mistake is one line, and an interrupt or a closed pipe none."""
    _show_log()
    try:
        status = command(argv)
        sys.stdout.flush()  # here, where a closed pipe can still be caught
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (UserError, OSError) as error:
        is_full = isinstance(error, OSError) and NO_ROOM.search(str(error))
        fix = ". The disk is full: make room, and run the command again." if is_full else ""
        print(f"vistax: {error}{fix}", file=sys.stderr)
        return 2


def _dispatch(argv: list[str]) -> int:
    parser = Parser(prog="vistax", add_help=False, allow_abbrev=False)
    parser.add_argument("-h", "--help", action="store_true", help="`vistax COMMAND -h` says more")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        command.formatter_class, command.allow_abbrev = argparse.RawDescriptionHelpFormatter, False
        module.add_arguments(command)

    args, unknown = parser.parse_known_args(argv)
    if args.command == "run":
        args.forwarded = argv[1:]  # Snakemake parses them
    elif unknown:
        commands.choices.get(args.command, parser).error(f"{unknown[0]!r} is not expected here")
    if args.version:
        from importlib.metadata import version

        print(f"vistax {version('vistax')}")
    elif args.help or not args.command:
        print(parser.format_help(), end="")
    else:
        return int(COMMANDS[args.command].run(args))
    return 0


def _show_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("vistax: %(message)s"))
    log = logging.getLogger("vistax")
    log.handlers[:] = [handler]
    log.setLevel(logging.INFO)
