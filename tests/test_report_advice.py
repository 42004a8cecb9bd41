"""What the report says, from made-up tables in which the right advice is known."""

import numpy as np
import pytest
from made_up_run import MadeUpRun
from PIL import Image
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from vistax.collection.correcting.corrections import Corrections, Screened
from vistax.collection.entry import MASK, OUTSIDE
from vistax.collection.inventory import CORRECTED, TOO_SMALL, settle
from vistax.evaluation.scorecard import Scorecard
from vistax.evaluation.summary import CONFIRMED_IMAGES, closing_lines, percent
from vistax.model.choices import Choice
from vistax.pages.report.advice import quality
from vistax.pages.report.advice.choices import choices
from vistax.pages.report.advice.fixes import fixes
from vistax.pages.report.advice.left_out import left_out
from vistax.pages.report.advice.run import Decided
from vistax.pages.report.advice.weak_categories import confused_pairs, weak_categories
from vistax.studies.experiments.findings import cascade_findings


@pytest.fixture
def made(tmp_path):
    run = MadeUpRun(tmp_path)
    for name in ("cat", "dog", "owl"):
        run.add(name, 40)
    return run


def by_key(topics):
    return {topic.key: topic for topic in topics}


def scorecard(labels, are_right):
    return Scorecard(
        {"path": "", "category": name, "predicted": name if right else "x", "probability": ""}
        for name, right in zip(labels, are_right, strict=True)
    )


def test_with_even_categories_the_interval_is_wilsons():
    scores = scorecard("ab" * 20, [True] * 31 + [False] * 9)
    expected = binomtest(31, 40).proportion_ci(method="wilson")
    assert scores.by_category("ab") == pytest.approx((31 / 40, *expected), abs=1e-4)
    assert scores.by_image() == pytest.approx(scores.by_category("ab"))


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_with_uneven_categories_the_interval_holds_the_truth():
    rng, sizes = np.random.default_rng(0), [60, 30, 20, 10, 5, 3, 2, 2]
    recalls, labels = np.linspace(0.95, 0.5, 8), np.repeat(list("abcdefgh"), sizes)
    held = 0
    for _ in range(400):
        right = rng.random(len(labels)) < np.repeat(recalls, sizes)
        mean, low, high = scorecard(labels, right).by_category("abcdefgh")
        held += low <= recalls.mean() <= high
    assert held >= 0.92 * 400 and high - low < 0.4
    assert mean == pytest.approx(balanced_accuracy_score(labels, np.where(right, labels, "x")))


def test_no_share_is_rounded_to_all_or_nothing():
    assert list(map(percent, (0, 0.004, 0.5, 0.996, 1))) == [
        *("0%", "under 1%", "50%", "over 99%", "100%")
    ]


def test_a_clean_collection_gets_no_advice(made):
    run = made.read(has_simple_features=True)
    assert [*fixes(run), *left_out(run), *weak_categories(run), *confused_pairs(run)] == []


def forecast(made, *rows):
    columns = "category", "images", "add", "gain"
    made.table("more_images", [dict(zip(columns, row, strict=True)) for row in rows])


def test_images_are_asked_for_where_they_gain_most(made):
    made.add("dog", 40, "cat")
    made.add("newt", 6, "owl")
    made.add("yak", tested=False)
    large = ("cat", 40, 40, 0.002), ("dog", 80, 80, 0.003), ("owl", 40, 40, 0.001)
    forecast(made, ("yak", 1, 5, 0.03), ("newt", 6, 12, 0.012), *large)
    advice = by_key(fixes(run := made.read()))["add-images"]
    assert advice.title == "Add 17 images to 2 categories"
    assert advice.rows == [("yak", "1", "not tested", "5"), ("newt", "6", "0 of 6", "12")]
    assert (
        "by about 4 percent" in advice.text[0] and "177 images, and gains about 5" in advice.text[0]
    )
    (weakest,) = weak_categories(run)
    assert weakest.rows == [("newt", "0 of 6", "owl (6)"), ("dog", "40 of 80", "cat (40)")]
    assert "yak" in by_key(left_out(run))["untested"].text[0]


def test_no_images_are_asked_for_where_they_gain_nothing(made):
    forecast(made, *((name, 40, 40, 0.001) for name in ("cat", "dog", "owl")))
    assert list(fixes(made.read())) == []


@pytest.mark.parametrize(
    ("low", "words"),
    [(0.9, "low estimate is 90%"), (0.25, "distinct looks"), (1, "did as well in a harsher")],
)
def test_the_low_estimate_is_explained_as_far_as_it_needs(made, low, words):
    made.measured = {"low_accuracy": low, "low_image_accuracy": low}
    text = " ".join(quality.overview(made.read()))
    assert words in text and ("distinct looks" in text) == (low == 0.25)


