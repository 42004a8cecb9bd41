"""A labelling session, on points whose categories are known."""

import numpy as np
import pytest

from vistax.labelling.learner import RIDGE, SHARPNESS, Labelled, Learner
from vistax.labelling.screens import CHECK, GRID, GROUP, IMPROVE, MIXED, Verdict
from vistax.labelling.session import Session


def clouds(sizes, seed, noise=0.5, length=20):
    """Vectors and names, shuffled. A name's cloud lies in the same place whatever the seed."""
    centres, rng = np.random.default_rng(0).normal(size=(26, length)), np.random.default_rng(seed)
    names = rng.permutation([name for name, size in sizes.items() for _ in range(size)]).tolist()
    places = centres[[ord(name) - ord("a") for name in names]]
    return (places + noise * rng.normal(size=places.shape)).astype(np.float32), names


def session_of(known, new, **options):
    session, (vectors, truth) = Session(*clouds(known, 1, **options)), clouds(new, 2, **options)
    session.add(vectors, ["s"] * len(truth))
    return session, truth


def answers(screen, truth):
    """A person who names a group after most of its images, and only rejects the odd ones."""
    names = [truth[image] for image in screen.images]
    proposed = [own[0][0] if own else None for own in screen.guesses]
    if screen.kind == GROUP:
        proposed = [max(names, key=names.count)] * len(names)
    return [Verdict(k, c, c == truth[k]) for k, c in zip(screen.images, proposed, strict=True)]


def work_through(session, truth, way=CHECK):
    screens = []
    while screen := session.next_screen(way):
        session.record(answers(screen, truth))
        screens.append(screen)
        assert len(screens) < 100
    return screens


def test_a_grid_holds_one_category_with_the_surest_first():
    session, truth = session_of(dict.fromkeys("abc", 20), {"a": 10, "b": 100, "c": 10})
    screen = session.next_screen()
    assert (screen.kind, screen.category) == (GRID, "b")
    assert [truth[k] for k in screen.images] == ["b"] * 48
    chances = [own[0][1] for own in screen.guesses]
    assert chances == sorted(chances, reverse=True)
    assert session.next_screen() == screen
    assert set(session.next_screen(without=screen.images).images).isdisjoint(screen.images)


def test_rare_categories_share_a_screen_in_runs():
    session, truth = session_of(dict.fromkeys("abc", 20), {"a": 3, "b": 7, "c": 5})
    screen = session.next_screen()
    assert screen.kind == MIXED
    assert "".join(truth[k] for k in screen.images) == "bbbbbbbcccccaaa"


@pytest.mark.parametrize("way", [CHECK, IMPROVE])
def test_every_image_gets_its_label_even_where_the_collection_lacks_it(way):
    session, truth = session_of(dict.fromkeys("abc", 5), dict.fromkeys("abcd", 40), noise=1.2)
    work_through(session, truth, way)
    assert [session.label_of(k) for k in range(160)] == truth
    assert session.tally("s") == dict.fromkeys("abcd", (40, 0))
    assert session.progress()[:2] == (160, 160)


def test_it_starts_from_no_labels_with_vectors_that_come_a_few_at_a_time():
    session, (vectors, truth) = Session(), clouds(dict.fromkeys("abcd", 100), 2)
    assert session.next_screen() is None
    for start, end in [(0, 1), (1, 3), (3, 3), (3, 90), (90, 400)]:
        assert session.add(vectors[start:end], ["s"] * (end - start)) == range(start, end)
        assert session.next_screen().kind == GROUP
    screens = work_through(session, truth)
    assert screens[0].category is None
    assert all(len({truth[k] for k in each.images}) == 1 for each in screens if each.kind != MIXED)
    assert [session.label_of(k) for k in range(400)] == truth


