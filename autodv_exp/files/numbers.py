"""Numbers as people type them: decimal commas, marks between thousands, currencies and units."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from autodv_exp.columns.names import IDENTIFIER_NAME
from autodv_exp.columns.values import BOUND, MISSING
from autodv_exp.notes import Option

_WITH_POINT = r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"
_WITH_COMMA = r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$"
_UNIT = r" ?[A-Za-zμΩ%‰°$€£¥][A-Za-zμ/\x{2044}]{0,8}[23]?$"
_FIGURE_FIRST = r"^\PL*\pN"  # which every number matches, and which is far quicker to test
_SPELLING = [
    (r"\x{2212}", "-"),
    (r'^"(.*)"$', r"\1"),
    (r"^([\d.,]*\d)-$", r"-\1"),
    (r"^\((.*\d)\)$", r"-\1"),
    (r"^([-+]?)\p{Sc} ?", r"\1"),
    (r"(\d)[ '\x{2019}](\d{3})\b", r"\1\2"),
    (r"(\d)[ '\x{2019}](\d{3})\b", r"\1\2"),  # once more, as matches cannot overlap
]


def looks_numeric(*columns: pa.Array) -> np.ndarray:
    """Which cells of each column are numbers, or bounds such as <0.1, under either decimal mark."""
    cells = pa.concat_arrays(columns)
    numeric = np.logical_or(*_readings(cells)).reshape(len(columns), -1)
    for j in np.flatnonzero((_matches(cells, _FIGURE_FIRST).reshape(numeric.shape) & ~numeric).any(axis=1)):
        numeric[j] = np.logical_or(*_readings(_bare(pc.replace_substring_regex(columns[j], BOUND, ""))))
    return numeric


def decimal_mark(cells: pa.Array) -> str | None:
    """The decimal mark that these cells show; None if they show neither, or both."""
    spelled = _matches(cells, _FIGURE_FIRST) & ~(plain := _matches(cells, _WITH_POINT))
    point, comma = _readings(pa.concat_arrays([cells.filter(plain), _bare(cells.filter(spelled))]))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return "." if points > 20 * commas else "," if commas > 20 * points else None


def typed(name: str, cells: pa.Array, decimal: str | None, ambiguous: str) -> np.ndarray:
    """A column as numbers if it holds nothing else, or else as text in which any numbers are spelled plainly.

    With no `decimal` mark known, a value such as 1,234 is refused if its mark is among the `ambiguous` ones.
    """
    if decimal == "." or (decimal is None and "." not in ambiguous):
        try:
            return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass
    encoded = cells.dictionary_encode()
    text = encoded.dictionary.to_numpy(zero_copy_only=False)
    filled = ~pc.is_in(pc.utf8_lower(encoded.dictionary), pa.array(MISSING)).to_numpy(zero_copy_only=False)
    if _matches(encoded.dictionary, _FIGURE_FIRST).sum() >= max(1, filled.sum() / 2):
        text = _spelled_plainly(name, encoded.dictionary, filled, decimal, ambiguous)
    return pd.api.extensions.take(text, encoded.indices.fill_null(-1).to_numpy(), allow_fill=True)


def _spelled_plainly(name: str, cells: pa.Array, filled: np.ndarray, decimal: str | None, ambiguous: str) -> np.ndarray:
    text = cells.to_numpy(zero_copy_only=False)
    bare = _bare(pc.replace_substring_regex(cells, BOUND, ""))
    point, comma = _readings(bare)
    is_bound = (point | comma) & _matches(cells, BOUND)
    is_number = (point | comma) & ~is_bound
    if is_number.sum() < max(1, filled.sum() / 2):
        return text
    if decimal is None and ambiguous and not IDENTIFIER_NAME.search(name):
        _refuse_ambiguous(name, bare.filter(point & comma), ambiguous)
    plain = pc.if_else(
        comma & (~point | (decimal == ",")),
        pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", "."),
        pc.replace_substring(bare, ",", ""),
    ).to_numpy(zero_copy_only=False)
    if (is_number | ~filled).all():
        return np.where(is_number, plain, "nan").astype(np.float64)
    for i in np.flatnonzero(is_bound):
        text[i] = re.sub(r"[-\d.,].*?(?=\+?$)", plain[i], text[i], count=1)
    return np.where(is_number, plain, text)


def _bare(cells: pa.Array) -> pa.Array:
    """Cells without what is written around a number. A unit goes only if there is just the one."""
    cells = pc.utf8_normalize(cells, "NFKC")
    for pattern, replacement in _SPELLING:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    units = pc.extract_regex(cells, rf"^[-+]?[\d.,]*\d(?P<unit>{_UNIT})").drop_null().field("unit")
    if len(pc.unique(pc.utf8_trim_whitespace(units))) != 1 or len(units) < 2:
        return cells
    # The k of 10k beside 900, or the A of stage 3A beside 3, is no unit; and a few values such as 5k are names.
    if re.fullmatch(r"[A-Zabk]", unit := units[0].as_py()):
        throughout = not np.logical_or(*_readings(cells)).any()
        if not throughout or (unit in "kKMB" and len(pc.unique(cells)) <= 10):
            return cells
    return pc.replace_substring_regex(cells, rf"(\d){_UNIT}", r"\1")


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _readings(bare: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    return _matches(bare, _WITH_POINT), _matches(bare, _WITH_COMMA)


def _refuse_ambiguous(name: str, either_way: pa.Array, marks: str) -> None:
    if len(found := either_way.filter(pc.match_substring_regex(either_way, f"[{marks}]"))):
        raise ValueError(
            f"in column {name!r}, {found[0]} could have a decimal mark or a thousands mark: "
            f"say which is the decimal mark, with {Option('decimal', '.')} or {Option('decimal', ',')}"
        )
