"""The options that the commands on a user's file share, and what they lead to. Heavy imports wait for their use."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from autodv_exp import AutoDV
    from autodv_exp.files.data import Data


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """FILE, how to read it, and what to do with its columns."""
    add_reading_options(parser)
    group = parser.add_argument_group("columns", "Each is guessed where it is not given, and the guesses are printed.")
    for flag, name, meaning in (
        ("--id", "identifiers", "identifiers: copied to the output, and no part of the map"),
        ("--ignore", "ignore", "columns to drop on reading: they are in no output"),
        ("--show", "show", "columns to keep out of the map, and in the page to colour by"),
        ("--numbers", "numbers", "columns to take as numbers"),
        ("--categories", "categories", "columns to take as categories"),
    ):
        group.add_argument(flag, dest=name, nargs="+", action="extend", default=[], metavar="COLUMN", help=meaning)
    group.add_argument(
        "--weights",
        nargs="+",
        action=_Weights,
        metavar="COLUMN=WEIGHT",
        help="how much some of a table's columns count, where the strongest has 1; or equal, for all alike",
    )
    group.add_argument(
        "--as",
        dest="kind",
        choices=["table", "counts", "array"],
        help="table: scale and weigh the columns; counts: cells x genes to principal components; array: change nothing",
    )


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """FILE, its label, and how to read it."""
    formats = (
        "a table (CSV, JSON Lines, Parquet, xlsx and more; - for standard input), an array (.npy, .npz, .mtx, .pt), "
        "cells (.h5ad, .zarr, .loom, 10x's .h5), or a folder: 10x, images, vectors or Parquet parts"
    )
    parser.add_argument("file", type=Path, metavar="FILE", help=formats)
    parser.add_argument("--label", metavar="COLUMN", help="the column to colour by; it is no part of the map")
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--part", metavar="NAME", help="a sheet, an array of an .npz, or raw, a layer or obsm of an .h5ad"
    )
    group.add_argument("--header", type=int, metavar="ROW", help="the row with the column names, from 1; 0 for none")
    group.add_argument("--separator", type=_separator, metavar="CHARACTER", help="between cells, such as ';' or tab")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--encoding", type=_encoding, metavar="NAME", help="of a text file that is not Unicode: cp1252")
    group.add_argument("--quote", metavar="CHARACTER", help='around cells that hold a separator: " (default) or none')
    group.add_argument("--missing", action="append", default=[], metavar="VALUE", help="stands for empty, as -999 may")
    group.add_argument("--text", metavar="COLUMN", help="map these texts; beside vectors, name the clusters from them")
    group.add_argument("--transpose", action=argparse.BooleanOptionalAction, help="each column is a point")
    group.add_argument("--annotations", type=Path, metavar="TABLE", help="labels and more for an array or a folder")
    group.add_argument("--encoder", metavar="MODEL", help="for images or texts: a Hugging Face model or its folder")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Which network draws the map, and in how many dimensions."""
    parser.add_argument("--dims", type=int, choices=[2, 3], default=2, help="dimensions of the map (default 2)")
    parser.add_argument("--model", type=Path, metavar="CHECKPOINT", help="from `fit`, in place of the shipped model")
    parser.add_argument("--device", default="auto", help="cpu, cuda, cuda:N, or auto: a GPU for large data (default)")


class _Weights(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, words: Any, flag: str | None = None) -> None:
        earlier = namespace.weights if isinstance(namespace.weights, dict) else {}
        try:
            pairs = [word.rsplit("=", 1) for word in words]
            namespace.weights = "equal" if words == ["equal"] else earlier | {name: float(w) for name, w in pairs}
        except ValueError:
            raise argparse.ArgumentError(self, "give pairs such as age=0.5, or the word equal") from None


def _separator(text: str) -> str:
    text = {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)
    if len(text) != 1 or not text.isascii():
        raise argparse.ArgumentTypeError("give one ASCII character, or tab or space")
    return text


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return name


@contextmanager
def stoppable() -> Iterator[None]:
    """Lets Ctrl-C end the process at once, even inside compiled code. For work that writes no output."""
    usual = threading.current_thread() is threading.main_thread()
    if not usual or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def input_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options on reading and columns, as `explore` takes them."""
    from autodv_exp.files.options import InputOptions

    return {option.name: getattr(args, option.name) for option in fields(InputOptions) if hasattr(args, option.name)}


@stoppable()
def load(args: argparse.Namespace) -> tuple[Data, Any]:
    """FILE and its features. Prints what was done to it."""
    from autodv_exp.files.options import InputOptions
    from autodv_exp.files.read import read
    from autodv_exp.prepare.pipeline import Pipeline

    data = read(args.file, InputOptions.of(input_options(args)))
    features = Pipeline.fit(data)[1]
    announcer(args.file)(features.X.shape, list(map(str, features.notes)))
    return data, features.X


def announcer(path: Path | str, output: Path | None = None) -> Callable[[tuple[int, int], Sequence[str]], None]:
    """A function that prints what was done to a file, and refuses before the fit an `output` too small for it."""

    def announce(shape: tuple[int, int], notes: Sequence[str]) -> None:
        from autodv_exp.files.write import check_rows

        if output:
            check_rows(output, shape[0])
        say(f"{path}: {shape[0]:,} rows, {shape[1]:,} features")
        for note in notes:
            say(f"  {note}")

    return announce


def make_mapper(args: argparse.Namespace) -> AutoDV:
    """The estimator that the model options ask for."""
    from autodv_exp import AutoDV

    return AutoDV(args.dims, model=args.model, device=args.device, verbose=True)


@contextmanager
def compiling_explained() -> Iterator[None]:
    """Says why a run is slow if numba starts to compile, as it does in the first after an install."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, _: event.Event) -> None:
            if not self.given:
                say("Compiling for this machine, which takes up to a minute. Later runs skip it.", sys.stderr)
            self.given = True

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


def say(line: str, stream: TextIO | None = None) -> None:
    """Prints a line that may hold any of the user's text, on any terminal."""
    line = "".join(character if character.isprintable() else repr(character)[1:-1] for character in line)
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # as under `| head`: nobody reads on, but the outputs are still wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
