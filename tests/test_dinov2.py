"""DINOv2 without torch, on a tiny model with random weights. Nothing here is downloaded."""

import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import load_file, save_file
from scipy.fft import dct
from scipy.special import erf, softmax

from vistax.collection.decoding.decode import UnreadableImage
from vistax.encoders import crop, dinov2, encoder, hub, methods
from vistax.encoders.graph_cache import cached_graph
from vistax.encoders.onnx_graph import Graph, rounded_weights
from vistax.encoders.onnx_session import open_session
from vistax.encoders.views import Decoded, View
from vistax.errors import UserError
from vistax.features import network
from vistax.features.transformer import ImageFeatures
from vistax.features.viewing import Viewing

DEFAULT, REVISION = "facebook/dinov2-small", "0" * 40
WIDTH, HEADS, LAYERS, TABLE = 32, 2, 2, 9
MEAN, DEVIATION = [0.5, 0.4, 0.3], [0.2, 0.25, 0.3]


def save_tiny_model(folder, seed=0):
    shapes = {
        "embeddings.cls_token": (1, 1, WIDTH),
        "embeddings.position_embeddings": (1, 1 + TABLE**2, WIDTH),
    }
    layers = {"embeddings.patch_embeddings.projection": (WIDTH, 3, 14, 14), "layernorm": (WIDTH,)}
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            layers[f"{layer}.attention.{name}"] = WIDTH, WIDTH
        layers |= {f"{layer}.mlp.fc1": (4 * WIDTH, WIDTH), f"{layer}.mlp.fc2": (WIDTH, 4 * WIDTH)}
        for half in "12":
            layers[f"{layer}.norm{half}"] = shapes[f"{layer}.layer_scale{half}.lambda1"] = (WIDTH,)
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(seed)
    weights = {}
    for name, shape in shapes.items():
        fan_in = np.prod(shape[1:]) if name.endswith("weight") else 1
        weights[name] = rng.normal(0, fan_in**-0.5, shape).astype(np.float32)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    config = dinov2.PLAIN_CONFIG | sizes | {"image_size": 14 * TABLE, "layer_norm_eps": 1e-6}
    (folder / "config.json").write_text(json.dumps(config))
    processor = dinov2.PLAIN_PROCESSOR | {"image_mean": MEAN, "image_std": DEVIATION}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


def by_formula(folder, picture, inner=None):
    """The network as its paper states it, on a square picture. Each layer's tokens join `inner`."""
    import cv2  # its bicubic interpolation is torch's

    w = {name: each.astype(float) for name, each in load_file(folder / "model.safetensors").items()}

    def linear(name, x):
        return x @ w[f"{name}.weight"].reshape(-1, x.shape[-1]).T + w[f"{name}.bias"]

    def norm(name, x):
        standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return standard * w[f"{name}.weight"] + w[f"{name}.bias"]

    grid, pixels = len(picture) // 14, ((picture / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)
    corners = 14 * np.array(list(np.ndindex(grid, grid)))
    patches = np.array([pixels[:, y : y + 14, x : x + 14].ravel() for y, x in corners])
    table = w["embeddings.position_embeddings"][0]
    positions = cv2.resize(
        table[1:].reshape(TABLE, TABLE, WIDTH), (grid, grid), interpolation=cv2.INTER_CUBIC
    )
    x = linear("embeddings.patch_embeddings.projection", patches) + positions.reshape(-1, WIDTH)
    x = np.vstack([w["embeddings.cls_token"][0] + table[0], x])
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        inputs = norm(f"{layer}.norm1", x)
        by_head = (
            np.hsplit(linear(f"{layer}.attention.attention.{name}", inputs), HEADS)
            for name in ("query", "key", "value")
        )
        scale = (WIDTH / HEADS) ** -0.5
        mixed = [softmax(scale * q @ k.T, axis=1) @ v for q, k, v in zip(*by_head, strict=True)]
        change = linear(f"{layer}.attention.output.dense", np.hstack(mixed))
        x = x + w[f"{layer}.layer_scale1.lambda1"] * change
        hidden = linear(f"{layer}.mlp.fc1", norm(f"{layer}.norm2", x))
        change = linear(f"{layer}.mlp.fc2", hidden * (1 + erf(hidden / 2**0.5)) / 2)
        x = x + w[f"{layer}.layer_scale2.lambda1"] * change
        if inner is not None:
            inner.append(x)
    return norm("layernorm", x)[0]


