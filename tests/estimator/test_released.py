"""What was released stays as it is: the shipped model's maps, and the files that users stored.

After a deliberate change of the model, `python tests/estimator/test_released.py` writes the reference maps anew.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

from autodv_exp import AutoDV
from autodv_exp.layout.network import SHIPPED

STORED = Path(__file__).with_name("released")
KEPT_ROWS = 60


def rows_of_a_curve(rows):
    """Evenly spread, so that rounding on another machine flips no choice of neighbours that matters."""
    along = np.linspace(0, 1, rows)[:, None] ** 1.2
    return np.sin(along * np.arange(1, 6) + np.arange(5))


CASES = {"iris": (load_iris().data, 2), "iris in 3-D": (load_iris().data, 3), "long curve": (rows_of_a_curve(4400), 2)}


def draw(case):
    X, dims = CASES[case]
    return AutoDV(dims).fit_transform(X)[np.linspace(0, len(X) - 1, KEPT_ROWS).astype(int)]


@pytest.mark.parametrize("case", CASES)
def test_the_shipped_model_draws_its_reference_maps(case):
    reference = np.array(json.loads((STORED / "maps.json").read_text())[case])
    assert np.linalg.norm(draw(case) - reference) < 0.1 * np.linalg.norm(reference)  # rounding alone gives 0.03


def test_the_weights_are_small():
    assert SHIPPED.stat().st_size < 5e6


def test_a_map_of_format_1_opens_and_places_rows():
    model = AutoDV.load(STORED / "iris-map-1.safetensors")
    assert model.embedding_.shape == (150, 2)
    np.testing.assert_allclose(model.transform(load_iris().data), model.embedding_, atol=1e-4)


if __name__ == "__main__":
    maps = {case: draw(case).astype(float).round(3).tolist() for case in CASES}
    (STORED / "maps.json").write_text(json.dumps(maps) + "\n")
