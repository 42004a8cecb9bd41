"""What `make` runs: Snakemake's arguments, with the quiet display of `vistax train`."""

import argparse
import sys
from pathlib import Path

from vistax.cli import run
from vistax.cli.main import Parser, exit_status
from vistax.cli.quiet import run_quietly
from vistax.collection.inventory import summary
from vistax.machine import cores
from vistax.tables import read_table
from vistax.workflow.handover import Front


def make(arguments: list[str]) -> int:
    parser = Parser(prog="snakemake", add_help=False, allow_abbrev=False)
    parser.add_argument("-d", "--directory", type=Path, default=Path())
    parser.add_argument("-j", "-c", "--jobs", "--cores", dest="cores", default="all")
    parser.add_argument("-C", "--config", "--configfile", "--configfiles", nargs="*")
    args, others = parser.parse_known_args(arguments)
    if any(word.startswith("-") for word in others):  # such as -n: its output is what is wanted
        return run.run(argparse.Namespace(forwarded=["--cores", "all", *arguments]))
    count = int(args.cores) if args.cores.isdecimal() else cores()
    status = run_quietly([f"--cores={count}", *arguments], args.directory, count, Front("run"))
    tables = [args.directory / "results" / name for name in ("images.tsv", "skipped.tsv")]
    if status == 0 and all(table.exists() for table in tables):
        print(summary(*map(read_table, tables)))
    return status


if __name__ == "__main__":
    sys.exit(exit_status(make, sys.argv[1:]))
