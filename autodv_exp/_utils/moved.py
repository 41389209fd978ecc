"""Modules that have moved since a release, and still import from where they were."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

MOVED = {
    "autodv_exp.data": "autodv_exp.paper.data",
    "autodv_exp.graphs": "autodv_exp.paper.graphs",
    "autodv_exp.networks": "autodv_exp.paper.networks",
    "autodv_exp.studies": "autodv_exp.evaluation.studies",
    "autodv_exp.teachers.search": "autodv_exp.paper.teachers",
    "autodv_exp.training.callbacks": "autodv_exp.paper.callbacks",
    "autodv_exp.training.logging": "autodv_exp.runner.logging",
    "autodv_exp.training.losses": "autodv_exp.paper.losses",
    "autodv_exp.training.module": "autodv_exp.paper.module",
    "zoo.preprocessing": "autodv_exp.prepare",
    "zoo.prior": "autodv_exp.pretraining.prior",
}
"""Each old name with its new one. A package takes its modules along."""


def present_name(name: str) -> str:
    """The dotted name of a module or class, as it is today."""
    old = next((old for old in MOVED if f"{name}.".startswith(f"{old}.")), None)
    return name.replace(old, MOVED[old], 1) if old else name


class _OldNames:
    """A finder and loader that gives the very module under its old name, so that `isinstance` holds across both."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if (target := present_name(name)) != name and find_spec(target):
            return ModuleSpec(name, self, loader_state=target)  # type: ignore[arg-type]
        if name in ("autodv_exp.teachers", "autodv_exp.training"):  # split up, and so with no one successor
            return ModuleSpec(name, None, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


sys.meta_path.insert(0, _OldNames())
