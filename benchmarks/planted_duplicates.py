"""Twins planted in each collection: how many are found, what else is joined, and the time."""

import itertools
from pathlib import Path

import numpy as np
from harness import print_table, started, timed
from PIL import Image

from vistax.collection.duplicates.fingerprints import SHAPE, fingerprint
from vistax.collection.duplicates.twins import among_pictures, group_numbers

COLLECTIONS = ("omniglot", "caltech101", "caltech256")
FIELD_SETS = ("solar", "plankton", "groceries", "hands")
PLANTED = 1200
KINDS = ("resized", "re-saved", "converted", "resized, re-saved", "cropped", "all three")
TURNED_KINDS = ("turned", "turned, resized", "turned, re-saved", "turned, cropped")
SIZES = (4_000, 16_000, 64_000)


def plant(source, kind, path, rng):
    """Resized to 40 to 150%; JPEG quality 15 to 60; GIF, WebP or PNG; up to 10% cut from a side;
    turned into any of the seven other orientations. Otherwise a copy has JPEG quality 90."""
    picture = Image.open(source).convert("RGB")
    if "turned" in kind:
        picture = picture.transpose(Image.Transpose(rng.integers(len(Image.Transpose))))
    if "cropped" in kind or kind == "all three":
        cuts = rng.uniform(0, 0.1, 4) * [1, 1, -1, -1] + [0, 0, 1, 1]
        picture = picture.crop(tuple(np.rint(cuts * np.tile(picture.size, 2))))
    if "resized" in kind or kind == "all three":
        scale = rng.uniform(0.4, 1.5)
        method = Image.Resampling[rng.choice(["BILINEAR", "BICUBIC", "LANCZOS"])]
        picture = picture.resize([max(1, round(scale * side)) for side in picture.size], method)
    if kind == "converted":
        picture.save(path, rng.choice(["GIF", "WEBP", "PNG"]))
    else:
        lossy = "re-saved" in kind or kind == "all three"
        picture.save(path, "JPEG", quality=int(rng.integers(15, 61)) if lossy else 90)
    return fingerprint(path)


def found_shares(paths, categories, pictures, kinds, scratch):
    """Plant a copy of some of the images. For each kind, the share in their source's group."""
    rng = np.random.default_rng(0)
    sources = rng.choice(len(paths), min(PLANTED, len(paths) // 4), replace=False)
    planned = zip(sources, itertools.cycle(kinds))
    copies = [plant(paths[k], kind, scratch / "copy", rng) for k, kind in planned]
    both, labels = np.concatenate([pictures, copies]), categories + [categories[k] for k in sources]
    groups = group_numbers(len(both), among_pictures(both, categories=labels).pairs)
    found = groups[sources] == groups[len(pictures) :]
    return [f"{found[k :: len(kinds)].mean():.1%}" for k in range(len(kinds))]


def quality(paths, pictures, scratch):
    categories = [Path(path).parent.name for path in paths]
    seconds, twins = timed(lambda: among_pictures(pictures, categories=categories))
    joined = len(np.unique(twins.pairs))
    return [
        f"{len(pictures):,}",
        *found_shares(paths, categories, pictures, KINDS, scratch),
        *found_shares(paths, categories, pictures, TURNED_KINDS, scratch),
        f"{joined} ({joined / len(pictures):.2%})",
        np.bincount(group_numbers(len(pictures), twins.pairs)).max(),
        sum(categories[a] != categories[b] for a, b in twins.pairs),
        f"{1e3 * seconds / len(pictures):.2f}",
    ]


def collections(bench):
    """Titles and files: every second category of the collections, whose other categories served to
    choose the thresholds, and the whole of each field set."""
    for collection in COLLECTIONS if bench.data else COLLECTIONS[-1:]:
        names = sorted(folder.name for folder in bench.images(collection).iterdir())[1::2]
        files = bench.categories(collection)
        yield bench.title(collection), [path for n in names for path in sorted(files.get(n, []))]
    for name in FIELD_SETS if bench.data else ():
        if (bench.data / name).is_dir():
            parts = (bench.data / name / part for part in ("train", "test"))
            yield name, [path for part in parts for path in sorted(part.glob("*/*"))]


def growth(pictures, scratch):
    """Pictures rolled sideways stand in for new ones, since a turned one would be a twin."""
    rolled = [np.roll(pictures, shift, axis=2) for shift in (0, 16, 32)]
    np.save(scratch / "many.npy", np.concatenate(rolled))
    many = np.load(scratch / "many.npy", mmap_mode="r")
    for size in (size for size in SIZES if size <= len(many)):
        seconds, _ = timed(among_pictures, many[:size])
        yield [f"{size:,}", f"{seconds:.1f}", f"{1e3 * seconds / size:.2f}"]


if __name__ == "__main__":
    with started(__doc__) as bench:
        columns, pictures = {}, np.empty((0, *SHAPE), np.uint8)
        for title, paths in collections(bench):
            own = np.array([fingerprint(path) for path in paths])
            columns[title] = quality(paths, own, bench.scratch)
            pictures = np.concatenate([pictures, own])
        unplanted = ["joined with nothing planted", "largest such group", "pairs across categories"]
        headings = ["images", *KINDS, *TURNED_KINDS, *unplanted, "CPU ms an image"]
        print_table(
            "Planted copies that are in their source's group.",
            ["", *columns],
            zip(headings, *columns.values(), strict=True),
        )
        print_table(
            "The search alone, on a shuffle of those pictures, also rolled sideways.",
            ["images", "CPU seconds", "ms an image"],
            growth(np.random.default_rng(0).permutation(pictures), bench.scratch),
        )
