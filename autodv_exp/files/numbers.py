"""Numbers as people type them: decimal commas, marks between thousands, currencies and units."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from autodv_exp.prepare.columns import MISSING

_WITH_POINT = r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"
_WITH_COMMA = r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$"
_UNIT = r" ?[A-Za-zμΩ%‰°$€£¥][A-Za-zμ/\x{2044}]{0,8}[23]?$"
_SPELLING = [
    (r"\x{2212}", "-"),
    (r'^"(.*)"$', r"\1"),
    (r"^([\d.,]*\d)-$", r"-\1"),
    (r"^\((.*\d)\)$", r"-\1"),
    (r"^([-+]?)\p{Sc} ?", r"\1"),
    (r"(\d)[ '\x{2019}](\d{3})\b", r"\1\2"),
    (r"(\d)[ '\x{2019}](\d{3})\b", r"\1\2"),  # once more, as matches cannot overlap
]


def looks_numeric(cells: pa.Array) -> np.ndarray:
    """Which cells are numbers under either decimal mark."""
    return np.logical_or(*_readings(_bare(cells)))


def decimal_mark(cells: pa.Array) -> str | None:
    """The decimal mark that these cells show; None if they show neither, or both."""
    point, comma = _readings(_bare(cells))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return "." if points > 20 * commas else "," if commas > 20 * points else None


def typed(name: str, cells: pa.Array, decimal: str | None, doubtful: str) -> np.ndarray:
    """A column as numbers if it holds nothing else, or else as text in which any numbers are spelled plainly.

    With no `decimal` mark known, a value such as 1,234 is refused if its mark is among the `doubtful` ones.
    """
    if decimal == "." or (decimal is None and "." not in doubtful):
        try:
            return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass
    encoded = cells.dictionary_encode()
    text = encoded.dictionary.to_numpy(zero_copy_only=False)
    filled = ~pc.is_in(pc.utf8_lower(encoded.dictionary), pa.array(MISSING)).to_numpy(zero_copy_only=False)
    bare = _bare(encoded.dictionary)
    point, comma = _readings(bare)
    is_number = point | comma
    values = text
    if is_number.any() and is_number.sum() >= filled.sum() / 2:
        if decimal is None and doubtful:
            _refuse_ambiguous(name, bare.filter(point & comma), doubtful)
        plain = pc.if_else(
            comma & (~point | (decimal == ",")),
            pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", "."),
            pc.replace_substring(bare, ",", ""),
        )
        values = np.where(is_number, plain.to_numpy(zero_copy_only=False), text)
        if (is_number | ~filled).all():
            values = np.where(is_number, values, "nan").astype(np.float64)
    return pd.api.extensions.take(values, encoded.indices.fill_null(-1).to_numpy(), allow_fill=True)


def _bare(cells: pa.Array) -> pa.Array:
    """Cells without what is written around a number. A unit goes only if there is just the one."""
    cells = pc.utf8_normalize(cells, "NFKC")
    for pattern, replacement in _SPELLING:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    units = pc.extract_regex(cells, rf"^[-+]?[\d.,]*\d(?P<unit>{_UNIT})").drop_null().field("unit")
    if len(pc.unique(pc.utf8_trim_whitespace(units))) == 1 and len(units) > 1:
        cells = pc.replace_substring_regex(cells, rf"(\d){_UNIT}", r"\1")
    return cells


def _readings(bare: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    point, comma = (pc.match_substring_regex(bare, form).fill_null(False) for form in (_WITH_POINT, _WITH_COMMA))
    return point.to_numpy(zero_copy_only=False), comma.to_numpy(zero_copy_only=False)


def _refuse_ambiguous(name: str, either_way: pa.Array, marks: str) -> None:
    if len(found := either_way.filter(pc.match_substring_regex(either_way, f"[{marks}]"))):
        raise ValueError(
            f"in column {name!r}, {found[0]} could have a decimal mark or a thousands mark: "
            "say which is the decimal mark, with --decimal . or --decimal ,"
        )
