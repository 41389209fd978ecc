"""Where files are kept, and how they are written without ever being half there."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The folder for all that can be computed or downloaded again."""
    return Path(os.environ.get("AUTODV_CACHE") or user_cache_path("autodv"))


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yields a temporary name with the same ending, and renames it to `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
