from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from torch.nn.attention import SDPBackend, sdpa_kernel

from autodv_exp.paper.graphs.encodings import KINDS, EncodedGraph, Encoding
from autodv_exp.paper.networks.base import Architecture
from autodv_exp.paper.networks.gin import DenseGIN, SignNet, edge_weights
from autodv_exp.paper.networks.mapper import PaperMapper
from autodv_exp.paper.networks.paper import PaperNetwork

SMALL = Architecture(gin_layers=2, gin_width=8, layers=2, width=16, feedforward=16)
ENCODING = Encoding(size=4)


def run(network, *samples):
    return network([sample.distances for sample in samples], [sample.encodings for sample in samples])


def checkpoint_of(network):
    weights = {f"network.{name}": value for name, value in network.state_dict().items()}
    return {"paper_network": network.description(), "state_dict": weights}


def test_the_default_network_has_the_papers_size():
    with torch.device("meta"):
        network = PaperNetwork(Architecture(), Encoding())
    assert (len(network.gins), len(network.layers)) == (5, 8)
    assert 34e6 < sum(weights.numel() for weights in network.parameters()) < 36e6


def test_a_gin_layer_sums_over_the_weighted_graph():
    gin, h, S = DenseGIN(3, 4, layers=1), torch.randn(5, 3), torch.rand(5, 5)
    gin.eps.data.fill_(0.5)
    torch.testing.assert_close(gin(h, [S]), gin.mlps[0](1.5 * h + S @ h))


def test_dividing_by_the_degree_keeps_what_tells_the_rows_of_a_wide_graph_apart(sample):
    one, gin = sample(201, encoding=Encoding(size=16, bandwidths=[5])), DenseGIN(16, 16, layers=3)
    S = edge_weights(one.distances, 5, "sum")
    torch.testing.assert_close(edge_weights(one.distances, 5, "degree"), S / S.sum(dim=1, keepdim=True))
    features = [gin(one.encodings[0], [edge_weights(one.distances, 5, kind)]) for kind in ("sum", "degree")]
    summed, divided = ((h - h.mean(dim=0)).norm() / h.norm() for h in features)
    assert summed < 0.02 < divided


@pytest.mark.parametrize("aggregation", ["sum", "degree", "mean"])
def test_dense_and_dgl_agree_on_outputs_and_gradients(sample, aggregation):
    if not find_spec("dgl"):
        pytest.skip("DGL has no wheel here")
    shapes = [replace(SMALL, backend=backend, aggregation=aggregation) for backend in ("dense", "dgl")]
    dense, dgl = (PaperNetwork(shape, ENCODING) for shape in shapes)
    dgl.load_state_dict(dense.state_dict())
    batch, results = (sample(31), sample(17, seed=1)), []
    for network in (dense, dgl):
        Z = torch.cat(run(network, *batch))
        Z.square().mean().backward()
        results.append({"Z": Z} | {name: weights.grad for name, weights in network.named_parameters()})
    assert all(value.any() for value in results[0].values())
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_packed_batch_equals_its_graphs_run_singly(sample, kind):
    encoding = Encoding(kind, size=4)
    network = PaperNetwork(replace(SMALL, scale_inputs=True), encoding, n_components=3)
    batch = [sample(n_rows, seed, encoding) for seed, n_rows in enumerate([31, 9, 18])]
    packed = run(network, *batch)
    assert [Z.shape for Z in packed] == [(31, 3), (9, 3), (18, 3)]
    torch.testing.assert_close(packed, [run(network, one)[0] for one in batch], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("graphs", [{}, {"neighbours": 15, "sign": "l2"}], ids=["paper", "cpu"])
def test_permuting_the_rows_permutes_the_map(blobs, graphs):
    mapper = PaperMapper(PaperNetwork(SMALL, replace(ENCODING, **graphs)))
    X = blobs(61)[0]  # an odd count, so that no sign vote ties
    order = np.random.default_rng(0).permutation(len(X))
    Z = mapper.embed(X)
    assert Z.std(axis=0).min() > 0.01
    np.testing.assert_allclose(mapper.embed(X[order]), Z[order], atol=1e-3)
    np.testing.assert_allclose(mapper.embed(cdist(X, X), precomputed=True), Z, atol=1e-3)


def test_attention_runs_in_the_fused_kernel(sample):
    network, one = PaperNetwork(SMALL, ENCODING), sample()
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):  # fails if the inputs rule that kernel out
        fused = run(network, one)
    with sdpa_kernel(SDPBackend.MATH):
        torch.testing.assert_close(fused, run(network, one), atol=1e-4, rtol=1e-4)


def test_signnet_ignores_signs():
    network, P, S = SignNet(3), torch.randn(7, 3), torch.rand(7, 7)
    torch.testing.assert_close(network(P * torch.tensor([1, -1, -1]), [S]), network(P, [S]))


class Askew(PaperMapper):
    """Maps 2-D rows to themselves, turned, scaled and shifted anew in each pass."""

    def __init__(self):
        self.n_components, self.passes = 2, []

    def encode(self, X, precomputed):
        return EncodedGraph(X, X)

    def draw(self, graph, device):
        self.passes.append(len(graph.encodings))
        rotation = np.linalg.qr(np.random.default_rng(len(self.passes)).normal(size=(2, 2))).Q
        return len(self.passes) * (graph.encodings @ rotation + 1)


@pytest.mark.parametrize("align", [True, False])
def test_anchors_join_the_chunks_of_algorithm_2(align):
    X, mapper = np.random.default_rng(0).normal(size=(200, 2)), Askew()
    Z = mapper.embed(X, chunk_rows=50, align=align)
    assert len(mapper.passes) > 3
    assert max(mapper.passes) <= 50
    assert np.allclose(cdist(Z, Z), cdist(X, X), atol=1e-4) == align


def test_a_checkpoint_restores_the_same_maps(blobs, tmp_path):
    network, X = PaperNetwork(SMALL, ENCODING), blobs()[0]
    torch.save(checkpoint_of(network), tmp_path / "a.ckpt")
    np.testing.assert_array_equal(PaperMapper.load(tmp_path / "a.ckpt").embed(X), PaperMapper(network).embed(X))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"paper_network": None}, "no checkpoint of the paper's network"),
        ({"paper_network": {"format": 99}}, "format 99"),
        ({"state_dict": {}}, "do not fit"),
        ({"paper_network": {"format": 2, "class_path": "never_imported.Net"}}, "AUTODV_IMPORT=never_imported"),
        ({"paper_network": {"format": 2, "class_path": "pathlib.Path"}}, "no subclass of Network"),
        ({"object": ENCODING}, "tensors and plain values"),
    ],
)
def test_foreign_checkpoints_are_refused(tmp_path, change, message):
    torch.save(checkpoint_of(PaperNetwork(SMALL, ENCODING)) | change, tmp_path / "a.ckpt")
    with pytest.raises(ValueError, match=message):
        PaperMapper.load(tmp_path / "a.ckpt")


def test_heads_must_divide_the_width():
    with pytest.raises(ValueError, match="heads that divide"):
        PaperNetwork(replace(SMALL, heads=3), ENCODING)
