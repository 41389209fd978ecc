"""What happens when a GPU fails. The GPU is a mock."""

import sys

import numpy as np
import pytest
import torch

from autodv_exp import AutoDV, models
from autodv_exp._utils.gpu import encoder_device
from autodv_exp.layout.kernels.torch_backend import TorchBackend
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.networks.base import Architecture
from autodv_exp.paper.networks.mapper import PaperMapper
from autodv_exp.paper.networks.paper import PaperNetwork

OLD_CARD = RuntimeError("CUDA error: no kernel image is available for execution on the device\nFor debugging...")
FAILURES = {
    "OutOfMemoryError: CUDA out of memory.": torch.OutOfMemoryError("CUDA out of memory."),
    "RuntimeError: CUDA error: no kernel image is available for execution on the device": OLD_CARD,
    "OSError: libcublas.so.12": OSError("libcublas.so.12"),
    "AssertionError": AssertionError(),
}


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def gpu(monkeypatch):
    """One that torch finds, and that no longer answers when its memory is to be freed."""
    monkeypatch.setattr(models, "GPU_FROM_ROWS", 100)
    monkeypatch.setattr(models, "may_have_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "empty_cache", raising(OLD_CARD))


def assert_falls_back(X, cause):
    with pytest.warns(UserWarning, match=f"on the CPU. {cause}$") as warned:
        Z = AutoDV().fit_transform(X)
    np.testing.assert_array_equal(Z, AutoDV(device="cpu").fit_transform(X))
    assert len(warned) == 1


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("cause", FAILURES)
def test_only_auto_leaves_a_gpu_that_fails_and_it_names_the_cause(cause, blobs, monkeypatch):
    monkeypatch.setattr(TorchBackend, "put", raising(FAILURES[cause]))
    assert_falls_back(blobs, cause)
    with pytest.raises(type(FAILURES[cause])):
        AutoDV(device="cuda").fit(blobs)


@pytest.mark.usefixtures("gpu")
def test_auto_gives_a_map_with_a_broken_driver_or_a_torch_that_does_not_load(blobs, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", raising(RuntimeError("Error 803: unsupported driver")))
    assert_falls_back(blobs, "RuntimeError: Error 803: unsupported driver")
    monkeypatch.setattr(models, "_torch", raising(ImportError("undefined symbol")))
    monkeypatch.delitem(sys.modules, "torch")
    assert_falls_back(blobs, "ImportError: undefined symbol")


@pytest.mark.usefixtures("gpu")
def test_a_map_that_is_not_finite_is_a_failure_of_the_gpu():
    def draw(device):
        return np.full((100, 2), 1.0 if device == "cpu" else np.nan), device

    with pytest.warns(UserWarning, match="not finite"):
        assert models.on_device(draw, "auto", 100)[1] == "cpu"
    with pytest.raises(FloatingPointError):
        models.on_device(draw, "cuda", 100)


@pytest.mark.usefixtures("gpu")
def test_a_fault_that_the_cpu_shares_is_not_blamed_on_the_gpu(recwarn):
    with pytest.raises(ValueError, match="the data"):
        models.on_device(raising(ValueError("the data")), "auto", 100)
    assert not recwarn


@pytest.mark.usefixtures("gpu")
def test_auto_takes_a_gpu_that_works_for_large_data_alone(recwarn):
    chosen = [models.on_device(lambda device: (np.zeros(1), device), "auto", rows)[1] for rows in (99, 100)]
    assert chosen == ["cpu", "cuda"]
    assert not recwarn


def test_a_missing_gpu_is_no_silent_fallback(blobs, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="no CUDA GPU"):
        AutoDV(device="cuda").fit(blobs)


def test_the_papers_network_still_runs_after_a_device_that_gave_nothing_back(blobs):
    mapper = PaperMapper(PaperNetwork(Architecture(gin_width=4, layers=1, feedforward=8), Encoding(size=4)))
    before = mapper.embed(blobs[:40])
    with pytest.raises((RuntimeError, NotImplementedError)):
        mapper.embed(blobs[:40], device="meta")  # tensors there have no values
    np.testing.assert_array_equal(mapper.embed(blobs[:40]), before)


@pytest.mark.usefixtures("gpu")
def test_encoders_try_the_gpu_before_they_take_it(monkeypatch):
    monkeypatch.setattr(torch, "ones", lambda *shape, device: torch.zeros(shape))
    assert encoder_device() == "cuda"
    monkeypatch.setattr(torch, "conv2d", raising(OLD_CARD))
    with pytest.warns(UserWarning, match="on the CPU.*no kernel image"):
        assert encoder_device() == "cpu"
