"""How a map's own rows were read, so that new rows are read alike."""

import json
import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from autodv_exp.files.read import ending, load
from autodv_exp.files.reading import Reading
from autodv_exp.prepare.source import DataSource

OF_ANY_INPUT = ("encoder", "missing")
OF_ONE_FORMAT = ("separator",)
FAMILIES = {".tsv": ".csv", ".txt": ".csv", ".xlsm": ".xlsx", ".pth": ".pt"}


@dataclass(frozen=True)
class Remembered:
    """The settings that were given, and the format that they were given for."""

    settings: dict[str, Any]
    suffix: str | None

    @classmethod
    def of(cls, data: Any, given: dict[str, Any]) -> Self:
        return cls(given, _format(data))

    @classmethod
    def from_text(cls, text: str) -> Self:
        settings = json.loads(text)
        suffix = settings.pop("suffix", None)
        return cls({name: value for name, value in settings.items() if value is not None}, suffix)

    def to_text(self) -> str:
        return json.dumps(self.settings | {"suffix": self.suffix}, default=_plain)

    def load(self, data: Any, given: dict[str, Any], annotations: Any) -> DataSource:
        """Reads with the `given` settings, and with those remembered that make sense for this format."""
        suffix = _format(data)
        alike = FAMILIES.get(suffix or "", suffix) == FAMILIES.get(self.suffix or "", self.suffix)
        carried = {
            name: value
            for name, value in self.settings.items()
            if name not in (*given, "text")  # the steps know the column of texts
            and (name in OF_ANY_INPUT or (suffix == self.suffix if name in OF_ONE_FORMAT else alike))
        }
        try:
            source = load(data, Reading(**carried, **given), annotations)
        except ValueError:
            if suffix not in (".xlsx", ".xlsm") or not carried.pop("part", None):
                raise
            source = load(data, Reading(**carried, **given), annotations)  # this workbook names its sheet otherwise
        flags = " ".join(_flag(name, value) for name, value in carried.items())
        return replace(source, notes=[f"Read as the map's own rows were: {flags}", *source.notes]) if flags else source


def _flag(name: str, value: Any) -> str:
    values = value if isinstance(value, list) else [value]
    return f"--{name}" if value is True else " ".join(f"--{name} {shlex.quote(str(one))}" for one in values)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _format(data: Any) -> str | None:
    """A file's ending, compressed or not. An AnnData counts as its file, and any other object as none."""
    if isinstance(data, str | os.PathLike):
        return "" if Path(data).is_dir() else ending(Path(data)).removesuffix(".gz")
    return ".h5ad" if hasattr(data, "obsm") else None
