import subprocess
import sys

import pytest

from autodv_exp.cli import embed
from autodv_exp.cli.main import COMMANDS, main


def test_help_lists_every_command(capsys):
    assert main([]) == 0
    listed = capsys.readouterr().out.split()
    assert set(COMMANDS) <= set(listed)


@pytest.mark.parametrize("command", [[], ["embed"], ["place"], ["compare"]])
def test_help_imports_no_numerical_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "autodv_exp", *command, "--help"], capture_output=True, text=True
    )
    assert done.stdout.startswith("usage: autodv")
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (ValueError("two\nlines"), 1, "two lines"),
        (FileNotFoundError(2, "No such file or directory", "a.csv"), 1, "a.csv: No such file or directory"),
        (MemoryError(), 1, "out of memory"),
        (ModuleNotFoundError(name="transformers.models"), 1, "pip install '.[images]'"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_fault_is_one_line(monkeypatch, capsys, error, status, line):
    def fail(argv):
        raise error

    monkeypatch.setattr(embed, "main", fail)
    assert main(["embed"]) == status
    (said,) = capsys.readouterr().err.splitlines()
    assert said.endswith(line)
