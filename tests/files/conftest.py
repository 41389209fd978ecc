import numpy as np
import pandas as pd
import pytest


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
