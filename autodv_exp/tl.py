"""One call in scanpy's manner."""

from typing import Any

from autodv_exp.atlas import explore


def autodv(
    adata: Any,
    *,
    use_rep: str | None = None,
    layer: str | None = None,
    batch_key: str | None = None,
    n_components: int = 2,
    key_added: str | None = None,
    copy: bool = False,
    **options: Any,
) -> Any:
    """Adds a map, named clusters and a neighbour graph to an AnnData, in place unless `copy`.

    Args:
        use_rep: An entry of `obsm`, or "X". By default `X_pca` if there is one, and else the components of X.
        layer: The counts to map in place of X.
        batch_key: A column of `obs` whose batches are corrected.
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
    part = layer or use_rep or ("X_pca" if "X_pca" in adata.obsm else "X")
    explore(adata, part=part, batch=batch_key, dims=n_components, **options).annotate(adata, key_added)
    return adata if copy else None
