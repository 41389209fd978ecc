"""Dates and times as people write them. A column is read in one order of day, month and year throughout."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ISO = "ISO8601"
# Of two orders that read a column equally well, the earlier is taken, but the day goes first between points.
ORDERS = (
    *("%Y %m %d", "%m %d %Y", "%d %m %Y", "%m %d %y", "%d %m %y"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%b %Y", "%b %y", "%Y %m", "%m %Y"),
)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_TH = "(?:st|nd|rd|th)?"
_TIME = r"(?P<hours>\d\d?):(?P<minutes>\d\d)(?::(?P<seconds>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_DATE = re.compile(
    rf"(?i)\d{{4}}[-/]\d\d?([-/]\d\d?)?([ T].*)?|\d{{1,4}}([-/.])\d\d?\3\d{{1,4}}([ T,].*)?|{_TIME}|(19|20)\d{{6}}"
    rf"|(\w+,? )?(\d\d?{_TH}\.?[ -])?({_MONTHS})[a-z]*\.?[ -]+(\d\d?{_TH},? )?(\d{{2,4}}( .*)?|\d \d\d:.*)"
    rf"|\d\d?({_MONTHS})\d{{2,4}}([ :].*)?|\d\d?/(19|20)\d\d"
)


def are_dates(values: pd.Series) -> bool:
    """Whether most of a column's distinct values, given as text, are dates or times."""
    sample = values.iloc[:: 1 + len(values) // 200].str.strip()
    if sample.str.fullmatch(_DATE).mean() < 0.8:
        return False
    return bool((as_dates(sample)[0].notna() | sample.str.contains("9999")).mean() >= 0.8)  # the year for "no end"


def are_compact_dates(values: np.ndarray) -> bool:
    """Whether whole numbers are all dates such as 20240727."""
    if not 19_000_101 <= values.min() <= values.max() <= 20_991_231:
        return False
    return bool(as_dates(pd.Series(np.unique(values)))[0].notna().all())


def as_dates(column: pd.Series, known: str | None = None) -> tuple[pd.Series, list[str]]:
    """A column as datetime64, and the orders that read most of it. The first of them, `known` if it is one, was used.

    A time of day alone falls on 1 January 1970.
    """
    codes, distinct = pd.factorize(column)
    text = pd.Series(distinct, dtype=object).astype(str).astype(pd.ArrowDtype(pa.string()))  # whose patterns are quick
    text = text.str.strip().str.removesuffix(".0")
    best, orders = _read(text, ISO), [ISO]
    if best.isna().any():
        text = _time_last(text.str.lower())
        places, days = pd.factorize(text.str.replace(r"t?\d\d?:\d\d.*", ":", regex=True))
        day_first = text.str.match(r"\d+\.").any()
        tried = sorted(ORDERS, key=lambda order: (order != known, day_first and order.startswith("%m")))
        parts = pd.Series([_parts(day) for day in days])
        readings = {order: _read(parts, order) for order in tried}
        counts = {order: reading.count() for order, reading in readings.items()}
        most = [order for order in tried if counts[order] == max(counts.values())]
        if (dates := readings[most[0]].to_numpy()[places] + _times(text)).count() > best.count():
            best, orders = dates, most
    return pd.Series(best.array.take(codes, allow_fill=True), column.index, name=column.name), orders


def _read(text: pd.Series, order: str) -> pd.Series:
    dates = pd.to_datetime(text.astype(object), format=order, errors="coerce", utc=True).dt.tz_localize(None)
    return dates.mask(dates.dt.year >= pd.Timestamp.max.year)  # where a time of day would overflow


def _time_last(text: pd.Series) -> pd.Series:
    """With the time after the date and a space, as it is not in jan 5 10:00 2021 and in SAS's 05jan2021:10:00:00."""
    cells = pc.replace_substring_regex(pa.array(text), r"(\d\d?:\d\d.*) (\d{4})$", r"\2 \1")
    cells = pc.replace_substring_regex(cells, r"([a-z]\d{2,4}):(\d\d:\d\d:)", r"\1 \2")
    return pd.Series(cells, dtype=text.dtype)


def _parts(day: str) -> str:
    """A date's parts with a space between them. A colon stands for the time that was cut off."""
    day = re.sub(rf"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|({_MONTHS})[a-z]*", r" \1 ", day)
    day = re.sub(rf"(?<=\d){_TH}", "", day)
    return "1970 1 1" if day == ":" else re.sub(r"\W+", " ", day).strip()


def _times(text: pd.Series) -> pd.Series:
    """The time of day that follows each date, or none."""
    time = text.str.extract(_TIME).fillna("")
    hours, minutes, seconds = (
        ("0" + time[part]).astype("double[pyarrow]").astype(float) for part in ("hours", "minutes", "seconds")
    )
    hours = hours.where(time["half"] == "", hours % 12 + 12 * (time["half"] == "pm").to_numpy(int))
    return pd.to_timedelta(3600 * hours + 60 * minutes + seconds, unit="s")
