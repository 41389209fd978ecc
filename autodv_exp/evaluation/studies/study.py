"""What a study is, and the run through which it keeps its work and hands in its results."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from autodv_exp._utils.doc_tables import markdown
from autodv_exp._utils.storage import write_text
from autodv_exp.plots.static import save
from zoo.plan import Plan

log = logging.getLogger(__name__)


class Study(ABC):
    """A kind of result. A subclass is a dataclass, whose fields are the `init_args` of a study's YAML."""

    @abstractmethod
    def run(self, run: "Run") -> None: ...

    def plan(self, run: "Run", plan: Plan) -> None:  # noqa: B027
        """Adds what `run` will download and compute to the plan that is shown first. A quick study need not."""

    def keep_only(self, methods: Sequence[str]) -> None:
        """Leaves out the other methods, and keeps the cases as they are."""
        raise ValueError(f"--only is for comparisons of methods, which a {type(self).__name__} study is not.")


@dataclass
class Run:
    """One part of a study at one profile. Its files are named `name`, or `name_suffix`, in `folder`.

    `online` sends its W&B runs to the user's account, and `group` and `tags` label them. `overrides` apply to every
    experiment, under the study's own. With `side_by_side`, each network trains on one of those devices.
    """

    name: str
    profile: str
    data: Path | None
    folder: Path
    online: bool = False
    group: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    side_by_side: Any = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    _shown: dict[str, pd.DataFrame] = field(default_factory=dict)

    def table(self, frame: pd.DataFrame, part: str = "", shown: pd.DataFrame | None = None) -> None:
        """Writes `frame` as CSV, and keeps `shown` (the same, laid out for reading) for the page and for LaTeX."""
        self.records(frame, part)
        self.tables[self._stem(part)] = frame
        self._shown[self._stem(part)] = (frame if shown is None else shown).astype(object).map(_text)

    def records(self, frame: pd.DataFrame, part: str) -> None:
        """Writes a CSV that is too long to show."""
        write_text(self.folder / f"{self._stem(part)}.csv", frame.to_csv(index=False, float_format="%.6g"))

    def figure(self, figure: Figure, part: str = "") -> None:
        name = self._stem(part)
        self.figures[name] = self.folder / f"{name}.png"
        save(figure, self.figures[name], dpi=110)

    def note(self, text: str) -> None:
        """Adds a line under the tables, once."""
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Records a failure of the block and carries on, so that one bad run does not lose the others."""
        try:
            yield
        except Exception as error:
            cause = " ".join(str(error).split()) or type(error).__name__
            self.failures.append(f"{what}: {cause}")
            log.error("%s failed: %s", what, cause, exc_info=log.isEnabledFor(logging.DEBUG))

    def markdown(self) -> str:
        lines = [*(f"- {note}" for note in self.notes), *(f"- **Failed:** {text}" for text in self.failures)]
        pictures = [f"![{name}]({path.name})" for name, path in self.figures.items()]
        return "\n\n".join(filter(None, [*self.markdown_tables().values(), "\n".join(lines), *pictures]))

    def markdown_tables(self) -> dict[str, str]:
        return {name: markdown(shown) for name, shown in self._shown.items()}

    def write_latex(self) -> None:
        """Each table under comments that name the profile and the data."""
        comments = "".join(f"% {line}\n" for line in [f"Profile: {self.profile}.", *self.notes])
        for name, shown in self._shown.items():
            write_text(self.folder / f"{name}.tex", comments + shown.to_latex(index=False, escape=True))

    def _stem(self, suffix: str) -> str:
        return f"{self.name}_{suffix}" if suffix else self.name


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) else f"{cell:.4g}" if isinstance(cell, float) else str(cell)
