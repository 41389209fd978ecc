"""Pretrained models from the Hugging Face Hub, as local folders.

Given a model's name, transformers fetches weights that are published as .bin a second time, converted to safetensors.
Given a folder, it fetches nothing.

A model is a name on the Hub or a folder. After an @ may follow its revision: a commit, or a digest of the folder.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

WEIGHTS = {
    "model.safetensors": "",
    "model.safetensors.index.json": "model-*.safetensors",
    "pytorch_model.bin": "",
    "pytorch_model.bin.index.json": "pytorch_model-*.bin",
}
"""The file that stands for a model's weights, in order of preference, and the shards that come with it."""
MODULES = "*_Dense"  # the folders of a sentence model's further layers, which have weights of their own
SETTINGS = ("*.json", "*.txt", "*.model")


class ModelNotFoundError(ValueError):
    """A pretrained model is not on this machine, and could not or may not be downloaded."""


class ModelChangedError(ValueError):
    """A model's folder no longer holds what a map was made with."""


def split(model: str) -> tuple[str, str | None]:
    """A model's name or folder, and its revision."""
    found = re.fullmatch(r"(.+)@([0-9a-f]{40})", model)
    return (found[1], found[2]) if found else (model, None)


def pinned(model: str, fetch: Callable[[str], object]) -> str:
    """The model with its present revision, so that a saved map finds the same weights from anywhere, at any time."""
    if Path(model).is_dir():
        return f"{Path(model).resolve()}@{_digest(Path(model))}"
    if not cached(model):
        fetch(model)
    folder = cached(model)
    return f"{model}@{folder.name}" if folder and not split(model)[1] else model


def relocated(model: str, given: str | None) -> str:
    """A map's model, or the same revision in the folder that is `given`, if its own folder is gone."""
    name, revision = split(model)
    if not (given and Path(given).is_dir() and Path(name).is_absolute()) or Path(name).is_dir():
        return model
    return f"{given}@{revision}" if revision else given


def model_folder(model: str, *, download: bool, needs: Sequence[str] = ()) -> Path:
    """The folder of a model, given as one or by name. One that is cached with its `needs` costs no request."""
    if folder := cached(model, needs if download else ()):
        return folder
    if not download:
        raise ModelNotFoundError(f"{model} is no folder, and has not been downloaded")
    from huggingface_hub import snapshot_download

    try:
        *others, weights = files(model)
        name, revision = split(model)
        snapshot_download(name, revision=revision, allow_patterns=others)
        # The weights come last, since they mark the folder as complete.
        return Path(snapshot_download(name, revision=revision, allow_patterns=weights))
    except Exception as error:  # the Hub's client passes on the errors of whichever HTTP library it uses
        if folder := cached(model):
            return folder
        raise ModelNotFoundError(f"{model} is no folder, and its download failed ({type(error).__name__})") from error


def cached(model: str, needs: Sequence[str] = ()) -> Path | None:
    """The model's folder, if it is one, or if the Hub's cache holds its weights and the files that it `needs`."""
    name, revision = split(model)
    if Path(name).is_dir():
        if revision and revision != _digest(Path(name)):
            raise ModelChangedError(f"the model in {name} has changed since the map was made. Restore it, or map anew")
        return Path(name)
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except HFValidationError:
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    weighted = all(any((part / one).exists() for one in WEIGHTS) for part in (folder, *folder.glob(MODULES)))
    return folder if weighted and all((folder / one).exists() for one in needs) else None


def files(model: str) -> dict[str, int]:
    """Asks the Hub for the files to download, with their sizes: the settings, and last the weights in one format."""
    from huggingface_hub import HfApi

    repository, revision = split(model)
    tree = HfApi().list_repo_tree(repository, recursive=True, revision=revision)
    sizes = {entry.path: getattr(entry, "size", 0) for entry in tree}

    def weights_in(folder: str) -> str:
        if found := next((folder + name for name in WEIGHTS if folder + name in sizes), None):
            return found
        raise FileNotFoundError(f"{model} has no weights for PyTorch.")

    modules = {name.partition("/")[0] for name in sizes if fnmatch(name, f"{MODULES}/*")}
    patterns = (*SETTINGS, WEIGHTS[weights := weights_in("")], *(weights_in(f"{module}/") for module in modules))
    others = [name for name in sizes if name not in WEIGHTS and any(fnmatch(name, one) for one in patterns)]
    return {name: sizes[name] for name in (*others, weights)}


@contextmanager
def quietly() -> Iterator[None]:
    """Keeps transformers from drawing a bar for the weights, and from reporting on layers that go unused."""
    from transformers.utils import logging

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
    for path in sorted({path for one in (*SETTINGS, "*.safetensors", "*.bin") for path in folder.rglob(one)}):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:40]


def fingerprint(model: str) -> str:
    """Of a model's name and, for a folder, of its files' sizes and times."""
    stamps = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(model).glob("*"))
    return hashlib.sha256(repr((model, stamps)).encode()).hexdigest()[:16]
