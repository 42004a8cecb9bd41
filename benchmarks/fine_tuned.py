"""The peer of field.py: all of an ImageNet ResNet-18, fine-tuned on the CPU."""

from typing import NamedTuple

import numpy as np
import torch
from field_sets import labels_of, pictures
from harness import timed
from torch.nn import functional
from transformers import ResNetForImageClassification

from vistax.collection.decoding.decode import read_picture
from vistax.encoders.views import FRAMINGS

BATCH = 32
RATES = (3e-4, 1e-3, 3e-3)
MEAN, DEVIATION = (
    torch.tensor(each).view(3, 1, 1) for each in ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
)


class Recipe(NamedTuple):
    """What someone who knows the collection would choose."""

    framing: str
    side: int
    epochs: int
    degrees: float  # the most that a picture is turned
    mirrors: bool
    zoom: float  # the most that it is enlarged or shifted, as a share of its side


RECIPES = {
    "plankton": Recipe("pad", 96, 10, 180, True, 0.1),
    "groceries": Recipe("crop", 160, 5, 20, True, 0.3),
    "hands": Recipe("pad", 96, 16, 15, False, 0.15),
    "solar": Recipe("pad", 160, 7, 3, True, 0.04),
}


def loaded(paths, recipe):
    square = FRAMINGS[recipe.framing].square
    pixels = np.array([square(read_picture(path, 1024, True), recipe.side) for path in paths])
    return torch.from_numpy(pixels).permute(0, 3, 1, 2)


def augmented(batch, recipe):
    def spread(most):
        return most * (2 * torch.rand(len(batch)) - 1)

    angle, scale = torch.deg2rad(spread(recipe.degrees)), 1 - recipe.zoom / 2 + spread(recipe.zoom)
    mirror = spread(1).sign() if recipe.mirrors else 1
    cos, sin, shift = scale * angle.cos(), scale * angle.sin(), recipe.zoom / 2
    affine = torch.stack([mirror * cos, -sin, spread(shift), mirror * sin, cos, spread(shift)], 1)
    grid = functional.affine_grid(affine.view(-1, 2, 3), batch.shape, align_corners=False)
    moved = functional.grid_sample(batch.float(), grid, padding_mode="border", align_corners=False)
    return moved * (1 + spread(0.2)).view(-1, 1, 1, 1) + spread(20).view(-1, 1, 1, 1)


def logits(network, batch):
    pixels = ((batch / 255 - MEAN) / DEVIATION).contiguous(memory_format=torch.channels_last)
    return network(pixels).logits


def fitted(images, labels, recipe, rate):
    """By AdamW on a one-cycle schedule, with smoothed labels. The new head learns faster."""
    torch.manual_seed(0)
    network = ResNetForImageClassification.from_pretrained(
        "microsoft/resnet-18", num_labels=int(labels.max()) + 1, ignore_mismatched_sizes=True
    ).to(memory_format=torch.channels_last)
    groups = [{"params": part.parameters()} for part in (network.resnet, network.classifier)]
    optimiser, steps = (
        torch.optim.AdamW(groups, weight_decay=0.05, fused=True),
        len(images) // BATCH,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [rate, 5 * rate], recipe.epochs * steps, pct_start=0.2
    )
    network.train()
    for _ in range(recipe.epochs):
        for rows in torch.randperm(len(images))[: steps * BATCH].split(BATCH):
            found = logits(network, augmented(images[rows], recipe))
            functional.cross_entropy(found, labels[rows], label_smoothing=0.05).backward()
            optimiser.step(), schedule.step(), optimiser.zero_grad()
    return network.eval()


@torch.inference_mode()
def log_probabilities(network, images, recipe):
    """The mean over a picture and its mirror image, where that is of the same category."""
    views = [images, images.flip(3)][: 1 + recipe.mirrors]
    found = [torch.cat([logits(network, part) for part in each.split(BATCH)]) for each in views]
    return torch.stack(found).log_softmax(2).mean(0).numpy()


def training_part(case, recipe):
    paths = pictures(case.train)
    names, labels = np.unique(labels_of(paths), return_inverse=True)
    return loaded(paths, recipe), torch.from_numpy(labels), names


def best_rate(case):
    """The learning rate whose short run has the lowest loss on a fifth of the training part."""
    torch.set_num_threads(1)
    recipe = RECIPES[case.name]._replace(epochs=4)
    images, labels, _ = training_part(case, recipe)
    held = torch.arange(len(labels)) % 5 == 0

    def loss(rate):
        network = fitted(images[~held], labels[~held], recipe, rate)
        found = log_probabilities(network, images[held], recipe)
        return -found[np.arange(len(found)), labels[held]].mean()

    return min(RATES, key=loss)


def fine_tune(case, rate):
    """The categories, the test images' log probabilities, and the CPU seconds of both steps."""
    torch.set_num_threads(1)
    recipe = RECIPES[case.name]
    reading, (images, labels, names) = timed(training_part, case, recipe)
    fitting, network = timed(fitted, images, labels, recipe, rate)
    testing, found = timed(lambda: log_probabilities(network, loaded(case.test, recipe), recipe))
    return names, found, reading + fitting, testing
