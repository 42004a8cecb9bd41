"""Draw a taxonomy from any classifier's mistakes, with no images."""

import argparse
import logging
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from vistax.errors import UserError, did_you_mean

if TYPE_CHECKING:
    import numpy as np
    from scipy.sparse import csr_array

    from vistax.taxonomy.method_settings import TreeSettings
    from vistax.taxonomy.tree import Tree

log = logging.getLogger(__name__)
REPLICATES = 20
MAX_CATEGORIES = 50_000
MAX_IN_A_MATRIX = 10_000  # whose file holds every zero
SWITCH: dict[str, Any] = {"action": "store_true", "default": None}
# The grouping methods' settings, under the names that they have in the workflow's config.
SETTINGS: dict[str, dict[str, Any]] = {
    "distance": {"metavar": "NAME", "help": "linear, log, profile or correlation"},
    "distance_power": {"type": float, "metavar": "P", "help": "raise distances to this power"},
    "branches": {"metavar": "K", "help": "spectral: groups at each fork, or auto"},
    "phylip_global": {**SWITCH, "help": "fitch: global rearrangements"},
    "phylip_jumble": {"type": int, "metavar": "N", "help": "try N shuffled input orders"},
    "phylip_power": {"type": float, "metavar": "P", "help": "weight errors by 1 / distance^P"},
    "phylip_minimum_evolution": {**SWITCH, "help": "choose the shortest tree"},
    "phylip_subreplicates": {**SWITCH, "help": "give confused pairs more weight"},
    "given_tree": {"metavar": "FILE", "help": "given: a Newick file or a table of groups"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a confusion matrix, or true and predicted labels: a table")
    add("-o", "--output", default="taxonomy", metavar="DIR", help="default: %(default)s")
    add("-m", "--method", default="upgma", help="upgma (default), nj, spectral, fitch, kitsch, ...")
    add("--groups", metavar="FILE", help="score the tree against this table: category, group")
    add("--subset", metavar="FILE", help="keep only the categories listed in this file")
    add("--replicates", type=int, metavar="N", help=f"resampled trees for support ({REPLICATES})")
    add("--seed", type=int, default=0)
    add("--title", help="default: the file's name and the method")

    add = parser.add_argument_group("reading FILE").add_argument
    add("--true", metavar="COLUMN", help="the column of true labels")
    add("--predicted", metavar="COLUMN", help="the column of predicted labels")
    add("--transpose", action="store_true", help="the matrix has a row for each prediction")
    add("--decimal", choices=("point", "comma"), help="needed where 1,234 could be either")

    add = parser.add_argument_group("settings of the method").add_argument
    for name, details in SETTINGS.items():
        add(_flag(name), **details)


def run(args: argparse.Namespace) -> int:
    import numpy as np
    from scipy import sparse

    from vistax.seeds import generator
    from vistax.tables.mistakes import read_mistakes
    from vistax.taxonomy.agreement import triplet_agreement
    from vistax.taxonomy.divisive import symmetric
    from vistax.taxonomy.given import read_groups
    from vistax.taxonomy.methods import build_tree
    from vistax.taxonomy.subset import read_subset
    from vistax.taxonomy.support import with_support

    settings, outputs = _settings(args), _outputs(args)
    decimal = {"point": ".", "comma": ","}.get(args.decimal)

    def check_width(count: int) -> None:
        if count > MAX_IN_A_MATRIX:
            raise UserError(
                f"{args.file} is a matrix of {count:,} categories, and the limit is "
                f"{MAX_IN_A_MATRIX:,}. Give a table of true and predicted labels in its place."
            )
        if not args.subset:
            _check_size(args.method, count)

    names, full = read_mistakes(
        args.file, args.true, args.predicted, args.transpose, decimal, check_width
    )
    kept = read_subset(args.subset, names) if args.subset else list(range(len(names)))
    names = [names[category] for category in kept]
    _check_size(args.method, len(names))
    groups = read_groups(args.groups, names) if args.groups else None
    replicates = _replicates(args, full)
    folder = Path(args.output)
    try:  # before the tree, which may take long
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot make the folder {folder} ({error.strerror}).") from None

    def shares(table: "csr_array") -> "csr_array":
        # Of the whole row, so that a subset's categories keep their mistakes in proportion.
        totals, part = table[kept].sum(axis=1), sparse.csr_array(table[kept][:, kept])
        part.eliminate_zeros()
        part.data = part.data / np.repeat(totals, np.diff(part.indptr))
        return part

    def grown(table: "csr_array", number: int) -> "Tree":
        rng = generator(args.seed, "tree", number)
        return build_tree(args.method, shares(table), names, rng, settings)

    confusion = shares(full)
    alone = int(np.count_nonzero(symmetric(confusion).sum(axis=1) == 0)) * (args.method != "given")
    if alone == len(names):
        log.warning("No category is taken for another, so the tree is arbitrary")
    elif alone > len(names) / 10:
        log.warning(
            "%s of the %s categories are never confused, so their places in the tree are arbitrary",
            *(f"{alone:,}", f"{len(names):,}"),
        )
    tables = enumerate(_resampled(full, replicates, generator(args.seed, "resample")), 1)
    tree = with_support(grown(full, 0), (grown(table, number) for number, table in tables))
    _write(tree, confusion, outputs, args)
    if groups:
        agreement = triplet_agreement(tree, groups)
        print(f"Triplet agreement: {agreement:.3f}, on {len(groups)} categories (chance: 0.33)")
    return 0


def _outputs(args: argparse.Namespace) -> list[Path]:
    """The tree, its drawing, its page and the confused pairs. None may be one of the inputs."""
    names = [f"{args.method}.{kind}" for kind in ("nwk", "pdf", "html")] + ["confused_pairs.tsv"]
    outputs = [Path(args.output, name) for name in names]
    inputs = filter(None, (args.file, args.groups, args.subset, args.given_tree))
    for given, output in product(inputs, outputs):
        if Path(given).exists() and output.exists() and output.samefile(given):
            raise UserError(f"This would write over its input {given}. Choose another --output.")
    return outputs


def _check_size(method: str, count: int) -> None:
    from vistax.taxonomy.methods import METHODS

    if count > MAX_CATEGORIES:
        raise UserError(
            f"There are {count:,} categories, and the limit is {MAX_CATEGORIES:,}. Keep fewer with "
            "--subset, or check that --true and --predicted name the columns of categories."
        )
    if count > (largest := METHODS[method].largest or count):
        raise UserError(
            f"{method} handles up to {largest:,} categories, not {count:,}. "
            "Use --method upgma or spectral, or --subset."
        )


def _flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _settings(args: argparse.Namespace) -> "TreeSettings":
    from vistax.taxonomy.methods import METHODS

    if args.method not in METHODS:
        raise UserError(
            f"There is no method {args.method!r}. Choose from {', '.join(METHODS)}."
            + did_you_mean(args.method, METHODS)
        )
    settings = {name: getattr(args, name) for name in SETTINGS if getattr(args, name) is not None}
    for name in settings:
        if name not in METHODS[args.method].settings:
            users = " or ".join(key for key, method in METHODS.items() if name in method.settings)
            raise UserError(f"{args.method} has no {_flag(name)}. Use --method {users}.")
    if settings.get("branches", "auto") != "auto":
        if not args.branches.isdecimal() or int(args.branches) < 2:
            raise UserError(f"--branches is {args.branches!r}. Give 2 or more, or auto.")
        settings["branches"] = int(args.branches)
    return cast("TreeSettings", settings)


def _replicates(args: argparse.Namespace, table: "csr_array") -> int:
    counted = bool((table.data == table.data.round()).all())
    if args.replicates is None:
        # PHYLIP is too slow to repeat unasked, and a given tree is the same every time.
        return REPLICATES if counted and args.method not in ("fitch", "kitsch", "given") else 0
    if args.replicates < 0:
        raise UserError(f"--replicates is {args.replicates}. Give a number of trees, or 0.")
    if args.replicates and not counted:
        raise UserError(f"{args.file} holds rates, and support needs counts. Drop --replicates.")
    return int(args.replicates)


def _resampled(
    counts: "csr_array", replicates: int, rng: "np.random.Generator"
) -> Iterator["csr_array"]:
    """Tables in which each category's images are drawn again, with replacement."""
    from vistax.progress import tracked

    rows = [slice(*ends) for ends in pairwise(counts.indptr) if counts.data[slice(*ends)].any()]
    for _ in tracked(range(replicates), replicates, "trees for support"):
        drawn = counts.copy()
        for row in rows:
            total = counts.data[row].sum()
            drawn.data[row] = rng.multinomial(int(total), counts.data[row] / total)
        yield drawn


def _write(
    tree: "Tree", confusion: "csr_array", outputs: list[Path], args: argparse.Namespace
) -> None:
    from vistax.pages.tree.page import write_page
    from vistax.plots.dendrogram import draw_tree
    from vistax.tables import write_table
    from vistax.taxonomy.newick import write_newick
    from vistax.taxonomy.pairs import COLUMNS, most_confused

    title = f"{Path(args.file).name}: {args.method}" if args.title is None else args.title
    newick, drawing, page, pairs = outputs
    try:
        write_newick(tree, newick)
        draw_tree(tree, drawing, title, affinity=confusion)
        write_page(tree, page, confusion, None, title, affinity=confusion)
        write_table(pairs, most_confused(confusion, tree.names), COLUMNS)
    except OSError as error:
        raise UserError(
            f"Cannot write {error.filename or args.output} ({error.strerror}). "
            "Choose another --output."
        ) from None
    print(f"A tree of {len(tree.names)} categories:", newick, drawing, page, pairs, sep="\n  ")
