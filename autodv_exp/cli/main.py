"""The `autodv` command: finds the module of a subcommand, and turns a user's fault into one line."""

import argparse
import atexit
import gc
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from autodv_exp import __version__
from autodv_exp.cli.options import say
from autodv_exp.notes import naming_flags


class Command(NamedTuple):
    module: str
    help: str
    extra: str | None = None


COMMANDS = {
    "embed": Command("embed", "map a file, and say how far the map can be trusted"),
    "place": Command("place", "put new rows on a saved map"),
    "edit": Command("edit", "rename, merge or cut the clusters of a saved map, or map a part of it"),
    "contrast": Command("contrast", "compare conditions, periods or other groups of a saved map's rows"),
    "compare": Command("compare", "draw AutoDV beside UMAP, t-SNE and PCA, with scores and times", "compare"),
    "converge": Command("converge", "measure how the map of a file settles as rows are added"),
    "demo": Command("demo", "map a table of wines that comes with scikit-learn, as a picture and a page"),
    "zoo": Command("zoo", "list, fetch and inspect data sets"),
    "benchmark": Command("benchmark", "score and time the shipped model and its peers", "benchmark"),
    "gpu": Command("gpu", "check the CUDA paths against the CPU, and time them", "experiments"),
    "prepare": Command("experiment", "compute the subsets and teachers of an experiment", "experiments"),
    "fit": Command("experiment", "train a network", "experiments"),
    "validate": Command("experiment", "score a checkpoint on the validation subsets", "experiments"),
    "test": Command("experiment", "score a checkpoint on the test subsets", "experiments"),
    "predict": Command("experiment", "write a checkpoint's maps of the test subsets", "experiments"),
    "study": Command("study", "reproduce a table or figure of the paper", "experiments"),
    "report": Command("study", "gather the results of the studies", "experiments"),
    "dashboards": Command("study", "build the Weights & Biases dashboards", "experiments"),
}
# The modules whose YAML may name a class of the user's own, in the working folder.
NAME_CLASSES = ("benchmark", "experiment", "study", "zoo")
# The smallest extra that brings each package; any other comes with the extra of the command.
EXTRAS = {
    "torch": "torch",
    **dict.fromkeys(("pyreadstat", "loompy", "flowio"), "formats"),
    "distributed": "dask",
    "transformers": "images",
    "sentence_transformers": "text",
    **dict.fromkeys(("umap", "openTSNE", "pacmap", "manifolds_rs", "evoc", "igraph", "scanpy", "tabulate"), "compare"),
}


def main(argv: list[str] | None = None) -> int:
    """Runs a command and returns its exit status."""
    if argv is None:
        argv = sys.argv[1:]
        atexit.register(gc.freeze)  # collecting the imported libraries on the way out takes most of a second
        gc.set_threshold(100_000)  # and collecting while they load, a tenth of a small map's time
    if not argv or argv[0] not in COMMANDS:
        return _help(argv)
    command = COMMANDS[argv[0]]
    if command.module in NAME_CLASSES and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # as under `python -m autodv_exp`
    try:
        with warnings.catch_warnings(), naming_flags():
            warnings.showwarning = _show_warning
            return import_module(f"autodv_exp.cli.{command.module}").main(argv)
    except KeyboardInterrupt:
        return _fail("interrupted", status=130)
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):  # Lightning turns Ctrl-C into an exit with status 1
            return _fail("interrupted", status=130)
        raise
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        if os.environ.get("AUTODV_TRACEBACK"):
            raise
        return _fail(_explain(error, command))


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"Warning: {' '.join(str(message).split())}", sys.stderr)


def _explain(error: Exception, command: Command) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        extra = "experiments" if command.extra == "experiments" else EXTRAS.get(package, command.extra)
        if extra:
            return f"this needs {package}. In the AutoDV checkout, run: pip install '.[{extra}]'"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) or ("out of memory" if isinstance(error, MemoryError) else type(error).__name__)


def _fail(message: str, status: int = 1) -> int:
    print(f"autodv: {' '.join(message.split())}", file=sys.stderr)
    return status


def _help(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv",
        description="Maps of high-dimensional data with nothing to tune. Start with: autodv embed FILE",
        epilog="`autodv COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.help)
    if parser.parse_args(argv).version:
        print(f"autodv {__version__}")
    else:
        parser.print_help()
    return 0
