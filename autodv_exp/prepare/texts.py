"""Texts to feature rows, by a sentence model. Needs the `text` extra."""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from autodv_exp._utils.storage import cache_folder
from autodv_exp.columns.names import find_column
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, Option, warning
from autodv_exp.prepare import hub
from autodv_exp.prepare.step import Features, Step

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FORMAT_VERSION = 1
CHUNK = 256  # texts between two saves to the cache


@dataclass(frozen=True)
class TextEncoder(Step):
    """A unit vector for each text of a column."""

    column: str
    encoder: str

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        return cls(str(data.text), hub.absolute(data.options.encoder or MINILM))

    def apply(self, data: Data, features: Features) -> Features:
        column = data.text or find_column(self.column, data.frame.columns)
        if not any(texts := _strings(data.as_typed(column))):
            raise ValueError(f"column {column!r} holds no text")
        notes = [Note("features", f"The texts in column {column!r}, encoded by {self.encoder}", Option("encoder"))]
        if empty := texts.count(""):
            text = f"rows without text share one point: {empty:,}, first row {texts.index('') + 1:,}"
            notes.append(warning("rows", text))
        letters = [letter for text in texts[:: 1 + len(texts) // 500] for letter in text[:200] if letter.isalpha()]
        if self.encoder == MINILM and letters and np.mean([letter.isascii() for letter in letters]) < 0.99:
            text = "this model knows English only. For other languages, add"
            notes.append(warning("features", text, Option("encoder", MULTILINGUAL)))
        return features.then(encode(texts, self.encoder), notes)


def encode(texts: Sequence[str], encoder: str = MINILM) -> np.ndarray:
    """A float32 unit vector for each text. Each is cached, so that only texts not seen before cost time.

    `encoder` is a model's name on the Hugging Face Hub, which is downloaded on first use, or a folder that holds one.
    """
    from tqdm.auto import tqdm

    keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    with closing(_open_cache(encoder)) as cache:
        query = "SELECT vector FROM texts WHERE key = ?"
        found = {text: cache.execute(query, [key]).fetchone() for text, key in keys.items()}
        vectors = {text: np.frombuffer(row[0], "<f4") for text, row in found.items() if row}
        if new := sorted(keys.keys() - vectors.keys(), key=lambda text: (-len(text), text)):  # like lengths pad least
            model = _load(encoder)
            with tqdm(total=len(new), desc="Encoding texts", unit="text", disable=None, leave=False) as progress:
                for start in range(0, len(new), CHUNK):
                    chunk = new[start : start + CHUNK]
                    rows = model.encode(chunk, normalize_embeddings=True, show_progress_bar=False).astype("<f4")
                    vectors.update(zip(chunk, rows, strict=True))
                    with cache:
                        entries = [(keys[text], vectors[text].tobytes()) for text in chunk]
                        cache.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", entries)
                    progress.update(len(chunk))
    return np.stack([vectors[text] for text in texts])


def _strings(texts: Iterable[object]) -> list[str]:
    return ["" if pd.isna(text) else str(text).strip() for text in texts]


def _load(encoder: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    bars = logging.is_progress_bar_enabled()
    try:
        folder = hub.model_folder(encoder, download=True, needs=["modules.json"])
        logging.disable_progress_bar()  # it would draw one for the weights even where there is no terminal
        return SentenceTransformer(str(folder), model_kwargs={"weights_only": True})
    except (OSError, ValueError) as error:
        raise ValueError(
            f"could not load the sentence model {encoder}. Check the name and the connection, "
            f"or give another model or its folder with {Option('encoder')}"
        ) from error
    finally:
        if bars:
            logging.enable_progress_bar()


def _open_cache(encoder: str) -> sqlite3.Connection:
    """A model's cache; one in memory where none can be written."""
    path = cache_folder() / "texts" / f"v{FORMAT_VERSION}-{hub.fingerprint(encoder)}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _connect(path)
    except (OSError, sqlite3.Error):
        return _connect(":memory:")


def _connect(path: Path | str) -> sqlite3.Connection:
    cache = sqlite3.connect(path, timeout=60)
    cache.execute("CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, vector BLOB)")
    cache.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # a write, which fails here if the file is read-only
    return cache
