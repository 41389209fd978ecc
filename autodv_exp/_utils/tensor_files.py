"""Versioned safetensors files, and checkpoints: arrays and plain values, never a pickle."""

import hashlib
import json
import pickle
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from autodv_exp._utils.storage import atomic


def write_tensors(
    path: str | Path, kind: str, version: int, values: Mapping[str, Any], facts: Mapping[str, Any]
) -> None:
    """`values` are arrays or strings; `facts` are whatever JSON holds."""
    texts = {name: value for name, value in values.items() if np.asarray(value).dtype.kind in "UO"}
    tensors = {name: np.asarray(value, order="C") for name, value in values.items() if name not in texts}
    header = {"kind": kind, "format_version": version, "texts": texts, **facts}
    text = json.dumps(header, default=lambda value: value.tolist())
    with atomic(path) as temporary:
        temporary.write_bytes(save(tensors, {"autodv": text, "checksum": _checksum(text, tensors)}))


def read_tensors(path: str | Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values and the facts. Files from before release 0.3.0 have no checksum."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            facts = json.loads(metadata.get("autodv", "{}"))
            check_format(path, facts, kind, version)
            values = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is damaged, or is not an {kind}: {error}") from error
    if "checksum" in metadata and metadata["checksum"] != _checksum(metadata["autodv"], values):
        raise ValueError(f"{path} is damaged: its content does not match its checksum. Restore it from a copy.")
    texts = {name: text if isinstance(text, str) else np.array(text) for name, text in facts.pop("texts").items()}
    return values | texts, facts


@contextmanager
def damage_named(path: str | Path) -> Iterator[None]:
    """Around the unpacking of a file. One without a checksum shows damage only by whatever error that raises."""
    try:
        yield
    except (FileNotFoundError, PermissionError):
        raise
    except (LookupError, TypeError, ValueError, OSError) as error:
        if type(error) is ValueError:  # which says what is wrong
            raise
        raise ValueError(f"{path} is damaged ({type(error).__name__}: {error}). Restore it from a copy.") from error


def check_replaceable(path: str | Path, kind: str) -> None:
    """Refuses to save over anything but an empty file or another of this kind."""
    if not Path(path).is_file() or not Path(path).stat().st_size:
        return
    with suppress(SafetensorError, json.JSONDecodeError), safe_open(path, "numpy") as file:
        if json.loads((file.metadata() or {}).get("autodv", "{}")).get("kind") == kind:
            return
    raise ValueError(f"{path} is not an {kind}, so it is not replaced by one. Choose another name, or delete it.")


def _checksum(header: str, tensors: Mapping[str, np.ndarray]) -> str:
    total = hashlib.sha256(header.encode())
    for name, tensor in sorted(tensors.items()):
        total.update(f"{name}{tensor.dtype}{tensor.shape}".encode())
        total.update(tensor.reshape(-1).view(np.uint8).data)
    return total.hexdigest()


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """A Lightning checkpoint's tensors and plain values. Nothing is unpickled."""
    import torch

    with Path(path).open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                if member := archive.testzip():  # torch does not look at the checksums that it writes
                    raise zipfile.BadZipFile(member)
            stream.seek(0)
            return torch.load(stream, map_location="cpu", weights_only=True)
        except (
            pickle.UnpicklingError,
            RuntimeError,
            EOFError,
            LookupError,
            OSError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise ValueError(f"{path} is damaged, or is no checkpoint of tensors and plain values.") from error


def check_format(path: str | Path, facts: Mapping[str, Any], kind: str, version: int) -> None:
    if facts.get("kind") != kind:
        raise ValueError(f"{path} is not an {kind}" + (f", but an {facts['kind']}." if "kind" in facts else "."))
    if facts.get("format_version") not in range(1, version + 1):
        found = facts.get("format_version")
        raise ValueError(f"{path} has format version {found}, and this release reads {version}. Upgrade AutoDV.")
