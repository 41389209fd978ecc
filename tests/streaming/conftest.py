from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 600


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def vectors():
    """Three far clusters of vectors, sorted by cluster, so that no part is like the whole."""
    rng, topics = np.random.default_rng(0), np.arange(ROWS) * 3 // ROWS
    X = (8 * rng.normal(size=(3, 12))[topics] + rng.normal(size=(ROWS, 12))).astype(np.float32)
    return pd.DataFrame({"doc_id": 2**62 + 7 * np.arange(ROWS), "label": np.array(list("abc"))[topics], "v": list(X)})


@pytest.fixture
def write_parts():
    """Writes a frame as a folder of parts, which begin at the rows `cuts`."""

    def write_parts(frame, folder="rows", cuts=(200, 400)):
        table = pa.Table.from_pandas(frame)
        Path(folder).mkdir(exist_ok=True)
        for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(frame)], strict=True)):
            pq.write_table(table[start:stop], f"{folder}/part-{number}.parquet")

    return write_parts
