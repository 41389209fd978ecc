import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def labels():
    return np.arange(300) % 3


@pytest.fixture
def blobs(labels):
    rng = np.random.default_rng(1)
    return 6 * rng.normal(size=(3, 10))[labels] + rng.normal(size=(300, 10))


@pytest.fixture
def likeness():
    """The rank correlation of two maps' distances. From 0.98 on, they count as the same map."""
    return lambda a, b: spearmanr(pdist(a[:500]), pdist(b[:500])).statistic
