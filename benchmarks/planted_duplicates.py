"""Twins planted in each collection: how many are found, what else is joined, and the time."""

import itertools

import numpy as np
from harness import print_table, started, timed
from PIL import Image

from vistax.dataset.twins import among_pictures, group_numbers
from vistax.images.fingerprints import SHAPE, fingerprint

COLLECTIONS = ("omniglot", "caltech101", "caltech256")
PLANTED = 1200
KINDS = ("resized", "re-saved", "converted", "resized, re-saved", "cropped", "all three")
SIZES = (4_000, 16_000, 64_000)


def plant(source, kind, path, rng):
    """Resized to 40 to 150%; JPEG quality 15 to 60; GIF, WebP or PNG; up to 10% cut from a side."""
    picture = Image.open(source).convert("RGB")
    if kind in ("cropped", "all three"):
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


def planted(paths, scratch, rng):
    """The numbers of some of the images, and the fingerprint of a copy of each."""
    sources = rng.choice(len(paths), min(PLANTED, len(paths) // 4), replace=False)
    kinds = zip(sources, itertools.cycle(KINDS))
    return sources, np.array([plant(paths[k], kind, scratch / "copy", rng) for k, kind in kinds])


def together(pictures, sources, copies):
    """For each copy, whether it is in its source's group."""
    both = np.concatenate([pictures, copies])
    groups = group_numbers(len(both), among_pictures(both).pairs)
    return groups[sources] == groups[len(pictures) :]


def quality(pictures, sources, copies):
    found, pairs = together(pictures, sources, copies), among_pictures(pictures).pairs
    joined = len(np.unique(pairs))
    return [
        f"{len(pictures):,}",
        *(f"{found[k :: len(KINDS)].mean():.1%}" for k in range(len(KINDS))),
        f"{joined} ({joined / len(pictures):.2%})",
        np.bincount(group_numbers(len(pictures), pairs)).max(),
    ]


def growth(pictures, scratch):
    """Turned and mirrored pictures stand in for new ones, which keeps their statistics."""
    turned = [np.rot90(each, k, (1, 2)) for each in (pictures, pictures[:, ::-1]) for k in range(4)]
    np.save(scratch / "many.npy", np.concatenate(turned))
    many = np.load(scratch / "many.npy", mmap_mode="r")
    for size in (size for size in SIZES if size <= len(many)):
        seconds, _ = timed(among_pictures, many[:size])
        yield [f"{size:,}", f"{seconds:.1f}", f"{1e3 * seconds / size:.2f}"]


if __name__ == "__main__":
    with started(__doc__) as bench:
        columns, pictures = {}, np.empty((0, *SHAPE), np.uint8)
        for collection in COLLECTIONS if bench.data else COLLECTIONS[-1:]:
            # The thresholds were chosen on the other categories.
            names = sorted(folder.name for folder in bench.images(collection).iterdir())[1::2]
            categories = bench.categories(collection)
            paths = [path for name in names for path in sorted(categories.get(name, []))]
            own = np.array([fingerprint(path) for path in paths])
            sources, copies = planted(paths, bench.scratch, np.random.default_rng(0))
            columns[bench.title(collection)] = quality(own, sources, copies)
            pictures = np.concatenate([pictures, own])
        headings = ["images", *KINDS, "joined with nothing planted", "largest such group"]
        print_table(
            "Planted copies that are in their source's group, in every second category.",
            ["", *columns],
            zip(headings, *columns.values(), strict=True),
        )
        print_table(
            "The search alone, on a shuffle of those pictures, turned and mirrored.",
            ["images", "CPU seconds", "ms an image"],
            growth(np.random.default_rng(0).permutation(pictures), bench.scratch),
        )
