"""What a workflow must know of a user's own vectors before it starts."""

from vistax.collection.entry import Listing, Origin
from vistax.errors import UserError
from vistax.features.options import VectorSource
from vistax.features.own_vectors.vector_file import check_values, row_names
from vistax.features.own_vectors.vector_labels import entries, open_labelled
from vistax.match.choice import chosen_parts, own_parts_of
from vistax.settings.model import Settings
from vistax.workflow.plan.file_changes import digest_of_files


def survey_vectors(
    path: str,
    labels: str | None,
    settings: Settings,
    folder: str | None,
    is_collection: bool = True,
) -> tuple[VectorSource, Listing]:
    """Check every row. Gives the jobs' `vector_file`, and the rows if they are the collection.

    `folder` is that of the images, where there are any. A file that is not the collection only
    shows what kind of vectors the confirmed ones are.
    """
    group = settings.group_column if folder is None else None
    file = open_labelled(path, labels, group)
    vectors = file.vectors()
    names, parts = row_names(file, len(vectors)), file.parts
    if not parts or not all(name in ("linear", "intersection", "emd") for name, _ in parts):
        parts = own_parts_of(vectors, settings.match)
    kernel = chosen_parts("precomputed", parts, settings.match)
    if folder is not None and "names" not in file.columns:
        raise UserError(
            f"{path} does not say which image each row belongs to: add the images' paths as "
            "names, or unset images."
        )
    check_values(path, vectors, names, parts)
    record = VectorSource(
        path=path,
        labels=labels,
        group_column=group,
        folder=folder,
        length=vectors.shape[1],
        parts=parts,
        centre=[name for name, _ in kernel] == ["linear"],
        stamp=digest_of_files(name for name in (path, labels) if name),
    )
    rows = entries(file, len(vectors)) if folder is None and is_collection else []
    origin = Origin(
        labels=repr(labels) if labels else f"the array 'labels' of {path!r}",
        split="the split that is saved with the labels",
        groups="the rows of one group" * any(row.group for row in rows),
    )
    return record, Listing(rows, origin)
