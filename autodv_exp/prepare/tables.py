"""The plain features of a table: numbers standardised, categories one-hot.

The paper's experiments use them, and so do maps whose steps were stored in formats 1 and 2.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from autodv_exp.columns.values import as_categories, number_blocks
from autodv_exp.files.column_types import with_types
from autodv_exp.files.data import Data, Schema
from autodv_exp.files.kinds import left_out_notes
from autodv_exp.prepare.step import Features, Step
from autodv_exp.prepare.table_values import FAR, TableEncoding, as_table, far_columns


@dataclass(frozen=True)
class Standardise(Step):
    """What is done to each column of a table. An empty cell gets its column's median, or its categories' shares."""

    numbers: dict[str, tuple[float, float, float]]  # the median, mean and standard deviation
    categories: dict[str, dict[str, float]]  # the share of the rows that has each value

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        table, step = as_table(data, features), cls({}, {})
        for names, block in number_blocks(table.frame, table.numeric(table.mapped)):
            block[np.isnan(block).all(axis=1)] = 0
            gaps = np.isnan(block)
            medians = (np.nanmedian if gaps.any() else np.median)(block, axis=1)
            block = np.where(gaps, medians[:, None], block)
            for name, median, mean, deviation in zip(names, medians, block.mean(1), block.std(1), strict=True):
                step.numbers[name] = (float(median), float(mean), float(deviation) or 1.0)
        for name in (name for name in table.mapped if name not in step.numbers):
            counts = as_categories(table.frame[name]).value_counts()
            step.categories[name] = (counts / counts.sum()).to_dict()
        return step

    def apply(self, data: Data, features: Features) -> Features:
        """The table's columns may come in any order. An unseen category matches none."""
        listed = {name: list(shares) for name, shares in self.categories.items()}
        encoding = TableEncoding(list(self.numbers), [], listed, [])
        values, notes = encoding.values(data, features)
        numbers, categories = np.split(values, [len(self.numbers)])
        median, mean, deviation = np.reshape(list(self.numbers.values()), (-1, 3)).T[:, :, None]
        blocks = [((np.where(np.isnan(numbers), median, numbers) - mean) / deviation).astype(np.float32)]
        for cells, shares in zip(categories, self.categories.values(), strict=True):
            blocks.append((cells == np.arange(len(shares))[:, None]).astype(np.float32))
            blocks[-1][:, np.isnan(cells)] = np.array(list(shares.values()))[:, None]
        notes += encoding.of_values(values)
        notes += far_columns(encoding.numbers, (np.abs(blocks[0]) > FAR).sum(axis=1), values.shape[1])
        return features.then(np.ascontiguousarray(np.vstack(blocks).T), notes)


def standardised(frame: pd.DataFrame) -> tuple[np.ndarray, str]:
    """The plain features of a table without a label, as the research uses them, and what was done to get them."""
    data = with_types(Data(frame.reset_index(drop=True).rename(columns=str)), Schema())  # so that no label is guessed
    left_out = [str(note) for note in left_out_notes(data.left_out)]
    if not data.mapped:
        raise ValueError(f"no column is left to map. {'. '.join(left_out)}")
    step, features = Standardise.fit_apply(data, Features(None))
    done = f"{len(step.numbers):,} numbers standardised, {len(step.categories):,} categories one-hot"
    return features.X, "; ".join([done, *left_out])
