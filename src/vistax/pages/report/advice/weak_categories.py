"""Which categories the model gets wrong, which of them need more images, and which it mixes up."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_high

from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import MAX_ROWS, Picture, Topic, counted

MIN_ENOUGH = 10  # a category with fewer images is small, even where all the others are too
SIZE_BANDS = (1, 5, 10, 20, 50, 100, 1000)  # the smallest size in each
MIN_MIXED_UP = 2  # images; one alone is as likely to be a wrong label as a resemblance
PAIRS, PICTURES_PER_PAIR = 6, 6


def enough_images(run: Run) -> int:
    """The size under which a category counts as small: that of the median category."""
    return max(MIN_ENOUGH, median_high(run.available.values()))


def _below_average(run: Run) -> list[str]:
    """Worst first."""
    if not (names := run.scores.weakest()):
        return []
    average = run.scores.estimate(run.scores.tested).accuracy
    return [name for name in names if run.scores.recall(name) <= average + 1e-9]


def short_of_images(run: Run) -> list[str]:
    """The small categories that do worse than average, and then those that could not be tested.

    With a fixed `ntrain` there are none, since the model leaves further images unused.
    """
    if run.settings["largest_ntrain"] != "all":
        return []
    names, enough = _below_average(run), enough_images(run)
    names += sorted(run.available.keys() - run.scores.tested)
    return [name for name in names if run.available[name] < enough]


def weak_categories(run: Run) -> Iterator[Topic]:
    short, enough = short_of_images(run), enough_images(run)
    if short:
        title = f"Categories that need more images: {len(short):,}"
        text = (
            f"These have fewer than {enough:,} images to learn from, and do no better than the "
            f"average category or could not be tested. Aim for {enough:,} each. Varied pictures "
            "help, and copies do not."
        )
        yield _table(run, "more-images", title, text, short)
    if run.settings["largest_ntrain"] == "all":
        yield from _accuracy_by_size(run, enough)
    listed = set(short)
    if others := [name for name in _below_average(run) if name not in listed]:
        title, text = "The weakest categories", "These do no better than the average category."
        if run.settings["largest_ntrain"] == "all":
            title = "Weak categories that are not small"
            text += f" Each has {enough:,} images or more, so first check its labels, and compare "
            text += "it with the category that it is taken for."
        yield _table(run, "weakest", f"{title}: {len(others):,}", text, others)


def _table(run: Run, key: str, title: str, text: str, names: Sequence[str]) -> Topic:
    rows = []
    for name in names[:MAX_ROWS]:
        others = run.scores.taken_for.get(name, Counter()).most_common(1)
        tally = run.scores.tally(name) if name in run.scores.tested else "not tested"
        taken_for = "".join(f"{other} ({times:,})" for other, times in others)
        rows.append((name, f"{run.available[name]:,}", tally, taken_for))
    columns = "category", "images", "right", "most often taken for"
    return Topic(key, title, [text], columns, rows, len(names), source="model_predictions")


def _accuracy_by_size(run: Run, enough: int) -> Iterator[Topic]:
    """The evidence, from this collection, on whether more images help."""
    scores, sizes = run.scores, run.available
    small = [name for name in scores.tested if sizes[name] < enough]
    large = [name for name in scores.tested if sizes[name] >= enough]
    if not small or not large:
        return
    few, many = scores.estimate(small), scores.estimate(large)
    verdict = (
        "That is more than the luck of the test images explains, though small categories may also "
        "be harder ones."
        if few.high < many.low
        else "So these results do not show clearly that small categories do worse."
    )
    text = (
        f"Categories with fewer than {enough:,} images get {few.accuracy:.0%} right, and the "
        f"others {many.accuracy:.0%}. {verdict}"
    )
    bands = defaultdict(list)
    for name in scores.tested:
        bands[sum(sizes[name] >= start for start in SIZE_BANDS)].append(name)
    rows = []
    for _, names in sorted(bands.items()):
        fewest, most = min(sizes[name] for name in names), max(sizes[name] for name in names)
        accuracy, low, high = scores.estimate(names)
        span = f"{fewest:,} to " * (fewest < most) + f"{most:,}"
        rows.append((span, f"{len(names):,}", f"{accuracy:.0%}", f"{low:.0%} to {high:.0%}"))
    columns = "images each", "categories", "right", "likely range"
    yield Topic("by-size", "Do more images help here?", [text], columns, rows, len(rows))


def confused_pairs(run: Run) -> Iterator[Topic]:
    """The pairs with the largest shares of their images mixed up, each image counted once."""
    scores = run.scores
    mixed: Counter[tuple[str, str]] = Counter()
    for name, others in scores.taken_for.items():
        mixed.update({(min(name, other), max(name, other)): n for other, n in others.items()})

    def share(pair: tuple[str, str]) -> float:
        """Shrunk, so that two tiny categories do not come first by chance."""
        return mixed[pair] / (sum(scores.tested[name] for name in pair) + MIN_ENOUGH)

    known = (pair for pair in mixed if all(name in run.sizes for name in pair))  # not clutter
    pairs = sorted(pair for pair in known if mixed[pair] >= MIN_MIXED_UP)
    for number, (a, b) in enumerate(sorted(pairs, key=share, reverse=True)[:PAIRS], 1):
        sentences, sides = [], []
        for own, other in (a, b), (b, a):
            wrong = [m for m in scores.mistakes if m.category == own and m.predicted == other]
            if wrong:
                tested = counted(scores.tested[own], "tested image")
                sentences.append(f"Of {tested} of “{own}”, it took {len(wrong):,} for “{other}”.")
            sides += [
                (k, Picture(m.path, f"{own}, taken for {other}")) for k, m in enumerate(wrong)
            ]
        # The surest mistakes of each side, as evenly as they allow.
        pictures = [picture for _, picture in sorted(sides)[:PICTURES_PER_PAIR]]
        pictures.sort(key=lambda picture: picture.caption)
        yield Topic(f"pair{number}", f"{a} and {b}", [" ".join(sentences)], pictures=pictures)
