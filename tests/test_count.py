"""Counts of samples whose true make-up is known."""

import csv
import hashlib
import io
import json
from collections import Counter

import blobs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from test_released_models import RELEASED, grating

from vistax.cli import main as cli
from vistax.collection.correcting.confirmations import as_decision
from vistax.estimators import TaxonomyClassifier
from vistax.evaluation import count
from vistax.evaluation.counts import Check, count_findings
from vistax.features.own_vectors.confirmed_rows import vector_digests
from vistax.features.own_vectors.scaling import scaled
from vistax.model.counting.count_errors import count_errors
from vistax.model.mix import fit_mix
from vistax.model.probabilities import Probabilities
from vistax.search.predictor import Predictor
from vistax.tables import write_table


@pytest.fixture(scope="module")
def model(blob_model):
    return Predictor.load(blob_model)


def findings(model, sizes, seed):
    vectors, labels = blobs.draw(sizes, seed)
    return model.last_stage.find(scaled(vectors, model.saved.vocabulary)), labels


def counted(model, found, *arguments, **options):
    return {row.category: row for row in count_findings(model, "s", found, *arguments, **options)}


def run(capsys, *arguments):
    status = cli.main(list(map(str, arguments)))
    out, err = capsys.readouterr()
    return status, list(csv.DictReader(io.StringIO(out), delimiter="\t")), err


def test_counts_beat_a_tally_and_their_intervals_hold(model):
    rng, errors, holds, widths, strangers = np.random.default_rng(1), [], [], [], []
    for seed in range(1, 31):
        sizes = rng.multinomial(400, rng.dirichlet(np.full(6, 0.7)))
        found, _ = findings(model, sizes, seed)
        rows = counted(model, found)
        own = [rows[name] for name in blobs.NAMES[:6]]
        tally = np.bincount(found.candidates.best, minlength=6)
        errors.append([np.abs(each - sizes).sum() for each in ([r.count for r in own], tally)])
        holds += [r.low <= n <= r.high for r, n in zip(own, sizes, strict=True) if n >= 10]
        widths += [r.high - r.low for r in own]
        strangers.append(rows["unfamiliar"].count)
    ours, by_tally = np.mean(errors, axis=0)
    assert ours < 0.7 * by_tally
    assert np.mean(holds) >= 0.85 and np.mean(widths) < 20
    assert np.mean(strangers) < 4


def test_the_mix_of_many_images_is_the_likeliest_and_its_error_is_as_stated():
    """Two categories whose likelihoods are known exactly."""
    rng, found, stated = np.random.default_rng(0), [], []
    for _ in range(100):
        is_second = rng.random(1500) < 0.3
        second = 1 / (1 + np.exp(-1.5 * (rng.normal(1.5 * is_second) - 0.75)))
        listed, both = np.column_stack([1 - second, second]), np.tile([0, 1], (1500, 1))
        chances = Probabilities(both, listed, np.zeros(1500), both >= 0)
        mix = fit_mix(chances, np.ones(2))
        errors = count_errors(chances, np.ones(1500), mix, np.zeros(2))
        found.append(mix.counts[1] - is_second.sum())
        stated.append(errors.variance(np.array([1])))
    shares = np.linspace(0.01, 0.99, 981)
    likeliest = shares[np.log(listed @ [1 - shares, shares]).sum(axis=0).argmax()]
    assert mix.shares[1] == pytest.approx(likeliest, abs=0.003)
    assert np.std(found) == pytest.approx(np.sqrt(np.mean(stated)), rel=0.2)
    assert errors.variance(np.arange(2)) < 0.01  # the total is certain


@pytest.mark.parametrize(
    ("new", "images", "found"), [(6, 60, 15), (7, 60, 50), (7, 12, 7)], ids=["near", "far", "few"]
)
def test_a_new_kind_goes_to_the_row_unfamiliar(model, new, images, found):
    sizes = np.array([100, 40, 30, 20, 10, 10, 0, 0])
    sizes[new] = images
    rows = counted(model, findings(model, sizes, 5)[0])
    assert found <= rows["unfamiliar"].count <= images + 3
    assert rows["copepod"].count + rows["diatom"].count == pytest.approx(140, abs=6)


