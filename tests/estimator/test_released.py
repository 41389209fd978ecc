"""What was released stays as it is: the shipped model's maps, and the files that users stored.

After a deliberate change of the model, `python tests/estimator/test_released.py` writes the reference maps anew.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.spatial import procrustes
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import scale

from autodv_exp import AutoDV, explore
from autodv_exp.layout.network import SHIPPED, LayoutNetwork
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.neighbours import recall

STORED = Path(__file__).with_name("released")
KEPT_ROWS = 60


def rows_of_a_curve(rows):
    """Evenly spread, so that rounding on another machine flips no choice of neighbours that matters."""
    along = np.linspace(0, 1, rows)[:, None] ** 1.2
    return np.sin(along * np.arange(1, 6) + np.arange(5))


CASES = {
    "wine": (scale(load_wine().data), 2),
    "blobs in 3-D": (make_blobs(300, 6, centers=4, random_state=0)[0], 3),
    "long curve": (rows_of_a_curve(4400), 2),
}
CASES_OF_FORMAT_1 = {
    "iris": (load_iris().data, 2),
    "iris in 3-D": (load_iris().data, 3),
    "long curve": CASES["long curve"],
}


def draw(case, model=None):
    X, dims = (CASES | CASES_OF_FORMAT_1)[case]
    return AutoDV(dims, model=model).fit_transform(X)[np.linspace(0, len(X) - 1, KEPT_ROWS).astype(int)]


def reference(file, case):
    return np.array(json.loads((STORED / file).read_text())[case])


@pytest.mark.parametrize("case", CASES)
def test_the_shipped_model_draws_its_reference_maps(case):
    expected = reference("maps.json", case)
    assert np.linalg.norm(draw(case) - expected) < 0.015 * np.linalg.norm(expected)  # rounding gives 0.006


@pytest.mark.parametrize(
    ("version", "case"), [*((1, case) for case in CASES_OF_FORMAT_1), *((2, case) for case in CASES)]
)
def test_earlier_weights_draw_nearly_the_maps_of_their_release(version, case):
    """But for the turn of the whole map, which format 1 left to chance."""
    drawn = draw(case, STORED / f"weights-{version}.safetensors")
    assert np.sqrt(procrustes(reference(f"maps-{version}.json", case), drawn)[2]) < 0.4  # unrelated maps have 1


@pytest.mark.parametrize(("version", "in_release"), [(1, (0.860, 0.588)), (2, (0.890, 0.588))])
def test_earlier_weights_draw_the_digits_as_well_as_in_their_release_and_find_clusters(version, in_release):
    (X, labels), model = load_digits(return_X_y=True), STORED / f"weights-{version}.safetensors"
    scores = []
    for left_out in range(6):  # one map's NMI moves by 0.02
        kept = np.arange(len(X)) % 12 != left_out
        Z = AutoDV(model=model).fit_transform(X[kept])
        scores.append((nmi(Z, labels[kept]), recall(X[kept], Z)))
    assert (np.mean(scores, axis=0) > np.subtract(in_release, 0.02)).all()
    assert adjusted_mutual_info_score(labels, explore(X, model=model).table.cluster) > 0.8


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_weights_keep_their_edge_network_and_are_saved_in_todays_format(version, tmp_path):
    path = STORED / f"weights-{version}.safetensors"
    network, stored = LayoutNetwork.load(path), load_file(path)
    for name in filter(re.compile(r"edges\.\d").match, stored):
        np.testing.assert_array_equal(network.weights[name][: len(stored[name])], stored[name])
    assert {n: w.shape for n, w in network.weights.items()} == {
        n: w.shape for n, w in LayoutNetwork.untrained().weights.items()
    }
    network.save(tmp_path / "again.safetensors")
    np.testing.assert_equal(vars(LayoutNetwork.load(tmp_path / "again.safetensors")), vars(network))


def test_the_weights_are_small():
    assert SHIPPED.stat().st_size < 5e6


def test_a_map_of_format_1_opens_and_places_rows():
    model = AutoDV.load(STORED / "iris-map-1.safetensors")
    assert model.embedding_.shape == (150, 2)
    np.testing.assert_allclose(model.transform(load_iris().data), model.embedding_, atol=1e-4)


if __name__ == "__main__":
    maps = {case: draw(case).astype(float).round(3).tolist() for case in CASES}
    (STORED / "maps.json").write_text(json.dumps(maps) + "\n")