def test_the_users_groups_and_an_unfair_sample_are_named(made):
    made.measured = {"group_column": "patient", "measured_on": CONFIRMED_IMAGES}
    text = " ".join(quality.overview(run := made.read()) + quality.method(run))
    assert "the same 'patient'" in text and "no fair sample" in text and "may do worse" not in text


def test_each_choice_has_its_gain_and_its_setting(made):
    turned = "whole pictures, in two orientations"
    made.choices = [
        Choice("framing", "whole pictures", "the middle", 0.5, 0.511, 600),
        Choice("views", turned, "whole pictures", 0.53, 0.5, 600),
    ]
    (framing, its_pin), (views, their_pins) = choices(made.read())
    assert "On 600 images, that did 1 point worse" in framing and "framing=pad" in its_pin
    assert "3 points better" in views and "orientations" in their_pins
    assert f"The model chose to look at {turned}." in closing_lines(made.folder)
    made.choices[1] = Choice("views", "whole pictures", turned, 0.5, 0.501, 600)
    assert "no second view. On 600 images, that did as well" in list(choices(made.read()))[1][0]


def test_a_fixed_ntrain_is_told_to_use_its_images_and_not_to_add_more(made):
    made.add("newt", 11, "owl")
    for _ in range(3):
        made.skip("yak", f"{TOO_SMALL} for ntrain=10: yak has 3 images")
    run = made.read(learned=40, largest_ntrain=10, has_simple_features=True)
    assert list(found := by_key(fixes(run))) == ["use-all", "features"]
    assert "40 of 131 images. 1 whole category was dropped" in found["use-all"].text[0]
    (dropped,) = left_out(run)
    assert dropped.rows == [("yak", "3", f"{TOO_SMALL} for ntrain=10: yak has 3 images")]


def test_every_kind_of_omission_is_named(made):
    first = made.images[0] | {"role": "train", "digest": "same", "reason": ""}
    for category, role in ("cat", "train"), ("dog", "train"), ("cat", "test"):
        copy = first | {"path": first["path"] + ".copy", "category": category, "role": role}
        made.skip(category, settle([first, copy])[1][0]["reason"])
    made.skip("emu", "damaged")
    made.skip("", f"{MASK} of 0.png")
    made.skip("", OUTSIDE)
    made.add("cat", role="train", tested=False, group="g", twin_of="t")
    made.add("cat", role="test", tested=False, group="g", twin_of="t")
    made.add("dog", role="test", tested=False, group="g")
    made.add("dog", role="test", group="another")
    found = by_key(left_out(made.read(exclude=["tmp"], clutter_found=["noise"])))
    assert {key: topic.total for key, topic in found.items()} == {
        **dict.fromkeys(("dropped", "unreadable", "conflicts", "masks", "outside"), 1),
        **{"copies": 2, "leaks": 3, "excluded": 0, "clutter": 0},
    }
    assert found["dropped"].rows == [("emu", "1", "damaged")]
    assert [reason for _, reason in found["leaks"].rows] == [
        "identical to cat/0.png, which is a training image",
        "a near-copy of cat/126.png",
        "in one group with cat/126.png",
    ]
    made.add("owl", twin_of="t")
    assert by_key(fixes(made.read()))["two-labels"].rows == [
        ("owl/130.png", "owl and cat", "cat/126.png"),
        ("dog/121.png", "dog and cat", "cat/0.png"),
    ]
    assert "Pictures with a copy under another label: 2." in closing_lines(made.folder)


def test_the_audits_doubts_come_first_until_they_are_decided(made, tmp_path):
    doubts = [
        {"suggested": "owl", "probability": p, "suspect": int(p > 0.2)} for p in (1, 0.9, 0.1)
    ]
    made.table("audit/labels", [made.images[k] | doubt for k, doubt in enumerate(doubts)])
    made.table("audit/outliers", [made.images[50]])
    pair = {"category_a": "cat", "category_b": "dog", "verdict": "same", "images": 30}
    made.table("audit/categories", [pair, pair | {"category_b": "owl", "verdict": "look-alike"}])
    same, labels, outliers = fixes(made.read())
    assert same.rows == [("cat", "dog", "30")] and outliers.rows == [("dog/50.png", "dog")]
    assert [row[0] for row in labels.rows] == ["cat/0.png", "cat/1.png"]
    assert "about 2 of" in labels.text[0]
    assert 'href="audit/review.html"' in made.page(has_images=False).read_text()

    table = tmp_path / "corrections.csv"
    table.write_text(
        "action,path,category,to\nkeep,cat/0.png,,\nkeep,dog/50.png,,\napart,,dog,cat\n"
    )
    rows, corrections = [row | {"reason": ""} for row in made.images], Corrections.read(table)
    corrected = corrections.apply(rows, [""] * len(rows), str(tmp_path / "photos"))
    made.decided = Decided.of(Screened(rows, [], corrections, corrected))
    (labels,) = fixes(made.read())
    assert labels.rows == [("cat/1.png", "cat", "owl", "90%")]


