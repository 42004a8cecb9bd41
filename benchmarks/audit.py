"""The audit beside cleanlab, on the same DINOv2 vectors of Caltech-256.

The audit was developed on half of the categories with seeds below 100. These figures use all, and
other seeds. DATA may hold caltech256_checked.tsv, with `path` and `label_is` (`wrong` or not).
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from cleanlab.count import num_label_issues
from cleanlab.dataset import find_overlapping_classes
from cleanlab.rank import get_label_quality_scores
from harness import Bench, print_table, started
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from vistax.audit.categories import SAME
from vistax.audit.findings import MIN_SUSPECT, Findings, audit
from vistax.classify.held_out import held_out_scores
from vistax.classify.training_set import OnBasis
from vistax.collection.dataset.draws import random_ranks
from vistax.collection.dataset.labelled import Dataset
from vistax.tables import read_table

SEEDS = (101, 102)
SHARE = 0.03  # of labels that are moved
CUT = 10  # categories that are cut in two
RANKINGS = ("self_confidence", "normalized_margin")
HEADER = ("measure", "cleanlab, by self-confidence", "cleanlab, by margin", "vistax")
SETTINGS = {"classifier": "cosine", "match": [("linear", None)], "seed": 0}
SETTINGS |= {"dimensions": 1024, "shrinkage": "auto"}


def training_set(vectors: np.ndarray, labels: np.ndarray) -> OnBasis:
    rows = [{"path": str(k), "category": f"{label:04}"} for k, label in enumerate(labels)]
    return OnBasis.from_vectors(Dataset.of(rows), vectors, SETTINGS, np.random.default_rng(0))


def audited(vectors: np.ndarray, labels: np.ndarray) -> Findings:
    training = training_set(vectors, labels)
    return audit(training, held_out_scores(training))


def best_penalty(vectors: np.ndarray, labels: np.ndarray) -> float:
    """The C with the lowest log loss on one fold of these labels."""
    train, held = next(StratifiedKFold(5, shuffle=True, random_state=0).split(vectors, labels))

    def loss(c: float) -> float:
        model = LogisticRegression(C=c, max_iter=500).fit(vectors[train], labels[train])
        return log_loss(labels[held], model.predict_proba(vectors[held]))

    return min((10, 30, 100, 300), key=loss)


def regression(vectors: np.ndarray, labels: np.ndarray, c: float) -> np.ndarray:
    """(images, categories) five-fold probabilities, which cleanlab starts from."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    model = LogisticRegression(C=c, max_iter=500)
    return cross_val_predict(model, vectors, labels, cv=folds, method="predict_proba", n_jobs=-1)


def moved(vectors: np.ndarray, truth: np.ndarray, near: bool, seed: int, share=SHARE) -> np.ndarray:
    """Labels of which a share went anywhere, or to one of the three nearest category means."""
    rng, count, labels = np.random.default_rng(seed), truth.max() + 1, truth.copy()
    means = np.stack([vectors[truth == k].mean(axis=0) for k in range(count)])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    nearest = np.argsort(-means @ means.T, axis=1)[:, 1:]
    chosen = rng.choice(len(truth), round(share * len(truth)), replace=False)
    labels[chosen] = nearest[
        truth[chosen], rng.integers(3 if near else count - 1, size=len(chosen))
    ]
    return labels


def cut_in_two(truth: np.ndarray, seed: int) -> tuple[np.ndarray, set[tuple[int, int]]]:
    rng, count, labels = np.random.default_rng(seed), truth.max() + 1, truth.copy()
    pairs = {(int(old), count + k) for k, old in enumerate(rng.choice(count, CUT, replace=False))}
    is_odd = random_ranks(truth, rng) % 2 == 1
    for old, new in pairs:
        labels[(truth == old) & is_odd] = new
    return labels, pairs


def same_pairs(found: Findings) -> set[tuple[int, int]]:
    same = (pair for pair in found.pairs if pair["verdict"] == SAME)
    return {(int(pair["category_a"]), int(pair["category_b"])) for pair in same}


