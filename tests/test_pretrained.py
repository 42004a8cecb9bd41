"""Against transformers: the real default model, and tiny ones of other kinds in folders."""

import json
import os

import numpy as np
import pytest
from PIL import Image
from workflows import planned, result, snakemake

from vistax.arrays import read_archive
from vistax.collection.decoding.decode import UnreadableImage, read_picture
from vistax.encoders import hub, methods
from vistax.encoders.views import Decoded, View
from vistax.errors import UserError
from vistax.features.extract import extract
from vistax.features.transformer import ImageFeatures

DINOV2 = "facebook/dinov2-small"
TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}
SQUARE = {"image_size": 32, "patch_size": 8}


@pytest.fixture(scope="module")
def paths(small_images):
    return sorted(map(str, small_images.glob("*/*")))[::32]


def plain_loop(folder, model, paths, output):
    import transformers

    pictures = [Image.open(path).convert("RGB") for path in paths]
    processor = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil")
    rows = output(model.eval(), processor(pictures, return_tensors="pt").pixel_values)
    return (rows / rows.norm(dim=1, keepdim=True)).detach().numpy()


def unmasked(model, pixels):
    model.config.mask_ratio = 0.0
    return model(pixels).last_hidden_state[:, 0]


def tiny_model(kind, folder):
    """A model with random weights, saved in the folder, and how to get its image vectors."""
    import torch
    import transformers as t

    torch.manual_seed(0)
    model, output = {
        # The pooler that AutoModel gives this one would be random.
        "vit": lambda: (
            t.ViTForImageClassification(t.ViTConfig(**TINY, **SQUARE)),
            lambda m, x: m.vit(x).last_hidden_state[:, 0],
        ),
        "resnet": lambda: (
            t.ResNetModel(t.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])),
            lambda m, x: m(x).last_hidden_state.mean((2, 3)),
        ),
        "clip": lambda: (
            t.CLIPModel(t.CLIPConfig(text_config=TINY, vision_config=TINY | SQUARE)),
            lambda m, x: m.visual_projection(m.vision_model(x).pooler_output),
        ),
        # Saved with its usual three quarters masked; the answer is that of the whole picture.
        "mae": lambda: (t.ViTMAEModel(t.ViTMAEConfig(**TINY, **SQUARE)), unmasked),
    }[kind]()
    model.save_pretrained(folder)
    processor = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return model, output


@pytest.mark.pretrained
@pytest.mark.parametrize(("precision", "min_cosine"), [("float32", 0.9999), ("auto", 0.98)])
def test_dinov2_agrees_with_a_plain_loop_in_any_batch(paths, precision, min_cosine):
    import transformers

    fitted = ImageFeatures("dinov2", precision=precision).fit(paths)
    found = fitted.transform(paths)
    folder = hub.folder_of(DINOV2, str(fitted.vocabulary_["revision"]))
    model = transformers.AutoModel.from_pretrained(folder)
    expected = plain_loop(folder, model, paths, lambda m, x: m(x).pooler_output)
    assert (found * expected).sum(axis=1).min() > min_cosine
    others = [paths[2], "missing.jpg", paths[0], np.zeros((1, 3000), np.uint8)]
    last, bad, first, thin = extract("dinov2", fitted.settings_, fitted.vocabulary_, others, 2)
    assert isinstance(bad, UnreadableImage)
    assert np.linalg.norm(thin) == pytest.approx(1)
    np.testing.assert_array_equal([first, last], found[::2])


@pytest.mark.pretrained
def test_dinov2_gives_the_same_vectors_at_each_side_by_the_gpus_route(paths):
    from vistax.encoders.torch_network import Dinov2OnGpu, TorchNetwork

    fetched, pictures = hub.fetch(DINOV2), [Decoded(read_picture(p, 1024, True)) for p in paths[:2]]
    for layers in (False, True):
        graph = methods.load(**fetched, precision="float32", layers=layers)
        in_torch = TorchNetwork(DINOV2, hub.folder_of(**fetched), "float32", False, 2)
        for view in View(side=84), View(), View("pad", 154, 1):
            expected = Dinov2OnGpu(in_torch, layers).embed(pictures, view, 1)
            np.testing.assert_allclose(graph.embed(pictures, view, 1), expected, atol=2e-3)


@pytest.mark.pretrained
@pytest.mark.parametrize("kind", ["vit", "resnet", "clip", "mae"])
def test_other_kinds_of_encoder_load_from_a_folder(paths, tmp_path, kind):
    model, output = tiny_model(kind, tmp_path)
    found = ImageFeatures(str(tmp_path), precision="float32").fit_transform(paths)
    np.testing.assert_allclose(found, plain_loop(tmp_path, model, paths, output), atol=1e-5)


@pytest.mark.pretrained
@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
@pytest.mark.parametrize("kind", ["vit", "resnet", "clip"])
def test_every_precision_works_on_any_processor(paths, tmp_path, kind, precision):
    model, output = tiny_model(kind, tmp_path)
    found = ImageFeatures(str(tmp_path), precision=precision).fit_transform(paths)
    np.testing.assert_allclose(found, plain_loop(tmp_path, model, paths, output), atol=0.02)