def test_corrections_are_no_faults_unless_they_match_nothing(made):
    made.add("cat", 5, uncorrected={"category": "kitten"})
    made.skip("kitten", f"{CORRECTED}: dropped")
    row = {"line": 7, "path": "", "category": "puppy", "problem": "no such category"}
    made.table("unmatched_corrections", [row])
    (fix,), (omission,) = fixes(run := made.read()), left_out(run)
    assert fix.rows == [("7", "puppy", "no such category")] and omission.key == "corrected"


def test_one_misfiled_image_is_a_label_to_check_and_no_confused_pair(made):
    made.add("newt", 3)
    made.add("newt", 1, "owl", probability=0.99)
    made.add("cat", 7, "dog")
    made.add("dog", 2, "cat")
    made.add("owl", 5, "clutter", probability=0.9)
    (pair,) = confused_pairs(run := made.read())
    assert "Of 47 tested images of “cat”, it took 7 for “dog”" in pair.text[0]
    assert [picture.caption[-3:] for picture in pair.pictures] == ["cat"] * 4 + ["dog"] * 2
    assert by_key(fixes(run))["labels"].rows == [("newt/123.png", "newt", "owl", "99%")]


def test_doubted_labels_do_not_come_back_as_a_confused_pair(made):
    doubted = [made.add("cat", 1, "owl") for _ in range(5)] + [made.add("cat", 3, "dog")]
    doubt = {"suggested": "owl", "probability": 0.9, "suspect": 1}
    made.table("audit/labels", [row | doubt for row in doubted])
    (pair,) = confused_pairs(made.read())
    assert pair.title == "cat and dog" and "3 for “dog”, of which 1 may be" in pair.text[0]
    assert len(pair.pictures) == 2 and doubted[-1]["path"] not in dict(pair.pictures)


def test_a_collection_too_small_to_test_has_a_page_that_claims_no_accuracy(tmp_path):
    made = MadeUpRun(tmp_path)
    made.add("cat", tested=False)
    made.add("dog", tested=False)
    assert "%" not in " ".join(quality.overview(made.read()))
    assert "Add images to 2 categories" in made.page().read_text()


def cascades(made, *points):
    """From each one's leakage, speed and accuracy."""
    fixed = {"method": "spectral", "ntrain": "all", "depth": 2, "flat_accuracy": 0.8}
    names = "leakage", "images_per_second", "accuracy"
    rows = [fixed | dict(zip(names, p, strict=True), flat_images_per_second=1) for p in points]
    made.table("leakage_curve", [*rows, rows[0] | {"ntrain": 5, "images_per_second": 99}])
    return " ".join(cascade_findings(made.tables))


def test_a_slower_cascade_is_no_gain(made):
    text = cascades(made, (0, 1.2, 0.8), (0.5, 0.46, 0.79), (1, 1.04, 0.7))
    assert "gains nothing" in text and "times" not in text


def test_no_cascade_is_picked_by_its_test_accuracy(made):
    text = cascades(made, (0.5, 0.9, 0.78), (0.7, 2, 0.85), (1, 3, 0.6))
    assert "3.0 times as fast" in text and "60.0% against 80.0%" in text
    assert "gains nothing" in text and "85.0%" not in text


@pytest.mark.parametrize("found", [0.9, "nan"])
def test_experiments_are_put_in_words(made, found):
    made.table(
        "interest_rates", [{"detector": "two_class", "auc": 0.97, "found_at_10_percent": found}]
    )
    made.table("duplicates", [{"pair": 1, "straddles": s} for s in ("split", "categories", "")])
    Image.new("RGB", (16, 16)).save(figure := made.folder / "figure.png")
    text = made.page({"interest_roc": str(figure)}).read_text()
    assert "AUC of 0.970" in text and ("finds 90%" in text) == (found == 0.9)
    assert "near-duplicates: 3, with 1 across" in text and 'download="interest_rates.tsv"' in text


def test_the_page_stays_small_and_says_what_it_cut(tmp_path):
    made = MadeUpRun(tmp_path)
    for number in range(3000):
        made.add(f"c{number}", 3, f"c{number // 2 + 1}", probability=0.9)
        made.skip(f"c{number}", "damaged")
    path = made.page(tree="x" * 7_000_000, has_images=False)
    text = path.read_text()
    assert text.count("<tr>") < 250 and path.stat().st_size < 3_000_000
    assert "Only the first 50 of 3,000 are listed" in text and "too large to carry" in text
