"""Texts to feature rows, by a sentence model. Needs the `text` extra."""

import hashlib
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from autodv_exp._utils.gpu import encoder_device
from autodv_exp._utils.storage import cache_folder
from autodv_exp.columns.names import find_column
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, Option, warning
from autodv_exp.prepare import hub
from autodv_exp.prepare.step import Features, Step

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETTINGS = "modules.json"
FORMAT_VERSION = 2
CHUNK = 256  # texts between two saves to the cache


@dataclass(frozen=True)
class TextEncoder(Step):
    """A unit vector for each text of a column."""

    column: str
    encoder: str  # with its revision
    whole: bool = False  # maps of format 2 read only as much of a text as the model takes at once

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        encoder = hub.pinned(data.options.encoder or MINILM, SETTINGS, _load, owner="sentence-transformers")
        return cls(str(data.text), encoder, whole=True)

    def apply(self, data: Data, features: Features) -> Features:
        column = data.text or find_column(self.column, data.frame.columns)
        if not any(texts := _strings(data.as_typed(column))):
            raise ValueError(f"column {column!r} holds no text")
        model = hub.split(self.encoder)[0]
        notes = [Note("features", f"The texts in column {column!r}, encoded by {model}", Option("encoder"))]
        if empty := texts.count(""):
            cases = f"{empty:,}, first row {texts.index('') + 1:,}"
            notes.append(warning("rows", "rows without text share one point", cases=cases))
        letters = [letter for text in texts[:: 1 + len(texts) // 500] for letter in text[:200] if letter.isalpha()]
        if model == MINILM and letters and np.mean([letter.isascii() for letter in letters]) < 0.99:
            text = "this model knows English only. For other languages, add"
            notes.append(warning("features", text, Option("encoder", MULTILINGUAL)))
        return features.then(encode(texts, hub.relocated(self.encoder, data.options.encoder), whole=self.whole), notes)


def encode(texts: Sequence[str], encoder: str = MINILM, *, whole: bool = False) -> np.ndarray:
    """A float32 unit vector for each text. Each is cached, so that only texts not seen before cost time.

    `encoder` is a model's name on the Hugging Face Hub, which is downloaded on first use, or a folder that holds one.
    A text that is too long for the model is cut short, unless it is to be read `whole`.
    """
    from tqdm.auto import tqdm

    keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() + b"w" * whole for text in texts}
    with closing(_open_cache(encoder)) as cache:
        vectors = {text: vector for text, key in keys.items() if (vector := _look_up(cache, key)) is not None}
        if new := sorted(keys.keys() - vectors.keys(), key=lambda text: (-len(text), text)):  # like lengths pad least
            model = _load(encoder)
            with tqdm(total=len(new), desc="Encoding texts", unit="text", disable=None, leave=False) as progress:
                for start in range(0, len(new), CHUNK):
                    chunk = new[start : start + CHUNK]
                    rows = model.encode(chunk, whole=whole).astype("<f4")
                    vectors.update(zip(chunk, rows, strict=True))
                    _keep(cache, {keys[text]: vectors[text].tobytes() for text in chunk})
                    progress.update(len(chunk))
    return np.stack([vectors[text] for text in texts])


def _strings(texts: Iterable[object]) -> list[str]:
    return ["" if pd.isna(text) else str(text).strip() for text in texts]


@dataclass(frozen=True)
class SentenceModel:
    """A sentence-transformers model that can read a long text in pieces."""

    model: Any

    def encode(self, texts: list[str], *, whole: bool) -> np.ndarray:
        """Unit vectors. That of a text in pieces is their mean, in which each counts by its length."""
        pieces = [self._pieces(text) if whole else [text] for text in texts]
        vectors = self.model.encode(list(chain(*pieces)), normalize_embeddings=True, show_progress_bar=False)
        lengths = np.array([len(piece) + 1 for piece in chain(*pieces)])[:, None]
        sums = np.add.reduceat(vectors * lengths, np.cumsum([0, *map(len, pieces[:-1])]))
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)

    def _pieces(self, text: str) -> list[str]:
        room = (self.model.max_seq_length or sys.maxsize) - 2  # the model adds a token at either end
        if len(text) < room / 3:
            return [text]
        tokens = self.model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        starts = [start for start, _ in tokens["offset_mapping"]]
        if len(starts) <= room:
            return [text]
        count = -(-len(starts) // (room - 4))  # a word that is cut in two may take more tokens
        cuts = [0, *(starts[len(starts) * piece // count] for piece in range(1, count)), len(text)]
        return [text[start:end] for start, end in pairwise(cuts)]


def _load(encoder: str) -> SentenceModel:
    from sentence_transformers import SentenceTransformer

    loader = partial(SentenceTransformer, device=encoder_device(), model_kwargs={"weights_only": True})
    try:
        return SentenceModel(hub.load(encoder, SETTINGS, loader, download=True))
    except hub.ModelNotFoundError as error:
        raise ValueError(
            f"could not load the sentence model {error}, or give another model or its folder with {Option('encoder')}"
        ) from error


def _look_up(cache: sqlite3.Connection, key: bytes) -> np.ndarray | None:
    """A cached vector, unless it fails its checksum."""
    with suppress(sqlite3.DatabaseError):
        for vector, checksum in cache.execute("SELECT vector, checksum FROM texts WHERE key = ?", [key]):
            if isinstance(vector, bytes) and checksum == zlib.crc32(key + vector):
                return np.frombuffer(vector, "<f4")
    return None


def _keep(cache: sqlite3.Connection, vectors: dict[bytes, bytes]) -> None:
    entries = [(key, vector, zlib.crc32(key + vector)) for key, vector in vectors.items()]
    with suppress(sqlite3.DatabaseError), cache:  # a damaged or full cache only costs time
        cache.executemany("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", entries)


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
    cache.execute("CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)")
    cache.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # a write, which fails here if the file is read-only
    return cache
