"""Column names, which match whatever their letter case, accents and spaces."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import pandas as pd

from autodv_exp.notes import listing

IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|barcode)$|^(index|row|#|unnamed: 0|__index_level_0__)$)|[a-z]I[dD]$"
)
_UNSEEN = re.compile(r"[\s_\u0300-\u036f\u200b\ufeff]")


def tidy(text: object) -> str:
    """The same text however its accents and spaces were typed."""
    return " ".join(unicodedata.normalize("NFC", str(text)).replace("\u200b", "").replace("\ufeff", "").split())


def plain(name: object) -> str:
    """A name without its letter case, accents, spaces and underscores."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", str(name)).casefold())


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column that `name` means, whatever its letter case; an error that lists the choices if there is none."""
    choices = list(columns)
    if name in choices:
        return name
    alike = [column for column in choices if plain(column) == plain(name)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise ValueError(f"{name!r} could be any of the columns {listing(alike)}: give its exact name")
    close = get_close_matches(name, [str(column) for column in choices], n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"there is no column {name!r}.{hint} The columns are: {listing(choices, 60) or 'none'}")


def matched(names: Iterable[str | None], columns: Iterable[str]) -> dict[str, str]:
    """What a table calls each of these columns that it has."""
    wanted, own = [name for name in names if name is not None], dict.fromkeys(columns)
    loosely = {} if own.keys() >= set(wanted) else {plain(name): name for name in own}
    return {
        name: name if name in own else loosely[plain(name)] for name in wanted if name in own or plain(name) in loosely
    }


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    """As `frame.assign`, which takes no column called self."""
    frame = frame.copy()
    for name, values in columns.items():
        frame[name] = values
    return frame


def select(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A table that has the named columns under those names, in whatever letter case `frame` has them."""
    if set(names) <= set(frame.columns):
        return frame
    found = matched(names, frame.columns)
    if lacking := [name for name in names if name not in found]:
        raise ValueError(f"the table lacks columns that the map was made from: {listing(lacking, 30)}")
    return frame[list(found.values())].set_axis(list(found), axis=1)
