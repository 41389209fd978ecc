"""What a user is told about their input, and how a message names the option that settles it."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum

FLAGS = {"identifiers": "id", "kind": "as"}  # the flags that differ from their keywords
_on_command_line = ContextVar("on_command_line", default=False)


@contextmanager
def naming_flags() -> Iterator[None]:
    """Inside this block, messages name the command's flags in place of Python's keywords."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


@dataclass(frozen=True)
class Option:
    """An option, with or without a value. It prints as `missing=-999` in Python and `--missing -999` in a command."""

    keyword: str
    value: object = None

    def __str__(self) -> str:
        if not _on_command_line.get():
            return f"{self.keyword}=" + ("" if self.value is None else repr(self.value))
        flag = f"--{'no-' * (self.value is False)}{FLAGS.get(self.keyword, self.keyword).replace('_', '-')}"
        if self.value is None or isinstance(self.value, bool):
            return flag
        values = self.value if isinstance(self.value, list | tuple) else [self.value]
        return " ".join(f"{flag} {shlex.quote(str(value))}" for value in values)


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"  # the map may look sound and be of the wrong thing


@dataclass(frozen=True)
class Note:
    """One thing that was done to the input, or is doubtful about it."""

    subject: str  # such as "rows", "columns", "values" or "features"
    text: str
    option: Option | None = None  # one with a value ends the text's last sentence: "..., add"
    level: Severity = Severity.INFO
    cases: str = ""  # what it was found in. They follow the text after a colon, and may quote cells

    @property
    def message(self) -> str:
        """The text with its cases and its option."""
        text = f"{self.text}: {self.cases}" if self.cases else self.text
        if self.option is None:
            return text
        return f"{text} (see {self.option})" if self.option.value is None else f"{text} {self.option}"

    def __str__(self) -> str:
        return f"Warning: {self.message}" if self.level == Severity.WARNING else self.message


def warning(subject: str, text: str, option: Option | None = None, cases: str = "") -> Note:
    """A note that Python raises as a warning."""
    return Note(subject, text, option, Severity.WARNING, cases)


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first few names, for a message."""
    shown = [str(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
