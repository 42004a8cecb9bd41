"""The images most worth labelling, and the groups that may be a new kind."""

import shutil

import numpy as np
import pytest
from test_dinov2 import save_tiny_model
from test_labelling_session import answers, clouds, session_of
from test_train import vistax
from workflows import planned, result, snakemake

from vistax.cli.new_kinds import look_for_new_kinds
from vistax.collection.correcting.confirmations import as_decision
from vistax.collection.correcting.decisions import DecisionTable
from vistax.collection.files import content_digest
from vistax.features.new_vectors import OUTPUTS
from vistax.labelling.learner import RIDGE
from vistax.labelling.screens import GROUP, Verdict
from vistax.labelling.session import Session
from vistax.labelling.useful import _most_telling
from vistax.labelling.walks import ENDING, Walks

KNOWN = dict.fromkeys("abcd", 30)


def test_the_queue_finds_each_rare_category_at_once_and_then_lists_the_rest():
    session, truth = session_of(KNOWN, dict.fromkeys("abcd", 150) | dict.fromkeys("xyz", 8))
    session.record([Verdict(0, truth[0])])
    assert {truth[image] for image in session.most_useful(4)} >= set("xyz")
    assert sorted(session.most_useful(len(session))) == list(range(1, len(truth)))


def test_each_choice_removes_the_most_variance():
    rng = np.random.default_rng(0)
    factor, worth = rng.normal(size=(12, 6)), rng.random(12)
    prior, chosen = factor @ factor.T / 6 + 0.1 * np.eye(12), []

    def left_by(rows):
        noisy = prior[np.ix_(rows, rows)] + RIDGE * np.eye(len(rows))
        return worth @ np.diag(prior - prior[:, rows] @ np.linalg.solve(noisy, prior[rows]))

    for _ in range(5):
        chosen.append(min(set(range(12)) - set(chosen), key=lambda row: left_by([*chosen, row])))
    assert _most_telling(prior.astype("f4"), worth.astype("f4"), 5) == chosen


def test_the_lengths_of_walks_solve_their_equations():
    points = np.random.default_rng(0).normal(size=(60, 5))
    is_open = np.arange(60) % 2 == 0
    walks = Walks(points / np.linalg.norm(points, axis=1, keepdims=True), is_open, ~is_open)
    onward = walks.steps.toarray() * np.where(is_open, 1, 1 - ENDING)
    expected = np.linalg.solve(np.eye(60) - onward, onward.sum(axis=1))
    assert walks.lengths == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("labels", [5, 30])
def test_new_kinds_come_first_and_stand_out_until_they_are_named(labels):
    new = dict.fromkeys("abcd", 40) | {"y": 80, "z": 20}
    session, truth = session_of(dict.fromkeys("abcd", labels), new)
    kinds = session.new_kinds()
    clear = [kind for kind in kinds if kind.stands_out]
    assert {frozenset(truth[k] for k in kind.images) for kind in clear} == set(map(frozenset, "yz"))
    assert clear == kinds[: len(clear)] and all(kind.category in "abcd" for kind in kinds)
    images = [image for kind in kinds for image in kind.images]
    assert len(images) == len(set(images))
    session.record(Verdict(k, truth[k]) for kind in clear for k in kind.images)
    assert not any(kind.stands_out for kind in session.new_kinds())


@pytest.mark.parametrize("new", [dict.fromkeys("abcd", 60), {"a": 600, "b": 5}, {"a": 3}, {"a": 1}])
def test_neither_a_bloom_nor_checking_the_easy_images_makes_a_new_kind(new):
    session, truth = session_of(KNOWN, new, noise=1.5)
    for _ in range(4):
        assert not any(kind.stands_out for kind in session.new_kinds())
        if screen := session.next_screen():
            session.record(answers(screen, truth))


def test_copies_of_one_image_upset_nothing():
    session = Session(np.ones((4, 3), np.float32), "aabb")
    session.add(np.ones((30, 3), np.float32), ["s"] * 30)
    assert len(session.most_useful(30)) == 30
    assert not any(kind.stands_out for kind in session.new_kinds())


