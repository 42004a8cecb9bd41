"""Every share that `vistax train` and its report state, recounted from the rows of the tables."""

import html
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from workflows import result

from vistax.search.predictor import Predictor

pytestmark = pytest.mark.slow
SIZES = np.array([600, 200, 30, 12, 8, 6, 4, 4, 3, 3, 2, 1])
MEANS = np.random.default_rng(0).normal(size=(len(SIZES), 130))
SHARE = r"(?:under |over )?\d+(?:\.\d)?%"


def drawn(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(labels), MEANS.shape[1]))
    return MEANS[labels] + 3.5 * noise, np.array([f"kind{k:02}" for k in labels])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The directory, and the sentences of the console and of the report's first section."""
    folder, (vectors, labels) = tmp_path_factory.mktemp("uneven"), drawn(SIZES, 1)
    np.savez(folder / "v.npz", vectors=vectors, labels=labels)
    command = [Path(sys.executable).with_name("vistax"), "train", "v.npz", "-j", "1"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    page = (folder / "results/report.html").read_text()
    section = re.search('<section id="model">(.*?)</section>', page, re.DOTALL)[1]
    report = " ".join(html.unescape(re.sub("<[^>]*>", " ", section.replace("<wbr>", ""))).split())
    return folder, {"console": " ".join(done.stdout.split()), "report": report}


def stated(text, sentence):
    """The shares that stand where the sentence has a `#`."""
    found = re.search(re.escape(sentence).replace(r"\#", f"({SHARE})"), text)
    assert found, sentence
    return list(found.groups())


def in_words(*shares):
    exceptions = {"0%": "under 1%", "100%": "over 99%"}
    return [exceptions.get(f"{s:.0%}", f"{s:.0%}") if 0 < s < 1 else f"{s:.0%}" for s in shares]


def both_ways(holds, categories):
    """The share of the images, and that of the average category."""
    holds = pd.Series(np.asarray(holds))
    return holds.mean(), holds.groupby(np.asarray(categories)).mean().mean()


@pytest.mark.parametrize("place", ["console", "report"])
def test_each_share_is_of_what_its_sentence_names(trained, place):
    folder, text = trained[0], trained[1][place]
    rows = pd.DataFrame(result(folder, "model_predictions.tsv"))
    by_image, by_category = both_ways(rows.predicted == rows.category, rows.category)
    assert by_image - by_category > 0.2  # or the two could be swapped unseen
    sentence = "right for # of new images like these, and for # in the average category"
    assert stated(text, sentence) == in_words(by_image, by_category)
    assert f"measured on {len(rows)} images" in text and f"from {SIZES.sum()} images" in text

    kinds = [rows.kind == kind for kind in ("category", "group", "unknown")]
    shares = [both_ways(holds, rows.category) for holds in (*kinds, rows.not_wrong == "0")]
    by_image, by_category = zip(*shares, strict=True)
    sentence = (
        "one category for # of the images, a group of similar categories for #, and 'unknown' for "
        "#. Of these answers, # are wrong. In the average category that is #, # and #, with # wrong"
    )
    assert stated(text, sentence) == in_words(*by_image, *by_category)
    if place == "report":
        assert stated(text, "0.95 # # # #") == in_words(*by_image)
        assert stated(text, "commonest category would give #") == in_words(600 / len(rows))

    (scores,) = folder.glob("results/runs/**/held_out.npz")
    guesses, labels = np.load(scores)["apart_categories"][:, 0], np.load(scores)["apart_labels"]
    sentence = "low estimate is # of the images (# in the average category)"
    assert stated(text, sentence) == in_words(*both_ways(guesses == labels, labels))


def test_the_rows_say_rightly_which_answers_are_wrong(trained):
    rows = pd.DataFrame(result(trained[0], "model_predictions.tsv"))
    single = rows[rows.kind == "category"]
    assert list(single.not_wrong == "1") == list(single.answer == single.category)
    assert set(rows.not_wrong[(rows.kind == "unknown") | (rows.predicted == rows.category)]) == {
        "1"
    }
    weakest = re.findall(r"(kind\d+) \((\d+) of (\d+) right\)", trained[1]["console"])
    assert len(weakest) == 5
    for name, right, tested in weakest:
        own = rows[rows.category == name]
        assert (int(right), int(tested)) == ((own.predicted == name).sum(), len(own))


@pytest.mark.parametrize("place", ["console", "report"])
def test_the_collections_mix_gains_on_new_images_what_was_said(trained, place):
    folder, (vectors, labels) = trained[0], drawn(4 * SIZES, 2)
    np.save(folder / "new.npy", vectors)
    model = Predictor.load(folder / "results/model.vistax", mix="collection")
    guesses = [answer.categories[0] for answer in model.predict_vectors(folder / "new.npy")]
    sentence = "--mix collection: # of the images (# in the average category)"
    by_image, by_category = (float(s[:-1]) / 100 for s in stated(trained[1][place], sentence))
    assert by_image == pytest.approx(accuracy_score(labels, guesses), abs=0.02)
    assert by_category == pytest.approx(balanced_accuracy_score(labels, guesses), abs=0.15)


def test_the_report_names_the_scaling_and_asks_for_images_of_the_rare(trained):
    page = (trained[0] / "results/report.html").read_text()
    (scaling,) = re.findall(r"\(normalise=\w+\)", trained[1]["console"])
    assert scaling in page and 'id="add-images"' in page
    assert result(trained[0], "more_images.tsv")[-1]["category"] == "kind00"
