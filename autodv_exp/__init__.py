"""Maps of high-dimensional data with nothing to tune."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from autodv_exp._utils.garbage import collection_paused

if TYPE_CHECKING:
    from autodv_exp import tl
    from autodv_exp.atlas import Atlas, explore, load
    from autodv_exp.estimator import AutoDV

__version__ = "0.3.0"
__all__ = ["Atlas", "AutoDV", "explore", "load", "tl"]


@collection_paused()
def __getattr__(name: str) -> Any:
    """Imports each name on first use, so that importing the package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "tl":
        return import_module("autodv_exp.tl")
    return getattr(import_module("autodv_exp.estimator" if name == "AutoDV" else "autodv_exp.atlas"), name)
