import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore
from autodv_exp.explain import variables

GROUPS = np.arange(300) % 3


def vectors(rng):
    return rng.normal(size=(300, 8)) + 12 * np.eye(3, 8)[GROUPS]


def test_columns_are_given_in_their_own_units_and_as_typed():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"mass": rng.normal(4000, 100, 300), "age": rng.normal(40, 2, 300), "site": "Dream"})
    table.loc[GROUPS == 0, "mass"] += 2000
    table.loc[GROUPS == 0, "site"] = "Biscoe"
    table.loc[GROUPS == 1, "age"] -= 25
    table.loc[3, "mass"] = np.nan
    atlas = explore(table)
    found, heavy = atlas.table["cluster"], atlas.table["cluster"][0]
    assert set(atlas.clusters["name"][heavy].split(", ")) == {"high mass", "site = Biscoe"}
    assert atlas.clusters["name"][found[1]].startswith("low age")
    mass = atlas.markers.set_index(["level", "cluster", "feature"]).sort_index().loc["cluster", heavy, "mass"]
    inside, outside = table["mass"][found == heavy], table["mass"][found != heavy]
    effect = (inside.mean() - outside.mean()) / np.sqrt((inside.var(ddof=0) + outside.var(ddof=0)) / 2)
    assert list(mass) == pytest.approx([effect, inside.mean(), outside.mean()])
    assert f"mass: {inside.mean():,.0f} vs {outside.mean():,.0f}" in atlas.clusters["evidence"][heavy]


@pytest.mark.parametrize("sample", [variables.SAMPLE, 100])
def test_texts_beside_vectors_name_the_clusters_by_their_own_words(monkeypatch, sample):
    monkeypatch.setattr(variables, "SAMPLE", sample)
    topics = ["my Card is lost, both cards", "the refund didn't arrive", "où est mon reçu"]
    texts = [f"Hello, {topics[group]} (ticket {row})" for row, group in enumerate(GROUPS)]
    atlas = explore(pd.DataFrame({"body": texts, "vector": list(vectors(np.random.default_rng(0)))}), text="body")
    clusters = atlas.clusters.iloc[atlas.table["cluster"][:3]]
    assert list(clusters["name"]) == ["card, lost", "arrive, refund", "est, mon, où"]
    assert all(topic in example for topic, example in zip(topics, clusters["example"], strict=True))
