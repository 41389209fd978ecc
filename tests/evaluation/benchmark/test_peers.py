"""Kept results, paired differences, and the parts on topics, labels and batches."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autodv_exp.cli.main import main
from autodv_exp.evaluation.benchmark import batches, methods, topics, transfer
from autodv_exp.evaluation.benchmark.differences import beside_ours


def test_a_peer_runs_again_only_for_other_rows_or_releases_and_autodv_always(monkeypatch):
    calls, X = [], sparse.csr_array(np.eye(3))

    def count(name, rows):
        methods.result(name, lambda rows: calls.append(name) or np.zeros(3), rows)
        return len(calls)

    assert [count(*call) for call in [("UMAP", X), ("UMAP", X), ("UMAP", 2 * X), ("PaCMAP", X)]] == [1, 1, 2, 3]
    assert [count("AutoDV", X), count("AutoDV", X)] == [4, 5]
    monkeypatch.setattr(methods, "_releases", lambda: {"umap-learn": ["next"]})
    assert count("UMAP", X) == 6


def test_a_difference_and_its_error_are_taken_case_by_case():
    runs = pd.DataFrame({"case": [0, 1] * 2, "method": ["AutoDV"] * 2 + ["UMAP*"] * 2, "nmi": [0.1, 0.9, 0.0, 0.6]})
    runs["alone"] = [0.5, None, 0.4, None]
    assert beside_ours(runs, {"nmi": "NMI", "alone": "One case"}, digits=1).to_numpy().tolist() == [
        ["AutoDV", "0.5", "0.5"],
        [r"UMAP\*", "0.3 (-0.2 ± 0.1)", "0.4"],
    ]


def test_a_name_is_judged_by_its_whole_terms_however_they_are_joined():
    texts = np.array(["Top-up failed", "top up?", "stop upset", "my TOP-UP card", "cards", "top up"])
    names = np.array(["top up (in 60%)"] * 3 + ["topup, pin"] * 2 + [""])
    fit = topics.fit_of_names(texts, np.array([0, 0, 0, 1, 1, -1]), names)
    assert fit == pytest.approx({"covered": (2 / 3 + 1 / 2) / 2, "specific": (2 / 4 + 1 / 2) / 2})


def test_topics_are_found_and_named_from_raw_texts(tmp_path, monkeypatch):
    rng, labels = np.random.default_rng(0), np.arange(120) % 3
    texts = [f"{['refund', 'password', 'parcel'][label]} case{row}" for row, label in enumerate(labels)]
    vectors = dict(zip(texts, 9 * np.eye(8)[labels] + rng.normal(size=(120, 8)), strict=True))
    (folder := tmp_path / "text_stackoverflow").mkdir()
    (folder / "stackoverflow_true_text").write_text("".join(map("{}\t{}\n".format, labels, texts)))
    monkeypatch.setattr("autodv_exp.prepare.texts.encode", lambda rows, *_, **__: np.array([vectors[t] for t in rows]))
    monkeypatch.setattr(topics, "METHODS", {"AutoDV": topics.autodv})
    assert main(["benchmark", "--only", "topics", "--data", str(tmp_path), "-o", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "topics.csv").loc[0, ["topics", "ami", "covered", "specific"]].tolist() == [
        3,
        1,
        1,
        1,
    ]


@pytest.fixture
def donors(monkeypatch):
    """Two types from three donors, each of whom has genes of their own."""
    rng, types, donors = np.random.default_rng(0), np.arange(360) % 2, np.arange(360) // 120
    blocks = np.arange(120) // 10
    counts = rng.poisson(8 + 30 * (blocks == types[:, None]) + 8 * (blocks == 5 + donors[:, None]))
    for module in (transfer, batches):
        monkeypatch.setattr(module, "donors_of", lambda *_: (sparse.csr_array(counts.astype("f4")), types, donors))


def test_every_placed_row_is_scored_for_both_classifiers(donors, monkeypatch):
    monkeypatch.setattr(transfer, "SETS", ("sklearn_iris",))
    table = transfer.summary(transfer.run(None))
    assert list(table["Rows"]) == [75, 360, 360]
    assert table[["Right, AutoDV", "Right, scikit-learn"]].min(axis=None) > 0.85


def test_both_corrections_mix_the_donors(donors, monkeypatch):
    monkeypatch.setattr(batches, "BY_DONOR", ("sklearn_iris",))
    mixing = batches.run(None).groupby("method")["mixing"].mean()
    assert mixing["No correction"] + 0.3 < mixing[["AutoDV", "harmonypy"]].min()
