"""Labelled texts, as a sentence model's embeddings."""

from dataclasses import dataclass

from autodv_exp.prepare import hub
from zoo.arrays import ReadyFeatures
from zoo.sources import Dataset
from zoo.store import Remote, Store


@dataclass(kw_only=True)
class Sentences(ReadyFeatures):
    """Published as CSV files with a column of texts and one of labels."""

    domain: str = "text"
    url: str
    checksums: dict[str, str]
    """By the names of the files."""
    text: str = "text"
    label: str

    def remotes(self) -> list[Remote]:
        return [Remote(self.url + filename, self.name, checksum) for filename, checksum in self.checksums.items()]

    def load(self, store: Store) -> Dataset:
        if store.find(self.file):
            return super().load(store)
        import pandas as pd

        from autodv_exp.prepare import texts

        table = pd.concat(pd.read_csv(store.fetch(remote), dtype=str, na_filter=False) for remote in self.remotes())
        if not (store.download or hub.cached(texts.MINILM, texts.SETTINGS)):  # encoding would fetch it unasked
            raise hub.ModelNotFoundError(f"{texts.MINILM} has not been downloaded")
        X = texts.encode(table[self.text].str.strip().tolist(), texts.MINILM)
        return self.dataset(X, table[self.label], how=f"{texts.MINILM} embeddings of {len(X):,} texts")
