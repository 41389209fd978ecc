"""Whether a GPU is there and works. That torch finds one says neither that it has code for it, nor that it has room."""

import ctypes
import importlib.util
import sys
import warnings
from contextlib import suppress
from pathlib import Path


def may_have_gpu() -> bool:
    """Spares a machine with no GPU the seconds that importing torch takes. /dev/kfd is AMD's."""
    if not importlib.util.find_spec("torch"):
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()
    return True


def encoder_device() -> str | None:
    """Where a model of texts or images runs: "cuda" if a trial there succeeds, "cpu" if it fails, None without CUDA."""
    import torch

    try:
        if not torch.cuda.is_available():
            return None
        ones = torch.ones(1, 1, 8, 8, device="cuda")
        torch.conv2d(ones @ ones, ones).item()  # cuBLAS and cuDNN each support their own list of cards
    except Exception as error:
        warnings.warn(f"The GPU failed, so the encoder runs on the CPU. {cause_of(error)}", stacklevel=2)
        return "cpu"
    return "cuda"


def cause_of(error: Exception) -> str:
    """An error in one line. Those of CUDA go on with advice on debugging."""
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])


def release_gpu_memory() -> None:
    """Gives back what torch has cached, if the GPU still answers."""
    with suppress(Exception):
        sys.modules["torch"].cuda.empty_cache()
