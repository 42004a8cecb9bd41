"""`vistax evaluate`, against scikit-learn, SciPy and the rows of `vistax predict`."""

import json

import blobs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import binom, binomtest
from sklearn import metrics
from test_released_models import RELEASED, grating

from vistax.cli import main as cli
from vistax.collection.correcting.confirmations import as_decision
from vistax.collection.files import content_digest
from vistax.errors import UserError
from vistax.evaluation import evaluate
from vistax.evaluation.chance import at_least, share_with_interval, sign_test
from vistax.model.file import read_model, short_digests, write_model
from vistax.search.predictor import Predictor
from vistax.tables import write_table


def guesses(model, file):
    return np.array([each.categories[0] for each in Predictor.load(model).predict_vectors(file)])


@given(st.integers(0, 60), st.integers(0, 60), st.floats(0.01, 0.99))
def test_intervals_and_tests_are_scipys(wins, losses, chance):
    trials = wins + losses + 1
    outcomes, each = np.arange(trials) < wins, np.arange(trials)
    wilson = binomtest(wins, trials).proportion_ci(method="wilson")
    assert share_with_interval(outcomes, each)[1] == pytest.approx(wilson, abs=1e-6)
    assert sign_test(2 * outcomes - 1, each) == pytest.approx(binomtest(wins, trials).pvalue)
    assert at_least(wins, trials, chance) == pytest.approx(binom.sf(wins - 1, trials, chance))


def test_images_of_one_specimen_tell_no_more_than_one():
    outcomes, units = np.arange(30) < 20, np.arange(30)
    many = np.repeat(outcomes, 10), np.repeat(units, 10)
    expected = share_with_interval(outcomes, units)[1]
    assert share_with_interval(*many)[1] == pytest.approx(expected, abs=0.005)
    assert sign_test(2 * many[0] - 1, many[1]) == sign_test(2 * outcomes - 1, units)


