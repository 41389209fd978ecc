"""The built-in tables, and how each public home lays them out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from zoo.store import Store
from zoo.tables import Table, read_table

if TYPE_CHECKING:
    import pandas as pd

UCI = "https://archive.ics.uci.edu/static/public"
KEEL = "https://sci2s.ugr.es/keel/dataset/data/classification"


@dataclass(kw_only=True)
class Classic(Table):
    """A table whose ready copy is a plain CSV file, however it is published."""

    label: str | None = "class"
    label_at: int | None = None
    """The position of the label in the publisher's file, where it has another name there or none."""

    def __post_init__(self) -> None:
        self.file = f"tabular/{'paper' if self.paper else 'extra'}/{self.name}.csv.gz"
        super().__post_init__()

    def read(self, store: Store) -> pd.DataFrame:
        frame = read_table(store.require(self.file), [], {}) if store.find(self.file) else self.published(store)
        return frame.drop(columns=self.drop, errors="ignore")  # editions differ in which of them they have

    def published(self, store: Store) -> pd.DataFrame:
        frame = read_table(store.fetch(*self.remotes()), self.members, self.options)
        return frame if self.label_at is None else frame.rename(columns={frame.columns[self.label_at]: self.label})


@dataclass(kw_only=True)
class Uci(Classic):
    """From the UCI repository: its uniform CSV edition where it has one, or else the donor's archive."""

    uci: int
    archive: str = "data.csv"

    def __post_init__(self) -> None:
        self.url = self.url or f"{UCI}/{self.uci}/{self.archive}"
        self.about = f"{self.name} (UCI {self.uci})"
        super().__post_init__()


@dataclass(kw_only=True)
class Keel(Classic):
    """From the KEEL repository."""

    keel: str = ""
    label_at: int | None = -1

    def __post_init__(self) -> None:
        self.keel = self.keel or self.name
        self.url, self.members = f"{KEEL}/{self.keel}.zip", [f"{self.keel}.dat"]
        self.about = f"{self.name} (KEEL {self.keel})"
        super().__post_init__()


class MetroPT(Uci):
    """Published without labels. A row's class is whether it falls in one of the four reported air leaks."""

    LEAKS = (
        ("2020-04-18 00:00:00", "2020-04-18 23:59:59"),
        ("2020-05-29 23:30:00", "2020-05-30 06:00:00"),
        ("2020-06-05 10:00:00", "2020-06-07 14:30:00"),
        ("2020-07-15 14:30:00", "2020-07-15 19:00:00"),
    )

    def published(self, store: Store) -> pd.DataFrame:
        frame = super().published(store)
        time = frame["timestamp"].astype("datetime64[s]")
        frame["class"] = "normal"
        for start, end in self.LEAKS:
            frame.loc[time.between(start, end), "class"] = "air leak"
        return frame


class Promoters(Uci):
    """Published as one string of bases a row. Each position becomes a column."""

    def published(self, store: Store) -> pd.DataFrame:
        import pandas as pd

        frame = super().published(store)
        bases = pd.DataFrame([list(sequence.strip()) for sequence in frame["sequence"]])
        return bases.add_prefix("base").assign(**{"class": frame["class"]})
