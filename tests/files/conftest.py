import numpy as np
import pandas as pd
import pytest

from autodv_exp.files import read
from autodv_exp.files.reading import Reading
from autodv_exp.prepare.features import Choices, prepare


@pytest.fixture
def table():
    """300 rows with an id, a group of three names, and five columns of numbers that tell the groups apart."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(3), 100)
    frame = pd.DataFrame(
        (rng.normal(20, 4, (3, 5))[groups] + rng.normal(size=(300, 5))).round(3), columns=list("abcde")
    )
    frame.insert(0, "group", np.array(["red", "green", "blue"])[groups])
    frame.insert(0, "id", [f"s{i}" for i in range(300)])
    return frame


@pytest.fixture
def prepared(tmp_path):
    """Prepares a file with this content, or a path or an object. Keywords go to Choices and Reading."""

    def prepared(data, name="table.csv", annotations=None, **options):
        if isinstance(data, str | bytes):
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
            data = tmp_path / name
        choices = Choices(**{key: options.pop(key) for key in list(options) if hasattr(Choices, key)})
        return prepare(read.load(data, Reading(**options), annotations), choices)

    return prepared
