"""Read a Camtrap DP package: its table of media names the files, and its observations label them.

An observation is of one file, or of an event: all that one camera took between two times.
"""
# ruff: noqa: PTH112, PTH113, PTH118, PTH119, PTH120, PTH123

import json
import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from vistax.collection.entry import OUTSIDE, Entry, Listing, Origin
from vistax.collection.layouts.label_column import LabelColumn
from vistax.collection.layouts.locate import is_picture_name, locate
from vistax.errors import UserError
from vistax.tables.cells import stream_rows
from vistax.tables.headings import chosen
from vistax.tables.label_cells import is_missing
from vistax.tables.labels import LabelRow
from vistax.tables.spelling import listed

DESCRIPTOR = "datapackage.json"
SPECIES = "scientificName"
SAMPLE_ROWS = 100
NOT_ANIMALS = ("blank", "human", "vehicle")  # these types of observation are categories


class Package(NamedTuple):
    media: str
    observations: str


class Record(NamedTuple):
    line: int
    cells: Mapping[str, str]  # by heading

    def __call__(self, *headings: str) -> str:
        """The first of these cells that is filled. Early versions of the format had other names."""
        values = (self.cells.get(heading, "") for heading in headings)
        return next((value for value in values if value and not is_missing(value)), "")

    @property
    def event(self) -> str:
        return self("eventID", "sequenceID")


def camtrap_tables(source: str) -> Package | None:
    """The package that a folder holds, or that this file is the descriptor or a table of."""
    is_folder = os.path.isdir(source)
    folder = source if is_folder else os.path.dirname(source)
    paths = _resources(folder)
    package = Package(*(os.path.join(folder, paths.get(n, f"{n}.csv")) for n in Package._fields))
    own = map(os.path.basename, (DESCRIPTOR, *package))
    if not (is_folder or os.path.basename(source) in own) or not all(map(os.path.isfile, package)):
        return None
    headers = [set(next(stream_rows(table), (0, []))[1]) for table in package]
    return package if {"mediaID", "filePath"} <= headers[0] and SPECIES in headers[1] else None


def refuse_media_folder(folder: str) -> None:
    """Stop if the folder holds a package's media: its subfolders are cameras, not categories."""
    above, name = os.path.split(os.path.abspath(folder))
    if package := camtrap_tables(above):
        rows = islice(stream_rows(package.media), SAMPLE_ROWS)
        if any(cell.removeprefix("./").startswith(f"{name}/") for _, row in rows for cell in row):
            raise UserError(
                f"{folder!r} holds the media of a Camtrap DP package, whose labels are in "
                f"{package.observations!r}. Set images to {above!r}. To use the folders as labels "
                "all the same, set label_column=folders."
            )


def _resources(folder: str) -> dict[str, str]:
    """The descriptor's paths, by name. Without them the tables may still have the usual names."""
    try:
        with open(os.path.join(folder, DESCRIPTOR), "rb") as file:
            paths = {each["name"]: each.get("path") for each in json.load(file)["resources"]}
    except (OSError, ValueError, LookupError, TypeError):
        return {}
    return {
        name: path for name, path in paths.items() if isinstance(path, str) and "://" not in path
    }


def list_camtrap(package: Package, column: LabelColumn) -> Listing:
    """The pictures of the package. Those of one event form a group."""
    media_header, media = _pictures(package.media)
    header, observations = _records(package.observations)
    (label, *_) = chosen(
        package.observations, (1, header), "label_column", column.heading or SPECIES
    )
    headings = [*media_header, *header]
    groups = [
        headings[i] for i in chosen(package.media, (1, headings), "group_column", column.group)
    ]
    own, of_events = _observations_by_file(package, media, observations)
    entries = []
    for file, path in zip(media, _paths(package.media, media), strict=True):
        seen = [*own[file("mediaID")], *of_events[file("mediaID")]]
        values = (each(*groups) if groups else _event_of(each) for each in (file, *seen))
        group = next(filter(None, values), "")
        # What was said of this very file counts before what was said of its event.
        names = _labels(own[file("mediaID")], header[label]) or _labels(seen, header[label])
        if not path:
            reason = f"{OUTSIDE}: it is a web address, and the package has no file of its name"
            entries.append(Entry(file("filePath"), reason=reason))
        elif names[1:]:
            entries.append(Entry(path, reason=f"{OUTSIDE}: it shows several, {listed(names)}"))
        elif names:
            entries.append(Entry(path, column.category(names[0], package.observations), "", group))
        else:
            by_machine = any(each("classificationMethod") == "machine" for each in seen)
            why = "only a machine has classified it" if by_machine else "no observation names it"
            entries.append(Entry.without_label(path, why, group=group))
    labels = f"the column {header[label]!r} of Camtrap DP's {package.observations!r}"
    of_event = "the images of one event" * any(entry.group for entry in entries)
    return Listing(entries, Origin(labels, groups=column.group_words() or of_event))