def compare(vectors: np.ndarray, truth: np.ndarray, verdicts: dict[int, bool], c: float) -> None:
    """`verdicts` says for some images whether people found their label wrong."""
    rows = defaultdict(list)
    cases = [("as given", truth)] + [
        (f"{SHARE:.0%} moved {where}", moved(vectors, truth, where != "anywhere", seed))
        for where in ("anywhere", "to a near category")
        for seed in SEEDS
    ]
    for name, labels in cases:
        probabilities, found = regression(vectors, labels, c), audited(vectors, labels)
        doubts = [-get_label_quality_scores(labels, probabilities, method=m) for m in RANKINGS]
        doubts.append(found.probability)
        if (wrong := labels != truth).any():
            scores = [average_precision_score(wrong, doubt) for doubt in doubts]
            rows[f"{name}: average precision"].append(scores)
            is_suspect = found.probability >= MIN_SUSPECT
            rows[f"{name}: share that are suspects"].append(
                [np.nan] * 2 + [is_suspect[wrong].mean()]
            )
            is_right = found.suggested[wrong] == truth[wrong]
            rivals = np.where(labels[:, None] == np.arange(truth.max() + 1), 0, probabilities)
            best = rivals.argmax(axis=1)[wrong] == truth[wrong]
            rows[f"{name}: suggestion right"].append([best.mean()] * 2 + [is_right.mean()])
        elif verdicts:
            scores = [roc_auc_score(list(verdicts.values()), d[list(verdicts)]) for d in doubts]
            rows[f"{len(verdicts)} labels that people checked: AUC"].append(scores)
        estimates = [num_label_issues(labels, probabilities)] * 2 + [found.probability.sum()]
        rows[f"{name}: estimated wrong, with {wrong.sum()} planted"].append(estimates)
    cells = (
        [name, *(f"{v:.3g}" for v in np.mean(values, axis=0))] for name, values in rows.items()
    )
    print_table(
        "Wrong labels, as means over the seeds.",
        HEADER,
        ([cell.replace("nan", "") for cell in row] for row in cells),
    )


def cut_categories(vectors: np.ndarray, truth: np.ndarray, names: np.ndarray, c: float) -> None:
    rows = []
    for seed in SEEDS:
        labels, cut = cut_in_two(truth, seed)
        same = same_pairs(audited(vectors, labels))
        # cleanlab ranks pairs and gives no verdict, so it is allowed as many as vistax may call.
        ranked = find_overlapping_classes(labels, regression(vectors, labels, c))[: CUT + 3]
        top = zip(ranked["Class Index A"], ranked["Class Index B"], strict=True)
        origin = dict(enumerate(names)) | {new: f"half of {names[old]}" for old, new in cut}
        others = "; ".join(f"{origin[a]} and {origin[b]}" for a, b in sorted(same - cut))
        rows.append([seed, len({tuple(sorted(p)) for p in top} & cut), len(same & cut), others])
    header = "seed", f"of {CUT}, in cleanlab's first {CUT + 3}", "called same", "others called same"
    print_table("Categories cut in two at random.", header, rows)


def corrections(vectors: np.ndarray, truth: np.ndarray) -> None:
    """Accuracy on a clean quarter of the images. The reviewer is simulated, and never errs."""
    rows = defaultdict(list)
    for seed in SEEDS:
        tested = random_ranks(truth, np.random.default_rng(seed)) % 4 == 0
        own, clean = vectors[~tested], truth[~tested]
        for share, near in ((0.03, False), (0.03, True), (0.2, False), (0.2, True)):
            labels = moved(own, clean, near, seed, share)
            is_suspect = audited(own, labels).probability >= MIN_SUSPECT
            accuracies = []
            for version in (labels, np.where(is_suspect, clean, labels), clean):
                model = training_set(own, version).fit(np.random.default_rng(0))
                answers = (vectors[tested] @ model.coef + model.bias).argmax(axis=1)
                accuracies.append(100 * np.mean(answers == truth[tested]))
            name = f"{share:.0%} {'to a near category' if near else 'anywhere'}"
            rows[name].append([is_suspect.sum(), *accuracies])
    header = "moved", "suspects", "accuracy before", "suspects corrected", "no label moved"
    means = ((name, np.mean(values, axis=0)) for name, values in rows.items())
    print_table(
        "What correcting gains, in percent.",
        header,
        ([n, f"{v[0]:.0f}", *(f"{a:.1f}" for a in v[1:])] for n, v in means),
    )


def main(bench: Bench) -> None:
    arrays, checked = np.load(bench.dinov2_vectors()), bench.data / "caltech256_checked.tsv"
    names, truth = np.unique(arrays["labels"], return_inverse=True)
    vectors = arrays["vectors"] / np.linalg.norm(arrays["vectors"], axis=1, keepdims=True)
    place = {"/".join(Path(name).parts[-2:]): k for k, name in enumerate(arrays["names"])}
    judged = read_table(checked) if checked.exists() else []
    verdicts = {place[r["path"]]: r["label_is"] == "wrong" for r in judged if r["path"] in place}
    c = best_penalty(vectors, moved(vectors, truth, False, SEEDS[0]))
    print(f"{len(truth):,} images, seeds {SEEDS}. The regression has C = {c}.\n")
    compare(vectors, truth, verdicts, c)
    cut_categories(vectors, truth, names, c)
    corrections(vectors, truth)


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