def blotches(height, width, seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def settings(precision="auto", **more):
    return {"encoder": DEFAULT, "revision": REVISION, "precision": precision, **more}


def outputs(pictures, threads=1, side=224, layers=False, **options):
    viewing = str(Viewing((View(side=side),), layers))
    described = network.describe(pictures, settings(viewing=viewing, **options), threads)
    return [each[0] for each in described]


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """The tiny model, in the place of the default one, on a machine without torch."""
    for name in ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    monkeypatch.setattr(encoder, "find_spec", lambda name: None)
    repository = tmp_path / "huggingface/hub/models--facebook--dinov2-small"
    folder = save_tiny_model(repository / "snapshots" / REVISION)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(REVISION)
    methods.load.cache_clear()
    yield folder
    methods.load.cache_clear()


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-4), ("auto", 0.05)])
def test_the_graph_computes_the_papers_formula_at_every_side(cached, precision, error):
    picture = blotches(256, 256)
    for side in (14, 84, 126, 224):
        seen = Image.fromarray(picture[16:240, 16:240]).resize((side, side), Image.BICUBIC)
        expected = by_formula(cached, np.asarray(seen))
        [found] = outputs([picture], precision=precision, side=side)
        assert np.linalg.norm(found - expected) < error * np.linalg.norm(expected)


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_a_vector_depends_on_neither_batch_nor_threads(cached, precision):
    pictures = [blotches(40 + 9 * seed, 70, seed) for seed in range(6)]
    alone = [outputs([picture], precision=precision)[0] for picture in pictures]
    np.testing.assert_array_equal(outputs(pictures, 3, precision=precision), alone)


def test_a_picture_that_is_read_once_gives_each_sides_vector(cached):
    picture = blotches(300, 200)
    batch = network.Batch(["missing.jpg", picture], settings(), 2)
    assert isinstance(batch.errors[0], UnreadableImage)
    for side in (84, 224, 154):
        [found] = batch.outputs([View(side=side)], batch.readable)
        np.testing.assert_array_equal(found, outputs([picture], side=side))


@pytest.mark.parametrize("side", [126, 308])
def test_the_layers_statistics_follow_their_definition(cached, side):
    picture, inner, grid = blotches(300, 300), [], side // 14
    token = by_formula(cached, Decoded(picture).seen(View(side=side)), inner)
    patches = dct(inner[0][1:], norm="ortho")  # the tiny network has one inner layer
    patches[:, 0] = 0
    patches /= np.sqrt(np.square(patches).mean(axis=1, keepdims=True))
    in_thirds = patches.reshape(grid, grid, -1).repeat(3, axis=0).repeat(3, axis=1)
    middle = in_thirds[grid : 2 * grid, grid : 2 * grid].mean(axis=(0, 1))
    expected = [token, *[patches.std(0)] * 2, patches.max(0), patches.min(0), *[middle] * 4]
    [found] = outputs([picture], side=side, layers=True, precision="float32")
    np.testing.assert_allclose(found, np.concatenate(expected), atol=5e-3)


@given(st.integers(1, 500), st.integers(1, 500), st.integers(0, 3))
def test_padding_shows_the_whole_picture_on_its_own_background(height, width, turns):
    picture = np.full((height + 4, width + 4, 3), (200, 210, 220), np.uint8)
    picture[2:-2, 2:-2] = 0
    seen = Decoded(picture).seen(View("pad", 224, turns))
    scale, dark = 224 / max(picture.shape[:2]), np.rot90(seen, -turns)[..., 0] < 100
    assert seen.shape == (224, 224, 3)
    if scale >= 1:
        assert np.abs(seen[0, 0].astype(int) - (200, 210, 220)).max() <= 16
        assert dark.any(axis=1).sum() == pytest.approx(height * scale, abs=2 + scale / 2)
        assert dark.any(axis=0).sum() == pytest.approx(width * scale, abs=2 + scale / 2)


def test_the_transformer_takes_views_and_layers(cached):
    pictures = [blotches(50, 90)]
    features = ImageFeatures("dinov2", views=["pad224", "pad224@90"], layers=True).fit(pictures)
    assert features.match_ == [("linear", WIDTH), ("linear", 5 * WIDTH), ("linear", None)]
    assert np.linalg.norm(features.transform(pictures)) == pytest.approx(1)
    for views, message in (["crop100"], "multiple of 14"), (["whole"], "not a view"):
        with pytest.raises(UserError, match=message):
            ImageFeatures("dinov2", views=views).fit(pictures)
    with pytest.raises(UserError, match="for dinov2"):
        ImageFeatures("spm", layers=True).fit(pictures)


