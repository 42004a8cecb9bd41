"""The collection as the DAG sees it before any job has run."""

import gc
import json
import os
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import cast

from vistax.collection.correcting.corrections import Corrections, root_of
from vistax.collection.dataset.splits import Counts, require_enough, too_small
from vistax.collection.decoding.deep_files import has_deep_pictures
from vistax.collection.entry import Entry
from vistax.collection.layouts.folders import doubts_about_level, folder_lineages
from vistax.collection.layouts.listing import kept
from vistax.collection.layouts.reading import describe_reading
from vistax.collection.sharing import ShardCount, count_shards, shard_of
from vistax.collection.sources import demo_categories
from vistax.collection.survey import (
    ReadingSettings,
    Selected,
    Selection,
    check_names,
    select,
    survey,
)
from vistax.errors import UserError
from vistax.features.choice import resolve_choice
from vistax.features.options import VectorSource
from vistax.settings.model import Settings
from vistax.taxonomy.newick import lineages_as_newick
from vistax.workflow.handover import CORRECTIONS, NOT_LEARNING
from vistax.workflow.plan.confirmed_source import Confirmed, first_vector_file, label_rows
from vistax.workflow.plan.corrected_source import (
    corrected_counts,
    former_names,
    groups_under_new_names,
    tree_under_new_names,
)
from vistax.workflow.plan.file_changes import shard_digests
from vistax.workflow.plan.moved_images import at_present_places
from vistax.workflow.plan.notes import found_once, saved
from vistax.workflow.plan.paths import DEMO
from vistax.workflow.plan.vector_source import survey_vectors
from vistax.workflow.run.applied_tables import latest_save


@dataclass(frozen=True)
class Source:
    path: str
    title: str  # for figures
    made_by_rule: bool
    digests: list[str]  # by shard
    shard_sizes: list[int]
    shard_bytes: list[int]
    category_sizes: list[int]  # an upper bound: some files may yet prove unreadable
    names: list[str] | None  # None before a download
    files: dict[str, str] = field(default_factory=dict)  # the user's other files, by setting
    listings: list[str] = field(default_factory=list)  # by shard, the file that lists its images
    has_images: bool = True  # False where the rows of the user's vectors stand in for them
    has_deep_pictures: bool = False  # of more than 8 bits, which need a shared scale
    given_tests: int = 0  # images in the test part of the collection's own split
    clutter: list[str] = field(default_factory=list)  # the categories that are set aside as such
    vector_file: VectorSource | None = None
    features: dict[str, str] = field(default_factory=dict)  # each one's name, by what was typed
    encoders: dict[str, str] = field(default_factory=dict)  # the folders of local ones, by name
    unread: list[str] = field(default_factory=list)  # the excluded categories that are not screened
    decisions: str = ""  # a digest of the corrections
    originals: list[str] = field(default_factory=list)  # those of `files` that a copy stands in for
    reading: list[str] = field(default_factory=list)  # lines that tell the user how it was read
    confirmed: list[str] = field(default_factory=list)  # the last shards' listings: new images

    @property
    def has_collection(self) -> bool:
        """False where the confirmed images are all that there is to learn from."""
        return len(self.digests) > len(self.confirmed)

    @property
    def has_own_split(self) -> bool:
        return self.given_tests > 0

    def user_files(self) -> list[str]:
        vectors = [self.vector_file["path"], self.vector_file["labels"]] if self.vector_file else []
        given = [None if self.made_by_rule else self.path, *vectors]
        others = [*self.files.values(), *self.originals, *self.encoders.values()]
        return [path for path in (*given, *others) if path]


def find_source(settings: Settings, typed_in: str, first_process: bool) -> Source:
    gc.disable()  # or a large collection's entries would be searched for garbage again and again
    try:
        return Source(
            **found_once(repr(settings), first_process, lambda: vars(_find(settings, typed_in)))
        )
    finally:
        gc.enable()


def source_without_labels(settings: Settings, typed_in: str, first_process: bool) -> Source:
    """Only where the images lie. No rule that reads `features` will run, so none is looked up."""
    typed = str(settings.images)
    path = found_once(f"place of {typed}", first_process, lambda: _locate_images(typed, typed_in))
    features = dict.fromkeys([settings.features, *settings.compare], Settings().features)
    return Source(path, "", False, [""], [0], [0], [], [], features=features)


def _find(settings: Settings, typed_in: str) -> Source:
    table = settings.corrections and existing_path("corrections", settings.corrections, typed_in)
    is_demo = not (settings.images or settings.vectors or settings.download)
    if table or not is_demo:
        table = latest_save(table or CORRECTIONS)
    read = Corrections.read(table)
    corrections = Corrections(at_present_places(read.decisions, settings.new_images), read.file)
    find = _image_source if settings.vectors is None else _vector_source
    if _is_only_table(settings, typed_in):
        find = _no_collection
    source = replace(
        _with_confirmed(find(settings, typed_in, corrections), settings, corrections),
        files={"corrections": table} if table else {},
        unread=corrections.unread(settings.exclude),
        decisions=corrections.digest(),
    )
    for typed in (settings.features, *settings.compare):
        name, folders = resolve_choice(typed, lambda path: _place("features", path, typed_in))
        source.features[typed] = name
        source.encoders.update(folders)
    _find_taxonomies(source, settings, typed_in, corrections)
    return source


