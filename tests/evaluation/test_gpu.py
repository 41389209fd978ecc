"""The check of a GPU, at a tiny size, with torch's CPU tensors in the place of the GPU's."""

import re
from functools import partial

import pytest
import torch

from autodv_exp import models
from autodv_exp.cli.main import main
from autodv_exp.evaluation import gpu
from autodv_exp.layout import landmarks, refinement
from autodv_exp.layout.kernels.torch_backend import TorchBackend

TINY = gpu.GpuCheck("cpu:0", few=120, many=250, timed=130, profile="smoke", graph_rows=40, graphs=2, epochs=3)


@pytest.fixture
def check(monkeypatch, capsys, own_folders):
    """Runs the command, and gives its status and lines."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "A mock")
    monkeypatch.setattr(models, "check_gpu", lambda device: None)
    monkeypatch.setattr(landmarks, "MOST_ROWS", 200)  # so that `many` rows take the way of large data
    monkeypatch.setattr(refinement, "LAYERS", 24)

    def check():
        with monkeypatch.context() as patch:
            patch.setattr(gpu, "GpuCheck", partial(start, patch))
            return main(["gpu"]), capsys.readouterr().out.splitlines()

    def start(patch, device):
        patch.setattr(torch.cuda, "is_available", lambda: False)  # Lightning would go on to use it
        return TINY

    return check


def test_every_check_passes_on_cpu_tensors(check):
    status, lines = check()
    assert (status, lines[-1]) == (0, "All checks passed"), lines
    checked = [line.split()[1].rstrip(",") for line in lines if line.startswith("ok")]
    assert checked == ["Search"] * 2 + ["Forces"] * 4 + ["Map"] * 4 + ["Training", "The"]
    assert any(re.search(r"130 rows.* s, then .* s, and the CPU .* s", line) for line in lines)


def test_a_wrong_kernel_or_an_error_fails_its_checks_and_the_others_still_run(check, monkeypatch):
    def old_card(*_, **__):
        raise RuntimeError("no kernel image")

    monkeypatch.setattr(TorchBackend, "attraction", lambda self, Z, *_: (0 * Z, 1 + 0 * Z[0]))
    monkeypatch.setattr(gpu, "Experiment", old_card)
    status, lines = check()
    assert status == 1
    assert [line.split()[0] for line in lines[1:-1]] == ["ok"] * 2 + ["FAILED"] * 9
    assert lines[-2:] == ["FAILED Training: RuntimeError: no kernel image", "Checks that failed: 9"]


def test_without_a_gpu_it_fails_in_one_line(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert main(["gpu"]) == 1
    assert re.fullmatch(
        r"autodv: torch \S+ finds no CUDA GPU here, so nothing was checked\n", "".join(capsys.readouterr())
    )
