"""The network behind a `model` argument, and the device behind a `device` argument."""

import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from autodv_exp._utils.gpu import cause_of, may_have_gpu, release_gpu_memory
from autodv_exp._utils.tensor_files import check_format, read_checkpoint
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.network import FORMAT_VERSION, KIND, LayoutNetwork, shipped

if TYPE_CHECKING:
    from autodv_exp.paper.networks.mapper import PaperMapper

Extra = TypeVar("Extra")

GPU_FROM_ROWS = 100_000  # below this, the CPU is done in about the time that CUDA takes to start


def load_model(model: str | Path | None) -> "LayoutNetwork | PaperMapper":
    if model is None:
        return shipped()
    if not Path(model).is_file():
        raise FileNotFoundError(f"There is no model at {model}. Name a checkpoint from `fit`, or leave the model out.")
    if Path(model).suffix == ".safetensors":
        return LayoutNetwork.load(model)
    _torch("A checkpoint")
    checkpoint = read_checkpoint(model)
    if not isinstance(checkpoint, dict):
        raise ValueError(f"{model} is not a checkpoint from `fit`.")
    if "layout" in checkpoint:
        check_format(model, checkpoint["layout"], KIND, FORMAT_VERSION)
        weights = {name: value.numpy() for name, value in checkpoint["layout"]["weights"].items()}
        return LayoutNetwork.from_stored(weights, checkpoint["layout"])
    from autodv_exp.paper.networks.mapper import PaperMapper

    return PaperMapper.from_checkpoint(checkpoint)


def on_device(draw: Callable[[str], tuple[np.ndarray, Extra]], device: str, rows: int) -> tuple[np.ndarray, Extra]:
    """`draw(chosen device)`: a map, and what comes with it. Where "auto" tries a GPU and fails, the CPU draws it."""

    def on_gpu(device: str) -> tuple[np.ndarray, Extra]:
        Z, extra = draw(device)
        if not np.isfinite(Z).all():
            raise FloatingPointError(f"the map from device={device!r} has values that are not finite")
        return Z, extra

    if device not in ("auto", "cpu"):
        check_gpu(device)
        return on_gpu(device)
    if device == "cpu" or rows < GPU_FROM_ROWS or not may_have_gpu():
        return draw("cpu")
    cause = None
    try:
        if _torch("A GPU").cuda.is_available():
            return on_gpu("cuda")
    except Exception as error:  # an old card, a broken driver and a full memory each fail with errors of their own
        cause = cause_of(error)
    release_gpu_memory()
    drawn = draw("cpu")  # before the warning: if this fails too, the fault was not the GPU's
    if cause:
        warnings.warn(f"The GPU failed, so the map was drawn on the CPU. {cause}", stacklevel=4)
    return drawn


def check_gpu(device: str) -> None:
    """Refuses a name that is no GPU's, and a machine on which torch finds none."""
    if device.split(":")[0] != "cuda":
        raise ValueError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', not {device!r}.")
    if not _torch("A GPU").cuda.is_available():
        raise ValueError(f"device={device!r}, but torch finds no CUDA GPU here. Use device='cpu'.")


def backend_for(device: str) -> Backend:
    if device == "cpu":
        return CPU
    from autodv_exp.layout.kernels.torch_backend import TorchBackend

    return TorchBackend(device)


def _torch(needed_for: str) -> ModuleType:
    try:
        import torch
    except ModuleNotFoundError as error:
        message = f"{needed_for} needs torch: run pip install '.[torch]' in the AutoDV checkout."
        raise ModuleNotFoundError(message, name="torch") from error
    return torch
