"""Rows in, map out, with a trained paper network. Needs torch, and nothing of training."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.linalg import orthogonal_procrustes
from sklearn.cluster import MiniBatchKMeans
from sklearn.utils import check_array

from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.paper.graphs.encodings import EncodedGraph, Encoding
from autodv_exp.paper.graphs.kernels import require_memory, scaled_distances
from autodv_exp.paper.networks.base import Architecture, Network, network_class, stored_description
from autodv_exp.paper.networks.paper import PaperNetwork

DIRECT_ROWS = 10_000
CHUNK_ROWS = 3000
ANCHOR_SHARE = 0.2
BYTES_A_PAIR = 24


class PaperMapper:
    """The paper's network with the steps before and after it."""

    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self.n_components = network.n_components

    @classmethod
    def load(cls, path: str | Path) -> "PaperMapper":
        return cls.from_checkpoint(read_checkpoint(path))

    @classmethod
    def from_checkpoint(cls, checkpoint: dict[str, Any]) -> "PaperMapper":
        """From what `fit` saves, as `torch.load(path, weights_only=True)` returns it."""
        about = stored_description(checkpoint)
        kind = network_class(str(about["class_path"]))
        try:
            shared = Architecture(**about["architecture"]), Encoding(**about["encoding"]), about["n_components"]
            # On "meta" nothing is allocated beyond what the file holds. Another class may keep tensors that it lacks.
            with torch.device("meta" if kind is PaperNetwork else "cpu"), torch.random.fork_rng(devices=[]):
                network = kind(*shared, **about["init_args"])
            stored = checkpoint["state_dict"].items()  # a loss may have weights too
            weights = {name.removeprefix("network."): value for name, value in stored if name.startswith("network.")}
            network.load_state_dict(weights, assign=True)
        except (KeyError, TypeError, RuntimeError) as error:
            raise ValueError("The checkpoint's weights do not fit the network that it describes.") from error
        return cls(network.float())

    def embed(
        self,
        X: Any,
        *,
        precomputed: bool = False,
        device: str = "cpu",
        chunk_rows: int | None = None,
        align: bool = True,
    ) -> np.ndarray:
        """The map of X: in one pass up to 10,000 rows, and past that by Algorithm 2.

        Args:
            X: Rows, dense or sparse; with `precomputed`, their distances.
            precomputed: Whether X holds distances.
            device: Where the network runs.
            chunk_rows: The most rows in one pass, anchors included. By default all, or 3,000 for large input.
            align: Whether to fit each chunk's map onto the first by anchors from all over the data. If not,
                Algorithm 2 runs as written: the anchors are one k-means cluster, and calibrate nothing.
        """
        X = check_array(X, accept_sparse=False if precomputed else "csr")
        n_rows = X.shape[0]
        if precomputed and X.shape[1] != n_rows:
            raise ValueError(f"A matrix of distances must be square, not {X.shape}.")
        if chunk_rows is not None and chunk_rows < 20:
            raise ValueError(f"chunk_rows must be 20 or more, not {chunk_rows}.")
        chunk_rows = chunk_rows or (DIRECT_ROWS if n_rows <= DIRECT_ROWS else CHUNK_ROWS)
        if n_rows <= chunk_rows:
            return self.draw(self.encode(X, precomputed=precomputed), device=device)

        shuffled = np.random.default_rng(0).permutation(n_rows)
        n_anchors = int(ANCHOR_SHARE * chunk_rows)
        anchors = shuffled[:n_anchors] if align else _one_cluster(X, n_anchors)
        others = shuffled[~np.isin(shuffled, anchors)]
        Z = np.empty((n_rows, self.n_components), np.float32)
        for number, chunk in enumerate(np.array_split(others, -(-len(others) // (chunk_rows - len(anchors))))):
            rows = np.concatenate([anchors, chunk])
            graph = self.encode(X[np.ix_(rows, rows)] if precomputed else X[rows], precomputed=precomputed)
            at_anchors, at_chunk = np.split(self.draw(graph, device=device), [len(anchors)])
            if number == 0:
                Z[anchors] = at_anchors
            Z[chunk] = _aligned(at_chunk, at_anchors, Z[anchors]) if align else at_chunk
        return Z

    def encode(self, X: Any, *, precomputed: bool = False) -> EncodedGraph:
        """The distances and positional encodings of X."""
        require_memory(X.shape[0], BYTES_A_PAIR, "Map fewer rows at once.")
        return self.network.encoding(scaled_distances(X, precomputed=precomputed))

    @torch.inference_mode()
    def draw(self, graph: EncodedGraph, *, device: str = "cpu") -> np.ndarray:
        """The network's pass alone."""
        distances, encodings = (torch.from_numpy(array).to(device) for array in graph)
        # A copy of the weights goes there: a GPU that fails could not hand them back for the CPU to go on with.
        own = chain(self.network.named_parameters(), self.network.named_buffers())
        weights = {name: value.to(device) for name, value in own}
        return torch.func.functional_call(self.network, weights, ([distances], [encodings]))[0].cpu().numpy()


def _one_cluster(X: Any, size: int) -> np.ndarray:
    """Lines 2 and 3 of Algorithm 2: a cluster of about `size` rows, cut down to that."""
    clusters = MiniBatchKMeans(X.shape[0] // size, n_init=1, random_state=0).fit_predict(X)
    return np.flatnonzero(clusters == clusters.min())[:size]


def _aligned(points: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """`points` under the shift, rotation or reflection, and scaling that best take `source` to `target`."""
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    source, target = source - source_centre, target - target_centre
    rotation, _ = orthogonal_procrustes(source, target)
    scale = np.linalg.norm(target) / (np.linalg.norm(source) or 1)
    return (points - source_centre) @ rotation * scale + target_centre