@given(st.integers(20, 700), st.integers(20, 700))
def test_the_crop_is_that_of_resizing_the_whole_picture(height, width):
    picture = blotches(height, width)
    wide, high = (256 * side // min(height, width) for side in (width, height))
    whole = np.asarray(Image.fromarray(picture).resize((wide, high), Image.Resampling.BICUBIC))
    expected = whole[(high - 224) // 2 :, (wide - 224) // 2 :][:224, :224]
    assert np.abs(crop.square(picture, 224).astype(int) - expected).max() <= 2


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_large_jpegs_shortcut_shows_the_same_picture(cached, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(blotches(1200, 1600)).save(tmp_path / "a.jpg", exif=exif, quality=95)
    upright = np.rot90(blotches(1200, 1600), 0 if orientation == 1 else -1)
    decoded = network.Batch([str(tmp_path / "a.jpg")], settings(), 1).pictures[0]
    assert min(decoded.pixels.shape[:2]) == 256
    found = decoded.seen(View())
    assert np.abs(found.astype(int) - crop.square(upright, 224)).mean() < 1


@pytest.mark.parametrize(("tokens", "inputs"), [(1, 64), (7, 64), (7, 37)])
def test_8_bit_products_do_not_saturate(tokens, inputs):
    weight = np.random.default_rng(0).normal(size=(inputs, 24))
    weight[:, :2] = 1, -1
    graph = Graph()
    product = graph.int8_product(graph.rounded("x", 1.0, 0), weight)
    session = open_session(graph.serialised({"x": np.float32}, product))
    brightest = np.full((tokens, inputs), 255, np.float32)
    whole, scales = rounded_weights(weight)
    [found] = session.run(None, {"x": brightest})
    np.testing.assert_allclose(found, brightest @ whole * scales, rtol=1e-6)


def test_dinov2_needs_no_torch_by_name_or_in_a_folder(cached):
    pictures = [blotches(50, 60)]
    by_name = ImageFeatures("dinov2", precision="float32").fit_transform(pictures)
    np.testing.assert_array_equal(ImageFeatures(str(cached)).fit_transform(pictures), by_name)
    methods.require_extra("dinov2+spm")
    with pytest.raises(UserError, match="make install-pretrained"):
        methods.require_extra("microsoft--resnet-50")
    (cached / "config.json").write_text(json.dumps({"model_type": "vit"}))
    with pytest.raises(UserError, match="make install-pretrained"):
        ImageFeatures(str(cached)).fit(pictures)


def test_a_changed_model_does_not_get_the_cached_graph(cached):
    pictures = [blotches(50, 60)]
    before = ImageFeatures(str(cached)).fit_transform(pictures)
    after = ImageFeatures(str(save_tiny_model(cached, seed=1))).fit_transform(pictures)
    assert before[0] @ after[0] < 0.9


def test_repaired_weights_of_one_revision_do_not_get_the_cached_graph(cached):
    [before] = outputs([blotches(50, 60)])
    save_tiny_model(cached, seed=1)
    methods.load.cache_clear()
    [after] = outputs([blotches(50, 60)])
    assert not np.allclose(before, after, atol=0.1)


def test_damaged_weights_are_reported(cached):
    weights = cached / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(UserError, match=r"are not DINOv2's: .*--force-download"):
        methods.load(**settings())


def test_a_cached_graph_is_reused_unless_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cached_graph("a", lambda: b"first") == b"first"
    assert cached_graph("a", lambda: b"second") == b"first"
    [file] = (tmp_path / "vistax").iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert cached_graph("a", lambda: b"third") == b"third"
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))  # no folder can be made there
    assert cached_graph("a", lambda: b"fourth") == b"fourth"


def test_a_cache_that_lacks_a_shard_is_completed(cached, monkeypatch):
    shards = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
    (cached / "model.safetensors").rename(cached / shards[0])
    with pytest.raises(UserError, match=r"has no model\.safetensors\.index\.json"):
        hub.model_files(cached)
    index = {"weight_map": dict(zip("ab", shards, strict=True))}
    (cached / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(UserError, match=f"has no {shards[1]}"):
        hub.model_files(cached)
    monkeypatch.setattr(hub, "download", lambda *_: (cached / shards[1]).touch() or cached)
    assert hub.fetch(DEFAULT)["revision"] == REVISION
    assert cached / shards[1] in hub.model_files(cached)


def python(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_second_start_imports_nothing_heavy_and_leaves_no_telemetry(cached, tmp_path):
    methods.load(**settings())
    before = set(tmp_path.rglob("*"))
    done = python(
        "import os, sys, numpy; from vistax.encoders import encoder, hub\n"
        "from vistax.features import network\n"
        "os.environ.pop('ORT_DISABLE_TELEMETRY'); encoder.find_spec = lambda name: None\n"
        f"settings = hub.fetch({DEFAULT!r}) | dict(precision='auto')\n"
        "list(network.describe([numpy.zeros((9, 9), 'uint8')], settings, 1)); print(*sys.modules)",
        HOME=str(tmp_path),
    )
    imported = set(done.stdout.split())
    assert "onnxruntime" in imported, done.stderr
    assert not imported & {"huggingface_hub", "numba", "onnx", "scipy", "sklearn", "torch"}
    assert set(tmp_path.rglob("*")) == before  # telemetry would store an id and its events


def test_with_no_network_and_no_weights_the_message_names_vlad(tmp_path):
    with socket.socket() as closed:  # bound but not listening, so connections are refused
        closed.bind(("127.0.0.1", 0))
        done = python(
            f"from vistax.encoders import hub; hub.fetch({DEFAULT!r})",
            HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}",
            HF_HUB_CACHE=str(tmp_path),
            no_proxy="127.0.0.1",
        )
    assert "--features vlad" in done.stderr.splitlines()[-1]
