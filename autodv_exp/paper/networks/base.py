"""What every network of the paper's method is given and returns, and how a checkpoint names its class."""

import json
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, Literal, Self

from torch import Tensor, nn

from autodv_exp.paper.graphs.encodings import Encoding

FORMAT = 2


@dataclass
class Architecture:
    """The network's shape. The default sizes are the paper's.

    Args:
        gin_layers: Layers of each GIN.
        gin_width: Width of each GIN.
        backend: What passes the GINs' messages. Both compute the same.
        aggregation: A row's messages: their weighted sum, that sum over the row's degree, or the other rows' mean.
        scale_inputs: Whether to bring each graph's encoding to a root mean square of 1.
        layers: Layers of the transformer.
        width: Width of the transformer; by default that of all GINs together.
        heads: Attention heads.
        feedforward: Width of the transformer's feed-forward layers.
    """

    gin_layers: int = 3
    gin_width: int = 128
    backend: Literal["dense", "dgl"] = "dense"
    aggregation: Literal["sum", "degree", "mean"] = "sum"
    scale_inputs: bool = False
    layers: int = 8
    width: int | None = None
    heads: int = 4
    feedforward: int = 2048


class Network(nn.Module, ABC):
    """Subclass this to name a network of your own in YAML. Its own settings follow the three that all are given."""

    arguments: dict[str, Any]

    def __new__(cls, *_: Any, **arguments: Any) -> Self:
        network = super().__new__(cls)
        shared = ("architecture", "encoding", "n_components")
        network.__dict__["arguments"] = {name: value for name, value in arguments.items() if name not in shared}
        return network

    def __init__(self, architecture: Architecture, encoding: Encoding, n_components: int = 2) -> None:
        super().__init__()
        self.architecture, self.encoding, self.n_components = architecture, encoding, n_components

    @abstractmethod
    def forward(self, distances: Sequence[Tensor], encodings: Sequence[Tensor]) -> list[Tensor]:
        """Takes the fields of an `EncodedGraph` for each data set, and returns a map for each."""

    def description(self) -> dict[str, Any]:
        """Plain values that rebuild the network, whatever its back end."""
        try:
            json.dumps(self.arguments)
        except TypeError as error:
            raise ValueError(
                f"A checkpoint holds only plain values, so model.network takes no other: {error}"
            ) from error
        return {
            "format": FORMAT,
            "class_path": f"{type(self).__module__}.{type(self).__name__}",
            "init_args": self.arguments,
            "architecture": {name: value for name, value in asdict(self.architecture).items() if name != "backend"},
            "encoding": self.encoding.recipe(),
            "n_components": self.n_components,
        }


def stored_description(checkpoint: Any) -> dict[str, Any]:
    """A checkpoint's description of its network, in the present format. Format 1 knew one class only."""
    about = checkpoint.get("paper_network") if isinstance(checkpoint, dict) else None
    if not isinstance(about, dict):
        raise ValueError("This is no checkpoint of the paper's network. `autodv fit` writes those.")
    if about.get("format") not in range(1, FORMAT + 1):
        raise ValueError(f"The checkpoint has format {about.get('format')}, and this version reads up to {FORMAT}.")
    return {"class_path": "autodv_exp.paper.networks.paper.PaperNetwork", "init_args": {}, **about, "format": FORMAT}


def network_class(class_path: str) -> type[Network]:
    """The class that a checkpoint names. A file must not choose code to run, so only the user has a module imported."""
    module, _, name = class_path.rpartition(".")
    if module in os.environ.get("AUTODV_IMPORT", "").split(","):
        import_module(module)
    if module not in sys.modules:
        raise ValueError(
            f"The checkpoint's network is {class_path}, and a checkpoint never has code imported. "
            f"If you trust that module, import it first, or set AUTODV_IMPORT={module}."
        )
    found = vars(sys.modules[module]).get(name)
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise ValueError(f"The checkpoint's network is {class_path}, which is no subclass of Network.")
    return found
