"""A GPU that fails. There is no real one here: torch's `meta` device, which holds no data, and
errors that are raised on purpose stand in for it."""

import numpy as np
import pytest
from test_pretrained import tiny_model

from vistax.errors import UserError

pytestmark = pytest.mark.pretrained
PICTURE = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)


@pytest.fixture
def load(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from vistax.encoders.torch_network import TorchNetwork

    tiny_model("resnet", tmp_path)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("meta"))
    return lambda on_gpu: TorchNetwork("tiny", tmp_path, "float32", on_gpu, 4 if on_gpu else 1)


def vector(network):
    return network.run([network.prepare(PICTURE)], 1)[0]


def test_a_gpu_that_cannot_be_used_gives_way_to_the_cpu(load, caplog):
    network = load(on_gpu=True)
    assert not network.on_gpu
    np.testing.assert_array_equal(vector(network), vector(load(on_gpu=False)))
    assert "The GPU cannot be used" in caplog.text


def test_a_gpu_that_fills_up_during_a_run_gives_way_to_the_cpu(load, caplog):
    import torch

    def full(pixel_values):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    network = load(on_gpu=False)
    expected = vector(network)
    network.device, network.model = torch.device("meta"), full
    np.testing.assert_array_equal(vector(network), expected)
    assert "The GPU is full" in caplog.text


def test_the_gpu_is_not_blamed_for_a_broken_encoder(load, tmp_path, caplog):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(UserError, match="choose another"):
        load(on_gpu=True)
    assert "GPU" not in caplog.text


def test_tf32_is_off_while_the_network_runs_and_only_then(load):
    import torch

    network, seen, convolution = load(on_gpu=False), [], torch.backends.cudnn.conv
    network.model.register_forward_hook(lambda *_: seen.append(convolution.fp32_precision))
    vector(network)
    assert (seen, convolution.fp32_precision) == (["ieee"], "tf32")
