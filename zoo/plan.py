"""The plan that is shown before long work: what is at hand, what is downloaded and computed, and a rough time."""

from collections import defaultdict
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from autodv_exp.prepare import hub
from autodv_exp.prepare.lazy_rows import LazyRows
from zoo import download, registry
from zoo.images import Features, Outline
from zoo.sources import Dataset
from zoo.store import Remote, Store

BYTES_A_SECOND = 5e6
SECONDS_AN_IMAGE = 0.14
"""For a network of CLIP ViT-B/32's shape, on one core of an AMD EPYC."""
LONG_SECONDS = 60


class Plan:
    """Gathers what a command will need. It asks servers for sizes, but downloads and computes nothing."""

    def __init__(self, data: str | Path | None = None) -> None:
        self.store = Store(data)
        self.at_hand: dict[str, None] = {}
        self.absent: dict[str, None] = {}
        self.downloads: dict[str, list[Remote]] = {}
        self.steps: dict[str, dict[Hashable, tuple[int, float | None]]] = defaultdict(dict)
        self._images: dict[str, tuple[Outline, Dataset]] = {}

    def add(self, name: str, **settings: Any) -> None:
        """Notes that all of a set is used."""
        if dataset := self.load(name, **settings):
            dataset.X[:]

    def load(self, name: str, **settings: Any) -> Dataset | None:
        """Notes that a set is used. If its rows come from an encoder, returns a dummy that notes the rows read."""
        loader = registry.source(name)
        if not loader.available(self.store):
            self.absent[name] = None
            return None
        if not loader.at_hand(self.store):
            self.downloads[name] = [remote for remote in loader.remotes() if not self.store.holds(remote)]
        elif loader.file or loader.remotes():
            self.at_hand[name] = None
        key = repr((name, sorted(settings.items())))
        if key not in self._images and isinstance(loader, Features):
            if not (outline := loader.outline(self.store, **settings)):
                return None
            X = LazyRows(len(outline.labels), lambda positions: positions[:, None])
            self._images[key] = outline, Dataset(name, X, outline.labels, (), loader.domain, "", loader.group)
        return self._images[key][1] if key in self._images else None

    def step(self, text: str, key: Hashable, count: int = 1, seconds: float | None = None) -> None:
        """Notes other work, once for each `key`. `text` has a {} for the total count, and `seconds` are of one core."""
        self.steps[text][key] = count, seconds

    def describe(self) -> str:
        """The plan as lines of text, or "" if there is nothing to download and little to compute."""
        fetched, encoded = self._downloads(), self._encoding()
        work = [*fetched, *encoded, *self._steps()]
        total = sum(seconds or 0 for _, seconds in work)
        if not fetched and total < LONG_SECONDS:
            return ""
        lines = [f"At hand in {self.store.root}: {', '.join(self.at_hand)}"] if self.at_hand else []
        if self.absent:
            lines.append(f"Not at hand, and not to be downloaded: {', '.join(self.absent)}")
        lines += [f"{text}: {_duration(seconds)}" if seconds else text for text, seconds in work]
        summary = f"The timed steps take {_duration(total)} on one core, at {_megabytes(BYTES_A_SECOND)} a second. "
        ending = summary * bool(total) + "Finished work is kept, so you can stop and go on later."
        return "\n".join(["Plan", *(f"  {line}" for line in [*lines, ending])])

    def _downloads(self) -> list[tuple[str, float | None]]:
        urls = {remote.url for remotes in self.downloads.values() for remote in remotes}
        with ThreadPoolExecutor(8) as pool:
            by_url = dict(zip(urls, pool.map(download.size, urls), strict=True))
        sizes = {name: [by_url[remote.url] for remote in remotes] for name, remotes in self.downloads.items()}
        for encoder in {outline.encoder for outline, dataset in self._images.values() if _new(outline, dataset)}:
            if not hub.cached(encoder):
                sizes[encoder] = [None]
                with suppress(Exception):  # as in `hub.model_folder`, which tells the fault when the model is needed
                    sizes[encoder] = [sum(hub.files(encoder).values())]
        if not sizes:
            return []
        every = [size for files in sizes.values() for size in files]
        parts = ", ".join(f"{name} ({_size(files)})" for name, files in sizes.items())
        total = f", {_size(every)} in all" if len(sizes) > 1 and any(every) else ""
        return [(f"Download {parts}{total}", sum(filter(None, every)) / BYTES_A_SECOND)]

    def _encoding(self) -> list[tuple[str, float | None]]:
        lines: list[tuple[str, float | None]] = []
        for outline, dataset in self._images.values():
            new, kept = _new(outline, dataset), np.count_nonzero(dataset.X.done & outline.done)
            count = f"about {round(new, -2) or new:,}" if dataset.name in self.downloads else f"{new:,}"
            text = f"Encode {count} of the {len(outline.done):,} images of {dataset.name} with {outline.encoder}"
            if new:
                seconds = new * SECONDS_AN_IMAGE
                lines.append((text + f" ({kept:,} more are cached)" * bool(kept), seconds))
            elif kept:
                lines.append((f"The {kept:,} images needed of {dataset.name} are encoded already", None))
        return lines

    def _steps(self) -> list[tuple[str, float | None]]:
        return [
            (text.format(sum(count for count, _ in found.values())), sum(time or 0 for _, time in found.values()))
            for text, found in self.steps.items()
        ]


def _new(outline: Outline, dataset: Dataset) -> int:
    """How many of the images that are used have yet to be encoded."""
    return int(np.count_nonzero(dataset.X.done & ~outline.done))


def _size(files: list[int | None]) -> str:
    known = sum(filter(None, files))
    return "size not told" if not known else "over " * (None in files) + _megabytes(known)


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute or less"
    return f"about {seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"about {seconds / 3600:,.0f} hours"
