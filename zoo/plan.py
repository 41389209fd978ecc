"""The plan that is shown before long work: what is at hand, what is downloaded and computed, and a rough time."""

import textwrap
from collections import defaultdict
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from autodv_exp.prepare import hub
from autodv_exp.prepare.lazy_rows import LazyRows
from zoo import download, registry
from zoo.images import EncodedImages, Outline
from zoo.sources import Dataset, Source
from zoo.store import Store

BYTES_A_SECOND = 5e6
SECONDS_AN_IMAGE = 0.14
"""For a network of CLIP ViT-B/32's shape, on one core of an AMD EPYC."""
LONG_SECONDS = 60
WRAPPER = textwrap.TextWrapper(120, "  ", "    ", break_long_words=False, break_on_hyphens=False)


class Plan:
    """Gathers what a command will need. It asks servers for sizes, but downloads and computes nothing."""

    def __init__(self, data: str | Path | None = None) -> None:
        self.store = Store(data)
        self.sets: dict[str, Source] = {}
        self.steps: dict[str, tuple[int, float]] = {}
        self._seen: set[Hashable] = set()
        self._images: dict[str, tuple[Outline, Dataset]] = {}

    def add(self, name: str, most_rows: int | None = None, **settings: Any) -> None:
        """Notes that a set is used: all of it, or `most_rows` of its rows."""
        if dataset := self.load(name, **settings):
            dataset.X[:most_rows]

    def load(self, name: str, **settings: Any) -> Dataset | None:
        """Notes that a set is used. If its rows come from an encoder, returns a dummy that notes the rows read."""
        loader = self.sets[name] = registry.source(name)
        if not (isinstance(loader, EncodedImages) and loader.available(self.store)):
            return None
        key = repr((name, sorted(settings.items())))
        if key not in self._images:
            if not (outline := loader.outline(self.store, **settings)):
                return None
            X = LazyRows(len(outline.labels), lambda positions: positions[:, None])
            self._images[key] = outline, Dataset(name, X, outline.labels, (), loader.domain, "", loader.group)
        return self._images[key][1]

    def step(self, text: str, count: int = 1, seconds: float = 0) -> None:
        """Notes other work. `text` has a {} for the sum of the counts, and `seconds` are those of one core."""
        before = self.steps.get(text, (0, 0))
        self.steps[text] = before[0] + count, before[1] + seconds

    def is_new(self, key: Hashable) -> bool:
        """True once for each key, so that work which several runs share is counted once."""
        new = key not in self._seen
        self._seen.add(key)
        return new

    def describe(self) -> str:
        """The plan as lines of text, or "" if there is nothing to download and little to compute."""
        fetched = self._downloads()
        others = [(text.format(count), seconds) for text, (count, seconds) in self.steps.items()]
        work = [*fetched, *self._encoding(), *sorted(others, key=lambda step: not step[1])]
        total = sum(seconds for _, seconds in work)
        if not fetched and total < LONG_SECONDS:
            return ""
        lines = []
        stored = [one for one in self.sets.values() if one.file or one.remotes()]
        if names := [one.name for one in stored if one.at_hand(self.store)]:
            lines.append(f"At hand in {self.store.root}: {', '.join(names)}")
        if names := [one.name for one in stored if not one.available(self.store)]:
            lines.append(f"Not at hand, and not to be downloaded: {', '.join(names)}")
        lines += [f"{text}: {_duration(seconds)}" if seconds else text for text, seconds in work]
        if total:
            lines.append(f"The timed steps take {_duration(total)} on one core, and less on more cores or a GPU.")
        lines.append("Finished work is kept, so you can stop and go on later.")
        return "\n".join(["Plan", *map(WRAPPER.fill, lines)])

    def _downloads(self) -> list[tuple[str, float]]:
        missing = defaultdict(set)  # by folder, since features and pixels share their files
        for loader in self.sets.values():
            if loader.available(self.store) and not loader.at_hand(self.store):
                for remote in filterfalse(self.store.holds, loader.remotes()):
                    missing[remote.folder].add(remote.url)
        with ThreadPoolExecutor(8) as pool:
            asked = {name: pool.map(download.size, urls) for name, urls in missing.items()}
            sizes = {name: list(answers) for name, answers in asked.items()}
        for encoder in {outline.encoder for outline, dataset in self._images.values() if _new(outline, dataset)}:
            if not hub.cached(encoder):
                sizes[encoder] = [None]
                with suppress(Exception):  # as in `hub.load`, which tells the fault when the model is needed
                    sizes[encoder] = [hub.size(encoder)]
        if not sizes:
            return []
        every = [size for files in sizes.values() for size in files]
        parts = ", ".join(f"{name} ({_size(files)})" for name, files in sizes.items())
        total = f", {_size(every)} in all" if len(sizes) > 1 and any(every) else ""
        speed = f", at {_megabytes(BYTES_A_SECOND)} a second" if any(every) else ""
        return [(f"Download {parts}{total}{speed}", sum(filter(None, every)) / BYTES_A_SECOND)]

    def _encoding(self) -> list[tuple[str, float]]:
        lines: list[tuple[str, float]] = []
        for outline, dataset in self._images.values():
            new, kept = _new(outline, dataset), np.count_nonzero(dataset.X.done & outline.done)
            exact = self.sets[dataset.name].at_hand(self.store)
            count = f"{new:,}" if exact else f"about {round(new, -2) or new:,}"
            text = f"Encode {count} of the {len(outline.done):,} images of {dataset.name} with {outline.encoder}"
            if new:
                lines.append((text + f" ({kept:,} more are cached)" * bool(kept), new * SECONDS_AN_IMAGE))
            elif kept:
                lines.append((f"The {kept:,} images needed of {dataset.name} are encoded already", 0))
        return lines


def _new(outline: Outline, dataset: Dataset) -> int:
    """How many of the images that are used have yet to be encoded."""
    return int(np.count_nonzero(dataset.X.done & ~outline.done))


def _size(files: list[int | None]) -> str:
    known = sum(filter(None, files))
    return "size unknown" if not known else "over " * (None in files) + _megabytes(known)


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute or less"
    return f"about {seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"about {seconds / 3600:,.0f} hours"
