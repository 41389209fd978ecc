"""Single-cell count matrices: cells x genes, with a type for each cell."""

from dataclasses import dataclass, field

from zoo.errors import DatasetError
from zoo.sources import Dataset, Source, drawn
from zoo.store import Remote, Store
from zoo.tables import as_classes


@dataclass(kw_only=True)
class Counts(Source):
    """An .h5ad file, or a publisher's files that `reader` knows."""

    domain: str = "gene"
    label: str = "cell_type"
    unlabelled: list[str] = field(default_factory=list)
    """Values of the label that name no type."""
    urls: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    """By the names of the files."""
    reader: str = "h5ad"
    """A function of `zoo.gene_files` that takes the files of `urls`."""
    draw: int | None = None
    """If the set is only so many random cells of those files."""

    def __post_init__(self) -> None:
        self.file = self.file or f"gene/{self.name}.h5ad"
        super().__post_init__()

    def remotes(self) -> list[Remote]:
        return [Remote(url, self.name, self.checksums.get(url.rpartition("/")[2])) for url in self.urls]

    def load(self, store: Store, preprocess: str = "raw", min_share: float = 0.03, label: str | None = None) -> Dataset:
        """Types with less than `min_share` of the cells are left out, which gives the paper's class counts."""
        from autodv_exp.columns.names import find_column
        from autodv_exp.prepare.counts import CountsPCA
        from zoo import gene_cache, gene_files

        if preprocess not in ("raw", "pca"):
            raise DatasetError(f"preprocess must be raw or pca, not {preprocess!r}.")
        published = self.urls and not store.find(self.file)
        if published:
            X, cells = gene_cache.read(self.name, self.reader, [store.fetch(remote) for remote in self.remotes()])
            if self.draw:
                rows = drawn(len(cells), self.draw)
                X, cells = X[rows], cells.iloc[rows]
        else:
            X, cells = gene_files.h5ad(store.require(self.file))
        types = as_classes(cells[find_column(label or self.label, cells.columns)])
        shares = types.value_counts() / len(types)
        kept = types.isin(shares.index[shares >= min_share].difference(self.unlabelled))
        if not kept.any():
            raise DatasetError(f"no cell type has a share of {min_share} or more. Lower min_share.")
        X, how = X[kept], "counts as given"
        if preprocess == "pca":
            step = CountsPCA.of_matrix(X)
            X, how = step.transform(X), step.describe()
        role = f"a stand-in for the paper's {self.stand_in_for}; " if self.stand_in_for else ""
        which = f"{kept.sum():,} of {len(kept):,} cells{' as published' if published else ''}"
        how = f"{role}{which}, types under {100 * min_share:g}% left out; {how}"
        return self.dataset(X, types.codes[kept], class_names=types.categories, how=how)
