"""Labelled texts, as a sentence model's embeddings."""

from __future__ import annotations

import json
from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autodv_exp.prepare import hub
from zoo.arrays import ReadyFeatures
from zoo.sources import Dataset, drawn
from zoo.store import Remote, Store

if TYPE_CHECKING:
    import pandas as pd


@dataclass(kw_only=True)
class Texts(ReadyFeatures):
    """Subclasses read the publisher's files."""

    domain: str = "text"
    url: str

    @abstractmethod
    def read(self, store: Store) -> pd.DataFrame:
        """The columns `text` and `label`."""

    def load(self, store: Store) -> Dataset:
        if store.find(self.file):
            return super().load(store)
        from autodv_exp.prepare import texts

        table = self.read(store)
        if not (store.download or hub.cached(texts.MINILM, texts.SETTINGS)):  # encoding would fetch it unasked
            raise hub.ModelNotFoundError(f"{texts.MINILM} has not been downloaded")
        X = texts.encode(table["text"].tolist(), texts.MINILM)
        return self.dataset(X, table["label"], how=f"{texts.MINILM} embeddings of {len(X):,} texts")


@dataclass(kw_only=True)
class Sentences(Texts):
    """Published as CSV files with a column of texts and one of labels."""

    checksums: dict[str, str]
    """By the names of the files."""
    text: str = "text"
    label: str

    def remotes(self) -> list[Remote]:
        return [Remote(self.url + filename, self.name, checksum) for filename, checksum in self.checksums.items()]

    def read(self, store: Store) -> pd.DataFrame:
        import pandas as pd

        files = (pd.read_csv(store.fetch(remote), dtype=str, na_filter=False) for remote in self.remotes())
        table = pd.concat(files, ignore_index=True)
        return pd.DataFrame({"text": table[self.text].str.strip(), "label": table[self.label]})


@dataclass(kw_only=True)
class Lines(Texts):
    """Published with a label, a tab and a text on each line. The set has the distinct texts, in a random order."""

    draw: int | None = None
    """If it has only so many of them."""

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.name)]

    def read(self, store: Store) -> pd.DataFrame:
        import pandas as pd

        lines = store.fetch(*self.remotes()).read_text("utf-8", "replace").split("\n")
        pairs = [[part.strip() for part in line.split("\t", 1)] for line in lines if "\t" in line.strip()]
        table = pd.DataFrame(pairs, columns=["label", "text"]).drop_duplicates("text")
        if len(table) < (self.draw or 1):
            raise ValueError(f"it has only {len(table):,} distinct texts with a label")
        return table.iloc[drawn(len(table), self.draw)].reset_index(drop=True)


@dataclass(kw_only=True)
class Intents(Texts):
    """Published as JSON, with pairs of a text and its label under each split. It has none that are out of scope."""

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.name)]

    def read(self, store: Store) -> pd.DataFrame:
        import pandas as pd

        splits = json.loads(store.fetch(*self.remotes()).read_bytes())
        return pd.DataFrame([*splits["train"], *splits["val"], *splits["test"]], columns=["text", "label"])
