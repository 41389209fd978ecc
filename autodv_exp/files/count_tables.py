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

    A table in memory keeps its rows, as does one without the names to be sure by. Those get a warning.
    """
    named = [options.label, options.batch, options.text, *options.identifiers, *options.categories, *options.numbers]
    if data.matrix is not None or data.options.transpose is not None or options.kind in ("table", "array"):
        return data
    if len(data.frame) < FEWEST_NAMED_GENES or matched((n for n in named if isinstance(n, str)), data.frame.columns):
        return data
    frame = data.frame.drop(columns=list(matched(options.ignore, data.frame.columns).values()))
    numbers = [name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"]
    samples = [name for name in numbers if plain(name) not in POSITIONS]
    values = frame[samples[:CHECKED]].iloc[:: 1 + len(frame) // CHECKED].to_numpy(np.float64, na_value=np.nan)
    if not samples or not _are_counts(values):
        return data
    words = frame.drop(columns=numbers)
    genes = next((name for name in words if GENE_HEADER.fullmatch(plain(name)) or _are_genes(words[name])), None)
    if genes and len(numbers) == 1 and words.shape[1] == 2:
        return _from_long(data, genes, words.columns.drop(genes)[0], numbers[0])
    if len(samples) < FEWEST_SAMPLES or _are_genes(samples):
        return data
    if not genes and all(BARCODE.search(name) for name in samples[:20]):
        genes = next(iter(words), None)
    if not genes and (len(frame) < 5 * FEWEST_GENES or words.shape[1] > 1 or len(samples) > FEWEST_GENES):
        return data
    if not (
        ((values == 0).mean() > 0.5 or _agree(values)) if genes else _agree(values) and _is_uneven(values.sum(axis=1))
    ):
        return data
    if not genes or not data.path:
        text = "the rows look like genes, and are mapped. To map the columns, as cells or samples, add"
        return replace(data, notes=[*data.notes, warning("rows", text, Option("transpose", True))])
    matrix = sparse.csr_array(frame[samples].to_numpy(np.float32, na_value=np.nan).T)
    found = _as_cells(data, "sample", samples, matrix, frame[genes], "a row for each gene")
    if others := [name for name in frame if name != genes and name not in set(samples)]:
        found.notes.append(Note("columns", f"Left out, not samples: {listing(others)}"))
    return replace(found, symbols=symbols_in(words.set_index(genes)))


def _from_long(data: Data, genes: str, cells: str, counts: str) -> Data:
    frame = data.frame
    (rows, cell_names), (columns, gene_names) = pd.factorize(frame[cells]), pd.factorize(frame[genes])
    values = frame[counts].to_numpy(np.float32, na_value=np.nan)
    repeated = 2 <= len(cell_names) <= len(frame) / 10 and len(gene_names) <= len(frame) / 2
    if not repeated or min(rows.min(), columns.min()) < 0:
        return data
    if not data.path:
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
