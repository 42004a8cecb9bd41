"""Which categories the model gets wrong, and which it mixes up."""

from collections import Counter
from collections.abc import Iterator

from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import MAX_ROWS, Picture, Topic, counted

MIN_MIXED_UP = 2  # images; one alone is as likely to be a wrong label as a resemblance
PRIOR_IMAGES = 10  # that a pair is taken to have beside its own, none of them mixed up
PAIRS, PICTURES_PER_PAIR = 6, 6


def weak_categories(run: Run) -> Iterator[Topic]:
    scores, rows = run.scores, []
    average = scores.by_category(scores.tested).accuracy if scores.tested else 0
    if names := [name for name in scores.weakest() if scores.recall(name) <= average + 1e-9]:
        for name in names[:MAX_ROWS]:
            ((other, times),) = scores.taken_for[name].most_common(1)
            rows.append((name, scores.tally(name), f"{other} ({times:,})"))
        title = f"The weakest categories: {len(names):,}"
        text = "These do no better than the average. Compare each with what it is taken for."
        columns = "category", "right", "most often taken for"
        yield Topic("weakest", title, [text], columns, rows, len(names), source="model_predictions")


def confused_pairs(run: Run) -> Iterator[Topic]:
    """The pairs with the largest shares of their images mixed up. An image whose label the audit
    doubts does not count: it would show the same fault a second time, as a resemblance."""
    scores, doubted = run.scores, {suspect.path for suspect in run.suspects}
    mistakes = [mistake for mistake in scores.mistakes if mistake.path not in doubted]
    mixed = Counter((min(m.category, m.predicted), max(m.category, m.predicted)) for m in mistakes)

    def share(pair: tuple[str, str]) -> float:
        """Shrunk, so that two tiny categories do not come first by chance."""
        return mixed[pair] / (sum(scores.tested[name] for name in pair) + PRIOR_IMAGES)

    known = (pair for pair in mixed if all(name in run.sizes for name in pair))  # not clutter
    pairs = sorted(pair for pair in known if mixed[pair] >= MIN_MIXED_UP)
    for number, (a, b) in enumerate(sorted(pairs, key=share, reverse=True)[:PAIRS], 1):
        sentences, sides = [], []
        for own, other in (a, b), (b, a):
            wrong = [m for m in mistakes if m.category == own and m.predicted == other]
            if wrong:
                tested = counted(scores.tested[own], "tested image")
                taken = scores.taken_for[own][other]
                some = f", of which {taken - len(wrong):,} may be mislabelled" * (
                    taken > len(wrong)
                )
                sentences.append(f"Of {tested} of “{own}”, it took {taken:,} for “{other}”{some}.")
            sides += [(k, Picture(m.path, f"Labelled {own}")) for k, m in enumerate(wrong)]
        # The surest mistakes of each side, as evenly as they allow.
        pictures = [picture for _, picture in sorted(sides)[:PICTURES_PER_PAIR]]
        pictures.sort(key=lambda picture: picture.caption)
        yield Topic(f"pair{number}", f"{a} and {b}", [" ".join(sentences)], pictures=pictures)
