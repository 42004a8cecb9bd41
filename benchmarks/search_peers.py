"""Other ways to find the best of many linear classifiers: BLAS, faiss and napkinXC.

Each gives (name, setting, a function from test vectors to answers), on one thread.
"""

import tempfile
from functools import partial

import faiss
import numpy as np
from harness import timed
from napkinxc.models import PLT
from scipy import sparse

from vistax.classify.metrics import accuracy
from vistax.classify.moments import Moments

faiss.omp_set_num_threads(1)
# Arity, categories in a leaf, and penalty. The first is napkinXC's default.
NAPKIN = ((2, 100, 10), (16, 16, 10), (16, 16, 100))


def blas(weights, bias):
    """The product whole, or in slices of columns that stay in the cache."""

    def answers(vectors, parts, rows):
        found = []
        for batch in np.array_split(vectors, len(vectors) // rows + 1):
            best = []
            for first, table, offsets in parts:
                scores = batch @ table
                scores += offsets
                own = scores.argmax(axis=1)
                best.append((first + own, scores[np.arange(len(batch)), own]))
            places, scores = np.array(best).transpose(1, 0, 2)
            found.append(places[scores.argmax(axis=0), np.arange(len(batch))])
        return np.concatenate(found).astype(int)

    for columns in sorted({len(bias), min(2048, len(bias))}):
        runs = [slice(first, first + columns) for first in range(0, len(bias), columns)]
        parts = [(run.start, np.ascontiguousarray(weights[:, run]), bias[run]) for run in runs]
        yield "BLAS", f"{columns} columns", partial(answers, parts=parts, rows=1024)


def faiss_indexes(weights, bias, training, labels, prepare=np.asarray):
    """The best score as a nearest neighbour, which suits faiss better than an inner product.

    Weights of low rank are first reduced to it. The queries' extra coordinate is 0.
    """
    left, sizes, _ = np.linalg.svd(weights[:, :4096], full_matrices=False)
    axes = left[:, sizes > 1e-4 * sizes[0]]
    if 2 * axes.shape[1] < len(weights):
        moments = Moments(len(bias), axes.shape[1])
        moments.add(prepare(training) @ axes, labels)
        whitening = moments.discriminants(0)[1].astype(np.float32)
        weights, axes = np.linalg.pinv(whitening) @ (axes.T @ weights), axes @ whitening
    else:
        axes = None

    def queries(vectors):
        return prepare(vectors) if axes is None else prepare(vectors) @ axes

    centre = queries(training[:: len(training) // 4000 + 1]).mean(axis=0)
    bias, squares = bias + centre @ weights, (weights**2).sum(axis=0)
    # At this scale the extra coordinate varies least. For LDA it is then constant.
    scale = np.sqrt(abs(2 * np.cov(squares, bias)[0, 1] / squares.var(ddof=1)))
    reach = scale**2 * squares + 2 * bias
    spare = -len(centre) % 4 or 4
    points = np.column_stack([scale * weights.T, np.sqrt(reach.max() - reach)])
    points = np.ascontiguousarray(np.pad(points, ((0, 0), (0, spare - 1))), np.float32)

    def answers(vectors, index, setting):
        faiss.ParameterSpace().set_index_parameters(index, setting)
        padded = np.zeros((len(vectors), points.shape[1]), np.float32)
        padded[:, :-spare] = (queries(vectors) - centre) / np.float32(scale)
        return index.search(padded, 1)[1][:, 0]

    probes, quick = (1, 2, 3, 4, 6, 8, 12, 16, 32), f"PQ{points.shape[1] // 2}x4fs,RFlat"
    kinds = {"Flat": [""], "HNSW16": [f"efSearch={n}" for n in (4, 8, 16, 32, 64, 128, 256)]}
    kinds[quick] = [f"k_factor_rf={n}" for n in (2, 4, 8, 16)]
    for lists in {round(len(points) ** 0.5 * factor) for factor in (1, 3)}:
        kinds[f"IVF{lists},Flat"] = [f"nprobe={n}" for n in probes]
        kinds[f"IVF{lists},{quick}"] = [
            f"nprobe={n},k_factor_rf={k}" for n in probes for k in (4, 16)
        ]
    for kind, settings in kinds.items():
        index = faiss.index_factory(points.shape[1], kind)
        if lists := faiss.try_extract_index_ivf(index):
            lists.cp.min_points_per_centroid = 1  # or it warns of every small list
        if base := getattr(index, "base_index", None):
            faiss.downcast_index(base).pq.cp.min_points_per_centroid = 1
        index.train(points)
        index.add(points)
        for setting in settings:
            yield "faiss", f"{kind} {setting}", partial(answers, index=index, setting=setting)


def product_codes(means, bias):
    """For LDA, whose weights are the categories' means along its discriminant axes: faiss's 4-bit
    product codes of the first axes, and then exact distances to the best 16."""
    centre = -np.linalg.lstsq(means.T, bias + 0.5 * (means**2).sum(axis=0))[0].astype(np.float32)
    table = np.ascontiguousarray(means.T)

    def answers(points, index, probes):
        if probes:
            faiss.extract_index_ivf(index).nprobe = probes
        points = points - centre
        listed = index.search(np.ascontiguousarray(points[:, : index.d]), 16)[1].clip(0)
        distances = np.empty(listed.shape, np.float32)
        arrays = map(faiss.swig_ptr, (distances, points, table, listed))
        faiss.fvec_L2sqr_by_idx(*arrays, table.shape[1], *listed.shape)
        return listed[np.arange(len(listed)), distances.argmin(axis=1)]

    lists = round(len(table) ** 0.5)
    for name, kind, axes in [
        ("faiss, the recipe", "", 48),
        ("faiss, inverted", f"IVF{lists},", 64),
    ]:
        factory = f"RR{axes},{kind}PQ{axes // 2}x4fs"
        index = faiss.index_factory(axes, factory)
        index.train(first := np.ascontiguousarray(table[:, :axes]))
        index.add(first)
        for probes in (8, 12, 16, 24, 32) if kind else (None,):
            setting = f"`{factory}`, best 16" + (f", nprobe={probes}" if kind else "")
            yield name, setting, partial(answers, index=index, probes=probes)


def napkin(training, labels, prepare, test):
    """Probabilistic label trees. Turning the test vectors into its input is not timed."""
    rows, ready = sparse.csr_matrix(prepare(training)), sparse.csr_matrix(prepare(test))

    def answers(vectors, model):
        return np.array(
            [each[0] if each else -1 for each in model.predict(ready[: len(vectors)], 1)]
        )

    for arity, leaves, penalty in NAPKIN:
        with tempfile.TemporaryDirectory() as folder:
            options = {"arity": arity, "max_leaves": leaves, "liblinear_c": penalty}
            model = PLT(folder, **options, load_as="dense", threads=1, seed=0)
            model.fit(rows, [[int(label)] for label in labels])
            model.load()
            yield (
                "napkinXC",
                f"arity {arity}, leaves {leaves}, C {penalty}",
                partial(answers, model=model),
            )


def race(ours, peers, test, truth):
    """Rows for a table: `ours`, and each peer at its fastest setting that is as accurate.

    A peer's setting is thus picked on the test images, in its favour. One that never gets there
    is shown at its most accurate. The finalists are timed in turns.
    """
    needed, tried = accuracy(truth, ours(test)), {}
    for name, setting, classify in peers:
        seconds, answers = timed(classify, test)
        right = accuracy(truth, answers)
        tried.setdefault(name, []).append((-min(right, needed), seconds, setting, right, classify))
    finalists = [("vistax", "", needed, ours)]
    finalists += [(name, *min(runs, key=lambda run: run[:2])[2:]) for name, runs in tried.items()]
    seconds = np.min([[timed(each[3], test)[0] for each in finalists] for _ in range(3)], axis=0)
    for (name, setting, right, _), own in zip(finalists, seconds, strict=True):
        yield [name, setting, f"{right:.3f}", f"{len(test) / own:,.0f}", f"{own / seconds[0]:.1f}x"]


HEADER = ["", "setting", "accuracy", "images a second", "vistax's speed-up"]
