"""The table of encoders that vistax runs by itself. Any other one is left to transformers."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from vistax.encoders import dinov2
from vistax.encoders.encoder import Encoder, Exportable, Request
from vistax.encoders.hub import folder_of, require_torch
from vistax.encoders.names import LOCAL, is_encoder, name_of_hub_model, shares


class Family(NamedTuple):
    """Networks of one design, whatever their size and their weights."""

    covers: Callable[[Request], bool]  # whether the request's files are of this design
    load: Callable[[Request], Encoder]
    models: tuple[str, ...]  # on the hub. They need no torch, and a collection chooses their views.
    has_layers: bool = False  # whether it can give the statistics of `vistax.encoders.layers`
    exported: Callable[[Request], Exportable] | None = None  # without it, `vistax export` refuses
    licence: str = ""  # of the weights of `models`, as an exported file states it


ENCODERS = [
    Family(dinov2.covers, dinov2.load, dinov2.MODELS, True, dinov2.Network, dinov2.LICENCE),
]
# By the name of a feature.
TAKE_VIEWS = {name_of_hub_model(model): family for family in ENCODERS for model in family.models}


def family_of(request: Request) -> Family | None:
    return next((family for family in ENCODERS if family.covers(request)), None)


@lru_cache(maxsize=4)
def load(encoder: str, revision: str, precision: str, layers: bool = False) -> Encoder:
    request = Request(encoder, folder_of(encoder, revision), precision, layers)
    if family := family_of(request):
        return family.load(request)
    require_torch()
    from vistax.encoders.torch_network import TorchNetwork

    return TorchNetwork.of(request)


def require_extra(features: str) -> None:
    """Stop early if this feature is sure to need torch, and there is none.

    A folder may hold a network that needs none, and so is judged when it is loaded.
    """
    encoders = filter(is_encoder, shares(features))
    if not all(name in TAKE_VIEWS or name.startswith(LOCAL) for name in encoders):
        require_torch()
