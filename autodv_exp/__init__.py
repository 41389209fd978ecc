"""Maps of high-dimensional data with nothing to tune."""

from typing import TYPE_CHECKING

from autodv_exp._utils import moved  # noqa: F401  (keeps the old names of modules importable)

if TYPE_CHECKING:
    from autodv_exp.estimator import AutoDV

__all__ = ["AutoDV"]


def __getattr__(name: str) -> type:
    """Imports the estimator on first use, so that importing the package costs nothing."""
    if name == "AutoDV":
        from autodv_exp.estimator import AutoDV

        return AutoDV
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
