"""What a simulated person gets done at the labelling page, beside random choice and least margin.

The new images are plankton's pool, and the other sets' test parts. BENCH_CASES chooses the sets,
and BENCH_TABLES the tables.
"""

import os
import tracemalloc
from functools import cache
from typing import NamedTuple

import numpy as np
import simulated_person as person
from field_sets import accuracies, field_set, model_of, pool_of, tested
from harness import mean_and_range, print_table, started, timed

from vistax.classify.blend_tuning import tune_blend
from vistax.classify.folds import Folds
from vistax.classify.training_set import OnLandmarks
from vistax.collection.dataset.labelled import Dataset
from vistax.labelling.screens import CHECK, IMPROVE, Verdict
from vistax.labelling.session import Session
from vistax.labelling.space import squared_distances
from vistax.model.validated import untuned
from vistax.model.view_choice import JUDGE
from vistax.seeds import generator

SETS = os.environ.get("BENCH_CASES", "plankton groceries hands solar").split()
WITHHELD = {"plankton": 6, "groceries": 6, "hands": 2, "solar": 1}
LARGE = 100_000  # new images


class Images(NamedTuple):
    vectors: np.ndarray
    labels: np.ndarray

    def only(self, rows):
        return Images(self.vectors[rows], self.labels[rows])

    def joined(self, other):
        return Images(*map(np.concatenate, zip(self, other, strict=True)))


class Case(NamedTuple):
    name: str
    collection: Images
    new: Images
    test: Images
    parts: list

    def session(self, collection, new):
        session = Session(collection.vectors, collection.labels.tolist(), self.parts)
        session.add(new.vectors, [""] * len(new.labels))
        return session


@cache
def case_of(bench, name):
    case = field_set(bench, name)
    tested(case)
    if name == "plankton":
        pool_of(bench, case)
    results = case.directory / "results"
    (vectors,) = results.glob("runs/*/splitnone/ntrainall/vectors/train.npy")
    labels = [
        row["category"] for row in Dataset.read(results / "splits/splitnone/trainall.tsv").rows
    ]
    files = "pool.npz" if name == "plankton" else "test.npz", "test.npz"
    new, test = (
        Images(a["vectors"], a["labels"]) for a in map(np.load, (case.directory / f for f in files))
    )
    collection = Images(np.load(vectors), np.array(labels))
    return Case(name, collection, new, test, model_of(case).saved.settings["match"])


def actions(case):
    starts = {"the collection": (case.collection, person.CHECKING)}
    if case.name == "plankton":
        few = case.collection.only(generator("few").permutation(len(case.collection.labels))[:200])
        alone = {"vistax": person.CHECKING["vistax"]}
        starts |= {"200 labels": (few, alone), "no labels": (few.only(slice(0)), alone)}
    for start, (collection, ways) in starts.items():
        for way, choose in ways.items():
            session, truth = case.session(collection, case.new), case.new.labels.tolist()
            found = person.actions_to_label(session, truth, choose, (0.5, 0.8), generator("order"))
            yield case.name, start, way, *(f"{each:.2f}" if each else "gave up" for each in found)


def blend_accuracy(case, images, test):
    """The average category's, by the classifier that `vistax train` fits."""
    dataset = Dataset.of([{"path": "", "category": name} for name in images.labels.tolist()])
    settings = JUDGE | {"match": case.parts, "seed": 0}
    training = untuned(OnLandmarks, dataset, images.vectors, settings)
    training, model, _ = tune_blend(training, Folds.of(training))
    scores = training.learner.recipe.terms(test.vectors, model.terms) @ model.coef + model.bias
    return accuracies(np.array(dataset.names)[scores.argmax(axis=1)], test.labels)[1]


