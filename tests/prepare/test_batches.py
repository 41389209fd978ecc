import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from autodv_exp import explore, load

TYPES, DONORS = np.arange(810) % 3, np.arange(810) // 270
RNG = np.random.default_rng(0)
X = RNG.normal(size=(810, 12)) + 20 * np.eye(3, 12)[TYPES] + 5 * np.eye(3, 12, 3)[DONORS]
TABLE = pd.DataFrame(X).add_prefix("m").assign(type=TYPES, donor=np.array(["d1", "d2", "d3"])[DONORS])


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    path = tmp_path_factory.mktemp("batches") / "map"
    explore(TABLE[:540], "type", batch="donor", kind="array").save(path)
    return load(path)


def test_batches_mix_and_types_stay_apart(atlas):
    scores = atlas.scores
    assert scores["Batch mixing before"] < 0.1 < 0.85 < scores["Batch mixing after"]
    assert scores["Label agreement after"] == 1
    assert adjusted_rand_score(atlas.table["cluster"], TYPES[:540]) == 1


def test_a_row_of_a_known_batch_is_corrected_alone_as_it_was_in_the_fit(atlas):
    np.testing.assert_allclose(
        atlas.place(TABLE[400:401]).table[["x", "y"]], atlas.table[["x", "y"]][400:401], atol=1e-3
    )


def test_a_new_batch_is_corrected_with_a_warning(atlas):
    with pytest.warns(UserWarning, match="new batches .* d3"):
        placed = atlas.place(TABLE[540:]).table
    assert list(placed["predicted_label"]) == list(TYPES[540:])
    assert placed["novel"].mean() < 0.2 < 0.6 < atlas.place(TABLE[540:].assign(donor="d1")).table["novel"].mean()


@pytest.mark.parametrize(("donors", "message"), [(["d1"] * 810, "has 1 in"), ([*DONORS[:-1], None], "row 810")])
def test_batches_that_cannot_be_corrected_are_refused(donors, message):
    with pytest.raises(ValueError, match=message):
        explore(X, batch=donors)
