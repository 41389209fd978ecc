import numpy as np
import pytest
from scipy import sparse

from autodv_exp.evaluation.benchmark import contrast, lasting, new_groups


@pytest.fixture
def digits_alone(monkeypatch):
    for module in (new_groups, lasting):
        monkeypatch.setattr(module, "SETS", ("sklearn_digits",))
    monkeypatch.setattr(new_groups, "HELD_OUT", ())
    monkeypatch.setattr(new_groups, "MOST_ROWS", 900)
    monkeypatch.setattr(new_groups, "MOST_CLASSES", 2)
    monkeypatch.setattr(new_groups, "BY_DONOR", ())


def test_left_out_digits_come_back_and_numbers_last_with_align(digits_alone):
    found = new_groups.summary(new_groups.run(None)).loc["All"]
    assert found.to_dict() == {"came back": 1, "invented": 0, "classes left out": 2}
    kept = lasting.summary(lasting.run(None)).loc["Mean"]
    assert kept["kept with align"] > max(0.7, kept["kept without align"])


def test_shuffled_samples_give_fewer_findings_than_their_cells_and_planted_genes_are_found(monkeypatch):
    rng, types = np.random.default_rng(0), np.arange(360) % 2
    counts = sparse.csr_array(rng.poisson(8 + 30 * (np.arange(120) // 10 == types[:, None])).astype(np.float32))
    monkeypatch.setattr(contrast, "donors_of", lambda _: (counts, types, np.arange(360) // 90))
    for name, value in {"SAMPLES": (8,), "DEALS": 1, "SHUFFLES": 3, "PLANTED": 10}.items():
        monkeypatch.setattr(contrast, name, value)
    found = contrast.summary(contrast.run(None))
    rates = found.loc["8 simulated", "genes, p < 0.05"]
    assert rates["sample"] < 0.1 < rates["cell"]
    assert found.loc[("8 simulated, planted", "sample"), "planted found"] > 0.5
