"""Counts of samples with a known make-up, beside QuaPy's methods on the same probabilities.

Every image goes to the model's last stage, as under `--keep 1`.
"""

import warnings
from typing import NamedTuple

import numpy as np
from field_sets import chosen_sets, model_of, pool_of, tested
from harness import print_table, started, timed
from joblib import parallel_config
from quapy.method import aggregative
from quapy.method.confidence import AggregativeBootstrap
from sklearn.dummy import DummyClassifier

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.classify.model import batches
from vistax.collection.dataset.labelled import Dataset
from vistax.estimators import TaxonomyClassifier
from vistax.evaluation.counts import count_findings
from vistax.search.predictor import Predictor
from vistax.search.stages import Findings

SEED, SAMPLES = 2015, 40
BLOOM, LARGE = 0.3, 10  # a bloom's share; the images from which a kind's interval is judged
KDE_SAMPLES, RESAMPLES = 3, 100  # KDEy takes seconds for each sample
# The kinds that are withheld, in two turns: places in a fixed shuffle of those with 12 to 90
# training images. The method was developed on the first 30.
WITHHELD = slice(30, 42), slice(42, 54)


class Sample(NamedTuple):
    rows: np.ndarray
    truth: np.ndarray  # (categories,)
    bloom: int


def draw(labels, count, rng, images=500, bloom=BLOOM, least=100):
    """Each kind's share is multiplied by a log-normal factor, and one with at `least` so many
    images then gets a further share `bloom`. An image comes twice only if its kind runs out."""
    sizes = np.bincount(labels[labels >= 0], minlength=count)[:count]
    mix, kind = sizes * np.exp(rng.normal(size=count)), rng.choice(np.flatnonzero(sizes >= least))
    truth = rng.multinomial(
        images, (1 - bloom) * mix / mix.sum() + bloom * (np.arange(count) == kind)
    )
    own = (np.resize(rng.permutation(np.flatnonzero(labels == k)), n) for k, n in enumerate(truth))
    return Sample(np.concatenate(list(own)).astype(int), truth, kind)


def numbered(labels, names):
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, -1) for label in labels])


def in_last_stage(model, vectors):
    return Findings.join([model.last_stage.find(batch) for batch in batches(vectors)])


def counted(model, found, sample, groups=False):
    return count_findings(model, "", found.only(sample.rows), groups=groups)


def numbers_of(rows):
    """The last is that of the row `unfamiliar`."""
    return np.array([row.count for row in rows if row.kind != "group"])


def errors(estimates, samples):
    """The share that is misplaced, and the error in the bloom as a share of it."""
    found = []
    for estimate, (rows, truth, bloom) in zip(estimates, samples, strict=False):
        error = np.abs(estimate - np.pad(truth, (0, len(estimate) - len(truth))))
        found.append((error.sum() / 2 / len(rows), error[bloom] / max(truth[bloom], 1)))
    return [f"{figure:.3f}" for figure in np.mean(found, axis=0)]


def intervals(triples, least=LARGE):
    """From (truth, low, high): how often they hold, and their median width as a share of it."""
    truth, low, high = np.array([each for each in triples if each[0] >= least]).T
    return (
        f"{np.mean((low <= truth) & (truth <= high)):.3f}",
        f"{np.median((high - low) / truth):.2f}",
    )


def triples(model, counts, samples, kind="category"):
    for rows, sample in zip(counts, samples, strict=True):
        truth = dict(zip(model.names, sample.truth, strict=True))
        yield from ((sum(map(truth.get, r.members)), r.low, r.high) for r in rows if r.kind == kind)


