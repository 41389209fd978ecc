import signal
import subprocess
import sys

import numba
import pytest

from autodv_exp.cli import embed, options
from autodv_exp.cli.main import COMMANDS, main


def test_help_lists_every_command(capsys):
    assert main([]) == 0
    listed = capsys.readouterr().out.split()
    assert set(COMMANDS) <= set(listed)


@pytest.mark.parametrize("command", [[], ["embed"], ["place"], ["compare"], ["converge"]])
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


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_run_inside_compiled_code(tmp_path):
    code = (
        "import hashlib, signal, sys; from autodv_exp.cli import main; from autodv_exp.files import read\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "read.read = lambda *_: print(flush=True) or hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)\n"
        "main.main(sys.argv[1:])"
    )
    (tmp_path / "t.csv").touch()
    with subprocess.Popen([sys.executable, "-c", code, "embed", tmp_path / "t.csv"], stdout=subprocess.PIPE) as run:
        try:
            run.stdout.readline()
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == -signal.SIGINT
        finally:
            run.kill()
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_compiling_is_explained_once_and_only_when_it_happens(capsys):
    double = numba.njit(lambda x: 2 * x)
    for notices in (1, 0):
        with options.compiling_explained():
            assert (double(1), double(0.5)) == (2, 1)
        assert capsys.readouterr().err.count("Compiling") == notices


def test_images_without_their_extra_ask_for_it(tmp_path, monkeypatch, capsys):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/a.png").touch()
    (tmp_path / "images/b.png").touch()
    for package in ("torch", "transformers"):
        monkeypatch.setitem(sys.modules, package, None)
    assert main(["embed", str(tmp_path / "images")]) == 1
    assert "pip install '.[images]'" in capsys.readouterr().err