def test_like_images_that_were_rejected_come_back_as_a_group_to_name():
    session, truth = session_of(KNOWN, {"a": 60, "z": 30})
    odd = [image for image, name in enumerate(truth) if name == "z"][:15]
    session.record(Verdict(k, session.guesses([k])[0][0][0], False) for k in odd)
    screen = session.next_screen()
    assert screen.kind == GROUP and {truth[image] for image in screen.images} == {"z"}
    session.record(answers(screen, truth))
    assert session.next_screen().kind != GROUP


def test_new_images_that_have_gone_are_named_and_start_no_run(tmp_path, capsys, caplog):
    look_for_new_kinds(tmp_path, "week1", pytest.fail)
    assert "'week1' have gone" in caplog.text + capsys.readouterr().err


@pytest.mark.slow
def test_vistax_train_announces_a_new_kind_in_a_file_of_vectors_until_it_is_named(tmp_path):
    vectors, labels = clouds(KNOWN, 1)
    np.savez(tmp_path / "own.npz", vectors=vectors, labels=labels)
    vectors, truth = clouds({"a": 40, "b": 40, "z": 25}, 2)
    names = [f"s{k % 2}/{name}{k}" for k, name in enumerate(truth)]
    np.savez(week := tmp_path / "week.npz", vectors=vectors, names=names)
    train = "train", str(tmp_path / "own.npz"), "-d", str(tmp_path), "-j", "1"
    done = vistax(*train, "--config", f"new_images={week}")
    assert "week.npz seems to hold a new kind" in done.stdout, done.stderr
    group = [row["path"] for row in result(tmp_path, "new/kinds.tsv") if row["kind"] == "1"]
    assert len(group) >= 8 and all("/z" in name for name in group)
    first, *others = result(tmp_path, "new/queue.tsv")
    assert list(first) == ["path", "sample", "category", "probability", "familiarity"]
    assert first["path"].startswith(f"{first['sample']}/z") and len(others) == len(names) - 1

    rows = [as_decision(name, "z", True, "check", str(week)) for name in group]
    (tmp_path / "corrections.tsv").write_text(DecisionTable(rows).text())
    done = vistax(*train)
    assert "New categories: 'z'" in done.stderr and "new kind" not in done.stdout + done.stderr
    assert {row["path"] for row in result(tmp_path, "new/queue.tsv")} == set(names) - set(group)


@pytest.mark.slow
def test_the_queue_of_pictures_has_those_that_are_readable_and_unchecked(
    tmp_path, small_images, demo_images
):
    (week := tmp_path / "week").mkdir()
    for category in sorted(small_images.iterdir()):
        for path in sorted((demo_images / category.name).iterdir())[-3:]:
            shutil.copy(path, week / f"{category.name}_{path.name}")
    checked, rejected, *others = sorted(map(str, week.iterdir()))
    (week / "damaged.png").write_text("damaged")
    name = sorted(small_images.iterdir())[0].name
    rows = [
        as_decision(path, name, path == checked, "check", str(week), content_digest(path))
        for path in (checked, rejected)
    ]
    (tmp_path / "corrections.tsv").write_text(DecisionTable(rows).text())
    config = {"images": small_images, "new_images": week, "ntrain": "all"}
    config["features"] = str(save_tiny_model(tmp_path / "tiny"))
    snakemake(tmp_path, "results/new/queue.tsv", "results/new/answers.tsv", **config)
    queue, answered = (result(tmp_path, f"new/{table}.tsv") for table in ("queue", "answers"))
    assert sorted(row["path"] for row in queue) == [rejected, *others]
    guess = {row["path"]: row["category"] for row in answered}
    assert all(row["category"] == guess[row["path"]] for row in queue)
    assert len(list((tmp_path / OUTPUTS).rglob("*.npz"))) <= 2  # for training, and for the rest
    assert not planned(tmp_path, "results/new/kinds.tsv", **config)