def _is_only_table(settings: Settings, typed_in: str) -> bool:
    """Whether the table of corrections is named in place of a collection."""
    given, table = settings.images or settings.vectors, settings.corrections or CORRECTIONS
    if not given or Path(given).name != Path(table).name:
        return False
    in_force = _place("corrections", table, typed_in) if settings.corrections else table
    return Path(_place("images", given, typed_in)).resolve() == Path(in_force).resolve()


def _no_collection(settings: Settings, typed_in: str, corrections: Corrections) -> Source:
    path = existing_path("images", str(settings.images or settings.vectors), typed_in)
    source = Source(path, "Confirmed images", False, [], [], [], [], [])
    if settings.vectors and (first := first_vector_file(corrections)):
        record = survey_vectors(first, None, settings, None, is_collection=False)[0]
        return replace(source, has_images=False, vector_file=record)
    return source


def _with_confirmed(source: Source, settings: Settings, corrections: Corrections) -> Source:
    rows, vectors = label_rows(corrections, source.names or ()), source.vector_file
    if not rows and source.digests:
        return source
    confirmed = Confirmed.vectors(rows, vectors) if vectors else Confirmed.pictures(rows)
    keeps, sizes = selection_of(settings).keeps, Counter[str]()
    for each in confirmed.found:
        if all(map(keeps, names := corrections.successive_names(each.entry.category))):
            sizes[names[-1]] += 1
    new = set(sizes) - set(source.names) if source.names else ()
    reading, shards = confirmed.reading(corrections.file, new), confirmed.shards()
    if not source.digests:
        _require_two_categories(sizes, reading, corrections.file)
        deep = not vectors and has_deep_pictures(each.entry.path for each in confirmed.found)
        source = replace(source, has_deep_pictures=deep)
    if source.names is not None:
        sizes.update(dict(zip(source.names, source.category_sizes, strict=True)))
        source = replace(
            source, names=sorted(sizes), category_sizes=[sizes[name] for name in sorted(sizes)]
        )
    if vectors and confirmed.found:
        vectors = vectors | {"confirmed": saved(json.dumps(confirmed.places()), ".json")}
    return replace(
        source,
        digests=[*source.digests, *(shard.digest for shard in shards)],
        shard_sizes=[*source.shard_sizes, *(shard.images for shard in shards)],
        shard_bytes=[*source.shard_bytes, *(shard.bytes for shard in shards)],
        confirmed=[shard.listing for shard in shards],
        vector_file=vectors,
        reading=[*source.reading, *reading],
    )


def _require_two_categories(names: Collection[str], reading: list[str], table: str) -> None:
    if len(names) < 2:
        found = f"only one category, {next(iter(names))!r}" if names else "no category"
        causes = "".join(f" {line}" for line in reading if line.startswith(NOT_LEARNING))
        raise UserError(
            f"The images confirmed in {table} give {found}, and at least two are needed: name "
            f"more with `vistax label`.{causes}"
        )


def _find_taxonomies(
    source: Source, settings: Settings, typed_in: str, corrections: Corrections
) -> None:
    """Add the user's own tree and groups to `source.files`, under the corrected names."""
    former = former_names(corrections)
    copiers = {"given_tree": tree_under_new_names, "reference_groups": groups_under_new_names}
    for key, copy in copiers.items():
        if (typed := getattr(settings, key)) is not None:
            source.files[key] = path = existing_path(key, typed, typed_in)
            if former and source.names:
                source.files[key] = copy(path, source.names, former)
                source.originals.append(path)
    if (
        settings.category_level == "deepest"
        and not settings.given_tree
        and Path(source.path).is_dir()
    ):
        lineages = folder_lineages(source.path)
        for name in source.names or ():  # a new category hangs from the root
            earlier = (lineages[old] for old in former.get(name, ()) if old in lineages)
            lineages.setdefault(name, next(earlier, ()))
        source.files["given_tree"] = saved(lineages_as_newick(lineages), ".nwk")


def selection_of(settings: Settings) -> Selection:
    return Selection.of(cast(ReadingSettings, settings.model_dump()), settings.exclude)