def test_figures_leave_out_training_images_and_lacking_categories(blob_model, tmp_path, capsys):
    new, old = blobs.draw([90, 40, 30, 0, 10, 5, 0, 20], 1), blobs.draw(blobs.SIZES, 0)
    vectors, labels = (np.concatenate([a, b[::10]]) for a, b in zip(new, old, strict=True))
    np.savez(file := tmp_path / "new.npz", vectors=vectors, labels=labels)
    found, truth, guessed = (
        evaluate(blob_model, file),
        labels[:175],
        guesses(blob_model, file)[:175],
    )
    assert (found["images"], found["trained_on"], found["lacking_images"]) == (175, 71, 20)
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, guessed), abs=1e-6)
    names = sorted(set(truth))
    precision, recall, *_ = metrics.precision_recall_fscore_support(truth, guessed, labels=names)
    assert found["balanced_accuracy"] == pytest.approx(recall.mean(), abs=1e-6)
    assert [row["precision"] for row in found["categories"]] == pytest.approx(precision, abs=1e-6)
    first = found["confusions"][0]
    assert first["images"] == np.sum((truth == first["category"]) & (guessed == first["taken_for"]))
    answers = list(Predictor.load(blob_model).predict_vectors(file))[:175]
    wrong = sum(
        a.kind != "unknown" and t not in a.members for a, t in zip(answers, truth, strict=True)
    )
    assert found["not_wrong"] == pytest.approx(1 - wrong / 175, abs=1e-6)
    assert found["lacking_categories"][0]["category"] == "far"

    assert cli.main(["evaluate", str(blob_model), str(file), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == found
    assert cli.main(["evaluate", str(blob_model), str(file)]) == 0
    text = capsys.readouterr().out
    assert found["model"] in text and f"right for {found['accuracy']:.1%}" in text
    assert "71 images that the model was trained on" in text


def test_a_broken_promise_and_useless_collections(blob_model, tmp_path):
    labels = blobs.draw([50] * 6, 2)[1]
    assert evaluate(blob_model, blobs.save(tmp_path / "a.npz", [300] * 6, 2))["promise"] == "held"
    wrong = blobs.save(tmp_path / "b.npz", [50] * 6, 2, labels=np.roll(labels, 25))
    assert evaluate(blob_model, wrong)["promise"] == "broken"
    with pytest.raises(UserError, match="trained on all 710"):
        evaluate(blob_model, blobs.save(tmp_path / "c.npz", blobs.SIZES, 0))
    with pytest.raises(UserError, match="none of the categories"):
        evaluate(blob_model, blobs.save(tmp_path / "d.npz", [0] * 6 + [5, 5], 0))


def test_against_uses_what_both_models_know_and_neither_has_seen(blob_model, tmp_path, capsys):
    weak = blobs.train(tmp_path / "weak.vistax", [3, 3, 3, 3], 5)
    new, old = blobs.draw([200] * 5, 3), blobs.draw([3, 3, 3, 3], 5)
    vectors, labels = map(np.concatenate, zip(new, old, strict=True))
    np.savez(file := tmp_path / "new.npz", vectors=vectors, labels=labels)
    own, other = (guesses(model, file)[:800] == labels[:800] for model in (blob_model, weak))
    found = evaluate(blob_model, file, weak)["against"]
    fixed, broken = (own & ~other).sum(), (other & ~own).sum()
    assert [found[k] for k in ("images", "trained_on", "fixed", "broken")] == [
        800,
        12,
        fixed,
        broken,
    ]
    assert found["p_value"] == pytest.approx(binomtest(fixed, fixed + broken).pvalue)
    assert (
        found["verdict"] == "better"
        and evaluate(weak, file, blob_model)["against"]["verdict"] == "worse"
    )
    assert cli.main(["evaluate", str(weak), str(file), "--against", str(weak)]) == 0
    assert "0 fixed and 0 broken. That is within chance" in capsys.readouterr().out


@pytest.fixture
def pictures(tmp_path):
    """Three of each of the first three categories of the released models."""
    paths = []
    for number, name in enumerate(read_model(RELEASED / "format4.vistax").taxonomy.names[:3]):
        (tmp_path / "new" / name).mkdir(parents=True)
        for k in range(3):
            paths.append(tmp_path / "new" / name / f"{k}.png")
            Image.fromarray(grating(number, 0.05 + k / 4)).save(paths[-1])
    return paths


@pytest.mark.parametrize("name", ["format1", "format2", "format3"])
def test_older_models_say_that_they_do_not_know_their_images(name, pictures, tmp_path, capsys):
    found = evaluate(model := RELEASED / f"{name}.vistax", tmp_path / "new")
    assert (found["images"], found["trained_on"]) == (9, None)
    assert (found["not_wrong"] is None) == (name == "format1")
    assert cli.main(["evaluate", str(model), str(tmp_path / "new")]) == 0
    assert "does not record its training images" in capsys.readouterr().out


def test_collections_are_read_as_for_training(pictures, tmp_path, capsys):
    saved, seen = read_model(RELEASED / "format4.vistax"), [content_digest(str(pictures[0]))]
    write_model(saved._replace(trained_on=short_digests(seen)), model := tmp_path / "m.vistax")
    pictures[1].with_name("copy.png").write_bytes(pictures[1].read_bytes())
    pictures[1].with_name("damaged.png").write_text("damaged")
    found = evaluate(model, tmp_path / "new")
    assert (found["images"], found["trained_on"]) == (8, 1)
    assert (found["left_out"]["copies"], found["left_out"]["unreadable"]) == (1, 1)

    rows = [{"path": path, "species": path.parent.name, "site": path.stem} for path in pictures]
    write_table(table := tmp_path / "list.tsv", rows)
    settings = "label_column=species", "group_column=site", f"exclude=[{pictures[-1].parent.name}]"
    assert cli.main(["evaluate", str(model), str(table), "--json", "--config", *settings]) == 0
    assert json.loads(capsys.readouterr().out)["images"] == 5
    assert cli.main(["evaluate", str(model), str(table), "--config", "lable_column=x"]) == 2
    assert "label_column" in capsys.readouterr().err

    within = [path.relative_to(tmp_path) for path in pictures[3:6]]
    labels = [as_decision(str(path), path.parent.name, True, "check", "new") for path in within]
    write_table(table := tmp_path / "corrections.tsv", [row.cells() for row in labels])
    assert evaluate(model, table)["images"] == 3