def peers(case, model, found, samples):
    """QuaPy gets the last stage's probabilities under the collection's mix, and is fitted to the
    held-out ones. It cannot be fitted to a category of one image, so those are left out."""
    run = next(case.directory.glob("results/runs/*/splitnone/ntrainall/blend"))
    held_out, count = HeldOut.from_arrays(read_archive(run / "held_out.npz")), len(model.names)
    kept, labels = np.unique(held_out.labels, return_inverse=True)

    def chances(candidates):
        equal = model.calibration.softmax.probabilities(candidates, count)
        table = (equal.dense(count) * model.saved.category_sizes)[:, kept] + 1e-12
        return table / table.sum(axis=1, keepdims=True)

    def spread(shares, sample):
        return np.bincount(kept, shares * len(sample.rows), count)

    training, new = chances(held_out.candidates), chances(found.candidates)
    given = {"classifier": DummyClassifier().fit(training, labels), "fit_classifier": False}
    fitted = given | {"val_split": (training, labels)}
    methods = {
        "`CC`, a tally": aggregative.CC(**given),
        "`PCC`, summed probabilities": aggregative.PCC(**given),
        "`ACC`": aggregative.ACC(**fitted),
        "`PACC`": aggregative.PACC(**fitted),
        "`EMQ`": aggregative.EMQ(**given),
        "`EMQ` with `bcts`": aggregative.EMQ(**fitted, exact_train_prev=False, calib="bcts"),
        "`EMQ` with `vs`": aggregative.EMQ(**fitted, exact_train_prev=False, calib="vs"),
        "`KDEyML`": aggregative.KDEyML(**fitted),
    }
    for name, method in methods.items():
        is_crisp = isinstance(method, aggregative.AggregativeCrispQuantifier)
        before, after = (each.argmax(axis=1) if is_crisp else each for each in (training, new))
        method.train_prevalence = np.bincount(labels) / len(labels)
        method.aggregation_fit(before, labels)
        own = samples[:KDE_SAMPLES] if "KDE" in name else samples
        seconds, shares = timed(list, (method.aggregate(after[each.rows]) for each in own))
        cells = *errors(map(spread, shares, own), own), "", "", f"{1000 * seconds / len(own):.0f}"
        yield f"QuaPy's {name}" + f", on the first {len(own)}" * (own is not samples), *cells
    bootstrap = AggregativeBootstrap(methods["`EMQ` with `vs`"], 1, RESAMPLES, 0.9, random_state=0)
    bootstrap.quantifiers = [bootstrap.quantifier]  # which is fitted already
    with parallel_config("sequential"):
        seconds, both = timed(list, (bootstrap.aggregate_conf(new[each.rows]) for each in samples))
    ends = [
        triple
        for (_, region), each in zip(both, samples, strict=True)
        for triple in zip(
            each.truth,
            *(spread(end, each).round() for end in (region.I_low, region.I_high)),
            strict=True,
        )
    ]
    estimates = [spread(shares, each) for (shares, _), each in zip(both, samples, strict=True)]
    cells = *errors(estimates, samples), *intervals(ends), f"{1000 * seconds / len(samples):.0f}"
    yield f"QuaPy's bootstrap of `EMQ` with `vs`, {RESAMPLES} times", *cells


def beside_peers(case, model, found, labels):
    rng, rows = np.random.default_rng(SEED), []
    samples = [draw(labels, len(model.names), rng) for _ in range(SAMPLES)]
    older = Predictor(model.saved._replace(calibrations=[without_counting(model.calibration)]), 1)
    for name, own, some in (
        ("vistax", model, samples),
        (f"vistax, on the first {KDE_SAMPLES}", model, samples[:KDE_SAMPLES]),
        ("vistax, without held-out offsets and scores", older, samples),
    ):
        seconds, counts = timed(list, (counted(own, found, each) for each in some))
        cells = *errors(map(numbers_of, counts), some), *intervals(triples(own, counts, some))
        rows.append((name, *cells, f"{1000 * seconds / len(some):.0f}"))
    with warnings.catch_warnings(action="ignore"):
        rows += peers(case, model, found, samples)
    header = "counts by", "misplaced", "error in the bloom", "intervals hold", "their width", "ms"
    print_table(f"{SAMPLES} samples of 500 from {case.name}'s pool", header, rows)


def without_counting(calibration):
    parts = {"by_category": calibration.by_category, "profiles": calibration.profiles}
    empty = {name: type(part)(*np.zeros((len(part), 0))) for name, part in parts.items()}
    return calibration._replace(**empty)


