import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from autodv_exp.prepare import texts

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"
TOPICS = ["my card has not arrived", "which exchange rate applies", "the transfer was declined"]


@pytest.mark.usefixtures("own_folders")
def test_the_tutorial_runs_and_draws_its_pictures(monkeypatch):
    """Three made-up topics stand in for the questions, and counts of words for the sentence model."""
    pytest.importorskip("scanpy")
    rng, fillers = np.random.default_rng(0), [f"word{number}" for number in range(40)]
    queries = [" ".join([topic, *rng.choice(fillers, 2)]) for topic in TOPICS * 50]
    pd.DataFrame({"text": queries}).to_csv("queries.csv", index=False)
    monkeypatch.setattr(texts, "encode", lambda rows, _: HashingVectorizer(n_features=256).transform(rows).toarray())

    page, names = TUTORIAL.read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)

    assert len(names["atlas"].clusters) == 3
    assert list(names["placed"].table["novel"][:3]) == [True, False, False]
    assert names["cells"].clusters["name"].str.contains("CD79A").any()
    assert names["queries"].clusters["name"].str.contains("card").any()
    for picture in re.findall(r"\(images/(.*?)\)", page):
        assert Path(picture).exists()
        assert (TUTORIAL.parent / "images" / picture).exists()