def _image_source(settings: Settings, typed_in: str, corrections: Corrections) -> Source:
    selection = replace(selection_of(settings), exclude=tuple(corrections.unread(settings.exclude)))
    if settings.images is not None:
        path = _locate_images(settings.images, typed_in)
        found = survey(path, selection, settings.shards, corrections.targets())
        shards = shard_digests(found), found.shard_sizes, found.shard_bytes
        source = _given_source(path, root_of(path), found.selected, shards, settings, corrections)
        if found.selected.origin.by_folders:
            source.reading.extend(doubts_about_level(path, settings.category_level))
        deep = has_deep_pictures(entry.path for entry in found.selected.entries if entry.category)
        listings = [saved(text, ".json") for text in found.listings]
        return replace(source, listings=listings, has_deep_pictures=deep)
    if settings.download is not None:
        # Sizes only set resources until the archive is here, so they are the largest preset's.
        name = settings.download.name
        return _made_by_rule(f"resources/{name}", name, [120] * 256, None, settings.shards)
    check_names("the demo", selection, {*demo_categories.CATEGORIES, *corrections.targets()})
    size = demo_categories.IMAGES_PER_CATEGORY
    counts: Counts = {
        name: {"": size} for name in demo_categories.CATEGORIES if selection.keeps(name)
    }
    if corrections.decisions:
        undrawn = [Entry("", name) for name in counts] * size
        counts = corrected_counts(corrections, undrawn, DEMO, settings)
    sizes = {name: roles[""] for name, roles in sorted(_large_enough(counts, settings).items())}
    title = "Synthetic demo images"
    return _made_by_rule(DEMO, title, list(sizes.values()), list(sizes), settings.shards)


def _vector_source(settings: Settings, typed_in: str, corrections: Corrections) -> Source:
    path = existing_path("vectors", str(settings.vectors), typed_in)
    labels = settings.labels and existing_path("labels", settings.labels, typed_in)
    if settings.images or settings.download:
        source = _image_source(settings, typed_in, corrections)
        folder = root_of(source.path)
        return replace(source, vector_file=survey_vectors(path, labels, settings, folder)[0])
    record, listing = survey_vectors(path, labels, settings, None)
    selection = Selection(tuple(corrections.unread(settings.exclude)), settings.clutter)
    selected = select(path, partial(kept, listing), selection, corrections.targets())
    count = 1 if settings.shards == "auto" else settings.shards  # there is nothing to decode
    sizes = [0] * count
    for name, roles in selected.counts.items():
        sizes[shard_of(name, count)] += sum(roles.values())
    shards = [record["stamp"]] * count, sizes, [0] * count
    source = _given_source(path, None, selected, shards, settings, corrections)
    return replace(source, title=Path(path).stem, has_images=False, vector_file=record)


def _given_source(
    path: str,
    root: str | None,
    selected: Selected,
    shards: tuple[list[str], list[int], list[int]],
    settings: Settings,
    corrections: Corrections,
) -> Source:
    """`root` is where the entries' paths start. `shards` are their digests, sizes and bytes."""
    entries, on_disk, clutter, origin = selected
    shown = {name: roles for name, roles in on_disk.items() if name not in settings.exclude}
    excluded = [name for name in settings.exclude if name not in origin.non_labels]
    reading = describe_reading(origin, shown, entries, [*excluded, *clutter])
    counts: Counts = on_disk
    if corrections.decisions:
        counts = corrected_counts(corrections, entries, root, settings)
    used = _large_enough(counts, settings)
    sizes = [sum(roles.values()) for roles in used.values()]
    tests = sum(roles.get("test", 0) for roles in counts.values())
    source = Source(path, Path(os.path.abspath(path)).name, False, *shards, sizes, sorted(used))
    return replace(source, given_tests=tests, clutter=clutter, reading=reading)


def _made_by_rule(
    path: str, title: str, sizes: list[int], names: list[str] | None, shards: ShardCount
) -> Source:
    """For images that a rule has yet to draw or download."""
    count = count_shards(shards, sum(sizes))
    share = sum(sizes) // count + 1
    return Source(path, title, True, [""] * count, [share] * count, [0] * count, sizes, names)


def _large_enough(counts: Counts, settings: Settings) -> Counts:
    small = too_small(counts, settings.ntrain[-1])
    if not settings.drop_small or len(counts) - len(small) < 2:
        require_enough(counts, settings.ntrain[-1])
    if len(counts) < 2:
        raise UserError("exclude leaves fewer than two categories: shorten it.")
    return {name: roles for name, roles in counts.items() if name not in small}


def existing_path(key: str, path: str, typed_in: str) -> str:
    if not Path(place := _place(key, path, typed_in)).exists():
        raise UserError(f"{key}: {place!r} does not exist: check the path.")
    return place


def _place(key: str, path: str, typed_in: str) -> str:
    """With --directory, a relative path may start from there or from where it was typed."""
    here = Path(path).expanduser()
    there = Path(typed_in) / here
    if here.exists() and there.exists() and not here.samefile(there):
        raise UserError(f"{key}: {path!r} could be {here.absolute()} or {there}: give a full path.")
    return str(here if here.exists() else there)


def _locate_images(typed: str, typed_in: str) -> str:
    images = existing_path("images", typed, typed_in)
    if Path.cwd().resolve().is_relative_to(Path(images).resolve()):
        raise UserError(
            f"Results would be written inside the image folder {images!r}: "
            "run from another folder, or give one with --directory."
        )
    return images
