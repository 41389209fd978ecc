"""Steps that earlier releases stored give the features that they gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

from autodv_exp.prepare.pipeline import Pipeline

CASES = {
    f"{path.stem}, {name}": case
    for path in sorted(Path(__file__).with_name("released").glob("steps-*.json"))
    for name, case in json.loads(path.read_text()).items()
}


def steps(name):
    stored = CASES[name]["stored"]
    return Pipeline.from_arrays(
        {key: value if isinstance(value, str) else np.array(value) for key, value in stored.items()}
    )


@pytest.mark.parametrize("name", CASES)
def test_stored_steps_still_apply(prepared, name):
    np.testing.assert_allclose(prepared(CASES[name]["file"], like=steps(name)).X, CASES[name]["features"], atol=1e-5)


def test_steps_that_do_not_know_their_total_refuse_raw_counts(prepared):
    with pytest.raises(ValueError, match="logged values, but this holds counts"):
        prepared(CASES["steps-1, counts"]["file"], like=steps("steps-1, logged"))
