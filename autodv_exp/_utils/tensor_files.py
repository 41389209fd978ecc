"""Versioned safetensors files, and checkpoints: arrays and plain values, never a pickle."""

import json
import pickle
from collections.abc import Mapping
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
    with atomic(path) as temporary:
        temporary.write_bytes(save(tensors, {"autodv": json.dumps(header, default=lambda value: value.tolist())}))


def read_tensors(path: str | Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            facts = json.loads((file.metadata() or {}).get("autodv", "{}"))
            check_format(path, facts, kind, version)
            values = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is damaged, or is not an {kind}: {error}") from error
    texts = {name: text if isinstance(text, str) else np.array(text) for name, text in facts.pop("texts").items()}
    return values | texts, facts


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """A Lightning checkpoint's tensors and plain values. Nothing is unpickled."""
    import torch

    with Path(path).open("rb") as stream:
        try:
            return torch.load(stream, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, OSError) as error:
            raise ValueError(f"{path} is damaged, or is no checkpoint of tensors and plain values.") from error


def check_format(path: str | Path, facts: Mapping[str, Any], kind: str, version: int) -> None:
    if facts.get("kind") != kind:
        raise ValueError(f"{path} is not an {kind}" + (f", but an {facts['kind']}." if "kind" in facts else "."))
    if facts.get("format_version") not in range(1, version + 1):
        found = facts.get("format_version")
        raise ValueError(f"{path} has format version {found}, and this release reads {version}. Upgrade AutoDV.")