@pytest.mark.parametrize("images", [10, 300])
def test_a_sample_of_one_kind(model, images):
    rows = counted(model, findings(model, [0, images], 2)[0])
    assert rows["diatom"].count > 0.8 * images and rows["diatom"].high == images


def test_a_group_of_look_alikes_is_surer_than_its_parts(model):
    rows = counted(model, findings(model, [200, 200, 30, 30], 3)[0], groups=True)
    (pair,) = (row for row in rows.values() if sorted(row.members) == ["copepod", "diatom"])
    assert pair.count == pytest.approx(rows["copepod"].count + rows["diatom"].count)
    assert pair.low <= 400 <= pair.high
    assert pair.high - pair.low < (rows["diatom"].high - rows["diatom"].low) / 2


@settings(max_examples=25)
@given(st.lists(st.integers(0, 12), min_size=8, max_size=8), st.sampled_from([0, 0.5, 1]))
def test_rows_add_up_and_checked_images_count_as_labelled(model, sizes, checked):
    found, labels = findings(model, [1 + sizes[0], *sizes[1:]], 4)
    is_checked = np.random.default_rng(0).random(len(labels)) < checked
    checks = [
        Check(label * int(own)) for label, own in zip(labels.tolist(), is_checked, strict=True)
    ]
    rows, truth = counted(model, found, checks), Counter(labels[is_checked].tolist())
    assert sum(row.count for row in rows.values()) == pytest.approx(len(labels))
    for name, row in rows.items():
        assert truth[name] == row.checked <= row.low <= row.count
        if name in blobs.NAMES[6:] and not is_checked.all():  # the model lacks these
            assert row.high is None
        else:
            assert row.count <= row.high <= row.checked + (~is_checked).sum()
    backwards = np.arange(len(labels))[::-1]
    assert counted(model, found.only(backwards), checks[::-1]) == rows


def test_a_category_that_the_model_lacks_has_no_upper_end_until_all_are_checked(model):
    found, _ = findings(model, [15], 6)
    some = [Check("krill")] * 10 + [Check()] * 5
    assert counted(model, found, some)["krill"][2:5] == (10, 10, None)
    assert counted(model, found, [Check("krill")] * 15)["krill"][2:5] == (15, 15, 15)


def test_rejections_and_later_merges(model):
    found, _ = findings(model, [30], 6)
    assert counted(model, found, [Check("", ("copepod",))] * 30)["copepod"].count == 0
    merged = counted(model, found, final_name=lambda name: name.replace("diatom", "copepod"))
    assert "diatom" not in merged and merged["copepod"].count > 29
    named = counted(model, found, [Check("unfamiliar")] * 30)
    assert (named["unfamiliar"].count, named["(unfamiliar)"].count) == (30, 0)


def test_the_mix_of_a_batch_is_that_of_its_counts(model):
    found, _ = findings(model, [20, 300, 0, 80], 7)
    counts = [counted(model, found)[name].count for name in model.names]
    mix = Predictor(model.saved, mix="batch").mix_of(found)
    np.testing.assert_allclose(400 * mix, counts, atol=5)


