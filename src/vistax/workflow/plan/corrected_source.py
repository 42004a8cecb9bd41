"""What the corrections make of a collection's sizes and names, before any file is read."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from vistax.collection.correcting.corrections import Corrections
from vistax.collection.dataset.splits import Counts, count_images, too_small
from vistax.collection.entry import Entry
from vistax.collection.survey import Selection
from vistax.errors import UserError
from vistax.settings.model import Settings
from vistax.tables import format_row
from vistax.taxonomy.given import read_given, read_groups
from vistax.taxonomy.newick import write_newick
from vistax.workflow.plan.notes import saved

FormerNames = Mapping[str, list[str]]  # by the name of each category that the corrections made


def corrected_counts(
    corrections: Corrections, entries: Iterable[Entry], root: str | None, settings: Settings
) -> Counts:
    """At most. A renamed file is known by its content, which only the jobs read, so here it counts
    both where it lies and where it is relabelled to."""
    keeps = Selection(tuple(settings.exclude), settings.clutter).keeps
    rows = [entry._asdict() for entry in entries if entry.category]
    corrected = corrections.apply(rows, [""] * len(rows), root, keeps)
    certain = [row for row in corrected.rows if not row["reason"]]
    renamings = corrections.spelled_as({row["category"] for row in rows})
    role = "train" * any(row["role"] == "test" for row in rows)
    possible = [
        {"category": renamings.final_name(decision.to), "role": role}
        for decision, _ in corrected.unmatched
        if decision.action == "relabel" and all(map(keeps, renamings.successive_names(decision.to)))
    ]
    counts = count_images(certain + possible)
    # A category that may not exist at all is no reason to refuse the run.
    doubtful = too_small(counts, settings.ntrain[-1]).keys() - {row["category"] for row in certain}
    if len(counts) - len(doubtful) < 2:
        others = " and exclude" if settings.exclude else ""
        raise UserError(
            f"With {corrections.file}{others}, fewer than two categories are left: undo a merge, "
            "or bring back some images."
        )
    return {name: roles for name, roles in counts.items() if name not in doubtful}


def former_names(corrections: Corrections) -> FormerNames:
    """For each merged or renamed category, its earlier names: first those that were renamed."""
    former: dict[str, list[str]] = {}
    for action in ("rename", "merge"):
        for each in corrections.decisions:
            if each.action == action:
                former.setdefault(corrections.final_name(each.to), []).append(each.category)
    return former


def tree_under_new_names(path: str, names: list[str], former: FormerNames) -> str:
    """A file with the user's tree, in which each category has the place of its former name."""
    with TemporaryDirectory() as folder:
        write_newick(read_given(path, names, former), copy := Path(folder, "tree.nwk"))
        return saved(copy.read_bytes().decode(), ".nwk")


def groups_under_new_names(path: str, names: Collection[str], former: FormerNames) -> str:
    """The same for a table of reference groups."""
    choices = {name: [name, *former.get(name, ())] for name in names}
    groups = read_groups(path, list(dict.fromkeys(n for own in choices.values() for n in own)))
    found = {name: [groups[n] for n in own if n in groups] for name, own in choices.items()}
    rows = [("category", "group"), *((name, own[0]) for name, own in found.items() if own)]
    return saved("".join(map(format_row, rows)), ".tsv")