@pytest.mark.pretrained
def test_dinov3_needs_no_torchvision(paths, tmp_path):
    import torch
    import transformers as t

    torch.manual_seed(0)
    model = t.DINOv3ViTModel(t.DINOv3ViTConfig(**TINY, **SQUARE)).eval()
    model.save_pretrained(tmp_path)
    processor = {"image_processor_type": "DINOv3ViTImageProcessorFast", "crop_size": None}
    processor |= {"do_center_crop": None, "size": {"height": 32, "width": 32}}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(processor))
    # Its own processor: to floats, then an antialiased bilinear resize, then ImageNet's statistics.
    pixels = torch.tensor(np.array(Image.open(paths[0]).convert("RGB"))).permute(2, 0, 1) / 255
    small = torch.nn.functional.interpolate(pixels[None], (32, 32), mode="bilinear", antialias=True)
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    expected = torch.nn.functional.normalize(model((small - mean) / deviation).pooler_output)
    found = ImageFeatures(str(tmp_path), precision="float32").fit_transform(paths[:1])
    np.testing.assert_allclose(found, expected.detach(), atol=1e-3)


@pytest.mark.pretrained
def test_an_encoder_that_is_random_is_refused(paths, tmp_path, monkeypatch):
    from vistax.encoders import torch_network

    tiny_model("mae", tmp_path)
    monkeypatch.setattr(torch_network, "_stop_masking", lambda model: None)
    with pytest.raises(UserError, match="a different vector each time"):
        ImageFeatures(str(tmp_path), precision="float32").fit(paths)


@pytest.mark.pretrained
def test_a_folder_with_shards_and_only_a_nested_processor_loads(paths, tmp_path):
    import transformers as t

    model, output = tiny_model("clip", tmp_path / "plain")
    folder = tmp_path / "nested"
    model.save_pretrained(folder, max_shard_size="1MB")
    images = t.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32)
    t.CLIPProcessor(images, t.CLIPTokenizer()).save_pretrained(folder)
    assert not (folder / "preprocessor_config.json").exists()
    assert not (folder / "model.safetensors").exists()
    found = ImageFeatures(str(folder), precision="float32").fit_transform(paths)
    np.testing.assert_allclose(found, plain_loop(folder, model, paths, output), atol=1e-5)


@pytest.mark.pretrained
def test_a_gpus_padded_batches_give_each_image_its_own_vector(tmp_path):
    from vistax.encoders.torch_network import TorchNetwork

    tiny_model("vit", tmp_path)
    inputs = list(np.random.default_rng(0).standard_normal((6, 3, 32, 32), np.float32))
    singly, batched = (TorchNetwork("vit", tmp_path, "float32", False, size) for size in (1, 4))
    np.testing.assert_allclose(batched.run(inputs, 1), singly.run(inputs, 1), atol=1e-5)


@pytest.mark.pretrained
def test_a_network_with_its_own_processor_takes_no_other_view(paths, tmp_path):
    tiny_model("vit", tmp_path)
    with pytest.raises(UserError, match="views and layers are for dinov2"):
        ImageFeatures(str(tmp_path), views=["crop84"]).fit(paths)


@pytest.mark.pretrained
def test_a_changed_or_unfit_folder_is_refused(paths, tmp_path):
    with pytest.raises(UserError, match=r"has no config\.json"):
        ImageFeatures(str(tmp_path)).fit(paths)
    tiny_model("vit", tmp_path)
    before = hub.fetch(str(tmp_path))
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with pytest.raises(UserError, match="has changed"):
        hub.folder_of(**before)
    with pytest.raises(UserError, match="no weights for"):
        ImageFeatures(str(tmp_path)).fit(paths)


@pytest.mark.pretrained
@pytest.mark.slow
def test_the_workflow_fetches_once_and_then_works_offline(small_images, tmp_path):
    kept_out = sorted(folder.name for folder in small_images.iterdir())[1:-1]
    config = {"images": small_images, "features": "dinov2", "exclude": kept_out}
    snakemake(tmp_path, "resources/encoders/dinov2.json", **config)
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    snakemake(tmp_path, "results/flat_accuracy.tsv", env=offline, **config)
    assert float(result(tmp_path, "flat_accuracy.tsv")[0]["accuracy"]) > 0.8
    run = tmp_path / "results/runs/dinov2/split0/ntrain6"
    vocabulary = read_archive(run / "vocabulary.npz")
    assert (vocabulary["encoder"], len(str(vocabulary["revision"]))) == (DINOV2, 40)
    path = result(tmp_path, "splits/split0/test.tsv")[-1]["path"]
    [alone] = extract("dinov2", {"precision": "auto"}, vocabulary, [path])
    np.testing.assert_array_equal(alone, np.load(run / "vectors/test.npy")[-1])
    other = config | {"features": "microsoft/resnet-50"}
    assert planned(tmp_path, "results/flat_accuracy.tsv", **other)["fetch_encoder"] == 1
