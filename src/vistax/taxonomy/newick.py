"""Newick files in which any name, and any depth of tree, survives the round trip.

Biopython's writer recurses, and its reader passes over what it does not understand: of the
unquoted `great dane` it keeps `dane`. So files are written and read here, in a form that Biopython
reads too.

Newick has one label for an inner node. It holds the support where there is any, and otherwise the
group's name. A name that cannot stand there goes in a comment: `(pug,collie)0.95[&group=dogs]`.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from vistax.errors import UserError
from vistax.taxonomy.tree import Tree

EXACT_NAME, GROUP_NAME = "[&name=", "[&group="
TOKEN = re.compile(
    r"""(?P<mark>[(),;])
      | (?P<comment>\[[^\]]*\])
      | :\s*(?P<length>[^\s(),:;\[]*)
      | '(?P<quoted>(?:[^']|'')*)'
      | (?P<bare>[^\s(),:;\[\]'][^(),:;\[\]\r\n]*)
      | (?P<stray>\S)""",
    re.VERBOSE,
)


def write_newick(tree: Tree, path: str | Path) -> None:
    """Write the tree with its branch lengths, its support and the names of its groups."""
    texts: dict[int, str] = {}
    for node, below in enumerate(tree.children):
        if below:
            text = "(" + ",".join(texts.pop(child) for child in below) + ")"
            support = math.nan if tree.support is None else float(tree.support[node])
            text += _group_label(tree.labels[node] if tree.labels else "", support)
        else:
            text = _label(tree.names[node])
        if tree.lengths is not None and node != tree.root:
            text += f":{float(tree.lengths[node])!r}"
        texts[node] = text
    Path(path).write_text(texts[tree.root] + ";\n", encoding="utf-8", newline="")


def lineages_as_newick(lineages: Mapping[str, Sequence[str]]) -> str:
    """The tree in which each category lies under its groups, which are listed from the top."""

    def members(names: Sequence[str], depth: int) -> str:
        groups = defaultdict(list)
        for name in names:
            groups[lineages[name][depth] if len(lineages[name]) > depth else None].append(name)
        leaves = list(map(_label, groups.pop(None, [])))
        below = [members(own, depth + 1) + _group_label(str(name)) for name, own in groups.items()]
        return f"({','.join(leaves + below)})"

    return members(list(lineages), 0) + ";\n"


def read_newick(path: str | Path, names: Sequence[str] | None = None) -> Tree:
    """The file's tree. With `names`, it has those leaves alone, numbered in that order."""
    text = Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape")
    return parse_newick(text, str(path), names)


def parse_newick(text: str, source: str, names: Sequence[str] | None = None) -> Tree:
    """The tree in Newick `text`. `source` names it in error messages. Underscores are kept."""
    links, labels, lengths, groups = _nodes(text, source)
    leaf_nodes = [node for node, below in enumerate(links) if not below]
    if any(node not in labels for node in leaf_nodes):
        raise UserError(f"{source} has a leaf with no name. Name it, or remove the spare comma.")
    leaf_named = {labels[node]: node for node in leaf_nodes}
    if len(leaf_named) < len(leaf_nodes):
        twice = Counter(labels[node] for node in leaf_nodes).most_common(1)[0][0]
        raise UserError(f"{source} has two leaves named {twice!r}. Keep one of them.")
    names = list(leaf_named) if names is None else names
    if missing := [name for name in names if name not in leaf_named]:
        raise UserError(f"{source} has no leaf {missing[0]!r}. Build the tree again.")
    leaves = {leaf_named[name]: category for category, name in enumerate(names)}
    groups = {node: label for node, label in labels.items() if not _is_support(label)} | groups
    tree = Tree.from_links(names, 0, dict(enumerate(links)), leaves, lengths or None, groups)
    return replace(tree, support=_support(tree, links, labels, leaves))


def _label(name: str) -> str:
    """A leaf's name as Newick text."""
    # Plain names need no quotes. Underscores do, since most programs read a bare one as a space.
    # A name that ends in a backslash stays bare if it can: Biopython would miss the closing quote.
    if re.fullmatch(r"[A-Za-z0-9.+-]+|[^\s()\[\]':;,\ud800-\udfff]*\\", name):
        return name
    # Biopython cannot read a line break, a byte that is not UTF-8, an opening apostrophe or a
    # backslash before a quote. These become look-alikes, and the real name goes in a comment.
    shown = re.sub("[\ud800-\udfff]", "\ufffd", re.sub(r"[\r\n]", " ", name))
    shown = re.sub(r"^'", "\u2019", shown)
    shown = re.sub(r"(?<!\\)((?:\\\\)*)\\(?='|\Z)", "\\1\uff3c", shown)
    label = "'" + shown.replace("'", "''") + "'"
    if shown != name:
        label += EXACT_NAME + quote(name, safe="", errors="surrogatepass") + "]"
    return label


def _group_label(name: str, support: float = math.nan) -> str:
    """What follows a group's closing bracket."""
    comment = GROUP_NAME + quote(name, safe="", errors="surrogatepass") + "]" if name else ""
    if not math.isnan(support):
        return repr(support) + comment
    return _label(name) if name and not _is_support(name) else comment


def _is_support(label: str) -> bool:
    """Whether an inner label is a number, or several as in IQ-TREE's `81.5/95`."""
    return all(math.isfinite(_number(part)) for part in label.split("/"))


def _tokens(text: str) -> Iterator[tuple[str, str, int]]:
    for match in TOKEN.finditer(text):
        kind = str(match.lastgroup)
        yield kind, match[kind], match.start()


def _nodes(
    text: str, source: str
) -> tuple[list[list[int]], dict[int, str], dict[int, float], dict[int, str]]:
    """Each node's children, label, length and group comment. The root is 0; parents come first."""

    def syntax_error(position: int, cause: str) -> UserError:
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        return UserError(f"{source}, line {line}, character {column}: {cause}")

    quoting = "Put single quotes round a name that holds any of ( ) [ ] : ; and commas."
    links: list[list[int]] = [[]]
    labels: dict[int, str] = {}
    lengths: dict[int, float] = {}
    groups: dict[int, str] = {}
    open_nodes: list[int] = []
    node, ended = 0, False
    for kind, value, position in _tokens(text):
        if kind == "comment":
            if value.startswith(EXACT_NAME) and "%" in value and node in labels:
                labels[node] = unquote(value[len(EXACT_NAME) : -1], errors="surrogatepass")
            elif value.startswith(GROUP_NAME):
                groups[node] = unquote(value[len(GROUP_NAME) : -1], errors="surrogatepass")
        elif ended:
            raise syntax_error(position, "there is more after the tree's semicolon. Keep one tree.")
        elif kind in ("quoted", "bare") and node not in labels and node not in lengths:
            labels[node] = value.replace("''", "'") if kind == "quoted" else value.rstrip()
        elif kind == "length" and node not in lengths:
            lengths[node] = _number(value)
            if not math.isfinite(lengths[node]):
                raise syntax_error(position, f"{value!r} is not a branch length. {quoting}")
        elif kind != "mark":
            raise syntax_error(
                position, f"{value!r} is out of place. Is a comma missing? {quoting}"
            )
        elif value == ";":
            if open_nodes:
                raise syntax_error(position, "the tree ends with a '(' still open. Add the ')'.")
            ended = True
        elif value == "(" and (links[node] or node in labels or node in lengths):
            raise syntax_error(position, f"'(' is out of place. Is a comma missing? {quoting}")
        elif value != "(" and not open_nodes:
            raise syntax_error(position, f"{value!r} is outside the tree's brackets. Add the '('.")
        elif value == ")":
            node = open_nodes.pop()
        else:
            if value == "(":
                open_nodes.append(node)
            node = len(links)
            links[open_nodes[-1]].append(node)
            links.append([])
    if open_nodes:
        raise syntax_error(len(text.rstrip()), "the tree ends with a '(' still open. Add the ')'.")
    if not links[0] and not (ended and labels):
        raise UserError(f"{source} holds no Newick tree. One looks like ((cat,dog),car);")
    return links, labels, lengths, groups


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _support(
    tree: Tree, links: list[list[int]], labels: dict[int, str], leaves: dict[int, int]
) -> np.ndarray | None:
    """(nodes,) the inner labels that are numbers, moved to the nodes of the numbered tree."""
    support = np.full(len(tree.children), np.nan)
    number = dict(leaves)
    for node in reversed(range(len(links))):
        below = [number[child] for child in links[node] if child in number]
        if len(below) == 1:
            number[node] = below[0]
        elif below:
            number[node] = int(tree.parents[below[0]])
            support[number[node]] = _number(labels.get(node, ""))
    support[~((support >= 0) & (support <= 100))] = np.nan
    if np.isnan(support).all():
        return None
    return support / 100 if np.nanmax(support) > 1 else support  # other programs write percent
