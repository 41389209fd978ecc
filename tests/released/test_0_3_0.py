"""The atlases of release 0.3.0 (format 2, with steps of format 3) open whole, and place rows as they did.

For each kind of input, the archive holds the saved atlas, what it gave, some new rows, and where it placed those. It
also holds a cache of texts. Counts of letters and plain pixels stand in for the encoders.

Until the release is out, `python tests/released/test_0_3_0.py` writes the archive anew.
"""

import contextlib
import os
import tempfile
from pathlib import Path
from string import ascii_lowercase
from zipfile import ZIP_DEFLATED, ZipFile

import anndata
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import autodv_exp
from autodv_exp.prepare import images, texts

ARCHIVE = Path(__file__).resolve().with_name("0.3.0.zip")
NEW_ROWS = {"table": "table.csv", "cells": "cells.h5ad", "array": "array.npy", "texts": "texts.csv", "images": "images"}
ENCODER = "stand/in"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


class Letters:
    def encode(self, chunk, **_):
        counts = np.array([[text.count(letter) for letter in ascii_lowercase] for text in chunk], float)
        counts *= np.geomspace(1, 2, 26)  # or distances would tie, and rounding would decide among neighbours
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)


def use_stand_ins(set_attribute):
    set_attribute(texts, "_load", lambda _: Letters())
    set_attribute(images, "_load", lambda *_: lambda batch: np.float32([np.ravel(image) for image in batch]))


def tables_of(atlas):
    return {"table": atlas.table, "clusters": atlas.clusters, "markers": atlas.markers}


@pytest.fixture
def released(own_folders, monkeypatch):
    with ZipFile(ARCHIVE) as archive:
        archive.extractall()
    use_stand_ins(monkeypatch.setattr)


@pytest.mark.parametrize("name", NEW_ROWS)
def test_an_atlas_opens_whole_and_places_rows_as_it_did(released, name):
    atlas = autodv_exp.load(f"{name}.map")
    for part, found in tables_of(atlas).items():
        before = pd.read_parquet(f"{name}.{part}.parquet")
        pd.testing.assert_frame_equal(found[before.columns].astype(str), before.astype(str))
    assert len(atlas.cut(2).clusters) == 2
    placed = atlas.place(f"new/{NEW_ROWS[name]}")
    np.testing.assert_allclose(placed.table[["x", "y"]], np.load(f"{name}.placed.npy"), atol=0.011)


def test_the_cache_of_texts_is_used(released, monkeypatch):
    known = pd.read_csv("new/texts.csv")["body"].tolist()
    monkeypatch.setattr(texts, "_load", lambda _: pytest.fail("the model was loaded"))
    np.testing.assert_allclose(texts.encode(known, ENCODER, whole=True), Letters().encode(known), atol=1e-6)


def write_inputs(folder, rows, rng):
    groups = np.arange(rows) % 3
    kinds, X = np.array(["red", "green", "blue"])[groups], 6 * np.eye(3)[groups] + rng.normal(size=(rows, 3))
    (folder / "images").mkdir(parents=True)
    np.save(folder / "array.npy", X)
    table = pd.DataFrame(X.round(2), columns=list("abc")).mask(rng.random(X.shape) < 0.03)
    others = {"id": [f"{row:04}" for row in range(rows)], "day": [f"{13 + group}/5/23" for group in groups]}
    others |= {"paid": np.where(groups, "yes", "no"), "region": np.array(["EU", "NA", "APAC"])[groups], "label": kinds}
    table.assign(**others).to_csv(folder / "table.csv", index=False)
    obs = pd.DataFrame({"donor": ["a", "b"] * (rows // 2)}, [f"{folder}{row}" for row in range(rows)])
    anndata.AnnData(rng.poisson(1 + 9 * np.eye(3).repeat(10, axis=1)[groups]), obs).write_h5ad(folder / "cells.h5ad")
    bodies = [f"{kind} {kind} {kind} {''.join(rng.choice(list(ascii_lowercase), 4))}" for kind in kinds]
    pd.DataFrame({"body": bodies}).to_csv(folder / "texts.csv", index=False)
    for row, pixels in enumerate(200 * np.eye(3)[groups, None, None] + rng.integers(50, size=(rows, 2, 2, 3))):
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"images/{row}.png")


def write_archive():
    rng, options = np.random.default_rng(0), {"cells": {"batch": "donor"}, "images": {"encoder": ENCODER}}
    options["texts"] = {"text": "body", "encoder": ENCODER}
    write_inputs(Path("fitted"), 60, rng)
    write_inputs(Path("new"), 6, rng)
    for name, file in NEW_ROWS.items():
        autodv_exp.explore(f"fitted/{file}", **options.get(name, {})).save(f"{name}.map")
        atlas = autodv_exp.load(f"{name}.map")
        for part, table in tables_of(atlas).items():
            table.astype(str).to_parquet(f"{name}.{part}.parquet")
        np.save(f"{name}.placed.npy", atlas.place(f"new/{file}").table[["x", "y"]])
    with ZipFile(ARCHIVE, "w", ZIP_DEFLATED) as archive:
        for path in sorted([*Path().glob("*.*"), *Path("new").rglob("*.*"), *Path("cache").glob("texts/*")]):
            archive.write(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["AUTODV_CACHE"] = str(Path("cache").resolve())
        use_stand_ins(setattr)
        write_archive()
