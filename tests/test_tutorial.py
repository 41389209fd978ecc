import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

import autodv_exp
from autodv_exp.prepare import texts

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.usefixtures("own_folders")
def test_the_tutorial_runs_to_its_figures_and_tables(monkeypatch):
    """Counts of words stand in for the sentence model."""
    pytest.importorskip("scanpy")
    shutil.copytree(DOCS / "data", ".", dirs_exist_ok=True)
    words = HashingVectorizer(n_features=512, stop_words="english")
    monkeypatch.setattr(texts, "encode", lambda rows, *_, **__: words.transform(rows).toarray())

    page, names = (DOCS / "tutorial.md").read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)

    assert set(pd.read_excel("segments.xlsx")["cluster_name"].dropna()) == set(names["customers"].profile()["name"])
    types = (
        names["adata"].obs.groupby("autodv_cluster_name", observed=True)["bulk_labels"].agg(lambda own: own.mode()[0])
    )
    assert list(types[["NK", "B", "Monocyte", "Dendritic"]]) == ["CD56+ NK", "CD19+ B", "CD14+ Monocyte", "Dendritic"]
    is_of_the_app = pd.read_csv("tickets-q2.csv")["body"].str.contains(r"\bapp\b")
    topics = autodv_exp.load("topics-q2.map").table["cluster_name"]
    assert (topics[is_of_the_app] == "App crashes").mean() > 0.8
    for picture in re.findall(r"\(images/(.*?)\)", page):
        assert Path(picture).exists()
        assert (DOCS / "images" / picture).exists()
