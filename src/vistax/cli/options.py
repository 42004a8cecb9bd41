"""The options that several commands share."""

import argparse

from vistax.errors import UserError

MIX_HELP = (
    "how common the categories are taken to be: equal (the default), as in the training "
    "collection, or as estimated from this batch"
)


def add_answer_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--confidence", type=float, metavar="P", help="the share of answers not wrong (0.95)")
    add("--mix", default="equal", metavar="equal|collection|batch", help=MIX_HELP)


def add_speed_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--keep", type=float, metavar="SHARE", help="of flat accuracy: lower is faster, 1 is flat")
    add("-j", "--threads", type=int, metavar="N", help="cores to use; default: all")


def require_positive(args: argparse.Namespace, *names: str) -> None:
    for name in names:
        if getattr(args, name) is not None and getattr(args, name) < 1:
            raise UserError(f"--{name} must be 1 or more.")