def camtrap_deployments(package: Package) -> dict[str, str]:
    """The deployment of each picture, by its path, or by its web address if it has no file."""
    media = _pictures(package.media)[1]
    pairs = zip(_paths(package.media, media), media, strict=True)
    return {path or file("filePath"): file("deploymentID") for path, file in pairs}


def _pictures(table: str) -> tuple[list[str], list[Record]]:
    header, media = _records(table)
    if not (media := list(filter(_is_picture, media))):
        raise UserError(f"{table} lists no pictures. Videos are not read: export frames.")
    return header, media


def _records(table: str) -> tuple[list[str], list[Record]]:
    rows = stream_rows(table)
    _, header = next(rows)
    return header, [Record(line, dict(zip(header, cells, strict=False))) for line, cells in rows]


def _is_picture(file: Record) -> bool:
    if kind := file("fileMediatype"):
        return kind.startswith("image")
    return is_picture_name(file("filePath")) or is_picture_name(file("fileName"))


def _event_of(record: Record) -> str:
    """Two cameras may number their events alike."""
    return record.event and f"{record('deploymentID')} {record.event}".strip()


def _paths(table: str, media: Sequence[Record]) -> list[str]:
    """Each file's path. One that is given by a web address is looked for by its name."""
    paths = dict.fromkeys((file.line for file in media), "")
    local = [file for file in media if "://" not in file("filePath")]
    online = [file for file in media if "://" in file("filePath")]
    if local:
        rows = [LabelRow(file.line, file("filePath"), "", "", "") for file in local]
        paths.update(zip((row.line for row in rows), locate(table, rows), strict=True))
    if online:
        names = (file("fileName") or file("filePath").rpartition("/")[2] for file in online)
        rows = [LabelRow(f.line, name, "", "", "") for f, name in zip(online, names, strict=True)]
        try:
            found = zip(rows, locate(table, rows), strict=True)
            paths.update((row.line, path) for row, path in found if os.path.isfile(path))
        except UserError:
            if not local:
                raise UserError(
                    f"{table} gives web addresses, and vistax downloads nothing. Download the "
                    "pictures into the package's folder, and write their paths under filePath."
                ) from None
    return list(paths.values())


def _observations_by_file(
    package: Package, media: Sequence[Record], observations: Sequence[Record]
) -> tuple[dict[str, list[Record]], dict[str, list[Record]]]:
    """By mediaID: the observations of the file itself, and those of its event."""
    own, of_events = defaultdict[str, list[Record]](list), defaultdict[str, list[Record]](list)
    by_event = defaultdict[str, list[str]](list)
    for file in media:
        by_event[_event_of(file)].append(file("mediaID"))
    timelines: dict[str, list[tuple[datetime, str]]] | None = None
    for each in observations:
        if each("mediaID") and each("observationLevel") != "event":
            own[each("mediaID")].append(each)
            continue
        files = by_event.get(_event_of(each), []) if each.event else []
        if not files and each("eventStart"):
            timelines = _timelines(package.media, media) if timelines is None else timelines
            timeline = timelines.get(each("deploymentID"), [])
            start = _time(package.observations, each, "eventStart")
            end = _time(package.observations, each, "eventEnd", "eventStart")
            first = bisect_left(timeline, start, key=lambda shot: shot[0])
            last = bisect_right(timeline, end, key=lambda shot: shot[0])
            files = [file for _, file in timeline[first:last]]
        for name in files or filter(None, [each("mediaID")]):
            of_events[name].append(each)
    return own, of_events


def _timelines(table: str, media: Sequence[Record]) -> dict[str, list[tuple[datetime, str]]]:
    """For each deployment, the time and mediaID of its files, in order."""
    shots = defaultdict(list)
    for file in media:
        if file("timestamp"):
            shots[file("deploymentID")].append((_time(table, file, "timestamp"), file("mediaID")))
    return {deployment: sorted(own) for deployment, own in shots.items()}


def _time(table: str, record: Record, *headings: str) -> datetime:
    try:
        time = datetime.fromisoformat(record(*headings))
    except ValueError:
        raise UserError(
            f"{table}, line {record.line}: {headings[0]} is {record(*headings)!r}. Write it as in "
            "2024-05-30T02:57:37Z, or export the package again: a spreadsheet rewrites times."
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _labels(observations: Sequence[Record], heading: str) -> list[str]:
    """What people saw. "blank" counts only where nothing else was seen."""
    names = set()
    for each in observations:
        if each("classificationMethod") != "machine":
            kind = each("observationType")
            names.add(
                kind if kind in NOT_ANIMALS else each(heading) or "animal" * (kind == "animal")
            )
    names -= {""}
    names = (names - {"blank"}) or names
    return [] if names == {"animal"} else sorted(names - {"animal"})
