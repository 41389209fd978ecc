"""Saved maps. `released/placed.json` holds where the release that wrote each stored map placed `fresh_rows`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from sklearn.datasets import load_iris

from autodv_exp import AutoDV
from autodv_exp.layout.network import SHIPPED

STORED = Path(__file__).with_name("released")


def fresh_rows():
    return load_iris().data[::5] + np.sin(np.arange(120)).reshape(30, 4) / 5


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_map_places_rows_as_it_did_even_when_saved_again(version, tmp_path):
    model = AutoDV.load(STORED / f"iris-map-{version}.safetensors")
    model.save(tmp_path / "again")
    for loaded in (model, AutoDV.load(tmp_path / "again")):
        expected = json.loads((STORED / "placed.json").read_text())[str(version)]
        np.testing.assert_allclose(loaded.transform(fresh_rows()), expected, atol=1e-4)
        assert (loaded.novelty(10 * fresh_rows()) > AutoDV.NOVEL).all()


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_a_map_opens_whole(metric, blobs, tmp_path):
    frame = pd.DataFrame(blobs).add_prefix("größe")
    model = AutoDV(3, metric=metric, random_state=1).fit(frame[:250])
    model.save(tmp_path / "map", extras={"note": "text", "ids": np.array(["a", "b"]), "sizes": np.arange(3)})
    loaded = AutoDV.load(tmp_path / "map")
    assert loaded.get_params() == model.get_params()
    np.testing.assert_equal(loaded.extras_, {"note": "text", "ids": ["a", "b"], "sizes": [0, 1, 2]})
    np.testing.assert_array_equal(loaded.embedding_, model.embedding_)
    np.testing.assert_array_equal(loaded.transform(frame[250:]), model.transform(frame[250:]))
    np.testing.assert_array_equal(loaded.novelty(frame[250:]), model.novelty(frame[250:]))
    assert loaded.fit(frame).extras_ == {}


def test_a_later_format_names_both_versions(tmp_path):
    save_file({}, tmp_path / "map", {"autodv": json.dumps({"kind": "AutoDV map", "format_version": 99})})
    with pytest.raises(ValueError, match="version 99, and this release reads 2"):
        AutoDV.load(tmp_path / "map")


def test_a_file_that_is_cut_off_or_foreign_says_so(tmp_path):
    (tmp_path / "cut").write_bytes((STORED / "iris-map-2.safetensors").read_bytes()[:-100])
    with pytest.raises(ValueError, match="damaged"):
        AutoDV.load(tmp_path / "cut")
    with pytest.raises(ValueError, match="not an AutoDV map, but an AutoDV layout network"):
        AutoDV.load(SHIPPED)