def test_the_next_screen_knows_a_new_category_among_more_images_than_are_scored_at_once():
    session, truth = session_of(dict.fromkeys("ab", 30), {"a": 4000, "b": 4000, "z": 40})
    rare = [k for k, name in enumerate(truth) if name == "z"]
    session.record(Verdict(k, "z") for k in rare[:10])
    assert set(session.next_screen(category="z").images[:30]) == set(rare[10:])


def test_a_rejection_counts_against_the_image_and_against_its_like():
    session, _ = session_of(dict.fromkeys("abc", 20), {"z": 20})
    guess, before = session.guesses([0])[0][0]
    session.record(Verdict(k, guess, False) for k in range(1, 20))
    assert dict(session.guesses([0])[0])[guess] < before / 2
    assert guess not in dict(session.guesses([1])[0])
    assert session.label_of(1) is None


@pytest.mark.parametrize("seed", range(3))
def test_undoing_any_verdicts_restores_the_guesses(seed):
    session, _ = session_of(dict.fromkeys("abc", 40), dict.fromkeys("abc", 20), noise=2)
    session.record([Verdict(0, "a")])
    rng, before = np.random.default_rng(seed), session.guesses(range(60))
    names = rng.choice(["a", "b", "new", ""], 20).tolist()
    verdicts = [Verdict(int(rng.integers(12)), name, rng.random() < 0.6) for name in names]
    session.record(verdicts)
    assert session.guesses(range(60)) != before
    session.forget(verdicts)
    assert session.label_of(0) == "a"
    assert (session.categories, session.progress().checked) == (["a", "b", "c"], 1)
    for now, then in zip(session.guesses(range(60)), before, strict=True):
        assert dict(now) == pytest.approx(dict(then), abs=1e-3)


def test_a_merge_in_the_collection_reaches_the_next_screen():
    session, _ = session_of(dict.fromkeys("abc", 20), dict.fromkeys("ab", 20))
    session.rename_collection(
        [name.replace("b", "a") for name in clouds(dict.fromkeys("abc", 20), 1)[1]]
    )
    screen = session.next_screen()
    assert (session.categories, screen.category, len(screen.images)) == (["a", "c"], "a", 40)


def test_a_sample_is_checked_by_itself():
    session, _ = session_of(dict.fromkeys("ab", 20), {"a": 30})
    numbers = session.add(clouds({"b": 5}, 3)[0], ["t"] * 5)
    assert sorted(session.next_screen(sample="t").images) == list(numbers)
    session.record([*(Verdict(k, "b") for k in numbers[1:]), Verdict(numbers[0], "")])
    assert session.next_screen(sample="t") is None
    assert session.progress("t") == (5, 5, None)
    assert session.progress("s").expected > 0.9
    assert session.tally("t") == {"a": (0, 0), "b": (4, 0)}


def test_the_expected_accuracy_is_near_the_true_one():
    session, truth = session_of(dict.fromkeys("abcdef", 60), dict.fromkeys("abcdef", 150), noise=3)
    right = np.mean([own[0][0] == truth[k] for k, own in enumerate(session.guesses(range(900)))])
    assert 0.4 < right < 0.85
    assert session.progress().expected == pytest.approx(right, abs=0.08)


def test_the_posterior_is_that_of_a_gaussian_process():
    points = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32)
    learner = Learner(points)
    learner.learn(Labelled(points[:20], np.arange(20) % 3))
    learner.fit(Labelled(points[:0], np.arange(0)))
    kernel = np.exp(-SHARPNESS * np.square(points[:, None] - points).sum(axis=2))
    solved = np.linalg.solve(kernel[:20, :20] + RIDGE * np.eye(20), kernel[:20, 20:])
    whitened = learner.whitened(points[20:])
    expected = kernel[20:, 20:] - kernel[20:, :20] @ solved
    assert RIDGE * whitened.T @ whitened == pytest.approx(expected, abs=0.01)
    assert learner.covariances(points[20:]) == pytest.approx(expected, abs=0.01)
    assert learner.variances(points[20:] + 50) == pytest.approx(1)  # far from every landmark