def savings(case):
    """A set with no pool has a third of its test part to judge by, and the rest as new images."""
    is_large = case.name == "plankton"
    first, more, draws = (200, 800, 3) if is_large else (100, 100, 5)
    at_random = [0, 800, 1600, 2400, 3200] if is_large else [0, 100, 200, 300, 400]
    found, curves = {"vistax": [], "queue.tsv, made once": [], "least margin": []}, []
    for draw in range(draws):
        rng, new, test = generator("savings", draw), case.new, case.test
        start = case.collection.only(rng.permutation(len(case.collection.labels))[:first])
        if not is_large:
            order = rng.permutation(len(new.labels))
            test, new = map(new.only, np.split(order, [len(order) // 3]))
        for way, own in found.items():
            session, truth = case.session(start, new), new.labels.tolist()
            if way in person.IMPROVING:
                chosen = person.images_labelled(session, truth, person.IMPROVING[way], more, rng)
            else:
                chosen = session.most_useful(len(session))[:more]
            own.append(blend_accuracy(case, start.joined(new.only(chosen)), test))
        order = rng.permutation(len(new.labels))
        drawn = (start.joined(new.only(order[:count])) for count in at_random)
        curves.append([blend_accuracy(case, images, test) for images in drawn])
    curve = np.maximum.accumulate(np.mean(curves, axis=0))
    found["random choice"] = [each[at_random.index(more)] for each in curves]
    for way, own in found.items():
        needed = f"{round(np.interp(np.mean(own), curve, at_random), -1):,.0f}"
        needed = "over " * bool(np.mean(own) > curve[-1]) + needed
        yield case.name, f"{first} + {more}", way, mean_and_range(own), needed


def groups_around(session, seeds):
    """The ten nearest new images of each seed that is in no earlier group."""
    points, groups, is_taken = (
        session.pool.points[-len(session) :],
        [],
        np.zeros(len(session), bool),
    )
    for seed in seeds:
        if len(groups) < 12 and not is_taken[seed]:
            distances = np.where(is_taken, np.inf, squared_distances(points[[seed]], points)[0])
            groups.append(np.argsort(distances)[:10])
            is_taken[groups[-1]] = True
    return groups


def withholding(case, count, rng):
    """Categories with enough new images to make a group, and the collection without them."""
    names, sizes = np.unique(case.new.labels, return_counts=True)
    is_enough = sizes >= (12 if case.name == "groceries" else 20)
    withheld = rng.choice(np.intersect1d(names[is_enough], case.collection.labels), count, False)
    return set(withheld.tolist()), case.collection.only(~np.isin(case.collection.labels, withheld))


def kinds(case, draws=10):
    led, truth, announced = [], case.new.labels.tolist(), 0
    for draw in range(draws):
        withheld, collection = withholding(case, WITHHELD[case.name], rng := generator("led", draw))
        session, images = case.session(collection, case.new), np.arange(len(truth))
        found = session.new_kinds()
        seeds = rng.permutation(images), person.least_sure(session, images)
        ways = [[each.images for each in found], *(groups_around(session, own) for own in seeds)]
        led.append([len(person.kinds_led(groups, truth) & withheld) for groups in ways])
        announced += found[0].stands_out
    own, *peers = np.array(led, float).T
    peers = (f"{each.mean():.1f}" for each in peers)
    yield case.name, WITHHELD[case.name], mean_and_range(own, 1), *peers, f"{announced} of {draws}"


def announcements(case, draws=8):
    """Each category's new images are thinned by a factor of its own, so the mix has shifted."""
    said = []
    for count in (0, 1):
        said.append(0)
        for draw in range(draws):
            withheld, collection = withholding(case, count, rng := generator("said", count, draw))
            names, labels = np.unique(case.new.labels, return_inverse=True)
            kept = np.where(np.isin(names, list(withheld)), 1, rng.lognormal(-0.7, 1, len(names)))
            new = case.new.only(rng.random(len(labels)) < kept[labels])
            said[-1] += case.session(collection, new).new_kinds()[0].stands_out
    as_it_is = case.session(case.collection, case.new).new_kinds()[0].stands_out
    yield case.name, "yes" if as_it_is else "no", *(f"{each} of {draws}" for each in said)


def speed(case):
    """Each of the many new images is a mixture of two real ones of one category."""
    if case.name != "plankton":
        return
    rng, (vectors, labels), truth = generator("large"), case.new, []
    tracemalloc.start()
    session = case.session(case.collection, case.new.only(slice(0)))
    while len(session) < LARGE:
        rows = rng.integers(len(labels), size=2000)
        others = [rng.choice(np.flatnonzero(labels == name)) for name in labels[rows]]
        session.add(0.7 * vectors[rows] + 0.3 * vectors[others], [""] * len(rows))
        truth += labels[rows].tolist()

    def turn(way):
        images = session.next_screen(way).images
        session.record(Verdict(k, truth[k], is_right=k % 8 > 0) for k in images)

    seconds = {way: [timed(turn, way)[0] for _ in range(15)] for way in (CHECK, IMPROVE)}
    cells = [mean_and_range(each, 2) for each in seconds.values()]
    cells += [
        f"{timed(session.new_kinds)[0]:.1f}",
        f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}",
    ]
    tracemalloc.stop()
    yield f"{LARGE:,}", *cells


TABLES = {
    actions: (
        "Actions for each image that is labelled rightly",
        ("set", "from", "screens by", "half of the images", "four fifths"),
    ),
    savings: (
        "The average category's accuracy after more labels",
        ("set", "labels", "chosen by", "accuracy", "further random labels to match it"),
    ),
    kinds: (
        "Withheld categories that lead one of the first 12 groups",
        ("set", "withheld", "vistax", "random choice", "least margin", "announced"),
    ),
    announcements: (
        "Whether a new kind is announced",
        ("set", "as it is", "another mix", "another mix, and one withheld"),
    ),
    speed: (
        "CPU seconds on one thread, with synthetic mixtures of plankton as the new images",
        ("new images", "a screen to check", "a screen to improve", "new kinds", "peak MB"),
    ),
}

if __name__ == "__main__":
    with started(__doc__) as bench:
        for table, (caption, header) in TABLES.items():
            if table.__name__ in os.environ.get("BENCH_TABLES", table.__name__):
                rows = [row for name in SETS for row in table(case_of(bench, name))]
                print_table(f"{caption}:", header, rows)
