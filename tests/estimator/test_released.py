"""What was released stays as it is: the shipped model's maps, and the files that users stored.

After a deliberate change of the model, `python tests/estimator/test_released.py` writes the reference maps anew.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import procrustes
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.preprocessing import scale

from autodv_exp import AutoDV
from autodv_exp.layout.network import SHIPPED, LayoutNetwork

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


@pytest.mark.parametrize("case", CASES_OF_FORMAT_1)
def test_weights_of_format_1_draw_the_maps_of_their_release(case):
    """But for the turn of the whole map, which that release left to chance."""
    disparity = procrustes(reference("maps-1.json", case), draw(case, STORED / "weights-1.safetensors"))[2]
    assert np.sqrt(disparity) < 0.04


def test_weights_of_format_1_are_saved_again_as_they_were(tmp_path):
    stored = LayoutNetwork.load(STORED / "weights-1.safetensors")
    stored.save(tmp_path / "again.safetensors")
    assert LayoutNetwork.load(tmp_path / "again.safetensors").format_version == 1


def test_the_weights_are_small():
    assert SHIPPED.stat().st_size < 5e6


def test_a_map_of_format_1_opens_and_places_rows():
    model = AutoDV.load(STORED / "iris-map-1.safetensors")
    assert model.embedding_.shape == (150, 2)
    np.testing.assert_allclose(model.transform(load_iris().data), model.embedding_, atol=1e-4)


if __name__ == "__main__":
    maps = {case: draw(case).astype(float).round(3).tolist() for case in CASES}
    (STORED / "maps.json").write_text(json.dumps(maps) + "\n")
