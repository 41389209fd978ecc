"""The atlases that release 0.2.0 saved open whole, and place rows as they did.

For a table, cells of two batches, and texts, the archive holds the input, the saved atlas, what that release gave on
loading it, some new rows, and where it placed those. Counts of letters stand in for the sentence model.
"""

import io
import json
from pathlib import Path
from string import ascii_lowercase
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import autodv_exp
from autodv_exp.cli.main import main
from autodv_exp.prepare import texts

NEW_ROWS = {"table": "table-new.csv", "cells": "cells-new.h5ad", "texts": "texts-new.csv"}
pytestmark = [
    pytest.mark.parametrize("name", NEW_ROWS),
    pytest.mark.usefixtures("released"),
    pytest.mark.filterwarnings("ignore::UserWarning"),  # the new rows hold an unseen category and a far value
]


class Letters:
    def encode(self, chunk, **_):
        counts = np.array([[text.count(letter) for letter in ascii_lowercase] for text in chunk], float)
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)


@pytest.fixture
def released(own_folders, monkeypatch):
    with ZipFile(Path(__file__).with_name("0.2.0.zip")) as archive:
        archive.extractall()
    monkeypatch.setattr(texts, "_load", lambda encoder: Letters())


def assert_holds(found, path, tolerance=1e-6):
    """Each column of the file is there with its values. A later release may add others."""
    before, after = pd.read_csv(path), pd.read_csv(io.StringIO(found.to_csv(index=False)))
    before = before.drop(columns="confidence", errors="ignore")  # that was the vote's share, and is now calibrated
    pd.testing.assert_frame_equal(after[before.columns], before, atol=tolerance, check_dtype=False)


def assert_is_whole(atlas, name):
    assert_holds(atlas.table, f"{name}.table.csv")
    assert_holds(atlas.markers, f"{name}.markers.csv")
    assert_holds(atlas.clusters, f"{name}.cluster.csv")
    for level in ("cluster_coarse", "cluster", "cluster_fine"):
        assert_holds(atlas.levels[level], f"{name}.{level}.csv")
    assert {"scores": atlas.scores, "notes": atlas.notes} == json.loads(Path(f"{name}.json").read_text("utf-8"))


def test_an_atlas_opens_whole_and_draws(name):
    atlas = autodv_exp.load(f"{name}.map")
    assert_is_whole(atlas, name)
    assert len(atlas.plot().axes) >= 1
    assert atlas.page().html.lower().startswith("<!doctype html")


def test_an_atlas_places_rows_as_it_did_also_when_saved_again(name):
    atlas = autodv_exp.load(f"{name}.map")
    atlas.save("again.map")
    again = autodv_exp.load("again.map")
    assert_is_whole(again, name)
    for one in (atlas, again):
        assert_holds(one.place(NEW_ROWS[name]).table, f"{name}.placed.csv", tolerance=0.011)


def test_what_the_file_lacks_is_named(name, capsys):
    with pytest.raises(ValueError, match="which this file does not hold"):
        autodv_exp.load(f"{name}.map").plot(colour="absent")
    assert main(["place", f"{name}.map", NEW_ROWS[name], "-o", "placed.csv"]) == 0
    assert "New groups are not sought" in capsys.readouterr().out
