"""Which branch gets which colour, the same in the drawing and on the web page."""

from vistax.plots.palette import COLOURS, GREY
from vistax.taxonomy.tree import Tree


def top_branches(tree: Tree) -> dict[int, str]:
    """The groups that have a colour of their own, from left to right, and those colours."""
    count = len(tree.names)
    min_size = max(2, count // 30)
    wanted = min(len(COLOURS), max(2, round(count**0.5)))
    # The largest branch is opened again and again, as the root's own children may be 1 and 255.
    tops = [tree.root]
    while tops:
        largest = max(tops, key=lambda node: tree.sizes[node])
        opened = [node for node in tops if node != largest]
        opened += [child for child in tree.children[largest] if tree.sizes[child] >= min_size]
        worthwhile = tree.sizes[largest] > count / wanted and len(tops) <= len(opened) <= wanted
        if largest != tree.root and not worthwhile:
            break
        tops = opened
    largest_tops = sorted(tops, key=lambda node: -tree.sizes[node])[: len(COLOURS)]
    return dict(
        zip(sorted(largest_tops, key=lambda node: tree.starts[node]), COLOURS, strict=False)
    )


def branch_colours(tree: Tree) -> list[str]:
    """(nodes,) a colour for each top branch and all below it. The trunk and strays are grey."""
    colours = [GREY] * len(tree.children)
    for node, colour in top_branches(tree).items():
        colours[node] = colour
    for node in range(tree.root - 1, -1, -1):
        if colours[node] == GREY:
            colours[node] = colours[tree.parents[node]]
    return colours
