"""The network behind a `model` argument, and the device behind a `device` argument."""

import ctypes
import importlib.util
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from autodv_exp._utils.tensor_files import check_format, read_checkpoint
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.network import FORMAT_VERSION, KIND, LayoutNetwork, shipped

if TYPE_CHECKING:
    from autodv_exp.paper.networks.mapper import PaperMapper

Result = TypeVar("Result")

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


def on_device(work: Callable[[str], Result], device: str, rows: int) -> Result:
    """`work(chosen device)`. If "auto" chose a GPU whose memory runs out, it is done again on the CPU."""
    chosen = choose_device(device, rows)
    if device == "auto" and chosen != "cpu":
        torch = _torch("A GPU")
        try:
            return work(chosen)
        except RuntimeError as error:  # a GPU that others have filled fails as CUDA starts, with no OutOfMemoryError
            if not any(sign in str(error) for sign in ("out of memory", "ALLOC_FAILED")):
                raise
        torch.cuda.empty_cache()
        warnings.warn("The GPU's memory ran out, so the map is drawn on the CPU.", stacklevel=4)
        chosen = "cpu"
    return work(chosen)


def choose_device(device: str, rows: int) -> str:
    if device == "auto":
        worth_asking = rows >= GPU_FROM_ROWS and importlib.util.find_spec("torch") and _has_gpu_driver()
        return "cuda" if worth_asking and _torch("A GPU").cuda.is_available() else "cpu"
    if device != "cpu" and device.split(":")[0] != "cuda":
        raise ValueError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', not {device!r}.")
    if device != "cpu" and not _torch("A GPU").cuda.is_available():
        raise ValueError(f"device={device!r}, but torch finds no CUDA GPU here. Use device='cpu'.")
    return device


def backend_for(device: str) -> Backend:
    if device == "cpu":
        return CPU
    from autodv_exp.layout.kernels.torch_backend import TorchBackend

    return TorchBackend(device)


def _has_gpu_driver() -> bool:
    """Spares a machine with no GPU the seconds that importing torch takes. /dev/kfd is AMD's."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()
    return True


def _torch(needed_for: str) -> ModuleType:
    try:
        import torch
    except ModuleNotFoundError as error:
        message = f"{needed_for} needs torch: run pip install '.[torch]' in the AutoDV checkout."
        raise ModuleNotFoundError(message, name="torch") from error
    return torch