def test_the_command(blob_model, tmp_path, capsys):
    names = [f"week/{'north' if k < 30 else '=south'}/{k}.png" for k in range(50)]
    week = blobs.save(tmp_path / "week.npz", [0, 0, 30, 20], 8, names=names)
    other = blobs.save(tmp_path / "other.npz", [5], 9)
    status, rows, err = run(capsys, "count", blob_model, week, other)
    assert status == 0 and list(rows[0]) == ["sample", "category", "count", "low", "high", "model"]
    assert [(row["sample"], row["category"]) for row in rows] == [
        (str(file), name) for file in (week, other) for name in [*blobs.NAMES[:6], "unfamiliar"]
    ]
    short = hashlib.sha256(blob_model.read_bytes()).hexdigest()[:10]
    assert err == f"vistax: counted 55 images in 2 samples, with model {short}.\n"
    rows = run(capsys, "count", blob_model, week, "--subfolders", "--groups")[1]
    assert {row["sample"] for row in rows} == {"north", "'=south"}
    assert {row["kind"] for row in rows} == {"category", "group", "unfamiliar"}
    assert cli.main(["count", str(blob_model), str(week), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == count(blob_model, week)
    for wrong, advice in ((tmp_path / "absent", "does not exist"), (tmp_path, ".npz")):
        status, _, err = run(capsys, "count", blob_model, wrong)
        assert status == 2 and advice in err


def test_labels_beside_the_model_are_pointed_out(blob_model, tmp_path, capsys):
    (model := tmp_path / "results/model.vistax").parent.mkdir()
    model.write_bytes(blob_model.read_bytes())
    week, table = blobs.save(tmp_path / "week.npz", [10], 1), tmp_path / "corrections.tsv"
    table.write_text("not a table of corrections")
    status, _, err = run(capsys, "count", model, week)
    assert status == 0 and "--corrections" not in err
    write_table(table, [as_decision("row0", "krill", True, "check", "week.npz", "").cells()])
    assert f"--corrections {table}" in run(capsys, "count", model, week)[2]
    assert "--corrections" not in run(capsys, "count", model, week, "--corrections", table)[2]


def test_labels_belong_to_a_vector_and_not_to_its_name(blob_model, tmp_path):
    week = blobs.save(tmp_path / "week.npz", [10], 1)
    digests = vector_digests(np.load(week)["vectors"])
    rows = [as_decision(f"row{k}", "krill", True, "check", "week.npz", digests[k]) for k in (0, 1)]
    write_table(table := tmp_path / "corrections.tsv", [row.cells() for row in rows])

    def krill():
        return [r["count"] for r in count(blob_model, week, corrections=table) if r["checked"]]

    assert krill() == [2]
    blobs.save(week, [10], 2)
    assert krill() == []


@pytest.mark.parametrize("name", ["format1", "format2", "format3", "format4"])
def test_every_format_counts_pictures(name, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    (sample := tmp_path / "sample").mkdir()
    for k in range(6):
        Image.fromarray(grating(5, k / 7)).save(sample / f"{k}.png")
    (sample / "damaged.png").write_text("damaged")
    model = RELEASED / f"{name}.vistax"
    status, rows, err = run(capsys, "count", model, sample, tmp_path / "empty", "--groups")
    assert status == 0 and "1 of 7 files could not be read" in err
    assert ("tallies" in err) == (rows[0]["low"] == "") == (name == "format1")
    totals = Counter()
    for row in rows:
        totals[row["sample"]] += float(row["count"]) * (row["kind"] != "group")
    assert list(totals.values()) == pytest.approx([6, 0])
    loose = count(model, sorted(sample.iterdir()))
    assert loose == count(model, sample)


def test_predict_says_when_a_batch_is_unlike_the_collection(blob_model, tmp_path, capsys):
    usual = blobs.save(tmp_path / "usual.npz", blobs.SIZES, 10)
    _, rows, err = run(capsys, "predict", blob_model, usual, "-k", 2)
    kinds = Counter(row["kind"] for row in rows if row["rank"] == "1")
    assert err.splitlines()[-1].startswith(
        f"vistax: 710 images: {kinds['category']} with one category, {kinds['group']} with a "
        f"group, and {kinds['unknown']} unknown"
    )
    odd = blobs.save(tmp_path / "odd.npz", [20, 10, 8, 0, 0, 0, 0, 12], 11)
    assert "unlike the collection" in run(capsys, "predict", blob_model, odd)[2].splitlines()[-1]


def test_many_categories_with_offsets_of_their_own_leave_no_strangers():
    """Held-out images and new ones get their lists of candidates in different ways."""
    rng = np.random.default_rng(0)
    centres, spreads = rng.normal(size=(60, 20)), rng.uniform(0.4, 1.6, (60, 1))
    labels = np.tile(np.arange(60), 45)
    vectors = centres[labels] + spreads[labels] * rng.normal(size=(len(labels), 20))
    fitted = TaxonomyClassifier(normalise=False, settings={"trials": 1})
    model = fitted.fit(vectors[:1500], labels[:1500]).predictor_
    found = model.last_stage.find(scaled(vectors[1500:], model.saved.vocabulary))
    assert counted(model, found)["unfamiliar"].count < 0.01 * len(found.interest)