def other_samples(name, model, found, labels, ways):
    """A row for each way of drawing, beside a tally of the best guesses under the usual mix."""
    count = len(model.names)
    chances = model.calibration.softmax.probabilities(found.candidates, count)
    guesses = chances.under(model.saved.category_sizes).categories[:, 0]
    for title, options in ways.items():
        rng = np.random.default_rng(SEED)
        samples = [draw(labels, count, rng, **options) for _ in range(SAMPLES)]
        counts = [counted(model, found, each, groups=True) for each in samples]
        estimates = list(map(numbers_of, counts))
        tallies = [np.bincount(guesses[each.rows], minlength=count) for each in samples]
        least = LARGE if options.get("images", 500) > 2 * LARGE else 1
        held = (intervals(triples(model, counts, samples, k), least) for k in ("category", "group"))
        yield (
            f"{name}: {title}",
            *map("; ".join, zip(errors(estimates, samples), errors(tallies, samples), strict=True)),
            *map("; ".join, held),
            f"{np.mean([own[-1] / own.sum() for own in estimates]):.3f}",
        )


def withheld_kinds(case, pool_labels, pool):
    results = case.directory / "results"
    images = Dataset.read(results / "splits/splitnone/trainall.tsv")
    vectors = np.load(next(results.glob("runs/*/splitnone/ntrainall/vectors/train.npy")))
    names, rng = np.array(images.names), np.random.default_rng(SEED)
    kinds = np.random.default_rng(1).permutation(names[(images.sizes >= 12) & (images.sizes <= 90)])
    match, shares = list(map(tuple, model_of(case).saved.settings["match"])), {}
    for withheld in (kinds[turn] for turn in WITHHELD):
        stays = ~np.isin(names[images.labels], withheld)
        classifier = TaxonomyClassifier("blend", match=match, normalise=False)
        model = classifier.fit(vectors[stays], names[images.labels[stays]]).predictor_
        found, labels = in_last_stage(model, pool), numbered(pool_labels, model.names)
        for kind in withheld:
            own = rng.permutation(np.flatnonzero(np.array(pool_labels) == kind))
            for new, known in ((12, 38), (50, 450)):
                rows = np.append(own[:new], draw(labels, len(model.names), rng, known, 0).rows)
                strangers = model.make_up(found.only(rows)).strangers
                unfamiliar = model.judge(found.only(rows)).is_unfamiliar
                parts = (np.split(each, [len(own[:new])]) for each in (strangers, unfamiliar))
                shares.setdefault((new, known), []).append([a.mean() for p in parts for a in p])
    rows = [
        (
            f"up to {new}; {known}",
            *(f"{share:.3f}" for share in np.mean(own, axis=0)),
            f"{sum(each[0] >= 0.5 for each in own)} of {len(own)}",
        )
        for (new, known), own in shares.items()
    ]
    header = "new; known images", "new ones in `unfamiliar`", "known ones there"
    header += "by each image's `reason`: new ones", "known ones", "kinds with half or more found"
    print_table("Kinds that the model was not trained on", header, rows)


def main():
    with started(__doc__) as bench:
        rows = []
        for case in chosen_sets(bench):
            model = model_of(case, keep=1)
            if not case.train.with_name("pool").is_dir():
                tested(case)
                test = np.load(case.directory / "test.npz")
                found, labels = in_last_stage(model, test["vectors"]), test["labels"]
                median = np.median(np.unique(labels, return_counts=True)[1])
                ways = {"samples of 100": {"images": 100, "least": min(30, median)}}
            else:
                _, labels, _, vectors = pool_of(bench, case)
                found = in_last_stage(model, vectors)
                beside_peers(case, model, found, numbered(labels, model.names))
                withheld_kinds(case, labels, vectors)
                ways = {
                    "as above": {},
                    "blooms of rarer kinds too": {"least": 30},
                    "no bloom": {"bloom": 0},
                    "samples of 10": {"images": 10},
                    "50 of one kind": {"images": 50, "bloom": 1, "least": 50},
                }
            rows += other_samples(case.name, model, found, numbered(labels, model.names), ways)
        header = "samples", "misplaced; by a tally", "error in the bloom; by a tally"
        header += "intervals hold; width", "for groups", "`unfamiliar`"
        print_table(f"{SAMPLES} samples of each sort", header, rows)


if __name__ == "__main__":
    main()
