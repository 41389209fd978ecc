"""Tables of counts, in the three ways that people lay them out: genes in columns, genes in rows, and the long form."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.names import matched, plain
from autodv_exp.files.data import Data
from autodv_exp.files.genes import symbols_in
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note, Option, listing, warning

FEWEST_GENES, FEWEST_NAMED_GENES, FEWEST_SAMPLES = 1000, 50, 4
CHECKED = 1000  # rows or columns
GENE_HEADER = re.compile(r"(ensembl)?(genes?(id|name|symbol)?|transcriptid)")
ENSEMBL = re.compile(r"ENS[A-Z]*[GT]\d+(\.\d+)?")
SYMBOL = re.compile(r"([A-Z][A-Za-z]{0,7})(\d{1,3}[A-Za-z]{0,3}\d{0,2})?([-.][A-Za-z0-9.]+)?")
BARCODE = re.compile(r"[ACGT]{12}")
POSITIONS = ("length", "start", "end", "chr", "chromosome", "entrezid")  # numbers beside the counts, of the genes


def holds_counts(frame: pd.DataFrame, columns: list[str]) -> bool:
    """Whether these columns of numbers are genes: going by their names, or many and mostly zero or very uneven."""
    named = _are_genes(columns)
    if len(columns) < (FEWEST_NAMED_GENES if named else FEWEST_GENES):
        return False
    values = frame.head(CHECKED)[columns].to_numpy(np.float64, na_value=np.nan)
    return _are_counts(values) and (named or (values == 0).mean() > 0.5 or _is_uneven(values.sum(axis=0)))


def with_cells_in_rows(data: Data, options: InputOptions) -> Data:
    """A file of counts with genes in rows or in long form, turned to cells x genes. Other tables stay as they are.

    A table in memory keeps its rows, as does one without names and whole counts to be sure by. Those get a warning.
    """
    named = [options.label, options.batch, options.text, *options.identifiers, *options.categories, *options.numbers]
    if data.matrix is not None or data.options.transpose is not None or options.kind in ("table", "array"):
        return data
    if len(data.frame) < FEWEST_NAMED_GENES or matched((n for n in named if isinstance(n, str)), data.frame.columns):
        return data
    frame = data.frame.drop(columns=list(matched(options.ignore, data.frame.columns).values()))
    numbers = [name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf" and name != "index"]
    samples = [name for name in numbers if plain(name) not in POSITIONS]
    values = frame[samples[:CHECKED]].iloc[:: 1 + len(frame) // CHECKED].to_numpy(np.float64, na_value=0)
    if not samples or values.min() < 0:
        return data
    words = frame.select_dtypes(exclude="number")
    genes = next((name for name in words if GENE_HEADER.fullmatch(plain(name)) or _are_genes(words[name])), None)
    sure = bool(data.path) and _are_counts(values) and bool(frame[samples].notna().all(axis=None))
    if genes and len(numbers) == 1 and words.shape[1] > 1:
        cells = words.drop(columns=genes).astype(str).nunique().idxmax()
        return _from_long(data, genes, cells, numbers[0], sure=sure and words.shape[1] == 2)
    if len(samples) < 2 or _are_genes(samples):
        return data
    if not genes and all(BARCODE.search(name) for name in samples[:20]):
        genes = next(iter(words), None)
    unnamed = len(frame) >= 5 * FEWEST_GENES and words.shape[1] < 2 and FEWEST_SAMPLES <= len(samples) <= FEWEST_GENES
    if genes:
        like_genes = (values == 0).mean() > 0.5 or _agree(values)
    else:
        like_genes = unnamed and _are_counts(values) and _agree(values) and _is_uneven(values.sum(axis=1))
    if not like_genes:
        return data
    if not (genes and sure and len(samples) >= FEWEST_SAMPLES):
        text = "the rows look like genes, and are mapped. To map the columns, as cells or samples, add"
        return replace(data, notes=[*data.notes, warning("rows", text, Option("transpose", True))])
    matrix = sparse.csr_array(frame[samples].to_numpy(np.float32, na_value=np.nan).T)
    found = _as_cells(data, "sample", samples, matrix, frame[genes], "a row for each gene")
    if others := [name for name in frame if name != genes and name not in set(samples)]:
        found.notes.append(Note("columns", f"Left out, not samples: {listing(others)}"))
    return replace(found, symbols=symbols_in(words.set_index(genes)))


def _from_long(data: Data, genes: str, cells: str, counts: str, *, sure: bool) -> Data:
    frame = data.frame
    (rows, cell_names), (columns, gene_names) = pd.factorize(frame[cells]), pd.factorize(frame[genes])
    values = frame[counts].to_numpy(np.float32, na_value=np.nan)
    repeated = 2 <= len(cell_names) <= len(frame) / 10 and len(gene_names) <= len(frame) / 2
    if not repeated or min(rows.min(), columns.min()) < 0:
        return data
    if not sure:
        pivot = f"table.pivot_table({counts!r}, {cells!r}, {genes!r}, 'sum', fill_value=0)"
        text = f"these look like counts in long form, and each is mapped. To map the cells, give {pivot} with"
        return replace(data, notes=[*data.notes, warning("rows", text, Option("kind", "counts"))])
    matrix = sparse.csr_array((values, (rows, columns)))
    return _as_cells(data, cells, cell_names, matrix, gene_names, "a row for each cell and gene")


def _as_cells(data: Data, name: str, cells: Iterable, matrix: sparse.csr_array, genes: Iterable, layout: str) -> Data:
    text = f"Counts, with {layout}: {matrix.shape[0]:,} cells or samples are mapped. To map the file's rows, add"
    notes = [*data.notes, Note("kind", text, Option("kind", "table"))]
    parts = {"matrix": matrix, "matrix_columns": list(map(str, genes)), "verbatim": {}, "notes": notes}
    return replace(data, frame=pd.DataFrame({name: list(cells)}), identifiers=[name], kind="counts", **parts)


def _are_genes(names: Iterable) -> bool:
    """Ensembl identifiers, or symbols such as CD79B and Ins1: short, of many stems, and often but not all numbered."""
    some = pd.Series(names).head(50 * CHECKED).dropna().unique()
    some = [str(name) for name in some[:: 1 + len(some) // CHECKED]]
    if len(some) < FEWEST_NAMED_GENES:
        return False
    if np.mean([bool(ENSEMBL.fullmatch(name)) for name in some]) > 0.8:
        return True
    symbols = [found for name in some if (found := SYMBOL.fullmatch(name))]
    if len(symbols) < 0.8 * len(some) or len({found[1] for found in symbols}) < 0.3 * len(some):
        return False
    return bool(0.4 < np.mean([bool(found[2]) for found in symbols]) < 0.95)


def _are_counts(values: np.ndarray) -> bool:
    return bool(values.min() >= 0 and values.max() > 1 and (values % 1 == 0).all())


def _is_uneven(totals: np.ndarray) -> bool:
    """Whether a tenth of the genes have half of the counts, as in any tissue."""
    return bool(np.sort(totals)[-len(totals) // 10 :].sum() > totals.sum() / 2)


def _agree(values: np.ndarray) -> bool:
    """Whether the columns are like bulk samples, in which the same few genes are abundant."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return bool(np.median(np.corrcoef(np.log1p(values[:, :50].T))) > 0.7)
