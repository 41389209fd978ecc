"""Pretrained models from the Hugging Face Hub, as local folders.

Given a model's name, transformers fetches weights that are published as .bin a second time, converted to safetensors.
Given a folder, it fetches nothing.
"""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

WEIGHTS = {
    "model.safetensors": "",
    "model.safetensors.index.json": "model-*.safetensors",
    "pytorch_model.bin": "",
    "pytorch_model.bin.index.json": "pytorch_model-*.bin",
}
"""The file that stands for a model's weights, in order of preference, and the shards that come with it."""
SETTINGS = ("*.json", "*.txt", "*.model")


class ModelNotFoundError(ValueError):
    """A pretrained model is not on this machine, and could not or may not be downloaded."""


def absolute(model: str) -> str:
    """A model's name, or its folder so that it is found from anywhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def model_folder(model: str, *, download: bool, needs: Sequence[str] = ()) -> Path:
    """The folder of a model, given as one or by name. One that is cached with its `needs` costs no request."""
    if folder := cached(model, needs if download else ()):
        return folder
    if not download:
        raise ModelNotFoundError(f"{model} is no folder, and has not been downloaded")
    from huggingface_hub import snapshot_download

    try:
        *others, weights = files(model)
        snapshot_download(model, allow_patterns=others)
        return Path(snapshot_download(model, allow_patterns=weights))  # last, since it marks the folder as complete
    except Exception as error:  # the Hub's client passes on the errors of whichever HTTP library it uses
        if folder := cached(model):
            return folder
        raise ModelNotFoundError(f"{model} is no folder, and its download failed ({type(error).__name__})") from error


def cached(model: str, needs: Sequence[str] = ()) -> Path | None:
    """The model's folder, if it is one, or if the Hub's cache holds its weights and the files that it `needs`."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(model, "config.json")
    except HFValidationError:
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    held = {file.name for file in folder.iterdir()}
    return folder if held.intersection(WEIGHTS) and held.issuperset(needs) else None


def files(model: str) -> dict[str, int]:
    """Asks the Hub for the files to download, with their sizes: the settings, and last the weights in one format."""
    from huggingface_hub import HfApi

    sizes = {entry.path: getattr(entry, "size", 0) for entry in HfApi().list_repo_tree(model, recursive=True)}
    weights = next((name for name in WEIGHTS if name in sizes), None)
    if weights is None:
        raise FileNotFoundError(f"{model} has no weights for PyTorch.")
    patterns = (*SETTINGS, WEIGHTS[weights])
    others = [name for name in sizes if name not in WEIGHTS and any(fnmatch(name, one) for one in patterns)]
    return {name: sizes[name] for name in (*others, weights)}


def fingerprint(model: str) -> str:
    """Of a model's name and, for a folder, of its files' sizes and times."""
    stamps = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(model).glob("*"))
    return hashlib.sha256(repr((model, stamps)).encode()).hexdigest()[:16]
