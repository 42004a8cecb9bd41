"""A simulated person at the labelling page, who knows every label and makes no slip."""

from collections import Counter

import numpy as np

from vistax.labelling.screens import CHECK, GROUP, IMPROVE, MIXED, Screen, Verdict
from vistax.labelling.useful import SHORTLISTED

SIZE = 48  # images on a screen
MOST_ACTIONS = 2  # for each new image


def by_vistax(way):
    return lambda session, unchecked, rng: session.next_screen(way, size=SIZE)


def at_random(session, unchecked, rng):
    images = rng.permutation(unchecked)[:SIZE].tolist()
    return Screen(MIXED, None, images, session.guesses(images))


def by_least_margin(session, unchecked, rng):
    images = least_sure(session, unchecked)[:SIZE].tolist()
    return Screen(MIXED, None, images, session.guesses(images))


def least_sure(session, images):
    """By the margin between the two best guesses, which are kept as fresh as vistax's own."""
    pool, first = session.pool, len(session.pool) - len(session)

    def by_margin(rows):
        best, second = np.exp(pool.table["logs"][rows, :2]).T
        return rows[np.argsort(best - second, kind="stable")]

    pool.refresh(images + first)
    pool.score(doubtful := by_margin(images + first)[:SHORTLISTED])
    return by_margin(doubtful) - first


PEERS = {"random choice": at_random, "least margin": by_least_margin}
CHECKING = {"vistax": by_vistax(CHECK)} | PEERS
IMPROVING = {"vistax": by_vistax(IMPROVE)} | PEERS


def actions_to_label(session, truth, choose, shares, rng):
    """For each share of the images, the actions for each image until so many had their labels.

    The person marks the odd ones out, and never says what they are. A screen and an odd image cost
    one action each, and so does naming a group. Past MOST_ACTIONS, the person gives up.
    """
    is_open, actions, found = np.ones(len(truth), bool), 0, []
    while len(found) < len(shares) and actions < MOST_ACTIONS * len(truth):
        screen = choose(session, np.flatnonzero(is_open), rng)
        true = [truth[image] for image in screen.images]
        if screen.kind == GROUP or not all(screen.guesses):
            proposed, actions = [Counter(true).most_common(1)[0][0]] * len(true), actions + 1
        else:
            proposed = [screen.category or own[0][0] for own in screen.guesses]
        verdicts = list(map(Verdict, screen.images, proposed, map(str.__eq__, proposed, true)))
        session.record(verdicts)
        is_open[[each.image for each in verdicts if each.is_right]] = False
        actions, done = actions + 1 + sum(not each.is_right for each in verdicts), (~is_open).sum()
        found += [actions / done for share in shares[len(found) :] if done >= share * len(truth)]
    return found + [None] * (len(shares) - len(found))


def images_labelled(session, truth, choose, count, rng):
    """The first `count` images that the person labels, if they name every one that is shown."""
    labelled = []
    while len(labelled) < count:
        images = choose(session, np.setdiff1d(np.arange(len(truth)), labelled), rng).images
        session.record(Verdict(image, truth[image]) for image in images)
        labelled += images
    return labelled[:count]


def kinds_led(groups, truth):
    """The categories that make up 60% of a group of eight images or more."""
    tops = [(*Counter(truth[k] for k in each).most_common(1)[0], len(each)) for each in groups]
    return {name for name, count, size in tops if size >= 8 and count >= 0.6 * size}
