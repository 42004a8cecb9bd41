"""A taxonomy that the user supplies: a Newick file, or a table of categories and their groups."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from vistax.errors import UserError, did_you_mean
from vistax.tables.lineages import read_lineages
from vistax.tables.spelling import listed, matched
from vistax.taxonomy.newick import parse_newick
from vistax.taxonomy.tree import Tree


def build(
    affinity: np.ndarray,
    names: Sequence[str],
    rng: np.random.Generator,
    given_tree: str | Path | None = None,
) -> Tree:
    if not given_tree:
        raise UserError("The method given needs given_tree: a Newick file or a table of groups.")
    return read_given(given_tree, names)


def read_given(
    path: str | Path, names: Sequence[str], former: Mapping[str, Sequence[str]] | None = None
) -> Tree:
    """The file's tree over these categories, in their order. Its other leaves are pruned.

    A category that the file lacks takes the place of the first of its `former` names that is there.
    """
    former = former or {}
    try:
        text = Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check the path.") from None
    if text.lstrip().upper().startswith(("#NEXUS", "<?XML", "<PHYLOXML")):
        raise UserError(f"{path} is NEXUS or XML. Export the tree as Newick.")
    suffix = Path(path).suffix.lower()
    bracketed = text.lstrip().startswith(("(", "[")) and suffix not in (".csv", ".tsv")
    if bracketed or suffix in (".nwk", ".newick", ".tre", ".tree"):
        spellings = _spellings(names, parse_newick(text, str(path)).names, path, former)
        tree = parse_newick(text, str(path), spellings)
        labels = tree.labels and (*names, *tree.labels[len(names) :])
        return replace(tree, names=tuple(names), labels=labels)

    lineages = read_lineages(path, [*names, *(old for own in former.values() for old in own)])
    links: dict[Hashable, dict[Hashable, None]] = {}
    group_names: dict[Hashable, str] = {}
    for category, spelling in enumerate(_spellings(names, lineages, path, former)):
        groups = tuple(filter(None, lineages[spelling]))
        # A group is known by its whole lineage, as "other" may occur under several parents.
        chain = [*(groups[:level] for level in range(len(groups) + 1)), category]
        group_names |= zip(chain[1:], groups, strict=False)
        for parent, child in pairwise(chain):
            links.setdefault(parent, {})[child] = None
    ordered = {parent: list(children) for parent, children in links.items()}
    leaves: dict[Hashable, int] = {i: i for i in range(len(names))}
    return Tree.from_links(names, (), ordered, leaves, labels=group_names)


def read_groups(path: str | Path, names: Sequence[str] = ()) -> dict[str, str]:
    """Each listed category's group, at the widest level of the table that has two or more.

    Give `names` to get those categories alone, spelt as they are there.
    """
    lineages = read_lineages(path, names)
    if names:
        lineages = {name: lineages[spelling] for name, spelling in matched(names, lineages).items()}
    for level in zip(*lineages.values(), strict=True):
        if len(set(level) - {""}) > 1:
            return {name: group for name, group in zip(lineages, level, strict=True) if group}
    raise UserError(
        f"{path} does not put the categories in two or more groups. "
        "Give one row per category, spelt as in the data, then its group."
    )


def _spellings(
    names: Sequence[str],
    written: Iterable[str],
    path: str | Path,
    former: Mapping[str, Sequence[str]],
) -> list[str]:
    found = matched(names, written)
    for name in former.keys() - found.keys():
        if earlier := matched(former[name], written):
            found[name] = next(earlier[old] for old in former[name] if old in earlier)
    if missing := [name for name in names if name not in found]:
        hint = did_you_mean(missing[0], set(written) - set(found.values()))
        hint = hint.replace("Did you mean", f"Is {missing[0]!r} there as")
        raise UserError(
            f"{path} lacks {len(missing)} of the {len(names)} categories: {listed(missing)}. "
            f"Add them, or exclude them.{hint}"
        )
    return [found[name] for name in names]
