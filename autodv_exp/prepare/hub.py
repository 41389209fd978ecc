"""Pretrained models from the Hugging Face Hub, pinned to a revision. Their libraries fetch the files that they need.

A model is a name on the Hub or a folder. After an @ may follow its revision: a commit, or a digest of the folder.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

Model = TypeVar("Model")
CONTENT = ("*.json", "*.txt", "*.model", "*.safetensors", "*.bin")  # what a folder's digest is taken of


class ModelNotFoundError(ValueError):
    """A pretrained model is not on this machine, and could not or may not be downloaded."""


class ModelChangedError(ValueError):
    """A model's folder no longer holds what a map was made with."""


def split(model: str) -> tuple[str, str | None]:
    """A model's name or folder, and its revision."""
    found = re.fullmatch(r"(.+)@([0-9a-f]{40})", model)
    return (found[1], found[2]) if found else (model, None)


def pinned(model: str, settings: str, fetch: Callable[[str], object], owner: str | None = None) -> str:
    """The model with its present revision, so that a saved map finds the same weights from anywhere, at any time.

    `owner` is whose model the library fetches for a name without one.
    """
    if Path(model).is_dir():
        return f"{Path(model).resolve()}@{_digest(Path(model))}"
    names = [f"{owner}/{model}", model] if owner and "/" not in model else [model]
    if not any(cached(name, settings) for name in names):
        fetch(model)
    for name in names:
        if folder := cached(name, settings) or cached(name):
            return f"{split(name)[0]}@{folder.name}"
    return model


def relocated(model: str, given: str | None) -> str:
    """A map's model, or the same revision in the folder that is `given`, if its own folder is gone."""
    name, revision = split(model)
    if not (given and Path(given).is_dir() and Path(name).is_absolute()) or Path(name).is_dir():
        return model
    return f"{given}@{revision}" if revision else given


def load(model: str, settings: str, loader: Callable[..., Model], *, download: bool) -> Model:
    """What `loader` gives for a model's name, `revision` and `local_files_only`. A cached model costs no request.

    `settings` is the file that says how the model is put together. Without it, the libraries would guess.
    """
    name, revision = split(model)
    if Path(name).is_dir():
        if revision and revision != _digest(Path(name)):
            raise ModelChangedError(f"the model in {name} has changed since the map was made. Restore it, or map anew")
        revision, download = None, False
    with _quietly():
        if download and cached(model, settings):
            with suppress(Exception):  # a download that was cut off fails in many ways, and is finished below
                return loader(name, revision=revision, local_files_only=True)
        try:
            return loader(name, revision=revision, local_files_only=not download)
        except Exception as error:  # the Hub's client passes on the errors of whichever HTTP library it uses
            way_out = "Check the name and the connection" if download else "Check its folder, or allow its download"
            raise ModelNotFoundError(f"{name} ({type(error).__name__}). {way_out}") from error


def cached(model: str, settings: str = "config.json") -> Path | None:
    """The model's folder, if it is one, or if the Hub's cache holds its `settings`."""
    name, revision = split(model)
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    with suppress(HFValidationError):
        if isinstance(path := try_to_load_from_cache(name, settings, revision=revision), str):
            return Path(path).parent
    return None


def size(model: str) -> int:
    """Asks the Hub for the bytes of a model's weights."""
    from huggingface_hub import list_repo_tree

    name, revision = split(model)
    files = list_repo_tree(name, revision=revision)
    return min(getattr(file, "size", 0) for file in files if file.path in ("model.safetensors", "pytorch_model.bin"))


@contextmanager
def _quietly() -> Iterator[None]:
    """Keeps transformers from drawing a bar for the weights, and from reporting on layers that go unused."""
    from transformers.utils import logging

    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or it fetches .bin weights a second time, converted
    bars, level = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


def _digest(folder: Path) -> str:
    """Of the content of a folder's settings and weights."""
    total = hashlib.sha256()
    for path in sorted({path for one in CONTENT for path in folder.rglob(one)}):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:40]


def fingerprint(model: str) -> str:
    """Of a model's name and, for a folder, of its files' sizes and times."""
    stamps = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(model).glob("*"))
    return hashlib.sha256(repr((model, stamps)).encode()).hexdigest()[:16]
