"""The table of encoders."""

from collections.abc import Callable
from functools import lru_cache

from vistax.encoders import dinov2
from vistax.encoders.encoder import Encoder, Request
from vistax.encoders.hub import folder_of, require_torch

# Each gives None unless the files are of its kind. What none of them takes is left to transformers.
ENCODERS: list[Callable[[Request], Encoder | None]] = [
    dinov2.load,
]


@lru_cache(maxsize=4)
def load(encoder: str, revision: str, precision: str, layers: bool = False) -> Encoder:
    request = Request(encoder, folder_of(encoder, revision), precision, layers)
    for own_loader in ENCODERS:
        if found := own_loader(request):
            return found
    require_torch()
    from vistax.encoders.torch_network import TorchNetwork

    return TorchNetwork.of(request)
