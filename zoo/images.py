"""Image sets, as pixels or as an encoder's features."""

from __future__ import annotations

import gzip
import hashlib
import tarfile
from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autodv_exp.prepare import images as encoders
from zoo.arrays import read_npz
from zoo.errors import DatasetError, DatasetNotFoundError
from zoo.sources import Dataset, Source
from zoo.store import Remote, Store, cache_folder

SPLITS = {"train": ["train"], "test": ["test"], "all": ["train", "test"]}
STORED_ENCODERS = {"clip": encoders.CLIP, "dinov2": "facebook/dinov2-small"}
"""Endings of the names of a data folder's feature files, in order of preference."""


class Pictures(NamedTuple):
    images: np.ndarray
    labels: np.ndarray
    class_names: Any
    which: str


class Outline(NamedTuple):
    """What a plan needs to know of images that are to be encoded."""

    encoder: str
    labels: np.ndarray
    done: np.ndarray
    """Which of the images are in the cache."""


@dataclass(kw_only=True)
class Pixels(Source):
    """Images flattened to rows of values in [0, 1]. Subclasses read one publisher's layout."""

    domain: str = "image"
    url: str
    checksums: dict[str, str] = field(default_factory=dict)
    class_names: list[str] | None = None

    def load(self, store: Store, split: str | None = None, rows: int | None = None) -> Dataset:
        images, labels, class_names, which = self.pictures(store, split, rows)
        X = np.divide(images.reshape(len(images), -1), 255, dtype=np.float32)
        return self.dataset(X, labels, class_names=class_names, how=f"pixels of {len(X):,} images ({which})")

    def pictures(self, store: Store, split: str | None, rows: int | None) -> Pictures:
        """The ready copy, or else the publisher's training split. A named split is always the publisher's."""
        if split is None and store.find(self.file):
            with read_npz(store.require(self.file)) as stored:
                images, labels = stored["images"], stored["labels"]
                return Pictures(images[:rows], labels[:rows], stored["class_names"], "the data folder's copy")
        split = split or "train"
        if split not in SPLITS:
            raise DatasetError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")
        images, labels = map(np.concatenate, zip(*self.read(store, SPLITS[split]), strict=True))
        return Pictures(images[:rows], labels[:rows], self.class_names, f"the publisher's files, split {split}")

    @abstractmethod
    def read(self, store: Store, splits: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Batches of uint8 images with their labels, from the publisher's files."""

    def remote(self, filename: str) -> Remote:
        return Remote(self.url + filename, self.group.replace("_", "-"), self.checksums.get(filename))


class Idx(Pixels):
    """MNIST's layout: gzipped IDX files."""

    def remotes(self, split: str = "train") -> list[Remote]:
        prefix = {"train": "train", "test": "t10k"}[split]
        return [self.remote(f"{prefix}-{part}-ubyte.gz") for part in ("images-idx3", "labels-idx1")]

    def read(self, store: Store, splits: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        files = [self.remotes(split) for split in splits]
        return [(_read_idx(store.fetch(images)), _read_idx(store.fetch(labels))) for images, labels in files]


def _read_idx(path: Path) -> np.ndarray:
    content = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape)


class Cifar(Pixels):
    """The binary edition, which needs no unpickling: a label byte, then the red, green and blue planes."""

    def remotes(self) -> list[Remote]:
        return [self.remote("cifar-10-binary.tar.gz")]

    def read(self, store: Store, splits: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        batches = {}
        with tarfile.open(store.fetch(*self.remotes())) as archive:
            for member in archive:
                if member.name.endswith(".bin") and (stream := archive.extractfile(member)):
                    batches[Path(member.name).stem] = np.frombuffer(stream.read(), np.uint8).reshape(-1, 3073)
        stems = {"train": [f"data_batch_{i}" for i in range(1, 6)], "test": ["test_batch"]}
        records = [batches[stem] for split in splits for stem in stems[split]]
        return [(r[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), r[:, 0]) for r in records]


class Olivetti(Pixels):
    """A MATLAB file with a column per face, ten to a person."""

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.group, self.checksums.get("olivettifaces.mat"), "olivettifaces.mat")]

    def read(self, store: Store, splits: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        from scipy.io import loadmat

        if "train" not in splits:
            raise DatasetError("the faces have no test split.")
        faces = loadmat(store.fetch(*self.remotes()))["faces"].T.reshape(-1, 64, 64).transpose(0, 2, 1)
        return [(faces.astype(np.uint8), np.arange(len(faces)) // 10)]


@dataclass(kw_only=True)
class EncodedImages(Source):
    """The images of another set, passed through an encoder."""

    domain: str = "image"
    pixels: Pixels
    size: int = 0
    classes: int = 10
    """The images and classes of the training split, for plans that are made before its download."""

    def __post_init__(self) -> None:
        if not isinstance(self.pixels, Pixels):
            raise DatasetError(f"{self.name}: what `pixels` names is not a set of pixels.")
        super().__post_init__()

    def load(
        self,
        store: Store,
        encoder: str | None = None,
        split: str | None = None,
        rows: int | None = None,
        device: str | None = None,
    ) -> Dataset:
        """With no `encoder` named: the features that the data folder holds, or else CLIP's."""
        if found := self._stored_for(store, encoder, split):
            model, file = found
            with read_npz(store.require(file)) as stored:
                X, labels, class_names = stored["X"][:rows], stored["labels"][:rows], stored["class_names"]
            how = f"{encoders.describe(model)} of {len(X):,} images (stored in the data folder)"
            return self.dataset(X, labels, class_names=class_names, how=how)
        encoder = encoder or encoders.CLIP
        images, labels, class_names, which = self.pixels.pictures(store, split, rows)
        lazy = encoders.encode_lazily(
            images, encoder, device=device, download=store.download, cache=self._cache(images)
        )
        how = f"{encoders.describe(encoder)} of {len(lazy):,} images ({which})"
        return self.dataset(lazy if store.lazy else lazy[:], labels, class_names=class_names, how=how)

    def outline(
        self, store: Store, encoder: str | None = None, split: str | None = None, rows: int | None = None, **_: Any
    ) -> Outline | None:
        """What `load` would encode with these settings. Before the download, the classes are taken to be equal."""
        if self._stored_for(store, encoder, split):
            return None
        encoder = encoder or encoders.CLIP
        try:
            images, labels, *_unused = self.pixels.pictures(store, split, rows)
        except DatasetNotFoundError:
            labels = np.arange(self.size)[:rows] % self.classes
            return Outline(encoder, labels, np.zeros(len(labels), bool))
        done = encoders.encode_lazily(images, encoder, cache=self._cache(images)).done
        return Outline(encoder, np.unique(labels, return_inverse=True)[1], done)

    def remotes(self) -> list[Remote]:
        return list(self.pixels.remotes())

    def at_hand(self, store: Store) -> bool:
        return bool(self._stored_for(store)) or self.pixels.at_hand(store)

    def _stored_for(self, store: Store, encoder: str | None = None, split: str | None = None) -> tuple[str, str] | None:
        """The model and the file of the data folder's features, if it has any that fit these settings."""
        for tag, model in STORED_ENCODERS.items():
            if split is None and encoder in (None, model) and store.find(file := f"features/{self.name}_{tag}.npz"):
                return model, file
        return None

    def _cache(self, images: np.ndarray) -> Path:
        key = hashlib.sha256(np.ascontiguousarray(images).data).hexdigest()[:16]
        return cache_folder() / "features" / f"{self.name}-{key}"
