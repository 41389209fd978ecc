import pytest


@pytest.fixture(autouse=True)
def own_cache(own_folders):
    """The tests' stand-ins for the peers must not be kept under the peers' names."""
