"""One call in scanpy's manner."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal

from autodv_exp.atlas import explore
from autodv_exp.files.anndata_results import is_ours, prefix_of, records_in


def autodv(
    adata: Any,
    *,
    use_rep: str | None = None,
    layer: str | None = None,
    batch_key: str | Literal[False] | None = None,
    n_components: int = 2,
    key_added: str | None = None,
    copy: bool = False,
    **options: Any,
) -> Any:
    """Adds a map, named clusters and a neighbour graph to an AnnData, in place unless `copy`.

    Args:
        use_rep: An entry of `obsm`, or "X". By default your own `X_pca`, and else new components of X.
            On some of the cells of a run with batches, it is that run's corrected components.
        layer: The counts to map in place of X.
        batch_key: A column of `obs` whose batches are corrected. An earlier run's is kept, unless this is False.
        key_added: The map goes to `obsm[key_added]` in place of `obsm["X_autodv"]`, and the other names begin with it.
        options: Those of `explore`.
    """
    if not hasattr(adata, "obsm"):
        raise ValueError(f"this takes an AnnData: for a {type(adata).__name__}, call autodv_exp.explore")
    if use_rep not in (None, "X") and layer:
        raise ValueError("give use_rep or layer, not both")
    if use_rep not in (None, "X", *adata.obsm):
        raise ValueError(f"there is no obsm[{use_rep!r}]. Choose use_rep from: {', '.join(['X', *adata.obsm])}")
    adata = adata.copy() if copy else adata
    records = records_in(adata.uns)
    corrected = _corrected_with_more_cells(adata, records) if batch_key is None else None
    part = layer or use_rep or corrected or _default_part(adata, records)
    if batch_key is None:
        batch_key = _earlier_batch(adata, records, prefix_of(key_added), part)
    explore(adata, part=part, batch=batch_key or None, dims=n_components, **options).annotate(adata, key_added)
    return adata if copy else None


def _corrected_with_more_cells(adata: Any, records: Mapping[str, Any]) -> str | None:
    """Within one type the batches may be all that differs, and could not be matched again."""
    for run in records.values():
        for name in run["components"] if run["cells"] > adata.n_obs else ():
            if name.endswith("harmony") and name in adata.obsm and is_ours(run, name, adata.obsm[name]):
                return name
    return None


def _default_part(adata: Any, records: Mapping[str, Any]) -> str:
    """The user's components. Ours are computed again from their matrix, since the cells may now be others."""
    if "X_pca" not in adata.obsm:
        return "X"
    run = next((run for run in records.values() if is_ours(run, "X_pca", adata.obsm["X_pca"])), None)
    if run is None:
        return "X_pca"
    return run["part"] if run["part"] in adata.layers or (run["part"] == "raw" and adata.raw is not None) else "X"


def _earlier_batch(adata: Any, records: Mapping[str, Any], prefix: str, part: str) -> str | None:
    """The batches of the run that this one replaces, or else of one on more cells."""
    runs = [records[prefix]] if prefix in records else [run for run in records.values() if run["cells"] != adata.n_obs]
    # An embedding that the user names afresh, such as a model's, may hold its own correction.
    runs = [run for run in runs if run["batch"] and (part not in adata.obsm or part in ("X_pca", run["part"]))]
    if not runs:
        if part == "X_pca" and "X_pca_harmony" in adata.obsm and not any(run["batch"] for run in records.values()):
            warnings.warn('X_pca is mapped, uncorrected. For its correction, use_rep="X_pca_harmony"', stacklevel=3)
        return None
    if (batch := runs[0]["batch"]) not in adata.obs:
        raise ValueError(f"an earlier run corrected {batch!r}, which obs now lacks: give batch_key, or False")
    if runs[0]["cells"] == adata.n_obs:
        warnings.warn(f"{batch!r} is corrected, as in the last run. batch_key=False drops that", stacklevel=3)
    return batch if adata.obs[batch].nunique() > 1 else None
